//! The XML resources that name an activity, such as a preference screen or a navigation graph.

use crate::{binary_xml, manifest::Manifest};
use std::collections::{BTreeSet, HashMap};

const MOST_FILES_EACH: usize = 10;

/// The files' names, by activity.
#[derive(Default)]
pub struct Resources(pub HashMap<String, BTreeSet<String>>);

impl Resources {
    pub fn scan(&mut self, manifest: &Manifest, file: &str, xml: &[u8]) {
        for text in binary_xml::short_strings(xml) {
            let package = if text.starts_with('.') { &*manifest.package } else { "" };
            let name = format!("{package}{text}");
            let name = manifest.resolve(&name);
            if manifest.activities.contains_key(name) {
                let files = self.0.entry(name.into()).or_default();
                files.extend((files.len() < MOST_FILES_EACH).then(|| file.into()));
            }
        }
    }
}
