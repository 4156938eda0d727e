//! The built-in phone: one game, one finger, perhaps a Monkey, and Android's shell tools.

use super::{
    games::{Game, SCREEN, Title},
    screens,
};
use crate::{
    frame::{Point, along_path},
    fuzzer::{monkey, random},
};
use flate2::{Compression, read::GzEncoder};
use serde::Serialize;
use std::{
    collections::HashMap,
    io::{Cursor, Read},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};
use tokio::{
    sync::{broadcast, mpsc},
    task::AbortHandle,
    time::{Instant, sleep},
};

const PACKAGE: &str = "dev.slidescout.arcade";
const API: u32 = 33;
const GAME_PID: &str = "1200";
const MONKEY_PID: &str = "1300";
const FIRST_JOB_PID: u32 = 2000;

/// Bytes with their stream's number in adb's shell protocol.
type Written = (u8, Vec<u8>);

/// A command's two streams.
#[derive(Clone)]
pub struct Output([Option<mpsc::UnboundedSender<Written>>; 2]);

impl Output {
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Written>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self([Some(sender.clone()), Some(sender)]), receiver)
    }

    pub fn without(self, standard: bool, errors: bool) -> Self {
        let [first, second] = self.0;
        Self([first.filter(|_| !standard), second.filter(|_| !errors)])
    }

    fn write(&self, stream: u8, bytes: Vec<u8>) -> bool {
        self.0[usize::from(stream) - 1].as_ref().is_some_and(|to| to.send((stream, bytes)).is_ok())
    }

    fn say(&self, line: impl std::fmt::Display) -> u8 {
        self.write(1, format!("{line}\n").into());
        0
    }

    pub fn fail(&self, line: impl std::fmt::Display, code: u8) -> u8 {
        self.write(2, format!("{line}\n").into());
        code
    }
}

/// The truth about the phone, which `dumpsys arcade` prints as JSON.
#[derive(Serialize)]
pub struct Status {
    pub pages_reached: usize,
    pub pages: usize,
    pub strokes: u32,
    pub finger_down: bool,
    pub monkey_stopped: bool,
}

struct State {
    game: Game,
    in_front: String,
    /// Where the finger went down.
    finger: Option<Point>,
    strokes: u32,
    monkey_stopped: bool,
    jobs: HashMap<u32, AbortHandle>,
    next_job: u32,
}

pub struct Phone {
    state: Mutex<State>,
    booted: Instant,
    has_monkey: bool,
    log: broadcast::Sender<String>,
}

impl Phone {
    pub fn new(title: Title, has_monkey: bool) -> Self {
        let (game, jobs) = (Game::new(title), HashMap::new());
        let state = State {
            game,
            in_front: format!("{PACKAGE}/.Main"),
            finger: None,
            strokes: 0,
            monkey_stopped: false,
            jobs,
            next_job: FIRST_JOB_PID,
        };
        Self {
            state: Mutex::new(state),
            booted: Instant::now(),
            has_monkey,
            log: broadcast::channel(16).0,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn now_ms(&self) -> u64 {
        self.booted.elapsed().as_millis() as u64
    }

    pub fn status(&self) -> Status {
        let state = self.state();
        Status {
            pages_reached: state.game.page + 1,
            pages: state.game.pages(),
            strokes: state.strokes,
            finger_down: state.finger.is_some(),
            monkey_stopped: state.monkey_stopped,
        }
    }

    pub async fn run_monkey(self: Arc<Self>) {
        for gesture in random::gestures(SCREEN, 0) {
            sleep(Duration::from_millis(random::STEP_MS)).await;
            if !self.state().monkey_stopped {
                self.press(along_path(&gesture.path(), 0.0));
                self.lift(along_path(&gesture.path(), 1.0));
            }
        }
    }

    pub fn start_job(&self, job: impl Future<Output = u8> + Send + 'static) -> u32 {
        let mut state = self.state();
        let pid = state.next_job;
        state.next_job += 1;
        state.jobs.retain(|_, job| !job.is_finished());
        state.jobs.insert(pid, tokio::spawn(job).abort_handle());
        pid
    }

    /// Everyone shares one finger, so a second press spoils the stroke under way.
    fn press(&self, at: Point) {
        self.state().finger = Some(at);
    }

    fn lift(&self, at: Point) {
        let mut state = self.state();
        if let Some(start) = state.finger.take() {
            state.strokes += 1;
            state.game.touch(start, at, self.now_ms());
        }
    }

    /// Runs one command, and gives its exit code.
    pub async fn tool(&self, words: &[String], output: &Output) -> u8 {
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] | ["trap" | "export" | "true", ..] => 0,
            ["echo", ref words @ ..] => output.say(words.join(" ")),
            ["sleep", seconds] => {
                match seconds.parse().ok().and_then(|s| Duration::try_from_secs_f32(s).ok()) {
                    Some(time) => {
                        sleep(time).await;
                        0
                    }
                    None => output.fail("sleep: not a time", 1),
                }
            }
            ["screencap"] => u8::from(!output.write(1, self.screenshot(false))),
            ["screencap", "|", "gzip", "-1"] => {
                let (raw, mut packed) = (self.screenshot(false), Vec::new());
                let read = GzEncoder::new(&raw[..], Compression::fast()).read_to_end(&mut packed);
                u8::from(read.is_err() || !output.write(1, packed))
            }
            ["screencap", "-p"] => u8::from(!output.write(1, self.screenshot(true))),
            ["input", "touchscreen", ref rest @ ..] | ["input", ref rest @ ..] => match self
                .input(rest)
                .await
            {
                Some(()) => 0,
                None => output
                    .fail(format!("Error: Invalid arguments for command: {}", rest.join(" ")), 255),
            },
            ["getprop", "ro.build.version.sdk"] => output.say(API),
            ["getprop", "ro.product.model"] => output.say("Arcade"),
            ["getprop", ..] => output.say(""),
            ["settings", "get", ..] => output.say("null"),
            ["wm", "size"] => output.say(format!("Physical size: {SCREEN}")),
            ["dumpsys", "window", ..] => {
                output.say(format!("  mCurrentFocus=Window{{1 u0 {}}}", self.state().in_front))
            }
            ["am", "start", "-n", activity] => {
                self.state().in_front = activity.into();
                0
            }
            ["monkey", "-p", PACKAGE, "-c", _, "1"] => {
                self.state().in_front = format!("{PACKAGE}/.Main");
                output.say("Events injected: 1")
            }
            ["dumpsys", "arcade"] => output.say(serde_json::json!(self.status())),
            ["pidof", PACKAGE] => output.say(GAME_PID),
            ["pidof", monkey::PROCESS] if self.has_monkey => output.say(MONKEY_PID),
            ["pidof", ..] => 1,
            ["kill", signal @ ("-STOP" | "-CONT"), MONKEY_PID] if self.has_monkey => {
                self.state().monkey_stopped = signal == "-STOP";
                0
            }
            ["kill", .., pid] => {
                match pid.parse().ok().and_then(|pid| self.state().jobs.remove(&pid)) {
                    Some(job) => {
                        job.abort();
                        0
                    }
                    None => output.fail(format!("kill: {pid}: No such process"), 1),
                }
            }
            ["am", "crash", package] => {
                let prefix = format!(
                    "01-01 00:00:{:06.3}  1200  1200 E AndroidRuntime:",
                    self.now_ms() as f32 / 1e3 % 60.0
                );
                let _ = self.log.send(format!(
                    "{prefix} FATAL EXCEPTION: main\n{prefix} Process: {package}, PID: 1200\n"
                ));
                0
            }
            ["logcat", ref options @ ..] => {
                let mut log = self.log.subscribe();
                let follows = !options.contains(&"-d") && !options.contains(&"-c");
                while follows && log.recv().await.is_ok_and(|lines| output.write(1, lines.into())) {
                }
                0
            }
            [name, ..] => output
                .fail(format!("sh: {name}: the built-in phone has no such command or option"), 127),
        }
    }

    fn screenshot(&self, as_png: bool) -> Vec<u8> {
        let canvas = screens::draw(&self.state().game, self.now_ms());
        if !as_png {
            return [
                [SCREEN.width, SCREEN.height, 1, 1].map(u32::to_le_bytes).as_flattened(),
                canvas.rgba(),
            ]
            .concat();
        }
        let mut png = Cursor::new(Vec::new());
        canvas
            .to_image()
            .write_to(&mut png, image::ImageFormat::Png)
            .expect("memory takes any write");
        png.into_inner()
    }

    async fn input(&self, words: &[&str]) -> Option<()> {
        let point = |x: &str, y: &str| Some(Point::new(x.parse().ok()?, y.parse().ok()?));
        match *words {
            ["tap", x, y] => {
                self.press(point(x, y)?);
                self.lift(point(x, y)?);
            }
            ["swipe" | "draganddrop", x0, y0, x1, y1, ref time @ ..] => {
                let (end, ms) =
                    (point(x1, y1)?, time.first().map_or(Ok(300u32), |ms| ms.parse()).ok()?);
                self.press(point(x0, y0)?);
                sleep(Duration::from_millis(ms.into())).await;
                self.lift(end);
            }
            ["motionevent", "DOWN", x, y] => self.press(point(x, y)?),
            ["motionevent", "MOVE", x, y] => return point(x, y).map(drop),
            ["motionevent", "UP", x, y] => self.lift(point(x, y)?),
            ["motionevent", "CANCEL", ..] => self.state().finger = None,
            ["keyevent", _] => {}
            _ => return None,
        }
        Some(())
    }
}
