//! A run's events: counted, shown, and stored in its folder with the screens that they are about.

use super::{About, Counts, Event, case::write_jpeg, tarpits::Tarpits};
use crate::{
    error::{Error, Result},
    gesture::Gesture,
    indicator::Observation,
    monitor::Pages,
    text::note,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

pub const EVENTS_FILE: &str = "events.jsonl";
pub const PICTURES_FOLDER: &str = "pictures";
pub const VERSION: u32 = 1;
const STEPS_BEFORE_AN_ERROR: usize = 10;

#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "G: Deserialize<'de>"))]
pub struct Line<G = Gesture> {
    pub t_ms: u64,
    #[serde(flatten)]
    pub event: Event<G>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<Picture>,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step<G>>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Picture {
    pub file: String,
    /// The screen's own size, which gestures are counted in.
    pub screen: [u32; 2],
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Step<G = Gesture> {
    pub t_ms: u64,
    #[serde(flatten)]
    pub gesture: G,
}

pub struct Journal {
    pub counts: Counts,
    pages: Pages,
    folder: Option<Folder>,
}

struct Folder {
    path: PathBuf,
    events: File,
    tarpits: Tarpits,
    screen: Option<Observation>,
    /// That screen's, once it has been written.
    picture: Option<Picture>,
    pictures: u32,
    steps: VecDeque<Step>,
}

impl Journal {
    /// An earlier run's events are never overwritten.
    pub fn open(folder: Option<&Path>, game: Option<String>, about: About) -> Result<Self> {
        let folder = folder.map(|path| Folder::create(path, game)).transpose()?;
        let mut journal = Self { counts: Counts::default(), pages: Pages::default(), folder };
        journal.add(0, Event::Start { version: VERSION, about });
        Ok(journal)
    }

    /// For a run that never began, so that its folder can be used again.
    pub fn discard(self) {
        self.folder.map(|folder| fs::remove_file(folder.path.join(EVENTS_FILE)));
    }

    /// The screen that the next events are about.
    pub fn see(&mut self, t_ms: u64, screen: &Observation) {
        if let Some(folder) = &mut self.folder {
            (folder.screen, folder.picture) = (Some(screen.clone()), None);
        }
        if let Some(page) = self.pages.add(&screen.seen().frame.picture) {
            self.add(t_ms, Event::Page { page });
        }
    }

    pub fn add_case(&mut self, t_ms: u64, frames: Vec<Observation>) {
        if let Some(folder) = self.folder.as_mut().and_then(|folder| folder.tarpits.save(frames)) {
            self.add(t_ms, Event::Case { folder });
        }
    }

    pub fn add(&mut self, t_ms: u64, event: Event) {
        self.counts.add(t_ms, &event);
        if is_news(&event) {
            note(format!("{:5.1} s  {event}", t_ms as f32 / 1000.0));
        }
        if let Some(Err(error)) = self.folder.as_mut().map(|folder| folder.write(t_ms, event)) {
            note(format!("going on without a log: {error}"));
            self.folder = None;
        }
    }
}

fn is_error(event: &Event) -> bool {
    matches!(event, Event::Crash { .. } | Event::JsError { .. })
}

fn is_news(event: &Event) -> bool {
    use Event::{Escaped, GaveUp, Gesture, Tarpit};
    is_error(event)
        || matches!(event, Tarpit { .. } | Gesture { .. } | Escaped { .. } | GaveUp { .. })
}

impl Folder {
    fn create(path: &Path, game: Option<String>) -> Result<Self> {
        fs::create_dir_all(path).map_err(|cause| Error::unwritable(path, cause))?;
        let file = path.join(EVENTS_FILE);
        let events = File::create_new(&file).map_err(|cause| match cause.kind() {
            ErrorKind::AlreadyExists => Error::Input(format!(
                "{} holds an earlier run. Give --out a new folder, or remove that one.",
                path.display()
            )),
            _ => Error::unwritable(&file, cause),
        })?;
        Ok(Self {
            path: path.into(),
            events,
            tarpits: Tarpits::new(path, game),
            screen: None,
            picture: None,
            pictures: 0,
            steps: VecDeque::new(),
        })
    }

    fn write(&mut self, t_ms: u64, event: Event) -> Result<()> {
        if let Event::Step { gesture } | Event::Gesture { gesture, .. } = &event {
            self.steps.push_front(Step { t_ms, gesture: gesture.clone() });
            self.steps.truncate(STEPS_BEFORE_AN_ERROR);
        }
        let is_shown = is_news(&event) || matches!(event, Event::Page { .. } | Event::End);
        let picture = is_shown.then(|| self.picture()).flatten();
        let steps = self.steps.iter().rev().filter(|_| is_error(&event)).cloned().collect();
        let line = Line { t_ms, event, picture, steps };
        let line = serde_json::to_string(&line).expect("events are plain data") + "\n";
        let written = self.events.write_all(line.as_bytes());
        written.map_err(|cause| Error::unwritable(&self.path.join(EVENTS_FILE), cause))
    }

    fn picture(&mut self) -> Option<Picture> {
        let frame = &self.screen.as_ref()?.seen().frame;
        if self.picture.is_none() {
            self.pictures += 1;
            let file = format!("{PICTURES_FOLDER}/{:04}.jpg", self.pictures);
            let written = write_jpeg(&self.path.join(&file), &frame.picture);
            written.map_err(|error| note(format!("a picture was not saved: {error}"))).ok()?;
            self.picture = Some(Picture { file, screen: [frame.size.width, frame.size.height] });
        }
        self.picture.clone()
    }
}
