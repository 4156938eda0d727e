//! Monkey, Fastbot or APE on the phone. All three run under one process name.

use crate::device::{Fault, adb::Link};
use std::time::Duration;
use tokio::time::Instant;

pub const PROCESS: &str = "com.android.commands.monkey";
/// Kea2's Fastbot takes its steps on this port, so it is its host that must be stopped.
const STEP_PORT: u16 = 8090;
/// More than this is a `pidof` that lists every process.
const MOST_MONKEYS: usize = 8;
/// A timer this near its end is left to run out, as its PID could be free when our request lands.
const LAST_MOMENT: Duration = Duration::from_millis(250);

pub struct Monkey {
    link: Link,
    /// The PID of the timer on the phone, and the time up to which that PID is surely still its own.
    timer: Option<(u32, Instant)>,
}

/// The phone looks the name up at that very moment, so no PID is kept that could be reused.
fn signal(name: &str) -> String {
    format!("kill -{name} $(pidof {PROCESS})")
}

impl Monkey {
    pub async fn find(link: &Link) -> Result<Option<Self>, Fault> {
        let listed = link.ask(&format!("pidof {PROCESS}")).await?;
        let pids: Vec<&str> = listed.split_whitespace().collect();
        let is_found = (1..=MOST_MONKEYS).contains(&pids.len())
            && pids.iter().all(|pid| pid.parse::<u32>().is_ok_and(|pid| pid > 1));
        Ok(is_found.then(|| Self { link: link.clone(), timer: None }))
    }

    pub async fn runs_by_itself(&self) -> bool {
        let sockets = self.link.ask("cat /proc/net/tcp /proc/net/tcp6").await.unwrap_or_default();
        !listens_on_step_port(&sockets)
    }

    fn cancel_timer(&mut self) -> String {
        let running = self.timer.take().filter(|(_, until)| Instant::now() + LAST_MOMENT < *until);
        running.map_or(String::new(), |(timer, _)| format!("; kill {timer} 2>/dev/null"))
    }

    /// Stops it until `lease` from now. The timer is armed first, and outlives the connection.
    /// Says whether it is still there.
    pub async fn pause(&mut self, lease: Duration) -> Result<bool, Fault> {
        let (until, cancel) = (Instant::now() + lease, self.cancel_timer());
        let (seconds, stop, resume) = (lease.as_secs_f32(), signal("STOP"), signal("CONT"));
        let script = format!(
            "(sleep {seconds:.2}; {resume}) </dev/null >/dev/null 2>&1 & echo $!{cancel}; {stop}"
        );
        let reply = self.link.script(&script, Duration::ZERO).await?;
        let mut lines = reply.text.lines();
        self.timer =
            lines.next().and_then(|timer| timer.trim().parse().ok()).map(|timer| (timer, until));
        match reply.code {
            0 => Ok(true),
            _ if Self::find(&self.link).await?.is_none() => Ok(false),
            _ => Err(Fault::Unusable(format!(
                "cannot pause the fuzzer on the phone: {}. Start it as the same user as `adb shell`, \
                 or use --pause none.",
                lines.next().unwrap_or("`kill` failed")
            ))),
        }
    }

    /// If this fails, the timer still resumes it.
    pub async fn resume(&mut self) -> Result<(), Fault> {
        let script = signal("CONT") + &self.cancel_timer();
        self.link.hurried().script(&script, Duration::ZERO).await.map(drop)
    }
}

pub fn listens_on_step_port(proc_net_tcp: &str) -> bool {
    const LISTENING: &str = "0A";
    proc_net_tcp.lines().any(|row| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, _, LISTENING, ..] => local.ends_with(&format!(":{STEP_PORT:04X}")),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_listener_on_the_step_port_counts() {
        assert!(listens_on_step_port("  0: 00000000:1F9A 00000000:0000 0A 00000000:00000000"));
        assert!(!listens_on_step_port("  0: 0100007F:1F9A 0100007F:9C40 06 00000000:00000000"));
        assert!(!listens_on_step_port("  0: 00000000:2330 00000000:0000 0A 00000000:00000000"));
    }
}
