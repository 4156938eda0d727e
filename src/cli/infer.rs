use super::Printer;
use crate::{Config, Models, error::Result, infer, record::footage, report, text::note};
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Arguments {
    /// A case folder, a folder of screenshots, image files in order, a GIF or a video
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Draw the sightings, the track and the ranked gestures to this PNG or JPEG file
    #[arg(long, value_name = "FILE")]
    draw: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, config: &Config, printer: Printer) -> Result<ExitCode> {
    arguments.draw.iter().try_for_each(|file| report::check_name(file))?;
    let frames = footage::read(&arguments.paths)?;
    if frames.len() == 1 {
        note("a hint is known by its movement, which one frame cannot show. Give 8 to 15 frames.");
    }
    let models = Models::load(config);
    let frames: Vec<_> = frames.into_iter().map(|frame| models.observe(frame, config)).collect();
    let inference = infer(&frames, &models, config);
    let rows: Vec<String> = (inference.gestures.iter().zip(1..))
        .map(|(gesture, rank)| {
            format!("{rank:2}  {:.2}  {:9}  {gesture}", gesture.score, gesture.source)
        })
        .collect();
    printer.print(
        &inference,
        &if rows.is_empty() { "No hint on screen.".into() } else { rows.join("\n") },
    );
    if let Some((file, last)) = arguments.draw.as_ref().zip(frames.last()) {
        report::draw(&inference, Some(&last.seen().frame), file)?;
    }
    Ok(ExitCode::SUCCESS)
}
