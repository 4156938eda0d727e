//! Games that show their move once, and then have levels with no hint.

use super::harness::{Log, World, changed, play};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use slidescout_arcade::{SCREEN, games::Lesson, screens};
use slidescout_core::{
    canvas::{Canvas, Colour, INK, WHITE},
    config::Config,
    frame::{KeepOut, Point, Rect},
    gesture::Gesture,
    session::Event,
};

const SKIES: [Colour; 3] = [[120, 195, 235, 255], [60, 130, 90, 255], [150, 110, 170, 255]];
const COLOURS: [Colour; 5] = [
    [230, 50, 60, 255],
    [250, 200, 40, 255],
    [60, 220, 90, 255],
    [40, 70, 250, 255],
    [250, 120, 220, 255],
];
const REACH: f32 = 36.0;

fn ends(gesture: &Gesture) -> Option<[Point; 2]> {
    let path = gesture.path();
    (gesture.source != "random").then(|| [path[0], path[path.len() - 1]])
}

fn moves(log: &Log) -> usize {
    log.count(|event| matches!(event, Event::Move { .. }))
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Target {
    #[default]
    Basket,
    Outline,
    /// A piece like the first. All the pieces then change colour with the level.
    Twin,
}

/// One piece belongs on one target, among decoys. Each level has another sky and other places.
#[derive(Default)]
struct Levels {
    level: u64,
    last_level: u64,
    target: Target,
}

impl Levels {
    /// The piece's, the target's, and the decoys'.
    fn places(&self) -> Vec<Point> {
        let place =
            |n: u8| Point::new(80.0 + 125.0 * f32::from(n % 4), 240.0 + 150.0 * f32::from(n / 4));
        let mut places: Vec<Point> = (0..20).map(place).collect();
        places.shuffle(&mut StdRng::seed_from_u64(self.level + 1));
        places
    }
}

impl World for Levels {
    fn draw(&self, now: u64) -> Canvas {
        let (mut canvas, places) =
            (Canvas::new(SCREEN, SKIES[self.level as usize % 3]), self.places());
        canvas.centred_text(&format!("LEVEL {}", self.level), Point::new(270.0, 90.0), 32.0, WHITE);
        if self.level == self.last_level {
            return canvas;
        }
        let colour = |n: u64| {
            COLOURS[((n + self.level * u64::from(self.target == Target::Twin)) % 5) as usize]
        };
        canvas.disc(places[0], 40.0, colour(0));
        let (area, brown) = (Rect::around(places[1], 52.0), [150, 95, 45, 255]);
        match self.target {
            Target::Basket => canvas.panel(area, 14.0, brown),
            Target::Outline => canvas.outline(area, 5.0, brown),
            Target::Twin => canvas.disc(places[1], 40.0, colour(0)),
        }
        canvas.disc(places[2], 40.0, colour(1));
        canvas.disc(places[3], 40.0, colour(3));
        canvas.panel(Rect::around(places[4], 52.0), 14.0, INK);
        if self.level == 0 {
            screens::hint(&mut canvas, Lesson { from: places[0], to: places[1] }, now);
        }
        canvas
    }

    fn touch(&mut self, gesture: &Gesture, _: u64) {
        let joins = |[from, to]: [Point; 2]| {
            (from - self.places()[0]).norm() < REACH && (to - self.places()[1]).norm() < REACH
        };
        let is_right = ends(gesture)
            .is_some_and(|[a, b]| joins([a, b]) || self.target == Target::Twin && joins([b, a]));
        self.level += u64::from(is_right && self.level < self.last_level);
    }
}

#[test]
fn later_levels_are_played_with_the_tutorials_move_unless_that_is_turned_off() {
    for target in [Target::Basket, Target::Outline, Target::Twin] {
        let mut game = Levels { last_level: 5, target, ..Levels::default() };
        let log = play(&mut game, &Config::default(), 30_000);
        assert_eq!((game.level, log.escapes().len()), (5, 1), "{target:?}: {:?}", log.events);
    }
    let mut game = Levels { last_level: 5, ..Levels::default() };
    let log = play(&mut game, &changed("session.play = false"), 15_000);
    assert_eq!((game.level, moves(&log)), (1, 0));
}

#[test]
fn with_no_move_left_to_make_the_fuzzer_keeps_nine_tenths_of_its_time() {
    let paused_ms = |duration_ms| {
        let mut game = Levels { last_level: 1, ..Levels::default() };
        play(&mut game, &Config::default(), duration_ms).paused_ms
    };
    let after_the_tutorial = paused_ms(109_000) - paused_ms(9000);
    assert!(after_the_tutorial < 10_000, "{after_the_tutorial}");
}

#[test]
fn moves_keep_out_of_the_guarded_boxes() {
    let piece = Levels { level: 1, ..Levels::default() }.places()[0];
    let Rect { min, max } = Rect::around(piece, 45.0);
    let config =
        changed(&format!("guard.keep_out = [[{}, {}, {}, {}]]", min.x, min.y, max.x, max.y));
    let mut game = Levels { last_level: 5, ..Levels::default() };
    let log = play(&mut game, &config, 20_000);
    let enters = |event: &Event| matches!(event, Event::Move { gesture } if KeepOut::on(SCREEN, &config).is_entered_by(&gesture.path()));
    assert!(
        game.level == 1 && moves(&log) > 0 && !log.events.iter().any(enters),
        "{:?}",
        log.events
    );
}

/// A swap that makes three in a row deals a new board. Only the first has a hint.
#[derive(Default)]
struct MatchThree {
    boards: u64,
    swaps: u64,
}

impl MatchThree {
    const SIDE: usize = 7;

    fn centre(cell: usize) -> Point {
        Point::new((cell % Self::SIDE) as f32, (cell / Self::SIDE) as f32) * 70.0
            + Point::new(60.0, 280.0)
    }

    fn has_row(gems: &[usize]) -> bool {
        let is_row = |cell: usize, step: usize| {
            [1, 2].iter().all(|n| gems.get(cell + n * step) == Some(&gems[cell]))
        };
        (0..gems.len()).any(|cell| {
            cell % Self::SIDE < Self::SIDE - 2 && is_row(cell, 1) || is_row(cell, Self::SIDE)
        })
    }

    fn gems(&self) -> Vec<usize> {
        let mut rng = StdRng::seed_from_u64(self.boards);
        let deal = || (0..Self::SIDE.pow(2)).map(|_| rng.random_range(0..5)).collect::<Vec<_>>();
        std::iter::repeat_with(deal).find(|gems| !Self::has_row(gems)).unwrap()
    }

    fn makes_a_row(&self, a: usize, b: usize) -> bool {
        let mut gems = self.gems();
        gems.swap(a, b);
        (Self::centre(a) - Self::centre(b)).norm() == 70.0 && Self::has_row(&gems)
    }
}

impl World for MatchThree {
    fn draw(&self, now: u64) -> Canvas {
        let mut canvas = Canvas::new(SCREEN, [45, 40, 80, 255]);
        for (cell, gem) in self.gems().into_iter().enumerate() {
            canvas.disc(Self::centre(cell), 28.0, COLOURS[gem]);
        }
        if self.boards == 0 {
            let cell = (15..48).find(|&cell| self.makes_a_row(cell, cell + 1)).unwrap();
            screens::hint(
                &mut canvas,
                Lesson { from: Self::centre(cell), to: Self::centre(cell + 1) },
                now,
            );
        }
        canvas
    }

    fn touch(&mut self, gesture: &Gesture, _: u64) {
        let cell = |at: Point| {
            (0..Self::SIDE.pow(2)).find(|&cell| (Self::centre(cell) - at).amax() < 35.0)
        };
        if let Some([Some(a), Some(b)]) = ends(gesture).map(|ends| ends.map(cell)) {
            self.swaps += 1;
            self.boards += u64::from(self.makes_a_row(a, b));
        }
    }
}

#[test]
fn swaps_are_chosen_to_make_three_in_a_row() {
    let mut game = MatchThree::default();
    let log = play(&mut game, &Config::default(), 26_000);
    assert!(
        game.boards >= 7 && 4 * game.boards >= 3 * game.swaps,
        "{} of {}",
        game.boards,
        game.swaps
    );
    assert!(log.longest_pause_ms < 16_000, "the fuzzer has its turns too");
}

/// The piece rides beside the finger, and is seen there for a moment before it snaps back.
#[derive(Default)]
struct Offset {
    dropped: Option<(Point, u64)>,
    is_passed: bool,
}

impl Offset {
    const LESSON: Lesson = Lesson { from: Point::new(270.0, 800.0), to: Point::new(270.0, 400.0) };
    const BY: Point = Point::new(-95.0, -60.0);
}

impl World for Offset {
    fn draw(&self, now: u64) -> Canvas {
        let mut canvas = Canvas::new(SCREEN, SKIES[usize::from(self.is_passed)]);
        canvas.panel(Rect::around(Self::LESSON.to, 52.0), 14.0, [150, 95, 45, 255]);
        let dropped = self.dropped.filter(|(_, then)| now - then < 200);
        canvas.disc(dropped.map_or(Self::LESSON.from, |(place, _)| place), 40.0, COLOURS[0]);
        if !self.is_passed && dropped.is_none() {
            screens::hint(&mut canvas, Self::LESSON, now);
        }
        canvas
    }

    fn touch(&mut self, gesture: &Gesture, now: u64) {
        if let Some([_, to]) =
            ends(gesture).filter(|[from, _]| (from - Self::LESSON.from).norm() < REACH)
        {
            self.is_passed |= (to + Self::BY - Self::LESSON.to).norm() < 25.0;
            self.dropped = Some((to + Self::BY, now));
        }
    }
}

#[test]
fn a_piece_that_snaps_back_shows_how_to_correct_the_stroke() {
    let log = play(&mut Offset::default(), &Config::default(), 12_000);
    assert_eq!(
        (log.escapes(), log.gestures()[1].source),
        (vec![2], "corrected"),
        "{:?}",
        log.events
    );
}
