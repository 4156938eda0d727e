//! One screen's frames in their order, so that the detector sees what moves.

use crate::Models;
use slidescout_core::{
    config::Config,
    frame::Frame,
    indicator::{Background, Observation},
};
use std::time::Instant;

/// Looks at each frame of one device in turn. It finds fainter hints than [`Models::observe`].
pub struct Observer {
    models: Models,
    config: Config,
    background: Background,
    latest: Option<Observation>,
}

impl Observer {
    /// One that has seen nothing yet.
    pub fn new(models: &Models, config: &Config) -> Self {
        let (models, config) = (models.clone(), config.clone());
        Self { models, config, background: Background::default(), latest: None }
    }

    /// Does a frame's own share of the work. A screen that has not changed costs no detection.
    pub fn observe(&mut self, frame: Frame) -> Observation {
        self.models.sam.iter().for_each(|sam| sam.unload_if_idle(Instant::now()));
        let picture = self.background.compare(&frame.picture);
        let before = self.latest.as_ref().map(Observation::seen);
        let sightings = before
            .filter(|seen| seen.detector_ran && seen.frame.picture == frame.picture)
            .map(|same| same.sightings.clone())
            .or_else(|| self.models.detect(picture, &self.config));
        self.latest.insert(Observation::new(frame, sightings, &self.config)).clone()
    }

    #[doc(hidden)]
    pub fn has_observed(&self) -> bool {
        self.latest.is_some()
    }

    /// For frames that are all at hand: the later ones give the first their background.
    pub fn observe_all(&mut self, frames: Vec<Frame>) -> Vec<Observation> {
        frames.iter().rev().for_each(|frame| _ = self.background.compare(&frame.picture));
        frames.into_iter().map(|frame| self.observe(frame)).collect()
    }
}
