//! What the built-in games look like.

use super::{
    SCREEN,
    games::{Game, LEVELS, Lesson, PLAY_BUTTON, Title},
};
use slidescout_core::{
    canvas::{Canvas, Colour, INK, WHITE},
    frame::{Point, Rect},
};

const LOOP_MS: u64 = 2000;
const SKIES: [Colour; 8] = [
    [120, 195, 235, 255],
    [250, 175, 110, 255],
    [60, 130, 90, 255],
    [150, 70, 150, 255],
    [40, 60, 130, 255],
    [200, 70, 70, 255],
    [30, 140, 170, 255],
    [110, 90, 50, 255],
];
const PIECES: [Colour; 4] =
    [[230, 50, 60, 255], [250, 200, 40, 255], [60, 190, 90, 255], [70, 130, 250, 255]];
const BOARD: Colour = [45, 40, 80, 255];
const CELL: Colour = [75, 68, 120, 255];

pub fn draw(game: &Game, now_ms: u64) -> Canvas {
    if let Some(canvas) = game.fair.instead_of_the_game(now_ms) {
        return canvas;
    }
    if let Some(room) = game.room() {
        return game.fair.draw(room, now_ms);
    }
    let mut canvas = Canvas::new(SCREEN, SKIES[game.page % SKIES.len()]);
    let banner = Rect::new(30.0, 50.0, 510.0, 140.0);
    canvas.panel(banner, 20.0, INK);
    match game.lesson() {
        Some(lesson) => {
            canvas.centred_text("DRAG IT THERE", banner.centre(), 32.0, WHITE);
            scene(&mut canvas, game, lesson);
            game.hint_ms(now_ms).inspect(|&played| hint(&mut canvas, lesson, played));
        }
        None => {
            let level = game.page + 1 + LEVELS - game.pages();
            canvas.centred_text(&format!("LEVEL {level}"), banner.centre(), 32.0, WHITE);
            for n in 0..level {
                canvas.disc(Point::new(70.0 + 80.0 * n as f32, 280.0), 30.0, PIECES[1]);
            }
            canvas.outline(PLAY_BUTTON, 10.0, WHITE);
            canvas.centred_text(
                if level == LEVELS { "THE END" } else { "PLAY" },
                PLAY_BUTTON.centre(),
                48.0,
                WHITE,
            );
        }
    }
    canvas
}

/// Its hand is as good as any tutorial's.
pub fn advert(now_ms: u64) -> Canvas {
    let mut canvas = Canvas::new(SCREEN, [235, 90, 160, 255]);
    let lesson = Lesson { from: Point::new(270.0, 620.0), to: Point::new(270.0, 330.0) };
    canvas.centred_text("SWIPE TO BUY", Point::new(270.0, 180.0), 36.0, WHITE);
    canvas.disc(lesson.from, 46.0, PIECES[1]);
    hint(&mut canvas, lesson, now_ms);
    canvas
}

pub fn with_dialog(mut canvas: Canvas) -> Canvas {
    let [right, bottom] = SCREEN.extent().into();
    canvas.polygon(
        &[[0.0, 0.0], [right, 0.0], [right, bottom], [0.0, bottom]].map(Point::from),
        [0, 0, 0, 110],
    );
    canvas.panel(Rect::new(50.0, 170.0, 490.0, 300.0), 14.0, WHITE);
    canvas.centred_text("SYSTEM", Point::new(270.0, 235.0), 32.0, INK);
    canvas
}

fn scene(canvas: &mut Canvas, game: &Game, lesson: Lesson) {
    if matches!(game.title, Title::Orchard | Title::Fair) {
        canvas.panel(Rect::new(-40.0, 560.0, 580.0, 1000.0), 30.0, [90, 170, 70, 255]);
        canvas.panel(Rect::around(lesson.to, 58.0), 18.0, [150, 95, 45, 255]);
        canvas.panel(Rect::around(lesson.to, 42.0), 12.0, [95, 60, 30, 255]);
        canvas.disc(lesson.from, 42.0, PIECES[game.page]);
        canvas.disc(lesson.from + Point::new(14.0, -40.0), 12.0, [30, 110, 40, 255]);
        return;
    }
    canvas.panel(Rect::new(35.0, 245.0, 505.0, 715.0), 16.0, BOARD);
    for (row, column) in (0..25).map(|n| (n / 5, n % 5)) {
        let centre = Point::new(90.0 + 90.0 * column as f32, 300.0 + 90.0 * row as f32);
        canvas.panel(Rect::around(centre, 41.0), 8.0, CELL);
        if game.title == Title::Gems {
            canvas.disc(centre, 32.0, PIECES[(row * 3 + column * (game.page + 1) + row / 2) % 4]);
        } else if centre != lesson.to && (row + column) % 2 == 0 {
            canvas.panel(Rect::around(centre, 38.0), 8.0, PIECES[3]);
        }
    }
    if game.title == Title::Blocks {
        canvas.panel(Rect::around(lesson.from, 38.0), 8.0, PIECES[0]);
    }
}

/// A glove waits, glides, waits and vanishes.
pub fn hint(canvas: &mut Canvas, lesson: Lesson, played_ms: u64) {
    let phase = (played_ms % LOOP_MS) as f32 / LOOP_MS as f32;
    if phase > 0.85 {
        return;
    }
    let tip = lesson.from.lerp(&lesson.to, ((phase - 0.15) / 0.5).clamp(0.0, 1.0));
    let lean = nalgebra::Rotation2::new(-0.45);
    let at = |x: f32, y: f32| tip + lean * Point::new(x, y);
    let limbs = [
        ([at(0.0, 5.0), at(0.0, 70.0)], 20.0),
        ([at(20.0, 48.0), at(20.0, 75.0)], 18.0),
        ([at(38.0, 54.0), at(37.0, 80.0)], 17.0),
        ([at(54.0, 62.0), at(50.0, 85.0)], 16.0),
        ([at(-30.0, 66.0), at(0.0, 98.0)], 20.0),
        ([at(16.0, 90.0), at(32.0, 90.0)], 52.0),
    ];
    for (border, colour) in [(7.0, INK), (0.0, WHITE)] {
        limbs.iter().for_each(|(ends, width)| canvas.line(ends, width + border, colour));
    }
    for (border, colour) in [(7.0, INK), (0.0, PIECES[3])] {
        canvas.line(&[at(4.0, 122.0), at(44.0, 122.0)], 16.0 + border, colour);
    }
}
