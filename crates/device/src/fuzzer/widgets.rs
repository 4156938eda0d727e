//! What the built-in fuzzers make of a widget: how it looks, and how likely it is to be a button.

use crate::Declared;
use slidescout_core::{
    frame::{Frame, Point, Rect, colour_at, colour_gap},
    gesture::Gesture,
};
use slidescout_io::record::Widget;

const EDGE: u8 = 40;

/// In working pixels. `None` for one that is off the screen, or is a backdrop.
pub(super) fn working_area(Declared { area, .. }: &Declared, frame: &Frame) -> Option<Rect> {
    let whole = frame.working_size().area();
    let area = Rect { min: frame.to_working(area.min), max: frame.to_working(area.max) };
    Some(area.intersection(&whole)).filter(|area| (1.0..0.3 * whole.area()).contains(&area.area()))
}

pub(super) fn colour_of(widget: &Rect, frame: &Frame) -> [u8; 3] {
    let mut sums = [0u32; 3];
    for spot in 0..16u8 {
        let share = Point::new(f32::from(spot % 4), f32::from(spot / 4)).add_scalar(1.0) / 5.0;
        let colour = colour_at(&frame.picture, widget.min + widget.extent().component_mul(&share));
        sums.iter_mut().zip(colour).for_each(|(sum, channel)| *sum += u32::from(channel));
    }
    sums.map(|sum| (sum / 16) as u8)
}

/// From working pixels: a tap, or a swipe to `end`.
pub(super) fn touch(start: Point, end: Option<Point>, frame: &Frame) -> Gesture {
    let inside = frame.size.extent().add_scalar(-1.0);
    let place = |point| frame.to_frame(point).inf(&inside).map(|axis| axis as u32).into();
    let points = [start].into_iter().chain(end).map(place).collect();
    Gesture::new(points, [70, if end.is_some() { 200 } else { 0 }, 0], "explorer")
}

pub(super) fn described(widget: &Rect, frame: &Frame) -> Widget {
    let [min, max] = [widget.min, widget.max].map(|corner| frame.to_frame(corner).map(f32::round));
    // The median of a ring of spots, which the label in the middle hardly touches.
    let spots =
        [[0.12, 0.5], [0.88, 0.5], [0.3, 0.18], [0.7, 0.18], [0.3, 0.82], [0.5, 0.82], [0.7, 0.82]];
    let colours = spots.map(|share| {
        colour_at(&frame.picture, widget.min + widget.extent().component_mul(&Point::from(share)))
    });
    let colour = [0, 1, 2].map(|channel| {
        *colours.map(|colour| colour[channel]).select_nth_unstable(spots.len() / 2).1
    });
    Widget {
        bounds: [min.x, min.y, max.x, max.y],
        colour,
        outlined: is_outlined(widget, frame),
        declared: false,
    }
}

pub(super) fn is_outlined(widget: &Rect, frame: &Frame) -> bool {
    let has_edge = |way: Point| {
        let edge = widget.centre() + way.component_mul(&widget.extent()) / 2.0;
        let at = |offset: i8| colour_at(&frame.picture, edge + way * f32::from(offset));
        (-5..=2).any(|inward| colour_gap(at(inward), at(4)) >= EDGE)
    };
    [Point::x(), -Point::x(), Point::y(), -Point::y()].into_iter().all(has_edge)
}

/// Buttons tend to be large, bright and near the middle.
pub(super) fn appeal(widget: &Rect, frame: &Frame) -> f32 {
    let brightness = f32::from(colour_of(widget, frame).into_iter().max().unwrap_or(0)) / 255.0;
    let sideways = (widget.centre().x / frame.picture.width() as f32 - 0.5).abs();
    widget.area().min(4000.0) * (0.2 + brightness) * (1.0 - 1.6 * sideways)
}

/// How well it stands out from the others of its size, as an open level does among locked ones.
pub(super) fn oddness(widget: &Rect, frame: &Frame) -> f32 {
    let colour = colour_of(widget, frame);
    let is_sibling = |other: &&Rect| {
        (other.extent() - widget.extent()).abs().max() < 0.2 * widget.extent().min()
    };
    let is_alike = |other: &&Rect| colour_gap(colour_of(other, frame), colour) < EDGE;
    let siblings = frame.widgets.iter().filter(is_sibling);
    (siblings.clone().count() as f32 / siblings.filter(is_alike).count().max(1) as f32).max(1.0)
}
