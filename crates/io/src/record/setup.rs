//! How a run's game was opened, so that it can be opened again.

use crate::secrets::redacted_address;
use serde::{Deserialize, Serialize};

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
}

impl Setup {
    pub fn redact(&mut self) {
        self.url = self.url.as_deref().map(redacted_address);
    }
}
