use super::{
    Printer,
    arcade::SIMULATOR,
    cores, examples, interruption,
    target::{adb_server, variable},
};
use serde_json::json;
use slidescout_core::{
    config::Config,
    error::{Error, Result},
};
use slidescout_device::browser::site::{self, ANY_HOST};
use slidescout_io::{
    record::{Verdict, memory::MemoryFolder},
    text::note,
};
use slidescout_models::Models;
use slidescout_service::farm::{
    BatchFolder, JobRunner, PhoneSlot, Stop,
    diff::Diff,
    job_file,
    local::Farm,
    nats::{
        Access, Broker,
        collect::{Collection, backlogs},
        submit::submit,
        worker::Worker,
    },
    read_batch,
    results::{Batch, RunResult, Tally},
};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};
use tokio::time::{Instant, sleep};

const PROGRESS_EVERY: Duration = Duration::from_secs(10);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a batch on this machine. Run again, it does what is left or may have changed
    #[command(after_help = examples::FARM_RUN)]
    Run {
        #[command(flatten)]
        jobs: Jobs,
        /// Where report.html, junit.xml, results.json, the runs and the cases go
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Keep the gestures that worked in this folder, and pass those tutorials at first sight
        #[arg(long, value_name = "DIR")]
        memory: Option<PathBuf>,
        #[command(flatten)]
        previous: Previous,
        #[command(flatten)]
        devices: Devices,
    },
    /// Say which causes are new, fixed and lasting, and which games did worse
    #[command(after_help = examples::FARM_DIFF)]
    Diff {
        /// The --out folder of the earlier batch
        old: PathBuf,
        /// That of the later one
        new: PathBuf,
        /// Exit 1 if there is a new cause that is not muted
        #[arg(long)]
        fail_on_new: bool,
    },
    /// Queue a batch for workers, and print its name
    #[command(after_help = examples::FARM_SUBMIT)]
    Submit {
        #[command(flatten)]
        jobs: Jobs,
        /// Keep the gestures that worked on the server, and pass those tutorials at first sight
        #[arg(long)]
        memory: bool,
        #[command(flatten)]
        access: Access,
    },
    /// Run queued jobs until Ctrl-C
    #[command(after_help = examples::FARM_WORKER)]
    Worker {
        /// Take jobs with their own commands. Whoever can submit can then run anything here
        #[arg(long)]
        allow_commands: bool,
        /// Let jobs reach this host, or '*' for any. May be repeated [default: none; with --allow-commands, any]
        #[arg(long, value_name = "HOST")]
        allow_host: Vec<String>,
        #[command(flatten)]
        devices: Devices,
        #[command(flatten)]
        access: Access,
    },
    /// Say what is waiting and running, and how far a batch is
    #[command(after_help = examples::FARM_STATUS)]
    Status {
        batch: Option<String>,
        #[command(flatten)]
        access: Access,
    },
    /// Fetch a batch's results, and write its report
    #[command(after_help = examples::FARM_REPORT)]
    Report {
        batch: String,
        /// First wait until every job has ended
        #[arg(long)]
        wait: bool,
        /// Where report.html, junit.xml, results.json, the runs and the cases go
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        previous: Previous,
        #[command(flatten)]
        access: Access,
    },
}

#[derive(clap::Args)]
pub struct Jobs {
    #[arg(value_name = "JOBS.toml")]
    file: PathBuf,
    /// Run each game without the sidecar too
    #[arg(long)]
    compare: bool,
}

#[derive(clap::Args)]
pub struct Previous {
    /// The --out folder of the batch before; the page then opens with what has changed
    #[arg(long, value_name = "DIR")]
    previous: Option<PathBuf>,
}

impl Previous {
    /// Before the night's work, so that a mistake shows at once.
    fn read(self, out: &Path) -> Result<Option<(Batch, PathBuf)>> {
        let Some(folder) = self.previous else { return Ok(None) };
        let batch = read_batch(&folder)?;
        if folder.canonicalize().ok() == out.canonicalize().ok() {
            let why = "--previous and --out are one folder. Give each night its own.";
            return Err(Error::Input(why.into()));
        }
        Ok(Some((batch, folder)))
    }
}

#[derive(clap::Args)]
pub struct Devices {
    /// How many web and arcade jobs run at once
    #[arg(long, value_name = "N", default_value_t = cores() as u16)]
    browsers: u16,
    /// A phone that jobs may use. May be repeated [default: ANDROID_SERIAL, or none]
    #[arg(long, short)]
    serial: Vec<String>,
}

impl Devices {
    fn phones(&self) -> Result<Vec<PhoneSlot>> {
        let inherited = variable("ANDROID_SERIAL").filter(|_| self.serial.is_empty());
        let serials: BTreeSet<String> = self.serial.iter().cloned().chain(inherited).collect();
        serials.into_iter().map(|serial| Ok(PhoneSlot { server: adb_server()?, serial })).collect()
    }
}

fn job_runner(directory: PathBuf, hosts: Vec<String>, config: &Config) -> Result<JobRunner> {
    Ok(JobRunner {
        models: Models::load(config),
        config: config.clone(),
        directory,
        hosts,
        stop: Stop::at(interruption()?),
        simulator: SIMULATOR,
    })
}

pub async fn run(command: Command, config: &Config, printer: Printer) -> Result<ExitCode> {
    match command {
        Command::Run { jobs, out, memory, previous, devices } => {
            let previous = previous.read(&out)?;
            let (tasks, phones) =
                (job_file::read(&jobs.file, config, SIMULATOR, jobs.compare)?, devices.phones()?);
            if devices.browsers == 0 && !tasks.iter().all(|task| task.job.needs_phone()) {
                return Err(Error::Input(
                    "--browsers is 0, but some jobs need one. Give 1 or more.".into(),
                ));
            }
            let (memory, out) =
                (memory.as_deref().map(MemoryFolder::open).transpose()?, BatchFolder::open(&out)?);
            let runner = job_runner(jobs.file.with_file_name("."), vec![ANY_HOST.into()], config)?;
            let farm = Farm { runner: &runner, out: &out, memory, tasks: &tasks };
            let runs = farm.standing_results()?;
            // Or a batch that is killed would leave the last one's verdict.
            out.write_reports(&Batch::of(runs.clone()), None)?;
            let runs = farm.run(runs, devices.browsers.into(), &phones).await;
            conclude(runs, &out, previous, "Run the same command again to do the rest", printer)
        }
        Command::Diff { old, new, fail_on_new } => {
            let diff = Diff::between((&read_batch(&old)?, &old), (&read_batch(&new)?, &new));
            printer.print(&diff, &diff.to_string());
            let has_new = diff.new.iter().any(|shared| shared.cause.muted.is_none());
            Ok(u8::from(fail_on_new && has_new).into())
        }
        Command::Submit { jobs, memory, access } => {
            let tasks = job_file::read(&jobs.file, config, SIMULATOR, jobs.compare)?;
            let batch = submit(&Broker::open(&access).await?, &tasks, memory).await?;
            note(format!("{} runs are queued", tasks.len()));
            printer.print(&json!({"batch": batch, "runs": tasks.len()}), &batch);
            Ok(ExitCode::SUCCESS)
        }
        Command::Worker { allow_commands, allow_host, devices, access } => {
            let hosts = match allow_host.is_empty() && allow_commands {
                true => vec![ANY_HOST.into()],
                false => {
                    allow_host.iter().map(|host| site::checked(host)).collect::<Result<_>>()?
                }
            };
            let phones = devices.phones()?;
            if devices.browsers == 0 && phones.is_empty() {
                return Err(Error::Input(
                    "this worker could take no job. Give --serial, or --browsers 1 or more.".into(),
                ));
            }
            let (broker, runner) =
                (Broker::open(&access).await?, job_runner(".".into(), hosts, config)?);
            Worker { broker: &broker, runner: &runner, allows_commands: allow_commands }
                .run(devices.browsers.into(), &phones)
                .await?;
            printer.print(&json!({"stopped": true}), "Stopped.");
            Ok(ExitCode::SUCCESS)
        }
        Command::Status { batch, access } => {
            status(&Broker::open(&access).await?, batch, printer).await
        }
        Command::Report { batch, wait, out, previous, access } => {
            let previous = previous.read(&out)?;
            let broker = Broker::open(&access).await?;
            let mut collection = Collection::open(&broker, &batch).await?;
            let out = BatchFolder::open(&out)?;
            collection.refresh().await?;
            if wait {
                wait_for_all(&broker, &mut collection).await;
            }
            conclude(
                collection.fetch_into(&out).await?,
                &out,
                previous,
                "Add --wait, or see `farm status`",
                printer,
            )
        }
    }
}

async fn status(broker: &Broker, batch: Option<String>, printer: Printer) -> Result<ExitCode> {
    let (queue, mut tally) = (backlogs(broker).await?, None);
    let mut lines: Vec<_> = queue.iter().map(|backlog| format!("All batches: {backlog}")).collect();
    if let Some(batch) = &batch {
        let mut collection = Collection::open(broker, batch).await?;
        collection.refresh().await?;
        lines.push(format!(
            "Runs of {batch}: {}",
            tally.insert(Tally::of(collection.runs.iter().map(|run| run.status)))
        ));
    }
    let text = if lines.is_empty() { "The queue is empty.".into() } else { lines.join("\n") };
    printer.print(&json!({"batch": batch, "runs": tally, "queue": queue}), &text);
    Ok(ExitCode::SUCCESS)
}

/// It outlasts the server's restarts, and says what it is waiting for whenever that changes.
async fn wait_for_all(broker: &Broker, collection: &mut Collection<'_>) {
    let (mut told, mut next_word_at, mut rest) = (String::new(), Instant::now(), Duration::ZERO);
    while collection.pending() > 0 {
        sleep(rest).await;
        let began = Instant::now();
        let refreshed = collection.refresh().await;
        rest = (10 * began.elapsed()).clamp(Duration::from_millis(500), PROGRESS_EVERY);
        if Instant::now() >= next_word_at {
            let queue = match refreshed.and(backlogs(broker).await) {
                Ok(queue) => queue.iter().map(|backlog| format!("; {backlog}")).collect(),
                Err(error) => format!("; {error}"),
            };
            let state = format!(
                "{} of {} runs are left{queue}",
                collection.pending(),
                collection.runs.len()
            );
            if std::mem::replace(&mut told, state) != told {
                note(&told);
            }
            next_word_at = Instant::now() + PROGRESS_EVERY;
        }
    }
}

fn conclude(
    runs: Vec<RunResult>,
    out: &BatchFolder,
    previous: Option<(Batch, PathBuf)>,
    to_go_on: &str,
    printer: Printer,
) -> Result<ExitCode> {
    let batch = Batch::of(runs);
    let diff = previous.map(|(old, folder)| Diff::between((&old, &folder), (&batch, &out.path)));
    let page = out.write_reports(&batch, diff.as_ref())?;
    let (tally, mut summary) = (&batch.summary, json!(batch.summary));
    summary["report"] = page.display().to_string().into();
    if tally.pending > 0 {
        note(format!("the batch is not finished. {to_go_on}."));
    }
    let changes = diff.map(|diff| format!("{diff}\n")).unwrap_or_default();
    let count = |verdict| batch.count(verdict);
    let doubts = [Verdict::DidNotLoad, Verdict::Stuck, Verdict::Inconclusive].into_iter();
    let doubts = doubts.filter(|verdict| count(*verdict) > 0);
    let doubts: String = doubts.map(|verdict| format!("\n{verdict}: {}", count(verdict))).collect();
    printer.print(
        &summary,
        &format!("{changes}Jobs: {tally}{doubts}\nThe report: {}", page.display()),
    );
    Ok(ExitCode::from(match tally {
        Tally { failed: 1.., .. } => 1,
        Tally { errors: 0, pending: 0, .. } => 0,
        _ => 3,
    }))
}
