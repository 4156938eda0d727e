//! Which detections are one pointer. Frames are too sparse for nearness to mean much, so looks decide.

use super::SAME_PLACE;
use crate::{
    config,
    frame::{bell, colour_at, colour_gap},
    indicator::{PointerCrop, Seen, Sighting, motion},
};

const MAX_POINTERS: usize = 2;
const MAX_SEEDS: usize = 12;
/// Of `indicator.confident`. A fainter detection may still prove itself by how it moves.
const SEED_SHARE: f32 = 0.7;

/// A detection whose place does not look the same in every frame.
#[derive(Clone, Copy)]
pub struct Lead {
    pub frame: usize,
    pub sighting: Sighting,
    pub liveliness: f32,
}

impl Lead {
    pub fn clarity(&self) -> f32 {
        self.sighting.score * (0.5 + self.liveliness).min(1.0)
    }
}

/// How alike two pointers look, from 0 to 1. Colour counts least, since hands fade.
fn likeness(a: (&Seen, &Sighting), b: (&Seen, &Sighting)) -> f32 {
    if a.1.kind != b.1.kind {
        return 0.0;
    }
    let skin = |(seen, s): (&Seen, &Sighting), share: f32| {
        colour_at(&seen.frame.picture, s.tip.lerp(&s.bounds.centre(), share))
    };
    // The median, since a probe may land on an outline.
    let mut gaps = [0.2, 0.4, 0.6, 0.8, 1.0].map(|at| colour_gap(skin(a, at), skin(b, at)));
    gaps.sort_unstable();
    bell((a.1.size() / b.1.size()).ln(), 0.4)
        * bell((a.1.heading - b.1.heading).norm(), 0.6)
        * (0.3 + 0.7 * bell(gaps[2].into(), 50.0))
}

/// Its sightings, each counted by its score. One more at a place adds less than one at a new place.
pub fn worth(group: &[Lead]) -> f32 {
    let own = |lead: &Lead| {
        let is_here = |other: &&Lead| (other.sighting.tip - lead.sighting.tip).norm() < SAME_PLACE;
        lead.clarity().powi(2) / (group.iter().filter(is_here).count() as f32).sqrt()
    };
    group.iter().map(own).sum()
}

/// The likeliest first. Each group has at most one lead from a frame.
pub fn group_detections(
    frames: &[&Seen],
    stirred: &motion::Stirred,
    config: &config::Indicator,
) -> Vec<Vec<Lead>> {
    let mut leads: Vec<Lead> = (frames.iter().enumerate())
        .flat_map(|(frame, seen)| seen.sightings.iter().map(move |&sighting| (frame, sighting)))
        .map(|(frame, sighting)| {
            let liveliness =
                motion::liveliness(frames, stirred, frame, &sighting, config.pixel_change);
            Lead { frame, sighting, liveliness }
        })
        // A leaf that passes over scenery makes it a little lively too.
        .filter(|lead| lead.liveliness > if lead.sighting.score < 0.55 { 0.28 } else { 0.0 })
        .collect();
    let group_around = |seed: &Lead, leads: &[Lead]| -> Vec<Lead> {
        let fit = |lead: &Lead| {
            let look = |lead: &Lead| frames[lead.frame];
            let alike = likeness((look(seed), &seed.sighting), (look(lead), &lead.sighting));
            alike * lead.clarity()
        };
        let enough = 0.25 * seed.sighting.score;
        let best = |same_frame: &[Lead]| {
            let clear = same_frame.iter().filter(|lead| lead.clarity() >= enough);
            let scored = clear.map(|lead| (fit(lead), *lead));
            scored.filter(|(fit, _)| *fit >= enough).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        leads.chunk_by(|a, b| a.frame == b.frame).filter_map(best).map(|(_, lead)| lead).collect()
    };
    let mut groups = Vec::new();
    while groups.len() < MAX_POINTERS {
        let mut seeds: Vec<&Lead> = leads
            .iter()
            .filter(|lead| lead.sighting.score >= SEED_SHARE * config.confident)
            .collect();
        seeds.sort_by(|a, b| b.clarity().total_cmp(&a.clarity()));
        let found = seeds
            .iter()
            .take(MAX_SEEDS)
            .map(|seed| group_around(seed, &leads))
            .map(|g| (worth(&g), g));
        let Some((_, group)) = found.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        // A thumb or a cuff is not a second pointer.
        leads.retain(|lead| {
            let holds = |taken: &Lead| taken.sighting.bounds.contains(lead.sighting.tip);
            !group.iter().any(|taken| taken.frame == lead.frame && holds(taken))
        });
        groups.push(group);
    }
    groups
}

/// Whether one mask can serve both.
pub fn resembles(a: &PointerCrop, b: &PointerCrop) -> bool {
    likeness((a.observation.seen(), &a.sighting), (b.observation.seen(), &b.sighting)) > 0.55
}
