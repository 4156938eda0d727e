//! A game's scenes, from its engine. `page/scenes/` has the adapters.

mod reports;
mod study;
mod ways_in;

pub use reports::Reports;

use super::{Browser, code::references::SceneCode};
use crate::{Entry, Fault, Scenes};
use reports::Context;
use serde_json::{Value, json};
use slidescout_io::record::{WayIn, shortened};
use study::Study;
use ways_in::{About, way_in};

/// The same text each time, which V8 compiles only once.
const ASK: &str = "(what, ...given) => self.slidescoutScenes[what](...given)";

impl Browser {
    /// Null if the document has gone.
    async fn ask_adapter(&mut self, at: &Context, given: &[Value]) -> Result<Value, Fault> {
        let given: Vec<_> = given.iter().map(|value| json!({"value": value})).collect();
        let call = json!({
            "functionDeclaration": ASK, "executionContextId": at.1, "arguments": given,
            "returnByValue": true,
        });
        match self.call(&at.0, "Runtime.callFunctionOn", call).await {
            Err(Fault::Unusable(_)) => Ok(Value::Null),
            answer => Ok(answer?["result"]["value"].take()),
        }
    }

    /// A game with no adapter is not asked at all.
    pub(super) async fn look_at_scenes(&mut self) -> Option<Scenes> {
        let contexts = self.guard.findings().scenes.contexts();
        for context in contexts {
            // What it sees comes as a notice, before the answer. A hang shows at the next screenshot.
            if !self.is_answering() || self.ask_adapter(&context, &["look".into()]).await.is_err() {
                break;
            }
        }
        self.guard.findings().scenes.take()
    }

    pub(super) async fn explain_scenes(&mut self, names: &[String]) -> Vec<WayIn> {
        if names.is_empty() {
            return Vec::new();
        }
        // The scripts are kept, so who starts a scene is known even after a crash.
        let mut abouts: Vec<About> = Vec::new();
        let game = self.guard.findings().scenes.game();
        if let Some(game) = game.filter(|_| self.is_answering())
            && self.read_coverage().await.is_ok()
            && let Ok(answer) = self.ask_adapter(&game, &["about".into(), json!(names)]).await
        {
            abouts = serde_json::from_value(answer).unwrap_or_default();
        }
        abouts.resize_with(names.len(), About::default);
        let code: Vec<_> = abouts.iter().map(|about| &about.code).collect();
        let study = self.study(names, &code);
        let scenes = names.iter().zip(&abouts).enumerate();
        scenes.map(|(index, (name, about))| way_in(name, about, &study, index)).collect()
    }

    fn study(&self, names: &[String], code: &[&SceneCode]) -> Study<'_> {
        let view = self.guard.findings().scenes.last.clone().unwrap_or_default();
        Study::of(&self.code, &[&view.all, names].concat(), &view.calls, code)
    }

    pub(super) async fn enter_scene(&mut self, scene: &str) -> Result<Entry, Fault> {
        let gone = || Entry::Refused("the game's engine is not running".into());
        let Some(game) = self.guard.findings().scenes.game() else { return Ok(gone()) };
        self.read_coverage().await?;
        // The scene may throw before the answer comes.
        let had_forced = std::mem::replace(&mut self.guard.findings().scenes.has_forced, true);
        let how = self.study(&[scene.into()], &[]).usual_call(scene);
        let answer = self.ask_adapter(&game, &["enter".into(), scene.into(), how]).await?;
        self.guard.findings().scenes.has_forced = had_forced || answer["asked"].is_string();
        Ok(match (answer["asked"].as_str(), answer["refused"].as_str()) {
            (Some(call), _) => Entry::Asked(shortened(call)),
            (_, Some(why)) => Entry::Refused(shortened(why)),
            _ if answer["is_early"] == true => Entry::Early,
            _ => gone(),
        })
    }
}
