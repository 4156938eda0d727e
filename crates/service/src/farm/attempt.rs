//! One try at a task: making its game ready, and running it.

use super::{
    JobRunner, Task,
    command::Command,
    command_log,
    judging::{complaint, judge},
    results::RunResult,
    task::Game,
};
use slidescout_core::{config::Config, error::Error};
use slidescout_device::{
    AnyDevice, Clock, ClockKind, Device, Fault,
    adb::{Link, Phone, Server, quoted},
    browser::{Browser, Options, Site, USUAL_SCREEN},
    fuzzer::{Fuzzer, HostFuzzer, Pause, Strategy},
};
use slidescout_io::record::{About, FailOn, Journal, Setup, memory::Memory};
use slidescout_sidecar::{Plan, Sidecar};
use std::{io, path::PathBuf, time::Duration};
use tokio::time::{Instant, sleep};

const LONGEST_COMMAND: Duration = Duration::from_secs(120);
const LONGEST_LAUNCH: Duration = Duration::from_secs(30);

pub enum Ending {
    Done(Box<RunResult>),
    /// The phone failed, and another may do better.
    PhoneLost(String),
    Stopped,
}

/// Why a run did not begin.
enum Setback {
    Job(String),
    Device(String),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Job(error.to_string())
    }
}

impl From<Fault> for Setback {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Link(why) | Fault::Refused(why) => Self::Device(why),
            other => Self::Job(other.to_string()),
        }
    }
}

pub struct Attempt {
    pub runner: JobRunner,
    pub task: Task,
    pub folder: PathBuf,
}

struct Ready {
    sidecar: Sidecar,
    clock: Clock,
    _arcade: Option<Box<dyn Send>>,
}

impl Attempt {
    pub async fn run(self, phone: Option<Link>, memory: Option<Memory>) -> Ending {
        match self.runner.config.for_job(&self.task.job.config) {
            Ok(config) => {
                let work = self.run_with(&config, phone, memory);
                command_log::kept_short(&self.folder, config.record.max_mb, work).await
            }
            Err(why) => Ending::Done(RunResult::error(self.task.label(), why).into()),
        }
    }

    async fn run_with(
        &self,
        config: &Config,
        phone: Option<Link>,
        memory: Option<Memory>,
    ) -> Ending {
        let (stop, device) = (&self.runner.stop, phone.as_ref().map(|link| link.serial.clone()));
        let Ready { sidecar, clock, _arcade } = match stop
            .unless_asked(self.make_ready(config, phone.clone(), memory))
            .await
        {
            None => return Ending::Stopped,
            Some(Err(Setback::Device(why))) if device.is_some() => return Ending::PhoneLost(why),
            Some(Err(Setback::Device(why) | Setback::Job(why))) => {
                let _ = slidescout_analysis::report::write_run(&self.folder);
                return Ending::Done(Box::new(RunResult {
                    device,
                    ..RunResult::error(self.task.label(), why)
                }));
            }
            Some(Ok(ready)) => ready,
        };
        let mut is_stopped = false;
        let end = async {
            is_stopped = stop
                .unless_asked(clock.after(Duration::from_millis(self.task.job.duration_ms)))
                .await
                .is_none()
        };
        let outcome = sidecar.run(Box::pin(end)).await;
        let result = judge(&self.task, &self.folder, &outcome);
        let _ = slidescout_analysis::report::write_run(&self.folder);
        // A fuzzer gives up on a lost phone sooner than we do.
        if let Some(link) = phone.filter(|_| outcome.fuzzer_status.is_some() && !is_stopped)
            && let Err(lost) = link.ask("true").await
        {
            return Ending::PhoneLost(lost.to_string());
        }
        match &outcome.failure {
            _ if is_stopped => Ending::Stopped,
            Some(why) if outcome.has_lost_device && device.is_some() => {
                Ending::PhoneLost(why.to_string())
            }
            _ => Ending::Done(Box::new(RunResult { device, ..result })),
        }
    }

    async fn make_ready(
        &self,
        config: &Config,
        phone: Option<Link>,
        memory: Option<Memory>,
    ) -> Result<Ready, Setback> {
        let Task { job, seed, no_escape } = &self.task;
        let mut guidance = job.guidance.clone();
        // A control is meant to get stuck.
        if *no_escape {
            guidance.checkpoints.clear();
            guidance.fail_on.retain(|what| *what == FailOn::Forced);
        }
        guidance
            .script
            .iter()
            .try_for_each(|script| script.hide_secrets())
            .map_err(Setback::Job)?;
        let (link, arcade) = match &job.game {
            Game::Arcade(title) => {
                let (address, arcade) = (self.runner.simulator.start)(title.clone()).await?;
                let deadline = Duration::from_millis(config.device.timeout_ms);
                (Some(Link::open(Server::At(address), None, deadline).await?), Some(arcade))
            }
            _ => (phone, None),
        };
        let device = match &link {
            Some(link) => AnyDevice::Phone(self.open_on_phone(link, config).await?.into()),
            None => AnyDevice::Browser(self.open_in_browser(config).await?.into()),
        };
        let seed = job.fuzzer.is_none().then_some(*seed);
        let about = About {
            target: job.name.clone(),
            seed,
            no_escape: *no_escape,
            check: job.check,
            setup: Some(self.setup().into()),
            game: Some(job.memory_key.clone()),
            memory: memory.as_ref().map(Memory::place),
            fail_on: guidance.fail_on,
            mute: guidance.mute,
            reach: guidance.reach,
            ..About::default()
        };
        let mut journal = Journal::open(Some(&self.folder), Some(job.name.clone()), about, config)?;
        journal.is_told = false;
        let fuzzer = match job.fuzzer.as_ref().zip(link) {
            Some((command, link)) => Fuzzer::new(
                Some(self.start("fuzzer", command, &link)?),
                Some(link),
                job.pause,
                config,
            ),
            None => Fuzzer::new(None, None, Pause::None, config),
        };
        let plan = Plan { seed, no_escape: *no_escape, outlives_monkey: true, ..Plan::default() };
        Ok(Ready {
            clock: device.clock(),
            sidecar: Sidecar::new(
                device,
                fuzzer,
                plan,
                self.runner.models.clone(),
                config,
                journal,
            )
            .remembering(memory)
            .inspecting(job.check.then_some(Strategy::Random))
            .guided(guidance.script, guidance.checkpoints)
            .reaching(guidance.reach, Some(Duration::from_millis(job.duration_ms))),
            _arcade: arcade,
        })
    }

    async fn open_in_browser(&self, config: &Config) -> Result<Browser, Setback> {
        let job = &self.task.job;
        let site = match (&job.game, job.game.files().transpose()?) {
            (_, Some((files, query))) => Site::local(files, &query, &job.allow_host).await?,
            (Game::Address(address), _) => {
                let page = address
                    .parse()
                    .map_err(|cause| Setback::Job(format!("its `url` is no address: {cause}.")))?;
                Site::remote(page, &self.runner.hosts).await?
            }
            _ => return Err(Setback::Job("it needs a phone. Name one with --serial.".into())),
        };
        let screen = job.screen.as_deref().map(str::parse).transpose().map_err(Setback::Job)?;
        let (screen, clock) = (screen.unwrap_or(USUAL_SCREEN), job.clock.unwrap_or_default());
        let adapter = job.guidance.adapter.clone();
        let options = Options { screen, clock, seed: Some(self.task.seed), adapter };
        Ok(Browser::open(site, options, config).await?)
    }

    fn setup(&self) -> Setup {
        let job = &self.task.job;
        let mut setup = Setup {
            screen: job.screen.clone(),
            allow_host: job.allow_host.clone(),
            stepped: job.clock == Some(ClockKind::Stepped),
            config: job.config.clone(),
            adapter: job.guidance.adapter.clone(),
            ..Setup::default()
        };
        match &job.game {
            Game::Address(address) => setup.url = Some(address.clone()),
            Game::Folder { root, page, is_lone } => {
                setup.url = Some(root.join(page).display().to_string());
                setup.root = (!is_lone).then(|| root.display().to_string());
            }
            Game::Arcade(title) => setup.arcade = Some(title.clone()),
            Game::Package { name, .. } => setup.package = Some(name.clone()),
        }
        setup
    }

    fn package(&self) -> &str {
        match &self.task.job.game {
            Game::Package { name, .. } => name,
            _ => self.runner.simulator.package,
        }
    }

    async fn open_on_phone(&self, link: &Link, config: &Config) -> Result<Phone, Setback> {
        let (job, package) = (&self.task.job, self.package());
        if let Game::Package { apk, clear_data, .. } = &job.game {
            if let Some(apk) = apk {
                link.install(apk.clone()).await?;
            }
            let end = if *clear_data { "pm clear" } else { "am force-stop" };
            let ended = if *clear_data || job.reset.is_none() {
                link.ask(&format!("{end} {}", quoted(package))).await?
            } else {
                String::new()
            };
            if ended.contains("Failed") || ended.contains("Exception") {
                return Err(Setback::Job(format!(
                    "`{end}` failed for {package}. Check that it is installed, or give `apk`."
                )));
            }
        }
        self.run_to_its_end("reset", &job.reset, link).await?;
        // Before the launch, so that a crash at the start counts.
        let mut phone = Phone::connect(link.clone(), Some(package.into()), config).await?;
        self.run_to_its_end("launch", &job.launch, link).await?;
        if job.needs_phone() && job.launch.is_none() {
            phone.launch().await?;
            // A phone that cannot say, such as one that is still starting, prints a complaint.
            if phone.check_foreground().await.is_err()
                && link.ask(&format!("pm path {} 2>&1", quoted(package))).await?.trim().is_empty()
            {
                return Err(Setback::Job(format!(
                    "{package} is not installed on {}. Correct `package`, or give `apk`.",
                    link.serial
                )));
            }
        }
        let began = Instant::now();
        // A game that stays away is for the run to explain, with its crashes.
        while job.needs_phone()
            && began.elapsed() < LONGEST_LAUNCH
            && phone.check_foreground().await.is_err()
        {
            sleep(Duration::from_millis(500)).await;
        }
        if let Game::Package { apk, .. } = &job.game
            && job.guidance.reach
        {
            phone.read_apk(apk.as_deref()).await?;
        }
        Ok(phone)
    }

    fn start(&self, role: &str, command: &Command, link: &Link) -> Result<HostFuzzer, Setback> {
        let values = [
            link.serial.clone(),
            self.package().into(),
            self.task.seed.to_string(),
            self.folder.display().to_string(),
        ];
        let start = || -> io::Result<HostFuzzer> {
            let log = command_log::open(&self.folder)?;
            let mut command = command.with(&values);
            command.current_dir(&self.runner.directory).stdout(log.try_clone()?).stderr(log);
            // The address of the queue may hold its password.
            command
                .envs(link.environment())
                .env("SLIDESCOUT_JOB", self.task.job.name.replace('\0', ""))
                .env_remove("NATS_URL")
                .env_remove("NATS_CREDS");
            HostFuzzer::tethered(&mut command)
        };
        start().map_err(|cause| {
            Setback::Job(format!(
                "cannot start its `{role}` command: {cause}. Correct that command."
            ))
        })
    }

    async fn run_to_its_end(
        &self,
        role: &str,
        command: &Option<Command>,
        link: &Link,
    ) -> Result<(), Setback> {
        let Some(command) = command else { return Ok(()) };
        let (mut running, began) = (self.start(role, command, link)?, Instant::now());
        while !running.has_ended() && began.elapsed() < LONGEST_COMMAND {
            sleep(Duration::from_millis(20)).await;
        }
        let what = match running.finish().await {
            Some(status) if status.success() => return Ok(()),
            Some(status) => format!("ended with {status}"),
            None => format!("took more than {} s", LONGEST_COMMAND.as_secs()),
        };
        // It may have failed only because the phone is gone.
        link.ask("true").await?;
        Err(Setback::Job(complaint(&self.task, role, &what)))
    }
}
