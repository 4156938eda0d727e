//! The device that the user's target names.

use super::{Device, Fault, Screenshot, adb::Phone, browser::Browser};
use crate::{frame::Size, gesture::Gesture, record::Event};

pub enum PhoneOrBrowser {
    Phone(Box<Phone>),
    Browser(Box<Browser>),
}

macro_rules! on_either {
    ($either:expr, $device:ident => $call:expr) => {
        match $either {
            PhoneOrBrowser::Phone($device) => $call,
            PhoneOrBrowser::Browser($device) => $call,
        }
    };
}

impl PhoneOrBrowser {
    /// At the screen's own size.
    pub async fn screenshot(&mut self) -> Result<image::RgbImage, Fault> {
        on_either!(self, device => device.screenshot().await)
    }
}

impl Device for PhoneOrBrowser {
    async fn capture(&mut self, during_pause: bool) -> Result<Screenshot, Fault> {
        on_either!(self, device => device.capture(during_pause).await)
    }

    async fn perform(&mut self, gesture: &Gesture, frame: Size) -> Result<(), Fault> {
        on_either!(self, device => device.perform(gesture, frame).await)
    }

    fn stroke_ms(&self, gesture: &Gesture) -> u64 {
        on_either!(self, device => device.stroke_ms(gesture))
    }

    async fn intruder(&mut self, during_pause: bool) -> Option<String> {
        on_either!(self, device => device.intruder(during_pause).await)
    }

    async fn return_to_game(&mut self) {
        on_either!(self, device => device.return_to_game().await)
    }

    fn ends_in_a_hang(&mut self) -> bool {
        on_either!(self, device => device.ends_in_a_hang())
    }

    fn take_crashes(&mut self) -> Vec<Event> {
        on_either!(self, device => device.take_crashes())
    }
}
