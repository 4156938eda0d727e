//! A run's crashes and errors, grouped by cause.

use super::{Event, FailOn, Line};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

pub const MAX_CAUSES: usize = 500;
const MAX_LETTERS: usize = 500;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Cause {
    pub kind: String,
    /// That of the first.
    pub message: String,
    pub source: String,
    /// That of the first, with a line for each call.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stack: String,
    pub count: u32,
    /// How many of them came once a tarpit had been escaped.
    pub after_escape: u32,
    /// That of the first, in the run's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
    /// It came only after a forced entry.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forced: bool,
    /// The user's reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub muted: Option<String>,
}

/// A known cause, which is shown and fails nothing.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Mute {
    /// A part of the cause's heading.
    pub message: String,
    pub reason: String,
}

#[derive(Clone, Default, Serialize)]
#[serde(transparent)]
pub struct Causes {
    pub all: Vec<Cause>,
    #[serde(skip)]
    indices: HashMap<String, usize>,
    #[serde(skip)]
    mutes: Vec<Mute>,
    #[serde(skip)]
    is_forced: bool,
}

/// Equal for errors with one cause. Counters, times and ids change from one to the next.
pub fn cause_key(kind: &str, source: &str, message: &str) -> String {
    // At a known place, a Java exception's class says it all.
    let is_placed = kind == "java" && !source.is_empty();
    let message = message.split(':').next().filter(|_| is_placed).unwrap_or(message);
    let words = message.split(|letter: char| !letter.is_alphanumeric());
    let gist: Vec<_> =
        words.filter(|word| !word.is_empty() && !word.contains(char::is_numeric)).collect();
    format!("{kind} {source} {gist:?}")
}

/// Equal for errors of one class that the same calls led to, whatever names their messages hold.
pub fn stack_key(kind: &str, message: &str, stack: &str) -> Option<String> {
    let class = message.split(':').next().filter(|class| class.ends_with("Error"))?;
    (!stack.is_empty()).then(|| format!("{kind} {class} {stack}"))
}

impl Cause {
    /// The `kind` of a game that did not load, and raised no error.
    pub const DID_NOT_LOAD: &str = "did_not_load";

    pub fn heading(&self) -> String {
        match self.message.as_str() {
            "" => self.kind.clone(),
            place if self.is_finding() => format!("{} {place}", self.kind),
            message => format!("{}: {message}", self.kind),
        }
    }

    /// Why it may fail nothing, to follow its text.
    pub fn remark(&self) -> String {
        match &self.muted {
            Some(reason) => format!(" (muted: {reason})"),
            None if self.forced => " (after a forced entry)".into(),
            None => String::new(),
        }
    }

    pub fn fails(&self, fail_on: &[FailOn]) -> bool {
        self.muted.is_none() && (!self.forced || fail_on.contains(&FailOn::Forced))
    }

    /// Only the oracle's kinds are phrases, such as "dead control".
    pub fn is_finding(&self) -> bool {
        self.kind.contains(' ')
    }

    pub fn muted_by(self, mutes: &[Mute]) -> Self {
        let mute = mutes.iter().find(|mute| self.heading().contains(&mute.message));
        Self { muted: mute.map(|mute| mute.reason.clone()), ..self }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|Self { kind, message, source, stack, .. }| {
            (cause_key(kind, source, message), stack_key(kind, message, stack))
        });
        ours.0 == theirs.0 || ours.1.is_some() && ours.1 == theirs.1
    }
}

pub fn shortened(text: &str) -> String {
    text.chars().take(MAX_LETTERS).collect()
}

impl Causes {
    /// Gives the index of the event's cause, if it is an error.
    pub fn add<G>(&mut self, line: &Line<G>, is_after_escape: bool) -> Option<usize> {
        let event = &line.event;
        if let Event::Handled { message, source } = event
            && let Some(gone) = self.indices.remove(&cause_key(Event::REJECTION, source, message))
        {
            self.all.remove(gone);
            self.indices.values_mut().for_each(|index| *index -= usize::from(*index > gone));
        }
        let (kind, message, source, stack) = match event {
            Event::Crash { kind, message, source, trace, .. } => {
                (kind, message, source, trace.join("\n"))
            }
            Event::JsError { kind, message, source, stack, .. } => {
                (kind, message, source, stack.clone())
            }
            Event::Start { about, .. } => {
                self.mutes.clone_from(&about.mute);
                return None;
            }
            _ => {
                self.is_forced |= matches!(event, Event::Forced { .. });
                return None;
            }
        };
        let key = cause_key(kind, source, message);
        let index = self.indices.get(&key).copied().unwrap_or(self.all.len());
        if index == self.all.len() && index < MAX_CAUSES {
            let [kind, message, source] = [kind, message, source].map(String::clone);
            let picture = line.picture.as_ref().map(|picture| picture.file.clone());
            let forced = self.is_forced;
            let cause = Cause { kind, message, source, stack, picture, forced, ..Cause::default() };
            self.all.push(cause.muted_by(&self.mutes));
            self.indices.insert(key, index);
        }
        let cause = self.all.get_mut(index)?;
        cause.count += 1;
        cause.after_escape += u32::from(is_after_escape);
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_is_a_kind_a_place_and_a_message_without_its_numbers() {
        let mut causes = Causes::default();
        let mut crash = |kind: &str, message: &str, source: &str, is_after_escape| {
            let [kind, message, source, process] =
                [kind, message, source, "game"].map(String::from);
            causes.add(
                &Line::of(
                    0,
                    Event::<()>::Crash {
                        kind,
                        process,
                        message,
                        source,
                        trace: Vec::new(),
                        console: Vec::new(),
                    },
                ),
                is_after_escape,
            )
        };
        let found = [
            crash("java", "IOException: a.png", "Loader.java:3", false),
            crash("java", "IOException: b.ogg", "Loader.java:3", true),
            crash("java", "IOException: a.png", "Loader.java:9", true),
            crash("anr", "waited 5001ms", "", true),
            crash("anr", "waited 5230ms", "", true),
        ];
        assert_eq!(found, [0, 0, 1, 2, 2].map(Some));
        assert_eq!((causes.all[0].count, causes.all[0].after_escape), (2, 1));
    }
}
