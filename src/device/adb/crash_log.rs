//! Logcat's lines to crashes. A report takes many lines, and other processes write between them.

use crate::record::{Event, cause_key, shortened};
use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, RandomState},
    time::Duration,
};
use tokio::time::Instant;

/// A report is whole once nothing has been added for this long.
const QUIET: Duration = Duration::from_millis(400);
/// The details of a native crash come from another process, which must first be started.
const WAIT_FOR_TOMBSTONE: Duration = Duration::from_secs(2);
const MAX_LINES: usize = 400;
const TRACE_LINES: usize = 30;
const MAX_OPEN: usize = 64;
const MAX_REMEMBERED: usize = 100_000;
/// The kernel keeps only this many letters of a process's name, the last ones.
const SHORT_NAME: usize = 15;

#[derive(Clone, Copy, PartialEq, Hash)]
enum Kind {
    Java,
    /// The dying process's own line.
    Signal,
    Tombstone,
    Anr,
    Script,
}

struct Line<'a> {
    stamp: &'a str,
    pid: u32,
    level: &'a str,
    tag: &'a str,
    text: &'a str,
}

struct Report {
    kind: Kind,
    /// Who writes it.
    writer: u32,
    stamp: String,
    lines: Vec<String>,
    began: Instant,
    added_at: Instant,
}

pub struct Crash {
    pub event: Event,
    pub began: Instant,
}

#[derive(Default)]
pub struct CrashLog {
    open: Vec<Report>,
    whole: Vec<Report>,
    /// Each process's name, where it is known.
    pub names: HashMap<u32, String>,
    /// The time of each signal whose tombstone has not come.
    signalled: HashMap<u32, String>,
    counted: HashSet<u64>,
    hasher: RandomState,
}

fn split(line: &str) -> Option<Line<'_>> {
    let (prefix, text) = line.trim_end().split_once(": ")?;
    let [_, time, pid, _, level, tag] = prefix.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let stamp = &prefix[..prefix.find(time)? + time.len()];
    Some(Line { stamp, pid: pid.parse().ok()?, level, tag, text })
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

/// Whether a process is the package's own, or one of its `:named` ones.
pub fn belongs_to(process: &str, package: &str) -> bool {
    let is_shortened = process.len() == SHORT_NAME && package.ends_with(process);
    process.split(':').next() == Some(package) || is_shortened
}

impl CrashLog {
    /// Gives a PID whose name is needed and not known.
    pub fn read(&mut self, line: &str, now: Instant) -> Option<u32> {
        let Line { stamp, pid, level, tag, text } = split(line)?;
        let (kind, begins) = match (level, tag) {
            ("E", "AndroidRuntime") => {
                // Unity repeats these words in its exception's message.
                (Kind::Java, text.trim_start_matches("*** ").starts_with("FATAL EXCEPTION"))
            }
            ("F", "libc") if text.starts_with("Fatal signal") => (Kind::Signal, true),
            ("F", "DEBUG") => (Kind::Tombstone, text.starts_with("pid: ")),
            ("E", "ActivityManager") => (Kind::Anr, text.starts_with("ANR in ")),
            ("I", "ActivityManager") => {
                let (started, name) = between(text, "Start proc ", "/")?.split_once(':')?;
                self.name(started.parse().ok()?, name);
                return None;
            }
            (_, "chromium") if text.contains(":CONSOLE") && text.contains("] \"Uncaught") => {
                (Kind::Script, true)
            }
            (_, "chromium") if !text.starts_with('[') => (Kind::Script, false),
            _ => return None,
        };
        let open = self.open.iter().position(|report| (report.kind, report.writer) == (kind, pid));
        if !begins {
            let report = &mut self.open[open?];
            report.lines.extend((report.lines.len() < MAX_LINES).then(|| text.into()));
            report.added_at = now;
            return None;
        }
        let ended = open.or((self.open.len() >= MAX_OPEN).then_some(0));
        self.whole.extend(ended.map(|index| self.open.remove(index)));
        let mut report = Report {
            kind,
            writer: pid,
            stamp: stamp.into(),
            lines: vec![text.into()],
            began: now,
            added_at: now,
        };
        if kind == Kind::Signal {
            self.signalled
                .extend((self.signalled.len() < MAX_REMEMBERED).then(|| (pid, stamp.into())));
        }
        // A tombstone takes the place of the signal that it is about.
        if let Some(victim) = victim(&report).filter(|_| kind == Kind::Tombstone) {
            report.stamp = self.signalled.remove(&victim).unwrap_or(report.stamp);
            let signal =
                self.open.extract_if(.., |open| (open.kind, open.writer) == (Kind::Signal, victim));
            report.began = signal.last().map_or(now, |signal| signal.began);
        }
        self.open.push(report);
        Some(pid).filter(|pid| kind == Kind::Script && !self.names.contains_key(pid))
    }

    pub fn name(&mut self, pid: u32, name: &str) {
        if self.names.len() >= MAX_REMEMBERED {
            self.names.clear();
        }
        self.names.insert(pid, name.into());
    }

    pub fn is_mid_report(&self) -> bool {
        !self.open.is_empty()
    }

    /// A report that the link cut before its cause will come again in full.
    pub fn drop_beginnings(&mut self) {
        self.open.retain(|report| {
            !matches!(report.kind, Kind::Java | Kind::Anr) || report.lines.len() > 2
        });
    }

    /// The crashes that are whole by `now`, or all if there is no time. None is given twice.
    pub fn take(&mut self, now: Option<Instant>) -> Vec<Crash> {
        let is_whole = |report: &mut Report| {
            let wait = if report.kind == Kind::Signal { WAIT_FOR_TOMBSTONE } else { QUIET };
            now.is_none_or(|now| now >= report.added_at + wait)
        };
        self.whole.extend(self.open.extract_if(.., is_whole));
        let mut reports = std::mem::take(&mut self.whole);
        reports.sort_by_key(|report| report.began);
        reports.into_iter().filter_map(|report| self.first_time(report)).collect()
    }

    /// What has been read so far is an earlier run's. A script's error counts if it comes again.
    pub fn forget_so_far(&mut self) {
        self.whole.append(&mut self.open);
        let scripts = self.whole.extract_if(.., |report| report.kind == Kind::Script);
        self.counted
            .extend(scripts.map(|report| self.hasher.hash_one((&report.stamp, report.writer))));
        self.take(None);
    }

    fn first_time(&mut self, report: Report) -> Option<Crash> {
        if report.kind == Kind::Script
            && self.counted.contains(&self.hasher.hash_one((&report.stamp, report.writer)))
        {
            return None;
        }
        let (kind, [process, message, source]) = self.describe(&report)?;
        let identity = match report.kind {
            Kind::Signal | Kind::Tombstone => format!("{} {:?}", report.stamp, victim(&report)),
            // A script may throw on every frame.
            Kind::Script => format!("{} {}", report.writer, cause_key(kind, &source, &message)),
            Kind::Java | Kind::Anr => format!(
                "{} {} {:?}",
                report.stamp,
                report.writer,
                &report.lines[..report.lines.len().min(3)]
            ),
        };
        if self.counted.len() >= MAX_REMEMBERED
            || !self.counted.insert(self.hasher.hash_one(identity))
        {
            return None;
        }
        let trace = report.lines.iter().take(TRACE_LINES).map(|line| shortened(line)).collect();
        let [process, message, source] =
            [process, message, source].map(|text| shortened(text.trim()));
        Some(Crash {
            event: Event::Crash { kind: kind.into(), process, message, source, trace },
            began: report.began,
        })
    }

    /// The kind, and the process, message and place.
    fn describe(&self, report: &Report) -> Option<(&'static str, [String; 3])> {
        let lines = || report.lines.iter().map(|line| line.trim());
        let (first, named) = (lines().next()?, self.names.get(&report.writer).map(String::as_str));
        let text = report.lines.join("\n");
        let (kind, process, message, source) = match report.kind {
            Kind::Java => {
                // A shell tool's crash names no process.
                let process =
                    lines().find_map(|line| line.strip_prefix("Process: "))?.split(',').next()?;
                let root = report.lines.iter().rposition(|line| line.starts_with("Caused by: "));
                let mut rest = lines().skip(root.unwrap_or(2));
                let message = rest.next().unwrap_or("").trim_start_matches("Caused by: ");
                (
                    "java",
                    process,
                    message,
                    rest.find_map(|line| line.strip_prefix("at ")).unwrap_or(""),
                )
            }
            Kind::Signal => {
                let short =
                    first.split_once(", pid ").and_then(|(_, rest)| between(rest, "(", ")"));
                ("native", named.or(short)?, signal(first)?, "")
            }
            Kind::Tombstone => {
                let message = lines().find(|line| line.starts_with("signal ")).and_then(signal);
                // Every abort has the same frames in libc on top.
                let mut frames =
                    lines().filter(|line| line.starts_with('#') && !line.contains("/libc.so"));
                let frame = frames
                    .next()
                    .and_then(|frame| frame.split(" (BuildId").next()?.rsplit('/').next());
                (
                    "native",
                    between(first, ">>> ", " <<<")?,
                    message.unwrap_or(""),
                    frame.unwrap_or(""),
                )
            }
            Kind::Anr => {
                let reason =
                    lines().find_map(|line| line.strip_prefix("Reason: ")?.split(" (").next());
                let process = first.strip_prefix("ANR in ")?.split_whitespace().next()?;
                ("anr", process, reason.unwrap_or(""), between(first, "(", ")").unwrap_or(""))
            }
            Kind::Script => {
                let said = text.split_once("] \"")?.1;
                let (message, source) = said.rsplit_once("\", source: ").unwrap_or((said, ""));
                ("javascript", named?, message, source.lines().next().unwrap_or(""))
            }
        };
        Some((kind, [process.into(), message.into(), without_query(source)]))
    }
}

fn signal(line: &str) -> Option<&str> {
    between(line.split_once("signal ")?.1, "(", ")")
}

fn victim(report: &Report) -> Option<u32> {
    match report.kind {
        Kind::Tombstone => between(&report.lines[0], "pid: ", ",")?.parse().ok(),
        _ => Some(report.writer),
    }
}

/// `a.js?v=3 (12)` is the same place as `a.js (12)`.
fn without_query(source: &str) -> String {
    match source.split_once('?').zip(source.rsplit_once(' ')) {
        Some(((file, _), (_, line))) => format!("{file} {line}"),
        None => source.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = "\
--------- beginning of crash
01-02 10:00:00.000   600   640 I ActivityManager: Start proc 4300:com.game:web/u0a12 for service {x}
01-02 10:00:00.000  4021  4021 E AndroidRuntime: FATAL EXCEPTION: main
01-02 10:00:00.000  5000  5000 E AndroidRuntime: FATAL EXCEPTION: main
01-02 10:00:00.000  4021  4021 E AndroidRuntime: Process: com.game:play, PID: 4021
01-02 10:00:00.000  5000  5000 E AndroidRuntime: PID: 5000
01-02 10:00:00.000  4021  4021 E AndroidRuntime: java.lang.RuntimeException: Unable to start
01-02 10:00:00.000  4021  4021 E AndroidRuntime: \tat android.app.Loop.run(Loop.java:1)
01-02 10:00:00.000  4021  4021 E AndroidRuntime: Caused by: java.lang.IllegalStateException: no board
01-02 10:00:00.000  4021  4021 E AndroidRuntime: \tat com.game.Board.get(Board.java:7)
01-02 10:00:01.000   600   600 E AndroidRuntime: *** FATAL EXCEPTION IN SYSTEM PROCESS: main
01-02 10:00:02.000  4100  4120 F libc    : Fatal signal 6 (SIGABRT), code -1 in tid 4120 (GL), pid 4100 (com.game)
01-02 10:00:02.100  4200  4200 F DEBUG   : *** *** ***
01-02 10:00:02.100  4200  4200 F DEBUG   : pid: 4100, tid: 4120, name: GL  >>> com.game <<<
01-02 10:00:02.100  4200  4200 F DEBUG   : signal 6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------
01-02 10:00:02.100  4200  4200 F DEBUG   :       #00 pc 0004f  /apex/lib64/bionic/libc.so (abort+168) (BuildId: 1a)
01-02 10:00:02.100  4200  4200 F DEBUG   :       #01 pc 00a10  /data/app/~~Xq==/lib/libgame.so (draw+12) (BuildId: 2b)
01-02 10:00:02.500  4150  4150 F libc    : Fatal signal 11 (SIGSEGV), code 1 in tid 4150 (main), pid 4150 (mple.other.game)
01-02 10:00:03.000   600   630 E ActivityManager: ANR in com.game (com.game/.Main)
01-02 10:00:03.000   600   630 E ActivityManager: PID: 4021
01-02 10:00:03.000   600   630 E ActivityManager: Reason: Input dispatching timed out (waited 5002ms)
01-02 10:00:04.000  4300  4300 I Chat    : ANR in com.game
01-02 10:00:05.000  4300  4300 I chromium: [INFO:CONSOLE(12)] \"Uncaught TypeError: tile 3\", source: file:///a.js?v=1 (12)
01-02 10:00:05.100  4300  4300 I chromium: [INFO:CONSOLE:12] \"Uncaught TypeError: tile 4\", source: file:///a.js?v=2 (12)
01-02 10:00:05.200  4300  4300 I chromium: [INFO:CONSOLE:9] \"no Uncaught error\", source: file:///a.js (9)
01-02 10:00:05.300  4400  4400 I chromium: [INFO:CONSOLE:9] \"Uncaught in a process of no name\", source: b.js (9)";

    fn found(log: &mut CrashLog, lines: &str) -> Vec<String> {
        let start = Instant::now();
        for (line, n) in lines.lines().zip(0..) {
            log.read(line, start + Duration::from_millis(n));
        }
        let describe = |crash: Crash| match crash.event {
            Event::Crash { kind, process, message, source, .. } => {
                format!("{kind}|{process}|{message}|{source}")
            }
            _ => unreachable!(),
        };
        log.take(None).into_iter().map(describe).collect()
    }

    #[test]
    fn each_crash_is_found_once_with_its_cause_and_not_again_after_a_reconnection() {
        let mut log = CrashLog::default();
        assert_eq!(
            found(&mut log, LOG),
            [
                "java|com.game:play|java.lang.IllegalStateException: no board|com.game.Board.get(Board.java:7)",
                "native|com.game|SIGABRT|libgame.so (draw+12)",
                "native|mple.other.game|SIGSEGV|",
                "anr|com.game|Input dispatching timed out|com.game/.Main",
                "javascript|com.game:web|Uncaught TypeError: tile 3|file:///a.js (12)",
            ]
        );
        assert!(found(&mut log, &LOG.replace('\n', "\r\n")).is_empty());
    }

    #[test]
    fn an_earlier_runs_script_error_counts_only_if_it_comes_again() {
        let mut log = CrashLog::default();
        LOG.lines().for_each(|line| _ = log.read(line, Instant::now()));
        log.forget_so_far();
        assert!(found(&mut log, LOG).is_empty());
        assert_eq!(found(&mut log, &LOG.replace("10:00:05.1", "10:09:05.1")).len(), 1);
    }

    #[test]
    fn a_message_that_repeats_the_heading_begins_no_report() {
        let unity =
            LOG.replace("RuntimeException: Unable to start", "Error: FATAL EXCEPTION [UnityMain]");
        assert_eq!(found(&mut CrashLog::default(), &unity), found(&mut CrashLog::default(), LOG));
    }

    #[test]
    fn a_link_that_breaks_at_any_line_loses_and_doubles_nothing() {
        for cut in 0..LOG.lines().count() {
            let mut log = CrashLog::default();
            LOG.lines().take(cut).for_each(|line| _ = log.read(line, Instant::now()));
            log.drop_beginnings();
            assert_eq!(log.take(None).len() + found(&mut log, LOG).len(), 5, "{cut}");
        }
    }

    #[test]
    fn only_the_packages_own_processes_belong_to_it() {
        let processes = [
            "com.example.other.game",
            "com.example.other.game:web",
            "mple.other.game",
            "com.example.other.game2",
            "game",
        ];
        assert_eq!(
            processes.map(|name| belongs_to(name, "com.example.other.game")),
            [true, true, true, false, false]
        );
    }
}
