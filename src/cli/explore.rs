use super::{
    Printer,
    live::{Live, exit_code, summary},
    target::Connection,
};
use crate::{
    Config, Models,
    device::{Device, PhoneOrBrowser},
    error::{Error, Result},
    fuzzer::{Fuzzer, Pause},
    record::{About, Journal},
    run::{Plan, Sidecar},
    text::note,
};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// Leave tarpits to the fuzzer, and only count them: the control of an experiment
    #[arg(long)]
    no_escape: bool,
    /// The same seed gives the same touches on the same screens
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    live: Live,
}

pub async fn run(arguments: Arguments, config: &Config, printer: Printer) -> Result<ExitCode> {
    let Arguments { no_escape, seed, live } = arguments;
    let config = live.applied_to(config)?;
    let repertoire = live.repertoire()?;
    let arcade = live.target.start_arcade().await?;
    let Connection { mut device, name, _claim, .. } =
        live.target.connect(arcade.as_ref(), live.package.clone(), true, &config).await?;
    // Random touches must not go on into the phone's other apps.
    let _ = device.check_front().await;
    if matches!(&device, PhoneOrBrowser::Phone(phone) if phone.game().is_none()) {
        return Err(Error::Service(format!(
            "no game is in front on {name}. Start the game, or give --package."
        )));
    }
    let models = Models::load(&config);
    let (seed, dry_run) = (Some(seed), live.guards.dry_run);
    let about = About { target: name.clone(), seed, no_escape, dry_run };
    let journal = Journal::open(live.out.as_deref(), live.package.clone(), about, &config)?;
    let stop = live.stop()?;
    note(format!("exploring {name}"));
    let no_other_fuzzer = Fuzzer::new(None, None, Pause::None, &config);
    let plan = Plan { seed, no_escape, dry_run, outlives_monkey: true };
    let sidecar = Sidecar::new(device, no_other_fuzzer, plan, models, &config, journal);
    let mut outcome = sidecar.remembering(repertoire).run(stop).await;
    live.wrap_up(&mut outcome);
    printer.print(&outcome, &summary(&outcome));
    exit_code(outcome)
}
