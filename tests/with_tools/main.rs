//! The tests that need Chromium, nats-server, adb, aapt, ffmpeg, npm, tesseract, openssl and npm.

#[path = "../common/mod.rs"]
mod common;

mod apks;
mod browser;
mod external_tools;
mod nats;
mod nights;
mod pages;
mod scenes;
mod web_runs;
