//! Frames to ranked gestures: association, trajectories and ranking, joined.

use crate::{
    config::Config,
    frame::{Point, Rect},
    gesture::{Gesture, Ranker, propose_widgets},
    indicator::{
        Kind, Models, Observation, Sighting,
        sam::{Mask, Portrait},
    },
    trajectory::{Reader, Scene, Track, Trajectory},
};
use serde::Serialize;

/// More frames than this are thinned evenly.
pub const MAX_FRAMES: usize = 40;
/// Below these, a track is not taken for a hint. Motion alone never earns much belief.
const MIN_POINTER_BELIEF: f32 = 0.3;
const MIN_MOVER_BELIEF: f32 = 0.2;
/// Above this, a travelling hand needs no second opinion from motion.
const SURE_BELIEF: f32 = 0.6;

/// The gestures that a run of frames asks for.
#[derive(Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Inference {
    /// The width of the last frame.
    pub width: u32,
    /// The height of the last frame.
    pub height: u32,
    /// Best first. Empty if the screen shows no hint.
    pub gestures: Vec<Gesture>,
    /// The models that ran, of `yolo` and `sam`.
    pub models: Vec<&'static str>,
    #[serde(skip)]
    pub(crate) hint: Option<Hint>,
    /// The frames that were used.
    #[serde(skip)]
    pub(crate) frames: Vec<Observation>,
}

/// The likeliest track, in working pixels.
#[derive(Clone)]
pub(crate) struct Hint {
    pub portrait: Portrait,
    pub sightings: Vec<Sighting>,
    pub path: Vec<Point>,
    pub has_mask: bool,
}

/// Ranks gestures for frames of one screen, oldest first. Frames of another size than the last
/// are left out. SAM runs once, on the likeliest pointer.
pub fn infer(frames: &[Observation], models: &Models, config: &Config) -> Inference {
    infer_with(frames, config, |portrait| models.segment(portrait))
}

pub(crate) fn infer_with(
    frames: &[Observation],
    config: &Config,
    segment: impl FnOnce(&Portrait) -> Option<Mask>,
) -> Inference {
    let first = infer_with_masks(frames, &[], config);
    let wanted = first.hint.as_ref().filter(|_| config.indicator.sam);
    let Some(mask) = wanted.and_then(|hint| segment(&hint.portrait)) else { return first };
    let mut refined = infer_with_masks(frames, &[mask], config);
    refined.models.push("sam");
    refined
}

/// As [`infer`], with the masks that are ready. It runs no model.
pub(crate) fn infer_with_masks(
    frames: &[Observation],
    masks: &[Mask],
    config: &Config,
) -> Inference {
    let Some(latest) = frames.last().map(|last| &last.seen().frame) else {
        return Inference::default();
    };
    let frames: Vec<_> = frames.iter().filter(|o| o.seen().frame.size == latest.size).collect();
    let frames: Vec<Observation> = thinned(&frames).copied().cloned().collect();

    let scene = Scene::new(&frames, &config.indicator);
    let times = seconds(&frames);
    let reader = Reader { times: times.as_deref(), config: &config.trajectory, screen: latest.working_size().area() };
    let read = |tracks: Vec<Track>, least: f32| -> Vec<(Track, Vec<Trajectory>)> {
        let best = tracks.iter().map(|track| track.belief).fold(0.0, f32::max);
        (tracks.into_iter())
            .filter(|track| track.belief >= least.max(0.3 * best))
            .map(|track| (reader.read(&track), track))
            .filter(|(readings, _)| strongest(readings).is_some_and(|r| r.belief >= least))
            .map(|(readings, track)| (track, readings))
            .collect()
    };
    let mut tracks = read(scene.pointers(masks), MIN_POINTER_BELIEF);
    let is_sure =
        |(track, _): &(Track, _)| track.kind() == Kind::Hand && track.belief >= SURE_BELIEF;
    if config.indicator.motion && !tracks.iter().any(is_sure) {
        tracks.extend(read(scene.movers(masks), MIN_MOVER_BELIEF));
    }

    let hint = (tracks.iter())
        .filter_map(|(track, readings)| Some((track, strongest(readings)?)))
        .max_by(|a, b| a.1.belief.total_cmp(&b.1.belief))
        .map(|(track, reading)| Hint {
            portrait: track.portrait.clone(),
            sightings: track.sightings.iter().flatten().copied().collect(),
            path: reading.shown.path().to_vec(),
            has_mask: track.used_sam,
        });
    let trajectories: Vec<Trajectory> =
        tracks.into_iter().flat_map(|(_, readings)| readings).collect();
    let from_host = frames.iter().rev().map(|o| &o.seen().frame.widgets).find(|w| !w.is_empty());
    let widgets: Vec<Rect> = match from_host {
        Some(widgets) => widgets.clone(),
        None if trajectories.is_empty() => Vec::new(),
        None => propose_widgets(&scene.background),
    };
    let ranker = Ranker {
        config: &config.gesture,
        frame: latest,
        background: &scene.background,
        widgets: &widgets,
lit: &[],
    };
    Inference {
        width: latest.size.width,
        height: latest.size.height,
        gestures: ranker.rank(&trajectories),
        models: frames
            .iter()
            .any(|o| o.seen().detector_ran)
            .then_some("yolo")
            .into_iter()
            .collect(),
        hint,
        frames: frames.clone(),
    }
}

/// At most [`MAX_FRAMES`], evenly spread and ending with the last.
pub(crate) fn thinned<T>(frames: &[T]) -> impl Iterator<Item = &T> {
    let count = frames.len().min(MAX_FRAMES);
    (1..=count).map(move |n| &frames[n * frames.len() / count - 1])
}

fn strongest(readings: &[Trajectory]) -> Option<&Trajectory> {
    readings.iter().max_by(|a, b| a.belief.total_cmp(&b.belief))
}

/// Seconds from the first frame, if every frame has a time and the times advance.
fn seconds(frames: &[Observation]) -> Option<Vec<f32>> {
    let times: Vec<u64> = frames.iter().map(|o| o.seen().frame.t_ms).collect::<Option<_>>()?;
    let advances = times.is_sorted() && times.first() != times.last();
    advances.then(|| times.iter().map(|t| (t - times[0]) as f32 / 1000.0).collect())
}
