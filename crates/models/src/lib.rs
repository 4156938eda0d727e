//! The two models, shared by everything in a process.

mod detector;
mod lazy_sam;
mod observer;
mod pool;
pub mod runtime;
mod sam;

pub use observer::Observer;

use detector::Detector;
use lazy_sam::LazySam;
use runtime::{Cache, Runtime, Source};
use sam::Sam;
use slidescout_core::{
    config::Config,
    error::{Error, Result},
    frame::Frame,
    indicator::{Mask, Observation, PointerCrop, Segmenter, Sighting, WithMotion},
    inference::{Inference, infer_with},
};
use slidescout_io::text::note;
use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

/// The detector and SAM 2. Clones share them.
#[derive(Clone)]
pub struct Models {
    detector: Option<Arc<Detector>>,
    sam: Option<Arc<LazySam>>,
    failure: Arc<OnceLock<String>>,
}

impl Models {
    /// Loads what `config` asks for, fetching the runtime and the weights on first use.
    /// What cannot be had is reported once on standard error, and inference goes on without it.
    pub fn load(config: &Config) -> Self {
        let mut models = Self::none();
        if let Err(error) = models.fill(config, 1) {
            let lost = if models.detector.is_some() { "SAM" } else { "the detector and SAM" };
            note(format!("going on without {lost}: {error}"));
        }
        models
    }

    /// For scoring, where a figure without one of them would be another method's. With one copy
    /// of SAM, cores would wait for it.
    #[doc(hidden)]
    pub fn required(config: &Config, most_sam_copies: usize) -> Result<Self> {
        let mut models = Self::none();
        models.fill(config, most_sam_copies).map(|()| models)
    }

    #[doc(hidden)]
    pub fn none() -> Self {
        Self { detector: None, sam: None, failure: Arc::default() }
    }

    /// Fails if a model that was loaded, or was to be on first need, did not run.
    #[doc(hidden)]
    pub fn check_none_failed(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |why| Err(Error::Service(why.clone())))
    }

    /// Only the first, since a model that fails tends to do so for every frame.
    fn note_failure(&self, cause: ort::Error) {
        let why = refused(cause).to_string();
        if self.failure.set(why.clone()).is_ok() {
            note(why);
        }
    }

    /// Fetches and checks everything now. Returns the runtime library's path.
    #[doc(hidden)]
    pub fn set_up(cache: &Cache, source: Source, config: &Config) -> Result<PathBuf> {
        runtime::discard_if_damaged(cache);
        let runtime = Runtime::load(cache, source)?;
        let engine = runtime.engine(&config.runtime);
        Detector::load(&engine).map_err(refused)?;
        Sam::load(&engine, &runtime::sam_graph(cache, source)?, 1).map_err(refused)?;
        Ok(runtime.library)
    }

    /// Loads the detector with what is here already. Returns the runtime library's path.
    #[doc(hidden)]
    pub fn check_runtime(cache: &Cache, config: &Config) -> Result<PathBuf> {
        let runtime = Runtime::load(cache, Source::Offline)?;
        Detector::load(&runtime.engine(&config.runtime)).map_err(refused)?;
        Ok(runtime.library)
    }

    fn fill(&mut self, config: &Config, most_copies: usize) -> Result<()> {
        let (cache, source) = (&Cache::from_environment(), Source::on_first_use());
        let engine = Runtime::load(cache, source)?.engine(&config.runtime);
        self.detector = Some(Arc::new(Detector::load(&engine).map_err(refused)?));
        if config.indicator.sam {
            let graph = runtime::sam_graph(cache, source)?;
            self.sam = Some(Arc::new(LazySam::new(engine, graph, most_copies)));
        }
        Ok(())
    }

    /// Does one frame's share of the work, by looks alone. An [`Observer`] sees motion too.
    pub fn observe(&self, frame: Frame, config: &Config) -> Observation {
        Observer::new(self, config).observe(frame)
    }

    #[doc(hidden)]
    pub fn detect(&self, picture: WithMotion, config: &Config) -> Option<Vec<Sighting>> {
        let found = self.detector.as_ref()?.detect(picture, config.indicator.plausible);
        found.map_err(|cause| self.note_failure(cause)).ok()
    }
}

impl Segmenter for Models {
    fn segment(&self, pointer_crop: &PointerCrop) -> Option<Mask> {
        self.sam.as_ref()?.segment(pointer_crop).map_err(|cause| self.note_failure(cause)).ok()?
    }
}

/// Ranks gestures for frames of one screen, oldest first. Frames of another size than the last
/// are left out. SAM runs at most once, if the likeliest pointer's outline matters.
pub fn infer(frames: &[Observation], models: &Models, config: &Config) -> Inference {
    infer_with(frames, config, |pointer_crop| models.segment(pointer_crop))
}

fn refused(cause: ort::Error) -> Error {
    Error::Service(format!(
        "ONNX Runtime could not run a model: {cause}. Run `slidescout setup` to check the cache, \
         or set ORT_DYLIB_PATH to a newer runtime."
    ))
}
