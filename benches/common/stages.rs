//! The inner stages, one at a time.

use slidescout_core::{
    config::Config,
    frame::Frame,
    gesture::Gesture,
    indicator::{Background, Observation},
    inference::{Depth, Inference, measure},
    monitor::{Monitor, Signature},
    session::Session,
    trajectory::Scene,
};
use slidescout_models::{Models, Observer};

pub fn histogram(frame: &Frame, config: &Config) -> impl Sized + use<> {
    Signature::of(&frame.picture, config.monitor.tiles)
}

/// Gives a look-up that meets every known state, as that of a new screen does.
pub fn look_up(known: impl Iterator<Item = Frame>, config: &Config) -> impl FnMut() -> bool {
    let mut monitor = Monitor::new(&config.monitor);
    let mut screens: Vec<_> =
        known.map(|frame| Signature::of(&frame.picture, config.monitor.tiles)).collect();
    screens.retain(|screen| monitor.visit(screen).is_new);
    // The one seen longest ago is compared last.
    let mut turns = (0..screens.len()).cycle();
    move || turns.next().is_some_and(|turn| monitor.visit(&screens[turn]).is_new)
}

pub fn detect(models: &Models, frame: &Frame, config: &Config) -> Option<usize> {
    models.detect(Background::default().compare(&frame.picture), config).map(|found| found.len())
}

/// The size of the mask, if there is a pointer and SAM ran on it.
pub fn segment(models: &Models, inference: &Inference) -> Option<usize> {
    slidescout_core::indicator::Segmenter::segment(models, &inference.hint.as_ref()?.pointer_crop)
        .map(|mask| mask.pixels.len())
}

/// Background, association, the loop, the Kalman filter and widget proposals.
pub fn track(frames: &[Observation], config: &Config) -> usize {
    measure(&Scene::new(frames, &config.indicator), &[], Depth::Likely, config).0.sources.len()
}

/// Gives the ranking of what [`track`] finds.
pub fn rank<'a>(frames: &'a [Observation], config: &'a Config) -> impl Fn() -> Vec<Gesture> + 'a {
    let (readings, _) = measure(&Scene::new(frames, &config.indicator), &[], Depth::Likely, config);
    move || readings.ranked(config)
}

/// Gives what `watch` does with each frame, which answers with the states found so far.
pub fn watch<'a>(models: &'a Models, config: &'a Config) -> impl FnMut(Frame) -> u32 + 'a {
    let (mut session, mut observer) = (Session::new(config), Observer::new(models, config));
    move |frame| {
        session.step(&observer.observe(frame));
        session.states_found()
    }
}
