use super::{Printer, report, target::variable};
use slidescout_analysis::{
    oracle::{self, Checked, Endpoint, Icons, Vision},
    report::write_run,
};
use slidescout_core::error::{Error, Result};
use slidescout_io::{record::PastRun, text::note};
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

const MOST_PRINTED: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The --out folder of a run. One of `explore --check` shows most
    #[arg(value_name = "RUN")]
    folder: PathBuf,
    #[command(flatten)]
    model: Model,
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "A vision model (its key, if any, is read from SLIDESCOUT_MODEL_KEY)"
)]
pub struct Model {
    /// Send screenshots to this OpenAI-compatible server, such as http://127.0.0.1:8000/v1
    #[arg(long, value_name = "URL", requires = "model")]
    pub model_url: Option<String>,
    /// Its name on that server
    #[arg(long, value_name = "NAME", requires = "model_url")]
    model: Option<String>,
    /// Send no more than this, retries included. A distinct tap takes two
    #[arg(long, value_name = "N", default_value_t = 200, requires = "model_url")]
    max_requests: u32,
    /// A folder of icons, each named for what it does
    #[arg(long, value_name = "DIR", requires = "model_url")]
    icons: Option<PathBuf>,
    /// Tesseract's languages, such as eng+chi_sim, or none
    #[arg(long, value_name = "LANGUAGES", default_value = "eng", requires = "model_url")]
    ocr: String,
    /// Where answers are kept [default: answers, in the run's folder]
    #[arg(long, value_name = "DIR", requires = "model_url")]
    answers: Option<PathBuf>,
}

impl Model {
    /// Sends nothing yet.
    pub fn prepare(&self, run: &Path) -> Result<Option<Vision>> {
        let Some((url, name)) = self.model_url.as_ref().zip(self.model.clone()) else {
            return Ok(None);
        };
        let cache = self.answers.clone().unwrap_or(run.join("answers"));
        let endpoint =
            Endpoint::new(url, name, variable("SLIDESCOUT_MODEL_KEY"), cache, self.max_requests)?;
        let icons = self.icons.as_deref().map(Icons::read).transpose()?.unwrap_or_default();
        Vision::new(endpoint, &self.ocr, icons).map(Some)
    }
}

/// Keeps the findings in the run's folder.
pub fn check(folder: &Path, vision: Option<&mut Vision>) -> Result<Checked> {
    let checked = oracle::check(&PastRun::read(folder)?, vision);
    if checked.interactions == 0 {
        note(
            "the run has no tap of the built-in fuzzer on a widget, so only blank screens were looked for. Use `explore --check`.",
        );
    }
    checked.write(folder).map(|()| checked)
}

pub fn summary(checked: &Checked) -> String {
    let heading = format!(
        "findings {}, unjudged {}, in {} taps on widgets",
        checked.findings.len(),
        checked.unjudged.len(),
        checked.interactions
    );
    let shown = checked.findings.iter().take(MOST_PRINTED).chain(checked.unjudged.first());
    let lines = shown.map(|finding| {
        let doubt = if finding.confirmed { "" } else { " (not confirmed)" };
        format!("{} {}{doubt}: {}", finding.kind, finding.place(), finding.reason)
            .replace(char::is_control, " ")
    });
    [heading].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

/// A model that failed for good, or judged nothing at all, is a service that could not be used.
pub fn model_failure(checked: &Checked) -> Option<Error> {
    let has_verdict = checked.findings.iter().any(|finding| finding.expected.is_some());
    let failure = checked.model.as_ref().and_then(|model| {
        let first = checked.unjudged.first().filter(|_| model.fine == 0 && !has_verdict);
        model.failure.as_ref().or(first.map(|finding| &finding.reason))
    });
    failure.map(|why| Error::Service(format!("the model left taps unjudged: {why}")))
}

pub fn run(Arguments { folder, model }: &Arguments, printer: Printer) -> Result<ExitCode> {
    let folder = report::folder_of(folder);
    let checked = check(&folder, model.prepare(&folder)?.as_mut())?;
    note(format!("the run's page is {}", write_run(&folder)?.0.display()));
    printer.print(&checked, &summary(&checked));
    let has_failed = checked.findings.iter().any(|finding| finding.confirmed);
    model_failure(&checked).map_or(Ok(u8::from(has_failed).into()), Err)
}
