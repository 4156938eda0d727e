//! The fair: a game of menus whose true graph is known, and into which bugs can be planted.

use super::SCREEN;
use Does::{Count, Go};
use slidescout_core::{
    canvas::{Canvas, Colour, INK, WHITE},
    frame::{Point, Rect},
};

/// From one room to the next, through a flash of a loading screen.
const TRANSITION_MS: u64 = 450;
const BUTTON: Colour = [250, 200, 40, 255];
const DUSK: Colour = [70, 60, 140, 255];
const MEADOW: Colour = [60, 130, 90, 255];

#[derive(Clone, Copy, PartialEq)]
enum Does {
    Go(usize),
    /// Changes a figure on the screen.
    Count,
}

pub struct Room {
    pub name: &'static str,
    ground: Colour,
    buttons: &'static [(&'static str, Does)],
}

pub const ROOMS: [Room; 8] = [
    Room {
        name: "Menu",
        ground: DUSK,
        buttons: &[("PLAY", Go(1)), ("SHOP", Go(4)), ("OPTIONS", Go(5)), ("HELP", Go(6))],
    },
    Room {
        name: "Levels",
        ground: DUSK,
        buttons: &[("LEVEL 1", Go(2)), ("LEVEL 2", Go(3)), ("BACK", Go(0))],
    },
    Room {
        name: "Level1",
        ground: MEADOW,
        buttons: &[("THROW", Count), ("NEXT", Go(3)), ("MENU", Go(0))],
    },
    Room {
        name: "Level2",
        ground: [30, 140, 170, 255],
        buttons: &[("THROW", Count), ("MENU", Go(0))],
    },
    Room {
        name: "Shop",
        ground: [150, 70, 150, 255],
        buttons: &[("BUY HAT", Count), ("BUY CAKE", Count), ("BACK", Go(0))],
    },
    Room {
        name: "Options",
        ground: DUSK,
        buttons: &[("SOUND", Count), ("MUSIC", Count), ("HELP", Go(6)), ("BACK", Go(0))],
    },
    Room { name: "Help", ground: MEADOW, buttons: &[("CREDITS", Go(7)), ("BACK", Go(0))] },
    Room {
        name: "Credits",
        ground: [110, 90, 50, 255],
        buttons: &[("HELP", Go(6)), ("MENU", Go(0))],
    },
];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Flaw {
    /// A button does nothing
    Dead,
    /// A button leads to a room that it does not name
    Wrong,
    /// A button leads to an empty screen
    Blank,
    /// A button stops the game
    Freeze,
    /// A button makes the game throw
    Throw,
    /// The game shows one flat colour from its start
    Empty,
    /// The game never leaves its loading screen
    Loading,
}

/// A flaw in one button, counted through all rooms.
#[derive(Clone, Copy, Debug)]
pub struct Bug {
    pub flaw: Flaw,
    pub button: usize,
}

/// Each with its room and its place.
pub fn buttons() -> impl Iterator<Item = (usize, Rect)> {
    ROOMS
        .iter()
        .enumerate()
        .flat_map(|(index, room)| (0..room.buttons.len()).map(move |row| (index, place(row))))
}

fn place(row: usize) -> Rect {
    Rect::new(110.0, 420.0, 430.0, 510.0).moved(Point::y() * 120.0 * row as f32)
}

impl std::str::FromStr for Bug {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (flaw, button) =
            text.split_once(':').map_or((text, None), |(flaw, button)| (flaw, Some(button)));
        let flaw: Option<Flaw> = clap::ValueEnum::from_str(flaw, true).ok();
        let usual = flaw.map(|flaw| [3, 1, 5, 2, 0, 0, 0][flaw as usize]);
        let button = button
            .map_or(usual, |button| button.parse().ok())
            .filter(|&button| button < buttons().count());
        flaw.zip(button).map(|(flaw, button)| Self { flaw, button }).ok_or_else(|| {
            format!("give dead, wrong, blank, freeze, throw, empty or loading, and perhaps a button from 0 to {}, as in dead:4", buttons().count() - 1)
        })
    }
}

#[derive(Clone, Default)]
pub struct Fair {
    pub bugs: Vec<Bug>,
    figure: usize,
    moved_at: Option<u64>,
    /// Black for an even button, white for an odd one.
    blank: Option<Colour>,
    frozen_at: Option<u64>,
    /// Until the phone has logged it.
    pub has_thrown: bool,
}

impl Fair {
    pub fn with(bugs: &[Bug]) -> Self {
        Self { bugs: bugs.into(), ..Self::default() }
    }

    /// What stands in for the whole game, if it never starts.
    pub fn instead_of_the_game(&self, now_ms: u64) -> Option<Canvas> {
        let (mut canvas, centre) = (Canvas::new(SCREEN, DUSK), SCREEN.area().centre());
        if self.never_starts()? == Flaw::Loading {
            let (sine, cosine) = (now_ms as f32 / 200.0).sin_cos();
            canvas.disc(centre + Point::new(cosine, sine) * 50.0, 14.0, BUTTON);
            canvas.centred_text("LOADING", centre + Point::y() * 120.0, 32.0, WHITE);
        }
        Some(canvas)
    }

    pub fn never_starts(&self) -> Option<Flaw> {
        self.bugs
            .iter()
            .map(|bug| bug.flaw)
            .find(|flaw| matches!(flaw, Flaw::Empty | Flaw::Loading))
    }

    fn is_loading(&self, now_ms: u64) -> Option<f32> {
        self.moved_at
            .map(|at| now_ms.saturating_sub(at) as f32 / TRANSITION_MS as f32)
            .filter(|&share| share < 1.0)
    }

    /// Gives the room that the tap leads to.
    pub fn tap(&mut self, room: usize, at: Point, now_ms: u64) -> usize {
        let is_deaf =
            self.blank.is_some() || self.frozen_at.is_some() || self.is_loading(now_ms).is_some();
        let does = ROOMS.iter().flat_map(|room| room.buttons).map(|(_, does)| *does);
        let hit = buttons()
            .zip(does)
            .enumerate()
            .find(|(_, ((own, place), _))| *own == room && place.contains(at));
        let Some((button, (_, does))) = hit.filter(|_| !is_deaf) else { return room };
        let mut next = room;
        match (self.bugs.iter().find(|bug| bug.button == button).map(|bug| bug.flaw), does) {
            (None, Go(to)) => next = to,
            (None, Count) => self.figure = (self.figure + 1) % 100,
            (Some(Flaw::Wrong), _) => {
                next = [7, 4, 5].into_iter().find(|&to| to != room && does != Go(to)).unwrap_or(0)
            }
            (Some(Flaw::Blank), _) => self.blank = Some([[0, 0, 0, 255], WHITE][button % 2]),
            (Some(Flaw::Freeze), _) => self.frozen_at = Some(now_ms),
            (Some(Flaw::Throw), _) => self.has_thrown = true,
            (Some(Flaw::Dead | Flaw::Empty | Flaw::Loading), _) => {}
        }
        self.moved_at = if next == room { self.moved_at } else { Some(now_ms) };
        next
    }

    pub fn draw(&self, index: usize, now_ms: u64) -> Canvas {
        let (room, now_ms) = (&ROOMS[index], self.frozen_at.unwrap_or(now_ms));
        let mut canvas = Canvas::new(SCREEN, self.blank.unwrap_or(room.ground));
        if self.blank.is_some() {
            return canvas;
        }
        let banner = Rect::new(30.0, 50.0, 510.0, 170.0);
        canvas.panel(banner, 20.0, INK);
        canvas.centred_text(&room.name.to_uppercase(), banner.centre(), 56.0, WHITE);
        for (row, (label, _)) in room.buttons.iter().enumerate() {
            canvas.panel(place(row), 18.0, BUTTON);
            canvas.centred_text(label, place(row).centre(), 32.0, INK);
        }
        if room.buttons.iter().any(|(_, does)| *does == Count) {
            canvas.text(&self.figure.to_string(), Point::new(440.0, 350.0), 32.0, WHITE);
        }
        // Scenery of each kind that moves by itself, and a room with none.
        let seconds = now_ms as f32 / 1000.0;
        if index.is_multiple_of(2) {
            let cloud = Point::new(270.0 + 190.0 * (seconds / 6.0).sin(), 225.0);
            canvas.line(&[cloud - Point::x() * 25.0, cloud + Point::x() * 25.0], 34.0, WHITE);
        }
        if index % 3 != 1 {
            canvas.disc(
                Point::new(70.0, 330.0),
                28.0 + 6.0 * (seconds * 4.0).sin(),
                [230, 50, 60, 255],
            );
        }
        if index % 4 == 1 && now_ms % 3400 < 1700 {
            canvas.disc(Point::new(490.0, 900.0), 12.0, [60, 190, 90, 255]);
        }
        if let Some(share) = self.is_loading(now_ms) {
            let [right, bottom] = SCREEN.extent().into();
            let veil = [20, 20, 30, (510.0 * (1.0 - share)).min(255.0) as u8];
            canvas.polygon(
                &[[0.0, 0.0], [right, 0.0], [right, bottom], [0.0, bottom]].map(Point::from),
                veil,
            );
            canvas.centred_text("LOADING", SCREEN.area().centre(), 32.0, WHITE);
        }
        canvas
    }
}

/// Whether a button of a sound fair leads from one room to the other.
pub fn leads(from: usize, to: usize) -> bool {
    ROOMS[from].buttons.iter().any(|(_, does)| *does == Go(to))
}
