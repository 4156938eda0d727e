//! Pausing and resuming the fuzzer. A pause is always a lease, which runs out by itself.

mod explorer;
mod host;
pub mod monkey;
mod patience;
pub mod random;
pub mod signals;

pub use explorer::Explorer;
pub use host::HostFuzzer;

use crate::{
    device::{Fault, adb::Link},
    text::note,
};
use monkey::Monkey;
use std::{process::ExitStatus, time::Duration};
use tokio::time::Instant;

/// What is stopped during a tarpit.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Pause {
    /// A Monkey on the phone that runs by itself, or else the fuzzer on this machine
    #[default]
    Auto,
    /// The process tree of the fuzzer on this machine
    Host,
    /// Monkey, Fastbot or APE on the phone
    Phone,
    Both,
    None,
}

pub struct Fuzzer {
    host: Option<HostFuzzer>,
    /// To the phone, where the target is one.
    link: Option<Link>,
    pause: Pause,
    lease: Duration,
    held: Option<Held>,
}

struct Held {
    monkey: Option<Monkey>,
    host: bool,
    until: Instant,
}

impl Fuzzer {
    pub fn new(
        host: Option<HostFuzzer>,
        link: Option<Link>,
        pause: Pause,
        lease: Duration,
    ) -> Self {
        Self { host, link, pause, lease, held: None }
    }

    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    pub fn holds_monkey(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.monkey.is_some())
    }

    /// Whether it ends when we do.
    pub fn is_ours(&self) -> bool {
        self.host.as_ref().is_some_and(HostFuzzer::is_ours)
    }

    pub fn has_ended(&mut self) -> bool {
        self.host.as_mut().is_some_and(HostFuzzer::has_ended)
    }

    /// Looked up anew for each pause, since a Monkey may have started or ended meanwhile.
    async fn choose(&self) -> Result<Held, Fault> {
        let mut monkey = match (self.pause, &self.link) {
            (Pause::Host | Pause::None, _) | (_, None) => None,
            (_, Some(link)) => Monkey::find(link).await?,
        };
        match (self.pause, &monkey) {
            (Pause::Auto, Some(found)) if self.host.is_some() && !found.runs_by_itself().await => {
                monkey = None
            }
            (Pause::Phone | Pause::Both, None) => {
                note("no Monkey, Fastbot or APE runs on the phone to be paused")
            }
            _ => {}
        }
        let host =
            matches!((self.pause, &monkey), (Pause::Host | Pause::Both, _) | (Pause::Auto, None));
        Ok(Held { monkey, host, until: Instant::now() })
    }

    /// Pauses it, or renews the pause, so that it outlasts work that takes `busy_for`.
    /// After a failure, call [`Fuzzer::release`].
    pub async fn hold(&mut self, busy_for: Duration) -> Result<(), Fault> {
        let held = match self.held.take() {
            Some(held) => held,
            None => self.choose().await?,
        };
        let held = self.held.insert(held);
        if held.until > Instant::now() + busy_for + self.lease / 2 {
            return Ok(());
        }
        let lease = self.lease.max(busy_for + self.lease / 2);
        held.until = Instant::now() + lease;
        if let Some(host) = self.host.as_mut().filter(|_| held.host) {
            host.pause(lease)
                .map_err(|cause| Fault::Unusable(format!("cannot pause the fuzzer: {cause}")))?;
        }
        match &mut held.monkey {
            Some(monkey) => monkey.pause(lease).await,
            None => Ok(()),
        }
    }

    pub async fn release(&mut self) {
        let Some(held) = self.held.take() else { return };
        self.host.iter_mut().for_each(HostFuzzer::resume);
        if let Some(monkey) = held.monkey
            && let Err(fault) = monkey.resume().await
        {
            note(format!("the fuzzer on the phone will resume when its lease runs out: {fault}"));
        }
    }

    /// Gives the status of a fuzzer that we started and that ended by itself.
    pub async fn finish(mut self) -> Option<ExitStatus> {
        self.release().await;
        self.host?.finish().await
    }
}
