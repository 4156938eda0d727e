//! What a frame leads to while watching and observing, and how a pause ends.

use super::{
    Action, Mode, Phase, Session,
    backoff::FIRST_WAIT_MS,
    judge::Trial,
    takeover::Takeover,
    tries::{WORTH_TRYING, next_try},
};
use crate::{
    frame::{Frame, KeepOut},
    gesture::Gesture,
    indicator::{Observation, PointerCrop},
    inference::{Inference, background, thinned},
    monitor::Visit,
    session::{Event, Lesson, Reason},
    trajectory::resembles,
};

/// The pause lets a step that the fuzzer has already sent land first.
pub const LAST_STEP_MS: u64 = 300;
/// A hint whose reading has not settled by then will not.
const WAVERING_MS: u64 = 4500;
/// At a hint that has gone, once we can play on without it.
const TRIES_WITH_A_MOVE: usize = 3;

/// Where a try comes from.
enum Basis {
    Inference(Inference),
    Lesson(Lesson),
}

impl Session {
    /// Once, until there has been a new state.
    pub(super) fn note_tarpit(&mut self) -> Action {
        if self.monitor.is_stuck() && self.noted_at_states < self.states_found() {
            self.noted_at_states = self.states_found();
            let left = Event::GaveUp { reason: Reason::NoEscape, attempts: 0 };
            self.events.extend([Event::Tarpit { state: self.state }, left]);
        }
        Action::Continue
    }

    pub(super) fn watch(&mut self, visit: Visit, frame: &Observation) -> Action {
        if self.turns.is_ours() && self.paused_ms() >= self.config.session.max_pause_ms {
            self.stop_playing();
            return Action::Continue;
        }
        if let Some(action) = self.follow_move(frame) {
            return action;
        }
        let (now, state) = (self.now, visit.state);
        if self.recall.knows(frame, &self.config) {
            tracing::debug!(state, "taking over: a lesson is known for this screen");
            self.glance.leave_to_fuzzer(0);
            self.events.push(Event::Tarpit { state });
            let takeover = self.take_over(frame, None);
            return self.wait(Phase::Observing(takeover));
        }
        let may_be_new = visit.is_new && !self.frame_rate.sees_progress() && !self.turns.is_ours();
        let glance_ms = self.glance.wanted_ms(now, frame, may_be_new).filter(|_| {
            self.config.session.glance
                && !self.turns.is_going_well()
                && self.backoff.is_worth_a_glance(now, frame, &self.config)
        });
        if let Some(wait_ms) = glance_ms {
            tracing::debug!(state, wait_ms, "looking before the fuzzer touches");
            let takeover = self.take_over(frame, Some(wait_ms));
            return self.observe(takeover, frame);
        }
        self.history.add(now, state, frame);
        if let Some(action) = self.play(frame) {
            return action;
        }
        if !self.monitor.is_stuck() || self.turns.is_gaining(now) {
            return Action::Continue;
        }
        if !self.backoff.is_worth_a_pause(now, frame, &self.config) {
            tracing::debug!(state, "stuck, but backing off after a pause that gained nothing");
            if let Some(look) = self.backoff.take_unreported(now, frame, &self.config) {
                self.case = Some(thinned(&self.history.frames_of(state, &look)).cloned().collect());
                let no_hint = Event::GaveUp { reason: Reason::NoHint, attempts: 0 };
                self.events.extend([Event::Tarpit { state }, no_hint]);
            }
            return Action::Continue;
        }
        tracing::debug!(state, frames = self.config.monitor.attempts, "taking over: no new screen");
        self.events.push(Event::Tarpit { state });
        let mut takeover = self.take_over(frame, None);
        takeover.infer(now, &self.masks, &self.config);
        self.phase = Phase::Observing(takeover);
        Action::Observe { wait_ms: LAST_STEP_MS }
    }

    fn take_over(&mut self, frame: &Observation, glance_ms: Option<u64>) -> Box<Takeover> {
        // Our own moves have changed the screen under the earlier frames.
        let has_played = self.turns.is_ours();
        if has_played {
            self.history = Default::default();
        }
        self.stop_playing();
        let tarpit = self.backoff.take(self.now, frame, &self.config);
        let earlier = self.history.frames_of(self.state, &tarpit.look);
        let wait_ms = glance_ms.unwrap_or(tarpit.wait_ms()).min(self.config.session.max_observe_ms);
        let takeover = Takeover::new(tarpit, self.now, wait_ms, earlier);
        Box::new(Takeover {
            is_glance: glance_ms.is_some(),
            strokes: has_played.into(),
            ..takeover
        })
    }

    pub(super) fn observe(&mut self, mut takeover: Box<Takeover>, frame: &Observation) -> Action {
        let (now, limits) = (self.now, &self.config.session);
        if takeover.add(now, frame, self.glance.has_new_hand(frame)) && !takeover.has_tried() {
            // A game that moves on by itself, as from a loading screen, has held nobody.
            let soon = now.saturating_add(limits.min_observe_ms);
            takeover.waits_until = takeover.waits_until.min(soon);
        }
        if takeover.tarpit.failed.len() >= limits.max_tries {
            takeover.tarpit.is_exhausted = true;
            return self.hand_back(*takeover, Reason::NothingWorked);
        }
        if self.paused_ms() >= limits.max_pause_ms {
            return self.hand_back(*takeover, Reason::PauseLimit);
        }
        if let Some((gesture, lesson)) = self.recall.take(frame, &self.config) {
            return self.make_try(takeover, gesture, Basis::Lesson(lesson));
        }
        if !takeover.is_time_to_infer(now) {
            return self.wait(Phase::Observing(takeover));
        }
        takeover.infer(now, &self.masks, &self.config);
        let (inference, looked_ms) = (takeover.hint().clone(), now - takeover.looking_since);
        let best = inference.gestures.first().map(Gesture::to_string);
        tracing::debug!(looked_ms, chance = inference.chance, best, "observing");

        let is_sure = takeover.is_sure();
        let allowed_ms =
            self.backoff.spare_ms(takeover.looking_since, limits).max(2 * limits.min_observe_ms);
        // Scenery passes for a faint hint too often for a short look to follow one up.
        let is_too_faint = takeover.is_glance
            && takeover.waits_until - takeover.began < FIRST_WAIT_MS
            && !(inference.is_clear() || takeover.has_new_hand || takeover.has_tried());
        let has_none = inference.gestures.is_empty() || is_too_faint;
        let is_time_up =
            looked_ms >= allowed_ms && !is_sure || has_none && now >= takeover.waits_until;
        let is_wavering = !takeover.has_tried() && (is_time_up || looked_ms >= WAVERING_MS);
        let is_credible =
            |agreed: &&Inference| is_wavering && (takeover.has_new_hand || agreed.is_sure());
        if let Some(agreed) = takeover.observer.most_agreed().filter(is_credible).cloned() {
            tracing::debug!("the readings waver; trying the one that came up most");
            return self.try_next(takeover, agreed, is_sure, frame);
        }
        if is_time_up {
            let reason = if takeover.has_tried() { Reason::NothingWorked } else { Reason::NoHint };
            return self.hand_back(*takeover, reason);
        }
        self.wanted_mask = self.unmasked_pointer(&inference);
        if has_none || !takeover.has_seen_enough(now, &self.config) {
            return self.wait(Phase::Observing(takeover));
        }
        self.try_next(takeover, inference, is_sure, frame)
    }

    fn unmasked_pointer(&self, inference: &Inference) -> Option<PointerCrop> {
        let hint = inference.hint.as_ref().filter(|hint| hint.wants_mask)?;
        let is_asked = self.asked_about.iter().any(|asked| resembles(asked, &hint.pointer_crop));
        (!is_asked).then(|| hint.pointer_crop.clone())
    }

    fn try_next(
        &mut self,
        mut takeover: Box<Takeover>,
        inference: Inference,
        is_sure: bool,
        frame: &Observation,
    ) -> Action {
        let (size, limits) = (frame.seen().frame.size, &self.config.session);
        let tolerance = self.config.gesture.distinct * size.shorter_side();
        let snap_back = takeover.snap_back.as_ref().filter(|seen| {
            let keep_out = KeepOut::on(size, &self.config);
            seen.corrected.as_ref().is_none_or(|stroke| !keep_out.is_entered_by(&stroke.path()))
        });
        let failed = &takeover.tarpit.failed;
        let Some(gesture) = next_try(&inference.gestures, failed, snap_back, tolerance) else {
            takeover.tarpit.is_exhausted = true;
            return self.hand_back(*takeover, Reason::NothingWorked);
        };
        let is_still_asked = is_sure && takeover.observer.best().is_clear();
        let can_wait = !is_sure && gesture.score < WORTH_TRYING
            || !is_still_asked && self.player.knows_a_move() && failed.len() >= TRIES_WITH_A_MOVE;
        if can_wait && takeover.has_tried() && !takeover.tarpit.is_resumed()
            || takeover.is_going_in_circles(&gesture, tolerance)
        {
            return self.hand_back(*takeover, Reason::NothingWorked);
        }
        // A try that the limit cuts off cannot be judged, but each pause may make one.
        let needed_ms = gesture.total_ms() + limits.confirm_ms;
        if takeover.strokes > 0 && self.paused_ms() + needed_ms >= limits.max_pause_ms {
            return self.hand_back(*takeover, Reason::PauseLimit);
        }
        self.make_try(takeover, gesture, Basis::Inference(inference))
    }

    fn make_try(&mut self, mut takeover: Box<Takeover>, gesture: Gesture, basis: Basis) -> Action {
        takeover.strokes += 1;
        if std::mem::take(&mut takeover.is_glance) {
            self.events.push(Event::Tarpit { state: self.state });
        }
        let stuck = takeover.stuck_frames();
        let mut trial = Trial::new(self.now, gesture.clone(), &stuck, self.monitor.states_found());
        trial.failures = takeover.tarpit.failed.len();
        let (trial, [track, sightings]) = match basis {
            Basis::Lesson(lesson) => (trial.recalling(lesson), Default::default()),
            Basis::Inference(inference) => {
                if !std::mem::replace(&mut takeover.is_filed, true) {
                    self.case = Some(inference.frames.clone());
                }
                takeover.tried = Some(inference.clone());
                if takeover.first_try.is_none()
                    && inference.is_sure()
                    && let (Some(last), Some(picture)) =
                        (takeover.burst.last(), background(&takeover.burst, &self.config))
                {
                    takeover.first_try =
                        Some((gesture.clone(), Frame { picture, ..last.seen().frame.clone() }));
                }
                (trial, self.last_tried.insert(inference).track_and_sightings())
            }
        };
        let attempt = takeover.tarpit.tries() + 1;
        self.events.push(Event::Gesture { attempt, gesture: gesture.clone(), track, sightings });
        if self.mode == Mode::DryRun {
            return self.hand_back(*takeover, Reason::DryRun);
        }
        self.phase = Phase::Judging(takeover, Box::new(trial));
        Action::Gesture(gesture)
    }

    pub(super) fn wait(&mut self, phase: Phase) -> Action {
        self.phase = phase;
        Action::Observe { wait_ms: self.config.session.burst_interval_ms }
    }

    pub(super) fn hand_back(&mut self, mut takeover: Takeover, reason: Reason) -> Action {
        self.monitor.restart_count();
        if reason == Reason::NothingWorked {
            self.learn_from_hint(&takeover);
        }
        let (paused_ms, attempts) = (self.now - takeover.began, takeover.tarpit.tries());
        let is_short_glance = takeover.is_glance && attempts == 0 && paused_ms < FIRST_WAIT_MS;
        let is_owed = !is_short_glance || reason != Reason::NoHint;
        self.glance.leave_to_fuzzer(if is_owed { self.config.monitor.attempts } else { 0 });
        if !takeover.is_glance {
            if !takeover.is_filed {
                self.case = Some(takeover.case());
            }
            self.events.push(Event::GaveUp { reason, attempts });
        }
        if reason == Reason::Interrupted || reason == Reason::PauseLimit && takeover.has_tried() {
            self.backoff.put_back(takeover.tarpit);
            return Action::Continue;
        }
        let (seen, rest_ms) =
            (takeover.stuck_frames(), paused_ms as f32 * self.config.session.backoff);
        let rest_ms = if is_short_glance { rest_ms as u64 } else { 0 };
        self.glance.dismiss(&seen, self.now.saturating_add(rest_ms));
        self.backoff.note_fruitless(self.now, paused_ms);
        if is_short_glance {
            self.backoff.put_back(takeover.tarpit);
        } else {
            takeover.tarpit.is_unreported = takeover.is_glance && attempts == 0;
            self.backoff.back_off(self.now, paused_ms, takeover.tarpit, &seen, &self.config);
        }
        Action::Continue
    }
}
