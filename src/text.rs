//! Text in from users' files, and out to their terminal.

use crate::error::{Error, Result};
use serde::de::DeserializeOwned;
use std::{
    fmt::Display,
    io::{BufRead, BufReader, Write},
    path::Path,
};

const MAX_DEPTH: i32 = 200;

pub fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// For a file that may be too large to hold.
pub fn open(path: &Path) -> Result<impl BufRead + use<>> {
    let file = std::fs::File::open(path).map_err(|cause| Error::unreadable(path, cause))?;
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    Ok(BufReader::new(decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(file)))
}

/// JSON as people type it, with a `version` that is absent or ours.
pub fn read_json<T: DeserializeOwned>(file: &Path, version: u32, manual: &str) -> Result<T> {
    parse_json(&read(file)?, file, version, manual)
}

pub fn parse_json<T: DeserializeOwned>(
    json: &str,
    file: &Path,
    version: u32,
    manual: &str,
) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: Option<serde_json::Value>,
    }
    let name = file.display();
    let malformed = |cause: String| {
        let advice = if cause.contains("escape") { "Write / in paths" } else { "Correct it" };
        Error::Input(format!("{name}: {cause}. {advice}; {manual} has the format."))
    };
    // The parser recurses, and would overflow the stack.
    let depths = json.bytes().scan(0i32, |depth, byte| {
        *depth += i32::from(b"[{".contains(&byte)) - i32::from(b"]}".contains(&byte));
        Some(*depth)
    });
    if depths.max() > Some(MAX_DEPTH) {
        return Err(malformed(format!("brackets are nested more than {MAX_DEPTH} deep")));
    }
    match parse::<Versioned>(json).map_err(malformed)?.version {
        Some(found) if found.as_f64() != Some(version.into()) => Err(Error::Input(format!(
            "{name}: `version` is {found}, but this slidescout reads version {version}. \
             Correct it, or upgrade slidescout."
        ))),
        _ => parse(json).map_err(malformed),
    }
}

/// A failure names the key.
fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let value: serde_json::Value = json5::from_str(json).map_err(|cause| cause.to_string())?;
    serde_path_to_error::deserialize(value).map_err(|cause| cause.to_string())
}

/// A line on standard error. Unlike `eprintln!`, it survives a closed pipe.
pub fn note(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "slidescout: {message}");
}
