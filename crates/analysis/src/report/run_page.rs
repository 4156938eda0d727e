//! A run as one self-contained page: its pages over time, graph, findings, errors and tarpits.

use super::{
    findings::findings,
    html::{arrow, data_url, document, figure},
    run_chart::{clock, coverage_chart, pages_chart},
    run_graph::run_graph,
};
use crate::{graph::RunGraph, oracle::Checked};
use image::{DynamicImage, RgbImage};
use maud::{Markup, html};
use slidescout_core::{inference::thinned_to, session::Reason};
use slidescout_io::record::{Cause, Event, Line, PastRun, Touch, answer::Place};

/// Of pages, of errors and of tarpits. The later ones are listed without, or the page would not open.
const MOST_WITH_PICTURES: usize = 100;
const FRAMES_OF_A_TARPIT: usize = 8;
const MOST_TIMES: usize = 20;
const THUMBNAIL: u32 = 128;

type Read = Line<Touch>;

pub fn run_page(run: &PastRun, checked: Option<&Checked>) -> String {
    let having = |wanted: fn(&Event<Touch>) -> bool| {
        run.lines.iter().enumerate().filter(move |(_, line)| wanted(&line.event)).zip(1..)
    };
    let pages = having(|event| matches!(event, Event::Page { .. })).take(MOST_WITH_PICTURES);
    let troubles = having(|event| {
        matches!(event, Event::Trouble { .. } | Event::Unstepped { .. } | Event::FuzzerEnded)
    });
    let requests = having(|event| matches!(event, Event::RequestFailed(_)));
    let (about, counts) = (&run.about, &run.counts);
    let error_count = counts.crashes + counts.js_errors;
    let stuck_share = 100.0 * counts.stuck_ms as f64 / counts.duration_ms.max(1) as f64;
    let body = html! {
        p {
            b { (about.target) } br;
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
                @if code.engine_functions > 0 { " " small { "engine: " (code.engine_functions_run) " of " (code.engine_functions) } }
            } } }
            div { dt { "tarpits passed" } dd { (counts.escaped) " of " (counts.tarpits) " " small { (counts.unsure) " unsure, " (counts.failed) " failed" } } }
            @if counts.moves > 0 { div { dt { "moves with no hint" } dd { (counts.moves) } } }
            div { dt { "time stuck" } dd { (clock(counts.stuck_ms)) " " small { (format!("{stuck_share:.0}%")) } } }
            div { dt { "errors and crashes" } dd.failed[error_count > 0] { (error_count) } }
            @if let Some(count) = checked.map(|checked| checked.findings.len()) { div { dt { "findings" } dd.failed[count > 0] { (count) } } }
        }
        h2 { "Pages over time" }
        (pages_chart(run))
        div.strip { @for ((_, line), _) in pages {
            @if let Some(picture) = line.picture.as_ref().and_then(|picture| run.picture(&picture.file)) {
                figure { (thumbnail(picture, "A new page")) figcaption { (clock(line.t_ms)) } }
            }
        } }
        @if counts.coverage.is_some() { h2 { "The game's code over time" } (coverage_chart(run)) }
        @if let Some(checked) = checked { h2 { "Findings" } (findings(run, checked)) }
        h2 { "Screens" }
        (run_graph(run, &RunGraph::of(run)))
        h2 { "Errors" }
        @if error_count == 0 { p { "None." } }
        @for ((cause, lines), number) in run.causes.all.iter().zip(&run.lines_by_cause).zip(1..) {
            (error(run, cause, lines, number <= MOST_WITH_PICTURES))
        }
        @if requests.clone().next().is_some() {
            h2 { "Failed requests" }
            ul { @for ((_, line), _) in requests { @if let Event::RequestFailed(request) = &line.event {
                li { (clock(line.t_ms)) " " (request) }
            } } }
        }
        @if troubles.clone().next().is_some() {
            h2 { "Trouble on the way" }
            ul { @for ((_, line), _) in troubles { li { (clock(line.t_ms)) " " (line.event) } } }
        }
        h2 { "Tarpits" }
        @if counts.tarpits == 0 { p { "None." } } @else { p.key {
            span.start { "pointer seen" } span.end { "its track" }
            span.right { "try that worked" } span.first { "other tries" }
        } }
        @for ((index, _), number) in having(|event| matches!(event, Event::Tarpit { .. })) {
            (tarpit(run, &run.lines[index..], number))
        }
    };
    document("slidescout run", body)
}

fn thumbnail(picture: RgbImage, label: &str) -> Markup {
    let small = DynamicImage::from(picture).thumbnail(THUMBNAIL, THUMBNAIL).into_rgb8();
    html! { img src=(data_url(&small)) alt=(label); }
}

fn places<T: Copy + Into<f64>>(points: &[[T; 2]]) -> Vec<Place> {
    points.iter().map(|point| point.map(Into::into).into()).collect()
}

/// The first of the cause's `lines` stands for them all.
fn error(run: &PastRun, cause: &Cause, lines: &[usize], has_picture: bool) -> Markup {
    let line = &run.lines[lines[0]];
    let times: Vec<_> =
        lines.iter().take(MOST_TIMES).map(|&index| clock(run.lines[index].t_ms)).collect();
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
            pre { (cause.message) }
            @match &line.event {
                Event::JsError { stack, .. } if !stack.is_empty() => pre { small { (stack) } },
                _ => p { small { (cause.source) } },
            }
            p {
                @if cause.count > 1 { b { (cause.count) " times" } ", at " } @else { "At " }
                (times.join(", ")) @if lines.len() > MOST_TIMES { " and later" } ". "
                @match (cause.after_escape, cause.count) {
                    (0, _) => "Before any escape.",
                    (after, all) if after == all => b { "After an escape." },
                    (after, _) => b { (after) " of them after an escape." },
                }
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

fn ending(end: Option<&Read>) -> Markup {
    html! { @match end.map(|line| &line.event) {
        Some(Event::Escaped { attempts }) => span.passed { "passed on try " (attempts) },
        Some(Event::Unsure { attempts }) => span.late { "unsure: the screen changed after try " (attempts) ", perhaps by itself" },
        Some(Event::GaveUp { reason, .. }) => @match reason {
            Reason::NoHint => "no hint on screen",
            Reason::NothingWorked => span.failed { "no try worked" },
            Reason::PauseLimit => span.late { "the pause reached its limit" },
            Reason::Interrupted => span.late { "interrupted" },
            Reason::NoEscape => "left to the fuzzer",
            Reason::DryRun => "a dry run; this would be its first try",
        },
        _ => span.late { "still open when the run ended" },
    } }
}

/// `rest` begins with the tarpit's own line.
fn tarpit(run: &PastRun, rest: &[Read], number: usize) -> Markup {
    let next = rest.iter().skip(1).position(|line| matches!(line.event, Event::Tarpit { .. }));
    let lines = &rest[..next.map_or(rest.len(), |next| next + 1)];
    let end = lines.iter().find(|line| {
        matches!(line.event, Event::Escaped { .. } | Event::Unsure { .. } | Event::GaveUp { .. })
    });
    let escape = end.filter(|line| matches!(line.event, Event::Escaped { .. }));
    let tries: Vec<_> = (lines.iter())
        .filter_map(|line| match &line.event {
            Event::Gesture { attempt, gesture, track, sightings } => {
                Some((line, attempt, gesture, track, sightings))
            }
            _ => None,
        })
        .collect();
    let case = lines.iter().find_map(|line| match &line.event {
        Event::Case { folder } => Some(folder),
        _ => None,
    });
    let marks = |unit: f64| {
        html! {
            @for (index, (_, _, gesture, ..)) in tries.iter().enumerate() {
                @let has_worked = escape.is_some() && index + 1 == tries.len();
                (arrow(&places(&gesture.points), if has_worked { "right" } else { "first" }, unit))
            }
            @if let Some((.., track, sightings)) = tries.first() {
                (arrow(&places(track), "end", unit))
                @for place in places(sightings) { (arrow(&[place], "start", unit / 2.0)) }
            }
        }
    };
    let has_pictures = number <= MOST_WITH_PICTURES;
    let change = end.filter(|line| !matches!(line.event, Event::GaveUp { .. }));
    let [before, after] = [tries.first().map(|first| first.0).or(lines.first()), change]
        .map(|line| line.filter(|_| has_pictures).and_then(|line| line.picture.as_ref()));
    let frames =
        case.filter(|_| has_pictures).map(|case| run.frames_of_case(case)).unwrap_or_default();
    let case = case.filter(|_| !has_pictures || !frames.is_empty());
    html! { article.episode {
        (figure(run, before, "Stuck", marks))
        (figure(run, after, "Afterwards", |_| html! {}))
        div {
            h3 { (clock(lines[0].t_ms)) " tarpit " (number) ": " (ending(end)) }
            ol { @for (_, attempt, gesture, ..) in &tries { li value=(attempt) {
                (gesture) " " small {
                    (gesture.source) (format!(", score {:.2}", gesture.score)) "; hold, move, rest "
                    (gesture.hold_ms) ", " (gesture.duration_ms) ", " (gesture.rest_ms) " ms"
                }
            } } }
            div.strip { @for frame in thinned_to(&frames, FRAMES_OF_A_TARPIT).filter_map(|file| run.picture(file)) {
                (thumbnail(frame, "A frame of the tarpit"))
            } }
            @if let Some(case) = case { small { "Its frames are in " (case) "." } }
        }
    } }
}
