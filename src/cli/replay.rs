use super::{
    Printer, interruption,
    report::folder_of,
    summary::cause_lines,
    target::{Connection, Target},
};
use indicatif::ProgressBar;
use serde_json::json;
use slidescout_analysis::report::write_run;
use slidescout_core::{
    config::Config,
    error::{Error, Result},
};
use slidescout_device::{AnyDevice, ClockKind, Device, adb::quoted, browser::Site};
use slidescout_io::{
    files,
    record::{About, Cause, Journal, PastRun, Setup},
    secrets::redacted_address,
    text::note,
};
use slidescout_sidecar::replay::{Played, Recording, Replay, shrink};
use std::{
    cell::Cell,
    path::{Path, PathBuf},
    pin::pin,
    process::ExitCode,
};

const TIMES_ON_A_REAL_CLOCK: u32 = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// The --out folder of a run
    #[arg(value_name = "DIR")]
    run: PathBuf,
    /// Cut it to the fewest touches that still bring its errors, and keep those as a run
    #[arg(long)]
    shrink: bool,
    /// Keep the replay as a run in this new folder [default: with --shrink, DIR/shrunk]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How often to play it [default: 1 on a stepped clock, else 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    times: Option<u32>,
    /// The web game, if it has moved, is a new build, or has a secret in its address
    #[arg(long, value_name = "URL_OR_FILE", conflicts_with_all = ["serial", "package", "clear_data"])]
    url: Option<String>,
    /// That game's folder, as for `explore`
    #[arg(long, value_name = "DIR", requires = "url")]
    root: Option<PathBuf>,
    /// A web game's clock [default: the run's]
    #[arg(long, value_enum)]
    clock: Option<ClockKind>,
    /// The phone to use [default: ANDROID_SERIAL, or the one adb device]
    #[arg(long, short)]
    serial: Option<String>,
    /// The game on the phone [default: the run's]
    #[arg(long)]
    package: Option<String>,
    /// Erase what the game has saved on the phone before each play, so its tutorial shows again
    #[arg(long)]
    clear_data: bool,
}

/// All that is needed to play the run's game afresh.
struct Game<'a> {
    about: About,
    target: Target,
    package: Option<String>,
    clear_data: bool,
    config: Config,
    is_stopped: &'a Cell<bool>,
}

/// A game that has moved along with the run's folder, as in another checkout, is found there.
fn moved(path: &str, run: &PastRun) -> Option<String> {
    let old = Path::new(run.about.folder.as_deref().unwrap_or_default());
    let mut places = old.ancestors().zip(run.folder.ancestors());
    let beside =
        places.find_map(|(old, new)| Some(new.join(Path::new(path).strip_prefix(old).ok()?)));
    let beside = beside.map(|path| path.display().to_string());
    beside.filter(|path| Site::is_local(path))
}

impl Arguments {
    fn setup(&self, run: &PastRun) -> Result<Setup> {
        let mut setup = run.about.setup.as_deref().cloned().unwrap_or_default();
        if let Some(url) = setup.url.as_deref().and_then(|url| moved(url, run)) {
            setup.url = Some(url);
            setup.root = setup.root.map(|root| moved(&root, run).unwrap_or(root));
        }
        if let Some(url) = &self.url {
            setup.url = Some(Site::whole_address(url));
            setup.root =
                self.root.as_ref().map(|root| Site::whole_address(&root.to_string_lossy()));
            (setup.package, setup.arcade) = (None, None);
        }
        if self.package.is_some() {
            (setup.package, setup.url, setup.arcade) = (self.package.clone(), None, None);
        }
        setup.stepped = self.clock.map_or(setup.stepped, |clock| clock == ClockKind::Stepped);
        let refused = |why: &str| Err(Error::Input(format!("{} {why}.", self.run.display())));
        match &setup.url {
            Some(url) if self.url.is_none() && url.contains("=***") => {
                refused("does not keep the token in its game's address. Give the address as --url")
            }
            Some(url) if self.url.is_none() && !url.contains("://") && !Site::is_local(url) => {
                refused(&format!("is a run of {url}, which is not there. Give --url the game"))
            }
            None if setup.package.is_none() && setup.arcade.is_none() => {
                refused("does not say how its game was opened. Give --url or --package")
            }
            None if setup.stepped => refused("is a phone's run. Only a web game can be stepped"),
            _ => Ok(setup),
        }
    }

    /// A folder that is not there yet, or is empty.
    fn out(&self) -> Result<Option<PathBuf>> {
        let is_free = |path: &Path| {
            !path.exists() || path.read_dir().is_ok_and(|mut all| all.next().is_none())
        };
        match &self.out {
            Some(out) if !is_free(out) => Err(Error::Input(format!(
                "{} is not empty. Give --out a new folder.",
                out.display()
            ))),
            None if self.shrink => {
                Ok(files::numbered(&folder_of(&self.run).join("shrunk")).find(|path| is_free(path)))
            }
            out => Ok(out.clone()),
        }
    }
}

impl Game<'_> {
    async fn play(
        &self,
        recording: &Recording,
        wanted: &[Cause],
        out: Option<&Path>,
    ) -> Result<Played> {
        let (config, arcade) = (&self.config, self.target.start_arcade().await?);
        let connected = self.target.connect(
            arcade.as_ref(),
            self.package.clone(),
            true,
            self.about.seed,
            config,
        );
        let Connection { mut device, link, _lock, .. } = connected.await?;
        if let Some((link, package)) = link.zip(self.package.as_ref()).filter(|_| arcade.is_none())
        {
            if self.clear_data
                && !link.ask(&format!("pm clear {}", quoted(package))).await?.contains("Success")
            {
                return Err(Error::Service(format!(
                    "`pm clear` failed for {package}. Check that it is installed."
                )));
            }
            device.restart().await?;
            if let AnyDevice::Phone(phone) = &mut device
                && self.about.reach
            {
                phone.read_apk(None).await?;
            }
        }
        let mut journal = Journal::open(out, self.package.clone(), self.about.clone(), config)?;
        journal.is_told = false;
        Ok(Replay { device, journal, config, wanted, is_stopped: self.is_stopped }
            .play(recording)
            .await?)
    }

    /// Gives the play that brought most errors back, which is the one kept in `out`, and how many
    /// brought them all.
    async fn play_often(
        &self,
        recording: &Recording,
        wanted: &[Cause],
        times: u32,
        out: Option<&Path>,
    ) -> Result<(Played, u32)> {
        let (mut best, mut reproduced) = (None, 0);
        let score = |played: &Played| played.came_back.iter().filter(|came| **came).count();
        for time in 1..=times {
            note(format!("playing {} touches ({time} of {times})", recording.touches()));
            let draft = out.map(draft_beside).transpose()?;
            let played =
                self.play(recording, wanted, draft.as_ref().map(|draft| draft.path())).await?;
            if self.is_stopped.get() {
                return Err(Error::Service("interrupted before the replay had ended.".into()));
            }
            reproduced += u32::from(played.has_reproduced());
            if best.as_ref().is_none_or(|(best, _)| score(&played) > score(best)) {
                best = Some((played, draft));
            }
        }
        let (best, draft) = best.expect("it is played at least once");
        if let Some((draft, out)) = draft.zip(out) {
            write_run(draft.path())?;
            std::fs::rename(draft.path(), out).map_err(|cause| Error::unwritable(out, cause))?;
        }
        Ok((best, reproduced))
    }

    /// Ctrl-C, or a device that fails, keeps the shortest so far.
    async fn shrunk(&self, mut best: Recording, wanted: &[Cause]) -> Recording {
        let (spinner, mut tries, mut fewest) = (ProgressBar::new_spinner(), 0, best.touches());
        let play = async |candidate: &Recording| {
            tries += 1;
            spinner
                .set_message(format!("try {tries}: {} of {fewest} touches", candidate.touches()));
            let played = self.play(candidate, wanted, None).await?;
            if self.is_stopped.get() {
                return Err(Error::Service("interrupted.".into()));
            }
            let shorter = played.has_reproduced().then_some(played.needed);
            if let Some(count) =
                shorter.as_ref().map(Recording::touches).filter(|count| *count < fewest)
            {
                fewest = count;
                spinner.suspend(|| note(format!("try {tries}: down to {count} touches")));
            }
            Ok(shorter)
        };
        let result = shrink(&mut best, play).await;
        spinner.finish_and_clear();
        if let Err(error) = result {
            note(format!("keeping the shortest so far: {error}"));
        }
        self.is_stopped.set(false);
        best
    }
}

/// On the same disk, so that it can take the folder's name.
fn draft_beside(out: &Path) -> Result<tempfile::TempDir> {
    let make = || {
        let parent = std::path::absolute(out)?.with_file_name("");
        std::fs::create_dir_all(&parent)?;
        tempfile::TempDir::with_prefix_in(files::DRAFT_PREFIX, parent)
    };
    make().map_err(|cause| Error::unwritable(out, cause))
}

pub async fn run(arguments: Arguments, config: &Config, printer: Printer) -> Result<ExitCode> {
    let is_stopped = Cell::new(false);
    let mut work = pin!(replay(arguments, config, printer, &is_stopped));
    loop {
        let interrupted = interruption()?;
        tokio::select! {
            code = &mut work => return code,
            () = interrupted => is_stopped.set(true),
        }
    }
}

async fn replay(
    arguments: Arguments,
    config: &Config,
    printer: Printer,
    is_stopped: &Cell<bool>,
) -> Result<ExitCode> {
    let run = PastRun::read(&folder_of(&arguments.run))?;
    let (setup, out) = (arguments.setup(&run)?, arguments.out()?);
    let wanted = &run.causes.all;
    if arguments.shrink && wanted.is_empty() {
        return Err(Error::Input(format!(
            "{} has no error to shrink it by. Leave out --shrink.",
            arguments.run.display()
        )));
    }
    if run.unread_lines > 0 || run.end().is_some_and(|(_, left_out)| left_out > 0) {
        note("the run's folder is not whole, so some of its touches may be missing");
    }
    if run.about.seed.is_none() && setup.url.is_none() {
        note("only slidescout's own touches are played, and not another fuzzer's");
    }
    let name = setup
        .url
        .as_deref()
        .map(redacted_address)
        .or(setup.arcade.clone())
        .or(setup.package.clone());
    note(format!("replaying {}", name.unwrap_or_default()));
    let times = arguments.times.unwrap_or(if setup.stepped { 1 } else { TIMES_ON_A_REAL_CLOCK });
    let game = Game {
        target: Target::of(&setup, arguments.serial)?,
        package: setup.package.clone(),
        clear_data: arguments.clear_data,
        config: config.for_job(&setup.config)?.with_toml(&config.changes())?,
        about: About {
            target: run.about.target.clone(),
            seed: run.about.seed,
            replay: true,
            reach: run.about.reach,
            fail_on: run.about.fail_on.clone(),
            mute: run.about.mute.clone(),
            setup: Some(setup.into()),
            ..About::default()
        },
        is_stopped,
    };
    let (whole, first_out) = (Recording::of(&run), out.as_deref().filter(|_| !arguments.shrink));
    whole.hide_secrets().map_err(Error::Input)?;
    let (first, first_count) = game.play_often(&whole, wanted, times, first_out).await?;
    let returned: Vec<_> = wanted.iter().zip(&first.came_back).filter(|(_, came)| **came).collect();
    let returned: Vec<_> = returned.into_iter().map(|(cause, _)| cause.clone()).collect();
    let is_shrunk = arguments.shrink && !returned.is_empty();
    let (has_reproduced, mut steps) = (first.has_reproduced(), first.needed.touches());
    let (played, count) = match is_shrunk {
        true => {
            let shortest = game.shrunk(first.needed, &returned).await;
            let last = game.play_often(&shortest, &returned, times, out.as_deref()).await?;
            steps = last.0.needed.touches();
            last
        }
        false => (first, first_count),
    };

    let is_among = |cause: &Cause, all: &[Cause]| all.iter().any(|other| other.is_same_as(cause));
    let missing: Vec<_> = wanted.iter().filter(|cause| !is_among(cause, &played.causes)).collect();
    let out = out.filter(|_| is_shrunk || !arguments.shrink).map(|out| out.display().to_string());
    let reproduced = has_reproduced && missing.is_empty();
    let data = json!({
        "reproduced": reproduced, "steps": steps, "steps_in_run": whole.touches(), "times": times,
        "times_reproduced": if has_reproduced { count } else { 0 },
        "causes": played.causes, "missing": missing, "out": out,
    });
    let mut text = match (wanted.len(), reproduced) {
        (0, _) => format!("The run had no errors. Its {steps} touches were played."),
        (_, true) => format!(
            "Reproduced {count} of {times} times, with {steps} of the run's {} touches.",
            whole.touches()
        ),
        (all, false) => {
            format!("Not reproduced: {} of {all} errors did not come back.", missing.len())
        }
    };
    text.extend(
        missing.iter().map(|cause| format!("\nmissing: {} {:?}", cause.kind, cause.message)),
    );
    text.extend(cause_lines(&played.causes));
    text.extend(out.map(|out| format!("\nIt is kept in {out}.")));
    printer.print(&data, &text);
    Ok(u8::from(played.causes.iter().any(|cause| cause.fails(&run.about.fail_on))).into())
}
