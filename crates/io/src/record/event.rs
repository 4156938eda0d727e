//! The lines of `events.jsonl`.

use super::{About, Response, WayIn, Widget};
use crate::{
    script::Text,
    secrets::{redacted, redacted_address},
};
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
        about: Box<About>,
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
    /// A touch has changed the screen for good.
    Answered {
        /// The page has told that its handler of the touch wrote new text.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        by_code: bool,
    },
    /// At the end: why the game seems not to have loaded.
    Loading {
        sign: String,
    },
    /// At the end: the screen is one colour.
    Blank,
    /// When it is first reached, or else at the end.
    Checkpoint {
        name: String,
        reached: bool,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        note: String,
    },
    /// By the user's script.
    Typed(Text),
    ScriptFailed {
        reason: String,
    },
    /// A game's scenes or an app's activities, whenever more are known.
    Scenes {
        engine: String,
        all: Vec<String>,
    },
    /// Another has come on top.
    Scene {
        name: String,
    },
    /// We have asked for a scene. All that follows may be out of a player's reach.
    Forced {
        scene: String,
        how: String,
    },
    NotEntered {
        scene: String,
        reason: String,
    },
    /// Of a scene that no touch has led to.
    WayIn(WayIn),
    /// The one that we started.
    FuzzerFailed {
        reason: String,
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

    /// Takes passwords and tokens out of the text that comes from a game or a user.
    pub fn redact(&mut self) {
        let texts = match self {
            Self::Start { about, .. } => {
                about.setup.iter_mut().for_each(|setup| setup.redact());
                about.game = about.game.as_deref().map(redacted_address);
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
            Self::Loading { sign: text }
            | Self::Checkpoint { name: text, .. }
            | Self::Typed(Text::Text(text))
            | Self::ScriptFailed { reason: text }
            | Self::Forced { how: text, .. }
            | Self::NotEntered { reason: text, .. } => vec![text],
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

/// How many of a web game's functions there are, and have run.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Coverage {
    pub functions: u32,
    pub functions_run: u32,
    pub engine_functions: u32,
    pub engine_functions_run: u32,
    /// Those of `functions_run` that first ran after a forced entry.
    #[serde(skip_serializing_if = "is_zero")]
    pub functions_forced: u32,
    /// The game's and the engine's. It guides the explorer.
    #[serde(skip)]
    pub statements_run: u64,
}

pub(super) fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { functions, functions_run, engine_functions, engine_functions_run, .. } = self;
        write!(f, "functions run: {functions_run} of {functions}")?;
        if self.functions_forced > 0 {
            write!(f, " ({} forced)", self.functions_forced)?;
        }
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

impl FailedRequest {
    pub fn is_script(&self) -> bool {
        self.url.split('.').skip(1).any(|ending| ["js", "mjs", "wasm"].contains(&ending))
    }
}

impl fmt::Display for FailedRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} for {:?}", self.reason, self.url)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Break {
    Restart,
    /// Another app or window was in front.
    Away,
    Unseen,
    Forced,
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
