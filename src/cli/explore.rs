use super::{
    Printer, check, interruption,
    live::Live,
    summary::{conclude, exit_code, summary},
    target::Connection,
};
use serde_json::json;
use slidescout_core::{
    config::Config,
    error::{Error, Result},
    frame::Frame,
    monitor::Cells,
};
use slidescout_device::{
    AnyDevice, Device,
    fuzzer::{Fuzzer, Pause, Strategy},
};
use slidescout_io::{
    record::{About, Journal, PastRun, SceneLists},
    text::note,
};
use slidescout_models::Models;
use slidescout_sidecar::{Plan, Sidecar};
use std::{path::PathBuf, process::ExitCode};
use tokio::sync::oneshot;

#[derive(clap::Args)]
pub struct Arguments {
    /// Leave tarpits to the fuzzer, and only count them: the control of an experiment
    #[arg(long)]
    no_escape: bool,
    /// Touch anywhere, as Monkey does: the control for the built-in fuzzer
    #[arg(long, conflicts_with = "check")]
    random: bool,
    /// For the touches, and for a web game's own randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Tap one widget at a time, wait for its effect, and report what looks wrong
    #[arg(long, conflicts_with = "dry_run")]
    check: bool,
    /// Go through every widget of the screens in these screenshots, or of all screens, and then end
    #[arg(long, value_name = "PICTURE", num_args = 0.., requires = "check")]
    every_widget: Option<Vec<PathBuf>>,
    /// Once nothing new is found, enter the scenes or activities that no touch has led to
    #[arg(long, conflicts_with_all = ["check", "dry_run", "arcade"])]
    reach: bool,
    /// The app's APK, to list and explain its activities by [default: with --reach, the installed one]
    #[arg(long, value_name = "FILE", requires = "package")]
    apk: Option<PathBuf>,
    #[command(flatten)]
    live: Live,
    #[command(flatten)]
    model: check::Model,
}

fn given_screen(file: &PathBuf) -> Result<(String, Cells)> {
    let bytes = std::fs::read(file).map_err(|cause| Error::unreadable(file, cause))?;
    let frame = Frame::decode(&bytes).map_err(|cause| {
        Error::Input(format!("{}: {cause}. Give a screenshot.", file.display()))
    })?;
    Ok((file.display().to_string(), Cells::of(&frame.picture)))
}

pub async fn run(arguments: Arguments, config: &Config, printer: Printer) -> Result<ExitCode> {
    let Arguments { no_escape, random, seed, check, every_widget, reach, apk, live, model } =
        arguments;
    if model.model_url.is_some() && !check {
        return Err(Error::Input("--model-url has no use by itself. Add --check.".into()));
    }
    let strategy = match every_widget {
        Some(files) => {
            Some(Strategy::EveryWidget(files.iter().map(given_screen).collect::<Result<_>>()?))
        }
        None => check.then_some(Strategy::Random),
    };
    let scratch = (check && live.out.is_none()).then(tempfile::tempdir).transpose();
    let scratch = scratch.map_err(|cause| Error::unwritable(&std::env::temp_dir(), cause))?;
    let folder = live.out.as_deref().or(scratch.as_ref().map(tempfile::TempDir::path));
    let mut vision = folder.map_or(Ok(None), |folder| model.prepare(folder))?;
    let config = live.applied_to(config)?;
    let (script, checkpoints) = live.guidance.read()?;
    let memory = live.memory()?;
    let arcade = live.target.start_arcade().await?;
    let Connection { mut device, name, _lock, .. } = live
        .target
        .connect(arcade.as_ref(), live.package.clone(), true, Some(seed), &config)
        .await?;
    // Whatever is in front may be the owner's mail, or their bank.
    let _ = device.check_foreground().await;
    if let AnyDevice::Phone(phone) = &device
        && live.package.is_none()
        && arcade.is_none()
    {
        return Err(Error::Input(match phone.game() {
            Some(app) => format!(
                "no game is named. {app} is in front on {name}; if that is the game, give --package {app}."
            ),
            None => format!("no game is named, and none is in front on {name}. Give --package."),
        }));
    }
    if let AnyDevice::Phone(phone) = &mut device
        && (reach || apk.is_some())
    {
        phone.read_apk(apk.as_deref()).await.map_err(|fault| match apk {
            Some(_) => Error::Input(fault.to_string()),
            None => fault.into(),
        })?;
    }
    let models = Models::load(&config);
    let (seed, dry_run) = (Some(seed), live.guards.dry_run);
    let setup = Some(live.target.setup(&device, &config).into());
    let about = About {
        seed,
        no_escape,
        reach,
        check,
        random,
        setup,
        ..live.about(&name, memory.as_ref())
    };
    let journal = Journal::open(folder, live.package.clone(), about, &config)?;
    let stop = live.stop(&device.clock())?;
    note(format!("exploring {name}"));
    let no_other_fuzzer = Fuzzer::new(None, None, Pause::None, &config);
    let plan = Plan { seed, random, no_escape, dry_run, outlives_monkey: true };
    let sidecar = Sidecar::new(device, no_other_fuzzer, plan, models, &config, journal);
    let sidecar = sidecar.remembering(memory).inspecting(strategy).guided(script, checkpoints);
    let mut outcome = sidecar.reaching(reach, live.duration).run(Box::pin(stop)).await;
    // An unknown engine has no scenes that we know of.
    outcome.scenes = outcome.scenes.or(reach.then(SceneLists::default));
    let Some(folder) = folder.filter(|_| check) else {
        conclude(&outcome.judgement, (&outcome, &summary(&outcome)), live.out.as_deref(), printer);
        return exit_code(outcome);
    };
    // Ctrl-C is caught by now, and a slow model must not make us deaf to it.
    let (interrupted, (reply, answer), owned) =
        (interruption()?, oneshot::channel(), folder.to_owned());
    std::thread::spawn(move || drop(reply.send(check::check(&owned, vision.as_mut()))));
    let checked = tokio::select! {
        Ok(checked) = answer => checked?,
        () = interrupted => check::check(folder, None)?,
    };
    outcome.judgement = checked.judge(&PastRun::read(folder)?);
    let mut data = json!(outcome);
    data["check"] = json!(checked);
    let text = format!("{}\n{}", summary(&outcome), check::summary(&checked));
    conclude(&outcome.judgement, (&data, &text), live.out.as_deref(), printer);
    let code = exit_code(outcome)?;
    check::model_failure(&checked).map_or(Ok(code), Err)
}
