//! A run as one self-contained page: its verdict, timeline, errors, scenes, graph and tarpits.

use super::{
    findings::findings,
    html::{arrow, badge, document, figure, places, thumbnail},
    run_graph::run_graph,
    scenes::{last_forced, scenes},
    tarpits::tarpit,
    timeline::timeline,
};
use crate::{graph::RunGraph, oracle::Checked};
use maud::{Markup, html};
use slidescout_io::record::{
    Cause, Event, Judgement, Line, PastRun, SceneLists, Touch, Verdict, clock,
};

const SCRIPT: &str = concat!(include_str!("timeline.js"), include_str!("commands.js"));
/// Of pages and of errors. The later ones are listed without, or the page would not open.
const MOST_WITH_PICTURES: usize = 100;
const MOST_TIMES: usize = 20;

pub fn run_page(run: &PastRun, checked: Option<&Checked>) -> String {
    let having = |wanted: fn(&Event<Touch>) -> bool| {
        run.lines.iter().filter(move |line| wanted(&line.event))
    };
    let pages = having(|event| matches!(event, Event::Page { .. })).take(MOST_WITH_PICTURES);
    let errors = |forced: bool| {
        let all = run.causes.all.iter().zip(&run.lines_by_cause).zip(1..);
        html! { @for ((cause, lines), number) in all.filter(|((cause, _), _)| cause.forced == forced) {
            (error(run, cause, lines, number <= MOST_WITH_PICTURES))
        } }
    };
    let judgement = checked.map_or_else(|| run.judge(), |checked| checked.judge(run));
    let troubles = having(|event| {
        matches!(
            event,
            Event::Trouble { .. }
                | Event::Unstepped { .. }
                | Event::FuzzerEnded
                | Event::ScriptFailed { .. }
        )
    });
    let requests = having(|event| matches!(event, Event::RequestFailed(_)));
    let (about, counts) = (&run.about, &run.counts);
    let error_count = counts.crashes + counts.js_errors;
    let stuck_share = 100.0 * counts.stuck_ms as f64 / counts.duration_ms.max(1) as f64;
    let body = html! {
        (verdict(run, &judgement))
        p {
            (clock(counts.duration_ms)) " long. "
            @if about.setup.as_ref().is_some_and(|setup| setup.stepped) { "Times are by the game's stepped clock. " }
            @if about.replay { "It is a replay of " (counts.steps) " touches. " }
            @else if let Some(seed) = about.seed { "The " @if about.random { "random" } @else { "built-in" } " fuzzer took " (counts.steps) " steps, from seed " (seed) ". " }
            @if about.no_escape { "Tarpits were left to it (--no-escape). " }
            @if about.dry_run { "Nothing was touched or paused (--dry-run). " }
            @match run.end() {
                None => b.late { "This run was cut short, or is still going. " },
                Some((failure, left_out)) => {
                    @if let Some(failure) = failure { b.failed { "It could not go on: " (failure) " " } }
                    @if left_out > 0 { b.late { "For lack of room, " (left_out) " lines, pictures and cases were left out. " } }
                },
            }
            @if run.unread_lines > 0 { b.late { "Lines of its log that could not be read: " (run.unread_lines) "." } }
        }
        dl.figures {
            div { dt { "pages" } dd { (counts.pages) } }
            @if let Some(code) = counts.coverage { div { dt { "functions run" } dd {
                (code.functions_run) " of " (code.functions)
                @if code.functions_forced > 0 { " " small { (code.functions_forced) " of them forced" } }
                @if code.engine_functions > 0 { " " small { "engine: " (code.engine_functions_run) " of " (code.engine_functions) } }
            } } }
            @if let SceneLists { engine: Some(_), all, displayed, forced, .. } = &run.progress.scenes { div { dt { "scenes displayed" } dd {
                (displayed.len()) " of " (all.len()) @if !forced.is_empty() { " " small { (forced.len()) " of them forced" } }
            } } }
            div { dt { "tarpits passed" } dd { (counts.escaped) " of " (counts.tarpits) " " small { (counts.unsure) " unsure, " (counts.failed) " failed" } } }
            @if counts.moves > 0 { div { dt { "moves with no hint" } dd { (counts.moves) } } }
            div { dt { "time stuck" } dd { (clock(counts.stuck_ms)) " " small { (format!("{stuck_share:.0}%")) } } }
            div { dt { "errors and crashes" } dd.failed[error_count > 0] { (error_count) } }
            @if let Some(count) = checked.map(|checked| checked.findings.len()) { div { dt { "findings" } dd.failed[count > 0] { (count) } } }
        }
        h2 { "Timeline" }
        (timeline(run))
        div.strip { @for line in pages {
            @if let Some(picture) = line.picture.as_ref().and_then(|picture| run.picture(&picture.file)) {
                figure { a href="#timeline" data-at=(line.t_ms) { (thumbnail(picture, "A new page")) } figcaption { (clock(line.t_ms)) } }
            }
        } }
        @if about.setup.is_some() { p { "To play it again:" } pre.command { "slidescout replay " span.folder { "RUN" } } }
        h2 { "Errors" }
        @if error_count == 0 { p { "None." } }
        (errors(false))
        @if counts.forced_errors > 0 {
            h2 { "Errors after a forced entry" }
            p { "No player may be able to meet these." }
            (errors(true))
        }
        @if let Some(checked) = checked { h2 { "Findings" } (findings(run, checked)) }
        @if run.progress.scenes.engine.is_some() { h2 { "Scenes" } (scenes(run)) }
        @else if counts.coverage.is_some() { p { small { "The game's engine is not known, so its scenes are not listed." } } }
        h2 { "Screens" }
        (run_graph(run, &RunGraph::of(run)))
        @if requests.clone().next().is_some() {
            h2 { "Failed requests" }
            ul { @for line in requests { @if let Event::RequestFailed(request) = &line.event {
                li { (clock(line.t_ms)) " " (request) }
            } } }
        }
        @if troubles.clone().next().is_some() {
            h2 { "Trouble on the way" }
            ul { @for line in troubles { li { (clock(line.t_ms)) " " (line.event) } } }
        }
        h2 { "Tarpits" }
        @if counts.tarpits == 0 { p { "None." } } @else { p.key {
            span.start { "pointer seen" } span.end { "its track" }
            span.right { "try that worked" } span.first { "other tries" }
        } }
        @for (lines, number) in run.tarpits().zip(1..) { (tarpit(run, lines, number)) }
    };
    document("slidescout run", body, SCRIPT)
}

fn verdict(run: &PastRun, judgement: &Judgement) -> Markup {
    let picture = judgement.picture.as_ref().and_then(|file| run.picture(file));
    let numbered = run.tarpits().zip(1..).filter(|(lines, _)| run.case_of(lines).is_some());
    let is_escape = |line: &Line<Touch>| matches!(line.event, Event::Escaped { .. });
    let held_at = numbered.last().filter(|(lines, _)| !lines.iter().any(is_escape));
    let is_held = judgement.verdict == Verdict::Stuck
        || run.progress.checkpoints.iter().any(|checkpoint| checkpoint.t_ms.is_none());
    html! { header.verdict {
        @if let Some(picture) = picture { (thumbnail(picture, "What the verdict is about")) }
        div {
            h2 { (badge(judgement.verdict)) " " bdi { (run.about.target) } }
            p { (judgement.reason) }
            @if let Some((_, number)) = held_at.filter(|_| is_held) { p { a href={ "#tarpit-" (number) } { "Teach it the stroke" } } }
            ul.checkpoints { @for checkpoint in &run.progress.checkpoints { @match checkpoint.t_ms {
                Some(t_ms) => li.passed { "✓ " (checkpoint.name) " at " (moment(t_ms)) },
                None => li { span.failed { "✗ " (checkpoint.name) } " " small { (checkpoint.note) } },
            } } }
        }
    } }
}

fn moment(t_ms: u64) -> Markup {
    html! { a href="#timeline" data-at=(t_ms) { (clock(t_ms)) } }
}

/// The first of the cause's `lines` stands for them all.
fn error(run: &PastRun, cause: &Cause, lines: &[usize], has_picture: bool) -> Markup {
    let line = &run.lines[lines[0]];
    let last_step = |unit| {
        html! { @if let Some(step) = line.steps.last() { (arrow(&places(&step.gesture.points), "first", unit)) } }
    };
    html! { article.episode {
        (figure(run, line.picture.as_ref().filter(|_| has_picture), "The screen, and the last step", last_step))
        div {
            h3 { span.failed { @match &line.event {
                Event::Crash { process, .. } => { (cause.kind) " crash in " (process) },
                _ if cause.kind == Event::WEBGL => "lost WebGL context",
                _ => { "uncaught " (cause.kind) },
            } } }
            @if let Some(reason) = &cause.muted { p { span.badge.unknown { "muted" } " " (reason) } }
            pre { (cause.message) }
            @match &line.event {
                Event::JsError { stack, .. } if !stack.is_empty() => pre { small { (stack) } },
                _ => p { small { (cause.source) } },
            }
            p {
                @if cause.count > 1 { b { (cause.count) " times" } ", at " } @else { "At " }
                @for (&index, n) in lines.iter().zip(0..MOST_TIMES) { @if n > 0 { ", " } (moment(run.lines[index].t_ms)) }
                @if lines.len() > MOST_TIMES { " and later" } ". "
                @match (cause.after_escape, cause.count) {
                    (0, _) => "Before any escape.",
                    (after, all) if after == all => b { "After an escape." },
                    (after, _) => b { (after) " of them after an escape." },
                }
                @if cause.forced && let Some(scene) = last_forced(run, line.t_ms) { " The scene last forced was " bdi { (scene) } "." }
            }
            @if let Event::Crash { trace, .. } = &line.event && !trace.is_empty() {
                details { summary { "From the phone's log" } pre { (trace.join("\n")) } }
            }
            @if let Event::Crash { console, .. } | Event::JsError { console, .. } = &line.event && !console.is_empty() {
                details { summary { "The console's last lines" } pre { (console.join("\n")) } }
            }
            p { @if line.steps.is_empty() { "No step of slidescout's came before it." } @else { "The steps before it:" } }
            ol { @for step in &line.steps { li { (clock(step.t_ms)) " " (step.gesture) } } }
        }
    } }
}
