//! The methods that name an activity: by its class, or by a string that an intent for it can hold.

use crate::{
    classes::enclosing,
    dex::{Class, Dex, Instruction, Method, Op},
    instance::Instance,
    manifest::{Activity, Manifest},
};
use std::collections::{BTreeSet, HashMap, HashSet};

/// For one name. It is more than are shown, so that it is known when some are left out.
const MOST_MENTIONS: usize = 40;
/// Apps name these to find or open other apps.
const COMMON_CATEGORIES: [&str; 7] =
    ["DEFAULT", "BROWSABLE", "OPENABLE", "LAUNCHER", "LEANBACK_LAUNCHER", "HOME", "INFO"];

#[derive(Clone, Eq, Ord, PartialEq, PartialOrd)]
pub struct Mention {
    /// The method, with its class.
    pub place: String,
    /// The activity that it is written in.
    pub within: Option<String>,
    /// It can run only once that activity has been made.
    pub needs_instance: bool,
    pub makes_intent: bool,
}

#[derive(Default)]
pub struct Mentions {
    /// By the name of a class, an alias, an action or a category.
    pub of: HashMap<String, BTreeSet<Mention>>,
    /// By a method that is written in an activity: its callers outside that activity.
    pub callers: HashMap<String, BTreeSet<Mention>>,
    /// By a name of `of`: the keys that are put into an intent after it.
    pub given: HashMap<String, BTreeSet<String>>,
    /// Activities whose class is extended, called or cast to from outside.
    pub used: HashSet<String>,
}

/// What matters of a file's strings and types, by index, so that no instruction needs a search.
struct Index<'a> {
    names: Vec<Option<&'a str>>,
    keys: Vec<Option<&'a str>>,
    activities: Vec<Option<&'a str>>,
    /// The activity that each type is written in.
    within: Vec<Option<String>>,
}

/// What one method does.
#[derive(Default)]
struct Found<'a> {
    named: BTreeSet<&'a str>,
    /// Each key with the name that came last before it.
    given: BTreeSet<(&'a str, &'a str)>,
    /// Methods that are written in other activities.
    called: BTreeSet<(&'a str, &'a str)>,
    used: BTreeSet<&'a str>,
    makes_intent: bool,
    puts_extras: bool,
}

/// Android's own actions are named all over an app, mostly for other apps.
pub fn is_apps_own(action: &str) -> bool {
    !action.starts_with("android.")
}

/// Each string that leads to an activity, with its kind unless it is the class's name.
pub fn names(activity: &Activity) -> Vec<(&String, Option<&'static str>)> {
    let is_rare = |name: &&String| {
        !COMMON_CATEGORIES.contains(&name.trim_start_matches("android.intent.category."))
    };
    let actions = activity.filters().flat_map(|filter| &filter.actions);
    let actions: BTreeSet<_> = actions.filter(|action| is_apps_own(action)).collect();
    let categories: BTreeSet<_> =
        activity.filters().flat_map(|filter| &filter.categories).filter(is_rare).collect();
    ([(&activity.own.name, None)].into_iter())
        .chain(activity.aliases.iter().map(|alias| (&alias.name, Some("alias"))))
        .chain(actions.into_iter().map(|name| (name, Some("action"))))
        .chain(categories.into_iter().map(|name| (name, Some("category"))))
        .collect()
}

fn makes_intent(called: (&str, &str)) -> bool {
    matches!(
        called,
        ("android.content.ComponentName", "<init>")
            | ("android.content.Intent", "<init>" | "setClass" | "setClassName" | "setAction")
    )
}

impl<'a> Found<'a> {
    fn of(dex: &'a Dex, index: &Index<'a>, method: &Method, within: Option<&str>) -> Option<Self> {
        let (mut found, mut last_named) = (Self::default(), None);
        for instruction in method.instructions() {
            let Instruction { op, reference, .. } = instruction?;
            let owner = match reference {
                Some(reference) => Some(dex.type_of(reference)?),
                None => None,
            };
            match op {
                Op::Text { string, .. } => {
                    found.given.extend(last_named.zip(*index.keys.get(string)?));
                    last_named = index.names.get(string)?.or(last_named);
                    found.named.extend(last_named);
                }
                Op::Class { class, .. } => {
                    last_named = *index.activities.get(class)?;
                    found.named.extend(last_named);
                }
                Op::Call { method, .. } => {
                    let called = dex.method(method)?;
                    found.makes_intent |= makes_intent(called);
                    found.puts_extras |= called.1.starts_with("put") && called.1.contains("Extra");
                    let home = index.within.get(owner?)?.as_deref();
                    found.called.extend((home.is_some() && home != within).then_some(called));
                }
                _ => {}
            }
            if let Some(owner) = owner {
                found.used.extend(*index.activities.get(owner)?);
            }
        }
        Some(found)
    }
}

impl Mentions {
    pub fn new(manifest: &Manifest) -> Self {
        let names = manifest.activities.values().flat_map(names);
        let of = names.map(|(name, _)| (name.clone(), BTreeSet::new())).collect();
        Self { of, ..Self::default() }
    }

    /// `is_key` says which extras are worth noting in `given`.
    pub fn scan(
        &mut self,
        manifest: &Manifest,
        dex: &Dex,
        classes: &[Class],
        is_key: impl Fn(&str) -> bool,
    ) -> Option<()> {
        let is_activity = |name: &str| manifest.activities.contains_key(name);
        let types = || dex.types.iter().map(String::as_str);
        let index = Index {
            names: dex.strings().map(|text| self.of.contains_key(text).then_some(text)).collect(),
            keys: dex.strings().map(|text| is_key(text).then_some(text)).collect(),
            activities: types().map(|name| is_activity(name).then_some(name)).collect(),
            within: types().map(|name| Some(enclosing(name, is_activity)?.0)).collect(),
        };
        for class in classes {
            let (within, inner) = enclosing(class.name, is_activity).unzip();
            let mut used = BTreeSet::from_iter(class.superclass.filter(|name| is_activity(name)));
            let methods = dex.methods(class)?;
            let instance = within.as_ref().zip(inner);
            let instance =
                instance.map(|(outer, inner)| Instance::of(dex, &methods, outer, &inner));
            for method in &methods {
                let mut found = Found::of(dex, &index, method, within.as_deref())?;
                used.append(&mut found.used);
                if found.named.is_empty() && found.called.is_empty() {
                    continue;
                }
                let mention = Mention {
                    place: format!("{}.{}", class.name, method.name),
                    within: within.clone(),
                    needs_instance: instance.as_ref().is_some_and(|it| it.is_needed_by(method)),
                    makes_intent: found.makes_intent,
                };
                self.add(dex, found, &mention)?;
            }
            let others = used.into_iter().filter(|name| within.as_deref() != Some(name));
            self.used.extend(others.map(String::from));
        }
        Some(())
    }

    fn add(&mut self, dex: &Dex, found: Found, mention: &Mention) -> Option<()> {
        let keep = |mentions: &mut BTreeSet<Mention>| {
            if mentions.len() < MOST_MENTIONS {
                dex.spend(mention.place.len())?;
                mentions.insert(mention.clone());
            }
            Some(())
        };
        for name in found.named {
            // An activity names itself in the tag for its log, which starts nothing.
            if found.makes_intent || mention.within.as_deref() != Some(name) {
                keep(self.of.get_mut(name)?)?;
            }
        }
        for (class, name) in found.called {
            dex.spend(name.len())?;
            keep(self.callers.entry(format!("{class}.{name}")).or_default())?;
        }
        for (name, key) in found.given.into_iter().filter(|_| found.puts_extras) {
            dex.spend(key.len())?;
            self.given.entry(name.into()).or_default().insert(key.into());
        }
        Some(())
    }
}
