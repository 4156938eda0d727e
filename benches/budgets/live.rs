//! The budgets of a running `watch`, against a program that serves a case as a phone.

use crate::{
    common::BINARY,
    table::{Budget::AtMost, Table, median, peak_mb, worst},
};
use rayon::{ThreadPoolBuilder, prelude::*};
use serde_json::Value;
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};
use sysinfo::{Pid, ProcessesToUpdate, System};

const IDLE_S: u32 = 300;
const TUTORIAL_S: u32 = 25;
/// Runs are mostly waiting, so several share the machine. That can only make their figures worse.
const IDLE_AT_ONCE: usize = 7;
const TUTORIALS_AT_ONCE: usize = 4;

struct Run {
    /// The phone's last line.
    verdict: Value,
    used_sam: bool,
    cpu_ms: u64,
    peak_mb: f64,
}

fn labels(case: &Path) -> Value {
    serde_json::from_slice(&fs::read(case.join("case.json")).unwrap()).unwrap()
}

fn watch(phone: &Path, case: &Path, options: &[&str], seconds: u32) -> Run {
    let pid_file = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new(phone);
    command.arg(case).args(options).args(["--", "sh", "-c", r#"echo $$ >"$0"; exec "$@""#]);
    command.arg(pid_file.path()).args([
        BINARY,
        "watch",
        "--json",
        &format!("--duration={seconds}s"),
    ]);
    let mut child =
        command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("--phone runs");
    let (mut system, mut cpu_ms, mut peak) = (System::new().unwrap(), 0, 0.0);
    while child.try_wait().unwrap().is_none() {
        if let Ok(pid) = fs::read_to_string(&pid_file).unwrap().trim().parse() {
            system.refresh_processes(ProcessesToUpdate::Some(&[Pid::from_u32(pid)]), true);
            cpu_ms =
                system.process(Pid::from_u32(pid)).map_or(cpu_ms, |p| p.accumulated_cpu_time());
            peak = peak_mb(pid).unwrap_or(peak);
        }
        std::thread::sleep(Duration::from_millis(250));
    }
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let verdict = output.lines().last().and_then(|line| serde_json::from_str(line).ok());
    let verdict = verdict.expect("--phone ends with its verdict");
    Run { verdict, used_sam: output.contains(r#""sam""#), cpu_ms, peak_mb: peak }
}

fn each(cases: &[&PathBuf], at_once: usize, run: impl Fn(&Path) -> Run + Sync) -> Vec<Run> {
    let threads = ThreadPoolBuilder::new().num_threads(at_once).build().unwrap();
    threads.install(|| cases.par_iter().with_max_len(1).map(|case| run(case)).collect())
}

pub fn measure(table: &mut Table, phone: Option<&Path>, cases: &[PathBuf]) {
    let having = |wanted: fn(&[Value]) -> bool| -> Vec<&PathBuf> {
        let fits = |case: &&PathBuf| labels(case)["answers"].as_array().is_some_and(|a| wanted(a));
        cases.iter().filter(fits).collect()
    };
    let (mut idle, mut tutorials) = (Vec::new(), Vec::new());
    if let Some(phone) = phone {
        idle = each(&having(<[_]>::is_empty), IDLE_AT_ONCE, |case| {
            let side = |key: &str| labels(case)[key].as_f64().unwrap();
            let scale = (1080.0 / side("width").min(side("height"))).to_string();
            watch(phone, case, &["--monkey", "--override-scale", &scale], IDLE_S)
        });
        let swipes = having(|answers| answers.first().is_some_and(|a| a.get("tap").is_none()));
        tutorials = each(&swipes, TUTORIALS_AT_ONCE, |case| watch(phone, case, &[], TUTORIAL_S));
    }
    let of = |figures: Vec<f64>, pick: fn(Vec<f64>) -> f64| {
        (!figures.is_empty()).then(|| pick(figures)).ok_or("give --phone, and such cases")
    };
    let highest = |figures: Vec<f64>| worst(&figures);
    let percent = |seconds: f64| 100.0 * seconds / f64::from(IDLE_S);

    let cpu: Vec<_> = idle.iter().map(|run| percent(run.cpu_ms as f64 / 1e3)).collect();
    table.judge("no hint at 1080p, % of a core, worst", of(cpu, highest), AtMost(10.0));
    for (what, with_sam, limit) in [("no SAM", false, 150.0), ("SAM loaded", true, 350.0)] {
        let runs = idle.iter().chain(&tutorials).filter(|run| run.used_sam == with_sam);
        let peaks = runs.map(|run| run.peak_mb).collect();
        table.judge(&format!("peak MB, {what}, worst"), of(peaks, highest), AtMost(limit));
    }
    let paused = idle.iter().map(|run| percent(run.verdict["fuzzer_paused_s"].as_f64().unwrap()));
    table.judge("no hint, % of 5 min paused, worst", of(paused.collect(), highest), AtMost(10.0));
    let seconds = |run: &Run| run.verdict["seconds"].as_f64().unwrap_or(f64::INFINITY);
    let waits: Vec<_> = tutorials.iter().map(seconds).collect();
    let passed = waits.iter().filter(|wait| wait.is_finite()).count();
    table.judge("start to the right stroke, median s", of(waits, median), AtMost(8.0));
    if !tutorials.is_empty() {
        table.beside(&format!("passed in {TUTORIAL_S} s, of {}", tutorials.len()), passed as f64);
    }
}
