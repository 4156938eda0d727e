//! A path of dots or dashes that never moves.

use super::drawn::outline;
use crate::{
    evidence::Feature::*,
    frame::{Rect, colour_at, colour_gap, distance_to_path},
    gesture::propose_specks,
    trajectory::{Scene, Shown, Source},
};

const FEWEST_DOTS: usize = 5;
const SAME_COLOUR: u8 = 40;
/// From one dot to the next, in working pixels.
const STEPS: std::ops::Range<f32> = 6.0..30.0;

pub fn path(scene: &Scene) -> Option<Source> {
    let dots = propose_specks(&scene.background);
    let are_alike = |a: &Rect, b: &Rect| {
        let [one, other] = [a, b].map(|dot| colour_at(&scene.background, dot.centre()));
        (a.extent() - b.extent()).amax() <= 4.0 && colour_gap(one, other) < SAME_COLOUR
    };
    let row_from = |first: &Rect, second: &Rect| {
        let (mut row, mut step) =
            (vec![first.centre(), second.centre()], second.centre() - first.centre());
        while let Some(&last) = row.last().filter(|_| row.len() <= dots.len()) {
            // A dot is lost where it crosses an outline.
            let next = [1.0, 2.0, 3.0].into_iter().find_map(|steps: f32| {
                let is_next = |dot: &&Rect| {
                    (dot.centre() - last - step * steps).norm() < 0.35 * step.norm()
                        && are_alike(dot, first)
                };
                Some((dots.iter().find(is_next)?.centre(), steps))
            });
            let Some((next, steps)) = next else { break };
            step = step.lerp(&((next - last) / steps), 0.6);
            row.push(next);
        }
        row
    };
    let pairs = dots.iter().flat_map(|a| dots.iter().map(move |b| (a, b)));
    let pairs =
        pairs.filter(|(a, b)| STEPS.contains(&(a.centre() - b.centre()).norm()) && are_alike(a, b));
    let rows = pairs.map(|(a, b)| (row_from(a, b), a));
    // A ring of dots goes round for ever.
    let (row, first) = rows
        .filter(|(row, _)| (FEWEST_DOTS..=dots.len()).contains(&row.len()))
        .max_by_key(|(row, _)| row.len())?;

    let mut steps: Vec<f32> = row.windows(2).map(|pair| (pair[1] - pair[0]).norm()).collect();
    steps.sort_by(f32::total_cmp);
    let step = steps[steps.len() / 2];
    let even = steps.iter().filter(|other| (*other - step).abs() < 2.5).count() as f32;
    let is_off = |dot: &&Rect| distance_to_path(dot.centre(), &row) > 0.5 * step;
    let others = dots.iter().filter(|dot| are_alike(dot, first)).filter(is_off).count();
    let evidence = (scene.drawn(&row).and(Dots, 1.0))
        .and(Pattern, even.ln())
        .and(Stray, 2.0 * (1.0 - even / steps.len() as f32))
        // Letters, borders and textures have more of the same around them.
        .and(Twins, (others as f32 / row.len() as f32).min(2.0));
    Some(Source::showing(
        Shown::Drag { path: outline(&row), odds: 0.0, unseen: [2.0 * step; 2] },
        evidence,
    ))
}
