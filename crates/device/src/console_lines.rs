//! The lines that a game has logged, until they are looked at.

use std::collections::VecDeque;

/// Several seconds of the noisiest log. The oldest go first.
const MOST_LINES: usize = 20_000;

pub struct ConsoleLines<T>(VecDeque<T>);

impl<T> Default for ConsoleLines<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> ConsoleLines<T> {
    pub fn add(&mut self, line: T) {
        self.0.push_back(line);
        self.0.drain(..self.0.len().saturating_sub(MOST_LINES));
    }

    pub fn take(&mut self) -> Vec<T> {
        std::mem::take(&mut self.0).into()
    }
}
