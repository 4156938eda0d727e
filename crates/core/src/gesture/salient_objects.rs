//! What a stroke may begin or end on, and how much each stands out.

use crate::frame::{Point, Rect, bell, colour_at, colour_gap, size_of};
use image::RgbImage;

/// The side of a typical piece, as a share of the screen's shorter side.
const USUAL_SIZE: f32 = 0.15;

#[derive(Clone, Copy)]
pub struct SalientObject {
    pub bounds: Rect,
    /// About 1 for a piece in plain view.
    pub salience: f32,
    pub is_lit: bool,
}

/// The widgets, and the places that the hint lights up.
pub fn objects(picture: &RgbImage, widgets: &[Rect], lit: &[Rect]) -> Vec<SalientObject> {
    let side = size_of(picture).shorter_side();
    let object = |&bounds: &Rect| SalientObject {
        bounds,
        salience: salience(picture, &bounds, side),
        is_lit: false,
    };
    let mut objects: Vec<SalientObject> = widgets.iter().map(object).collect();
    for glow in lit {
        let is_in_it = |object: &&mut SalientObject| {
            glow.contains(object.bounds.centre()) && glow.overlap(&object.bounds) > 0.2
        };
        let appeal = |object: &SalientObject| object.salience * glow.overlap(&object.bounds);
        match objects.iter_mut().filter(is_in_it).max_by(|a, b| appeal(a).total_cmp(&appeal(b))) {
            Some(object) => object.is_lit = true,
            None => objects.push(SalientObject { is_lit: true, ..object(glow) }),
        }
    }
    objects
}

fn salience(picture: &RgbImage, bounds: &Rect, side: f32) -> f32 {
    const RAYS: usize = 16;
    let gap_along = |n: usize| {
        let (sin, cos) = (n as f32 * std::f32::consts::TAU / RAYS as f32).sin_cos();
        let to_edge =
            bounds.extent().component_mul(&Point::new(cos, sin)) / (2.0 * cos.abs().max(sin.abs()));
        let at = |share: f32| colour_at(picture, bounds.centre() + to_edge * share);
        f32::from(colour_gap(at(0.45), at(1.3)).min(90))
    };
    let contrast = (0..RAYS).map(gap_along).sum::<f32>() / (RAYS as f32 * 70.0);
    let size = bell((bounds.area().sqrt() / (USUAL_SIZE * side)).ln(), 0.6);
    let roundness = (bounds.extent().min() / bounds.extent().max()).sqrt();
    (0.25 + contrast) * size * roundness
}

/// Where to touch a thing. A pointer that was seen on it knows best, unless it was near the rim.
pub fn aim(bounds: &Rect, seen: Point) -> Point {
    let core = bounds.extent() / 4.0;
    match bounds.grown(4.0).contains(seen) {
        true => seen.sup(&(bounds.min + core)).inf(&(bounds.max - core)),
        false => bounds.centre(),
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
