use super::{Printer, report::folder_of};
use serde_json::{Map, Value, json};
use slidescout_core::{
    config::Stroke,
    error::{Error, Result},
    frame::{Frame, Size},
    monitor::Cells,
    session::Lesson,
};
use slidescout_io::{
    files,
    record::{
        Event, PastRun,
        answer::{Answer, Place},
        case::{self, Case},
        file_name, footage,
        memory::MemoryFolder,
    },
};
use slidescout_service::farm::nats::{Access, Broker, memory};
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

/// Of the screen's shorter side, around each point of the stroke.
const MARGIN: f64 = 0.08;

#[derive(clap::Args)]
#[command(mut_arg("nats", |nats| nats.required(false)))]
pub struct Arguments {
    /// The --out folder of a run, or one in a batch's runs
    #[arg(value_name = "RUN")]
    folder: PathBuf,
    /// Its number on the run's page [default: the last that was not passed]
    #[arg(long, value_name = "N")]
    tarpit: Option<usize>,
    /// The points that the finger passes, in pixels or shares of the screen; one for a tap
    #[arg(long, value_name = "X,Y X,Y")]
    stroke: Stroke,
    /// The --memory folder of the runs that are to pass it [default: the memory on --nats]
    #[arg(long, value_name = "DIR")]
    memory: Option<PathBuf>,
    /// Also keep the tarpit in this folder, as a case with that stroke for its answer
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
    /// The game's whole address or its package, where the run does not hold that
    #[arg(long)]
    game: Option<String>,
    #[command(flatten)]
    access: Option<Access>,
}

impl Arguments {
    fn refusal(&self, why: &str) -> Error {
        Error::Input(format!("{} {why}.", self.folder.display()))
    }

    /// Its number, and its case's folder.
    fn tarpit(&self, run: &PastRun) -> Result<(usize, PathBuf)> {
        let wanted = run.tarpits().zip(1..).filter(|(lines, number)| match self.tarpit {
            Some(wanted) => wanted == *number,
            None => !lines.iter().any(|line| matches!(line.event, Event::Escaped { .. })),
        });
        let found = wanted.filter_map(|(lines, number)| Some((number, run.case_of(lines)?))).last();
        let which =
            self.tarpit.map_or("a tarpit that was not passed".into(), |n| format!("tarpit {n}"));
        found.ok_or_else(|| {
            self.refusal(&format!("has no frames of {which}. Choose one on its page"))
        })
    }

    fn game(&self, run: &PastRun) -> Result<String> {
        // A server keeps lessons under the whole address, of which a run drops the user too.
        let is_whole = |game: &String| {
            !game.contains("=***") && (self.memory.is_some() || !game.contains("://"))
        };
        (self.game.clone().or(run.about.game.clone().filter(is_whole))).ok_or_else(|| {
            self.refusal(
                "does not hold its game's whole name. Give its address or package as --game",
            )
        })
    }
}

/// Earlier teaching is corrected, and any other answer stays.
fn label(file: &Path, path: &[Place], size: Size, game: &str) -> Result<()> {
    let margin = MARGIN * f64::from(size.shorter_side());
    let around =
        |at: &Place| [at.x - margin, at.y - margin, at.x + margin, at.y + margin].map(f64::round);
    let mut answer = json!(match path {
        [start, via @ .., end] => Answer {
            start: Some(around(start)),
            via: (!via.is_empty()).then(|| via.iter().map(around).collect()),
            end: Some(around(end)),
            ..Answer::default()
        },
        tap => Answer { tap: tap.first().map(around), ..Answer::default() },
    });
    answer["taught"] = true.into();
    let mut case: Map<String, Value> = case::parse(file)?;
    let known = case.get("answers").and_then(Value::as_array).into_iter().flatten();
    let answers = known.filter(|known| known["taught"] != true).cloned().chain([answer]).collect();
    case.insert("answers".into(), answers);
    case.entry("game").or_insert(game.into());
    files::replace_json(file, &case)
}

pub async fn run(arguments: Arguments, printer: Printer) -> Result<ExitCode> {
    let run = PastRun::read(&folder_of(&arguments.folder))?;
    let ((number, folder), game) = (arguments.tarpit(&run)?, arguments.game(&run)?);
    let frames = footage::of_case(&Case::read(&folder.join(case::FILE_NAME))?)?;
    // The case's frames are smaller than the screen.
    let (size, mut pictures) =
        (frames[0].size, run.tarpits().nth(number - 1).into_iter().flatten());
    let screen = pictures
        .find_map(|line| line.picture.as_ref().filter(|picture| !picture.screen.contains(&0)));
    let screen = screen.map_or(size, |picture| Size::new(picture.screen[0], picture.screen[1]));
    let gesture = (arguments.stroke.gesture(screen, "taught"))
        .map_err(|why| Error::Input(format!("{why}. Correct --stroke.")))?;
    let screens: Vec<_> = frames.iter().map(|Frame { picture, .. }| Cells::of(picture)).collect();
    let lesson =
        Cells::steady(screens.iter()).and_then(|before| Lesson::taught(&gesture, screen, before));
    let lesson = lesson.ok_or_else(|| {
        arguments
            .refusal("shows a screen that mostly moves. Know it by an `area` in a script instead")
    })?;
    let mut text = match (&arguments.memory, &arguments.access) {
        (Some(folder), _) => {
            MemoryFolder::open(folder)?.add(&game, vec![lesson])?;
            format!("Runs with --memory {} now know that stroke.", folder.display())
        }
        (_, Some(access))
            if memory::add(&Broker::open(access).await?, &game, vec![lesson]).await =>
        {
            "Batches that are submitted with --memory now know that stroke.".into()
        }
        (_, Some(_)) => {
            return Err(Error::Service("the server did not store it. Try again.".into()));
        }
        _ => {
            return Err(Error::Input(
                "the lesson has nowhere to go. Give --memory or --nats.".into(),
            ));
        }
    };
    let (name, mut kept) = (run.about.game.as_ref().unwrap_or(&run.about.target), None);
    if let Some(cases) = &arguments.cases {
        let copy = case::copy(&folder, &cases.join(format!("{}-{number}", file_name(name, name))))?;
        let scale = size.extent().component_div(&screen.extent());
        let path: Vec<Place> =
            gesture.path().iter().map(|at| at.component_mul(&scale).cast()).collect();
        label(&copy.join(case::FILE_NAME), &path, size, name)?;
        text += &format!("\nThe labelled case is {}", kept.insert(copy.display().to_string()));
    }
    printer.print(&json!({"tarpit": number, "gesture": gesture, "case": kept}), &text);
    Ok(ExitCode::SUCCESS)
}
