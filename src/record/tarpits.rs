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
    folder: PathBuf,
    game: Option<String>,
    numbers: RangeFrom<u32>,
    saving: Option<JoinHandle<()>>,
}

impl Tarpits {
    pub fn new(run_folder: &Path, game: Option<String>) -> Self {
        Self { folder: run_folder.join(CASES_FOLDER), game, numbers: 1.., saving: None }
    }

    /// Only working pictures are kept while watching, so those are what the case holds.
    pub fn save(&mut self, frames: Vec<Observation>) {
        let Some(screen) = frames.last().map(|last| last.seen().frame.size) else { return };
        let mut folders = self.numbers.by_ref().map(|n| self.folder.join(format!("tarpit-{n:03}")));
        let Some(folder) = folders.find(|folder| !folder.exists()) else { return };
        let about = [("game", json!(self.game)), ("screen", json!([screen.width, screen.height]))];
        let mut case = Writer::new(&folder, about);
        let mut write = move || -> Result<()> {
            let mut frames = frames.iter().map(|observation| &observation.seen().frame);
            frames.try_for_each(|frame| case.add(&frame.picture, frame.t_ms))
        };
        self.finish();
        self.saving = Some(std::thread::spawn(move || {
            write().unwrap_or_else(|error| note(format!("a tarpit was not saved: {error}")));
        }));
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
