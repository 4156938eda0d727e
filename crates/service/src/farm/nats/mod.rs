//! A batch over NATS JetStream: a work queue for tasks, buckets for results and memory, and an
//! object store for games and run folders.

mod archive;
mod broker;
pub mod collect;
pub mod memory;
pub mod submit;
pub mod worker;

pub use broker::{Access, Broker};

use super::task::{Game, Job, Label};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// A worker that knows only version 1 would pass a job without looking for its checkpoints.
const ORDER_VERSION: u32 = 2;

/// A task on its way. The paths in its job are names in the object store.
#[derive(Deserialize, Serialize)]
struct Order<J = Job> {
    version: u32,
    batch: String,
    label: Label,
    remembers: bool,
    job: J,
}

/// What a batch consists of.
#[derive(Deserialize, Serialize)]
struct Manifest {
    version: u32,
    runs: Vec<Label>,
}

/// The tasks that one kind of worker can do.
fn pool(job: &Job) -> &'static str {
    match (&job.game, job.has_commands()) {
        (Game::Address(_) | Game::Folder { .. }, _) => "web",
        (Game::Arcade(_), false) => "arcade",
        (Game::Arcade(_), true) => "arcade-commands",
        (Game::Package { .. }, false) => "phone",
        (Game::Package { .. }, true) => "phone-commands",
    }
}

/// Each with what a worker needs for it.
const POOLS: [(&str, &str); 5] = [
    ("web", "Chromium"),
    ("arcade", "--browsers of 1 or more"),
    ("arcade-commands", "--allow-commands"),
    ("phone", "--serial"),
    ("phone-commands", "--serial and --allow-commands"),
];

fn result_key(batch: &str, label: &Label) -> String {
    format!("{batch}.{}", label.id)
}
