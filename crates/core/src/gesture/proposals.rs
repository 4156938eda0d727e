//! Our own widgets, for a host that has none: things with an outline, and cells inside one.

use crate::{
    frame::{Rect, rows},
    indicator::{
        patches::{STEP, bounds},
        regions::{regions, runs},
    },
};
use image::{GrayImage, RgbImage};
use imageproc::region_labelling::Connectivity;

/// Faint and strong outlines: a cell's border is often fainter than the texture of a piece.
const CONTRASTS: [u8; 2] = [16, 48];
const MAX_WIDGETS: usize = 160;

/// How sharply the colour changes at each pixel, at half size.
pub fn edges(picture: &RgbImage) -> GrayImage {
    let mut contrast = GrayImage::new((picture.width() - 1) / STEP, (picture.height() - 1) / STEP);
    let (columns, pitch) = (contrast.width() as usize, picture.width() as usize * 3);
    let (mut row, step) = (vec![0; pitch], STEP as usize);
    for (y, to) in contrast.chunks_exact_mut(columns).enumerate() {
        let here = &picture.as_raw()[y * step * pitch..];
        row.fill(0);
        for next in [3, 3 * step, pitch, pitch * step] {
            rows::raise_to_gaps(&mut row, here, &here[next..]);
        }
        rows::channel_peaks(&mut row, step, to);
    }
    contrast
}

/// Pieces and places, which a drag may start or end on.
pub fn propose_widgets(background: &RgbImage) -> Vec<Rect> {
    outlined(background, 150.0, 4.0)
}

/// Those, and buttons as wide as the screen.
pub fn propose_controls(picture: &RgbImage) -> Vec<Rect> {
    outlined(picture, 280.0, 9.0)
}

/// Dots and dashes, and small letters too.
pub fn propose_specks(picture: &RgbImage) -> Vec<Rect> {
    let mut marks = edges(picture);
    marks.iter_mut().for_each(|value| *value = u8::from(*value > CONTRASTS[1]));
    let is_small = |bounds: &Rect| bounds.extent().min() >= 4.0 && bounds.extent().max() <= 18.0;
    boxes(&marks).map(|(bounds, _)| bounds).filter(is_small).take(MAX_WIDGETS).collect()
}

/// The box and the area of each region.
fn boxes(mask: &GrayImage) -> impl Iterator<Item = (Rect, f32)> + use<> {
    let runs = runs(mask);
    let (regions, count) = regions(&runs, Connectivity::Four);
    let mut found: Vec<Option<(Rect, f32)>> = vec![None; count];
    for (run, region) in runs.iter().map(bounds).zip(regions) {
        let (bounds, area) = found[region].get_or_insert((run, 0.0));
        (*bounds, *area) = (bounds.union(&run), *area + run.area());
    }
    found.into_iter().flatten()
}

fn outlined(picture: &RgbImage, longest_side: f32, most_stretched: f32) -> Vec<Rect> {
    let contrast = edges(picture);
    let mut widgets: Vec<Rect> = Vec::new();
    for threshold in CONTRASTS {
        // Outlines and the flat areas between them get two colours, so one pass labels both.
        let mut split = contrast.clone();
        split.iter_mut().for_each(|value| *value = 1 + u8::from(*value > threshold));
        for (bounds, area) in boxes(&split) {
            let (short, long) = (bounds.extent().min(), bounds.extent().max());
            let is_widget = short >= 12.0
                && long <= longest_side
                && long <= most_stretched * short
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
    use crate::frame::Point;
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
