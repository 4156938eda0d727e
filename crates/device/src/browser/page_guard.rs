//! Answers Chromium's notices, so that the game stays in its one page and its errors are heard.

use super::{
    code::files::file_name,
    console::console_line,
    devtools::{BROWSER, Devtools, Message, text},
    errors::Thrown,
    findings::Findings,
    game_files::Withheld,
    scripts,
    site::Site,
};
use crate::{Clock, browser::Options};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use slidescout_io::{
    record::{Event, FailedRequest, shortened},
    secrets::Tokens,
};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use url::Url;

#[derive(Clone)]
pub struct PageGuard {
    pub site: Arc<Site>,
    tokens: Arc<Tokens>,
    findings: Arc<Mutex<Findings>>,
    seed: Option<u64>,
    patience_ms: u64,
    adapters: Arc<str>,
}

impl PageGuard {
    /// A stepped game waits `patience_ms` for a file.
    pub fn new(site: Site, options: &Options, clock: Clock, patience_ms: u64) -> Self {
        let tokens = Tokens::of(site.page.as_str()).into();
        let mut findings = Findings::default();
        (findings.clock, findings.container) = (clock, site.container.clone());
        let findings = Arc::new(Mutex::new(findings));
        let adapters = scripts::adapters(options.adapter.as_deref()).into();
        Self { site: Arc::new(site), tokens, findings, seed: options.seed, patience_ms, adapters }
    }

    /// Workers, and frames of other sites, have sessions of their own.
    pub fn listen_to(
        &self,
        devtools: &Devtools,
        session: &str,
        is_page: bool,
        findings: &Findings,
    ) {
        let tell = |method, params| devtools.tell(session, method, params);
        tell("Runtime.enable", json!({}));
        tell("Network.enable", json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}));
        let children = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true});
        tell("Target.setAutoAttach", children);
        tell("Runtime.addBinding", json!({"name": scripts::SCENE_NEWS}));
        if !is_page {
            return;
        }
        let clock = &findings.clock;
        let stepped = clock.is_stepped().then(|| [clock.frame(), self.patience_ms]);
        let prelude = scripts::prelude(self.seed, stepped, &findings.container);
        tell("Page.enable", json!({}));
        tell("Runtime.addBinding", json!({"name": scripts::CONTEXT_LOST}));
        tell("Runtime.addBinding", json!({"name": scripts::ANSWERED}));
        tell("Page.addScriptToEvaluateOnNewDocument", json!({"source": prelude}));
        tell("Page.addScriptToEvaluateOnNewDocument", json!({"source": *self.adapters}));
        tell("Profiler.enable", json!({}));
        tell("Profiler.startPreciseCoverage", json!({"callCount": false, "detailed": true}));
        if clock.is_stepped() {
            tell("Animation.enable", json!({}));
            tell("Animation.setPlaybackRate", json!({"playbackRate": 0}));
            tell("Emulation.setTimezoneOverride", json!({"timezoneId": "UTC"}));
        }
    }

    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn guard(&self, devtools: &Devtools) {
        let pages = json!({"resourceType": "Document", "requestStage": "Response"});
        devtools.tell(
            BROWSER,
            "Fetch.enable",
            json!({"patterns": [{"urlPattern": "http*"}, pages], "handleAuthRequests": true}),
        );
        devtools.tell(BROWSER, "Target.setDiscoverTargets", json!({"discover": true}));
        devtools.tell(BROWSER, "Browser.setDownloadBehavior", json!({"behavior": "deny"}));
    }

    pub fn answer(
        &self,
        devtools: &Devtools,
        Message { session_id, method, params, .. }: &Message,
    ) {
        let mut findings = self.findings();
        let is_our_tab = *session_id == findings.tab.session;
        findings.frames.hear(session_id, method, params);
        if let Some(heard) = findings.scenes.hear(session_id, method, params) {
            if let Some(message) = heard.trouble {
                findings.tell(Event::Trouble { message: self.tokens.redacted(&message) });
            }
            return;
        }
        if let Some((address, reason)) = findings.console.failed_request(method, params)
            && Url::parse(&address).is_ok_and(|url| self.site.may_reach(&url))
        {
            let url = self.tokens.redacted(&file_name(&address, &self.site.origin()));
            findings.fail_request(FailedRequest { url, reason });
        }
        match method.as_str() {
            "Fetch.requestPaused" if let Some(script) = self.container_script(params) => {
                let answer = json!({
                    "requestId": params["requestId"], "responseCode": 200,
                    "responseHeaders": [
                        {"name": "Content-Type", "value": "text/javascript"},
                        {"name": "Access-Control-Allow-Origin", "value": "*"},
                    ],
                    "body": BASE64_STANDARD.encode(script),
                });
                devtools.tell(session_id, "Fetch.fulfillRequest", answer);
            }
            "Fetch.requestPaused" => {
                let id = &params["requestId"];
                // An aborted navigation leaves the page as it is, where any other shows an error.
                let (method, call) = match self.lets_through(params, &mut findings) {
                    true => ("Fetch.continueRequest", json!({"requestId": id})),
                    false => {
                        ("Fetch.failRequest", json!({"requestId": id, "errorReason": "Aborted"}))
                    }
                };
                devtools.tell(session_id, method, call);
            }
            "Fetch.authRequired" => {
                let (id, url) = (&params["requestId"], Url::parse(text(&params["request"]["url"])));
                let is_first = std::mem::replace(&mut findings.signed_in, id.clone()) != *id;
                let answer = match url.ok().and_then(|url| self.site.login_for(&url)) {
                    Some([user, password])
                        if is_first && params["authChallenge"]["source"] != "Proxy" =>
                    {
                        json!({"response": "ProvideCredentials", "username": user, "password": password})
                    }
                    _ => json!({"response": "CancelAuth"}),
                };
                let call = json!({"requestId": id, "authChallengeResponse": answer});
                devtools.tell(session_id, "Fetch.continueWithAuth", call);
            }
            "Page.frameNavigated" if is_our_tab && params["frame"]["parentId"].is_null() => {
                let url = text(&params["frame"]["url"]);
                findings.is_broken |= !findings.is_home(url);
                findings.loads += 1;
                if findings.home.is_none() && url.starts_with("http") {
                    findings.home = Url::parse(url).and_then(|url| url.join(".")).ok();
                }
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let id = details["exceptionId"].as_u64().unwrap_or_default();
                let thrown = Thrown::read(details, &self.site.origin(), &self.tokens);
                findings.judge(thrown, (session_id.clone(), id));
            }
            "Runtime.exceptionRevoked" => {
                let id = params["exceptionId"].as_u64().unwrap_or_default();
                findings.handle(&(session_id.clone(), id));
            }
            "Runtime.bindingCalled" if params["name"] == scripts::ANSWERED => {
                findings.tell(Event::Answered { by_code: true });
            }
            "Runtime.bindingCalled" if params["name"] == scripts::CONTEXT_LOST => {
                let message = "the WebGL context was lost".into();
                let lost = Thrown { kind: Event::WEBGL, message, ..Thrown::default() };
                findings.judge(lost, (session_id.clone(), 0));
            }
            "Runtime.consoleAPICalled" => {
                let line = console_line(params).replace(&self.site.origin(), "");
                let line = shortened(&self.tokens.redacted(&line));
                findings.console.unread.add(line.clone());
                findings.console.add(line);
            }
            "Inspector.targetCrashed" if is_our_tab => findings.crash("renderer"),
            "Target.targetDestroyed" if params["targetId"] == *findings.tab.target => {
                findings.is_broken = true;
            }
            "Target.attachedToTarget" if params["waitingForDebugger"] == true => {
                let child = text(&params["sessionId"]);
                let is_page = params["targetInfo"]["type"] == "iframe";
                self.listen_to(devtools, child, is_page, &findings);
                if params["targetInfo"]["type"] == "worker" {
                    let adapters = json!({"expression": scripts::worker_adapters()});
                    devtools.tell(child, "Runtime.evaluate", adapters);
                }
                devtools.tell(child, "Runtime.runIfWaitingForDebugger", json!({}));
            }
            "Target.targetCreated" if params["targetInfo"]["openerId"].is_string() => {
                let window = &params["targetInfo"]["targetId"];
                findings.strays.push(window.clone());
                findings.has_hidden_something = true;
                devtools.tell(BROWSER, "Target.closeTarget", json!({"targetId": window}));
            }
            "Target.targetDestroyed" => findings.strays.retain(|id| *id != params["targetId"]),
            "Page.javascriptDialogOpening" => {
                findings.has_hidden_something = true;
                devtools.tell(session_id, "Page.handleJavaScriptDialog", json!({"accept": true}));
            }
            _ => {}
        }
    }

    fn container_script(&self, paused: &Value) -> Option<String> {
        let url = Url::parse(text(&paused["request"]["url"])).ok()?;
        self.site.container_for(&url).map(scripts::container)
    }

    fn lets_through(&self, paused: &Value, findings: &mut Findings) -> bool {
        let Ok(url) = Url::parse(text(&paused["request"]["url"])) else { return false };
        if findings.strays.contains(&paused["frameId"]) {
            return false;
        }
        let host = url.host_str().unwrap_or_default();
        let is_navigation =
            paused["resourceType"] == "Document" && paused["frameId"] == *findings.tab.target;
        let bad_status = paused["responseStatusCode"].as_u64().filter(|&status| status >= 400);
        if is_navigation && (bad_status.is_some() || !findings.is_home(url.as_str())) {
            (findings.bad_status, findings.has_hidden_something) =
                (bad_status, bad_status.is_none());
            if findings.home.is_some() {
                findings.refuse(match bad_status {
                    Some(status) => format!("the game was kept from {}: HTTP {status}", url.path()),
                    None => format!("the game tried to leave for a page of {host}, and was kept"),
                });
            }
            return false;
        }
        if !self.site.may_reach(&url) {
            findings.refuse(format!("the game may not reach {host}; --allow-host would let it"));
            findings.blocked.add(&url, paused["resourceType"] == "Script");
        }
        let path = url.path();
        // Chromium asks for the icon by itself.
        if let Some(withheld) = self.site.withheld(&url).filter(|_| path != "/favicon.ico") {
            let why = match withheld {
                Withheld::Hidden => "is hidden. If it is the game's own, rename it",
                Withheld::LinkedOutside => {
                    "a link has outside the game. A wider --root would let it"
                }
                Withheld::Unnamed => {
                    "lies beside it. If that folder is the game's own, give it as --root"
                }
            };
            let need = format!("the page wants {path}, which {why}.");
            if withheld == Withheld::Unnamed || paused["resourceType"] == "Script" {
                findings.unmet_need.get_or_insert(need);
            } else {
                findings.refuse(need);
            }
        }
        self.site.may_reach(&url)
    }
}
