//! What a user tells a run: steps to take first or on a given screen, and checkpoints to reach.

mod checkpoint;
mod look;

pub use checkpoint::{Checkpoint, Sign, WrittenCheckpoint};
pub use look::Look;

use crate::{secrets, text};
use serde::{Deserialize, Serialize};
use slidescout_core::config::{Area, Stroke};
use std::{path::Path, time::Duration};
use toml::Spanned;

const VERSION: u32 = 1;
const USUAL_TIMEOUT_MS: u64 = 30_000;
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Script {
    pub first: Vec<Step>,
    pub whenever: Vec<(Look, Vec<Step>)>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Touch(Stroke),
    Type(Text),
    Wait(u64),
    /// With its timeout.
    WaitFor(Look, u64),
}

/// A secret is only ever held by its variable's name.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Text {
    Text(String),
    Secret(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    version: Option<Spanned<u32>>,
    #[serde(default)]
    first: Vec<Spanned<WrittenStep>>,
    #[serde(default)]
    whenever: Vec<Spanned<WrittenWhenever>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenWhenever {
    picture: String,
    area: Option<Area>,
    tolerance: Option<f32>,
    steps: Vec<Spanned<WrittenStep>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenStep {
    tap: Option<Stroke>,
    swipe: Option<Stroke>,
    #[serde(rename = "type")]
    text: Option<String>,
    secret: Option<String>,
    wait: Option<String>,
    wait_for: Option<String>,
    area: Option<Area>,
    tolerance: Option<f32>,
    timeout: Option<String>,
}

fn checked_text(text: &str) -> Result<String, String> {
    match text {
        "" => Err("a value is empty. Fill it in.".into()),
        _ if text.contains('\u{fffd}') => {
            Err(format!("{text:?} is not in UTF-8. Save it as UTF-8."))
        }
        _ => Ok(text.into()),
    }
}

fn milliseconds(text: &str) -> Result<u64, String> {
    let time = humantime::parse_duration(text).ok().filter(|time| *time <= LONGEST_WAIT);
    time.map(|time| time.as_millis() as u64).ok_or_else(|| {
        format!("{text:?} is no time. Give a number with its unit, such as \"2s\", up to a day.")
    })
}

impl WrittenStep {
    fn read(&self, folder: &Path) -> Result<Step, String> {
        let touch = |stroke: &Stroke, wants_tap: bool| match stroke.is_tap() == wants_tap {
            true => Ok(Step::Touch(stroke.clone())),
            false => Err("give a `tap` one point, and a `swipe` two or more.".into()),
        };
        let wait_for = |file: &String| {
            let timeout = self.timeout.as_deref().map_or(Ok(USUAL_TIMEOUT_MS), milliseconds)?;
            Ok(Step::WaitFor(checkpoint::look(folder, file, self.area, self.tolerance)?, timeout))
        };
        let steps = [
            self.tap.as_ref().map(|stroke| touch(stroke, true)),
            self.swipe.as_ref().map(|stroke| touch(stroke, false)),
            self.text.as_ref().map(|text| checked_text(text).map(Text::Text).map(Step::Type)),
            self.secret.as_ref().map(|name| checked_text(name).map(Text::Secret).map(Step::Type)),
            self.wait.as_ref().map(|time| milliseconds(time).map(Step::Wait)),
            self.wait_for.as_ref().map(wait_for),
        ];
        let has_extras = self.area.is_some() || self.tolerance.is_some() || self.timeout.is_some();
        let mut steps = steps.into_iter().flatten();
        match (steps.next(), steps.next()) {
            _ if has_extras && self.wait_for.is_none() => {
                Err("`area`, `tolerance` and `timeout` need a `wait_for`. Remove them.".into())
            }
            (Some(step), None) => step,
            _ => {
                let kinds = "`tap`, `swipe`, `type`, `secret`, `wait` and `wait_for`";
                Err(format!("give each step just one of {kinds}."))
            }
        }
    }
}

impl Script {
    /// Pictures are found from the file's folder.
    pub fn read(file: &Path) -> Result<Self, String> {
        let toml = text::read(file).map_err(|error| error.to_string())?;
        Self::parse(&toml, &file.with_file_name("")).map_err(|(at, what)| {
            format!("{}, line {}: {what}", file.display(), text::line_of(&toml, at))
        })
    }

    /// A mistake comes with its byte.
    pub fn parse(toml: &str, folder: &Path) -> Result<Self, (usize, String)> {
        let written: Written = toml::from_str(toml)
            .map_err(|cause| text::toml_mistake(toml, &cause, "docs/scripts.md"))?;
        if let Some(found) = written.version.filter(|found| *found.get_ref() != VERSION) {
            let what = format!(
                "`version` is {found}, but this slidescout reads version {VERSION}. Correct it, \
                 or upgrade slidescout."
            );
            return Err((found.span().start, what));
        }
        if written.first.is_empty() && written.whenever.is_empty() {
            return Err((0, "there is no step. Add `first` or a [[whenever]].".into()));
        }
        let steps = |steps: &[Spanned<WrittenStep>]| -> Result<Vec<Step>, _> {
            let read = |step: &Spanned<WrittenStep>| {
                step.get_ref().read(folder).map_err(|what| (step.span().start, what))
            };
            steps.iter().map(read).collect()
        };
        let whenever = |entry: &Spanned<WrittenWhenever>| {
            let WrittenWhenever { picture, area, tolerance, steps: written } = entry.get_ref();
            let look = checkpoint::look(folder, picture, *area, *tolerance);
            Ok((look.map_err(|what| (entry.span().start, what))?, steps(written)?))
        };
        Ok(Self {
            first: steps(&written.first)?,
            whenever: written.whenever.iter().map(whenever).collect::<Result<_, _>>()?,
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        let steps = self.first.iter().chain(self.whenever.iter().flat_map(|(_, steps)| steps));
        steps.filter_map(|step| if let Step::Type(text) = step { Some(text) } else { None })
    }

    /// Before the game is opened, which may print a secret that it has saved.
    pub fn hide_secrets(&self) -> Result<(), String> {
        self.texts().try_for_each(|text| text.value().map(drop))
    }
}

impl Text {
    /// From this call on, a secret is masked in all that is printed or stored.
    pub fn value(&self) -> Result<String, String> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Secret(name) => (std::env::var(name).ok().filter(|value| !value.is_empty()))
                .inspect(|value| secrets::hide(value))
                .ok_or_else(|| format!("the script types ${name}, which is not set. Set it.")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (step, words) in [
            ("{tap = '50%'}", "no stroke"),
            ("{tap = '0.5,0.5'}", "50%"),
            ("{swipe = '1,5'}", "two or more"),
            ("{tap = '5,5', type = 'a'}", "just one of"),
            ("{wait = '5'}", "no time"),
            ("{wait = '5s', timeout = '1s'}", "need a `wait_for`"),
            ("{wait_for = 'absent.png'}", "absent.png"),
            ("{click = '5,5'}", "unknown field `click`"),
        ] {
            let toml = format!("first = [\n{{type = 'qa'}},\n{step},\n]");
            let (at, what) = Script::parse(&toml, Path::new("")).err().unwrap();
            assert!(text::line_of(&toml, at) == 3 && what.contains(words), "{step}: {what}");
        }
    }
}
