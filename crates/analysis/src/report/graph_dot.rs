//! A graph for Graphviz: a run's screens, or else activities.

use crate::graph::Graph;

fn quoted(text: &str) -> String {
    let text =
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n");
    format!("\"{}\"", text.replace(char::is_control, " "))
}

pub fn graph_dot(graph: &Graph) -> String {
    let mut lines = Vec::new();
    if let Some(run) = &graph.run {
        for node in &run.screens {
            let label = format!("screen {}\n{}", node.id, node.name());
            let (word, style) = if node.forced { ("\nforced", ", style=dashed") } else { ("", "") };
            let label = quoted(&format!("{}{word}", label.trim()));
            lines.push(format!("{} [label={label}{style}]", node.id));
        }
        for edge in &run.edges {
            let (word, style) = if edge.unlocked {
                (", unlocked", ", color=darkgreen, penwidth=3")
            } else {
                ("", "")
            };
            lines.push(format!(
                "{} -> {} [label={}{style}]",
                edge.from,
                edge.to,
                quoted(&format!("{}{word}", edge.by))
            ));
        }
    } else {
        lines.extend(graph.activities.activities.iter().map(|name| quoted(name)));
        lines.extend(
            graph
                .activities
                .transitions
                .iter()
                .map(|edge| format!("{} -> {}", quoted(&edge.from), quoted(&edge.to))),
        );
    }
    let body: String = lines.iter().map(|line| format!("  {line};\n")).collect();
    format!("digraph {{\n  node [shape=box];\n{body}}}\n")
}
