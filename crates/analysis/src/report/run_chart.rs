//! Pages or coverage over a run's time, with the times that it was stuck and its escapes.

use maud::{Markup, html};
use slidescout_io::record::{Event, PastRun};

pub fn clock(ms: u64) -> String {
    let seconds = ms / 1000;
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}

pub fn pages_chart(run: &PastRun) -> Markup {
    let pages = run.lines.iter().filter(|line| matches!(line.event, Event::Page { .. }));
    chart(run, "pages", pages.map(|line| line.t_ms).zip(1..).collect())
}

pub fn coverage_chart(run: &PastRun) -> Markup {
    let counts = run.lines.iter().filter_map(|line| match line.event {
        Event::Coverage(coverage) => Some((line.t_ms, coverage.functions_run)),
        _ => None,
    });
    chart(run, "functions run", counts.collect())
}

/// `counts` has each time at which the count changed.
fn chart(run: &PastRun, name: &str, counts: Vec<(u64, u32)>) -> Markup {
    let most = counts.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    let end = run.counts.duration_ms.max(1);
    let x = |t_ms: u64| 1000.0 * t_ms as f64 / end as f64;
    let (mut path, mut y) = (format!("0,{most} "), most);
    for (t_ms, count) in counts {
        path += &format!("{0:.1},{y} {0:.1},{1} ", x(t_ms), most - count);
        y = most - count;
    }
    let escapes = run.lines.iter().filter(|line| matches!(line.event, Event::Escaped { .. }));
    html! { div.chart {
        p.key { span.pages { (name) ", from 0 to " (most) } span.stuck { "stuck" } span.right { "escape" } }
        svg role="img" aria-label={ (name) " over time" } viewBox={ "0 0 1000 " (most) } preserveAspectRatio="none" {
            @for &[from, to] in &run.stuck { rect.stuck x=(x(from)) y="0" width=(x(to - from)) height=(most) {} }
            @for line in escapes { line.right x1=(x(line.t_ms)) x2=(x(line.t_ms)) y1="0" y2=(most) {} }
            polyline.pages points={ (path) "1000," (y) } {}
        }
        div.ends { small { (clock(0)) } small { (clock(end / 2)) } small { (clock(end)) } }
    } }
}
