//! What has changed from one batch to the next. Jobs are paired by name.

mod identity;
mod reached;

use super::results::{Batch, JobResult, RunResult, SharedCause, Status, shared_causes};
use identity::Identity;
use reached::{reached_again, why_less_far};
use serde::Serialize;
use slidescout_io::record::{Cause, Verdict, cause_key};
use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    fmt,
    path::Path,
};

const MOST_GAMES_PRINTED: usize = 5;

#[derive(Serialize)]
pub struct Diff {
    pub new: Vec<SharedCause>,
    pub fixed: Vec<SharedCause>,
    pub lasting: Vec<SharedCause>,
    /// They did not come again, but neither did their screens.
    pub not_reached: Vec<SharedCause>,
    pub verdicts: Vec<Change>,
    pub less_far: Vec<LessFar>,
}

#[derive(Serialize)]
pub struct Change {
    pub job: String,
    pub old: Verdict,
    pub new: Verdict,
}

#[derive(Serialize)]
pub struct LessFar {
    pub job: String,
    pub reason: String,
}

type Found<'a> = (&'a RunResult, &'a Cause);

/// Each once, whichever seeds met it.
fn causes_of(job: Option<&JobResult>) -> Vec<Found<'_>> {
    let mut seen = HashSet::new();
    let runs = job.iter().flat_map(|job| &job.runs);
    let all = runs.flat_map(|run| run.causes.iter().map(move |cause| (run, cause)));
    all.filter(|(_, cause)| seen.insert(cause_key(&cause.kind, &cause.source, &cause.message)))
        .collect()
}

/// Says of each old and each new cause whether it has a partner. The surest pairs are made first.
fn paired(old: &[Found], new: &[Found]) -> [Vec<bool>; 2] {
    let identities = |all: &[Found]| all.iter().map(|(_, cause)| Identity::of(cause)).collect();
    let [olds, news]: [Vec<_>; 2] = [identities(old), identities(new)];
    let mut pairs = Vec::new();
    for (a, old) in olds.iter().enumerate() {
        pairs.extend(
            news.iter().zip(0..).filter_map(|(new, b)| Some((Reverse(old.likeness(new)?), a, b))),
        );
    }
    pairs.sort_unstable();
    let [mut olds, mut news] = [vec![false; old.len()], vec![false; new.len()]];
    for (_, a, b) in pairs {
        if !olds[a] && !news[b] {
            (olds[a], news[b]) = (true, true);
        }
    }
    [olds, news]
}

impl Diff {
    /// Each batch comes with its folder.
    pub fn between((old, old_folder): (&Batch, &Path), (new, new_folder): (&Batch, &Path)) -> Self {
        let mut unpaired: HashMap<_, _> = old.jobs.iter().map(|job| (&job.name, job)).collect();
        let [mut added, mut fixed, mut lasting, mut not_reached] = [const { Vec::new() }; 4];
        let (mut verdicts, mut less_far) = (Vec::new(), Vec::new());
        for job in &new.jobs {
            let before = unpaired.remove(&job.name);
            let [olds, news] = [before, Some(job)].map(causes_of);
            let [has_stayed, was_there] = paired(&olds, &news);
            for (found, was_there) in news.into_iter().zip(was_there) {
                if was_there { &mut lasting } else { &mut added }.push(found);
            }
            let Some(before) = before else { continue };
            let is_reached = reached_again((old_folder, before), (new_folder, job));
            for ((run, cause), _) in olds.into_iter().zip(has_stayed).filter(|(_, stayed)| !stayed)
            {
                if is_reached(run, cause) { &mut fixed } else { &mut not_reached }
                    .push((run, cause));
            }
            if has_verdict(before) && has_verdict(job) && before.verdict != job.verdict {
                verdicts.push(Change {
                    job: job.name.clone(),
                    old: before.verdict,
                    new: job.verdict,
                });
            }
            let reason =
                why_less_far(before, job).filter(|_| job.runs.iter().any(RunResult::was_run));
            less_far.extend(reason.map(|reason| LessFar { job: job.name.clone(), reason }));
        }
        let dropped = old.jobs.iter().filter(|job| unpaired.contains_key(&job.name));
        not_reached.extend(dropped.flat_map(|job| causes_of(Some(job))));
        let [new, fixed, lasting, not_reached] =
            [added, fixed, lasting, not_reached].map(shared_causes);
        Self { new, fixed, lasting, not_reached, verdicts, less_far }
    }

    pub fn causes(&self) -> [(&'static str, &[SharedCause]); 4] {
        [
            ("New", &self.new),
            ("Fixed", &self.fixed),
            ("Not reached again", &self.not_reached),
            ("Lasting", &self.lasting),
        ]
    }
}

fn has_verdict(job: &JobResult) -> bool {
    job.worst_run().verdict.is_some() || matches!(job.status, Status::Failed | Status::Error)
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (heading, causes) in self.causes() {
            writeln!(f, "{heading}: {}", causes.len())?;
            for SharedCause { cause, jobs, .. } in causes {
                let named = &jobs[..jobs.len().min(MOST_GAMES_PRINTED)];
                write!(f, "  {} {:?}{} in {named:?}", cause.kind, cause.message, cause.remark())?;
                match jobs.len() - named.len() {
                    0 => writeln!(f)?,
                    more => writeln!(f, " and {more} more")?,
                }
            }
        }
        writeln!(f, "Changed verdicts: {}", self.verdicts.len())?;
        for Change { job, old, new } in &self.verdicts {
            writeln!(f, "  {job:?}: {old} → {new}")?;
        }
        write!(f, "Got less far: {}", self.less_far.len())?;
        self.less_far
            .iter()
            .try_for_each(|LessFar { job, reason }| write!(f, "\n  {job:?}: {reason}"))
    }
}
