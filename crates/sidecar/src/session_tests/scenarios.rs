//! When the session takes over, what it tries, and when it hands back.

use super::harness::{World, changed, play};
use slidescout_arcade::{
    SCREEN,
    games::{Game, Title},
    screens,
};
use slidescout_core::{
    canvas::{Canvas, INK, WHITE},
    config::Config,
    frame::{Frame, Point, Rect},
    gesture::Gesture,
    session::{Event, Reason, Session},
};
use slidescout_models::Models;

/// A tutorial that no stroke passes. `effect` draws what our last stroke, so long ago, has done.
struct Stubborn {
    stroked_at: Option<u64>,
    effect: fn(&mut Canvas, u64),
}

impl World for Stubborn {
    fn draw(&self, now: u64) -> Canvas {
        let mut canvas = screens::draw(&Game::new(Title::Orchard), now);
        self.stroked_at.inspect(|then| (self.effect)(&mut canvas, now - then));
        canvas
    }

    fn touch(&mut self, gesture: &Gesture, now: u64) {
        if gesture.source != "random" {
            self.stroked_at = Some(now);
        }
    }
}

#[test]
fn a_chain_of_tutorials_is_passed_in_one_pause_with_at_most_one_mask() {
    for (active_point, masks) in [("fingertip", 0), ("mask-top", 1)] {
        let setting = format!("indicator.active_point = '{active_point}'");
        let mut game = Game::new(Title::Orchard);
        let log = play(&mut game, &Config::default().with_toml(&setting).unwrap(), 24_000);
        assert_eq!((log.escapes(), log.masks), (vec![1, 1], masks));
        assert!(log.longest_pause_ms > 9000, "one tutorial alone takes less");
        assert!(game.page > 2, "the fuzzer plays on");
    }
}

#[test]
fn a_hint_that_touches_hide_is_seen_during_the_pause() {
    let mut game = Game::new(Title::Gems);
    assert_eq!(play(&mut game, &Config::default(), 28_000).escapes().len(), 2);
    assert!(game.lesson().is_none());
}

#[test]
fn a_piece_that_rides_above_the_finger_takes_a_later_candidate() {
    let log = play(&mut Game::new(Title::Blocks), &Config::default(), 40_000);
    assert!(
        log.escapes().len() == 2 && log.escapes().iter().all(|&attempts| attempts > 1),
        "{:?}",
        log.events
    );
}

#[test]
fn the_papers_method_passes_a_plain_tutorial() {
    let mut game = Game::new(Title::Orchard);
    assert!(!play(&mut game, &Config::paper(), 30_000).escapes().is_empty());
    assert!(game.page > 0);
}

#[test]
fn tries_are_bounded_and_all_differ() {
    let log =
        play(&mut Stubborn { stroked_at: None, effect: |_, _| {} }, &Config::default(), 60_000);
    let tried = log.gestures();
    assert_eq!((tried.len(), log.gave_up(Reason::NothingWorked)), (13, 1));
    for (index, gesture) in tried.iter().enumerate() {
        let repeats =
            |old: &&Gesture| old.is_near(gesture, 20.0) && old.duration_ms == gesture.duration_ms;
        assert!(!tried[..index].iter().any(repeats), "{gesture}");
    }
    assert!(log.escapes().is_empty());
}

#[test]
fn a_change_that_does_not_last_is_no_escape() {
    let effect = |canvas: &mut Canvas, since| {
        if since < 2000 {
            canvas.panel(Rect::new(0.0, 300.0, 540.0, 900.0), 9.0, INK);
        }
    };
    let log = play(&mut Stubborn { stroked_at: None, effect }, &Config::default(), 20_000);
    assert!(log.escapes().is_empty() && log.gestures().len() >= 3);
}

#[test]
fn a_counter_far_from_the_stroke_is_no_escape() {
    let effect = |canvas: &mut Canvas, _| canvas.text("1", Point::new(460.0, 880.0), 48.0, WHITE);
    let log = play(&mut Stubborn { stroked_at: None, effect }, &Config::default(), 16_000);
    assert!(log.escapes().is_empty() && log.gestures().len() >= 3);
}

#[test]
fn neither_a_notification_nor_a_blank_screen_is_an_escape() {
    let notify =
        |canvas: &mut Canvas, _| canvas.panel(Rect::new(10.0, 10.0, 530.0, 180.0), 9.0, WHITE);
    let log = play(&mut Stubborn { stroked_at: None, effect: notify }, &Config::default(), 12_000);
    assert!(log.escapes().is_empty() && log.gestures().len() >= 3);

    let effect = |canvas: &mut Canvas, _| *canvas = Canvas::new(SCREEN, WHITE);
    let log = play(&mut Stubborn { stroked_at: None, effect }, &Config::default(), 30_000);
    assert!(
        log.escapes().is_empty()
            && log.gave_up(Reason::Interrupted) == 1
            && log.longest_pause_ms < 8000
    );
    assert_eq!(log.events.iter().filter(|event| matches!(event, Event::Tarpit { .. })).count(), 1);
}

#[test]
fn a_tarpit_that_returns_gets_the_next_candidate() {
    let effect = |canvas: &mut Canvas, since| {
        if since < 5000 {
            *canvas = screens::with_dialog(Canvas::new(SCREEN, WHITE));
        }
    };
    let log = play(&mut Stubborn { stroked_at: None, effect }, &Config::default(), 26_000);
    let tried = log.gestures();
    assert!(!tried[1].is_near(tried[0], 20.0), "{tried:?}");
}

#[test]
fn a_screen_with_no_hint_costs_the_fuzzer_under_a_tenth_of_its_time() {
    let mut level = Game::new(Title::Orchard);
    level.page = 3;
    let log = play(&mut |now| level.draw(now), &Config::default(), 300_000);
    assert!(log.gestures().is_empty() && log.gave_up(Reason::NoHint) >= 2);
    assert!(log.paused_ms < 30_000, "{}", log.paused_ms);
}

#[test]
fn a_hand_that_appears_ends_the_backing_off() {
    let mut hidden = Game::new(Title::Gems);
    hidden.touch(Point::zeros(), Point::zeros(), 20_000);
    let log = play(&mut |now| hidden.draw(now), &Config::default(), 30_000);
    assert!(log.gave_up(Reason::NoHint) == 1 && !log.gestures().is_empty());
}

#[test]
fn a_hint_that_played_once_before_the_pause_is_used() {
    let game = Game::new(Title::Orchard);
    let log = play(&mut |now: u64| game.draw(now.min(1900)), &Config::default(), 10_000);
    let (first, lesson) = (log.gestures()[0].path(), game.lesson().unwrap());
    assert!(
        (first[0] - lesson.from).norm() < 30.0 && (first[1] - lesson.to).norm() < 30.0,
        "{first:?}"
    );
}

#[test]
fn a_long_pause_is_broken_and_the_tries_go_on_afterwards() {
    let config = changed("[session]\nmax_pause_ms = 6000");
    let log = play(&mut Stubborn { stroked_at: None, effect: |_, _| {} }, &config, 24_000);
    assert!(log.gave_up(Reason::PauseLimit) >= 1 && log.longest_pause_ms < 8500);
    let last = log.events.iter().rfind(|event| matches!(event, Event::Gesture { .. }));
    assert!(
        matches!(last, Some(Event::Gesture { attempt, .. }) if *attempt == log.gestures().len() && *attempt > 2)
    );
}

#[test]
fn capture_slows_while_every_screen_is_new_and_quickens_for_a_hand() {
    let config = Config::default();
    let (models, mut session) = (Models::load(&config), Session::new(&config));
    let mut interval_after = |page: usize| {
        let mut game = Game::new(Title::Orchard);
        game.page = page;
        let frame = Frame::from_rgba(SCREEN.width, SCREEN.height, game.draw(0).rgba()).unwrap();
        session.step(&models.observe(frame, &config));
        session.watch_interval_ms()
    };
    assert_eq!([2, 3, 4, 5, 5, 0].map(&mut interval_after), [400, 400, 1000, 1000, 400, 180]);
}

/// Each stroke plays the game for a moment, and then the same hint is back on a new backdrop.
struct Endless {
    strokes: usize,
}

impl World for Endless {
    fn draw(&self, now: u64) -> Canvas {
        let mut canvas = screens::draw(&Game::new(Title::Orchard), now);
        let left = 20.0 + 60.0 * (self.strokes % 8) as f32;
        canvas.panel(Rect::new(left, 440.0, left + 60.0, 720.0), 9.0, INK);
        canvas
    }

    fn touch(&mut self, gesture: &Gesture, _: u64) {
        self.strokes += usize::from(gesture.source != "random");
    }
}

#[test]
fn a_hint_that_always_returns_leaves_the_fuzzer_its_turn() {
    let log = play(&mut Endless { strokes: 0 }, &Config::default(), 40_000);
    let unsure = log.count(|event| matches!(event, Event::Unsure { .. }));
    assert!(unsure >= 2 && log.longest_pause_ms < 20_000, "{}", log.longest_pause_ms);
}

#[test]
fn a_pause_on_a_loading_screen_ends_soon_after_it_does() {
    let mut level = Game::new(Title::Orchard);
    level.page = 3;
    let mut loading = |now| {
        if now < 1000 { screens::with_dialog(Canvas::new(SCREEN, INK)) } else { level.draw(now) }
    };
    let log = play(&mut loading, &Config::default(), 12_000);
    assert!(
        log.gestures().is_empty() && (2500..4500).contains(&log.longest_pause_ms),
        "{:?}",
        log.events
    );
}

/// A tutorial that a few wrong touches spoil for good.
struct Shy {
    game: Game,
    touches: u32,
}

impl World for Shy {
    fn draw(&self, now: u64) -> Canvas {
        self.game.draw(now)
    }

    fn touch(&mut self, gesture: &Gesture, now: u64) {
        self.touches += u32::from(gesture.source == "random");
        if self.touches < 3 {
            World::touch(&mut self.game, gesture, now);
        }
    }
}

#[test]
fn a_travelling_hand_is_obeyed_before_the_fuzzer_is_stuck() {
    let page_reached = |config: &Config| {
        let mut shy = Shy { game: Game::new(Title::Orchard), touches: 0 };
        play(&mut shy, config, 10_000);
        shy.game.page
    };
    assert!(page_reached(&Config::default()) > 0);
    assert_eq!(page_reached(&changed("[session]\nglance = false")), 0);
}
