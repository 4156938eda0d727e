//! A seeded random fuzzer, which gets as stuck as a real one.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use slidescout_core::{frame::Size, gesture::Gesture};

pub const STEP_MS: u64 = 250;

/// Taps and straight swipes anywhere on the screen, without end.
pub fn gestures(screen: Size, seed: u64) -> impl Iterator<Item = Gesture> {
    let mut rng = StdRng::seed_from_u64(seed);
    std::iter::repeat_with(move || gesture(screen, &mut rng))
}

pub(super) fn gesture(screen: Size, rng: &mut StdRng) -> Gesture {
    let count = if rng.random_bool(0.6) { 1 } else { 2 };
    let points =
        (0..count).map(|_| [rng.random_range(0..screen.width), rng.random_range(0..screen.height)]);
    Gesture::new(points.collect(), [50, 100 * (count - 1), 0], "random")
}
