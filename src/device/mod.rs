//! What the sidecar needs of a device.

pub mod adb;
pub mod browser;
mod either;

pub use either::PhoneOrBrowser;

use crate::{
    error::Error,
    frame::{Frame, Size},
    gesture::Gesture,
    record::Event,
};
use tokio::time::Instant;

/// Why a call to a device failed.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The device did not answer in time, or at all.
    #[error("{0}")]
    Link(String),
    /// It answered, but with nothing of use. The next call may do better.
    #[error("{0}")]
    Unusable(String),
    #[error(
        "{0} is in front instead of the game, and is left alone. If it is the game, correct --package."
    )]
    Elsewhere(String),
    /// It refused, and will go on refusing until someone changes a setting.
    #[error("{0}")]
    Refused(String),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Service(fault.to_string())
    }
}

pub struct Screenshot {
    pub frame: Frame,
    /// When its capture began.
    pub taken_at: Instant,
    pub encoding: &'static str,
}

pub trait Device {
    async fn capture(&mut self, during_pause: bool) -> Result<Screenshot, Fault>;

    /// Performs a gesture given in pixels of a `frame`-sized screenshot. Lifts the finger whatever happens.
    async fn perform(&mut self, gesture: &Gesture, frame: Size) -> Result<(), Fault>;

    /// The longest that [`Device::perform`] should take when all is well.
    fn stroke_ms(&self, gesture: &Gesture) -> u64;

    /// What is known to be in front instead of the game. Where the user named none, the game is
    /// whatever was in front at the last call that was not `during_pause`.
    async fn intruder(&mut self, during_pause: bool) -> Option<String>;

    /// One step on the way back from an intruder.
    async fn return_to_game(&mut self);

    /// For the end of a run: whether it is the game that does not answer, which is then a crash.
    fn ends_in_a_hang(&mut self) -> bool {
        false
    }

    /// The game's crashes and errors since the last call.
    fn take_crashes(&mut self) -> Vec<Event>;
}
