//! What has changed since the batch before.

use super::{Page, games_text, listed};
use crate::farm::{
    diff::{Change, Diff, LessFar},
    results::SharedCause,
};
use maud::{Markup, html};
use slidescout_analysis::report::badge;

impl Page<'_> {
    pub(super) fn changes(&self, diff: &Diff) -> Markup {
        let line = |SharedCause { cause, jobs, .. }: &SharedCause| {
            html! { p { code { (cause.heading()) } (cause.remark()) " in " (games_text(jobs.len())) ": " (self.names(jobs)) } }
        };
        let section = |heading: &str, count: usize, is_open: bool, body: Markup| {
            html! { details.change open[is_open && count > 0] { summary { b { (heading) ": " (count) } } (body) } }
        };
        let [(new, added), earlier @ ..] = diff.causes();
        html! {
            h2 { "Since the batch before" }
            (section(new, added.len(), true, listed(added, |shared| self.cause(shared))))
            (section("Changed verdicts", diff.verdicts.len(), true, listed(&diff.verdicts, |Change { job, old, new }| html! {
                p { (badge(*old)) " → " (badge(*new)) " " (self.name(job)) }
            })))
            (section("Got less far", diff.less_far.len(), true, listed(&diff.less_far, |LessFar { job, reason }| html! {
                p { (self.name(job)) ": " (reason) }
            })))
            @for (heading, causes) in earlier { (section(heading, causes.len(), false, listed(causes, line))) }
        }
    }
}
