//! The loop that joins a device, a fuzzer and a session.

use crate::{
    config::Config,
    device::{Device, Fault},
    error::Error,
    frame::{Frame, Size},
    fuzzer::Fuzzer,
    indicator::{Models, sam::Mask},
    inference::Inference,
    record::{Counts, Event, Journal},
    session::{Action, Session},
    text::note,
};
use serde::Serialize;
use std::{
    collections::HashSet, pin::pin, process::ExitStatus, thread::JoinHandle, time::Duration,
};
use tokio::time::{Instant, sleep_until};

const FRONT_CHECK_EVERY: Duration = Duration::from_secs(3);
/// A pause is given up when the screen has been unreadable for this long.
const BLIND_PAUSE: Duration = Duration::from_secs(3);

#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub counts: Counts,
    /// Those that ran.
    pub models: Vec<&'static str>,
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
    session: Session,
    models: Models,
    config: Config,
    journal: Journal,
    started: Instant,
    sam_job: Option<JoinHandle<Option<Mask>>>,
    ran: Vec<&'static str>,
    example: Option<Inference>,
    health: Health,
}

/// How the device has been doing.
struct Health {
    answered_at: Instant,
    seen_at: Option<Instant>,
    in_front: Option<(bool, Instant)>,
    last_fault: Option<Fault>,
    /// Each trouble is reported once.
    reported: HashSet<String>,
}

impl<D: Device> Sidecar<D> {
    pub fn new(
        device: D,
        fuzzer: Fuzzer,
        models: Models,
        config: &Config,
        journal: Journal,
    ) -> Self {
        let started = Instant::now();
        let health = Health {
            answered_at: started,
            seen_at: None,
            in_front: None,
            last_fault: None,
            reported: HashSet::new(),
        };
        let (session, config) = (Session::new(config), config.clone());
        Self {
            device,
            fuzzer,
            session,
            models,
            config,
            journal,
            started,
            sam_job: None,
            ran: Vec::new(),
            example: None,
            health,
        }
    }

    /// Runs until `stop`, the fuzzer's end or the device's loss, and leaves the fuzzer unpaused.
    pub async fn run(mut self, stop: impl Future<Output = ()>) -> Outcome {
        let mut stop = pin!(stop);
        let mut next_frame_at = Instant::now();
        let failure = loop {
            // Only waiting and looking can be cut short. A stroke or a pause under way is finished.
            let looked = tokio::select! {
                biased;
                () = &mut stop => break self.failure_to_see(),
                looked = self.look(next_frame_at) => looked,
            };
            self.log_crashes();
            if self.fuzzer.has_ended() {
                break None;
            }
            next_frame_at =
                Instant::now() + Duration::from_millis(self.config.session.watch_interval_ms);
            let result = match looked {
                Ok(Some((taken_at, frame))) => {
                    self.act(taken_at, frame).await.map(|next| next_frame_at = next)
                }
                Ok(None) => Ok(()),
                Err(fault) => Err(fault),
            };
            match result {
                Ok(()) => {}
                Err(refusal @ Fault::Refused(_)) => {
                    self.hand_back().await;
                    self.stand_by(&refusal, stop).await;
                    break Some(refusal);
                }
                Err(fault) => match self.endure(fault).await {
                    None => {}
                    lost => break lost,
                },
            }
        };
        self.log_crashes();
        Outcome {
            fuzzer_status: self.fuzzer.finish().await,
            counts: self.journal.counts,
            models: self.ran,
            failure: failure.map(Error::from),
            example: self.example,
        }
    }

    /// A frame with the time its capture began, unless another app is in front.
    async fn look(&mut self, at: Instant) -> Result<Option<(Instant, Frame)>, Fault> {
        sleep_until(at).await;
        let is_stale = self.health.in_front.is_none_or(|(_, at)| at.elapsed() >= FRONT_CHECK_EVERY);
        // `dumpsys` can hang while a Monkey is stopped.
        if is_stale && !self.fuzzer.is_held() {
            self.check_front().await;
        }
        if let Some((false, _)) = self.health.in_front {
            return Ok(None);
        }
        let taken_at = Instant::now();
        let frame = self.device.capture().await?;
        self.health.answered_at = Instant::now();
        self.health.seen_at = Some(Instant::now());
        Ok(Some((taken_at, frame.at(self.ms(taken_at)))))
    }

    async fn check_front(&mut self) -> bool {
        let in_front = self.device.is_game_in_front().await;
        self.health.in_front = Some((in_front, Instant::now()));
        if !in_front {
            self.health.answered_at = Instant::now();
            self.report("another app than --package is in front; leaving it alone".into());
        }
        in_front
    }

    /// Does what the session asks, and says when it wants the next frame.
    async fn act(&mut self, taken_at: Instant, frame: Frame) -> Result<Instant, Fault> {
        let size: Size = frame.size;
        let observation = self.models.observe(frame, &self.config);
        if observation.seen().detector_ran {
            self.has_run("yolo");
        }
        let action = self.session.step(&observation);
        self.log_events();
        self.tend_sam();
        match action {
            Action::Continue => {
                self.fuzzer.release().await;
                Ok(taken_at + Duration::from_millis(self.config.session.watch_interval_ms))
            }
            Action::Observe { wait_ms } => {
                let (wait, was_held) = (Duration::from_millis(wait_ms), self.fuzzer.is_held());
                if was_held || self.check_front().await {
                    self.fuzzer.hold(wait).await?;
                } else {
                    self.hand_back().await;
                }
                Ok(if was_held { taken_at } else { Instant::now() } + wait)
            }
            Action::Gesture(gesture) => {
                if self.journal.counts.escaped == 0 {
                    self.example = self.session.last_tried().cloned();
                }
                let mut result =
                    self.fuzzer.hold(Duration::from_millis(self.device.stroke_ms(&gesture))).await;
                if result.is_ok() {
                    result = self.device.perform(&gesture, size).await;
                }
                if result.is_err() {
                    self.hand_back().await;
                }
                result.map(|()| Instant::now())
            }
        }
    }

    /// SAM works beside the watching, and no answer waits for it.
    fn tend_sam(&mut self) {
        if let Some(Ok(Some(mask))) =
            self.sam_job.take_if(|job| job.is_finished()).map(JoinHandle::join)
        {
            self.session.add_mask(mask);
            self.has_run("sam");
        }
        if self.sam_job.is_none()
            && let Some(portrait) = self.session.take_wanted_mask()
        {
            let models = self.models.clone();
            self.sam_job = Some(std::thread::spawn(move || models.segment(&portrait)));
        }
    }

    /// Carries on after a fault, or gives it back if the device is lost.
    async fn endure(&mut self, fault: Fault) -> Option<Fault> {
        let is_link = matches!(fault, Fault::Link(_));
        if is_link || self.health.seen_at.is_none_or(|at| at.elapsed() >= BLIND_PAUSE) {
            self.hand_back().await;
        }
        if !is_link {
            self.health.answered_at = Instant::now();
        } else if self.health.answered_at.elapsed()
            >= Duration::from_millis(self.config.device.lost_after_ms)
        {
            return Some(fault);
        }
        self.report(fault.to_string());
        self.health.last_fault = Some(fault);
        None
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

    /// A run that never saw the screen, or ends with the link down, has not done its job.
    fn failure_to_see(&mut self) -> Option<Fault> {
        let silent_for = self.health.answered_at.elapsed();
        let is_down = |fault: &Fault| matches!(fault, Fault::Link(_)) && silent_for >= BLIND_PAUSE;
        self.health
            .last_fault
            .take()
            .filter(|fault| self.health.seen_at.is_none() || is_down(fault))
    }

    async fn hand_back(&mut self) {
        self.fuzzer.release().await;
        self.session.interrupt();
        self.log_events();
    }

    fn report(&mut self, trouble: String) {
        if self.health.reported.len() < 100 && self.health.reported.insert(trouble.clone()) {
            note(trouble);
        }
    }

    fn has_run(&mut self, model: &'static str) {
        if !self.ran.contains(&model) {
            self.ran.push(model);
        }
    }

    fn ms(&self, time: Instant) -> u64 {
        (time - self.started).as_millis() as u64
    }

    fn log_events(&mut self) {
        let now = self.ms(Instant::now());
        self.session.events().iter().for_each(|event| self.journal.add(now, event));
    }

    fn log_crashes(&mut self) {
        let (now, crashes): (u64, Vec<Event>) =
            (self.ms(Instant::now()), self.device.take_crashes());
        crashes.iter().for_each(|crash| self.journal.add(now, crash));
    }
}
