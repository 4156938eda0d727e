//! A run of frames of one screen: its still background, and what changes against it.

use super::grouping::{Lead, group_detections};
use crate::{
    config,
    frame::{PLAUSIBLE_GAPS_MS, Point, Rect, colour_gap, pixels_of, size_of},
    indicator::{
        Observation, Seen,
        motion::{self, Changes, Stirred},
    },
};
use image::RgbImage;

/// The gap assumed between frames that have no times.
const USUAL_GAP_S: f32 = 0.7;

pub struct Scene<'a> {
    pub observations: &'a [Observation],
    pub config: &'a config::Indicator,
    /// Seconds from the first frame, if every frame has a time and they advance plausibly.
    pub times: Option<Vec<f32>>,
    pub background: RgbImage,
    pub(super) changes: Vec<Changes>,
    pub(super) threshold: u8,
    pub(super) groups: Vec<Vec<Lead>>,
}

impl<'a> Scene<'a> {
    pub fn new(observations: &'a [Observation], config: &'a config::Indicator) -> Self {
        let frames: Vec<&Seen> = observations.iter().map(Observation::seen).collect();
        let stirred = Stirred::among(&frames);
        let groups = group_detections(&frames, &stirred, config);
        let mut covered: Vec<Vec<Rect>> = vec![Vec::new(); frames.len()];
        for lead in groups.iter().take(1).flatten() {
            covered[lead.frame].extend(lead.sighting.reach());
        }
        let background = stirred.background(&frames, &covered);
        let gaps: Vec<_> =
            frames.iter().map(|seen| stirred.gaps(&seen.frame.picture, &background)).collect();
        let threshold = motion::threshold_for(&gaps, config.pixel_change);
        let changes = gaps.into_iter().map(|gaps| Changes::above(gaps, threshold)).collect();
        Self {
            observations,
            config,
            times: seconds(&frames),
            background,
            changes,
            threshold,
            groups,
        }
    }

    pub fn screen(&self) -> Rect {
        size_of(&self.background).area()
    }

    pub(super) fn side(&self) -> f32 {
        self.screen().extent().min()
    }

    pub(super) fn picture(&self, frame: usize) -> &RgbImage {
        &self.observations[frame].seen().frame.picture
    }

    pub(super) fn time_of(&self, frame: usize) -> f32 {
        self.times.as_ref().map_or(USUAL_GAP_S * frame as f32, |times| times[frame])
    }

    /// The working pixels in a box that one frame has changed.
    pub(super) fn outline(&self, frame: usize, bounds: &Rect) -> Vec<Point> {
        let (columns, rows) = bounds.spans(size_of(&self.background));
        let (width, mut outline) = (self.background.width(), Vec::new());
        for y in rows {
            let span = (y * width + columns.start) as usize..(y * width + columns.end) as usize;
            let [seen, behind] =
                [self.picture(frame), &self.background].map(|of| &pixels_of(of)[span.clone()]);
            let changed = (columns.start..)
                .zip(seen.iter().zip(behind))
                .filter(|(_, (a, b))| colour_gap(**a, **b) > self.threshold);
            outline.extend(changed.map(|(x, _)| Point::new(x as f32, y as f32).add_scalar(0.5)));
        }
        outline
    }
}

fn seconds(frames: &[&Seen]) -> Option<Vec<f32>> {
    let times: Vec<u64> = frames.iter().map(|seen| seen.frame.t_ms).collect::<Option<_>>()?;
    let mut gaps: Vec<u64> =
        times.windows(2).map(|pair| pair[1].checked_sub(pair[0])).collect::<Option<_>>()?;
    gaps.sort_unstable();
    PLAUSIBLE_GAPS_MS
        .contains(gaps.get(gaps.len() / 2)?)
        .then(|| times.iter().map(|t| (t - times[0]) as f32 / 1000.0).collect())
}
