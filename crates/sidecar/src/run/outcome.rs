//! What a run comes to.

use serde::Serialize;
use slidescout_core::{error::Error, inference::Inference};
use slidescout_io::record::{
    Cause, CheckpointResult, Counts, FailedRequest, Journal, Judgement, SceneLists,
};
use std::{collections::BTreeMap, process::ExitStatus};

#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub judgement: Judgement,
    #[serde(flatten)]
    pub counts: Counts,
    /// Of the crashes and errors.
    pub causes: Vec<Cause>,
    /// Of those that came only after a forced entry.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forced_causes: Vec<Cause>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checkpoints: Vec<CheckpointResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenes: Option<SceneLists>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_requests: Vec<FailedRequest>,
    /// What kept its own time on a stepped clock.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unstepped: Vec<String>,
    /// Those that ran.
    pub models: Vec<&'static str>,
    /// The screenshots that were used, by how they came.
    pub frames: BTreeMap<&'static str, u64>,
    #[serde(skip)]
    pub fuzzer_status: Option<ExitStatus>,
    /// Why the device could not be used, if it could not.
    #[serde(skip)]
    pub failure: Option<Error>,
    #[serde(skip)]
    pub has_lost_device: bool,
    /// The inference behind the first escape, or else behind the last gesture.
    #[serde(skip)]
    pub example: Option<Inference>,
}

impl Outcome {
    pub(super) fn of(journal: Journal) -> Self {
        let Journal { counts, causes, progress, failed_requests, unstepped, .. } = journal;
        let judgement = progress.judge(&counts, &causes.all);
        let (forced_causes, causes) = causes.all.into_iter().partition(|cause| cause.forced);
        Self {
            judgement,
            counts,
            causes,
            forced_causes,
            checkpoints: progress.checkpoints.clone(),
            scenes: progress.scenes.engine.as_ref().map(|_| progress.scenes.clone()),
            failed_requests,
            unstepped,
            models: Vec::new(),
            frames: BTreeMap::new(),
            fuzzer_status: None,
            failure: None,
            has_lost_device: false,
            example: None,
        }
    }
}
