//! The user's script: steps to take first, and whenever a given screen shows.

use super::Sidecar;
use slidescout_core::{indicator::Observation, monitor::Cells, session::Reason};
use slidescout_device::{Device, Fault};
use slidescout_io::{
    record::{Event, clock},
    script::{Look, Script, Step, Text},
};
use std::{collections::VecDeque, time::Duration};
use tokio::time::Instant;

/// For a field to take the focus, or a keyboard to come up.
const AFTER_A_STEP: Duration = Duration::from_millis(500);
/// A dialog may not take touches at first.
const TRIES: u32 = 3;
const BEFORE_A_RETRY_MS: u64 = 1500;

struct Trigger {
    look: Look,
    steps: Vec<Step>,
    /// Since its screen came. A step that fails must not be made for ever.
    tries: u32,
    /// Only a restart resets its tries. A wrong password that is tried again and again locks its account.
    is_once_a_start: bool,
}

#[derive(Default)]
pub struct Scripting {
    triggers: Vec<Trigger>,
    steps: VecDeque<Step>,
    /// When the step at the front began to wait, and the least gap to its picture since.
    waiting: Option<(u64, Option<f32>)>,
    /// The first steps, until the screen that they begin on is known.
    unplaced: Vec<Step>,
    is_on_first: bool,
    stepped_ms: u64,
}

impl Scripting {
    pub fn of(Script { first, whenever }: Script) -> Self {
        let trigger = |(look, steps): (Look, Vec<Step>)| {
            let is_secret = |step: &Step| matches!(step, Step::Type(Text::Secret(_)));
            Trigger { look, tries: 0, is_once_a_start: steps.iter().any(is_secret), steps }
        };
        Self {
            triggers: whenever.into_iter().map(trigger).collect(),
            is_on_first: !first.is_empty(),
            steps: first.iter().cloned().collect(),
            unplaced: first,
            waiting: None,
            stepped_ms: 0,
        }
    }

    pub fn note_restart(&mut self) {
        self.triggers.iter_mut().for_each(|trigger| trigger.tries = 0);
    }

    pub fn is_busy(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Why the run's end has come too soon, if it has.
    pub fn unfinished(&self) -> Option<String> {
        let why = match (self.steps.front().filter(|_| self.is_on_first)?, self.waiting) {
            (Step::WaitFor(look, _), Some((_, nearest))) => look.why_missed(nearest),
            _ => "give it longer".into(),
        };
        Some(format!("the run ended before the script's first steps had: {why}"))
    }

    /// A dialog may also cover the screen that other steps are waiting for.
    fn fire(&mut self, screen: &Cells, now: u64) {
        self.is_on_first &= self.is_busy();
        for trigger in &mut self.triggers {
            let is_on = trigger.look.is_on(screen);
            trigger.tries *= u32::from(is_on || trigger.is_once_a_start);
            let types = trigger.steps.iter().any(|step| matches!(step, Step::Type(_)));
            let may_retry =
                !types && !trigger.is_once_a_start && now >= self.stepped_ms + BEFORE_A_RETRY_MS;
            let is_free = self.steps.front().is_none_or(
                |step| matches!(step, Step::WaitFor(awaited, _) if !awaited.is_on(screen)),
            );
            if is_on && is_free && (trigger.tries == 0 || may_retry && trigger.tries < TRIES) {
                trigger.tries += 1;
                trigger.steps.iter().rev().for_each(|step| self.steps.push_front(step.clone()));
                self.waiting = None;
            }
        }
    }

    /// A game that is started again may want its login again, or may remember it.
    fn place_first(&mut self, look: impl FnOnce() -> Look, steps_left: usize) {
        if (1..=self.unplaced.len()).contains(&steps_left) {
            let steps = std::mem::take(&mut self.unplaced);
            let steps = steps[steps.len() - steps_left..].to_vec();
            self.triggers.push(Trigger { look: look(), steps, tries: 1, is_once_a_start: true });
        }
    }
}

impl Sidecar {
    /// Says when to look again, if the script has this frame's turn.
    pub(super) async fn follow_script(
        &mut self,
        screen: &Observation,
    ) -> Result<Option<Instant>, Fault> {
        let cells = &screen.seen().cells;
        self.script.fire(cells, self.now_ms());
        let Some(step) = self.script.steps.front().cloned() else { return Ok(None) };
        if self.fuzzer.lapse().is_some() {
            self.fuzzer.release().await;
        }
        self.driver.hand_back(self.now_ms(), Reason::Interrupted);
        self.driver.session.forget_screen();
        if self.log_failures().await {
            self.note_restart();
        }
        if matches!(step, Step::Touch(_) | Step::Type(_)) || self.is_doubtful(screen) {
            self.check_foreground(Some(screen)).await?;
        }
        self.hold(AFTER_A_STEP).await?;
        self.note_frame(screen).await;

        let (now, steps_left) = (self.now_ms(), self.script.steps.len());
        let (since_ms, nearest) = self.script.waiting.get_or_insert((now, None));
        let waited_ms = now - *since_ms;
        let made = match &step {
            Step::Wait(ms) if waited_ms < *ms => None,
            Step::Wait(_) => Some(Ok(())),
            Step::WaitFor(look, _) if look.is_on(cells) => {
                self.script.place_first(|| look.clone(), steps_left);
                Some(Ok(()))
            }
            Step::WaitFor(look, timeout_ms) => {
                *nearest = look.gap(cells).into_iter().chain(*nearest).reduce(f32::min);
                let why =
                    || format!("waited {}, but {}", clock(waited_ms), look.why_missed(*nearest));
                (waited_ms >= *timeout_ms).then(|| Err(why()))
            }
            input => {
                self.script.place_first(|| Look::of(String::new(), cells.clone()), steps_left);
                // One that fails halfway must not be made twice.
                self.script.steps[0] = Step::Wait(0);
                Some(self.make(input, screen).await?)
            }
        };
        let Some(made) = made else {
            let wait = Duration::from_millis(self.config.session.burst_interval_ms);
            return Ok(Some(self.clock.now() + wait));
        };
        (self.script.waiting, _) = (None, self.script.steps.pop_front());
        self.script.stepped_ms = self.now_ms();
        if let Err(why) = made {
            self.script.steps.clear();
            let reason = format!("the script stopped: {why}");
            self.driver.journal.add(self.now_ms(), Event::ScriptFailed { reason });
        }
        Ok(Some(self.clock.now() + AFTER_A_STEP))
    }

    /// The inner error is the script's own.
    async fn make(
        &mut self,
        step: &Step,
        screen: &Observation,
    ) -> Result<Result<(), String>, Fault> {
        let size = screen.seen().frame.size;
        self.foreground.note_touch();
        match step {
            Step::Touch(stroke) => {
                let allowed = stroke.gesture(size, "script").and_then(|gesture| {
                    (self.allowed(&gesture, size)).ok_or(format!("{gesture} enters a keep-out box"))
                });
                let Ok(gesture) = allowed else { return Ok(allowed.map(drop)) };
                self.hold(Duration::from_millis(self.device.stroke_ms(&gesture))).await?;
                let event = Event::Step { gesture: gesture.clone(), widget: None };
                self.driver.journal.add(self.now_ms(), event);
                self.health.strokes.note(self.device.perform(&gesture, size).await).map(Ok)
            }
            Step::Type(text) => {
                let Ok(value) = text.value() else { return Ok(text.value().map(drop)) };
                self.driver.journal.add(self.now_ms(), Event::Typed(text.clone()));
                match self.device.type_text(&value).await {
                    Err(Fault::Unusable(why)) => Ok(Err(why)),
                    typed => typed.map(Ok),
                }
            }
            Step::Wait(_) | Step::WaitFor(..) => Ok(Ok(())),
        }
    }
}
