//! The command line.

mod arcade;
mod check;
mod demo;
mod doctor;
mod eval;
mod examples;
mod explore;
mod farm;
mod fit;
mod graph;
mod guidance;
mod infer;
mod label;
mod live;
mod log;
mod record;
mod replay;
mod report;
mod serve;
mod setup;
mod summary;
mod target;
mod teach;
mod watch;

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use serde::Serialize;
use slidescout_core::{
    config::Config,
    error::{Error, Result},
};
use slidescout_device::signals;
use slidescout_io::{
    secrets::redacted,
    text::{note, printable},
};
use std::{
    io::{self, ErrorKind, Write},
    path::PathBuf,
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

/// Frees UI fuzzers from the drag tutorials of mobile mini-games.
#[derive(Parser)]
#[command(version, after_help = examples::TOP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document on standard output, and nothing else
    #[arg(long, global = true)]
    json: bool,
    /// Say why the sidecar does what it does; -vv adds each frame and each call to the phone
    #[arg(long, short, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
    /// A TOML file with the settings to change; configs/default.toml explains them all
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The settings to start from
    #[arg(long, global = true, value_enum, default_value_t = Preset::Default)]
    preset: Preset,
    /// The threads that each model runs on [default: 1]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<u32>,
    /// ONNX Runtime's execution provider: cpu, cuda, tensorrt, openvino, xnnpack, coreml or directml
    #[arg(long, global = true, value_name = "NAME")]
    provider: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    Default,
    /// The method as published
    Paper,
}

#[derive(Subcommand)]
enum Command {
    /// Free a stuck fuzzer on the built-in phone
    #[command(after_help = examples::DEMO)]
    Demo(demo::Arguments),
    /// Rank gestures for a case, screenshots, a GIF or a video
    #[command(after_help = examples::INFER)]
    Infer(infer::Arguments),
    /// Watch a phone beside a fuzzer, and get it past drag tutorials
    #[command(after_help = examples::WATCH)]
    Watch(Box<watch::Arguments>),
    /// Test a game on a phone or in a browser with the built-in fuzzer and the sidecar
    #[command(after_help = examples::EXPLORE)]
    Explore(Box<explore::Arguments>),
    /// Play a run again to see whether its errors come back, or cut it to a few touches
    #[command(after_help = examples::REPLAY)]
    Replay(replay::Arguments),
    /// Give the right stroke for a tarpit of a run, as a lesson and as a labelled case
    #[command(after_help = examples::TEACH)]
    Teach(teach::Arguments),
    /// Look in a run for dead controls, blank screens, freezes and, with a model, wrong responses
    #[command(after_help = examples::CHECK)]
    Check(check::Arguments),
    /// Read, merge and score the activity graphs of runs and of other fuzzers
    #[command(subcommand, after_help = examples::GRAPH)]
    Graph(graph::Command),
    /// Test a batch of games, on this machine or on many
    #[command(subcommand, after_help = examples::FARM)]
    Farm(farm::Command),
    /// Tell other fuzzers over HTTP what to do next
    #[command(after_help = examples::SERVE)]
    Serve(serve::Arguments),
    /// Make a run's report.html again
    #[command(after_help = examples::REPORT)]
    Report(report::Arguments),
    /// Score a folder of labelled cases
    #[command(after_help = examples::EVAL)]
    Eval(eval::Arguments),
    /// Fit the weights that read hints to your own labelled cases
    #[command(after_help = examples::FIT)]
    Fit(fit::Arguments),
    /// Capture the screen of a phone or a web game as a case
    #[command(after_help = examples::RECORD)]
    Record(record::Arguments),
    /// Set a case's answer
    #[command(after_help = examples::LABEL)]
    Label(Box<label::Arguments>),
    /// Check this machine and a phone, and say how to mend what fails
    #[command(after_help = examples::DOCTOR)]
    Doctor(doctor::Arguments),
    /// Fetch ONNX Runtime and SAM's weights ahead of time
    #[command(after_help = examples::SETUP)]
    Setup(setup::Arguments),
    /// Serve a built-in game as an adb server with one phone
    #[command(after_help = examples::ARCADE)]
    Arcade(arcade::Arguments),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions { shell: clap_complete::Shell },
    /// The demo's fuzzer
    #[command(hide = true)]
    RandomFuzzer,
}

/// Standard output, in the form that was asked for.
#[derive(Clone, Copy)]
struct Printer {
    json: bool,
}

impl Printer {
    fn print(self, data: &impl Serialize, text: &str) {
        let json = || serde_json::to_string(data).expect("results are plain data");
        let shown = printable(&if self.json { json() } else { text.into() });
        check_output(writeln!(io::stdout(), "{shown}"));
    }
}

/// The command still finishes its files, and fails at its end.
static IS_OUTPUT_LOST: AtomicBool = AtomicBool::new(false);

fn check_output(written: io::Result<()>) {
    // A closed pipe means that the reader has all it wants.
    if let Err(cause) = written.and_then(|()| io::stdout().flush())
        && cause.kind() != ErrorKind::BrokenPipe
    {
        note(format!("error: {}", Error::unwritable("standard output".as_ref(), cause)));
        IS_OUTPUT_LOST.store(true, Relaxed);
    }
}

/// Runs the `slidescout` command.
pub fn main() -> ExitCode {
    let code = match Cli::try_parse() {
        Ok(cli) => dispatch(cli).unwrap_or_else(|error| {
            note(format!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Input(_)) { 2 } else { 3 })
        }),
        // It quotes the arguments, which a shell may have made from files' names.
        Err(misuse) if misuse.use_stderr() => {
            let _ = io::stderr().write_all(printable(&redacted(&misuse.to_string())).as_bytes());
            ExitCode::from(2)
        }
        Err(help) => {
            check_output(help.print());
            ExitCode::SUCCESS
        }
    };
    if IS_OUTPUT_LOST.load(Relaxed) { ExitCode::from(2) } else { code }
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    log::start(cli.verbose);
    let preset = match cli.preset {
        Preset::Default => Config::default(),
        Preset::Paper => Config::paper(),
    };
    let config = match &cli.config {
        Some(file) => slidescout_io::text::read_config(file, &preset)?,
        None => preset,
    };
    let provider = cli.provider.map(|name| name.to_lowercase());
    let config = config.with_flag("--threads", ("runtime", "threads"), cli.threads)?;
    let config = config.with_flag("--provider", ("runtime", "provider"), provider)?;
    let printer = Printer { json: cli.json };
    match cli.command {
        Command::Infer(arguments) => infer::run(&arguments, &config, printer),
        Command::Eval(arguments) => eval::run(&arguments, &config, printer),
        Command::Fit(arguments) => fit::run(&arguments, &config, printer),
        Command::Record(arguments) => block_on(record::run(arguments, &config, printer)),
        Command::Label(arguments) => label::run(&arguments, printer),
        Command::Setup(arguments) => setup::run(&arguments, &config, printer),
        Command::Doctor(arguments) => block_on(doctor::run(arguments, &config, printer)),
        Command::Demo(arguments) => block_on(demo::run(arguments, &config, printer)),
        Command::Watch(arguments) => block_on(watch::run(*arguments, &config, printer)),
        Command::Explore(arguments) => block_on(explore::run(*arguments, &config, printer)),
        Command::Replay(arguments) => block_on(replay::run(arguments, &config, printer)),
        Command::Teach(arguments) => block_on(teach::run(arguments, printer)),
        Command::Check(arguments) => check::run(&arguments, printer),
        Command::Graph(command) => graph::run(command, printer),
        Command::Farm(command) => block_on_threads(cores(), farm::run(command, &config, printer)),
        Command::Serve(arguments) => block_on(serve::run(arguments, &config, printer)),
        Command::Report(arguments) => report::run(&arguments, printer),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "slidescout", &mut script);
            let script = String::from_utf8_lossy(&script);
            printer.print(&serde_json::json!({"script": script}), &script);
            Ok(ExitCode::SUCCESS)
        }
        Command::Arcade(arguments) => block_on(arcade::run(arguments, printer)),
        Command::RandomFuzzer => block_on(arcade::fuzz(&config)),
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn block_on(command: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    block_on_threads(1, command)
}

/// The command's own future has this thread, so its computing never stalls the sockets.
fn block_on_threads(
    count: usize,
    command: impl Future<Output = Result<ExitCode>>,
) -> Result<ExitCode> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(count).enable_all().build();
    runtime.map_err(out_of_resources)?.block_on(command)
}

fn interruption() -> Result<impl Future<Output = ()>> {
    signals::interruption().map_err(out_of_resources)
}

fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .map_err(|_| "give a number with its unit, such as 40s, 5m or 1h".into())
}

fn out_of_resources(cause: impl std::fmt::Display) -> Error {
    Error::Service(format!("cannot start: {cause}. Raise this user's limits on files and threads."))
}
