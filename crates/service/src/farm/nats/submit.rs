//! Putting a batch in the queue, with its local games.

use super::{
    Broker, Manifest, ORDER_VERSION, Order, VERSION, archive,
    broker::{patiently, subject},
    pool, result_key,
};
use crate::farm::Task;
use async_nats::jetstream::message::PublishMessage;
use slidescout_core::error::{Error, Result};
use std::{collections::HashMap, path::PathBuf, time::SystemTime};

/// Gives the batch's name. Nothing is queued until every file is there.
pub async fn submit(broker: &Broker, tasks: &[Task], remembers: bool) -> Result<String> {
    let day = &humantime::format_rfc3339_seconds(SystemTime::now()).to_string()[..10];
    let batch = format!("{day}-{}", &uuid::Uuid::new_v4().simple().to_string()[..10]);
    let mut stored: HashMap<PathBuf, PathBuf> = HashMap::new();
    for task in tasks {
        let Some(path) = task.job.game.files_key().filter(|path| !stored.contains_key(path)) else {
            continue;
        };
        let files = task.job.game.files().transpose()?.map(|(files, _)| files);
        let packed = files.map(|files| archive::pack(&files.root, files.all())).transpose()?;
        let name = format!("{batch}/game-{}", stored.len());
        let file = packed.as_ref().map_or(&*path, |packed| packed.path());
        patiently(async || broker.upload(&name, file).await).await?;
        stored.insert(path, name.into());
    }
    let (manifest, file) = (
        Manifest { version: VERSION, runs: tasks.iter().map(Task::label).collect() },
        archive::scratch_file()?,
    );
    std::fs::write(&file, serde_json::json!(manifest).to_string())
        .map_err(|cause| Error::unwritable(file.path(), cause))?;
    patiently(async || broker.upload(&batch, file.path()).await).await?;

    for (task, label) in tasks.iter().zip(manifest.runs) {
        let (mut job, id) = ((*task.job).clone(), result_key(&batch, &label));
        if let Some((upload, path)) = job.game.files_key().zip(job.game.local_path()) {
            path.clone_from(&stored[&upload]);
        }
        let order = serde_json::json!(Order {
            version: ORDER_VERSION,
            batch: batch.clone(),
            label,
            remembers,
            job
        })
        .to_string();
        // With its id, one that is sent again is queued once.
        let publish = async || {
            let message = PublishMessage::build().message_id(&id).payload(order.clone().into());
            let sent = broker.jetstream.send_publish(subject(pool(&task.job)), message).await;
            sent.map_err(|cause| broker.failure(cause))?
                .await
                .map_err(|cause| broker.failure(cause))
        };
        patiently(publish).await?;
    }
    Ok(batch)
}
