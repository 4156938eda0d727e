//! Playing a run's touches again, to see whether its errors come back.

mod recording;
mod shrink;

pub use recording::Recording;
pub use shrink::shrink;

use recording::Input;
use slidescout_core::{
    config::Config,
    frame::{KeepOut, Size},
    gesture::Gesture,
    indicator::Observation,
};
use slidescout_device::{AnyDevice, Clock, Device, Entry, Fault, Urgency};
use slidescout_io::{
    record::{Cause, Event, Journal, LCOV_FILE},
    script::Text,
};
use std::{cell::Cell, time::Duration};
use tokio::time::Instant;

/// How often errors are looked for between touches, and screenshots taken for a folder.
const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
/// On the real clock, a screenshot any closer to a touch would make it late.
const TIME_FOR_A_SCREENSHOT: Duration = Duration::from_millis(250);
/// A touch that is later than this puts off the rest, or a slow device would get them in a rush.
const MOST_CATCHING_UP_MS: u64 = 100;

pub struct Replay<'a> {
    pub device: AnyDevice,
    pub journal: Journal,
    pub config: &'a Config,
    /// It ends as soon as all of these have come.
    pub wanted: &'a [Cause],
    /// Once set, it ends after the stroke that is under way.
    pub is_stopped: &'a Cell<bool>,
}

pub struct Played {
    /// For each wanted cause.
    pub came_back: Vec<bool>,
    pub causes: Vec<Cause>,
    /// Up to the last of those, or all that was played if one did not come.
    pub needed: Recording,
}

impl Played {
    pub fn has_reproduced(&self) -> bool {
        !self.came_back.is_empty() && !self.came_back.contains(&false)
    }
}

struct Player<'a> {
    replay: Replay<'a>,
    clock: Clock,
    started: Instant,
    screen: Option<Size>,
    /// A crashed tab is opened again by the next screenshot.
    needs_screenshot: bool,
    /// When each input was really made, and when the latest wanted error came.
    made_ms: Vec<u64>,
    error_ms: u64,
}

impl Replay<'_> {
    /// Fails if the game could not be played, and so has told nothing.
    pub async fn play(self, recording: &Recording) -> Result<Played, Fault> {
        let clock = self.device.clock();
        let mut player = Player {
            started: clock.now(),
            replay: self,
            clock,
            screen: None,
            needs_screenshot: true,
            made_ms: Vec::new(),
            error_ms: 0,
        };
        let result = player.play(recording).await;
        player.finish(recording, result).await
    }
}

impl Player<'_> {
    fn now_ms(&self) -> u64 {
        (self.clock.now() - self.started).as_millis() as u64
    }

    fn came_back(&self) -> Vec<bool> {
        let found = &self.replay.journal.causes.all;
        let has_come = |wanted: &Cause| found.iter().any(|cause| cause.is_same_as(wanted));
        self.replay.wanted.iter().map(has_come).collect()
    }

    fn is_over(&self) -> bool {
        self.replay.is_stopped.get()
            || !self.replay.wanted.is_empty() && !self.came_back().contains(&false)
    }

    async fn play(&mut self, recording: &Recording) -> Result<(), Fault> {
        let mut delay_ms = 0;
        for (t_ms, input) in &recording.inputs {
            self.wait_until(t_ms.saturating_add(delay_ms)).await?;
            if self.is_over() {
                return Ok(());
            }
            let late_ms = self.now_ms().saturating_sub(*t_ms);
            if !self.clock.is_stepped() && late_ms > delay_ms + MOST_CATCHING_UP_MS {
                delay_ms = late_ms;
            }
            self.made_ms.push(self.now_ms());
            let made = match input {
                Input::Touch(gesture, size) => self.touch(gesture, *size).await,
                Input::Restart => {
                    self.replay.journal.add(self.now_ms(), Event::Restart);
                    self.replay.device.restart().await
                }
                Input::Type(text) => self.type_text(text).await,
                Input::Enter(scene) => self.enter(scene).await,
            };
            self.carry_on(made).await?;
        }
        self.wait_until(recording.end_ms.saturating_add(delay_ms)).await
    }

    async fn wait_until(&mut self, t_ms: u64) -> Result<(), Fault> {
        let at = self.started + Duration::from_millis(t_ms.min(u32::MAX.into()));
        while self.clock.now() < at && !self.is_over() {
            let has_time = self.clock.is_stepped() || self.clock.now() + TIME_FOR_A_SCREENSHOT < at;
            if self.needs_screenshot || has_time && self.replay.journal.tracker.is_some() {
                let looked = self.look().await;
                self.carry_on(looked).await?;
            }
            let waited =
                self.replay.device.wait_until(at.min(self.clock.now() + BETWEEN_LOOKS)).await;
            self.carry_on(waited).await?;
        }
        Ok(())
    }

    async fn look(&mut self) -> Result<(), Fault> {
        self.in_front().await?;
        let frame = self.replay.device.capture(Urgency::None).await?.frame;
        (self.screen, self.needs_screenshot) = (Some(frame.size), false);
        let now = self.now_ms();
        self.replay.journal.see(now, &Observation::new(frame.at(now), None, self.replay.config));
        Ok(())
    }

    async fn in_front(&mut self) -> Result<(), Fault> {
        match self.replay.device.check_foreground().await {
            Err(Fault::Restarted) => Ok(()),
            checked => checked,
        }
    }

    async fn touch(&mut self, gesture: &Gesture, size: Option<Size>) -> Result<(), Fault> {
        if self.needs_screenshot {
            self.look().await?;
        }
        self.in_front().await?;
        let Some(size) = size.or(self.screen) else { return Ok(()) };
        let gesture = self.replay.device.fitted(gesture, size);
        if KeepOut::on(size, self.replay.config).is_entered_by(&gesture.path()) {
            return Ok(());
        }
        self.replay
            .journal
            .add(self.now_ms(), Event::Step { gesture: gesture.clone(), widget: None });
        self.replay.device.perform(&gesture, size).await
    }

    async fn type_text(&mut self, text: &Text) -> Result<(), Fault> {
        self.in_front().await?;
        self.replay.journal.add(self.now_ms(), Event::Typed(text.clone()));
        self.replay.device.type_text(&text.value().map_err(Fault::Refused)?).await
    }

    async fn enter(&mut self, scene: &str) -> Result<(), Fault> {
        self.replay.device.scenes().await;
        let event = match self.replay.device.enter(scene).await? {
            Entry::Asked(how) => Event::Forced { scene: scene.into(), how },
            Entry::Early => return Ok(()),
            Entry::Refused(reason) => Event::NotEntered { scene: scene.into(), reason },
        };
        self.replay.journal.add(self.now_ms(), event);
        Ok(())
    }

    /// Notes the game's errors. A game that hangs or has crashed fails calls too, so few faults end it.
    async fn carry_on(&mut self, result: Result<(), Fault>) -> Result<(), Fault> {
        self.log_failures().await;
        match result {
            Err(Fault::Elsewhere(_))
                if !self.is_over() && !self.replay.device.close_notice().await =>
            {
                self.replay.device.return_to_game().await;
            }
            Err(Fault::Link(_)) => self.replay.device.reconnect().await,
            Err(refusal @ Fault::Refused(_)) => return Err(refusal),
            _ => {}
        }
        Ok(())
    }

    async fn log_failures(&mut self) {
        for failure in self.replay.device.take_failures().await {
            let (before, at) = (self.came_back(), (failure.at - self.started).as_millis() as u64);
            self.needs_screenshot |= matches!(failure.event, Event::Crash { .. });
            self.replay.journal.add_late(self.now_ms(), at, failure.event);
            if self.came_back() != before {
                self.error_ms = self.error_ms.max(at);
            }
        }
    }

    async fn finish(
        mut self,
        recording: &Recording,
        result: Result<(), Fault>,
    ) -> Result<Played, Fault> {
        if !self.is_over() {
            self.replay.device.finish().await;
            self.log_failures().await;
        }
        // A replay that ends blind has not shown that the errors are gone.
        let is_silent = self.replay.journal.causes.all.is_empty() && !self.replay.is_stopped.get();
        let result = match result {
            Ok(()) if is_silent => match self.look().await {
                Err(Fault::Black(..)) => Ok(()),
                looked => looked,
            },
            result => result,
        };
        let now = self.now_ms();
        if self.replay.journal.tracker.is_some() {
            crate::run::log_coverage(&mut self.replay.device, &mut self.replay.journal, now).await;
            self.replay.device.lcov().inspect(|lcov| self.replay.journal.add_lcov(LCOV_FILE, lcov));
        }
        self.replay.journal.end(now, result.as_ref().err().map(Fault::to_string));
        let came_back = self.came_back();
        let is_whole = came_back.is_empty() || came_back.contains(&false);
        let count = self.made_ms.iter().filter(|made| is_whole || **made <= self.error_ms).count();
        let needed = recording.cut(count, self.error_ms);
        result.map(|()| Played { came_back, causes: self.replay.journal.causes.all, needed })
    }
}
