//! Text in from users' files, and out to their terminal.

use crate::error::{Error, Result};
use serde::de::DeserializeOwned;
use std::{fmt::Display, io::Write, path::Path};

pub fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// JSON as people type it, with a `version` that is absent or ours.
pub fn read_json<T: DeserializeOwned>(file: &Path, version: u32, manual: &str) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: Option<serde_json::Value>,
    }
    let (json, name) = (read(file)?, file.display());
    let malformed =
        |cause| Error::Input(format!("{name}: {cause}. Correct it; {manual} has the format."));
    match json5::from_str::<Versioned>(&json).map_err(malformed)?.version {
        Some(found) if found.as_f64() != Some(version.into()) => Err(Error::Input(format!(
            "{name}: `version` is {found}, but this slidescout reads version {version}. \
             Correct it, or upgrade slidescout."
        ))),
        _ => json5::from_str(&json).map_err(malformed),
    }
}

/// A line on standard error. Unlike `eprintln!`, it survives a closed pipe.
pub fn note(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "slidescout: {message}");
}
