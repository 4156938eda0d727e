//! The loop that joins a device, a fuzzer and a session.

mod health;
mod refiner;

pub use refiner::Refiner;

use crate::{
    config::Config,
    device::{Device, Fault, Screenshot},
    error::Error,
    frame::{Frame, Size},
    fuzzer::{Explorer, Fuzzer},
    gesture::Gesture,
    indicator::{Models, Observation},
    inference::Inference,
    record::{Counts, Event, Journal},
    session::{Action, Session},
    text::note,
};
use health::Health;
use serde::Serialize;
use std::{collections::BTreeMap, pin::pin, process::ExitStatus, time::Duration};
use tokio::time::{Instant, sleep_until};

/// How often to ask what is in front, while the fuzzer runs and while it is paused.
const FRONT_CHECK_EVERY: Duration = Duration::from_secs(3);
const FRONT_CHECK_IN_PAUSE: Duration = Duration::from_secs(1);

#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub counts: Counts,
    /// Those that ran.
    pub models: Vec<&'static str>,
    /// The screenshots that were used, by how they came.
    pub frames: BTreeMap<&'static str, u64>,
    #[serde(skip)]
    pub fuzzer_status: Option<ExitStatus>,
    /// Why the device could not be used, if it could not.
    #[serde(skip)]
    pub failure: Option<Error>,
    /// The inference behind the first escape, or else behind the last gesture.
    #[serde(skip)]
    pub example: Option<Inference>,
}

pub struct Sidecar<D> {
    device: D,
    fuzzer: Fuzzer,
    explorer: Option<Explorer>,
    session: Session,
    models: Models,
    config: Config,
    journal: Journal,
    health: Health,
    started: Instant,
    /// When the game was last known to be in front.
    in_front_at: Option<Instant>,
    /// When the latest capture was asked for.
    captured_at: Option<Instant>,
    frames: BTreeMap<&'static str, u64>,
    latest: Option<Observation>,
    refiner: Refiner,
    detector_ran: bool,
    example: Option<Inference>,
}

impl<D: Device> Sidecar<D> {
    pub fn new(
        device: D,
        fuzzer: Fuzzer,
        models: Models,
        config: &Config,
        journal: Journal,
    ) -> Self {
        Self {
            device,
            fuzzer,
            explorer: None,
            session: Session::new(config),
            models,
            config: config.clone(),
            journal,
            health: Health::new(),
            started: Instant::now(),
            in_front_at: None,
            captured_at: None,
            frames: BTreeMap::new(),
            latest: None,
            refiner: Refiner::default(),
            detector_ran: false,
            example: None,
        }
    }

    /// With the built-in fuzzer, which is left to itself if there is to be `no_escape`.
    pub fn exploring(mut self, seed: u64, no_escape: bool) -> Self {
        if no_escape {
            self.session = Session::without_escapes(&self.config);
        }
        Self { explorer: Some(Explorer::new(seed)), ..self }
    }

    /// Runs until `stop`, the fuzzer's end or the device's loss, and leaves the fuzzer unpaused.
    pub async fn run(mut self, stop: impl Future<Output = ()>) -> Outcome {
        let mut stop = pin!(stop);
        let mut next_frame_at = Instant::now();
        let failure = loop {
            // Only waiting and looking can be cut short. A stroke or a pause under way is finished.
            let looked = tokio::select! {
                biased;
                () = &mut stop => break self.health.verdict(),
                looked = self.look(next_frame_at) => looked,
            };
            if self.fuzzer.has_ended() {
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
                    self.stand_by(&refusal, stop).await;
                    break Some(refusal);
                }
                Err(lost @ Fault::Link(_)) if self.health.silent_for() >= lost_after => {
                    break Some(lost);
                }
                Err(fault) => self.endure(fault).await,
            };
        };
        let failure = if self.device.ends_in_a_hang() { None } else { failure };
        self.log_crashes();
        let now = self.ms(Instant::now());
        let fuzzer_status = self.fuzzer.finish().await;
        if let Some(frames) = self.session.unfinished_case() {
            self.journal.add_case(now, frames);
        }
        self.journal.add(now, Event::End);
        self.refiner.finish();
        let (counts, failure) = (self.journal.counts, failure.map(Error::from));
        Outcome {
            counts,
            models: self.refiner.models(self.detector_ran),
            frames: self.frames,
            fuzzer_status,
            failure,
            example: self.example,
        }
    }

    fn least_gap(&self) -> Duration {
        Duration::from_secs_f32(self.config.device.max_fps.recip())
    }

    /// A screenshot of the game, no sooner than `at` and than the cap on their rate allows.
    async fn look(&mut self, at: Instant) -> Result<Screenshot, Fault> {
        sleep_until(self.captured_at.map_or(at, |last| at.max(last + self.least_gap()))).await;
        let every = if self.fuzzer.is_held() { FRONT_CHECK_IN_PAUSE } else { FRONT_CHECK_EVERY };
        // A stopped Monkey can make `dumpsys` hang, but it also keeps other apps from starting.
        if self.in_front_at.is_none_or(|at| at.elapsed() >= every) && !self.fuzzer.holds_monkey() {
            self.check_front().await?;
        }
        self.captured_at = Some(Instant::now());
        let shot = self.device.capture(self.fuzzer.is_held()).await?;
        self.captured_at = Some(shot.taken_at);
        self.health.saw_screen();
        *self.frames.entry(shot.encoding).or_default() += 1;
        Ok(shot)
    }

    async fn check_front(&mut self) -> Result<(), Fault> {
        let intruder = self.device.intruder(self.fuzzer.is_held()).await;
        self.in_front_at = intruder.is_none().then(Instant::now);
        intruder.map_or(Ok(()), |app| Err(Fault::Elsewhere(app)))
    }

    /// Does what the session asks, and says when it wants the next frame.
    async fn act(&mut self, shot: Screenshot) -> Result<Instant, Fault> {
        let (size, taken_at) = (shot.frame.size, shot.taken_at);
        let mut frame = shot.frame.at(self.ms(taken_at));
        if self.explorer.is_some() {
            frame = Explorer::with_widgets(frame);
        }
        let observation = self.models.observe_after(self.latest.as_ref(), frame, &self.config);
        self.detector_ran |= observation.seen().detector_ran;
        let (now, pages) = (self.ms(Instant::now()), self.journal.counts.pages);
        self.journal.see(now, &observation);
        if let Some(explorer) = &mut self.explorer {
            explorer.patience.see(
                now,
                &observation.seen().cells,
                self.journal.counts.pages > pages,
            );
        }
        self.log_crashes();
        let action = self.session.step(&observation);
        self.latest = Some(observation.clone());
        self.log_events();
        self.refiner.deliver(&mut self.session);
        self.refiner.start(&mut self.session, &self.models, ());
        let result = match action {
            Action::Continue => self.fuzz(&observation.seen().frame, taken_at).await,
            Action::Observe { wait_ms } => {
                self.observe(taken_at, Duration::from_millis(wait_ms)).await
            }
            Action::Gesture(gesture) => self.perform(&gesture, size).await,
        };
        if result.is_err() {
            self.hand_back().await;
        }
        result
    }

    async fn observe(&mut self, taken_at: Instant, wait: Duration) -> Result<Instant, Fault> {
        let was_held = self.fuzzer.is_held();
        if !was_held {
            self.check_front().await?;
        }
        self.fuzzer.hold(wait.max(self.least_gap())).await?;
        Ok(if was_held { taken_at } else { Instant::now() } + wait)
    }

    async fn perform(&mut self, gesture: &Gesture, size: Size) -> Result<Instant, Fault> {
        if self.journal.counts.escaped == 0 {
            self.example = self.session.last_tried().cloned();
        }
        self.fuzzer
            .hold(Duration::from_millis(self.device.stroke_ms(gesture)).max(self.least_gap()))
            .await?;
        self.device.perform(gesture, size).await?;
        self.in_front_at = None;
        Ok(Instant::now())
    }

    /// The built-in fuzzer's turn, or else the host's. Says when to look again.
    async fn fuzz(&mut self, frame: &Frame, taken_at: Instant) -> Result<Instant, Fault> {
        self.fuzzer.release().await;
        let now = self.ms(Instant::now());
        let Some(explorer) = self.explorer.as_mut() else {
            return Ok(taken_at + Duration::from_millis(self.session.watch_interval_ms()));
        };
        if explorer.patience.ms_since_new_screen(now) < self.config.explore.new_screen_ms {
            self.session.leave_uncounted();
            return Ok(taken_at + Duration::from_millis(self.config.session.watch_interval_ms));
        }
        let gesture = explorer.step(frame);
        self.journal.add(self.ms(Instant::now()), Event::Step { gesture: gesture.clone() });
        self.device.perform(&gesture, frame.size).await?;
        self.in_front_at = None;
        Ok(Instant::now() + Duration::from_millis(self.config.explore.step_ms))
    }

    /// Carries on after a fault, and says when to look again.
    async fn endure(&mut self, fault: Fault) -> Instant {
        self.log_crashes();
        if self.explorer.is_some() && matches!(fault, Fault::Elsewhere(_)) {
            self.device.return_to_game().await;
        }
        match fault {
            // The session keeps its place: a black screen may be the next level loading.
            Fault::Unusable(_) if self.health.is_blind() => self.fuzzer.release().await,
            Fault::Unusable(_) => {}
            _ => self.hand_back().await,
        }
        self.health.suffered(fault);
        Instant::now() + Duration::from_millis(self.config.session.watch_interval_ms)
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
            self.log_crashes();
        }
    }

    async fn hand_back(&mut self) {
        self.fuzzer.release().await;
        self.session.interrupt();
        self.log_events();
    }

    fn ms(&self, time: Instant) -> u64 {
        (time - self.started).as_millis() as u64
    }

    fn log_events(&mut self) {
        let now = self.ms(Instant::now());
        self.session.events().iter().for_each(|event| self.journal.add(now, event.clone()));
        if let Some(frames) = self.session.take_case() {
            self.journal.add_case(now, frames);
        }
    }

    fn log_crashes(&mut self) {
        let now = self.ms(Instant::now());
        self.device.take_crashes().into_iter().for_each(|crash| self.journal.add(now, crash));
    }
}
