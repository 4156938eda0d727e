//! Following the phone's log across lost links. What was in it at the start is an earlier run's.

use super::{
    Link,
    crash_log::{Crash, CrashLog},
    processes,
};
use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    sync::Notify,
    task::JoinSet,
    time::{Instant, sleep},
};

const LOGCAT: &str = "logcat -v threadtime -b main -b system -b crash";
/// Every tag, since a filter cannot name one with spaces, as Cocos2d-x has.
const TAGS: &str = "'*:D'";
const MAX_LINE_BYTES: u64 = 8192;
/// For a log of many megabytes.
const DUMP_TAKES: Duration = Duration::from_secs(10);
const RETRY_AFTER: Duration = Duration::from_secs(2);
/// For the rest of a report that had begun when the run ended.
const LAST_WAIT: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Shared {
    log: Mutex<CrashLog>,
    link_is_back: Notify,
}

impl Shared {
    fn log(&self) -> MutexGuard<'_, CrashLog> {
        self.log.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

/// Follows until it is dropped.
pub struct Logcat {
    shared: Arc<Shared>,
    /// Why the log cannot be read, until someone has been told.
    pub complaint: Option<String>,
    is_readable: bool,
    has_ended: bool,
    _task: JoinSet<()>,
}

async fn learn_names(link: &Link, shared: &Shared) {
    let running = processes::list(link).await.unwrap_or_default();
    running.iter().for_each(|(pid, name)| shared.log().name(*pid, name));
}

async fn read_to_its_end(link: &Link, command: &str, shared: &Shared) -> Option<()> {
    let (mut stream, mut line) = (BufReader::new(link.follow(command).await.ok()?), Vec::new());
    let mut unnamed = None;
    while (&mut stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await.ok()? > 0 {
        // The last line of a stream that broke may lack its end.
        let is_whole = line.ends_with(b"\n") || line.len() as u64 == MAX_LINE_BYTES;
        let wanted = is_whole
            .then(|| shared.log().read(&String::from_utf8_lossy(&line), Instant::now()))
            .flatten();
        if wanted.is_some() && std::mem::replace(&mut unnamed, wanted) != wanted {
            learn_names(link, shared).await;
        }
        line.clear();
    }
    Some(())
}

impl Logcat {
    /// Goes by what the log holds and not by its times, since a phone's clock may be set at any moment.
    pub async fn follow(link: Link) -> Self {
        let (shared, mut task) = (Arc::new(Shared::default()), JoinSet::new());
        learn_names(&link, &shared).await;
        let earlier = link.script(&format!("{LOGCAT} -d {TAGS}"), DUMP_TAKES).await;
        let lines = earlier.iter().flat_map(|reply| reply.text.lines());
        lines.clone().for_each(|line| _ = shared.log().read(line, Instant::now()));
        shared.log().forget_so_far();
        let complaint = earlier.as_ref().is_ok_and(|reply| reply.code != 0).then(|| {
            format!(
                "crashes may go unseen, as `logcat` failed with {:?}. Turn on the logger buffers in \
                 the phone's developer options.",
                lines.last().unwrap_or("no message")
            )
        });

        let from_now = format!("{LOGCAT} -T 1 {TAGS}");
        // Reading it all again finds what happened while the link was down.
        let again = if earlier.is_ok() { format!("{LOGCAT} {TAGS}") } else { from_now.clone() };
        let theirs = shared.clone();
        task.spawn(async move {
            for command in [&from_now].into_iter().chain(std::iter::repeat(&again)) {
                // A connection over a link that was lost may stay open and silent.
                let has_broken = tokio::select! {
                    _ = read_to_its_end(&link, command, &theirs) => true,
                    () = theirs.link_is_back.notified() => false,
                };
                theirs.log().drop_beginnings();
                if has_broken {
                    sleep(RETRY_AFTER).await;
                }
            }
        });
        Self { shared, is_readable: complaint.is_none(), complaint, has_ended: false, _task: task }
    }

    pub fn renew(&self) {
        self.shared.link_is_back.notify_waiters();
    }

    /// With no log, it cannot be told from a process that was stopped on purpose.
    pub fn note_vanished(&self, pid: u32, name: &str) {
        if self.is_readable {
            self.shared.log().note_vanished(pid, name, Instant::now());
        }
    }

    pub fn is_dying(&self, pids: &[u32]) -> bool {
        pids.iter().any(|&pid| self.shared.log().is_dying(pid))
    }

    pub fn take_lines(&self, pids: &[u32], package: &str) -> Vec<String> {
        self.shared.log().take_lines(pids, package)
    }

    pub fn take(&self) -> Vec<Crash> {
        self.shared.log().take((!self.has_ended).then(Instant::now))
    }

    pub async fn finish(&mut self) {
        if self.shared.log().is_mid_report() {
            sleep(LAST_WAIT).await;
        }
        self.has_ended = true;
    }
}
