//! The lines of `events.jsonl`.

use crate::{gesture::Gesture, monitor::StateId};
use serde::{Deserialize, Serialize};
use std::fmt;

/// `G` is a gesture, as it is performed or as it is read back.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event<G = Gesture> {
    /// The first line of a run, with the format's version.
    Start {
        version: u32,
        #[serde(flatten)]
        about: About,
    },
    State {
        state: StateId,
    },
    Page {
        page: usize,
    },
    /// A touch of the built-in fuzzer.
    Step {
        gesture: G,
    },
    Tarpit {
        state: StateId,
    },
    /// Where the latest tarpit's frames are.
    Case {
        folder: String,
    },
    Gesture {
        attempt: usize,
        gesture: G,
        #[serde(default)]
        track: Vec<[i32; 2]>,
        #[serde(default)]
        sightings: Vec<[i32; 2]>,
    },
    Escaped {
        attempts: usize,
    },
    GaveUp {
        reason: Reason,
        attempts: usize,
    },
    Crash {
        kind: String,
        process: String,
        #[serde(default)]
        message: String,
        /// The place in the code.
        #[serde(default)]
        source: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        trace: Vec<String>,
    },
    JsError {
        kind: String,
        message: String,
        source: String,
    },
    /// Something that kept the sidecar from working, once for each text.
    Trouble {
        message: String,
    },
    /// The Monkey on the phone.
    FuzzerEnded,
    End {
        /// Why the run could not go on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        failure: Option<String>,
        /// Lines, pictures and cases for which there was no room.
        #[serde(default)]
        left_out: u64,
    },
}

impl<G> Event<G> {
    pub const END: Self = Self::End { failure: None, left_out: 0 };

    /// Worth a line on the terminal.
    pub fn is_news(&self) -> bool {
        use Event::{Case, End, Page, Start, State, Step};
        !matches!(
            self,
            Start { .. } | State { .. } | Page { .. } | Step { .. } | Case { .. } | End { .. }
        )
    }

    pub fn is_error(&self) -> bool {
        matches!(self, Self::Crash { .. } | Self::JsError { .. })
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct About {
    pub target: String,
    /// The built-in fuzzer's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_escape: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NoHint,
    NothingWorked,
    PauseLimit,
    Interrupted,
    NoEscape,
    DryRun,
}

impl<G: fmt::Display> fmt::Display for Event<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start { .. } => write!(f, "watching"),
            Self::State { state } => write!(f, "new state {state}"),
            Self::Page { page } => write!(f, "new page {page}"),
            Self::Step { gesture } => write!(f, "{gesture}"),
            Self::Case { folder } => write!(f, "saved as {folder}"),
            Self::Tarpit { state } => write!(f, "tarpit in state {state}"),
            Self::Gesture { attempt, gesture, .. } => write!(f, "try {attempt}: {gesture}"),
            Self::Escaped { attempts } => write!(f, "escaped on try {attempts}"),
            Self::GaveUp { reason, attempts } => match reason {
                Reason::NoHint => write!(f, "no hint on screen; handing back"),
                Reason::NothingWorked => write!(f, "gave up after {attempts} tries; handing back"),
                Reason::PauseLimit => write!(f, "the pause reached its limit; handing back"),
                Reason::Interrupted => write!(f, "interrupted; handing back"),
                Reason::NoEscape => write!(f, "left to the fuzzer"),
                Reason::DryRun => write!(f, "not performed, as this is a dry run"),
            },
            // Quoted, since a game's text may hold a terminal's control codes.
            Self::Crash { kind, process, message, .. } => {
                write!(f, "{kind} crash in {}", process.escape_debug())?;
                if message.is_empty() { Ok(()) } else { write!(f, ": {message:?}") }
            }
            Self::JsError { kind, message, source } => {
                write!(f, "{kind} {message:?} at {source:?}")
            }
            Self::Trouble { message } => write!(f, "{}", message.replace(char::is_control, " ")),
            Self::FuzzerEnded => write!(f, "the fuzzer on the phone has ended"),
            Self::End { .. } => write!(f, "ended"),
        }
    }
}
