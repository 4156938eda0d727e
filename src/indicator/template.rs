//! Finding a known sprite again, however faded it is.
//!
//! A sprite at opacity `a` turns a background pixel `b` into `b + a (sprite - b)`. So at its true
//! place, the frame's change is proportional to the change that the solid sprite would make.

use super::motion::Changes;
use crate::frame::{Point, Rect, colour_at, mean};
use image::RgbImage;
use nalgebra::Vector3;

const BODY_SAMPLES: usize = 96;
const RIM_SAMPLES: usize = 24;
const PROBES: usize = 12;
/// These bound the search on a screen where everything moves.
const MAX_PLACES: usize = 160;
const MAX_PROBED: usize = 900;
const FINALISTS: usize = 8;

#[derive(Clone)]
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
    /// How much its surroundings changed, against the sprite itself. Near 1, it is only a part of
    /// something larger.
    pub spill: f32,
}

impl Match {
    fn merit(&self) -> f32 {
        self.fit - 0.2 * self.spill.min(1.0)
    }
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
        // Pixels come row by row, and only the ends of each row can be outermost.
        let rows = pixels.chunk_by(|a, b| a.y == b.y);
        let outermost: Vec<Point> = rows.flat_map(|row| [row[0], row[row.len() - 1]]).collect();
        let rim = (0..RIM_SAMPLES).filter_map(|n| {
            let (sin, cos) = (n as f32 * std::f32::consts::TAU / RIM_SAMPLES as f32).sin_cos();
            let outward = Point::new(cos, sin);
            let farthest =
                outermost.iter().max_by(|a, b| a.dot(&outward).total_cmp(&b.dot(&outward)));
            Some(farthest? + outward * 5.0 - anchor)
        });
        Some(Self {
            body: spread(pixels, BODY_SAMPLES).map(|&p| (p - anchor, colour(picture, p))).collect(),
            rim: rim.collect(),
            centre: centre - anchor,
        })
    }

    /// The solid sprite, if it was cut at `anchor` while it had that opacity over `background`.
    pub fn made_solid(&self, background: &RgbImage, anchor: Point, opacity: f32) -> Self {
        let solid = |&(offset, seen): &(Point, Vector3<f32>)| {
            let behind = colour(background, anchor + offset);
            (offset, (behind + (seen - behind) / opacity).map(|value| value.clamp(0.0, 255.0)))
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
        let (mut shared, mut seen, mut solid) = (0.0, 1.0, 1.0);
        for (offset, sprite) in &self.body[..self.body.len() / thinning] {
            let behind = colour(background, anchor + offset);
            let (change, full) = (colour(picture, anchor + offset) - behind, sprite - behind);
            shared += change.dot(&full);
            seen += change.norm_squared();
            solid += full.norm_squared();
        }
        let rim = self.rim.iter().step_by(thinning).map(|offset| anchor + offset);
        let around: f32 =
            rim.map(|at| (colour(picture, at) - colour(background, at)).norm_squared()).sum();
        let spill = around / seen * self.body.len() as f32 / RIM_SAMPLES as f32;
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
        apart_from: Option<Rect>,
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
        let points = changes.points();
        let mut places: Vec<(usize, Point)> = (points.iter())
            .filter(|point| (point.x as u32 + point.y as u32).is_multiple_of(4))
            .step_by(1 + points.len() / (2 * MAX_PROBED))
            .filter(|point| apart_from.is_none_or(|known| !known.contains(**point)))
            .map(|point| (hits(point - pivot), point - pivot))
            .filter(|((on, _), _)| *on * 4 >= PROBES)
            .map(|((on, off), anchor)| (on + off, anchor))
            .collect();
        places.sort_by_key(|(agreement, _)| std::cmp::Reverse(*agreement));

        let glance = |&(_, anchor): &(usize, Point)| self.sampled(picture, background, anchor, 4);
        let mut glanced: Vec<Match> = places.iter().take(MAX_PLACES).map(glance).collect();
        glanced.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
        let rough =
            self.best_of(picture, background, glanced.iter().take(FINALISTS).map(|m| m.anchor))?;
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
    use crate::frame::size_of;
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
        let changes = Changes::above(crate::indicator::motion::gaps(&faded, &background), 22);
        let template = Template::cut(&solid, &pixels, here).unwrap();
        let found = template.find(&faded, &background, &changes, None).unwrap();
        assert!((found.anchor - there).norm() <= 1.5, "{found:?}");
        assert!(found.fit > 0.95 && (found.opacity - 0.3).abs() < 0.05, "{found:?}");
    }
}
