//! How the device has been doing, and whether that should end a pause or a run.

use crate::{device::Fault, text::note};
use std::{collections::HashSet, time::Duration};
use tokio::time::Instant;

/// The fuzzer is not kept waiting longer than this for a screen that we cannot read.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_REPORTS: usize = 100;

pub struct Health {
    started: Instant,
    answered_at: Instant,
    seen_at: Option<Instant>,
    last_fault: Option<Fault>,
    reported: HashSet<String>,
}

impl Health {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            started: now,
            answered_at: now,
            seen_at: None,
            last_fault: None,
            reported: HashSet::new(),
        }
    }

    pub fn saw_screen(&mut self) {
        self.answered_at = Instant::now();
        self.seen_at = Some(self.answered_at);
    }

    /// Each trouble is reported once.
    pub fn suffered(&mut self, fault: Fault) {
        if !matches!(fault, Fault::Link(_)) {
            self.answered_at = Instant::now();
        }
        if self.reported.len() < MAX_REPORTS && self.reported.insert(fault.to_string()) {
            note(&fault);
        }
        self.last_fault = Some(fault);
    }

    pub fn is_blind(&self) -> bool {
        self.seen_at.is_none_or(|at| at.elapsed() >= PATIENCE)
    }

    pub fn silent_for(&self) -> Duration {
        self.answered_at.elapsed()
    }

    /// A run that never saw the game, or ends with the link down, has not done its job.
    pub fn verdict(&mut self) -> Option<Fault> {
        let is_down =
            |fault: &Fault| matches!(fault, Fault::Link(_)) && self.silent_for() >= PATIENCE;
        match self.seen_at {
            Some(_) if self.last_fault.as_ref().is_some_and(is_down) => self.last_fault.take(),
            Some(_) => None,
            None => self.last_fault.take().or_else(|| {
                let slow =
                    "no screenshot arrived in the whole run. Use a longer run or a faster link.";
                (self.started.elapsed() >= PATIENCE).then(|| Fault::Link(slow.into()))
            }),
        }
    }
}
