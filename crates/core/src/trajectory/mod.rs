//! From sightings to the things that may be a hint, and the ways to read each: a path with a
//! direction, or a press. Nothing is judged here. Each comes with its measurements.

mod cues;
mod cycle;
mod drag;
mod follow;
mod grouping;
mod kalman;
mod manner;
mod movers;
mod phases;
mod presses;
mod reader;
mod route;
mod scene;
mod shape;
mod stops;
mod surroundings;

pub use cues::Cues;
pub use follow::Track;
pub use grouping::resembles;
pub use scene::Scene;

use crate::{
    config,
    evidence::Evidence,
    frame::{Point, Rect},
    indicator::Sighting,
};

/// Tips this close, in working pixels, are one place.
const SAME_PLACE: f32 = 4.0;

/// Something on the screen that may be its hint.
#[derive(Default)]
pub struct Source {
    /// For its being the hint.
    pub evidence: Evidence,
    /// Each with the evidence for it against the others.
    pub readings: Vec<(Shown, Evidence)>,
    /// From a pointer's active point to where else it may act.
    pub other_points: Vec<Point>,
}

impl Source {
    /// For what can be read in one way only.
    fn showing(shown: Shown, evidence: Evidence) -> Self {
        Self { evidence, readings: vec![(shown, Evidence::default())], ..Self::default() }
    }
}

pub enum Shown {
    Drag {
        /// The active point's path, in the likelier direction.
        path: Vec<Point>,
        /// What the frames say for that direction, as log odds.
        odds: f32,
        /// How far the pointer is expected to have gone unseen, before the start and after the end.
        unseen: [f32; 2],
    },
    /// The pointer, where it comes nearest to its target.
    Press(Sighting),
    /// A drag that was caught at one place only.
    Glimpse(Point),
}

impl Shown {
    pub fn path(&self) -> &[Point] {
        match self {
            Self::Drag { path, .. } => path,
            Self::Press(Sighting { tip, .. }) | Self::Glimpse(tip) => std::slice::from_ref(tip),
        }
    }
}

/// What reading a track takes to know.
pub struct Reader<'a> {
    /// Seconds, if every frame has a time.
    pub times: Option<&'a [f32]>,
    pub config: &'a config::Trajectory,
    pub screen: Rect,
}
