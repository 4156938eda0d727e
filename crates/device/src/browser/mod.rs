//! A web game in Chromium, as on a touch phone.

mod blocked;
mod chromium;
mod code;
mod console;
mod devtools;
mod errors;
mod findings;
mod frames;
pub mod game_files;
mod hosting;
mod keyboard;
mod loading;
mod page_guard;
mod rejections;
mod scenes;
mod scripts;
pub mod site;
mod stepping;
mod touch;

pub use chromium::find_chromium;
pub use hosting::archive::is_zip;
pub use site::Site;

use super::{
    Clock, ClockKind, Declared, Device, Entry, Failure, Fault, Play, Scenes, Screenshot, Urgency,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use chromium::Chromium;
use code::Code;
use devtools::{BROWSER, text};
use findings::{Heard, Tab};
use image::RgbImage;
use page_guard::PageGuard;
use serde_json::{Value, json};
use slidescout_core::{
    config::Config,
    error::{Error, Result},
    frame::{Frame, Rect, Size, decode},
    gesture::Gesture,
};
use slidescout_io::{
    record::{Coverage, Event, WayIn},
    secrets::redacted_address,
};
use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};
use tokio::time::{Instant, sleep, timeout};

/// So many deadlines in a row, and the game has hung.
const SILENCES_OF_A_HANG: u32 = 3;
const SCREENSHOT: &str = "Page.captureScreenshot";

pub const USUAL_SCREEN: Size = Size::new(360, 640);

#[derive(Clone)]
pub struct Options {
    /// In CSS pixels.
    pub screen: Size,
    pub clock: ClockKind,
    /// For the game's own randomness.
    pub seed: Option<u64>,
    /// The text of the user's script that tells the game's scenes.
    pub adapter: Option<String>,
}

pub struct Browser {
    chromium: Chromium,
    guard: PageGuard,
    config: Config,
    options: Options,
    clock: Clock,
    code: Code,
    /// What has been said to keep its own time.
    unstepped: HashSet<String>,
    /// For the cause of each rejection that has been told, the event that takes it back.
    retractions: HashMap<String, Event>,
    silences: u32,
    /// Whether a deadline has passed since the last screenshot.
    is_frozen: bool,
    last_screenshot: Option<image::RgbImage>,
}

impl Browser {
    pub async fn open(site: Site, options: Options, config: &Config) -> Result<Self> {
        let clock = Clock::new(options.clock);
        let guard = PageGuard::new(site, &options, clock.clone(), config.device.timeout_ms);
        let chromium = Self::start(&guard, config).await?;
        let mut browser = Self {
            last_screenshot: None,
            chromium,
            guard,
            config: config.clone(),
            options,
            clock,
            code: Code::default(),
            unstepped: HashSet::new(),
            retractions: HashMap::new(),
            silences: 0,
            is_frozen: false,
        };
        browser.open_tab().await?;
        browser.supply_container().await?;
        Ok(browser)
    }

    async fn start(guard: &PageGuard, config: &Config) -> Result<Chromium> {
        let chromium = Chromium::start(&config.browser, guard)?;
        guard.guard(&chromium.devtools);
        let version = chromium.devtools.ask(BROWSER, "Browser.getVersion", json!({}));
        let limit = Duration::from_millis(config.device.timeout_ms) * SILENCES_OF_A_HANG;
        match timeout(limit, version).await {
            Ok(Ok(_)) => Ok(chromium),
            _ => Err(chromium.failure()),
        }
    }

    fn deadline(&self) -> Duration {
        Duration::from_millis(self.config.device.timeout_ms)
    }

    async fn call(&mut self, session: &str, method: &str, params: Value) -> Result<Value, Fault> {
        let mut answer = self.chromium.devtools.ask(session, method, params.clone());
        let (asked_at, mut loads) = (Instant::now(), self.guard.findings().loads);
        // A crashed tab answers nothing, so it is looked at while waiting.
        while asked_at.elapsed() < self.deadline() {
            match timeout(Duration::from_millis(200), &mut answer).await {
                Ok(Ok(answer)) if answer.error.is_null() => {
                    tracing::trace!(method, micros = asked_at.elapsed().as_micros() as u64);
                    self.silences = 0;
                    return Ok(answer.result);
                }
                Ok(Ok(answer)) => {
                    let why = text(&answer.error["message"]);
                    tracing::trace!(method, why);
                    return Err(Fault::Unusable(format!("Chromium refused {method}: {why}")));
                }
                Ok(Err(_)) => return Err(Fault::Link("Chromium has ended".into())),
                Err(_) if self.guard.findings().is_broken => {
                    return Err(Fault::Link(
                        "the game's page was lost, and is opened again".into(),
                    ));
                }
                // Nor does a page that is replaced while its picture is being taken.
                Err(_) if method == SCREENSHOT && loads != self.guard.findings().loads => {
                    loads = self.guard.findings().loads;
                    answer = self.chromium.devtools.ask(session, method, params.clone());
                }
                Err(_) => {}
            }
        }
        (self.silences, self.is_frozen) = (self.silences + 1, true);
        if self.silences >= SILENCES_OF_A_HANG {
            self.guard.findings().crash("hang");
        }
        Err(Fault::Link(
            "the game does not answer. If it is only slow, raise `device.timeout_ms`.".into(),
        ))
    }

    async fn in_tab(&mut self, method: &str, params: Value) -> Result<Value, Fault> {
        let session = self.guard.findings().tab.session.clone();
        self.call(&session, method, params).await
    }

    /// Null if the page does not answer. It is called as a function, which V8 compiles only once.
    async fn evaluate(&mut self, expression: &str) -> Value {
        let context = {
            let findings = self.guard.findings();
            findings.frames.context_of(&findings.tab.target)
        };
        let call = json!({
            "functionDeclaration": format!("() => ({expression})"),
            "executionContextId": context, "returnByValue": true,
        });
        let answer = self.in_tab("Runtime.callFunctionOn", call).await;
        answer.unwrap_or_default()["result"]["value"].take()
    }

    /// In place of the one before, if any.
    async fn open_tab(&mut self) -> Result<(), Fault> {
        let old = std::mem::take(&mut self.guard.findings().tab);
        self.guard.findings().forget_page();
        self.chromium.devtools.tell(BROWSER, "Target.closeTarget", json!({"targetId": old.target}));
        (self.guard.findings().is_broken, self.silences) = (false, 0);
        let opened = self.load_game().await;
        self.guard.findings().is_broken |= opened.is_err();
        opened
    }

    /// Opens the game again if it has missed a part of its container.
    async fn supply_container(&mut self) -> Result<(), Fault> {
        while !self.guard.findings().missed_globals.is_empty() {
            self.open_tab().await?;
        }
        Ok(())
    }

    async fn load_game(&mut self) -> Result<(), Fault> {
        let made = self.call(BROWSER, "Target.createTarget", json!({"url": "about:blank"})).await?;
        let target = text(&made["targetId"]).to_string();
        let attach = json!({"targetId": target, "flatten": true});
        let attached = self.call(BROWSER, "Target.attachToTarget", attach).await?;
        let session = text(&attached["sessionId"]).to_string();
        self.guard.listen_to(&self.chromium.devtools, &session, true, &self.guard.findings());
        for (method, params) in self.as_a_phone() {
            self.call(&session, method, params).await?;
        }
        self.guard.findings().begin(Tab { target, session });

        let page = self.guard.site.page.clone();
        let went = self.in_tab("Page.navigate", json!({"url": page.as_str()})).await?;
        if let Some(error) = went["errorText"].as_str() {
            let status = self.guard.findings().bad_status.map(|status| format!("HTTP {status}"));
            let cause = status.unwrap_or(error.into());
            let page = redacted_address(page.as_str());
            return Err(Fault::Link(format!("cannot open {page}: {cause}. Check --url.")));
        }
        let (began, ready) = (Instant::now(), json!({"expression": "document.readyState"}));
        while began.elapsed() < self.deadline()
            && let Ok(state) = self.in_tab("Runtime.evaluate", ready.clone()).await
            && state["result"]["value"] != "complete"
        {
            sleep(Duration::from_millis(100)).await;
        }
        let _ = self.in_tab("Page.resetNavigationHistory", json!({})).await;
        // A game that hangs as it starts is for the run to report.
        let _ = self.step(0).await;
        Ok(())
    }

    fn as_a_phone(&self) -> [(&'static str, Value); 7] {
        let Size { width, height } = self.options.screen;
        let (way, angle) =
            if width > height { ("landscapePrimary", 90) } else { ("portraitPrimary", 0) };
        let metrics = json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": self.config.browser.pixel_ratio, "mobile": true,
            "screenOrientation": {"type": way, "angle": angle},
        });
        [
            ("Inspector.enable", json!({})),
            ("Emulation.setDeviceMetricsOverride", metrics),
            ("Emulation.setTouchEmulationEnabled", json!({"enabled": true, "maxTouchPoints": 5})),
            (
                "Emulation.setUserAgentOverride",
                json!({"userAgent": self.config.browser.user_agent}),
            ),
            ("Emulation.setFocusEmulationEnabled", json!({"enabled": true})),
            ("Page.setInterceptFileChooserDialog", json!({"enabled": true})),
            ("Page.bringToFront", json!({})),
        ]
    }

    fn is_lost(&self) -> bool {
        self.chromium.devtools.is_closed() || self.guard.findings().is_broken
    }

    /// Whether a call can be expected to get an answer.
    fn is_answering(&self) -> bool {
        !self.is_frozen && !self.is_lost()
    }

    /// A game that was lost is started again first.
    pub async fn screenshot(&mut self) -> Result<RgbImage, Fault> {
        if self.chromium.devtools.is_closed() {
            self.guard.findings().crash("browser");
            let started = Self::start(&self.guard, &self.config).await;
            self.chromium = started.map_err(|error| Fault::Link(error.to_string()))?;
        }
        if self.guard.findings().is_broken {
            self.open_tab().await?;
        }
        let how = json!({"format": "jpeg", "quality": 92, "optimizeForSpeed": true});
        let shot = self.in_tab(SCREENSHOT, how).await?;
        self.is_frozen = false;
        if let Some(need) = self.guard.findings().unmet_need.clone() {
            return Err(Fault::Refused(need));
        }
        decode(&BASE64_STANDARD.decode(text(&shot["data"])).unwrap_or_default())
            .map_err(Fault::Unusable)
    }
}

impl Device for Browser {
    fn clock(&self) -> Clock {
        self.clock.clone()
    }

    async fn wait_until(&mut self, at: Instant) -> Result<(), Fault> {
        self.run_until(at, at).await?;
        self.supply_container().await
    }

    async fn coverage(&mut self) -> Option<Coverage> {
        if self.is_answering() {
            // A page that has stopped answering shows at the next screenshot.
            let _ = self.read_coverage().await;
        }
        Some(self.code.coverage())
    }

    fn lcov(&self) -> Option<String> {
        Some(self.code.lcov())
    }

    async fn capture(&mut self, _: Urgency) -> Result<Screenshot, Fault> {
        let taken_at = self.clock.now();
        let picture = self.screenshot().await?;
        let frame = Frame::from_rgb(picture.width(), picture.height(), &picture);
        let frame = frame.map_err(|error: Error| Fault::Unusable(error.to_string()))?;
        self.last_screenshot = Some(picture);
        Ok(Screenshot { frame, taken_at, encoding: "jpeg" })
    }

    fn crop(&mut self, view: Rect) -> Option<Frame> {
        let picture = self.last_screenshot.as_ref()?;
        Frame::cropped(picture, view, slidescout_core::frame::size_of(picture)).ok()
    }

    async fn perform(&mut self, gesture: &Gesture, frame: Size) -> Result<(), Fault> {
        self.stroke(gesture, frame).await
    }

    async fn type_text(&mut self, text: &str) -> Result<(), Fault> {
        self.press_keys(text).await
    }

    fn take_console(&mut self) -> Vec<String> {
        self.guard.findings().console.unread.take()
    }

    async fn loading_sign(&mut self, play: Play) -> Option<String> {
        self.sign_of_loading(play).await
    }

    fn stroke_ms(&self, gesture: &Gesture) -> u64 {
        2 * [gesture.hold_ms, gesture.duration_ms, gesture.rest_ms]
            .map(u64::from)
            .iter()
            .sum::<u64>()
    }

    async fn controls(&mut self, frame: Size) -> Vec<Declared> {
        let found: Vec<([f32; 4], bool, String)> =
            serde_json::from_value(self.evaluate(scripts::CONTROLS).await).unwrap_or_default();
        let in_frame =
            |[x0, y0, x1, y1]: [f32; 4]| Rect::new(x0, y0, x1, y1).scaled(Size::new(1, 1), frame);
        let declared =
            |(shares, is_enabled, words)| Declared { area: in_frame(shares), is_enabled, words };
        found.into_iter().map(declared).collect()
    }

    async fn scenes(&mut self) -> Option<Scenes> {
        self.look_at_scenes().await
    }

    async fn ways_in(&mut self, names: &[String], _: &[String]) -> Vec<WayIn> {
        self.explain_scenes(names).await
    }

    async fn enter(&mut self, scene: &str) -> Result<Entry, Fault> {
        self.enter_scene(scene).await
    }

    async fn has_hidden_something(&mut self) -> bool {
        let by_script = self.evaluate(scripts::HAS_HIDDEN).await == true;
        std::mem::take(&mut self.guard.findings().has_hidden_something) || by_script
    }

    async fn restart(&mut self) -> Result<(), Fault> {
        self.open_tab().await
    }

    async fn finish(&mut self) -> bool {
        let last_due_at = self.guard.findings().rejections.all_due_at();
        let _ = self.wait_until(last_due_at.unwrap_or(self.clock.now())).await;
        // It may have frozen too lately for a deadline to have passed.
        if self.is_answering() {
            self.evaluate("0").await;
        }
        if self.is_frozen {
            self.guard.findings().crash("hang");
        }
        self.is_frozen
    }

    async fn take_failures(&mut self) -> Vec<Failure> {
        let (heard, mut failures) = (self.guard.findings().take_heard(), Vec::new());
        for (at, heard) in heard {
            let event = match heard {
                Heard::Event(event) => Some(event),
                Heard::Handled(cause) => self.retractions.remove(&cause),
                Heard::Thrown(thrown) => Some(self.mapped(thrown).await.into_event()),
                Heard::Rejected(cause, thrown) => {
                    let thrown = self.mapped(thrown).await;
                    let (message, source) = (thrown.message.clone(), thrown.source().into());
                    self.retractions.insert(cause, Event::Handled { message, source });
                    Some(thrown.into_event())
                }
            };
            failures.extend(event.map(|event| Failure { event, at }));
        }
        failures
    }
}
