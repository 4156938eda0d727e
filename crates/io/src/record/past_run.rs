//! A run read back from its folder, whether it ended or was killed.

use super::{
    About, Causes, Counts, EVENTS_FILE, Event, Judgement, Progress,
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
    pub progress: Progress,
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

/// A page is passed around, so it must hold nothing from outside its folder.
fn inside(folder: &Path, path: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok()?;
    folder.join(path).canonicalize().ok().filter(|path| path.starts_with(&folder))
}

pub fn picture_in(folder: &Path, file: &Path) -> Option<RgbImage> {
    decode(&fs::read(inside(folder, file)?).ok()?).ok()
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
            Some(Event::Start { version: VERSION, about }) => About::clone(about),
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
        let mut progress = Progress::default();
        for (index, line) in lines.iter().enumerate() {
            progress.add(line);
            if let Some(cause) = causes.add(line, line.after_escape.unwrap_or(counts.escaped > 0)) {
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
        Ok(Self {
            folder,
            about,
            counts,
            causes,
            progress,
            lines_by_cause,
            stuck,
            unread_lines,
            lines,
        })
    }

    pub fn judge(&self) -> Judgement {
        self.progress.judge(&self.counts, &self.causes.all)
    }

    /// `None` for a run that was killed or is still going.
    pub fn end(&self) -> Option<(Option<&str>, u64)> {
        match &self.lines.last()?.event {
            Event::End { failure, left_out } => Some((failure.as_deref(), *left_out)),
            _ => None,
        }
    }

    fn inside(&self, path: &Path) -> Option<PathBuf> {
        inside(&self.folder, path)
    }

    /// Each tarpit's lines, from its own to the next one's.
    pub fn tarpits(&self) -> impl Iterator<Item = &[Line<Touch>]> {
        let is_tarpit = |line: &Line<Touch>| matches!(line.event, Event::Tarpit { .. });
        self.lines.chunk_by(move |_, next| !is_tarpit(next)).filter(move |all| is_tarpit(&all[0]))
    }

    /// The folder that holds the frames of one of those.
    pub fn case_of(&self, tarpit: &[Line<Touch>]) -> Option<PathBuf> {
        let file = tarpit.iter().find_map(|line| match &line.event {
            Event::Case { folder } => self.inside(&Path::new(folder).join(case::FILE_NAME)),
            _ => None,
        });
        file.map(|file| file.with_file_name(""))
    }

    /// The case folders of the tarpits that were not passed.
    pub fn unpassed_cases(&self) -> Vec<PathBuf> {
        let is_escape = |line: &Line<Touch>| matches!(line.event, Event::Escaped { .. });
        let unpassed = self.tarpits().filter(|lines| !lines.iter().any(is_escape));
        unpassed.filter_map(|lines| self.case_of(lines)).collect()
    }

    pub fn picture(&self, file: impl AsRef<Path>) -> Option<RgbImage> {
        picture_in(&self.folder, file.as_ref())
    }

    pub fn frames_of_case(&self, folder: &str) -> Vec<PathBuf> {
        let file = self.inside(&Path::new(folder).join(case::FILE_NAME));
        let case = file.and_then(|file| Case::read(&file).ok());
        case.into_iter().flat_map(|case| case.frames).map(|frame| frame.file).collect()
    }
}
