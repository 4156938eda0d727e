//! What stays still in a run of frames, and what moves against it.

use super::{Kind, Seen, Sighting};
use crate::frame::{Point, Rect, colour_at, colour_gap, mean, size_of};
use image::{GrayImage, Luma, RgbImage};
use imageproc::region_labelling::{Connectivity, connected_components};

const COMPARED_FRAMES: usize = 16;
const MEDIAN_FRAMES: usize = 13;
/// Changes are kept at half the working size.
const STEP: u32 = 2;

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

/// Where one frame differs from the background.
pub struct Changes {
    changed: GrayImage,
    count: u32,
}

/// A connected patch of change.
pub struct Blob {
    pub sighting: Sighting,
    pub pixels: Vec<Point>,
}

impl Changes {
    pub fn between(picture: &RgbImage, background: &RgbImage, threshold: u8) -> Self {
        let mut changed = GrayImage::new(picture.width() / STEP, picture.height() / STEP);
        let (columns, pitch) = (changed.width() as usize, 3 * STEP as usize);
        let band = picture.width() as usize * pitch;
        let rows = picture.chunks_exact(band).zip(background.chunks_exact(band));
        for (to, (now, still)) in changed.chunks_exact_mut(columns).zip(rows) {
            let pairs = now.chunks_exact(pitch).zip(still.chunks_exact(pitch));
            for (to, (a, b)) in to.iter_mut().zip(pairs) {
                *to = u8::from(colour_gap([a[0], a[1], a[2]], [b[0], b[1], b[2]]) > threshold);
            }
        }
        Self { count: changed.iter().map(|&on| u32::from(on)).sum(), changed }
    }

    pub fn at(&self, point: Point) -> bool {
        let [x, y] = [point.x, point.y].map(|value| (value / STEP as f32) as u32);
        point.min() >= 0.0
            && self.changed.get_pixel_checked(x, y).is_some_and(|pixel| pixel[0] != 0)
    }

    pub fn points(&self) -> impl Iterator<Item = Point> + '_ {
        self.changed.enumerate_pixels().filter(|(.., on)| on[0] != 0).map(|(x, y, _)| place(x, y))
    }

    /// The share of the screen that changed.
    pub fn share(&self) -> f32 {
        self.count as f32 / self.changed.len() as f32
    }

    /// The share of all change that is in this blob.
    pub fn share_of(&self, blob: &Blob) -> f32 {
        blob.pixels.len() as f32 / self.count as f32
    }

    /// Patches of a pointer's size and shape, largest first.
    pub fn blobs(&self) -> Vec<Blob> {
        let mut patches: Vec<Vec<Point>> = Vec::new();
        let labels = connected_components(&self.changed, Connectivity::Eight, Luma([0]));
        for (x, y, &Luma([label])) in labels.enumerate_pixels().filter(|(.., label)| label[0] != 0)
        {
            patches.resize_with(patches.len().max(label as usize), Vec::new);
            patches[label as usize - 1].push(place(x, y));
        }
        patches.sort_by_key(|pixels| std::cmp::Reverse(pixels.len()));
        patches.into_iter().filter(|pixels| pixels.len() >= 24).filter_map(blob).collect()
    }
}

fn place(x: u32, y: u32) -> Point {
    Point::new((x * STEP) as f32, (y * STEP) as f32).add_scalar(0.5)
}

fn blob(pixels: Vec<Point>) -> Option<Blob> {
    let tip = mean(pixels.iter().copied())?;
    let widen = |rect: Rect, p: &Point| Rect { min: rect.min.inf(p), max: rect.max.sup(p) };
    let bounds = pixels.iter().fold(Rect::around(tip, 0.0), widen).grown(1.0);
    let (short, long) = (bounds.extent().min(), bounds.extent().max());
    let sighting = Sighting { kind: Kind::Mover, score: 0.5, tip, bounds, heading: Point::zeros() };
    (short >= 12.0 && long <= 170.0 && long < 3.0 * short).then_some(Blob { sighting, pixels })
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
