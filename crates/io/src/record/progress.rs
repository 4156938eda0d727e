//! How far a run got and what held it up, from its events.

use super::{Event, FailOn, FailedRequest, Line, Touch, WayIn};
use serde::{Deserialize, Serialize};
use slidescout_core::gesture::Gesture;

/// A page tells of an answer at once, and its pixels tell of the same one later.
const ONE_ANSWER_MS: u64 = 3000;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct CheckpointResult {
    pub name: String,
    /// `None` if it was not reached.
    pub t_ms: Option<u64>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct SceneLists {
    /// `None` where it is not known.
    pub engine: Option<String>,
    pub all: Vec<String>,
    /// In the order in which they came, with the forced ones.
    pub displayed: Vec<String>,
    /// Displayed only after a forced entry.
    pub forced: Vec<String>,
    /// Of those that no touch led to.
    pub ways_in: Vec<WayIn>,
}

pub trait Stroke {
    fn is_swipe(&self) -> bool;
    fn is_scripted(&self) -> bool;
}

impl Stroke for Gesture {
    fn is_scripted(&self) -> bool {
        self.source == "script"
    }

    fn is_swipe(&self) -> bool {
        self.points.len() > 1
    }
}

impl Stroke for Touch {
    fn is_scripted(&self) -> bool {
        self.source == "script"
    }

    fn is_swipe(&self) -> bool {
        self.points.len() > 1
    }
}

/// From the first forced entry on, nothing counts as a player's progress.
#[derive(Default)]
pub struct Progress {
    pub checkpoints: Vec<CheckpointResult>,
    pub scenes: SceneLists,
    pub forced_ms: Option<u64>,
    /// When a screen, a scene or code was last new, forced or not.
    pub found_ms: u64,
    pub(super) fail_on: Vec<FailOn>,
    /// When the game last found something or answered a touch.
    pub(super) moved_ms: u64,
    /// When it last answered a touch or showed a hint.
    pub played_ms: u64,
    pub(super) answers: u32,
    answered_ms: Option<u64>,
    pub has_answered_by_code: bool,
    /// Whether a new page has come since the first touch.
    pub(super) has_turned_page: bool,
    /// Whether its first error came once it had shown a screen and been touched.
    pub(super) broke_in_play: Option<bool>,
    has_shown: bool,
    pub(super) escapes: u32,
    /// The touches after which more of the game's code had run.
    pub code_gains: u32,
    /// When the sidecar last gave up, and when it last did so on a swipe.
    pub(super) gave_up_ms: Option<u64>,
    pub(super) swipe_failed_ms: Option<u64>,
    pub(super) loading_sign: Option<String>,
    pub(super) ends_blank: bool,
    /// The first script that could not be had, or else the first other file.
    pub(super) missing: Option<FailedRequest>,
    /// Of the user's script or fuzzer.
    pub(super) setback: Option<String>,
    /// With why the run could not go on, if it could not.
    pub(super) end: Option<Option<String>>,
    pub(super) picture: Option<String>,
    /// For a web game that has been touched: whether any more of its code has run since.
    pub(super) has_run_code: Option<bool>,
    is_touched: bool,
    is_swipe_tried: bool,
    /// Before any forced entry.
    pub unforced_functions: u32,
    functions_run: u32,
}

fn add_once(names: &mut Vec<String>, name: &String) -> bool {
    let is_new = !names.contains(name);
    names.extend(is_new.then(|| name.clone()));
    is_new
}

impl Progress {
    pub fn add<G: Stroke>(&mut self, line: &Line<G>) {
        let (now, is_forced) = (line.t_ms, self.forced_ms.is_some());
        let mut has_found = false;
        match &line.event {
            Event::State { .. } | Event::Page { .. } | Event::Escaped { .. } => has_found = true,
            Event::Coverage(coverage) if coverage.functions_run > self.functions_run => {
                (has_found, self.functions_run) = (true, coverage.functions_run);
                self.code_gains += u32::from(std::mem::take(&mut self.is_touched) && !is_forced);
            }
            Event::Scenes { engine, all } => {
                (self.scenes.engine, self.scenes.all) = (Some(engine.clone()), all.clone());
            }
            Event::Scene { name } => {
                has_found = add_once(&mut self.scenes.displayed, name);
                self.scenes.ways_in.retain(|way| is_forced || way.name != *name);
                self.scenes.forced.extend((has_found && is_forced).then(|| name.clone()));
            }
            Event::WayIn(way) => self.scenes.ways_in.push(way.clone()),
            Event::Checkpoint { name, reached, note } => {
                let (name, t_ms, note) = (name.clone(), reached.then_some(now), note.clone());
                self.checkpoints.push(CheckpointResult { name, t_ms, note });
                has_found = *reached;
            }
            Event::Start { about, .. } => self.fail_on.clone_from(&about.fail_on),
            Event::Forced { .. } => _ = self.forced_ms.get_or_insert(now),
            Event::FuzzerFailed { reason } => _ = self.setback.get_or_insert(reason.clone()),
            Event::End { failure, .. } => self.end = Some(failure.clone()),
            _ => {}
        }
        self.found_ms = if has_found { now } else { self.found_ms };
        if !is_forced {
            self.moved_ms = self.moved_ms.max(self.found_ms);
            self.add_play(line);
        }
    }

    fn add_play<G: Stroke>(&mut self, line: &Line<G>) {
        let now = line.t_ms;
        let was_touched = self.has_run_code.is_some();
        if line.event.is_error() {
            self.broke_in_play.get_or_insert(was_touched && self.has_shown);
        }
        if line.event.touch().is_some_and(|touch| !touch.is_scripted()) {
            self.is_touched = true;
            self.has_run_code.get_or_insert(false);
        }
        if let Some(picture) = &line.picture {
            self.picture = Some(picture.file.clone());
        }
        match &line.event {
            Event::Coverage(coverage) => {
                self.unforced_functions = coverage.functions_run;
                self.has_run_code = self.has_run_code.and(Some(true));
            }
            Event::Answered { by_code } => {
                self.has_answered_by_code |= by_code;
                (self.moved_ms, self.played_ms) = (now, now);
                if self.answered_ms.is_none_or(|at| now >= at + ONE_ANSWER_MS) {
                    (self.answers, self.answered_ms) = (self.answers + 1, Some(now));
                }
            }
            Event::Page { .. } => self.has_turned_page |= was_touched,
            Event::Screen { blank, .. } => self.has_shown |= !blank,
            Event::Escaped { .. } => (self.escapes, self.played_ms) = (self.escapes + 1, now),
            Event::Tarpit { .. } => self.is_swipe_tried = false,
            Event::Gesture { gesture, .. } => {
                self.is_swipe_tried |= gesture.is_swipe();
                self.played_ms = now;
            }
            Event::GaveUp { .. } => {
                self.gave_up_ms = Some(now);
                self.swipe_failed_ms = self.is_swipe_tried.then_some(now).or(self.swipe_failed_ms);
            }
            Event::Loading { sign } => self.loading_sign = Some(sign.clone()),
            Event::Blank => self.ends_blank = true,
            Event::ScriptFailed { reason } => _ = self.setback.get_or_insert(reason.clone()),
            Event::RequestFailed(request) => {
                self.missing.take_if(|known| request.is_script() && !known.is_script());
                self.missing.get_or_insert(request.clone());
            }
            _ => {}
        }
    }
}
