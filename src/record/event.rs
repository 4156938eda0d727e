//! The lines of `events.jsonl`.

use crate::{gesture::Gesture, monitor::StateId};
use serde::Serialize;
use std::fmt;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The first line of a run, with the format's version.
    Start {
        version: u32,
    },
    State {
        state: StateId,
    },
    Tarpit {
        state: StateId,
    },
    Gesture {
        attempt: usize,
        gesture: Gesture,
    },
    Escaped {
        attempts: usize,
    },
    GaveUp {
        reason: Reason,
        attempts: usize,
    },
    Crash {
        kind: &'static str,
        process: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NoHint,
    NothingWorked,
    PauseLimit,
    Interrupted,
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start { .. } => write!(f, "watching"),
            Self::State { state } => write!(f, "new state {state}"),
            Self::Tarpit { state } => write!(f, "tarpit in state {state}"),
            Self::Gesture { attempt, gesture } => write!(f, "try {attempt}: {gesture}"),
            Self::Escaped { attempts } => write!(f, "escaped on try {attempts}"),
            Self::GaveUp { reason, attempts } => match reason {
                Reason::NoHint => write!(f, "no hint on screen; handing back"),
                Reason::NothingWorked => write!(f, "gave up after {attempts} tries; handing back"),
                Reason::PauseLimit => write!(f, "the pause reached its limit; handing back"),
                Reason::Interrupted => write!(f, "interrupted; handing back"),
            },
            Self::Crash { kind, process } => write!(f, "{kind} crash in {process}"),
        }
    }
}
