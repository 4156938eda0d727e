//! What stays still in a run of frames, and what moves against it.

use super::{
    Seen, Sighting,
    patches::{self, STEP},
};
use crate::{
    frame::{Point, Rect, index_at, pixels_of, rows, size_of},
    monitor::{CELL_SIDE, Cells},
};
use image::{GrayImage, RgbImage};
use std::{cell::OnceCell, ops::Range};

const COMPARED_FRAMES: usize = 8;
const MEDIAN_FRAMES: usize = 11;
const MAX_PROBES: usize = 900;

/// Where anything changes in a run of frames. Most of a screen never does, and needs no work.
pub struct Stirred {
    cells: GrayImage,
    /// The rows of each band of cells that has any, with its columns from the first to the last.
    bands: Vec<(Range<usize>, Range<usize>)>,
}

impl Stirred {
    pub fn among(frames: &[&Seen]) -> Self {
        let cells = Cells::stirred(&frames.iter().map(|seen| &seen.cells).collect::<Vec<_>>());
        let size = size_of(&frames[0].frame.picture);
        // The last cell stands for the few pixels beyond it too.
        let pixels = |span: Range<usize>, count: u32, limit: u32| {
            let end = if span.end == count as usize {
                limit as usize
            } else {
                span.end * CELL_SIDE as usize
            };
            span.start * CELL_SIDE as usize..end
        };
        let band = |(y, row): (usize, &[u8])| {
            let span = row.iter().position(|on| *on > 0)?..row.iter().rposition(|on| *on > 0)? + 1;
            Some((
                pixels(y..y + 1, cells.height(), size.height),
                pixels(span, cells.width(), size.width),
            ))
        };
        let bands =
            cells.chunks_exact(cells.width() as usize).enumerate().filter_map(band).collect();
        Self { cells, bands }
    }

    fn touches(&self, area: &Rect) -> bool {
        let in_cells = Rect { min: area.min / CELL_SIDE as f32, max: area.max / CELL_SIDE as f32 };
        in_cells.pixels(size_of(&self.cells)).any(|(x, y)| self.cells.get_pixel(x, y)[0] > 0)
    }

    /// The median picture, leaving out each frame's `covered` boxes wherever another shows more.
    pub fn background(&self, frames: &[&Seen], covered: &[Vec<Rect>]) -> RgbImage {
        let count = frames.len().min(MEDIAN_FRAMES);
        let chosen: Vec<usize> = (0..count).map(|n| n * frames.len() / count).collect();
        let mut median = frames[frames.len() - 1].frame.picture.clone();
        let (size, mut layers) = (size_of(&median), vec![Vec::new(); count]);
        for (band, columns) in &self.bands {
            let bytes = |y: usize| {
                3 * (y * size.width as usize + columns.start)
                    ..3 * (y * size.width as usize + columns.end)
            };
            let mut coverers = vec![0u16; band.len() * columns.len()];
            for (bit, (layer, &index)) in layers.iter_mut().zip(&chosen).enumerate() {
                layer.clear();
                band.clone()
                    .for_each(|y| layer.extend(&frames[index].frame.picture.as_raw()[bytes(y)]));
                for (across, down) in covered[index].iter().map(|part| part.spans(size)) {
                    let within = |span: Range<u32>, of: &Range<usize>| {
                        let place = |at: u32| (at as usize).clamp(of.start, of.end) - of.start;
                        place(span.start)..place(span.end)
                    };
                    for y in within(down, band) {
                        let row =
                            &mut coverers[y * columns.len()..][within(across.clone(), columns)];
                        row.iter_mut().for_each(|bits| *bits |= 1 << bit);
                    }
                }
            }
            for (pixel, mut bits) in coverers.into_iter().enumerate().filter(|(_, bits)| *bits != 0)
            {
                let hidden = bits.count_ones() as usize;
                // Black and white by turns cancel out in a median.
                for turn in 0..if hidden < count { hidden } else { 0 } {
                    layers[bits.trailing_zeros() as usize][3 * pixel..][..3]
                        .fill([0, 255][turn % 2]);
                    bits &= bits - 1;
                }
            }
            rows::sort_upper_half(&mut layers);
            for (y, row) in band.clone().zip(layers[count / 2].chunks_exact(3 * columns.len())) {
                median.as_mut()[bytes(y)].copy_from_slice(row);
            }
        }
        median
    }

    /// The largest difference in any channel, in each pixel of a mask.
    pub fn gaps(&self, a: &RgbImage, b: &RgbImage) -> GrayImage {
        let mut gaps = GrayImage::new(a.width() / STEP, a.height() / STEP);
        let (width, pitch) = (gaps.width() as usize, a.width() as usize * 3);
        for (band, columns) in &self.bands {
            let span = columns.start / 2..columns.end / 2;
            for y in band.start / 2..band.end / 2 {
                let [upper, lower] = [2 * y, 2 * y + 1].map(|y| y * pitch + 6 * span.start);
                let both =
                    |picture| [upper, lower].map(|start| &RgbImage::as_raw(picture)[start..]);
                rows::block_gaps(both(a), both(b), &mut gaps.as_mut()[y * width..][span.clone()]);
            }
        }
        gaps
    }
}

/// A mask has too few pixels to wrap this, and with a check it would not be vectorised.
fn count(pixels: impl Iterator<Item = bool>) -> u32 {
    pixels.map(u32::from).fold(0, u32::wrapping_add)
}

/// Where one frame differs from the background.
pub struct Changes {
    pub mask: GrayImage,
    count: u32,
    probes: OnceCell<Vec<Point>>,
}

impl Changes {
    pub fn above(mut gaps: GrayImage, threshold: u8) -> Self {
        gaps.iter_mut().for_each(|gap| *gap = u8::from(*gap > threshold));
        Self { count: count(gaps.iter().map(|&on| on != 0)), mask: gaps, probes: OnceCell::new() }
    }

    pub fn at(&self, point: Point) -> bool {
        let on = self.mask.get_pixel_checked(point.x as u32 / STEP, point.y as u32 / STEP);
        point.x >= 0.0 && point.y >= 0.0 && on.is_some_and(|on| on[0] != 0)
    }

    /// Places spread over the change: every other one at most.
    pub fn probes(&self) -> &[Point] {
        self.probes.get_or_init(|| {
            let all = patches::points(&self.mask);
            let alternate =
                all.iter().filter(|point| (point.x as u32 + point.y as u32).is_multiple_of(4));
            alternate.step_by(1 + all.len() / (2 * MAX_PROBES)).copied().collect()
        })
    }

    /// The share of the screen that changed.
    pub fn share(&self) -> f32 {
        self.count as f32 / self.mask.len() as f32
    }
}

/// `usual`, or half of it on a screen so calm that a faint pointer can be told from noise.
pub fn threshold_for(gaps: &[GrayImage], usual: u8) -> u8 {
    let faint = |gaps: &GrayImage| count(gaps.iter().map(|&gap| gap > usual / 2 && gap <= usual));
    let calm = gaps.iter().filter(|gaps| faint(gaps) * 25 < gaps.len() as u32).count();
    if calm * 4 >= gaps.len() * 3 { usual / 2 } else { usual }
}

/// The share of the other frames in which the place of a sighting looks different.
/// Scenery that merely resembles a hand scores zero.
pub fn liveliness(
    frames: &[&Seen],
    stirred: &Stirred,
    index: usize,
    sighting: &Sighting,
    threshold: u8,
) -> f32 {
    const GRID: usize = 7;
    // The half of the box nearest the tip: a neighbour's movements should not count.
    let near = sighting.bounds.intersection(&Rect::around(sighting.tip, 0.7 * sighting.size()));
    if !stirred.touches(&near) {
        return 0.0;
    }
    let picture = &frames[index].frame.picture;
    let probes: [usize; GRID * GRID] = std::array::from_fn(|n| {
        let share = Point::new((n % GRID) as f32, (n / GRID) as f32).add_scalar(0.5) / GRID as f32;
        index_at(picture, near.min + near.extent().component_mul(&share))
    });
    // Gathered first, so that they are compared many at a time.
    let colours = |picture: &RgbImage| {
        let (pixels, mut colours) = (pixels_of(picture), [[0; 3]; GRID * GRID]);
        colours.iter_mut().zip(&probes).for_each(|(colour, &pixel)| *colour = pixels[pixel]);
        colours
    };
    let own = colours(picture);
    let differs = |other: &&&Seen| {
        let (mut gaps, mut peaks) = ([0; 3 * GRID * GRID], [0; GRID * GRID]);
        rows::raise_to_gaps(
            &mut gaps,
            own.as_flattened(),
            colours(&other.frame.picture).as_flattened(),
        );
        gaps.iter().fold(0, |most, gap| *gap.max(&most)) > threshold && {
            rows::channel_peaks(&mut gaps, 1, &mut peaks);
            peaks.iter().filter(|peak| **peak > threshold).count() > GRID * GRID / 12
        }
    };
    let count = (frames.len() - 1).min(COMPARED_FRAMES);
    let others =
        (0..count).map(|n| &frames[(index + 1 + n * (frames.len() - 1) / count) % frames.len()]);
    others.filter(differs).count() as f32 / count.max(1) as f32
}
