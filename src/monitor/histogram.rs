//! Joint 8x8x8 RGB histograms of a screen's tiles, and the Bhattacharyya coefficient.

use crate::frame::Rect;
use image::RgbImage;

const BINS: usize = 512;

/// Each bin holds the square root of its share, which makes the coefficient a dot product.
#[derive(Clone)]
pub struct Signature {
    tiles: Vec<[f32; BINS]>,
    hidden: Vec<bool>,
    shape: (u32, u32),
}

impl Signature {
    pub fn of(picture: &RgbImage, grid: usize) -> Self {
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        let mut counts = vec![[0u32; BINS]; grid * grid];
        for (y, row) in picture.chunks_exact(width * 3).enumerate() {
            for column in 0..grid {
                let tile = &mut counts[y * grid / height * grid + column];
                let part = &row[column * width / grid * 3..(column + 1) * width / grid * 3];
                for pixel in part.chunks_exact(3) {
                    let level = |channel: usize| usize::from(pixel[channel] >> 5);
                    tile[level(0) << 6 | level(1) << 3 | level(2)] += 1;
                }
            }
        }
        let roots = |tile: &[u32; BINS]| {
            let total = tile.iter().sum::<u32>().max(1) as f32;
            tile.map(|count| (count as f32 / total).sqrt())
        };
        Self {
            tiles: counts.iter().map(roots).collect(),
            hidden: vec![false; grid * grid],
            shape: picture.dimensions(),
        }
    }

    /// Leaves out the tiles that a pointer covers much of, so that its travels make no new states.
    pub fn hide(&mut self, pointer: &Rect) {
        let grid = self.tiles.len().isqrt();
        let (w, h) = (self.shape.0 as f32 / grid as f32, self.shape.1 as f32 / grid as f32);
        for (index, hidden) in self.hidden.iter_mut().enumerate().filter(|_| grid > 1) {
            let (x, y) = ((index % grid) as f32 * w, (index / grid) as f32 * h);
            *hidden |= Rect::new(x, y, x + w, y + h).intersection(pointer).area() > 0.1 * w * h;
        }
    }

    /// The Bhattacharyya coefficient of each tile that both screens show.
    fn coefficients<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = f32> + 'a {
        (0..self.tiles.len().min(other.tiles.len()))
            .filter(|&tile| !self.hidden[tile] && !other.hidden[tile])
            .map(|tile| self.tiles[tile].iter().zip(&other.tiles[tile]).map(|(a, b)| a * b).sum())
    }

    pub fn matches(&self, other: &Self, threshold: f32) -> bool {
        self.shape == other.shape && self.coefficients(other).all(|tile| tile > threshold)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::Rgb;

    fn red_above(row: u32) -> RgbImage {
        RgbImage::from_fn(64, 64, |_, y| Rgb(if y < row { [255, 0, 0] } else { [0, 0, 255] }))
    }

    #[test]
    fn the_coefficient_is_the_sum_of_the_roots_of_the_products() {
        let (a, b) = (Signature::of(&red_above(16), 1), Signature::of(&red_above(32), 1));
        let expected = (0.25f32 * 0.5).sqrt() + (0.75f32 * 0.5).sqrt();
        assert!((a.coefficients(&b).next().unwrap() - expected).abs() < 1e-6);
    }

    #[test]
    fn tiles_see_a_local_change_unless_a_pointer_made_it() {
        let (before, after) = (red_above(16), red_above(24));
        assert!(Signature::of(&before, 1).matches(&Signature::of(&after, 1), 0.9));
        let mut tiled = Signature::of(&after, 4);
        assert!(!Signature::of(&before, 4).matches(&tiled, 0.9));
        tiled.hide(&Rect::new(0.0, 16.0, 64.0, 24.0));
        assert!(Signature::of(&before, 4).matches(&tiled, 0.9));
    }
}
