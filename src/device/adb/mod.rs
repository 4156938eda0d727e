//! An Android phone or emulator, through an adb server.

mod camera;
mod link;
mod listing;
mod logcat;
mod race;
mod screencap;
mod stroke;

pub use link::{Link, read_message, server_address};

use super::{Device, Fault, Screenshot};
use crate::{config::Encoding, frame::Size, gesture::Gesture, record::Event, text::note};
use std::{collections::HashSet, time::Duration};
use tokio::sync::mpsc;

pub struct Phone {
    link: Link,
    camera: camera::Camera,
    api: u32,
    screen: stroke::Screen,
    game: Option<String>,
    /// Whether the user named the game.
    is_named: bool,
    /// Whose crashes count: the named game, or else each one seen in front.
    games: HashSet<String>,
    crashes: mpsc::Receiver<logcat::Crash>,
    has_said_bends_are_lost: bool,
    /// Since the game was last in front.
    has_gone_back: bool,
}

impl Phone {
    pub async fn connect(
        link: Link,
        package: Option<String>,
        encoding: Encoding,
    ) -> Result<Self, Fault> {
        let sdk = link.query("getprop ro.build.version.sdk").await?;
        let api = sdk.parse().map_err(|_| {
            let serial = &link.serial;
            Fault::Unusable(format!(
                "{serial} gave {sdk:?} as its Android version. Wait until it has started."
            ))
        })?;
        Ok(Self {
            api,
            screen: stroke::Screen {
                touch_size: stroke::touch_size(&link.query("wm size").await?),
                has_edge_gestures: link.query("settings get secure navigation_mode").await? == "2",
            },
            games: package.iter().cloned().collect(),
            is_named: package.is_some(),
            game: package,
            crashes: logcat::follow(link.clone()),
            camera: camera::Camera::new(link.clone(), encoding),
            link,
            has_said_bends_are_lost: false,
            has_gone_back: false,
        })
    }

    pub async fn screenshot(&self) -> Result<image::RgbImage, Fault> {
        let raw = self.link.bytes(screencap::command(Encoding::Raw), Duration::ZERO).await?;
        screencap::decode_whole(&raw)
    }

    /// Takes the app in front for the game, unless one was named. Says whether there is a game.
    pub async fn keep_to_one_game(&mut self) -> bool {
        self.intruder(false).await;
        self.is_named = self.game.is_some();
        self.is_named
    }
}

/// The packages of the focused windows, one for each display. A system window names none.
fn focused_packages(dumpsys: &str) -> impl Iterator<Item = &str> {
    let windows = dumpsys.lines().filter_map(|line| line.trim().strip_prefix("mCurrentFocus="));
    windows.filter_map(|window| window.split_once('/')?.0.rsplit(' ').next())
}

impl Device for Phone {
    async fn capture(&mut self, during_pause: bool) -> Result<Screenshot, Fault> {
        let shot = self.camera.shoot(during_pause).await?;
        if shot.frame.is_blank() { Err(screencap::blank()) } else { Ok(shot) }
    }

    async fn perform(&mut self, gesture: &Gesture, frame: Size) -> Result<(), Fault> {
        let stroke = stroke::plan(gesture, frame, self.screen, self.api);
        if stroke.loses_bends && !std::mem::replace(&mut self.has_said_bends_are_lost, true) {
            note("Android 9 and older cannot send a bent stroke, so curves go as straight lines");
        }
        let result =
            self.link.script(&stroke.script, Duration::from_millis(stroke.takes_ms.into())).await;
        // `input` often exits with 0 when it fails, but it prints nothing when it works.
        let fault = match result {
            Ok(output) if output.is_empty() => return Ok(()),
            Ok(output) if output.contains("INJECT_EVENTS") => Fault::Refused(format!(
                "{} refuses touches from adb (INJECT_EVENTS). In its developer options, turn on \
                 \"USB debugging (Security settings)\", then restart it.",
                self.link.serial
            )),
            Ok(output) => {
                Fault::Unusable(format!("`input` failed: {}", output.lines().next().unwrap_or("")))
            }
            Err(fault) => fault,
        };
        if !stroke.release.is_empty() {
            let _ = self.link.hurried().script(&stroke.release, Duration::ZERO).await;
        }
        Err(fault)
    }

    fn stroke_ms(&self, gesture: &Gesture) -> u64 {
        stroke::plan(gesture, Size::new(1, 1), stroke::Screen::default(), self.api).takes_ms.into()
    }

    async fn intruder(&mut self, during_pause: bool) -> Option<String> {
        let section = if self.api >= 29 { "displays" } else { "windows" };
        let dump = self
            .link
            .hurried()
            .query(&format!("dumpsys window {section}"))
            .await
            .unwrap_or_default();
        let in_front: Vec<String> = focused_packages(&dump).map(String::from).collect();
        if !self.is_named && !during_pause {
            self.games.extend(in_front.iter().cloned());
            self.game = in_front.first().cloned();
        }
        let has_left = self.game.as_ref().is_some_and(|game| !in_front.contains(game));
        self.has_gone_back &= has_left;
        in_front.into_iter().next().filter(|_| has_left)
    }

    /// Back closes an advert or a shop. A game that has crashed must be started.
    async fn return_to_game(&mut self) {
        let game = self.game.as_deref().and_then(|game| shlex::try_quote(game).ok());
        let command = match game.filter(|_| self.has_gone_back) {
            Some(game) => format!("monkey -p {game} -c android.intent.category.LAUNCHER 1"),
            None => "input keyevent 4".into(),
        };
        self.has_gone_back = !self.has_gone_back;
        let _ = self.link.script(&command, Duration::ZERO).await;
    }

    fn take_crashes(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.crashes.try_recv().ok())
            .filter(|crash| {
                crash.process.split(':').next().is_some_and(|app| self.games.contains(app))
            })
            .map(|crash| Event::Crash { kind: crash.kind.into(), process: crash.process })
            .collect()
    }
}
