//! What a run says of its game, in a word, with the reason.

use super::{Cause, Counts, Progress, clock};
use serde::{Deserialize, Serialize};
use std::fmt;

/// With no error and no missing file, a game gets this long to show something.
const TIME_TO_LOAD_MS: u64 = 5000;
const LEAST_STUCK_MS: u64 = 10_000;
/// One change may be a splash screen that ends just then.
const LEAST_ANSWERS: u32 = 2;
/// The first touches run an engine's input code, whether the game has loaded or not.
const LEAST_CODE_GAINS: u32 = 5;
/// Fewer may all have missed the game's buttons.
const LEAST_IGNORED_STEPS: u32 = 8;

/// The worst first.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    DidNotLoad,
    Failed,
    Stuck,
    Inconclusive,
    Fine,
}

/// What fails a run only if the user asks.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FailOn {
    Stuck,
    Inconclusive,
    /// An error after a forced entry.
    Forced,
}

#[derive(Clone, Debug, Serialize)]
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: String,
    /// In the run's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
    #[serde(skip)]
    pub fails: bool,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::DidNotLoad => "did not load",
            Self::Failed => "failed",
            Self::Stuck => "stuck",
            Self::Inconclusive => "inconclusive",
            Self::Fine => "fine",
        })
    }
}

impl Progress {
    pub fn was_played(&self) -> bool {
        // Buttons light up in a page that has lost its script too.
        let is_credible = self.missing_script().is_empty()
            || self.has_turned_page
            || self.has_answered_by_code
            || self.code_gains > 1;
        self.escapes > 0
            || self.answers >= LEAST_ANSWERS && is_credible
            || self.code_gains >= LEAST_CODE_GAINS
    }

    /// A script is missing, and only pixels have told of play.
    pub fn may_lack_its_game(&self) -> bool {
        !self.missing_script().is_empty()
            && self.escapes == 0
            && !self.has_answered_by_code
            && self.code_gains < LEAST_CODE_GAINS
    }

    /// `causes` has the errors, and any confirmed findings.
    pub fn judge(&self, counts: &Counts, causes: &[Cause]) -> Judgement {
        let fail_on = &self.fail_on;
        let error = causes.iter().find(|cause| cause.fails(fail_on));
        let mut picture = self.picture.clone();
        let (verdict, reason) = if let Some(why) = self.why_not_loaded(counts, causes) {
            (Verdict::DidNotLoad, why)
        } else if let Some(cause) = error {
            picture = cause.picture.clone().or(picture);
            (Verdict::Failed, cause.heading() + &self.missing_script())
        } else if let Some(Some(failure)) = &self.end {
            (Verdict::Inconclusive, failure.clone())
        } else if let Some(why) = self.setback.clone().or(self.missed_checkpoint()) {
            (Verdict::Failed, why)
        } else if self.end.is_none() {
            (Verdict::Inconclusive, "the run was cut short, or is still going".into())
        } else if let Some(why) = self.why_stuck(counts) {
            (Verdict::Stuck, why)
        } else if self.was_played() {
            (Verdict::Fine, self.evidence() + &self.missing_script())
        } else {
            let (length, missing) = (clock(self.length_ms(counts)), self.missing_script());
            (
                Verdict::Inconclusive,
                format!("too little in {length} shows that it was played{missing}"),
            )
        };
        let fails = match verdict {
            Verdict::DidNotLoad | Verdict::Failed => true,
            Verdict::Stuck => fail_on.contains(&FailOn::Stuck),
            Verdict::Inconclusive => fail_on.contains(&FailOn::Inconclusive),
            Verdict::Fine => false,
        };
        Judgement { verdict, reason, picture, fails }
    }

    fn why_not_loaded(&self, counts: &Counts, causes: &[Cause]) -> Option<String> {
        let error = causes.iter().find(|cause| !cause.forced && !cause.is_finding());
        let lacks_its_script = !self.missing_script().is_empty()
            && counts.coverage.is_some()
            && counts.steps >= LEAST_IGNORED_STEPS
            && self.answers == 0
            && !self.was_played();
        let sign = match &self.loading_sign {
            // What a device that failed has shown says nothing of the game.
            _ if error.is_none() && matches!(self.end, Some(Some(_))) => return None,
            _ if self.broke_in_play == Some(true) => return None,
            Some(sign) => sign,
            None if self.ends_blank && !self.was_played() => "the screen is one flat colour",
            None if lacks_its_script && self.has_run_code == Some(false) => "no touch ran any code",
            // An engine and its SDKs take touches on a loading screen too.
            None if lacks_its_script
                && counts.gestures == 0
                && self.why_stuck(counts).is_some() =>
            {
                "no touch had an effect"
            }
            None if counts.pages == 0 && error.is_some() => "it never showed",
            None => return None,
        };
        // Games try for pictures and sounds that they can do without.
        let missing = self.missing.as_ref().filter(|file| file.is_script() || error.is_none());
        match (missing, error) {
            (Some(file), _) => {
                Some(format!("{} is missing ({}), and {sign}", file.url, file.reason))
            }
            (_, Some(cause)) => Some(format!("{sign}, after {}", cause.heading())),
            _ => (counts.duration_ms >= TIME_TO_LOAD_MS).then(|| sign.into()),
        }
    }

    fn length_ms(&self, counts: &Counts) -> u64 {
        self.forced_ms.unwrap_or(counts.duration_ms)
    }

    fn missed_checkpoint(&self) -> Option<String> {
        let missed = self.checkpoints.iter().find(|checkpoint| checkpoint.t_ms.is_none())?;
        Some(format!("the checkpoint {:?} was not reached", missed.name))
    }

    /// A game that was got through its tutorial, and then shows no hint, has come to its end.
    fn why_stuck(&self, counts: &Counts) -> Option<String> {
        let (since_ms, length_ms) = (self.moved_ms, self.length_ms(counts));
        let stall_ms = length_ms.saturating_sub(since_ms);
        let is_in_stall = |at: Option<u64>| at.is_some_and(|at| at >= since_ms);
        let what = if stall_ms < LEAST_STUCK_MS.max(length_ms / 2) {
            return None;
        } else if self.ends_blank {
            "the screen went blank"
        } else if is_in_stall(self.swipe_failed_ms) {
            "no stroke passed its hint"
        } else if is_in_stall(self.gave_up_ms) && self.escapes == 0 {
            "no touch led on"
        } else {
            return None;
        };
        let missing = self.missing_script();
        Some(format!("{what}, from {} of {}{missing}", clock(since_ms), clock(length_ms)))
    }

    /// To follow a reason, which it may explain.
    fn missing_script(&self) -> String {
        let script = self.missing.as_ref().filter(|file| file.is_script());
        script.map(|file| format!("; {} is missing", file.url)).unwrap_or_default()
    }

    fn evidence(&self) -> String {
        let parts = [
            ("tarpits passed", self.escapes),
            ("lasting answers to touches", self.answers),
            ("touches that ran new code", self.code_gains),
        ];
        let parts = parts.iter().filter(|(_, count)| *count > 0);
        let parts: Vec<_> = parts.map(|(what, count)| format!("{what}: {count}")).collect();
        format!("it was played until {} ({})", clock(self.moved_ms), parts.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Causes, Line, Touch};
    use serde_json::{Value, json};

    /// Each event comes with its second. The run takes a minute.
    fn judged(events: &[(u64, Value)], fail_on: &[FailOn]) -> Judgement {
        let (mut counts, mut causes) = (Counts::default(), Causes::default());
        let mut progress = Progress::default();
        progress.fail_on = fail_on.into();
        let ends = [(0, json!({"event": "page", "page": 0})), (60, json!({"event": "end"}))];
        for (second, event) in ends[..1].iter().chain(events).chain(&ends[1..]) {
            let mut line = event.clone();
            line["t_ms"] = (1000 * second).into();
            let line: Line<Touch> = serde_json::from_value(line).unwrap();
            counts.add(line.t_ms, &line.event);
            causes.add(&line, false);
            progress.add(&line);
        }
        progress.judge(&counts, &causes.all)
    }

    fn verdict(events: &[(u64, Value)]) -> Verdict {
        judged(events, &[]).verdict
    }

    fn error() -> Value {
        json!({"event": "js_error", "kind": "error", "message": "no tile", "source": "a.js:1:1"})
    }

    fn plain(event: &str) -> Value {
        json!({"event": event, "attempts": 1, "reason": "no_hint", "scene": "a", "how": "b"})
    }

    #[test]
    fn fine_needs_evidence_of_play() {
        let answer = |second| (second, plain("answered"));
        assert_eq!(verdict(&[]), Verdict::Inconclusive);
        assert_eq!(verdict(&[answer(5)]), Verdict::Inconclusive);
        assert_eq!(verdict(&[answer(5), answer(9)]), Verdict::Fine);
        assert_eq!(verdict(&[(4, plain("forced")), answer(5), answer(9)]), Verdict::Inconclusive);
        assert_eq!(verdict(&[answer(5), answer(9), (10, error())]), Verdict::Failed);
    }

    #[test]
    fn a_game_that_did_not_load_is_explained_by_its_script_or_else_its_error() {
        let missing = |url| (0, json!({"event": "request_failed", "url": url, "reason": "404"}));
        let reason = |url| {
            let events = [missing("icon.png"), missing(url), (1, error()), (60, plain("blank"))];
            let Judgement { verdict, reason, fails, .. } = judged(&events, &[]);
            assert!(verdict == Verdict::DidNotLoad && fails);
            reason
        };
        assert!(reason("game.js").starts_with("game.js is missing"));
        assert!(reason("tune.mp3").ends_with("no tile"));
    }

    #[test]
    fn a_stall_from_the_start_is_a_failed_load_only_if_a_script_is_missing() {
        let step = json!({"event": "step", "gesture": {"kind": "tap", "points": [[0, 0]],
            "hold_ms": 0, "duration_ms": 0, "rest_ms": 0, "score": 1, "source": ""}});
        let input_code = json!({"event": "coverage", "functions": 9, "functions_run": 2,
            "engine_functions": 9, "engine_functions_run": 2});
        let after_missing = |url, then| {
            let missing = json!({"event": "request_failed", "url": url, "reason": "404"});
            let steps = (1..10).map(|second| (second, step.clone()));
            let rest = [(10, input_code.clone()), (11, plain(then)), (20, plain("gave_up"))];
            verdict(&[(0, missing)].into_iter().chain(steps).chain(rest).collect::<Vec<_>>())
        };
        assert_eq!(after_missing("game.js", "gave_up"), Verdict::DidNotLoad);
        assert_eq!(after_missing("icon.png", "gave_up"), Verdict::Stuck);
        assert_eq!(after_missing("cordova.js", "answered"), Verdict::Stuck);
    }

    #[test]
    fn a_long_stall_is_stuck_unless_it_is_the_end_of_a_game_that_was_played() {
        let (gave_up, escaped) = ((40, plain("gave_up")), (5, plain("escaped")));
        let swipe = json!({"event": "gesture", "attempt": 1, "gesture": {"kind": "swipe",
            "points": [[0, 0], [9, 9]], "hold_ms": 0, "duration_ms": 0, "rest_ms": 0, "score": 1,
            "source": ""}});
        assert_eq!(verdict(&[escaped.clone(), gave_up.clone()]), Verdict::Fine);
        assert_eq!(verdict(&[escaped.clone(), (60, plain("blank"))]), Verdict::Stuck);
        assert_eq!(verdict(&[escaped, (30, swipe), gave_up.clone()]), Verdict::Stuck);
        let fails = |fail_on| judged(std::slice::from_ref(&gave_up), fail_on).fails;
        assert_eq!([fails(&[]), fails(&[FailOn::Stuck])], [false, true]);
    }

    #[test]
    fn a_forced_or_muted_error_fails_nothing() {
        let forced = [(5, plain("escaped")), (9, plain("forced")), (10, error())];
        assert_eq!(verdict(&forced), Verdict::Fine);
        assert_eq!(judged(&forced, &[FailOn::Forced]).verdict, Verdict::Failed);
        let start = json!({"event": "start", "version": 1,
            "mute": [{"message": "no tile", "reason": "known"}]});
        assert_eq!(verdict(&[(0, start), (5, plain("escaped")), (9, error())]), Verdict::Fine);
    }
}
