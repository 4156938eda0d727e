//! What all of a game's scripts have to do with its scenes.

use crate::browser::code::{
    Code,
    references::{
        ANYTHING, Holder, Mention, Name, Reads, SceneCode, Spot, Start, Starting, Wanted, search,
    },
    script::Script,
};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashSet};

/// A game's own function for changing scenes may call another such.
const MOST_ROUNDS: usize = 3;
/// Shorter names are a minifier's, and belong to many functions.
const SHORTEST_WRAPPER: usize = 3;

/// How surely a call starts a scene.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Fit {
    /// Nothing is known of the name that it gives.
    Perhaps,
    /// Such as `"level" + n`.
    Computed,
    Sure,
}

#[derive(Default)]
pub struct Study<'a> {
    starts: Vec<(&'a Script, Start)>,
    mentions: Vec<(&'a Script, Mention)>,
    /// With the scene's place among those whose code was given.
    reads: Vec<(usize, Reads)>,
    /// The engine's own calls, of which there are none if the adapter does not name them.
    pub calls: Vec<Holder>,
    pub has_unread_code: bool,
}

impl<'a> Study<'a> {
    pub fn of(game: &'a Code, names: &[String], calls: &[String], code: &[&SceneCode]) -> Self {
        let scenes: HashSet<_> = names.iter().map(String::as_str).collect();
        let calls: Vec<_> = calls.iter().map(|path| Holder::from_path(path)).collect();
        let mut known: Vec<_> =
            calls.iter().map(|it| Starting { callee: it.clone(), argument: 0 }).collect();
        let mut study = Self { calls, has_unread_code: game.is_full(), ..Self::default() };
        let mut searched = 0;
        for round in 0..MOST_ROUNDS {
            let (is_first, none) = (round == 0, HashSet::new());
            let (scenes, code) = if is_first { (&scenes, code) } else { (&none, &[][..]) };
            let wanted = Wanted { scenes, calls: &known[searched..], code };
            for script in game.scripts().iter().filter(|script| !script.is_engine()) {
                if is_first || wanted.calls.iter().any(|it| script.source.contains(&it.callee.name))
                {
                    study.add(script, &wanted);
                }
            }
            searched = known.len();
            for wrapper in study.wrappers() {
                if !known.iter().any(|it| it.callee.name == wrapper.callee.name) {
                    known.push(wrapper);
                }
            }
        }
        study
    }

    fn add(&mut self, script: &'a Script, wanted: &Wanted) {
        let Some(found) = search(&script.source, script.is_module, wanted) else {
            self.has_unread_code = true;
            return;
        };
        let is_games = |spot: &Spot| !script.place(spot.start).file.is_engine;
        let starts = found.starts.into_iter().filter(|it| is_games(&it.spot));
        self.starts.extend(starts.map(|start| (script, start)));
        let mentions = found.mentions.into_iter().filter(|it| is_games(&it.spot));
        self.mentions.extend(mentions.map(|mention| (script, mention)));
        self.reads.extend(
            found.reads.into_iter().enumerate().filter_map(|(at, reads)| Some((at, reads?))),
        );
    }

    /// The game's functions that start whichever scene they are given.
    fn wrappers(&self) -> impl Iterator<Item = Starting> {
        self.starts.iter().flat_map(|(_, start)| &start.names).filter_map(|name| match name {
            Name::Parameter { function, index } if function.len() >= SHORTEST_WRAPPER => {
                Some(Starting {
                    callee: Holder { owner: None, name: function.clone() },
                    argument: *index,
                })
            }
            _ => None,
        })
    }

    pub fn starts_of(&self, scene: &str) -> impl Iterator<Item = (&'a Script, &Start, Fit)> {
        self.starts.iter().filter_map(move |(script, start)| {
            let fit = start.names.iter().filter_map(|name| self.fit(name, scene)).max()?;
            Some((*script, start, fit))
        })
    }

    fn fit(&self, name: &Name, scene: &str) -> Option<Fit> {
        match name {
            Name::Text(text) if text == scene => Some(Fit::Sure),
            Name::Text(text) if text.chars().all(|letter| letter == ANYTHING) => Some(Fit::Perhaps),
            Name::Text(pattern) => matches(pattern, scene).then_some(Fit::Computed),
            // Its callers answer for it. One with none may be a handler that the game's data names.
            Name::Parameter { function, .. } => {
                let is_called = |(_, start): &(_, Start)| {
                    start.callee.owner.is_none() && start.callee.name == *function
                };
                (!self.starts.iter().any(is_called)).then_some(Fit::Perhaps)
            }
            Name::Held(holder) => match self.only_scene_in(holder) {
                Some(only) if only == scene => Some(Fit::Sure),
                // By custom, capitals mark what does not change.
                Some(_) if holder.name.starts_with(char::is_uppercase) => None,
                _ => Some(Fit::Perhaps),
            },
        }
    }

    fn only_scene_in(&self, wanted: &Holder) -> Option<&str> {
        let only = |is_it: &dyn Fn(&Holder) -> bool| {
            let held = self.mentions.iter().filter(|(_, it)| it.holder.as_ref().is_some_and(is_it));
            let scenes: BTreeSet<_> = held.map(|(_, mention)| mention.scene.as_str()).collect();
            scenes.first().copied().filter(|_| scenes.len() == 1)
        };
        only(&|holder| holder.name == wanted.name).or_else(|| only(&|holder| holder == wanted))
    }

    pub fn mentions_of(&self, scene: &str) -> impl Iterator<Item = (&'a Script, &Spot)> {
        let own = self.mentions.iter().filter(move |(_, mention)| mention.scene == scene);
        own.map(|(script, mention)| (*script, &mention.spot))
    }

    /// One for each script that has some of that scene's code.
    pub fn reads_of(&self, index: usize) -> impl Iterator<Item = &Reads> {
        self.reads.iter().filter(move |(at, _)| *at == index).map(|(_, reads)| reads)
    }

    /// How the game itself calls the engine for that scene. The call with most data is taken.
    pub fn usual_call(&self, scene: &str) -> Value {
        let own = self
            .starts_of(scene)
            .filter(|(_, it, fit)| *fit > Fit::Perhaps && self.calls.contains(&it.callee));
        let calls = own.map(|(_, start, _)| (&*start.callee.name, &start.given[..]));
        let fullest = calls.max_by_key(|(_, given)| json!(given).to_string().len());
        let (call, given) = fullest.unwrap_or_default();
        json!({"call": call, "given": given})
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split(ANYTHING);
    let (Some(first), Some(last)) = (parts.next(), parts.next_back()) else { return false };
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle
        .and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}
