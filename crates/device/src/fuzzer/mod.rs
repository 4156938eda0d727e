//! Pausing and resuming the fuzzer. A pause is always a lease, which runs out by itself.

mod explorer;
mod host;
mod inspector;
pub mod lease;
pub mod monkey;
mod new_screen_timer;
pub mod random;
mod screen_map;
mod timer;
mod widgets;

pub use explorer::Explorer;
pub use host::HostFuzzer;
pub use inspector::{Inspector, Move, Strategy};

use crate::{Fault, adb::Link};
use monkey::Monkey;
use slidescout_core::config::Config;
use slidescout_io::text::note;
use std::{process::ExitStatus, time::Duration};
use tokio::time::Instant;

/// Whatever is under way, so that the fuzzer runs within 15 s of our last sign of life.
const LONGEST_LEASE: Duration = Duration::from_secs(14);
const MONKEY_SOUGHT_EVERY: Duration = Duration::from_secs(3);

/// What is stopped during a tarpit.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, serde::Deserialize, serde::Serialize,
)]
#[serde(rename_all = "lowercase")]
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
    longest_pause: Duration,
    held: Option<Held>,
    /// A Monkey that a lost link kept us from resuming, and when its lease ends.
    owed: Option<(Monkey, Instant)>,
    has_monkey: bool,
    next_search_at: Instant,
}

struct Held {
    monkey: Option<Monkey>,
    /// For a moment, until the next renewal.
    is_monkey_let_run: bool,
    host: bool,
    since: Instant,
    until: Instant,
}

impl Held {
    fn holds_monkey(&mut self) -> bool {
        self.is_monkey_let_run |= self.monkey.as_mut().is_some_and(Monkey::was_awaited);
        self.monkey.is_some() && !self.is_monkey_let_run
    }
}

/// Why a pause is over without our ending it.
pub enum Lapse {
    Limit,
    Lease,
}

impl Fuzzer {
    pub fn new(
        host: Option<HostFuzzer>,
        link: Option<Link>,
        pause: Pause,
        config: &Config,
    ) -> Self {
        Self {
            host,
            link,
            pause,
            lease: Duration::from_millis(config.device.lease_ms),
            longest_pause: Duration::from_millis(config.session.max_pause_ms),
            held: None,
            owed: None,
            has_monkey: false,
            next_search_at: Instant::now(),
        }
    }

    pub fn lapse(&self) -> Option<Lapse> {
        let held = self.held.as_ref().filter(|held| held.until <= Instant::now())?;
        let has_stopped_any = held.monkey.is_some() || held.host && self.host.is_some();
        let is_at_limit = held.until >= held.since + self.longest_pause;
        if is_at_limit { Some(Lapse::Limit) } else { has_stopped_any.then_some(Lapse::Lease) }
    }

    /// One that slidescout does not know of may run all the same.
    pub fn is_known(&self) -> bool {
        self.host.is_some() || self.has_monkey
    }

    pub fn is_on_this_machine(&self) -> bool {
        self.host.is_some()
    }

    /// Looks now and then. Says, once, that a Monkey that was there is gone.
    pub async fn misses_monkey(&mut self) -> bool {
        let Some(link) = self.link.as_ref().filter(|_| Instant::now() >= self.next_search_at)
        else {
            return false;
        };
        self.next_search_at = Instant::now() + MONKEY_SOUGHT_EVERY;
        let Ok(found) = Monkey::find(&link.hurried()).await else { return false };
        std::mem::replace(&mut self.has_monkey, found.is_some()) && found.is_none()
    }

    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    pub fn holds_monkey(&mut self) -> bool {
        self.held.as_mut().is_some_and(Held::holds_monkey)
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
        tracing::debug!(on_phone = monkey.is_some(), on_this_machine = host, "pausing the fuzzer");
        let now = Instant::now();
        Ok(Held { monkey, is_monkey_let_run: false, host, since: now, until: now })
    }

    /// Pauses it, or renews the pause, so that it outlasts work that takes `busy_for`.
    /// After a failure, call [`Fuzzer::release`].
    pub async fn hold(&mut self, busy_for: Duration) -> Result<(), Fault> {
        let held = match self.held.take() {
            Some(held) => held,
            None => self.choose().await?,
        };
        let held = self.held.insert(held);
        self.owed.take_if(|_| held.monkey.is_some());
        let (now, limit) = (Instant::now(), held.since + self.longest_pause);
        let needed = (now + busy_for + self.lease / 2).min(limit);
        let is_running = held.monkey.is_some() && !held.holds_monkey();
        if held.until >= needed && !is_running || now >= limit {
            return Ok(());
        }
        held.until = needed.max(now + self.lease).min(now + LONGEST_LEASE).min(limit);
        if let Some(host) = self.host.as_mut().filter(|_| held.host) {
            host.pause(held.until - now).map_err(|cause| {
                Fault::Unusable(format!(
                    "cannot pause the fuzzer: {cause}. Run it as the same user, or use --pause none."
                ))
            })?;
        }
        held.is_monkey_let_run = false;
        if let Some(monkey) = &mut held.monkey
            && !monkey.pause(held.until - now).await?
        {
            (held.monkey, self.has_monkey, self.next_search_at) = (None, true, now);
        }
        Ok(())
    }

    /// Until the next [`Fuzzer::hold`]. Android waits for a Monkey's word on each activity.
    pub async fn let_monkey_run(&mut self) -> Result<(), Fault> {
        match &mut self.held {
            Some(Held { monkey: Some(monkey), is_monkey_let_run: is_let_run @ false, .. }) => {
                *is_let_run = true;
                monkey.resume().await
            }
            _ => Ok(()),
        }
    }

    pub async fn release(&mut self) {
        if let Some(held) = self.held.take() {
            self.host.iter_mut().for_each(HostFuzzer::resume);
            self.owed = held.monkey.map(|monkey| (monkey, held.until));
        } else {
            self.owed.take_if(|(_, until)| *until <= Instant::now());
        }
        if let Some((monkey, _)) = &mut self.owed
            && monkey.resume().await.is_ok()
        {
            self.owed = None;
        }
    }

    /// Gives the status of a fuzzer that we started and that ended by itself.
    pub async fn finish(mut self) -> Option<ExitStatus> {
        self.release().await;
        self.host?.finish().await
    }
}
