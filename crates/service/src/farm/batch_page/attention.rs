//! What needs attention, grouped by cause.

use super::{MOST_GAMES_NAMED, Page, games::outcome, games_text, link, listed};
use crate::farm::results::{JobResult, SharedCause, Status};
use maud::{Markup, html};
use slidescout_io::record::{Cause, Verdict, cause_key};
use std::{cmp::Reverse, collections::BTreeMap};

impl Page<'_> {
    pub(super) fn attention(&self) -> Markup {
        let causes =
            self.batch.causes.iter().filter(|shared| shared.cause.kind != Cause::DID_NOT_LOAD);
        let (errors, muted): (Vec<_>, Vec<_>) =
            causes.partition(|shared| shared.cause.muted.is_none());
        let (unloaded, others): (Vec<_>, Vec<_>) =
            self.by_reason().into_iter().partition(|jobs| jobs[0].verdict == Verdict::DidNotLoad);
        let forced = &self.batch.forced_causes;
        html! {
            h2 { "Needs attention" }
            @if unloaded.is_empty() && errors.is_empty() && others.is_empty() { p { @if self.batch.summary.pending > 0 { "Nothing so far." } @else { "Nothing." } } }
            (listed(&unloaded, |jobs| self.reason(jobs)))
            (listed(&errors, |shared| self.cause(shared)))
            (listed(&others, |jobs| self.reason(jobs)))
            @if !forced.is_empty() {
                h2 { "Errors after a forced entry" }
                p { "No player may be able to meet these." }
                (listed(forced, |shared| self.cause(shared)))
            }
            @if !muted.is_empty() { h2 { "Muted" } (listed(&muted, |shared| self.cause(shared))) }
        }
    }

    pub(super) fn cause(&self, SharedCause { cause, jobs, run }: &SharedCause) -> Markup {
        let ink = match cause {
            Cause { muted: Some(_), .. } => "unknown",
            Cause { forced: true, .. } => "forced",
            _ => "bad",
        };
        html! { article.cause {
            @if let Some(picture) = self.picture(run.as_ref(), cause.picture.as_ref()) { (picture) }
            div {
                h3 { span class={ "badge " (ink) } { (cause.kind.replace('_', " ")) } " in " (games_text(jobs.len())) (cause.remark()) }
                pre { (cause.message) }
                p { small { (cause.source) } }
                p {
                    "Seen " (cause.count) "×, " (cause.after_escape) "× after an escape: " (self.names(jobs))
                    @if let Some(run) = run { " · " a href=(link(run)) { "open a run" } }
                }
            }
        } }
    }

    /// The jobs that are not fine and that no error explains. The worst and most common come first.
    fn by_reason(&self) -> Vec<Vec<&JobResult>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for job in self
            .batch
            .jobs
            .iter()
            .filter(|job| job.verdict != Verdict::Fine && job.status != Status::Pending)
        {
            let has_error = job.worst_run().causes.iter().any(|cause| cause.muted.is_none());
            let reason = job.reason().unwrap_or_default();
            // What follows the first sentence is advice, and may name the job's own folder.
            let gist =
                cause_key("", "", reason.split_once(". ").map_or(reason, |(first, _)| first));
            if !has_error || job.verdict == Verdict::DidNotLoad {
                groups.entry((job.status, job.verdict, gist)).or_default().push(job);
            }
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_key(|jobs| (jobs[0].status, jobs[0].verdict, Reverse(jobs.len())));
        groups
    }

    fn reason(&self, jobs: &[&JobResult]) -> Markup {
        let picture = |job: &&JobResult| {
            let run = job.worst_run();
            let picture = self.picture(run.folder.as_ref(), run.picture.as_ref())?;
            Some(html! { figure { (picture) figcaption { bdi { (job.name) } } } })
        };
        let names: Vec<_> = jobs.iter().map(|job| &job.name).collect();
        html! { article.cause { div {
            h3 { (outcome(jobs[0]).1) " " (games_text(jobs.len())) }
            p { (jobs[0].reason().unwrap_or("It has no verdict. Run it again.")) }
            p { (self.names(&names)) }
            div.strip { @for figure in jobs.iter().take(MOST_GAMES_NAMED).filter_map(picture) { (figure) } }
        } } }
    }
}
