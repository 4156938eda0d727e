//! The one model behind every choice of inference: measurements, times weights, are log odds.
//!
//! The things on a screen compete with each other, and with there being no hint. Then a thing's
//! readings compete among themselves, and so do the strokes that one reading may mean.

mod features;
mod likelihood;

pub use features::{FEATURES, Feature};
pub use likelihood::{Choice, Labelled};

use nalgebra::SVector;
use serde::Deserialize;
use std::{collections::BTreeMap, fmt::Write, ops::Add};

pub type Values = SVector<f32, { FEATURES.len() }>;

#[derive(Clone, Copy, Debug)]
pub struct Evidence(pub Values);

impl Default for Evidence {
    fn default() -> Self {
        Self(Values::zeros())
    }
}

impl Evidence {
    pub fn of(feature: Feature, value: impl Into<f32>) -> Self {
        Self::default().and(feature, value)
    }

    pub fn get(&self, feature: Feature) -> f32 {
        self.0[feature as usize]
    }

    pub fn and(mut self, feature: Feature, value: impl Into<f32>) -> Self {
        self.0[feature as usize] += value.into();
        self
    }
}

impl Add for Evidence {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// The `[weights]` of a config.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "BTreeMap<String, f32>")]
pub struct Weights(pub Values);

impl From<BTreeMap<String, f32>> for Weights {
    fn from(named: BTreeMap<String, f32>) -> Self {
        Self(Values::from_fn(|n, _| named.get(FEATURES[n].name).copied().unwrap_or(0.0)))
    }
}

impl Weights {
    /// The most that a config may give one, either way.
    pub const LIMIT: f32 = 100.0;

    pub fn log_odds(&self, evidence: &Evidence) -> f32 {
        self.0.dot(&evidence.0)
    }

    /// The chance of each option, if one of them is right.
    pub fn shares<'a>(&self, options: impl Iterator<Item = &'a Evidence>) -> Vec<f32> {
        let mut odds: Vec<f32> = options.map(|option| self.log_odds(option)).collect();
        let best = odds.iter().copied().fold(f32::MIN, f32::max);
        odds.iter_mut().for_each(|value| *value = (*value - best).exp());
        let total: f32 = odds.iter().sum();
        odds.iter_mut().for_each(|value| *value /= total);
        odds
    }

    /// The chance that each thing is the hint. What is left of 1 is the chance that none is.
    pub fn chances<'a>(&self, things: impl Iterator<Item = &'a Evidence>) -> Vec<f32> {
        let none = Evidence::default();
        let mut chances = self.shares(things.map(|thing| -> &Evidence { thing }).chain([&none]));
        chances.pop();
        chances
    }

    /// Games accept more than our explanations allow for.
    pub fn score(&self, chance: f32) -> f32 {
        let evidence =
            Evidence::of(Feature::ScoreBias, 1.0).and(Feature::ScoreSlope, logit(chance));
        1.0 / (1.0 + (-self.log_odds(&evidence)).exp())
    }

    /// As a config file's section, with each one's meaning.
    pub fn to_toml(&self) -> String {
        let mut text = String::from("[weights]");
        for (n, about) in FEATURES.iter().enumerate() {
            if n == 0 || FEATURES[n - 1].group != about.group {
                let _ = writeln!(text, "\n# {}", about.group);
            }
            let setting = format!("{} = {:.2}", about.name, self.0[n]);
            let _ = writeln!(text, "{setting:20} # {}", about.meaning);
        }
        text
    }
}

pub fn logit(chance: f32) -> f32 {
    let chance = chance.clamp(1e-3, 1.0 - 1e-3);
    (chance / (1.0 - chance)).ln()
}

/// The likeliest `count`, best first.
pub fn likeliest<T>(
    items: impl IntoIterator<Item = T>,
    count: usize,
    log_odds: impl Fn(&T) -> f32,
) -> Vec<T> {
    let mut items: Vec<Option<T>> = items.into_iter().map(Some).collect();
    let mut order: Vec<(f32, usize)> = items.iter().flatten().map(log_odds).zip(0..).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    order.into_iter().take(count).filter_map(|(_, n)| items[n].take()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[test]
    fn things_share_their_chance_with_there_being_no_hint() {
        let weights = Weights(Evidence::of(Feature::Hand, 2f32.ln()).0);
        let things = [Evidence::of(Feature::Hand, 1.0), Evidence::of(Feature::Arrow, 1.0)];
        assert_eq!(weights.chances(things.iter()), [0.5, 0.25]);
        assert!(weights.chances([].iter()).is_empty());
    }

    #[test]
    fn the_weights_file_has_every_feature_and_reads_back() {
        let defaults = Config::default();
        assert!(
            include_str!("../../../../configs/weights.toml").ends_with(&defaults.weights.to_toml())
        );
        let counted = Weights(Values::from_fn(|n, _| n as f32 / 4.0));
        assert_eq!(defaults.with_toml(&counted.to_toml()).unwrap().weights.0, counted.0);
    }
}
