//! One session, with all that surrounds it whoever sends the frames: bars are cut, the models
//! look, lessons are recalled and kept, and everything is recorded.

mod background_sam;

use background_sam::BackgroundSam;
use slidescout_core::{
    config::Config,
    frame::{Frame, Letterbox, Rect},
    indicator::Observation,
    session::{Action, Mode, Reason, Session},
};
use slidescout_io::record::{Journal, memory::Memory};
use slidescout_models::{Models, Observer};

/// For each frame, call [`observe`](Self::observe), [`step`](Self::step),
/// [`record_events`](Self::record_events) and [`refine`](Self::refine), and give the whole screen
/// to the journal. Times are milliseconds from the run's start.
pub struct Driver {
    pub session: Session,
    pub journal: Journal,
    pub memory: Option<Memory>,
    /// Whether a fuzzer whose touches we do not see takes a step at each `Continue`.
    pub has_other_fuzzer: bool,
    models: Models,
    config: Config,
    letterbox: Letterbox,
    sam: BackgroundSam,
    observer: Observer,
    detector_ran: bool,
}

/// One frame, looked at. The two are the same where the game has no bars.
pub struct Observed {
    /// What is recorded, and what the built-in fuzzer sees.
    pub screen: Observation,
    /// What the session sees.
    pub game: Observation,
}

impl Driver {
    pub fn new(mode: Mode, models: Models, config: &Config, journal: Journal) -> Self {
        Self {
            session: Session::in_mode(mode, config),
            journal,
            memory: None,
            has_other_fuzzer: true,
            observer: Observer::new(&models, config),
            models,
            config: config.clone(),
            letterbox: Letterbox::default(),
            sam: BackgroundSam::default(),
            detector_ran: false,
        }
    }

    /// `crop` gives a part of the same screenshot, from its own pixels and with its own widgets.
    pub fn observe(&mut self, screen: Frame, crop: impl FnOnce(Rect) -> Option<Frame>) -> Observed {
        let (view, has_moved) = self.letterbox.view(&screen.picture, self.session.is_watching());
        if has_moved {
            tracing::debug!(?view, "the black bars have moved");
            self.session.forget_screen();
        }
        let has_bars = view != screen.working_size().area();
        let cut = has_bars.then(|| crop(view.scaled(screen.working_size(), screen.size))).flatten();
        let (game, screen) = match cut {
            Some(mut cut) => {
                cut.t_ms = screen.t_ms;
                (cut, Some(self.without_models(screen)))
            }
            None => (screen, None),
        };
        let game = self.observer.observe(game);
        self.detector_ran |= game.seen().detector_ran;
        Observed { screen: screen.unwrap_or_else(|| game.clone()), game }
    }

    /// For a frame that only the journal is to see.
    pub fn without_models(&self, screen: Frame) -> Observation {
        Observation::new(screen, None, &self.config)
    }

    pub fn has_observed(&self) -> bool {
        self.observer.has_observed()
    }

    pub fn step(&mut self, frame: &Observed) -> Action {
        self.sam.deliver(&mut self.session);
        let action = self.session.step(&frame.game);
        tracing::trace!(t_ms = frame.game.seen().frame.t_ms, ?action);
        if let (Action::Continue, Some(tracker)) = (&action, &mut self.journal.tracker) {
            tracker.hand_back();
        }
        if action == Action::Continue && self.has_other_fuzzer {
            self.journal.let_fuzzer_touch(frame.game.seen().frame.t_ms.unwrap_or(0));
        }
        action
    }

    /// What the session's last call gave rise to. Lessons are stored at once, to outlive a kill.
    pub fn record_events(&mut self, now: u64) {
        for event in self.session.events() {
            self.journal.add(now, event.clone().into());
        }
        if let Some(memory) = &self.memory {
            memory.keep(self.session.take_lessons());
        }
        if let Some(frames) = self.session.take_case() {
            self.journal.add_case(now, frames);
        }
    }

    /// Starts SAM on a new pointer, if there is one, and holds `permit` while that runs.
    pub fn refine(&mut self, permit: impl Send + 'static) {
        self.sam.start(&mut self.session, &self.models, permit);
    }

    /// The fuzzer is running again, so a change is no doing of our gesture.
    pub fn hand_back(&mut self, now: u64, reason: Reason) {
        if !self.session.is_watching() {
            self.session.break_off(reason);
            self.record_events(now);
        }
    }

    /// Gives the session the lessons of the game, or of that mini-game in it, unless it has them.
    pub async fn recall(&mut self, mini_game: Option<Option<&str>>) {
        if let Some(memory) = self.memory.as_mut().filter(|memory| !memory.is_for(mini_game)) {
            let lessons = memory.turn_to(mini_game).await;
            tracing::debug!(count = lessons.len(), ?mini_game, "lessons recalled");
            self.session.remember(lessons);
        }
    }

    pub fn end(&mut self, now: u64, failure: Option<String>) {
        if let Some(frames) = self.session.unfinished_case() {
            self.journal.add_case(now, frames);
        }
        self.journal.end(now, failure);
    }

    /// ONNX Runtime must not be torn down under a thread that is still inside it.
    pub fn wait_for_sam(&mut self) {
        self.sam.finish();
    }

    /// The names of those that have run.
    pub fn models(&self) -> Vec<&'static str> {
        self.sam.models(self.detector_ran)
    }
}
