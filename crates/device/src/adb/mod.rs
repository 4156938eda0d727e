//! An Android phone or emulator, through an adb server.

mod activities;
mod am_start;
mod capture;
pub mod crash_log;
mod device_lock;
pub mod display;
mod encoding_choice;
pub mod focus;
mod foreground;
pub mod host_app;
mod installed_apk;
mod keyboard;
pub mod link;
pub mod listing;
pub mod logcat;
mod output;
mod phone;
pub mod processes;
pub mod screen;
pub mod screencap;
mod screenrecord;
mod server;
mod stream;
mod stroke;

pub use device_lock::DeviceLock;
pub use link::{Link, list_devices, quoted};
pub use phone::Phone;
pub use server::{Server, Stream, read_message, server_address};
