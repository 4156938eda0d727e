//! The `--out` folder of a batch. A run is done once its `result.json` is there.

use super::{
    results::{RunResult, Status, VERSION},
    task::Label,
};
use crate::{
    error::{Error, Result},
    record::{CASES_FOLDER, EVENTS_FILE, PastRun, case},
    text,
};
use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

const RUNS_FOLDER: &str = "runs";
const RESULT_FILE: &str = "result.json";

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
        let lock = fs::create_dir_all(path.join(RUNS_FOLDER))
            .and_then(|()| File::create(path.join(".lock")));
        let lock = lock.map_err(|cause| Error::unwritable(path, cause))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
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

    /// What an earlier try left is removed.
    pub fn fresh_run_folder(&self, label: &Label) -> Result<PathBuf> {
        let folder = self.run_folder(label);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).map_err(|cause| Error::unwritable(&folder, cause))?;
        Ok(folder)
    }

    /// `None` if the run is still to be done. A later release's result is refused, and so kept.
    pub fn result(&self, label: &Label) -> Result<Option<RunResult>> {
        let file = self.run_folder(label).join(RESULT_FILE);
        match file.metadata() {
            // A power cut can leave it empty.
            Ok(found) if found.len() > 0 => {
                text::read_json(&file, VERSION, "docs/formats.md").map(Some)
            }
            _ => Ok(None),
        }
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
            copy_case(&case, &copy).map_err(|cause| Error::unwritable(&copy, cause))?;
        }
        case::replace(&folder.join(RESULT_FILE), result)
    }
}

/// One that is there may have been labelled since, and stays.
fn copy_case(from: &Path, to: &Path) -> io::Result<()> {
    if to.join(case::FILE_NAME).exists() {
        return Ok(());
    }
    fs::create_dir_all(to)?;
    let mut names: Vec<_> = from.read_dir()?.flatten().map(|file| file.file_name()).collect();
    names.sort_by_key(|name| name == case::FILE_NAME);
    names.iter().try_for_each(|name| fs::copy(from.join(name), to.join(name)).map(drop))
}
