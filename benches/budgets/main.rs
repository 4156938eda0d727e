//! Prints each stage's cost, then each budget beside its comparison. See `docs/performance.md`.

#[path = "../common/mod.rs"]
mod common;
mod live;
mod offline;
mod soak;
mod table;

use clap::Parser;
use std::{path::PathBuf, process::ExitCode};
use table::{Table, median_ms};

/// Exits with 1 if a budget is missed.
#[derive(Parser)]
struct Arguments {
    /// Time every case under this folder [default: the synthetic cases in the repository]
    cases: Option<PathBuf>,
    /// A Python with opencv-python-headless, for the comparisons
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    /// A Python file whose infer(folder) is the baseline
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// A program that serves a case as a phone, for the live budgets
    #[arg(long, value_name = "PROGRAM")]
    phone: Option<PathBuf>,
    /// The cases to serve [default: CASES]
    #[arg(long, value_name = "DIR")]
    live_cases: Option<PathBuf>,
    /// Run only these parts
    #[arg(long, value_delimiter = ',', default_value = "stages,offline,soak,live")]
    only: Vec<Part>,
    /// Check only that it runs, on little data. No miss counts
    #[arg(long)]
    smoke: bool,
    /// One soak, in a process of its own so that its memory is its own
    #[arg(long, hide = true)]
    soak_frames: Option<u32>,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Stages,
    Offline,
    Soak,
    Live,
}

fn cases_under(folder: Option<&PathBuf>) -> Vec<PathBuf> {
    let folder = folder.cloned().unwrap_or_else(common::own_cases);
    let entries = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_name() == "case.json");
    let cases: Vec<_> = files.map(|file| file.path().with_file_name("")).collect();
    if cases.is_empty() {
        eprintln!("{} holds no case.json. Give a folder of cases.", folder.display());
        std::process::exit(2);
    }
    cases
}

fn print_stages() {
    let mut rows: Vec<(String, String)> = Vec::new();
    for size in common::SIZES {
        let mut row = 0;
        common::each_stage(size, |name, stage| {
            rows.resize(rows.len().max(row + 1), (name.into(), String::new()));
            rows[row].1 += &format!("{:12.2}", median_ms(stage));
            row += 1;
        });
    }
    let sizes = common::SIZES.map(|(width, height)| format!("{:>12}", format!("{width}x{height}")));
    println!("{:28}{}", "median ms", sizes.concat());
    rows.iter().for_each(|(name, times)| println!("{name:28}{times}"));
    println!();
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let cases = cases_under(arguments.cases.as_ref());
    if let Some(frames) = arguments.soak_frames {
        soak::run(&cases, frames);
        return ExitCode::SUCCESS;
    }
    let (mut table, wants) = (Table::default(), |part| arguments.only.contains(&part));
    if wants(Part::Stages) && !arguments.smoke {
        print_stages();
    }
    if wants(Part::Offline) {
        offline::tarpits(&mut table, &cases, &arguments.python, arguments.baseline.as_deref());
        offline::watched_frames(&mut table, &cases, &arguments.python);
    }
    if wants(Part::Soak) {
        soak::compare(&mut table, if arguments.smoke { 500 } else { 100_000 });
    }
    if wants(Part::Live) {
        let served = cases_under(arguments.live_cases.as_ref().or(arguments.cases.as_ref()));
        live::measure(&mut table, arguments.phone.as_deref(), &served);
    }
    println!("\n{} met, {} missed, {} not measured", table.met, table.missed, table.skipped);
    u8::from(table.missed > 0 && !arguments.smoke).into()
}
