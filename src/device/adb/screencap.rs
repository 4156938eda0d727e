//! The raw output of `screencap`: width, height, format, on newer phones a colour space, then rows.

use crate::{device::Fault, frame::Frame};
use image::RgbImage;
use std::borrow::Cow;

pub const COMMAND: &str = "screencap 2>/dev/null";

fn unusable(cause: &str) -> Fault {
    Fault::Unusable(format!("cannot see the screen: {cause}"))
}

pub fn decode(bytes: &[u8]) -> Result<Frame, Fault> {
    Capture::of(bytes)?.frame()
}

/// At the screen's own size.
pub fn decode_whole(bytes: &[u8]) -> Result<RgbImage, Fault> {
    let capture = Capture::of(bytes)?;
    capture.frame()?;
    let rgb = capture.pixels.chunks_exact(capture.depth).flat_map(|pixel| &pixel[..3]);
    Ok(RgbImage::from_raw(capture.width, capture.height, rgb.copied().collect())
        .expect("the length was checked"))
}

/// RGB, or RGB with a fourth byte.
struct Capture<'a> {
    width: u32,
    height: u32,
    depth: usize,
    pixels: Cow<'a, [u8]>,
}

impl<'a> Capture<'a> {
    fn of(bytes: &'a [u8]) -> Result<Self, Fault> {
        if bytes.is_empty() {
            return Err(unusable(
                "screencap gave nothing, as it does for a secure window. Test a build without FLAG_SECURE.",
            ));
        }
        let cut = || unusable("a screenshot was cut short. If that goes on, check the cable.");
        let (words, _) = bytes.as_chunks::<4>();
        let [width, height, format] = words.first_chunk().ok_or_else(cut)?.map(u32::from_le_bytes);
        let depth = match format {
            1 | 2 | 5 => 4,
            3 => 3,
            4 => 2,
            _ => {
                let name = match format {
                    22 => " (FP16)",
                    43 => " (10-bit)",
                    _ => "",
                };
                return Err(unusable(&format!(
                    "pixel format {format}{name} is not supported. Turn off HDR and wide colour."
                )));
            }
        };
        let header =
            (bytes.len() as u128).checked_sub(u128::from(width) * u128::from(height) * depth);
        let Some(header @ (12 | 16)) = header else { return Err(cut()) };
        let pixels = &bytes[header as usize..];
        let converted = |depth, to_rgb: fn(&[u8]) -> [u8; 3]| {
            (3, pixels.chunks_exact(depth).flat_map(to_rgb).collect())
        };
        let (depth, pixels) = match format {
            4 => converted(2, |p| [p[1] & 0xf8, p[1] << 5 | p[0] >> 5 << 2, p[0] << 3]),
            5 => converted(4, |p| [p[2], p[1], p[0]]),
            _ => (depth as usize, pixels.into()),
        };
        Ok(Self { width, height, depth, pixels })
    }

    fn frame(&self) -> Result<Frame, Fault> {
        let scaled = if self.depth == 3 { Frame::from_rgb } else { Frame::from_rgba };
        match scaled(self.width, self.height, &self.pixels)
            .map_err(|cause| unusable(&cause.to_string()))?
        {
            blank if blank.is_blank() => {
                Err(unusable("it is all black. Check that it is on and unlocked."))
            }
            frame => Ok(frame),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capture(header: &[u32], pixel: &[u8]) -> Vec<u8> {
        let words = [&[64, 128], header].concat();
        words.iter().flat_map(|word| word.to_le_bytes()).chain(pixel.repeat(64 * 128)).collect()
    }

    #[test]
    fn every_header_and_format_gives_the_same_pixels() {
        for bytes in [
            capture(&[1], &[248, 132, 16, 255]),
            capture(&[1, 1], &[248, 132, 16, 0]),
            capture(&[3, 1], &[248, 132, 16]),
            capture(&[4], &0b1111_1100_0010_0010u16.to_le_bytes()),
            capture(&[5, 2], &[16, 132, 248, 255]),
        ] {
            assert_eq!(decode(&bytes).unwrap().picture.get_pixel(9, 9).0, [248, 132, 16]);
        }
    }

    #[test]
    fn what_is_no_picture_is_named() {
        let whole = capture(&[1, 1], &[9; 4]);
        for (bytes, named) in [
            (&whole[..whole.len() / 2], "cut short"),
            (&whole[..7], "cut short"),
            (&[], "secure"),
            (&capture(&[1, 1], &[0; 4]), "black"),
            (&capture(&[22, 1], &[9; 8]), "FP16"),
        ] {
            assert!(decode(bytes).err().unwrap().to_string().contains(named), "{named}");
        }
    }
}
