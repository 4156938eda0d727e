//! A gesture before ranking, in working pixels, with the explanation that it stands for.

use crate::{evidence::Evidence, frame::Point};

/// How far from the middle of a usual piece a touch still hits it, as a share of the shorter side.
pub const USUAL_REACH: f32 = 0.07;

#[derive(Clone)]
pub struct Candidate {
    pub path: Vec<Point>,
    /// What else would work, if this is what the game wants.
    pub wanted: Wanted,
    pub evidence: Evidence,
    pub source: &'static str,
}

#[derive(Clone, Copy)]
pub enum Wanted {
    /// A stroke whose start and end lie within these distances of the path's.
    Places([f32; 2]),
    /// Any stroke in the path's direction.
    Way { start_reach: f32, least_length: f32 },
}

impl Candidate {
    pub fn new(path: Vec<Point>, evidence: Evidence, source: &'static str, side: f32) -> Self {
        Self { path, wanted: Wanted::Places([USUAL_REACH * side; 2]), evidence, source }
    }

    pub fn with(self, more: Evidence) -> Self {
        Self { evidence: self.evidence + more, ..self }
    }
}

/// The bends of `path`, between other ends.
pub fn between(path: &[Point], [start, end]: [Point; 2]) -> Vec<Point> {
    [&[start], &path[1..path.len() - 1], &[end]].concat()
}
