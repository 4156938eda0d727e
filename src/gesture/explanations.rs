//! What the game may want, given one reading of its hint. Weights add up to about 1.

use super::{
    Candidate, USUAL_REACH, Wanted,
    ends::{End, Sighted},
    things::Thing,
    widget,
};
use crate::{
    config,
    frame::{Point, Rect, bell, direction, path_length},
    indicator::Sighting,
};

/// The game takes any stroke that goes the hint's way.
const ONLY_THE_WAY: f32 = 0.16;
/// The whole hint is drawn beside the things that it means.
const DRAWN_BESIDE: f32 = 0.08;
/// Of drags up the screen, the piece rides above the finger.
const LIFTED: f32 = 0.14;
/// Of the best widget pair if it fits exactly, for a track longer and shorter than T_traj.
const WIDGET_PAIR: [f32; 2] = [0.6, 0.12];

pub struct Stage<'a> {
    pub config: &'a config::Gestures,
    pub widgets: &'a [Rect],
    pub things: &'a [Thing],
    pub screen: Rect,
}

impl Stage<'_> {
    fn side(&self) -> f32 {
        self.screen.extent().min()
    }

    /// Whether the paper would put widget pairs first.
    pub fn is_long(&self, path: &[Point]) -> bool {
        let span = path[path.len() - 1] - path[0];
        span.component_div(&self.screen.extent()).norm() >= self.config.t_traj
    }

    pub fn drags(&self, path: &[Point], unseen: [f32; 2], pointer: &Sighting) -> Vec<Candidate> {
        let mut all = self.widget_pairs(path);
        if self.config.direct {
            let copies = self.copies(path, unseen);
            all.extend(copies.iter().flat_map(|copy| self.lifted(copy)));
            all.extend(copies);
            all.extend(self.drawn_beside(path, pointer));
            all.extend(self.ways(path));
        }
        let total: f32 = all.iter().map(|candidate| candidate.weight).sum();
        let share = |candidate: Candidate| candidate.weighing(1.0 / total.max(1e-6));
        all.into_iter().map(share).collect()
    }

    /// The pointer's path, with each likely start and each likely end.
    fn copies(&self, path: &[Point], unseen: [f32; 2]) -> Vec<Candidate> {
        let (last, side) = (path.len() - 1, self.side());
        let ends = |end: usize, inner: usize, unseen: f32, pull: f32| {
            let leg = path[end] - path[inner];
            let wobble = (3.0 / leg.norm().max(1.0)).min(0.4) + if last > 1 { 0.3 } else { 0.03 };
            let sighted = Sighted { place: path[end], onward: direction(leg), unseen, wobble };
            let mut ends = sighted.ends(self.things, pull, side);
            ends.retain(|end| self.screen.grown(2.0).contains(end.place));
            ends
        };
        // A drag begins on a thing more often than it ends on one.
        let (starts, ends) = (ends(0, 1, unseen[0], 1.0), ends(last, last - 1, unseen[1], 0.6));
        let way = direction(path[last] - path[0]);
        let joined = |start: &End, end: &End| {
            let source = ["snapped", "extended", "direct"]
                .into_iter()
                .find(|source| [start.source, end.source].contains(source))?;
            // No game asks for a drag that ends on the thing that it began on.
            let span = (end.place - start.place).dot(&way);
            let is_far = if last > 1 { 1.0 } else { 1.0 - bell(span.max(0.0).powi(2) / (0.08 * side), 0.08 * side) };
            let weight = start.weight * end.weight * is_far;
            let candidate = Candidate::between(path, [start.place, end.place], weight, source, side);
            Some(Candidate { wanted: Wanted::Places([start.reach, end.reach]), ..candidate })
        };
        let mut copies: Vec<Candidate> =
            starts.iter().flat_map(|start| ends.iter().filter_map(|end| joined(start, end))).collect();
        let total: f32 = copies.iter().map(|copy| copy.weight).sum();
        copies.iter_mut().for_each(|copy| copy.weight /= total.max(1e-6));
        copies.retain(|copy| copy.weight > 0.001);
        copies
    }

    /// Block puzzles hold the piece above the finger, so a drag up to a board must end lower.
    fn lifted(&self, copy: &Candidate) -> Option<Candidate> {
        let (lift, mut lower) = (self.config.piece_lift * self.side(), copy.clone());
        let rise = copy.path[0].y - copy.path.last()?.y;
        lower.path.last_mut()?.y += lift;
        let is_apt = lift > 0.0 && rise > 1.5 * lift && copy.weight > 0.02;
        is_apt.then(|| Candidate { source: "lifted", ..lower.weighing(LIFTED) })
    }

    /// The path moved whole: onto a thing near its start, or along the pointer.
    fn drawn_beside(&self, path: &[Point], pointer: &Sighting) -> Vec<Candidate> {
        let side = self.side();
        let to_palm = pointer.bounds.centre() - pointer.tip;
        let step = direction(to_palm) * 0.08 * side;
        let mut shifts = vec![(-step, 0.3), (step, 0.2), (to_palm, 0.15)];
        let mut near: Vec<(Point, f32)> = (self.things.iter())
            .map(|thing| (thing.bounds.centre() - path[0], thing.salience))
            .map(|(shift, salience)| (shift, salience * bell(shift.norm(), 0.1 * side)))
            .collect();
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        shifts.extend(near.into_iter().take(3));
        let total: f32 = shifts.iter().map(|(_, weight)| weight).sum();
        let moved = |(shift, weight): (Point, f32)| {
            let path = path.iter().map(|point| point + shift).collect();
            Candidate::new(path, DRAWN_BESIDE * weight / total, "perturbed", side)
        };
        shifts.into_iter().map(moved).collect()
    }

    /// A swaying hand or a slider shows the kind of stroke, and the game may want it elsewhere.
    fn ways(&self, path: &[Point]) -> Vec<Candidate> {
        let (start, side) = (path[0], self.side());
        let way = direction(path[path.len() - 1] - start);
        let stroke = |from: Point, length: f32, start_reach: f32, weight: f32, source| Candidate {
            path: vec![from, from + way * length],
            wanted: Wanted::Way { start_reach: start_reach * side, least_length: 0.7 * length },
            weight: ONLY_THE_WAY * weight,
            source,
        };
        let (long, short) = (path_length(path).max(0.4 * side), 0.13 * side);
        let mut ways = vec![
            stroke(start, short, 0.3, 0.75, "direct"),
            stroke(start, long, 0.3, 0.1, "extended"),
            stroke(self.screen.centre() - way * long / 2.0, long, 0.25, 0.07, "elsewhere"),
        ];
        let from_thing = |(thing, share): (Point, f32)| stroke(thing, 0.3 * side, 0.08, 0.08 * share, "elsewhere");
        ways.extend(self.chief_things(start, 2).into_iter().map(from_thing));
        ways
    }

    fn widget_pairs(&self, path: &[Point]) -> Vec<Candidate> {
        let track = (path[0], path[path.len() - 1]);
        let best = WIDGET_PAIR[usize::from(!self.is_long(path))];
        let count = if self.config.direct { 3 } else { self.config.candidates };
        let pairs = widget::pairs(self.widgets, track, self.config.lambda, count);
        let candidate = |(pair, rank): (widget::Pair, i32)| {
            let weight = best * 0.5f32.powi(rank) * (pair.f / (0.2 * self.side())).exp();
            Candidate::between(path, [pair.from, pair.to], weight.max(1e-6), "widget", self.side())
        };
        pairs.into_iter().zip(0..).map(candidate).collect()
    }

    /// The middles of the things that stand out most around a place but not at it, with their shares.
    fn chief_things(&self, place: Point, count: usize) -> Vec<(Point, f32)> {
        let side = self.side();
        let appeal = |thing: &Thing| {
            let offset = thing.bounds.centre() - place;
            // Counters and menus are at the top and the sides, and pieces wait below their board.
            let is_central = self.screen.grown(-0.1 * side).contains(thing.bounds.centre());
            let prior = if is_central { 1.0 } else { 0.2 } * if offset.y > 0.0 { 1.0 } else { 0.6 };
            let nearness = bell(offset.x, 0.4 * side) * bell(offset.y, 0.8 * side);
            (thing.bounds.centre(), thing.salience.powi(2) * prior * nearness)
        };
        let mut all: Vec<_> = self.things.iter().filter(|t| !t.bounds.grown(8.0).contains(place)).map(appeal).collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut chief: Vec<(Point, f32)> = Vec::new();
        for thing in all {
            let is_new = chief.iter().all(|(known, _)| (known - thing.0).norm() > 0.1 * side);
            chief.extend((is_new && chief.len() < count).then_some(thing));
        }
        let total: f32 = chief.iter().map(|(_, appeal)| appeal).sum();
        chief.into_iter().map(|(place, appeal)| (place, appeal / total.max(1e-6))).collect()
    }

    pub fn taps(&self, place: Point, pointer: &Sighting) -> Vec<Candidate> {
        let side = self.side();
        let sighted = Sighted { place, onward: pointer.heading, unseen: 0.02 * side, wobble: 0.3 };
        let tap = |end: End| Candidate {
            path: vec![end.place],
            wanted: Wanted::Places([end.reach; 2]),
            weight: end.weight,
            source: end.source,
        };
        let ends = sighted.ends(self.things, 1.0, side).into_iter();
        ends.filter(|end| end.weight > 0.02 && self.screen.contains(end.place)).map(tap).collect()
    }

    /// Drags of which only one place was seen: to it, from it, or some way about it.
    pub fn drags_through(&self, place: Point) -> Vec<Candidate> {
        let side = self.side();
        let mut all = Vec::new();
        for (thing, share) in self.chief_things(place, 4) {
            let arriving = Candidate::new(vec![thing, place], 0.45 * share, "snapped", side);
            all.extend(self.lifted(&arriving));
            all.extend([arriving, Candidate::new(vec![place, thing], 0.15 * share, "snapped", side)]);
        }
        let ways = [(-Point::y(), 0.13), (Point::x(), 0.12), (-Point::x(), 0.08), (Point::y(), 0.07)];
        all.extend(ways.into_iter().filter(|_| self.config.direct).map(|(way, weight)| Candidate {
            path: vec![place, place + way * 0.17 * side],
            wanted: Wanted::Way { start_reach: USUAL_REACH * side, least_length: 0.1 * side },
            weight,
            source: "perturbed",
        }));
        all
    }
}
