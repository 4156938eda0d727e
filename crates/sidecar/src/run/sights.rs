//! Noting what the game shows: its screens, its scenes, its checkpoints, and how it ends.

use super::{Sidecar, checkpoints::Shown, emptiness::is_empty};
use slidescout_core::indicator::Observation;
use slidescout_device::{Device, Play};
use slidescout_io::{
    record::{Event, clock},
    text::show_status,
};

const STOPPED_AFTER_MS: u64 = 10_000;

impl Sidecar {
    /// For a frame that is known to be the game's.
    pub(super) async fn note_frame(&mut self, screen: &Observation) {
        self.health.saw_game();
        let scenes = self.note_scenes().await;
        let (now, pages) = (self.now_ms(), self.driver.journal.counts.pages);
        self.driver.journal.see(now, screen);
        self.emptiness.see(screen, self.driver.journal.has_been_touched());
        self.last_screen = Some(screen.clone());
        let (cells, is_new_page) = (&screen.seen().cells, self.driver.journal.counts.pages > pages);
        if let Some(explorer) = &mut self.explorer {
            explorer.new_screen.see(now, cells, is_new_page);
        }
        let (activity, console) = (self.device.activity(), self.device.take_console());
        let activity = activity.as_deref();
        self.note_checkpoints(&Shown {
            screen: Some(cells),
            activity,
            scenes: &scenes,
            console: &console,
        });
    }

    fn note_checkpoints(&mut self, shown: &Shown) {
        if self.driver.journal.progress.forced_ms.is_none() {
            for event in self.checkpoints.reached(shown) {
                self.driver.journal.add(self.now_ms(), event);
            }
        }
    }

    /// Gives those that have shown since the last call.
    pub(super) async fn note_scenes(&mut self) -> Vec<String> {
        let Some(scenes) = self.device.scenes().await else { return Vec::new() };
        let (now, journal) = (self.now_ms(), &mut self.driver.journal);
        let known = &journal.progress.scenes.all;
        let mut all = known.clone();
        for name in scenes.all {
            all.extend((!all.contains(&name)).then_some(name));
        }
        if all.len() > known.len() {
            journal.add(now, Event::Scenes { engine: scenes.engine, all });
        }
        let shown = [scenes.shown, scenes.showing.clone()].concat();
        let is_new = |name: &&String| !journal.progress.scenes.displayed.contains(name);
        let new: Vec<_> = shown.iter().filter(is_new).collect();
        for name in new.into_iter().chain(scenes.showing.last()) {
            if self.scene.replace(name.clone()).as_ref() != Some(name) {
                journal.add(now, Event::Scene { name: name.clone() });
            }
        }
        self.reach.iter_mut().for_each(|reach| reach.note_shown(&shown));
        shown
    }

    pub(super) async fn sign_of_loading(&mut self) -> Option<String> {
        let (journal, progress) = (&self.driver.journal, &self.driver.journal.progress);
        let screen = self.last_screen.as_ref().filter(|_| progress.forced_ms.is_none())?;
        // Nobody has tried an untouched game.
        let is_touched = journal.has_been_touched();
        let play = Play {
            is_unplayed: is_touched && !progress.was_played() && journal.counts.gestures == 0,
            has_stopped: is_touched && self.now_ms() >= progress.played_ms + STOPPED_AFTER_MS,
            has_run_code: progress.has_answered_by_code
                || progress.code_gains + journal.counts.escaped > 0,
            is_screen_empty: is_empty(screen),
        };
        let sign = match screen.seen().frame.blank_colour() {
            Some(_) => None,
            None => self.device.loading_sign(play).await,
        };
        let lacks_game = self.emptiness.has_shown_no_game() && progress.may_lack_its_game();
        sign.or(lacks_game.then(|| "every screen was blank or nearly empty".into()))
    }

    pub(super) async fn note_end(&mut self) {
        let (scenes, console) = (self.note_scenes().await, self.device.take_console());
        self.note_checkpoints(&Shown { scenes: &scenes, console: &console, ..Shown::default() });
        self.explain_scenes().await;
        let is_blank = |screen: &Observation| screen.seen().frame.blank_colour().is_some();
        let blank = self.last_screen.as_ref().is_some_and(is_blank).then_some(Event::Blank);
        let loading = self.sign_of_loading().await.map(|sign| Event::Loading { sign });
        let script = self.script.unfinished().map(|reason| Event::ScriptFailed { reason });
        let missed = std::mem::take(&mut self.checkpoints).missed();
        for event in blank.into_iter().chain(loading).chain(script).chain(missed) {
            self.driver.journal.add(self.now_ms(), event);
        }
    }

    pub(super) fn show_status(&self) {
        let (journal, session) = (&self.driver.journal, &self.driver.session);
        if !journal.is_told {
            return;
        }
        let doing = match () {
            () if self.foreground.is_elsewhere => "waiting for the game",
            () if self.script.is_busy() => "following the script",
            () if !session.is_watching() && journal.is_trying => "trying strokes",
            () if !session.is_watching() => "looking for a hint",
            () if journal.progress.forced_ms.is_some() => "exploring a forced scene",
            () if self.explorer.is_some() => "exploring",
            () => "watching",
        };
        let counts = &journal.counts;
        show_status(&format!(
            "{}  pages {}  escaped {} of {}  errors {}  {doing}",
            clock(self.now_ms()),
            counts.pages,
            counts.escaped,
            counts.tarpits,
            counts.crashes + counts.js_errors
        ));
    }
}
