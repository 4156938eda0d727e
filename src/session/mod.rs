//! The one state machine: watch, observe, try, hand back. It has no I/O, clock or threads.

mod glance;
mod history;
mod judge;
mod lookout;
mod memory;
mod pace;
mod shedding;
mod takeover;

use crate::{
    config::Config,
    gesture::Gesture,
    indicator::{
        Models, Observation,
        sam::{Mask, Portrait},
    },
    inference::Inference,
    monitor::{Monitor, StateId},
    record::{Event, Reason},
    trajectory::resembles,
};
use glance::{Glance, Seen};
use history::History;
use judge::{Trial, Verdict};
use memory::{Memory, Tarpit};
use pace::Pace;
use std::collections::VecDeque;
use takeover::Takeover;

const MAX_MASKS: usize = 6;
/// The pause lets a step that the fuzzer has already sent land first.
const LAST_STEP_MS: u64 = 300;

/// What the host should do before it gives the next frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// Let the fuzzer take its own step.
    Continue,
    /// Touch nothing, and wait.
    Observe {
        /// How long, in milliseconds.
        wait_ms: u64,
    },
    /// Perform this, with the fuzzer still paused.
    Gesture(Gesture),
}

/// What a host knows about the gesture that it was given last.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Feedback {
    Passed,
    Failed,
    Skipped,
}

enum Phase {
    Watching,
    Observing(Box<Takeover>),
    Judging(Box<Takeover>, Box<Trial>),
}

/// Decides, frame by frame, when to take over from a fuzzer and what to try.
pub struct Session {
    config: Config,
    monitor: Monitor,
    history: History,
    memory: Memory,
    pace: Pace,
    glance: Glance,
    phase: Phase,
    now: u64,
    masks: Vec<Mask>,
    asked_about: VecDeque<Portrait>,
    wanted_mask: Option<Portrait>,
    /// What the last call gave rise to.
    events: Vec<Event>,
    last_tried: Option<Inference>,
    /// The frames of the latest tarpit, from before any try.
    case: Option<Vec<Observation>>,
    /// The control of an experiment: tarpits are noted, and left to the fuzzer.
    never_escapes: bool,
    noted_at_states: StateId,
}

impl Session {
    /// A session that has seen nothing yet.
    pub fn new(config: &Config) -> Self {
        Self {
            config: config.clone(),
            monitor: Monitor::new(&config.monitor),
            history: History::default(),
            memory: Memory::default(),
            pace: Pace::default(),
            glance: Glance::default(),
            phase: Phase::Watching,
            now: 0,
            masks: Vec::new(),
            asked_about: VecDeque::new(),
            wanted_mask: None,
            events: Vec::new(),
            last_tried: None,
            case: None,
            never_escapes: false,
            noted_at_states: 0,
        }
    }

    pub(crate) fn without_escapes(config: &Config) -> Self {
        Self { never_escapes: true, ..Self::new(config) }
    }

    /// Takes the next frame, observed with this session's config. A frame with no time is taken to
    /// come `session.watch_interval_ms` after the one before.
    pub fn step(&mut self, frame: &Observation) -> Action {
        self.events.clear();
        let assumed = self.now.saturating_add(self.config.session.watch_interval_ms);
        self.now = frame.seen().frame.t_ms.unwrap_or(assumed).max(self.now);
        let visit = self.monitor.visit(&frame.seen().signature);
        self.pace.note(visit.is_new, frame);
        if visit.is_new {
            self.events.push(Event::State { state: visit.state });
        }
        match std::mem::replace(&mut self.phase, Phase::Watching) {
            Phase::Watching if self.never_escapes => self.note_tarpit(visit.state),
            Phase::Watching => self.watch(visit.state, frame),
            Phase::Observing(takeover) => self.observe(takeover, visit.state, frame),
            Phase::Judging(takeover, trial) => self.judge(takeover, trial, visit.state, frame),
        }
    }

    /// Says that the last action could not be carried out, and that the fuzzer is running again.
    pub fn interrupt(&mut self) {
        self.events.clear();
        let takeover = match std::mem::replace(&mut self.phase, Phase::Watching) {
            Phase::Watching => return self.glance.leave_to_fuzzer(self.config.monitor.attempts),
            Phase::Observing(takeover) => takeover,
            Phase::Judging(mut takeover, trial) => {
                // It counts as a try, or a stroke that always fails would be sent for ever.
                takeover.tarpit.failed.push(trial.gesture);
                takeover
            }
        };
        self.hand_back(*takeover, Reason::Interrupted);
    }

    /// Says that the fuzzer has chosen to take no step, so it has not failed at one.
    pub(crate) fn leave_uncounted(&mut self) {
        self.monitor.restart_count();
    }

    /// The host's word replaces our own judging. It means nothing unless a gesture is on trial.
    pub(crate) fn hear(&mut self, feedback: Feedback) {
        self.events.clear();
        match (&mut self.phase, feedback) {
            (Phase::Judging(_, trial), Feedback::Passed) => trial.told = Some(Verdict::Escaped),
            (Phase::Judging(_, trial), Feedback::Failed) => trial.told = Some(Verdict::Failed),
            (Phase::Judging(..), Feedback::Skipped) => self.interrupt(),
            _ => {}
        }
    }

    /// Runs SAM if a new pointer has appeared, which sharpens later gestures. Optional, and slow.
    pub fn refine(&mut self, models: &Models) {
        if let Some(mask) = self.take_wanted_mask().and_then(|portrait| models.segment(&portrait)) {
            self.add_mask(mask);
        }
    }

    /// How long after the last frame the next is wanted, when the answer was [`Action::Continue`].
    pub(crate) fn watch_interval_ms(&self) -> u64 {
        let is_left_to_fuzzer =
            self.monitor.is_stuck() || self.memory.is_resting(self.now, &self.config.session);
        self.pace.interval_ms(is_left_to_fuzzer, &self.config.session)
    }

    pub(crate) fn is_watching(&self) -> bool {
        matches!(self.phase, Phase::Watching) && !self.glance.is_under_way()
    }

    pub(crate) fn states_found(&self) -> StateId {
        self.monitor.states_found()
    }

    pub(crate) fn events(&self) -> &[Event] {
        &self.events
    }

    /// The inference behind the latest gesture.
    pub(crate) fn last_tried(&self) -> Option<&Inference> {
        self.last_tried.as_ref()
    }

    /// Each tarpit's frames, once.
    pub(crate) fn take_case(&mut self) -> Option<Vec<Observation>> {
        self.case.take()
    }

    /// The frames of a tarpit that was still being observed when the run ended.
    pub(crate) fn unfinished_case(&self) -> Option<Vec<Observation>> {
        match &self.phase {
            Phase::Observing(takeover) if !takeover.is_filed && !takeover.is_follow_up => {
                Some(takeover.case())
            }
            _ => None,
        }
    }

    /// A pointer that SAM has not been asked about.
    pub(crate) fn take_wanted_mask(&mut self) -> Option<Portrait> {
        let portrait = self.wanted_mask.take()?;
        self.asked_about.push_front(portrait.clone());
        self.asked_about.truncate(MAX_MASKS);
        Some(portrait)
    }

    pub(crate) fn add_mask(&mut self, mask: Mask) {
        self.masks.insert(0, mask);
        self.masks.truncate(MAX_MASKS);
    }

    /// Once, until there has been a new state.
    fn note_tarpit(&mut self, state: StateId) -> Action {
        if self.monitor.is_stuck() && self.noted_at_states < self.states_found() {
            self.noted_at_states = self.states_found();
            let left = Event::GaveUp { reason: Reason::NoEscape, attempts: 0 };
            self.events.extend([Event::Tarpit { state }, left]);
        }
        Action::Continue
    }

    fn watch(&mut self, state: StateId, frame: &Observation) -> Action {
        let (now, config) = (self.now, &self.config);
        let is_worth_a_pause = || self.memory.is_worth_a_pause(now, frame, config);
        let is_due = self.monitor.is_stuck() && !self.glance.is_under_way() && is_worth_a_pause();
        let may_glance = || {
            let has_time = self.memory.spare_ms(now, &config.session) > 0;
            config.session.glance && !is_due && has_time && is_worth_a_pause()
        };
        let seen = self.glance.look(now, frame, may_glance);
        if let Some(Seen::Hint(since)) = seen {
            let tarpit = self.memory.take(now, frame, config);
            let earlier = self.history.frames_of(state, &tarpit.look);
            self.events.push(Event::Tarpit { state });
            return self.observe(
                Box::new(Takeover::new(tarpit, since, since, earlier)),
                state,
                frame,
            );
        }
        self.history.add(now, state, frame);
        match seen {
            Some(Seen::Nothing(took_ms)) => self.memory.note_fruitless(now, took_ms),
            Some(_) => return self.wait(Phase::Watching),
            None => {}
        }
        if !is_due {
            return Action::Continue;
        }
        let tarpit = self.memory.take(now, frame, config);
        self.events.push(Event::Tarpit { state });
        let earlier = self.history.frames_of(state, &tarpit.look);
        let mut takeover = Takeover::new(tarpit, self.now, self.now, earlier);
        takeover.infer(self.now, &self.masks, &self.config);
        self.phase = Phase::Observing(Box::new(takeover));
        Action::Observe { wait_ms: LAST_STEP_MS }
    }

    fn observe(
        &mut self,
        mut takeover: Box<Takeover>,
        state: StateId,
        frame: &Observation,
    ) -> Action {
        takeover.add(self.now, frame);
        let limits = &self.config.session;
        if takeover.tarpit.failed.len() >= limits.max_tries {
            return self.hand_back(*takeover, Reason::NothingWorked);
        }
        if self.now - takeover.paused_at >= limits.max_pause_ms {
            return self.hand_back(*takeover, Reason::PauseLimit);
        }
        if !takeover.is_time_to_infer(self.now) {
            return self.wait(Phase::Observing(takeover));
        }
        takeover.infer(self.now, &self.masks, &self.config);
        let (inference, looked_ms) =
            (takeover.lookout.best().clone(), self.now - takeover.looking_since);
        let allowed_ms =
            self.memory.spare_ms(takeover.looking_since, limits).max(2 * limits.min_observe_ms);
        if looked_ms >= allowed_ms && !takeover.lookout.is_sure() {
            let reason = if takeover.has_tried() { Reason::NothingWorked } else { Reason::NoHint };
            return self.hand_back(*takeover, reason);
        }
        if inference.gestures.is_empty() {
            // A game that moves on by itself, as from a loading screen, has held nobody.
            let has_moved_on =
                takeover.moved_on_at.is_some_and(|at| self.now - at >= limits.min_observe_ms);
            if takeover.ends_the_chain(looked_ms, limits)
                || has_moved_on
                || looked_ms >= limits.max_observe_ms
            {
                return self.hand_back(*takeover, Reason::NoHint);
            }
            return self.wait(Phase::Observing(takeover));
        }
        let is_asked =
            |portrait: &&Portrait| self.asked_about.iter().any(|asked| resembles(asked, portrait));
        let unmasked = inference.hint.as_ref().filter(|hint| !hint.has_mask);
        self.wanted_mask =
            unmasked.map(|hint| &hint.portrait).filter(|portrait| !is_asked(portrait)).cloned();

        let tolerance = self.config.gesture.distinct * frame.seen().frame.size.shorter_side();
        if !takeover.has_seen_enough(self.now, &self.config) {
            return self.wait(Phase::Observing(takeover));
        }
        let Some(gesture) = takeover.next_try(&inference.gestures, tolerance) else {
            return self.hand_back(*takeover, Reason::NothingWorked);
        };
        if takeover.is_going_in_circles(&gesture, tolerance) {
            return self.hand_back(*takeover, Reason::NothingWorked);
        }
        if std::mem::take(&mut takeover.is_follow_up) {
            self.events.push(Event::Tarpit { state });
        }
        if !std::mem::replace(&mut takeover.is_filed, true) {
            self.case = Some(inference.frames.clone());
        }
        let attempt = takeover.tarpit.failed.len() + 1;
        let [track, sightings] = inference.track_and_sightings();
        self.events.push(Event::Gesture { attempt, gesture: gesture.clone(), track, sightings });
        let trial =
            Trial::new(gesture.clone(), &takeover.stuck_frames(), self.monitor.states_found());
        self.phase = Phase::Judging(takeover, Box::new(trial));
        self.last_tried = Some(inference);
        Action::Gesture(gesture)
    }

    fn judge(
        &mut self,
        mut takeover: Box<Takeover>,
        mut trial: Box<Trial>,
        state: StateId,
        frame: &Observation,
    ) -> Action {
        match trial.judge(self.now, state, frame, &self.config.session) {
            Verdict::Pending => self.wait(Phase::Judging(takeover, trial)),
            Verdict::Failed => {
                takeover.tarpit.failed.push(trial.gesture);
                self.observe(takeover, state, frame)
            }
            Verdict::Escaped => {
                self.events.push(Event::Escaped { attempts: takeover.tarpit.failed.len() + 1 });
                takeover.winners.push(trial.gesture.clone());
                let before = takeover.burst.last().unwrap_or(frame);
                self.memory.escaped(self.now, takeover.tarpit, trial.gesture, before);
                self.history = History::default();

                // Tutorials come in chains, and the frames that proved the escape may show the next.
                let quiet_since = self.now.saturating_sub(self.config.session.confirm_ms);
                let mut next =
                    Takeover::new(Tarpit::new(frame), takeover.paused_at, quiet_since, Vec::new());
                (next.is_follow_up, next.winners) = (true, takeover.winners);
                trial.changed.pop();
                next.burst =
                    trial.changed.into_iter().filter(|o| next.tarpit.look.is_like(o)).collect();
                self.observe(Box::new(next), state, frame)
            }
        }
    }

    fn wait(&mut self, phase: Phase) -> Action {
        self.phase = phase;
        Action::Observe { wait_ms: self.config.session.burst_interval_ms }
    }

    fn hand_back(&mut self, takeover: Takeover, reason: Reason) -> Action {
        self.monitor.restart_count();
        self.glance.leave_to_fuzzer(self.config.monitor.attempts);
        if takeover.is_follow_up {
            return Action::Continue;
        }
        if !takeover.is_filed {
            self.case = Some(takeover.case());
        }
        let attempts = takeover.tarpit.failed.len();
        self.events.push(Event::GaveUp { reason, attempts });
        let has_more_to_try =
            reason == Reason::Interrupted || reason == Reason::PauseLimit && takeover.has_tried();
        if has_more_to_try {
            self.memory.keep(takeover.tarpit);
        } else {
            let (paused_ms, seen) = (self.now - takeover.looking_since, takeover.stuck_frames());
            self.memory.back_off(self.now, paused_ms, takeover.tarpit, &seen, &self.config);
        }
        Action::Continue
    }
}

#[cfg(test)]
mod tests;
