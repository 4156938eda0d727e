//! Fitting inference's weights to labelled cases, and scoring each game by weights that never saw it.

mod measured;
mod optimiser;

pub use measured::Measured;

use crate::eval::{Entry, Evaluation, Truth};
use optimiser::Objective;
use rayon::prelude::*;
use slidescout_core::{
    config::Config,
    error::Result,
    evidence::{Evidence, FEATURES, Feature, Labelled, Values, Weights},
};
use slidescout_models::{Models, Observer};
use std::collections::{BTreeMap, BTreeSet};

pub const FOLDS: usize = 5;
/// A game's cases are alike, so together they count as this many.
const CASES_PER_GAME: f32 = 6.0;
/// A sidecar meets far more screens with no hint than any set has.
const WEIGHT_OF_NO_HINT: f32 = 2.0;

/// `None` if it has no answers yet.
pub fn measure(entry: &Entry, models: &Models, config: &Config) -> Result<Option<Measured>> {
    let Some((truth, frames)) = Truth::read(entry)? else { return Ok(None) };
    let frames = Observer::new(models, config).observe_all(frames);
    Ok(Measured::new(truth, &frames, config))
}

/// The groups of features that can be left out.
pub fn groups() -> Vec<&'static str> {
    let mut groups: Vec<_> = FEATURES.iter().map(|about| about.group).collect();
    groups.dedup();
    groups.retain(|group| *group != "score");
    groups
}

pub struct Fitter<'a> {
    config: &'a Config,
    prior: Weights,
    /// Each with how much it counts.
    cases: Vec<(&'a Measured, Labelled, f32)>,
}

impl<'a> Fitter<'a> {
    /// Each set counts the same, and so does each game in it. Weights that the cases say little
    /// about stay near `prior`.
    pub fn new(sets: &[&'a [Measured]], prior: Weights, config: &'a Config) -> Self {
        let games = |set: &&[Measured]| {
            set.iter().map(|case| &case.truth.game).collect::<BTreeSet<_>>().len()
        };
        let usual = sets.iter().map(games).sum::<usize>() as f32 / sets.len() as f32;
        let mut cases = Vec::new();
        for set in sets {
            let kind = |case: &'a Measured| (&case.truth.game, case.truth.answers.is_empty());
            let mut counts = BTreeMap::new();
            set.iter().for_each(|case| *counts.entry(kind(case)).or_insert(0.0) += 1.0);
            let per_game = CASES_PER_GAME * usual / games(set) as f32;
            cases.par_extend(set.par_iter().map(|case| {
                let stress = if case.truth.answers.is_empty() { WEIGHT_OF_NO_HINT } else { 1.0 };
                (case, case.labelled(config), stress * per_game / counts[&kind(case)])
            }));
        }
        Self { config, prior, cases }
    }

    /// On all the cases.
    pub fn weights(&self) -> Weights {
        self.calibrated(self.fitted(|_| true, None))
    }

    /// Scores each case of each set with weights fitted without its game. The other methods are
    /// the config's own weights, and then a fit without each of the groups `left_out`.
    pub fn cross_validate(
        &self,
        sets: &[&[Measured]],
        calibration: Weights,
        left_out: &[&str],
    ) -> Vec<Evaluation> {
        let games: BTreeSet<&str> =
            self.cases.iter().map(|(case, ..)| case.truth.game.as_str()).collect();
        let folds: BTreeMap<&str, usize> = games.into_iter().zip((0..FOLDS).cycle()).collect();
        let fold_of = |case: &Measured| folds.get(case.truth.game.as_str()).copied().unwrap_or(0);
        let configs = |fold: usize| -> Vec<Config> {
            let config = |group: Option<&str>| {
                let mut weights = self.fitted(|case| fold_of(case) != fold, group);
                SCORE.iter().for_each(|&n| weights.0[n as usize] = calibration.0[n as usize]);
                self.config.with_weights(weights)
            };
            let ablated = left_out.iter().map(|group| config(Some(group)));
            [config(None), self.config.clone()].into_iter().chain(ablated).collect()
        };
        let configs: Vec<Vec<Config>> = (0..FOLDS).map(configs).collect();
        let scored = |set: &&[Measured]| Evaluation {
            verdicts: set.par_iter().map(|case| case.verdict(&configs[fold_of(case)])).collect(),
            ..Evaluation::default()
        };
        sets.iter().map(scored).collect()
    }

    fn fitted(&self, is_used: impl Fn(&Measured) -> bool, left_out: Option<&str>) -> Weights {
        let used = self.cases.iter().filter(|(case, ..)| is_used(case));
        let cases: Vec<_> = used.map(|(_, labelled, share)| (labelled, *share)).collect();
        let free = Values::from_fn(|n, _| f32::from(left_out != Some(FEATURES[n].group)));
        let start = Weights(self.prior.0.component_mul(&free));
        Objective { cases: &cases, prior: self.prior, free }.best_from(start)
    }

    /// With the two weights that make a score the share of such gestures that were right.
    fn calibrated(&self, mut weights: Weights) -> Weights {
        let plain = Evidence::of(Feature::ScoreSlope, 1.0).0;
        SCORE.iter().for_each(|&n| weights.0[n as usize] = plain[n as usize]);
        let config = self.config.with_weights(weights);
        let tries: Vec<_> =
            self.cases.par_iter().map(|(case, _, share)| (case.tries(&config), *share)).collect();
        let cases: Vec<_> =
            tries.iter().flat_map(|(tries, share)| tries.iter().map(|one| (one, *share))).collect();
        let free = Evidence::of(Feature::ScoreBias, 1.0).0 + plain;
        Objective { cases: &cases, prior: weights, free }.best_from(weights)
    }
}

const SCORE: [Feature; 2] = [Feature::ScoreBias, Feature::ScoreSlope];
