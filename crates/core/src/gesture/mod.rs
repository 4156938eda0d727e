//! From readings to ranked gestures.

mod candidate;
mod controls;
mod ends;
mod explanations;
mod greedy_ranking;
mod grip;
mod paper;
mod proposals;
mod ranking;
mod salient_objects;
mod widget;

pub use controls::controls;
pub use proposals::{edges, propose_controls, propose_specks, propose_widgets};
pub use ranking::{LEAST_CHANCE, Readings};
pub use salient_objects::{SalientObject, objects};

use crate::frame::{Point, along_path, path_length};
use candidate::{Candidate, USUAL_REACH, Wanted};
use serde::Serialize;

/// Whether the finger moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GestureKind {
    /// Down at the first point, along the others, up at the last.
    Swipe,
    /// Down and up at one point.
    Tap,
}

impl std::fmt::Display for GestureKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(if *self == Self::Tap { "tap" } else { "swipe" })
    }
}

/// One stroke of one finger.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gesture {
    /// A swipe or a tap.
    pub kind: GestureKind,
    /// The polyline that the finger follows, in pixels of the frames given.
    pub points: Vec<[u32; 2]>,
    /// Time spent at the first point.
    pub hold_ms: u32,
    /// Time spent moving.
    pub duration_ms: u32,
    /// Time spent at the last point.
    pub rest_ms: u32,
    /// The chance that it is right, from 0 to 1. It never rises down a ranking.
    pub score: f32,
    /// How it was derived, such as `direct` or `widget`.
    pub source: &'static str,
}

impl std::fmt::Display for Gesture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let points: Vec<_> = self.points.iter().map(|[x, y]| format!("({x}, {y})")).collect();
        write!(f, "{} {}", self.kind, points.join(" -> "))
    }
}

impl Gesture {
    /// With no score. One point makes a tap. The times are those to hold, to move and to rest.
    #[doc(hidden)]
    pub fn new(points: Vec<[u32; 2]>, times_ms: [u32; 3], source: &'static str) -> Self {
        let kind = if points.len() == 1 { GestureKind::Tap } else { GestureKind::Swipe };
        let [hold_ms, duration_ms, rest_ms] = times_ms;
        Self { kind, points, hold_ms, duration_ms, rest_ms, score: 0.0, source }
    }

    #[doc(hidden)]
    pub fn path(&self) -> Vec<Point> {
        self.points.iter().map(|&[x, y]| Point::new(x as f32, y as f32)).collect()
    }

    pub(crate) fn total_ms(&self) -> u64 {
        [self.hold_ms, self.duration_ms, self.rest_ms].map(u64::from).iter().sum()
    }

    /// Where the finger moves to after going down, about every 30 ms. Each waypoint is among
    /// them, since neither Android nor a browser interpolates.
    #[doc(hidden)]
    pub fn moves(path: &[Point], duration_ms: u32) -> Vec<Point> {
        let step = path_length(path).max(1.0) / (duration_ms / 30).clamp(4, 40) as f32;
        let leg = |pair: &[Point]| {
            let (a, b) = (pair[0], pair[1]);
            let steps = ((b - a).norm() / step).round().max(1.0);
            (1..=steps as u32).map(move |n| a.lerp(&b, n as f32 / steps))
        };
        path.windows(2).flat_map(leg).collect()
    }

    /// Whether a game would hardly tell the two apart. `tolerance` is in frame pixels.
    #[doc(hidden)]
    pub fn is_near(&self, other: &Self, tolerance: f32) -> bool {
        let (a, b) = (self.path(), other.path());
        let is_close =
            |&share: &f32| (along_path(&a, share) - along_path(&b, share)).norm() <= tolerance;
        self.kind == other.kind && [0.0, 0.5, 1.0].iter().all(is_close)
    }
}
