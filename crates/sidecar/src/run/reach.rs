//! `--reach`: entering the scenes that no touch has led to, one after another.

use super::Sidecar;
use slidescout_core::session::Reason;
use slidescout_device::{Device, Entry, Fault};
use slidescout_io::record::{Counts, Event, Journal, UNFORCED_LCOV_FILE};
use std::{collections::HashMap, time::Duration};
use tokio::time::Instant;

/// An error is known up to a second late, and one of the last touch must not pass for a forced one.
const LAST_ERRORS_MS: u64 = 1200;
const TIME_TO_SHOW_MS: u64 = 5000;
const LEAST_STAY_MS: u64 = 1500;
/// What is set aside for each scene near the end of a run. Half may go on looking for a hint.
const SLOT_MS: u64 = 10_000;
/// Time spent looking for a hint finds nothing, so a search has not run dry before so many touches.
const LEAST_TOUCHES: u32 = 6;
/// Unless it has had this many times its wait.
const MOST_WAITS: u64 = 4;
/// A game that was started again has loaded once its scene stays for so long.
const LOADED_AFTER_MS: u64 = 2000;
const LONGEST_LOAD_MS: u64 = 20_000;
/// The second is made in a game that has just been started.
const MOST_TRIES: u32 = 2;

enum Phase {
    Exploring,
    /// Nothing is touched until then.
    Resting(u64),
    /// With the scene on top, and since when.
    Loading(Option<String>, u64),
    Entering(String),
}

pub struct Reach {
    /// `None` for a run with no set end.
    length_ms: Option<u64>,
    phase: Phase,
    since_ms: u64,
    /// The latest finding or change of phase, and how many touches there had been by then.
    news: (u64, u32),
    tries: HashMap<String, u32>,
    /// Whether the latest entry has failed or has raised an error.
    is_broken: bool,
    errors: u32,
    has_shown: bool,
}

impl Reach {
    pub fn new(length: Option<Duration>) -> Self {
        Self {
            length_ms: length.map(|length| length.as_millis().min(u32::MAX.into()) as u64),
            phase: Phase::Exploring,
            since_ms: 0,
            news: (0, 0),
            tries: HashMap::new(),
            is_broken: false,
            errors: 0,
            has_shown: false,
        }
    }

    pub fn note_shown(&mut self, scenes: &[String]) {
        self.has_shown |= matches!(&self.phase, Phase::Entering(scene) if scenes.contains(scene));
    }

    fn tries_of(&self, scene: &String) -> u32 {
        self.tries.get(scene).copied().unwrap_or(0)
    }

    fn begin(&mut self, phase: Phase, now: u64) {
        (self.phase, self.since_ms) = (phase, now);
    }

    /// Whether exploring has stopped finding anything.
    fn is_dry(&mut self, now: u64, journal: &Journal, wait_ms: u64) -> bool {
        let Counts { steps, gestures, moves, .. } = journal.counts;
        let (news_ms, touches) =
            (journal.progress.found_ms.max(self.since_ms), steps + gestures + moves);
        if news_ms > self.news.0 {
            self.news = (news_ms, touches);
        }
        let first_wait_ms = self.length_ms.filter(|_| self.tries.is_empty()).unwrap_or(0) / 10;
        let waits = if touches >= self.news.1 + LEAST_TOUCHES { 1 } else { MOST_WAITS };
        now >= news_ms + (waits * wait_ms).max(first_wait_ms)
    }

    /// Ordinary exploring keeps at least half of a run.
    fn is_out_of_time(&self, now: u64, scenes_left: u64) -> bool {
        self.length_ms.is_some_and(|length_ms| match self.tries.is_empty() {
            true => now + scenes_left * SLOT_MS >= length_ms && now >= length_ms / 2,
            // The time left is shared evenly, with one share for restarts.
            false => {
                now - self.since_ms >= length_ms.saturating_sub(self.since_ms) / (scenes_left + 2)
            }
        })
    }
}

impl Sidecar {
    /// Says when to look again, if nothing else may happen on this frame.
    pub(super) async fn force_scenes(&mut self) -> Result<Option<Instant>, Fault> {
        let Some(mut reach) = self.reach.take() else { return Ok(None) };
        let mut result = self.advance(&mut reach).await;
        // A rest of no length need not cost a frame.
        if result.is_ok() && matches!(reach.phase, Phase::Resting(_)) {
            result = self.advance(&mut reach).await;
        }
        let is_busy = !matches!(reach.phase, Phase::Exploring);
        self.reach = Some(reach);
        let wait = Duration::from_millis(self.config.session.burst_interval_ms);
        result.map(|()| is_busy.then(|| self.clock.now() + wait))
    }

    pub(super) fn is_forcing(&self) -> bool {
        self.reach.as_ref().is_some_and(|reach| !matches!(reach.phase, Phase::Exploring))
    }

    async fn advance(&mut self, reach: &mut Reach) -> Result<(), Fault> {
        let (now, journal) = (self.now_ms(), &self.driver.journal);
        let (scenes, errors) = (&journal.progress.scenes, journal.counts.forced_errors);
        reach.is_broken |= errors > std::mem::replace(&mut reach.errors, errors);
        let is_left = |scene: &&String| {
            !scenes.displayed.contains(scene) && reach.tries_of(scene) < MOST_TRIES
        };
        let left: Vec<_> = scenes.all.iter().filter(is_left).collect();
        let next = left.iter().copied().min_by_key(|scene| reach.tries_of(scene)).cloned();
        let is_due = (reach.is_dry(now, journal, self.config.explore.reach_after_ms)
            || reach.is_broken
            || reach.is_out_of_time(now, left.len() as u64))
            && now >= reach.since_ms + LEAST_STAY_MS;
        match (&reach.phase, next) {
            (Phase::Exploring, next) if is_due && (next.is_some() || reach.is_broken) => {
                let is_first = reach.tries.is_empty();
                let is_trying = !self.driver.session.is_watching() && self.driver.journal.is_trying;
                let is_late = reach.length_ms.is_some_and(|length| now >= length / 2);
                if is_first && (is_trying && !is_late || self.sign_of_loading().await.is_some()) {
                    reach.since_ms = now;
                    return Ok(());
                }
                self.hand_back(Reason::Interrupted).await;
                let is_retry = next.is_some_and(|scene| reach.tries_of(&scene) > 0);
                if std::mem::take(&mut reach.is_broken) || is_retry {
                    reach.begin(Phase::Loading(None, now), now);
                    self.scene = None;
                    return self.restart().await;
                }
                reach.begin(Phase::Resting(now + LAST_ERRORS_MS * u64::from(is_first)), now);
            }
            (Phase::Loading(scene, _), _) if *scene != self.scene => {
                reach.phase = Phase::Loading(self.scene.clone(), now);
            }
            (Phase::Loading(scene, at), _)
                if scene.is_some() && now >= at + LOADED_AFTER_MS
                    || now >= reach.since_ms + LONGEST_LOAD_MS =>
            {
                reach.is_broken = false;
                reach.begin(Phase::Resting(now), now);
            }
            (Phase::Resting(until), Some(scene)) if now >= *until => {
                self.enter(reach, scene).await?
            }
            (Phase::Resting(_), None) => reach.begin(Phase::Exploring, now),
            (Phase::Entering(_), _) if reach.has_shown => reach.begin(Phase::Exploring, now),
            (Phase::Entering(scene), _)
                if now
                    >= reach.since_ms
                        + if reach.is_broken { LEAST_STAY_MS } else { TIME_TO_SHOW_MS } =>
            {
                let (scene, reason) = (scene.clone(), "it did not show".into());
                self.driver.journal.add(now, Event::NotEntered { scene, reason });
                (reach.phase, reach.is_broken) = (Phase::Exploring, true);
            }
            _ => {}
        }
        Ok(())
    }

    async fn enter(&mut self, reach: &mut Reach, scene: String) -> Result<(), Fault> {
        if self.driver.journal.progress.forced_ms.is_none() {
            self.log_failures().await;
            self.read_coverage().await;
            self.explain_scenes().await;
            if let Some(lcov) = self.device.lcov() {
                self.driver.journal.add_lcov(UNFORCED_LCOV_FILE, &lcov);
            }
        }
        self.foreground.note_touch();
        let (entry, now) = (self.device.enter(&scene).await, self.now_ms());
        // A call that got no answer may still have been made.
        let unanswered = |fault: &Fault| Entry::Asked(format!("with no answer: {fault}"));
        match entry.as_ref().map_or_else(unanswered, Entry::clone) {
            Entry::Asked(how) => {
                *reach.tries.entry(scene.clone()).or_default() += 1;
                self.driver.journal.add(now, Event::Forced { scene: scene.clone(), how });
                self.driver.session.note_restart();
                reach.has_shown = false;
                reach.begin(Phase::Entering(scene), now);
            }
            Entry::Early if now < reach.since_ms + LONGEST_LOAD_MS => {
                reach.phase = Phase::Resting(now + LOADED_AFTER_MS);
            }
            Entry::Early => {
                *reach.tries.entry(scene.clone()).or_default() += 1;
                let reason = "the game was still loading".into();
                self.driver.journal.add(now, Event::NotEntered { scene, reason });
                (reach.phase, reach.is_broken) = (Phase::Exploring, true);
            }
            Entry::Refused(reason) => {
                reach.tries.insert(scene.clone(), MOST_TRIES);
                self.driver.journal.add(now, Event::NotEntered { scene, reason });
            }
        }
        entry.map(drop)
    }

    /// Before any is forced, so that "never ran" is true of a player. Each is explained once.
    pub(super) async fn explain_scenes(&mut self) {
        let scenes = &self.driver.journal.progress.scenes;
        let is_wanted = |name: &&String| {
            !scenes.displayed.contains(name) && scenes.ways_in.iter().all(|way| way.name != **name)
        };
        let wanted: Vec<_> = scenes.all.iter().filter(is_wanted).cloned().collect();
        if !wanted.is_empty() {
            for way in self.device.ways_in(&wanted, &scenes.displayed).await {
                self.driver.journal.add(self.now_ms(), Event::WayIn(way));
            }
        }
    }
}
