//! A batch as one page: what has changed, what needs attention, and then each game.

mod attention;
mod changes;
mod games;

use super::{
    diff::Diff,
    results::{Batch, Status},
};
use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use slidescout_analysis::report::{document, thumbnail};
use slidescout_io::record::{Counts, Verdict, picture_in};
use std::{cell::Cell, collections::HashMap, path::Path};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-');
/// In each list. `results.json` and the table have the rest.
const MOST_LISTED: usize = 100;
const MOST_GAMES_NAMED: usize = 12;
const MOST_PICTURES: u32 = 400;

struct Page<'a> {
    batch: &'a Batch,
    folder: &'a Path,
    rows: HashMap<&'a str, usize>,
    pictures: Cell<u32>,
}

pub fn batch_page(batch: &Batch, folder: &Path, diff: Option<&Diff>) -> String {
    let rows = batch.jobs.iter().map(|job| job.name.as_str()).zip(0..).collect();
    let page = Page { batch, folder, rows, pictures: Cell::new(0) };
    let body = html! {
        (page.figures())
        @if let Some(diff) = diff { (page.changes(diff)) }
        (page.attention())
        (page.games())
    };
    document("slidescout batch", body, include_str!("games.js"))
}

fn link(run_folder: &str) -> String {
    let parts = run_folder.split('/').map(|part| utf8_percent_encode(part, ESCAPED).to_string());
    parts.chain(["report.html".into()]).collect::<Vec<_>>().join("/")
}

impl Page<'_> {
    fn figures(&self) -> Markup {
        let Batch { jobs, summary, .. } = self.batch;
        let total = |no_escape, of: fn(&Counts) -> u32| {
            let sums = jobs.iter().map(|job| job.sum(no_escape, |counts| of(counts).into()));
            sums.fold(0, u64::saturating_add)
        };
        let verdicts = [
            (Verdict::DidNotLoad, "failed"),
            (Verdict::Failed, "failed"),
            (Verdict::Stuck, "late"),
            (Verdict::Inconclusive, "late"),
            (Verdict::Fine, "passed"),
        ];
        let unrun = [(Status::Error, summary.errors), (Status::Pending, summary.pending)];
        let counts =
            verdicts.map(|(verdict, ink)| (verdict.to_string(), self.batch.count(verdict), ink));
        let unrun = unrun.map(|(status, count)| (status.to_string(), count, "late"));
        html! {
            dl.figures { @for (name, count, ink) in counts.into_iter().chain(unrun.into_iter().filter(|(_, count, _)| *count > 0)) {
                div { dt { (name) } dd class=[(count > 0).then_some(ink)] { a href="#games" data-show=(name) { (count) } } }
            } }
            p {
                (summary.passed) " of " (summary.total) " games passed. Tarpits passed: "
                (total(false, |counts| counts.escaped)) " of " (total(false, |counts| counts.tarpits)) " ("
                (total(false, |counts| counts.unsure)) " unsure, " (total(false, |counts| counts.failed)) " failed). Pages: "
                (total(false, |counts| counts.pages))
                @if self.compares() { ", and " (total(true, |counts| counts.pages)) " alone" } "."
            }
        }
    }

    fn compares(&self) -> bool {
        self.batch.jobs.iter().flat_map(|job| &job.runs).any(|run| run.label.no_escape)
    }

    /// It leads to its run's page.
    fn picture(&self, run: Option<&String>, file: Option<&String>) -> Option<Markup> {
        let (run, file) = run.zip(file).filter(|_| self.pictures.get() < MOST_PICTURES)?;
        let picture = picture_in(self.folder, &Path::new(run).join(file))?;
        self.pictures.update(|count| count + 1);
        Some(html! { a href=(link(run)) { (thumbnail(picture, "The game's screen")) } })
    }

    fn name(&self, job: &str) -> Markup {
        html! { a href=[self.rows.get(job).map(|row| format!("#game-{row}"))] { bdi { (job) } } }
    }

    fn names(&self, jobs: &[impl AsRef<str>]) -> Markup {
        html! {
            @for (job, index) in jobs.iter().take(MOST_GAMES_NAMED).zip(0..) {
                @if index > 0 { ", " } (self.name(job.as_ref()))
            }
            @if jobs.len() > MOST_GAMES_NAMED { " and " (jobs.len() - MOST_GAMES_NAMED) " more" }
        }
    }
}

fn listed<T>(all: &[T], one: impl Fn(&T) -> Markup) -> Markup {
    html! {
        @for item in all.iter().take(MOST_LISTED) { (one(item)) }
        @if all.len() > MOST_LISTED { p { "And " (all.len() - MOST_LISTED) " more." } }
    }
}

fn games_text(count: usize) -> String {
    format!("{count} {}", if count == 1 { "game" } else { "games" })
}
