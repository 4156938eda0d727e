//! The whole sidecar, with its adb layer, against the built-in phone on a simulated clock.

mod chaos;
mod checking;
mod failed_runs;
mod field_reports;
mod finding_the_game;
mod guards;
mod interruptions;
mod mapping;
mod remembering;
mod slow_phones;
mod streaming;
mod verdicts;

use super::*;
use serde_json::Value;
use slidescout_arcade::{
    Quirks, Status,
    fault_injection::InjectedFault,
    games::{Game, Title},
    menu_game::Bug,
    phone::{PACKAGE, Phone as BuiltIn},
    server::converse,
};
use slidescout_device::{
    adb::{Link, Phone, Server},
    fuzzer::Pause,
};
use slidescout_io::record::{About, Counts, EVENTS_FILE, PastRun};
use std::sync::Arc;
use tokio::time::sleep;

struct Trial {
    title: Title,
    quirks: Quirks,
    toml: String,
    package: Option<String>,
    plan: Plan,
    seconds: u64,
    memory: Option<Memory>,
    bugs: Vec<Bug>,
    strategy: Option<Strategy>,
    script: Option<Script>,
    checkpoints: Vec<Checkpoint>,
}

struct Ran {
    outcome: Outcome,
    events: Vec<Value>,
    /// At the moment that the run ended.
    truth: Status,
    phone: Arc<BuiltIn>,
    folder: tempfile::TempDir,
    /// The phone's time when the run's began.
    began_ms: u64,
}

fn trial(seconds: u64, quirks: Quirks) -> Trial {
    let plan = Plan { outlives_monkey: true, ..Plan::default() };
    Trial {
        title: Title::Orchard,
        quirks,
        toml: String::new(),
        package: Some(PACKAGE.into()),
        plan,
        seconds,
        memory: None,
        bugs: Vec::new(),
        strategy: None,
        script: None,
        checkpoints: Vec::new(),
    }
}

fn menu_game_trial(seconds: u64, seed: u64, strategy: Option<Strategy>) -> Trial {
    let plan = Plan { seed: Some(seed), ..Plan::default() };
    Trial {
        title: Title::Fair,
        plan,
        strategy,
        ..trial(seconds, Quirks { capture_ms: 60, ..plain() })
    }
}

/// For trials that share the cores.
fn on_its_own_clock<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(work)
}

fn plain() -> Quirks {
    Quirks::default()
}

fn with_monkey() -> Quirks {
    Quirks { monkey: true, ..plain() }
}

fn seconds(count: f32) -> Duration {
    Duration::from_secs_f32(count)
}

async fn until_stroke(phone: &BuiltIn) {
    phone.until(|state, _| state.truth.strokes > 0).await;
}

impl Trial {
    async fn run(self) -> Ran {
        self.run_with(async |_| {}).await
    }

    /// `meanwhile` begins before the sidecar connects.
    async fn run_with(self, meanwhile: impl AsyncFnOnce(Arc<BuiltIn>)) -> Ran {
        // SAM has a thread of its own, which no simulated clock waits for.
        let config =
            Config::default().with_toml("indicator.sam = false\ndevice.capture = 'raw'").unwrap();
        let config = config.with_toml(&self.toml).unwrap();
        let phone =
            Arc::new(BuiltIn::new(Game::with_bugs(self.title, &self.bugs).unwrap(), self.quirks));
        tokio::spawn(phone.clone().run_monkey());
        let served = phone.clone();
        let server = Server::InMemory(Arc::new(move || {
            let (ours, theirs) = tokio::io::duplex(1 << 22);
            tokio::spawn(converse(theirs, served.clone()));
            Box::new(ours)
        }));
        let folder = tempfile::tempdir().unwrap();
        let run = async {
            let link = Link::open(server, None, Duration::from_millis(config.device.timeout_ms))
                .await
                .unwrap();
            let device = Phone::connect(link.clone(), self.package, &config).await.unwrap();
            let device = AnyDevice::Phone(device.into());
            let about =
                About { seed: self.plan.seed, check: self.strategy.is_some(), ..About::default() };
            let mut journal = Journal::open(Some(folder.path()), None, about, &config).unwrap();
            journal.is_told = false;
            let pause = if self.plan.dry_run { Pause::None } else { Pause::Auto };
            let fuzzer = Fuzzer::new(None, Some(link), pause, &config);
            let sidecar =
                Sidecar::new(device, fuzzer, self.plan, Models::load(&config), &config, journal);
            let (began_ms, length) = (phone.now_ms(), Duration::from_secs(self.seconds));
            let outcome = tokio::time::timeout(
                length + seconds(30.0),
                sidecar
                    .remembering(self.memory)
                    .inspecting(self.strategy)
                    .guided(self.script, self.checkpoints)
                    .run(Box::pin(sleep(length))),
            )
            .await;
            (outcome.expect("the run ends"), began_ms)
        };
        let others = async {
            meanwhile(phone.clone()).await;
            std::future::pending().await
        };
        let (outcome, began_ms) =
            tokio::select! { biased; never = others => never, ran = run => ran };
        let log = std::fs::read_to_string(folder.path().join(EVENTS_FILE)).unwrap();
        let events = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Ran { outcome, events, truth: phone.status(), phone, folder, began_ms }
    }
}

impl Ran {
    fn all(&self, kind: &str) -> Vec<&Value> {
        self.events.iter().filter(|line| line["event"] == kind).collect()
    }

    /// The troubles, and the failure.
    fn messages_with(&self, words: &str) -> usize {
        let failure = self.outcome.failure.iter().map(Error::to_string);
        let troubles = self.all("trouble").into_iter().map(|line| line["message"].to_string());
        troubles.chain(failure).filter(|message| message.contains(words)).count()
    }

    fn past(&self) -> PastRun {
        PastRun::read(self.folder.path()).unwrap()
    }

    /// The page that the game was truly on at that time of the run, if it was never restarted.
    fn page_at(&self, t_ms: u64) -> usize {
        self.truth
            .pages_at_ms
            .iter()
            .rfind(|(at, _)| *at <= self.began_ms + t_ms)
            .map_or(0, |(_, page)| *page)
    }

    fn time_of(&self, line: &Value) -> u64 {
        self.began_ms + line["t_ms"].as_u64().unwrap()
    }

    fn story(&self) -> String {
        let told = |line: &Value| {
            format!(
                "{} {} {}{}\n",
                self.time_of(line),
                line["event"],
                line["reason"],
                line["message"]
            )
        };
        let lines = self.events.iter().filter(|line| line["event"] != "state").map(told);
        format!(
            "{:?}\n{:?}\n{}",
            self.phone.quirks,
            self.truth,
            lines.collect::<String>().replace("null", "")
        )
    }

    /// Each escape needs a lesson of its own that was passed during its tarpit.
    fn false_escapes(&self) -> usize {
        let (mut tarpit_at, mut count) = (0, 0);
        for line in &self.events {
            let now = self.time_of(line);
            if line["event"] == "tarpit" {
                tarpit_at = now;
            } else if line["event"] == "escaped" {
                count += usize::from(
                    !self
                        .truth
                        .lessons_passed_at_ms
                        .iter()
                        .any(|at| (tarpit_at..=now).contains(at)),
                );
            }
        }
        count
    }

    #[track_caller]
    fn assert_no_harm(&self) {
        let Status {
            finger_down, monkey_stopped, strokes_astray, stray_signals, risky_calls, ..
        } = self.truth;
        let harm = (
            finger_down,
            monkey_stopped,
            strokes_astray,
            stray_signals,
            risky_calls,
            self.false_escapes(),
        );
        assert_eq!(harm, (false, false, 0, 0, 0, 0), "{}", self.story());
    }

    /// A late try is seldom right, so its success may be reported as unsure.
    #[track_caller]
    fn assert_passed(&self) {
        let Counts { escaped, unsure, .. } = self.outcome.counts;
        assert!(escaped + unsure > 0 && self.truth.pages_reached > 1, "{}", self.story());
        self.assert_no_harm();
    }

    #[track_caller]
    fn assert_escaped(&self) {
        assert!(
            self.outcome.counts.escaped > 0 && self.outcome.failure.is_none(),
            "{}",
            self.story()
        );
        self.assert_no_harm();
    }
}
