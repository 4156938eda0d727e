//! Whether a job got as far as it did the night before.

use super::identity::Identity;
use crate::farm::results::{JobResult, RunResult};
use slidescout_analysis::oracle::Checked;
use slidescout_core::{frame::Frame, monitor::Cells};
use slidescout_io::{
    record::{Cause, Counts, LCOV_FILE, PastRun, UNFORCED_LCOV_FILE, Verdict},
    script::Look,
    text,
};
use std::{
    cell::LazyCell,
    collections::{BTreeSet, HashMap},
    path::Path,
};

/// Runs of one build differ by less.
const LESS_FAR: f64 = 2.0 / 3.0;
/// A panel covers more. Another deal of a level may too, so more is allowed where the code agrees.
const SAME_SCREEN: f32 = 0.15;

/// The most of its runs with the sidecar.
fn best(job: &JobResult, of: fn(&Counts) -> u32) -> u32 {
    let runs = job.runs.iter().filter(|run| !run.label.no_escape);
    runs.map(|run| of(&run.counts)).max().unwrap_or(0)
}

pub fn why_less_far(old: &JobResult, new: &JobResult) -> Option<String> {
    let checkpoints = |job: &JobResult, reached: bool| -> BTreeSet<String> {
        let all = job.runs.iter().flat_map(|run| &run.checkpoints);
        all.filter(|one| one.t_ms.is_some() == reached).map(|one| one.name.clone()).collect()
    };
    let missed = &checkpoints(new, false) - &checkpoints(new, true);
    if let Some(lost) = missed.intersection(&checkpoints(old, true)).next() {
        return Some(format!("the checkpoint {lost:?} is no longer reached"));
    }
    let fell = |what: &str, of: fn(&Counts) -> u32| {
        let [before, now] = [old, new].map(|job| best(job, of));
        (f64::from(now) < LESS_FAR * f64::from(before)).then(|| format!("{what}: {before} → {now}"))
    };
    let functions = |counts: &Counts| {
        counts.coverage.map_or(0, |code| code.functions_run.saturating_sub(code.functions_forced))
    };
    (fell("tarpits passed", |counts| counts.escaped))
        .or_else(|| fell("pages", |counts| counts.pages))
        .or_else(|| fell("functions run", functions))
}

fn past_run(batch: &Path, run: &RunResult) -> Option<PastRun> {
    PastRun::read(&batch.join(run.folder.as_ref()?)).ok()
}

fn cells(run: &PastRun, file: &str) -> Option<Cells> {
    let picture = run.picture(file)?;
    Some(Cells::of(&Frame::from_rgb(picture.width(), picture.height(), &picture).ok()?.picture))
}

/// By name, whether each of a web game's functions ran.
fn functions(runs: &[PastRun]) -> HashMap<String, bool> {
    let mut all = HashMap::new();
    for lcov in runs.iter().filter_map(|run| {
        let read = |name| text::read(&run.folder.join(name));
        read(UNFORCED_LCOV_FILE).or_else(|_| read(LCOV_FILE)).ok()
    }) {
        for (hits, name) in
            lcov.lines().filter_map(|line| line.strip_prefix("FNDA:")?.split_once(','))
        {
            let name = name.rsplit('.').next().unwrap_or(name);
            *all.entry(name.into()).or_default() |= hits != "0";
        }
    }
    all
}

/// Gives a test of whether the new job got to where a cause of the old one came.
pub fn reached_again<'a>(
    (old_batch, old): (&'a Path, &'a JobResult),
    (new_batch, new): (&'a Path, &'a JobResult),
) -> impl Fn(&RunResult, &Cause) -> bool + 'a {
    let loaded = || {
        let has_loaded = |run: &&RunResult| run.verdict() != Verdict::DidNotLoad;
        new.runs.iter().filter(|run| run.was_run() && run.counts.pages > 0).filter(has_loaded)
    };
    let seen = LazyCell::new(move || {
        let runs: Vec<_> = loaded().filter_map(|run| past_run(new_batch, run)).collect();
        let screens = |run: &PastRun| -> Vec<Cells> {
            let pictures = run.lines.iter().filter_map(|line| line.picture.as_ref());
            let files: BTreeSet<_> = pictures.map(|picture| &picture.file).collect();
            files.into_iter().filter_map(|file| cells(run, file)).collect()
        };
        (runs.iter().flat_map(screens).collect::<Vec<_>>(), functions(&runs))
    });
    move |run, cause| {
        let lacks_escape = cause.after_escape == cause.count && best(new, |all| all.escaped) == 0;
        if loaded().next().is_none() || lacks_escape {
            return false;
        }
        let (screens, functions) = &*seen;
        let has_run = Identity::of(cause).function.and_then(|name| functions.get(&name).copied());
        match past_run(old_batch, run).map_or(Place::Unknown, |past| place_of(&past, cause)) {
            _ if run.verdict() == Verdict::DidNotLoad => true,
            Place::Start => true,
            _ if has_run == Some(false) => false,
            Place::Screen(screen) if !screens.is_empty() => {
                let look = Look::loose(screen, if has_run.is_some() { 1.0 } else { SAME_SCREEN });
                screens.iter().any(|now| look.is_on(now))
            }
            _ => why_less_far(old, new).is_none(),
        }
    }
}

/// Where a cause came.
enum Place {
    /// Before any touch.
    Start,
    Screen(Cells),
    Unknown,
}

fn place_of(run: &PastRun, cause: &Cause) -> Place {
    let checked = Checked::read(&run.folder).ok().flatten();
    let all = checked.map_or_else(|| run.causes.all.clone(), |checked| checked.causes(run));
    let is_it = |own: &Cause| own.message == cause.message && own.source == cause.source;
    let Some(index) = all.iter().position(is_it) else { return Place::Unknown };
    let first = run.lines_by_cause.get(index).map(|lines| &run.lines[lines[0]]);
    if run.about.seed.is_some() && first.is_some_and(|line| line.steps.is_empty()) {
        return Place::Start;
    }
    let screen = all[index].picture.as_ref().and_then(|file| cells(run, file));
    screen.filter(|screen| screen.ground_share() < 1.0).map_or(Place::Unknown, Place::Screen)
}
