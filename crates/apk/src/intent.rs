//! An intent that has a fair chance to open an activity.

use crate::{
    Apk,
    intent_filter::{IntentFilter, NO_HOST},
    manifest::{Component, Flag},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use slidescout_io::record::{Input, InputSource};

const VIEW: &str = "android.intent.action.VIEW";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub struct Intent {
    /// The activity, or an alias of it.
    pub class: String,
    pub action: Option<String>,
    pub address: Option<String>,
    /// Each with a value for it.
    pub extras: Vec<(Input, String)>,
}

/// "1" serves as a number, an id and a name. A flag that is set often skips or closes a screen.
fn plausible(Input { key, value_type, .. }: &Input) -> String {
    let is_address = ["url", "uri", "link"].iter().any(|end| key.to_lowercase().ends_with(end));
    match value_type.as_deref() {
        Some("boolean") => "false".into(),
        None | Some("String" | "CharSequence") if is_address => format!("https://{NO_HOST}/"),
        _ => "1".into(),
    }
}

fn deep_link(component: &Component) -> Option<(&IntentFilter, String)> {
    component.filters.iter().find_map(|filter| Some((filter, filter.deep_link()?)))
}

fn with_query(mut address: String, inputs: &[Input]) -> String {
    for input in inputs.iter().filter(|input| input.from == InputSource::Data) {
        let [key, value] = [&input.key, &plausible(input)]
            .map(|text| utf8_percent_encode(text, ESCAPED).to_string());
        address += &format!("{}{key}={value}", if address.contains('?') { '&' } else { '?' });
    }
    address
}

impl Apk {
    /// `None` if the APK declares no such activity.
    pub fn intent(&self, name: &str) -> Option<Intent> {
        let activity = self.manifest.activities.get(name)?;
        // An alias may be open to the shell where its activity is not. Of equals, the first wins.
        let component = activity.components().min_by_key(|component| {
            let is_shut = component.enabled == Flag::No || component.exported == Flag::No;
            (is_shut, component.permission.is_some(), deep_link(component).is_none())
        })?;
        let (filter, address) = deep_link(component).unzip();
        // With an action that comes with data, the activity would count on the data.
        let filter = filter.or(component.filters.iter().find(|filter| filter.data.is_empty()));
        let action =
            filter.and_then(|filter| filter.actions.iter().min_by_key(|action| *action != VIEW));
        let inputs: Vec<_> = self.code.reads_of(activity).inputs().collect();
        let extras = inputs.iter().filter(|input| input.from == InputSource::Extra);
        Some(Intent {
            class: component.name.clone(),
            action: action.cloned(),
            address: address.map(|address| with_query(address, &inputs)),
            extras: extras.map(|input| (input.clone(), plausible(input))).collect(),
        })
    }
}
