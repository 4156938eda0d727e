//! Frames to ranked gestures: association, trajectories and ranking, joined.

mod measure;
mod search;

use crate::{
    config::Config,
    frame::Point,
    gesture::{Gesture, GestureKind, Readings},
    indicator::{Mask, Observation, PointerCrop},
    trajectory::Scene,
};
use image::RgbImage;
use measure::Hint;
pub use measure::{Depth, measure};
pub use search::first_hint;
use serde::Serialize;

/// More frames than this are thinned evenly.
pub const MAX_FRAMES: usize = 40;
const CLEAR_CHANCE: f32 = 0.8;
const SURE_CHANCE: f32 = 0.97;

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
    #[doc(hidden)]
    pub hint: Option<Hint>,
    /// That the screen shows a hint, from 0 to 1.
    #[serde(skip)]
    pub(crate) chance: f32,
    /// The frames that were used.
    #[serde(skip)]
    #[doc(hidden)]
    pub frames: Vec<Observation>,
}

impl Inference {
    /// Whether it is of a swipe, and far more likely a hint than not.
    pub(crate) fn is_clear(&self) -> bool {
        let is_a_swipe = self.gestures.first().is_some_and(|best| best.kind == GestureKind::Swipe);
        is_a_swipe && self.chance >= CLEAR_CHANCE
    }

    /// Whether there is hardly a doubt that the screen shows a hint, of any kind.
    pub(crate) fn is_sure(&self) -> bool {
        !self.gestures.is_empty() && self.chance >= SURE_CHANCE
    }

    /// In working pixels: the pointer's track, or for a hint with none the best gesture.
    pub(crate) fn shown_path(&self) -> Option<Vec<Point>> {
        let best = self.gestures.first()?;
        self.hint.as_ref().map(|hint| hint.path.clone()).or_else(|| {
            let frame = &self.frames.last()?.seen().frame;
            Some(best.path().into_iter().map(|point| frame.to_working(point)).collect())
        })
    }

    /// The hint's path, and where its pointer was seen, in frame pixels.
    pub(crate) fn track_and_sightings(&self) -> [Vec<[i32; 2]>; 2] {
        let Some(hint) = &self.hint else { return Default::default() };
        let frame = &hint.pointer_crop.observation.seen().frame;
        let place = |point| frame.to_frame(point).map(|axis| axis.round() as i32).into();
        let tips = hint.sightings.iter().map(|sighting| sighting.tip);
        [hint.path.iter().copied().map(place).collect(), tips.map(place).collect()]
    }
}

/// Ranks gestures for frames of one screen. `segment` is asked once, about the likeliest pointer.
pub fn infer_with(
    frames: &[Observation],
    config: &Config,
    segment: impl FnOnce(&PointerCrop) -> Option<Mask>,
) -> Inference {
    let first = infer_with_masks(frames, &[], config);
    let wanted = first.hint.as_ref().filter(|hint| hint.wants_mask);
    let Some(mask) = wanted.and_then(|hint| segment(&hint.pointer_crop)) else { return first };
    let mut refined = infer_with_masks(frames, &[mask], config);
    refined.models.push("sam");
    refined
}

/// As [`infer_with`], with the masks that are ready. It runs no model.
pub(crate) fn infer_with_masks(
    frames: &[Observation],
    masks: &[Mask],
    config: &Config,
) -> Inference {
    let frames = usable(frames);
    if frames.is_empty() {
        return Inference::default();
    }
    let (readings, hint) =
        measure(&Scene::new(&frames, &config.indicator), masks, Depth::Likely, config);
    Inference {
        width: readings.screen.size.width,
        height: readings.screen.size.height,
        gestures: readings.ranked(config),
        models: frames
            .iter()
            .any(|o| o.seen().detector_ran)
            .then_some("yolo")
            .into_iter()
            .collect(),
        chance: readings.chances(&config.weights).iter().sum(),
        hint,
        frames,
    }
}

/// Everything that any weights could choose from, without SAM. `None` for no frames.
pub fn measure_all(frames: &[Observation], config: &Config) -> Option<Readings> {
    let frames = Some(usable(frames)).filter(|frames| !frames.is_empty())?;
    Some(measure(&Scene::new(&frames, &config.indicator), &[], Depth::All, config).0)
}

/// Those of the last one's size, and not too many.
fn usable(frames: &[Observation]) -> Vec<Observation> {
    let shape = |of: &Observation| (of.seen().frame.size, of.seen().frame.view);
    let alike: Vec<_> =
        frames.iter().filter(|of| Some(shape(of)) == frames.last().map(shape)).collect();
    thinned(&alike).copied().cloned().collect()
}

/// The screen without whatever moves on it. `None` for no frames.
pub(crate) fn background(frames: &[Observation], config: &Config) -> Option<RgbImage> {
    let size = frames.last()?.seen().frame.working_size();
    let alike = thinned(frames).filter(|frame| frame.seen().frame.working_size() == size);
    Some(Scene::new(&alike.cloned().collect::<Vec<_>>(), &config.indicator).background)
}

pub fn thinned<T>(frames: &[T]) -> impl Iterator<Item = &T> {
    thinned_to(frames, MAX_FRAMES)
}

/// Evenly spread, and ending with the last.
pub fn thinned_to<T>(frames: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = frames.len().min(most);
    (1..=count).map(move |n| &frames[n * frames.len() / count - 1])
}
