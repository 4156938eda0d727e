//! Text in from users' files, and out to their terminal.

use crate::error::{Error, Result};
use std::{fmt::Display, io::Write, path::Path};

pub fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A line on standard error. Unlike `eprintln!`, it survives a closed pipe.
pub fn note(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "slidescout: {message}");
}
