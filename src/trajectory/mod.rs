//! From sightings to what the hint shows: a path with a direction, or a press.

mod associate;
mod cycle;
mod kalman;
mod shape;

pub use associate::{Scene, Track, resembles};

use crate::{
    config,
    frame::{Point, direction},
    indicator::{Kind, Sighting},
};
use cycle::Sample;

/// Tips this close, in working pixels, are one place.
const SAME_PLACE: f32 = 4.0;
/// The pace assumed where frames have no times, in working pixels a second.
const USUAL_SPEED: f32 = 150.0;

/// One reading of a track.
pub struct Trajectory {
    /// The active point's path, in the likelier direction. One point is a press.
    pub path: Vec<Point>,
    /// What the frames say for that direction, as log odds.
    pub odds: f32,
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
        let pointer = track.portrait.sighting;
        let stops = shape::stops(&tips, SAME_PLACE);
        let press = |place: Point, share: f32| Trajectory {
            path: vec![place],
            odds: 0.0,
            belief: track.belief * share,
            pointer,
        };
        let can_press = matches!(track.kind(), Kind::Hand | Kind::Tool);
        let min_travel = self.config.min_travel * self.side;
        if track.travel() < min_travel {
            let place = crate::frame::mean(tips).filter(|_| can_press);
            return place.map(|place| press(place, 1.0)).into_iter().collect();
        }

        let on_line = shape::best_line(&tips, SAME_PLACE);
        let strays = on_line.iter().filter(|&&on| !on).count();
        let mut readings = Vec::new();
        let mut add = |kept: &[bool], share: f32| {
            let reading = self.drag(track, kept, share);
            let is_long = |r: &Trajectory| crate::frame::path_length(&r.path) >= min_travel;
            readings.extend(reading.filter(is_long));
        };
        if strays == 0 {
            add(&on_line, 1.0);
        } else {
            // A curve, or a line with a few sightings that do not belong to the drag.
            let line_share = if strays * 3 <= tips.len() { 0.9 } else { 0.5 };
            add(&on_line, line_share);
            add(&vec![true; tips.len()], 1.4 - line_share);
        }
        if !can_press {
            // Scenery wanders; a hint keeps to its line.
            let kept = 1.0 - strays as f32 / tips.len() as f32;
            readings.iter_mut().for_each(|reading| reading.belief *= kept * kept);
            return readings;
        }

        let (a, b) = shape::ends(&tips).expect("a track that travels has tips");
        let deepest = if (b - a).dot(&pointer.heading) > 0.0 { b } else { a };
        let is_jab = direction(b - a).dot(&pointer.heading).abs() > 0.9
            && (b - a).norm() < 0.6 * pointer.size()
            && tips.len() * 10 >= track.sightings.len() * 9;
        if is_jab {
            readings.iter_mut().for_each(|reading| reading.belief *= 0.6);
            readings.push(press(deepest, 1.0));
        } else if readings.is_empty() {
            readings.extend(stops.first().map(|&(place, _)| press(place, 1.0)));
        } else {
            let dwelling = |&(place, count): &(Point, usize)| press(place, 0.25 * count as f32 / tips.len() as f32);
            readings.extend(stops.iter().take(2).map(dwelling));
        }
        readings
    }

    /// A drag through the sightings that `kept` marks.
    fn drag(&self, track: &Track, kept: &[bool], share: f32) -> Option<Trajectory> {
        let mut kept = kept.iter();
        let sightings: Vec<Option<Sighting>> =
            track.sightings.iter().map(|slot| slot.filter(|_| kept.next() == Some(&true))).collect();
        let tips: Vec<Point> = sightings.iter().flatten().map(|s| s.tip).collect();
        let (a, b) = shape::ends(&tips).filter(|(a, b)| a != b)?;
        let progress = |s: &Sighting| (s.tip - a).dot(&(b - a)) / (b - a).norm_squared();

        let cycle = self.times.map(|times| {
            let usual = sightings.iter().flatten().map(|s| s.size().ln()).sum::<f32>() / tips.len() as f32;
            let sample = |(&t_s, slot): (&f32, &Option<Sighting>)| Sample {
                t_s,
                progress: slot.as_ref().map(progress),
                pressed: slot.map_or(0.0, |s| (5.0 * (usual - s.size().ln())).clamp(-0.6, 0.6)),
            };
            let samples: Vec<Sample> = times.iter().zip(&sightings).map(sample).collect();
            cycle::fit(&samples, self.config.min_period_ms as f32 / 1000.0)
        });
        let odds = cycle.as_ref().map_or_else(
            || cycle::odds_from_order(&sightings.iter().map(|s| s.as_ref().map(progress)).collect::<Vec<_>>()),
            |cycle| cycle.forward_odds,
        );
        let (start, end) = if odds >= 0.0 { (a, b) } else { (b, a) };
        let fit = cycle.map(|cycle| cycle.fits[usize::from(odds < 0.0)]);
        let seen = sightings.iter().enumerate().filter_map(|(frame, slot)| Some((frame, slot.as_ref()?.tip)));
        let folded = fit.zip(self.times).map(|(fit, times)| {
            let outward = seen.clone().filter(|&(frame, _)| !fit.is_on_the_way_back(times[frame]));
            outward.map(|(frame, tip)| (fit.loop_time(times[frame]), tip)).collect()
        });
        let path = self.path(folded, &tips, start, end);
        Some(Trajectory {
            path: path.iter().map(|tip| tip + track.to_active_point).collect(),
            odds: odds.abs(),
            belief: track.belief * share,
            pointer: track.portrait.sighting,
        })
    }

    /// The smoothed way from `start` to `end`, given the tips with their times within the loop.
    fn path(&self, folded: Option<Vec<(f32, Point)>>, tips: &[Point], start: Point, end: Point) -> Vec<Point> {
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
        let smoothed = match self.config.kalman {
            true => kalman::smooth(&timed),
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
