//! A run's events: counted, shown, and stored in its folder.

use super::{Event, tarpits::Tarpits};
use crate::{
    error::{Error, Result},
    indicator::Observation,
    text::note,
};
use serde::Serialize;
use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

pub const EVENTS_FILE: &str = "events.jsonl";
const VERSION: u32 = 1;

#[derive(Clone, Default, Serialize)]
pub struct Counts {
    pub states: u32,
    pub tarpits: u32,
    pub escaped: u32,
    pub gestures: u32,
    pub crashes: u32,
}

#[derive(Serialize)]
struct Line<'a> {
    t_ms: u64,
    #[serde(flatten)]
    event: &'a Event,
}

pub struct Journal {
    pub counts: Counts,
    file: Option<(PathBuf, File)>,
    tarpits: Option<Tarpits>,
}

impl Journal {
    /// An earlier run's events are never overwritten.
    pub fn open(folder: Option<&Path>, game: Option<String>) -> Result<Self> {
        let create = |folder: &Path| {
            fs::create_dir_all(folder).map_err(|cause| Error::unwritable(folder, cause))?;
            let path = folder.join(EVENTS_FILE);
            match File::create_new(&path) {
                Ok(file) => Ok((path, file)),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                    Err(Error::Input(format!(
                        "{} holds an earlier run. Give --out a new folder, or remove that one.",
                        folder.display()
                    )))
                }
                Err(cause) => Err(Error::unwritable(&path, cause)),
            }
        };
        let mut journal = Self {
            counts: Counts::default(),
            file: folder.map(create).transpose()?,
            tarpits: folder.map(|folder| Tarpits::new(folder, game)),
        };
        journal.add(0, &Event::Start { version: VERSION });
        Ok(journal)
    }

    /// For a run that never began, so that its folder can be used again.
    pub fn discard(self) {
        self.file.map(|(path, _)| fs::remove_file(path));
    }

    pub fn add_case(&mut self, frames: Vec<Observation>) {
        if let Some(tarpits) = &mut self.tarpits {
            tarpits.save(frames);
        }
    }

    pub fn add(&mut self, t_ms: u64, event: &Event) {
        match event {
            Event::State { .. } => self.counts.states += 1,
            Event::Tarpit { .. } => self.counts.tarpits += 1,
            Event::Gesture { .. } => self.counts.gestures += 1,
            Event::Escaped { .. } => self.counts.escaped += 1,
            Event::Crash { .. } => self.counts.crashes += 1,
            Event::Start { .. } | Event::GaveUp { .. } => {}
        }
        if !matches!(event, Event::Start { .. } | Event::State { .. }) {
            note(format!("{:5.1} s  {event}", t_ms as f32 / 1000.0));
        }
        if let Some((path, file)) = &mut self.file {
            let line = serde_json::to_string(&Line { t_ms, event }).expect("events are plain data");
            if let Err(cause) = file.write_all(format!("{line}\n").as_bytes()) {
                note(format!("going on without a log: {}", Error::unwritable(path, cause)));
                self.file = None;
            }
        }
    }
}
