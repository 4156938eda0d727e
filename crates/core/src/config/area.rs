//! Boxes and strokes as users write them: in pixels, or in shares that fit every phone.

use crate::{frame::Size, gesture::Gesture};
use serde::{Deserialize, Serialize};
use std::str::FromStr;
use toml::Value;

const MOST_POINTS: usize = 50;

#[derive(Clone, Copy, Debug)]
enum Edge {
    Pixels(f32),
    Percent(f32),
}

/// Left, top, right and bottom.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Area([Edge; 4]);

impl Area {
    pub fn in_pixels(&self, width: u32, height: u32) -> [f32; 4] {
        std::array::from_fn(|index| self.0[index].in_pixels([width, height][index % 2]))
    }
}

impl Edge {
    fn in_pixels(self, side: u32) -> f32 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Percent(percent) => percent / 100.0 * side as f32,
        }
    }
}

/// One point for a tap, or the points that a finger passes.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Stroke {
    points: Vec<[Edge; 2]>,
    text: String,
}

impl Stroke {
    pub fn is_tap(&self) -> bool {
        self.points.len() == 1
    }

    /// Slow enough for a game that lifts a piece first, and ends at rest so that nothing is flung.
    pub fn gesture(&self, screen: Size, source: &'static str) -> Result<Gesture, String> {
        let point = |point: &[Edge; 2]| {
            let sides = [screen.width, screen.height];
            let at = [0, 1].map(|axis| point[axis].in_pixels(sides[axis]).round() as u32);
            (at[0] <= sides[0] && at[1] <= sides[1])
                .then(|| [0, 1].map(|axis| at[axis].min(sides[axis] - 1)))
                .ok_or_else(|| format!("{} leaves the {screen} screen", self.text))
        };
        let legs = self.points.len() as u32 - 1;
        let times = if self.is_tap() { [60, 0, 0] } else { [150, 400 + 100 * legs, 150] };
        Ok(Gesture::new(self.points.iter().map(point).collect::<Result<_, _>>()?, times, source))
    }
}

impl FromStr for Stroke {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split([' ', ',']).filter(|part| !part.is_empty());
        let edges: Vec<Edge> = numbers.map(edge).collect::<Option<_>>().unwrap_or_default();
        let is_share = |edge: &Edge| matches!(edge, Edge::Pixels(at) if *at > 0.0 && *at < 1.0);
        match edges.as_chunks() {
            _ if edges.iter().any(is_share) => Err(format!("in {text:?}, write 0.5 as 50%")),
            (points, []) if (1..=MOST_POINTS).contains(&points.len()) => {
                Ok(Self { points: points.into(), text: text.into() })
            }
            _ => Err(format!(
                "{text:?} is no stroke; give 1 to {MOST_POINTS} points, in pixels or as in \
                 \"50%,80% 50%,20%\""
            )),
        }
    }
}

impl TryFrom<String> for Stroke {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Stroke> for String {
    fn from(stroke: Stroke) -> Self {
        stroke.text
    }
}

fn edge(text: &str) -> Option<Edge> {
    let number =
        |text: &str, most: f32| text.trim().parse().ok().filter(|n| (0.0..=most).contains(n));
    match text.trim().strip_suffix('%') {
        Some(percent) => number(percent, 100.0).map(Edge::Percent),
        None => number(text, 1e6).map(Edge::Pixels),
    }
}

impl FromStr for Area {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let edges: Option<Vec<Edge>> = text.split(',').map(edge).collect();
        let Some(&[left, top, right, bottom]) = edges.as_deref() else {
            return Err(format!(
                "{text:?} is no box; give left, top, right and bottom, as 0,90%,100%,100% in a flag \
                 or [[0, \"90%\", \"100%\", \"100%\"]] in a file"
            ));
        };
        let is_in_order = |pair| match pair {
            (Edge::Pixels(low), Edge::Pixels(high)) | (Edge::Percent(low), Edge::Percent(high)) => {
                low < high
            }
            _ => true,
        };
        if ![(left, right), (top, bottom)].into_iter().all(is_in_order) {
            return Err(format!("the box {text} is empty; it needs left < right and top < bottom"));
        }
        // Such a box would guard next to nothing, and say nothing.
        if [right, bottom].iter().any(|edge| matches!(edge, Edge::Pixels(..=1.0))) {
            return Err(format!(
                "the box {text} is within one pixel; write a share as 90%, not 0.9"
            ));
        }
        Ok(Self([left, top, right, bottom]))
    }
}

impl TryFrom<Value> for Area {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        match value.as_array() {
            Some(edges) => edges.iter().map(text).collect::<Vec<_>>().join(",").parse(),
            None => text(&value).parse(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_and_shares_mix_and_a_box_that_guards_nothing_is_refused() {
        let area: Area = "10, 90 %,100%,1280.5".parse().unwrap();
        assert_eq!(area.in_pixels(720, 1000), [10.0, 900.0, 720.0, 1280.5]);
        for wrong in [
            "",
            "1,2,3",
            "0,0,9,9,9",
            "0,0,101%,9",
            "-1,0,9,9",
            "0,0,nan,9",
            "0,0.9,1,1",
            "5,0,5,9",
        ] {
            assert!(wrong.parse::<Area>().is_err(), "{wrong}");
        }
    }
}
