//! One run of a job: one seed, with or without the sidecar.

use super::command::Command;
use serde::{Deserialize, Serialize};
use slidescout_core::error::Result;
use slidescout_device::{
    ClockKind,
    browser::{game_files::GameFiles, site::split_query},
    fuzzer::Pause,
};
use slidescout_io::{
    record::{FailOn, Mute, file_name, fingerprint},
    script::{Checkpoint, Script},
    secrets::without_users,
};
use std::{path::PathBuf, sync::Arc};

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Game {
    Address(String),
    /// `page` lies in `root`, and may have a query after it.
    Folder {
        root: PathBuf,
        page: String,
        /// The rest of `root` is not the game's.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_lone: bool,
    },
    Arcade(String),
    Package {
        name: String,
        apk: Option<PathBuf>,
        /// Tells one APK from another, wherever it lies.
        build: Option<String>,
        clear_data: bool,
    },
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Job {
    pub name: String,
    pub game: Game,
    /// What its memory is kept under.
    pub memory_key: String,
    pub duration_ms: u64,
    /// The settings that differ from the defaults, as TOML.
    pub config: String,
    pub screen: Option<String>,
    pub clock: Option<ClockKind>,
    pub allow_host: Vec<String>,
    pub fuzzer: Option<Command>,
    pub pause: Pause,
    pub check: bool,
    pub reset: Option<Command>,
    pub launch: Option<Command>,
    #[serde(flatten)]
    pub guidance: Guidance,
}

/// What is unset is left out, so that it has no part in a task's id.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Guidance {
    pub script: Option<Script>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checkpoints: Vec<Checkpoint>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fail_on: Vec<FailOn>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mute: Vec<Mute>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reach: bool,
    /// The script itself, which a worker could not read from our disk.
    pub adapter: Option<String>,
}

#[derive(Clone)]
pub struct Task {
    pub job: Arc<Job>,
    pub seed: u64,
    pub no_escape: bool,
}

/// What a report needs to know of a task.
#[derive(Clone, Deserialize, Serialize)]
pub struct Label {
    /// Another for any change to the job.
    pub id: String,
    pub job: String,
    pub seed: u64,
    pub no_escape: bool,
}

impl Game {
    /// Those of a local web game, with its page's query.
    pub fn files(&self) -> Option<Result<(GameFiles, String)>> {
        let Self::Folder { root, page, is_lone } = self else { return None };
        let (file, query) = split_query(root, page);
        Some(GameFiles::find(&file, (!is_lone).then_some(root)).map(|files| (files, query)))
    }

    /// Equal for the games that have the same files.
    pub fn files_key(&self) -> Option<PathBuf> {
        match self {
            // Which files such a page gets depends on the page.
            Self::Folder { root, page, is_lone }
                if *is_lone || page.starts_with('.') || page.contains("/.") =>
            {
                Some(root.join(page))
            }
            Self::Folder { root, .. } => Some(root.clone()),
            Self::Package { apk, .. } => apk.clone(),
            _ => None,
        }
    }

    pub fn local_path(&mut self) -> Option<&mut PathBuf> {
        match self {
            Self::Folder { root, .. } => Some(root),
            Self::Package { apk, .. } => apk.as_mut(),
            _ => None,
        }
    }
}

impl Job {
    /// Whether it brings in nothing but its game's files.
    pub fn is_self_contained(&self) -> bool {
        !self.has_commands() && self.allow_host.is_empty()
    }

    pub fn needs_phone(&self) -> bool {
        matches!(self.game, Game::Package { .. })
    }

    pub fn has_commands(&self) -> bool {
        self.fuzzer.is_some() || self.reset.is_some() || self.launch.is_some()
    }
}

impl Task {
    pub fn label(&self) -> Label {
        let mut job = (*self.job).clone();
        // JSON cannot hold every path.
        job.game.local_path().into_iter().for_each(PathBuf::clear);
        let mut job = serde_json::json!(job);
        // A checkout may move between two tries at a batch, and a later release may add keys.
        for place in ["/game/folder/root", "/game/package/apk"] {
            job.pointer_mut(place).map(serde_json::Value::take);
        }
        job.as_object_mut().into_iter().for_each(|job| job.retain(|_, value| !value.is_null()));
        // A password could be guessed from its fingerprint.
        let id = fingerprint(&without_users(&format!("{job} {} {}", self.seed, self.no_escape)));
        Label { id, job: self.job.name.clone(), seed: self.seed, no_escape: self.no_escape }
    }
}

impl Label {
    /// That of its run folder.
    pub fn folder_name(&self) -> String {
        file_name(&self.job, &self.id)
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{:?}, seed {}{}",
            self.job,
            self.seed,
            if self.no_escape { ", alone" } else { "" }
        )
    }
}
