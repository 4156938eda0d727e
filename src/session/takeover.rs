//! One tarpit while the fuzzer is paused: the frames gathered, and what to try next.

use super::{history::Look, memory::Tarpit};
use crate::{
    config::Config,
    gesture::{Gesture, GestureKind},
    indicator::{Observation, sam::Mask},
    inference::{Inference, infer_with_masks, thinned},
};

const MAX_BURST: usize = 60;
/// A hint has been seen whole once its ends have not moved for this long.
const STEADY_MS: u64 = 1200;
/// A hand waits at the start of a drag too, and a weak hint may be followed by a clear one.
const STEADY_DOUBTFUL_MS: u64 = 3500;
const CLEAR_BELIEF: f32 = 0.5;
/// One more frame seldom changes the answer, so inference does not follow every frame.
const INFER_EVERY_MS: u64 = 400;
/// So a doubtful hint costs the fuzzer only a few tries.
const WORTH_TRYING: f32 = 0.07;
const LONGEST_HINT_MS: u64 = 6000;
/// The tries that repeat the best swipe with another timing, as games judge strokes differently.
const SLOW_TRY: usize = 5;
const FLICK_TRY: usize = 9;

pub struct Takeover {
    pub tarpit: Tarpit,
    pub paused_at: u64,
    pub looking_since: u64,
    /// Only a quick look for the next step of a tutorial, until a hint is tried.
    pub is_follow_up: bool,
    /// Whether its frames have been given out as a case.
    pub is_filed: bool,
    pub earlier: Vec<Observation>,
    pub burst: Vec<Observation>,
    inferred_at: u64,
    hint_since: Option<u64>,
    steady: Option<(Gesture, u64)>,
    has_tried: bool,
}

impl Takeover {
    pub fn new(tarpit: Tarpit, paused_at: u64, now: u64, earlier: Vec<Observation>) -> Self {
        Self {
            tarpit,
            paused_at,
            looking_since: now,
            is_follow_up: false,
            is_filed: false,
            earlier,
            burst: Vec::new(),
            inferred_at: now,
            hint_since: None,
            steady: None,
            has_tried: false,
        }
    }

    pub fn add(&mut self, frame: &Observation) {
        if !self.tarpit.look.is_like(frame) {
            // The game has moved on by itself, and what was seen no longer applies.
            self.tarpit.look = Look::of(frame);
            self.earlier.clear();
            self.burst.clear();
            (self.hint_since, self.steady, self.has_tried) = (None, None, false);
        }
        if self.burst.len() == MAX_BURST {
            // The first frames stay: the hint may have played only then.
            self.burst.remove(MAX_BURST * 2 / 3);
        }
        self.burst.push(frame.clone());
    }

    pub fn has_tried(&self) -> bool {
        self.has_tried
    }

    pub fn stuck_frames(&self) -> Vec<Observation> {
        [&self.earlier[..], &self.burst].concat()
    }

    pub fn case(&self) -> Vec<Observation> {
        thinned(&self.stuck_frames()).cloned().collect()
    }

    pub fn is_time_to_infer(&mut self, now: u64) -> bool {
        let is_time =
            self.has_tried || self.is_follow_up || now - self.inferred_at >= INFER_EVERY_MS;
        if is_time {
            self.inferred_at = now;
        }
        is_time
    }

    /// The quiet frames alone, unless those from before the pause tell more.
    pub fn infer(&self, masks: &[Mask], config: &Config) -> Inference {
        let quiet = infer_with_masks(&self.burst, masks, config);
        if is_clear(&quiet) || self.earlier.is_empty() {
            return quiet;
        }
        let all = infer_with_masks(&self.stuck_frames(), masks, config);
        if is_clear(&all) || quiet.gestures.is_empty() { all } else { quiet }
    }

    /// Whether more frames are unlikely to change the best gesture.
    pub fn has_seen_enough(
        &mut self,
        now: u64,
        inference: &Inference,
        tolerance: f32,
        config: &Config,
    ) -> bool {
        let Some(best) = inference.gestures.first() else { return false };
        let reversed =
            Gesture { points: best.points.iter().rev().copied().collect(), ..best.clone() };
        let is_same = |(known, _): &(Gesture, u64)| {
            known.is_near(best, tolerance) || known.is_near(&reversed, tolerance)
        };
        self.steady = self.steady.take().filter(is_same);
        let steady_for = now - self.steady.get_or_insert((best.clone(), now)).1;
        let hint_for = now - *self.hint_since.get_or_insert(now);
        let needed = if is_clear(inference) { STEADY_MS } else { STEADY_DOUBTFUL_MS };
        let has_waited = now - self.looking_since >= config.session.min_observe_ms;
        self.has_tried || has_waited && (steady_for >= needed || hint_for >= LONGEST_HINT_MS)
    }

    pub fn next_try(&mut self, ranked: &[Gesture], tolerance: f32) -> Option<Gesture> {
        self.has_tried = true;
        let failed = &self.tarpit.failed;
        let best_swipe = ranked.first().filter(|best| best.kind == GestureKind::Swipe).cloned();
        let is_fresh =
            |gesture: &&Gesture| !failed.iter().any(|old| old.is_near(gesture, tolerance));
        match (failed.len() + 1, best_swipe) {
            (SLOW_TRY, Some(best)) => Some(Gesture {
                hold_ms: 550,
                duration_ms: 900.max(best.duration_ms),
                rest_ms: 500,
                ..best
            }),
            (FLICK_TRY, Some(best)) => {
                Some(Gesture { hold_ms: 0, duration_ms: 150, rest_ms: 0, ..best })
            }
            _ => ranked
                .iter()
                .take_while(|gesture| gesture.score >= WORTH_TRYING)
                .find(is_fresh)
                .cloned(),
        }
    }
}

fn is_clear(inference: &Inference) -> bool {
    let is_a_swipe = inference.gestures.first().is_some_and(|best| best.kind == GestureKind::Swipe);
    is_a_swipe && inference.belief >= CLEAR_BELIEF
}
