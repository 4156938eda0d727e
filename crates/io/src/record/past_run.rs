//! A run read back from its folder, whether it ended or was killed.

use super::{
    About, Causes, Counts, EVENTS_FILE, Event,
    case::{self, Case},
    cause_key,
    line::{Line, VERSION},
};
use crate::text;
use image::RgbImage;
use serde::Deserialize;
use slidescout_core::{
    error::{Error, Result},
    frame::decode,
};
use std::{
    collections::HashSet,
    fmt, fs,
    path::{Path, PathBuf},
};

#[derive(Deserialize)]
pub struct Touch {
    pub kind: String,
    pub points: Vec<[f64; 2]>,
    pub hold_ms: u32,
    pub duration_ms: u32,
    pub rest_ms: u32,
    pub score: f32,
    pub source: String,
}

impl fmt::Display for Touch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points: Vec<_> = self.points.iter().map(|[x, y]| format!("({x}, {y})")).collect();
        write!(f, "{} {}", self.kind, points.join(" → "))
    }
}

pub struct PastRun {
    pub folder: PathBuf,
    pub about: About,
    pub counts: Counts,
    pub lines: Vec<Line<Touch>>,
    pub causes: Causes,
    /// For each cause, the indices of its lines.
    pub lines_by_cause: Vec<Vec<usize>>,
    /// The start and end of each time that it was stuck.
    pub stuck: Vec<[u64; 2]>,
    pub unread_lines: usize,
}

/// Without the rejections that the game went on to handle, and without secrets.
fn as_they_stand(lines: Vec<Line<Touch>>) -> Vec<Line<Touch>> {
    let (mut standing, mut handled) = (Vec::new(), HashSet::new());
    for mut line in lines.into_iter().rev() {
        line.event.redact();
        match &line.event {
            Event::Handled { message, source } => {
                handled.insert(cause_key(Event::REJECTION, source, message));
            }
            Event::JsError { kind, message, source, .. }
                if handled.remove(&cause_key(kind, source, message)) => {}
            _ => standing.push(line),
        }
    }
    standing.reverse();
    standing
}

impl PastRun {
    pub fn read(folder: &Path) -> Result<Self> {
        let file = folder.join(EVENTS_FILE);
        let no_run = |why: &str| {
            let name = folder.display();
            Error::Input(format!("{name} {why}. Give the --out folder of a run."))
        };
        if !file.is_file() {
            return Err(no_run(&format!("holds no {EVENTS_FILE}")));
        }
        let text = text::read(&file)?;
        let rows = text.lines().filter(|row| !row.trim().is_empty());
        let lines: Vec<Line<Touch>> =
            rows.clone().filter_map(|row| serde_json::from_str(row).ok()).collect();
        let (unread_lines, lines) = (rows.count() - lines.len(), as_they_stand(lines));
        let about = match lines.first().map(|line| &line.event) {
            Some(Event::Start { version: VERSION, about }) => about.clone(),
            Some(Event::Start { version, .. }) => {
                return Err(Error::Input(format!(
                    "{}: `version` is {version}, but this slidescout reads version {VERSION}. \
                     Upgrade slidescout.",
                    file.display()
                )));
            }
            // Killed, or out of room, before its first line.
            None if text.is_empty() => About::default(),
            _ => return Err(no_run(&format!("has no start event at the top of {EVENTS_FILE}"))),
        };
        let (mut counts, mut stuck) = (Counts::default(), Vec::<[u64; 2]>::new());
        let (mut causes, mut lines_by_cause) = (Causes::default(), Vec::new());
        for (index, line) in lines.iter().enumerate() {
            if let Some(cause) =
                causes.add(&line.event, line.after_escape.unwrap_or(counts.escaped > 0))
            {
                lines_by_cause.resize(causes.all.len(), Vec::new());
                lines_by_cause[cause].push(index);
            }
            let was_stuck = counts.is_stuck();
            counts.add(line.t_ms, &line.event);
            match stuck.last_mut() {
                Some([_, end]) if was_stuck => *end = counts.duration_ms,
                _ if counts.is_stuck() => stuck.push([counts.progress_at(), counts.duration_ms]),
                _ => {}
            }
        }
        let folder = folder.canonicalize().map_err(|cause| Error::unreadable(folder, cause))?;
        Ok(Self { folder, about, counts, causes, lines_by_cause, stuck, unread_lines, lines })
    }

    /// `None` for a run that was killed or is still going.
    pub fn end(&self) -> Option<(Option<&str>, u64)> {
        match &self.lines.last()?.event {
            Event::End { failure, left_out } => Some((failure.as_deref(), *left_out)),
            _ => None,
        }
    }

    /// A page is passed around, so it must hold nothing from outside the run's folder.
    fn inside(&self, path: &Path) -> Option<PathBuf> {
        self.folder.join(path).canonicalize().ok().filter(|path| path.starts_with(&self.folder))
    }

    /// The case folders of the tarpits that were not passed.
    pub fn unpassed_cases(&self) -> Vec<PathBuf> {
        let tarpits = self.lines.split(|line| matches!(line.event, Event::Tarpit { .. }));
        let unpassed = tarpits
            .filter(|lines| !lines.iter().any(|line| matches!(line.event, Event::Escaped { .. })));
        let case = |line: &Line<Touch>| match &line.event {
            Event::Case { folder } => self.inside(&Path::new(folder).join(case::FILE_NAME)),
            _ => None,
        };
        unpassed.flatten().filter_map(case).map(|file| file.with_file_name("")).collect()
    }

    pub fn picture(&self, file: impl AsRef<Path>) -> Option<RgbImage> {
        decode(&fs::read(self.inside(file.as_ref())?).ok()?).ok()
    }

    pub fn frames_of_case(&self, folder: &str) -> Vec<PathBuf> {
        let file = self.inside(&Path::new(folder).join(case::FILE_NAME));
        let case = file.and_then(|file| Case::read(&file).ok());
        case.into_iter().flat_map(|case| case.frames).map(|frame| frame.file).collect()
    }
}
