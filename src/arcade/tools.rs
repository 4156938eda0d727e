//! Android's shell tools, as far as the built-in phone has them.

use super::{
    display::Packing,
    fair::ROOMS,
    mishaps::{Cover, Mishap},
    output::Output,
    phone::{MONKEY_PID, Monkey, PACKAGE, Phone},
};
use crate::fuzzer::monkey;
use clap::ValueEnum;
use std::time::Duration;
use tokio::time::sleep;

const DUMPSYS_TAKES: Duration = Duration::from_millis(20);

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f32(text.parse().ok()?).ok()
}

impl Phone {
    /// Runs one command, and gives its exit code.
    pub async fn tool(&self, words: &[String], output: &Output) -> u8 {
        let main = format!("{PACKAGE}/.Main");
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] | ["trap" | "export" | "true", ..] => 0,
            ["echo", ref words @ ..] => output.say(words.join(" ")),
            ["sleep", time] if let Some(time) = seconds(time) => {
                sleep(time).await;
                0
            }
            ["screencap"] => self.screencap(Packing::Raw, output).await,
            ["screencap", "|", "gzip", "-1"] => self.screencap(Packing::Gzip, output).await,
            ["screencap", "-p"] => self.screencap(Packing::Png, output).await,
            ["input", "touchscreen", ref rest @ ..] | ["input", ref rest @ ..] => {
                self.input(rest, output).await
            }
            ["getprop", "ro.build.version.sdk"] => output.say(self.quirks.api),
            ["getprop", "ro.product.model"] => output.say("Arcade"),
            ["getprop", ..] => output.say(""),
            ["settings", "get", _, "navigation_mode"] if self.quirks.api >= 29 => {
                output.say(2 * u8::from(self.quirks.gesture_navigation))
            }
            ["settings", "get", ..] => output.say("null"),
            ["wm", what @ ("size" | "density")] => {
                self.reach_window_manager().await;
                self.wm(what, output)
            }
            ["dumpsys", "window", ref section @ ..] => self.dump_window(section, output).await,
            ["dumpsys", "arcade"] => output.say(serde_json::json!(self.status())),
            ["cmd", "package", "resolve-activity", .., PACKAGE] => output.say(main),
            ["cmd", "package", "install", ..] => {
                self.state().truth.installs += 1;
                output.say("Success")
            }
            ["pm", "path", PACKAGE] => output.say("package:/data/app/arcade/base.apk"),
            ["pm", "path", _] => 1,
            ["am", "start", "-n", activity] => {
                let cover =
                    (activity != main).then(|| (Cover::Activity(activity.into()), u64::MAX));
                self.state().show(cover, self.now_ms());
                0
            }
            ["am", "force-stop", PACKAGE] | ["pm", "clear", PACKAGE] => {
                let mut state = self.state();
                state.restart_game();
                state.game.page *= usize::from(words[0] == "am");
                state.show(Some((Cover::launcher(), u64::MAX)), self.now_ms());
                if words[0] == "pm" { output.say("Success") } else { 0 }
            }
            ["am", "crash", process] => {
                let pid = self.state().game_pid;
                self.log_java_crash(process, pid);
                0
            }
            ["mishap", name, ref time @ ..]
                if let (Ok(mishap), Some(time)) =
                    (Mishap::from_str(name, true), seconds(time.first().unwrap_or(&"5"))) =>
            {
                self.suffer(mishap, time.as_millis() as u64);
                0
            }
            ["pidof", name] => self
                .processes()
                .find(|(_, known)| *known == name)
                .map_or(1, |(pid, _)| output.say(pid)),
            ["ps", ..] => self
                .processes()
                .map(|(pid, name)| output.say(format!("shell {pid} 1 0 0 0 0 S {name}")))
                .sum(),
            ["kill", ref words @ ..] => self.kill(words, output),
            ["logcat", ..] if self.quirks.no_logcat => {
                output.fail("logcat: Unable to open log device", 1)
            }
            ["logcat", ref options @ ..] => self.logcat(options, output).await,
            [name, ..] => output
                .fail(format!("sh: {name}: the built-in phone has no such command or option"), 127),
        }
    }

    fn processes(&self) -> impl Iterator<Item = (u32, &'static str)> {
        let state = self.state();
        [(state.game_pid, PACKAGE)]
            .into_iter()
            .chain((state.monkey != Monkey::Absent).then_some((MONKEY_PID, monkey::PROCESS)))
    }

    async fn reach_window_manager(&self) {
        let is_risky = matches!(self.state().monkey, Monkey::Stopped(_));
        self.state().truth.risky_calls += u32::from(is_risky);
        self.until(|state, _| state.waiting.is_none()).await;
    }

    async fn dump_window(&self, section: &[&str], output: &Output) -> u8 {
        self.reach_window_manager().await;
        sleep(DUMPSYS_TAKES + Duration::from_millis(self.quirks.dumpsys_ms.into())).await;
        if section != [if self.quirks.api >= 29 { "displays" } else { "windows" }]
            && !section.is_empty()
        {
            return 0;
        }
        let state = self.state();
        let title = match state.cover(self.now_ms()) {
            Some(Cover::Window(title) | Cover::Activity(title)) => title.clone(),
            None => {
                format!("{PACKAGE}/.{}", state.game.room().map_or("Main", |room| ROOMS[room].name))
            }
        };
        output.say(format!("  mCurrentFocus=Window{{1 u0 {title}}}"))
    }

    fn kill(&self, words: &[&str], output: &Output) -> u8 {
        let (now, mut state) = (self.now_ms(), self.state());
        match (words.first(), words.last().and_then(|pid| pid.parse().ok())) {
            (_, None) => return output.fail("usage: kill [-signal] pid ...", 1),
            (_, Some(MONKEY_PID)) if state.monkey == Monkey::Absent => {
                state.truth.stray_signals += 1
            }
            (Some(&"-STOP"), Some(MONKEY_PID)) => state.set_monkey(Monkey::Stopped(now), now),
            (Some(&"-CONT"), Some(MONKEY_PID)) => state.set_monkey(Monkey::Running, now),
            (_, Some(pid)) => match state.jobs.remove(&pid) {
                Some(job) => job.abort(),
                None => return output.fail(format!("kill: {pid}: No such process"), 1),
            },
        }
        0
    }

    async fn logcat(&self, options: &[&str], output: &Output) -> u8 {
        if options.contains(&"-c") {
            self.state().log.clear();
            return 0;
        }
        let (mut new_lines, so_far) = {
            let state = self.state();
            (self.new_log.subscribe(), state.log.iter().map(String::as_str).collect::<String>())
        };
        match so_far.lines().last() {
            Some(line) if options.contains(&"-T") => _ = output.say(line),
            _ => _ = output.write(1, so_far.into()),
        }
        while !options.contains(&"-d") {
            tokio::select! {
                Ok(lines) = new_lines.recv() => { output.write(1, lines.into()); }
                () = output.closed() => break,
            }
        }
        0
    }
}
