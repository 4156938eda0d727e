//! Frames in, decisions out. Nothing here reads a file, a clock or a socket, or runs a model.
//!
//! [`monitor`] sees that the fuzzer is stuck. [`indicator`] finds the pointer, [`trajectory`] its
//! path and [`gesture`] the strokes to try; [`inference`] joins those three. [`play`] makes a
//! tutorial's move on later screens. [`session`] says when.

pub mod canvas;
pub mod config;
pub mod error;
pub mod evidence;
pub mod frame;
pub mod gesture;
pub mod indicator;
pub mod inference;
pub mod monitor;
pub mod play;
pub mod session;
pub mod trajectory;
