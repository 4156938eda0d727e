//! A session beside a random fuzzer, with the real models and a simulated clock.

use slidescout_arcade::{SCREEN, games::Game, screens};
use slidescout_core::{
    canvas::Canvas,
    config::Config,
    frame::{Frame, along_path},
    gesture::Gesture,
    indicator::{Mask, PointerCrop, Segmenter},
    session::{Action, Event, Reason, Session},
};
use slidescout_device::fuzzer::random;
use slidescout_models::{Models, Observer};
use std::cell::Cell;

/// Anything that can be looked at and touched.
pub trait World {
    fn draw(&self, now: u64) -> Canvas;
    fn touch(&mut self, _: &Gesture, _now: u64) {}
}

impl World for Game {
    fn draw(&self, now: u64) -> Canvas {
        screens::draw(self, now)
    }

    fn touch(&mut self, gesture: &Gesture, now: u64) {
        let path = gesture.path();
        Game::touch(self, along_path(&path, 0.0), along_path(&path, 1.0), now);
    }
}

impl<F: Fn(u64) -> Canvas> World for F {
    fn draw(&self, now: u64) -> Canvas {
        self(now)
    }
}

#[derive(Default)]
pub struct Log {
    pub events: Vec<Event>,
    pub paused_ms: u64,
    pub longest_pause_ms: u64,
    pub masks: usize,
}

impl Log {
    pub fn escapes(&self) -> Vec<usize> {
        let attempts = |event: &Event| {
            if let Event::Escaped { attempts } = event { Some(*attempts) } else { None }
        };
        self.events.iter().filter_map(attempts).collect()
    }

    pub fn gestures(&self) -> Vec<&Gesture> {
        let gestures = self.events.iter().map(|event| match event {
            Event::Gesture { gesture, .. } => Some(gesture),
            _ => None,
        });
        gestures.flatten().collect()
    }

    pub fn count(&self, is_it: fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|event| is_it(event)).count()
    }

    pub fn gave_up(&self, why: Reason) -> usize {
        self.events
            .iter()
            .filter(|event| matches!(event, Event::GaveUp { reason, .. } if *reason == why))
            .count()
    }
}

struct Counting<'a>(&'a Models, Cell<usize>);

impl Segmenter for Counting<'_> {
    fn segment(&self, pointer_crop: &PointerCrop) -> Option<Mask> {
        self.0.segment(pointer_crop).inspect(|_| self.1.update(|masks| masks + 1))
    }
}

pub fn play(world: &mut impl World, config: &Config, duration_ms: u64) -> Log {
    let (models, mut session) = (Models::load(config), Session::new(config));
    let mut observer = Observer::new(&models, config);
    let sam = Counting(&models, Cell::default());
    let (mut fuzzer, mut log, mut now, mut pause) =
        (random::gestures(SCREEN, 3), Log::default(), 0, 0);
    while now < duration_ms {
        let frame = Frame::from_rgba(SCREEN.width, SCREEN.height, world.draw(now).rgba()).unwrap();
        let observation = observer.observe(frame.at(now));
        assert!(observation.seen().detector_ran);
        let action = session.step(&observation);
        session.refine(&sam);
        log.events.extend_from_slice(session.events());
        let (gesture, takes) = match action.clone() {
            Action::Observe { wait_ms } => (None, wait_ms + 100),
            Action::Gesture(gesture) => (Some(gesture), 900),
            _ => (fuzzer.next(), 500),
        };
        now += takes;
        gesture.inspect(|gesture| world.touch(gesture, now));
        let paused = if action == Action::Continue { 0 } else { takes };
        pause = if paused == 0 { 0 } else { pause + paused };
        log.paused_ms += paused;
        log.longest_pause_ms = log.longest_pause_ms.max(pause);
    }
    Log { masks: sam.1.get(), ..log }
}

pub fn changed(toml: &str) -> Config {
    Config::default().with_toml(toml).unwrap()
}
