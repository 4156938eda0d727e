//! How a thing looks and moves. Clouds drift, and what passes by comes from the screen's edge.

use super::{SAME_PLACE, Scene, Track, shape};
use crate::{
    evidence::{Evidence, Feature::*},
    frame::Point,
    indicator::{Kind, Sighting},
};

/// Of a pointer, as a share of the screen's shorter side.
const USUAL_SIZE: f32 = 0.17;
/// Drifting for longer, in seconds, says no more.
const LONGEST_DRIFT_S: f32 = 4.0;

impl Scene<'_> {
    /// What one sighting says.
    pub(super) fn looks(&self, sighting: &Sighting) -> Evidence {
        let looks = 8.0 * sighting.score.powi(2) - 2.0;
        let kind = match sighting.kind {
            Kind::Hand | Kind::Tool => Evidence::of(Hand, 1.0).and(Looks, looks),
            Kind::Arrow => Evidence::of(Arrow, 1.0).and(Looks, looks),
            Kind::Mover => Evidence::of(Mover, 1.0),
        };
        kind.and(OddSize, (sighting.size() / (USUAL_SIZE * self.side())).ln().powi(2))
    }

    pub(super) fn manner(&self, track: &Track) -> Evidence {
        let seen = track.seen();
        let tips: Vec<Point> = track.tips().collect();
        let (a, b) = shape::ends(&tips).unwrap_or_default();
        Evidence::of(Travel, self.reach((b - a).norm()))
            .and(Drift, self.drift_s(&seen).clamp(1.0, LONGEST_DRIFT_S) - 1.0)
            .and(Edge, self.at_edge(&tips))
    }

    /// From 0 for no length, to 1 for a third of the screen or more.
    pub(super) fn reach(&self, length: f32) -> f32 {
        (3.0 * length / self.side()).min(1.0).sqrt() * 3.0 - 2.0
    }

    /// 1 if a place is at the screen's edge or among its counters, and 2 if all are.
    pub(super) fn at_edge(&self, places: &[Point]) -> f32 {
        let (screen, margin) = (self.screen(), 0.14 * self.side());
        let nearness = |place: &Point| {
            let room = place.inf(&(screen.max - place)).min().min(place.y - 0.05 * screen.max.y);
            (1.0 - room / margin).clamp(0.0, 1.0)
        };
        let all = places.iter().map(nearness);
        all.clone().fold(0.0, f32::max) + all.sum::<f32>() / places.len().max(1) as f32
    }

    /// The longest that it goes on one way, from frame to frame, with no sudden change of speed.
    fn drift_s(&self, seen: &[(usize, Sighting)]) -> f32 {
        let step = |pair: &[(usize, Sighting)]| {
            let elapsed = (self.time_of(pair[1].0) - self.time_of(pair[0].0)).max(0.02);
            ((pair[1].1.tip - pair[0].1.tip) / elapsed, elapsed)
        };
        let steps: Vec<(Point, f32)> = seen.windows(2).map(step).collect();
        let glides = steps.chunk_by(|a, b| (a.0 - b.0).norm() < 0.7 * a.0.norm().min(b.0.norm()));
        let is_a_glide = |glide: &&[(Point, f32)]| {
            glide.len() >= 2
                && glide.iter().map(|step| step.0 * step.1).sum::<Point>().norm() > SAME_PLACE
        };
        glides
            .filter(is_a_glide)
            .map(|glide| glide.iter().map(|step| step.1).sum())
            .fold(0.0, f32::max)
    }
}
