//! Joint 8x8x8 RGB histograms of a screen's tiles, and the Bhattacharyya coefficient.
//!
//! A bin holds the square root of its share, which makes the coefficient a dot product. Most bins
//! are empty, so only the others are kept, in two bytes each.

use crate::frame::Rect;
use image::RgbImage;

pub const BINS: usize = 512;
const ROOT_BITS: u32 = 7;
const FULL_ROOT: u16 = (1 << ROOT_BITS) - 1;
/// A bin with a smaller root holds under 0.04% of its tile: the blurred rim of something.
const LEAST_ROOT: u16 = 3;

#[derive(Clone)]
pub struct Signature {
    /// A bin's number above its root, tile after tile.
    bins: Box<[u16]>,
    tiles: Box<[Tile]>,
    shape: (u32, u32),
}

#[derive(Clone, Copy)]
struct Tile {
    /// Where its bins end.
    end: u16,
    is_hidden: bool,
    /// One over the length of its roots.
    scale: f32,
}

/// A signature with every bin in its place, to be compared with many.
pub struct Probe<'a> {
    signature: &'a Signature,
    roots: Vec<[u8; BINS]>,
}

pub fn counts(picture: &RgbImage, grid: usize) -> Vec<[u32; BINS]> {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let mut counts = vec![[0u32; BINS]; grid * grid];
    let mut bins = vec![0u16; width];
    for (y, row) in picture.chunks_exact(width * 3).enumerate() {
        bins_of(row.as_chunks().0, &mut bins);
        for (column, tile) in counts[y * grid / height * grid..][..grid].iter_mut().enumerate() {
            // A picture has too few pixels to wrap a count, and the check slows this loop.
            let mut add = |bin: u16, more: u32| {
                let count = &mut tile[usize::from(bin) % BINS];
                *count = count.wrapping_add(more);
            };
            let (eights, rest) =
                bins[column * width / grid..(column + 1) * width / grid].as_chunks();
            for eight in eights {
                // Game art is mostly flat.
                match *eight == [eight[0]; 8] {
                    true => add(eight[0], 8),
                    false => eight.iter().for_each(|&bin| add(bin, 1)),
                }
            }
            rest.iter().for_each(|&bin| add(bin, 1));
        }
    }
    counts
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn bins_of(pixels: &[[u8; 3]], bins: &mut [u16]) {
    for (bin, pixel) in bins.iter_mut().zip(pixels) {
        let [red, green, blue] = pixel.map(|channel| u16::from(channel >> 5));
        *bin = red << 6 | green << 3 | blue;
    }
}

impl Signature {
    pub fn of(picture: &RgbImage, grid: usize) -> Self {
        let mut bins = Vec::new();
        let keep = |counts: &[u32; BINS]| {
            let (total, mut square) = (counts.iter().sum::<u32>().max(1) as f32, 0.0);
            for (&count, bin) in counts.iter().zip(0..).filter(|(count, _)| **count > 0) {
                let root = ((count as f32 / total).sqrt() * f32::from(FULL_ROOT) + 0.5) as u16;
                if root >= LEAST_ROOT {
                    bins.push(bin << ROOT_BITS | root);
                    square += f32::from(root * root);
                }
            }
            Tile { end: bins.len() as u16, is_hidden: false, scale: square.max(1.0).sqrt().recip() }
        };
        let tiles = counts(picture, grid).iter().map(keep).collect();
        // A copy, since a shrunk vector would leave a hole beside each signature that is kept.
        Self { bins: bins[..].into(), tiles, shape: picture.dimensions() }
    }

    /// Leaves out the tiles that a pointer covers much of, so that its travels make no new states.
    pub fn hide(&mut self, pointer: &Rect) {
        let grid = self.tiles.len().isqrt();
        let (w, h) = (self.shape.0 as f32 / grid as f32, self.shape.1 as f32 / grid as f32);
        for (index, tile) in self.tiles.iter_mut().enumerate().filter(|_| grid > 1) {
            let (x, y) = ((index % grid) as f32 * w, (index / grid) as f32 * h);
            let covered = Rect::new(x, y, x + w, y + h).intersection(pointer).area();
            tile.is_hidden |= covered > 0.1 * w * h;
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.bins) + size_of_val(&*self.tiles)
    }

    /// The bins of a tile that are not empty, with their roots.
    fn roots(&self, tile: usize) -> impl Iterator<Item = (usize, u8)> {
        let start = tile.checked_sub(1).map_or(0, |before| self.tiles[before].end);
        let bins = &self.bins[start.into()..self.tiles[tile].end.into()];
        bins.iter().map(|bin| ((bin >> ROOT_BITS).into(), (bin & FULL_ROOT) as u8))
    }

    pub fn probe(&self) -> Probe<'_> {
        let mut roots = vec![[0; BINS]; self.tiles.len()];
        for (tile, roots) in roots.iter_mut().enumerate() {
            self.roots(tile).for_each(|(bin, root)| roots[bin] = root);
        }
        Probe { signature: self, roots }
    }
}

impl Probe<'_> {
    /// The Bhattacharyya coefficient of each tile that both screens show.
    fn coefficients(&self, other: &Signature) -> impl Iterator<Item = f32> {
        let tiles = self.signature.tiles.iter().zip(&other.tiles).enumerate();
        tiles.filter(|(_, (a, b))| !a.is_hidden && !b.is_hidden).map(|(tile, (a, b))| {
            let own = &self.roots[tile];
            let products =
                other.roots(tile).map(|(bin, root)| u32::from(own[bin]) * u32::from(root));
            // 512 products of two bytes cannot wrap.
            (products.fold(0, u32::wrapping_add) as f32 * a.scale * b.scale).min(1.0)
        })
    }

    pub fn matches(&self, other: &Signature, threshold: f32) -> bool {
        self.signature.shape == other.shape && self.coefficients(other).all(|tile| tile > threshold)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::Rgb;
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    fn red_above(row: u32) -> RgbImage {
        RgbImage::from_fn(64, 64, |_, y| Rgb(if y < row { [255, 0, 0] } else { [0, 0, 255] }))
    }

    fn coefficient(a: &RgbImage, b: &RgbImage) -> f32 {
        Signature::of(a, 1).probe().coefficients(&Signature::of(b, 1)).next().unwrap()
    }

    #[test]
    fn the_coefficient_is_the_sum_of_the_roots_of_the_products() {
        let expected = (0.25f32 * 0.5).sqrt() + (0.75f32 * 0.5).sqrt();
        assert!((coefficient(&red_above(16), &red_above(32)) - expected).abs() < 0.002);
    }

    #[test]
    fn keeping_two_bytes_a_bin_moves_a_coefficient_by_under_a_hundredth() {
        let mut rng = StdRng::seed_from_u64(4);
        for spread in [20, 60, 120, 200] {
            let mut speckled = |low: u8| {
                let mut channel =
                    || low + rng.random_range(0..spread / 2) + rng.random_range(0..spread / 2);
                RgbImage::from_fn(72, 128, |_, _| Rgb([channel(), channel(), channel()]))
            };
            let (a, b) = (speckled(20), speckled(30));
            let pairs = counts(&a, 1)[0].into_iter().zip(counts(&b, 1)[0]);
            let exact = pairs.map(|(a, b)| ((a * b) as f32).sqrt()).sum::<f32>() / (72.0 * 128.0);
            assert!((coefficient(&a, &b) - exact).abs() < 0.01, "{spread}: {exact}");
            assert!(coefficient(&a, &a) > 0.9999);
        }
    }

    #[test]
    fn tiles_see_a_local_change_unless_a_pointer_made_it() {
        let (before, after) = (red_above(16), red_above(24));
        assert!(Signature::of(&before, 1).probe().matches(&Signature::of(&after, 1), 0.9));
        let mut tiled = Signature::of(&after, 4);
        assert!(!Signature::of(&before, 4).probe().matches(&tiled, 0.9));
        tiled.hide(&Rect::new(0.0, 16.0, 64.0, 24.0));
        assert!(Signature::of(&before, 4).probe().matches(&tiled, 0.9));
    }
}
