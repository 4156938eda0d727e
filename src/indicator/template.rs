//! Finding a known sprite again, however faded it is.
//!
//! A sprite at opacity `a` turns a background pixel `b` into `b + a (sprite - b)`. So at its true
//! place, the frame's change is proportional to the change that the solid sprite would make.

use super::motion::Changes;
use crate::frame::{Point, colour_at, mean};
use image::RgbImage;
use nalgebra::Vector3;

const BODY_SAMPLES: usize = 96;
const RIM_SAMPLES: usize = 24;
const PROBES: usize = 12;
/// These bound the search on a screen where everything moves.
const MAX_PLACES: usize = 300;
const BUSY_SHARE: f32 = 0.1;
const FINALISTS: usize = 12;

pub struct Template {
    /// Offsets from the anchor, with the sprite's colour.
    body: Vec<(Point, Vector3<f32>)>,
    /// Offsets just outside the sprite, which it leaves unchanged.
    rim: Vec<Point>,
    centre: Point,
}

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub anchor: Point,
    /// A correlation: 1 is exact.
    pub fit: f32,
    pub opacity: f32,
}

fn colour(picture: &RgbImage, point: Point) -> Vector3<f32> {
    colour_at(picture, point).map(f32::from).into()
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
        let rim = (0..RIM_SAMPLES).filter_map(|n| {
            let (sin, cos) = (n as f32 * std::f32::consts::TAU / RIM_SAMPLES as f32).sin_cos();
            let outward = Point::new(cos, sin);
            let farthest = pixels.iter().max_by(|a, b| a.dot(&outward).total_cmp(&b.dot(&outward)));
            Some(farthest? + outward * 5.0 - anchor)
        });
        Some(Self {
            body: spread(pixels, BODY_SAMPLES).map(|&p| (p - anchor, colour(picture, p))).collect(),
            rim: rim.collect(),
            centre: centre - anchor,
        })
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
        let (mut shared, mut seen, mut solid) = (0.0, 1.0, 1.0);
        for (offset, sprite) in &self.body[..self.body.len() / thinning] {
            let behind = colour(background, anchor + offset);
            let (change, full) = (colour(picture, anchor + offset) - behind, sprite - behind);
            shared += change.dot(&full);
            seen += change.norm_squared();
            solid += full.norm_squared();
        }
        for at in self.rim.iter().step_by(thinning).map(|offset| anchor + offset) {
            seen += (colour(picture, at) - colour(background, at)).norm_squared();
        }
        Match { anchor, fit: shared / (seen * solid).sqrt(), opacity: shared / solid }
    }

    /// The best place among those where enough of the sprite's pixels have changed.
    pub fn find(
        &self,
        picture: &RgbImage,
        background: &RgbImage,
        changes: &Changes,
    ) -> Option<Match> {
        let hits = |anchor: Point| {
            let on =
                self.body.iter().take(PROBES).filter(|(offset, _)| changes.at(anchor + offset));
            let off = self.rim.iter().step_by(4).filter(|&offset| !changes.at(anchor + offset));
            (on.count(), off.count())
        };
        let pivot = self.body.iter().map(|(offset, _)| *offset);
        let pivot =
            pivot.min_by(|a, b| (a - self.centre).norm().total_cmp(&(b - self.centre).norm()))?;
        let mut places: Vec<(usize, Point)> = changes
            .points()
            .filter(|point| (point.x as u32 + point.y as u32).is_multiple_of(4))
            .step_by(1 + (changes.share() / BUSY_SHARE) as usize)
            .map(|point| (hits(point - pivot), point - pivot))
            .filter(|((on, _), _)| *on * 4 >= PROBES)
            .map(|((on, off), anchor)| (on + off, anchor))
            .collect();
        places.sort_by_key(|(agreement, _)| std::cmp::Reverse(*agreement));

        let glance = |&(_, anchor): &(usize, Point)| self.sampled(picture, background, anchor, 4);
        let mut glanced: Vec<Match> = places.iter().take(MAX_PLACES).map(glance).collect();
        glanced.sort_by(|a, b| b.fit.total_cmp(&a.fit));
        let rough =
            self.best_of(picture, background, glanced.iter().take(FINALISTS).map(|m| m.anchor))?;
        self.find_near(picture, background, rough.anchor)
    }

    /// The best place within two pixels of `anchor`.
    pub fn find_near(
        &self,
        picture: &RgbImage,
        background: &RgbImage,
        anchor: Point,
    ) -> Option<Match> {
        let around = (0..25).map(|n| anchor + Point::new((n % 5 - 2) as f32, (n / 5 - 2) as f32));
        self.best_of(picture, background, around)
    }

    fn best_of(
        &self,
        picture: &RgbImage,
        background: &RgbImage,
        anchors: impl Iterator<Item = Point>,
    ) -> Option<Match> {
        anchors
            .map(|anchor| self.match_at(picture, background, anchor))
            .max_by(|a, b| a.fit.total_cmp(&b.fit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{Rect, size_of};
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
        let changes = Changes::between(&faded, &background, 22);
        let template = Template::cut(&solid, &pixels, here).unwrap();
        let found = template.find(&faded, &background, &changes).unwrap();
        assert!((found.anchor - there).norm() <= 1.5, "{found:?}");
        assert!(found.fit > 0.95 && (found.opacity - 0.3).abs() < 0.05, "{found:?}");
    }
}
