//! What is known of the way into a scene or an activity.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct WayIn {
    pub name: String,
    pub started_by: Vec<Starter>,
    /// All the code was read, and none of it names this one.
    pub unreferenced: bool,
    pub reads: Vec<Input>,
    /// These three are an activity's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exported: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub intent_filters: Vec<String>,
    /// What could not be found out, each as a phrase that can follow "unknown:".
    pub unknown: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Starter {
    /// A function with its file and line, or a method with its class.
    pub place: String,
    /// `None` where that is unknown.
    pub ran: Option<bool>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Input {
    pub from: InputSource,
    pub key: String,
    /// Such as `int`, where the code says.
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub value_type: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum InputSource {
    /// Of an intent.
    Extra,
    /// What a scene is started with, or a parameter of an intent's address.
    Data,
    /// `localStorage`, an engine's registry, or shared preferences.
    Storage,
}

impl WayIn {
    /// A sentence for each thing that is known, and for each that is not.
    pub fn sentences(&self) -> Vec<String> {
        let starters = self.started_by.iter().map(|Starter { place, ran }| match ran {
            Some(true) => format!("Started by {place}, which ran."),
            Some(false) => format!("Started by {place}, which never ran."),
            None => format!("Started by {place}; whether that ran is unknown."),
        });
        let unreferenced = self.unreferenced.then(|| "Nothing in the code refers to it.".into());
        let reads = self.reads.iter().map(|Input { from, key, value_type }| {
            let from = match from {
                InputSource::Extra => "extra",
                InputSource::Data => "data key",
                InputSource::Storage => "storage key",
            };
            let value_type = value_type.as_ref().map(|name| format!(" ({name})"));
            format!("Reads the {from} {key:?}{}.", value_type.unwrap_or_default())
        });
        let exported =
            self.exported.map(|is| if is { "Exported." } else { "Not exported." }.into());
        let permission = self.permission.iter().map(|name| format!("Needs {name}."));
        let filters = self.intent_filters.iter().map(|filter| format!("Intent filter: {filter}."));
        let unknown = self.unknown.iter().map(|what| format!("Unknown: {what}."));
        (starters.chain(unreferenced).chain(reads).chain(exported))
            .chain(permission.chain(filters).chain(unknown))
            .collect()
    }
}
