use super::{
    Printer,
    live::{Live, exit_code, summary},
    target::Connection,
};
use crate::{
    Config, Models,
    device::PhoneOrBrowser,
    error::{Error, Result},
    fuzzer::{Fuzzer, Pause},
    record::{About, Journal},
    run::Sidecar,
    text::note,
};
use std::{process::ExitCode, time::Duration};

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
    let arcade = live.target.start_arcade().await?;
    let Connection { mut device, name, .. } =
        live.target.connect(arcade.as_ref(), live.package.clone(), &config).await?;
    // Random touches must not go on into the phone's other apps.
    if let PhoneOrBrowser::Phone(phone) = &mut device
        && !phone.keep_to_one_game().await
    {
        return Err(Error::Service(format!(
            "no app is in front on {name}. Start the game, or give --package."
        )));
    }
    let models = Models::load(&config);
    let about = About { target: name.clone(), seed: Some(seed), no_escape };
    let journal = Journal::open(live.out.as_deref(), live.package.clone(), about)?;
    let stop = live.stop()?;
    note(format!("exploring {name}"));
    let no_other_fuzzer = Fuzzer::new(None, None, Pause::None, Duration::ZERO);
    let sidecar = Sidecar::new(device, no_other_fuzzer, models, &config, journal);
    let outcome = sidecar.exploring(seed, no_escape).run(stop).await;
    live.write_report();
    printer.print(&outcome, &summary(&outcome));
    exit_code(outcome)
}
