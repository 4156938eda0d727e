//! `findings.json`.

use super::taps::Tap;
use serde::{Deserialize, Serialize};
use slidescout_core::error::Result;
use slidescout_io::{
    files,
    record::{Cause, Event, Judgement, PastRun, Picture},
    text,
};
use std::path::Path;

const VERSION: u32 = 1;
const FILE_NAME: &str = "findings.json";

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Dead,
    Blank,
    Frozen,
    Unreached,
    /// In the model's eyes.
    Unexpected,
    Unjudged,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub reason: String,
    /// Only then does it fail a run. Every finding of the first release did.
    #[serde(default = "yes")]
    pub confirmed: bool,
    /// Of the taps that it is about, or else of the screen.
    pub times_ms: Vec<u64>,
    pub screen: Option<usize>,
    /// The widget's, in pixels of the screen.
    pub bounds: Option<[f32; 4]>,
    pub before: Option<Picture>,
    pub after: Option<Picture>,
    /// What the model predicted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub struct Checked {
    pub version: u32,
    /// Taps on widgets.
    pub interactions: usize,
    pub findings: Vec<Finding>,
    /// What was to be put to the model, and got no verdict.
    pub unjudged: Vec<Finding>,
    pub model: Option<ModelUse>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct ModelUse {
    pub name: String,
    pub requests: u32,
    pub cached: u32,
    /// Distinct interactions that it found as expected.
    pub fine: u32,
    /// Why it could not be used.
    pub failure: Option<String>,
}

fn yes() -> bool {
    true
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Dead => "dead control",
            Self::Blank => "blank screen",
            Self::Frozen => "frozen game",
            Self::Unreached => "unreached screen",
            Self::Unexpected => "unexpected response",
            Self::Unjudged => "unjudged",
        })
    }
}

impl Finding {
    /// The first of the taps stands for them all.
    pub(super) fn about(kind: Kind, reason: String, taps: &[&Tap]) -> Self {
        let first = taps.first();
        Self {
            kind,
            reason,
            confirmed: true,
            times_ms: taps.iter().map(|tap| tap.t_ms).collect(),
            screen: first.map(|tap| tap.screen),
            bounds: first.map(|tap| tap.widget.bounds),
            before: first.and_then(|tap| tap.before.cloned()),
            after: first.and_then(|tap| tap.after.cloned()),
            expected: None,
        }
    }

    pub fn place(&self) -> String {
        let centre = |[x0, y0, x1, y1]: [f32; 4]| {
            format!("({:.0}, {:.0})", (x0 + x1) / 2.0, (y0 + y1) / 2.0)
        };
        match (self.bounds.map(centre), self.screen) {
            (Some(at), Some(screen)) => format!("at {at} on screen {screen}"),
            (None, Some(screen)) => format!("after screen {screen}"),
            _ if self.kind == Kind::Unreached => "by the end".into(),
            _ => "at the start".into(),
        }
    }
}

impl Checked {
    pub(super) fn new(interactions: usize, findings: Vec<Finding>) -> Self {
        Self { version: VERSION, interactions, findings, unjudged: Vec::new(), model: None }
    }

    /// The run's errors, and then the confirmed findings.
    pub fn causes(&self, run: &PastRun) -> Vec<Cause> {
        let escape = run.lines.iter().find(|line| matches!(line.event, Event::Escaped { .. }));
        let cause = |finding: &Finding| {
            let is_after = escape.is_some_and(|line| finding.times_ms.first() >= Some(&line.t_ms));
            let cause = Cause {
                kind: finding.kind.to_string(),
                message: finding.place(),
                source: finding.reason.clone(),
                count: 1,
                after_escape: is_after.into(),
                picture: finding.before.as_ref().map(|picture| picture.file.clone()),
                ..Cause::default()
            };
            cause.muted_by(&run.about.mute)
        };
        let confirmed = self.findings.iter().filter(|finding| finding.confirmed);
        run.causes.all.iter().cloned().chain(confirmed.map(cause)).collect()
    }

    pub fn judge(&self, run: &PastRun) -> Judgement {
        run.progress.judge(&run.counts, &self.causes(run))
    }

    /// `None` for a run that has not been checked.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let file = folder.join(FILE_NAME);
        file.exists().then(|| text::read_json(&file, VERSION, "docs/check.md")).transpose()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        files::replace_json(&folder.join(FILE_NAME), self)
    }
}
