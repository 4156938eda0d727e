//! One list of gestures from all the readings of a screen, with no near-duplicates.

use super::{
    Candidate, Gesture, GestureKind, explanations::Stage, greedy_ranking, grip::grip, paper,
    salient_objects::SalientObject,
};
use crate::{
    config::{Config, Ranking},
    evidence::{Weights, likeliest},
    frame::{Frame, KeepOut, Point, Rect, path_length},
    trajectory::{Shown, Source},
};

/// A source or a reading with less chance would never reach the ten.
pub const LEAST_CHANCE: f32 = 0.003;

/// All that was measured of a screen.
pub struct Readings {
    /// The latest frame, with the background for its picture.
    pub screen: Frame,
    pub sources: Vec<Source>,
    /// The host's, and our own proposals.
    pub widgets: Vec<Rect>,
    pub objects: Vec<SalientObject>,
}

impl Readings {
    /// For each source.
    pub fn chances(&self, weights: &Weights) -> Vec<f32> {
        weights.chances(self.sources.iter().map(|source| &source.evidence))
    }

    /// The strokes that one reading of a source may mean, the likeliest first.
    pub fn candidates(&self, source: &Source, shown: &Shown, config: &Config) -> Vec<Candidate> {
        self.stage(source, config).candidates(shown)
    }

    /// Empty if the screen is not likely enough to show a hint.
    pub fn ranked(&self, config: &Config) -> Vec<Gesture> {
        let (chances, weights) = (self.chances(&config.weights), &config.weights);
        let (is_papers, count) =
            (config.gesture.ranking == Ranking::Paper, config.gesture.candidates);
        let shown: f32 = chances.iter().sum();
        if shown < config.gesture.min_chance {
            return Vec::new();
        }
        let is_worth_it = |chance: f32| chance >= LEAST_CHANCE;
        let mut all = Vec::new();
        let chances = hedged(&chances).into_iter().map(|share| share * shown);
        for (source, chance) in self.sources.iter().zip(chances).filter(|one| is_worth_it(one.1)) {
            if is_papers {
                let weighed = paper::candidates(&self.stage(source, config)).into_iter();
                all.extend(weighed.map(|(candidate, weight)| (candidate, weight * chance)));
                continue;
            }
            let shares =
                hedged(&weights.shares(source.readings.iter().map(|(_, evidence)| evidence)));
            let readings = source.readings.iter().zip(shares.iter().map(|share| share * chance));
            for ((shown, _), chance) in readings.filter(|one| is_worth_it(one.1)) {
                let candidates = self.candidates(source, shown, config);
                let shares = weights.shares(candidates.iter().map(|candidate| &candidate.evidence));
                all.extend(candidates.into_iter().zip(shares.iter().map(|share| share * chance)));
            }
        }
        let all = likeliest(all, usize::MAX, |(_, chance)| *chance);

        let tolerance = config.gesture.distinct * self.screen.view.extent().min();
        let (keep_out, mut ranked) = (KeepOut::on(self.screen.size, config), Vec::<Gesture>::new());
        let mut admit = |candidate: &Candidate, score: f32| {
            let gesture = self.gesture(candidate, score, config);
            let is_taken = ranked.len() < count
                && !ranked.iter().any(|known| known.is_near(&gesture, tolerance))
                && !keep_out.is_entered_by(&gesture.path());
            ranked.extend(is_taken.then_some(gesture));
            is_taken
        };
        if is_papers {
            all.iter().for_each(|(candidate, weight)| _ = admit(candidate, *weight));
        } else {
            let scored = |candidate: &Candidate, chance| admit(candidate, weights.score(chance));
            greedy_ranking::choose(&all, count, self.side(), scored);
        }
        ranked
    }

    fn side(&self) -> f32 {
        self.screen.working_size().shorter_side()
    }

    fn stage<'a>(&'a self, source: &'a Source, config: &'a Config) -> Stage<'a> {
        let from_host = &self.screen.widgets;
        Stage {
            config: &config.gesture,
            weights: &config.weights,
            background: &self.screen.picture,
            widgets: if from_host.is_empty() || self.widgets.is_empty() {
                &self.widgets
            } else {
                from_host
            },
            objects: &self.objects,
            screen: self.screen.working_size().area(),
            source,
        }
    }

    pub fn gesture(&self, candidate: &Candidate, score: f32, config: &Config) -> Gesture {
        let (config, mut path): (_, Vec<Point>) = (&config.gesture, candidate.path.clone());
        let (start, length) =
            (grip(&self.screen.picture, &self.widgets, path[0]), path_length(&path));
        // A short stroke keeps its start, as moving that would turn it.
        if (start - path[0]).norm() < 0.2 * length && config.ranking == Ranking::Chance {
            path[0] = start;
        }
        let stretch = (length / (0.5 * self.side())).clamp(1.0, 2.0);
        let (kind, duration_ms, rest_ms) = match path.len() {
            1 => (GestureKind::Tap, 0, 0),
            _ => (GestureKind::Swipe, (config.duration_ms as f32 * stretch) as u32, config.rest_ms),
        };
        Gesture {
            kind,
            points: path.iter().map(|point| self.screen.pixel_at(*point)).collect(),
            hold_ms: config.hold_ms,
            duration_ms,
            rest_ms,
            score: (score.min(1.0) * 1000.0).round() / 1000.0,
            source: candidate.source,
        }
    }
}

/// Shares of 1 that lie closer together than `chances` do. Measurements overlap, so their sum is
/// too sure of its choice, and the runners-up deserve a try.
fn hedged(chances: &[f32]) -> Vec<f32> {
    let total = chances.iter().map(|chance| chance.sqrt()).sum::<f32>().max(f32::MIN_POSITIVE);
    chances.iter().map(|chance| chance.sqrt() / total).collect()
}
