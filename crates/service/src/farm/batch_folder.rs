//! The `--out` folder of a batch. A run is done once its `result.json` is there.

use super::{
    batch_junit::batch_junit,
    batch_page::batch_page,
    diff::Diff,
    results::{Batch, RunResult, Status, VERSION},
    task::Label,
};
use serde::Deserialize;
use slidescout_core::error::{Error, Result};
use slidescout_io::{
    files,
    record::{CASES_FOLDER, EVENTS_FILE, PastRun, case},
    text::{self, note},
};
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

const RUNS_FOLDER: &str = "runs";
const EARLIER_FOLDER: &str = "earlier";
const LOCK_FILE: &str = ".lock";
const RESULT_FILE: &str = "result.json";
pub const RESULTS_FILE: &str = "results.json";

pub struct BatchFolder {
    pub path: PathBuf,
    _lock: File,
}

impl BatchFolder {
    pub fn open(path: &Path) -> Result<Self> {
        if path.join(EVENTS_FILE).exists() {
            return Err(Error::Input(format!(
                "{} holds a single run. Give --out another folder.",
                path.display()
            )));
        }
        let is_batch = path.join(RUNS_FOLDER).is_dir() && path.join(LOCK_FILE).exists()
            || pending_jobs(path).is_some();
        let names = ["report.html", "junit.xml", RESULTS_FILE];
        if let Some(name) = names.iter().find(|name| !is_batch && path.join(name).exists()) {
            return Err(Error::Input(format!(
                "{} holds a {name} that is no batch's. Give --out another folder.",
                path.display()
            )));
        }
        let lock = fs::create_dir_all(path.join(RUNS_FOLDER))
            .and_then(|()| File::options().append(true).create(true).open(path.join(LOCK_FILE)));
        let lock = lock.map_err(|cause| Error::unwritable(path, cause))?;
        if files::is_locked_by_another(&lock) {
            return Err(Error::Input(format!(
                "another farm is writing to {}. Let it end, or give --out another folder.",
                path.display()
            )));
        }
        Ok(Self {
            path: std::path::absolute(path).map_err(|cause| Error::unwritable(path, cause))?,
            _lock: lock,
        })
    }

    pub fn run_folder(&self, label: &Label) -> PathBuf {
        self.path.join(RUNS_FOLDER).join(label.folder_name())
    }

    /// Gives the page.
    pub fn write_reports(&self, batch: &Batch, diff: Option<&Diff>) -> Result<PathBuf> {
        let page = self.path.join("report.html");
        files::replace_json(&self.path.join(RESULTS_FILE), batch)?;
        files::replace(&self.path.join("junit.xml"), batch_junit(batch).as_bytes())?;
        files::replace(&page, batch_page(batch, &self.path, diff).as_bytes())?;
        Ok(page)
    }

    /// Whether the last try at the batch here got to its end.
    pub fn is_finished(&self) -> bool {
        pending_jobs(&self.path) == Some(0)
    }

    /// What an earlier try left may be a crash's only evidence, or have been labelled since.
    pub fn set_aside(&self, label: &Label) -> Result<()> {
        let folder = self.run_folder(label);
        if folder.exists() && fs::remove_dir(&folder).is_err() {
            files::set_aside(&folder, &self.path.join(EARLIER_FOLDER).join(label.folder_name()))?;
        }
        Ok(())
    }

    pub fn fresh_run_folder(&self, label: &Label) -> Result<PathBuf> {
        self.set_aside(label)?;
        let folder = self.run_folder(label);
        fs::create_dir(&folder).map_err(|cause| Error::unwritable(&folder, cause))?;
        Ok(folder)
    }

    /// `None` if the run is still to be done. A later release's result is refused, and so kept.
    pub fn result(&self, label: &Label) -> Result<Option<RunResult>> {
        let file = self.run_folder(label).join(RESULT_FILE);
        let result = text::read_own(&file, VERSION)?;
        if result.is_none() && file.exists() {
            note(format!("{} is damaged, so its run counts as not done", file.display()));
        }
        Ok(result)
    }

    /// Stores the result, and copies the tarpits that were not passed to the batch's own cases.
    pub fn keep(&self, result: &mut RunResult) -> Result<()> {
        let (folder, name) = (self.run_folder(&result.label), result.label.folder_name());
        fs::create_dir_all(&folder).map_err(|cause| Error::unwritable(&folder, cause))?;
        let run = PastRun::read(&folder).ok();
        result.folder = run.is_some().then(|| format!("{RUNS_FOLDER}/{name}"));
        for case in
            run.filter(|_| result.status != Status::Error).iter().flat_map(PastRun::unpassed_cases)
        {
            let copy = self
                .path
                .join(CASES_FOLDER)
                .join(format!("{name}-{}", case.file_name().unwrap_or_default().display()));
            case::copy(&case, &copy)?;
        }
        files::replace_json(&folder.join(RESULT_FILE), result)
    }
}

/// A batch as its `results.json` has it.
pub fn read_batch(folder: &Path) -> Result<Batch> {
    #[derive(Deserialize)]
    struct Results {
        version: u32,
        jobs: serde_json::Value,
    }
    #[derive(Deserialize)]
    struct Job {
        runs: Vec<RunResult>,
    }
    let file = folder.join(RESULTS_FILE);
    let no_batch = |why: String| {
        Error::Input(format!("{} {why}. Give the --out folder of a batch.", folder.display()))
    };
    if !file.is_file() {
        return Err(no_batch(format!("holds no {RESULTS_FILE}")));
    }
    let damaged = |cause| no_batch(format!("has a damaged {RESULTS_FILE}: {cause}"));
    let Results { version, jobs } = serde_json::from_reader(text::open(&file)?).map_err(damaged)?;
    if version != VERSION {
        return Err(Error::Input(format!(
            "{}: `version` is {version}, but this slidescout reads version {VERSION}. Upgrade \
             slidescout.",
            file.display()
        )));
    }
    let jobs: Vec<Job> = serde_json::from_value(jobs).map_err(damaged)?;
    Ok(Batch::of(jobs.into_iter().flat_map(|job| job.runs).collect()))
}

/// `None` where the folder has no batch's results.
fn pending_jobs(folder: &Path) -> Option<u64> {
    #[derive(Deserialize)]
    struct Results {
        summary: Summary,
    }
    #[derive(Deserialize)]
    struct Summary {
        pending: u64,
    }
    let results: Results =
        serde_json::from_reader(text::open(&folder.join(RESULTS_FILE)).ok()?).ok()?;
    Some(results.summary.pending)
}
