//! Places where a hand waits are the ends of its drag more often than its way in or out.

use super::{
    SAME_PLACE, route,
    shape::{self, marked},
};
use crate::frame::{Point, distance_to_segment};

/// Where a hand waits part of the way along its line, the drag may begin or end there. Keeps the
/// tips between two such places, or on the longer side of one.
pub fn cut_at_stops(tips: &[Point], on_line: &[bool]) -> Option<Vec<bool>> {
    let line = marked(tips, on_line);
    let (a, b) = shape::ends(&line)?;
    let is_a_stop = |place: &Point| shape::count_near(&line, *place, 0.6 * SAME_PLACE) > 1;
    let stops: Vec<Point> =
        route::places(&line).into_iter().map(|(place, _)| place).filter(is_a_stop).collect();
    let (first, last) = match shape::ends(&stops)? {
        (first, last) if (last - first).norm() > 5.0 * SAME_PLACE => (first, last),
        (stop, _) => (stop, if (a - stop).norm() < (b - stop).norm() { b } else { a }),
    };
    let is_kept = |(tip, on): (&Point, &bool)| {
        *on && distance_to_segment(*tip, first, last) < 2.0 * SAME_PLACE
    };
    let cuts_much = (b - a).norm() - (last - first).norm() > 3.0 * SAME_PLACE;
    cuts_much.then(|| tips.iter().zip(on_line).map(is_kept).collect())
}

/// Marks the tips from one place where a hand waits to another, unless it takes a bent way between
/// them. The rest are then its way in and out.
pub fn between_stops(tips: &[Point]) -> Option<Vec<bool>> {
    let places = route::places(tips);
    let &[(a, _), (b, 2..), ..] = &places[..] else { return None };
    let route = route::routes(&places, 1).pop()?;
    let [at_a, at_b] = [a, b].map(|stop| route.iter().position(|place| *place == stop));
    let is_kept = |tip: &Point| distance_to_segment(*tip, a, b) < 1.5 * SAME_PLACE;
    let is_straight = route[at_a?.min(at_b?)..at_a?.max(at_b?)].iter().all(is_kept);
    (is_straight && (b - a).norm() > 5.0 * SAME_PLACE).then(|| tips.iter().map(is_kept).collect())
}
