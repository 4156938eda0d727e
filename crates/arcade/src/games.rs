//! The built-in games: a chain of tutorials, then levels that any fuzzer can play.

use super::menu_game::{Bug, Fair, ROOMS};
use slidescout_core::{
    error::{Error, Result},
    frame::{Point, Rect},
};

pub const LEVELS: usize = 6;
pub const PLAY_BUTTON: Rect = Rect::new(40.0, 420.0, 500.0, 880.0);
/// How near to its place a stroke must start and end.
const TOLERANCE: f32 = 42.0;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Title {
    /// Drag fruit into a basket
    Orchard,
    /// Swap two neighbours; any touch hides the hint for a while
    Gems,
    /// Drop a piece that rides above the finger, so copying the hand fails
    Blocks,
    /// The orchard's tutorial, then menus that take --bug
    Fair,
}

#[derive(Clone, Copy)]
pub struct Lesson {
    pub from: Point,
    pub to: Point,
}

const fn lesson(from: [f32; 2], to: [f32; 2]) -> Lesson {
    Lesson { from: Point::new(from[0], from[1]), to: Point::new(to[0], to[1]) }
}

impl Title {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn lessons(self) -> [Lesson; 2] {
        match self {
            Self::Orchard | Self::Fair => {
                [lesson([130., 760.], [390., 380.]), lesson([410., 330.], [140., 640.])]
            }
            Self::Gems => [lesson([180., 480.], [270., 480.]), lesson([360., 390.], [360., 480.])],
            Self::Blocks => {
                [lesson([150., 800.], [270., 390.]), lesson([390., 800.], [180., 480.])]
            }
        }
    }

    /// How far above the finger a dragged piece rides.
    fn lift(self) -> f32 {
        if self == Self::Blocks { 100.0 } else { 0.0 }
    }

    /// How long the screen must be left alone before the hint plays.
    fn idle_ms(self) -> u64 {
        if self == Self::Gems { 1500 } else { 0 }
    }
}

/// A game in play. It has no clock: each call says what time it is.
pub struct Game {
    pub title: Title,
    /// The lessons, then the levels.
    pub page: usize,
    pub fair: Fair,
    hint_from_ms: u64,
}

impl Game {
    pub fn new(title: Title) -> Self {
        Self { title, page: 0, fair: Fair::default(), hint_from_ms: 0 }
    }

    pub fn with_bugs(title: Title, bugs: &[Bug]) -> Result<Self> {
        match title == Title::Fair || bugs.is_empty() {
            true => Ok(Self { fair: Fair::with(bugs), ..Self::new(title) }),
            false => {
                Err(Error::Input(format!("{} takes no --bug. Use the game fair.", title.name())))
            }
        }
    }

    /// As after a restart. Only the fair remembers that its tutorial was passed.
    pub fn anew(&self) -> Self {
        let page = self.room().map_or(0, |room| self.page - room);
        Self { page, fair: Fair::with(&self.fair.bugs), ..Self::new(self.title) }
    }

    pub fn pages(&self) -> usize {
        self.title.lessons().len() + if self.title == Title::Fair { ROOMS.len() } else { LEVELS }
    }

    /// In the fair, after its lessons.
    pub fn room(&self) -> Option<usize> {
        self.page.checked_sub(self.title.lessons().len()).filter(|_| self.title == Title::Fair)
    }

    pub fn lesson(&self) -> Option<Lesson> {
        self.title.lessons().get(self.page).copied()
    }

    /// How long the hint has been playing.
    pub fn hint_ms(&self, now_ms: u64) -> Option<u64> {
        now_ms.checked_sub(self.hint_from_ms)
    }

    /// A whole stroke, from finger down to finger up.
    pub fn touch(&mut self, start: Point, end: Point, now_ms: u64) {
        if self.fair.never_starts().is_some() {
            return;
        }
        if let Some(room) = self.room() {
            let is_tap = (end - start).norm() < 16.0;
            self.page =
                self.page - room + if is_tap { self.fair.tap(room, start, now_ms) } else { room };
            return;
        }
        let advances = match self.lesson() {
            Some(lesson) => {
                let dropped_at = end - Point::y() * self.title.lift();
                (start - lesson.from).norm() <= TOLERANCE
                    && (dropped_at - lesson.to).norm() <= TOLERANCE
            }
            None => {
                self.page + 1 < self.pages()
                    && (end - start).norm() < 16.0
                    && PLAY_BUTTON.contains(start)
            }
        };
        self.page += usize::from(advances);
        if advances || self.title.idle_ms() > 0 {
            self.hint_from_ms = now_ms + self.title.idle_ms();
        }
    }
}
