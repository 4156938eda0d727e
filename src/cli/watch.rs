use super::{
    Printer,
    live::Live,
    summary::{conclude, exit_code, summary},
    target::Connection,
};
use slidescout_arcade::Arcade;
use slidescout_core::{
    config::Config,
    error::{Error, Result},
};
use slidescout_device::{
    Device,
    fuzzer::{Fuzzer, HostFuzzer, Pause},
};
use slidescout_io::{
    record::{About, Journal},
    text::note,
};
use slidescout_models::Models;
use slidescout_sidecar::{Outcome, Plan, Sidecar};
use std::{ffi::OsString, process::ExitCode};

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// A fuzzer that already runs on this machine
    #[arg(long, conflicts_with = "fuzzer")]
    pub pid: Option<u32>,
    /// What to stop during a tarpit
    #[arg(long, value_enum, default_value_t)]
    pub pause: Pause,
    /// The fuzzer to start, with its arguments
    #[arg(last = true)]
    pub fuzzer: Vec<OsString>,
    #[command(flatten)]
    pub live: Live,
}

pub async fn run(arguments: Arguments, config: &Config, printer: Printer) -> Result<ExitCode> {
    let config = arguments.live.applied_to(config)?;
    let arcade = arguments.live.target.start_arcade().await?;
    let out = arguments.live.out.clone();
    let outcome = watch(arguments, arcade.as_ref(), &config, None, std::future::pending()).await?;
    conclude(&outcome.judgement, (&outcome, &summary(&outcome)), out.as_deref(), printer);
    exit_code(outcome)
}

/// A whole run, on `arcade` or else on the target that the arguments name.
pub async fn watch(
    Arguments { pid, pause, fuzzer, live }: Arguments,
    arcade: Option<&Arcade>,
    config: &Config,
    models: Option<Models>,
    done: impl Future<Output = ()>,
) -> Result<Outcome> {
    let attached = pid.map(HostFuzzer::attach).transpose()?;
    if matches!(pause, Pause::Host | Pause::Both) && attached.is_none() && fuzzer.is_empty() {
        return Err(Error::Input(
            "--pause has no fuzzer on this machine to stop. Give --pid, or a command after --."
                .into(),
        ));
    }
    let (script, checkpoints) = live.guidance.read()?;
    let memory = live.memory()?;
    let Connection { device, link, name, _lock } =
        live.target.connect(arcade, live.package.clone(), true, None, config).await?;
    let models = models.unwrap_or_else(|| Models::load(config));
    let dry_run = live.guards.dry_run;
    let setup = Some(live.target.setup(&device, config).into());
    let about = About { setup, ..live.about(&name, memory.as_ref()) };
    let journal = Journal::open(live.out.as_deref(), live.package.clone(), about, config)?;

    let stop = live.stop(&device.clock())?;
    let mut environment = arcade.map(Arcade::environment).unwrap_or_default();
    environment.extend(link.iter().map(|link| ("ANDROID_SERIAL", link.serial.clone())));
    let started =
        fuzzer.split_first().map(|(program, rest)| HostFuzzer::start(program, rest, &environment));
    let host = match started.transpose() {
        Ok(started) => started.or(attached),
        Err(error) => {
            journal.discard();
            return Err(error);
        }
    };
    note(format!("watching {name}"));
    let fuzzer = Fuzzer::new(host, link, if dry_run { Pause::None } else { pause }, config);
    let plan = Plan { dry_run, outlives_monkey: live.duration.is_some(), ..Plan::default() };
    let stop = async {
        tokio::select! { () = stop => {}, () = done => {} }
    };
    let sidecar = Sidecar::new(device, fuzzer, plan, models, config, journal);
    Ok(sidecar.remembering(memory).guided(script, checkpoints).run(Box::pin(stop)).await)
}
