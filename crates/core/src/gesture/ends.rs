//! Where a stroke may really begin or end, given where the pointer was first or last seen.

use super::{
    USUAL_REACH,
    explanations::Stage,
    salient_objects::{SalientObject, aim},
};
use crate::{
    evidence::{Evidence, Feature::*, likeliest},
    frame::Point,
};

/// Distances onward at which an end is tried, as shares of the screen's shorter side.
const STEPS: [f32; 6] = [0.0, 0.05, 0.11, 0.18, 0.28, 0.42];
const MAX_SNAPS: usize = 5;
/// How well a tip is known, in working pixels.
const SLACK: f32 = 3.0;

#[derive(Clone, Copy)]
pub struct End {
    pub place: Point,
    pub reach: f32,
    pub evidence: Evidence,
    pub source: &'static str,
}

pub struct Sighted {
    pub place: Point,
    pub is_start: bool,
    /// The way that the path would go on, as a unit vector.
    pub onward: Point,
    /// How much farther the pointer is expected to have gone unseen.
    pub unseen: f32,
    /// Of the path that was seen.
    pub length: f32,
    /// How far off, in radians, `onward` may be.
    pub wobble: f32,
}

impl Sighted {
    /// On bare ground, and on the things that are in the way.
    pub fn ends(&self, stage: &Stage) -> Vec<End> {
        let side = stage.side();
        // A hand may show more of a stroke than the game wants.
        let halfway = (!self.is_start && self.length > 0.0).then_some(-0.5 * self.length);
        let bare = STEPS.map(|step| step * side).into_iter().chain(halfway).map(|ahead| End {
            place: self.place + self.onward * ahead,
            reach: USUAL_REACH * side,
            evidence: self.distance(ahead, 0.5 * USUAL_REACH * side),
            source: if ahead == 0.0 { "direct" } else { "extended" },
        });
        let snaps = stage.objects.iter().filter_map(|object| self.snap(object, stage));
        // Proposals nest, and one thing should not count twice.
        let mut ends: Vec<End> = Vec::new();
        for snap in likeliest(snaps, 3 * MAX_SNAPS, |end| stage.weights.log_odds(&end.evidence)) {
            let is_new = ends.iter().all(|end| (end.place - snap.place).norm() > 0.8 * end.reach);
            ends.extend((is_new && ends.len() < MAX_SNAPS).then_some(snap));
        }
        ends.extend(bare.filter(|end| stage.screen.grown(SLACK).contains(end.place)));
        ends
    }

    fn distance(&self, ahead: f32, radius: f32) -> Evidence {
        match ahead < 0.0 {
            true => Evidence::of(Behind, (ahead / (0.5 * radius + SLACK)).powi(2).ln_1p()),
            false => Evidence::of(Onward, (ahead / (self.unseen + 0.5 * radius)).powi(2).ln_1p()),
        }
    }

    fn snap(&self, object: &SalientObject, stage: &Stage) -> Option<End> {
        let (offset, side) = (object.bounds.centre() - self.place, stage.side());
        let (ahead, aside) = (self.onward.dot(&offset), self.onward.perp(&offset));
        let radius_along = |way: Point| way.component_mul(&object.bounds.extent()).norm() / 2.0;
        let (radius, breadth) = (radius_along(self.onward), radius_along(self.onward.yx()));
        let aside = aside / (0.4 * breadth + SLACK + self.wobble * ahead.max(0.0));
        // What lies behind a pointer that stays put is the pointer itself, left in the background.
        let hindmost =
            if self.length > 0.0 { 0.7 * self.length + 2.0 * radius } else { 0.3 * radius };
        let is_in_the_way = aside.abs() < 4.0 && ahead > -hindmost;
        is_in_the_way.then(|| End {
            place: aim(&object.bounds, self.place),
            reach: radius.min(breadth).clamp(0.045 * side, 0.13 * side),
            evidence: (self.distance(ahead, radius) + stage.appeal(object, self.is_start))
                .and(Aside, aside.powi(2).ln_1p()),
            source: "snapped",
        })
    }
}
