//! The game's code as V8 has it: its scripts, their source maps, and what has run.

pub mod files;
mod functions;
mod lcov;
pub mod references;
pub mod script;
mod syntax;

use super::{
    Browser,
    devtools::text,
    errors::{CallFrame, Thrown},
    scripts::is_ours,
};
use crate::Fault;
use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use script::{Counted, Map, Script};
use serde::Deserialize;
use serde_json::{Value, json};
use slidescout_io::{record::Coverage, text::note};
use std::collections::HashMap;
use url::Url;

/// Shorter code with no address is a snippet of ours, or one that an engine has generated.
const SHORTEST_UNNAMED: i64 = 2000;
const MOST_SCRIPTS: usize = 5000;
const MAX_MAP_BYTES: usize = 200_000_000;

#[derive(Default)]
pub struct Code {
    scripts: Vec<Script>,
    /// A page that is loaded again has the same scripts under new ids.
    by_hash: HashMap<String, usize>,
    statements_run: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    script_id: String,
    url: String,
    functions: Vec<Counted>,
}

impl Code {
    pub fn scripts(&self) -> &[Script] {
        &self.scripts
    }

    /// Whether some scripts were left unread.
    pub fn is_full(&self) -> bool {
        self.scripts.len() >= MOST_SCRIPTS
    }

    pub fn coverage(&self) -> Coverage {
        let mut sum = Coverage { statements_run: self.statements_run, ..Coverage::default() };
        for function in self.scripts.iter().flat_map(|script| &script.functions[1..]) {
            let (all, run) = match function.is_engine {
                true => (&mut sum.engine_functions, &mut sum.engine_functions_run),
                false => (&mut sum.functions, &mut sum.functions_run),
            };
            (*all, *run) = (*all + 1, *run + u32::from(function.has_run));
        }
        sum
    }

    pub fn lcov(&self) -> String {
        lcov::lcov(&self.scripts)
    }
}

impl Browser {
    /// Adds what has run since the last call.
    pub(super) async fn read_coverage(&mut self) -> Result<(), Fault> {
        let sessions = self.guard.findings().frames.sessions();
        for session in sessions {
            let mut taken =
                match self.call(&session, "Profiler.takePreciseCoverage", json!({})).await {
                    // Its frame has gone.
                    Err(Fault::Unusable(_)) => continue,
                    taken => taken?,
                };
            let mut reports: Vec<Report> =
                serde_json::from_value(taken["result"].take()).unwrap_or_default();
            let is_long = |report: &Report| {
                let ends = report.functions.iter().flat_map(|counted| counted.ranges.first());
                ends.map(|range| range.end_offset).any(|end| end >= SHORTEST_UNNAMED)
            };
            let is_known = |report: &Report| self.script(&session, &report.script_id).is_some();
            reports.retain(|report| {
                !is_ours(&report.url)
                    && (!report.url.is_empty() || is_long(report) || is_known(report))
            });
            let ids: Vec<_> = reports.iter().map(|report| &*report.script_id).collect();
            self.read_scripts(&session, &ids).await?;
            for report in &reports {
                let Some(index) = self.script(&session, &report.script_id) else { continue };
                let script = &mut self.code.scripts[index];
                self.code.statements_run +=
                    report.functions.iter().map(|counted| script.add(counted)).sum::<u64>();
            }
        }
        Ok(())
    }

    fn script(&self, session: &str, id: &str) -> Option<usize> {
        *self.guard.findings().frames.scripts.get(&(session.into(), id.into()))?
    }

    /// The debugger is on only meanwhile, since it slows a game down.
    async fn read_scripts(&mut self, session: &str, ids: &[&str]) -> Result<(), Fault> {
        let key = |id: &str| (session.to_string(), id.to_string());
        let is_new = |id: &&&str| !self.guard.findings().frames.scripts.contains_key(&key(id));
        let new: Vec<_> = ids.iter().filter(is_new).collect();
        if new.is_empty() || self.code.is_full() {
            return Ok(());
        }
        let devtools = self.chromium.devtools.clone();
        devtools.tell(session, "Debugger.enable", json!({}));
        // Or a game could stop at a `debugger` statement.
        let enabled = self.call(session, "Debugger.setSkipAllPauses", json!({"skip": true})).await;
        let mut sources = Vec::new();
        for id in new.iter().filter(|_| enabled.is_ok()) {
            match self.call(session, "Debugger.getScriptSource", json!({"scriptId": id})).await {
                Err(Fault::Link(_)) => break,
                source => sources.push(source),
            }
        }
        devtools.tell(session, "Debugger.disable", json!({}));
        enabled?;
        let mut parsed = std::mem::take(&mut self.guard.findings().frames.parsed);
        for (id, source) in new.into_iter().zip(sources) {
            let index = match (parsed.remove(&key(id)), source) {
                (Some(about), Ok(source)) => {
                    Some(self.add_script(session, &about, text(&source["scriptSource"])).await)
                }
                _ => None,
            };
            self.guard.findings().frames.scripts.insert(key(id), index);
        }
        Ok(())
    }

    async fn add_script(&mut self, session: &str, about: &Value, source: &str) -> usize {
        let name = files::file_name(text(&about["url"]), &self.guard.site.origin());
        let identity = format!("{} {name} {}", about["hash"], about["startLine"]);
        if let Some(&index) = self.code.by_hash.get(&identity) {
            return index;
        }
        let map = self.source_map(session, about).await.unwrap_or_else(|why| {
            // Libraries name maps that few games ship.
            if !files::is_engine(&name) {
                note(format!("the source map of {name:?} is not used: {why}"));
            }
            None
        });
        let start = ["startLine", "startColumn"].map(|key| match about["hasSourceURL"] == true {
            true => 0,
            false => about[key].as_u64().unwrap_or(0) as u32,
        });
        let index = self.code.scripts.len();
        self.code.scripts.push(Script::new(
            name,
            source,
            about["isModule"] == true,
            start.into(),
            map,
        ));
        self.code.by_hash.insert(identity, index);
        index
    }

    async fn source_map(&mut self, session: &str, about: &Value) -> Result<Option<Map>, String> {
        let (address, page) = (text(&about["sourceMapURL"]), &self.guard.site.page);
        if address.is_empty() {
            return Ok(None);
        }
        let script = Url::parse(text(&about["url"])).ok().filter(Url::is_special);
        let mut base = script.unwrap_or(page.clone());
        let json = match address.strip_prefix("data:").and_then(|data| data.split_once(',')) {
            Some((kind, data)) if kind.ends_with("base64") => {
                BASE64_STANDARD.decode(data).map_err(|cause| cause.to_string())?
            }
            Some((_, data)) => percent_decode_str(data).collect(),
            None => {
                base = base.join(address).map_err(|cause| cause.to_string())?;
                self.download(session, &base).await?
            }
        };
        Map::read(&json, Some(&base), &self.guard.site.origin()).map(Some)
    }

    /// Through Chromium, which has the game's cookies and is held to the game's hosts.
    async fn download(&mut self, session: &str, url: &Url) -> Result<Vec<u8>, String> {
        if !url.scheme().starts_with("http") || !self.guard.site.may_reach(url) {
            return Err("the game may not reach its host".into());
        }
        let frame = self.guard.findings().frames.frame_in(session);
        let options = json!({"disableCache": false, "includeCredentials": true});
        let request = json!({"frameId": frame, "url": url.as_str(), "options": options});
        let loaded = self.call(session, "Network.loadNetworkResource", request).await;
        let resource = &loaded.map_err(|fault| fault.to_string())?["resource"];
        if resource["success"] != true {
            return Err(match resource["httpStatusCode"].as_u64() {
                Some(status) => format!("HTTP {status}"),
                None => text(&resource["netErrorName"]).into(),
            });
        }
        let (stream, mut bytes) = (json!({"handle": resource["stream"]}), Vec::new());
        while bytes.len() <= MAX_MAP_BYTES {
            let part = self.call(session, "IO.read", stream.clone()).await;
            let part = part.map_err(|fault| fault.to_string())?;
            match part["base64Encoded"] == true {
                true => {
                    bytes.extend(BASE64_STANDARD.decode(text(&part["data"])).unwrap_or_default())
                }
                false => bytes.extend(text(&part["data"]).bytes()),
            }
            if part["eof"] != false {
                break;
            }
        }
        self.chromium.devtools.tell(session, "IO.close", stream);
        if bytes.len() > MAX_MAP_BYTES { Err("it is over 200 MB".into()) } else { Ok(bytes) }
    }

    /// With the sources' places in its stack, as far as there are maps.
    pub(super) async fn mapped(&mut self, mut thrown: Thrown) -> Thrown {
        let mut ids: Vec<_> = thrown.frames.iter().map(|frame| &*frame.script_id).collect();
        ids.sort_unstable();
        ids.dedup();
        // A page that is lost leaves the stack as it is.
        if self.is_answering() {
            let _ = self.read_scripts(&thrown.session, &ids).await;
        }
        for CallFrame { script_id, position, function, place } in &mut thrown.frames {
            let script = self.script(&thrown.session, script_id).map(|at| &self.code.scripts[at]);
            if let Some((original, name)) = script.and_then(|script| script.original(*position)) {
                *place = original.to_string();
                if !name.is_empty() {
                    *function = name.into();
                }
            }
        }
        thrown
    }
}
