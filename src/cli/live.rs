//! What `watch`, `explore` and `demo` share: their flags, and how a run ends.

use super::{duration, interruption, report, target::Target};
use crate::{Config, error::Result, run::Outcome, text::note};
use std::{path::PathBuf, process::ExitCode, time::Duration};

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
    #[command(flatten)]
    pub target: Target,
}

impl Live {
    pub fn applied_to(&self, config: &Config) -> Result<Config> {
        (config.clone())
            .with_flag("--capture", ("device", "capture"), self.capture.clone())?
            .with_flag("--max-fps", ("device", "max_fps"), self.max_fps)
    }

    /// Ends when the time is up, or at a signal. Both count from this call.
    pub fn stop(&self) -> Result<impl Future<Output = ()> + use<>> {
        let interrupted = interruption()?;
        let time_is_up = tokio::time::sleep(self.duration.unwrap_or(Duration::MAX));
        Ok(async {
            tokio::select! { () = interrupted => {}, () = time_is_up => {} }
        })
    }

    pub fn write_report(&self) {
        match self.out.as_deref().map(report::write) {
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
    format!(
        "pages {}, states {}, tarpits {}, escaped {}, gestures {}, crashes {}, JS errors {}\n\
         stuck for {stuck} of {of} s; models run: {models}",
        counts.pages,
        counts.states,
        counts.tarpits,
        counts.escaped,
        counts.gestures,
        counts.crashes,
        counts.js_errors
    )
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
