//! What in a page shows that its game has not started.

use super::{Browser, devtools::text};
use crate::Play;
use serde_json::{Value, json};

const INPUT_EVENTS: [&str; 8] =
    ["touch", "pointer", "mouse", "click", "dblclick", "drag", "submit", "key"];
/// A page may be played by these alone, and a frame has listeners of its own.
const WORKS_WITHOUT_LISTENERS: &str =
    "!!document.querySelector('a[href], input, select, textarea, summary, iframe')";
const WORDS_OF_LOADING: &str = r"
    .match(/^.{0,40}(\bloading\b|please wait|加载|載入|読み込み|로딩|загрузка|cargando|carregando|chargement).{0,40}$|^[\d.]+ ?%$/im)
    ?.[0].trim().toWellFormed()";

impl Browser {
    pub(super) async fn sign_of_loading(&mut self, play: Play) -> Option<String> {
        if !self.is_answering() {
            return None;
        }
        // A canvas may have been drawn over since, so it counts only on an empty screen.
        let drawn = if play.is_screen_empty { "...self.slidescoutDrawn ?? []" } else { "" };
        let words = format!(r"[document.body?.innerText, {drawn}].join('\n'){WORDS_OF_LOADING}");
        let is_ignored = play.is_unplayed || play.has_stopped && play.is_screen_empty;
        match self.evaluate(&words).await.as_str() {
            Some(words) if is_ignored => Some(format!("the page still says {words:?}")),
            // Such a page can still scroll, which looks like an answer.
            _ => (!play.has_run_code
                && self.evaluate(WORKS_WITHOUT_LISTENERS).await == false
                && self.is_deaf().await == Some(true))
            .then(|| "nothing in the page listens to touches".into()),
        }
    }

    async fn is_deaf(&mut self) -> Option<bool> {
        let mut listeners = Vec::new();
        for target in ["self", "document"] {
            let object =
                self.in_tab("Runtime.evaluate", json!({"expression": target})).await.ok()?;
            let all =
                json!({"objectId": object["result"]["objectId"], "depth": -1, "pierce": true});
            let found = self.in_tab("DOMDebugger.getEventListeners", all).await.ok()?;
            listeners.extend(found["listeners"].as_array()?.clone());
        }
        // Our own script has run before any of the game's.
        let ours = &listeners.first()?["scriptId"];
        let hears = |listener: &Value| {
            INPUT_EVENTS.iter().any(|start| text(&listener["type"]).starts_with(start))
                && listener["scriptId"] != *ours
        };
        Some(!listeners.iter().any(hears))
    }
}
