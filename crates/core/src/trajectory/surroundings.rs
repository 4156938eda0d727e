//! Whether a pointer stands apart from the scenery.

use super::{Scene, Track};
use crate::{
    evidence::{Evidence, Feature::*},
    frame::{Point, Rect},
    indicator::Sighting,
};

fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// From a share of all change: -0.4 for none, and 1.2 for all.
pub(super) fn prominence(share: f32) -> f32 {
    (share.min(1.0) + 0.25).ln() + 1.0
}

impl Scene<'_> {
    /// A hint is drawn to be noticed. Among many movers, a few will line up by chance.
    pub(super) fn surroundings(&self, track: &Track) -> Evidence {
        let seen = track.seen();
        let shares = seen.iter().map(|(frame, s)| self.share_of_change(*frame, &s.bounds));
        let stir = if track.is_sure() { 0.0 } else { 3.0 * self.stir(track, &seen) };
        Evidence::of(Prominence, prominence(median(shares.collect()))).and(Stir, stir)
    }

    /// The share of a box that a frame has changed.
    pub(super) fn changed_in(&self, frame: usize, bounds: &Rect) -> f32 {
        let probes = (0..64).map(|n| Point::new((n % 8) as f32 + 0.5, (n / 8) as f32 + 0.5) / 8.0);
        let places = probes.map(|share| bounds.min + bounds.extent().component_mul(&share));
        places.filter(|&place| self.changes[frame].at(place)).count() as f32 / 64.0
    }

    /// The share of a frame's change that lies in a box.
    pub(super) fn share_of_change(&self, frame: usize, bounds: &Rect) -> f32 {
        let all = self.changes[frame].share() * self.screen().area();
        self.changed_in(frame, bounds) * bounds.area() / all.max(1.0)
    }

    /// How much its places change while it is elsewhere. Part of a fidgeting figure never leaves calm.
    fn stir(&self, track: &Track, seen: &[(usize, Sighting)]) -> f32 {
        let at = |(_, here): &(usize, Sighting)| {
            let is_away = |&frame: &usize| {
                track.sightings[frame]
                    .is_some_and(|other| other.bounds.overlap(&here.bounds) == 0.0)
            };
            let shares: Vec<f32> = (0..track.sightings.len())
                .filter(is_away)
                .map(|frame| self.changed_in(frame, &here.bounds))
                .collect();
            (!shares.is_empty()).then(|| shares.iter().sum::<f32>() / shares.len() as f32)
        };
        median(seen.iter().filter_map(at).collect())
    }
}
