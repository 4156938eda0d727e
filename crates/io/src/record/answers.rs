//! Whether a screen answers touches: it changes for good where it had not been changing by itself.

use slidescout_core::monitor::Cells;
use std::{collections::VecDeque, sync::Arc};

/// For so long after a touch, a change may be its doing.
const TOUCH_TELLS_MS: u64 = 1000;
/// A piece that is refused is back in its place sooner, and what moves by itself rests for less.
const LASTING_MS: u64 = 2000;
/// The changes that begin within this time are one.
const ONE_CHANGE_MS: u64 = 700;
/// What comes this soon after an answer may still be a part of it.
const AFTERMATH_MS: u64 = 6000;
/// On a screen that was left alone for so long and did not stir, a digit is answer enough.
const PROVEN_STILL_MS: u64 = 4000;
const CELLS_OF_A_DIGIT: usize = 2;
/// The gaps of a slide show, as sparse frames see them, differ by less.
const SAME_GAP_MS: u64 = 400;
/// Enough untouched frames to hold the poses of a looping animation.
const MOST_POSES: usize = 24;
const POSE_EVERY_MS: u64 = 200;

struct Onset {
    t_ms: u64,
    is_touched: bool,
    before: Cells,
}

#[derive(Clone, Default)]
struct Cell {
    /// When it last changed, if it has done so untouched and has not rested since.
    restless_ms: Option<u64>,
    away: Option<Arc<Onset>>,
}

#[derive(Default)]
pub struct Answers {
    /// The share of the screen that must change.
    least_share: f32,
    last: Option<(u64, Cells)>,
    cells: Vec<Cell>,
    poses: VecDeque<(u64, Cells)>,
    touched_ms: Option<u64>,
    /// Untouched time since anything stirred untouched.
    still_ms: u64,
    /// The onset of each cell that has lately stayed changed.
    lasted: VecDeque<u64>,
    /// The onsets of the last change that was counted, and of the last answer.
    counted_ms: Option<u64>,
    answered_ms: Option<u64>,
    /// The change before that one, if it was the game's own. The start counts as one.
    beat_ms: Option<u64>,
    is_last_touched: bool,
    /// From the first touch on: untouched, and touched.
    changes: [u32; 2],
    spent_ms: [u64; 2],
}

impl Answers {
    pub fn new(least_share: f32) -> Self {
        Self { least_share, ..Self::default() }
    }

    pub fn touch(&mut self, t_ms: u64) {
        self.touched_ms = Some(t_ms);
    }

    pub fn has_been_touched(&self) -> bool {
        self.spent_ms[1] > 0
    }

    pub fn lose_sight(&mut self) {
        self.last = None;
    }

    /// Says whether this frame proves an answer.
    pub fn see(&mut self, now: u64, cells: &Cells) -> bool {
        let last = self.last.replace((now, cells.clone()));
        let Some((last_ms, before)) = last.filter(|(_, last)| last.has_shape_of(cells)) else {
            self.cells = vec![Cell::default(); cells.count()];
            return false;
        };
        let is_touched = self.touched_ms.is_some_and(|at| last_ms <= at + TOUCH_TELLS_MS);
        let gap_ms = now.saturating_sub(last_ms);
        self.spent_ms[usize::from(is_touched)] += self.touched_ms.map_or(0, |_| gap_ms);
        self.still_ms += if is_touched { 0 } else { gap_ms };
        let is_next =
            |(at, pose): &(u64, Cells)| now >= at + POSE_EVERY_MS && pose.change(cells) > 0.0;
        if !is_touched && self.poses.back().is_none_or(is_next) {
            self.poses.drain(..self.poses.len() / MOST_POSES);
            self.poses.push_back((now, cells.clone()));
        }
        let onset = Arc::new(Onset { t_ms: now, is_touched, before });
        let mut matured = None;
        for (index, cell) in self.cells.iter_mut().enumerate() {
            cell.away.take_if(|away| away.before.differs(cells, index) == Some(false));
            if let Some(away) = cell.away.take_if(|away| now >= away.t_ms + LASTING_MS)
                && let mut earlier = self.poses.iter().filter(|(at, _)| *at < away.t_ms)
                && earlier.all(|(_, pose)| pose.differs(cells, index) != Some(false))
            {
                self.lasted.push_back(away.t_ms);
                matured = Some(away);
            }
            cell.restless_ms.take_if(|at| last_ms >= *at + LASTING_MS);
            if onset.before.differs(cells, index) == Some(true) {
                if cell.restless_ms.is_none() && cell.away.is_none() {
                    cell.away = Some(onset.clone());
                }
                cell.restless_ms = (!is_touched || cell.restless_ms.is_some()).then_some(now);
                self.still_ms *= u64::from(is_touched);
            }
        }
        matured.is_some_and(|onset| self.count(&onset))
    }

    fn count(&mut self, &Onset { t_ms, is_touched, .. }: &Onset) -> bool {
        let is_within = |at: Option<u64>, ms: u64| at.is_some_and(|at| t_ms <= at + ms);
        self.lasted.retain(|at| at + ONE_CHANGE_MS >= t_ms);
        let least = match self.still_ms >= PROVEN_STILL_MS {
            true => CELLS_OF_A_DIGIT,
            false => (self.least_share * self.cells.len() as f32) as usize,
        };
        if self.lasted.len() < least || is_within(self.counted_ms, LASTING_MS) {
            return false;
        }
        // Touches fall into step with a slide show, as they wait on each new screen.
        let last_ms = self.counted_ms.replace(t_ms).unwrap_or(0);
        let is_on_beat =
            (self.beat_ms).is_some_and(|beat| (t_ms + beat).abs_diff(2 * last_ms) <= SAME_GAP_MS);
        self.beat_ms = (is_on_beat || !self.is_last_touched).then_some(last_ms);
        let is_touched = is_touched && !is_on_beat;
        self.is_last_touched = is_touched;
        let is_control = self.spent_ms[1] > 0 && !is_within(self.answered_ms, AFTERMATH_MS);
        self.changes[usize::from(is_touched)] += u32::from(is_touched || is_control);
        // A slide show changes as often untouched.
        let [alone, touched] =
            [0, 1].map(|side| self.changes[side] as f32 / self.spent_ms[side].max(1) as f32);
        let is_answer = is_touched && touched > 2.0 * alone;
        self.answered_ms = is_answer.then_some(t_ms).or(self.answered_ms);
        is_answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::{Rgb, RgbImage};

    /// A minute in which every other five seconds have touches. `shade` gets a pixel, the time,
    /// the touches so far, and whether one has just been made.
    fn answers(shade: impl Fn([u32; 2], u64, u32, bool) -> u32) -> usize {
        let (mut answers, mut touches) = (Answers::new(0.015), 0);
        let is_answer = |&now: &u64| {
            let is_touched = now / 5000 % 2 == 1 && now % 1000 == 0;
            if is_touched {
                answers.touch(now - 1);
                touches += 1;
            }
            let pixel = |x, y| Rgb([shade([x, y], now, touches, is_touched) as u8; 3]);
            answers.see(now, &Cells::of(&RgbImage::from_fn(160, 320, pixel)))
        };
        (0..60_000).step_by(250).filter(is_answer).count()
    }

    #[test]
    fn a_new_screen_or_a_new_digit_is_an_answer() {
        assert!(answers(|_, _, touches, _| touches * 37 % 250) >= 6);
        let digit = |[x, y]: [u32; 2], _, touches, _| u32::from(x < 8 && y < 16) * touches * 37;
        assert!(answers(digit) >= 6);
    }

    #[test]
    fn what_moves_by_itself_or_snaps_back_is_none() {
        let bar = |[x, y]: [u32; 2], now, _, _| 200 * u32::from(y < 16 && x < now as u32 / 400);
        let scrolling = |[_, y]: [u32; 2], now, _, _| (y + now as u32 / 10) % 250;
        let snap_back = |[_, y]: [u32; 2], _, _, is_touched| 200 * u32::from(is_touched && y < 99);
        assert_eq!([answers(bar), answers(scrolling), answers(snap_back)], [0; 3]);
        for period in [3000, 4000, 7000] {
            assert!(answers(|_, now, _, _| (now / period * 37 % 250) as u32) < 2, "{period}");
        }
        // A loop whose parts rest for long, and which happens to step only while it is touched.
        let hopping = |[x, _]: [u32; 2], now: u64, touches: u32, _| {
            200 * u32::from(x / 40 == if now < 5000 { now as u32 / 1000 } else { touches / 3 } % 4)
        };
        assert_eq!(answers(hopping), 0);
    }
}
