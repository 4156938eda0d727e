//! One frame's turn: what the session makes of it, and doing as it says.

use super::Sidecar;
use crate::driver::Observed;
use slidescout_core::{
    frame::{Frame, KeepOut, Size},
    gesture::Gesture,
    indicator::Segmenter,
    session::{Action, Reason},
};
use slidescout_device::{
    Device, Fault, Screenshot, Urgency,
    fuzzer::{Explorer, Lapse},
};
use std::{pin::pin, time::Duration};
use tokio::time::{Instant, timeout};

/// A stroke has stalled once it is this late, but none before an ANR is near, which comes at 5 s.
const STROKE_SLACK: Duration = Duration::from_secs(1);
const SHORTEST_STALL: Duration = Duration::from_secs(4);
const COVERAGE_EVERY_MS: u64 = 2000;

impl Sidecar {
    /// Says when the next frame is wanted.
    pub(super) async fn act(&mut self, shot: Screenshot) -> Result<Instant, Fault> {
        let (size, taken_at) = (shot.frame.size, shot.taken_at);
        let with_widgets =
            |frame| if self.explorer.is_some() { Explorer::with_widgets(frame) } else { frame };
        let screen = with_widgets(shot.frame.at(self.ms(taken_at)));
        let frame = self.driver.observe(screen, |view| self.device.crop(view).map(with_widgets));

        if let Some(next) = self.follow_script(&frame.screen).await? {
            return Ok(next);
        }
        if self.is_forcing() {
            self.log_failures().await;
            self.check_foreground(Some(&frame.screen)).await?;
            self.note_frame(&frame.screen).await;
        }
        if let Some(next) = self.force_scenes().await? {
            return Ok(next);
        }
        self.driver.has_other_fuzzer = self.fuzzer.is_known() && !self.plan.dry_run;
        let Some(action) = self.decide(&frame).await? else {
            return self.observe(taken_at, Duration::ZERO).await;
        };
        self.driver.record_events(self.now_ms());
        self.refine();
        let result = match action {
            Action::Observe { wait_ms } => {
                self.observe(taken_at, Duration::from_millis(wait_ms)).await
            }
            Action::Gesture(gesture) => self.perform(&gesture, size).await,
            _ => self.fuzz(&frame.screen.seen().frame, taken_at).await,
        };
        if result.is_err() {
            self.hand_back(Reason::Interrupted).await;
        } else if self.coverage_read_ms.is_none_or(|at| self.now_ms() >= at + COVERAGE_EVERY_MS) {
            self.read_coverage().await;
        }
        result
    }

    fn refine(&mut self) {
        if !self.clock.is_stepped() {
            self.driver.refine(());
        } else if let Some(pointer) = self.driver.session.take_wanted_mask()
            && let Some(mask) = self.models.segment(&pointer)
        {
            self.driver.session.add_mask(mask);
            self.has_waited_for_sam = true;
        }
    }

    /// The session's answer, once the frame is known to be the game's. `None` asks for another.
    async fn decide(&mut self, frame: &Observed) -> Result<Option<Action>, Fault> {
        let observation = &frame.screen;
        // What has changed since may be the fuzzer's doing, or the crash's.
        // A lease runs in real time, in which a stepped game does nothing.
        match self.fuzzer.lapse().filter(|_| !self.clock.is_stepped()) {
            Some(Lapse::Limit) => self.hand_back(Reason::PauseLimit).await,
            Some(Lapse::Lease) => {
                self.hand_back(Reason::Interrupted).await;
                let lapse = "its lease ran out before it could be renewed. Run `slidescout doctor`, \
                             or raise `device.lease_ms`.";
                self.health.pauses.count(lapse.into())?;
            }
            None => {}
        }
        if self.log_failures().await {
            self.hand_back(Reason::Interrupted).await;
            self.note_restart();
        }
        if self.clears_escape(observation).await? {
            return Ok(None);
        }
        let is_checked = self.is_doubtful(observation);
        if is_checked {
            self.check_foreground(Some(observation)).await?;
        }
        let action = self.driver.step(frame);
        if !is_checked
            && self.needs_foreground_check(&action, observation)
            && let Err(fault) = self.check_foreground(Some(observation)).await
        {
            self.driver.session.retract();
            self.driver.record_events(self.now_ms());
            return Err(fault);
        }
        self.note_frame(observation).await;
        if let Some(tracker) = self.driver.journal.tracker.as_mut().filter(|_| is_checked) {
            tracker.name(self.device.activity());
        }
        Ok(Some(action))
    }

    pub(super) async fn hold(&mut self, busy_for: Duration) -> Result<(), Fault> {
        let held = self.fuzzer.hold(busy_for.max(self.least_gap()) + self.capture_took).await;
        held.or_else(|fault| self.health.pauses.note(Err(fault)))
    }

    async fn observe(&mut self, taken_at: Instant, wait: Duration) -> Result<Instant, Fault> {
        let was_held = self.fuzzer.is_held();
        self.hold(wait).await?;
        Ok(if was_held { taken_at } else { self.clock.now() } + wait)
    }

    /// As the device would send it, unless that enters a keep-out box.
    pub(super) fn allowed(&self, gesture: &Gesture, size: Size) -> Option<Gesture> {
        let fitted = self.device.fitted(gesture, size);
        (!KeepOut::on(size, &self.config).is_entered_by(&fitted.path())).then_some(fitted)
    }

    async fn perform(&mut self, gesture: &Gesture, size: Size) -> Result<Instant, Fault> {
        if self.driver.journal.counts.escaped == 0 {
            self.example = self.driver.session.last_tried().cloned();
        }
        let allowed = self.allowed(gesture, size);
        let takes =
            Duration::from_millis(self.device.stroke_ms(allowed.as_ref().unwrap_or(gesture)));
        let stall = (takes + STROKE_SLACK).max(SHORTEST_STALL);
        self.hold(stall).await?;
        let Some(gesture) = allowed else { return Ok(self.clock.now()) };
        self.foreground.note_touch();
        let mut stroke = pin!(self.device.perform(&gesture, size));
        let result = match timeout(stall, &mut stroke).await {
            Ok(result) => result,
            // It may have started an activity, for which Android waits on the Monkey.
            Err(_) => tokio::join!(self.fuzzer.let_monkey_run(), stroke).1,
        };
        self.health.strokes.note(result)?;
        // A lease that ran out meanwhile must be found so, and not renewed.
        if self.fuzzer.lapse().is_none() {
            self.health.pauses.succeed();
            self.fuzzer.hold(self.capture_took).await?;
        }
        Ok(self.clock.now())
    }

    /// The built-in fuzzer's turn, or else the host's. Says when to look again.
    async fn fuzz(&mut self, frame: &Frame, taken_at: Instant) -> Result<Instant, Fault> {
        if self.fuzzer.is_held() {
            self.health.pauses.succeed();
        }
        self.fuzzer.release().await;
        if self.urgency() == Urgency::None {
            self.device.end_stream();
        }
        match self.explorer {
            Some(_) => self.explore(frame, taken_at).await,
            None => Ok(taken_at + Duration::from_millis(self.driver.session.watch_interval_ms())),
        }
    }
}
