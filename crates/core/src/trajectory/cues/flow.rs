//! A narrow band that keeps changing: marching dashes, chevrons, a line that grows, a long arrow.

use super::drawn::outline;
use crate::{
    evidence::{Evidence, Feature},
    frame::{Point, Rect, along_path, colour_at, colour_gap, direction},
    indicator::{Kind, band::Band, patches::Patch},
    trajectory::{Scene, Shown, Source},
};

pub struct Flow {
    pub band: Band,
    pub patch: Patch,
}

impl Flow {
    pub fn of(patch: &Patch, scene: &Scene) -> Option<Self> {
        let side = scene.side();
        if patch.bounds.extent().max() < 0.08 * side || patch.area() > 0.12 * scene.screen().area()
        {
            return None;
        }
        let is_narrow = |band: &Band| band.length() > band.widest && band.widest < 0.25 * side;
        Band::of(patch, 4).filter(is_narrow).map(|band| Self { band, patch: patch.clone() })
    }

    pub fn source(&self, scene: &Scene) -> Source {
        let (band, middle) = (&self.band, self.profiles(scene, 0.0));
        let [chevrons, arrow] = [self.chevron_odds(&middle, scene), self.arrow_odds(scene)];
        let pattern = (3.0 * repeats(&middle)).max(chevrons.abs()).max(arrow.abs()).min(2.0);
        let evidence = scene.drawn(&band.middle)
            + Evidence::of(Feature::Band, 1.0)
                .and(Feature::Slender, (band.length() / band.widest).min(8.0).ln())
                .and(Feature::Pattern, pattern * self.coverage(scene))
            + scene.restless_area(&self.patch.bounds);
        let odds = chevrons + arrow + self.growth_odds(scene);
        let mut path = outline(&self.band.middle);
        if odds < 0.0 {
            path.reverse();
        }
        // It is drawn from the edge of one thing to the edge of another.
        let unseen = [0.06 * scene.side(); 2];
        Source::showing(Shown::Drag { path, odds: odds.abs(), unseen }, evidence)
    }

    /// How much of its length is astir in a typical frame.
    fn coverage(&self, scene: &Scene) -> f32 {
        let reach = 0.5 * self.band.width + 2.0;
        let astir = |frame: usize| {
            let is_astir =
                |place: &&Point| scene.changed_in(frame, &Rect::around(**place, reach)) > 0.05;
            self.band.middle.iter().filter(is_astir).count() as f32 / self.band.middle.len() as f32
        };
        (0..scene.observations.len()).map(astir).sum::<f32>() / scene.observations.len() as f32
    }

    /// A point for each working pixel of the middle line, with the way that it runs there.
    fn stations(&self) -> Vec<(Point, Point)> {
        let (path, count) = (outline(&self.band.middle), self.band.length().max(2.0));
        let at = |n: f32| along_path(&path, (n / count).clamp(0.0, 1.0));
        (0..count as usize)
            .map(|n| n as f32)
            .map(|n| (at(n), direction(at(n + 4.0) - at(n - 4.0))))
            .collect()
    }

    /// The brightness of a frame along the band, `aside` from its middle, less its local mean.
    fn profile(stations: &[(Point, Point)], scene: &Scene, frame: usize, aside: f32) -> Vec<f32> {
        let light = |(place, way): &(Point, Point)| {
            let colour = colour_at(scene.picture(frame), place + Point::new(-way.y, way.x) * aside);
            colour.map(f32::from).iter().sum::<f32>()
        };
        let values: Vec<f32> = stations.iter().map(light).collect();
        let detail = |n: usize| {
            let near = &values[n.saturating_sub(10)..(n + 11).min(values.len())];
            values[n] - near.iter().sum::<f32>() / near.len() as f32
        };
        (0..values.len()).map(detail).collect()
    }

    fn profiles(&self, scene: &Scene, aside: f32) -> Vec<Vec<f32>> {
        let (stations, count) = (self.stations(), scene.observations.len());
        (0..count)
            .step_by(count.div_ceil(8))
            .map(|frame| Self::profile(&stations, scene, frame, aside))
            .collect()
    }

    /// A chevron's wings trail behind its point.
    fn chevron_odds(&self, middle: &[Vec<f32>], scene: &Scene) -> f32 {
        let lead = |aside: f32| {
            let wing = self.profiles(scene, aside);
            (2..4)
                .map(|lag| correlation(&wing, middle, lag) - correlation(middle, &wing, lag))
                .sum::<f32>()
        };
        let (left, right) = (lead(-3.0), lead(3.0));
        if left * right > 0.0 {
            (3.0 * left.abs().min(right.abs())).min(3.0) * left.signum()
        } else {
            0.0
        }
    }

    /// A growing line is mostly lit at its start, so there the frames that lack it are the odd ones.
    fn growth_odds(&self, scene: &Scene) -> f32 {
        let stations = self.stations();
        let standing_out = |share: f32| {
            let part = &stations[(share * stations.len() as f32) as usize..][..stations.len() / 4];
            let gap = |frame: usize, (place, way): &(Point, Point)| {
                let aside = Point::new(-way.y, way.x) * (0.5 * self.band.width + 3.0);
                let at = |offset: Point| colour_at(scene.picture(frame), place + offset);
                f32::from(
                    colour_gap(at(Point::zeros()), at(aside))
                        .min(colour_gap(at(Point::zeros()), at(-aside))),
                )
            };
            (0..scene.observations.len())
                .flat_map(|frame| part.iter().map(move |station| gap(frame, station)))
                .sum::<f32>()
        };
        (2.0 * ((standing_out(0.1) + 1.0) / (standing_out(0.65) + 1.0)).ln()).clamp(-1.5, 1.5)
    }

    /// The detector may see the head of an arrow at one end.
    fn arrow_odds(&self, scene: &Scene) -> f32 {
        let middle = &self.band.middle;
        let (first, last) = (middle[0], middle[middle.len() - 1]);
        let sightings = scene.observations.iter().flat_map(|o| &o.seen().sightings);
        let vote = |tip: Point, heading: Point, end: Point, start: Point| {
            f32::from((tip - end).norm() < 18.0 && heading.dot(&direction(end - start)) > 0.8)
        };
        let votes = sightings.filter(|s| s.kind == Kind::Arrow).map(|s| {
            s.score * (vote(s.tip, s.heading, last, first) - vote(s.tip, s.heading, first, last))
        });
        (8.0 * votes.sum::<f32>() / scene.observations.len() as f32).clamp(-4.0, 4.0)
    }
}

/// How well a pattern matches itself one dash or chevron farther on.
fn repeats(middle: &[Vec<f32>]) -> f32 {
    (7..40.min(middle[0].len() / 2)).map(|lag| correlation(middle, middle, lag)).fold(0.0, f32::max)
}

/// Of each of `a` with its partner in `b`, `lag` places farther on.
fn correlation(a: &[Vec<f32>], b: &[Vec<f32>], lag: usize) -> f32 {
    let pairs = a.iter().zip(b).flat_map(|(a, b)| a.iter().zip(b.iter().skip(lag)));
    let (ab, aa, bb) =
        pairs.fold((0.0, 1.0, 1.0), |(ab, aa, bb), (a, b)| (ab + a * b, aa + a * a, bb + b * b));
    ab / f32::sqrt(aa * bb)
}
