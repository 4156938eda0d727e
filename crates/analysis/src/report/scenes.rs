//! A run's scenes or activities on its page: found, forced and never displayed, with the ways in.

use maud::{Markup, html};
use slidescout_io::record::{Event, PastRun};
use std::collections::HashMap;

pub fn last_forced(run: &PastRun, by_ms: u64) -> Option<&String> {
    run.lines.iter().rev().find_map(|line| match &line.event {
        Event::Forced { scene, .. } if line.t_ms <= by_ms => Some(scene),
        _ => None,
    })
}

/// What came of the last try at each scene.
fn entries(run: &PastRun) -> HashMap<&String, String> {
    let (mut entries, mut failed, mut latest) = (HashMap::new(), HashMap::new(), None);
    for line in &run.lines {
        match &line.event {
            Event::Forced { scene, how } => {
                latest = Some(scene);
                entries.insert(scene, format!("Entered by {how}"));
            }
            // A file that is missing is a likely reason for a scene not to show.
            Event::RequestFailed(request) => failed.extend(latest.map(|scene| (scene, request))),
            Event::NotEntered { scene, reason } => {
                latest = None;
                let file = failed.get(scene).map(|it| format!(". A request failed with {it}"));
                entries.insert(scene, format!("Not entered: {reason}{}", file.unwrap_or_default()));
            }
            _ => {}
        }
    }
    entries
}

pub fn scenes(run: &PastRun) -> Markup {
    let lists = &run.progress.scenes;
    let entries = entries(run);
    let ways: HashMap<_, _> = lists.ways_in.iter().map(|way| (&way.name, way)).collect();
    let is_found = |name: &&String| lists.displayed.contains(name) && !lists.forced.contains(name);
    let (found, others): (Vec<_>, Vec<_>) = lists.all.iter().partition(is_found);
    html! {
        p {
            (lists.engine.as_deref().unwrap_or_default()) ". Found by playing: "
            @for (name, index) in found.iter().zip(0..) { @if index > 0 { ", " } bdi { (name) } }
            @if found.is_empty() { "none" } "."
            @if !others.is_empty() && !run.about.reach { " " code { "--reach" } " enters the others." }
        }
        @if !others.is_empty() { div.wide { table.games { tbody { @for name in others { tr {
            th { bdi { (name) } }
            td.words { @if lists.forced.contains(name) { span.badge.forced { "forced" } } @else { span.badge.unknown { "not displayed" } } }
            td.words {
                @for sentence in ways.get(name).iter().flat_map(|way| way.sentences()) { (sentence) br; }
                @if let Some(entry) = entries.get(name) { small { (entry) } }
            }
        } } } } } }
    }
}
