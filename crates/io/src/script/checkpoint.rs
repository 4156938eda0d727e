//! What a run has to reach.

use super::Look;
use serde::{Deserialize, Serialize};
use slidescout_core::config::Area;
use std::{path::Path, str::FromStr};

#[derive(Clone, Deserialize, Serialize)]
pub struct Checkpoint {
    pub name: String,
    pub sign: Sign,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    Picture(Look),
    /// A whole name, or its end after a dot.
    Activity(String),
    Scene(String),
    /// A part of a line of the console, or of the game's lines in logcat.
    Console(String),
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenCheckpoint {
    name: Option<String>,
    picture: Option<String>,
    area: Option<Area>,
    tolerance: Option<f32>,
    activity: Option<String>,
    scene: Option<String>,
    console: Option<String>,
}

/// A picture with the keys that go with it.
pub(super) fn look(
    folder: &Path,
    file: &str,
    area: Option<Area>,
    tolerance: Option<f32>,
) -> Result<Look, String> {
    let mut look = Look::read(folder, file, area)?;
    look.tolerance = tolerance.unwrap_or(look.tolerance);
    match (0.0..1.0).contains(&look.tolerance) {
        true => Ok(look),
        false => Err(format!("`tolerance` is {}. Give a share, such as 0.2.", look.tolerance)),
    }
}

impl WrittenCheckpoint {
    pub fn read(&self, folder: &Path) -> Result<Checkpoint, String> {
        let is_plain = self.area.is_none() && self.tolerance.is_none();
        let (text, sign) = match (&self.picture, &self.activity, &self.scene, &self.console) {
            (Some(file), None, None, None) => {
                (file, Sign::Picture(look(folder, file, self.area, self.tolerance)?))
            }
            _ if !is_plain => return Err("`area` and `tolerance` need a `picture`. Add it.".into()),
            (None, Some(name), None, None) => (name, Sign::Activity(name.clone())),
            (None, None, Some(name), None) => (name, Sign::Scene(name.clone())),
            (None, None, None, Some(text)) => (text, Sign::Console(text.clone())),
            _ => {
                let kinds = "`picture`, `activity`, `scene` and `console`";
                return Err(format!("give each checkpoint just one of {kinds}."));
            }
        };
        super::checked_text(text)?;
        Ok(Checkpoint { name: self.name.clone().unwrap_or(text.clone()), sign })
    }
}

impl FromStr for WrittenCheckpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut written = Self::default();
        let (kind, value) = text.split_once(':').unwrap_or_default();
        *match kind {
            "picture" => &mut written.picture,
            "activity" => &mut written.activity,
            "scene" => &mut written.scene,
            "console" => &mut written.console,
            _ => return Err("give picture:FILE, activity:NAME, scene:NAME or console:TEXT".into()),
        } = Some(value.into());
        Ok(written)
    }
}
