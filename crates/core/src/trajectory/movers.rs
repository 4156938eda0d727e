//! Tracks of what only its motion gives away: a dot, a ghost of a piece, a pointer of an odd kind.

use super::{SAME_PLACE, Scene, Track, grouping::Lead, route, shape};
use crate::{
    frame::{Point, bell, colour_at},
    indicator::{
        Mask, Sighting,
        patches::{Patch, patches},
    },
};
use nalgebra::Vector3;

const MAX_MOVERS: usize = 2;
const MAX_BLOBS: usize = 10;
const MAX_SEEDS: usize = 40;
const LEAST_AREA: f32 = 60.0;
const LONGEST: f32 = 170.0;
const ALIKE: f32 = 0.3;

/// A patch of change of a pointer's size and shape.
struct Blob {
    frame: usize,
    sighting: Sighting,
    area: f32,
    colour: Vector3<f32>,
}

impl Blob {
    fn likeness(&self, other: &Self) -> f32 {
        let ratios = self.sighting.bounds.extent().component_div(&other.sighting.bounds.extent());
        bell(ratios.map(f32::ln).norm(), 0.28)
            * bell((self.area / other.area).ln(), 0.4)
            * (0.25 + 0.75 * bell((self.colour - other.colour).amax(), 35.0))
    }
}

impl Scene<'_> {
    fn blobs(&self, frame: usize) -> impl Iterator<Item = Blob> {
        let could_point = |patch: &Patch| {
            let (short, long) = (patch.bounds.extent().min(), patch.bounds.extent().max());
            short >= 8.0 && long <= LONGEST && long < 5.0 * short
        };
        let found = patches(&self.changes[frame].mask, 0, LEAST_AREA..=LONGEST * LONGEST)
            .filter(could_point);
        found.take(MAX_BLOBS).map(move |patch| {
            let colour = |&point: &Point| {
                Vector3::from(colour_at(self.picture(frame), point).map(f32::from))
            };
            let colour =
                patch.pixels.iter().map(colour).sum::<Vector3<f32>>() / patch.pixels.len() as f32;
            Blob { frame, sighting: patch.as_sighting(1.0), area: patch.area(), colour }
        })
    }

    /// `known` are tracks that need not be found again.
    pub fn movers(&self, known: &[&Track], masks: &[Mask]) -> Vec<Track> {
        let blobs: Vec<Blob> =
            (0..self.observations.len()).flat_map(|frame| self.blobs(frame)).collect();
        let seeds = blobs.iter().step_by(blobs.len().div_ceil(MAX_SEEDS).max(1));
        let mut groups: Vec<_> =
            seeds.map(|seed| (seed, self.group_around(seed, &blobs))).collect();
        groups.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));

        let mut tracks: Vec<Track> = Vec::new();
        for (seed, (_, leads)) in groups {
            let explains = |track: &Track| {
                let is_it = |s: Sighting| s.bounds.overlap(&seed.sighting.bounds) > 0.35;
                track.sightings[seed.frame].is_some_and(is_it)
            };
            if tracks.len() < MAX_MOVERS
                && !tracks.iter().chain(known.iter().copied()).any(explains)
            {
                tracks.extend(self.track(&leads, masks));
            }
        }
        tracks
    }

    /// The blob most like `seed` in each frame, and how much they deserve to be tracked: large
    /// things that line up and have no twins come first.
    fn group_around(&self, seed: &Blob, blobs: &[Blob]) -> (f32, Vec<Lead>) {
        let mut twins = 0;
        let most_alike = |same_frame: &[Blob]| {
            let scored = same_frame.iter().map(|blob| (seed.likeness(blob), blob));
            let alike: Vec<_> = scored.filter(|(score, _)| *score > ALIKE).collect();
            twins += alike.len().saturating_sub(1);
            let (score, blob) = alike.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
            let sighting = Sighting { score, ..blob.sighting };
            Some(Lead { frame: blob.frame, sighting, liveliness: 1.0 })
        };
        let leads: Vec<Lead> =
            blobs.chunk_by(|a, b| a.frame == b.frame).filter_map(most_alike).collect();
        let tips: Vec<Point> = leads.iter().map(|lead| lead.sighting.tip).collect();
        let places: Vec<Point> = route::places(&tips).into_iter().map(|(place, _)| place).collect();
        let on_line = shape::best_line(&places, &vec![1.0; places.len()], SAME_PLACE);
        let lined_up = on_line.iter().filter(|on| **on).count() as f32;
        let crowding = (1.0 + twins as f32 / leads.len() as f32) * (1.0 + self.at_edge(&tips));
        (lined_up * seed.area.powf(0.25) / crowding, leads)
    }
}
