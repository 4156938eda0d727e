//! Direct mapping: copy the pointer, and allow for the ways in which copying fails.

use super::Candidate;
use crate::{
    config,
    frame::{Point, direction, path_length},
    indicator::Sighting,
};

/// Each variant stands for one explanation of why the plain copy was refused.
pub fn swipes(path: &[Point], pointer: &Sighting, config: &config::Gestures, side: f32) -> Vec<Candidate> {
    let (last, length) = (path.len() - 1, path_length(path));
    let (back, onward) = (direction(path[0] - path[1]), direction(path[last] - path[last - 1]));
    let with_ends = |start: Point, end: Point| {
        let mut moved = path.to_vec();
        moved[0] += start;
        moved[last] += end;
        moved
    };
    let shifted = |by: Point| path.iter().map(|point| point + by).collect();
    let (stay, more) = (Point::zeros(), (0.3 * length).clamp(0.06 * side, 0.14 * side));
    let far = length.clamp(0.15 * side, 0.35 * side);
    // Games ignore a very short stroke, and a hand that hardly moves means a longer one.
    let shortfall = (0.12 * side - length).max(0.0);
    let to_palm = direction(pointer.bounds.centre() - pointer.tip) * 0.07 * side;

    let mut variants = vec![
        (with_ends(stay, onward * shortfall), 1.0, "direct"),
        // It stopped short, or was never caught at its end or at its start.
        (with_ends(stay, onward * (shortfall + more)), 0.4, "extended"),
        (with_ends(back * more, stay), 0.3, "extended"),
        (with_ends(back * more, onward * more), 0.25, "extended"),
        (with_ends(stay, onward * far), 0.2, "extended"),
        (with_ends(back * far, stay), 0.14, "extended"),
        // It is drawn beside the object, or anchored by its middle.
        (shifted(-to_palm), 0.18, "perturbed"),
        (shifted(to_palm), 0.15, "perturbed"),
    ];
    let rise = path[0].y - path[last].y;
    if config.piece_lift > 0.0 && rise > 1.5 * config.piece_lift * side {
        variants.push((with_ends(stay, Point::y() * config.piece_lift * side), 0.45, "lifted"));
    }
    variants.into_iter().map(|(path, weight, source)| Candidate { path, weight, source }).collect()
}

pub fn taps(place: Point, pointer: &Sighting, side: f32) -> Vec<Candidate> {
    let tap = |path: Point, weight, source| Candidate { path: vec![path], weight, source };
    let mut candidates = vec![
        tap(place, 1.0, "direct"),
        tap(place + pointer.heading * 0.07 * side, 0.4, "perturbed"),
    ];
    // A hand caught at one place only may still be a drag's, in a direction that was not seen.
    for way in [-Point::y(), Point::x(), -Point::x(), Point::y()] {
        let path = vec![place, place + way * 0.16 * side];
        candidates.push(Candidate { path, weight: 0.12, source: "perturbed" });
    }
    candidates
}
