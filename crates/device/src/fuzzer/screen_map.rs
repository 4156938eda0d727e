//! The screens that the inspector has met, their controls, and where each has led.

use super::widgets::{appeal, described, touch, working_area};
use crate::Declared;
use slidescout_core::{
    frame::{Frame, KeepOut, Rect},
    gesture::{Gesture, controls},
};
use slidescout_io::record::Widget;
use std::collections::{BTreeMap, HashSet, VecDeque};

/// A tap may be lost, or a change be scenery's, so a control that leads nowhere gets a second.
const TAPS_IN_VAIN: u32 = 2;

pub struct Control {
    pub tap: Gesture,
    pub widget: Widget,
    pub appeal: f32,
    pub taps: u32,
    /// In a row.
    pub ignored: u32,
    pub leads_to: Option<usize>,
    is_repeated: bool,
}

pub struct Place {
    pub controls: Vec<Control>,
    /// The screen that has followed with no tap of the inspector's, as after a splash or a tutorial.
    pub passes_to: Option<usize>,
    pub is_given: bool,
    /// How often its controls have had a new chance, as it may have frozen.
    pub revivals: u32,
}

/// The first thing to do on the way to another screen.
pub enum Way {
    Tap(usize),
    Wait,
}

#[derive(Default)]
pub struct ScreenMap(pub BTreeMap<usize, Place>);

impl Control {
    pub fn is_given_up(&self) -> bool {
        self.ignored >= TAPS_IN_VAIN
    }

    /// Makes it untried, once, so that what looked wrong is confirmed on another visit.
    pub fn repeat(&mut self) {
        if !std::mem::replace(&mut self.is_repeated, true) {
            (self.taps, self.ignored, self.leads_to) = (0, 0, None);
        }
    }

    pub fn needs_tap(&self) -> bool {
        self.leads_to.is_none() && self.taps < TAPS_IN_VAIN
    }
}

impl Place {
    pub fn on(frame: &Frame, declared: &[Declared], keep_out: &KeepOut, is_given: bool) -> Self {
        let (declared, enabled): (Vec<_>, Vec<_>) = (declared.iter())
            .filter_map(|control| Some((working_area(control, frame)?, control.is_enabled)))
            .unzip();
        let control = |(index, area): (usize, &Rect)| {
            let widget = Widget { declared: index < declared.len(), ..described(area, frame) };
            let likelihood = if widget.declared || widget.outlined { 1.0 } else { 0.03 };
            let (tap, appeal) =
                (touch(area.centre(), None, frame), likelihood * appeal(area, frame).max(1.0));
            Control { tap, widget, appeal, taps: 0, ignored: 0, leads_to: None, is_repeated: false }
        };
        let mut controls: Vec<_> = controls(&frame.picture, &declared)
            .iter()
            .enumerate()
            .filter(|(index, _)| enabled.get(*index) != Some(&false))
            .map(control)
            .collect();
        controls.retain(|control| !keep_out.is_entered_by(&control.tap.path()));
        controls.sort_by(|a, b| {
            b.widget.declared.cmp(&a.widget.declared).then(b.appeal.total_cmp(&a.appeal))
        });
        Self { controls, passes_to: None, is_given, revivals: 0 }
    }
}

impl ScreenMap {
    /// Its buttons that may be dead get another chance. A blinking light can pass for an answer, so
    /// one that looks like a way to another screen gets it even if it seemed to answer.
    pub fn leave(&mut self, screen: usize) {
        let all = self.0.values().flat_map(|place| &place.controls);
        let working = all.filter(|control| control.taps > 0 && control.ignored == 0);
        let working: Vec<_> =
            working.map(|control| (control.widget, control.leads_to.is_some())).collect();
        let may_be_dead = |control: &&mut Control| {
            let (widget, is_ignored) = (control.widget, control.ignored > 0);
            let is_claim = |(other, leads_on): &(Widget, bool)| {
                (is_ignored || *leads_on)
                    && widget.outlined
                    && widget.is_twin_of(other)
                    && widget.bounds != other.bounds
            };
            control.leads_to.is_none()
                && control.taps >= TAPS_IN_VAIN
                && (widget.declared && is_ignored || working.iter().any(is_claim))
        };
        let controls = self.0.get_mut(&screen).into_iter().flat_map(|place| &mut place.controls);
        controls.filter(may_be_dead).for_each(Control::repeat);
    }

    /// By the fewest screens.
    pub fn way(&self, start: usize, is_goal: impl Fn(&Place) -> bool) -> Option<Way> {
        let (mut met, mut queue) = (HashSet::from([start]), VecDeque::from([(start, None)]));
        while let Some((screen, first)) = queue.pop_front() {
            let Some(place) = self.0.get(&screen) else { continue };
            if screen != start && is_goal(place) {
                return first.map(|control: Option<usize>| control.map_or(Way::Wait, Way::Tap));
            }
            let by_tap = place
                .controls
                .iter()
                .enumerate()
                .filter_map(|(index, control)| Some((control.leads_to?, Some(index))));
            let ways = by_tap.chain(place.passes_to.map(|next| (next, None)));
            queue.extend(
                ways.filter(|(next, _)| met.insert(*next))
                    .map(|(next, way)| (next, first.or(Some(way)))),
            );
        }
        None
    }
}
