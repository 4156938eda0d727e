use super::Printer;
use indicatif::{ProgressBar, ProgressStyle};
use slidescout_analysis::{
    eval::{Evaluation, Evaluator, Gate, Method, Predictions, Subject, Summary, find_cases},
    report,
};
use slidescout_core::{
    config::Config,
    error::{Error, Result},
};
use slidescout_io::{files, text::note};
use slidescout_models::Models;
use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

/// Each takes over 200 MB.
const MAX_SAM_COPIES: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    /// Every case.json under this folder is scored
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write a self-contained page with every case, failures first
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Exit with 1 if a swipe figure is lower, as in R@1=0.6; may be repeated
    #[arg(long, value_name = "MEASURE=SHARE")]
    min: Vec<Gate>,
    /// Exit with 1 if more than this share of the screens with no hint get a gesture
    #[arg(long, value_name = "SHARE", value_parser = share)]
    max_false_alarms: Option<f64>,
    /// Also score the method with each part left out, the paper's preset, and a sweep of T_traj
    #[arg(long, conflicts_with = "predictions")]
    ablations: bool,
    /// Score another tool's gestures from this JSON file instead of ours
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    workers: Workers,
}

#[derive(clap::Args)]
pub struct Workers {
    /// How many cases to work on at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
}

impl Workers {
    pub fn start(&self, cases: usize) -> Result<(rayon::ThreadPool, ProgressBar)> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.unwrap_or(0).into());
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} cases, {eta} left");
        let bar = ProgressBar::new(cases as u64).with_style(style.expect("a fixed template"));
        Ok((threads.build().map_err(super::out_of_resources)?, bar))
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("give a share from 0 to 1, as in 0.05")
}

/// It leaves no trace.
pub fn check_writable(file: &Path) -> Result<()> {
    let opened = match file.exists() {
        true => fs::File::options().append(true).open(file),
        false => tempfile::tempfile_in(file.with_file_name(".")),
    };
    opened.map(drop).map_err(|cause| Error::unwritable(file, cause))
}

pub fn note_left_out(evaluation: &Evaluation) {
    for problem in &evaluation.problems {
        note(format!("{} was not scored: {}", problem.case, problem.error));
    }
    if let Some(first) = evaluation.unlabelled.first() {
        let count = evaluation.unlabelled.len();
        note(format!(
            "left out {count} with no answer, such as {first}; `slidescout label` sets one"
        ));
    }
}

pub fn run(arguments: &Arguments, config: &Config, printer: Printer) -> Result<ExitCode> {
    let entries = find_cases(&arguments.folder)?;
    let read = |file: &PathBuf| Predictions::read(file, &entries);
    let predictions = arguments.predictions.as_ref().map(read).transpose()?;
    if let Some(file) = &arguments.html {
        if !file
            .extension()
            .is_some_and(|end| ["html", "htm"].iter().any(|ours| end.eq_ignore_ascii_case(ours)))
        {
            return Err(Error::Input(format!(
                "cannot write a page to {}. End the name in .html.",
                file.display()
            )));
        }
        check_writable(file)?;
    }
    let others = if arguments.ablations { Method::ablations(config) } else { Vec::new() };
    let models;
    let subject = match &predictions {
        Some(predictions) => Subject::Predicted(predictions),
        None => {
            let mut needs = config.clone();
            needs.indicator.sam |= others.iter().any(Method::uses_sam);
            models = Models::required(&needs, MAX_SAM_COPIES)?;
            Subject::Ours(&models, &others)
        }
    };
    let evaluator = Evaluator { subject, config, keeps_frames: arguments.html.is_some() };

    let (threads, bar) = arguments.workers.start(entries.len())?;
    let evaluation = threads.install(|| evaluator.run(&entries, || bar.inc(1)));
    bar.finish_and_clear();
    if let Subject::Ours(models, _) = evaluator.subject {
        models.check_none_failed()?;
    }

    let names: Vec<&str> = others.iter().map(|method| method.name.as_str()).collect();
    let summary = Summary::of(&evaluation, &names);
    note_left_out(&evaluation);
    printer.print(&summary, &report::eval_text(&summary));
    if let Some(file) = &arguments.html {
        let title = arguments.folder.canonicalize().unwrap_or_default();
        let title = title.file_name().unwrap_or_default().to_string_lossy();
        let page = report::eval_page(&title, &summary, &evaluation.verdicts);
        files::replace(file, page.as_bytes())?;
    }
    let too_low = arguments.min.iter().filter_map(|gate| gate.unmet(&summary.swipes));
    let too_many = arguments.max_false_alarms.and_then(|most| summary.no_hint.unmet(most));
    let unmet: Vec<_> = too_low.chain(too_many).collect();
    unmet.iter().for_each(note);
    let has_bad_input = !summary.errors.is_empty() || evaluation.verdicts.is_empty();
    Ok(if has_bad_input { 2 } else { u8::from(!unmet.is_empty()) }.into())
}
