//! The activities that an APK declares.

use crate::{binary_xml, intent_filter::IntentFilter};
use apk_info_axml::AXML;
use std::{collections::BTreeMap, error::Error};

/// The package's name and the application's permission are copied for each activity.
const LONGEST_NAME: usize = 1024;

#[derive(Default)]
pub struct Manifest {
    pub package: String,
    /// By their classes' full names.
    pub activities: BTreeMap<String, Activity>,
    /// The activity of each alias.
    pub targets: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Activity {
    pub own: Component,
    pub aliases: Vec<Component>,
}

/// An activity or an alias: something that an intent can name.
#[derive(Default)]
pub struct Component {
    pub name: String,
    pub exported: Flag,
    pub enabled: Flag,
    pub permission: Option<String>,
    pub filters: Vec<IntentFilter>,
}

#[derive(Clone, Copy, Default, Eq, Ord, PartialEq, PartialOrd)]
pub enum Flag {
    No,
    /// Set by a resource, whose value can differ from phone to phone.
    #[default]
    Unknown,
    Yes,
}

impl Flag {
    fn of(attribute: Option<&str>, default: bool) -> Self {
        match attribute {
            Some("true") => Self::Yes,
            None if default => Self::Yes,
            Some("false") | None => Self::No,
            Some(_) => Self::Unknown,
        }
    }
}

/// Whether an attribute's value points into the APK's resources, which are not read.
pub fn is_resource(value: &str) -> bool {
    value.starts_with('@')
}

impl Activity {
    pub fn components(&self) -> impl Iterator<Item = &Component> {
        [&self.own].into_iter().chain(&self.aliases)
    }

    pub fn filters(&self) -> impl Iterator<Item = &IntentFilter> {
        self.components().flat_map(|component| &component.filters)
    }

    pub fn is_launcher(&self) -> bool {
        self.filters().any(IntentFilter::is_launcher)
    }
}

impl Manifest {
    pub(crate) fn parse(bytes: Vec<u8>) -> Result<Self, Box<dyn Error>> {
        Ok(binary_xml::parse(bytes, Self::of)?.ok_or("it names no package")?)
    }

    /// Logs and `dumpsys` name an activity by the alias that it was started through.
    pub fn resolve<'a>(&'a self, name: &'a str) -> &'a str {
        self.targets.get(name).map_or(name, String::as_str)
    }

    fn of(xml: &AXML) -> Option<Self> {
        let is_a_name = |name: &&str| (1..=LONGEST_NAME).contains(&name.len());
        let package = xml.root.attr("package").filter(is_a_name)?;
        let in_full = |name: &str| match name.find('.') {
            Some(0) => format!("{package}{name}"),
            None => format!("{package}.{name}"),
            Some(_) => name.into(),
        };
        let mut manifest = Self { package: package.into(), ..Self::default() };
        let mut aliases = Vec::new();
        for application in xml.root.childrens().filter(|child| child.name() == "application") {
            let all_enabled = Flag::of(application.attr("enabled"), true);
            let all_need = application.attr("permission");
            for element in application.childrens() {
                let (target, inherited) = match element.name() {
                    "activity" => (None, all_need),
                    "activity-alias" => (Some(element.attr("targetActivity")), None),
                    _ => continue,
                };
                let Some(name) = element.attr("name").map(in_full) else { continue };
                let filters = element.childrens().filter(|child| child.name() == "intent-filter");
                let filters = filters.map(|filter| {
                    IntentFilter::of(filter.childrens().flat_map(|child| {
                        child.attributes().map(|pair| (child.name(), pair.name(), pair.value()))
                    }))
                });
                // Android drops a filter that has no action.
                let filters: Vec<_> = filters.filter(|filter| !filter.actions.is_empty()).collect();
                let permission = element.attr("permission").or(inherited);
                let own = Component {
                    name: name.clone(),
                    exported: Flag::of(element.attr("exported"), !filters.is_empty()),
                    enabled: Flag::of(element.attr("enabled"), true).min(all_enabled),
                    permission: permission.filter(is_a_name).map(String::from),
                    filters,
                };
                match target {
                    Some(target) => aliases.extend(target.map(|target| (own, in_full(target)))),
                    None => {
                        manifest
                            .activities
                            .entry(name)
                            .or_insert(Activity { own, aliases: vec![] });
                    }
                }
            }
        }
        for (alias, target) in aliases {
            if let Some(activity) = manifest.activities.get_mut(&target) {
                manifest.targets.insert(alias.name.clone(), target);
                activity.aliases.push(alias);
            }
        }
        Some(manifest)
    }
}
