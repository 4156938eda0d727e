//! Masks of change at half the working size, and their connected patches.

use super::{Kind, Sighting};
use crate::frame::{Point, Rect, mean};
use image::{GrayImage, Luma};
use imageproc::{
    distance_transform::Norm,
    morphology::dilate_mut,
    region_labelling::{Connectivity, connected_components},
};

/// Working pixels along the side of a mask's pixel.
pub const STEP: u32 = 2;

pub fn place(x: u32, y: u32) -> Point {
    Point::new(x as f32 + 0.5, y as f32 + 0.5) * STEP as f32
}

/// The places of a mask's pixels that are not zero.
pub fn points(mask: &GrayImage) -> Vec<Point> {
    let mut points = Vec::new();
    for (row, y) in mask.chunks_exact(mask.width() as usize).zip(0..) {
        // Most of a mask is empty, and a whole run is tested at once.
        let runs = row.chunks(16).zip((0..).step_by(16));
        for (run, left) in runs.filter(|(run, _)| run.iter().fold(0, |any, on| any | on) != 0) {
            points.extend(
                run.iter().zip(left..).filter(|(on, _)| **on != 0).map(|(_, x)| place(x, y)),
            );
        }
    }
    points
}

#[derive(Clone)]
pub struct Patch {
    pub pixels: Vec<Point>,
    pub bounds: Rect,
}

impl Patch {
    pub fn of(pixels: Vec<Point>) -> Option<Self> {
        let bounds = pixels
            .iter()
            .map(|&p| Rect::around(p, STEP as f32 / 2.0))
            .reduce(|a, b| a.union(&b))?;
        Some(Self { pixels, bounds })
    }

    /// In working pixels.
    pub fn area(&self) -> f32 {
        (self.pixels.len() as u32 * STEP * STEP) as f32
    }

    pub fn as_sighting(&self, score: f32) -> Sighting {
        let tip = mean(self.pixels.iter().copied()).unwrap_or_default();
        Sighting { kind: Kind::Mover, score, tip, bounds: self.bounds, heading: Point::zeros() }
    }
}

/// Largest first. Pixels a few apart are joined, and `bridge` adds 8 working pixels to that a step.
pub fn patches(mask: &GrayImage, bridge: u8, least_area: f32) -> Vec<Patch> {
    let cell = |point: Point| [point.x, point.y].map(|value| value as u32 / (2 * STEP));
    let pixels = points(mask);
    let mut coarse = GrayImage::new(mask.width().div_ceil(2), mask.height().div_ceil(2));
    pixels.iter().map(|&point| cell(point)).for_each(|[x, y]| coarse.put_pixel(x, y, Luma([255])));
    if bridge > 0 {
        dilate_mut(&mut coarse, Norm::L1, bridge);
    }
    let labels = connected_components(&coarse, Connectivity::Eight, Luma([0]));
    let mut groups: Vec<Vec<Point>> = Vec::new();
    for point in pixels {
        let [x, y] = cell(point);
        let label = labels.get_pixel(x, y)[0] as usize;
        groups.resize_with(groups.len().max(label + 1), Vec::new);
        groups[label].push(point);
    }
    groups.sort_by_key(|pixels| std::cmp::Reverse(pixels.len()));
    groups
        .into_iter()
        .filter_map(Patch::of)
        .take_while(|patch| patch.area() >= least_area)
        .collect()
}
