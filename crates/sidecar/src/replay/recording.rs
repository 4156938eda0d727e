//! What slidescout did to a game, and when.

use slidescout_core::{frame::Size, gesture::Gesture};
use slidescout_io::{
    record::{Event, PastRun, Touch},
    script::Text,
};
use std::ops::Range;

/// An error may come this much later than it did.
const SLACK_MS: u64 = 2000;
/// No stroke of ours is longer, so only a damaged log has one.
const LONGEST_PART_MS: u32 = 60_000;

#[derive(Clone)]
pub enum Input {
    /// In pixels of a screen of that size, where the run tells it.
    Touch(Gesture, Option<Size>),
    Restart,
    Type(Text),
    /// A forced entry to that scene.
    Enter(String),
}

#[derive(Clone, Default)]
pub struct Recording {
    /// Each with its time.
    pub inputs: Vec<(u64, Input)>,
    pub end_ms: u64,
}

fn gesture(touch: &Touch) -> Gesture {
    let points = touch.points.iter().map(|point| point.map(|axis| axis as u32)).collect();
    let times = [touch.hold_ms, touch.duration_ms, touch.rest_ms].map(|ms| ms.min(LONGEST_PART_MS));
    Gesture::new(points, times, "replay")
}

impl Recording {
    pub fn of(run: &PastRun) -> Self {
        let (mut inputs, mut screen) = (Vec::new(), None);
        for line in run.lines.iter().filter(|_| !run.about.dry_run) {
            let shown = line.picture.as_ref().map(|picture| picture.screen);
            screen = shown.filter(|sides| !sides.contains(&0)).or(screen);
            let size = screen.map(|[width, height]| Size::new(width, height));
            let input = match &line.event {
                Event::Restart => Some(Input::Restart),
                Event::Typed(text) => Some(Input::Type(text.clone())),
                Event::Forced { scene, .. } => Some(Input::Enter(scene.clone())),
                other => (other.touch().filter(|touch| !touch.points.is_empty()))
                    .map(|touch| Input::Touch(gesture(touch), size)),
            };
            inputs.extend(input.map(|input| (line.t_ms, input)));
        }
        inputs.sort_by_key(|(t_ms, _)| *t_ms);
        Self { inputs, end_ms: run.counts.duration_ms.saturating_add(SLACK_MS) }
    }

    /// Before the game is opened, which may print a secret that it has saved.
    pub fn hide_secrets(&self) -> Result<(), String> {
        self.inputs.iter().try_for_each(|(_, input)| match input {
            Input::Type(text) => text.value().map(drop),
            _ => Ok(()),
        })
    }

    pub fn touches(&self) -> usize {
        self.inputs.iter().filter(|(_, input)| matches!(input, Input::Touch(..))).count()
    }

    /// Its first inputs, which have brought an error at that time.
    pub fn cut(&self, count: usize, error_ms: u64) -> Self {
        let inputs = self.inputs[..count].to_vec();
        let last_ms = inputs.last().map_or(0, |(t_ms, _)| *t_ms);
        Self { inputs, end_ms: error_ms.max(last_ms) + SLACK_MS }
    }

    /// The others keep their times, and so meet the same animations and random draws.
    pub(super) fn without(&self, range: Range<usize>) -> Self {
        let mut rest = self.clone();
        rest.inputs.drain(range);
        rest
    }

    pub(super) fn with_waits_of_at_most(&self, longest_ms: u64) -> Self {
        let (mut hurried, mut saved, mut last) = (self.clone(), 0, 0);
        for (t_ms, _) in &mut hurried.inputs {
            saved += (*t_ms - last).saturating_sub(longest_ms);
            (last, *t_ms) = (*t_ms, *t_ms - saved);
        }
        hurried.end_ms -= saved;
        hurried
    }
}
