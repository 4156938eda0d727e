//! What became of each run of a batch, and of each job.

use super::task::Label;
use serde::{Deserialize, Serialize};
use slidescout_io::{
    record::{Cause, CheckpointResult, Counts, Verdict, cause_key},
    secrets::redacted,
};
use std::{cmp::Reverse, collections::HashMap};

pub const VERSION: u32 = 1;
/// A result must fit in one message. The run's own page has them all.
pub const MOST_CAUSES: usize = 50;

/// The worst first.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The game did, or its fuzzer.
    Failed,
    /// It could not be run.
    Error,
    Pending,
    Passed,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct RunResult {
    pub version: u32,
    #[serde(flatten)]
    pub label: Label,
    pub status: Status,
    /// `None` for a run that did not begin, and in the first release's results.
    #[serde(default)]
    pub verdict: Option<Verdict>,
    pub reason: Option<String>,
    /// In the run's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
    pub device: Option<String>,
    /// Another for any change to the game's files, where we have them, or to its user's lessons.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    pub counts: Counts,
    pub causes: Vec<Cause>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forced_causes: Vec<Cause>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checkpoints: Vec<CheckpointResult>,
    /// From the batch's folder, where the run left one.
    pub folder: Option<String>,
}

#[derive(Serialize)]
pub struct JobResult {
    pub name: String,
    pub status: Status,
    pub verdict: Verdict,
    pub runs: Vec<RunResult>,
}

#[derive(Serialize)]
pub struct SharedCause {
    #[serde(flatten)]
    pub cause: Cause,
    pub jobs: Vec<String>,
    /// The folder of a run that has it, and its picture.
    pub run: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Tally {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub pending: usize,
}

#[derive(Serialize)]
pub struct Batch {
    pub version: u32,
    /// Of the jobs.
    pub summary: Tally,
    pub causes: Vec<SharedCause>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forced_causes: Vec<SharedCause>,
    /// By trouble.
    pub jobs: Vec<JobResult>,
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Failed => "failed",
            Self::Error => "could not run",
            Self::Pending => "not run yet",
            Self::Passed => "passed",
        })
    }
}

/// What is a flag elsewhere is a key in a job file.
pub fn with_keys(message: String) -> String {
    let flags = ["--url", "--package", "--root", "--allow-host"];
    flags.iter().fold(message, |text, flag| {
        let key = format!("`{}`", flag[2..].replace('-', "_"));
        // One with a = after it is a worker's own.
        [" ", "."]
            .iter()
            .fold(text, |text, end| text.replace(&format!("{flag}{end}"), &format!("{key}{end}")))
    })
}

impl RunResult {
    pub fn new(label: Label, status: Status, reason: Option<String>) -> Self {
        Self {
            version: VERSION,
            label,
            status,
            // A failure's reason is the game's own text.
            reason: reason
                .map(|why| redacted(&if status == Status::Error { with_keys(why) } else { why })),
            device: None,
            build: None,
            counts: Counts::default(),
            verdict: None,
            picture: None,
            causes: Vec::new(),
            forced_causes: Vec::new(),
            checkpoints: Vec::new(),
            folder: None,
        }
    }

    pub fn error(label: Label, reason: impl std::fmt::Display) -> Self {
        Self::new(label, Status::Error, Some(reason.to_string()))
    }

    pub fn was_run(&self) -> bool {
        matches!(self.status, Status::Passed | Status::Failed)
    }

    /// A pass with no verdict is no evidence that the game was played.
    pub fn verdict(&self) -> Verdict {
        let by_status = match self.status {
            Status::Failed => Verdict::Failed,
            _ => Verdict::Inconclusive,
        };
        self.verdict.unwrap_or(by_status)
    }

    /// For the terminal.
    pub fn line(&self) -> String {
        let Counts { pages, escaped, tarpits, .. } = self.counts;
        let detail = match (self.verdict, &self.reason) {
            (Some(Verdict::Fine), _) | (_, None) => {
                format!("{pages} pages, {escaped} of {tarpits} tarpits passed")
            }
            (Some(verdict), Some(why)) if verdict != Verdict::Failed && self.was_run() => {
                format!("{verdict}: {why}")
            }
            (_, Some(why)) => why.clone(),
        };
        format!("{} {}: {}", self.label, self.status, detail.replace(char::is_control, " "))
    }
}

impl JobResult {
    /// Over its runs with the sidecar, or those without.
    pub fn sum(&self, no_escape: bool, of: impl Fn(&Counts) -> u64) -> u64 {
        self.runs
            .iter()
            .filter(|run| run.label.no_escape == no_escape)
            .map(|run| of(&run.counts))
            .fold(0, u64::saturating_add)
    }

    pub fn errors(&self) -> u64 {
        self.runs
            .iter()
            .map(|run| {
                let errors = run.causes.iter().filter(|cause| cause.kind != Cause::DID_NOT_LOAD);
                let listed = errors.map(|cause| u64::from(cause.count)).sum::<u64>();
                listed.max(u64::from(run.counts.crashes) + u64::from(run.counts.js_errors))
            })
            .sum()
    }

    pub fn reason(&self) -> Option<&str> {
        self.worst_run().reason.as_deref()
    }

    /// A control is meant to get stuck, so it stands for the job only if it alone fails.
    pub fn worst_run(&self) -> &RunResult {
        let worst =
            self.runs.iter().min_by_key(|run| (run.status, run.label.no_escape, run.verdict()));
        worst.expect("a job has a run")
    }

    pub fn stuck_percent(&self) -> u64 {
        self.sum(false, |counts| counts.stuck_ms).saturating_mul(100)
            / self.sum(false, |counts| counts.duration_ms).max(1)
    }
}

impl Tally {
    pub fn of(statuses: impl Iterator<Item = Status>) -> Self {
        statuses.fold(Self::default(), |mut tally, status| {
            tally.total += 1;
            *match status {
                Status::Passed => &mut tally.passed,
                Status::Failed => &mut tally.failed,
                Status::Error => &mut tally.errors,
                Status::Pending => &mut tally.pending,
            } += 1;
            tally
        })
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { passed, failed, errors, pending, .. } = self;
        write!(f, "{passed} passed, {failed} failed, {errors} could not run, {pending} not run yet")
    }
}

impl Batch {
    /// Of the jobs that were run.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.jobs.iter().filter(|job| job.worst_run().was_run() && job.verdict == verdict).count()
    }

    /// The runs of one job come one after another.
    pub fn of(runs: Vec<RunResult>) -> Self {
        let mut jobs: Vec<JobResult> = Vec::new();
        for run in runs {
            match jobs.last_mut().filter(|job| job.name == run.label.job) {
                Some(job) => {
                    job.status = job.status.min(run.status);
                    job.runs.push(run);
                }
                None => jobs.push(JobResult {
                    name: run.label.job.clone(),
                    status: run.status,
                    verdict: run.verdict(),
                    runs: vec![run],
                }),
            }
        }
        jobs.iter_mut().for_each(|job| job.verdict = job.worst_run().verdict());
        let unpassed = |job: &JobResult| {
            job.sum(false, |counts| counts.tarpits.saturating_sub(counts.escaped).into())
        };
        jobs.sort_by_cached_key(|job| {
            (job.status, job.verdict, Reverse((job.errors(), unpassed(job), job.stuck_percent())))
        });
        let runs = || jobs.iter().flat_map(|job| &job.runs);
        Self {
            version: VERSION,
            summary: Tally::of(jobs.iter().map(|job| job.status)),
            causes: shared_causes(
                runs().flat_map(|run| run.causes.iter().map(move |cause| (run, cause))),
            ),
            forced_causes: shared_causes(
                runs().flat_map(|run| run.forced_causes.iter().map(move |cause| (run, cause))),
            ),
            jobs,
        }
    }
}

/// Those that most games have come first. The causes of one job come one after another.
pub fn shared_causes<'a>(
    causes: impl IntoIterator<Item = (&'a RunResult, &'a Cause)>,
) -> Vec<SharedCause> {
    let (mut shared, mut indices) = (Vec::<SharedCause>::new(), HashMap::new());
    for (run, cause) in causes {
        let key = (cause_key(&cause.kind, &cause.source, &cause.message), &cause.muted);
        let index = *indices.entry(key).or_insert_with(|| {
            let cause = Cause { count: 0, after_escape: 0, ..cause.clone() };
            shared.push(SharedCause { cause, jobs: Vec::new(), run: run.folder.clone() });
            shared.len() - 1
        });
        let (known, job) = (&mut shared[index], &run.label.job);
        known.cause.count = known.cause.count.saturating_add(cause.count);
        known.cause.after_escape = known.cause.after_escape.saturating_add(cause.after_escape);
        known.jobs.extend((known.jobs.last() != Some(job)).then(|| job.clone()));
    }
    shared.iter_mut().for_each(|shared| shared.jobs.sort());
    shared.sort_by_key(|shared| Reverse((shared.jobs.len(), shared.cause.count)));
    shared
}
