//! A run's first line: what kind of run it is, and how its game was opened.

use super::{FailOn, Mute, memory::Place};
use crate::secrets::redacted_address;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct About {
    pub target: String,
    /// The built-in fuzzer's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_escape: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// Each step was given time to show its effect, and has pictures.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub check: bool,
    /// The built-in fuzzer touched anywhere.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub random: bool,
    /// Its steps are another run's touches.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replay: bool,
    /// The run's own folder, as a whole path. A game that has moved with it is found from that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup: Option<Box<Setup>>,
    /// The name that its lessons are kept under, and where.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Place>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fail_on: Vec<FailOn>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mute: Vec<Mute>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reach: bool,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Setup {
    /// An address, or a whole path with any query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allow_host: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stepped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arcade: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bugs: Vec<String>,
    /// The settings that differ from the defaults, as TOML.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub config: String,
    /// The user's script for the game's engine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adapter: Option<String>,
}

impl Setup {
    pub fn redact(&mut self) {
        self.url = self.url.as_deref().map(redacted_address);
    }
}
