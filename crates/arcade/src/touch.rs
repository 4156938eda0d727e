//! `input` on the built-in phone, and the one virtual finger that everyone shares.

use super::{
    fault_injection::InjectedFault,
    output::Output,
    phone::{Cover, Finger, Hand, Monkey, Phone},
};
use slidescout_core::frame::{Point, direction};
use std::time::Duration;
use tokio::time::sleep;

/// Before Android 12, each call starts a Java process.
const JAVA_START: Duration = Duration::from_millis(330);
const LONG_PRESS_MS: u64 = 500;
/// Motion is forgotten after so long a rest.
const VELOCITY_MS: u64 = 40;
const MOST_PAGE_TURNS: usize = 10_000;
const GLIDE: f32 = 120.0;
const DENIAL: &str = "java.lang.SecurityException: Injecting to another application requires INJECT_EVENTS permission";

impl Phone {
    /// Up to Android 14 a second press starts anew. From 15 it is rejected.
    pub fn press(&self, start: Point, hand: Hand) {
        let is_at_edge = hand == Hand::Input && self.is_at_edge(start);
        let (now, mut state) = (self.now_ms(), self.state());
        if state.finger.is_none() || self.quirks.api < 35 {
            let is_on_cover = state.cover(now).is_some();
            state.finger = Some(Finger {
                hand,
                start,
                pressed_at: now,
                moved_at: now,
                is_at_edge,
                is_on_cover,
            });
        }
    }

    fn drag(&self) {
        self.state().finger.iter_mut().for_each(|finger| finger.moved_at = self.now_ms());
    }

    pub fn lift(&self, mut end: Point) {
        let (now, mut state) = (self.now_ms(), self.state());
        let Some(Finger { hand, start, pressed_at, moved_at, is_at_edge, is_on_cover }) =
            state.finger.take()
        else {
            return;
        };
        let leaves_game = is_at_edge && (end - start).norm() > 8.0;
        if hand == Hand::Input {
            state.truth.strokes += 1;
            state.truth.last_stroke_ms = now - pressed_at;
            state.truth.last_stroke = Some([start.into(), end.into()]);
            state.truth.strokes_astray += u32::from(is_on_cover || leaves_game);
        }
        if leaves_game {
            return state.start_activity(Some((Cover::launcher(), u64::MAX)), now);
        }
        if is_on_cover || state.cover(now).is_some() || now < state.frozen_until {
            return;
        }
        if self.quirks.inertia && now - moved_at < VELOCITY_MS {
            end += direction(end - start) * GLIDE;
        }
        let (page, was_in_lesson) = (state.game.page, state.game.lesson().is_some());
        state.game.touch(start, end, now);
        if state.game.page != page && state.truth.pages_at_ms.len() < MOST_PAGE_TURNS {
            let turn = (now, state.game.page);
            state.truth.pages_at_ms.push(turn);
        }
        if was_in_lesson && state.game.page > page {
            state.truth.lessons_passed_at_ms.push(now);
            if self.quirks.activity_per_lesson && matches!(state.monkey, Monkey::Stopped(_)) {
                state.game.page = page;
                state.start_activity(None, now);
            }
        }
        if std::mem::take(&mut state.game.fair.has_thrown) {
            drop(state);
            self.inject(InjectedFault::ScriptError, 0);
        }
    }

    pub async fn input(&self, words: &[&str], output: &Output) -> u8 {
        let (display, words) = match words {
            ["-d", id, rest @ ..] => (*id, rest),
            _ => ("0", words),
        };
        let (api, verb) = (self.quirks.api, words.first().copied().unwrap_or(""));
        if api < 31 {
            sleep(JAVA_START).await;
        }
        if self.quirks.input_ms > 0 {
            sleep(Duration::from_millis(self.quirks.input_ms.into())).await;
        }
        self.until(|state, _| state.waiting.is_none()).await;
        let since = match verb {
            "tap" | "swipe" | "keyevent" | "text" => 0,
            "draganddrop" => 26,
            "motionevent" if words.get(1) == Some(&"CANCEL") => 31,
            "motionevent" => 29,
            _ => u32::MAX,
        };
        match api {
            31.. if api < since => output.say(format!("Unknown command: {verb}")),
            _ if api < since => output.fail(format!("Error: Unknown command: {verb}"), 0),
            ..29 if self.quirks.deny_injection => 137,
            _ if self.quirks.deny_injection => output.fail(DENIAL, if api < 31 { 1 } else { 255 }),
            _ if self.quirks.broken_input => output.fail("java.lang.NullPointerException", 255),
            _ if display != self.logical_display() => {
                self.state().truth.strokes_astray += 1;
                0
            }
            _ if self.state().is_pinching => 0,
            _ => match self.inject_event(words).await {
                Some(()) => 0,
                None => output.fail(
                    format!("Error: Invalid arguments for command: {verb}"),
                    if api < 31 { 0 } else { 255 },
                ),
            },
        }
    }

    async fn inject_event(&self, words: &[&str]) -> Option<()> {
        let number = |text: &str| text.parse().ok().filter(|number: &f32| number.is_finite());
        let point = |x, y| Some(self.touch_to_game(Point::new(number(x)?, number(y)?)));
        match *words {
            ["tap", x, y] => {
                self.press(point(x, y)?, Hand::Input);
                self.lift(point(x, y)?);
            }
            [verb @ ("swipe" | "draganddrop"), x0, y0, x1, y1, ref time @ ..] => {
                let (end, ms) =
                    (point(x1, y1)?, time.first().map_or(Ok(300u32), |ms| ms.parse()).ok()?);
                let rest =
                    if verb == "draganddrop" && self.quirks.api < 29 { LONG_PRESS_MS } else { 0 };
                self.press(point(x0, y0)?, Hand::Input);
                sleep(Duration::from_millis(rest + u64::from(ms))).await;
                self.drag();
                self.lift(end);
            }
            ["motionevent", "DOWN", x, y] => self.press(point(x, y)?, Hand::Input),
            ["motionevent", "MOVE", x, y] => point(x, y).map(|_| self.drag())?,
            ["motionevent", "UP", x, y] => self.lift(point(x, y)?),
            ["motionevent", "CANCEL", ..] => self.state().finger = None,
            ["keyevent", "61", "66"] => self.close_full_screen_notice(),
            ["keyevent", _] => {}
            ["text", text] => {
                let pid = self.state().game_pid;
                self.log(pid, "I Arcade", &format!("got {}", text.replace("%s", " ")));
            }
            _ => return None,
        }
        Some(())
    }
}
