//! How the device has been doing, and whether that should end a pause or a run.

use super::failure_streak::FailureStreak;
use slidescout_device::Fault;
use std::{collections::HashSet, time::Duration};
use tokio::time::Instant;

/// The fuzzer is not kept waiting longer than this for a screen that we cannot read.
const LONGEST_BLIND_PAUSE: Duration = Duration::from_secs(3);
/// The wait before each try at a link that is down doubles from the first to the longest.
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(4);
const MAX_REPORTS: usize = 100;

pub struct Health {
    pub pauses: FailureStreak,
    pub strokes: FailureStreak,
    started: Instant,
    answered_at: Instant,
    seen_at: Option<Instant>,
    last_fault: Option<Fault>,
    /// In a row.
    link_faults: u32,
    reported: HashSet<String>,
}

impl Health {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            pauses: FailureStreak::of("pause"),
            strokes: FailureStreak::of("touch"),
            started: now,
            answered_at: now,
            seen_at: None,
            last_fault: None,
            link_faults: 0,
            reported: HashSet::new(),
        }
    }

    pub fn got_answer(&mut self) {
        (self.answered_at, self.link_faults) = (Instant::now(), 0);
    }

    /// Stepping a slow game takes long, and is no silence.
    pub fn got_steps(&mut self) {
        if self.link_faults == 0 {
            self.got_answer();
        }
    }

    pub fn saw_game(&mut self) {
        self.seen_at = Some(Instant::now());
    }

    /// Gives its message, the first time.
    pub fn note_fault(&mut self, fault: Fault) -> Option<String> {
        match fault {
            Fault::Link(_) => self.link_faults = self.link_faults.saturating_add(1),
            _ => self.got_answer(),
        }
        let message = fault.to_string();
        self.last_fault = Some(fault);
        (self.reported.len() < MAX_REPORTS && self.reported.insert(message.clone()))
            .then_some(message)
    }

    pub fn retry_after(&self) -> Duration {
        (FIRST_RETRY * (1 << self.link_faults.min(8))).min(LONGEST_RETRY)
    }

    pub fn is_blind(&self) -> bool {
        self.seen_at.is_none_or(|at| at.elapsed() >= LONGEST_BLIND_PAUSE)
    }

    pub fn silent_for(&self) -> Duration {
        self.answered_at.elapsed()
    }

    /// A run has not done its job if it never saw the game, ends with the link down, or failed at
    /// every pause or touch.
    pub fn verdict(&mut self) -> Option<Fault> {
        let is_down = |fault: &Fault| {
            matches!(fault, Fault::Link(_)) && self.silent_for() >= LONGEST_BLIND_PAUSE
        };
        match self.seen_at {
            Some(_) if self.last_fault.as_ref().is_some_and(is_down) => self.last_fault.take(),
            Some(_) if self.silent_for() >= 4 * LONGEST_BLIND_PAUSE => Some(Fault::Link(
                "the device had stopped answering when the run ended. Check its cable and `adb devices`.".into(),
            )),
            Some(_) => self.strokes.verdict().or(self.pauses.verdict()),
            None => self.last_fault.take().or_else(|| {
                let slow =
                    "no screenshot arrived in the whole run. Use a longer run or a faster link.";
                (self.started.elapsed() >= LONGEST_BLIND_PAUSE).then(|| Fault::Link(slow.into()))
            }),
        }
    }
}
