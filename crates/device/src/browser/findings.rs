//! What has been heard from the game's tab, and which of it is the game's fault.

use super::{
    blocked::Blocked,
    console::Console,
    errors::{Causes, Thrown},
    frames::Frames,
    hosting::container::global_missed_by,
    rejections::{Promise, Rejections},
    scenes::Reports,
};
use crate::Clock;
use serde_json::Value;
use slidescout_io::{
    record::{Event, FailedRequest, shortened},
    text::note,
};
use tokio::time::Instant;
use url::Url;

#[derive(Clone, Default)]
pub struct Tab {
    /// Also the id of its main frame.
    pub target: String,
    pub session: String,
}

/// A stack is mapped to its sources before it is told.
pub enum Heard {
    Event(Event),
    Thrown(Thrown),
    /// The rejection with this cause, which has been told, no longer counts.
    Handled(String),
    Rejected(String, Thrown),
}

#[derive(Default)]
pub struct Findings {
    pub clock: Clock,
    pub tab: Tab,
    /// The tab no longer shows the game, and must be replaced.
    pub is_broken: bool,
    /// The folder of the game's first page, after redirects. Its other pages lie under it.
    pub home: Option<Url>,
    /// The HTTP status of the last page that failed.
    pub bad_status: Option<u64>,
    heard: Vec<(Instant, Heard)>,
    pub rejections: Rejections,
    /// The game needs something that we keep from it, so the run can say nothing about it.
    pub unmet_need: Option<String>,
    /// How often the tab has begun a page.
    pub loads: u32,
    /// A dialog, a window or another site has been kept off the screen.
    pub has_hidden_something: bool,
    /// Windows that links have opened, and that are being closed.
    pub strays: Vec<Value>,
    /// The globals of an ad's container that the game gets.
    pub container: Vec<&'static str>,
    /// Those that it has missed since it was opened, and gets when it is opened again.
    pub missed_globals: Vec<&'static str>,
    pub frames: Frames,
    pub scenes: Reports,
    pub console: Console,
    errors: Causes,
    crashes: Causes,
    refusals: Causes,
    failed_requests: Causes,
    pub blocked: Blocked,
    /// The last request that was given the login. If it asks again, the login is wrong.
    pub signed_in: Value,
}

impl Findings {
    pub fn begin(&mut self, tab: Tab) {
        (self.tab, self.home, self.bad_status) = (tab, None, None);
    }

    pub fn forget_page(&mut self) {
        self.frames = Frames::default();
        self.scenes.forget_documents();
        self.container.append(&mut self.missed_globals);
    }

    pub fn crash(&mut self, kind: &str) {
        self.is_broken = true;
        if self.crashes.is_new(kind.into()) {
            self.tell(Event::Crash {
                kind: kind.into(),
                process: "Chromium".into(),
                message: String::new(),
                source: String::new(),
                trace: Vec::new(),
                console: self.console.lines(),
            });
        }
    }

    fn hear(&mut self, heard: Heard) {
        self.heard.push((self.clock.now(), heard));
    }

    pub fn tell(&mut self, event: Event) {
        self.hear(Heard::Event(event));
    }

    pub fn take_heard(&mut self) -> Vec<(Instant, Heard)> {
        let mut heard = std::mem::take(&mut self.heard);
        heard.extend(self.rejections.take_due(self.clock.now()));
        heard
    }

    pub fn judge(&mut self, mut thrown: Thrown, promise: Promise) {
        let (cause, message) = (self.errors.of(&thrown), &thrown.message);
        (thrown.session, thrown.console) = (promise.0.clone(), self.console.lines());
        let needed_host = self.blocked.host_of_missing(message);
        if let Some(global) = global_missed_by(message).filter(|it| !self.container.contains(it)) {
            self.missed_globals.extend(Some(global).filter(|it| !self.missed_globals.contains(it)));
            self.refuse(format!(
                "the game needs an ad container's `{global}`, and restarts with it"
            ));
        } else if !self.missed_globals.is_empty() {
            // It may only follow from that.
        } else if let Some(host) = needed_host.filter(|_| !self.scenes.has_forced) {
            self.unmet_need.get_or_insert(format!(
                "the game needs a script from {host} ({message}). Give --allow-host {host}."
            ));
        } else if needed_host.is_some() || self.blocked.explains(message) {
            if self.refusals.is_new(cause) {
                let message = format!("not counted, as its request was not allowed: {message}");
                self.tell(Event::Trouble { message });
            }
        } else if self.unmet_need.is_some() {
            // It may only follow from that.
        } else if thrown.kind == Event::REJECTION {
            self.rejections.add(promise, cause, thrown, self.clock.now());
        } else if self.errors.is_new(cause) {
            self.hear(Heard::Thrown(thrown));
        }
    }

    pub fn handle(&mut self, promise: &Promise) {
        self.rejections
            .handle(promise)
            .into_iter()
            .for_each(|cause| self.hear(Heard::Handled(cause)));
    }

    pub fn fail_request(&mut self, request: FailedRequest) {
        self.console.add(shortened(&format!("request: {request}")));
        if self.failed_requests.is_new(request.url.clone()) {
            self.tell(Event::RequestFailed(request));
        }
    }

    pub fn is_home(&self, url: &str) -> bool {
        self.home.as_ref().is_none_or(|home| url.starts_with(home.as_str()))
    }

    pub fn refuse(&mut self, why: String) {
        if self.refusals.is_new(why.clone()) {
            note(why);
        }
    }
}
