//! `case.json`: a tarpit's frames, with their times.

use crate::{
    error::{Error, Result},
    text,
};
use serde::Deserialize;
use std::path::{Path, PathBuf};

pub const FILE_NAME: &str = "case.json";
const VERSION: u32 = 1;

/// The part of a case that inference may see. Answers and unknown keys are not read.
#[derive(Deserialize)]
pub struct Case {
    pub frames: Vec<CaseFrame>,
    #[serde(default)]
    pub widgets: Option<Vec<[f32; 4]>>,
}

#[derive(Deserialize)]
pub struct CaseFrame {
    pub file: PathBuf,
    pub t_ms: Option<f64>,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<serde_json::Value>,
}

impl Case {
    pub fn read(file: &Path) -> Result<Self> {
        let json = text::read(file)?;
        let wrong = |cause: String| Error::Input(format!("{}: {cause}", file.display()));
        let malformed =
            |cause| wrong(format!("{cause}. Correct it; docs/formats.md has the format."));
        let Versioned { version } = serde_json::from_str(&json).map_err(malformed)?;
        if let Some(version) = version.filter(|version| version.as_f64() != Some(VERSION.into())) {
            return Err(wrong(format!(
                "`version` is {version}, but this slidescout reads version {VERSION}. \
                 Correct it, or upgrade slidescout."
            )));
        }
        let mut case: Self = serde_json::from_str(&json).map_err(malformed)?;
        if case.frames.is_empty() {
            return Err(wrong("`frames` is empty. List the screenshots there.".into()));
        }
        if let Some(times) = case.frames.iter().map(|f| f.t_ms).collect::<Option<Vec<f64>>>() {
            let first = times.into_iter().fold(f64::MAX, f64::min);
            case.frames.iter_mut().for_each(|frame| frame.t_ms = frame.t_ms.map(|t| t - first));
            case.frames.sort_by_key(|frame| frame.t_ms.map(|t| t as u64));
        }
        Ok(case)
    }
}
