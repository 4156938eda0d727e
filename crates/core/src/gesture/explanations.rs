//! What the game may want, given one reading of its hint.

use super::{
    Candidate, USUAL_REACH, Wanted,
    candidate::between,
    ends::{End, Sighted},
    salient_objects::{SalientObject, aim, detail},
    widget,
};
use crate::{
    config,
    evidence::{Evidence, Feature::*, Weights, likeliest},
    frame::{Point, Rect, direction, path_length},
    indicator::{Kind, Sighting},
    trajectory::{Shown, Source},
};
use image::RgbImage;

/// For one reading, and for its path in one direction.
const MAX_CANDIDATES: usize = 100;
const MAX_COPIES: usize = 40;

pub struct Stage<'a> {
    pub config: &'a config::Gestures,
    pub weights: &'a Weights,
    pub background: &'a RgbImage,
    /// Those from which the paper's pairs are made.
    pub widgets: &'a [Rect],
    pub objects: &'a [SalientObject],
    pub screen: Rect,
    pub source: &'a Source,
}

impl Stage<'_> {
    pub fn side(&self) -> f32 {
        self.screen.extent().min()
    }

    /// The likeliest first.
    pub fn candidates(&self, shown: &Shown) -> Vec<Candidate> {
        let all = match shown {
            Shown::Press(pointer) => self.taps(pointer),
            Shown::Glimpse(place) => self.drags_through(*place),
            Shown::Drag { path, odds, unseen: [early, late] } => {
                let reversed: Vec<Point> = path.iter().rev().copied().collect();
                let mut both = self.drags(path, [*early, *late], *odds);
                both.extend(self.drags(&reversed, [*late, *early], -odds));
                both
            }
        };
        let count = MAX_CANDIDATES.max(2 * self.config.candidates);
        likeliest(all, count, |candidate| self.weights.log_odds(&candidate.evidence))
    }

    /// What speaks for a stroke's starting or ending on a thing, wherever it lies.
    pub fn appeal(&self, object: &SalientObject, is_start: bool) -> Evidence {
        Evidence::of(if is_start { FromThing } else { ToThing }, 1.0)
            .and(Salience, (object.salience + 0.05).ln())
            .and(Lit, object.is_lit)
    }

    /// What the scene says for a direction: pieces go up from a tray, and into empty places.
    fn heading(&self, start: Point, end: Point) -> Evidence {
        let reach = ((end - start).norm() / (0.4 * self.side())).min(1.0);
        let detail = |point| detail(self.background, point) + 4.0;
        Evidence::of(Upward, -direction(end - start).y * reach)
            .and(Detail, (detail(start) / detail(end)).ln())
    }

    fn drags(&self, path: &[Point], unseen: [f32; 2], odds: f32) -> Vec<Candidate> {
        let mut all = self.widget_pairs(path);
        if self.config.direct {
            let mut copies = self.copies(path, unseen, MAX_COPIES);
            for shift in self.shifts(path) {
                let moved: Vec<Point> = path.iter().map(|point| point + shift).collect();
                let beside = Evidence::of(Beside, 1.0 + shift.norm() / (0.3 * self.side()));
                let moved = self.copies(&moved, unseen, MAX_COPIES / 4).into_iter();
                copies.extend(
                    moved.map(|copy| Candidate { source: "perturbed", ..copy.with(beside) }),
                );
            }
            all.extend(copies.iter().take(MAX_COPIES / 8).flat_map(|copy| self.lifted(copy)));
            all.extend(copies);
            all.extend(self.ways(path));
        }
        // A touch restarts a hint, so no amount of frames makes its direction certain.
        let forward = odds.signum() * odds.abs().ln_1p();
        let heading = self.heading(path[0], path[path.len() - 1]).and(Forward, forward);
        all.into_iter().map(|candidate| candidate.with(heading)).collect()
    }

    /// The whole hint may be drawn beside what it means, or act by another point than its tip.
    fn shifts(&self, path: &[Point]) -> Vec<Point> {
        let (side, way) = (self.side(), direction(path[1] - path[0]));
        // Its ends are moved along it anyway.
        let sideways = |(object, _): (&SalientObject, f32)| {
            let offset = object.bounds.centre() - path[0];
            Some(offset - way * way.dot(&offset))
                .filter(|shift| (0.04..0.3).contains(&(shift.norm() / side)))
        };
        let near = self.chief_things(path[0], 0.15, 3).into_iter().filter_map(sideways);
        near.take(2).chain(self.source.other_points.iter().copied()).collect()
    }

    /// The pointer's path, with each likely start and each likely end. The likeliest first.
    fn copies(&self, path: &[Point], unseen: [f32; 2], count: usize) -> Vec<Candidate> {
        let last = path.len() - 1;
        let ends = |end: usize, inner: usize, unseen: f32| -> Vec<(End, f32)> {
            let leg = path[end] - path[inner];
            let wobble = (3.0 / leg.norm().max(1.0)).min(0.4) + if last > 1 { 0.3 } else { 0.03 };
            let (onward, length) = (direction(leg), leg.norm());
            let sighted =
                Sighted { place: path[end], is_start: end == 0, onward, unseen, length, wobble };
            let weighed = |end: End| (end, self.weights.log_odds(&end.evidence));
            sighted.ends(self).into_iter().map(weighed).collect()
        };
        let (starts, ends) = (ends(0, 1, unseen[0]), ends(last, last - 1, unseen[1]));
        let way = direction(path[last] - path[0]);
        // No game asks for a drag that ends on the thing that it began on.
        let is_far = |(start, end): &(&(End, f32), &(End, f32))| {
            last > 1 || (end.0.place - start.0.place).dot(&way) > USUAL_REACH * self.side()
        };
        let pairs = starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)));
        let joined = |((start, _), (end, _)): (&(End, f32), &(End, f32))| Candidate {
            path: between(path, [start.place, end.place]),
            wanted: Wanted::Places([start.reach, end.reach]),
            evidence: start.evidence + end.evidence,
            source: start.source.max(end.source), // "snapped", then "extended", then "direct"
        };
        likeliest(pairs.filter(is_far), count, |(start, end)| start.1 + end.1)
            .into_iter()
            .map(joined)
            .collect()
    }

    /// Block puzzles hold the piece above the finger, so a drag up to a board must end lower. Some
    /// also centre the piece on the finger, wherever it was picked up.
    fn lifted(&self, copy: &Candidate) -> Vec<Candidate> {
        let (side, start, end) = (self.side(), copy.path[0], copy.path[copy.path.len() - 1]);
        let (lift, aside) = (self.config.piece_lift * side, 0.06 * side);
        if lift == 0.0 || start.y - end.y < 1.5 * lift {
            return Vec::new();
        }
        let lower = |(across, down): (f32, f32)| Candidate {
            path: between(&copy.path, [start, end + Point::new(across * aside, down * lift)]),
            wanted: Wanted::Places([USUAL_REACH * side, 0.8 * aside]),
            evidence: copy.evidence.and(Lifted, 1.0).and(Aside, across.abs() + 3.0 * (1.0 - down)),
            source: "lifted",
        };
        [(0.0, 1.0), (0.0, 0.65), (1.0, 1.0), (-1.0, 1.0)].map(lower).into()
    }

    /// A swaying hand or a slider shows the kind of stroke, and the game may want it elsewhere.
    fn ways(&self, path: &[Point]) -> Vec<Candidate> {
        let (start, side) = (path[0], self.side());
        let way = direction(path[path.len() - 1] - start);
        let (only, long) = (Evidence::of(WayOnly, 1.0), path_length(path).max(0.4 * side));
        let elsewhere = only.and(Elsewhere, 1.0);
        let mut ways = vec![
            self.stroke(start, way * 0.13 * side, 0.3, only, "direct"),
            self.stroke(start, way * long, 0.3, only.and(Onward, 1.0), "extended"),
            self.stroke(
                self.screen.centre() - way * long / 2.0,
                way * long,
                0.25,
                elsewhere,
                "elsewhere",
            ),
        ];
        ways.extend(self.chief_things(start, 0.5, 2).into_iter().map(|(object, far)| {
            let evidence = (elsewhere + self.appeal(object, true)).and(Onward, far);
            self.stroke(object.bounds.centre(), way * 0.3 * side, 0.08, evidence, "elsewhere")
        }));
        ways
    }

    /// One that need only go the right way, from within `reach` sides of its start.
    fn stroke(
        &self,
        from: Point,
        by: Point,
        reach: f32,
        evidence: Evidence,
        source: &'static str,
    ) -> Candidate {
        let wanted =
            Wanted::Way { start_reach: reach * self.side(), least_length: 0.7 * by.norm() };
        Candidate { path: vec![from, from + by], wanted, evidence, source }
    }

    fn widget_pairs(&self, path: &[Point]) -> Vec<Candidate> {
        let track = (path[0], path[path.len() - 1]);
        let count = match self.config.direct {
            true => 2 * usize::from(widget::is_long(path, &self.screen, self.config)),
            false => self.config.candidates,
        };
        let candidate = |pair: widget::Pair| {
            let evidence = Evidence::of(Elsewhere, 1.0).and(Onward, -pair.f / (0.2 * self.side()));
            let ends = [aim(&pair.from, track.0), aim(&pair.to, track.1)];
            Candidate::new(between(path, ends), evidence, "widget", self.side())
        };
        widget::pairs(self.widgets, track, self.config.lambda, count)
            .into_iter()
            .map(candidate)
            .collect()
    }

    /// The things that stand out most within about `spread` sides of a place, and how far off each is.
    fn chief_things(&self, place: Point, spread: f32, count: usize) -> Vec<(&SalientObject, f32)> {
        let side = self.side();
        // Counters and menus are at the top and the sides.
        let inside = self.screen.grown(-0.1 * side);
        let placed = self.objects.iter().map(|object| {
            let (centre, at_edge) =
                (object.bounds.centre(), !inside.contains(object.bounds.centre()));
            (
                object,
                ((centre - place).norm() / (spread * side)).powi(2).ln_1p() + f32::from(at_edge),
            )
        });
        let appeal = |(object, far): &(&SalientObject, f32)| object.salience.ln() - far;
        let mut chief: Vec<(&SalientObject, f32)> = Vec::new();
        for thing in likeliest(placed, 4 * count, appeal) {
            let is_apart = |(known, _): &(&SalientObject, f32)| {
                (known.bounds.centre() - thing.0.bounds.centre()).norm() > 0.1 * side
            };
            chief.extend((chief.len() < count && chief.iter().all(is_apart)).then_some(thing));
        }
        chief
    }

    /// A pointer may rest on its target, or beside it and point at it. An arrow never covers it.
    fn taps(&self, pointer: &Sighting) -> Vec<Candidate> {
        let (onward, unseen) = (pointer.heading, 0.5 * pointer.size());
        let place = pointer.tip
            + onward * if pointer.kind == Kind::Arrow { 0.4 * pointer.size() } else { 0.0 };
        let sighted = Sighted { place, is_start: false, onward, unseen, length: 0.0, wobble: 0.3 };
        let tap = |end: End| Candidate {
            path: vec![end.place],
            wanted: Wanted::Places([end.reach; 2]),
            evidence: end.evidence,
            source: end.source,
        };
        sighted.ends(self).into_iter().map(tap).collect()
    }

    /// Drags of which only one place was seen: to it, from it, or some way from it.
    fn drags_through(&self, place: Point) -> Vec<Candidate> {
        let (side, mut all) = (self.side(), Vec::new());
        for (object, far) in self.chief_things(place, 0.5, 5) {
            let thing = object.bounds.centre();
            let drag = |from: Point, to: Point| {
                let evidence =
                    (self.appeal(object, from == thing) + self.heading(from, to)).and(Onward, far);
                Candidate::new(vec![from, to], evidence, "snapped", side)
            };
            if !object.bounds.grown(8.0).contains(place) {
                all.extend(self.lifted(&drag(thing, place)));
                all.extend([drag(thing, place), drag(place, thing)]);
            }
        }
        let ways = [-Point::y(), Point::x(), -Point::x(), Point::y()].map(|way| way * 0.2 * side);
        all.extend(ways.into_iter().filter(|_| self.config.direct).map(|by| {
            let evidence = self.heading(place, place + by).and(WayOnly, 1.0);
            self.stroke(place, by, USUAL_REACH, evidence, "perturbed")
        }));
        all
    }
}
