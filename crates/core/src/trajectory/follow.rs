//! One tracker for both sources. A few leads give a template, which checks them and finds the rest.

use super::{
    SAME_PLACE, Scene,
    grouping::{Lead, resembles, worth},
    shape,
};
use crate::{
    config::ActivePoint,
    evidence::{Evidence, Feature},
    frame::{Point, distance_to_segment},
    indicator::{
        Kind, Mask, PointerCrop, Sighting, fingertip,
        template::{Match, Template},
    },
};

/// The correlation at which a template has found its sprite, and at which it has if the place is
/// in line with the others.
const GOOD_FIT: f32 = 0.8;
const FAIR_FIT: f32 = 0.62;
const EXACT_FIT: f32 = 0.9;
/// Below this, a lead is of something else, unless it scores `SURE_SCORE`.
const POOR_FIT: f32 = 0.5;
const SURE_SCORE: f32 = 0.6;
const PLAIN_SCORE: f32 = 0.7;
const MOST_SPILL: f32 = 0.45;
const TRANSLUCENT: f32 = 0.55;

/// One pointer across the frames.
pub struct Track {
    /// One for each frame.
    pub sightings: Vec<Option<Sighting>>,
    /// Against the portrait's, in each frame; 1 where it is not known.
    pub opacities: Vec<f32>,
    /// The clearest of them.
    pub pointer_crop: PointerCrop,
    /// From a sighting's tip to its active point.
    pub to_active_point: Point,
    pub other_points: Vec<Point>,
    pub used_sam: bool,
    /// The different places at which it was found with its look unchanged.
    pub rigid_places: usize,
    /// For its being the hint.
    pub evidence: Evidence,
}

impl Track {
    pub fn kind(&self) -> Kind {
        self.pointer_crop.sighting.kind
    }

    pub fn is_detected(&self) -> bool {
        self.kind() != Kind::Mover && self.pointer_crop.sighting.score >= SURE_SCORE
    }

    /// Whether it is so plainly a pointer that nothing else needs looking at.
    pub fn is_sure(&self) -> bool {
        let is_clear = |sighting: &&Sighting| sighting.score >= SURE_SCORE;
        matches!(self.kind(), Kind::Hand | Kind::Tool)
            && self.sightings.iter().flatten().filter(is_clear).count() >= 3
            && self.pointer_crop.sighting.score >= PLAIN_SCORE
    }

    /// Its sightings, each with its frame.
    pub(super) fn seen(&self) -> Vec<(usize, Sighting)> {
        self.sightings
            .iter()
            .enumerate()
            .filter_map(|(frame, slot)| Some((frame, (*slot)?)))
            .collect()
    }

    pub fn tips(&self) -> impl Iterator<Item = Point> + '_ {
        self.sightings.iter().flatten().map(|sighting| sighting.tip + self.to_active_point)
    }
}

impl Scene<'_> {
    /// Tracks of what the detector found. One that is sure ends the search.
    pub fn pointers(&self, masks: &[Mask]) -> Vec<Track> {
        let mut tracks: Vec<Track> = Vec::new();
        for group in &self.groups {
            let is_a_rival = worth(group) > 0.3 * worth(&self.groups[0]);
            if is_a_rival || !tracks.iter().any(Track::is_sure) {
                tracks.extend(self.track(group, masks));
            }
        }
        tracks
    }

    /// The outline is SAM's if a mask of such a pointer is at hand, and else the changed pixels.
    pub(super) fn track(&self, group: &[Lead], masks: &[Mask]) -> Option<Track> {
        let (typical, mut template) = self.most_typical(group)?;
        let sighting = typical.sighting;
        let pointer_crop =
            PointerCrop { observation: self.observations[typical.frame].clone(), sighting };
        let mask = masks.iter().find(|mask| resembles(&mask.pointer_crop, &pointer_crop));
        let rule = self.config.active_point;
        let outline = self.outline(typical.frame, &sighting.bounds);
        let to_active_point = match mask {
            Some(Mask { pointer_crop: model, pixels }) => {
                let cut = Template::cut(
                    &model.observation.seen().frame.picture,
                    pixels,
                    model.sighting.tip,
                );
                let agreement = |template: &Template| self.agreement(template, group);
                template = template
                    .into_iter()
                    .chain(cut)
                    .max_by(|a, b| agreement(a).total_cmp(&agreement(b)));
                fingertip::active_point(&model.sighting, pixels, rule) - model.sighting.tip
            }
            None if sighting.kind == Kind::Mover || rule == ActivePoint::MaskTop => {
                fingertip::active_point(&sighting, &outline, rule) - sighting.tip
            }
            None => Point::zeros(),
        };
        let mut sightings = vec![None; self.observations.len()];
        group.iter().for_each(|lead| sightings[lead.frame] = Some(lead.sighting));
        let mut track = Track {
            opacities: vec![1.0; sightings.len()],
            sightings,
            pointer_crop,
            to_active_point,
            other_points: fingertip::other_points(
                &sighting,
                &outline,
                sighting.tip + to_active_point,
            ),
            used_sam: mask.is_some(),
            rigid_places: 0,
            evidence: Evidence::default(),
        };
        if let Some(template) = template.filter(|_| self.config.motion) {
            self.follow(&mut track, &template, typical.frame);
        }
        let is_confirmed = |lead: &&Lead| track.sightings[lead.frame].is_some();
        let confirmed: Vec<Lead> = group.iter().filter(is_confirmed).copied().collect();
        let detected = if sighting.kind == Kind::Mover { 0.0 } else { worth(&confirmed) };
        track.evidence = (self.looks(&sighting) + self.manner(&track) + self.surroundings(&track))
            .and(Feature::Sightings, (3.0 * detected).ln_1p());
        Some(track).filter(|track| track.tips().next().is_some())
    }

    fn agreement(&self, template: &Template, group: &[Lead]) -> f32 {
        let fit = |lead: &Lead| {
            template.match_at(self.picture(lead.frame), &self.background, lead.sighting.tip).fit
        };
        group.iter().map(|lead| lead.sighting.score * fit(lead)).sum()
    }

    /// Of the clearest leads, the one that best matches the others: not a faded or turned one.
    fn most_typical<'g>(&self, group: &'g [Lead]) -> Option<(&'g Lead, Option<Template>)> {
        let scored = |lead: &'g Lead| {
            let (tip, outline) =
                (lead.sighting.tip, self.outline(lead.frame, &lead.sighting.bounds));
            let Some(as_seen) = Template::cut(self.picture(lead.frame), &outline, tip) else {
                return (0.0, lead, None);
            };
            let solid = as_seen.made_solid(&self.background, tip, TRANSLUCENT);
            let [plain, better] =
                [&as_seen, &solid].map(|template| self.agreement(template, group));
            let template = if better > 1.01 * plain { solid } else { as_seen };
            (lead.clarity().sqrt() * plain.max(better), lead, Some(template))
        };
        let mut clearest: Vec<&Lead> = group.iter().collect();
        clearest.sort_by(|a, b| b.clarity().total_cmp(&a.clarity()));
        let least = 0.6 * clearest.first()?.clarity();
        let best = clearest
            .into_iter()
            .filter(|lead| lead.clarity() >= least)
            .take(4)
            .map(scored)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, lead, template)| (lead, template))
    }

    /// Checks each sighting against the template, and searches the frames that have none left.
    fn follow(&self, track: &mut Track, template: &Template, portrait_frame: usize) {
        let (mut fitted, mut fair): (Vec<Point>, Vec<(usize, Match)>) = Default::default();
        let model = track.pointer_crop.sighting;
        let sighting_of = |found: &Match| Sighting {
            score: model.score * found.fit,
            ..model.moved_to(found.anchor)
        };
        // Where a pointer never leaves, it is part of the background and no template fits.
        let is_doubtful = |s: Sighting| {
            s.score < SURE_SCORE
                && (s.bounds.overlap(&model.bounds) < 0.4 || s.score < 0.5 * model.score)
        };
        for (frame, slot) in track.sightings.iter_mut().enumerate() {
            let picture = self.picture(frame);
            let here = slot.and_then(|s| template.find_near(picture, &self.background, s.tip));
            if let Some(here) = here.filter(|here| here.fit >= GOOD_FIT) {
                fitted.push(here.anchor);
                track.opacities[frame] = here.opacity;
                continue;
            }
            // A hand changes its pose to press, so a sure detection needs no template.
            if slot.is_some_and(|s| {
                s.kind != Kind::Mover && s.score >= model.score.max(SURE_SCORE) * 0.9
            }) {
                continue;
            }
            let found = template.find(picture, &self.background, &self.changes[frame]);
            let found = found
                .filter(|found| (0.12..1.8).contains(&found.opacity) && found.spill < MOST_SPILL);
            if let Some(found) = found.filter(|found| self.is_convincing(found, frame, &model)) {
                fitted.push(found.anchor);
                (*slot, track.opacities[frame]) = (Some(sighting_of(&found)), found.opacity);
            } else if slot.is_none_or(|s| {
                is_doubtful(s)
                    && (s.kind != Kind::Mover || here.is_none_or(|here| here.fit < POOR_FIT))
            }) {
                *slot = slot.filter(|s| self.is_another_pose(frame, s, &model));
                let here = here.filter(|here| here.fit >= POOR_FIT);
                let matches = found.filter(|found| found.fit >= FAIR_FIT).into_iter().chain(here);
                fair.extend(matches.map(|found| (frame, found)));
            }
        }
        let is_first_there =
            |&n: &usize| fitted[..n].iter().all(|other| (other - fitted[n]).norm() > 6.0);
        track.rigid_places = (0..fitted.len()).filter(is_first_there).count();

        let line = shape::ends(&fitted).filter(|(a, b)| (b - a).norm() > 2.0 * SAME_PLACE);
        let is_in_line = |place: Point| {
            line.is_some_and(|(a, b)| {
                distance_to_segment(place, a.lerp(&b, -0.6), a.lerp(&b, 1.6)) < SAME_PLACE
            })
        };
        for (frame, found) in fair.iter().filter(|(_, found)| is_in_line(found.anchor)) {
            (track.sightings[*frame], track.opacities[*frame]) =
                (Some(sighting_of(found)), found.opacity);
        }
        if let Some(waiting) = self.in_background(template, portrait_frame, model.tip) {
            let is_there = |frame: usize| {
                template
                    .match_at(self.picture(frame), self.picture(portrait_frame), waiting.anchor)
                    .fit
                    >= GOOD_FIT
            };
            let lacking = track
                .sightings
                .iter_mut()
                .enumerate()
                .filter(|(frame, slot)| slot.is_none() && is_there(*frame));
            lacking.for_each(|(_, slot)| *slot = Some(sighting_of(&waiting)));
            track.rigid_places += 1;
        }
    }

    /// A doubtful lead that is much of what moves is the hand, turned or half lost on its own colour.
    fn is_another_pose(&self, frame: usize, lead: &Sighting, model: &Sighting) -> bool {
        model.kind == Kind::Hand
            && model.score >= SURE_SCORE
            && self.share_of_change(frame, &lead.bounds) > 0.3
    }

    /// A plain sprite also fits fog and clouds. So where the detector knows the pointer well but saw
    /// nothing, a fit far from the portrait must be exact.
    fn is_convincing(&self, found: &Match, frame: usize, model: &Sighting) -> bool {
        let detections = &self.observations[frame].seen().sightings;
        let is_seconded =
            detections.iter().any(|other| (other.tip - found.anchor).norm() < 1.5 * SAME_PLACE);
        let is_exact = found.fit >= EXACT_FIT && found.spill < 0.25 * MOST_SPILL;
        let is_close = (found.anchor - model.tip).norm() < 0.7 * model.size();
        found.fit >= GOOD_FIT
            && (is_exact
                || is_seconded
                || is_close
                || model.kind == Kind::Mover
                || model.score < SURE_SCORE)
    }

    /// A pointer that waits at one place in most frames is in the median, and the others lack it.
    fn in_background(&self, template: &Template, frame: usize, tip: Point) -> Option<Match> {
        let found = template.find(&self.background, self.picture(frame), &self.changes[frame])?;
        (found.fit >= GOOD_FIT && found.opacity > 0.6 && (found.anchor - tip).norm() > 6.0)
            .then_some(found)
    }
}
