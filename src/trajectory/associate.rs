//! One tracker for both sources: the detector's groups, and whatever moves.

use super::grouping::{Lead, evidence, group_detections, resembles};
use crate::{
    config::{self, ActivePoint},
    frame::{Point, Rect, size_of},
    indicator::{
        Kind, Observation, Seen, Sighting, fingertip,
        motion::{self, Changes},
        sam::{Mask, Portrait},
        template::Template,
    },
};
use image::RgbImage;

const MAX_MOVERS: usize = 3;
const MIN_PROMINENCE: f32 = 0.5;
/// The correlation at which a template has found its sprite.
const GOOD_FIT: f32 = 0.8;
/// Below this, a detection is of something else, unless it scores `SURE_SCORE`.
const POOR_FIT: f32 = 0.5;
const SURE_SCORE: f32 = 0.6;

/// One pointer across the frames.
pub struct Track {
    /// One for each frame.
    pub sightings: Vec<Option<Sighting>>,
    /// Against the portrait's, in each frame; 1 where it is not known.
    pub opacities: Vec<f32>,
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

/// A run of frames of one screen.
pub struct Scene<'a> {
    observations: &'a [Observation],
    config: &'a config::Indicator,
    pub background: RgbImage,
    changes: Vec<Changes>,
    groups: Vec<Vec<Lead>>,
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
        let best = self.groups.first().map_or(0.0, |group| evidence(group));
        let rivals = self.groups.iter().filter(|group| evidence(group) >= 0.05 * best);
        rivals.filter_map(|group| self.pointer(group, masks)).collect()
    }

    /// The changed pixels in a lead's box.
    fn outline(&self, lead: &Lead) -> Vec<Point> {
        let area = lead.sighting.bounds.pixels(size_of(&self.background));
        let centres = area.map(|(x, y)| Point::new(x as f32, y as f32).add_scalar(0.5));
        centres.filter(|&point| self.changes[lead.frame].at(point)).collect()
    }

    /// Of the clearest leads, the one that best matches the others: not a faded or turned one.
    fn most_typical<'g>(&self, group: &'g [Lead]) -> Option<&'g Lead> {
        let agreement = |lead: &Lead| {
            let template =
                Template::cut(self.picture(lead.frame), &self.outline(lead), lead.sighting.tip)?;
            let fit = |other: &Lead| {
                template.match_at(self.picture(other.frame), &self.background, other.sighting.tip)
            };
            Some(group.iter().map(|other| other.sighting.score * fit(other).fit).sum::<f32>())
        };
        let mut clearest: Vec<&Lead> = group.iter().collect();
        clearest.sort_by(|a, b| b.clarity().total_cmp(&a.clarity()));
        let scored = clearest
            .into_iter()
            .take(4)
            .map(|lead| (lead.clarity().sqrt() * agreement(lead).unwrap_or(0.0), lead));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, lead)| lead)
    }

    fn pointer(&self, group: &[Lead], masks: &[Mask]) -> Option<Track> {
        let typical = self.most_typical(group)?;
        let (mut track, template) =
            self.begin(typical.frame, typical.sighting, &self.outline(typical), masks);
        for lead in group {
            track.sightings[lead.frame] = Some(lead.sighting);
        }
        let places =
            template.filter(|_| self.config.motion).map_or(0, |t| self.follow(&mut track, &t));
        // A doubtful hand that travels as one rigid sprite is no scenery.
        let travels = 0.4 * typical.sighting.score.powi(2) * places.saturating_sub(2).min(4) as f32;
        let is_confirmed = |lead: &&Lead| track.sightings[lead.frame].is_some();
        let confirmed: Vec<Lead> = group.iter().filter(is_confirmed).copied().collect();
        let prior = if track.kind() == Kind::Hand { 1.0 } else { 0.5 };
        track.belief = prior * (1.0 - (-1.5 * (evidence(&confirmed) + travels)).exp());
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
            // A hint is drawn to be noticed, so it accounts for much of what moves.
            let prominence = self.changes[frame].share_of(&blob);
            if prominence < MIN_PROMINENCE
                || tracks.len() == MAX_MOVERS
                || tracks.iter().any(explains)
            {
                continue;
            }
            let (mut track, template) = self.begin(frame, blob.sighting, &blob.pixels, masks);
            let places = template.map_or(0, |template| self.follow(&mut track, &template));

            track.belief = 0.4 * prominence * (places as f32 / 4.0 - 0.5).clamp(0.0, 1.0);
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
            Track { opacities: vec![1.0; sightings.len()], sightings, portrait, to_active_point: active - tip, used_sam, belief: 0.0 },
            template,
        )
    }

    /// Checks each sighting against the template, and searches the frames that have none left.
    /// Gives the number of different places at which the template fitted.
    fn follow(&self, track: &mut Track, template: &Template) -> usize {
        let mut fitted: Vec<Point> = Vec::new();
        let model = track.portrait.sighting;
        // Where a pointer never leaves, it is part of the background and no template fits.
        let is_doubtful = |s: Sighting| {
            s.score < SURE_SCORE
                && (s.bounds.overlap(&model.bounds) < 0.4 || s.score < 0.5 * model.score)
        };
        for (frame, slot) in track.sightings.iter_mut().enumerate() {
            let picture = self.picture(frame);
            let fit_of = |s: Sighting| template.find_near(picture, &self.background, s.tip);
            let here = slot.and_then(fit_of);
            let fit = here.map_or(0.0, |found| found.fit);
            track.opacities[frame] = here.filter(|_| fit >= GOOD_FIT).map_or(1.0, |found| found.opacity);
            fitted.extend(slot.filter(|_| fit >= GOOD_FIT).map(|sighting| sighting.tip));
            // A hand changes its pose to press, so a sure detection needs no template.
            if fit >= GOOD_FIT || slot.is_some_and(|s| s.score >= model.score.max(SURE_SCORE) * 0.9)
            {
                continue;
            }
            let found = template.find(picture, &self.background, &self.changes[frame]);
            match found.filter(|m| m.fit >= GOOD_FIT && (0.15..1.5).contains(&m.opacity)) {
                Some(found) => {
                    fitted.push(found.anchor);
track.opacities[frame] = found.opacity;
                    *slot = Some(Sighting {
                        score: model.score * found.fit,
                        ..model.moved_to(found.anchor)
                    });
                }
                None if fit < POOR_FIT && slot.is_some_and(is_doubtful) => *slot = None,
                None => {}
            }
        }
        let is_first_there =
            |&n: &usize| fitted[..n].iter().all(|other| (other - fitted[n]).norm() > 8.0);
        (0..fitted.len()).filter(is_first_there).count()
    }
}
