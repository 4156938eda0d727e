//! Widget pairs, ranked by the paper's f(s, e).

use crate::{
    config,
    frame::{Point, Rect, direction},
};

/// Whether the paper would put widget pairs first.
pub fn is_long(path: &[Point], screen: &Rect, config: &config::Gestures) -> bool {
    (path[path.len() - 1] - path[0]).component_div(&screen.extent()).norm() >= config.t_traj
}

/// Equation 3 of the paper, for a track from `start` to `end`:
/// `-dist(S, s) - dist(E, e) - λ dist(e, L')`, where `L'` runs through `s` parallel to the track.
pub fn f(s: Point, e: Point, (start, end): (Point, Point), lambda: f32) -> f32 {
    let off_line = direction(end - start).perp(&(e - s)).abs();
    -(start - s).norm() - (end - e).norm() - lambda * off_line
}

pub struct Pair {
    pub from: Rect,
    pub to: Rect,
    pub f: f32,
}

/// The best `count` pairs of widgets that run the track's way, best first.
pub fn pairs(widgets: &[Rect], track: (Point, Point), lambda: f32, count: usize) -> Vec<Pair> {
    let mut pairs: Vec<Pair> = (widgets.iter().filter(|_| count > 0))
        .flat_map(|s| widgets.iter().map(move |e| (s, e)))
        .filter(|(s, e)| !s.contains(e.centre()))
        .filter(|(s, e)| (e.centre() - s.centre()).dot(&(track.1 - track.0)) > 0.0)
        .map(|(&from, &to)| Pair { from, to, f: f(from.centre(), to.centre(), track, lambda) })
        .collect();
    if count < pairs.len() {
        pairs.select_nth_unstable_by(count, |a, b| b.f.total_cmp(&a.f));
        pairs.truncate(count);
    }
    pairs.sort_by(|a, b| b.f.total_cmp(&a.f));
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRACK: (Point, Point) = (Point::new(100.0, 100.0), Point::new(200.0, 100.0));

    #[test]
    fn f_is_the_papers_equation() {
        let value = f(Point::new(97.0, 104.0), Point::new(208.0, 106.0), TRACK, 10.0);
        assert!((value - (-5.0 - 10.0 - 10.0 * 2.0)).abs() < 1e-4);
    }

    #[test]
    fn slope_outweighs_nearness() {
        let at = |x, y| Rect::around(Point::new(x, y), 10.0);
        let widgets = [at(90.0, 100.0), at(200.0, 125.0), at(280.0, 100.0)];
        assert_eq!(pairs(&widgets, TRACK, 10.0, 3)[0].to, widgets[2]);
        assert_eq!(pairs(&widgets, TRACK, 0.0, 3)[0].to, widgets[1]);
    }
}
