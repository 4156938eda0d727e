//! A run's events: counted, shown, and stored in its folder with the screens that they are about.

use super::{
    About, Break, Causes, Counts, Event, FailedRequest, Progress, ScreenTracker,
    answers::Answers,
    folder::Folder,
    line::{Line, VERSION},
    progress::Stroke,
};
use crate::text::note;
use slidescout_core::{config::Config, error::Result, indicator::Observation, monitor::Pages};
use std::path::Path;

pub struct Journal {
    pub counts: Counts,
    pub causes: Causes,
    pub progress: Progress,
    pub failed_requests: Vec<FailedRequest>,
    /// What has kept its own time on a stepped clock.
    pub unstepped: Vec<String>,
    /// Whether events are told on standard error.
    pub is_told: bool,
    /// Whether a try has been made on a tarpit that has not ended.
    pub is_trying: bool,
    /// Kept only along with a folder.
    pub tracker: Option<ScreenTracker>,
    first_escape_ms: Option<u64>,
    pages: Pages,
    answers: Answers,
    /// What a script brings about is no sign that the game can be played.
    is_on_script: bool,
    folder: Option<Folder>,
}

impl Journal {
    /// An earlier run's events are never overwritten.
    pub fn open(
        folder: Option<&Path>,
        game: Option<String>,
        mut about: About,
        config: &Config,
    ) -> Result<Self> {
        let tracker = folder.map(|_| ScreenTracker::new(about.seed.is_some(), config));
        let whole_path = folder.and_then(|path| std::path::absolute(path).ok());
        let is_local = about.setup.as_ref().is_some_and(|setup| setup.url.is_some());
        about.folder = whole_path.filter(|_| is_local).map(|path| path.display().to_string());
        let folder = folder
            .map(|path| Folder::create(path, game, about.check, &config.record))
            .transpose()?
            .flatten();
        let mut journal = Self {
            counts: Counts::default(),
            causes: Causes::default(),
            progress: Progress::default(),
            answers: Answers::new(config.explore.same_screen),
            failed_requests: Vec::new(),
            unstepped: Vec::new(),
            is_told: true,
            is_trying: false,
            is_on_script: false,
            tracker,
            first_escape_ms: None,
            pages: Pages::default(),
            folder,
        };
        journal.add(0, Event::Start { version: VERSION, about: about.into() });
        Ok(journal)
    }

    /// For a run that never began, so that its folder can be used again.
    pub fn discard(self) {
        self.folder.map(Folder::discard);
    }

    /// The screen that the next events are about.
    pub fn see(&mut self, t_ms: u64, screen: &Observation) {
        self.follow(t_ms, screen);
        if let Some(page) = self.pages.add(&screen.seen().frame.picture) {
            self.add(t_ms, Event::Page { page });
        }
        if self.answers.see(t_ms, &screen.seen().cells) {
            self.add(t_ms, Event::Answered { by_code: false });
        }
    }

    /// Says that a fuzzer whose touches we do not see is free to make them.
    pub fn let_fuzzer_touch(&mut self, t_ms: u64) {
        self.is_on_script = false;
        self.answers.touch(t_ms);
    }

    pub fn has_been_touched(&self) -> bool {
        self.answers.has_been_touched()
    }

    /// For a frame that is not to count as a page.
    pub fn follow(&mut self, t_ms: u64, screen: &Observation) {
        self.folder.iter_mut().for_each(|folder| folder.see(t_ms, screen));
        self.on_tracker(t_ms, |tracker| tracker.see(t_ms, screen));
    }

    /// Adds the events that `act` gives.
    pub fn on_tracker<I: IntoIterator<Item = Event>>(
        &mut self,
        t_ms: u64,
        act: impl FnOnce(&mut ScreenTracker) -> I,
    ) {
        self.tracker
            .as_mut()
            .map(act)
            .into_iter()
            .flatten()
            .for_each(|event| self.add(t_ms, event));
    }

    pub fn add_case(&mut self, t_ms: u64, frames: Vec<Observation>) {
        if let Some(folder) = self.folder.as_mut().and_then(|folder| folder.save_case(frames)) {
            self.add(t_ms, Event::Case { folder });
        }
    }

    pub fn add(&mut self, t_ms: u64, event: Event) {
        self.add_late(t_ms, t_ms, event);
    }

    /// For an event that became known only some time after it `happened_ms`.
    pub fn add_late(&mut self, t_ms: u64, happened_ms: u64, mut event: Event) {
        self.is_on_script = event.touch().map_or(self.is_on_script, Stroke::is_scripted);
        if matches!(event, Event::Answered { .. }) && self.is_on_script {
            return;
        }
        event.redact();
        if matches!(event, Event::Forced { .. }) {
            self.on_tracker(t_ms, |tracker| tracker.break_off(Break::Forced, t_ms, None));
        }
        if event.touch().is_some() {
            if !self.is_on_script {
                self.answers.touch(t_ms);
            }
            self.on_tracker(t_ms, |tracker| {
                tracker.touch(t_ms, matches!(event, Event::Step { .. }))
            });
        }
        self.counts.add(t_ms, &event);
        self.is_trying = match event {
            Event::Gesture { .. } => true,
            Event::Escaped { .. } | Event::Unsure { .. } | Event::GaveUp { .. } => false,
            _ => self.is_trying,
        };
        match &event {
            Event::Escaped { .. } => _ = self.first_escape_ms.get_or_insert(t_ms),
            Event::RequestFailed(request) => self.failed_requests.push(request.clone()),
            Event::Restart | Event::Crash { .. } => self.answers.lose_sight(),
            Event::Unstepped { what } => self.unstepped.push(what.clone()),
            _ => {}
        }
        let is_after_escape = self.first_escape_ms.is_some_and(|escape| escape <= happened_ms);
        let after_escape = event.is_error().then_some(is_after_escape);
        tracing::trace!(t_ms, "{event}");
        if self.is_told && event.is_news() {
            let when = match after_escape {
                Some(_) if self.progress.forced_ms.is_some() => " (after a forced entry)",
                Some(true) => " (after an escape)",
                _ => "",
            };
            note(format!("{:5.1} s  {event}{when}", t_ms as f32 / 1000.0));
        }
        let mut line = Line { after_escape, ..Line::of(t_ms, event) };
        self.folder.iter_mut().for_each(|folder| folder.write(&mut line, happened_ms));
        self.causes.add(&line, is_after_escape);
        self.progress.add(&line);
    }

    pub fn add_lcov(&mut self, name: &str, lcov: &str) {
        self.folder.iter_mut().for_each(|folder| folder.save_lcov(name, lcov));
    }

    pub fn end(&mut self, t_ms: u64, failure: Option<String>) {
        let left_out = self.folder.as_mut().map_or(0, Folder::finish_cases);
        self.add(t_ms, Event::End { failure, left_out });
    }
}
