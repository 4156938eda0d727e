//! The device that the user's target names.

use super::{
    Clock, Declared, Device, Entry, Failure, Fault, Play, Scenes, Screenshot, Urgency, adb::Phone,
    browser::Browser,
};
use slidescout_core::{
    frame::{Frame, Rect, Size},
    gesture::Gesture,
};
use slidescout_io::record::{Coverage, WayIn};
use tokio::time::Instant;

pub enum AnyDevice {
    Phone(Box<Phone>),
    Browser(Box<Browser>),
}

macro_rules! delegate {
    ($any:expr, $device:ident => $call:expr) => {
        match $any {
            AnyDevice::Phone($device) => $call,
            AnyDevice::Browser($device) => $call,
        }
    };
}

impl AnyDevice {
    /// At the screen's own size.
    pub async fn screenshot(&mut self) -> Result<image::RgbImage, Fault> {
        delegate!(self, device => device.screenshot().await)
    }
}

impl Device for AnyDevice {
    fn clock(&self) -> Clock {
        delegate!(self, device => device.clock())
    }

    async fn wait_until(&mut self, at: Instant) -> Result<(), Fault> {
        delegate!(self, device => device.wait_until(at).await)
    }

    async fn coverage(&mut self) -> Option<Coverage> {
        delegate!(self, device => device.coverage().await)
    }

    fn lcov(&self) -> Option<String> {
        delegate!(self, device => device.lcov())
    }

    async fn capture(&mut self, urgency: Urgency) -> Result<Screenshot, Fault> {
        delegate!(self, device => device.capture(urgency).await)
    }

    fn crop(&mut self, view: Rect) -> Option<Frame> {
        delegate!(self, device => device.crop(view))
    }

    async fn perform(&mut self, gesture: &Gesture, frame: Size) -> Result<(), Fault> {
        delegate!(self, device => device.perform(gesture, frame).await)
    }

    async fn type_text(&mut self, text: &str) -> Result<(), Fault> {
        delegate!(self, device => device.type_text(text).await)
    }

    fn take_console(&mut self) -> Vec<String> {
        delegate!(self, device => device.take_console())
    }

    async fn loading_sign(&mut self, play: Play) -> Option<String> {
        delegate!(self, device => device.loading_sign(play).await)
    }

    fn stroke_ms(&self, gesture: &Gesture) -> u64 {
        delegate!(self, device => device.stroke_ms(gesture))
    }

    fn fitted(&self, gesture: &Gesture, frame: Size) -> Gesture {
        delegate!(self, device => device.fitted(gesture, frame))
    }

    async fn check_foreground(&mut self) -> Result<(), Fault> {
        delegate!(self, device => device.check_foreground().await)
    }

    fn activity(&self) -> Option<String> {
        delegate!(self, device => device.activity())
    }

    async fn controls(&mut self, frame: Size) -> Vec<Declared> {
        delegate!(self, device => device.controls(frame).await)
    }

    async fn scenes(&mut self) -> Option<Scenes> {
        delegate!(self, device => device.scenes().await)
    }

    async fn ways_in(&mut self, names: &[String], displayed: &[String]) -> Vec<WayIn> {
        delegate!(self, device => device.ways_in(names, displayed).await)
    }

    async fn enter(&mut self, scene: &str) -> Result<Entry, Fault> {
        delegate!(self, device => device.enter(scene).await)
    }

    async fn has_hidden_something(&mut self) -> bool {
        delegate!(self, device => device.has_hidden_something().await)
    }

    async fn restart(&mut self) -> Result<(), Fault> {
        delegate!(self, device => device.restart().await)
    }

    fn end_stream(&mut self) {
        delegate!(self, device => device.end_stream())
    }

    fn mini_game(&self) -> Option<Option<&str>> {
        delegate!(self, device => device.mini_game())
    }

    async fn close_notice(&mut self) -> bool {
        delegate!(self, device => device.close_notice().await)
    }

    async fn return_to_game(&mut self) {
        delegate!(self, device => device.return_to_game().await)
    }

    async fn reconnect(&mut self) {
        delegate!(self, device => device.reconnect().await)
    }

    async fn take_failures(&mut self) -> Vec<Failure> {
        delegate!(self, device => device.take_failures().await)
    }

    async fn finish(&mut self) -> bool {
        delegate!(self, device => device.finish().await)
    }
}
