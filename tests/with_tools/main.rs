//! The tests that need Chromium, nats-server, adb, aapt, ffmpeg, tesseract and openssl.

#[path = "../common/mod.rs"]
mod common;

mod browser;
mod external_tools;
mod nats;
mod web_runs;
