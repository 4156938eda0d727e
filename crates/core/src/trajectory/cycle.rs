//! The hint's loop: its period, its phase, and which way it runs.
//!
//! Every period, phase and shape of a loop is weighed against the frames, in both directions.

use super::phases::{BINS, SHAPES, Shape};
use wide::f32x8;

const MAX_RATES: usize = 130;
/// A log prior below which a loop is not worth weighing.
const UNLIKELY: f32 = -3.0;
/// A loop this far below the best, in log likelihood, adds nothing to their sum.
const NEGLIGIBLE: f32 = 8.0;
const LONGEST_PERIOD_S: f32 = 12.0;

/// The pointer in one frame.
#[derive(Clone, Copy)]
pub struct Sample {
    pub t_s: f32,
    /// How far along its track, from 0 to 1. `None` where it was not seen.
    pub progress: Option<f32>,
    /// Above zero if it is smaller than usual, as hands are while they press.
    pub pressed: f32,
}

pub struct Cycle {
    /// The log odds that the gesture runs from progress 0 to progress 1.
    pub forward_odds: f32,
    /// The log odds that the samples come from a loop, and not from anywhere along the track.
    pub evidence: f32,
    /// The best fit if it does, and if it does not.
    pub fits: [Fit; 2],
}

#[derive(Clone, Copy)]
pub struct Fit {
    pub period_s: f32,
    offset: f32,
    shape: Shape,
}

impl Fit {
    /// Seconds since the loop last began.
    pub fn loop_time(&self, t_s: f32) -> f32 {
        (t_s / self.period_s + self.offset).rem_euclid(1.0) * self.period_s
    }

    pub fn swings(&self) -> bool {
        self.shape.returns
    }

    pub fn is_on_the_way_back(&self, t_s: f32) -> bool {
        self.shape.returns
            && self.loop_time(t_s) / self.period_s > self.shape.arrival() + self.shape.rest
    }
}

/// A period, and where each sample's likelihoods start in the table under it.
struct Rate {
    period_s: f32,
    log_period: f32,
    starts: Vec<usize>,
}

fn log_normal(log_value: f32, typical: f32, spread: f32) -> f32 {
    -0.5 * ((log_value - typical.ln()) / spread).powi(2)
}

pub fn fit(samples: &[Sample], min_period_s: f32) -> Cycle {
    let span = samples.last().map_or(0.0, |last| last.t_s - samples[0].t_s).max(1.0);
    let (slowest, fastest) = (1.0 / LONGEST_PERIOD_S, 1.0 / min_period_s);
    // Fine enough that the last frame's phase moves by about three bins from one rate to the next.
    let count = (((fastest - slowest) * span * 12.0) as usize).clamp(8, MAX_RATES);
    let rate = |n: usize| {
        let rate = slowest + (fastest - slowest) * n as f32 / count as f32;
        let bin = |sample: &Sample| (sample.t_s * rate * BINS as f32) as usize % BINS;
        let start = |(n, sample)| 2 * BINS * n + bin(sample);
        Rate {
            period_s: 1.0 / rate,
            log_period: -rate.ln(),
            starts: samples.iter().enumerate().map(start).collect(),
        }
    };
    let rates: Vec<Rate> = (0..count).map(rate).collect();
    let [forward, backward] = [false, true].map(|reversed| weigh(samples, &rates, reversed));
    let seen = samples.iter().filter(|sample| sample.progress.is_some()).count() as f32;
    let by_chance =
        [seen, samples.len() as f32 - seen].map(|n| n * (n.max(0.5) / samples.len() as f32).ln());
    Cycle {
        evidence: forward.0.max(backward.0) - by_chance[0] - by_chance[1],
        forward_odds: forward.0 - backward.0,
        fits: [forward.1, backward.1],
    }
}

/// The log of the mean likelihood of all loops in one direction, and the best of them.
fn weigh(samples: &[Sample], rates: &[Rate], reversed: bool) -> (f32, Fit) {
    let mut fit = Fit { period_s: 1.0, offset: 0.0, shape: SHAPES[0].0 };
    let (mut best, mut sum, mut all_priors) = (f32::MIN, f32x8::ZERO, 0.0f32);
    // Two turns of the loop for each sample, so that any shift of it is a plain slice.
    let mut table = vec![0.0f32; 2 * BINS * samples.len()];
    for alike in SHAPES.chunk_by(|a, b| a.0.travel == b.0.travel) {
        let log_travel = alike[0].0.travel.ln();
        let prior = |&Rate { log_period, .. }: &Rate| {
            log_normal(log_period, 2.0, 0.8)
                + log_normal(log_travel + log_period, 0.8, 0.6)
                + log_period
        };
        let likely: Vec<(&Rate, f32)> = rates
            .iter()
            .map(|rate| (rate, prior(rate)))
            .filter(|(_, prior)| *prior >= UNLIKELY)
            .collect();
        all_priors +=
            likely.iter().map(|(_, prior)| prior.exp()).sum::<f32>() * (BINS * alike.len()) as f32;
        for (shape, moments) in alike {
            for (turns, sample) in table.as_chunks_mut::<{ 2 * BINS }>().0.iter_mut().zip(samples) {
                let progress = sample.progress.map(|p| if reversed { 1.0 - p } else { p });
                for (entry, moment) in turns.iter_mut().zip(moments) {
                    *entry = moment.log_likelihood(progress, sample.pressed);
                }
                turns.copy_within(..BINS, BINS);
            }
            for &(rate, prior) in &likely {
                let scores = scores(&table, &rate.starts, prior);
                let top = scores.into_iter().fold(scores[0], f32x8::fast_max);
                if top.simd_gt(f32x8::splat(best)).any() {
                    let shifts = scores.iter().flat_map(|eight| eight.to_array()).enumerate();
                    let (shift, score) =
                        shifts.fold((0, best), |a, b| if b.1 > a.1 { b } else { a });
                    (sum, best) = (sum * (best - score).exp(), score);
                    fit = Fit {
                        period_s: rate.period_s,
                        offset: shift as f32 / BINS as f32,
                        shape: *shape,
                    };
                }
                let bar = f32x8::splat(best - NEGLIGIBLE);
                if top.simd_gt(bar).any() {
                    for eight in scores.into_iter().filter(|eight| eight.simd_gt(bar).any()) {
                        sum += eight.simd_gt(bar) & (eight - best).exp();
                    }
                }
            }
        }
    }
    (best + (sum.reduce_add() / all_priors).ln(), fit)
}

/// The log likelihood of each shift of a loop.
fn scores(table: &[f32], starts: &[usize], prior: f32) -> [f32x8; BINS / 8] {
    let mut scores = [f32x8::splat(prior); BINS / 8];
    for &start in starts {
        for (score, add) in scores.iter_mut().zip(table[start..start + BINS].as_chunks::<8>().0) {
            *score += f32x8::from_array(*add);
        }
    }
    scores
}

/// What one frame and the next say for running forward, as log odds: a loop advances in several
/// small steps, and goes back in one jump or after an absence.
pub fn vote(before: Option<f32>, after: Option<f32>) -> f32 {
    match (before, after) {
        (Some(a), Some(b)) if (0.05..0.6).contains(&(b - a).abs()) => 0.5 * (b - a).signum(),
        (None, Some(first)) => 1.0 - 2.0 * first,
        (Some(last), None) => 2.0 * last - 1.0,
        _ => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIMES: [f32; 13] = [0.0, 0.4, 1.3, 1.7, 2.9, 3.2, 4.1, 4.6, 5.7, 6.0, 6.9, 7.5, 8.3];

    fn watch(period_s: f32, hand: impl Fn(f32) -> (Option<f32>, f32)) -> Cycle {
        let sample = |t_s: f32| {
            let (progress, pressed) = hand((t_s / period_s + 0.3).fract());
            Sample { t_s, progress, pressed }
        };
        fit(&TIMES.map(sample), 0.55)
    }

    #[test]
    fn sparse_frames_give_the_period_and_the_direction() {
        let glide = |phase: f32| (phase < 0.8).then(|| ((phase - 0.1) / 0.55).clamp(0.0, 1.0));
        let cycle = watch(1.9, |phase| (glide(phase), 0.0));
        assert!(cycle.forward_odds > 2.0, "{}", cycle.forward_odds);
        assert!((cycle.fits[0].period_s - 1.9).abs() < 0.1);
        assert!(watch(1.9, |phase| (glide(phase).map(|p| 1.0 - p), 0.0)).forward_odds < -2.0);
    }

    #[test]
    fn a_swinging_hand_has_a_direction_only_if_it_shrinks_one_way() {
        let swing = |phase: f32| Some(1.0 - (2.0 * phase - 1.0).abs());
        assert!(watch(2.1, |phase| (swing(phase), 0.0)).forward_odds.abs() < 1.0);
        let pressing = |phase: f32| (swing(phase), if phase < 0.5 { -0.5 } else { 0.5 });
        assert!(watch(2.1, pressing).forward_odds < -2.0);
    }

    #[test]
    fn order_alone_gives_a_direction() {
        let seen =
            [Some(0.0), Some(0.4), Some(0.9), None, Some(0.1), Some(0.6), Some(1.0), Some(0.0)];
        let odds_from_order = |seen: &[_]| seen.windows(2).map(|p| vote(p[0], p[1])).sum::<f32>();
        assert!(odds_from_order(&seen) > 2.0);
        assert!(odds_from_order(&seen.map(|p| p.map(|p| 1.0 - p))) < -2.0);
    }
}
