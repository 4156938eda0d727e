//! Text in from users' files, and out to their terminal.

use crate::secrets::redacted;
use indicatif::{ProgressBar, ProgressStyle};
use serde::de::{self, DeserializeOwned, DeserializeSeed};
use slidescout_core::{
    config::Config,
    error::{Error, Result},
};
use std::{
    fmt::{self, Display},
    io::{BufRead, BufReader, Write},
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

const MAX_DEPTH: u32 = 200;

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

/// These settings, changed by a user's file.
pub fn read_config(file: &Path, base: &Config) -> Result<Config> {
    let named = |cause| Error::Input(format!("{}: {cause}", file.display()));
    base.with_toml(&read(file)?).map_err(named)
}

pub fn line_of(text: &str, byte: usize) -> usize {
    1 + text.bytes().take(byte).filter(|&letter| letter == b'\n').count()
}

/// Its byte, and what to tell the user.
pub fn toml_mistake(toml: &str, cause: &toml::de::Error, manual: &str) -> (usize, String) {
    let at = cause.span().map_or(0, |span| span.start);
    let line = toml.lines().nth(line_of(toml, at) - 1).unwrap_or("");
    let fix = match line {
        _ if line.contains('\\') => "Write / in paths, or put them in 'single quotes'".into(),
        _ if line.contains(['“', '”', '‘', '’']) => "Use straight quotes".into(),
        _ => format!("Correct it; {manual} has the format"),
    };
    (at, format!("{}. {fix}.", cause.message().trim().replace('\n', "; ")))
}

/// JSON as people type it, with a `version` that is absent or ours.
pub fn read_json<T: DeserializeOwned>(file: &Path, version: u32, manual: &str) -> Result<T> {
    parse_json(&read(file)?, file, version, manual)
}

/// A file that we wrote ourselves. `None` if it is absent, or damaged as by a power cut. That of a
/// later release is an error, so that it is kept.
pub fn read_own<T: DeserializeOwned>(file: &Path, version: u32) -> Result<Option<T>> {
    if !file.exists() {
        return Ok(None);
    }
    let json = read(file)?;
    parse_json(&json, file, version, "docs/formats.md").map(Some).or_else(|error| {
        let found = serde_json::from_str::<serde_json::Value>(&json).unwrap_or_default();
        if found["version"].as_u64() > Some(version.into()) { Err(error) } else { Ok(None) }
    })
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
    let checked = Nesting(0).deserialize(&mut json5::Deserializer::from_str(json));
    checked.map_err(|cause| malformed(cause.to_string()))?;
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

/// Stops the parser, which recurses, before it overflows the stack. Only the parser knows which
/// brackets are in a string or a comment.
#[derive(Clone, Copy)]
struct Nesting(u32);

impl<'de> DeserializeSeed<'de> for Nesting {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        if self.0 > MAX_DEPTH {
            let cause = format!("brackets are nested more than {MAX_DEPTH} deep");
            return Err(de::Error::custom(cause));
        }
        parser.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> de::Visitor<'de> for Nesting {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    accept!(visit_unit(), visit_bool(bool), visit_str(&str), visit_f64(f64));
    accept!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Self(self.0 + 1))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, Self(self.0 + 1))?.is_some() {}
        Ok(())
    }
}

/// Spells out what a terminal would obey or reorder, as JSON does, so that JSON stays valid.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.replace("\r\n", "\n").chars() {
        let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || letter.is_control() && !matches!(letter, '\n' | '\t') {
            shown += &format!("\\u{:04x}", u32::from(letter));
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// A line on standard error. Unlike `eprintln!`, it survives a closed pipe.
pub fn note(message: impl Display) {
    to_terminal(&format!("slidescout: {message}\n"));
}

/// Whole lines, above the status line.
pub fn to_terminal(lines: &str) {
    let write = || std::io::stderr().write_all(printable(&redacted(lines)).as_bytes());
    let _ = status_line().as_ref().map_or_else(write, |line| line.suspend(write));
}

fn status_line() -> MutexGuard<'static, Option<ProgressBar>> {
    static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Rewrites the last line of standard error, if that is a terminal.
pub fn show_status(status: &str) {
    let style = || ProgressStyle::with_template("{wide_msg}").expect("the template is sound");
    let mut line = status_line();
    let line = line.get_or_insert_with(|| ProgressBar::no_length().with_style(style()));
    line.set_message(printable(&redacted(status)).replace('\n', " "));
}

pub fn clear_status() {
    status_line().take().inspect(ProgressBar::finish_and_clear);
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    #[test]
    fn only_brackets_outside_strings_and_comments_count_as_nesting() {
        let read = |json: String| parse_json::<Value>(&json, Path::new("a.json"), 1, "the manual");
        let [open, close] = ["[", "]"].map(|bracket| bracket.repeat(100_000));
        let shallow = read(format!("{{a: '{open}', /* {open} */ b: [1, -1, 0.5, null, true]}}"));
        assert_eq!(shallow.unwrap(), json!({"a": open, "b": [1, -1, 0.5, null, true]}));
        for deep in [format!("{{a: '{close}', b: {open}{close}}}"), "{a:".repeat(100_000)] {
            assert!(read(deep).unwrap_err().to_string().contains("nested more than 200 deep"));
        }
    }

    #[test]
    fn control_codes_are_spelled_out_and_json_keeps_its_meaning() {
        let text = "池\u{1b}[2J\r\u{9b}\u{7f}\u{202e}\n\t";
        assert_eq!(printable(text), "池\\u001b[2J\\u000d\\u009b\\u007f\\u202e\n\t");
        let shown = printable(&json!(text).to_string());
        assert_eq!(serde_json::from_str::<String>(&shown).unwrap(), text);
    }
}
