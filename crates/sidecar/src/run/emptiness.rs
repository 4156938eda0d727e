//! How little a game has shown.

use slidescout_core::indicator::Observation;

const GROUND_OF_AN_EMPTY_SCREEN: f32 = 0.92;

/// Whether it holds no more than a bar, a spinner and a few words.
pub fn is_empty(screen: &Observation) -> bool {
    screen.seen().cells.ground_share() >= GROUND_OF_AN_EMPTY_SCREEN
}

#[derive(Default)]
pub struct Emptiness {
    has_shown_a_game: bool,
}

impl Emptiness {
    /// A sparse game shows something by itself, and a slow one fills the screen later.
    pub fn see(&mut self, screen: &Observation, is_touched: bool) {
        self.has_shown_a_game = self.has_shown_a_game
            || !is_empty(screen)
            || !is_touched && screen.seen().frame.blank_colour().is_none();
    }

    /// One flat colour until it was touched, and empty screens since. The buttons of an advert's
    /// frame give those, with no game behind them.
    pub fn has_shown_no_game(&self) -> bool {
        !self.has_shown_a_game
    }
}
