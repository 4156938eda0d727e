//! Taking tasks from the queue, one for each free browser or phone.

use super::{
    Broker, ORDER_VERSION, Order, archive,
    broker::{ACK_WAIT, patiently},
    memory, result_key,
};
use crate::farm::{
    JobRunner, PhoneSlot, Task,
    attempt::Ending,
    results::{RunResult, Status},
    task::{Game, Job},
};
use async_nats::jetstream::{AckKind, Message, consumer::PullConsumer, kv::CreateErrorKind};
use futures_util::{
    StreamExt,
    future::{join, join_all},
};
use slidescout_core::error::{Error, Result};
use slidescout_device::{
    adb::Link,
    browser::{
        find_chromium,
        site::{self, ANY_HOST},
    },
};
use slidescout_io::{script::Text, text::note};
use std::{
    path::{Component, Path},
    time::Duration,
};
use tokio::time::{sleep, timeout};

/// A task that could not run is tried this often. One whose workers vanish gets some more, since a
/// worker that is killed takes sound tasks with it.
const MOST_TRIES: i64 = 3;
const MOST_DELIVERIES: i64 = 6;
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(500);
const RETRY_AFTER: Duration = Duration::from_secs(2);
/// A phone that has failed a task leaves it to the others for this long, and twice that the next time.
const PHONE_RESTS: Duration = Duration::from_secs(15);
/// A job may have only these of a worker's variables.
const SECRET_PREFIX: &str = "SLIDESCOUT_SECRET_";

pub struct Worker<'a> {
    pub broker: &'a Broker,
    pub runner: &'a JobRunner,
    pub allows_commands: bool,
}

#[derive(PartialEq)]
enum Handled {
    Settled,
    Returned,
    PhoneLost,
}

impl Worker<'_> {
    /// Until it is asked to stop. The tasks under way then go back to the queue.
    pub async fn run(&self, browsers: usize, phones: &[PhoneSlot]) -> Result<()> {
        let chromium = find_chromium(&self.runner.config.browser);
        if let Some(error) = chromium.as_ref().err().filter(|_| browsers > 0) {
            note(format!("taking no web games: {error}"));
        }
        let consumers = async |pools: &[(&str, bool)]| -> Result<Vec<PullConsumer>> {
            let wanted = pools.iter().filter(|(_, is_wanted)| *is_wanted);
            join_all(wanted.map(|(pool, _)| self.broker.consumer(pool))).await.into_iter().collect()
        };
        let for_browsers = consumers(&[
            ("web", chromium.is_ok()),
            ("arcade", true),
            ("arcade-commands", self.allows_commands),
        ])
        .await?;
        let for_phones =
            consumers(&[("phone", true), ("phone-commands", self.allows_commands)]).await?;
        note(format!("waiting for jobs, with {browsers} browsers and {} phones", phones.len()));
        join(
            join_all((0..browsers).map(|_| self.serve(for_browsers.clone(), None))),
            join_all(phones.iter().map(|phone| self.serve(for_phones.clone(), Some(phone)))),
        )
        .await;
        let _ = timeout(RETRY_AFTER, self.broker.jetstream.client().flush()).await;
        Ok(())
    }

    async fn serve(&self, mut consumers: Vec<PullConsumer>, phone: Option<&PhoneSlot>) {
        let (stop, mut complaint, mut losses) = (&self.runner.stop, String::new(), 0);
        while !stop.is_asked() {
            let (link, claim) = match phone {
                None => (None, None),
                Some(phone) => match phone.reach(&self.runner.config).await {
                    Ok((link, claim)) => (Some(link), Some(claim)),
                    Err(error) => {
                        if std::mem::replace(&mut complaint, error.to_string()) != complaint {
                            note(format!("{} takes no jobs for now: {error}", phone.serial));
                        }
                        stop.unless_asked(sleep(RETRY_AFTER)).await;
                        continue;
                    }
                },
            };
            let rest = match next(&mut consumers).await {
                None => LOOK_AGAIN_AFTER,
                Some(message) => {
                    let is_lost = self.handle(&message, link).await == Handled::PhoneLost;
                    losses = if is_lost { losses + 1 } else { 0 };
                    PHONE_RESTS * ((1 << losses.min(8)) / 2)
                }
            };
            drop(claim);
            stop.unless_asked(sleep(rest)).await;
        }
    }

    async fn handle(&self, message: &Message, phone: Option<Link>) -> Handled {
        let heartbeat = async {
            loop {
                sleep(ACK_WAIT / 5).await;
                let _ = message.ack_with(AckKind::Progress).await;
            }
        };
        let handled = tokio::select! { handled = self.settle(message, phone) => handled, never = heartbeat => never };
        let handled = handled
            .map_err(|error| note(format!("a job goes back to the queue: {error}")))
            .unwrap_or(Handled::Returned);
        // Our own stop is none of the job's tries, so it is queued afresh.
        let is_ours = handled == Handled::Returned && self.runner.stop.is_asked();
        let requeue = async {
            self.broker
                .jetstream
                .publish(message.subject.clone(), message.payload.clone())
                .await
                .ok()?
                .await
                .ok()
        };
        let is_requeued =
            is_ours && timeout(RETRY_AFTER, requeue).await.is_ok_and(|stored| stored.is_some());
        let delay = (!self.runner.stop.is_asked()).then_some(RETRY_AFTER);
        // If this is lost, the task comes again and is found to be done.
        let _ = timeout(
            RETRY_AFTER,
            message.ack_with(if handled == Handled::Settled || is_requeued {
                AckKind::Ack
            } else {
                AckKind::Nak(delay)
            }),
        )
        .await;
        handled
    }

    async fn settle(&self, message: &Message, phone: Option<Link>) -> Result<Handled> {
        let Ok(order) = serde_json::from_slice::<Order<serde_json::Value>>(&message.payload) else {
            note("a message in the queue is no job, and is dropped");
            return Ok(Handled::Settled);
        };
        let (key, label) = (result_key(&order.batch, &order.label), &order.label);
        if self
            .broker
            .results
            .get(&key)
            .await
            .map_err(|cause| self.broker.failure(cause))?
            .is_some()
        {
            return Ok(Handled::Settled);
        }
        let delivery = message.info().map_or(1, |info| info.delivered);
        let scratch = tempfile::TempDir::with_prefix("slidescout-job-")
            .map_err(|cause| Error::unwritable(&std::env::temp_dir(), cause))?;
        let (folder, mut handled) = (scratch.path().join("run"), Handled::Settled);
        let mut result = if delivery > MOST_DELIVERIES {
            RunResult::error(
                label.clone(),
                format!(
                    "{MOST_DELIVERIES} workers began it and none finished it. Try it with `farm run`."
                ),
            )
        } else {
            note(format!("{label} begins"));
            match self.attempt(&order, scratch.path(), &folder, phone).await {
                Ok(Ending::Done(result)) => RunResult { label: label.clone(), ..*result },
                Ok(Ending::Stopped) => return Ok(Handled::Returned),
                Ok(Ending::PhoneLost(why)) => {
                    handled = Handled::PhoneLost;
                    RunResult::error(label.clone(), why)
                }
                Err(error) => RunResult::error(label.clone(), error),
            }
        };
        note(result.line());
        if result.status == Status::Error && delivery < MOST_TRIES {
            return Ok(if handled == Handled::PhoneLost { handled } else { Handled::Returned });
        }
        let store = self.store(&key, &mut result, &folder);
        Ok(self
            .runner
            .stop
            .unless_asked(store)
            .await
            .transpose()?
            .map_or(Handled::Returned, |()| Handled::Settled))
    }

    async fn attempt(
        &self,
        order: &Order<serde_json::Value>,
        scratch: &Path,
        folder: &Path,
        phone: Option<Link>,
    ) -> Result<Ending> {
        let job = serde_json::from_value::<Job>(order.job.clone())
            .ok()
            .filter(|_| order.version <= ORDER_VERSION);
        let mut job = job.ok_or_else(|| {
            Error::Input("it was submitted by a later slidescout. Upgrade the workers.".into())
        })?;
        self.check(&job)?;
        let is_packed = !job.needs_phone();
        if let Some(path) = job.game.local_path() {
            let (name, file) = (
                path.to_string_lossy().into_owned(),
                scratch.join(if is_packed { "game.tar" } else { "game.apk" }),
            );
            match self
                .runner
                .stop
                .unless_asked(patiently(async || self.broker.download(&name, &file).await))
                .await
                .transpose()?
            {
                None => return Ok(Ending::Stopped),
                Some(false) => {
                    return Err(Error::Service(
                        "the server no longer has its game. Submit it again.".into(),
                    ));
                }
                Some(true) => *path = if is_packed { scratch.join("game") } else { file.clone() },
            }
            is_packed.then(|| archive::unpack(&file, path)).transpose()?;
        }
        std::fs::create_dir(folder).map_err(|cause| Error::unwritable(folder, cause))?;
        let task =
            Task { job: job.into(), seed: order.label.seed, no_escape: order.label.no_escape };
        let run = async |memory| self.runner.run(&task, phone, folder, memory).await;
        Ok(match order.remembers && !task.no_escape {
            true => memory::during(self.broker, &task.job.memory_key, run).await,
            false => run(None).await,
        })
    }

    /// Whoever can write to the queue must not get at this machine or its network through it.
    fn check(&self, job: &Job) -> Result<()> {
        let refused = |why: &str| Err(Error::Input(format!("it {why}.")));
        if job.has_commands() && !self.allows_commands {
            return refused("has commands of its own. Start a worker with --allow-commands");
        }
        for text in job.guidance.script.iter().flat_map(|script| script.texts()) {
            if let Text::Secret(name) = text
                && !name.starts_with(SECRET_PREFIX)
                && !self.allows_commands
            {
                return refused(&format!(
                    "would type ${name}. Give the variable a name that begins with {SECRET_PREFIX}"
                ));
            }
        }
        let is_inside = |page: &str| {
            Path::new(page).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let wanted = match &job.game {
            Game::Address(address) => match url::Url::parse(address) {
                Ok(url) if ["http", "https"].contains(&url.scheme()) => {
                    vec![url.host_str().unwrap_or_default().into()]
                }
                _ => return refused("names no web address"),
            },
            Game::Folder { page, .. } if !is_inside(page) => {
                return refused("names a page outside its game");
            }
            _ => job.allow_host.clone(),
        };
        for host in wanted {
            let host = site::checked(&host)?;
            if !self.runner.hosts.iter().any(|allowed| *allowed == host || allowed == ANY_HOST) {
                return refused(&format!(
                    "would reach {host:?}. Start the workers with --allow-host={host:?}"
                ));
            }
        }
        Ok(())
    }

    /// The first result stands. Each try has a folder of its own, so that the two belong together.
    async fn store(&self, key: &str, result: &mut RunResult, folder: &Path) -> Result<()> {
        if folder.read_dir().is_ok_and(|mut files| files.next().is_some()) {
            let (name, packed) =
                (format!("{key}/{}", uuid::Uuid::new_v4()), archive::pack_run(folder));
            match packed {
                Ok(packed) => {
                    result.folder = Some(
                        patiently(async || self.broker.upload(&name, packed.path()).await)
                            .await
                            .map(|()| name)?,
                    )
                }
                Err(error) => note(format!("the folder of {} is not kept: {error}", result.label)),
            }
        }
        let stored = serde_json::json!(result).to_string();
        let create = async || match self.broker.results.create(key, stored.clone().into()).await {
            Err(cause) if cause.kind() != CreateErrorKind::AlreadyExists => {
                Err(self.broker.failure(cause))
            }
            _ => Ok(()),
        };
        patiently(create).await
    }
}

/// The pools take turns, and nothing is fetched ahead.
async fn next(consumers: &mut [PullConsumer]) -> Option<Message> {
    for _ in 0..consumers.len() {
        consumers.rotate_left(1);
        let fetch = async {
            consumers[0].fetch().max_messages(1).messages().await.ok()?.next().await?.ok()
        };
        if let Ok(Some(message)) = timeout(Duration::from_secs(5), fetch).await {
            return Some(message);
        }
    }
    None
}
