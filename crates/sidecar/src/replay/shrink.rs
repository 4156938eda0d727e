//! Cutting a recording down by delta debugging: large parts first, and then single touches.

use super::Recording;
use slidescout_core::error::Result;
use std::collections::HashSet;

/// A way into a side screen and out again can only go as a whole.
const LONGEST_DETOUR: usize = 3;
/// Tried as the longest wait, the shorter first.
const WAITS_MS: [u64; 2] = [1500, 5000];

struct Search<'a, F> {
    best: &'a mut Recording,
    /// The times of each recording that has been played.
    tried: HashSet<Vec<u64>>,
    play: F,
}

/// `play` gives the part of a recording that brought the errors back, if they came.
/// `best` always brings them, so this may be stopped at any time.
pub async fn shrink(
    best: &mut Recording,
    play: impl AsyncFnMut(&Recording) -> Result<Option<Recording>>,
) -> Result<()> {
    let mut search = Search { best, tried: HashSet::new(), play };
    let mut size = search.best.inputs.len();
    while size > 1 {
        if search.drop_parts(size, size).await? {
            search.hurry(&WAITS_MS[1..]).await?;
        }
        size = size.min(search.best.inputs.len()).div_ceil(2);
    }
    let mut size = 1;
    while size <= LONGEST_DETOUR {
        size = if search.drop_parts(size, 1).await? { 1 } else { size + 1 };
    }
    search.hurry(&WAITS_MS).await
}

impl<F: AsyncFnMut(&Recording) -> Result<Option<Recording>>> Search<'_, F> {
    async fn accepts(&mut self, candidate: Recording) -> Result<bool> {
        let times = |recording: &Recording| recording.inputs.iter().map(|(at, _)| *at).collect();
        self.tried.insert(times(self.best));
        if !self.tried.insert(times(&candidate)) {
            return Ok(false);
        }
        Ok((self.play)(&candidate).await?.map(|shorter| *self.best = shorter).is_some())
    }

    /// From the end, since later touches depend on earlier ones. Says whether any could go.
    async fn drop_parts(&mut self, size: usize, stride: usize) -> Result<bool> {
        let (before, mut end) = (self.best.inputs.len(), self.best.inputs.len());
        while end > 0 {
            let start = end.saturating_sub(size);
            end = match self.accepts(self.best.without(start..end)).await? {
                true => start.min(self.best.inputs.len()),
                false => end.saturating_sub(stride),
            };
        }
        Ok(self.best.inputs.len() < before)
    }

    async fn hurry(&mut self, waits_ms: &[u64]) -> Result<()> {
        for &longest in waits_ms {
            self.accepts(self.best.with_waits_of_at_most(longest)).await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{super::recording::Input, *};
    use slidescout_core::gesture::Gesture;

    /// A game that fails at "abc", from 10 s on. `(` opens a dialog that takes every touch until `)`.
    fn fails_after(recording: &Recording) -> Option<usize> {
        let (mut wanted, mut is_covered) = ("abc", false);
        let position = recording.inputs.iter().position(|(t_ms, input)| {
            let Input::Touch(gesture, _) = input else { return false };
            match char::from(gesture.points[0][0] as u8) {
                '(' => is_covered = true,
                ')' if !is_covered => wanted = "never",
                ')' => is_covered = false,
                key if !is_covered && *t_ms >= 10_000 => wanted = wanted.trim_start_matches(key),
                _ => {}
            }
            wanted.is_empty()
        });
        position.map(|index| index + 1)
    }

    #[tokio::test]
    async fn noise_and_detours_go_and_a_wait_that_is_needed_stays() {
        let keys = format!("abc{0}a{0}(b)(.c){0}b(){0}c..", ".".repeat(40));
        let tap = |key: u8| Input::Touch(Gesture::new(vec![[key.into(), 0]], [0; 3], ""), None);
        let inputs = (0..).step_by(400).zip(keys.bytes().map(tap)).collect();
        let (mut best, mut plays) = (Recording { inputs, end_ms: 99_000 }, 0);
        let play = async |recording: &Recording| {
            plays += 1;
            Ok(fails_after(recording).map(|count| recording.cut(count, 0)))
        };
        shrink(&mut best, play).await.unwrap();
        assert_eq!((best.touches(), fails_after(&best)), (3, Some(3)));
        assert!(plays < 70, "{plays}");
    }
}
