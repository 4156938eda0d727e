//! The middle line of a long, narrow patch: a lit path, a trail, a row of chevrons.

use super::patches::Patch;
use crate::frame::{Point, mean, path_length};
use std::collections::VecDeque;

/// Working pixels along the side of a cell.
const CELL: f32 = 3.0;
/// The distance along the band, in cells, from one point of its middle line to the next.
const SLICE: usize = 3;

/// In place of a count of steps, for cells that are not reached yet and that cannot be.
const OPEN: usize = usize::MAX;
const SHUT: usize = OPEN - 1;

pub struct Band {
    pub middle: Vec<Point>,
    /// Of a typical slice, and of nearly the widest. A loop or a fork is very wide.
    pub width: f32,
    pub widest: f32,
}

impl Band {
    /// Gaps of up to `reach` cells do not break it.
    pub fn of(patch: &Patch, reach: usize) -> Option<Self> {
        // With a margin that stays shut, no step needs a check.
        let (spread, margin) = (reach / 2, reach / 2 + 1);
        let [columns, rows] =
            (patch.bounds.extent() / CELL).map(|side| side as usize + 1 + 2 * margin).into();
        let index = |point: &Point| {
            let cell = (point - patch.bounds.min) / CELL;
            (cell.y as usize + margin) * columns + cell.x as usize + margin
        };
        let (mut is_lit, mut unvisited) = (vec![false; columns * rows], vec![SHUT; columns * rows]);
        patch.pixels.iter().for_each(|pixel| is_lit[index(pixel)] = true);
        let cells: Vec<usize> = (0..is_lit.len()).filter(|&cell| is_lit[cell]).collect();
        for corner in cells.iter().map(|cell| cell - spread * (columns + 1)) {
            for row in 0..2 * spread + 1 {
                unvisited[corner + row * columns..][..2 * spread + 1].fill(OPEN);
            }
        }
        let steps_from = |first: usize| {
            let (mut steps, mut queue) = (unvisited.clone(), VecDeque::from([first]));
            steps[first] = 0;
            while let Some(at) = queue.pop_front() {
                for middle in [at - columns, at, at + columns] {
                    for next in middle - 1..middle + 2 {
                        if steps[next] == OPEN {
                            steps[next] = steps[at] + 1;
                            queue.push_back(next);
                        }
                    }
                }
            }
            steps
        };
        let farthest = |steps: &[usize]| {
            cells.iter().copied().filter(|&c| steps[c] != OPEN).max_by_key(|&c| steps[c])
        };
        let onward = steps_from(farthest(&steps_from(cells[cells.len() / 2]))?);
        let back = steps_from(farthest(&onward)?);

        // Measured from both ends, slices lie square across the band and not round a corner of it.
        let longest = onward[farthest(&onward)?];
        let mut slices: Vec<Vec<Point>> = vec![Vec::new(); longest / SLICE + 1];
        for point in patch.pixels.iter().filter(|point| onward[index(point)] != OPEN) {
            let along = (longest + onward[index(point)]).saturating_sub(back[index(point)]) / 2;
            slices[along / SLICE].push(*point);
        }
        let (middle, mut widths): (Vec<Point>, Vec<f32>) = (slices.iter())
            .filter_map(|slice| {
                let centre = mean(slice.iter().copied())?;
                Some((centre, 2.0 * slice.iter().map(|p| (p - centre).norm()).fold(0.0, f32::max)))
            })
            .unzip();
        widths.sort_by(f32::total_cmp);
        let (width, widest) = (widths[widths.len() / 2], widths[widths.len() * 4 / 5]);
        let evened = |n: usize| match middle.get(n.wrapping_sub(1)).zip(middle.get(n + 1)) {
            Some((before, after)) => (before + after + 2.0 * middle[n]) / 4.0,
            None => middle[n],
        };
        (middle.len() > 2).then(|| Self {
            middle: (0..middle.len()).map(evened).collect(),
            width,
            widest,
        })
    }

    /// A thick line reaches past its ends by half its width.
    pub fn without_caps(mut self) -> Self {
        let cap = ((0.5 * self.width / (CELL * SLICE as f32)) as usize).min(self.middle.len() / 4);
        self.middle.truncate(self.middle.len() - cap);
        self.middle.drain(..cap);
        self
    }

    pub fn length(&self) -> f32 {
        path_length(&self.middle)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{Size, distance_to_path};

    fn around(path: &[Point], is_lit: impl Fn(Point) -> bool) -> Band {
        let all = Size::new(200, 200)
            .area()
            .pixels(Size::new(200, 200))
            .map(|(x, y)| Point::new(x as f32, y as f32));
        let near = all.filter(|&point| distance_to_path(point, path) < 7.0 && is_lit(point));
        Band::of(&Patch::of(near.collect()).unwrap(), 4).unwrap()
    }

    #[test]
    fn a_dashed_bend_is_followed_and_a_ring_is_too_wide() {
        let mut path = [(20.0, 20.0), (20.0, 150.0), (160.0, 150.0), (160.0, 20.0)]
            .map(|(x, y)| Point::new(x, y))
            .to_vec();
        let band = around(&path, |point| (point.x + point.y) % 16.0 < 10.0);
        assert!(band.middle.iter().all(|&point| distance_to_path(point, &path) < 6.0));
        assert!(
            (band.length() / 400.0 - 1.0).abs() < 0.08 && band.widest < 25.0,
            "{}",
            band.length()
        );
        path.push(path[0]);
        assert!(around(&path, |_| true).width > 60.0);
    }
}
