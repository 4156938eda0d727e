//! The paper's candidates: copies of the track, and widget pairs that go first for a long one.

use super::{Candidate, candidate::between, explanations::Stage, widget};
use crate::{
    evidence::{Evidence, likeliest},
    frame::{Point, direction},
    trajectory::Shown,
};

const EXTENSION: f32 = 0.3;
const PERTURBATION: f32 = 0.07;
/// The weight of the direction that the frames speak against.
const REVERSED: f32 = 0.3;

/// For the source's likeliest drag, each with a weight that only gives their order.
pub fn candidates(stage: &Stage) -> Vec<(Candidate, f32)> {
    let drags =
        stage.source.readings.iter().filter(|(shown, _)| matches!(shown, Shown::Drag { .. }));
    let best = likeliest(drags, 1, |(_, evidence)| stage.weights.log_odds(evidence));
    let both_ways = |(shown, _): &(Shown, Evidence)| {
        let reversed: Vec<Point> = shown.path().iter().rev().copied().collect();
        [swipes(stage, shown.path(), 1.0), swipes(stage, &reversed, REVERSED)].concat()
    };
    best.into_iter().flat_map(both_ways).collect()
}

fn swipes(stage: &Stage, path: &[Point], share: f32) -> Vec<(Candidate, f32)> {
    let (config, side) = (stage.config, stage.side());
    let (start, end) = (path[0], path[path.len() - 1]);
    let more = (end - start) * EXTENSION;
    let (onward, stay) = (direction(more) * PERTURBATION * side, Point::zeros());
    let across = Point::new(-onward.y, onward.x);
    let copies = [
        ([stay, stay], 0.6, "direct"),
        ([stay, more], 0.27, "extended"),
        ([-more, stay], 0.24, "extended"),
        ([-more, more], 0.18, "extended"),
        ([across, across], 0.1, "perturbed"),
        ([-across, -across], 0.1, "perturbed"),
    ];
    let copies =
        copies.into_iter().filter(|_| config.direct).map(|([first, last], weight, source)| {
            (between(path, [start + first, end + last]), weight, source)
        });
    let best = if widget::is_long(path, &stage.screen, config) { 0.9 } else { 0.36 };
    let pairs = widget::pairs(stage.widgets, (start, end), config.lambda, config.candidates);
    let pairs = pairs.into_iter().zip(0..).map(|(pair, rank)| {
        (vec![pair.from.centre(), pair.to.centre()], best * 0.9f32.powi(rank), "widget")
    });
    let weighed = |(path, weight, source)| {
        (Candidate::new(path, Evidence::default(), source, side), share * weight)
    };
    copies.chain(pairs).map(weighed).collect()
}
