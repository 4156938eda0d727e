//! A gesture that has passed a tutorial, with the screens before and after it.

use crate::{
    frame::{Point, Rect, Size},
    gesture::{Gesture, GestureKind},
    monitor::Cells,
};
use serde::{Deserialize, Serialize};

/// Of the part of a screen that holds still, this share may differ.
const TOLERANCE: f32 = 0.02;
/// A screen that mostly moves cannot be known again.
const LEAST_STEADY: f32 = 0.25;
const MAX_POINTS: usize = 200;
const LONGEST_PART_MS: u32 = 10_000;

#[derive(Clone, Deserialize, Serialize)]
pub struct Lesson {
    /// In shares of the screen's width and height.
    path: Vec<[f32; 2]>,
    /// Hold, move and rest.
    times_ms: [u32; 3],
    pub before: Cells,
    pub after: Cells,
}

/// How unlike a remembered screen another is, if it is that screen.
pub fn distance(remembered: &Cells, screen: &Cells) -> Option<f32> {
    let steady = remembered.seen_share();
    Some(remembered.change(screen) / steady)
        .filter(|&share| steady >= LEAST_STEADY && share <= TOLERANCE)
}

impl Lesson {
    pub fn new(gesture: &Gesture, screen: Size, before: Cells, after: Cells) -> Self {
        let path = gesture
            .path()
            .iter()
            .map(|point| point.component_div(&screen.extent()).into())
            .collect();
        Self {
            path,
            times_ms: [gesture.hold_ms, gesture.duration_ms, gesture.rest_ms],
            before,
            after,
        }
    }

    /// A user's, where nobody has seen what follows. `None` for a screen that mostly moves.
    pub fn taught(gesture: &Gesture, screen: Size, before: Cells) -> Option<Self> {
        let mut unknown = before.clone();
        unknown.keep_only(&Rect::new(0.0, 0.0, 0.0, 0.0));
        (before.seen_share() >= LEAST_STEADY).then(|| Self::new(gesture, screen, before, unknown))
    }

    pub fn is_taught(&self) -> bool {
        self.after.seen_share() == 0.0
    }

    pub fn gesture(&self, screen: Size) -> Option<Gesture> {
        let place = |&share: &[f32; 2]| {
            let point = Point::from(share).component_mul(&screen.extent());
            point.inf(&screen.extent().add_scalar(-1.0)).map(|axis| axis.round() as u32).into()
        };
        let [hold_ms, duration_ms, rest_ms] = self.times_ms.map(|ms| ms.min(LONGEST_PART_MS));
        (1..=MAX_POINTS).contains(&self.path.len()).then(|| Gesture {
            kind: if self.path.len() == 1 { GestureKind::Tap } else { GestureKind::Swipe },
            points: self.path.iter().map(place).collect(),
            hold_ms,
            duration_ms,
            rest_ms,
            score: 1.0,
            source: "memory",
        })
    }
}
