//! The frames from before a pause. Some hints play once, and are over by the time we look.

use super::shedding::thin;
use crate::{
    indicator::Observation,
    monitor::{Cells, Signature, StateId},
};
use std::collections::VecDeque;

const RECENT_FRAMES: usize = 20;
const FIRST_FRAMES: usize = 10;
const STATES: usize = 4;

/// Enough of a screen to know it again.
#[derive(Clone)]
pub struct Look {
    signature: Signature,
    pub cells: Cells,
}

impl Look {
    pub fn of(observation: &Observation) -> Self {
        let seen = observation.seen();
        Self { signature: seen.signature.clone(), cells: seen.cells.clone() }
    }

    /// Whether a blank frame is this screen without its pointer.
    pub fn is_ground_of(&self, blank: &Observation) -> bool {
        self.cells.change(&blank.seen().cells) < 0.002
    }

    /// Looser than a state: a caption may come and go, and a backdrop may scroll.
    pub fn is_like(&self, observation: &Observation) -> bool {
        let seen = observation.seen();
        self.cells.change(&seen.cells) < 0.2 || self.signature.probe().matches(&seen.signature, 0.9)
    }
}

#[derive(Default)]
pub struct History {
    recent: Vec<(u64, Observation)>,
    firsts: VecDeque<(StateId, Vec<(u64, Observation)>)>,
}

impl History {
    pub fn add(&mut self, now: u64, state: StateId, observation: &Observation) {
        self.recent.push((now, observation.clone()));
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_FRAMES));
        let known = self.firsts.iter().position(|(id, _)| *id == state);
        let mut entry =
            known.and_then(|index| self.firsts.remove(index)).unwrap_or((state, Vec::new()));
        if entry.1.len() < FIRST_FRAMES {
            entry.1.push((now, observation.clone()));
        }
        self.firsts.push_front(entry);
        self.firsts.truncate(STATES);
    }

    pub fn len(&self) -> usize {
        self.recent.len() + self.firsts.iter().map(|(_, frames)| frames.len()).sum::<usize>()
    }

    pub fn shed(&mut self, most: usize) {
        if self.len() > most {
            self.firsts.truncate(1);
            self.firsts.iter_mut().for_each(|(_, frames)| frames.truncate(most / 3));
            thin(&mut self.recent, most - most / 3, |(time, _)| *time);
        }
    }

    /// The kept frames of one screen, oldest first.
    pub fn frames_of(&self, state: StateId, screen: &Look) -> Vec<Observation> {
        let firsts =
            self.firsts.iter().filter(|(id, _)| *id == state).flat_map(|(_, frames)| frames);
        let mut frames: Vec<_> =
            firsts.chain(&self.recent).filter(|(_, o)| screen.is_like(o)).collect();
        frames.sort_by_key(|(time, _)| *time);
        frames.dedup_by_key(|(time, _)| *time);
        frames.into_iter().map(|(_, observation)| observation.clone()).collect()
    }
}
