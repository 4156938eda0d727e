//! The ways to read a track. Frames are sparse, so there may be several.

use super::{SAME_PLACE, Shown, Track, Trajectory, drag::Drag, route, shape};
use crate::{
    config,
    frame::{Point, Rect, direction, distance_to_segment, mean, path_length},
    indicator::Kind,
};

/// Frames this close, in seconds, are nearly always from one loop of a hint.
const SOON_S: f32 = 0.45;

pub struct Reader<'a> {
    /// Seconds, if every frame has a time.
    pub times: Option<&'a [f32]>,
    pub config: &'a config::Trajectory,
    pub screen: Rect,
}

impl Reader<'_> {
    pub fn read(&self, track: &Track) -> Vec<Trajectory> {
        let tips: Vec<Point> = track.tips().collect();
        let Some((a, b)) = shape::ends(&tips) else { return Vec::new() };
        let (pointer, travel) = (track.portrait.sighting, (b - a).norm());
        let is_short = travel < self.config.min_travel * self.screen.extent().min();
        let mut readings = if travel > SAME_PLACE { self.drags(track, &tips) } else { Vec::new() };
        let in_sight = tips.len() as f32 / track.sightings.len() as f32;
        if !matches!(track.kind(), Kind::Hand | Kind::Tool) {
            readings.retain(|_| !is_short);
        } else if is_short
            || readings.is_empty()
            // A hand that presses stays in sight and moves along its finger, if at all.
            || in_sight >= 0.9 && direction(b - a).dot(&pointer.heading).abs() > 0.85 && travel < 0.7 * pointer.size()
        {
            let deepest = if (b - a).dot(&pointer.heading) > 0.0 { b } else { a };
            readings.iter_mut().for_each(|(_, weight)| *weight *= 0.65);
            readings.push((Shown::Press(deepest), 0.6 + 0.4 * in_sight));
            readings.push((Shown::Glimpse(deepest), (1.3 - 0.8 * in_sight).min(1.0)));
        } else {
            readings.extend(presses_in_turn(&tips, [a, b], pointer.size(), in_sight));
            // Two or three places on no line may be of different drags.
            let surest = readings.iter().map(|(_, weight)| *weight).fold(0.0, f32::max);
            let doubt = if route::places(&tips).len() <= 2 { 0.5 } else { 1.4 * (1.0 - surest) };
            readings.extend(mean(tips).map(|place| (Shown::Glimpse(place), doubt.min(0.8 * surest))));
        }
        let reading = |(shown, weight): (Shown, f32)| Trajectory { shown, belief: track.belief * weight, pointer };
        readings.into_iter().filter(|(_, weight)| *weight > 0.1).map(reading).collect()
    }

    /// A line through all the tips, or else a curve, and lines that leave some out: a hand also
    /// flies in and away, and may show a different drag on each loop.
    fn drags(&self, track: &Track, tips: &[Point]) -> Vec<(Shown, f32)> {
        let line = |kept: &[bool], weight: f32| Some((Drag::straight(self, track, kept)?.shown, weight));
        let worth_of = |&tip: &Point| 1.0 / (shape::count_near(tips, tip, SAME_PLACE) as f32).sqrt();
        let mut worth: Vec<f32> = tips.iter().map(worth_of).collect();
        let total: f32 = worth.iter().sum();
        let mut readings = Vec::new();
        for _ in 0..2 {
            let on_line = shape::best_line(tips, &worth, SAME_PLACE);
            let explained = worth.iter_mut().zip(&on_line).filter(|(_, on)| **on);
            let explained: f32 = explained.map(|(worth, _)| std::mem::take(worth)).sum();
            let share = explained / total;
            // Scenery wanders, so only a hand may stray far from its line.
            let weight = if track.kind() == Kind::Hand { share.sqrt() } else { share * share };
            // Any two places are on a line.
            let weight = weight * if on_line.contains(&false) && explained < 3.0 { 0.7 } else { 1.0 };
            readings.extend(line(&on_line, weight));
            if readings.len() == 1 {
                readings.extend(cut_at_stop(tips, &on_line).and_then(|kept| line(&kept, 0.5 * weight)));
            }
            if !on_line.contains(&false) {
                return readings;
            }
        }
        readings.extend(self.longest_showing(track).and_then(|kept| line(&kept, 0.7)));
        readings.extend(self.curves(track, tips));
        readings
    }

    fn curves(&self, track: &Track, tips: &[Point]) -> Vec<(Shown, f32)> {
        let places = route::places(tips);
        let drags: Vec<(Drag, f32)> = (route::routes(&places, 3).iter())
            .filter_map(|route| Some((Drag::along(self, track, &vec![true; tips.len()], route)?, self.grace(route, &places))))
            .collect();
        let best = drags.iter().map(|(drag, _)| drag.evidence).fold(f32::MIN, f32::max);
        let weighed = |((drag, grace), rank): ((Drag, f32), i32)| {
            (drag.shown, grace * 0.85f32.powi(rank) * ((drag.evidence - best) / 5.0).exp())
        };
        drags.into_iter().zip(0..).map(weighed).collect()
    }

    /// How much a route looks drawn on purpose, and not like a line with a way in or out.
    fn grace(&self, route: &[Point], places: &[(Point, usize)]) -> f32 {
        let outline = shape::simplified(route, SAME_PLACE + 0.01 * path_length(route));
        let turns: Vec<f32> = route::turns(&outline).collect();
        let (first, last) = (route[0], route[route.len() - 1]);
        if route.iter().all(|&place| distance_to_segment(place, first, last) < 3.0 * SAME_PLACE) {
            return 0.95;
        }
        let waits_at = |place: &Point| places.iter().any(|(known, count)| known == place && *count > 1);
        let is_at_edge = |place: &Point| !self.screen.grown(-10.0).contains(*place);
        let corners = outline[1..].iter().zip(&turns);
        let pauses = corners.filter(|(place, turn)| turn.abs() > 0.5 && waits_at(place)).count();
        let zigzags = turns.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count().saturating_sub(1);
        let hairpins = turns.iter().filter(|turn| turn.abs() > 1.9).count();
        let flaws = pauses + zigzags + hairpins + [first, last].iter().filter(|end| is_at_edge(end)).count();
        let support = match [first, last].iter().filter(|end| waits_at(end)).count() {
            2 => 1.0,
            1 => 0.9,
            _ => 0.85,
        };
        support * if places.len() > 3 { 1.0 } else { 0.8 } * 0.72f32.powi(flaws as i32)
    }

    pub(super) fn is_soon_after(&self, frame: usize) -> bool {
        self.times.is_some_and(|times| times[frame] - times[frame - 1] <= SOON_S)
    }

    /// Marks the tips of the longest run of close frames, if the pointer was seen in others too.
    fn longest_showing(&self, track: &Track) -> Option<Vec<bool>> {
        let seen: Vec<usize> =
            (0..track.sightings.len()).filter(|&n| track.sightings[n].is_some()).collect();
        let runs = seen.chunk_by(|&a, &b| b == a + 1 && self.is_soon_after(b));
        let longest =
            runs.max_by_key(|run| run.len()).filter(|run| (4..seen.len()).contains(&run.len()))?;
        Some(seen.iter().map(|frame| longest.contains(frame)).collect())
    }
}

/// A hand that is always in sight, and mostly at the two ends, may be offering two buttons.
fn presses_in_turn(tips: &[Point], ends: [Point; 2], size: f32, in_sight: f32) -> Vec<(Shown, f32)> {
    let radius = (0.25 * size).min(0.3 * (ends[1] - ends[0]).norm());
    let at_ends = ends.map(|end| shape::count_near(tips, end, radius) as f32 / tips.len() as f32);
    let weight = (0.3 + 0.4 * in_sight.powi(3)) * (at_ends[0] + at_ends[1]).sqrt();
    let press = |(end, share): (Point, f32)| {
        let place = mean(tips.iter().copied().filter(|tip| (tip - end).norm() <= radius))?;
        Some((Shown::Press(place), weight * (0.6 + 0.6 * share).min(1.0)))
    };
    ends.into_iter().zip(at_ends).filter_map(press).collect()
}

/// Where a hand waits part of the way along its line, the drag may begin or end there. Keeps the
/// tips on the longer side of that place.
fn cut_at_stop(tips: &[Point], on_line: &[bool]) -> Option<Vec<bool>> {
    let line: Vec<Point> =
        tips.iter().zip(on_line).filter(|(_, on)| **on).map(|(tip, _)| *tip).collect();
    let (a, b) = shape::ends(&line)?;
    let is_a_stop = |place: &Point| shape::count_near(&line, *place, SAME_PLACE / 2.0) > 1;
    let stop = route::places(&line).first().map(|(place, _)| *place).filter(is_a_stop)?;
    let (near, far) = if (a - stop).norm() < (b - stop).norm() { (a, b) } else { (b, a) };
    let is_kept =
        |(tip, on): (&Point, &bool)| *on && (tip - stop).dot(&direction(far - stop)) > -SAME_PLACE;
    ((near - stop).norm() > 3.0 * SAME_PLACE)
        .then(|| tips.iter().zip(on_line).map(is_kept).collect())
}
