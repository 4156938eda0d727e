//! A labelled case, with its measurements in place of its frames.

use crate::eval::{Stroke, Truth, Verdict};
use slidescout_core::{
    config::Config,
    evidence::{Choice, Evidence, Feature, Labelled, logit},
    gesture::{Gesture, Readings},
    indicator::Observation,
    inference::measure_all,
    trajectory::{Shown, Source},
};

pub struct Measured {
    pub truth: Truth,
    pub readings: Readings,
}

impl Measured {
    pub fn new(truth: Truth, frames: &[Observation], config: &Config) -> Option<Self> {
        Some(Self { truth, readings: measure_all(frames, config)? })
    }

    fn is_right(&self, gesture: &Gesture) -> bool {
        self.truth.accepts(&Stroke::from(gesture))
    }

    /// With the strokes that the config's weights find likely enough to propose.
    pub fn labelled(&self, config: &Config) -> Labelled {
        let (readings, has_hint) = (&self.readings, !self.truth.answers.is_empty());
        let thing = |source: &Source| {
            let reading = |(shown, evidence): &(Shown, Evidence)| {
                let strokes = readings.candidates(source, shown, config).into_iter().map(|one| {
                    Choice::last(one.evidence, self.is_right(&readings.gesture(&one, 0.0, config)))
                });
                Choice::among(*evidence, strokes.collect())
            };
            Choice::among(
                source.evidence,
                source.readings.iter().filter(|_| has_hint).map(reading).collect(),
            )
        };
        Labelled { has_hint, things: readings.sources.iter().map(thing).collect() }
    }

    /// Each ranked gesture as a case of its own, from which to fit the score.
    pub fn tries(&self, uncalibrated: &Config) -> Vec<Labelled> {
        let labelled = |gesture: &Gesture| {
            let evidence = Evidence::of(Feature::ScoreBias, 1.0)
                .and(Feature::ScoreSlope, logit(gesture.score));
            let things = vec![Choice::last(evidence, true)];
            Labelled { has_hint: self.is_right(gesture), things }
        };
        self.readings.ranked(uncalibrated).iter().map(labelled).collect()
    }

    /// Under the first config, and under each of the others.
    pub fn verdict(&self, configs: &[Config]) -> Verdict {
        let strokes = |config| self.readings.ranked(config).iter().map(Stroke::from).collect();
        Verdict::new(self.truth.clone(), configs.iter().map(strokes).collect())
    }
}
