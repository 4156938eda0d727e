//! An Android phone or emulator, through an adb server.

mod camera;
mod claim;
pub mod crash_log;
pub mod focus;
mod front;
pub mod link;
pub mod listing;
pub mod logcat;
mod phone;
mod race;
pub mod screen;
pub mod screencap;
mod server;
mod stroke;

pub use claim::Claim;
pub use link::{Link, list_devices, quoted};
pub use phone::Phone;
pub use server::{Server, Stream, read_message, server_address};
