//! One phone as a [`Device`].

use super::{
    Link,
    activities::Activities,
    capture::Capturer,
    crash_log::belongs_to,
    foreground::Foreground,
    keyboard,
    link::{Reply, quoted},
    logcat::Logcat,
    screen::Screen,
    screencap,
    stroke::{self, Input, MOTION_EVENTS},
};
use crate::{Device, Entry, Failure, Fault, Play, Scenes, Screenshot, Urgency};
use slidescout_core::{
    config::{Config, Encoding},
    frame::{Frame, Rect, Size},
    gesture::Gesture,
};
use slidescout_io::{
    record::{Event, WayIn},
    text::note,
};
use std::{path::Path, time::Duration};
use tokio::time::Instant;

const OLDEST_API: u32 = 24;
/// Before Android 10, a refused `input` is killed, and its reason goes only to the log.
const KILLED: u8 = 137;
/// A size override may be set during a run, and before Android 9 the frames do not show it.
const SCREEN_IS_READ_EVERY: Duration = Duration::from_secs(60);
const LONGEST_START: Duration = Duration::from_secs(10);
/// What the button of the "Viewing full screen" notice does.
const CONFIRM_FULL_SCREEN: &str = "settings put secure immersive_mode_confirmations confirmed";

pub struct Phone {
    link: Link,
    capturer: Capturer,
    foreground: Foreground,
    activities: Activities,
    logcat: Logcat,
    pub api: u32,
    input: Input,
    screen: Screen,
    /// `None` once it may have changed.
    screen_read_at: Option<Instant>,
    frame_size: Option<Size>,
    is_link_down: bool,
    answers_all_but_captures: bool,
    /// Lifts a finger that a lost link may have left down.
    owed_release: Option<String>,
    /// Since the game was last in front.
    has_gone_back: bool,
    has_confirmed_full_screen: bool,
}

impl Phone {
    pub async fn connect(
        link: Link,
        package: Option<String>,
        config: &Config,
    ) -> Result<Self, Fault> {
        let (sdk, serial) = (link.ask("getprop ro.build.version.sdk").await?, &link.serial);
        let api = sdk.lines().find_map(|line| line.trim().parse().ok()).ok_or_else(|| {
            Fault::Unusable(format!(
                "{serial} gave {sdk:?} as its Android version. Wait until it has started."
            ))
        })?;
        if api < OLDEST_API {
            return Err(Fault::Refused(format!(
                "{serial} has API level {api}. Use Android 7 (level 24) or later."
            )));
        }
        let screen = Screen::read(&link, api, 0).await?;
        Ok(Self {
            api,
            input: Input { api, measured_ms: None },
            screen,
            screen_read_at: Some(Instant::now()),
            frame_size: None,
            foreground: Foreground::new(package, api, &config.guard),
            activities: Activities::new(&config.guard),
            logcat: Logcat::follow(link.clone()).await,
            capturer: Capturer::new(link.clone(), screen.display, config),
            link,
            is_link_down: false,
            answers_all_but_captures: false,
            owed_release: None,
            has_gone_back: false,
            has_confirmed_full_screen: false,
        })
    }

    pub async fn screenshot(&self) -> Result<image::RgbImage, Fault> {
        let mut raw = Vec::new();
        self.link.fill(&mut raw, &screencap::command(Encoding::Raw, self.screen.display)).await?;
        screencap::decode_whole(&raw)
    }

    /// The one that was named, or else the first app that has been seen in front.
    pub fn game(&self) -> Option<&str> {
        self.foreground.game.as_deref()
    }

    /// Learns the game's activities from that file, or else from the APK that is installed.
    pub async fn read_apk(&mut self, file: Option<&Path>) -> Result<(), Fault> {
        // This finds the game if none was named, and whether it is a host. It need not be in front.
        let _ = self.foreground.check(&self.link).await;
        self.activities.read(&self.link, &self.foreground, file).await
    }

    pub fn take_log_complaint(&mut self) -> Option<String> {
        self.logcat.complaint.take()
    }

    /// Sends a key that means nothing, which needs the same permission as a touch.
    pub async fn try_input(&self) -> Result<(), Fault> {
        self.judge_input(self.link.script("input keyevent 0", Duration::ZERO).await?)
    }

    /// What a call of `input` has been found to take.
    pub fn input_ms(&self) -> u32 {
        self.input.call_ms()
    }

    /// Before the first stroke. `release` is a call that the stroke would make anyway.
    async fn time_input(&mut self, release: &str) -> Result<(), Fault> {
        let began = Instant::now();
        self.link.ask("true").await?;
        let request_took = began.elapsed();
        self.link.script(release, Duration::ZERO).await?;
        self.input.note_call(began.elapsed().saturating_sub(2 * request_took));
        Ok(())
    }

    /// `input` often exits with 0 when it fails, but it prints nothing when it works.
    fn judge_input(&self, Reply { text, code }: Reply) -> Result<(), Fault> {
        if text.contains("INJECT_EVENTS") || code == KILLED && self.api < MOTION_EVENTS {
            return Err(Fault::Refused(format!(
                "{} refuses touches from adb (INJECT_EVENTS). In its developer options, turn on \
                 \"USB debugging (Security settings)\", then restart it.",
                self.link.serial
            )));
        }
        let complaint =
            text.lines().find(|line| line.contains("Unknown command")).or(text.lines().next());
        match (complaint, code) {
            (None, 0) => Ok(()),
            (None, _) => Err(Fault::Unusable(format!(
                "`input` failed with code {code}. Run `slidescout doctor`."
            ))),
            (Some(line), _) => Err(Fault::Unusable(format!(
                "`input` failed with {line:?}. Run `slidescout doctor`."
            ))),
        }
    }

    async fn lift_finger(&mut self) {
        if let Some(release) = &self.owed_release
            && self.link.hurried().script(release, Duration::ZERO).await.is_ok()
        {
            self.owed_release = None;
        }
    }

    /// Not with `monkey`, which would take the place of a fuzzer's and reset the rotation lock.
    pub async fn launch(&self) -> Result<(), Fault> {
        let Some(game) = self.game() else { return Ok(()) };
        let resolve = format!(
            "cmd package resolve-activity --brief -c android.intent.category.LAUNCHER {}",
            quoted(game)
        );
        let resolved = self.link.ask(&format!("{CONFIRM_FULL_SCREEN}; {resolve}")).await?;
        let resolved =
            resolved.lines().find(|line| line.starts_with(&format!("{game}/"))).map(String::from);
        match resolved.or(self.foreground.activity.as_ref().map(ToString::to_string)) {
            Some(activity) => {
                self.link.ask(&format!("am start -n {}", quoted(&activity))).await.map(drop)
            }
            None => Ok(()),
        }
    }
}

impl Device for Phone {
    async fn capture(&mut self, urgency: Urgency) -> Result<Screenshot, Fault> {
        let shot = match self.capturer.shoot(urgency).await {
            // A link that has just broken gives nothing too, as a secure window does.
            Err(fault @ Fault::Unusable(_)) => self.link.ask("true").await.and(Err(fault)),
            Err(fault @ Fault::Link(_)) if self.is_link_down => {
                // The link may have come back just now, so it must answer after two misses.
                let answers = self.link.hurried().ask("true").await.is_ok();
                if std::mem::replace(&mut self.answers_all_but_captures, answers) && answers {
                    return Err(Fault::Unusable(format!(
                        "{} answers, but its `screencap` does not. Restart the phone, or raise \
                         `device.timeout_ms`.",
                        self.link.serial
                    )));
                }
                Err(fault)
            }
            shot => shot,
        };
        let is_down = matches!(shot, Err(Fault::Link(_)));
        if std::mem::replace(&mut self.is_link_down, is_down) && !is_down {
            // It may have been restarted meanwhile.
            self.screen_read_at = None;
            self.foreground.forgive_silences();
            self.logcat.renew();
        }
        if !is_down {
            self.answers_all_but_captures = false;
            self.lift_finger().await;
        }
        let shot = shot.and_then(|shot| match shot.frame.is_black() {
            true => Err(Fault::Black(screencap::blank().to_string(), shot.frame.size)),
            false => Ok(shot),
        });
        // A phone that has been folded or opened shows the game on another panel.
        let size = shot.as_ref().ok().map(|shot| shot.frame.size);
        if size
            .is_none_or(|size| self.frame_size.replace(size).is_some_and(|before| before != size))
        {
            self.screen_read_at = None;
        }
        shot
    }

    fn crop(&mut self, view: Rect) -> Option<Frame> {
        self.capturer.crop(view)
    }

    fn end_stream(&mut self) {
        self.capturer.end_stream();
    }

    fn fitted(&self, gesture: &Gesture, frame: Size) -> Gesture {
        if gesture.points.len() > 2 && self.input.api < MOTION_EVENTS {
            note(
                "Android 9 and older cannot send a bent stroke, so this one goes as a straight line",
            );
        }
        stroke::fitted(gesture, frame, &self.screen, self.input)
    }

    async fn perform(&mut self, gesture: &Gesture, frame: Size) -> Result<(), Fault> {
        let release = stroke::plan(gesture, frame, &self.screen, self.input).release;
        if self.input.measured_ms.is_none() && !release.is_empty() {
            self.time_input(&release).await?;
        }
        let (stroke, began) =
            (stroke::plan(gesture, frame, &self.screen, self.input), Instant::now());
        let takes = Duration::from_millis(self.stroke_ms(gesture));
        let reply = self.link.script(&stroke.script, 2 * takes).await;
        self.capturer.note_touch();
        let calls_took =
            began.elapsed().saturating_sub(Duration::from_millis(stroke.waits_ms.into()));
        let lacks_events = |reply: &Reply| reply.text.contains("Unknown command: motionevent");
        if reply.as_ref().is_ok_and(lacks_events) {
            self.input.api = self.input.api.min(MOTION_EVENTS - 1);
        }
        let result = match reply.and_then(|reply| self.judge_input(reply)) {
            // Lack of memory kills an `input` too, but not every one.
            Err(Fault::Refused(_)) if self.api < MOTION_EVENTS => {
                (self.try_input().await).and(Err(Fault::Unusable(
                    "the phone killed an `input` call. It may be short of memory.".into(),
                )))
            }
            result => result,
        };
        match result {
            Ok(()) => self.input.note_call(calls_took / stroke.calls),
            Err(_) if self.input.api >= MOTION_EVENTS => self.owed_release = Some(release),
            Err(_) => {}
        }
        result
    }

    async fn type_text(&mut self, text: &str) -> Result<(), Fault> {
        for call in keyboard::calls(text)? {
            let command = format!("{} {call}", self.screen.display.input());
            self.judge_input(self.link.script(&command, Duration::ZERO).await?)?;
        }
        self.capturer.note_touch();
        Ok(())
    }

    fn take_console(&mut self) -> Vec<String> {
        self.logcat.take_lines(&self.foreground.pids, self.game().unwrap_or_default())
    }

    async fn loading_sign(&mut self, play: Play) -> Option<String> {
        (play.is_unplayed && play.is_screen_empty)
            .then(|| "the screen is nearly empty, and no touch had an effect".into())
    }

    fn stroke_ms(&self, gesture: &Gesture) -> u64 {
        let stroke = stroke::plan(gesture, Size::new(1, 1), &Screen::default(), self.input);
        (stroke.waits_ms + stroke.calls * self.input.call_ms()).into()
    }

    async fn check_foreground(&mut self) -> Result<(), Fault> {
        let verdict = self.foreground.check(&self.link).await;
        self.activities.note(&self.foreground);
        if let Some((pid, name)) = self.foreground.vanished.take() {
            self.logcat.note_vanished(pid, &name);
        }
        verdict?;
        // A process stays in front while its crash is being written down.
        if self.logcat.is_dying(&self.foreground.pids) {
            return Err(Fault::Restarted);
        }
        self.has_gone_back = false;
        // Here, since `wm` too would wait for a Monkey that is stopped.
        if self.screen_read_at.is_none_or(|at| at.elapsed() >= SCREEN_IS_READ_EVERY)
            || self.screen.display.logical != self.foreground.display
        {
            self.screen = Screen::read(&self.link, self.api, self.foreground.display).await?;
            self.screen_read_at = Some(Instant::now());
            if std::mem::replace(&mut self.capturer.display, self.screen.display)
                != self.screen.display
            {
                self.capturer.end_stream();
                return Err(Fault::Misled);
            }
        }
        Ok(())
    }

    fn mini_game(&self) -> Option<Option<&str>> {
        self.foreground.host.is_host.then_some(self.foreground.place.label.as_deref())
    }

    fn activity(&self) -> Option<String> {
        self.foreground.shown.as_ref().map(ToString::to_string)
    }

    async fn scenes(&mut self) -> Option<Scenes> {
        self.activities.scenes(&self.foreground)
    }

    async fn ways_in(&mut self, names: &[String], displayed: &[String]) -> Vec<WayIn> {
        self.activities.ways_in(names, displayed)
    }

    async fn enter(&mut self, scene: &str) -> Result<Entry, Fault> {
        self.activities.enter(&self.link, &self.foreground, scene).await
    }

    async fn restart(&mut self) -> Result<(), Fault> {
        let Some(game) = self.game() else { return Ok(()) };
        if self.foreground.host.is_host {
            return Err(Fault::Unusable(
                "a mini-game cannot be started again, as only its host can open it.".into(),
            ));
        }
        let stop = format!("am force-stop {}", quoted(game));
        self.foreground.was_in_front = false;
        self.link.ask(&stop).await?;
        self.launch().await?;
        let began = Instant::now();
        // Until then the launcher is in front, and Back would close the game as it comes.
        while began.elapsed() < LONGEST_START && self.check_foreground().await.is_err() {
            tokio::time::sleep(Duration::from_millis(300)).await;
        }
        Ok(())
    }

    /// Before Android 10 the setting does not close a notice that is open, so its button is
    /// pressed, with Tab and Enter.
    async fn close_notice(&mut self) -> bool {
        if self.foreground.has_full_screen_notice {
            let command = match std::mem::replace(&mut self.has_confirmed_full_screen, true) {
                false => CONFIRM_FULL_SCREEN.into(),
                true => format!("{} keyevent 61 66", self.screen.display.input()),
            };
            let _ = self.link.ask(&command).await;
        }
        self.foreground.has_full_screen_notice
    }

    /// Back closes an advert or a shop. A game that has crashed must be started. In a host, Back
    /// is pressed only while the mini-game is there to go back to.
    async fn return_to_game(&mut self) {
        let back = format!("{} keyevent 4", self.screen.display.input());
        self.has_gone_back = !self.has_gone_back;
        let _ = match (self.foreground.host.is_host, self.has_gone_back) {
            (true, _) if !self.foreground.is_alive => Ok(()),
            (true, _) | (_, true) => self.link.ask(&back).await.map(drop),
            _ => self.launch().await,
        };
    }

    async fn reconnect(&mut self) {
        self.link.redial().await;
    }

    async fn take_failures(&mut self) -> Vec<Failure> {
        let trouble =
            [self.take_log_complaint(), self.capturer.complaint.take()].into_iter().flatten();
        let trouble = trouble
            .map(|message| Failure { event: Event::Trouble { message }, at: Instant::now() });
        let is_the_games = |event: &Event| match (event, self.game()) {
            (Event::Crash { process, .. }, Some(game)) => {
                belongs_to(process, game) && self.foreground.host.counts(process)
            }
            _ => false,
        };
        let crashes = self.logcat.take().into_iter().filter(|crash| is_the_games(&crash.event));
        crashes
            .map(|crash| Failure { event: crash.event, at: crash.began })
            .chain(trouble)
            .collect()
    }

    async fn finish(&mut self) -> bool {
        self.capturer.end_stream();
        self.lift_finger().await;
        self.logcat.finish().await;
        false
    }
}
