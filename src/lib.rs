//! Frees UI fuzzers from the drag tutorials of mobile mini-games.
//!
//! Turn each screenshot into a [`Frame`] and have an [`Observer`] look at it. Then either give
//! a run of them to [`infer`], or give them one by one to a [`Session`] and do as it says:
//!
//! ```no_run
//! use slidescout::{Action, Config, Frame, Models, Observer, Session};
//! # fn screenshot() -> Vec<u8> { Vec::new() }
//! # fn fuzz_once() {}
//! # fn perform(_: &slidescout::Gesture) {}
//!
//! let config = Config::default();
//! let (models, mut session) = (Models::load(&config), Session::new(&config));
//! let mut observer = Observer::new(&models, &config);
//! let start = std::time::Instant::now();
//! loop {
//!     let t_ms = start.elapsed().as_millis() as u64;
//!     let frame = Frame::decode(&screenshot())?.at(t_ms);
//!     match session.step(&observer.observe(frame)) {
//!         Action::Gesture(gesture) => perform(&gesture),
//!         Action::Observe { wait_ms } => std::thread::sleep(std::time::Duration::from_millis(wait_ms)),
//!         _ => fuzz_once(),
//!     }
//!     session.refine(&models);
//! }
//! # Ok::<(), slidescout::Error>(())
//! ```
#![warn(missing_docs)]

pub use slidescout_core::{
    config::Config,
    error::Error,
    frame::Frame,
    gesture::{Gesture, GestureKind},
    indicator::Observation,
    inference::Inference,
    session::{Action, Session},
};
pub use slidescout_models::{Models, Observer, infer};
