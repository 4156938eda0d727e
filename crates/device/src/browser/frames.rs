//! The tab's documents, their scripts, and what they are loading.

use super::devtools::text;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap, HashSet};

/// A DevTools session, and an id in it.
pub type Id = (String, String);

#[derive(Default)]
pub struct Frames {
    /// For each session and JavaScript context, the id of its frame.
    pub contexts: BTreeMap<(String, u64), String>,
    /// Where each script is kept, unless it could not be read.
    pub scripts: HashMap<Id, Option<usize>>,
    /// What the debugger has said of them.
    pub parsed: HashMap<Id, Value>,
    /// The requests that a page cannot follow by itself.
    pub loading: HashSet<String>,
    /// Whether a document or such a request has begun since this was last cleared.
    pub has_loaded: bool,
}

impl Frames {
    pub fn hear(&mut self, session: &str, method: &str, params: &Value) {
        match method {
            "Runtime.executionContextCreated" => {
                let (about, id) = (&params["context"]["auxData"], params["context"]["id"].as_u64());
                if let Some(id) = id.filter(|_| about["isDefault"] == true) {
                    self.contexts.insert((session.into(), id), text(&about["frameId"]).into());
                    self.has_loaded = true;
                }
            }
            "Runtime.executionContextDestroyed" => {
                let id = params["executionContextId"].as_u64().unwrap_or_default();
                self.contexts.remove(&(session.into(), id));
            }
            "Runtime.executionContextsCleared" => self.forget(session),
            "Target.detachedFromTarget" => self.forget(text(&params["sessionId"])),
            "Debugger.scriptParsed" => {
                let id = (session.into(), text(&params["scriptId"]).into());
                if !self.scripts.contains_key(&id) {
                    self.parsed.insert(id, params.clone());
                }
            }
            // A worker's requests have no loader.
            "Network.requestWillBeSent" if params["loaderId"] != "" => {
                let awaited = ["Document", "Script", "Stylesheet", "Image", "Font"];
                if awaited.contains(&text(&params["type"])) {
                    self.loading.insert(text(&params["requestId"]).into());
                    self.has_loaded = true;
                }
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.loading.remove(text(&params["requestId"]));
            }
            _ => {}
        }
    }

    fn forget(&mut self, session: &str) {
        self.contexts.retain(|(owner, _), _| owner != session);
        self.scripts.retain(|(owner, _), _| owner != session);
        self.loading.clear();
    }

    pub fn sessions(&self) -> Vec<String> {
        let mut sessions: Vec<_> =
            self.contexts.keys().map(|(session, _)| session.clone()).collect();
        sessions.dedup();
        sessions
    }

    pub fn context_of(&self, frame: &str) -> Option<u64> {
        self.contexts.iter().find(|(_, id)| *id == frame).map(|((_, context), _)| *context)
    }

    pub fn frame_in(&self, session: &str) -> Option<String> {
        self.contexts.iter().find(|((owner, _), _)| owner == session).map(|(_, id)| id.clone())
    }
}
