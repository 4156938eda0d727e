//! The hint's loop: its period, its phase, and which way it runs.
//!
//! A loop is: wait at the start, travel, wait at the end, then vanish or travel back. Every period,
//! phase and share of those parts is weighed against the frames, in both directions.

const BINS: usize = 40;
const MAX_RATES: usize = 260;
/// A log prior below which a loop is not worth weighing.
const UNLIKELY: f32 = -3.0;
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

/// Shares of the period.
#[derive(Clone, Copy)]
struct Shape {
    wait: f32,
    travel: f32,
    rest: f32,
    returns: bool,
}

impl Shape {
    fn all() -> Vec<Self> {
        let mut shapes = Vec::new();
        for travel in [0.1, 0.2, 0.35, 0.5, 0.7, 0.9] {
            for wait in [0.03, 0.15, 0.3] {
                for rest in [0.03, 0.15, 0.3, 0.5] {
                    let left = 1.0 - wait - travel - rest;
                    if left > -0.06 {
                        shapes.push(Self { wait, travel, rest, returns: false });
                    }
                    // A hand goes back no slower than it came.
                    if (0.1..=travel + 0.06).contains(&left) {
                        shapes.push(Self { wait, travel, rest, returns: true });
                    }
                }
            }
        }
        shapes
    }

    fn arrival(&self) -> f32 {
        self.wait + self.travel
    }

    fn moment(&self, phase: f32) -> Moment {
        let leaving = self.arrival() + self.rest;
        let eased = |share: f32| (share + share * share * (3.0 - 2.0 * share)) / 2.0;
        let (expected, spread, missed, pressing) = if phase < self.wait {
            (0.0, 0.05, 0.2, 0.0)
        } else if phase < self.arrival() {
            (eased((phase - self.wait) / self.travel), 0.12, 0.08, 1.0)
        } else if phase < leaving {
            (1.0, 0.05, 0.2, 0.0)
        } else if self.returns {
            (1.0 - eased((phase - leaving) / (1.0 - leaving)), 0.12, 0.15, -1.0)
        } else {
            return Moment { floor: 0.02f32.ln(), peak: f32::MIN, ..Moment::default() };
        };
        let seen = 1.0 - missed;
        let (floor, peak) = (f32::ln(0.05 * seen), f32::ln(seen * (0.38 / spread + 0.05)));
        Moment {
            expected,
            sharpness: 0.5 / (spread * spread),
            peak,
            floor,
            absent: f32::ln(missed),
            pressing,
        }
    }
}

/// What a loop expects at one phase. Likelihoods are logs.
#[derive(Clone, Copy, Default)]
struct Moment {
    expected: f32,
    sharpness: f32,
    /// Of a sighting at the expected place, of one far from it, and of none.
    peak: f32,
    floor: f32,
    absent: f32,
    /// 1 while the pointer should press, and -1 while it should not.
    pressing: f32,
}

impl Moment {
    fn log_likelihood(&self, progress: Option<f32>, pressed: f32) -> f32 {
        progress.map_or(self.absent, |progress| {
            let near = self.peak - self.sharpness * (progress - self.expected).powi(2);
            near.max(self.floor) + self.pressing * pressed
        })
    }
}

fn log_normal(log_value: f32, typical: f32, spread: f32) -> f32 {
    -0.5 * ((log_value - typical.ln()) / spread).powi(2)
}

pub fn fit(samples: &[Sample], min_period_s: f32) -> Cycle {
    let span = samples.last().map_or(0.0, |last| last.t_s - samples[0].t_s).max(1.0);
    let (slowest, fastest) = (1.0 / LONGEST_PERIOD_S, 1.0 / min_period_s);
    // Fine enough that the last frame's phase moves by about a bin from one rate to the next.
    let count = (((fastest - slowest) * span * 24.0) as usize).clamp(8, MAX_RATES);
    let rates: Vec<(f32, Vec<usize>)> = (0..count)
        .map(|n| slowest + (fastest - slowest) * n as f32 / count as f32)
        .map(|rate| {
            let bin =
                |sample: &Sample| ((sample.t_s * rate).rem_euclid(1.0) * BINS as f32) as usize;
            (rate, samples.iter().map(bin).collect())
        })
        .collect();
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
fn weigh(samples: &[Sample], rates: &[(f32, Vec<usize>)], reversed: bool) -> (f32, Fit) {
    let shapes = Shape::all();
    let log_periods: Vec<f32> = rates.iter().map(|(rate, _)| -rate.ln()).collect();
    let mut fit = Fit { period_s: 1.0, offset: 0.0, shape: shapes[0] };
    let (mut best, mut sum, mut all_priors) = (f32::MIN, 0.0f32, 0.0f32);
    for shape in shapes {
        let moments: [Moment; BINS] =
            std::array::from_fn(|bin| shape.moment((bin as f32 + 0.5) / BINS as f32));
        // Two turns of the loop, so that any shift of it is a plain slice.
        let table = |sample: &Sample| {
            let progress = sample.progress.map(|p| if reversed { 1.0 - p } else { p });
            let turn = moments.map(|moment| moment.log_likelihood(progress, sample.pressed));
            [turn, turn]
        };
        let tables: Vec<_> = samples.iter().map(table).collect();
        let log_travel = shape.travel.ln();
        for ((rate, bins), log_period) in rates.iter().zip(&log_periods) {
            let period_s = 1.0 / rate;
            let prior = log_normal(*log_period, 2.0, 0.8)
                + log_normal(log_travel + log_period, 0.8, 0.6)
                + log_period;
            if prior < UNLIKELY {
                continue;
            }
            all_priors += prior.exp() * BINS as f32;
            let mut scores = [prior; BINS];
            for (table, &bin) in tables.iter().zip(bins) {
                scores.iter_mut().zip(&table.as_flattened()[bin..]).for_each(|(s, add)| *s += add);
            }
            if !scores.iter().fold(false, |any, &score| any | (score > best - 8.0)) {
                continue;
            }
            for (shift, &score) in scores.iter().enumerate() {
                if score > best {
                    sum *= (best - score).exp();
                    best = score;
                    fit = Fit { period_s, offset: shift as f32 / BINS as f32, shape };
                }
                if score > best - 8.0 {
                    sum += (score - best).exp();
                }
            }
        }
    }
    (best + (sum / all_priors).ln(), fit)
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
