//! What the adapters in a tab's documents and workers have told. It outlasts them.

use crate::{
    Scenes,
    browser::{
        devtools::text,
        errors::shown,
        scripts::{ADAPTER, SCENE_NEWS},
    },
};
use serde::Deserialize;
use serde_json::Value;
use slidescout_io::record::shortened;
use std::collections::BTreeMap;

const MOST_SCENES: usize = 1000;
const LONGEST_NAME: usize = 200;

/// A DevTools session, and a JavaScript context in it.
pub type Context = (String, u64);

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct View {
    engine: String,
    is_users: bool,
    /// How the calls that start a scene end, such as `scene.start`.
    pub calls: Vec<String>,
    pub all: Vec<String>,
    showing: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum News {
    View(View),
    /// An error with its stack.
    Failure(String),
}

/// A notice that was about an adapter, and so is none of the game's.
pub struct Heard {
    pub trouble: Option<String>,
}

#[derive(Default)]
pub struct Reports {
    views: BTreeMap<Context, View>,
    /// The game's, even while it is being opened again.
    pub last: Option<View>,
    shown: Vec<String>,
    has_failed: bool,
    /// From then on, a script that the game is refused does not end the run.
    pub has_forced: bool,
}

impl Reports {
    pub fn hear(&mut self, session: &str, method: &str, params: &Value) -> Option<Heard> {
        let context = (session.to_string(), params["executionContextId"].as_u64().unwrap_or(0));
        let failure = match method {
            "Runtime.bindingCalled" if params["name"] == SCENE_NEWS => {
                match serde_json::from_str(text(&params["payload"])) {
                    Ok(News::View(view)) => {
                        self.see(context, view);
                        None
                    }
                    Ok(News::Failure(error)) => Some(error),
                    Err(_) => None,
                }
            }
            // From a timer or a listener that the user's adapter has set.
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                if details["stackTrace"]["callFrames"][0]["url"] != ADAPTER {
                    return None;
                }
                Some(shown(&details["exception"]))
            }
            _ => {
                self.forget_closed(context, method, params);
                return None;
            }
        };
        let first = failure.filter(|_| !std::mem::replace(&mut self.has_failed, true));
        Some(Heard { trouble: first.as_deref().map(trouble) })
    }

    fn forget_closed(&mut self, context: Context, method: &str, params: &Value) {
        let session = match method {
            "Runtime.executionContextDestroyed" => return drop(self.views.remove(&context)),
            "Runtime.executionContextsCleared" => &context.0,
            "Target.detachedFromTarget" => text(&params["sessionId"]),
            _ => return,
        };
        self.views.retain(|(owner, _), _| owner != session);
    }

    pub fn forget_documents(&mut self) {
        self.views.clear();
    }

    fn see(&mut self, context: Context, mut view: View) {
        view.engine = shortened(&view.engine);
        for names in [&mut view.all, &mut view.showing] {
            names.retain(|name| name.len() <= LONGEST_NAME);
            names.truncate(MOST_SCENES);
        }
        let before = self.views.insert(context.clone(), view.clone()).unwrap_or_default();
        if self.game() == Some(context) {
            let new = view.showing.iter().filter(|name| !before.showing.contains(name));
            self.shown.extend(new.cloned());
            self.shown.truncate(MOST_SCENES);
            self.last = Some(view);
        }
    }

    /// Those that have an adapter.
    pub fn contexts(&self) -> Vec<Context> {
        self.views.keys().cloned().collect()
    }

    /// An advert in a frame may have an engine too, but seldom as many scenes.
    pub fn game(&self) -> Option<Context> {
        let known = self.views.iter().rev().filter(|(_, view)| !view.all.is_empty());
        known.max_by_key(|(_, view)| (view.is_users, view.all.len())).map(|(id, _)| id.clone())
    }

    pub fn take(&mut self) -> Option<Scenes> {
        let live = self.game().and_then(|context| self.views.get(&context)).cloned();
        let View { engine, mut all, showing, .. } =
            live.or_else(|| Some(View { showing: Vec::new(), ..self.last.clone()? }))?;
        let mut shown = std::mem::take(&mut self.shown);
        let stayed: Vec<_> = showing.iter().filter(|name| !shown.contains(name)).cloned().collect();
        shown.splice(0..0, stayed);
        // Some games remove a scene once it has done its work.
        for name in &shown {
            if !all.contains(name) {
                all.push(name.clone());
            }
        }
        Some(Scenes { engine, all, showing, shown })
    }
}

fn trouble(error: &str) -> String {
    let (cause, stack) = error.split_once("\n    at ").unwrap_or((error, ""));
    let line = stack.split_once(ADAPTER).and_then(|(_, place)| place.split(':').nth(1));
    let line = line.map(|line| format!(" at its line {line}")).unwrap_or_default();
    shortened(&format!("the scene adapter failed{line}, and the run goes on: {cause}"))
}
