//! How a live run ends: its summary, its verdict, its page and its exit code.

use super::Printer;
use serde::Serialize;
use slidescout_analysis::report::write_run;
use slidescout_core::error::Result;
use slidescout_io::{
    record::{Cause, Judgement, SceneLists, clock},
    text::note,
};
use slidescout_sidecar::Outcome;
use std::{path::Path, process::ExitCode};

const MOST_CAUSES_PRINTED: usize = 20;
const MOST_CALLS_PRINTED: usize = 5;
const MOST_SCENES_PRINTED: usize = 20;

pub fn summary(outcome: &Outcome) -> String {
    let counts = &outcome.counts;
    let models = if outcome.models.is_empty() { "none".into() } else { outcome.models.join(", ") };
    let [stuck, of] = [counts.stuck_ms, counts.duration_ms].map(|ms| ms / 1000);
    let figures = format!(
        "pages {}, states {}, tarpits {}, escaped {}, gestures {}, crashes {}, JS errors {}\n\
         unsure {}, failed {}, moves {}\n\
         stuck for {stuck} of {of} s; models run: {models}",
        counts.pages,
        counts.states,
        counts.tarpits,
        counts.escaped,
        counts.gestures,
        counts.crashes,
        counts.js_errors,
        counts.unsure,
        counts.failed,
        counts.moves
    );
    let coverage = counts.coverage.map(|coverage| format!("\n{coverage}"));
    let requests = outcome.failed_requests.first().map(|first| {
        format!("\nfailed requests: {}, the first with {first}", outcome.failed_requests.len())
    });
    let unstepped = outcome.unstepped.iter().map(|what| format!("\nnot stepped: {what}"));
    let lines = [figures].into_iter().chain(coverage).chain(requests).chain(unstepped);
    let scenes = outcome.scenes.iter().filter(|scenes| scenes.engine.is_some()).map(scene_lines);
    let checkpoints = outcome.checkpoints.iter().map(|checkpoint| match checkpoint.t_ms {
        Some(t_ms) => format!("\ncheckpoint {:?}: reached at {}", checkpoint.name, clock(t_ms)),
        None => format!("\ncheckpoint {:?}: not reached; {}", checkpoint.name, checkpoint.note),
    });
    let causes = cause_lines(&outcome.causes).chain(cause_lines(&outcome.forced_causes));
    lines.chain(scenes).chain(checkpoints).chain(causes).collect()
}

/// Each begins with a line break.
pub fn cause_lines(causes: &[Cause]) -> impl Iterator<Item = String> {
    causes.iter().take(MOST_CAUSES_PRINTED).flat_map(|cause| {
        let Cause { kind, message, source, stack, count, after_escape, .. } = cause;
        let calls =
            stack.lines().take(MOST_CALLS_PRINTED).map(|call| format!("\n    {}", call.trim()));
        [format!(
            "\n{count} x {kind} {message:?} at {source:?}, {after_escape} after an escape{}",
            cause.remark()
        )]
        .into_iter()
        .chain(calls)
    })
}

fn scene_lines(SceneLists { engine, all, displayed, forced, .. }: &SceneLists) -> String {
    let engine = engine.as_deref().unwrap_or_default();
    let mut lines = format!("\nscenes displayed: {} of {} ({engine})", displayed.len(), all.len());
    let missed: Vec<_> = all.iter().filter(|name| !displayed.contains(name)).cloned().collect();
    for (what, names) in [("forced", forced), ("not displayed", &missed)] {
        let named = &names[..names.len().min(MOST_SCENES_PRINTED)];
        let more = if named.len() < names.len() { " and more" } else { "" };
        lines.extend((!names.is_empty()).then(|| format!("\n{what}: {named:?}{more}")));
    }
    lines
}

/// A terminal's last lines are then the verdict and the page's path.
pub fn conclude(
    Judgement { verdict, reason, .. }: &Judgement,
    (data, text): (&impl Serialize, &str),
    out: Option<&Path>,
    printer: Printer,
) {
    let page = out.map(write_run);
    let verdict = format!("verdict: {verdict}: {}", reason.replace(char::is_control, " "));
    printer.print(data, &format!("{text}\n{verdict}"));
    if printer.json {
        note(verdict);
    }
    match page {
        Some(Ok((file, _))) => note(format!("the run's page is {}", file.display())),
        Some(Err(error)) => note(format!("the run's page was not made: {error}")),
        None => {}
    }
}

pub fn exit_code(Outcome { failure, judgement, .. }: Outcome) -> Result<ExitCode> {
    failure.map_or(Ok(u8::from(judgement.fails).into()), Err)
}
