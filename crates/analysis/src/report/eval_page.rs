//! An evaluation as one self-contained page: the figures, then every case with failures first.

use super::html::{arrow, document, screen};
use crate::eval::{Group, MEASURES, Stroke, Summary, Verdict, Wants};
use maud::{Markup, html};
use slidescout_core::frame::Frame;
use slidescout_io::record::answer::{Answer, Area, Place};

pub fn eval_page(title: &str, summary: &Summary, verdicts: &[Verdict]) -> String {
    let mut verdicts: Vec<&Verdict> = verdicts.iter().collect();
    verdicts.sort_by_key(|verdict| std::cmp::Reverse(outcome(verdict).0));
    let (groups, alarms) = (summary.groups(), &summary.no_hint);
    let body = html! {
        @for group in groups.iter().take(1) { (table(group)) }
        p {
            "R@k is the share of cases with a right gesture among the first k. Under it is "
            "its 95% interval, resampled by game."
            @if alarms.cases > 0 {
                " A gesture was offered on " (alarms.false_alarms) " of " (alarms.cases)
                " screens with no hint."
            }
        }
        @for group in groups.iter().skip(1) { details { summary { (group.0) } (table(group)) } }
        @if !summary.by_score.is_empty() { (scores(summary)) }
        @if summary.errors.len() + summary.unlabelled.len() > 0 {
            h2 { "Not scored" }
            ul {
                @for problem in summary.errors { li { b { (problem.case) } ": " (problem.error) } }
                @for case in summary.unlabelled { li { b { (case) } ": no answer yet" } }
            }
        }
        h2 { "Cases, failures first" }
        p.key {
            span.start { "answer: start or tap" } span.end { "answer: end or direction" }
            span.via { "answer: on the way" } span.first { "first gesture" }
            span.right { "first right gesture" } span.other { "other gestures" }
        }
        main { @for verdict in verdicts { (card(verdict)) } }
    };
    document(&format!("slidescout eval: {title}"), body, "")
}

fn table((_, rows): &Group) -> Markup {
    html! { div.wide { table {
        tr { th {} th { "cases" } @for name in MEASURES { th { (name) } } }
        @for (name, figures) in rows { tr {
            th { (name) }
            td { (figures.cases) }
            @for (n, value) in figures.values.iter().enumerate() { td {
                (format!("{value:.3}"))
                @if let Some([low, high]) = figures.intervals.map(|all| all[n]) {
                    small { (format!("{low:.2}–{high:.2}")) }
                }
            } }
        } }
    } } }
}

fn scores(summary: &Summary) -> Markup {
    html! { details { summary { "By score" } table {
        tr { th { "score" } th { "gestures" } th { "right" } }
        @for band in &summary.by_score { tr {
            th { (band.from) " to " (band.to) } td { (band.gestures) } td { (format!("{:.3}", band.right)) }
        } }
    } } }
}

/// How bad it is, and what to call it.
fn outcome(verdict: &Verdict) -> (usize, String) {
    match (verdict.truth.wants(), verdict.rank(), verdict.strokes.is_empty()) {
        (Wants::Nothing, _, true) => (0, "no hint, no gesture".into()),
        (Wants::Nothing, _, false) => (11, "false alarm".into()),
        (_, Some(rank), _) => (rank, format!("right at rank {rank}")),
        (_, None, true) => (12, "missed: no gesture".into()),
        (_, None, false) => (12, "missed".into()),
    }
}

fn card(verdict: &Verdict) -> Markup {
    let (badness, label) = outcome(verdict);
    let tags = [&verdict.truth.hints[..], &verdict.truth.difficulty].concat().join(", ");
    html! { article {
        h3 { (verdict.truth.name) }
        p { b.failed[badness > 10].late[(2..=10).contains(&badness)] { (label) } " " small { (tags) } }
        @if let Some(frame) = &verdict.frame { (picture(verdict, frame)) }
        @if !verdict.strokes.is_empty() { details { summary { "Gestures" } ol {
            @for (stroke, is_right) in &verdict.strokes { li {
                @if *is_right { b { "right " } }
                @if let Some(score) = stroke.score { (format!("{score:.2} ")) }
                (stroke.source)
                @for point in &stroke.points { (format!(" ({:.0}, {:.0})", point.x, point.y)) }
            } }
        } } }
    } }
}

fn picture(verdict: &Verdict, frame: &Frame) -> Markup {
    let view = [frame.view.min, frame.view.extent()].map(|point| point.cast());
    let unit = view[1].x / 100.0;
    let class = |rank| match rank {
        _ if verdict.rank() == Some(rank) => "right",
        1 => "first",
        _ => "other",
    };
    let mut strokes: Vec<_> =
        verdict.strokes.iter().zip(1..verdict.strokes.len() + 1).rev().collect();
    strokes.sort_by_key(|(_, rank)| class(*rank) != "other");
    let marks = html! {
        @for answer in &verdict.truth.answers { (answer_marks(answer, unit)) }
        @for ((Stroke { points, .. }, _), rank) in strokes { (arrow(points, class(rank), unit)) }
    };
    screen("The screen, with the answer and the gestures", &frame.picture, view, marks)
}

fn answer_marks(answer: &Answer, unit: f64) -> Markup {
    let boxed = |&[x0, y0, x1, y1]: &Area, class| {
        html! { rect class=(class) x=(x0) y=(y0) width=(x1 - x0) height=(y1 - y0) {} }
    };
    html! {
        @for area in answer.via.iter().flatten() { (boxed(area, "via")) }
        @for area in answer.end.iter() { (boxed(area, "end")) }
        @for area in answer.start.iter().chain(&answer.tap) { (boxed(area, "start")) }
        @if let Some(([x0, y0, x1, y1], way)) = answer.start.zip(answer.direction) {
            @let from = Place::new(x0 + x1, y0 + y1) / 2.0;
            @let to = from + Place::new(way.dx, way.dy).normalize() * way.min_px.max(15.0 * unit);
            (arrow(&[from, to], "end", unit))
        }
    }
}
