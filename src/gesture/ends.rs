//! Where a stroke may really begin or end, given where the pointer was first or last seen.

use super::{USUAL_REACH, things::Thing};
use crate::frame::{Point, bell};

/// Distances onward at which an end is tried, as shares of the screen's shorter side.
const STEPS: [f32; 7] = [0.0, 0.05, 0.11, 0.18, 0.27, 0.38, 0.52];
const MAX_SNAPS: usize = 5;
/// How much likelier an end is at a thing that stands out than at bare ground.
const PULL_OF_THINGS: f32 = 1.6;

#[derive(Clone, Copy)]
pub struct End {
    pub place: Point,
    pub reach: f32,
    pub weight: f32,
    pub source: &'static str,
}

pub struct Sighted {
    pub place: Point,
    /// The way that the path would go on, as a unit vector.
    pub onward: Point,
    /// How much farther the pointer is expected to have gone unseen.
    pub unseen: f32,
    /// How far off, in radians, `onward` may be.
    pub wobble: f32,
}

impl Sighted {
    /// The chance that the true end lies at least `distance` farther on.
    fn beyond(&self, distance: f32, side: f32) -> f32 {
        let distance = distance.max(0.0);
        let missed = (-distance / self.unseen.max(1.0)).exp();
        let stopped_short = (-distance / (0.09 * side + self.unseen)).exp();
        let far_off = (-distance / (0.25 * side + self.unseen)).exp();
        0.76 * missed + 0.16 * stopped_short + 0.08 * far_off
    }

    /// Weights add up to 1, times how well the place fits such an end.
    pub fn ends(&self, things: &[Thing], pull: f32, side: f32) -> Vec<End> {
        let bare = STEPS.iter().enumerate().map(|(n, &step)| {
            let from = if n == 0 { 0.0 } else { (STEPS[n - 1] + step) / 2.0 };
            let to = STEPS.get(n + 1).map_or(0.7, |next| (next + step) / 2.0);
            End {
                place: self.place + self.onward * step * side,
                reach: USUAL_REACH * side,
                weight: self.beyond(from * side, side) - self.beyond(to * side, side),
                source: if n == 0 { "direct" } else { "extended" },
            }
        });
        let mut snaps: Vec<End> = things.iter().map(|thing| self.snap(thing, pull, side)).collect();
        snaps.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        // Proposals nest, and one thing should not count twice.
        let mut ends: Vec<End> = Vec::new();
        for snap in snaps.into_iter().take_while(|snap| snap.weight > 0.002) {
            let is_new = ends.iter().all(|end| (end.place - snap.place).norm() > 0.8 * end.reach);
            ends.extend((is_new && ends.len() < MAX_SNAPS).then_some(snap));
        }
        ends.extend(bare);
        let total: f32 = ends.iter().map(|end| end.weight).sum();
        ends.into_iter().map(|end| End { weight: end.weight / total, ..end }).collect()
    }

    fn snap(&self, thing: &Thing, pull: f32, side: f32) -> End {
        let offset = thing.bounds.centre() - self.place;
        let (ahead, aside) = (self.onward.dot(&offset), self.onward.perp(&offset));
        let radius = thing.bounds.extent().mean() / 2.0;
        // Hands aim at the middle of a thing, but some are drawn well off it.
        let near = |distance: f32, slack: f32| {
            0.9 * bell(distance, 0.45 * radius + slack) + 0.1 * bell(distance, radius + 0.04 * side + slack)
        };
        let passed = if ahead < 0.0 {
            // It may have flown in over the thing, or away.
            near(ahead, 2.0) + 0.03 * (self.unseen / (0.05 * side)).min(1.0) * bell(ahead, 0.3 * side)
        } else {
            near(ahead, 2.0).max(self.beyond(ahead - 0.5 * radius, side) * self.share_passed(ahead, radius, side))
        };
        End {
            place: thing.bounds.centre(),
            reach: radius.clamp(0.045 * side, 0.13 * side),
            weight: PULL_OF_THINGS * pull * thing.salience * passed * near(aside, 2.0 + self.wobble * ahead.max(0.0)),
            source: "snapped",
        }
    }

    /// Of the ends that lie as far as a thing, the share that lies on it.
    fn share_passed(&self, ahead: f32, radius: f32, side: f32) -> f32 {
        1.0 - self.beyond(ahead + 1.5 * radius, side) / self.beyond(ahead - 0.5 * radius, side)
    }
}
