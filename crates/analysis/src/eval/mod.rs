//! Offline scoring of a folder of cases, with the paper's measures.

mod baselines;
mod methods;
mod metrics;
mod predictions;
mod summary;
mod truth;

pub use methods::Method;
pub use metrics::{Gate, MEASURES};
pub use predictions::Predictions;
pub use summary::{Group, Summary};
pub use truth::{Truth, Wants};

use metrics::{Chances, TRIES};
use rayon::prelude::*;
use serde::Serialize;
use slidescout_core::{
    config::Config,
    error::{Error, Result},
    frame::Frame,
    gesture::Gesture,
};
use slidescout_io::record::{answer::Place, case};
use slidescout_models::Models;
use std::path::{Path, PathBuf};

/// Whose gestures are scored.
pub enum Subject<'a> {
    /// Ours, and each of these other methods on the same detections.
    Ours(&'a Models, &'a [Method]),
    Predicted(&'a Predictions),
}

/// A ranked gesture, ours or another tool's.
#[derive(Clone)]
pub struct Stroke {
    pub points: Vec<Place>,
    pub score: Option<f64>,
    pub source: &'static str,
}

impl From<&Gesture> for Stroke {
    fn from(gesture: &Gesture) -> Self {
        Self {
            points: gesture.path().iter().map(|point| point.cast()).collect(),
            score: Some((f64::from(gesture.score) * 1000.0).round() / 1000.0),
            source: gesture.source,
        }
    }
}

/// What became of one case.
pub struct Verdict {
    pub truth: Truth,
    /// Each with whether it is right.
    pub strokes: Vec<(Stroke, bool)>,
    /// The frame that shows the hint best, if it was asked for.
    pub frame: Option<Frame>,
    baselines: Option<[Chances; baselines::NAMES.len()]>,
    /// For each other method, whether each of its strokes is right.
    others: Vec<Vec<bool>>,
}

impl Verdict {
    /// Takes the strokes of the method under test, and then those of each other method.
    pub fn new(truth: Truth, mut ranked: Vec<Vec<Stroke>>) -> Self {
        ranked.iter_mut().for_each(|strokes| strokes.truncate(TRIES));
        let are_right = |list: &Vec<Stroke>| list.iter().map(|one| truth.accepts(one)).collect();
        Self {
            strokes: ranked[0].iter().map(|one| (one.clone(), truth.accepts(one))).collect(),
            others: ranked[1..].iter().map(are_right).collect(),
            frame: None,
            baselines: None,
            truth,
        }
    }

    /// Of the first right stroke, from 1.
    pub fn rank(&self) -> Option<usize> {
        self.strokes.iter().position(|(_, is_right)| *is_right).map(|index| index + 1)
    }
}

#[derive(Serialize)]
pub struct Problem {
    pub case: String,
    pub error: String,
}

#[derive(Default)]
pub struct Evaluation {
    pub verdicts: Vec<Verdict>,
    pub problems: Vec<Problem>,
    /// Cases that have no `answers` yet.
    pub unlabelled: Vec<String>,
}

impl Evaluation {
    /// What `work` makes of each case. Those that it cannot use are noted.
    pub fn gather<T: Send>(
        &mut self,
        entries: &[Entry],
        work: impl Fn(&Entry) -> Result<Option<T>> + Sync,
        done: impl Fn() + Sync,
    ) -> Vec<T> {
        let results: Vec<_> = entries.par_iter().map(&work).inspect(|_| done()).collect();
        let mut made = Vec::new();
        for (Entry { name, .. }, result) in entries.iter().zip(results) {
            match result {
                Ok(Some(one)) => made.push(one),
                Ok(None) => self.unlabelled.push(name.clone()),
                Err(error) => {
                    self.problems.push(Problem { case: name.clone(), error: error.to_string() })
                }
            }
        }
        made
    }
}

/// A case's folder, named by its path from the root of the set.
pub struct Entry {
    pub name: String,
    pub folder: PathBuf,
}

pub fn find_cases(root: &Path) -> Result<Vec<Entry>> {
    root.read_dir().map_err(|cause| Error::unreadable(root, cause))?;
    let walk = walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name();
    let mut entries = Vec::new();
    for found in walk {
        // A folder that cannot be opened may be a case, and is reported as a bad one.
        let folder = match found {
            Ok(file) if file.file_name().eq_ignore_ascii_case(case::FILE_NAME) => {
                file.path().with_file_name("")
            }
            Err(cause)
                if cause.loop_ancestor().is_none() && cause.path().is_some_and(Path::is_dir) =>
            {
                cause.path().unwrap_or(root).into()
            }
            _ => continue,
        };
        let parts = folder.strip_prefix(root).unwrap_or(&folder).iter();
        let name = parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        entries.push(Entry { name: if name.is_empty() { ".".into() } else { name }, folder });
    }
    if entries.is_empty() {
        return Err(Error::Input(format!(
            "there is no case.json under {}. Give a folder of cases; `slidescout record` makes one.",
            root.display()
        )));
    }
    Ok(entries)
}

pub struct Evaluator<'a> {
    pub subject: Subject<'a>,
    pub config: &'a Config,
    pub keeps_frames: bool,
}

impl Evaluator<'_> {
    /// Uses every thread of the current rayon pool, and calls `done` after each case.
    pub fn run(&self, entries: &[Entry], done: impl Fn() + Sync) -> Evaluation {
        let mut evaluation = Evaluation::default();
        evaluation.verdicts = evaluation.gather(entries, |entry| self.judge(entry), done);
        evaluation
    }

    fn judge(&self, entry: &Entry) -> Result<Option<Verdict>> {
        let Some((truth, frames)) = Truth::read(entry)? else { return Ok(None) };
        let baselines = Some(baselines::chances(&frames, &truth.answers));
        let last = frames[frames.len() - 1].clone();
        let (ranked, frame) = match self.subject {
            Subject::Ours(models, others) => methods::run(frames, models, self.config, others),
            Subject::Predicted(predictions) => (vec![predictions.of(&entry.name)], None),
        };
        let frame = self.keeps_frames.then(|| frame.unwrap_or(last));
        Ok(Some(Verdict { frame, baselines, ..Verdict::new(truth, ranked) }))
    }
}
