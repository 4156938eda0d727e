use super::Printer;
use crate::{
    error::{Error, Result},
    record::{Counts, EVENTS_FILE, PastRun},
    report::run_page,
};
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

const FILE_NAME: &str = "report.html";

#[derive(clap::Args)]
pub struct Arguments {
    /// The --out folder of a run, which may have been killed
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: &Arguments, printer: Printer) -> Result<ExitCode> {
    let is_the_log = folder.ends_with(EVENTS_FILE);
    let (file, counts) =
        write(&if is_the_log { folder.with_file_name(".") } else { folder.clone() })?;
    let mut summary = serde_json::json!(counts);
    summary["report"] = file.display().to_string().into();
    printer.print(&summary, &format!("Wrote {}", file.display()));
    Ok(ExitCode::SUCCESS)
}

pub fn write(folder: &Path) -> Result<(PathBuf, Counts)> {
    let (run, file) = (PastRun::read(folder)?, folder.join(FILE_NAME));
    if run.unread_lines > 0 {
        crate::text::note(format_args!(
            "damaged or cut lines in events.jsonl: {}. The page and the counts leave them out.",
            run.unread_lines
        ));
    }
    std::fs::write(&file, run_page(&run)).map_err(|cause| Error::unwritable(&file, cause))?;
    Ok((file, run.counts))
}
