//! From sightings to what the hint shows: a path with a direction, or a press.

mod associate;
mod cycle;
mod grouping;
mod kalman;
mod shape;

pub use associate::{Scene, Track};
pub use grouping::resembles;

use crate::{
    config,
    frame::{Point, direction, distance_to_segment},
    indicator::{Kind, Sighting},
};
use cycle::Sample;

/// Tips this close, in working pixels, are one place.
const SAME_PLACE: f32 = 4.0;
/// The pace assumed where frames have no times, in working pixels a second.
const USUAL_SPEED: f32 = 150.0;

/// Frames this close, in seconds, are nearly always from one loop of a hint.
const SOON_S: f32 = 0.45;

/// One reading of a track.
pub struct Trajectory {
    /// The active point's path, in the likelier direction. One point is a press.
    pub path: Vec<Point>,
    /// What the frames say for that direction, as log odds.
    pub odds: f32,
    /// Whether the pointer was seen waiting at the start, and at the end. If not, it may go farther.
    pub waits: [bool; 2],
    pub belief: f32,
    pub pointer: Sighting,
}

pub struct Reader<'a> {
    /// Seconds, if every frame has a time.
    pub times: Option<&'a [f32]>,
    pub config: &'a config::Trajectory,
    /// The screen's shorter side.
    pub side: f32,
}

impl Reader<'_> {
    /// The ways to read a track. Frames are sparse, so there may be several.
    pub fn read(&self, track: &Track) -> Vec<Trajectory> {
        let tips: Vec<Point> = track.tips().collect();
        let Some((a, b)) = shape::ends(&tips) else { return Vec::new() };
        let (pointer, travel) = (track.portrait.sighting, (b - a).norm());
        let is_short = travel < self.config.min_travel * self.side;
        if !matches!(track.kind(), Kind::Hand | Kind::Tool) {
            return if is_short { Vec::new() } else { self.drags(track, &tips) };
        }

        // A hand that presses stays in sight and moves along its finger, if at all.
        let stays_in_sight = tips.len() * 10 >= track.sightings.len() * 9;
        let is_jab = stays_in_sight
            && direction(b - a).dot(&pointer.heading).abs() > 0.85
            && travel < 0.7 * pointer.size();
        let press = |place: Point, share: f32| Trajectory {
            path: vec![place],
            odds: 0.0,
            waits: [true; 2],
            belief: track.belief * share,
            pointer,
        };
        let mut readings = if travel > SAME_PLACE { self.drags(track, &tips) } else { Vec::new() };
        if is_jab || is_short || readings.is_empty() {
            let deepest = if (b - a).dot(&pointer.heading) > 0.0 { b } else { a };
            readings.iter_mut().for_each(|reading| reading.belief *= 0.6);
            readings.push(press(deepest, 1.0));
        } else {
            // It may press two buttons in turn.
            let stops = shape::stops(&tips, SAME_PLACE).into_iter().take(2);
            readings.extend(
                stops.map(|(place, count)| press(place, 0.5 * count as f32 / tips.len() as f32)),
            );
        }
        readings
    }

    /// A line through all the tips, or else a curve, and lines that leave some out: a hand also
    /// flies in and away, and may show a different drag on each loop.
    fn drags(&self, track: &Track, tips: &[Point]) -> Vec<Trajectory> {
        let worth_of =
            |&tip: &Point| 1.0 / (shape::count_near(tips, tip, SAME_PLACE) as f32).sqrt();
        let mut worth: Vec<f32> = tips.iter().map(worth_of).collect();
        let total: f32 = worth.iter().sum();
        let mut readings = Vec::new();
        for _ in 0..2 {
            let on_line = shape::best_line(tips, &worth, SAME_PLACE);
            let explained = worth
                .iter_mut()
                .zip(&on_line)
                .filter(|(_, on)| **on)
                .map(|(w, _)| std::mem::take(w));
            let explained = explained.sum::<f32>();
            let share = explained / total;
            // Scenery wanders, so only a hand may stray far from its line.
            let weight = if track.kind() == Kind::Hand { share.sqrt() } else { share * share };
            // Any two places are on a line.
            let weight =
                weight * if on_line.contains(&false) && explained < 3.0 { 0.7 } else { 1.0 };
            readings.extend(self.drag(track, &on_line, weight));
            if readings.len() == 1 {
                readings.extend(
                    cut_at_stop(tips, &on_line)
                        .and_then(|kept| self.drag(track, &kept, 0.45 * weight)),
                );
            }
            if !on_line.contains(&false) {
                return readings;
            }
        }
        readings.extend(self.longest_showing(track).and_then(|kept| self.drag(track, &kept, 0.7)));
        if let Some(mut whole) = self.drag(track, &vec![true; tips.len()], 1.0) {
            let off_path = |tip: Point| {
                whole
                    .path
                    .windows(2)
                    .all(|leg| distance_to_segment(tip, leg[0], leg[1]) > 3.0 * SAME_PLACE)
            };

            whole.belief *= match (tips.iter().copied().any(off_path), shape::is_arc(&whole.path)) {
                (false, true) => 0.95,
                (false, false) => 0.6,
                (true, _) => 0.45,
            };
            readings.push(whole);
        }
        readings
    }

    fn is_soon_after(&self, frame: usize) -> bool {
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

    /// A drag through the sightings that `kept` marks.
    fn drag(&self, track: &Track, kept: &[bool], share: f32) -> Option<Trajectory> {
        let mut kept = kept.iter();
        let sightings: Vec<Option<Sighting>> = track
            .sightings
            .iter()
            .map(|slot| slot.filter(|_| kept.next() == Some(&true)))
            .collect();
        let tips: Vec<Point> = sightings.iter().flatten().map(|s| s.tip).collect();
        let (a, b) = shape::ends(&tips).filter(|(a, b)| a != b)?;
        let progress = |s: &Sighting| (s.tip - a).dot(&(b - a)) / (b - a).norm_squared();

        let cycle = self.times.map(|times| {
            let usual =
                sightings.iter().flatten().map(|s| s.size().ln()).sum::<f32>() / tips.len() as f32;
            let sample = |(&t_s, slot): (&f32, &Option<Sighting>)| Sample {
                t_s,
                progress: slot.as_ref().map(progress),
                pressed: slot.map_or(0.0, |s| (5.0 * (usual - s.size().ln())).clamp(-0.6, 0.6)),
            };
            let samples: Vec<Sample> = times.iter().zip(&sightings).map(sample).collect();
            cycle::fit(&samples, self.config.min_period_ms as f32 / 1000.0)
        });
        let steps: Vec<Option<f32>> =
            sightings.iter().map(|slot| slot.as_ref().map(progress)).collect();
        let is_telling = |frame: &usize| self.times.is_none() || self.is_soon_after(*frame);
        let votes: f32 =
            (1..steps.len()).filter(is_telling).map(|n| cycle::vote(steps[n - 1], steps[n])).sum();
        // A touch restarts a hint, so no loop's evidence is allowed to be overwhelming.
        let odds = votes + cycle.as_ref().map_or(0.0, |cycle| cycle.forward_odds.clamp(-4.0, 4.0));
        let (start, end) = if odds >= 0.0 { (a, b) } else { (b, a) };
        let fit = cycle.map(|cycle| cycle.fits[usize::from(odds < 0.0)]);
        let seen = sightings
            .iter()
            .enumerate()
            .filter_map(|(frame, slot)| Some((frame, slot.as_ref()?.tip)));
        let folded = fit.zip(self.times).map(|(fit, times)| {
            let outward = seen.clone().filter(|&(frame, _)| !fit.is_on_the_way_back(times[frame]));
            outward.map(|(frame, tip)| (fit.loop_time(times[frame]), tip)).collect()
        });
        let path = self.path(folded, &tips, start, end);
        Some(Trajectory {
            path: path.iter().map(|tip| tip + track.to_active_point).collect(),
            // A hand that is seen both ways says little by its timing.
            odds: if fit.is_some_and(|fit| fit.swings()) {
                (0.4 * odds.abs()).min(1.5)
            } else {
                odds.abs()
            },
            waits: [start, end].map(|place| shape::count_near(&tips, place, SAME_PLACE / 2.0) >= 2),
            belief: track.belief * share,
            pointer: track.portrait.sighting,
        })
    }

    /// The smoothed way from `start` to `end`, given the tips with their times within the loop.
    fn path(
        &self,
        folded: Option<Vec<(f32, Point)>>,
        tips: &[Point],
        start: Point,
        end: Point,
    ) -> Vec<Point> {
        let along = |tip: &Point| (tip - start).dot(&direction(end - start));
        let in_order = |mut timed: Vec<(f32, Point)>| {
            timed.sort_by(|a, b| a.0.total_cmp(&b.0));
            timed
        };
        // The loop's times are used only where they tell the same story as the places do.
        let is_sound = |timed: &Vec<(f32, Point)>| {
            let is_at = |sample: Option<&(f32, Point)>, place: Point| {
                sample.is_some_and(|(_, tip)| (tip - place).norm() <= SAME_PLACE)
            };
            is_at(timed.first(), start)
                && is_at(timed.last(), end)
                && timed.windows(2).all(|pair| along(&pair[1].1) > along(&pair[0].1) - SAME_PLACE)
        };
        let timed = folded.map(in_order).filter(is_sound).unwrap_or_else(|| {
            in_order(tips.iter().map(|tip| (along(tip) / USUAL_SPEED, *tip)).collect())
        });
        let smoothed: Vec<Point> = match self.config.kalman {
            // A tip is known to a few pixels, so a larger correction would be the filter's own error.
            true => (kalman::smooth(&timed).iter().zip(&timed))
                .map(|(smooth, (_, tip))| tip + (smooth - tip).cap_magnitude(SAME_PLACE))
                .collect(),
            false => timed.iter().map(|(_, tip)| *tip).collect(),
        };
        let path = shape::simplified(&smoothed, SAME_PLACE + 0.03 * (end - start).norm());
        if self.config.curves && shape::is_deliberate(&path) {
            path
        } else {
            vec![path[0], path[path.len() - 1]]
        }
    }
}

/// Where a hand waits part of the way along its line, the drag may begin or end there. Keeps the
/// tips on the longer side of that place.
fn cut_at_stop(tips: &[Point], on_line: &[bool]) -> Option<Vec<bool>> {
    let line: Vec<Point> =
        tips.iter().zip(on_line).filter(|(_, on)| **on).map(|(tip, _)| *tip).collect();
    let (a, b) = shape::ends(&line)?;
    let &(stop, _) = shape::stops(&line, SAME_PLACE / 2.0).first()?;
    let (near, far) = if (a - stop).norm() < (b - stop).norm() { (a, b) } else { (b, a) };
    let is_kept =
        |(tip, on): (&Point, &bool)| *on && (tip - stop).dot(&direction(far - stop)) > -SAME_PLACE;
    ((near - stop).norm() > 3.0 * SAME_PLACE)
        .then(|| tips.iter().zip(on_line).map(is_kept).collect())
}
