//! Which stroke to try next on a tarpit.

use super::snap_back::SnapBack;
use crate::gesture::{Gesture, GestureKind};

/// Less likely tries wait for a later pause, unless the hint is sure.
pub const WORTH_TRYING: f32 = 0.15;
/// After so many tries the best swipe is repeated with another timing, as games judge that too.
const BEFORE_SLOW_TRY: usize = 4;
const BEFORE_FLICK: usize = 9;

/// Every ranked gesture has its turn. `None` once they all have.
pub fn next_try(
    ranked: &[Gesture],
    failed: &[Gesture],
    snap_back: Option<&SnapBack>,
    tolerance: f32,
) -> Option<Gesture> {
    let is_fresh = |gesture: &&Gesture| !failed.iter().any(|old| old.is_near(gesture, tolerance));
    let best_swipe = ranked.first().filter(|best| best.kind == GestureKind::Swipe).cloned();
    let fresh = || ranked.iter().filter(is_fresh);
    let score = fresh().next().map_or(0.0, |next| next.score);
    match (failed.len(), best_swipe) {
        (BEFORE_SLOW_TRY, Some(best)) => {
            let duration_ms = 900.max(best.duration_ms);
            Some(Gesture {
                hold_ms: 550,
                duration_ms,
                rest_ms: 500,
                score: score.max(WORTH_TRYING),
                ..best
            })
        }
        (BEFORE_FLICK, Some(best)) => {
            Some(Gesture { hold_ms: 0, duration_ms: 150, rest_ms: 0, score, ..best })
        }
        _ => {
            let corrected = snap_back.and_then(|seen| seen.corrected.as_ref()).filter(is_fresh);
            let takes_the_piece = |gesture: &&Gesture| {
                snap_back.is_some_and(|seen| (gesture.path()[0] - seen.start).norm() <= tolerance)
            };
            corrected.or_else(|| fresh().find(takes_the_piece)).or_else(|| fresh().next()).cloned()
        }
    }
}
