//! A seeded random fuzzer, which gets as stuck as a real one.

use crate::{
    frame::Size,
    gesture::{Gesture, GestureKind},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

pub const STEP_MS: u64 = 250;

/// Taps and straight swipes anywhere on the screen, without end.
pub fn gestures(screen: Size, seed: u64) -> impl Iterator<Item = Gesture> {
    let mut rng = StdRng::seed_from_u64(seed);
    std::iter::repeat_with(move || {
        let (kind, count) =
            if rng.random_bool(0.6) { (GestureKind::Tap, 1) } else { (GestureKind::Swipe, 2) };
        let points = (0..count)
            .map(|_| [rng.random_range(0..screen.width), rng.random_range(0..screen.height)]);
        let duration_ms = 100 * (count - 1);
        Gesture {
            kind,
            points: points.collect(),
            hold_ms: 50,
            duration_ms,
            rest_ms: 0,
            score: 0.0,
            source: "random",
        }
    })
}
