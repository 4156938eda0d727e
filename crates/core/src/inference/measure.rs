//! What a scene shows: pointers first, and other movers and cues only where no pointer is sure.

use super::SURE_CHANCE;
use crate::{
    config::{ActivePoint, Config},
    evidence::{Evidence, Feature, Weights, likeliest},
    frame::{Frame, Point, Rect},
    gesture::{LEAST_CHANCE, Readings, SalientObject, objects, propose_widgets},
    indicator::{Mask, PointerCrop, Sighting},
    trajectory::{Cues, Reader, Scene, Shown, Source, Track},
};

/// The likeliest track, in working pixels.
#[derive(Clone)]
pub struct Hint {
    pub pointer_crop: PointerCrop,
    pub sightings: Vec<Sighting>,
    pub path: Vec<Point>,
    /// Whether SAM's outline of the pointer could change the gestures.
    pub wants_mask: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Only the tracks that could give a gesture under the config's weights are read.
    Likely,
    /// Every track is, for other weights to choose among.
    All,
}

pub fn measure(
    scene: &Scene,
    masks: &[Mask],
    depth: Depth,
    config: &Config,
) -> (Readings, Option<Hint>) {
    let (mut tracks, weights) = (scene.pointers(masks), &config.weights);
    let has_sure_pointer = tracks.iter().any(Track::is_sure);
    let is_plain =
        |track: &&Track| track.is_sure() || track.is_detected() && track.rigid_places >= 3;
    if scene.config.motion && !has_sure_pointer {
        tracks.extend(scene.movers(&tracks.iter().filter(is_plain).collect::<Vec<_>>(), masks));
    }
    let cues = Cues::new(scene, tracks.iter().find(is_plain));

    let mut frames = scene.observations.iter().rev().map(|observation| &observation.seen().frame);
    let latest = &scene.observations[scene.observations.len() - 1].seen().frame;
    let from_host =
        frames.find(|frame| !frame.widgets.is_empty()).unwrap_or(latest).widgets.clone();
    // The host may have missed the very thing that the hint means.
    let is_new = |ours: &Rect| {
        from_host.iter().all(|theirs| theirs.overlap(ours) < 0.3 && !theirs.contains(ours.centre()))
    };
    let mut widgets = propose_widgets(&scene.background);
    widgets.retain(|widget| is_new(widget) && !cues.is_a_remnant(widget));
    widgets.extend(&from_host);
    widgets.retain(|_| config.gesture.widgets);
    let objects = objects(&scene.background, &widgets, &cues.lit());

    let drawn = cues.sources(&widgets, has_sure_pointer);
    let evidence = tracks.iter().map(|track| &track.evidence);
    let chances = weights.chances(evidence.chain(drawn.iter().map(|source| &source.evidence)));
    let reader = Reader {
        times: scene.times.as_deref(),
        config: &config.trajectory,
        screen: scene.screen(),
    };
    let read = |(track, chance): (&Track, &f32)| {
        let is_read = depth == Depth::All || *chance >= LEAST_CHANCE;
        Source {
            evidence: track.evidence,
            readings: if is_read {
                reader.read(track, cues.route_under(track))
            } else {
                Vec::new()
            },
            other_points: track.other_points.clone(),
        }
    };
    let mut sources: Vec<Source> = tracks.iter().zip(&chances).map(read).chain(drawn).collect();
    let offers_taps = config.gesture.taps && config.gesture.direct;
    for (n, Source { readings, evidence, .. }) in sources.iter_mut().enumerate() {
        readings.retain(|(shown, _)| offers_taps || !matches!(shown, Shown::Press(_)));
        for (shown, evidence) in readings.iter_mut() {
            *evidence = evidence.and(Feature::Suits, joins_things(shown, &objects));
        }
        // A plain hand is a hint however it wanders.
        if !tracks.get(n).is_some_and(Track::is_sure) {
            *evidence = *evidence + best_drag(readings, weights);
        }
    }

    let chances = weights.chances(sources.iter().map(|source| &source.evidence));
    let shows_a_hint = chances.iter().sum::<f32>() >= config.gesture.min_chance;
    let best = likeliest(0..sources.len(), 1, |&n| chances[n]).pop().filter(|_| shows_a_hint);
    let hint = best.and_then(|n| {
        let (track, readings) = (tracks.get(n)?, &sources[n].readings);
        let (shown, _) =
            likeliest(readings, 1, |(_, evidence)| weights.log_odds(evidence)).pop()?;
        // The detector knows a plain pointer's tip, and scenery is not worth SAM's memory.
        let needs_outline = config.indicator.active_point == ActivePoint::MaskTop
            || !track.is_sure() && chances[n] >= SURE_CHANCE;
        Some(Hint {
            pointer_crop: track.pointer_crop.clone(),
            sightings: track.sightings.iter().flatten().copied().collect(),
            path: shown.path().to_vec(),
            wants_mask: config.indicator.sam && needs_outline && !track.used_sam,
        })
    });
    let screen = Frame { picture: scene.background.clone(), widgets: from_host, ..*latest };
    (Readings { screen, sources, widgets, objects }, hint)
}

/// What its likeliest drag says of a thing: scenery seldom loops from a piece to a place.
fn best_drag(readings: &[(Shown, Evidence)], weights: &Weights) -> Evidence {
    let drags = readings.iter().filter(|(shown, _)| matches!(shown, Shown::Drag { .. }));
    let best = likeliest(drags, 1, |(_, evidence)| weights.log_odds(evidence)).pop();
    best.map_or_else(Evidence::default, |(_, drag)| {
        let repeats = drag.get(Feature::Looped).max(0.0) * (1.0 + drag.get(Feature::Suits)) / 3.0;
        let stray = 0.5 * drag.get(Feature::Flaws) - drag.get(Feature::Explained);
        Evidence::of(Feature::Repeats, repeats).and(Feature::Stray, stray)
    })
}

/// The salience, up to 1, of the things at a drag's two ends, added up.
fn joins_things(shown: &Shown, objects: &[SalientObject]) -> f32 {
    let Shown::Drag { path, unseen, .. } = shown else { return 0.0 };
    let ends = [path[0], path[path.len() - 1]];
    let at = |n: usize| {
        let is_here = |object: &&SalientObject| {
            object.bounds.grown(unseen[n]).contains(ends[n]) && !object.bounds.contains(ends[1 - n])
        };
        objects.iter().filter(is_here).map(|object| object.salience.min(1.0)).fold(0.0, f32::max)
    };
    at(0) + at(1)
}
