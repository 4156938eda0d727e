//! Pointers that show a place to press, or that were not caught on their way.

use super::{Shown, shape};
use crate::{
    evidence::{Evidence, Feature::*},
    frame::{Point, direction, mean},
    indicator::{Kind, Sighting},
};

/// The readings that need no travel, for a pointer seen at `tips` in so many `frames`.
pub fn presses(pointer: &Sighting, tips: &[Point], frames: usize) -> Vec<(Shown, Evidence)> {
    let (a, b) = shape::ends(tips).unwrap_or_default();
    let (span, size) = (b - a, pointer.size());
    let sway = Evidence::of(Sway, (4.0 * span.norm() / size).ln_1p());
    let absent = Evidence::of(Absent, 3.0 - 3.0 * tips.len() as f32 / frames as f32);
    let deepest = if span.dot(&pointer.heading) > 0.0 { b } else { a };
    let mut readings = Vec::new();
    if span.norm() < size {
        let jab = direction(span).dot(&pointer.heading).powi(2);
        let evidence = (sway + absent).and(Press, 1.0).and(Jab, 2.0 * jab);
        readings.push((Shown::Press(pointer.moved_to(deepest)), evidence));
    }
    if span.norm() > 0.5 * size {
        // It may be offering two buttons.
        let near =
            |end: Point| tips.iter().copied().filter(move |tip| (tip - end).norm() <= 0.25 * size);
        let share = 2.0 * near(a).count().min(near(b).count()) as f32 / tips.len() as f32;
        let evidence = absent.and(InTurn, 1.0).and(Explained, 2.0 * share.ln());
        let presses = [a, b].into_iter().filter_map(|end| mean(near(end)));
        readings.extend(presses.map(|tip| (Shown::Press(pointer.moved_to(tip)), evidence)));
    }
    if pointer.kind != Kind::Arrow {
        let place = if span.norm() < size { deepest } else { (a + b) / 2.0 };
        readings.push((Shown::Glimpse(place), sway.and(Glimpse, 1.0)));
    } else if span.norm() < size {
        let path = vec![pointer.bounds.centre().lerp(&pointer.tip, -1.0), pointer.tip];
        let drawn = Shown::Drag { path, odds: 3.0, unseen: [0.4 * size; 2] };
        readings.push((drawn, Evidence::default()));
    }
    readings
}
