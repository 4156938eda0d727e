//! SAM takes more memory than all the rest, so it is loaded on need and let go when idle.

use crate::{runtime::Engine, sam::Sam};
use slidescout_core::indicator::{Mask, PointerCrop};
use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

/// The steps of one tutorial follow each other sooner than this.
const IDLE: Duration = Duration::from_secs(15);

pub struct LazySam {
    engine: Engine,
    graph: PathBuf,
    most_copies: usize,
    state: Mutex<State>,
}

enum State {
    Unloaded,
    /// With when it was last asked for.
    Loaded(Arc<Sam>, Instant),
    Broken,
}

impl LazySam {
    pub fn new(engine: Engine, graph: PathBuf, most_copies: usize) -> Self {
        Self { engine, graph, most_copies, state: Mutex::new(State::Unloaded) }
    }

    /// `None` once it has failed to load.
    pub fn segment(&self, pointer_crop: &PointerCrop) -> ort::Result<Option<Mask>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let sam = match std::mem::replace(&mut *state, State::Broken) {
            State::Unloaded => Arc::new(Sam::load(&self.engine, &self.graph, self.most_copies)?),
            State::Loaded(sam, _) => sam,
            State::Broken => return Ok(None),
        };
        *state = State::Loaded(sam.clone(), Instant::now());
        drop(state);
        sam.segment(pointer_crop).map(Some)
    }

    /// It never waits for a load.
    pub fn unload_if_idle(&self, now: Instant) {
        if let Ok(mut state) = self.state.try_lock()
            && matches!(*state, State::Loaded(_, used) if now > used + IDLE)
        {
            *state = State::Unloaded;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Models;
    use slidescout_core::{
        config::Config,
        frame::{Frame, Point, Rect, Size},
        indicator::{Kind, Sighting},
    };

    #[test]
    fn it_is_loaded_on_need_and_again_after_a_rest() {
        let (config, tip) = (Config::default(), Point::new(50.0, 50.0));
        let models = Models::required(&config, 1).unwrap();
        let sighting = Sighting {
            kind: Kind::Hand,
            score: 1.0,
            tip,
            bounds: Rect::around(tip, 20.0),
            heading: Point::y(),
        };
        let observation = models.observe(Frame::black(Size::new(288, 512)), &config);
        let (sam, crop) = (models.sam.unwrap(), PointerCrop { observation, sighting });
        let is_loaded = |at: Instant| {
            sam.unload_if_idle(at);
            matches!(*sam.state.lock().unwrap(), State::Loaded(..))
        };
        for _ in 0..2 {
            let before = Instant::now();
            assert!(!is_loaded(before + 100 * IDLE));
            assert!(sam.segment(&crop).unwrap().is_some() && is_loaded(before + IDLE));
        }
    }
}
