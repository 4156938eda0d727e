//! Our inference, whole and with parts taken out.

use super::Stroke;
use slidescout_core::{
    config::Config,
    frame::Frame,
    indicator::{Mask, PointerCrop, Segmenter},
    inference::infer_with,
};
use slidescout_models::{Models, Observer};

const ABLATIONS: [(&str, &str); 5] = [
    ("trajectory only", "gesture.widgets = false"),
    ("widgets only", "gesture.direct = false"),
    ("no SAM", "indicator.sam = false"),
    ("no Kalman", "trajectory.kalman = false"),
    ("no cues", "indicator.cues = false"),
];
/// At 2, widget pairs never go first.
const T_TRAJ_SWEEP: [f32; 7] = [0.0, 0.1, 0.2, 0.3, 0.4, 0.6, 2.0];

pub struct Method {
    pub name: String,
    config: Config,
}

impl Method {
    /// Each is `config` with one change, but for the paper's preset.
    pub fn ablations(config: &Config) -> Vec<Self> {
        let changed = |name: String, toml: &str| Self {
            name,
            config: config.with_toml(toml).expect("an ablation is a valid change"),
        };
        let sweep = T_TRAJ_SWEEP
            .map(|t| changed(format!("T_traj = {t}"), &format!("gesture.t_traj = {t}")));
        let paper = Self { name: "--preset paper".into(), config: Config::paper() };
        let parts = ABLATIONS.map(|(name, toml)| changed(name.into(), toml));
        parts.into_iter().chain([paper]).chain(sweep).collect()
    }

    pub fn uses_sam(&self) -> bool {
        self.config.indicator.sam
    }
}

/// The ranked strokes under `config` and then under each method, and the hint's clearest frame.
pub fn run(
    frames: Vec<Frame>,
    models: &Models,
    config: &Config,
    others: &[Method],
) -> (Vec<Vec<Stroke>>, Option<Frame>) {
    let frames = Observer::new(models, config).observe_all(frames);
    let mut masks: Vec<Mask> = Vec::new();
    let mut segment = |pointer_crop: &PointerCrop| {
        let known = masks.iter().find(|mask| mask.pointer_crop.is(pointer_crop)).cloned();
        known.or_else(|| models.segment(pointer_crop).inspect(|mask| masks.push(mask.clone())))
    };
    let configs = [config].into_iter().chain(others.iter().map(|method| &method.config));
    let inferences: Vec<_> =
        configs.map(|config| infer_with(&frames, config, &mut segment)).collect();
    let clearest =
        inferences[0].hint.as_ref().map(|hint| &hint.pointer_crop.observation.seen().frame);
    let ranked = inferences.iter().map(|found| found.gestures.iter().map(Stroke::from).collect());
    (ranked.collect(), clearest.cloned())
}
