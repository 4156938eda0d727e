//! The way into each activity, from the manifest and the code together.

use crate::{
    Apk,
    intent_filter::IntentFilter,
    manifest::{Activity, Flag},
    mentions::{Mention, is_apps_own, names},
};
use slidescout_io::record::{Starter, WayIn};
use std::collections::HashSet;

const MOST_STARTERS: usize = 20;

/// The filters of its aliases lead to it too.
fn filters(activity: &Activity) -> Vec<String> {
    let of_aliases = activity.aliases.iter().flat_map(|alias| &alias.filters);
    let of_aliases = of_aliases.map(|filter| format!("{filter}, through an alias"));
    activity.own.filters.iter().map(ToString::to_string).chain(of_aliases).collect()
}

fn unknown_in_manifest(activity: &Activity) -> impl Iterator<Item = &'static str> {
    let own = &activity.own;
    let has_androids_action = |filter: &IntentFilter| {
        !filter.is_launcher() && !filter.actions.iter().all(|action| is_apps_own(action))
    };
    [
        (activity.filters().any(has_androids_action), "who sends it Android's own actions"),
        (
            activity.filters().any(IntentFilter::has_resource),
            "a filter's data, which a resource sets",
        ),
        (own.exported == Flag::Unknown, "whether it is exported, which a resource sets"),
        (own.enabled == Flag::Unknown, "whether it is enabled, which a resource sets"),
        (own.enabled == Flag::No, "whether the app enables it, as the manifest disables it"),
    ]
    .into_iter()
    .filter_map(|(holds, what)| holds.then_some(what))
}

impl Apk {
    /// One for each name. `displayed` has activities or their aliases.
    pub fn ways_in(&self, names: &[String], displayed: &[String]) -> Vec<WayIn> {
        // A splash screen can come and go between two looks.
        let launchers =
            self.manifest.activities.iter().filter(|(_, activity)| activity.is_launcher());
        let displayed = displayed.iter().map(|name| self.manifest.resolve(name));
        let may_have_run: HashSet<_> = (displayed.chain(launchers.map(|(name, _)| &**name)))
            .flat_map(|name| self.code.classes.lineage(name))
            .collect();
        let explain = |name: &String| match self.manifest.activities.get(name) {
            Some(activity) => self.way_in(activity, &may_have_run),
            None => WayIn {
                name: name.clone(),
                unknown: vec!["everything, as the APK does not declare it".into()],
                ..WayIn::default()
            },
        };
        names.iter().map(explain).collect()
    }

    fn way_in(&self, activity: &Activity, may_have_run: &HashSet<&str>) -> WayIn {
        let (code, own) = (&self.code, &activity.own);
        let (mut in_code, reads) = (self.starters(activity, may_have_run), code.reads_of(activity));
        let resources = self.resources.0.get(&own.name);
        let has_none = in_code.is_empty() && resources.is_none();
        let is_used = code.mentions.used.contains(&own.name);
        let has_class = code.classes.has(&own.name);
        let in_doubt = [
            (in_code.len() > MOST_STARTERS, "the rest of its starters, as there are too many"),
            (has_none && is_used, "who starts it, as other classes use it but none names it"),
            (
                !has_class && code.unread.is_none(),
                "its code, which is packed, in another APK, or missing",
            ),
            (
                has_none && has_class && code.is_partial,
                "whether code outside this APK starts it, as other activities have no class here",
            ),
        ];
        let in_doubt = in_doubt.into_iter().filter_map(|(holds, what)| holds.then_some(what));
        let unknown =
            in_doubt.chain(reads.unknown.iter().copied()).chain(unknown_in_manifest(activity));
        let unread = code
            .unread
            .iter()
            .map(|file| format!("what is in {file}, which is malformed or too large"));
        in_code.truncate(MOST_STARTERS);

        let launcher = activity.is_launcher().then(|| "the launcher".into());
        let aliases = activity.aliases.iter().map(|alias| {
            let exported = if alias.exported == Flag::Yes { "exported " } else { "" };
            format!("its {exported}alias {}", alias.name)
        });
        let in_xml =
            launcher.into_iter().chain(aliases).chain(resources.into_iter().flatten().cloned());
        let in_xml = in_xml.map(|place| Starter { place, ran: None });
        let started_by: Vec<_> = in_xml.chain(in_code).collect();
        WayIn {
            name: own.name.clone(),
            unreferenced: started_by.is_empty()
                && !is_used
                && !code.is_partial
                && code.unread.is_none(),
            started_by,
            reads: reads.inputs().collect(),
            exported: (own.exported != Flag::Unknown).then_some(own.exported == Flag::Yes),
            permission: own.permission.clone(),
            intent_filters: filters(activity),
            unknown: unread.chain(unknown.map(String::from)).collect(),
        }
    }

    /// One more than are shown, at most.
    fn starters(&self, activity: &Activity, may_have_run: &HashSet<&str>) -> Vec<Starter> {
        let (own, mentions) = (&activity.own.name, &self.code.mentions);
        let (mut starters, mut places) = (Vec::new(), HashSet::new());
        let mut add = |mention: &Mention, how: &str| {
            let never_ran = mention.needs_instance
                && mention.within.as_deref().is_some_and(|within| !may_have_run.contains(within));
            if starters.len() <= MOST_STARTERS && places.insert(mention.place.clone()) {
                let place = format!("{}{how}", mention.place);
                starters.push(Starter { place, ran: never_ran.then_some(false) });
            }
        };
        for (name, kind) in names(activity) {
            for mention in mentions.of.get(name).into_iter().flatten() {
                // An activity names its own actions to tell which one it was given.
                let is_inside = mention.within.as_ref() == Some(own);
                if !mention.makes_intent && (is_inside || kind == Some("category")) {
                    continue;
                }
                // Many have a static `start` or `newIntent`, whose callers say more than it does.
                match mentions.callers.get(&mention.place).filter(|_| is_inside) {
                    Some(callers) if !mention.needs_instance => {
                        let how = format!(" (through {})", mention.place);
                        callers.iter().for_each(|caller| add(caller, &how));
                    }
                    _ => {
                        let how = kind.map(|kind| format!(" (by the {kind} {name})"));
                        add(mention, &how.unwrap_or_default());
                    }
                }
            }
        }
        starters
    }
}
