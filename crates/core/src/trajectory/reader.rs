//! The ways to read a track. Frames are sparse, so there may be several.

use super::{
    Reader, SAME_PLACE, Shown, Track,
    drag::Drag,
    presses::presses,
    route,
    shape::{self, marked},
    stops::{between_stops, cut_at_stops},
};
use crate::{
    evidence::{Evidence, Feature::*},
    frame::{Point, distance_to_path, path_length},
    indicator::Kind,
};

/// Frames this close, in seconds, are nearly always from one loop of a hint.
const SOON_S: f32 = 0.45;

impl Reader<'_> {
    /// `lit_route` is a path on the screen that the track keeps to.
    pub fn read(&self, track: &Track, lit_route: Option<Vec<Point>>) -> Vec<(Shown, Evidence)> {
        let (tips, pointer): (Vec<Point>, _) =
            (track.tips().collect(), track.pointer_crop.sighting);
        let (a, b) = shape::ends(&tips).unwrap_or_default();
        // An arrow bobs along itself, and then it is the arrow that shows the way.
        let bobbing = if pointer.kind == Kind::Arrow { 0.7 * pointer.size() } else { SAME_PLACE };
        let least_travel = (self.config.min_travel * self.screen.extent().min()).max(bobbing);
        let mut drags =
            if (b - a).norm() >= least_travel { self.drags(track, &tips) } else { Vec::new() };
        let on_route = lit_route.and_then(|route| Drag::on_route(self, track, &route));
        drags.extend(on_route.map(|drag| (drag, Evidence::of(LitRoute, 1.0))));
        let reading = |(drag, evidence): (Drag, Evidence)| {
            let measured = self.measure(drag.shown.path(), &tips);
            (drag.shown, evidence.and(Looped, drag.evidence.clamp(-4.0, 6.0) / 2.0) + measured)
        };
        let mut readings: Vec<_> = drags.into_iter().map(reading).collect();
        // A jab is a loop as much as a drag is.
        let looped = readings.iter().map(|(_, drag)| drag.get(Looped)).fold(0.0, f32::max);
        let presses = presses(&pointer, &tips, track.sightings.len()).into_iter();
        readings.extend(presses.map(|(shown, evidence)| {
            let is_a_press = matches!(shown, Shown::Press(_));
            (shown, evidence.and(Looped, if is_a_press { looped } else { 0.0 }))
        }));
        readings
    }

    /// How well a path accounts for the tips.
    fn measure(&self, path: &[Point], tips: &[Point]) -> Evidence {
        let ends = [path[0], path[path.len() - 1]];
        let is_on =
            tips.iter().map(|&tip| f32::from(distance_to_path(tip, path) < 2.5 * SAME_PLACE));
        let worth = worth(tips);
        let explained = is_on.zip(&worth).map(|(on, worth)| on * worth).sum::<f32>();
        // There a hand is on its way in or out.
        let inside = self.screen.grown(-0.04 * self.screen.extent().min());
        Evidence::of(Explained, 2.0 * (explained / worth.iter().sum::<f32>()).max(0.1).ln())
            .and(Flaws, ends.iter().filter(|end| !inside.contains(**end)).count() as f32)
    }

    /// A line through all the tips, or else a curve, and lines that leave some out: a hand also
    /// flies in and away, and may show a different drag on each loop.
    fn drags(&self, track: &Track, tips: &[Point]) -> Vec<(Drag, Evidence)> {
        let first = shape::best_line(tips, &worth(tips), SAME_PLACE);
        let is_one_line = !first.contains(&false);
        let mut lines = vec![Some(first.clone()), cut_at_stops(tips, &first)];
        if !is_one_line {
            let rest =
                worth(tips).into_iter().zip(&first).map(|(worth, on)| worth * f32::from(!on));
            let second = shape::best_line(tips, &rest.collect::<Vec<_>>(), SAME_PLACE);
            lines.extend([Some(second), between_stops(tips), self.longest_showing(track)]);
        }
        let lines: Vec<Vec<bool>> = lines.into_iter().flatten().collect();
        let distinct = lines.iter().enumerate().filter(|(n, kept)| !lines[..*n].contains(kept));
        let line = |(_, kept): (usize, &Vec<bool>)| {
            let is_bare = !shape::has_middle(&marked(tips, kept)) && !is_one_line;
            Some((Drag::straight(self, track, kept)?, Evidence::of(Flaws, is_bare)))
        };
        let mut drags: Vec<_> = distinct.filter_map(line).collect();
        if !is_one_line {
            drags.extend(self.curves(track, tips));
        }
        drags
    }

    fn curves(&self, track: &Track, tips: &[Point]) -> Vec<(Drag, Evidence)> {
        // One doubtful sighting would put a spike in the path.
        let least = 0.55 * track.pointer_crop.sighting.score;
        let kept: Vec<bool> = track.sightings.iter().flatten().map(|s| s.score >= least).collect();
        let places = route::places(&marked(tips, &kept));
        let curve = |route: &Vec<Point>| {
            let evidence = Evidence::of(Curve, 1.0).and(Flaws, flaws(route, &places) as f32);
            Some((Drag::along(self, track, &kept, route)?, evidence))
        };
        route::routes(&places, 2).iter().filter_map(curve).collect()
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

/// Tips at one place say less than tips at several.
fn worth(tips: &[Point]) -> Vec<f32> {
    tips.iter().map(|&tip| 1.0 / (shape::count_near(tips, tip, SAME_PLACE) as f32).sqrt()).collect()
}

/// What makes a route look like a line with a way in or out, and not drawn on purpose.
fn flaws(route: &[Point], places: &[(Point, usize)]) -> usize {
    let outline = shape::simplified(route, 1.3 * SAME_PLACE + 0.01 * path_length(route));
    let turns: Vec<f32> = route::turns(&outline).collect();
    let waits_at = |place: &Point| places.iter().any(|(known, count)| known == place && *count > 1);
    let corners = outline.iter().skip(1).zip(&turns);
    let pauses = corners.filter(|(place, turn)| turn.abs() > 1.0 && waits_at(place)).count();
    let zigzags = turns.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count().saturating_sub(1);
    let hairpins = turns.iter().filter(|turn| turn.abs() > 1.9).count();
    let longest = route.windows(2).map(|leg| (leg[1] - leg[0]).norm()).fold(0.0, f32::max);
    let leaps = longest > path_length(route) * (0.25 + 1.5 / places.len() as f32);
    usize::from(leaps) + usize::from(places.len() <= 3) + pauses + zigzags + hairpins
}
