//! The active point: where a pointer touches the screen.

use super::{Kind, Sighting};
use crate::{
    config::ActivePoint,
    frame::{Point, mean},
};

const UP: Point = Point::new(0.0, -1.0);

pub fn active_point(sighting: &Sighting, mask: &[Point], rule: ActivePoint) -> Point {
    let point = match (rule, sighting.kind) {
        (ActivePoint::MaskTop, _) => extremity(mask, UP, sighting),
        (_, Kind::Mover) if is_symmetric(sighting, mask) => Some(sighting.bounds.centre()),
        (_, Kind::Mover) => extremity(mask, UP, sighting),
        _ => {
            // Only the mask near the keypoint has a say: SAM may have taken in a ghost or a ripple.
            let is_near = |pixel: &Point| (pixel - sighting.tip).norm() < 0.15 * sighting.size();
            let near: Vec<Point> = mask.iter().copied().filter(is_near).collect();
            extremity(&near, sighting.heading, sighting).map(|end| (end + sighting.tip) / 2.0)
        }
    };
    point.unwrap_or(sighting.tip)
}

/// From a pointer's `active` point to where else it may act. A hand may push a ring or a piece
/// ahead of its finger.
pub fn other_points(sighting: &Sighting, mask: &[Point], active: Point) -> Vec<Point> {
    let centre = sighting.bounds.centre();
    let places = match sighting.kind {
        Kind::Arrow => vec![centre],
        Kind::Hand | Kind::Tool => vec![active + sighting.heading * 0.3 * sighting.size()],
        // Either end of a long thing may be its point.
        Kind::Mover => {
            let farthest = |from: Point| {
                mask.iter().copied().max_by(|a, b| (a - from).norm().total_cmp(&(b - from).norm()))
            };
            let ends = farthest(centre).into_iter().flat_map(|end| [Some(end), farthest(end)]);
            ends.flatten().chain([centre]).collect()
        }
    };
    places.into_iter().map(|place| place - active).filter(|shift| shift.norm() > 8.0).collect()
}

/// The middle of the mask's last few rows in a direction.
fn extremity(mask: &[Point], towards: Point, sighting: &Sighting) -> Option<Point> {
    let farthest = mask.iter().map(|pixel| pixel.dot(&towards)).max_by(f32::total_cmp)?;
    let depth = (0.08 * sighting.size()).max(2.0);
    mean(mask.iter().copied().filter(|pixel| pixel.dot(&towards) >= farthest - depth))
}

/// A dot, a ring or a ghost of a piece acts at its middle. A finger makes a mask lopsided.
fn is_symmetric(sighting: &Sighting, mask: &[Point]) -> bool {
    mean(mask.iter().copied())
        .is_some_and(|mass| (mass - sighting.bounds.centre()).norm() < 0.05 * sighting.size())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{Rect, Size};

    fn mask(parts: &[Rect]) -> Vec<Point> {
        let pixels = parts.iter().flat_map(|part| part.pixels(Size::new(99, 99)));
        pixels.map(|(x, y)| Point::new(x as f32, y as f32)).collect()
    }

    #[test]
    fn a_hand_that_points_left_acts_at_its_finger_unless_the_paper_says_top() {
        let pixels = mask(&[Rect::new(0.0, 20.0, 30.0, 28.0), Rect::new(30.0, 0.0, 70.0, 50.0)]);
        let hand = Sighting {
            kind: Kind::Hand,
            score: 1.0,
            tip: Point::new(5.0, 26.0),
            bounds: Rect::new(0.0, 0.0, 70.0, 50.0),
            heading: Point::new(-1.0, 0.0),
        };
        let refined = active_point(&hand, &pixels, ActivePoint::Fingertip);
        assert!(refined.x < 4.0 && (23.0..26.0).contains(&refined.y), "{refined}");
        assert!(active_point(&hand, &pixels, ActivePoint::MaskTop).y < 4.0);
    }

    #[test]
    fn a_plain_mover_acts_at_its_middle() {
        let bounds = Rect::new(10.0, 10.0, 50.0, 50.0);
        let zero = Point::zeros();
        let mover = Sighting { kind: Kind::Mover, score: 1.0, tip: zero, bounds, heading: zero };
        assert_eq!(active_point(&mover, &mask(&[bounds]), ActivePoint::Fingertip), bounds.centre());
    }
}
