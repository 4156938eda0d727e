//! Each job runs on a thread of its own, so that one that hangs or panics ends alone.

use super::{
    JobRunner, Task,
    attempt::{Attempt, Ending},
    results::RunResult,
};
use slidescout_device::{ClockKind, adb::Link};
use slidescout_io::record::memory::Memory;
use std::{path::Path, time::Duration};
use tokio::{sync::oneshot, time::timeout};

/// On top of a job's duration, for installing, resetting, launching and ending.
const GRACE: Duration = Duration::from_secs(900);
/// A heavy game on a busy machine is stepped more slowly than it would run.
const MOST_SLOWDOWN: u32 = 20;

impl JobRunner {
    pub async fn run(
        &self,
        task: &Task,
        phone: Option<Link>,
        folder: &Path,
        memory: Option<Memory>,
    ) -> Ending {
        let (reply, ending) = oneshot::channel();
        let attempt = Attempt { runner: self.clone(), task: task.clone(), folder: folder.into() };
        let slowdown = if task.job.clock == Some(ClockKind::Stepped) { MOST_SLOWDOWN } else { 1 };
        let (runtime, limit) = (
            tokio::runtime::Handle::current(),
            Duration::from_millis(task.job.duration_ms)
                .saturating_mul(slowdown)
                .saturating_add(GRACE),
        );
        let work =
            move || {
                drop(reply.send(
                    runtime.block_on(async { timeout(limit, attempt.run(phone, memory)).await }),
                ))
            };
        let reason = match std::thread::Builder::new().spawn(work) {
            Err(cause) => format!("cannot start it: {cause}. Raise this user's limit on threads."),
            // The second deadline is for a thread that no longer even waits.
            Ok(_) => match timeout(limit.saturating_add(Duration::from_secs(30)), ending).await {
                Ok(Ok(Ok(ending))) => return ending,
                Ok(Err(_)) => {
                    "slidescout itself failed on it. Please report that, with its standard error."
                        .into()
                }
                _ => "it hung, and was ended. Try its game with `slidescout explore`.".into(),
            },
        };
        Ending::Done(Box::new(RunResult::error(task.label(), reason)))
    }
}
