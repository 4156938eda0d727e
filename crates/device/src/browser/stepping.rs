//! Moving a game's time, frame by frame. `page/` has the other half.

use super::Browser;
use crate::Fault;
use serde::Deserialize;
use serde_json::json;
use slidescout_io::record::Event;
use std::time::Duration;
use tokio::time::{Instant, sleep, sleep_until};

/// The same text each time, or V8 would keep a script for each frame.
const STEP: &str = "(frame, unseen) => self.slidescoutStep?.(frame, unseen)";
/// A module runs, and a picture is laid out, some time after its request has ended.
const AFTER_A_REQUEST: Duration = Duration::from_millis(30);
const ENDLESS_LOADING: &str = "loading that does not end";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stepped {
    is_busy: bool,
    wants_click: bool,
    unstepped: Vec<String>,
}

impl Browser {
    /// No screenshot is taken before `seen_at`, so earlier frames need not be drawn.
    pub(super) async fn run_until(&mut self, at: Instant, seen_at: Instant) -> Result<(), Fault> {
        if !self.clock.is_stepped() {
            sleep_until(at).await;
            return Ok(());
        }
        let [last, seen] = [at, seen_at].map(|at| self.clock.frame_at(at).max(self.clock.frame()));
        let mut result = Ok(false);
        while self.clock.frame() < last && result.is_ok() && !self.is_lost() {
            self.clock.set_frame(self.clock.frame() + 1, false);
            result = self.step(seen.saturating_sub(self.clock.frame())).await;
        }
        // A game that hangs must still come to the end of its run.
        self.clock.set_frame(last, true);
        result.map(drop)
    }

    /// Brings each document to the clock's frame, and waits for all that they load.
    /// Says whether a touch that has just ended was a tap.
    pub(super) async fn step(&mut self, unseen: u64) -> Result<bool, Fault> {
        let (mut wants_click, mut idle_since) = (false, Instant::now());
        while self.clock.is_stepped() {
            let stepped = self.step_documents(unseen).await?;
            wants_click |= stepped.wants_click;
            stepped.unstepped.into_iter().for_each(|what| self.tell_unstepped(what));
            let (has_loaded, is_loading) = {
                let frames = &mut self.guard.findings().frames;
                (std::mem::take(&mut frames.has_loaded), !frames.loading.is_empty())
            };
            if stepped.is_busy {
                idle_since = Instant::now();
            } else if !has_loaded && !is_loading || self.unstepped.contains(ENDLESS_LOADING) {
                break;
            } else if idle_since.elapsed() > self.deadline() {
                self.tell_unstepped(ENDLESS_LOADING.into());
            } else {
                self.guard.findings().frames.has_loaded |= is_loading;
                sleep(AFTER_A_REQUEST).await;
            }
        }
        Ok(wants_click)
    }

    async fn step_documents(&mut self, unseen: u64) -> Result<Stepped, Fault> {
        let contexts: Vec<_> = self.guard.findings().frames.contexts.keys().cloned().collect();
        let mut all = Stepped::default();
        for (session, context) in contexts {
            let call = json!({
                "functionDeclaration": STEP, "executionContextId": context, "awaitPromise": true,
                "arguments": [{"value": self.clock.frame()}, {"value": unseen}], "returnByValue": true,
            });
            let mut answer = match self.call(&session, "Runtime.callFunctionOn", call).await {
                // The document has just been replaced.
                Err(Fault::Unusable(_)) => continue,
                answer => answer?,
            };
            let one: Stepped =
                serde_json::from_value(answer["result"]["value"].take()).unwrap_or_default();
            all.is_busy |= one.is_busy;
            all.wants_click |= one.wants_click;
            all.unstepped.extend(one.unstepped);
        }
        Ok(all)
    }

    fn tell_unstepped(&mut self, what: String) {
        if self.unstepped.insert(what.clone()) {
            self.guard.findings().tell(Event::Unstepped { what });
        }
    }
}
