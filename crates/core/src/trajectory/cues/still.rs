//! A hand or an arrow that never moves, as in a picture of instructions.

use crate::{
    evidence::Feature::*,
    indicator::Sighting,
    trajectory::{SAME_PLACE, Scene, Source, presses::presses},
};

const MAX_POINTERS: usize = 2;

pub fn pointers(scene: &Scene) -> Vec<Source> {
    let frames = scene.observations.len();
    let sightings = |frame: usize| scene.observations[frame].seen().sightings.iter();
    let stays = |s: &&Sighting| {
        let is_it =
            |other: &Sighting| other.kind == s.kind && (other.tip - s.tip).norm() < SAME_PLACE;
        let is_calm = |frame: usize| scene.changed_in(frame, &s.bounds) < 0.1;
        (0..frames).all(|frame| sightings(frame).any(is_it))
            && 2 * (0..frames).filter(|&frame| is_calm(frame)).count() > frames
    };
    let still: Vec<&Sighting> = sightings(frames - 1).filter(stays).collect();
    let source = |pointer: &&Sighting| {
        // Arrows that turn pages come in pairs.
        let is_a_twin = |other: &&&Sighting| {
            other.kind == pointer.kind
                && other.tip != pointer.tip
                && other.score > 0.5 * pointer.score
        };
        let evidence = (scene.looks(pointer).and(Still, 1.0))
            .and(Edge, scene.at_edge(&[pointer.bounds.centre()]))
            .and(Twins, still.iter().filter(is_a_twin).count().min(2) as f32);
        Source { evidence, readings: presses(pointer, &[pointer.tip], 1), ..Source::default() }
    };
    let clear = still.iter().filter(|pointer| pointer.score >= scene.config.confident);
    // One frame cannot tell a hint that waits from one that never moves.
    clear.take(if frames > 1 { MAX_POINTERS } else { 0 }).map(source).collect()
}
