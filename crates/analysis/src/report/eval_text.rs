//! An evaluation as tables for a terminal.

use crate::eval::{Group, MEASURES, Summary};

pub fn eval_text(summary: &Summary) -> String {
    tables(summary, &summary.groups())
}

/// Without the breakdowns.
pub fn eval_overview(summary: &Summary) -> String {
    let mut groups = summary.groups();
    groups.retain(|(title, _)| !title.starts_with("By "));
    tables(summary, &groups)
}

fn tables(summary: &Summary, groups: &[Group]) -> String {
    let names = groups.iter().flat_map(|(_, rows)| rows).map(|(name, _)| name.chars().count());
    let width = names.max().unwrap_or(0).max(16);
    let mut blocks: Vec<String> = groups.iter().map(|group| table(group, width)).collect();
    let alarms = &summary.no_hint;
    if alarms.cases > 0 {
        let (raised, cases) = (alarms.false_alarms, alarms.cases);
        blocks.insert(
            blocks.len().min(1),
            format!("A gesture on {raised} of {cases} screens with no hint"),
        );
    }
    if !summary.by_score.is_empty() {
        let rows = summary.by_score.iter().map(|band| {
            let range = format!("{:.2} to {:.2}", band.from, band.to);
            format!("\n{range:width$} {:8} {:6.3}", band.gestures, band.right)
        });
        blocks.push(format!("{:width$} gestures  right{}", "By score", rows.collect::<String>()));
    }
    blocks.join("\n\n")
}

fn table((title, rows): &Group, width: usize) -> String {
    let heads: String = MEASURES.iter().map(|name| format!("{name:>7}")).collect();
    let rows = rows.iter().map(|(name, figures)| {
        let name = name.replace(char::is_control, " ");
        let values: String = figures.values.iter().map(|value| format!("{value:7.3}")).collect();
        let ends = figures.intervals.iter().flat_map(|all| [all[0], all[3]]);
        let ends: String = ends.map(|[low, high]| format!("   {low:.2}-{high:.2}")).collect();
        format!("\n{name:width$} {:5}{values}{ends}", figures.cases)
    });
    format!("{title:width$} cases{heads}     R@1 95%    R@10 95%{}", rows.collect::<String>())
}
