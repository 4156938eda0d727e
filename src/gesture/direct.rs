//! Direct mapping: copy the pointer, and allow for the ways in which copying fails.

use super::Candidate;
use crate::{
    frame::{Point, direction, path_length},
    indicator::Sighting,
};

/// Each variant stands for one explanation of why the plain copy was refused.
pub fn swipes(path: &[Point], pointer: &Sighting, waits: [bool; 2], side: f32) -> Vec<Candidate> {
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

    // An end where the hand was seen waiting is probably the true one.
    let [early, late] = waits.map(|waits| if waits { 0.6 } else { 1.0 });

    let variants = [
        (with_ends(stay, onward * shortfall), 1.0, "direct"),
        // It stopped short, or was never caught at its end or at its start.
        (with_ends(stay, onward * (shortfall + more)), 0.45 * late, "extended"),
        (with_ends(back * more, stay), 0.4 * early, "extended"),
        (with_ends(back * more, onward * more), 0.3 * early * late, "extended"),
        (with_ends(stay, onward * far), 0.25 * late, "extended"),
        (with_ends(back * far, stay), 0.22 * early, "extended"),
        // It is drawn beside the object, or anchored by its middle.
        (shifted(-to_palm), 0.18, "perturbed"),
        (shifted(to_palm), 0.15, "perturbed"),
    ];

    variants.into_iter().map(|(path, weight, source)| Candidate { path, weight, source }).collect()
}

/// Block puzzles hold the piece `lift` above the finger, so a drag up to a board must end lower.
pub fn lifted(candidate: &Candidate, lift: f32) -> Option<Candidate> {
    let mut path = candidate.path.clone();
    let rise = path[0].y - path.last()?.y;
    path.last_mut()?.y += lift;
    (lift > 0.0 && rise > 1.5 * lift).then_some(Candidate {
        path,
        weight: 0.45 * candidate.weight,
        source: "lifted",
    })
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
