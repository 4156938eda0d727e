use super::Printer;
use slidescout_analysis::report;
use slidescout_core::{
    config::Config,
    error::{Error, Result},
    frame::Size,
    inference::first_hint,
};
use slidescout_io::{
    record::{
        case::Case,
        footage::{self, Clip},
    },
    text::note,
};
use slidescout_models::{Models, Observer, infer};
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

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
    let mut clip = Clip::of(&arguments.paths);
    let frames =
        clip.as_mut().map_or_else(|| footage::read(&arguments.paths), Clip::next_stretch)?;
    if let Some(file) = &arguments.draw
        && is_an_input(file, &arguments.paths, frames[0].size)?
    {
        return Err(Error::Input(format!(
            "{} is one of the screenshots. Give --draw another name.",
            file.display()
        )));
    }
    if frames.len() == 1 {
        note("a hint is known by its movement, which one frame cannot show. Give 8 to 15 frames.");
    }
    let models = Models::load(config);
    let mut observer = Observer::new(&models, config);
    let frames = match &mut clip {
        Some(clip) => {
            first_hint(frames, || clip.next_stretch(), |frame| observer.observe(frame), config)?
        }
        None => observer.observe_all(frames),
    };
    let inference = infer(&frames, &models, config);
    let begins_ms = frames.first().and_then(|frame| frame.seen().frame.t_ms);
    if let Some(seconds @ 1..) = clip.and(begins_ms).map(|t_ms| t_ms / 1000) {
        note(format!("the gestures are for the screen from {seconds} s on"));
    }
    let rows: Vec<String> = (inference.gestures.iter().zip(1..))
        .map(|(gesture, rank)| {
            format!("{rank:2}  {:.2}  {:9}  {gesture}", gesture.score, gesture.source)
        })
        .collect();
    printer.print(
        &inference,
        &if rows.is_empty() { "No hint on screen.".into() } else { rows.join("\n") },
    );
    arguments.draw.iter().try_for_each(|file| report::draw(&inference, file))?;
    Ok(ExitCode::SUCCESS)
}

/// An earlier drawing among the screenshots has another size than theirs, and may be replaced.
fn is_an_input(file: &Path, inputs: &[PathBuf], Size { width, height }: Size) -> Result<bool> {
    let size = |file: &Path| {
        image::ImageReader::open(file).ok()?.with_guessed_format().ok()?.into_dimensions().ok()
    };
    let Ok(file) = file.canonicalize() else { return Ok(false) };
    let has_a_twin = |folder: &Path| {
        let others = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        others.filter(|other| *other != file).any(|other| size(&other) == size(&file))
    };
    let holds_it = |input: PathBuf| {
        let is_a_screenshot = || size(&file) == Some((width, height)) || has_a_twin(&input);
        input == file || file.parent() == Some(&input) && is_a_screenshot()
    };
    let case = footage::case_file(inputs).map(|case| Case::read(&case)).transpose()?;
    let listed = case.iter().flat_map(|case| &case.frames).map(|frame| &frame.file);
    Ok(inputs.iter().chain(listed).filter_map(|input| input.canonicalize().ok()).any(holds_it))
}
