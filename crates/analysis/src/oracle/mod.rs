//! What looked wrong in a run, after KuiTest: first by the pixels alone, then by a vision model.

mod blank;
mod chat;
mod client;
mod findings;
mod icons;
mod marks;
mod ocr;
mod similar_widgets;
mod taps;
mod unanswered;
mod unreached;
mod vision;

pub use client::Endpoint;
pub use findings::{Checked, Finding, Kind};
pub use icons::Icons;
pub use vision::Vision;

use slidescout_io::record::{Event, PastRun};

/// No screenshot goes anywhere without `vision`.
pub fn check(run: &PastRun, vision: Option<&mut Vision>) -> Checked {
    let taps = taps::read(run);
    let mut findings = blank::find(run);
    findings.extend(unanswered::find(run, &taps));
    findings.extend(unreached::find(run));
    let mut checked = Checked::new(taps.len(), findings);
    vision.into_iter().for_each(|vision| vision.judge(run, &taps, &mut checked));
    checked.findings.sort_by_key(|finding| finding.times_ms.first().copied());
    require_repeats(run, &mut checked.findings);
    checked
}

/// A finding stays confirmed only if it came again after its screen was left and reached anew.
fn require_repeats(run: &PastRun, findings: &mut [Finding]) {
    let is_arrival = |event: &Event<_>| matches!(event, Event::Screen { .. });
    let arrivals: Vec<_> =
        run.lines.iter().filter(|line| is_arrival(&line.event)).map(|line| line.t_ms).collect();
    let visit = |t_ms: Option<&u64>| arrivals.partition_point(|at| Some(at) <= t_ms);
    for finding in findings {
        let [first, last] = [finding.times_ms.iter().min(), finding.times_ms.iter().max()];
        finding.confirmed &= finding.kind == Kind::Unreached || visit(first) != visit(last);
    }
}
