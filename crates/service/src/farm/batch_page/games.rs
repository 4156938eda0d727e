//! The table of games, the worst first. `games.js` filters and sorts it.

use super::{Page, link};
use crate::farm::results::{JobResult, Status};
use maud::{Markup, html};
use slidescout_analysis::report::badge;
use slidescout_io::record::{Counts, clock};

/// Its verdict, or why it has none: in words, and as a badge.
pub fn outcome(job: &JobResult) -> (String, Markup) {
    match job.status {
        Status::Error | Status::Pending => {
            (job.status.to_string(), html! { span.badge.doubtful { (job.status) } })
        }
        _ => (job.verdict.to_string(), badge(job.verdict)),
    }
}

impl Page<'_> {
    pub(super) fn games(&self) -> Markup {
        let (jobs, compares) = (&self.batch.jobs, self.compares());
        let mut outcomes = Vec::new();
        for (name, _) in jobs.iter().map(outcome) {
            outcomes.extend((!outcomes.contains(&name)).then_some(name));
        }
        let has_checkpoints =
            jobs.iter().flat_map(|job| &job.runs).any(|run| !run.checkpoints.is_empty());
        let has_cases = jobs.iter().any(|job| {
            job.sum(false, |counts| counts.tarpits.saturating_sub(counts.escaped).into()) > 0
        });
        let heading =
            |name: &str, is_words: bool| html! { th.words[is_words] { button { (name) } } };
        html! {
            h2 #games { "Games" }
            p {
                input #words type="search" placeholder="Name or reason" aria-label="Name or reason"; " "
                select #verdict aria-label="Verdict" { option value="" { "any verdict" } @for name in outcomes { option { (name) } } } " "
                output #shown {}
            }
            p { small { "Figures are sums over a game's seeds. " @if has_cases { "Tarpits that were not passed are in the folder " code { "cases" } "." } } }
            div.wide { table.games {
                thead { tr {
                    (heading("game", true)) (heading("verdict", true))
                    @if has_checkpoints { (heading("checkpoints", true)) }
                    (heading("errors", false)) (heading("pages", false))
                    @if compares { (heading("pages alone", false)) }
                    (heading("tarpits passed", false)) (heading("time", false)) (heading("stuck", false))
                    th.words { "runs" }
                } }
                tbody { @for (job, row) in jobs.iter().zip(0..) { (game(job, row, compares, has_checkpoints)) } }
            } }
        }
    }
}

/// A cell sorts by its `data-order`, or else by its text.
fn game(job: &JobResult, row: usize, compares: bool, has_checkpoints: bool) -> Markup {
    let sum = |of: fn(&Counts) -> u32| job.sum(false, |counts| of(counts).into());
    let ((name, badge), length_ms) = (outcome(job), job.sum(false, |counts| counts.duration_ms));
    let checkpoints = &job.worst_run().checkpoints;
    html! { tr id={ "game-" (row) } data-verdict=(name) {
        th { bdi { (job.name) } }
        td.words data-order=(row) { (badge) @if let Some(reason) = job.reason() { small { (reason) } } }
        @if has_checkpoints { td.words data-order=(checkpoints.iter().filter_map(|checkpoint| checkpoint.t_ms).count()) {
            @for checkpoint in checkpoints { @match checkpoint.t_ms {
                Some(t_ms) => div.passed { "✓ " (checkpoint.name) " at " (clock(t_ms)) },
                None => div.failed { "✗ " (checkpoint.name) },
            } }
        } }
        td { (job.errors()) }
        td { (sum(|counts| counts.pages)) }
        @if compares { td { (job.sum(true, |counts| counts.pages.into())) } }
        td { (sum(|counts| counts.escaped)) " of " (sum(|counts| counts.tarpits))
            @for (count, name) in [(sum(|counts| counts.unsure), "unsure"), (sum(|counts| counts.failed), "failed")] {
                @if count > 0 { small { (count) " " (name) } }
            } }
        td data-order=(length_ms) { (clock(length_ms)) }
        td { (job.stuck_percent()) "%" }
        td.words { @for run in &job.runs { @if let Some(folder) = &run.folder {
            a href=(link(folder)) { "seed " (run.label.seed) @if run.label.no_escape { " alone" } } " "
        } } }
    } }
}
