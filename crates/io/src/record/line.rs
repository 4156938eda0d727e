//! One line of `events.jsonl`: an event, with its time and its evidence.

use super::Event;
use serde::{Deserialize, Serialize};
use slidescout_core::gesture::Gesture;

pub const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "G: Deserialize<'de>"))]
pub struct Line<G = Gesture> {
    pub t_ms: u64,
    #[serde(flatten)]
    pub event: Event<G>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<Picture>,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step<G>>,
    /// For an error: whether a tarpit had been escaped before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_escape: Option<bool>,
}

impl<G> Line<G> {
    pub fn of(t_ms: u64, event: Event<G>) -> Self {
        Self { t_ms, event, picture: None, steps: Vec::new(), after_escape: None }
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Picture {
    pub file: String,
    /// The screen's own size, which gestures are counted in.
    pub screen: [u32; 2],
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Step<G = Gesture> {
    pub t_ms: u64,
    #[serde(flatten)]
    pub gesture: G,
}
