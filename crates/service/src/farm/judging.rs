//! What a finished run means for its batch.

use super::{
    Task, command_log,
    results::{MOST_CAUSES, RunResult, Status},
};
use slidescout_analysis::oracle;
use slidescout_io::record::{Cause, Judgement, PastRun, Verdict};
use slidescout_sidecar::Outcome;
use std::path::Path;

pub fn complaint(task: &Task, role: &str, what: &str) -> String {
    let folder = task.label().folder_name();
    format!("its `{role}` command {what}. See runs/{folder}/{}.", command_log::FILE_NAME)
}

/// Findings are causes too, so that they are grouped across games.
fn with_findings(folder: &Path) -> Option<(Judgement, Vec<Cause>)> {
    let run = PastRun::read(folder).ok()?;
    let checked = oracle::check(&run, None);
    // On a full disk they are still in the batch's results.
    let _ = checked.write(folder);
    Some((checked.judge(&run), checked.causes(&run)))
}

pub fn judge(task: &Task, folder: &Path, outcome: &Outcome) -> RunResult {
    let (Judgement { verdict, reason, picture, fails }, mut causes) =
        (task.job.check.then(|| with_findings(folder)).flatten())
            .unwrap_or_else(|| (outcome.judgement.clone(), outcome.causes.clone()));
    let fuzzer = |what: &str| complaint(task, "fuzzer", what);
    let (status, reason) = match (&outcome.failure, outcome.fuzzer_status) {
        _ if causes.iter().any(|cause| cause.muted.is_none()) => (Status::Failed, reason),
        (Some(failure), _) => (Status::Error, failure.to_string()),
        (_, Some(exit)) if !exit.success() => {
            // A shell's codes for a program that it could not start.
            let has_started = !matches!(exit.code(), Some(126 | 127));
            let status = if has_started { Status::Failed } else { Status::Error };
            (status, fuzzer(&format!("ended with {exit}")))
        }
        (_, Some(_)) if outcome.counts.pages == 0 => {
            (Status::Error, fuzzer("ended before the game was seen"))
        }
        _ => (if fails { Status::Failed } else { Status::Passed }, reason),
    };
    let verdict = if status == Status::Error { Verdict::Inconclusive } else { verdict };
    if verdict == Verdict::DidNotLoad && causes.is_empty() {
        let (kind, message) = (Cause::DID_NOT_LOAD.into(), reason.clone());
        causes.push(Cause { kind, message, count: 1, ..Cause::default() });
    }
    causes.truncate(MOST_CAUSES);
    RunResult {
        verdict: Some(verdict),
        picture,
        counts: outcome.counts.clone(),
        causes,
        forced_causes: outcome.forced_causes.iter().take(MOST_CAUSES).cloned().collect(),
        checkpoints: outcome.checkpoints.clone(),
        ..RunResult::new(task.label(), status, Some(reason))
    }
}
