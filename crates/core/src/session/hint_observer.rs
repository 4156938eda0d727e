//! When to infer during a pause, on which frames, and when the hint has been seen whole.

use crate::{
    config::Config,
    gesture::Gesture,
    indicator::{Mask, Observation},
    inference::{Inference, infer_with_masks, thinned_to},
};

/// Inference takes time in step with its frames, and more than these add little.
const MOST_FRAMES: usize = 20;
/// With fewer quiet frames than this, those from before the pause are needed to see a whole loop.
const ENOUGH_QUIET_FRAMES: usize = 12;
/// A hint has been seen whole once its ends have not moved for this long.
const STEADY_MS: u64 = 1200;
/// A weak hint may be followed by a clear one.
const STEADY_DOUBTFUL_MS: u64 = 3500;
/// One more frame seldom makes a hint appear, so until one is clear, inference skips some.
const INFER_EVERY_MS: u64 = 400;
/// The sum of the chances over the inferences that agree, from which their gesture is worth a try.
const ENOUGH_SUPPORT: f32 = 1.9;
const MOST_READINGS: usize = 8;
const LONGEST_HINT_MS: u64 = 6000;

#[derive(Clone, Copy, PartialEq)]
enum View {
    /// The latest frames of the pause.
    Quiet,
    /// Frames from all over the pause, and from before it.
    Whole,
}

pub struct HintObserver {
    /// A frame pays for one inference at most, so the other view's is an earlier one.
    quiet: Inference,
    whole: Inference,
    last_view: Option<View>,
    inferred_at: u64,
    hint_since: Option<u64>,
    /// Each gesture that has come first, as its surest inference with its support. Best first.
    readings: Vec<(Inference, f32)>,
    steady: Option<(Gesture, u64)>,
    /// Whether the hint was clear before the pause.
    has_head_start: bool,
    /// Inferences since the first that was clear, and how many of them were not.
    since_clear: u32,
    lapses: u32,
}

impl HintObserver {
    pub fn new(now: u64) -> Self {
        Self {
            quiet: Inference::default(),
            whole: Inference::default(),
            last_view: None,
            inferred_at: now,
            hint_since: None,
            readings: Vec::new(),
            steady: None,
            has_head_start: false,
            since_clear: 0,
            lapses: 0,
        }
    }

    /// For a burst that was gathered from `since` on: its first part shows what was there by then.
    pub fn begin_with(
        &mut self,
        since: u64,
        burst: &[Observation],
        masks: &[Mask],
        config: &Config,
    ) {
        let (now, part) = (self.inferred_at, &burst[..(2 * burst.len()).div_ceil(3)]);
        let then = part.last().and_then(|last| last.seen().frame.t_ms);
        if let Some(then) = then.filter(|then| (since..=now).contains(then)) {
            self.infer(then, &[], part, masks, config);
        }
    }

    pub fn drop_frames(&mut self) {
        self.quiet.frames.clear();
        self.whole.frames.clear();
        self.readings.iter_mut().for_each(|(reading, _)| reading.frames.clear());
    }

    pub fn is_due(&self, now: u64) -> bool {
        self.best().is_clear() || now - self.inferred_at >= INFER_EVERY_MS
    }

    /// Scenery can look like a clear hint too, but not time after time.
    pub fn is_sure(&self) -> bool {
        self.best().is_clear() && 4 * self.lapses <= self.since_clear
    }

    /// The quiet frames' inference, unless the others tell more.
    pub fn best(&self) -> &Inference {
        let is_whole_better = self.whole.is_clear() || self.quiet.gestures.is_empty();
        if is_whole_better && !self.quiet.is_clear() { &self.whole } else { &self.quiet }
    }

    pub fn infer(
        &mut self,
        now: u64,
        earlier: &[Observation],
        burst: &[Observation],
        masks: &[Mask],
        config: &Config,
    ) {
        let are_alike = earlier.is_empty() && burst.len() <= MOST_FRAMES;
        let takes_whole = are_alike
            || burst.len() < ENOUGH_QUIET_FRAMES && self.whole.is_clear()
            || !self.quiet.is_clear() && self.last_view != Some(View::Whole);
        if takes_whole {
            let frames: Vec<_> =
                thinned_to(&[earlier, burst].concat(), MOST_FRAMES).cloned().collect();
            self.whole = infer_with_masks(&frames, masks, config);
        } else {
            self.quiet =
                infer_with_masks(&burst[burst.len().saturating_sub(MOST_FRAMES)..], masks, config);
        }
        (self.last_view, self.inferred_at) =
            (Some(if takes_whole { View::Whole } else { View::Quiet }), now);
        self.has_head_start |= burst.is_empty() && self.whole.is_clear();
        let latest = if takes_whole { &self.whole } else { &self.quiet };
        self.lapses += u32::from(self.since_clear > 0 && !latest.is_clear());
        self.since_clear += u32::from(self.since_clear > 0 || latest.is_clear());
        self.count_reading(latest.clone(), config);

        let Some(best) = self.best().gestures.first().cloned() else {
            // Scenery passes for a hint now and then, but a hint keeps doing so.
            (self.hint_since, self.steady) = (None, None);
            return;
        };
        let tolerance = config.gesture.distinct * self.best().width.min(self.best().height) as f32;
        let reversed =
            Gesture { points: best.points.iter().rev().copied().collect(), ..best.clone() };
        let is_same = |(known, _): &(Gesture, u64)| {
            known.is_near(&best, tolerance) || known.is_near(&reversed, tolerance)
        };
        self.steady = self.steady.take().filter(is_same).or(Some((best, now)));
        self.hint_since.get_or_insert(now);
    }

    fn count_reading(&mut self, latest: Inference, config: &Config) {
        let Some(best) = latest.gestures.first() else { return };
        let tolerance = 2.0 * config.gesture.distinct * latest.width.min(latest.height) as f32;
        let same =
            self.readings.iter().position(|(known, _)| known.gestures[0].is_near(best, tolerance));
        let (known, support) = same.map(|index| self.readings.remove(index)).unwrap_or_default();
        let support = support + latest.chance;
        self.readings.push((if known.chance > latest.chance { known } else { latest }, support));
        self.readings.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.readings.truncate(MOST_READINGS);
    }

    /// It holds even if the hint has gone since.
    pub fn most_agreed(&self) -> Option<&Inference> {
        let (reading, support) = self.readings.first()?;
        (*support >= ENOUGH_SUPPORT).then_some(reading)
    }

    /// Whether more frames are unlikely to change the best gesture, after looking for so long.
    pub fn has_seen_enough(&self, now: u64, looked_ms: u64, config: &Config) -> bool {
        let (Some((_, steady_since)), Some(hint_since)) = (&self.steady, self.hint_since) else {
            return false;
        };
        let is_sure = self.best().is_sure();
        let needed = if is_sure || self.best().is_clear() { STEADY_MS } else { STEADY_DOUBTFUL_MS };
        (self.has_head_start || is_sure || looked_ms >= config.session.min_observe_ms)
            && (now - steady_since >= needed || now - hint_since >= LONGEST_HINT_MS)
    }
}
