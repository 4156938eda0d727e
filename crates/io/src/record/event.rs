//! The lines of `events.jsonl`.

use super::{Response, Setup};
use crate::secrets::redacted;
use serde::{Deserialize, Serialize};
use slidescout_core::{
    gesture::Gesture,
    monitor::StateId,
    session::{self, Reason},
};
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
        #[serde(default, skip_serializing_if = "Option::is_none")]
        widget: Option<Widget>,
    },
    Response(Response),
    /// Another screen has been displayed, and has settled.
    Screen {
        screen: usize,
        /// Where nothing else came in between.
        from: Option<usize>,
        /// The time of our last touch on the screen before.
        touch_ms: Option<u64>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        blank: bool,
        /// Another fuzzer had time to pass through a screen between two frames.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        doubtful: bool,
    },
    Activity {
        screen: usize,
        name: String,
    },
    /// The next screen does not follow from the last.
    Break {
        cause: Break,
        since_ms: u64,
        /// What is in front instead, the first time.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        activity: Option<String>,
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
    /// The screen changed after a try, but perhaps not because of it.
    Unsure {
        attempts: usize,
    },
    /// A tutorial's move, made on a screen with no hint.
    Move {
        gesture: G,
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
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        console: Vec<String>,
    },
    JsError {
        kind: String,
        message: String,
        source: String,
        /// A line for each call, the innermost first.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        stack: String,
        /// Its last lines before the error.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        console: Vec<String>,
    },
    /// Once for each address. Games try for files that they can do without, so it is no error.
    RequestFailed(FailedRequest),
    /// Whenever it has changed.
    Coverage(Coverage),
    /// A part of the game that keeps its own time on a stepped clock.
    Unstepped {
        what: String,
    },
    /// We have started the game again.
    Restart,
    /// The game has handled a rejection after all, which is then no error.
    Handled {
        message: String,
        source: String,
    },
    /// Something that kept the sidecar from working, or an error of our making, once for each text.
    Trouble {
        message: String,
    },
    /// A screen that was given to be checked, by its file's name.
    Unreached {
        file: String,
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

impl Event {
    /// The `kind` of a promise's error.
    pub const REJECTION: &str = "rejection";
    /// That of a lost WebGL context.
    pub const WEBGL: &str = "webgl";
}

impl<G> Event<G> {
    pub const END: Self = Self::End { failure: None, left_out: 0 };

    /// Worth a line on the terminal.
    pub fn is_news(&self) -> bool {
        use Event::{Escaped, FuzzerEnded, GaveUp, Gesture, Handled, Tarpit, Trouble, Unsure};
        self.is_error()
            || matches!(
                self,
                Tarpit { .. }
                    | Gesture { .. }
                    | Escaped { .. }
                    | Unsure { .. }
                    | GaveUp { .. }
                    | Handled { .. }
                    | Trouble { .. }
                    | FuzzerEnded
                    | Self::RequestFailed(_)
                    | Self::Unstepped { .. }
            )
    }

    /// Takes passwords and tokens out of the text that comes from a game or a user.
    pub fn redact(&mut self) {
        let texts = match self {
            Self::Start { about, .. } => {
                about.setup.iter_mut().for_each(|setup| setup.redact());
                vec![&mut about.target]
            }
            Self::Crash { message, source, trace, console, .. } => {
                [message, source].into_iter().chain(trace).chain(console).collect()
            }
            Self::JsError { message, source, stack, console, .. } => {
                [message, source, stack].into_iter().chain(console).collect()
            }
            Self::Handled { message, source } => vec![message, source],
            Self::RequestFailed(request) => vec![&mut request.url],
            Self::Trouble { message } | Self::End { failure: Some(message), .. } => vec![message],
            _ => Vec::new(),
        };
        texts.into_iter().for_each(|text| *text = redacted(text));
    }

    /// The touch of slidescout's that it stands for.
    pub fn touch(&self) -> Option<&G> {
        match self {
            Self::Step { gesture, .. } | Self::Gesture { gesture, .. } | Self::Move { gesture } => {
                Some(gesture)
            }
            _ => None,
        }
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
    /// Each step was given time to show its effect, and has pictures.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub check: bool,
    /// The built-in fuzzer touched anywhere.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub random: bool,
    /// Its steps are another run's touches.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replay: bool,
    /// The run's own folder, as a whole path. A game that has moved with it is found from that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup: Option<Box<Setup>>,
}

/// How many of a web game's functions there are, and have run.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Coverage {
    pub functions: u32,
    pub functions_run: u32,
    pub engine_functions: u32,
    pub engine_functions_run: u32,
    /// The game's and the engine's. It guides the explorer.
    #[serde(skip)]
    pub statements_run: u64,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { functions, functions_run, engine_functions, engine_functions_run, .. } = self;
        write!(f, "functions run: {functions_run} of {functions}")?;
        match engine_functions {
            0 => Ok(()),
            _ => write!(
                f,
                ", and {engine_functions_run} of {engine_functions} in engines and libraries"
            ),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct FailedRequest {
    /// With no query. The game's own files have only their path.
    pub url: String,
    pub reason: String,
}

impl fmt::Display for FailedRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} for {:?}", self.reason, self.url)
    }
}

/// What a step was aimed at.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Widget {
    /// In pixels of the screen.
    pub bounds: [f32; 4],
    pub colour: [u8; 3],
    /// It has an edge on all four sides, as a patch of a texture has not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outlined: bool,
    /// The game's own page says that it is a control.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub declared: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Break {
    Restart,
    /// Another app or window was in front.
    Away,
    Unseen,
}

impl From<session::Event> for Event {
    fn from(event: session::Event) -> Self {
        match event {
            session::Event::State { state } => Self::State { state },
            session::Event::Tarpit { state } => Self::Tarpit { state },
            session::Event::Gesture { attempt, gesture, track, sightings } => {
                Self::Gesture { attempt, gesture, track, sightings }
            }
            session::Event::Escaped { attempts } => Self::Escaped { attempts },
            session::Event::Unsure { attempts } => Self::Unsure { attempts },
            session::Event::Move { gesture } => Self::Move { gesture },
            session::Event::GaveUp { reason, attempts } => Self::GaveUp { reason, attempts },
        }
    }
}

impl<G: fmt::Display> fmt::Display for Event<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start { .. } => write!(f, "watching"),
            Self::State { state } => write!(f, "new state {state}"),
            Self::Page { page } => write!(f, "new page {page}"),
            Self::Step { gesture, .. } => write!(f, "{gesture}"),
            Self::Response(_) => write!(f, "a step's response"),
            Self::Screen { screen, .. } => write!(f, "screen {screen}"),
            Self::Activity { name, .. } => write!(f, "activity {name:?}"),
            Self::Break { .. } => write!(f, "the game was left"),
            Self::Case { folder } => write!(f, "saved as {folder}"),
            Self::Tarpit { state } => write!(f, "tarpit in state {state}"),
            Self::Gesture { attempt, gesture, .. } => write!(f, "try {attempt}: {gesture}"),
            Self::Escaped { attempts } => write!(f, "escaped on try {attempts}"),
            Self::Unsure { attempts } => {
                write!(f, "unsure: the screen changed after try {attempts}, perhaps by itself")
            }
            Self::Move { gesture } => write!(f, "playing on: {gesture}"),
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
            Self::RequestFailed(request) => write!(f, "a request failed: {request}"),
            Self::Coverage(coverage) => write!(f, "{coverage}"),
            Self::Unstepped { what } => write!(
                f,
                "this game cannot be stepped fully, because of {}. Two runs may differ. If the game \
                 misbehaves, use the real clock",
                what.escape_debug()
            ),
            Self::Restart => write!(f, "the game was started again"),
            Self::JsError { kind, message, source, .. } => {
                write!(f, "{kind} {message:?} at {source:?}")
            }
            Self::Handled { message, .. } => {
                write!(f, "the game has handled {message:?} after all")
            }
            Self::Trouble { message } => write!(f, "{}", message.replace(char::is_control, " ")),
            Self::Unreached { file } => write!(f, "{file:?} was not reached"),
            Self::FuzzerEnded => write!(f, "the fuzzer on the phone has ended"),
            Self::End { .. } => write!(f, "ended"),
        }
    }
}
