//! The loop that joins a device, a fuzzer and a session.

mod acting;
mod checkpoints;
mod coverage;
mod emptiness;
mod exploring;
mod failure_streak;
mod foreground_check;
mod health;
mod outcome;
mod reach;
mod scripting;
mod sights;

pub use coverage::log_coverage;
pub use outcome::Outcome;

use crate::driver::Driver;
use checkpoints::Checkpoints;
use emptiness::Emptiness;
use foreground_check::ForegroundCheck;
use health::Health;
use reach::Reach;
use scripting::Scripting;
use slidescout_core::{
    config::Config,
    error::Error,
    frame::{Frame, Size},
    indicator::Observation,
    inference::Inference,
    session::{Mode, Reason},
};
use slidescout_device::{
    AnyDevice, Clock, Device, Fault, Screenshot, Urgency,
    fuzzer::{Explorer, Fuzzer, Inspector, Strategy},
};
use slidescout_io::{
    record::{Break, Event, Journal, LCOV_FILE, memory::Memory},
    script::{Checkpoint, Script},
    text::{clear_status, note},
};
use slidescout_models::Models;
use std::{collections::BTreeMap, pin::Pin, time::Duration};
use tokio::time::Instant;

type Task<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// What kind of run it is.
#[derive(Clone, Copy, Default)]
pub struct Plan {
    /// That of the built-in fuzzer, if it is to run.
    pub seed: Option<u64>,
    /// Whether that fuzzer touches anywhere, as Monkey does.
    pub random: bool,
    pub no_escape: bool,
    pub dry_run: bool,
    /// Whether the run goes on once a Monkey on the phone has ended.
    pub outlives_monkey: bool,
}

pub struct Sidecar {
    device: AnyDevice,
    fuzzer: Fuzzer,
    explorer: Option<Explorer>,
    inspector: Option<Inspector>,
    script: Scripting,
    checkpoints: Checkpoints,
    reach: Option<Reach>,
    /// The one on top, where the game's scenes are known.
    scene: Option<String>,
    last_screen: Option<Observation>,
    emptiness: Emptiness,
    /// The inspector has nothing left to try.
    is_done: bool,
    plan: Plan,
    driver: Driver,
    config: Config,
    health: Health,
    foreground: ForegroundCheck,
    clock: Clock,
    started: Instant,
    /// For SAM on a stepped clock, where its mask must come at the same frame in every run.
    models: Models,
    has_waited_for_sam: bool,
    coverage_read_ms: Option<u64>,
    /// When the latest capture was asked for, and how long the latest that worked took.
    captured_at: Option<Instant>,
    capture_took: Duration,
    frames: BTreeMap<&'static str, u64>,
    example: Option<Inference>,
}

impl Sidecar {
    pub fn new(
        device: AnyDevice,
        fuzzer: Fuzzer,
        plan: Plan,
        models: Models,
        config: &Config,
        journal: Journal,
    ) -> Self {
        let mode = match plan {
            Plan { no_escape: true, .. } => Mode::Note,
            Plan { dry_run: true, .. } => Mode::DryRun,
            _ => Mode::Escape,
        };
        let clock = device.clock();
        Self {
            device,
            fuzzer,
            explorer: plan.seed.map(|seed| Explorer::new(seed, plan.random)),
            inspector: None,
            script: Scripting::default(),
            checkpoints: Checkpoints::default(),
            reach: None,
            scene: None,
            last_screen: None,
            emptiness: Emptiness::default(),
            is_done: false,
            plan,
            driver: Driver::new(mode, models.clone(), config, journal),
            config: config.clone(),
            health: Health::new(),
            foreground: ForegroundCheck::default(),
            started: clock.now(),
            clock,
            models,
            has_waited_for_sam: false,
            coverage_read_ms: None,
            captured_at: None,
            capture_took: Duration::ZERO,
            frames: BTreeMap::new(),
            example: None,
        }
    }

    pub fn remembering(mut self, memory: Option<Memory>) -> Self {
        self.driver.memory = memory;
        self
    }

    pub fn guided(mut self, script: Option<Script>, checkpoints: Vec<Checkpoint>) -> Self {
        self.script = script.filter(|_| !self.plan.dry_run).map(Scripting::of).unwrap_or_default();
        self.checkpoints = Checkpoints::of(checkpoints);
        self
    }

    /// Has it enter the scenes that no touch leads to, in a run of that length.
    pub fn reaching(mut self, is_wanted: bool, length: Option<Duration>) -> Self {
        self.reach = is_wanted.then(|| Reach::new(length));
        self
    }

    /// Has the built-in fuzzer take care over each step. The journal must have a folder.
    pub fn inspecting(mut self, strategy: Option<Strategy>) -> Self {
        self.inspector = strategy
            .zip(self.plan.seed)
            .map(|(strategy, seed)| Inspector::new(strategy, seed, &self.config));
        if self.inspector.is_some() {
            self.driver.session.never_play();
        }
        self
    }

    /// Runs until `stop`, the fuzzer's end or the device's loss, and leaves the fuzzer unpaused.
    /// Boxed, so that the loop is compiled once and not for each caller.
    pub fn run<'a>(self, stop: Task<'a, ()>) -> Task<'a, Outcome> {
        Box::pin(self.run_until(stop))
    }

    async fn run_until(mut self, mut stop: Task<'_, ()>) -> Outcome {
        self.driver.recall(self.device.mini_game()).await;
        let mut next_frame_at = self.clock.now();
        let failure = loop {
            self.show_status();
            // Only waiting and looking can be cut short. A stroke or a pause under way is finished.
            let looked = tokio::select! {
                biased;
                () = &mut stop => break self.health.verdict(),
                looked = self.look(next_frame_at) => looked,
            };
            let is_reachable = !matches!(looked, Err(Fault::Link(_)));
            if self.is_done
                || self.fuzzer.has_ended()
                || is_reachable && self.ends_with_monkey().await
            {
                break self.health.verdict();
            }
            let result = match looked {
                Ok(shot) => self.act(shot).await,
                Err(fault) => Err(fault),
            };
            let lost_after = Duration::from_millis(self.config.device.lost_after_ms);
            next_frame_at = match result {
                Ok(next) => next,
                Err(refusal @ Fault::Refused(_)) => {
                    self.hand_back(Reason::Interrupted).await;
                    self.stand_by(&refusal, stop).await;
                    break Some(refusal);
                }
                Err(lost @ Fault::Link(_)) if self.health.silent_for() >= lost_after => {
                    self.hand_back(Reason::Interrupted).await;
                    break Some(lost);
                }
                Err(fault) => self.recover(fault).await,
            };
        };
        self.finish(failure).await
    }

    async fn finish(mut self, failure: Option<Fault>) -> Outcome {
        clear_status();
        self.fuzzer.release().await;
        let has_hung = self.device.finish().await;
        self.log_failures().await;
        self.read_coverage().await;
        self.device.lcov().inspect(|lcov| self.driver.journal.add_lcov(LCOV_FILE, lcov));
        self.note_end().await;
        if self.reach.is_some() && self.driver.journal.progress.scenes.all.is_empty() {
            let message = "nothing was forced, as the game's scenes are not known. For an engine \
                           other than Phaser, Cocos Creator or Construct, give an adapter.";
            self.driver.journal.add(self.now_ms(), Event::Trouble { message: message.into() });
        }
        // A game that crashes as it starts is never seen, and that is its own failure.
        let counts = &self.driver.journal.counts;
        let has_crashed_away = counts.crashes + counts.forced_errors > 0
            && matches!(failure, Some(Fault::Elsewhere(_)));
        let (now, failure) = (self.now_ms(), failure.filter(|_| !has_hung && !has_crashed_away));
        for name in self.inspector.iter().flat_map(Inspector::unfound) {
            self.driver.journal.add(now, Event::Unreached { file: name.clone() });
        }
        let fuzzer_status = self.fuzzer.finish().await;
        if let Some(status) = fuzzer_status.filter(|status| !status.success()) {
            let reason = format!("the fuzzer ended with {status}");
            self.driver.journal.add(now, Event::FuzzerFailed { reason });
        }
        self.driver.end(now, failure.as_ref().map(Fault::to_string));
        self.driver.wait_for_sam();
        let mut models = self.driver.models();
        models.extend(self.has_waited_for_sam.then_some("sam"));
        Outcome {
            models,
            frames: self.frames,
            fuzzer_status,
            has_lost_device: matches!(failure, Some(Fault::Link(_) | Fault::Refused(_))),
            failure: failure.map(Error::from),
            example: self.example,
            ..Outcome::of(self.driver.journal)
        }
    }

    async fn ends_with_monkey(&mut self) -> bool {
        let has_ended = self.fuzzer.misses_monkey().await;
        if has_ended {
            self.driver.journal.add(self.now_ms(), Event::FuzzerEnded);
        }
        has_ended && !self.plan.outlives_monkey && !self.fuzzer.is_on_this_machine()
    }

    fn least_gap(&self) -> Duration {
        Duration::from_secs_f32(self.config.device.max_fps.recip())
    }

    fn urgency(&self) -> Urgency {
        if self.fuzzer.is_held() {
            Urgency::Paused
        // The inspector would take a change in the frames' source for a response.
        } else if !self.driver.session.is_idle() && self.inspector.is_none() {
            Urgency::Watching
        } else {
            Urgency::None
        }
    }

    /// A screenshot, no sooner than `at` and than the cap on their rate allows.
    async fn look(&mut self, at: Instant) -> Result<Screenshot, Fault> {
        let at = self.captured_at.map_or(at, |last| at.max(last + self.least_gap()));
        self.device.wait_until(at).await?;
        if self.clock.is_stepped() {
            self.health.got_steps();
        }
        if self.foreground.is_elsewhere {
            self.check_foreground(None).await?;
        }
        self.captured_at = Some(self.clock.now());
        let shot = self.device.capture(self.urgency()).await;
        // A shop's secure window cannot be captured, and it is better named for what it is.
        if matches!(shot, Err(Fault::Unusable(_) | Fault::Black(..)))
            && self.is_foreground_stale()
            && !self.fuzzer.holds_monkey()
        {
            self.check_foreground(None).await?;
        }
        let shot = shot?;
        (self.captured_at, self.capture_took) =
            (Some(shot.taken_at), self.clock.now() - shot.taken_at);
        self.health.got_answer();
        *self.frames.entry(shot.encoding).or_default() += 1;
        Ok(shot)
    }

    /// Carries on after a fault, and says when to look again.
    async fn recover(&mut self, fault: Fault) -> Instant {
        tracing::debug!("no frame of the game: {fault}");
        let has_crashed = self.log_failures().await;
        // One frame that is cut or black is just dropped.
        let is_passing = matches!(fault, Fault::Unusable(_) | Fault::Black(..))
            && !self.health.is_blind()
            && !has_crashed;
        if !is_passing {
            self.hand_back(Reason::Interrupted).await;
        }
        if has_crashed || matches!(fault, Fault::Restarted) {
            self.note_restart();
        }
        // A forced entry may be what has sent the game away, or has turned it black.
        if self.is_forcing() && !matches!(fault, Fault::Link(_)) {
            let _ = self.force_scenes().await;
        }
        let mut wait = Duration::from_millis(self.config.session.watch_interval_ms);
        match fault {
            Fault::Link(_) => {
                self.device.reconnect().await;
                wait = self.health.retry_after();
            }
            Fault::Elsewhere(_) => {
                self.driver.session.forget_screen();
                wait = wait.max(Duration::from_millis(self.config.session.idle_interval_ms));
                if !self.plan.dry_run
                    && !self.device.close_notice().await
                    && self.explorer.is_some()
                {
                    self.device.return_to_game().await;
                }
            }
            Fault::Misled => {
                self.driver.session.forget_screen();
                return self.clock.now();
            }
            Fault::Black(_, size) if self.driver.has_observed() => self.follow_black(size).await,
            _ => {}
        }
        if let Some(message) = self.health.note_fault(fault) {
            self.driver.journal.add(self.now_ms(), Event::Trouble { message });
        }
        self.clock.now() + wait
    }

    /// The session never sees such a frame, but a game that goes black is worth a finding.
    async fn follow_black(&mut self, size: Size) {
        let frame = Frame::black(size);
        let (now, black) = (self.now_ms(), self.driver.without_models(frame.clone()));
        self.driver.journal.follow(now, &black);
        self.last_screen = Some(black);
        // A restart that fails shows at the next look.
        let _ = self.inspect(&frame, self.clock.now()).await;
    }

    /// We can be of no help, but ending now would end the fuzzer that we started.
    async fn stand_by(&mut self, refusal: &Fault, mut stop: impl Future<Output = ()> + Unpin) {
        if self.fuzzer.is_ours() {
            note(format!("the fuzzer goes on alone: {refusal}"));
        }
        while self.fuzzer.is_ours() && !self.fuzzer.has_ended() {
            if tokio::time::timeout(Duration::from_millis(200), &mut stop).await.is_ok() {
                return;
            }
            self.log_failures().await;
        }
    }

    fn note_restart(&mut self) {
        self.driver.session.note_restart();
        self.script.note_restart();
    }

    async fn hand_back(&mut self, reason: Reason) {
        self.device.end_stream();
        self.fuzzer.release().await;
        self.driver.hand_back(self.now_ms(), reason);
    }

    fn ms(&self, time: Instant) -> u64 {
        (time - self.started).as_millis() as u64
    }

    fn now_ms(&self) -> u64 {
        self.ms(self.clock.now())
    }

    /// Gives how many statements have run.
    async fn read_coverage(&mut self) -> u64 {
        let now = *self.coverage_read_ms.insert(self.now_ms());
        log_coverage(&mut self.device, &mut self.driver.journal, now).await
    }

    /// Says whether the game has crashed. After a script's error, it runs on.
    async fn log_failures(&mut self) -> bool {
        let mut has_crashed = false;
        for failure in self.device.take_failures().await {
            let (now, at) = (self.now_ms(), self.ms(failure.at));
            let is_crash = matches!(&failure.event, Event::Crash { kind, .. } if !["javascript", "script"].contains(&&**kind));
            self.driver.journal.add_late(now, at, failure.event);
            if is_crash {
                // A touch that fails because it crashes the game has done its job.
                self.health.strokes.succeed();
                self.driver
                    .journal
                    .on_tracker(now, |tracker| tracker.break_off(Break::Restart, at, None));
            }
            has_crashed |= is_crash;
        }
        has_crashed
    }
}

#[cfg(test)]
mod tests;
