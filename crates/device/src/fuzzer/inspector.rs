//! The fuzzer of `explore --check`: one tap at a time, each on a settled screen that it has
//! watched untouched, and each with time to show its effect.

use super::screen_map::{Control, Place, ScreenMap, Way};
use crate::Declared;
use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};
use slidescout_core::{
    config::Config,
    frame::{Frame, KeepOut},
    gesture::Gesture,
    monitor::Cells,
};
use slidescout_io::record::{ScreenTracker, Stay, Widget};

/// Enough frames to see what moves by itself.
const IDLE_MS: u64 = 800;
/// For a screen to settle, and for one to pass by itself or by the sidecar's doing.
const PATIENCE_MS: u64 = 8000;
/// A blank screen is watched for longer than the oracle asks. At the start, the game may be loading.
const BLANK_MS: u64 = 7000;
const BLANK_START_MS: u64 = 27_000;
/// Swipes and blind taps, where no control leads on, before the game is started again.
const MOST_IMPROVISED: u32 = 6;
const MOST_REVIVALS: u32 = 2;

#[derive(Clone, Default)]
pub enum Strategy {
    #[default]
    Random,
    /// Of these screens, each with its name, or of all if there are none.
    EveryWidget(Vec<(String, Cells)>),
}

pub enum Move {
    Wait,
    /// As `Wait`, but there is nothing else to do, so the sidecar may count it as being stuck.
    Idle,
    Tap(Gesture, Widget),
    /// A step of the plain explorer.
    Improvise,
    Restart,
    Done,
}

pub struct Inspector {
    /// `None` for the random strategy.
    unfound: Option<Vec<(String, Cells)>>,
    has_given: bool,
    map: ScreenMap,
    rng: StdRng,
    config: Config,
    /// The screen and the control of the tap whose effect is awaited.
    tapped: Option<(usize, usize)>,
    /// The controls that have been ignored since anything last worked.
    streak: Vec<usize>,
    screen: Option<usize>,
    settled_ms: u64,
    idle_since_ms: Option<u64>,
    improvised: u32,
    has_tapped_since_restart: bool,
}

impl Inspector {
    pub fn new(strategy: Strategy, seed: u64, config: &Config) -> Self {
        let unfound = match strategy {
            Strategy::Random => None,
            Strategy::EveryWidget(given) => Some(given),
        };
        Self {
            has_given: unfound.as_ref().is_some_and(|given| !given.is_empty()),
            unfound,
            map: ScreenMap::default(),
            rng: StdRng::seed_from_u64(seed),
            config: config.clone(),
            tapped: None,
            streak: Vec::new(),
            screen: None,
            settled_ms: 0,
            idle_since_ms: None,
            improvised: 0,
            has_tapped_since_restart: true,
        }
    }

    /// The names of the given screens that were never reached.
    pub fn unfound(&self) -> impl Iterator<Item = &String> {
        self.unfound.iter().flatten().map(|(name, _)| name)
    }

    /// Whether [`Inspector::meet`] must come before the next move.
    pub fn is_due_to_meet(&self, tracker: &ScreenTracker, now: u64) -> bool {
        let is_new = |stay: Stay| {
            !stay.is_blank
                && !self.map.0.contains_key(&stay.screen)
                && now >= stay.since_ms + self.config.explore.new_screen_ms
        };
        tracker.is_settled && tracker.stay.is_some_and(is_new)
    }

    pub fn meet(&mut self, tracker: &ScreenTracker, frame: &Frame, declared: &[Declared]) {
        let Some(Stay { screen, .. }) = tracker.stay else { return };
        let is_this = |(_, cells): &mut (String, Cells)| tracker.screens.may_show(screen, cells);
        let is_given =
            self.unfound.iter_mut().any(|given| given.extract_if(.., is_this).count() > 0);
        self.map.0.insert(
            screen,
            Place::on(frame, declared, &KeepOut::on(frame.size, &self.config), is_given),
        );
    }

    pub fn next(&mut self, tracker: &ScreenTracker, now: u64) -> Move {
        if tracker.responses.is_waiting() {
            return Move::Wait;
        }
        self.learn(tracker);
        let Some(stay) = tracker.stay.filter(|_| tracker.is_settled) else {
            return if now < self.settled_ms + PATIENCE_MS { Move::Wait } else { Move::Improvise };
        };
        self.settled_ms = now;
        if stay.is_blank {
            let wait_ms = if stay.from.is_some() { BLANK_MS } else { BLANK_START_MS };
            return if now < stay.since_ms + wait_ms { Move::Wait } else { self.restart(now) };
        }
        if !self.map.0.contains_key(&stay.screen) || tracker.responses.idle_ms() < Some(IDLE_MS) {
            return Move::Wait;
        }
        if self.unfound.is_some() {
            self.traverse(stay.screen, now)
        } else {
            self.wander(stay.screen, now)
        }
    }

    /// From the last tap's response, and from a change of screen.
    fn learn(&mut self, tracker: &ScreenTracker) {
        let now_on = tracker.stay.map(|stay| stay.screen);
        let (before, tapped) = (std::mem::replace(&mut self.screen, now_on), self.tapped.take());
        let mut has_worked = now_on != before;
        if let Some((screen, index)) = tapped
            && let Some(place) = self.map.0.get_mut(&screen)
        {
            has_worked |= tracker.last_response.as_ref().is_some_and(|response| {
                !response
                    .changed
                    .beyond(&response.idle.clone().unwrap_or_default().changed)
                    .is_empty()
            });
            let control = &mut place.controls[index];
            control.leads_to = now_on.filter(|&next| next != screen);
            control.ignored = if has_worked { 0 } else { control.ignored + 1 };
            self.streak.push(index);
        } else if let Some(before) = before.filter(|_| has_worked && now_on.is_some()) {
            match self.map.0.get_mut(&before) {
                Some(place) => place.passes_to = now_on,
                // It was gone before it was met, so the way to it is a way to this one.
                None => self.map.0.values_mut().flat_map(|place| &mut place.controls).for_each(
                    |control| {
                        control.leads_to =
                            if control.leads_to == Some(before) { now_on } else { control.leads_to }
                    },
                ),
            }
        }
        if let Some(left) = before.filter(|_| now_on != before) {
            self.map.leave(left);
        }
        if has_worked {
            (self.improvised, self.idle_since_ms) = (0, None);
            self.streak.clear();
        }
    }

    fn tap(&mut self, screen: usize, index: usize) -> Move {
        let Some(place) = self.map.0.get_mut(&screen) else { return Move::Wait };
        let control = &mut place.controls[index];
        control.taps += 1;
        (self.tapped, self.has_tapped_since_restart, self.idle_since_ms) =
            (Some((screen, index)), true, None);
        Move::Tap(control.tap.clone(), control.widget)
    }

    fn wander(&mut self, screen: usize, now: u64) -> Move {
        let controls = &self.map.0[&screen].controls;
        let open: Vec<usize> =
            (0..controls.len()).filter(|&index| !controls[index].is_given_up()).collect();
        let again = self.streak.last().filter(|index| open.contains(index));
        let weight =
            |&index: &usize| controls[index].appeal / (1.0 + controls[index].taps as f32).powi(4);
        match again.or_else(|| open.choose_weighted(&mut self.rng, weight).ok()) {
            Some(&index) => self.tap(screen, index),
            None if self.improvised < MOST_IMPROVISED => {
                self.improvised += 1;
                Move::Improvise
            }
            None => self.restart(now),
        }
    }

    fn traverse(&mut self, screen: usize, now: u64) -> Move {
        // Until each given screen is found, any control may be the way to it.
        let wants_all = !self.has_given || self.unfound().next().is_some();
        let work = |place: &Place| {
            place
                .controls
                .iter()
                .position(|control| control.needs_tap())
                .filter(|_| wants_all || place.is_given)
        };
        let way = work(&self.map.0[&screen])
            .map(Way::Tap)
            .or_else(|| self.map.way(screen, |place| work(place).is_some()));
        if let Some(Way::Tap(index)) = way {
            return self.tap(screen, index);
        }
        if now < *self.idle_since_ms.get_or_insert(now) + PATIENCE_MS {
            return Move::Idle;
        }
        let next = self.restart(now);
        if self.map.0.values().any(|place| work(place).is_some()) { next } else { Move::Done }
    }

    fn restart(&mut self, now: u64) -> Move {
        match self.screen.filter(|screen| self.map.0.contains_key(screen)) {
            Some(screen) => self.map.leave(screen),
            // It is blank.
            None => (self.map.0.values_mut().flat_map(|place| &mut place.controls))
                .filter(|control| control.leads_to.is_some() && control.leads_to == self.screen)
                .for_each(Control::repeat),
        }
        // If the game froze, those tapped after the first were never really tried.
        if let Some(place) = self.screen.take().and_then(|screen| self.map.0.get_mut(&screen))
            && let [first, rest @ ..] = &self.streak[..]
            && place.revivals < MOST_REVIVALS
        {
            place.revivals += 1;
            for &index in rest.iter().filter(|&index| index != first) {
                (place.controls[index].taps, place.controls[index].ignored) = (0, 0);
            }
        }
        self.streak.clear();
        (self.settled_ms, self.idle_since_ms, self.improvised) = (now, None, 0);
        let is_in_vain = !std::mem::take(&mut self.has_tapped_since_restart);
        if is_in_vain && self.unfound.is_some() { Move::Done } else { Move::Restart }
    }
}
