//! A run's figures, from its events.

use super::{Coverage, Event, event::is_zero};
use serde::{Deserialize, Serialize};
use slidescout_core::session::Reason;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Counts {
    pub states: u32,
    pub tarpits: u32,
    pub escaped: u32,
    pub unsure: u32,
    /// Tarpits that were given back after tries.
    pub failed: u32,
    pub gestures: u32,
    pub moves: u32,
    pub crashes: u32,
    pub pages: u32,
    pub js_errors: u32,
    /// Crashes and errors after a forced entry, which are in neither of those counts.
    #[serde(skip_serializing_if = "is_zero")]
    pub forced_errors: u32,
    pub steps: u32,
    /// From the last progress before each tarpit to the first after it.
    pub stuck_ms: u64,
    pub duration_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    #[serde(skip)]
    progress_at: u64,
    #[serde(skip)]
    is_stuck: bool,
    /// Our own tries make new states, which are no progress.
    #[serde(skip)]
    is_taken_over: bool,
    #[serde(skip)]
    is_forced: bool,
}

pub fn clock(ms: u64) -> String {
    let seconds = ms / 1000;
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}

impl Counts {
    pub fn add<G>(&mut self, t_ms: u64, event: &Event<G>) {
        let now = t_ms.max(self.duration_ms);
        self.stuck_ms += if self.is_stuck { now - self.duration_ms } else { 0 };
        self.duration_ms = now;
        match event {
            Event::State { .. } => {
                self.states += 1;
                if !self.is_taken_over {
                    (self.progress_at, self.is_stuck) = (now, false);
                }
            }
            Event::Tarpit { .. } => {
                self.tarpits += 1;
                self.stuck_ms += if self.is_stuck { 0 } else { now - self.progress_at };
                (self.is_stuck, self.is_taken_over) = (true, true);
            }
            Event::Escaped { .. } => {
                self.escaped += 1;
                (self.progress_at, self.is_stuck, self.is_taken_over) = (now, false, false);
            }
            Event::Unsure { .. } => (self.unsure, self.is_taken_over) = (self.unsure + 1, false),
            Event::GaveUp { reason, attempts } => {
                self.failed += u32::from(*attempts > 0 && *reason != Reason::DryRun);
                self.is_taken_over = false;
            }
            Event::Move { .. } => self.moves += 1,
            Event::Gesture { .. } => self.gestures += 1,
            Event::Forced { .. } => self.is_forced = true,
            _ if self.is_forced && event.is_error() => self.forced_errors += 1,
            Event::Handled { .. } if self.forced_errors > 0 => self.forced_errors -= 1,
            Event::Crash { .. } => self.crashes += 1,
            Event::Page { .. } => self.pages += 1,
            Event::JsError { .. } => self.js_errors += 1,
            Event::Handled { .. } => self.js_errors = self.js_errors.saturating_sub(1),
            Event::Step { .. } => self.steps += 1,
            Event::Coverage(coverage) => self.coverage = Some(*coverage),
            _ => {}
        }
    }

    pub fn is_stuck(&self) -> bool {
        self.is_stuck
    }

    pub fn progress_at(&self) -> u64 {
        self.progress_at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_stuck_runs_from_the_last_progress_to_the_next() {
        let (state, tarpit) = (Event::<()>::State { state: 0 }, Event::Tarpit { state: 0 });
        let gave_up = Event::GaveUp { reason: Reason::NoHint, attempts: 0 };
        let mut counts = Counts::default();
        let mut after = |events: &[(u64, &Event<()>)]| {
            events.iter().for_each(|(t_ms, event)| counts.add(*t_ms, event));
            counts.stuck_ms
        };
        assert_eq!(after(&[(0, &state), (10, &state)]), 0);
        assert_eq!(
            after(&[(30, &tarpit), (35, &state), (40, &Event::Escaped { attempts: 1 })]),
            30
        );
        assert_eq!(after(&[(50, &tarpit), (60, &gave_up), (70, &tarpit), (80, &gave_up)]), 70);
        assert_eq!(after(&[(90, &state), (200, &Event::END)]), 80);
    }
}
