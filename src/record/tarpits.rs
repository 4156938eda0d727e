//! A run's tarpits, saved as cases beside the watching so that no stroke waits for the disk.

use super::case::Writer;
use crate::{error::Result, indicator::Observation, text::note};
use serde_json::json;
use std::{
    ops::RangeFrom,
    path::{Path, PathBuf},
    thread::JoinHandle,
};

pub const CASES_FOLDER: &str = "cases";

pub struct Tarpits {
    run_folder: PathBuf,
    game: Option<String>,
    numbers: RangeFrom<u32>,
    saving: Option<JoinHandle<()>>,
}

impl Tarpits {
    pub fn new(run_folder: &Path, game: Option<String>) -> Self {
        Self { run_folder: run_folder.into(), game, numbers: 1.., saving: None }
    }

    /// Only working pictures are kept while watching, so those are what the case holds.
    /// Gives the case's path in the run's folder.
    pub fn save(&mut self, frames: Vec<Observation>) -> Option<String> {
        let screen = frames.last()?.seen().frame.size;
        let mut names = self.numbers.by_ref().map(|n| format!("{CASES_FOLDER}/tarpit-{n:03}"));
        let name = names.find(|name| !self.run_folder.join(name).exists())?;
        let about = [("game", json!(self.game)), ("screen", json!([screen.width, screen.height]))];
        let mut case = Writer::new(&self.run_folder.join(&name), about);
        let mut write = move || -> Result<()> {
            let mut frames = frames.iter().map(|observation| &observation.seen().frame);
            frames.try_for_each(|frame| case.add(&frame.picture, frame.t_ms))
        };
        self.finish();
        self.saving = Some(std::thread::spawn(move || {
            write().unwrap_or_else(|error| note(format!("a tarpit was not saved: {error}")));
        }));
        Some(name)
    }

    fn finish(&mut self) {
        self.saving.take().map(JoinHandle::join);
    }
}

impl Drop for Tarpits {
    fn drop(&mut self) {
        self.finish();
    }
}
