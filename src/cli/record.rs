use super::{
    Printer, duration, interruption,
    target::{Connection, Target},
};
use serde_json::json;
use slidescout_core::{
    config::Config,
    error::{Error, Result},
    inference::MAX_FRAMES,
};
use slidescout_device::Device;
use slidescout_io::{record::case::Writer, text::note};
use std::{path::PathBuf, pin::pin, process::ExitCode, time::Duration};

#[derive(clap::Args)]
pub struct Arguments {
    /// A new folder for the case
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// How many screenshots to take
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u8).range(2..=MAX_FRAMES as i64))]
    frames: u8,
    /// The mean time between them
    #[arg(long, default_value = "500ms", value_parser = duration)]
    interval: Duration,
    /// The game's name; `eval` groups cases by it
    #[arg(long)]
    game: Option<String>,
    #[command(flatten)]
    target: Target,
}

pub async fn run(arguments: Arguments, config: &Config, printer: Printer) -> Result<ExitCode> {
    let folder = &arguments.folder;
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::Input(format!("{} is not empty. Give a new folder.", folder.display())));
    }
    let arcade = arguments.target.start_arcade().await?;
    let Connection { mut device, name, .. } =
        arguments.target.connect(arcade.as_ref(), None, false, None, config).await?;
    let mut case = Writer::new(folder, [("game", json!(arguments.game))]);
    let mut interrupted = pin!(interruption()?);
    note(format!("recording {name}; do not touch it"));

    let clock = device.clock();
    let (started, mut taken) = (clock.now(), 0);
    while taken < arguments.frames {
        let taken_at = clock.now();
        case.add(&device.screenshot().await?, Some((taken_at - started).as_millis() as u64))?;
        taken += 1;
        // Even gaps could keep step with the hint's loop, and see only a few moments of it.
        let uneven = 0.6 + 0.8 * (f32::from(taken) * 0.618).fract();
        let wait = arguments.interval.min(Duration::from_secs(3600)).mul_f32(uneven);
        tokio::select! {
            () = &mut interrupted => break,
            waited = device.wait_until(taken_at + wait), if taken < arguments.frames => waited?,
            () = std::future::ready(()), if taken == arguments.frames => {}
        }
    }
    let name = folder.display();
    printer.print(
        &json!({"case": name.to_string(), "frames": taken}),
        &format!("Saved {taken} frames in {name}. Set its answer with `slidescout label`."),
    );
    Ok(ExitCode::SUCCESS)
}
