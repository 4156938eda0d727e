//! A run as a timeline to scrub. `timeline.js` moves it.

use super::html::data_url;
use maud::{Markup, html};
use serde_json::json;
use slidescout_core::inference::thinned_to;
use slidescout_io::record::{Event, Line, PastRun, Touch, clock};
use std::collections::HashSet;

/// With more, the page would be slow to open. They are spread evenly.
const MOST_PICTURES: usize = 150;
const MOST_MOMENTS: usize = 2000;
const TRACKS: [&str; 5] = ["screens", "touches", "hints", "checkpoints", "errors"];

/// Its track, and its colour's class.
fn track(event: &Event<Touch>) -> Option<(&'static str, &'static str)> {
    Some(match event {
        Event::Screen { .. } | Event::Scene { .. } | Event::Restart => ("screens", "unknown"),
        Event::Forced { .. } | Event::NotEntered { .. } => ("screens", "forced"),
        Event::Step { .. } | Event::Move { .. } | Event::Typed(_) => ("touches", "touch"),
        Event::Tarpit { .. } | Event::Gesture { .. } | Event::Unsure { .. } => ("hints", "end"),
        Event::Escaped { .. } => ("hints", "unlocked"),
        Event::GaveUp { .. } => ("hints", "first"),
        Event::Checkpoint { reached: true, .. } => ("checkpoints", "unlocked"),
        Event::Checkpoint { .. } | Event::ScriptFailed { .. } => ("checkpoints", "first"),
        Event::RequestFailed(_) => ("errors", "end"),
        event => event.is_error().then_some(("errors", "first"))?,
    })
}

fn shown(run: &PastRun) -> Vec<&Line<Touch>> {
    let mut last = None;
    let pictured = run.lines.iter().filter(|line| {
        line.picture
            .as_ref()
            .is_some_and(|picture| last.replace(&picture.file) != Some(&picture.file))
    });
    let pictured: Vec<_> = pictured.collect();
    let errors = pictured.iter().filter(|line| line.event.is_error()).take(MOST_PICTURES / 3);
    let wanted: HashSet<_> =
        thinned_to(&pictured, MOST_PICTURES).chain(errors).map(|line| line.t_ms).collect();
    pictured.iter().copied().filter(|line| wanted.contains(&line.t_ms)).collect()
}

pub fn timeline(run: &PastRun) -> Markup {
    let end_ms = run.counts.duration_ms.max(1);
    let share = |t_ms: u64| 100.0 * t_ms as f64 / end_ms as f64;
    let on_track = |name: &str| -> Vec<_> {
        let is_on = |line: &&Line<Touch>| track(&line.event).is_some_and(|(own, _)| own == name);
        let all: Vec<_> = run.lines.iter().filter(is_on).collect();
        thinned_to(&all, MOST_MOMENTS).copied().collect()
    };
    let tracks = TRACKS.map(|name| (name, on_track(name)));
    let mut lines: Vec<_> = tracks.iter().flat_map(|(_, lines)| lines).collect();
    lines.sort_by_key(|line| line.t_ms);
    let moment = |line: &&&Line<Touch>| {
        let (track, ink) = track(&line.event).unwrap_or_default();
        let points = line.event.touch().map(|touch| &touch.points);
        json!({"t": line.t_ms, "track": track, "ink": ink, "text": line.event.to_string(), "points": points})
    };
    let picture = |line: &Line<Touch>| {
        let picture = line.picture.as_ref()?;
        let url = data_url(&run.picture(&picture.file)?);
        Some(json!({"t": line.t_ms, "url": url, "screen": picture.screen}))
    };
    let coverage: Vec<_> = (run.lines.iter())
        .filter_map(|line| match line.event {
            Event::Coverage(coverage) => Some((line.t_ms, coverage)),
            _ => None,
        })
        .collect();
    let most =
        coverage.iter().map(|(_, coverage)| coverage.functions_run).max().unwrap_or(0).max(1);
    let (mut area, mut height) = (String::from("0,1 "), 1.0);
    for (t_ms, coverage) in &coverage {
        let next = 1.0 - f64::from(coverage.functions_run) / f64::from(most);
        area += &format!("{0:.2},{height:.3} {0:.2},{next:.3} ", share(*t_ms));
        height = next;
    }
    let data = json!({
        "moments": lines.iter().map(moment).collect::<Vec<_>>(),
        "pictures": shown(run).into_iter().filter_map(picture).collect::<Vec<_>>(),
        "coverage": thinned_to(&coverage, MOST_MOMENTS)
            .map(|(t_ms, coverage)| json!({"t": t_ms, "text": coverage.to_string()}))
            .collect::<Vec<_>>(),
    });
    let spans = html! {
        @for &[from, to] in &run.stuck { rect.stall x=(share(from)) width=(share(to - from)) height="1" {} }
        @if let Some(from) = run.progress.forced_ms { rect.forced x=(share(from)) width=(100.0 - share(from)) height="1" {} }
    };
    let first_error = run.lines.iter().find(|line| line.event.is_error()).map(|line| line.t_ms);
    html! { section #timeline {
        template { (data) }
        figure { svg.screen role="img" aria-label="The screen at that time" {} figcaption {} }
        div {
            div.tracks {
                @for (name, lines) in tracks.iter().filter(|(_, lines)| !lines.is_empty()) {
                    span { (name) }
                    svg viewBox="0 0 100 1" preserveAspectRatio="none" {
                        @if *name == "hints" || *name == "screens" { (spans) }
                        @for line in lines {
                            path class=(track(&line.event).unwrap_or_default().1) d=(format!("M{:.2} 0v1", share(line.t_ms))) {}
                        }
                    }
                }
                @if !coverage.is_empty() {
                    span { "code run" }
                    svg.tall viewBox="0 0 100 1" preserveAspectRatio="none" {
                        polygon.pages points={ (area) "100," (height) " 100,1" } {}
                    }
                }
                output {}
                input type="range" aria-label="Time" min="0" max=(end_ms) step="any" value=(first_error.unwrap_or(end_ms));
            }
            p {
                button data-step="-1" { "◀ earlier" } " " button data-step="1" { "later ▶" } " of " (clock(end_ms)) ". "
                span.coverage {}
            }
            p.key { span.stall { "stuck" } span.unlocked { "passed" } span.first { "failed" }
                @if run.progress.forced_ms.is_some() { span.forced { "forced" } } }
            ol.moments {}
        }
    } }
}
