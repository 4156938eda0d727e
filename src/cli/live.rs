//! What `watch`, `explore` and `demo` share: their flags, and how a run ends.

use super::{duration, interruption, target::Target};
use slidescout_analysis::report::write_run;
use slidescout_core::{
    config::{Area, Config},
    error::{Error, Result},
};
use slidescout_device::Clock;
use slidescout_io::{
    record::{
        Cause,
        memory::{Memory, MemoryFolder},
    },
    text::note,
};
use slidescout_sidecar::Outcome;
use std::{path::PathBuf, process::ExitCode, time::Duration};

const MOST_CAUSES_PRINTED: usize = 20;
const MOST_CALLS_PRINTED: usize = 5;

#[derive(clap::Args, Default)]
pub struct Live {
    /// End after this long, such as 40s or 1h [default: at Ctrl-C, or when the fuzzer ends]
    #[arg(long, value_parser = duration)]
    pub duration: Option<Duration>,
    /// Write report.html, events.jsonl and each tarpit as a case to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The game on the phone: act only while it is in front, and count only its crashes
    #[arg(long, conflicts_with = "url")]
    pub package: Option<String>,
    /// How screenshots cross the link to the phone [default: auto, the fastest as timed]
    #[arg(long, value_parser = ["auto", "raw", "gzip", "png"], value_name = "AS")]
    pub capture: Option<String>,
    /// Take at most this many screenshots a second [default: 10]
    #[arg(long, value_name = "N")]
    pub max_fps: Option<f64>,
    /// Keep the gestures that worked in this folder, and pass those tutorials at first sight
    #[arg(long, value_name = "DIR")]
    pub memory: Option<PathBuf>,
    /// The most that the --out folder may hold, in millions of bytes [default: 500]
    #[arg(long, value_name = "MB")]
    pub max_out_mb: Option<f64>,
    #[command(flatten)]
    pub guards: Guards,
    #[command(flatten)]
    pub target: Target,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "What is left alone")]
pub struct Guards {
    /// Touch and pause nothing, and only say what would be done
    #[arg(long)]
    pub dry_run: bool,
    /// Never touch this box, in pixels or shares, such as 0,90%,100%,100%. May be repeated
    #[arg(long, value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = area)]
    keep_out: Vec<String>,
    /// Touch nothing in an activity with this in its name, as in adverts and billing. May be repeated
    #[arg(long, value_name = "NAME")]
    leave_alone: Vec<String>,
    /// Obey only hands that drag, and none that tap
    #[arg(long)]
    no_taps: bool,
    /// Never keep the fuzzer waiting for longer than this at a time [default: 40s]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    max_pause: Option<Duration>,
}

fn area(text: &str) -> Result<String, String> {
    text.parse::<Area>().map(|_| text.into())
}

impl Guards {
    fn applied_to(&self, config: Config) -> Result<Config> {
        let pause_ms = self.max_pause.map(|pause| pause.as_millis().min(u32::MAX.into()) as u32);
        // A short pause must leave time for a stroke.
        let observe_ms =
            pause_ms.map(|pause_ms| (config.session.min_observe_ms as u32).min(pause_ms / 2));
        config
            .with_flag("--max-pause", ("session", "min_observe_ms"), observe_ms)?
            .with_flag("--max-pause", ("session", "max_pause_ms"), pause_ms)?
            .with_flag("--no-taps", ("gesture", "taps"), self.no_taps.then_some(false))?
            .with_more("--keep-out", ("guard", "keep_out"), &self.keep_out)?
            .with_more("--leave-alone", ("guard", "also_leave_alone"), &self.leave_alone)
    }
}

impl Live {
    pub fn applied_to(&self, config: &Config) -> Result<Config> {
        (self.guards.applied_to(config.clone())?)
            .with_flag("--max-out-mb", ("record", "max_mb"), self.max_out_mb)?
            .with_flag("--capture", ("device", "capture"), self.capture.clone())?
            .with_flag("--max-fps", ("device", "max_fps"), self.max_fps)
    }

    /// Ends when the time is up, or at a signal. Both count from this call.
    pub fn stop(&self, clock: &Clock) -> Result<impl Future<Output = ()> + use<>> {
        let interrupted = interruption()?;
        let time_is_up = clock.after(self.duration.unwrap_or(Duration::MAX));
        Ok(async {
            tokio::select! { () = interrupted => {}, () = time_is_up => {} }
        })
    }

    pub fn memory(&self) -> Result<Option<Memory>> {
        let Some(folder) = &self.memory else { return Ok(None) };
        let game = self.target.game_name().or(self.package.clone());
        let game = game
            .ok_or_else(|| Error::Input("--memory must know the game. Give --package.".into()))?;
        MemoryFolder::open(folder)?.memory_of(&game).map(Some)
    }

    pub fn write_page(&self) {
        match self.out.as_deref().map(write_run) {
            Some(Ok((file, _))) => note(format!("the run's page is {}", file.display())),
            Some(Err(error)) => note(format!("the run's page was not made: {error}")),
            None => {}
        }
    }
}

pub fn summary(outcome: &Outcome) -> String {
    let counts = &outcome.counts;
    let models = if outcome.models.is_empty() { "none".into() } else { outcome.models.join(", ") };
    let [stuck, of] = [counts.stuck_ms, counts.duration_ms].map(|ms| ms / 1000);
    let figures = format!(
        "pages {}, states {}, tarpits {}, escaped {}, gestures {}, crashes {}, JS errors {}\n\
         unsure {}, failed {}, moves {}\n\
         stuck for {stuck} of {of} s; models run: {models}",
        counts.pages,
        counts.states,
        counts.tarpits,
        counts.escaped,
        counts.gestures,
        counts.crashes,
        counts.js_errors,
        counts.unsure,
        counts.failed,
        counts.moves
    );
    let coverage = counts.coverage.map(|coverage| format!("\n{coverage}"));
    let requests = outcome.failed_requests.first().map(|first| {
        format!("\nfailed requests: {}, the first with {first}", outcome.failed_requests.len())
    });
    let unstepped = outcome.unstepped.iter().map(|what| format!("\nnot stepped: {what}"));
    let lines = [figures].into_iter().chain(coverage).chain(requests).chain(unstepped);
    lines.chain(cause_lines(&outcome.causes.all)).collect()
}

/// Each begins with a line break.
pub fn cause_lines(causes: &[Cause]) -> impl Iterator<Item = String> {
    causes.iter().take(MOST_CAUSES_PRINTED).flat_map(|cause| {
        let Cause { kind, message, source, stack, count, after_escape } = cause;
        let calls =
            stack.lines().take(MOST_CALLS_PRINTED).map(|call| format!("\n    {}", call.trim()));
        [format!("\n{count} x {kind} {message:?} at {source:?}, {after_escape} after an escape")]
            .into_iter()
            .chain(calls)
    })
}

pub fn exit_code(outcome: Outcome) -> Result<ExitCode> {
    let failed = outcome.fuzzer_status.filter(|status| !status.success());
    failed.inspect(|status| note(format!("the fuzzer ended with {status}")));
    let errors = outcome.counts.crashes + outcome.counts.js_errors;
    match outcome.failure {
        Some(error) => Err(error),
        None => Ok(u8::from(failed.is_some() || errors > 0).into()),
    }
}
