//! Small arrows or a wiggle on the line between two pieces of a board, which ask to be swapped.

use crate::{
    evidence::Feature::*,
    frame::{Point, Rect, bell},
    indicator::patches::Patch,
    trajectory::{Scene, Shown, Source},
};

/// The pair and its neighbours, in pitches along it and across it.
const CELLS: [(f32, f32); 8] = [
    (-0.5, 0.0),
    (0.5, 0.0),
    (-1.5, 0.0),
    (1.5, 0.0),
    (-0.5, 1.0),
    (0.5, 1.0),
    (-0.5, -1.0),
    (0.5, -1.0),
];
const FEWEST_PIECES: f32 = 2.5;

pub fn pair(patch: &Patch, widgets: &[Rect], scene: &Scene) -> Option<Source> {
    let (centre, length) = (patch.bounds.centre(), patch.bounds.extent().max());
    let near: Vec<&Rect> = widgets
        .iter()
        .filter(|widget| (widget.centre() - centre).amax() < 0.35 * scene.side())
        .collect();
    let pieces = |step: Point| -> f32 {
        let pitch = step.norm();
        let is_a_piece = |widget: &&&Rect| (0.55..1.15).contains(&(widget.extent().max() / pitch));
        let filled = |(along, across): (f32, f32)| {
            let cell = centre + step * along + step.yx() * across;
            let gaps = near.iter().filter(is_a_piece).map(|widget| (widget.centre() - cell).norm());
            bell(gaps.fold(f32::MAX, f32::min) / pitch, 0.2)
        };
        CELLS.map(filled).iter().sum()
    };
    let pitches = (0..20).map(|n| 0.07 * scene.side() * 1.06f32.powi(n));
    let steps = pitches
        .filter(|pitch| length < 2.3 * pitch)
        .flat_map(|pitch| [Point::x() * pitch, Point::y() * pitch]);
    let (count, step) =
        steps.map(|step| (pieces(step), step)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let path = vec![centre - step / 2.0, centre + step / 2.0];
    let evidence = scene
        .restless_area(&patch.bounds)
        .and(Swap, 1.0)
        .and(Pattern, count / 2.0)
        .and(Edge, scene.at_edge(&path));
    (count >= FEWEST_PIECES)
        .then(|| Source::showing(Shown::Drag { path, odds: 0.0, unseen: [1.0; 2] }, evidence))
}
