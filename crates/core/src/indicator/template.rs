//! Finding a known sprite again, however faded it is.
//!
//! A sprite at opacity `a` turns a background pixel `b` into `b + a (sprite - b)`. So at its true
//! place, the frame's change is proportional to the change that the solid sprite would make.

use super::{motion::Changes, patches::STEP};
use crate::frame::{Point, mean};
use image::RgbImage;
use wide::{i16x8, i32x4, u8x16};

const BODY_SAMPLES: usize = 96;
const RIM_SAMPLES: usize = 24;
const PROBES: usize = 12;
/// Bounds the search on a screen where everything moves.
const MAX_PLACES: usize = 64;
const FINALISTS: usize = 8;

/// Whole pixels, since a search reads thousands of them and rounding would cost the most.
type Offset = [i32; 2];

#[derive(Clone)]
pub struct Template {
    /// From the anchor to the middle of the pixel that offsets count from, near the sprite's centre.
    pivot: Point,
    /// In pairs, with the sprite's colours.
    body: Vec<([i32; 2], i16x8)>,
    /// Just outside the sprite, which leaves them unchanged.
    rim: Vec<[i32; 2]>,
    /// A few of each, in a mask of change.
    probes: [Vec<i32>; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub anchor: Point,
    /// A correlation: 1 is exact.
    pub fit: f32,
    pub opacity: f32,
    /// How much its surroundings changed, against the sprite itself. Near 1, it is only a part of
    /// something larger.
    pub spill: f32,
}

impl Match {
    fn merit(&self) -> f32 {
        self.fit - 0.2 * self.spill.min(1.0)
    }
}

fn whole(point: Point) -> Offset {
    let floor = |value: f32| value as i32 - i32::from(value < 0.0);
    [floor(point.x), floor(point.y)]
}

/// How many pixels on it lies in a picture so wide. Past a side, that is on the other side, where
/// the sprite is not: a sprite that is cut off fits less well, as it should.
fn linear([x, y]: Offset, width: u32) -> i32 {
    y * width as i32 + x
}

/// Red, green, blue and zero, twice.
#[inline(always)]
fn two_colours(picture: &[u8], from: i32, by: [i32; 2]) -> i16x8 {
    // What lies outside is black, and checks slow the search.
    let pixel = |by: i32| {
        let at = (from.wrapping_add(by) as u32 as usize).wrapping_mul(3);
        let bytes = picture.get(at..at.wrapping_add(4)).and_then(|bytes| bytes.try_into().ok());
        u128::from(bytes.map_or(0, u32::from_le_bytes) & 0xff_ffff)
    };
    i16x8::from_u8x16_low(u8x16::from_array((pixel(by[0]) | pixel(by[1]) << 32).to_le_bytes()))
}

/// `count` items from all over the slice, in an order of which every prefix is spread out too.
fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    const GOLDEN: f32 = 0.618_034;
    (0..count.min(items.len()))
        .map(|n| &items[((n as f32 * GOLDEN + 0.3).fract() * (items.len() - 1) as f32) as usize])
}

impl Template {
    pub fn cut(picture: &RgbImage, pixels: &[Point], anchor: Point) -> Option<Self> {
        let centre = mean(pixels.iter().copied()).filter(|_| pixels.len() >= 20)?;
        // Pixels come row by row, and only the ends of each row can be outermost.
        let rows = pixels.chunk_by(|a, b| a.y == b.y);
        let outermost: Vec<Point> = rows.flat_map(|row| [row[0], row[row.len() - 1]]).collect();
        // Every fourth direction comes first, so that a part of the rim goes all the way round.
        let directions = (0..4).flat_map(|first| (first..RIM_SAMPLES).step_by(4));
        let rim = directions.filter_map(|n| {
            let (sin, cos) = (n as f32 * std::f32::consts::TAU / RIM_SAMPLES as f32).sin_cos();
            let outward = Point::new(cos, sin);
            let farthest =
                outermost.iter().max_by(|a, b| a.dot(&outward).total_cmp(&b.dot(&outward)));
            Some(farthest? + outward * 5.0)
        });
        let (rim, body): (Vec<Point>, Vec<Point>) =
            (rim.collect(), spread(pixels, BODY_SAMPLES).copied().collect());
        let pivot =
            body.iter().min_by(|a, b| (*a - centre).norm().total_cmp(&(*b - centre).norm()))?;
        let offset = |place: Point| linear(whole((place - pivot).add_scalar(0.5)), picture.width());
        let sampled = |pair: &[Point; 2]| {
            let origin = linear(whole(*pivot), picture.width());
            (pair.map(offset), two_colours(picture, origin, pair.map(offset)))
        };
        let in_mask = |place: &Point| {
            linear(whole(((place - pivot) / STEP as f32).add_scalar(0.5)), picture.width() / STEP)
        };
        let probes = [&body[..PROBES], &rim[..RIM_SAMPLES / 4]];
        Some(Self {
            pivot: pivot - anchor,
            probes: probes.map(|places| places.iter().map(in_mask).collect()),
            body: body.as_chunks().0.iter().map(sampled).collect(),
            rim: rim.as_chunks().0.iter().map(|pair| pair.map(offset)).collect(),
        })
    }

    /// The solid sprite, if it was cut at `anchor` while it had that opacity over `background`.
    pub fn made_solid(&self, background: &RgbImage, anchor: Point, opacity: f32) -> Self {
        let pivot = linear(whole(anchor + self.pivot), background.width());
        let solid = |&(offsets, seen): &([i32; 2], i16x8)| {
            let (behind, seen) =
                (two_colours(background, pivot, offsets).to_array(), seen.to_array());
            let value = |n: usize| f32::from(behind[n]) + f32::from(seen[n] - behind[n]) / opacity;
            (offsets, i16x8::from_array(std::array::from_fn(|n| i16::from((value(n) + 0.5) as u8))))
        };
        Self { body: self.body.iter().map(solid).collect(), ..self.clone() }
    }

    pub fn match_at(&self, picture: &RgbImage, background: &RgbImage, anchor: Point) -> Match {
        self.sampled(picture, background, anchor, 1)
    }

    /// A match on one in `thinning` of the samples.
    fn sampled(
        &self,
        picture: &RgbImage,
        background: &RgbImage,
        anchor: Point,
        thinning: usize,
    ) -> Match {
        let pivot = linear(whole(anchor + self.pivot), picture.width());
        let (picture, background): (&[u8], &[u8]) = (picture, background);
        // Two samples fill a vector, and one instruction multiplies and adds them.
        let [mut shared, mut seen, mut solid, mut around] = [i32x4::ZERO; 4];
        for (offsets, sprite) in &self.body[..self.body.len() / thinning] {
            let behind = two_colours(background, pivot, *offsets);
            let (change, full) = (two_colours(picture, pivot, *offsets) - behind, *sprite - behind);
            shared += change.dot(full);
            seen += change.dot(change);
            solid += full.dot(full);
        }
        for offsets in &self.rim[..self.rim.len() / thinning] {
            let change =
                two_colours(picture, pivot, *offsets) - two_colours(background, pivot, *offsets);
            around += change.dot(change);
        }
        let [shared, around] = [shared, around].map(|sums| sums.reduce_add() as f32);
        let [seen, solid] = [seen, solid].map(|sums| sums.reduce_add() as f32 + 1.0);
        let spill = around / seen * self.body.len() as f32 / self.rim.len() as f32;
        Match {
            anchor,
            fit: shared / ((seen + around) * solid).sqrt(),
            opacity: shared / solid,
            spill,
        }
    }

    /// The best place among those where enough of the sprite's pixels have changed.
    pub fn find(
        &self,
        picture: &RgbImage,
        background: &RgbImage,
        changes: &Changes,
    ) -> Option<Match> {
        let (mask, [body, rim]): (&[u8], _) = (&changes.mask, &self.probes);
        let agreement = |&point: &Point| {
            let from = linear(whole(point / STEP as f32), changes.mask.width());
            let changed = |probes: &[i32]| {
                let on = probes.iter().filter_map(|by| mask.get(from.wrapping_add(*by) as usize));
                on.fold(0, |count: u8, on| count.wrapping_add(*on))
            };
            let on = changed(body);
            (on >= PROBES as u8 / 4)
                .then(|| (on + rim.len() as u8 - changed(rim), point - self.pivot))
        };
        let mut places: Vec<(u8, Point)> =
            (changes.probes().iter()).filter_map(agreement).collect();
        places.sort_by_key(|(agreement, _)| std::cmp::Reverse(*agreement));

        let glance = |&(_, anchor): &(u8, Point)| self.sampled(picture, background, anchor, 4);
        let glanced = places.iter().take(MAX_PLACES).map(glance);
        let mut glanced: Vec<(f32, Point)> = glanced.map(|m| (m.merit(), m.anchor)).collect();
        glanced.sort_by(|a, b| b.0.total_cmp(&a.0));
        let rough = self.best_of(
            picture,
            background,
            glanced.iter().take(FINALISTS).map(|(_, anchor)| *anchor),
        )?;
        self.find_near(picture, background, rough.anchor)
    }

    /// The best place within about two pixels of `anchor`.
    pub fn find_near(
        &self,
        picture: &RgbImage,
        background: &RgbImage,
        anchor: Point,
    ) -> Option<Match> {
        let cross = |centre: Point| {
            [Point::zeros(), Point::x(), -Point::x(), Point::y(), -Point::y()]
                .map(|step| centre + step)
        };
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)]
            .map(|(x, y)| anchor + Point::new(x, y));
        let rough = self.best_of(picture, background, corners.into_iter().chain([anchor]))?;
        let better = self.best_of(picture, background, cross(rough.anchor).into_iter())?;
        match better.anchor == rough.anchor {
            true => Some(better),
            false => self.best_of(picture, background, cross(better.anchor).into_iter()),
        }
    }

    fn best_of(
        &self,
        picture: &RgbImage,
        background: &RgbImage,
        anchors: impl Iterator<Item = Point>,
    ) -> Option<Match> {
        anchors
            .map(|anchor| self.match_at(picture, background, anchor))
            .max_by(|a, b| a.merit().total_cmp(&b.merit()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{Rect, colour_gap, size_of};
    use image::Rgb;

    #[test]
    fn a_faded_sprite_is_found_with_its_opacity() {
        let background = RgbImage::from_fn(200, 200, |x, y| Rgb([x as u8, 40, (y % 50) as u8]));
        let drawn = |corner: Point, opacity: f32| {
            let (mut picture, mut pixels) = (background.clone(), Vec::new());
            for (x, y) in Rect::new(0.0, 0.0, 20.0, 30.0).moved(corner).pixels(size_of(&picture)) {
                let sprite = if y as f32 - corner.y < 12.0 { 255.0 } else { 170.0 };
                for value in &mut picture.get_pixel_mut(x, y).0 {
                    *value = (f32::from(*value) * (1.0 - opacity) + sprite * opacity) as u8;
                }
                pixels.push(Point::new(x as f32, y as f32).add_scalar(0.5));
            }
            (picture, pixels)
        };
        let (here, there) = (Point::new(20.0, 20.0), Point::new(131.0, 97.0));
        let (solid, pixels) = drawn(here, 1.0);
        let faded = drawn(there, 0.3).0;
        let gap = |x, y| colour_gap(faded[(2 * x, 2 * y)].0, background[(2 * x, 2 * y)].0);
        let changes =
            Changes::above(image::GrayImage::from_fn(100, 100, |x, y| [gap(x, y)].into()), 22);
        let template = Template::cut(&solid, &pixels, here).unwrap();
        let found = template.find(&faded, &background, &changes).unwrap();
        assert!((found.anchor - there).norm() <= 1.5, "{found:?}");
        assert!(found.fit > 0.95 && (found.opacity - 0.3).abs() < 0.05, "{found:?}");
    }
}
