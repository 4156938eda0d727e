//! Choosing the ten. Each candidate is also an explanation of what the game wants, with a weight.
//! Each try is the candidate likeliest to work, given that the tries before it failed.

use super::{Candidate, Wanted};
use crate::frame::{Point, direction, distance_to_path};

const MAX_WEIGHED: usize = 90;
/// Of games whose hint bends, the share that only care where the stroke ends.
const ANY_ROUTE: f32 = 0.3;
const STRICT: f32 = 0.3;

/// Near 1 well within `reach`, and near 0 well outside it.
fn within(distance: f32, reach: f32) -> f32 {
    1.0 / (1.0 + (distance / reach).powi(6))
}

/// As [`within`], but some games are stricter than their art.
fn hits(distance: f32, reach: f32) -> f32 {
    (1.0 - STRICT) * within(distance, reach) + STRICT * within(distance, 0.45 * reach)
}

fn ends(path: &[Point]) -> [Point; 2] {
    [path[0], path[path.len() - 1]]
}

/// The chance that `tried` works if `truth` is the right explanation.
fn works(tried: &[Point], truth: &Candidate, side: f32) -> f32 {
    if (tried.len() == 1) != (truth.path.len() == 1) {
        return 0.0;
    }
    let ([from, to], [start, end]) = (ends(tried), ends(&truth.path));
    match truth.wanted {
        Wanted::Places([start_reach, end_reach]) => {
            let arrives =
                hits((from - start).norm(), start_reach) * hits((to - end).norm(), end_reach);
            if truth.path.len() <= 2 || arrives < 0.01 {
                return arrives;
            }
            let bends = &truth.path[1..truth.path.len() - 1];
            let astray =
                bends.iter().map(|&bend| distance_to_path(bend, tried)).fold(0.0, f32::max);
            arrives * (ANY_ROUTE + (1.0 - ANY_ROUTE) * within(astray, 0.06 * side))
        }
        Wanted::Way { start_reach, least_length } => {
            within((from - start).norm(), start_reach)
                * within((direction(to - from) - direction(end - start)).norm(), 0.55)
                * within(least_length, (to - from).norm().max(1.0))
        }
    }
}

/// Takes candidates with their chances, the likeliest first. Gives them in the order to try them,
/// each with the chance that it works. `admit` may refuse one, and the list ends at `count`.
pub fn choose(
    all: &[(Candidate, f32)],
    count: usize,
    side: f32,
    mut admit: impl FnMut(&Candidate, f32) -> bool,
) {
    let (candidates, weights): (Vec<&Candidate>, Vec<f32>) =
        all.iter().take(MAX_WEIGHED.max(4 * count)).map(|(one, chance)| (one, *chance)).unzip();
    let table: Vec<Vec<f32>> = (candidates.iter())
        .map(|tried| candidates.iter().map(|truth| works(&tried.path, truth, side)).collect())
        .collect();
    let chance = |tried: usize, weights: &[f32]| -> f32 {
        table[tried].iter().zip(weights).map(|(works, weight)| works * weight).sum()
    };
    let (mut left, mut untried) = (weights.clone(), (0..candidates.len()).collect::<Vec<_>>());
    let (mut taken, mut ceiling) = (0, 1.0f32);
    while taken < count && !untried.is_empty() {
        // Of two that are as likely to work, the one that is itself the better explanation.
        let gain = |tried: usize| chance(tried, &left) + 0.1 * left[tried];
        let mut gains: Vec<(f32, usize)> = untried.iter().map(|&n| (gain(n), n)).collect();
        gains.sort_by(|a, b| a.0.total_cmp(&b.0));
        untried = gains.into_iter().map(|(_, n)| n).collect();
        while let Some(best) = untried.pop() {
            let score = ceiling.min(chance(best, &weights));
            if admit(candidates[best], score) {
                left.iter_mut().zip(&table[best]).for_each(|(left, works)| *left *= 1.0 - works);
                (taken, ceiling) = (taken + 1, score);
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_different_explanation_comes_before_a_heavier_near_copy() {
        let drag = |end: f32, chance, source| {
            let path = vec![Point::zeros(), Point::new(end, 0.0)];
            (Candidate::new(path, Default::default(), source, 288.0), chance)
        };
        let all =
            [drag(100.0, 0.45, "best"), drag(108.0, 0.35, "copy"), drag(-100.0, 0.2, "other")];
        let mut order = Vec::new();
        choose(&all, 2, 288.0, |candidate, score| {
            order.push((candidate.source, (score * 10.0).round()));
            true
        });
        assert_eq!(order, [("best", 8.0), ("other", 2.0)]);
    }
}
