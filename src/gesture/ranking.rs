//! One list from all candidates: the paper's re-ranking by T_traj, with no near-duplicates.

use super::{Candidate, Gesture, GestureKind, direct, proposals, widget};
use crate::{
    config,
    frame::{Frame, Point, Rect, direction, path_length},
    indicator::Sighting,
    trajectory::Trajectory,
};
use image::RgbImage;

/// Of the best widget pair, where the direct copy weighs 1.
const WIDGET_FIRST: f32 = 1.5;
const WIDGET_SECOND: f32 = 0.6;
/// However sure the direction seems, its reverse keeps this much weight.
const LEAST_REVERSE: f32 = 0.3;

pub struct Ranker<'a> {
    pub config: &'a config::Gestures,
    /// The latest frame, for its size.
    pub frame: &'a Frame,
    pub background: &'a RgbImage,
    pub widgets: &'a [Rect],
}

impl Ranker<'_> {
    pub fn rank(&self, trajectories: &[Trajectory]) -> Vec<Gesture> {
        let mut candidates: Vec<Candidate> =
            trajectories.iter().flat_map(|t| self.candidates(t)).collect();
        candidates.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let tolerance = self.config.distinct * self.frame.view.extent().min();
        let mut ranked: Vec<Gesture> = Vec::new();
        for gesture in candidates.iter().map(|candidate| self.gesture(candidate)) {
            if ranked.len() < self.config.candidates
                && !ranked.iter().any(|g| g.is_near(&gesture, tolerance))
            {
                ranked.push(gesture);
            }
        }
        ranked
    }

    fn side(&self) -> f32 {
        self.frame.working_size().shorter_side()
    }

    fn candidates(&self, trajectory: &Trajectory) -> Vec<Candidate> {
        let scaled = |candidates: Vec<Candidate>, by: f32| {
            let by = by * trajectory.belief;
            candidates.into_iter().map(move |c| Candidate { weight: c.weight * by, ..c })
        };
        if let [place] = trajectory.path[..] {
            let taps = direct::taps(place, &trajectory.pointer, self.side());
            return scaled(taps, 1.0).filter(|_| self.config.taps).collect();
        }
        let odds = trajectory.odds + self.prior_odds(&trajectory.path);
        let reversed: Vec<Point> = trajectory.path.iter().rev().copied().collect();
        let share = |odds: f32| {
            (0.4 * odds.min(0.0)).exp().clamp(LEAST_REVERSE, if odds < 0.0 { 0.95 } else { 1.0 })
        };
        let ([start, end], pointer) = (trajectory.waits, &trajectory.pointer);
        let forward = scaled(self.swipes(&trajectory.path, [start, end], pointer), share(odds));
        forward.chain(scaled(self.swipes(&reversed, [end, start], pointer), share(-odds))).collect()
    }

    /// What the scene says for a direction: pieces go up from a tray, and into empty places.
    fn prior_odds(&self, path: &[Point]) -> f32 {
        let (start, end) = (path[0], path[path.len() - 1]);
        let (way, reach) =
            (direction(end - start), ((end - start).norm() / (0.4 * self.side())).min(1.0));
        let detail = |point| proposals::detail(self.background, point) + 4.0;
        -1.2 * way.y * reach + 0.3 * way.x + (detail(start) / detail(end)).ln().clamp(-1.2, 1.2)
    }

    fn swipes(&self, path: &[Point], waits: [bool; 2], pointer: &Sighting) -> Vec<Candidate> {
        let mut candidates = direct::swipes(path, pointer, waits, self.side());
        let starts = self.snapped(path, 0, waits[0]);
        let lift = self.config.piece_lift * self.side();
        let lifted: Vec<_> =
            starts.iter().chain(&candidates[..1]).filter_map(|c| direct::lifted(c, lift)).collect();
        let ends = self.snapped(path, path.len() - 1, waits[1]);
        candidates.extend([starts, ends, lifted, self.widget_pairs(path)].into_iter().flatten());
        candidates
    }

    /// The path with one end carried on to a widget: often only that end went unseen.
    fn snapped(&self, path: &[Point], end: usize, waits: bool) -> Vec<Candidate> {
        let onward = direction(path[end] - path[if end == 0 { 1 } else { end - 1 }]);
        let is_on_widget = self
            .widgets
            .iter()
            .any(|w| w.contains(path[end]) && (w.centre() - path[end]).norm() < 0.08 * self.side());
        let doubt = if waits { 0.4 } else { 1.0 } * if is_on_widget { 0.5 } else { 1.0 };
        let snap = |(place, fit): (Point, f32)| {
            let mut path = path.to_vec();
            path[end] = place;
            Candidate { path, weight: doubt * fit, source: "snapped" }
        };
        widget::beyond(self.widgets, path[end], onward, self.side()).into_iter().map(snap).collect()
    }

    fn widget_pairs(&self, path: &[Point]) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let track = (path[0], path[path.len() - 1]);
        let length = (track.1 - track.0).component_div(&self.frame.working_size().extent()).norm();
        let best = if length >= self.config.t_traj { WIDGET_FIRST } else { WIDGET_SECOND };
        let pairs = widget::pairs(self.widgets, track, self.config.lambda, self.config.candidates);
        for (rank, pair) in pairs.iter().enumerate() {
            let weight = match self.config.weigh_widget_fit {
                true => best * 0.7f32.powi(rank as i32) * (pair.f / (0.5 * self.side())).exp(),
                false => best * 0.9f32.powi(rank as i32),
            };
            candidates.push(Candidate { path: vec![pair.from, pair.to], weight, source: "widget" });
        }
        candidates
    }

    fn gesture(&self, candidate: &Candidate) -> Gesture {
        let last = self.frame.size.extent().add_scalar(-1.0);
        let in_frame =
            |point: &Point| self.frame.to_frame(*point).inf(&last).map(|v| v.round() as u32).into();
        let stretch = (path_length(&candidate.path) / (0.5 * self.side())).clamp(1.0, 2.0);
        let (kind, duration_ms, rest_ms) = match candidate.path.len() {
            1 => (GestureKind::Tap, 0, 0),
            _ => (
                GestureKind::Swipe,
                (self.config.duration_ms as f32 * stretch) as u32,
                self.config.rest_ms,
            ),
        };
        Gesture {
            kind,
            points: candidate.path.iter().map(in_frame).collect(),
            hold_ms: self.config.hold_ms,
            duration_ms,
            rest_ms,
            score: (candidate.weight.min(1.0) * 1000.0).round() / 1000.0,
            source: candidate.source,
        }
    }
}
