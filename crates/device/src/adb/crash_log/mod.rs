//! Logcat's lines to crashes. A report takes many lines, other processes write between them, and
//! one death may be reported by several.

mod engines;
mod line;
mod report;

use crate::console_lines::ConsoleLines;
use line::{Kind, Line, Meaning, Role};
use report::{Cause, Report, VANISHED};
use slidescout_io::record::{Event, cause_key, shortened};
use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, Hash, RandomState},
};
use tokio::time::Instant;

const MAX_LINES: usize = 400;
const TRACE_LINES: usize = 30;
const MAX_OPEN: usize = 64;
const MAX_REMEMBERED: usize = 100_000;
/// The kernel keeps only this many letters of a process's name, the last ones.
const SHORT_NAME: usize = 15;
const MINUTES_IN_A_DAY: u32 = 24 * 60;

pub struct Crash {
    pub event: Event,
    pub began: Instant,
}

#[derive(Default)]
pub struct CrashLog {
    open: Vec<Report>,
    /// Every line, with its writer's PID.
    unread: ConsoleLines<(u32, String)>,
    whole: Vec<Report>,
    /// Each process's name, where it is known.
    names: HashMap<u32, String>,
    /// The processes whose end has a cause already, or was meant.
    explained: HashSet<u32>,
    counted: HashSet<u64>,
    hasher: RandomState,
}

/// Whether a process is the package's own, or one of its `:named` ones.
pub fn belongs_to(process: &str, package: &str) -> bool {
    let is_shortened = process.len() == SHORT_NAME && package.ends_with(process);
    process.split(':').next() == Some(package) || is_shortened
}

fn pattern(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("a valid pattern")
}

fn minute_of_day(stamp: &str) -> Option<u32> {
    let mut parts = stamp.rsplit(' ').next()?.split(':').map(|part| part.parse::<u8>().ok());
    Some(60 * u32::from(parts.next()??) + u32::from(parts.next()??))
}

impl CrashLog {
    /// Those of these processes, and of the package's others.
    pub fn take_lines(&mut self, pids: &[u32], package: &str) -> Vec<String> {
        let is_its = |pid: &u32| {
            pids.contains(pid) || self.names.get(pid).is_some_and(|name| belongs_to(name, package))
        };
        self.unread
            .take()
            .into_iter()
            .filter(|(pid, _)| is_its(pid))
            .map(|(_, line)| line)
            .collect()
    }

    /// Gives a PID whose name is needed and not known.
    pub fn read(&mut self, line: &str, now: Instant) -> Option<u32> {
        let line = Line::split(line)?;
        self.unread.add((line.pid, format!("{}: {}", line.tag, line.text)));
        match line.meaning()? {
            Meaning::Started(pid, name) => {
                self.explained.remove(&pid);
                self.name(pid, name);
            }
            Meaning::Stopped(pid) => self.explain(pid),
            Meaning::Report(kind, pid, role) => {
                let is_new = self.add(kind, pid, role, (line.stamp, line.tag, line.text), now);
                let needs_name = is_new && matches!(kind, Kind::Script | Kind::Renderer);
                return Some(pid).filter(|pid| needs_name && !self.names.contains_key(pid));
            }
        }
        None
    }

    /// It counts unless the log explains it soon.
    pub fn note_vanished(&mut self, pid: u32, name: &str, now: Instant) {
        self.name(pid, name);
        self.add(Kind::Exit, pid, Role::Either, ("", "", VANISHED), now);
    }

    /// Says whether that began a report.
    fn add(
        &mut self,
        kind: Kind,
        pid: u32,
        role: Role,
        (stamp, tag, text): (&str, &str, &str),
        now: Instant,
    ) -> bool {
        let is_its = |report: &Report| {
            (report.kind, report.pid) == (kind, pid) && (kind != Kind::Script || report.tag == tag)
        };
        let open = self.open.iter().position(is_its);
        let (index, is_new) = match (role, open) {
            (Role::Continues, None) => return false,
            (Role::Continues | Role::Either, Some(index)) => (index, false),
            _ => {
                let ended = open.or((self.open.len() >= MAX_OPEN).then_some(0));
                self.whole.extend(ended.map(|index| self.open.remove(index)));
                let (tag, stamp, lines) = (tag.into(), String::new(), Vec::new());
                self.open.push(Report { kind, pid, tag, stamp, lines, began: now, added_at: now });
                (self.open.len() - 1, true)
            }
        };
        let report = &mut self.open[index];
        report.lines.extend((report.lines.len() < MAX_LINES).then(|| text.into()));
        report.added_at = now;
        if report.stamp.is_empty() {
            report.stamp = stamp.into();
        }
        if let Some(victim) = report.victim().filter(|_| kind != Kind::Exit) {
            self.explain(victim);
            // A tombstone takes the place of the signal that it is about.
            let is_its_signal = |open: &mut Report| (open.kind, open.pid) == (Kind::Signal, victim);
            if is_new
                && kind == Kind::Tombstone
                && let Some(signal) = self.open.extract_if(.., is_its_signal).last()
                && let Some(tombstone) = self.open.last_mut()
            {
                tombstone.began = signal.began;
            }
        }
        is_new
    }

    fn explain(&mut self, pid: u32) {
        if self.explained.len() >= MAX_REMEMBERED {
            self.explained.clear();
        }
        self.explained.insert(pid);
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

    pub fn is_dying(&self, pid: u32) -> bool {
        self.open
            .iter()
            .any(|report| report.victim() == Some(pid) && !report.is_whole(Instant::now()))
    }

    /// A report that the link cut before its cause will come again in full.
    pub fn drop_beginnings(&mut self) {
        self.open.retain(|report| {
            !matches!(report.kind, Kind::Java | Kind::Anr) || report.lines.len() > 2
        });
    }

    /// The crashes that are whole by `now`, or all if there is no time. None is given twice.
    pub fn take(&mut self, now: Option<Instant>) -> Vec<Crash> {
        self.whole
            .extend(self.open.extract_if(.., |report| now.is_none_or(|now| report.is_whole(now))));
        let mut reports = std::mem::take(&mut self.whole);
        reports.sort_by_key(|report| report.began);
        reports.into_iter().filter_map(|report| self.first_time(report)).collect()
    }

    /// What has been read so far is an earlier run's. A script's error counts if it comes again.
    pub fn forget_so_far(&mut self) {
        self.unread.take();
        self.whole.append(&mut self.open);
        let scripts = self.whole.extract_if(.., |report| report.kind == Kind::Script);
        self.counted
            .extend(scripts.map(|report| self.hasher.hash_one((&report.stamp, report.pid))));
        self.take(None);
    }

    fn is_counted(&self, identity: impl Hash) -> bool {
        self.counted.contains(&self.hasher.hash_one(identity))
    }

    /// Says whether it is the first time.
    fn count(&mut self, identity: impl Hash) -> bool {
        self.counted.len() < MAX_REMEMBERED && self.counted.insert(self.hasher.hash_one(identity))
    }

    fn first_time(&mut self, report: Report) -> Option<Crash> {
        let Report { pid, stamp, lines, .. } = &report;
        let Cause { kind, process, message, source } =
            match report.cause(self.names.get(pid).map(String::as_str)) {
                _ if report.kind == Kind::Exit && !self.explained.insert(*pid) => return None,
                cause => cause?,
            };
        let is_first = match (report.victim(), minute_of_day(stamp)) {
            // A script may throw on every frame.
            _ if report.kind == Kind::Script => {
                !self.is_counted((stamp, pid))
                    && self.count((pid, cause_key(kind, &source, &message)))
            }
            // A process dies once, though its PID is used again later. A Java crash can be survived.
            (Some(victim), Some(minute)) if kind != "java" => {
                let near = [1, MINUTES_IN_A_DAY - 1].map(|more| (minute + more) % MINUTES_IN_A_DAY);
                !near.iter().any(|near| self.is_counted((victim, near)))
                    && self.count((victim, minute))
            }
            _ => self.count((stamp, pid, &lines[..lines.len().min(3)])),
        };
        let trace = lines.iter().take(TRACE_LINES).map(|line| shortened(line)).collect();
        let [process, message, source] =
            [process, message, source].map(|text| shortened(text.trim()));
        let event = Event::Crash {
            kind: kind.into(),
            process,
            message,
            source,
            trace,
            console: Vec::new(),
        };
        is_first.then_some(Crash { event, began: report.began })
    }
}

#[cfg(test)]
mod tests;
