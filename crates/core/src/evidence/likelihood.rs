//! How well some weights explain labelled cases, and which way would explain them better.

use super::{Evidence, Values, Weights};

/// The chance that a label cannot be explained, as when no frame shows the hint. Without it, one
/// such case could pull a weight anywhere.
const UNEXPLAINED: f32 = 0.0003;
/// For any thing, where no stroke is right: the case can still say that there is a hint.
const MISREAD: f32 = 0.02;

pub struct Labelled {
    pub has_hint: bool,
    pub things: Vec<Choice>,
}

/// A thing, one of its readings, or one of that reading's strokes.
pub struct Choice {
    pub evidence: Evidence,
    /// Whether the game accepts it, or any stroke under it.
    is_right: bool,
    options: Vec<Choice>,
}

impl Labelled {
    /// The log of the chance of the label, and its gradient.
    pub fn log_likelihood(&self, weights: &Weights) -> (f32, Values) {
        let chances = weights.chances(self.things.iter().map(|thing| &thing.evidence));
        let can_be_read = self.things.iter().any(|thing| thing.is_right);
        let things = || self.things.iter().zip(chances.iter().copied());
        let expected: Values = things().map(|(thing, chance)| thing.evidence.0 * chance).sum();
        let (mut explained, mut gradient) = (0.0, Values::zeros());
        if self.has_hint {
            for (thing, chance) in things() {
                let (right, slope) = thing.chance_of_a_right_stroke(weights);
                let right = if can_be_read { right } else { MISREAD };
                explained += chance * right;
                gradient += ((thing.evidence.0 - expected) * right + slope) * chance;
            }
        } else {
            explained = (1.0 - chances.iter().sum::<f32>()).max(0.0);
            gradient = -expected * explained;
        }
        ((explained + UNEXPLAINED).ln(), gradient / (explained + UNEXPLAINED))
    }
}

impl Choice {
    pub fn last(evidence: Evidence, is_right: bool) -> Self {
        Self { evidence, is_right, options: Vec::new() }
    }

    pub fn among(evidence: Evidence, options: Vec<Self>) -> Self {
        let is_right = options.iter().any(|option| option.is_right);
        // Options that are all wrong stay so under any weights.
        Self { evidence, is_right, options: if is_right { options } else { Vec::new() } }
    }

    /// With its gradient.
    fn chance_of_a_right_stroke(&self, weights: &Weights) -> (f32, Values) {
        if self.options.is_empty() {
            return (self.is_right.into(), Values::zeros());
        }
        let shares = weights.shares(self.options.iter().map(|option| &option.evidence));
        let (mut right, mut slope, mut expected) = (0.0, Values::zeros(), Values::zeros());
        for (option, share) in self.options.iter().zip(shares) {
            expected += option.evidence.0 * share;
            if option.is_right {
                let (chance, own_slope) = option.chance_of_a_right_stroke(weights);
                right += share * chance;
                slope += (option.evidence.0 * chance + own_slope) * share;
            }
        }
        (right, slope - expected * right)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    #[test]
    fn the_gradient_is_the_slope_of_the_likelihood() {
        let mut rng = StdRng::seed_from_u64(1);
        let mut random = || Values::from_fn(|_, _| rng.random_range(-0.5..0.5));
        for has_hint in [true, false] {
            let mut reading = |are_right: [bool; 3]| {
                let strokes = are_right.map(|is_right| Choice::last(Evidence(random()), is_right));
                Choice::among(Evidence(random()), strokes.into())
            };
            let readings = [[true, false, true], [false; 3], [false, true, false]];
            let things = [0, 1].map(|_| Vec::from(readings.map(&mut reading)));
            let things = things.map(|readings| Choice::among(Evidence(random()), readings)).into();
            let case = Labelled { has_hint, things };
            let (weights, step) = (random(), random() * 0.02);
            let at = |weights| case.log_likelihood(&Weights(weights));
            let rise = (at(weights + step).0 - at(weights - step).0) / 2.0;
            assert!((at(weights).1.dot(&step) / rise - 1.0).abs() < 0.02, "{rise}");
        }
    }
}
