//! The geometry of a set of tips, whatever their order.

use crate::frame::{Point, direction, distance_to_segment, mean};

/// The two points farthest apart.
pub fn ends(points: &[Point]) -> Option<(Point, Point)> {
    let pairs = points.iter().flat_map(|&a| points.iter().map(move |&b| (a, b)));
    pairs.max_by(|p, q| (p.0 - p.1).norm().total_cmp(&(q.0 - q.1).norm()))
}

/// Which points lie on the segment that passes through the most `worth`.
pub fn best_line(points: &[Point], worth: &[f32], tolerance: f32) -> Vec<bool> {
    let on = |a: Point, b: Point| {
        let slack = tolerance + 0.02 * (b - a).norm();
        points.iter().map(move |&p| distance_to_segment(p, a, b) <= slack)
    };
    let value = |(a, b): (Point, Point)| {
        let passed: f32 = on(a, b).zip(worth).filter(|(on, _)| *on).map(|(_, worth)| worth).sum();
        (passed + 1e-4 * (b - a).norm(), a, b)
    };
    let pairs =
        points.iter().enumerate().flat_map(|(n, &a)| points[n..].iter().map(move |&b| (a, b)));
    let best = pairs.map(value).max_by(|p, q| p.0.total_cmp(&q.0));
    best.map(|(_, a, b)| on(a, b).collect()).unwrap_or_default()
}

pub fn count_near(points: &[Point], place: Point, radius: f32) -> usize {
    points.iter().filter(|&point| (point - place).norm() <= radius).count()
}

/// The places where the pointer was seen at least twice, with their counts, the most seen first.
pub fn stops(points: &[Point], radius: f32) -> Vec<(Point, usize)> {
    let (mut left, mut stops) = (points.to_vec(), Vec::new());
    loop {
        let near =
            |centre: Point| left.iter().copied().filter(move |p| (p - centre).norm() <= radius);
        let fullest = left.iter().map(|&p| (p, near(p).count())).max_by_key(|(_, count)| *count);
        let Some((centre, count @ 2..)) = fullest else { return stops };
        stops.extend(mean(near(centre)).map(|place| (place, count)));
        left.retain(|p| (p - centre).norm() > radius);
    }
}

/// Drops the waypoints that bend a path by less than `tolerance` (Douglas and Peucker).
pub fn simplified(path: &[Point], tolerance: f32) -> Vec<Point> {
    let &[first, .., last] = path else { return path.to_vec() };
    let offsets = path.iter().map(|&p| distance_to_segment(p, first, last)).enumerate();
    match offsets.max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((corner, offset)) if offset > tolerance => {
            let mut kept = simplified(&path[..=corner], tolerance);
            kept.extend(&simplified(&path[corner..], tolerance)[1..]);
            kept
        }
        _ => vec![first, last],
    }
}

/// Whether a path turns as a drawn one does, and does not zigzag between unrelated sightings.
pub fn is_deliberate(path: &[Point]) -> bool {
    let turns: Vec<f32> = turns(path).collect();
    let reversals = turns.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count();
    reversals <= 1 && turns.iter().all(|turn| turn.abs() < 1.9)
}

/// Whether it keeps turning gently one way. A lone corner is more often where the hand leaves.
pub fn is_arc(path: &[Point]) -> bool {
    let bends = |way: f32| turns(path).all(|turn| (0.0..1.2).contains(&(turn * way)));
    path.len() >= 4 && (bends(1.0) || bends(-1.0))
}

/// In radians, at each waypoint.
fn turns(path: &[Point]) -> impl Iterator<Item = f32> + '_ {
    let legs = path.windows(3).map(|p| (direction(p[1] - p[0]), direction(p[2] - p[1])));
    legs.map(|(a, b)| a.perp(&b).atan2(a.dot(&b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(list: &[(i32, i32)]) -> Vec<Point> {
        list.iter().map(|&(x, y)| Point::new(x as f32, y as f32)).collect()
    }

    #[test]
    fn a_stray_sighting_is_off_the_line() {
        let seen = points(&[(0, 0), (50, 1), (90, 200), (100, 0), (20, -1)]);
        assert_eq!(best_line(&seen, &[1.0; 5], 3.0), [true, true, false, true, true]);
    }

    #[test]
    fn only_a_corner_survives_simplifying() {
        let path = points(&[(0, 0), (50, 1), (100, 0), (101, 40), (100, 90)]);
        assert_eq!(simplified(&path, 4.0), points(&[(0, 0), (100, 0), (100, 90)]));
        assert!(is_deliberate(&simplified(&path, 4.0)));
        assert!(!is_deliberate(&points(&[(0, 0), (20, 90), (40, 0), (60, 90)])));
    }
}
