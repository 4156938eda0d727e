//! A run's events: counted, shown, and stored in its folder with the screens that they are about.

use super::{
    About, Causes, Counts, Event, FailedRequest, ScreenTracker,
    folder::Folder,
    line::{Line, VERSION},
};
use crate::text::note;
use slidescout_core::{config::Config, error::Result, indicator::Observation, monitor::Pages};
use std::path::Path;

pub struct Journal {
    pub counts: Counts,
    pub causes: Causes,
    pub failed_requests: Vec<FailedRequest>,
    /// What has kept its own time on a stepped clock.
    pub unstepped: Vec<String>,
    /// Whether events are told on standard error.
    pub is_told: bool,
    /// Kept only along with a folder.
    pub tracker: Option<ScreenTracker>,
    first_escape_ms: Option<u64>,
    pages: Pages,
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
            failed_requests: Vec::new(),
            unstepped: Vec::new(),
            is_told: true,
            tracker,
            first_escape_ms: None,
            pages: Pages::default(),
            folder,
        };
        journal.add(0, Event::Start { version: VERSION, about });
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
        event.redact();
        if event.touch().is_some() {
            self.on_tracker(t_ms, |tracker| {
                tracker.touch(t_ms, matches!(event, Event::Step { .. }))
            });
        }
        self.counts.add(t_ms, &event);
        match &event {
            Event::Escaped { .. } => _ = self.first_escape_ms.get_or_insert(t_ms),
            Event::RequestFailed(request) => self.failed_requests.push(request.clone()),
            Event::Unstepped { what } => self.unstepped.push(what.clone()),
            _ => {}
        }
        let is_after_escape = self.first_escape_ms.is_some_and(|escape| escape <= happened_ms);
        self.causes.add(&event, is_after_escape);
        let after_escape = event.is_error().then_some(is_after_escape);
        tracing::trace!(t_ms, "{event}");
        if self.is_told && event.is_news() {
            let when = if after_escape == Some(true) { " (after an escape)" } else { "" };
            note(format!("{:5.1} s  {event}{when}", t_ms as f32 / 1000.0));
        }
        if let Some(folder) = &mut self.folder {
            folder.write(
                Line { t_ms, event, picture: None, steps: Vec::new(), after_escape },
                happened_ms,
            );
        }
    }

    pub fn add_lcov(&mut self, lcov: &str) {
        self.folder.iter_mut().for_each(|folder| folder.save_lcov(lcov));
    }

    pub fn end(&mut self, t_ms: u64, failure: Option<String>) {
        let left_out = self.folder.as_mut().map_or(0, Folder::finish_cases);
        self.add(t_ms, Event::End { failure, left_out });
    }
}
