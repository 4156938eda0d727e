//! Sightings to tracks. Frames are too sparse for nearness to mean much, so looks decide.

use crate::{
    config::{self, ActivePoint},
    frame::{Point, Rect, colour_at, colour_gap, size_of},
    indicator::{
        Kind, Observation, Seen, Sighting, fingertip,
        motion::{self, Changes},
        sam::{Mask, Portrait},
        template::Template,
    },
};
use image::RgbImage;

const MAX_POINTERS: usize = 3;
const MAX_MOVERS: usize = 4;
/// The correlation at which a template has found its sprite.
const GOOD_FIT: f32 = 0.8;
/// Below this, a detection is of something else, unless it scores `SURE_SCORE`.
const POOR_FIT: f32 = 0.55;
const SURE_SCORE: f32 = 0.6;

/// One pointer across the frames.
pub struct Track {
    /// One for each frame.
    pub sightings: Vec<Option<Sighting>>,
    /// The clearest of them.
    pub portrait: Portrait,
    /// From a sighting's tip to its active point.
    pub to_active_point: Point,
    pub used_sam: bool,
    /// How much speaks for its being a hint, from 0 to 1.
    pub belief: f32,
}

impl Track {
    pub fn kind(&self) -> Kind {
        self.portrait.sighting.kind
    }

    pub fn tips(&self) -> impl Iterator<Item = Point> + '_ {
        self.sightings.iter().flatten().map(|sighting| sighting.tip + self.to_active_point)
    }

    
}

#[derive(Clone, Copy)]
struct Lead {
    frame: usize,
    sighting: Sighting,
    liveliness: f32,
}

/// A run of frames of one screen.
pub struct Scene<'a> {
    observations: &'a [Observation],
    config: &'a config::Indicator,
    pub background: RgbImage,
    changes: Vec<Changes>,
    groups: Vec<Vec<Lead>>,
}

/// How alike two pointers look, from 0 to 1. Colour counts least, since hands fade.
fn likeness(a: (&Seen, &Sighting), b: (&Seen, &Sighting)) -> f32 {
    let skin = |(seen, s): (&Seen, &Sighting), share: f32| {
        colour_at(&seen.frame.picture, s.tip.lerp(&s.bounds.centre(), share))
    };
    let gap = [0.2, 0.6, 1.0].map(|at| f32::from(colour_gap(skin(a, at), skin(b, at))));
    let bell = |value: f32, spread: f32| (-0.5 * (value / spread).powi(2)).exp();
    f32::from(a.1.kind == b.1.kind)
        * bell((a.1.size() / b.1.size()).ln(), 0.4)
        * bell((a.1.heading - b.1.heading).norm(), 0.6)
        * (0.3 + 0.7 * bell(gap.iter().sum::<f32>() / 3.0, 50.0))
}

/// Evidence that a group is a hint. Seeing it again at one place adds less than at a new one.
fn evidence(group: &[Lead]) -> f32 {
    let worth = |lead: &Lead| {
        let is_here = |other: &&Lead| (other.sighting.tip - lead.sighting.tip).norm() < 4.0;
        let repeats = group.iter().filter(is_here).count() as f32;
        lead.sighting.score.powi(2) * (3.0 * lead.liveliness).min(1.0) / repeats.sqrt()
    };
    group.iter().map(worth).sum()
}

fn group_detections(frames: &[&Seen], config: &config::Indicator) -> Vec<Vec<Lead>> {
    let mut leads: Vec<Lead> = (frames.iter().enumerate())
        .flat_map(|(frame, seen)| seen.sightings.iter().map(move |&sighting| (frame, sighting)))
        .map(|(frame, sighting)| {
            let liveliness = motion::liveliness(frames, frame, &sighting, config.pixel_change);
            Lead { frame, sighting, liveliness }
        })
        .filter(|lead| lead.liveliness > 0.0)
        .collect();
    let group_around = |seed: &Lead, leads: &[Lead]| -> Vec<Lead> {
        let fit = |lead: &Lead| {
            let look = |lead: &Lead| frames[lead.frame];
            let alike = likeness((look(seed), &seed.sighting), (look(lead), &lead.sighting));
            alike * lead.sighting.score * (0.5 + lead.liveliness).min(1.0)
        };
        let enough = 0.25 * seed.sighting.score;
        let best = |same_frame: &[Lead]| {
            let scored = same_frame.iter().map(|lead| (fit(lead), *lead));
            scored.filter(|(fit, _)| *fit >= enough).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        leads.chunk_by(|a, b| a.frame == b.frame).filter_map(best).map(|(_, lead)| lead).collect()
    };
    let mut groups = Vec::new();
    while groups.len() < MAX_POINTERS {
        let seeds = leads.iter().filter(|lead| lead.sighting.score >= config.confident);
        let found = seeds.map(|seed| group_around(seed, &leads)).map(|g| (evidence(&g), g));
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

impl<'a> Scene<'a> {
    pub fn new(observations: &'a [Observation], config: &'a config::Indicator) -> Self {
        let frames: Vec<&Seen> = observations.iter().map(Observation::seen).collect();
        let groups = group_detections(&frames, config);
        let mut covered: Vec<Vec<Rect>> = vec![Vec::new(); frames.len()];
        for lead in groups.iter().take(1).flatten() {
            covered[lead.frame].extend(lead.sighting.reach());
        }
        let background = motion::background(&frames, &covered);
        let changes = (frames.iter())
            .map(|seen| Changes::between(&seen.frame.picture, &background, config.pixel_change))
            .collect();
        Self { observations, config, background, changes, groups }
    }

    fn picture(&self, frame: usize) -> &RgbImage {
        &self.observations[frame].seen().frame.picture
    }

    /// Tracks of what the detector found.
    pub fn pointers(&self, masks: &[Mask]) -> Vec<Track> {
        self.groups.iter().filter_map(|group| self.pointer(group, masks)).collect()
    }

    fn pointer(&self, group: &[Lead], masks: &[Mask]) -> Option<Track> {
        let clarity = |lead: &Lead| lead.sighting.score * (1.0 + lead.liveliness);
        let clearest = group.iter().max_by(|a, b| clarity(a).total_cmp(&clarity(b)))?;
        let area = clearest.sighting.bounds.pixels(size_of(&self.background));
        let changed: Vec<Point> = area
            .map(|(x, y)| Point::new(x as f32, y as f32).add_scalar(0.5))
            .filter(|&point| self.changes[clearest.frame].at(point))
            .collect();
        let (mut track, template) = self.begin(clearest.frame, clearest.sighting, &changed, masks);
        for lead in group {
            track.sightings[lead.frame] = Some(lead.sighting);
        }
        if let Some(template) = template.filter(|_| self.config.motion) {
            self.follow(&mut track, &template);
        }
        let is_confirmed = |lead: &&Lead| track.sightings[lead.frame].is_some();
        let confirmed: Vec<Lead> = group.iter().filter(is_confirmed).copied().collect();
        let prior = if track.kind() == Kind::Hand { 1.0 } else { 0.5 };
        track.belief = prior * (1.0 - (-1.5 * evidence(&confirmed)).exp());
        Some(track)
    }

    /// Tracks of the largest moving things that keep their look.
    pub fn movers(&self, masks: &[Mask]) -> Vec<Track> {
        let mut seeds: Vec<_> = (self.changes.iter().enumerate())
            .flat_map(|(frame, changes)| {
                changes.blobs().into_iter().take(2).map(move |b| (frame, b))
            })
            .collect();
        seeds.sort_by_key(|(_, blob)| std::cmp::Reverse(blob.pixels.len()));
        let mut tracks: Vec<Track> = Vec::new();
        for (frame, blob) in seeds {
            let explains = |track: &Track| {
                track.sightings[frame].is_some_and(|s| s.bounds.contains(blob.sighting.tip))
                    || track.portrait.sighting.bounds.overlap(&blob.sighting.bounds) > 0.6
            };
            if tracks.len() == MAX_MOVERS || tracks.iter().any(explains) {
                continue;
            }
            let (mut track, template) = self.begin(frame, blob.sighting, &blob.pixels, masks);
            if let Some(template) = template {
                self.follow(&mut track, &template);
            }
            let mut places =
                track.tips().map(|tip| (tip / 6.0).map(|v| v as i32)).collect::<Vec<_>>();
            places.sort_by_key(|place| (place.x, place.y));
            places.dedup();
            // A hint is drawn to be noticed, so it accounts for much of what moves.
            let own = 4.0 * blob.pixels.len() as f32 / size_of(&self.background).extent().product();
            let prominence = (own / self.changes[frame].share()).min(1.0);
            track.belief = 0.4 * prominence * (places.len() as f32 / 4.0 - 0.5).clamp(0.0, 1.0);
            tracks.push(track);
        }
        tracks
    }

    /// A track of one sighting. Its outline is SAM's if a mask of such a pointer is at hand.
    fn begin(
        &self,
        frame: usize,
        sighting: Sighting,
        changed: &[Point],
        masks: &[Mask],
    ) -> (Track, Option<Template>) {
        let portrait = Portrait { observation: self.observations[frame].clone(), sighting };
        let mask = masks.iter().find(|mask| resembles(&mask.portrait, &portrait));
        let (model, pixels) = mask.map_or((&portrait, changed), |m| (&m.portrait, &m.pixels));
        let tip = model.sighting.tip;
        let rule = self.config.active_point;
        let trusts_outline =
            mask.is_some() || sighting.kind == Kind::Mover || rule == ActivePoint::MaskTop;
        let active = if trusts_outline {
            fingertip::active_point(&model.sighting, pixels, rule)
        } else {
            tip
        };
        let template = Template::cut(&model.observation.seen().frame.picture, pixels, tip);
        let mut sightings = vec![None; self.observations.len()];
        sightings[frame] = Some(sighting);
        let used_sam = mask.is_some();
        (
            Track { sightings, portrait, to_active_point: active - tip, used_sam, belief: 0.0 },
            template,
        )
    }

    /// Checks each sighting against the template, and searches the frames that have none left.
    fn follow(&self, track: &mut Track, template: &Template) {
        let model = track.portrait.sighting;
        for (frame, slot) in track.sightings.iter_mut().enumerate() {
            let picture = self.picture(frame);
            let fit_of = |s: Sighting| template.find_near(picture, &self.background, s.tip);
            let fit = slot.and_then(fit_of).map_or(0.0, |found| found.fit);
            // A hand changes its pose to press, so a sure detection needs no template.
            if fit >= GOOD_FIT || slot.is_some_and(|s| s.score >= model.score.max(SURE_SCORE) * 0.9) {
                continue;
            }
            let found = template.find(picture, &self.background, &self.changes[frame]);
            match found.filter(|m| m.fit >= GOOD_FIT && (0.15..1.5).contains(&m.opacity)) {
                Some(found) => {
                    *slot = Some(Sighting { score: model.score * found.fit, ..model.moved_to(found.anchor) });
                }
                None if fit < POOR_FIT && slot.is_some_and(|s| s.score < SURE_SCORE) => *slot = None,
                None => {}
            }
        }
    }
}

/// Whether one mask can serve both.
pub fn resembles(a: &Portrait, b: &Portrait) -> bool {
    likeness((a.observation.seen(), &a.sighting), (b.observation.seen(), &b.sighting)) > 0.55
}
