//! The two models, shared by everything in a process.

use super::{
    Observation,
    sam::{Mask, Portrait, Sam},
    yolo::Detector,
};
use crate::{
    config::Config,
    error::{Error, Result},
    frame::Frame,
    runtime::{self, Cache, Runtime, Source},
    text::note,
};
use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

/// The detector and SAM 2. Clones share them.
#[derive(Clone)]
pub struct Models {
    detector: Option<Arc<Detector>>,
    sam: Option<Arc<LazySam>>,
}

/// SAM takes a second and 250 MB to load, and many runs never meet a hint.
struct LazySam {
    runtime: Runtime,
    graph: PathBuf,
    loaded: OnceLock<Option<Sam>>,
}

impl Models {
    /// Loads what `config` asks for, fetching the runtime and the weights on first use.
    /// What cannot be had is reported once on standard error, and inference goes on without it.
    pub fn load(config: &Config) -> Self {
        let (cache, source) = (Cache::from_environment(), Source::on_first_use());
        let mut models = Self { detector: None, sam: None };
        if let Err(error) = models.fill(&cache, source, config.indicator.sam) {
            let lost = if models.detector.is_some() { "SAM" } else { "the detector and SAM" };
            note(format!("going on without {lost}: {error}"));
        }
        models
    }

    /// Fetches and checks everything now. Returns the runtime library's path.
    pub(crate) fn set_up(cache: &Cache, source: Source) -> Result<PathBuf> {
        runtime::discard_if_damaged(cache);
        let runtime = Runtime::load(cache, source)?;
        Detector::load(&runtime).map_err(refused)?;
        Sam::load(&runtime, &runtime::sam_graph(cache, source)?).map_err(refused)?;
        Ok(runtime.library)
    }

    fn fill(&mut self, cache: &Cache, source: Source, with_sam: bool) -> Result<()> {
        let runtime = Runtime::load(cache, source)?;
        self.detector = Some(Arc::new(Detector::load(&runtime).map_err(refused)?));
        if with_sam {
            let graph = runtime::sam_graph(cache, source)?;
            self.sam = Some(Arc::new(LazySam { runtime, graph, loaded: OnceLock::new() }));
        }
        Ok(())
    }

    /// Does a frame's own share of the work: histograms and detection.
    pub fn observe(&self, frame: Frame, config: &Config) -> Observation {
        let sightings = self.detector.as_ref().and_then(|detector| {
            let found = detector.detect(&frame.picture, config.indicator.plausible);
            found.map_err(|cause| note(refused(cause))).ok()
        });
        Observation::new(frame, sightings, config)
    }

    pub(crate) fn segment(&self, portrait: &Portrait) -> Option<Mask> {
        let lazy = self.sam.as_ref()?;
        let report = |cause| note(format!("going on without SAM: {}", refused(cause)));
        let sam =
            lazy.loaded.get_or_init(|| Sam::load(&lazy.runtime, &lazy.graph).map_err(report).ok());
        sam.as_ref()?.segment(portrait).map_err(report).ok()
    }
}

fn refused(cause: ort::Error) -> Error {
    Error::Service(format!(
        "ONNX Runtime could not run a model: {cause}. Run `slidescout setup` to check the cache, \
         or set ORT_DYLIB_PATH to a newer runtime."
    ))
}
