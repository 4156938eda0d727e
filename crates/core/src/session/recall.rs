//! Passing a known tutorial at first sight. If that fails, inference goes on as ever.

use super::{Lesson, Session, judge::Trial, lesson::distance, takeover::Takeover};
use crate::{
    config::Config,
    frame::KeepOut,
    gesture::{Gesture, GestureKind},
    indicator::Observation,
    monitor::Cells,
};

/// A game may not take touches at first sight, and inference cannot stand in for a user's lesson.
const TRIES_IF_TAUGHT: u32 = 3;

#[derive(Default)]
pub struct Recall {
    /// Each with how often it has been tried. A game's board may look like its tutorial ever after.
    known: Vec<(Lesson, u32)>,
    learned: Option<Vec<Lesson>>,
}

impl Recall {
    fn best(&self, frame: &Observation, config: &Config) -> Option<(usize, Gesture)> {
        let (cells, size) = (&frame.seen().cells, frame.seen().frame.size);
        let alike = self.known.iter().enumerate().filter(|(_, (lesson, tries))| {
            *tries < if lesson.is_taught() { TRIES_IF_TAUGHT } else { 1 }
        });
        let alike = alike
            .filter_map(|(index, (lesson, _))| Some((index, distance(&lesson.before, cells)?)));
        let (index, _) = alike.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let is_allowed = |gesture: &Gesture| {
            (config.gesture.taps || gesture.kind != GestureKind::Tap)
                && !KeepOut::on(size, config).is_entered_by(&gesture.path())
        };
        Some((index, self.known[index].0.gesture(size).filter(is_allowed)?))
    }

    pub fn knows(&self, frame: &Observation, config: &Config) -> bool {
        self.best(frame, config).is_some()
    }

    pub fn take(&mut self, frame: &Observation, config: &Config) -> Option<(Gesture, Lesson)> {
        let (index, gesture) = self.best(frame, config)?;
        self.known[index].1 += 1;
        Some((gesture, self.known[index].0.clone()))
    }

    pub fn start_over(&mut self) {
        self.known.iter_mut().for_each(|(_, tries)| *tries = 0);
    }

    pub fn learn(&mut self, takeover: &Takeover, trial: &Trial) {
        let steady =
            |frames: &[Observation]| Cells::steady(frames.iter().map(|frame| &frame.seen().cells));
        if let Some(learned) = self.learned.as_mut().filter(|_| !trial.is_recalled())
            && let Some(last) = takeover.burst.last()
            && let (Some(before), Some(after)) = (steady(&takeover.burst), steady(&trial.changed))
        {
            learned.push(Lesson::new(&trial.gesture, last.seen().frame.size, before, after));
        }
    }
}

impl Session {
    #[doc(hidden)]
    pub fn remember(&mut self, lessons: Vec<Lesson>) {
        let known = lessons.into_iter().map(|lesson| (lesson, 0)).collect();
        self.recall = Recall { known, learned: Some(Vec::new()) };
        self.forget_moves();
    }

    /// Oldest first.
    #[doc(hidden)]
    pub fn take_lessons(&mut self) -> Vec<Lesson> {
        self.recall.learned.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
