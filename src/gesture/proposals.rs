//! Our own widgets, for a host that has none: things with an outline, and cells inside one.

use crate::frame::{Point, Rect, colour_gap};
use image::{GrayImage, Luma, RgbImage};
use imageproc::region_labelling::{Connectivity, connected_components};

const STEP: u32 = 2;
/// Faint and strong outlines: a cell's border is often fainter than the texture of a piece.
const CONTRASTS: [u8; 2] = [16, 48];
const MAX_WIDGETS: usize = 160;

/// How sharply the colour changes at each pixel, at half size.
fn contrast(picture: &RgbImage) -> GrayImage {
    GrayImage::from_fn((picture.width() - 1) / STEP, (picture.height() - 1) / STEP, |x, y| {
        let at = |dx, dy| picture.get_pixel(x * STEP + dx, y * STEP + dy).0;
        let steps = [at(1, 0), at(STEP, 0), at(0, 1), at(0, STEP)];
        Luma([steps.map(|next| colour_gap(at(0, 0), next)).into_iter().max().unwrap_or(0)])
    })
}

pub fn propose_widgets(background: &RgbImage) -> Vec<Rect> {
    let contrast = contrast(background);
    let mut widgets: Vec<Rect> = Vec::new();
    for threshold in CONTRASTS {
        // Outlines and the flat areas between them get two colours, so one pass labels both.
        let mut split = contrast.clone();
        split.iter_mut().for_each(|value| *value = 1 + u8::from(*value > threshold));
        let mut regions: Vec<Option<(Rect, f32)>> = Vec::new();
        for (x, y, label) in
            connected_components(&split, Connectivity::Four, Luma([0])).enumerate_pixels()
        {
            let pixel = Rect::around(Point::new(x as f32 + 0.5, y as f32 + 0.5) * STEP as f32, 1.0);
            regions.resize(regions.len().max(label[0] as usize + 1), None);
            let (bounds, area) = regions[label[0] as usize].get_or_insert((pixel, 0.0));
            *bounds = Rect { min: bounds.min.inf(&pixel.min), max: bounds.max.sup(&pixel.max) };
            *area += pixel.area();
        }
        for (bounds, area) in regions.into_iter().flatten() {
            let (short, long) = (bounds.extent().min(), bounds.extent().max());
            let is_widget = short >= 12.0
                && long <= 150.0
                && long <= 4.0 * short
                && area >= 0.2 * bounds.area();
            if is_widget
                && widgets.iter().all(|known| (known.centre() - bounds.centre()).norm() > 5.0)
            {
                widgets.push(bounds);
            }
        }
    }
    widgets.sort_by(|a, b| b.area().total_cmp(&a.area()));
    widgets.truncate(MAX_WIDGETS);
    widgets
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::Rgb;

    #[test]
    fn a_piece_and_a_faint_cell_are_proposed() {
        let (piece, cell) =
            (Rect::new(40.0, 300.0, 80.0, 340.0), Rect::new(150.0, 90.0, 210.0, 150.0));
        let picture = RgbImage::from_fn(288, 512, |x, y| match Point::new(x as f32, y as f32) {
            point if piece.contains(point) => Rgb([230, 40, 40]),
            point if cell.contains(point) => Rgb([80, 80, 120]),
            _ => Rgb([60, 60, 100]),
        });
        let widgets = propose_widgets(&picture);
        assert_eq!(widgets.len(), 2);
        assert!(
            [piece, cell].iter().all(|real| widgets.iter().any(|found| found.overlap(real) > 0.7))
        );
    }
}
