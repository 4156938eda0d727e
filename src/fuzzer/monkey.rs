//! Monkey, Fastbot or APE on the phone. All three run under one process name.

use crate::device::{Fault, adb::Link};
use std::time::Duration;
use tokio::time::Instant;

pub const PROCESS: &str = "com.android.commands.monkey";
/// Kea2's Fastbot takes its steps on this port, so it is its host that must be stopped.
const STEP_PORT: u16 = 8090;

pub struct Monkey {
    link: Link,
    /// Separated by spaces.
    pids: String,
    /// The PID of the timer on the phone, and the time up to which that PID is surely still its own.
    timer: Option<(u32, Instant)>,
    has_ended: bool,
}

impl Monkey {
    pub async fn find(link: &Link) -> Result<Option<Self>, Fault> {
        let listed = link.query(&format!("pidof {PROCESS}")).await?;
        let pids: Vec<&str> = listed.split_whitespace().collect();
        let is_found =
            !pids.is_empty() && pids.iter().all(|pid| pid.parse::<u32>().is_ok_and(|pid| pid > 1));
        Ok(is_found.then(|| Self {
            link: link.clone(),
            pids: pids.join(" "),
            timer: None,
            has_ended: false,
        }))
    }

    pub async fn runs_by_itself(&self) -> bool {
        let sockets = self.link.query("cat /proc/net/tcp /proc/net/tcp6").await.unwrap_or_default();
        !listens_on(&sockets, STEP_PORT)
    }

    fn cancel_timer(&mut self) -> String {
        let running = self.timer.take().filter(|(_, until)| Instant::now() < *until);
        running.map_or(String::new(), |(timer, _)| format!("; kill {timer} 2>/dev/null"))
    }

    /// Stops it until `lease` from now. The timer is armed first, and outlives the connection.
    pub async fn pause(&mut self, lease: Duration) -> Result<(), Fault> {
        let (until, cancel, pids) = (Instant::now() + lease, self.cancel_timer(), &self.pids);
        let seconds = lease.as_secs_f32().ceil();
        let script = format!(
            "(sleep {seconds}; kill -CONT {pids}) </dev/null >/dev/null 2>&1 & echo $!{cancel}; kill -STOP {pids}"
        );
        let output = self.link.script(&script, Duration::ZERO).await?;
        let mut lines = output.lines();
        self.timer =
            lines.next().and_then(|timer| timer.trim().parse().ok()).map(|timer| (timer, until));
        match lines.next() {
            Some(complaint) if complaint.contains("No such process") => {
                self.has_ended = true;
                Err(Fault::Unusable("the fuzzer on the phone has ended".into()))
            }
            Some(complaint) => {
                Err(Fault::Unusable(format!("cannot pause the fuzzer on the phone: {complaint}")))
            }
            None => Ok(()),
        }
    }

    /// If this fails, the timer still resumes it.
    pub async fn resume(mut self) -> Result<(), Fault> {
        let resume =
            if self.has_ended { "true".into() } else { format!("kill -CONT {}", self.pids) };
        let script = resume + &self.cancel_timer();
        self.link.hurried().script(&script, Duration::ZERO).await.map(drop)
    }
}

fn listens_on(proc_net_tcp: &str, port: u16) -> bool {
    const LISTENING: &str = "0A";
    proc_net_tcp.lines().any(|row| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, _, LISTENING, ..] => local.ends_with(&format!(":{port:04X}")),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_listener_on_the_step_port_counts() {
        assert!(listens_on("  0: 00000000:1F9A 00000000:0000 0A 00000000:00000000", STEP_PORT));
        assert!(!listens_on("  0: 0100007F:1F9A 0100007F:9C40 06 00000000:00000000", STEP_PORT));
        assert!(!listens_on("  0: 00000000:2330 00000000:0000 0A 00000000:00000000", STEP_PORT));
    }
}
