//! What stays still in a run of frames, and what moves against it.

use super::{
    Seen, Sighting,
    patches::{self, STEP},
};
use crate::frame::{Point, Rect, colour_at, colour_gap, size_of};
use image::{GrayImage, RgbImage};
use std::cell::OnceCell;

const COMPARED_FRAMES: usize = 16;
const MEDIAN_FRAMES: usize = 13;

/// The median picture, leaving out each frame's `covered` boxes wherever another frame shows more.
pub fn background(frames: &[&Seen], covered: &[Vec<Rect>]) -> RgbImage {
    let count = frames.len().min(MEDIAN_FRAMES);
    let chosen: Vec<usize> = (0..count).map(|n| n * frames.len() / count).collect();
    let first = &frames[0].frame.picture;
    let size = size_of(first);
    let mut layers: Vec<Vec<u8>> =
        chosen.iter().map(|&index| frames[index].frame.picture.to_vec()).collect();

    let mut coverers = vec![0u16; first.len() / 3];
    for (layer, &index) in chosen.iter().enumerate() {
        for (x, y) in covered[index].iter().flat_map(|part| part.pixels(size)) {
            coverers[(y * size.width + x) as usize] |= 1 << layer;
        }
    }
    for (pixel, &bits) in coverers.iter().enumerate() {
        if bits != 0 && (bits.count_ones() as usize) < count {
            // Black and white by turns cancel out in a median.
            for (turn, layer) in (0..count).filter(|layer| bits >> layer & 1 == 1).enumerate() {
                layers[layer][pixel * 3..][..3].fill(if turn % 2 == 0 { 0 } else { 255 });
            }
        }
    }
    let mut median = RgbImage::new(size.width, size.height);
    for (block, to) in median.chunks_mut(2048).enumerate() {
        let span = block * 2048..block * 2048 + to.len();
        // Half a bubble sort, on whole blocks so that it vectorises.
        for end in (count / 2..count).rev() {
            for lower in 0..end {
                let (a, b) = layers.split_at_mut(lower + 1);
                for (a, b) in a[lower][span.clone()].iter_mut().zip(&mut b[0][span.clone()]) {
                    (*a, *b) = ((*a).min(*b), (*a).max(*b));
                }
            }
        }
        to.copy_from_slice(&layers[count / 2][span]);
    }
    median
}

/// The largest difference in any channel, in each pixel of a mask.
pub fn gaps(a: &RgbImage, b: &RgbImage) -> GrayImage {
    let mut gaps = GrayImage::new(a.width() / STEP, a.height() / STEP);
    let (columns, pitch) = (gaps.width() as usize, a.width() as usize * 3);
    let mut row = vec![0u8; pitch];
    let bands = a.chunks_exact(2 * pitch).zip(b.chunks_exact(2 * pitch));
    for (to, (a, b)) in gaps.chunks_exact_mut(columns).zip(bands) {
        let upper = a[..pitch].iter().zip(&b[..pitch]);
        let lower = a[pitch..].iter().zip(&b[pitch..]);
        for (gap, (upper, lower)) in row.iter_mut().zip(upper.zip(lower)) {
            *gap = upper.0.abs_diff(*upper.1).max(lower.0.abs_diff(*lower.1));
        }
        for (to, pair) in to.iter_mut().zip(row.as_chunks::<6>().0) {
            *to = pair.iter().copied().fold(0, u8::max);
        }
    }
    gaps
}

/// Where one frame differs from the background.
pub struct Changes {
    pub mask: GrayImage,
    count: u32,
    points: OnceCell<Vec<Point>>,
}

impl Changes {
    pub fn above(mut gaps: GrayImage, threshold: u8) -> Self {
        gaps.iter_mut().for_each(|gap| *gap = u8::from(*gap > threshold));
        Self {
            count: gaps.iter().map(|&on| u32::from(on)).sum(),
            mask: gaps,
            points: OnceCell::new(),
        }
    }

    pub fn at(&self, point: Point) -> bool {
        let [x, y] = [point.x, point.y].map(|value| (value / STEP as f32) as u32);
        point.min() >= 0.0 && self.mask.get_pixel_checked(x, y).is_some_and(|pixel| pixel[0] != 0)
    }

    pub fn points(&self) -> &[Point] {
        self.points.get_or_init(|| patches::points(&self.mask))
    }

    /// The share of the screen that changed.
    pub fn share(&self) -> f32 {
        self.count as f32 / self.mask.len() as f32
    }
}

/// `usual`, or half of it on a screen so calm that a faint pointer can be told from noise.
pub fn threshold_for(gaps: &[GrayImage], usual: u8) -> u8 {
    let faint = |gaps: &GrayImage| {
        gaps.iter().map(|gap| u32::from(*gap > usual / 2 && *gap <= usual)).sum::<u32>()
    };
    let calm = gaps.iter().filter(|gaps| faint(gaps) * 25 < gaps.len() as u32).count();
    if calm * 4 >= gaps.len() * 3 { usual / 2 } else { usual }
}

/// The share of the other frames in which the place of a sighting looks different.
/// Scenery that merely resembles a hand scores zero.
pub fn liveliness(frames: &[&Seen], index: usize, sighting: &Sighting, threshold: u8) -> f32 {
    const GRID: usize = 9;
    // The half of the box nearest the tip: a neighbour's movements should not count.
    let near = sighting.bounds.intersection(&Rect::around(sighting.tip, 0.7 * sighting.size()));
    let probes: Vec<(Point, [u8; 3])> = (0..GRID * GRID)
        .map(|n| Point::new((n % GRID) as f32, (n / GRID) as f32).add_scalar(0.5) / GRID as f32)
        .map(|share| near.min + near.extent().component_mul(&share))
        .map(|point| (point, colour_at(&frames[index].frame.picture, point)))
        .collect();
    let differs = |other: &&&Seen| {
        let changed = |(point, colour): &&(Point, [u8; 3])| {
            colour_gap(*colour, colour_at(&other.frame.picture, *point)) > threshold
        };
        probes.iter().filter(changed).count() > GRID * GRID / 12
    };
    let others = frames.iter().step_by(frames.len().div_ceil(COMPARED_FRAMES));
    others.clone().filter(differs).count() as f32 / (others.len() - 1).max(1) as f32
}
