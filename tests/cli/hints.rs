//! Hints that are hard to read, and movement that is no hint, on a plain board.

use crate::common::*;
use image::{Rgb, RgbImage};
use serde_json::{Value, json};

type Place = [f64; 2];
const WHITE: [u8; 3] = [255; 3];
const RED: [u8; 3] = [225, 40, 70];

fn between(share: f64) -> Place {
    [0, 1].map(|axis| FROM[axis] + (TO[axis] - FROM[axis]) * share)
}

/// How far along its drag a hint that loops every 1.8 s is, if it shows.
fn progress(t_ms: u64) -> Option<f64> {
    let phase = (t_ms % 1800) as f64 / 1800.0;
    (phase < 0.85).then(|| ((phase - 0.15) / 0.5).clamp(0.0, 1.0))
}

fn paint(picture: &mut RgbImage, colour: [u8; 3], opacity: f64, is_inside: impl Fn(Place) -> bool) {
    for (_, _, pixel) in
        picture.enumerate_pixels_mut().filter(|(x, y, _)| is_inside([*x as f64, *y as f64]))
    {
        pixel.0 = [0, 1, 2].map(|n| {
            (f64::from(pixel[n]) * (1.0 - opacity) + f64::from(colour[n]) * opacity) as u8
        });
    }
}

/// A red piece at the start, and a dark hole at the end.
fn board() -> RgbImage {
    let mut picture = RgbImage::from_pixel(360, 640, Rgb([70, 130, 160]));
    paint(&mut picture, RED, 1.0, |at| is_near(at, FROM, 24.0));
    paint(&mut picture, [30, 70, 95], 1.0, |at| is_near(at, TO, 26.0));
    picture
}

/// Pixels along the drag from its start, and to the side of it.
fn along_and_aside([x, y]: Place) -> (f64, f64) {
    let (dx, dy) = (TO[0] - FROM[0], TO[1] - FROM[1]);
    let (x, y, length) = (x - FROM[0], y - FROM[1], dx.hypot(dy));
    ((x * dx + y * dy) / length, ((x * dy - y * dx) / length).abs())
}

fn on_board(draw: impl Fn(&mut RgbImage, u64)) -> Value {
    let screen = |t_ms| {
        let mut picture = board();
        draw(&mut picture, t_ms);
        picture
    };
    infer(case(screen).path(), &[])
}

#[test]
fn a_ghost_of_the_piece_is_followed() {
    assert_finds_the_drag(&on_board(|picture, t_ms| {
        progress(t_ms)
            .inspect(|&share| paint(picture, RED, 0.55, |at| is_near(at, between(share), 24.0)));
    }));
}

#[test]
fn chevrons_point_the_way_even_against_the_scene() {
    let chevrons = |way: f64| {
        on_board(|picture, t_ms| {
            paint(picture, WHITE, 1.0, |at| {
                let (along, aside) = along_and_aside(at);
                let phase = (way * along + aside - t_ms as f64 * 0.047).rem_euclid(28.0);
                (30.0..290.0).contains(&along) && aside < 11.0 && phase < 7.0
            });
        })
    };
    for (way, ends) in [(1.0, [FROM, TO]), (-1.0, [TO, FROM])] {
        let best = points(&chevrons(way)["gestures"][0]);
        let ours = [best[0], best[best.len() - 1]];
        assert!(ours.into_iter().zip(ends).all(|(a, b)| is_near(a, b, 24.0)), "{best:?}");
    }
}

#[test]
fn two_lit_ends_are_joined_but_three_lit_buttons_are_not() {
    let glowing = |places: &[Place]| {
        on_board(|picture, t_ms| {
            let is_on_a_ring = |at| {
                places.iter().any(|&place| is_near(at, place, 34.0) && !is_near(at, place, 27.0))
            };
            paint(picture, WHITE, 0.5 + 0.5 * (t_ms as f64 / 170.0).sin(), is_on_a_ring);
        })
    };
    assert_finds_the_drag(&glowing(&[FROM, TO]));
    assert_eq!(glowing(&[FROM, TO, [90.0, 120.0]])["gestures"], json!([]));
}

#[test]
fn a_hand_seen_twice_is_carried_on_to_the_things_at_its_ends() {
    let result = on_board(|picture, t_ms| {
        let share = match t_ms {
            2380 => 0.15,
            2700 => 0.8,
            _ => return,
        };
        draw_hand(picture, between(share));
    });
    assert_finds_the_drag(&result);
}

#[test]
fn a_lit_line_gives_the_start_that_the_hand_was_never_caught_at() {
    let screen = |t_ms| {
        let mut picture = RgbImage::from_pixel(360, 640, Rgb([70, 130, 160]));
        let is_on_line = |at| matches!(along_and_aside(at), (0.0..322.0, ..3.5));
        paint(&mut picture, [255, 220, 60], 1.0, is_on_line);
        progress(t_ms)
            .filter(|share| *share > 0.4)
            .inspect(|&share| draw_hand(&mut picture, between(share)));
        picture
    };
    let result = infer(case(screen).path(), &[]);
    let starts_right = |rank: usize| is_near(points(&result["gestures"][rank])[0], FROM, 14.0);
    assert!(starts_right(0) || starts_right(1), "{result}");
}

#[test]
fn a_corner_is_kept_as_a_waypoint() {
    let corner = [FROM[0], TO[1]];
    let result = on_board(|picture, t_ms| {
        let Some(gone) = progress(t_ms).map(|share| share * 440.0) else { return };
        draw_hand(picture, [FROM[0] + (gone - 280.0).max(0.0), FROM[1] - gone.min(280.0)]);
    });
    assert_finds_the_drag(&result);
    assert!(
        points(&result["gestures"][0]).iter().any(|&point| is_near(point, corner, 25.0)),
        "{result}"
    );
}

#[test]
fn a_hint_is_found_beside_a_larger_mover_that_alone_is_no_hint() {
    let cloud = |picture: &mut RgbImage, t_ms: u64| {
        paint(picture, WHITE, 1.0, |at| is_near(at, [60.0 + t_ms as f64 * 0.03, 90.0], 45.0));
    };
    assert_eq!(on_board(cloud)["gestures"], json!([]));
    assert_finds_the_drag(&on_board(|picture, t_ms| {
        cloud(picture, t_ms);
        progress(t_ms).inspect(|&share| {
            paint(picture, [255, 230, 40], 1.0, |at| is_near(at, between(share), 14.0))
        });
    }));
}

#[test]
fn a_block_that_rides_above_the_finger_gets_a_lower_drop() {
    let result = infer(case(hint_at).path(), &[]);
    let drops_lower = |gesture: &Value| {
        is_near(*points(gesture).last().unwrap(), [TO[0], TO[1] + 0.19 * 360.0], 14.0)
    };
    assert!(result["gestures"].as_array().unwrap().iter().take(5).any(drops_lower), "{result}");
}

#[test]
fn a_dotted_path_that_never_moves_is_tried() {
    assert_eq!(on_board(|_, _| {})["gestures"], json!([]));
    assert_finds_the_drag(&on_board(|picture, _| {
        paint(picture, WHITE, 1.0, |at| {
            (2..13).any(|n| is_near(at, between(f64::from(n) / 14.0), 4.5))
        });
    }));
}

#[test]
fn a_hand_that_never_moves_is_tapped_under() {
    let result = on_board(|picture, _| draw_hand(picture, FROM));
    let best = points(&result["gestures"][0]);
    assert!(best.len() == 1 && is_near(best[0], FROM, 24.0), "{result}");
}

#[test]
fn a_hand_that_jabs_at_a_piece_from_beside_it_taps_the_piece() {
    let result = on_board(|picture, t_ms| {
        draw_hand(picture, [FROM[0], FROM[1] + 38.0 + 8.0 * (t_ms as f64 / 150.0).sin()]);
    });
    let best = points(&result["gestures"][0]);
    assert!(best.len() == 1 && is_near(best[0], FROM, 24.0), "{result}");
}

#[test]
fn small_marks_that_bob_between_two_pieces_of_a_board_swap_them() {
    let cell =
        |column: u32, row: u32| [55.0 + 50.0 * f64::from(column), 200.0 + 50.0 * f64::from(row)];
    let screen = |t_ms: u64| {
        let mut picture = RgbImage::from_pixel(360, 640, Rgb([30, 40, 80]));
        for n in 0..30 {
            let colour =
                [RED, [60, 190, 90], [240, 200, 50], [150, 90, 220]][(n * 7 % 11 % 4) as usize];
            paint(&mut picture, colour, 1.0, |at| is_near(at, cell(n % 6, n / 6), 19.0));
        }
        let ([x, y], bob) = (cell(2, 2), 4.0 * (t_ms as f64 / 130.0).sin());
        paint(&mut picture, WHITE, 1.0, |at| {
            [-1.0, 1.0].iter().any(|way| {
                let (along, aside) =
                    ((at[0] - x - 25.0) * way - bob, (at[1] - y + 8.0 * way).abs());
                (-16.0..6.0).contains(&along) && aside < 2.5 || along >= 6.0 && along + aside < 14.0
            })
        });
        picture
    };
    let result = infer(case(screen).path(), &[]);
    let best = points(&result["gestures"][0]);
    let touches = |piece: Place| best.iter().any(|&end| is_near(end, piece, 19.0));
    assert!(touches(cell(2, 2)) && touches(cell(3, 2)), "{result}");
}
