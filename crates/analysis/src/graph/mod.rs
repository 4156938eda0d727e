//! What a run reached: its screens, and the activity transition graphs of ours and of other tools.

mod logs;
pub mod score;
mod screens;
mod source;
mod stoat;
mod table;
pub mod unreached;
mod utg;

pub use screens::{Edge, Node, RunGraph};
pub use source::read;

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Transition {
    pub from: String,
    pub to: String,
}

/// Activities go by their classes' full names, so that tools can be compared.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Activities {
    pub activities: BTreeSet<String>,
    pub transitions: BTreeSet<Transition>,
}

#[derive(Serialize)]
pub struct Graph {
    pub version: u32,
    /// The tool that it came from.
    pub format: &'static str,
    #[serde(flatten)]
    pub activities: Activities,
    #[serde(flatten)]
    pub run: Option<RunGraph>,
}

/// `app/.Main`, `app/app.Main` and `app.Main` are one.
pub fn class_name(component: &str) -> String {
    match component.trim().split_once('/') {
        Some((package, class)) if class.starts_with('.') => format!("{package}{class}"),
        Some((_, class)) => class.into(),
        None => component.trim().into(),
    }
}

impl Activities {
    /// Notes an activity, and the one that it followed. Gives its name.
    pub fn reach(&mut self, from: Option<&str>, component: &str) -> Option<String> {
        let to = Some(class_name(component)).filter(|name| !name.is_empty() && name != "null")?;
        self.activities.insert(to.clone());
        if let Some(from) = from.and_then(|from| self.reach(None, from)).filter(|from| *from != to)
        {
            self.transitions.insert(Transition { from, to: to.clone() });
        }
        Some(to)
    }

    /// What at least `least` of the graphs have.
    pub fn agreed(graphs: &[Self], least: usize) -> Self {
        Self {
            activities: in_at_least(least, graphs.iter().flat_map(|graph| &graph.activities)),
            transitions: in_at_least(least, graphs.iter().flat_map(|graph| &graph.transitions)),
        }
    }
}

impl Graph {
    pub fn new(format: &'static str, activities: Activities) -> Self {
        Self { version: VERSION, format, activities, run: None }
    }
}

fn in_at_least<'a, T: Clone + Ord + 'a>(
    least: usize,
    all: impl Iterator<Item = &'a T>,
) -> BTreeSet<T> {
    let mut counts = BTreeMap::new();
    all.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().filter(|(_, count)| *count >= least).map(|(item, _)| item.clone()).collect()
}
