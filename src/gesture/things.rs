//! What a stroke may begin or end on, and how much each stands out.

use crate::frame::{Point, Rect, bell, colour_at, colour_gap};
use image::RgbImage;

/// The side of a typical piece, as a share of the screen's shorter side.
const USUAL_SIZE: f32 = 0.15;
/// A thing that the hint lights up counts this many times as much as the plainest of pieces.
const LIT: f32 = 4.0;

#[derive(Clone, Copy)]
pub struct Thing {
    pub bounds: Rect,
    /// About 1 for a piece in plain view.
    pub salience: f32,
}

impl Thing {
    pub fn lit(bounds: Rect) -> Self {
        Self { bounds, salience: LIT }
    }

    pub fn seen_in(picture: &RgbImage, bounds: Rect, side: f32) -> Self {
        const RAYS: usize = 16;
        let gap_along = |n: usize| {
            let (sin, cos) = (n as f32 * std::f32::consts::TAU / RAYS as f32).sin_cos();
            let to_edge = bounds.extent().component_mul(&Point::new(cos, sin)) / (2.0 * cos.abs().max(sin.abs()));
            let at = |share: f32| colour_at(picture, bounds.centre() + to_edge * share);
            f32::from(colour_gap(at(0.45), at(1.3)).min(90))
        };
        let contrast = (0..RAYS).map(gap_along).sum::<f32>() / (RAYS as f32 * 70.0);
        let size = bell((bounds.area().sqrt() / (USUAL_SIZE * side)).ln(), 0.6);
        let roundness = (bounds.extent().min() / bounds.extent().max()).sqrt();
        Self { bounds, salience: (0.25 + contrast) * size * roundness }
    }
}

/// How much detail lies around a point. A piece has more than the empty place it should go to.
pub fn detail(picture: &RgbImage, centre: Point) -> f32 {
    let at = |x: i32, y: i32| colour_at(picture, centre + Point::new(x as f32, y as f32));
    let grid = (-6..6).flat_map(|y| (-6..6).map(move |x| (2 * x, 2 * y)));
    let steps = grid
        .map(|(x, y)| colour_gap(at(x, y), at(x + 2, y)).max(colour_gap(at(x, y), at(x, y + 2))));
    steps.map(f32::from).sum::<f32>() / 144.0
}
