//! One client's session: its frames in, its actions out.

use crate::{
    config::Config,
    frame::Frame,
    indicator::{Models, Observation},
    monitor::Pages,
    record::{Counts, Event},
    run::Refiner,
    session::{Action, Feedback, Session},
};
use serde::Serialize;
use std::time::Instant;

/// No hint has so long a loop, and later stages need times that are near each other.
const LONGEST_GAP_MS: f64 = 3_600_000.0;
/// So that no session is left stuck for good.
const MOST_SKIMMED_IN_A_ROW: u32 = 9;

/// Turns a client's times, from any moment, into ours.
#[derive(Default)]
pub struct Clock {
    theirs: Option<f64>,
    ours: f64,
}

impl Clock {
    /// Times that are absent, stand still or run backwards would make a pause last for ever, so
    /// `fallback_ms` counts instead.
    pub fn read(&mut self, theirs: Option<f64>, fallback_ms: f64) -> u64 {
        let before = std::mem::replace(&mut self.theirs, theirs);
        let gap = theirs.zip(before).map(|(now, before)| now - before).filter(|&gap| gap >= 1.0);
        self.ours += gap.unwrap_or(fallback_ms).min(LONGEST_GAP_MS);
        self.ours as u64
    }
}

#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    counts: Counts,
    skimmed: u64,
    models: Vec<&'static str>,
}

pub struct Hosted {
    pub session: Session,
    pub refiner: Refiner,
    pub counts: Counts,
    pages: Pages,
    skimmed: u64,
    skimmed_in_a_row: u32,
    clock: Clock,
    arrived_at: Option<Instant>,
    latest: Option<Observation>,
}

impl Hosted {
    pub fn new(config: &Config) -> Self {
        Self {
            session: Session::new(config),
            refiner: Refiner::default(),
            counts: Counts::default(),
            pages: Pages::default(),
            skimmed: 0,
            skimmed_in_a_row: 0,
            clock: Clock::default(),
            arrived_at: None,
            latest: None,
        }
    }

    /// A frame with no time of its own is as old as its request.
    pub fn time_of(&mut self, t_ms: Option<f64>, arrived_at: Instant) -> u64 {
        let before = self.arrived_at.replace(arrived_at).unwrap_or(arrived_at);
        self.clock.read(t_ms, (arrived_at - before).as_secs_f64() * 1000.0)
    }

    /// Only counts the frame's page, if the fuzzer can go on meanwhile. Says whether it did.
    pub fn skim(&mut self, frame: &Frame) -> bool {
        let can_wait = self.session.is_watching() && self.skimmed_in_a_row < MOST_SKIMMED_IN_A_ROW;
        if can_wait {
            self.skimmed += 1;
            self.skimmed_in_a_row += 1;
            self.count_page(frame);
        }
        can_wait
    }

    pub fn step(
        &mut self,
        frame: Frame,
        feedback: Option<Feedback>,
        models: &Models,
        config: &Config,
    ) -> Action {
        let now = frame.t_ms.unwrap_or(0);
        self.skimmed_in_a_row = 0;
        if let Some(feedback) = feedback {
            self.session.hear(feedback);
            self.count_events(now);
        }
        self.count_page(&frame);
        let observation = models.observe_after(self.latest.as_ref(), frame, config);
        self.refiner.deliver(&mut self.session);
        let action = self.session.step(self.latest.insert(observation));
        self.count_events(now);
        action
    }

    fn count_page(&mut self, frame: &Frame) {
        if let Some(page) = self.pages.add(&frame.picture) {
            self.counts.add(frame.t_ms.unwrap_or(0), &Event::<()>::Page { page });
        }
    }

    fn count_events(&mut self, now: u64) {
        self.session.events().iter().for_each(|event| self.counts.add(now, event));
    }

    pub fn summary(&self) -> Summary {
        let mut counts = self.counts.clone();
        counts.add(self.clock.ours as u64, &Event::<()>::END);
        let detector_ran = self.latest.as_ref().is_some_and(|frame| frame.seen().detector_ran);
        Summary { counts, skimmed: self.skimmed, models: self.refiner.models(detector_ran) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_goes_on_whatever_the_client_says() {
        let read = |times: [Option<f64>; 3]| {
            let mut clock = Clock::default();
            times.map(|theirs| clock.read(theirs, 100.0))
        };
        assert_eq!(read([9000.0, 9500.0, 9750.0].map(Some)), [100, 600, 850]);
        for wrong in [[3.0, 2.0, 1.0].map(Some), [0.0, 0.2, 0.4].map(Some), [None, Some(5e9), None]]
        {
            assert_eq!(read(wrong), [100, 200, 300]);
        }
    }
}
