//! Rejected promises that have no handler yet. A game may add one at any time.

use super::{errors::Thrown, findings::Heard};
use std::{collections::HashSet, time::Duration};
use tokio::time::Instant;

/// Most handlers come within this, and their rejections are never told. A longer wait would lose
/// the screen that goes with one.
const GRACE: Duration = Duration::from_secs(1);
/// Chromium itself follows no more promises than this.
const MOST_FOLLOWED: usize = 1000;

/// A DevTools session, and the exception's id in it.
pub type Promise = (String, u64);

/// The rejections with one cause.
struct Unhandled {
    cause: String,
    first: Thrown,
    promises: HashSet<Promise>,
    at: Instant,
    is_told: bool,
}

#[derive(Default)]
pub struct Rejections(Vec<Unhandled>);

impl Rejections {
    pub fn add(&mut self, promise: Promise, cause: String, first: Thrown, at: Instant) {
        let has_room = self.0.len() < slidescout_io::record::MAX_CAUSES;
        match self.0.iter_mut().find(|known| known.cause == cause) {
            // One that cannot be followed is never handled.
            Some(known) if known.promises.len() >= MOST_FOLLOWED => {
                known.promises.insert(Promise::default());
            }
            Some(known) => _ = known.promises.insert(promise),
            None if has_room => {
                let promises = [promise].into();
                self.0.push(Unhandled { cause, first, promises, at, is_told: false });
            }
            None => {}
        }
    }

    /// Gives the cause to take back, if it has been told and this was its last promise.
    pub fn handle(&mut self, promise: &Promise) -> Option<String> {
        let is_last =
            |known: &mut Unhandled| known.promises.remove(promise) && known.promises.is_empty();
        let index = self.0.iter_mut().position(is_last)?;
        let Unhandled { cause, is_told, .. } = self.0.remove(index);
        is_told.then_some(cause)
    }

    /// When every rejection so far will have had its time.
    pub fn all_due_at(&self) -> Option<Instant> {
        self.0.iter().filter(|known| !known.is_told).map(|known| known.at + GRACE).max()
    }

    pub fn take_due(&mut self, now: Instant) -> Vec<(Instant, Heard)> {
        let due = self.0.iter_mut().filter(|known| !known.is_told && now >= known.at + GRACE);
        let tell = |known: &mut Unhandled| {
            known.is_told = true;
            (known.at, Heard::Rejected(known.cause.clone(), known.first.clone()))
        };
        due.map(tell).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_stands_while_any_of_its_promises_has_no_handler() {
        let (mut rejections, promise) = (Rejections::default(), |id| ("tab".to_string(), id));
        let now = Instant::now();
        for (id, cause) in [(1, "soon"), (2, "late"), (3, "late"), (4, "never")] {
            rejections.add(promise(id), cause.into(), Thrown::default(), now);
        }
        assert!(rejections.take_due(now).is_empty() && rejections.handle(&promise(1)).is_none());
        let later = rejections.all_due_at().unwrap();
        assert_eq!([rejections.take_due(later).len(), rejections.take_due(later).len()], [2, 0]);
        assert!(rejections.handle(&promise(2)).is_none());
        assert!(rejections.handle(&("worker".into(), 4)).is_none());
        assert_eq!(rejections.handle(&promise(3)).unwrap(), "late");
    }
}
