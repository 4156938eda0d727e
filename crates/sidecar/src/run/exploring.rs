//! The built-in fuzzer's turn.

use super::Sidecar;
use slidescout_core::{frame::Frame, gesture::Gesture};
use slidescout_device::{
    AnyDevice, Device, Fault,
    fuzzer::{Explorer, Move},
};
use slidescout_io::record::{Break, Event, Widget};
use std::time::Duration;
use tokio::time::Instant;

/// How often it chooses again when its step would enter a keep-out box.
const MOST_CHOICES: usize = 20;
const BETWEEN_INSPECTIONS: Duration = Duration::from_millis(280);

impl Sidecar {
    /// Says when to look again.
    pub(super) async fn explore(
        &mut self,
        frame: &Frame,
        taken_at: Instant,
    ) -> Result<Instant, Fault> {
        let now = self.now_ms();
        if self.inspector.is_some() {
            return self.inspect(frame, taken_at).await;
        }
        if self.explorer.as_ref().filter(|_| !self.plan.random).is_some_and(|explorer| {
            explorer.new_screen.ms_since_new_screen(now) < self.config.explore.new_screen_ms
        }) {
            self.driver.session.leave_uncounted();
            return Ok(taken_at + Duration::from_millis(self.config.session.watch_interval_ms));
        }
        self.improvise(frame).await
    }

    async fn improvise(&mut self, frame: &Frame) -> Result<Instant, Fault> {
        let (statements_run, declared) =
            (self.read_coverage().await, self.device.controls(frame.size).await);
        self.explorer.iter_mut().for_each(|explorer| explorer.learn(frame, statements_run));
        // Only a web game is sure to come back, and soon. The inspector has restarts of its own.
        let may_restart = matches!(self.device, AnyDevice::Browser(_))
            && self.inspector.is_none()
            && !self.plan.dry_run
            && !self.plan.random;
        if may_restart && self.explorer.as_mut().is_some_and(Explorer::wants_restart) {
            self.restart().await?;
            return Ok(self.clock.now() + Duration::from_millis(self.config.explore.new_screen_ms));
        }
        let step = (0..MOST_CHOICES).find_map(|_| {
            let (gesture, widget) = self.explorer.as_mut()?.step(frame, &declared);
            Some((self.allowed(&gesture, frame.size)?, widget))
        });
        self.step(step, frame).await
    }

    pub(super) async fn restart(&mut self) -> Result<(), Fault> {
        let now = self.now_ms();
        self.driver.journal.on_tracker(now, |tracker| tracker.break_off(Break::Restart, now, None));
        self.driver.journal.add(now, Event::Restart);
        self.note_restart();
        self.foreground.note_touch();
        self.device.restart().await
    }

    async fn step(
        &mut self,
        step: Option<(Gesture, Option<Widget>)>,
        frame: &Frame,
    ) -> Result<Instant, Fault> {
        if let Some((gesture, widget)) = step {
            self.driver
                .journal
                .add(self.now_ms(), Event::Step { gesture: gesture.clone(), widget });
            if !self.plan.dry_run {
                self.foreground.note_touch();
                self.health.strokes.note(self.device.perform(&gesture, frame.size).await)?;
            }
        }
        Ok(self.clock.now() + Duration::from_millis(self.config.explore.step_ms))
    }

    pub(super) async fn inspect(
        &mut self,
        frame: &Frame,
        taken_at: Instant,
    ) -> Result<Instant, Fault> {
        let now = self.now_ms();
        let (Some(inspector), Some(tracker)) =
            (&mut self.inspector, &mut self.driver.journal.tracker)
        else {
            return Ok(taken_at);
        };
        if tracker.responses.is_waiting() && self.device.has_hidden_something().await {
            tracker.responses.note_hidden();
        }
        if inspector.is_due_to_meet(tracker, now) {
            inspector.meet(tracker, frame, &self.device.controls(frame.size).await);
        }
        match inspector.next(tracker, now) {
            Move::Tap(tap, widget) => {
                return self
                    .step(self.allowed(&tap, frame.size).map(|tap| (tap, Some(widget))), frame)
                    .await;
            }
            // A black frame may hide a secure window.
            Move::Improvise if !frame.is_black() => return self.improvise(frame).await,
            Move::Wait | Move::Improvise => self.driver.session.leave_uncounted(),
            Move::Idle => {}
            Move::Restart => self.restart().await?,
            Move::Done => self.is_done = true,
        }
        Ok(taken_at + BETWEEN_INSPECTIONS)
    }
}
