use super::{Printer, duration, interruption, target::Target};
use crate::{
    Config, Models,
    arcade::Arcade,
    device::adb::Phone,
    error::{Error, Result},
    fuzzer::{Fuzzer, HostFuzzer, Pause},
    record::Journal,
    run::{Outcome, Sidecar},
    text::note,
};
use std::{ffi::OsString, path::PathBuf, process::ExitCode, time::Duration};

#[derive(clap::Args, Default)]
pub struct Arguments {
    #[command(flatten)]
    pub target: Target,
    /// End after this long, such as 40s or 1h [default: when the fuzzer ends, or at Ctrl-C]
    #[arg(long, value_parser = duration)]
    pub duration: Option<Duration>,
    /// Write events.jsonl, and each tarpit as a case, to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The game: act only while it is in front, and count only its crashes
    #[arg(long)]
    pub package: Option<String>,
    /// A fuzzer that already runs on this machine
    #[arg(long, conflicts_with = "fuzzer")]
    pub pid: Option<u32>,
    /// What to stop during a tarpit
    #[arg(long, value_enum, default_value_t)]
    pub pause: Pause,
    /// How screenshots cross the link [default: auto, the fastest as timed]
    #[arg(long, value_parser = ["auto", "raw", "gzip", "png"], value_name = "AS")]
    pub capture: Option<String>,
    /// Take at most this many screenshots a second [default: 10]
    #[arg(long, value_name = "N")]
    pub max_fps: Option<f64>,
    /// The fuzzer to start, with its arguments
    #[arg(last = true)]
    pub fuzzer: Vec<OsString>,
}

pub async fn run(arguments: Arguments, config: &Config, printer: Printer) -> Result<ExitCode> {
    let config = (config.clone())
        .with_flag("--capture", ("device", "capture"), arguments.capture.clone())?
        .with_flag("--max-fps", ("device", "max_fps"), arguments.max_fps)?;
    let arcade = arguments.target.start_arcade().await?;
    let outcome = watch(arguments, arcade.as_ref(), &config, None, std::future::pending()).await?;
    printer.print(&outcome, &summary(&outcome));
    exit_code(outcome)
}

/// A whole run, on `arcade` or else on the adb server that the environment names.
pub async fn watch(
    arguments: Arguments,
    arcade: Option<&Arcade>,
    config: &Config,
    models: Option<Models>,
    done: impl Future<Output = ()>,
) -> Result<Outcome> {
    let attached = arguments.pid.map(HostFuzzer::attach).transpose()?;
    if matches!(arguments.pause, Pause::Host | Pause::Both)
        && attached.is_none()
        && arguments.fuzzer.is_empty()
    {
        return Err(Error::Input(
            "--pause has no fuzzer on this machine to stop. Give --pid, or a command after --."
                .into(),
        ));
    }
    let link = arguments.target.link(arcade, config).await?;
    let phone =
        Phone::connect(link.clone(), arguments.package.clone(), config.device.capture).await?;
    let models = models.unwrap_or_else(|| Models::load(config));
    let journal = Journal::open(arguments.out.as_deref(), arguments.package)?;

    let interrupted = interruption()?;
    let mut environment = arcade.map(Arcade::environment).unwrap_or_default();
    environment.push(("ANDROID_SERIAL", link.serial.clone()));
    let started = arguments
        .fuzzer
        .split_first()
        .map(|(program, rest)| HostFuzzer::start(program, rest, &environment));
    let host = match started.transpose() {
        Ok(started) => started.or(attached),
        Err(error) => {
            journal.discard();
            return Err(error);
        }
    };
    note(format!("watching {}", link.serial));
    let fuzzer =
        Fuzzer::new(host, link, arguments.pause, Duration::from_millis(config.device.lease_ms));
    let time_is_up = tokio::time::sleep(arguments.duration.unwrap_or(Duration::MAX));
    let stop = async {
        tokio::select! { () = interrupted => {}, () = time_is_up => {}, () = done => {} }
    };
    Ok(Sidecar::new(phone, fuzzer, models, config, journal).run(stop).await)
}

pub fn summary(outcome: &Outcome) -> String {
    let counts = &outcome.counts;
    let models = if outcome.models.is_empty() { "none".into() } else { outcome.models.join(", ") };
    format!(
        "states {}, tarpits {}, escaped {}, gestures {}, crashes {}; models run: {models}",
        counts.states, counts.tarpits, counts.escaped, counts.gestures, counts.crashes
    )
}

pub fn exit_code(outcome: Outcome) -> Result<ExitCode> {
    let failed = outcome.fuzzer_status.filter(|status| !status.success());
    failed.inspect(|status| note(format!("the fuzzer ended with {status}")));
    match outcome.failure {
        Some(error) => Err(error),
        None => Ok(u8::from(failed.is_some() || outcome.counts.crashes > 0).into()),
    }
}
