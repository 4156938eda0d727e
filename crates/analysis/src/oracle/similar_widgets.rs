//! Widgets that look alike, found without comparing each with every other.

use super::taps::area;
use slidescout_io::record::Widget;
use std::collections::{HashMap, HashSet};

/// A widget, and whether it answers as a rule.
pub type SimilarWidget = (Widget, bool);

#[derive(Default)]
pub struct SimilarWidgets {
    by_screen: HashMap<usize, Vec<SimilarWidget>>,
    /// One that is on many screens is here once.
    by_height: Vec<SimilarWidget>,
}

fn height(widget: &Widget) -> f32 {
    area(widget).extent().y
}

impl SimilarWidgets {
    /// Each comes with its screen.
    pub fn among(all: impl Iterator<Item = (usize, SimilarWidget)>) -> Self {
        let (mut similar, mut met) = (Self::default(), HashSet::new());
        for (screen, similar_widget @ (widget, answers)) in all {
            similar.by_screen.entry(screen).or_default().push(similar_widget);
            if met.insert((widget.bounds.map(f32::to_bits), widget.colour, answers)) {
                similar.by_height.push(similar_widget);
            }
        }
        similar.by_height.sort_by(|(a, _), (b, _)| height(a).total_cmp(&height(b)));
        similar
    }

    /// Those of its height that have its width and its colour or, on its own screen, either.
    /// One may come twice.
    pub fn of(&self, widget: Widget, screen: usize) -> impl Iterator<Item = &SimilarWidget> {
        let own = area(&widget).extent();
        let has_height =
            move |(other, _): &&SimilarWidget| Widget::is_same_length(own.y, height(other));
        let likenesses = move |(other, _): &SimilarWidget| {
            usize::from(Widget::is_same_length(own.x, area(other).extent().x))
                + usize::from(widget.has_colour_of(other))
        };
        let lower = self.by_height.partition_point(|similar_widget| {
            height(&similar_widget.0) < own.y && !has_height(&similar_widget)
        });
        let anywhere = self.by_height[lower..].iter().take_while(has_height);
        let here = self.by_screen.get(&screen).into_iter().flatten().filter(has_height);
        here.filter(move |similar_widget| likenesses(similar_widget) > 0)
            .chain(anywhere.filter(move |similar_widget| likenesses(similar_widget) == 2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn widget(x: f32, [width, height]: [f32; 2], red: u8) -> Widget {
        Widget {
            bounds: [x, 0.0, x + width, height],
            colour: [red, 0, 0],
            outlined: true,
            declared: false,
        }
    }

    #[test]
    fn a_board_on_a_thousand_screens_is_looked_through_once() {
        let cell = |n: usize| widget(64.0 * (n % 8) as f32, [60.0; 2], 250);
        let similar = SimilarWidgets::among((0..8000).map(|n| (n / 8, (cell(n), false))));
        assert_eq!(similar.of(cell(0), 0).count(), 2 * 8);
    }

    #[test]
    fn on_another_screen_a_twin_needs_both_width_and_colour() {
        let others = [
            (0, widget(1.0, [200.0, 50.0], 0)),
            (1, widget(2.0, [200.0, 50.0], 0)),
            (1, widget(3.0, [104.0, 47.0], 20)),
            (1, widget(4.0, [100.0, 53.0], 0)),
            (0, widget(5.0, [100.0, 40.0], 0)),
            (1, widget(6.0, [100.0, 60.0], 0)),
        ];
        let similar = SimilarWidgets::among(
            others.into_iter().map(|(screen, other)| (screen, (other, true))),
        );
        let found = similar
            .of(widget(0.0, [100.0, 50.0], 0), 0)
            .map(|(similar_widget, _)| similar_widget.bounds[0]);
        assert_eq!(found.collect::<Vec<_>>(), [1.0, 3.0, 4.0]);
    }
}
