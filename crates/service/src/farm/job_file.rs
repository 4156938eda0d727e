//! `JOBS.toml`. All of it is checked, and each mistake is named by its line.

mod entry;
mod games;
mod pattern;
mod values;

use super::{
    Simulator,
    task::{Job, Task},
};
use entry::Entry;
use serde::Deserialize;
use slidescout_core::{
    config::Config,
    error::{Error, Result},
};
use slidescout_io::{
    record::fingerprint,
    secrets::{identity, redacted_address},
    text::{self, line_of},
};
use std::{collections::HashMap, path::Path, sync::Arc};
use toml::Spanned;

const VERSION: u32 = 1;
const MOST_LISTED: usize = 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct JobFile {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    defaults: Entry,
    #[serde(default)]
    job: Vec<Spanned<Entry>>,
}

/// What is wrong, and at which byte of the file.
pub struct Mistake(usize, String);

/// With `compare`, each run has a twin without the sidecar.
pub fn read(
    file: &Path,
    config: &Config,
    simulator: Simulator,
    compare: bool,
) -> Result<Vec<Task>> {
    let toml = text::read(file)?;
    let folder = std::path::absolute(file)
        .map_err(|cause| Error::unreadable(file, cause))?
        .with_file_name("");
    let jobs = parse(&toml, &folder, config, simulator).map_err(|mut mistakes| {
        mistakes.dedup_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
        let more = mistakes
            .len()
            .checked_sub(MOST_LISTED + 1)
            .map(|more| format!("and {} more", more + 1));
        let told = |Mistake(at, what): &Mistake| {
            format!("{}, line {}: {what}", file.display(), line_of(&toml, *at))
        };
        Error::Input(
            mistakes.iter().take(MOST_LISTED).map(told).chain(more).collect::<Vec<_>>().join("\n"),
        )
    })?;
    let mut tasks = Vec::new();
    for (job, seeds) in jobs {
        let job = Arc::new(job);
        let ways = seeds
            .into_iter()
            .flat_map(|seed| [(seed, false)].into_iter().chain(compare.then_some((seed, true))));
        tasks.extend(ways.map(|(seed, no_escape)| Task { job: job.clone(), seed, no_escape }));
    }
    Ok(tasks)
}

fn unreadable(toml: &str, cause: toml::de::Error) -> Vec<Mistake> {
    let (at, what) = text::toml_mistake(toml, &cause, "docs/farm.md");
    vec![Mistake(at, what)]
}

pub fn parse(
    toml: &str,
    folder: &Path,
    config: &Config,
    simulator: Simulator,
) -> Result<Vec<(Job, Vec<u64>)>, Vec<Mistake>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<Spanned<toml::Value>>,
    }
    let Versioned { version } = toml::from_str(toml).map_err(|cause| unreadable(toml, cause))?;
    if let Some(found) =
        version.filter(|found| found.get_ref().as_integer() != Some(VERSION.into()))
    {
        let what = format!(
            "`version` is {}, but this slidescout reads version {VERSION}. Correct it, or upgrade slidescout.",
            found.get_ref()
        );
        return Err(vec![Mistake(found.span().start, what)]);
    }
    let file: JobFile = toml::from_str(toml).map_err(|cause| unreadable(toml, cause))?;
    let (mut jobs, mut mistakes, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    mistakes.extend(file.defaults.check_as_defaults().err());
    if file.job.is_empty() {
        mistakes.push(Mistake(
            0,
            "there is no job. Add a [[job]] with a url, an arcade game or a package.".into(),
        ));
    }
    let (mut configs, mut redacted_names) = (HashMap::new(), HashMap::new());
    for entry in &file.job {
        let at = entry.span().start;
        for mut job in entry
            .get_ref()
            .jobs(at, &file.defaults, folder, (config, &mut configs), simulator)
            .unwrap_or_else(|found| {
                mistakes.extend(found);
                Vec::new()
            })
        {
            // Addresses that differ only in their secrets must still have different names.
            let (mut shown, identity) = (redacted_address(&job.0.name), identity(&job.0.name));
            if shown != identity {
                shown += &format!(" ({})", &fingerprint(&identity)[..6]);
            }
            if shown != job.0.name {
                let count = redacted_names
                    .entry(shown.clone())
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                job.0.name = if *count == 1 { shown } else { format!("{shown} ({count})") };
            }
            if let Some(other) = places.insert(job.0.name.clone(), at) {
                let (name, line) = (&job.0.name, line_of(toml, other));
                mistakes.push(Mistake(
                    at,
                    format!(
                        "the job on line {line} is named {name:?} too. Give each its own `name`."
                    ),
                ));
            }
            jobs.push(job);
        }
    }
    mistakes.sort_by_key(|mistake| mistake.0);
    if mistakes.is_empty() { Ok(jobs) } else { Err(mistakes) }
}
