//! Screens of one colour that stayed.

use super::findings::{Finding, Kind};
use slidescout_io::record::{Event, PastRun};
use std::collections::HashMap;

/// On top of the time that a blank screen takes to count as one. A game may take long to load.
const LEAST_MS: u64 = 5000;
const LEAST_AT_THE_START_MS: u64 = 25_000;

pub fn find(run: &PastRun) -> Vec<Finding> {
    let (mut findings, mut pictures, mut steps) =
        (Vec::<Finding>::new(), HashMap::new(), HashMap::new());
    let (mut by_cause, mut has_begun) = (HashMap::new(), false);
    for (index, line) in run.lines.iter().enumerate() {
        let (screen, from, touch_ms, is_blank) = match line.event {
            Event::Screen { screen, from, touch_ms, blank, .. } => (screen, from, touch_ms, blank),
            Event::Step { widget, .. } => {
                steps.insert(line.t_ms, (widget, line.picture.as_ref()));
                continue;
            }
            Event::Break { .. } => {
                has_begun = false;
                continue;
            }
            _ => continue,
        };
        pictures.extend(line.picture.iter().map(|picture| (screen, picture)));
        let least_ms =
            if std::mem::replace(&mut has_begun, true) { LEAST_MS } else { LEAST_AT_THE_START_MS };
        let end_ms = run.lines[index + 1..].iter().find_map(|later| match later.event {
            Event::Screen { .. } => Some(later.t_ms),
            Event::Break { since_ms, .. } => Some(since_ms),
            _ => None,
        });
        let stayed_ms = end_ms.unwrap_or(run.counts.duration_ms).saturating_sub(line.t_ms);
        if !is_blank || stayed_ms < least_ms {
            continue;
        }
        let (widget, before) = touch_ms.and_then(|at| steps.get(&at)).copied().unwrap_or_default();
        let (bounds, t_ms) = (widget.map(|widget| widget.bounds), touch_ms.unwrap_or(line.t_ms));
        let cause = (from, bounds.map(|bounds| bounds.map(f32::to_bits)));
        let index = *by_cause.entry(cause).or_insert(findings.len());
        match findings.get_mut(index) {
            Some(known) => known.times_ms.push(t_ms),
            None => findings.push(Finding {
                kind: Kind::Blank,
                reason: format!(
                    "The screen had one colour and nothing on it for more than {} s.",
                    stayed_ms / 1000
                ),
                confirmed: true,
                times_ms: vec![t_ms],
                screen: from,
                bounds,
                before: before.or(from.and_then(|from| pictures.get(&from).copied())).cloned(),
                after: pictures.get(&screen).copied().cloned(),
                expected: None,
            }),
        }
    }
    findings
}
