//! What a step was aimed at.

use serde::{Deserialize, Serialize};
use slidescout_core::frame::colour_gap;

const SAME_COLOUR: u8 = 24;
const SAME_SIZE: f32 = 0.08;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Widget {
    /// In pixels of the screen.
    pub bounds: [f32; 4],
    pub colour: [u8; 3],
    /// It has an edge on all four sides, as a patch of a texture has not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outlined: bool,
    /// The game's own page says that it is a control.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub declared: bool,
}

impl Widget {
    pub fn is_same_length(a: f32, b: f32) -> bool {
        (a - b).abs() <= SAME_SIZE * a.max(b)
    }

    pub fn has_colour_of(&self, other: &Self) -> bool {
        colour_gap(self.colour, other.colour) <= SAME_COLOUR
    }

    /// Alike in size and in colour.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        let is_alike = |axis: usize| {
            let [a, b] = [self, other].map(|widget| widget.bounds[axis + 2] - widget.bounds[axis]);
            Self::is_same_length(a, b)
        };
        is_alike(0) && is_alike(1) && self.has_colour_of(other)
    }
}
