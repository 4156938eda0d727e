//! A run's screens in columns, by how many steps they lie from the start, with arrows between them.

use super::html::data_url;
use crate::graph::{Edge, Node, RunGraph};
use image::DynamicImage;
use maud::{Markup, html};
use slidescout_io::record::{PastRun, answer::Place, clock};
use std::collections::{HashMap, VecDeque};

const MOST_DRAWN: usize = 80;
const LONGER_SIDE: f64 = 128.0;
const GAP: Place = Place::new(76.0, 48.0);
const MOST_LETTERS: usize = 16;

/// Each node's column and row. A part that no edge leads to begins below all the rest.
fn arrange(nodes: &[Node], edges: &[&Edge]) -> HashMap<usize, [usize; 2]> {
    let (mut cells, mut heights) = (HashMap::new(), Vec::<usize>::new());
    for root in nodes {
        let mut queue = VecDeque::from([(root.id, 0, heights.iter().copied().max().unwrap_or(0))]);
        while let Some((id, column, least_row)) = queue.pop_front() {
            if cells.contains_key(&id) {
                continue;
            }
            heights.resize(heights.len().max(column + 1), 0);
            let row = heights[column].max(least_row);
            heights[column] = row + 1;
            cells.insert(id, [column, row]);
            queue.extend(
                edges.iter().filter(|edge| edge.from == id).map(|edge| (edge.to, column + 1, row)),
            );
        }
    }
    cells
}

/// Forward arrows leave a node's upper half and backward ones its lower, so that a pair is two lines.
fn route(from: Place, to: Place, size: Place) -> String {
    let (start, end, bend) = if to.x > from.x {
        (
            from + Place::new(size.x, 0.35 * size.y),
            to + Place::new(0.0, 0.35 * size.y),
            [GAP.x / 2.0, -GAP.x / 2.0],
        )
    } else if to.x == from.x {
        (
            from + Place::new(size.x, 0.55 * size.y),
            to + Place::new(size.x, 0.8 * size.y),
            [GAP.x / 2.0; 2],
        )
    } else {
        (
            from + Place::new(0.0, 0.7 * size.y),
            to + Place::new(size.x, 0.65 * size.y),
            [-GAP.x / 2.0, GAP.x / 2.0],
        )
    };
    format!(
        "M{:.0} {:.0} C{:.0} {1:.0} {:.0} {5:.0} {:.0} {:.0}",
        start.x,
        start.y,
        start.x + bend[0],
        end.x + bend[1],
        end.x,
        end.y
    )
}

pub fn run_graph(run: &PastRun, graph: &RunGraph) -> Markup {
    let nodes = &graph.screens[..graph.screens.len().min(MOST_DRAWN)];
    let is_drawn = |id| nodes.iter().any(|node| node.id == id);
    let edges: Vec<_> =
        graph.edges.iter().filter(|edge| is_drawn(edge.from) && is_drawn(edge.to)).collect();
    let shape = nodes
        .iter()
        .find_map(|node| node.picture.as_ref())
        .map_or([9, 16], |picture| picture.screen);
    let size = Place::from(shape.map(|side| f64::from(side.max(1))));
    let (size, cells) = (size * LONGER_SIDE / size.max(), arrange(nodes, &edges));
    let corner = |id: usize| {
        Place::from(cells[&id].map(|index| index as f64)).component_mul(&(size + GAP))
            + Place::new(GAP.x / 2.0, 4.0)
    };
    let extent = nodes
        .iter()
        .fold(Place::zeros(), |far, node| far.sup(&(corner(node.id) + size + GAP)))
        .map(f64::round);
    let class = |edge: &Edge| {
        if edge.unlocked {
            "unlocked"
        } else if edge.by == "other" {
            "unknown"
        } else {
            "touch"
        }
    };
    html! {
        p {
            "Screens: " (graph.screens.len()) ". Ways between them: " (graph.edges.len())
            @if nodes.len() < graph.screens.len() { "; the first " (MOST_DRAWN) " are drawn, and graph.json has them all" } "."
        }
        p.key { span.unlocked { "unlocked by slidescout" } span.touch { "a tap or swipe of the built-in fuzzer" } span.unknown { "another fuzzer, or the game itself" } }
        div.wide { svg.graph width=(extent.x) height=(extent.y) role="img" aria-label="The run's graph" {
            @for name in ["unlocked", "touch", "unknown"] {
                marker id=(name) class=(name) viewBox="0 0 10 10" refX="9" refY="5" markerWidth="11" markerHeight="11" markerUnits="userSpaceOnUse" orient="auto" {
                    polygon points="0,0 10,5 0,10" {}
                }
            }
            @for edge in &edges {
                path class=(class(edge)) marker-end={ "url(#" (class(edge)) ")" } d=(route(corner(edge.from), corner(edge.to), size)) {
                    title { (edge.from) " → " (edge.to) ": " (edge.by) ", " (edge.count) "×" }
                }
            }
            @for node in nodes { (self::node(run, node, corner(node.id), size)) }
        } }
    }
}

fn node(run: &PastRun, node: &Node, corner: Place, size: Place) -> Markup {
    let picture = node.picture.as_ref().and_then(|picture| run.picture(&picture.file));
    let (activity, side) = (node.name(), (1.5 * LONGER_SIDE) as u32);
    let short: String =
        activity.rsplit('.').next().unwrap_or("").chars().take(MOST_LETTERS).collect();
    html! { g transform=(format!("translate({:.0} {:.0})", corner.x, corner.y)) {
        title { "Screen " (node.id) " " (activity) ": first at " (clock(node.first_ms)) ", reached " (node.visits) "×" }
        @if let Some(picture) = picture {
            image width=(size.x) height=(size.y) href=(data_url(&DynamicImage::from(picture).thumbnail(side, side).into_rgb8())) {}
        }
        rect.forced[node.forced] width=(size.x) height=(size.y) {}
        text x=(size.x / 2.0) y=(size.y + 15.0) { (node.id) " " (short) }
        @if node.forced { text.forced x=(size.x / 2.0) y=(size.y + 29.0) { "forced" } }
    } }
}
