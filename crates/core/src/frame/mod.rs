//! A screenshot, scaled once to the working size that every later stage shares.

mod bars;
mod decode;
mod gather;
mod geometry;
mod keep_out;
pub mod rows;

pub use bars::{Letterbox, inside_bars};
pub use decode::{MAX_PIXELS, check_header, check_pixels, decode};
pub use gather::{Gathered, Visit, gather};
pub use geometry::*;
pub use keep_out::KeepOut;

use crate::error::{Error, Result};
use fast_image_resize::{
    FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::{U8x3, U8x4},
};
use image::RgbImage;

/// A fixed area, so that a working pixel is the same share of any screen.
const WORKING_AREA: f32 = 288.0 * 512.0;
const MIN_SIDE: u32 = 32;
const MAX_ASPECT: u32 = 8;
/// Every pair of them is weighed.
const MAX_WIDGETS: usize = 500;
/// Of the screen's longer side, at each end: the status bar and the navigation bar.
const BAR_SHARE: f32 = 0.08;
const BLANK_NOISE: u8 = 4;
/// Times whose frames are not this far apart, as a rule, are in another unit.
pub const PLAUSIBLE_GAPS_MS: std::ops::Range<u64> = 5..60_000;

/// One screenshot.
#[derive(Clone)]
pub struct Frame {
    #[doc(hidden)]
    pub size: Size,
    /// The part of the frame that `picture` shows, in frame pixels.
    #[doc(hidden)]
    pub view: Rect,
    #[doc(hidden)]
    pub picture: RgbImage,
    #[doc(hidden)]
    pub t_ms: Option<u64>,
    #[doc(hidden)]
    pub widgets: Vec<Rect>,
}

impl Frame {
    /// Reads a PNG, JPEG, WebP or BMP file's bytes. The limit is 40 million pixels.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let image = decode(bytes).map_err(Error::Input)?;
        Self::from_rgb(image.width(), image.height(), image.as_raw())
    }

    /// Takes rows of red, green and blue bytes, top to bottom, with no padding.
    pub fn from_rgb(width: u32, height: u32, pixels: &[u8]) -> Result<Self> {
        let size = Size::new(width, height);
        Self::scaled::<U8x3>(size, pixels, size.area(), size)
    }

    /// As [`Frame::from_rgb`], with a fourth byte in each pixel that is ignored.
    pub fn from_rgba(width: u32, height: u32, pixels: &[u8]) -> Result<Self> {
        let size = Size::new(width, height);
        Self::scaled::<U8x4>(size, pixels, size.area(), size)
    }

    #[doc(hidden)]
    pub fn black(size: Size) -> Self {
        let view = size.area();
        let [width, height] = working_sides(view);
        Self { size, view, picture: RgbImage::new(width, height), t_ms: None, widgets: Vec::new() }
    }

    /// Only the `view` of a picture that is taken to be of `size`.
    #[doc(hidden)]
    pub fn cropped(picture: &RgbImage, view: Rect, size: Size) -> Result<Self> {
        Self::scaled::<U8x3>(size_of(picture), picture, view, size)
    }

    /// Only the `view` of rows whose pixels have `depth` bytes, 3 or 4.
    #[doc(hidden)]
    pub fn from_rows(size: Size, depth: usize, pixels: &[u8], view: Rect) -> Result<Self> {
        let scaled = if depth == 3 { Self::scaled::<U8x3> } else { Self::scaled::<U8x4> };
        scaled(size, pixels, view, size)
    }

    /// The picture, with any bars that were cut off put back.
    #[doc(hidden)]
    pub fn whole_picture(&self) -> RgbImage {
        let in_pixels = |extent: Point| extent.component_div(&self.scale()).map(f32::round);
        let (sides, corner) = (in_pixels(self.size.extent()), in_pixels(self.view.min));
        let mut whole = RgbImage::new(sides.x as u32, sides.y as u32);
        image::imageops::replace(&mut whole, &self.picture, corner.x as i64, corner.y as i64);
        whole
    }

    /// Says when the capture began, in milliseconds from any fixed moment.
    #[must_use]
    pub fn at(mut self, t_ms: u64) -> Self {
        self.t_ms = Some(t_ms);
        self
    }

    /// Adds the boxes `[x0, y0, x1, y1]` of the widgets that the host fuzzer found. The first 500
    /// that have an area on the screen are used.
    #[must_use]
    pub fn with_widgets(mut self, boxes: &[[f32; 4]]) -> Self {
        let working = |x, y| self.to_working(Point::new(x, y));
        self.widgets = boxes
            .iter()
            .map(|&[x0, y0, x1, y1]| Rect { min: working(x0, y0), max: working(x1, y1) })
            .filter(|widget| widget.min < widget.max)
            .map(|widget| widget.intersection(&self.working_size().area()))
            .filter(|widget| widget.area() > 0.0)
            .take(MAX_WIDGETS)
            .collect();
        self
    }

    /// Typed, since the resizer for any pixel type takes minutes to compile.
    fn scaled<P: PixelTrait>(own: Size, pixels: &[u8], view: Rect, size: Size) -> Result<Self> {
        let (short, long) = (own.width.min(own.height), own.width.max(own.height));
        if short < MIN_SIDE || long / short >= MAX_ASPECT {
            return Err(Error::Input(format!("{own} is too small or too narrow for a screen")));
        }
        let wrong_length =
            || Error::Input(format!("{} bytes are not a {own} picture", pixels.len()));
        if pixels.len() as u128 != u128::from(short) * u128::from(long) * P::size() as u128 {
            return Err(wrong_length());
        }
        let source = TypedImageRef::<P>::from_buffer(own.width, own.height, pixels)
            .map_err(|_| wrong_length())?;
        let [width, height] = working_sides(view);
        let mut bytes = vec![0; (width * height) as usize * P::size()];
        let mut small =
            TypedImage::<P>::from_buffer(width, height, &mut bytes).expect("sized to fit");
        let part = view.scaled(size, own).intersection(&own.area());
        let filter =
            if part.area() > WORKING_AREA { FilterType::Box } else { FilterType::Bilinear };
        let (corner, far) = (part.min.cast::<f64>(), part.max.cast::<f64>());
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).crop(
            corner.x,
            corner.y,
            far.x - corner.x,
            far.y - corner.y,
        );
        Resizer::new()
            .resize_typed(&source, &mut small, &options.use_alpha(false))
            .map_err(|cause| Error::Input(format!("cannot scale a {own} picture: {cause}")))?;
        let mut picture = RgbImage::new(width, height);
        for (to, from) in picture.pixels_mut().zip(bytes.chunks_exact(P::size())) {
            to.0.copy_from_slice(&from[..3]);
        }
        Ok(Self { size, view, picture, t_ms: None, widgets: Vec::new() })
    }

    #[doc(hidden)]
    pub fn working_size(&self) -> Size {
        size_of(&self.picture)
    }

    /// Frame pixels in a working pixel, along each axis.
    fn scale(&self) -> Point {
        self.view.extent().component_div(&self.working_size().extent())
    }

    #[doc(hidden)]
    pub fn to_working(&self, in_frame: Point) -> Point {
        (in_frame - self.view.min).component_div(&self.scale())
    }

    #[doc(hidden)]
    pub fn to_frame(&self, working: Point) -> Point {
        self.view.min + working.component_mul(&self.scale())
    }

    /// The frame's pixel under a working point, or the nearest one in view.
    pub(crate) fn pixel_at(&self, working: Point) -> [u32; 2] {
        let inside =
            self.to_frame(working).sup(&self.view.min).inf(&self.view.max.add_scalar(-1.0));
        inside.map(|axis| axis.round() as u32).into()
    }

    /// Its one colour, if it has nothing else to show but the system's bars.
    #[doc(hidden)]
    pub fn blank_colour(&self) -> Option<[u8; 3]> {
        let size = self.working_size();
        let bar = size
            .extent()
            .map(|side| if side > size.shorter_side() { BAR_SHARE * side } else { 0.0 });
        let inside = Rect {
            min: bar.sup(&Point::new(0.0, BAR_SHARE * size.shorter_side())),
            max: size.extent() - bar,
        };
        let colour = colour_at(&self.picture, inside.centre());
        let is_alike = |(x, y)| colour_gap(self.picture.get_pixel(x, y).0, colour) <= BLANK_NOISE;
        inside.pixels(size).all(is_alike).then_some(colour)
    }

    /// What a capture gives when it cannot see.
    #[doc(hidden)]
    pub fn is_black(&self) -> bool {
        self.blank_colour().is_some_and(|colour| colour_gap(colour, [0; 3]) <= BLANK_NOISE)
    }
}

fn working_sides(view: Rect) -> [u32; 2] {
    (view.extent() * (WORKING_AREA / view.area()).sqrt()).map(|side| side.round() as u32).into()
}

pub fn size_of(picture: &impl image::GenericImageView) -> Size {
    Size::new(picture.width(), picture.height())
}

#[inline]
pub fn pixels_of(picture: &RgbImage) -> &[[u8; 3]] {
    picture.as_raw().as_chunks().0
}

/// The index of the pixel under `point`, or of the nearest one on the border.
#[inline]
pub fn index_at(picture: &RgbImage, point: Point) -> usize {
    let x = (point.x as u32).min(picture.width() - 1);
    ((point.y as u32).min(picture.height() - 1) * picture.width() + x) as usize
}

#[inline]
pub fn colour_at(picture: &RgbImage, point: Point) -> [u8; 3] {
    pixels_of(picture)[index_at(picture, point)]
}

/// The largest difference in any channel.
#[inline]
pub fn colour_gap(a: [u8; 3], b: [u8; 3]) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_screen_scales_to_the_same_area_and_keeps_its_colours() {
        for (width, height) in [(720, 1280), (1080, 2400), (1280, 720), (180, 320)] {
            let pixels = [10, 200, 30, 0].repeat(width as usize * height as usize);
            let frame = Frame::from_rgba(width, height, &pixels).unwrap();
            let area = frame.working_size().extent().product();
            assert!((area / WORKING_AREA - 1.0).abs() < 0.01);
            assert!(frame.picture.pixels().all(|pixel| pixel.0 == [10, 200, 30]));
        }
    }

    #[test]
    fn a_screen_with_only_the_systems_bars_is_blank() {
        let with_mark_at = |y: u32| {
            let picture = RgbImage::from_fn(360, 640, |x, row| {
                image::Rgb([u8::from(x / 4 == 20 && row / 4 == y / 4) * 99; 3])
            });
            Frame::from_rgb(360, 640, &picture).unwrap().is_black()
        };
        assert_eq!([12, 100, 560, 620].map(with_mark_at), [true, false, false, true]);
    }

    #[test]
    fn what_is_no_screen_is_refused() {
        assert!(Frame::from_rgb(0, 0, &[]).is_err());
        assert!(Frame::from_rgb(100, 100, &[0; 30]).is_err());
        assert!(Frame::from_rgb(u32::MAX, u32::MAX, &[0; 30]).is_err());
        assert!(Frame::from_rgb(32, 3200, &[0; 32 * 3200 * 3]).is_err());
        assert!(Frame::decode(b"\x89PNG\r\n\x1a\n").is_err());
    }
}
