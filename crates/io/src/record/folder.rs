//! A run's folder while it is written. Its cap, or a full disk, costs evidence and never the run.

use super::{
    Event,
    case::jpeg,
    disk_quota::{DiskQuota, Need},
    line::{Line, Picture, Step},
    tarpits::Tarpits,
};
use crate::{files, text::note};
use slidescout_core::{
    config,
    error::{Error, Result},
    indicator::Observation,
};
use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

pub const EVENTS_FILE: &str = "events.jsonl";
pub const LCOV_FILE: &str = "coverage.lcov";
/// What had run before the first forced entry.
pub const UNFORCED_LCOV_FILE: &str = "coverage-unforced.lcov";
const PICTURES_FOLDER: &str = "pictures";
/// What is made from a run, beside its log.
const REPORT_FILES: [&str; 6] =
    ["report.html", "junit.xml", "graph.json", "graph.dot", "findings.json", LCOV_FILE];
const STEPS_BEFORE_AN_ERROR: usize = 10;
/// They fill the timeline of a game that stays on one screen.
const ANSWERS_PICTURED: u32 = 100;
/// Enough to reach back to when a crash began.
const SCREENS_KEPT: usize = 12;
/// Of the cap. The rest is for the page, which repeats some of both.
const PICTURES_SHARE: f64 = 0.4;
const LOG_SHARE: f64 = 0.12;

struct Screen {
    t_ms: u64,
    observation: Observation,
    /// Once it has been written.
    picture: Option<Picture>,
}

pub struct Folder {
    path: PathBuf,
    events: File,
    events_length: u64,
    log_room: DiskQuota,
    picture_room: DiskQuota,
    tarpits: Tarpits,
    /// The latest first, as are the steps.
    screens: VecDeque<Screen>,
    steps: VecDeque<Step>,
    pictures: u32,
    /// How many of the graph's screens have been met, each with its picture.
    graph_screens: usize,
    answers: u32,
    pictures_steps: bool,
    left_out: u64,
}

impl Folder {
    /// `None` on a disk that is full already.
    pub fn create(
        path: &Path,
        game: Option<String>,
        pictures_steps: bool,
        config: &config::Record,
    ) -> Result<Option<Self>> {
        let file = path.join(EVENTS_FILE);
        if let Some(name) = REPORT_FILES.iter().find(|name| path.join(name).exists())
            && !file.exists()
        {
            return Err(Error::Input(format!(
                "{} holds a {name}, which this run would replace. Give --out a new folder.",
                path.display()
            )));
        }
        let events = match fs::create_dir_all(path)
            .and_then(|()| File::options().append(true).create_new(true).open(&file))
        {
            Ok(events) => events,
            Err(cause)
                if matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) =>
            {
                note(format!("going on without a folder: {}", Error::unwritable(path, cause)));
                return Ok(None);
            }
            Err(_) if file.exists() => {
                return Err(Error::Input(format!(
                    "{} holds an earlier run. Give --out a new folder, or remove that one.",
                    path.display()
                )));
            }
            Err(cause) => return Err(Error::unwritable(path, cause)),
        };
        let [picture_room, log_room] =
            [PICTURES_SHARE, LOG_SHARE].map(|share| DiskQuota::of(share * config.max_mb * 1e6));
        Ok(Some(Self {
            path: path.into(),
            events,
            events_length: 0,
            tarpits: Tarpits::new(path, game, picture_room.clone()),
            log_room,
            picture_room,
            screens: VecDeque::new(),
            steps: VecDeque::new(),
            pictures: 0,
            graph_screens: 0,
            answers: 0,
            pictures_steps,
            left_out: 0,
        }))
    }

    pub fn discard(self) -> io::Result<()> {
        fs::remove_file(self.path.join(EVENTS_FILE))
    }

    pub fn see(&mut self, t_ms: u64, observation: &Observation) {
        let is_same = |last: &&Screen| {
            last.observation.seen().frame.picture == observation.seen().frame.picture
        };
        let picture = self.screens.front().filter(is_same).and_then(|last| last.picture.clone());
        self.screens.push_front(Screen { t_ms, observation: observation.clone(), picture });
        self.screens.truncate(SCREENS_KEPT);
    }

    pub fn save_case(&mut self, frames: Vec<Observation>) -> Option<String> {
        self.finish_cases();
        self.tarpits.save(frames)
    }

    pub fn save_lcov(&mut self, name: &str, lcov: &str) {
        let written = match self.picture_room.take(lcov.len(), Need::Urgent) {
            true => files::replace(&self.path.join(name), lcov.as_bytes()).map(|()| true),
            false => Ok(false),
        };
        self.count_loss(written);
    }

    /// Gives how many things have been left out of the folder.
    pub fn finish_cases(&mut self) -> u64 {
        let saved = self.tarpits.finish();
        self.count_loss(saved);
        self.left_out
    }

    /// Adds the screen and the steps, as they were at `happened_ms`, where they are of use.
    pub fn write(&mut self, line: &mut Line, happened_ms: u64) {
        if let Some(gesture) = line.event.touch() {
            self.steps.push_front(Step { t_ms: line.t_ms, gesture: gesture.clone() });
            self.steps.truncate(2 * STEPS_BEFORE_AN_ERROR);
        }
        let need = if line.event.is_error() { Need::Urgent } else { Need::Routine };
        if need == Need::Urgent {
            let before = self.steps.iter().filter(|step| step.t_ms <= happened_ms);
            line.steps = before.take(STEPS_BEFORE_AN_ERROR).cloned().collect();
            line.steps.reverse();
        }
        let is_decisive = matches!(
            line.event,
            Event::Unreached { .. }
                | Event::Loading { .. }
                | Event::Blank
                | Event::Checkpoint { .. }
                | Event::FuzzerFailed { .. }
                | Event::Forced { .. }
                | Event::ScriptFailed { .. }
                | Event::Handled { .. }
                | Event::End { .. }
        );
        let is_shown = match line.event {
            Event::Screen { screen, .. } if screen >= self.graph_screens => {
                self.graph_screens = screen + 1;
                true
            }
            Event::Step { .. } | Event::Response(_) => self.pictures_steps,
            Event::Answered { .. } => {
                self.answers += 1;
                self.answers <= ANSWERS_PICTURED
            }
            Event::Trouble { .. }
            | Event::NotEntered { .. }
            | Event::Handled { .. }
            | Event::RequestFailed(_)
            | Event::Unstepped { .. } => false,
            Event::Page { .. } | Event::Blank | Event::End { .. } => true,
            _ => line.event.is_news(),
        };
        if is_shown {
            line.picture = self.picture(happened_ms, need);
        }
        let text = serde_json::to_string(&line).expect("events are plain data") + "\n";
        let has_room = is_decisive || self.log_room.take(text.len(), need);
        let written = if has_room { self.append(&text).map(|()| true) } else { Ok(false) };
        self.count_loss(written);
    }

    /// Half a line would spoil the next one, once the disk has room again.
    fn append(&mut self, text: &str) -> Result<()> {
        if let Err(cause) = self.events.write_all(text.as_bytes()) {
            let _ = self.events.set_len(self.events_length);
            return Err(Error::unwritable(&self.path.join(EVENTS_FILE), cause));
        }
        self.events_length += text.len() as u64;
        Ok(())
    }

    fn picture(&mut self, at_ms: u64, need: Need) -> Option<Picture> {
        let oldest = self.screens.len().checked_sub(1)?;
        let index = self.screens.iter().position(|screen| screen.t_ms <= at_ms).unwrap_or(oldest);
        if self.screens[index].picture.is_none() {
            let frame = &self.screens[index].observation.seen().frame;
            let name = |count: u32| format!("{PICTURES_FOLDER}/{:04}.jpg", count + 1);
            while self.path.join(name(self.pictures)).exists() {
                self.pictures += 1;
            }
            let picture = Picture {
                file: name(self.pictures),
                screen: [frame.size.width, frame.size.height],
            };
            let written = jpeg(&frame.picture).and_then(|bytes| {
                match self.picture_room.take(bytes.len(), need) {
                    true => write_new(&self.path.join(&picture.file), &bytes).map(|()| true),
                    false => Ok(false),
                }
            });
            if self.count_loss(written) {
                self.pictures += 1;
                self.screens[index].picture = Some(picture);
            }
        }
        self.screens[index].picture.clone()
    }

    /// Takes whether there was room for something, and says whether it was kept.
    fn count_loss(&mut self, had_room: Result<bool>) -> bool {
        match &had_room {
            Ok(true) => return true,
            _ if self.left_out > 0 => {}
            Ok(false) => note(format!(
                "{} is near its cap, so some evidence is left out. Raise --max-out-mb to keep more.",
                self.path.display()
            )),
            Err(error) => note(format!("the run goes on, but some evidence is left out: {error}")),
        }
        self.left_out += 1;
        false
    }
}

/// No line names the file until it is whole, so the run need not wait for the disk.
fn write_new(file: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        fs::create_dir_all(file.with_file_name(""))?;
        File::create_new(file)?.write_all(bytes).inspect_err(|_| drop(fs::remove_file(file)))
    };
    write().map_err(|cause| Error::unwritable(file, cause))
}
