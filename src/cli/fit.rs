use super::{Printer, eval::Workers};
use serde::Serialize;
use slidescout_analysis::{
    eval::{Evaluation, Problem, Summary, find_cases},
    fit::{self, Fitter, Measured},
    report,
};
use slidescout_core::{
    config::Config,
    error::{Error, Result},
    evidence::{Values, Weights},
};
use slidescout_io::{files, text};
use slidescout_models::Models;
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

const HEADING: &str =
    "# Written by `slidescout fit`. Each weight multiplies one measurement, to give log odds.";

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders of labelled cases. Each folder counts the same, and so does each game in it
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The config file to write, for --config. It keeps the settings of this command's --config
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Score this folder too, but fit nothing to it; may be repeated
    #[arg(long, value_name = "DIR")]
    test: Vec<PathBuf>,
    /// Forget the present weights, which otherwise hold wherever the cases say little
    #[arg(long)]
    afresh: bool,
    /// Also fit and score with each group of measurements left out
    #[arg(long)]
    ablations: bool,
    #[command(flatten)]
    workers: Workers,
}

#[derive(Serialize)]
struct Scored<'a> {
    folder: String,
    #[serde(flatten)]
    summary: Summary<'a>,
}

pub fn run(arguments: &Arguments, config: &Config, printer: Printer) -> Result<ExitCode> {
    check_out(&arguments.out)?;
    let folders: Vec<&PathBuf> = arguments.folders.iter().chain(&arguments.test).collect();
    let entries = folders.iter().map(|folder| find_cases(folder)).collect::<Result<Vec<_>>>()?;
    let models = Models::required(&config.with_toml("indicator.sam = false")?, 1)?;
    let (threads, bar) = arguments.workers.start(entries.iter().map(Vec::len).sum())?;
    let mut read = Evaluation::default();
    let measure = |entry: &_| fit::measure(entry, &models, config);
    let sets: Vec<Vec<Measured>> = threads
        .install(|| entries.iter().map(|set| read.gather(set, measure, || bar.inc(1))).collect());
    bar.finish_and_clear();
    models.check_none_failed()?;
    if let Some(Problem { case, error }) = read.problems.first() {
        let count = read.problems.len();
        return Err(Error::Input(format!(
            "nothing was fitted, as {count} of the cases cannot be used. The first is {case}: {error}"
        )));
    }
    if let Some((folder, _)) = folders.iter().zip(&sets).find(|(_, set)| set.is_empty()) {
        let folder = folder.display();
        return Err(Error::Input(format!(
            "no case under {folder} has an answer. Set them with `slidescout label`."
        )));
    }
    super::eval::note_left_out(&read);

    let sets: Vec<&[Measured]> = sets.iter().map(Vec::as_slice).collect();
    let prior = if arguments.afresh { Weights(Values::zeros()) } else { config.weights };
    let left_out = if arguments.ablations { fit::groups() } else { Vec::new() };
    let (weights, evaluations) = threads.install(|| {
        let fitter = Fitter::new(&sets[..arguments.folders.len()], prior, config);
        let weights = fitter.weights();
        (weights, fitter.cross_validate(&sets, weights, &left_out))
    });
    let settings = config.with_weights(Config::default().weights).changes();
    let written = format!("{HEADING}\n{settings}\n{}", weights.to_toml());
    files::replace(&arguments.out, written.as_bytes())?;

    let names: Vec<String> = left_out.iter().map(|group| format!("no {group}")).collect();
    let names: Vec<&str> =
        ["before fitting"].into_iter().chain(names.iter().map(String::as_str)).collect();
    let scored = |(folder, evaluation): (&&PathBuf, _)| Scored {
        folder: folder.display().to_string(),
        summary: Summary::of(evaluation, &names),
    };
    let scored: Vec<Scored> = folders.iter().zip(&evaluations).map(scored).collect();
    let block = |Scored { folder, summary }: &Scored| {
        let folder = text::printable(folder);
        format!(
            "{folder}, each game by weights fitted without it\n\n{}",
            report::eval_overview(summary)
        )
    };
    let blocks: Vec<String> = scored.iter().map(block).collect();
    printer.print(&serde_json::json!({"cross_validated": scored}), &blocks.join("\n\n"));
    text::note(format!("wrote {}; give it to --config", arguments.out.display()));
    Ok(ExitCode::SUCCESS)
}

/// Before the long work. A config that someone wrote would lose its comments.
fn check_out(file: &Path) -> Result<()> {
    if file.exists() && !text::read(file)?.starts_with(HEADING) {
        return Err(Error::Input(format!(
            "{} was not written by `slidescout fit`, and would be lost. Give --out another name.",
            file.display()
        )));
    }
    super::eval::check_writable(file)
}
