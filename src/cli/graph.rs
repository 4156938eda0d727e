use super::{Printer, examples};
use slidescout_analysis::{
    graph::{
        self, Activities, Graph,
        score::{Score, score},
        unreached::Coverage,
    },
    report::graph_dot,
};
use slidescout_apk::Apk;
use slidescout_core::error::{Error, Result};
use slidescout_io::text::note;
use std::{collections::HashSet, num::NonZeroUsize, path::PathBuf, process::ExitCode};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Read a run, or a log of Monkey, APE, Fastbot, DroidBot, Humanoid, Stoat, Q-Testing or SceneDroid
    #[command(after_help = examples::GRAPH_READ)]
    Read {
        log: PathBuf,
        /// Print it for Graphviz
        #[arg(long)]
        dot: bool,
    },
    /// Join the activity graphs of several runs, logs, or outputs of `--json`
    #[command(after_help = examples::GRAPH_MERGE)]
    Merge {
        #[arg(required = true, value_name = "LOG")]
        logs: Vec<PathBuf>,
        /// Keep only what at least so many of them have
        #[arg(long, value_name = "K", default_value = "1")]
        agree: NonZeroUsize,
        /// Print it for Graphviz
        #[arg(long)]
        dot: bool,
    },
    /// Give each tool's precision, recall and F1
    #[command(after_help = examples::GRAPH_SCORE)]
    Score {
        /// With the columns app, from and to
        #[arg(long, value_name = "T.csv")]
        truth: PathBuf,
        /// With the columns app, tool, from and to
        #[arg(value_name = "R.csv")]
        reported: PathBuf,
        /// For the last row, count only what at least so many tools report
        #[arg(long, value_name = "K", default_value = "1")]
        agree: NonZeroUsize,
    },
    /// List an APK's activities that no run or log displayed, and the ways into them
    #[command(after_help = examples::GRAPH_UNREACHED)]
    Unreached {
        #[arg(long, value_name = "FILE")]
        apk: PathBuf,
        #[arg(value_name = "LOG")]
        logs: Vec<PathBuf>,
    },
}

fn read_all(logs: &[PathBuf]) -> Result<Vec<Activities>> {
    let read = |log: &PathBuf| {
        let graph = graph::read(log)?;
        if graph.run.is_some() && graph.activities.activities.is_empty() {
            note(format!("{} adds nothing: only a run on a phone has activities.", log.display()));
        }
        Ok(graph.activities)
    };
    logs.iter().map(read).collect()
}

/// Names come from other people's files, and may hold a terminal's control codes.
fn as_text(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| line.replace(char::is_control, " ")).collect::<Vec<_>>().join("\n")
}

fn print(graph: &Graph, as_dot: bool, printer: Printer) {
    let Activities { activities, transitions } = &graph.activities;
    let screens = graph
        .run
        .as_ref()
        .map(|run| format!("; {} screens, {} edges", run.screens.len(), run.edges.len()));
    let heading = format!(
        "{}: {} activities, {} transitions{}",
        graph.format,
        activities.len(),
        transitions.len(),
        screens.unwrap_or_default()
    );
    let joined: HashSet<_> = transitions.iter().flat_map(|edge| [&edge.from, &edge.to]).collect();
    let alone = activities.iter().filter(|name| !joined.contains(name));
    let lines = transitions
        .iter()
        .map(|edge| format!("{} -> {}", edge.from, edge.to))
        .chain(alone.cloned());
    let text = match (printer.json, as_dot) {
        (true, _) => String::new(),
        (_, true) => graph_dot(graph),
        _ => as_text([heading].into_iter().chain(lines)),
    };
    printer.print(graph, text.trim_end());
}

pub fn run(command: Command, printer: Printer) -> Result<ExitCode> {
    match command {
        Command::Read { log, dot } => print(&graph::read(&log)?, dot, printer),
        Command::Merge { logs, agree, .. } if agree.get() > logs.len() => {
            return Err(Error::Input(format!(
                "--agree is {agree}, but only {} were given. Lower it.",
                logs.len()
            )));
        }
        Command::Merge { logs, agree, dot } => print(
            &Graph::new("merged", Activities::agreed(&read_all(&logs)?, agree.get())),
            dot,
            printer,
        ),
        Command::Score { truth, reported, agree } => {
            let scores = score(&truth, &reported, agree.get())?;
            let together =
                if agree.get() == 1 { "all together".into() } else { format!("{agree} or more") };
            let row =
                |(name, Score { reported, correct, precision, recall, f1 }): (&String, &Score)| {
                    format!(
                        "{name:16} {reported:8} {correct:7} {precision:9.3} {recall:6.3} {f1:5.3}"
                    )
                };
            let rows = scores.tools.iter().chain([(&together, &scores.together)]).map(row);
            let heading = format!("{:16} reported correct precision recall    F1", "tool");
            printer.print(&scores, &as_text([heading].into_iter().chain(rows)));
        }
        Command::Unreached { apk, logs } => {
            let apk = Apk::read(&apk)?;
            let found = Coverage::of(&apk, &Activities::agreed(&read_all(&logs)?, 1).activities);
            if found.reached.is_empty() && !logs.is_empty() {
                note(format!(
                    "no activity of {:?} was displayed. Check that these runs are of that app.",
                    found.package
                ));
            }
            let share =
                found.coverage.map_or(String::new(), |share| format!(" ({:.0}%)", 100.0 * share));
            let heading = format!(
                "{}: {} of {} activities were displayed{share}.",
                found.package,
                found.reached.len(),
                found.declared
            );
            let lines = found.ways_in.iter().flat_map(|way| {
                let sentences = way.sentences().into_iter().map(|sentence| format!("  {sentence}"));
                [format!("unreached {}", way.name)].into_iter().chain(sentences)
            });
            printer.print(&found, &as_text([heading].into_iter().chain(lines)));
        }
    }
    Ok(ExitCode::SUCCESS)
}
