//! Phones and browsers, and the fuzzers that run on them. [`Device`] is what the sidecar needs.

pub mod adb;
mod any_device;
pub mod browser;
mod clock;
mod console_lines;
pub mod fuzzer;
pub mod signals;

pub use any_device::AnyDevice;
pub use clock::{Clock, ClockKind};

use slidescout_core::{
    error::Error,
    frame::{Frame, Rect, Size},
    gesture::Gesture,
};
use slidescout_io::record::{Coverage, Event, WayIn};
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
    /// A frame that is all black, which may be the game's own or a capture that cannot see.
    #[error("{0}")]
    Black(String, Size),
    /// Something else is in front of the game.
    #[error("{0}")]
    Elsewhere(String),
    #[error("the game has been started again")]
    Restarted,
    /// The frames so far were not of the game's screen. The next will be.
    #[error("the frames were not of the game's screen")]
    Misled,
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

/// A crash or an error of the game's.
pub struct Failure {
    pub event: Event,
    pub at: Instant,
}

/// A control that the game's own page declares.
pub struct Declared {
    /// In the frame's pixels.
    pub area: Rect,
    /// Whether it is meant to work just now.
    pub is_enabled: bool,
    pub words: String,
}

/// A web game's scenes, or an app's activities.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenes {
    /// Such as `Phaser 3`, or `Android`.
    pub engine: String,
    pub all: Vec<String>,
    /// The one on top comes last.
    pub showing: Vec<String>,
    /// Those that have shown since the last call, however briefly, in order.
    pub shown: Vec<String>,
}

/// What came of asking for a scene.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// The game is loading, and may be asked again.
    Early,
    /// With the call or the command that was made. The scene may still fail to show.
    Asked(String),
    /// With the reason.
    Refused(String),
}

/// How much it matters that a frame comes soon.
#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    None,
    /// A hint or a tarpit may be about to show.
    Watching,
    /// The fuzzer waits.
    Paused,
}

#[allow(async_fn_in_trait, reason = "a run keeps its device on one thread")]
pub trait Device {
    /// Every time that the device gives or takes is by this.
    fn clock(&self) -> Clock {
        Clock::default()
    }

    /// Lets the game run.
    async fn wait_until(&mut self, at: Instant) -> Result<(), Fault> {
        tokio::time::sleep_until(at).await;
        Ok(())
    }

    /// Of the whole run so far, where the game's code can be seen.
    async fn coverage(&mut self) -> Option<Coverage> {
        None
    }

    /// That of the last call to [`Device::coverage`], as an lcov file.
    fn lcov(&self) -> Option<String> {
        None
    }

    async fn capture(&mut self, urgency: Urgency) -> Result<Screenshot, Fault>;

    /// That part of the last screenshot, scaled from its own pixels.
    fn crop(&mut self, view: Rect) -> Option<Frame>;

    /// Ends whatever `capture` has set going on the device for urgent frames.
    fn end_stream(&mut self) {}

    /// The gesture, in pixels of a `frame`-sized screenshot, as this device can send it.
    fn fitted(&self, gesture: &Gesture, _frame: Size) -> Gesture {
        gesture.clone()
    }

    /// Performs a fitted gesture. Lifts the finger whatever happens.
    async fn perform(&mut self, gesture: &Gesture, frame: Size) -> Result<(), Fault>;

    /// Into whatever has the focus. A line break is Enter.
    async fn type_text(&mut self, text: &str) -> Result<(), Fault>;

    /// What the game has logged since the last call.
    fn take_console(&mut self) -> Vec<String>;

    /// What shows that the game is still loading.
    async fn loading_sign(&mut self, play: Play) -> Option<String>;

    /// What [`Device::perform`] should take when all is well.
    fn stroke_ms(&self, gesture: &Gesture) -> u64;

    /// Fails if something else is known to be in front, or the game has restarted since the last call.
    async fn check_foreground(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    /// The one that was in front at the last check, be it the game's or not.
    fn activity(&self) -> Option<String> {
        None
    }

    /// In an app that hosts mini-games: the name of the one that was last in front, if it has one.
    fn mini_game(&self) -> Option<Option<&str>> {
        None
    }

    async fn controls(&mut self, _frame: Size) -> Vec<Declared> {
        Vec::new()
    }

    /// `None` while no engine is recognised, or no APK has been read.
    async fn scenes(&mut self) -> Option<Scenes> {
        None
    }

    /// One for each name. `displayed` has the scenes that have shown in the run.
    async fn ways_in(&mut self, _names: &[String], _displayed: &[String]) -> Vec<WayIn> {
        Vec::new()
    }

    /// Goes to a scene by a way that no player has.
    async fn enter(&mut self, _scene: &str) -> Result<Entry, Fault> {
        Ok(Entry::Refused("the game's scenes are not known".into()))
    }

    /// Whether, since the last call, the game has opened something that we kept off the screen.
    async fn has_hidden_something(&mut self) -> bool {
        false
    }

    /// Ends the game and starts it again. What it has saved is kept.
    async fn restart(&mut self) -> Result<(), Fault>;

    /// Closes a notice of the system's that no fuzzer gets past. Says whether there was one.
    async fn close_notice(&mut self) -> bool {
        false
    }

    /// One step on the way back from something else.
    async fn return_to_game(&mut self) {}

    /// One try at mending a link that is down.
    async fn reconnect(&mut self) {}

    /// The game's failures since the last call.
    async fn take_failures(&mut self) -> Vec<Failure>;

    /// Settles what is under way. Says whether it is the game that does not answer, which is then
    /// a failure of its own and not the device's.
    async fn finish(&mut self) -> bool;
}

/// How a game has taken its touches so far.
#[derive(Clone, Copy)]
pub struct Play {
    /// It has been touched, has hardly answered, and has shown no hint.
    pub is_unplayed: bool,
    /// It has lately done neither.
    pub has_stopped: bool,
    pub has_run_code: bool,
    /// It holds no more than a bar, a spinner and a few words.
    pub is_screen_empty: bool,
}
