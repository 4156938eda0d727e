//! Things that glow or pulse, and two of them that ask to be joined.

use crate::{
    evidence::Feature::*,
    frame::{Point, Rect, bell},
    indicator::patches::Patch,
    trajectory::{Scene, Shown, Source},
};

/// A patch of a piece's size and shape. The rims of two neighbouring pieces make one patch.
pub fn parts(patch: &Patch, side: f32) -> Vec<Rect> {
    let (bounds, extent) = (patch.bounds, patch.bounds.extent());
    if !(0.07..0.3).contains(&(extent.min() / side)) {
        return Vec::new();
    }
    let half = Point::ith(extent.imax(), extent.max() / 2.0);
    let halves =
        [Rect { max: bounds.max - half, ..bounds }, Rect { min: bounds.min + half, ..bounds }];
    let lit_at = |place: Point| {
        let near = Rect::around(place, 0.14 * extent.min());
        patch.pixels.iter().filter(|pixel| near.contains(**pixel)).count()
    };
    let are_two = halves.iter().all(|half| 3 * lit_at(half.centre()) < lit_at(bounds.centre()));
    match extent.max() / extent.min() {
        1.55..2.5 if are_two => halves.to_vec(),
        ..1.8 => vec![bounds],
        _ => Vec::new(),
    }
}

/// Two things of one size that change together or by turns, with no third like them.
pub fn pair(lit: &[Rect], scene: &Scene) -> Option<Source> {
    let likeness =
        |a: &Rect, b: &Rect| bell(a.extent().component_div(&b.extent()).map(f32::ln).norm(), 0.4);
    let pairs = lit.iter().enumerate().flat_map(|(n, a)| lit[..n].iter().map(move |b| (a, b)));
    let mut pairs: Vec<_> =
        pairs.map(|(a, b)| (likeness(a, b), a, b)).filter(|(alike, ..)| *alike > 0.3).collect();
    let (alike, a, b) = pairs.pop().filter(|_| pairs.is_empty())?;
    let path = vec![a.centre(), b.centre()];
    let evidence = scene
        .drawn(&path)
        .and(LitEnds, 1.0)
        .and(Pattern, 3.0 * alike * in_step(a, b, scene).powi(2));
    Some(Source::showing(Shown::Drag { path, odds: 0.0, unseen: [1.0; 2] }, evidence))
}

/// How closely the amount of change in one follows that in the other, from 0 to 1.
fn in_step(a: &Rect, b: &Rect, scene: &Scene) -> f32 {
    let swings = |area: &Rect| {
        let light = |frame: usize| {
            let picture = scene.picture(frame);
            let pixels = area.pixels(crate::frame::size_of(picture)).step_by(3);
            pixels.flat_map(|(x, y)| picture.get_pixel(x, y).0).map(f32::from).sum::<f32>()
        };
        let all = nalgebra::DVector::from_iterator(
            scene.observations.len(),
            (0..scene.observations.len()).map(light),
        );
        all.add_scalar(-all.mean())
    };
    let (a, b) = (swings(a), swings(b));
    a.dot(&b).abs() / (a.norm() * b.norm()).max(1.0)
}
