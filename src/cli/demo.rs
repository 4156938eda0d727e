use super::{
    Printer,
    live::Live,
    out_of_resources,
    summary::{conclude, exit_code, summary},
    watch,
};
use serde::Serialize;
use slidescout_analysis::report;
use slidescout_arcade::{
    Arcade, Quirks, Status,
    games::{Game, Title},
};
use slidescout_core::{config::Config, error::Result};
use slidescout_device::fuzzer::HostFuzzer;
use slidescout_io::{files, text::note};
use slidescout_models::Models;
use slidescout_sidecar::Outcome;
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

const LONGEST: Duration = Duration::from_secs(90);
const OWN_FOLDER: &str = "slidescout-demo";
const EARLIER: &str = "slidescout-demo-earlier/run";

#[derive(clap::Args)]
pub struct Arguments {
    /// Where the report, picture, events and cases go [default: slidescout-demo; the last demo moves to slidescout-demo-earlier]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The game to play
    #[arg(long, value_enum, value_name = "GAME", default_value_t = Title::Orchard)]
    arcade: Title,
}

#[derive(Serialize)]
struct Comparison<'a> {
    #[serde(flatten)]
    outcome: &'a Outcome,
    pages_with_sidecar: usize,
    pages_without_sidecar: usize,
    picture: Option<String>,
}

/// One random fuzzer on each of two phones for the same time; only one has the sidecar.
pub async fn run(arguments: Arguments, config: &Config, printer: Printer) -> Result<ExitCode> {
    if arguments.out.is_none() && Path::new(OWN_FOLDER).exists() {
        // Its cases may have been labelled since.
        files::set_aside(OWN_FOLDER.as_ref(), EARLIER.as_ref())?;
    }
    let out = arguments.out.unwrap_or(OWN_FOLDER.into());
    let models = Models::load(config);
    let helped = Arcade::start(Game::new(arguments.arcade), 0, Quirks::default()).await?;
    let alone = Arcade::start(Game::new(arguments.arcade), 0, Quirks::default()).await?;
    let fuzzer: Vec<OsString> =
        vec![std::env::current_exe().map_err(out_of_resources)?.into(), "random-fuzzer".into()];
    note("one random fuzzer on each of two built-in phones; only the first has the sidecar");

    let control = HostFuzzer::start(&fuzzer[0], &fuzzer[1..], &alone.environment())?;
    let finished = async {
        while helped.status().pages_reached < helped.status().pages {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    let run = watch::Arguments {
        live: Live { duration: Some(LONGEST), out: Some(out.clone()), ..Default::default() },
        fuzzer,
        ..Default::default()
    };
    let outcome = watch::watch(run, Some(&helped), config, Some(models), finished).await;
    control.finish().await;
    let outcome = outcome?;

    let file = out.join("hint.png");
    outcome.example.iter().try_for_each(|inference| report::draw(inference, &file))?;
    let comparison = Comparison {
        outcome: &outcome,
        pages_with_sidecar: helped.status().pages_reached,
        pages_without_sidecar: alone.status().pages_reached,
        picture: outcome.example.as_ref().map(|_| file.display().to_string()),
    };
    let row = |name: &str, Status { pages_reached, pages, .. }| {
        format!(
            "{name:16} {:#<pages_reached$}{:.<2$} {pages_reached} of {pages} pages",
            "",
            "",
            pages - pages_reached
        )
    };
    let mut lines = vec![
        row("fuzzer alone", alone.status()),
        row("with slidescout", helped.status()),
        summary(&outcome),
    ];
    lines.extend(comparison.picture.iter().map(|file| format!("The hint and the swipe: {file}")));
    conclude(&outcome.judgement, (&comparison, &lines.join("\n")), Some(&out), printer);
    exit_code(outcome)
}
