//! Known states, and the rule that declares a tarpit.

mod cells;
mod changes;
mod histogram;
mod pages;
mod screens;

pub use cells::{Cells, SIDE as CELL_SIDE};
pub use changes::Changes;
pub use histogram::Signature;
pub use pages::Pages;
pub use screens::Screens;

use crate::config;
use std::collections::VecDeque;

/// The states seen longest ago are forgotten past either, which bounds look-up time and memory.
const MAX_KNOWN: usize = 10_000;
const MAX_KNOWN_BYTES: usize = 8 << 20;

pub type StateId = u32;

#[derive(Clone, Copy)]
pub struct Visit {
    pub state: StateId,
    pub is_new: bool,
}

pub struct Monitor {
    config: config::Monitor,
    /// The latest first, since a screen most often repeats the one before.
    known: VecDeque<(StateId, Signature)>,
    known_bytes: usize,
    found: StateId,
    attempts_without_news: u32,
}

impl Monitor {
    pub fn new(config: &config::Monitor) -> Self {
        Self {
            config: config.clone(),
            known: VecDeque::new(),
            known_bytes: 0,
            found: 0,
            attempts_without_news: 0,
        }
    }

    pub fn visit(&mut self, screen: &Signature) -> Visit {
        let (probe, threshold) = (screen.probe(), self.config.same_state);
        let position = self.known.iter().position(|(_, known)| probe.matches(known, threshold));
        let entry = position.and_then(|index| self.known.remove(index));
        let is_new = entry.is_none();
        let entry = entry.unwrap_or_else(|| (self.found, screen.clone()));
        let state = entry.0;
        self.known.push_front(entry);
        self.known_bytes += if is_new { screen.bytes() } else { 0 };
        while self.known.len() > MAX_KNOWN || self.known_bytes > MAX_KNOWN_BYTES {
            self.known_bytes -= self.known.pop_back().map_or(0, |(_, oldest)| oldest.bytes());
        }
        self.found += StateId::from(is_new);
        self.attempts_without_news =
            if is_new { 0 } else { self.attempts_without_news.saturating_add(1) };
        Visit { state, is_new }
    }

    /// Also the id that the next new state will get.
    pub fn states_found(&self) -> StateId {
        self.found
    }

    pub fn is_stuck(&self) -> bool {
        self.attempts_without_news >= self.config.attempts
    }

    /// The fuzzer has control again, and gets its full number of attempts.
    pub fn restart_count(&mut self) {
        self.attempts_without_news = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use image::{Rgb, RgbImage};

    fn screen(shade: u8) -> Signature {
        Signature::of(&RgbImage::from_pixel(32, 32, Rgb([shade * 32; 3])), 4)
    }

    fn stuck_after(shades: impl IntoIterator<Item = u8>) -> Option<usize> {
        let mut monitor = Monitor::new(&Config::default().monitor);
        shades.into_iter().position(|shade| {
            monitor.visit(&screen(shade));
            monitor.is_stuck()
        })
    }

    #[test]
    fn a_tarpit_is_ten_attempts_with_no_new_state() {
        assert_eq!(stuck_after([0; 20]), Some(10));
    }

    #[test]
    fn cycling_among_known_states_is_a_tarpit() {
        assert_eq!(stuck_after([0, 1, 2].repeat(9)), Some(12));
    }

    #[test]
    fn the_states_seen_longest_ago_are_forgotten() {
        let mut monitor = Monitor::new(&Config::default().monitor);
        // Every tile holds every colour, and only the shapes differ.
        let busy = |number: u32| {
            let colour = |x: u32, y: u32| Rgb([x % 8, y % 8, x / 8 % 8].map(|v| v as u8 * 32));
            Signature::of(&RgbImage::from_fn(256 + number % 32, 32 + number / 32, colour), 4)
        };
        let count = (MAX_KNOWN_BYTES / busy(0).bytes() * 3 / 2) as u32;
        assert!((0..count).all(|number| monitor.visit(&busy(number)).is_new));
        assert!(monitor.known_bytes <= MAX_KNOWN_BYTES);
        assert!(!monitor.visit(&busy(count - 2)).is_new && monitor.visit(&busy(0)).is_new);
    }

    #[test]
    fn a_new_state_restarts_the_count() {
        assert_eq!(stuck_after((0..8).flat_map(|shade| [shade; 10])), None);
    }
}
