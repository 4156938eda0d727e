//! The Chromium process, with a fresh profile. Neither outlives this value, or us.

use super::{
    devtools::{BROWSER, Devtools},
    page_guard::PageGuard,
};
use crate::signals;
use slidescout_core::{
    config,
    error::{Error, Result},
};
use std::{
    fs::File,
    path::PathBuf,
    process::Stdio,
    time::{Duration, Instant},
};
use tempfile::TempDir;
use tokio::process::Child;

const NAMES: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--block-new-web-contents",
    "--no-first-run",
    "--no-startup-window",
    "--mute-audio",
    "--hide-scrollbars",
    "--autoplay-policy=no-user-gesture-required",
    "--password-store=basic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    // With no GPU, these are the fastest ways to WebGL and to a canvas.
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-accelerated-2d-canvas",
    // Or an animation misses CSS variables that are set just after it starts, and a hand stays put.
    "--disable-threaded-animation",
    // Or a screenshot may lack a picture that is still being decoded.
    "--disable-checker-imaging",
    "--disable-partial-raster",
    // Or a swipe to the right would go back a page.
    "--disable-features=OverscrollHistoryNavigation,TouchpadOverscrollHistoryNavigation,Translate,MediaRouter",
];
/// Chromium wants its pipe as descriptors 3 and 4. `$0` is the profile.
const STARTER: &str = r#"exec 3<&0 4>&1 </dev/null >/dev/null; "$@"; rm -rf -- "$0""#;
const TIME_TO_CLOSE: Duration = Duration::from_secs(3);

pub struct Chromium {
    pub devtools: Devtools,
    starter: Child,
    log: tempfile::NamedTempFile,
    _profile: TempDir,
}

fn cannot_start(cause: impl std::fmt::Display) -> Error {
    Error::Service(format!(
        "cannot start Chromium: {cause}. Install it (on Debian, `apt install chromium`), or name \
         it in SLIDESCOUT_CHROMIUM or `browser.chromium`."
    ))
}

pub fn find_chromium(config: &config::Browser) -> Result<PathBuf> {
    let named = std::env::var("SLIDESCOUT_CHROMIUM").ok().into_iter();
    let program = match named.chain([config.chromium.clone()]).find(|name| !name.is_empty()) {
        Some(name) => which::which(&name).map_err(|_| format!("{name} is no program")),
        None => {
            NAMES.iter().find_map(|name| which::which(name).ok()).ok_or("it is not on PATH".into())
        }
    };
    program.map_err(cannot_start)
}

impl Chromium {
    pub fn start(config: &config::Browser, guard: &PageGuard) -> Result<Self> {
        let program = find_chromium(config)?;
        let profile = TempDir::with_prefix("slidescout-").map_err(cannot_start)?;
        let log = tempfile::NamedTempFile::new_in(&profile).map_err(cannot_start)?;
        let mut command = std::process::Command::new("/bin/sh");
        command.args(["-c", STARTER]).arg(profile.path()).arg(program).args(FLAGS);
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        // Its scratch files go with the profile. A socket is among them, whose path must be short.
        command.current_dir(&profile).env("TMPDIR", ".");
        // Chromium refuses to start as root with its sandbox.
        command.args(signals::is_root().then_some("--no-sandbox")).args(guard.site.flags());
        let errors: File = log.reopen().map_err(cannot_start)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors);
        signals::in_own_session(&mut command);
        let mut starter = tokio::process::Command::from(command).spawn().map_err(cannot_start)?;
        let pipes = starter.stdin.take().zip(starter.stdout.take()).expect("both were asked for");
        let guard = guard.clone();
        let devtools = Devtools::over(pipes.0, pipes.1, move |devtools, notice| {
            guard.answer(devtools, notice)
        });
        Ok(Self { devtools, starter, log, _profile: profile })
    }

    /// For a Chromium that ended, or said nothing, before its first answer.
    pub fn failure(&self) -> Error {
        let log = std::io::read_to_string(self.log.as_file()).unwrap_or_default();
        let fatal = log.lines().find(|line| line.contains("FATAL"));
        match fatal.or(log.lines().last()) {
            Some(line) => cannot_start(format!("it said {line:?}")),
            None => cannot_start("it gave no answer"),
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        self.devtools.tell(BROWSER, "Browser.close", serde_json::json!({}));
        let asked_at = Instant::now();
        while !self.devtools.is_closed() && asked_at.elapsed() < TIME_TO_CLOSE {
            std::thread::sleep(Duration::from_millis(10));
        }
        // The starter has not been waited for, so its number is still ours.
        self.starter.id().map(signals::kill_group);
    }
}
