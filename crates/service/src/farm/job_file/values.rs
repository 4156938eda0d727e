//! Checking the value of one key.

use super::Mistake;
use crate::farm::command::{Command, PLACEHOLDERS};
use slidescout_core::config::Config;
use slidescout_io::record::Mute;
use std::{collections::HashMap, path::Path, time::Duration};
use toml::{Spanned, Value};

const LONGEST: Duration = Duration::from_secs(30 * 24 * 3600);

pub type Key<T> = Option<Spanned<T>>;
/// The settings to start from, and those already worked out, by what was written.
pub type Configs<'a> = (&'a Config, &'a mut HashMap<String, String>);

pub fn place<T>(key: &Key<T>) -> Option<usize> {
    key.as_ref().map(|key| key.span().start)
}

/// The key's value as `read` takes it, if it is there.
pub fn checked<T, U>(
    key: Option<&Spanned<T>>,
    read: impl FnOnce(&T) -> Result<U, String>,
) -> Result<Option<U>, Mistake> {
    key.map(|key| read(key.get_ref()).map_err(|what| Mistake(key.span().start, what))).transpose()
}

pub fn plain_text(text: &str) -> Result<String, String> {
    match text {
        _ if text.contains('\u{fffd}') => {
            Err(format!("{text:?} is not in UTF-8. Save the file as UTF-8."))
        }
        _ if text.trim().is_empty() => {
            Err("the value is empty. Fill it in, or remove the key.".into())
        }
        _ => Ok(text.into()),
    }
}

pub fn path_text(text: &str) -> Result<String, String> {
    if text.contains(char::is_control) {
        return Err(format!("a \\ in {text:?} was read as an escape. Write / in paths."));
    }
    plain_text(&text.replace('\\', "/"))
}

pub fn duration(value: &Value) -> Result<u64, String> {
    let found = value.as_str().and_then(|text| humantime::parse_duration(text).ok());
    let found = found.filter(|found| (Duration::from_millis(1)..=LONGEST).contains(found));
    let what = || {
        format!(
            "`duration` is {value}. Give a number with its unit, such as \"40s\" or \"1h\", up to 30 days."
        )
    };
    found.map(|found| found.as_millis() as u64).ok_or_else(what)
}

pub fn command(command: &Command) -> Result<Command, String> {
    plain_text(&serde_json::json!(command).to_string())?;
    if let Command::Script(script) = command
        && script
            .split_once("<<")
            .is_some_and(|(_, rest)| PLACEHOLDERS.iter().any(|name| rest.contains(name)))
    {
        return Err("nothing is filled in after a <<. Write $SLIDESCOUT_SERIAL, _PACKAGE, _SEED or _OUT there.".into());
    }
    Some(command.clone())
        .filter(|command| !command.is_empty())
        .ok_or("the command is empty. Fill it in, or remove the key.".into())
}

/// The defaults' settings, and then the job's.
pub fn config(
    written: [Option<&Spanned<Value>>; 2],
    folder: &Path,
    (base, known): Configs,
) -> Result<String, Mistake> {
    let key = format!("{:?}", written.map(|value| value.map(Spanned::get_ref)));
    if let Some(changes) = known.get(&key) {
        return Ok(changes.clone());
    }
    let mut config = base.clone();
    for value in written {
        let changed = checked(value, |value| match value {
            Value::String(file) => {
                slidescout_io::text::read_config(&folder.join(path_text(file)?), &config)
                    .map_err(|error| error.to_string())
            }
            Value::Table(keys) => {
                config.with_toml(&keys.to_string()).map_err(|error| error.to_string())
            }
            _ => {
                Err("`config` is neither a file's name nor a table of settings. Correct it.".into())
            }
        })?;
        config = changed.unwrap_or(config);
    }
    Ok(known.entry(key).or_insert(config.changes()).clone())
}

pub fn mute(mute: &Mute) -> Result<Mute, String> {
    Ok(Mute { message: plain_text(&mute.message)?, reason: plain_text(&mute.reason)? })
}
