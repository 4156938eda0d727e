//! The built-in visual fuzzer. It taps and drags what looks like a widget: untried ones first, then
//! those that have brought new code or a new screen, then those that lead somewhere.

use super::{
    new_screen_timer::NewScreenTimer,
    random,
    widgets::{appeal, colour_of, described, is_outlined, oddness, touch, working_area},
};
use crate::Declared;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use regex::Regex;
use slidescout_core::{
    frame::{Frame, Point, Rect},
    gesture::{Gesture, propose_controls},
    monitor::Cells,
};
use slidescout_io::record::Widget;
use std::{
    collections::{HashMap, VecDeque},
    f32::consts::FRAC_PI_2,
    sync::LazyLock,
};

/// A game may want a touch where nothing has an outline.
const BLIND_SHARE: f64 = 0.1;
/// Past this, everything counts as untried again.
const MAX_REMEMBERED: usize = 50_000;
const MOST_SCREENS: usize = 256;
/// In working pixels. Coarse, so that a button that pulses stays one widget.
const CELL: f32 = 20.0;
/// The share of the screen that differs on another one.
const ANOTHER_SCREEN: f32 = 0.2;
/// Most screens are menus, so each gets this many taps before its first swipe.
const FIRST_TAPS: u32 = 3;
/// So many steps that bring nothing, and it is at a dead end. Each dead end doubles this.
const FIRST_PATIENCE: u32 = 40;

static WAY_IN: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(?i)\b(play|start|begin|go|ok|yes|continue|next|accept|agree|new game|level|1)\b|开始|确定|继续";
    Regex::new(words).expect("the pattern is sound")
});

/// A widget is known by its place, size and colour, which outlast an animated backdrop.
#[derive(PartialEq, Eq, Hash)]
struct Touch {
    place: [u8; 2],
    size: u32,
    colour: [u8; 3],
    is_swipe: bool,
}

struct LastStep {
    touch: Option<Touch>,
    is_swipe: bool,
    before: Cells,
}

pub struct Explorer {
    pub new_screen: NewScreenTimer,
    rng: StdRng,
    is_random: bool,
    /// How far each touch is used up: a try that brings nothing adds 1, and any other less.
    used: HashMap<Touch, f32>,
    last: Option<LastStep>,
    screens: VecDeque<Cells>,
    steps_on_screen: u32,
    statements_run: u64,
    /// How often taps and swipes have lately brought something new.
    yields: [f32; 2],
    fruitless_steps: u32,
    patience: u32,
    /// Whether a tap has led off a screen, which may have had other ways on.
    has_left_a_menu: bool,
}

impl Touch {
    fn of(widget: &Rect, frame: &Frame, is_swipe: bool) -> Self {
        Self {
            place: widget.centre().map(|axis| (axis / CELL) as u8).into(),
            size: (widget.area() as u32).max(1).ilog(4),
            colour: colour_of(widget, frame).map(|channel| channel >> 6),
            is_swipe,
        }
    }
}

impl Explorer {
    /// A random one touches anywhere and learns nothing, as Monkey does.
    pub fn new(seed: u64, is_random: bool) -> Self {
        Self {
            new_screen: NewScreenTimer::default(),
            rng: StdRng::seed_from_u64(seed),
            is_random,
            used: HashMap::new(),
            last: None,
            screens: VecDeque::new(),
            steps_on_screen: 0,
            statements_run: 0,
            yields: [0.5; 2],
            fruitless_steps: 0,
            patience: FIRST_PATIENCE,
            has_left_a_menu: false,
        }
    }

    /// The frame with its widgets, for the next step and for the sidecar.
    pub fn with_widgets(frame: Frame) -> Frame {
        Frame { widgets: propose_controls(&frame.picture), ..frame }
    }

    /// Before each step: what has come of the last. `statements_run` counts from the run's start.
    pub fn learn(&mut self, frame: &Frame, statements_run: u64) {
        let cells = Cells::of(&frame.picture);
        let is_unlike = |known: &Cells| known.change(&cells) > ANOTHER_SCREEN;
        let is_new_screen = self.screens.iter().all(is_unlike);
        let has_new_code =
            statements_run > std::mem::replace(&mut self.statements_run, statements_run);
        if let Some(LastStep { touch, is_swipe, before }) = self.last.take() {
            let has_gained = is_new_screen || has_new_code;
            self.fruitless_steps =
                if has_gained { 0 } else { self.fruitless_steps.saturating_add(1) };
            self.has_left_a_menu |= !is_swipe && is_unlike(&before);
            let lately = &mut self.yields[usize::from(is_swipe)];
            *lately += 0.1 * (f32::from(has_gained) - *lately);
            let refund = match (has_gained, is_unlike(&before)) {
                (true, _) => 0.8,
                (_, true) => 0.6,
                _ => 0.0,
            };
            touch
                .and_then(|touch| self.used.get_mut(&touch))
                .into_iter()
                .for_each(|used| *used -= refund);
        }
        if is_new_screen {
            self.screens.push_front(cells);
            self.screens.truncate(MOST_SCREENS);
            // A game that is always moving would never get a swipe.
            self.steps_on_screen *= u32::from(self.steps_on_screen < 2 * FIRST_TAPS);
        }
    }

    /// Says, once, that it is at a dead end, and would do better from the game's start.
    pub fn wants_restart(&mut self) -> bool {
        let wants = self.has_left_a_menu && self.fruitless_steps >= self.patience;
        if wants {
            (self.fruitless_steps, self.steps_on_screen, self.has_left_a_menu) = (0, 0, false);
            self.patience = self.patience.saturating_mul(2);
        }
        wants
    }

    /// With the widget that it begins on, if any.
    pub fn step(&mut self, frame: &Frame, declared: &[Declared]) -> (Gesture, Option<Widget>) {
        if self.is_random {
            return (random::gesture(frame.size, &mut self.rng), None);
        }
        self.steps_on_screen = self.steps_on_screen.saturating_add(1);
        let [taps, swipes] = self.yields.map(|lately| f64::from(lately) + 0.1);
        let is_swipe = self.steps_on_screen > FIRST_TAPS
            && self.rng.random_bool(swipes / (2.0 * taps + swipes));
        let widget = self.choose(frame, declared, is_swipe);
        let touched = widget.map(|widget| Touch::of(&widget, frame, is_swipe));
        self.last = Some(LastStep { touch: touched, is_swipe, before: Cells::of(&frame.picture) });
        let start = widget.map_or_else(|| self.anywhere(frame), |widget| widget.centre());
        let end = is_swipe.then(|| self.end_of_swipe(start, frame));
        (touch(start, end, frame), widget.map(|widget| described(&widget, frame)))
    }

    fn choose(&mut self, frame: &Frame, declared: &[Declared], is_swipe: bool) -> Option<Rect> {
        if self.rng.random_bool(BLIND_SHARE) {
            return None;
        }
        let seen = frame.widgets.iter().map(|widget| {
            let outline = if is_outlined(widget, frame) { 1.0 } else { 0.3 };
            (*widget, appeal(widget, frame) * outline * oddness(widget, frame))
        });
        let buttons = declared.iter().filter(|control| control.is_enabled && !is_swipe);
        let buttons = buttons.filter_map(|control| {
            let area = working_area(control, frame)?;
            let trust = if WAY_IN.is_match(&control.words) { 10.0 } else { 2.0 };
            Some((area, trust * appeal(&area, frame).max(1000.0)))
        });
        let widgets: Vec<_> = seen.chain(buttons).collect();
        let weight = |(widget, appeal): &(Rect, f32)| {
            let used = self.used.get(&Touch::of(widget, frame, is_swipe)).unwrap_or(&0.0);
            appeal / (1.0 + used).powi(5)
        };
        let (widget, _) = widgets.choose_weighted(&mut self.rng, weight).ok()?;
        if self.used.len() >= MAX_REMEMBERED {
            self.used.clear();
        }
        *self.used.entry(Touch::of(widget, frame, is_swipe)).or_default() += 1.0;
        Some(*widget)
    }

    fn anywhere(&mut self, frame: &Frame) -> Point {
        frame.working_size().extent().map(|side| side * self.rng.random_range(0.08..0.92))
    }

    /// Onto another widget, or some way along an axis.
    fn end_of_swipe(&mut self, start: Point, frame: &Frame) -> Point {
        let other = frame.widgets.choose(&mut self.rng).map(Rect::centre);
        let angle = FRAC_PI_2 * f32::from(self.rng.random_range(0..4u8));
        let along = Point::new(angle.cos(), angle.sin()) * self.rng.random_range(40.0..160.0);
        let takes_other = self.rng.random_bool(0.5);
        other.filter(|other| takes_other && (other - start).norm() > CELL).unwrap_or(start + along)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::{Rgb, RgbImage};
    use slidescout_core::gesture::GestureKind;
    use std::collections::HashSet;

    /// Twelve buttons, each in a cell of 96 by 128 pixels.
    fn menu() -> Frame {
        let is_button = |x, y| (20..76).contains(&(x % 96)) && (40..88).contains(&(y % 128));
        let picture =
            RgbImage::from_fn(288, 512, |x, y| Rgb([if is_button(x, y) { 240 } else { 40 }; 3]));
        Explorer::with_widgets(Frame::from_rgb(288, 512, &picture).unwrap())
    }

    fn steps(seed: u64, count: usize) -> Vec<Gesture> {
        let (mut explorer, menu) = (Explorer::new(seed, false), menu());
        (0..count).map(|_| explorer.step(&menu, &[]).0).collect()
    }

    #[test]
    fn the_seed_decides_the_steps_and_they_stay_on_the_screen() {
        assert!(steps(1, 30) == steps(1, 30) && steps(1, 30) != steps(2, 30));
        let steps = steps(1, 300);
        assert!(steps.iter().flat_map(|step| &step.points).all(|&[x, y]| x < 288 && y < 512));
        assert!(steps.iter().any(|step| step.kind == GestureKind::Swipe));
    }

    #[test]
    fn a_widget_that_brings_new_code_is_preferred() {
        let (mut explorer, menu, mut statements) = (Explorer::new(1, false), menu(), 0);
        for _ in 0..300 {
            explorer.learn(&menu, statements);
            let [x, y] = explorer.step(&menu, &[]).0.points[0];
            statements += u64::from((x / 96, y / 128) == (0, 3));
        }
        // With no reward it gets fewer than a twelfth, being at the side.
        assert!(statements > 300 / 6, "{statements}");
    }

    #[test]
    fn a_dead_end_is_left_only_if_a_menu_lies_behind() {
        let restarts = |first: &Frame| {
            let (mut explorer, end) = (Explorer::new(1, false), Frame::black(menu().size));
            let is_restart = |step: &u32| {
                let frame = if *step == 0 { first } else { &end };
                explorer.learn(frame, 0);
                let wants = explorer.wants_restart();
                explorer.step(frame, &[]);
                wants
            };
            (0..100).filter(is_restart).collect::<Vec<_>>()
        };
        assert_eq!(restarts(&menu()), [FIRST_PATIENCE + 1]);
        assert!(restarts(&Frame::black(menu().size)).is_empty());
    }

    #[test]
    fn untried_widgets_come_first() {
        let buttons_in_twelve_taps = |seed| {
            let taps = steps(seed, 60).into_iter().filter(|step| step.kind == GestureKind::Tap);
            let cell = |tap: Gesture| (tap.points[0][0] / 96, tap.points[0][1] / 128);
            taps.take(12).map(cell).collect::<HashSet<_>>().len()
        };
        // Taps with no memory would reach 7.8 on average.
        assert!((0..20).map(buttons_in_twelve_taps).sum::<usize>() > 20 * 10);
    }
}
