//! The way into one scene, from what its adapter and the game's scripts say.

use super::study::{Fit, Study};
use crate::browser::code::{
    references::{SceneCode, Spot},
    script::Script,
};
use serde::Deserialize;
use slidescout_io::record::{Input, InputSource, Starter, WayIn, shortened};
use std::collections::BTreeSet;

const MOST_STARTERS: usize = 10;
const MOST_DOUBTS: usize = 3;
const MOST_KEYS: usize = 50;

/// What only the running engine can say of a scene.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct About {
    #[serde(flatten)]
    pub code: SceneCode,
    /// Places in the game's data that start it. `None` if the engine has no such data.
    started_by: Option<Vec<String>>,
    /// Those that compute the name.
    perhaps_by: Vec<String>,
    /// Parts of the game that could not be read.
    unread: String,
    /// Whether the engine was there to be asked.
    is_known: bool,
}

/// `index` is the scene's among those whose code the study was given.
pub fn way_in(name: &str, about: &About, study: &Study, index: usize) -> WayIn {
    let mut way = WayIn { name: name.into(), ..WayIn::default() };
    let mut doubts = about.perhaps_by.clone();
    for (script, start, fit) in study.starts_of(name) {
        let place = place(script, &start.spot);
        // The function may well have run without making the call.
        let call = format!("a call in {place}");
        let ran = script.has_called(start.spot.last);
        match fit {
            Fit::Sure => add_starter(&mut way, call, ran),
            Fit::Computed => add_starter(&mut way, format!("{call} with a computed name"), ran),
            Fit::Perhaps => doubts.push(place),
        }
    }
    for place in about.started_by.iter().flatten() {
        add_starter(&mut way, shortened(place), None);
    }
    if way.started_by.is_empty() {
        way.unknown = unknown_starters(name, about, study, doubts);
        way.unreferenced = way.unknown.is_empty();
    }
    add_reads(&mut way, study, index);
    way
}

fn place(script: &Script, spot: &Spot) -> String {
    let place = script.place(spot.start);
    let place =
        if place.file.name.is_empty() { "generated code".into() } else { place.to_string() };
    shortened(&match &spot.function {
        Some((name, at)) => format!("{} ({place})", script.original_name(*at).unwrap_or(name)),
        None => place,
    })
}

fn add_starter(way: &mut WayIn, place: String, ran: Option<bool>) {
    if way.started_by.len() < MOST_STARTERS && way.started_by.iter().all(|it| it.place != place) {
        way.started_by.push(Starter { place, ran });
    }
}

/// Each reason not to say that nothing refers to the scene.
fn unknown_starters(
    name: &str,
    about: &About,
    study: &Study,
    computing: Vec<String>,
) -> Vec<String> {
    let mut unknown = Vec::new();
    let naming = study.mentions_of(name).map(|(script, spot)| place(script, spot)).collect();
    unknown.extend(
        listed(naming).map(|places| format!("what starts it, though it is named in {places}")),
    );
    unknown.extend(
        listed(computing)
            .map(|places| format!("whether it is among the names computed by {places}")),
    );
    if !about.unread.is_empty() {
        unknown.push(shortened(&format!("whether {} start it", about.unread)));
    }
    let is_all_read = about.is_known && !study.has_unread_code;
    if unknown.is_empty() && (!is_all_read || study.calls.is_empty() && about.started_by.is_none())
    {
        unknown.push("what starts it".into());
    }
    unknown
}

fn listed(mut places: Vec<String>) -> Option<String> {
    places.dedup();
    let more = places.len().saturating_sub(MOST_DOUBTS);
    places.truncate(MOST_DOUBTS);
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    (!places.is_empty()).then(|| shortened(&places.join(", ")) + &more)
}

fn add_reads(way: &mut WayIn, study: &Study, index: usize) {
    if study.reads_of(index).next().is_none() {
        return way.unknown.push("which keys it reads".into());
    }
    let keys: BTreeSet<_> = study.reads_of(index).flat_map(|reads| &reads.keys).collect();
    let input =
        |(from, key): &(_, String)| Input { from: *from, key: shortened(key), value_type: None };
    way.reads = keys.into_iter().take(MOST_KEYS).map(input).collect();
    let more: BTreeSet<_> = study.reads_of(index).flat_map(|reads| &reads.more).collect();
    way.unknown.extend(more.into_iter().map(|from| match from {
        InputSource::Storage => "the storage keys that it computes".into(),
        _ => "what is read from its data once that is passed on".to_string(),
    }));
}
