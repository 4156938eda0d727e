//! Events as they are told, on the terminal and on pages.

use super::Event;
use crate::script::Text;
use slidescout_core::session::Reason;
use std::fmt;

impl<G> Event<G> {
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
                    | Self::Checkpoint { .. }
                    | Self::ScriptFailed { .. }
                    | Self::Forced { .. }
                    | Self::NotEntered { .. }
                    | Self::FuzzerFailed { .. }
            )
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
            Self::Answered { .. } => write!(f, "a touch was answered"),
            Self::Loading { sign } => write!(f, "{}", sign.escape_debug()),
            Self::Blank => write!(f, "the screen is one flat colour"),
            Self::Checkpoint { name, reached: true, .. } => write!(f, "reached {name:?}"),
            Self::Checkpoint { name, note, .. } => write!(f, "{name:?} was not reached: {note}"),
            Self::Typed(Text::Text(text)) => write!(f, "typed {text:?}"),
            Self::Typed(Text::Secret(name)) => write!(f, "typed ${name}"),
            Self::ScriptFailed { reason } | Self::FuzzerFailed { reason } => write!(f, "{reason}"),
            Self::Scenes { engine, all } => write!(f, "{engine} has {} scenes", all.len()),
            Self::Scene { name } => write!(f, "scene {name:?}"),
            Self::Forced { scene, .. } => write!(f, "forcing {scene:?}"),
            Self::NotEntered { scene, reason } => write!(f, "{scene:?} was not entered: {reason}"),
            Self::WayIn(way) => write!(f, "no touch led to {:?}", way.name),
            Self::FuzzerEnded => write!(f, "the fuzzer on the phone has ended"),
            Self::End { .. } => write!(f, "ended"),
        }
    }
}
