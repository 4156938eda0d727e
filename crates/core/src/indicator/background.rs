//! What a screen has mostly shown lately, so that the detector sees motion beside the picture.

use crate::frame::{Size, pixels_of, size_of};
use image::RgbImage;
use multiversion::multiversion;

/// The detector was trained on differences multiplied by this.
const GAIN: u32 = 4;
/// A colour this close is the same one, but for noise.
const SAME_COLOUR: u32 = 12;
/// A new colour takes a pixel over after at most this many frames. Hands wait for about as long.
const MOST_VOTES: u32 = 5;

/// Each pixel's colour is chosen by a running majority vote, which is kept in its fourth byte.
#[derive(Default)]
pub struct Background {
    size: Option<Size>,
    pixels: Vec<u32>,
}

/// A picture as the detector takes it: red, green, blue and motion, padded to multiples of 32.
pub struct WithMotion {
    pub size: Size,
    pub pixels: Vec<[u8; 4]>,
}

impl Background {
    /// Takes in the next picture. The first one of a screen has no motion.
    pub fn compare(&mut self, picture: &RgbImage) -> WithMotion {
        let own = size_of(picture);
        let size = Size::new(own.width.next_multiple_of(32), own.height.next_multiple_of(32));
        let mut pixels = vec![[0; 4]; (size.width * size.height) as usize];
        let mut vote = |known: &mut [u32]| -> u32 {
            let rows = pixels_of(picture).chunks_exact(own.width as usize);
            let rows = rows.zip(known.chunks_exact_mut(own.width as usize));
            let padded = pixels.chunks_exact_mut(size.width as usize);
            rows.zip(padded).map(|((seen, known), to)| vote_on_row(seen, known, to)).sum()
        };
        let area = own.width * own.height;
        if self.size.replace(own) != Some(own) || 2 * vote(&mut self.pixels) > area {
            self.pixels = pixels_of(picture).iter().map(|&colour| packed(colour)).collect();
            vote(&mut self.pixels);
        }
        WithMotion { size, pixels }
    }
}

#[inline(always)]
fn packed([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_le_bytes([red, green, blue, 0])
}

/// Gives the number of pixels that differ. Nothing here can wrap, and checks stop the vectorising.
#[multiversion(targets("x86_64+avx2"))]
fn vote_on_row(seen: &[[u8; 3]], known: &mut [u32], to: &mut [[u8; 4]]) -> u32 {
    to.iter_mut().zip(seen).for_each(|(to, &[red, green, blue])| *to = [red, green, blue, 0]);
    let mut changed = 0u32;
    for (to, known) in to.iter_mut().zip(known) {
        let (colour, votes) = (u32::from_le_bytes(*to), *known >> 24);
        let channel = |shift: u32| (colour >> shift & 255).abs_diff(*known >> shift & 255);
        let gap = channel(0).max(channel(8)).max(channel(16));
        *to = (colour | gap.wrapping_mul(GAIN).min(255) << 24).to_le_bytes();
        changed = changed.wrapping_add(u32::from(gap > SAME_COLOUR));
        *known = if gap <= SAME_COLOUR {
            colour | votes.wrapping_add(1).min(MOST_VOTES) << 24
        } else if votes > 1 {
            known.wrapping_sub(1 << 24)
        } else {
            colour | 1 << 24
        };
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::Rgb;

    fn moving_columns(background: &mut Background, ground: u8, column: u32) -> Vec<usize> {
        let picture =
            RgbImage::from_fn(40, 40, |x, _| Rgb([ground + u8::from(x == column) * 20; 3]));
        let row = &background.compare(&picture).pixels[..40];
        (0..40).filter(|&x| row[x][3] > 0).inspect(|&x| assert_eq!(row[x][3], 80)).collect()
    }

    #[test]
    fn only_what_has_come_moves_until_it_settles_or_the_screen_changes() {
        let background = &mut Background::default();
        (0..6).for_each(|_| assert!(moving_columns(background, 90, 99).is_empty()));
        assert_eq!(moving_columns(background, 90, 3), [3]);
        (0..MOST_VOTES).for_each(|_| assert_eq!(moving_columns(background, 90, 20), [20]));
        assert!(moving_columns(background, 90, 20).is_empty());
        assert!(moving_columns(background, 200, 7).is_empty());
    }
}
