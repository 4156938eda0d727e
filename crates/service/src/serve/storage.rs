//! Where a server's sessions leave their runs and their lessons.

use super::client_session::ClientSession;
use slidescout_core::{config::Config, error::Result, session::Mode};
use slidescout_io::{
    record::{About, Journal, file_name, memory::MemoryFolder},
    secrets::redacted_address,
};
use slidescout_models::Models;
use slidescout_sidecar::Driver;
use std::path::PathBuf;

#[derive(Default)]
pub struct Storage {
    /// Gets a folder for each session.
    pub out: Option<PathBuf>,
    pub memory: Option<MemoryFolder>,
}

impl Storage {
    pub fn is_used(&self) -> bool {
        self.out.is_some() || self.memory.is_some()
    }

    /// A session with no `game` has no memory.
    pub(super) async fn open(
        &self,
        game: Option<&str>,
        models: &Models,
        config: &Config,
    ) -> Result<ClientSession> {
        let memory = self.memory.as_ref().zip(game).map(|(folder, game)| folder.memory_of(game));
        let (memory, name) = (memory.transpose()?, game.map(redacted_address));
        let target = name.clone().unwrap_or("session".into());
        // Not the session's id, with which whoever reads the folder could call it.
        let own_name = file_name(&target, &uuid::Uuid::new_v4().to_string());
        let folder = self.out.as_ref().map(|out| out.join(own_name));
        let place = memory.as_ref().map(|memory| memory.place());
        let about = About { target, game: name.clone(), memory: place, ..About::default() };
        let mut journal = Journal::open(folder.as_deref(), name, about, config)?;
        journal.is_told = false;
        let mut driver = Driver::new(Mode::Escape, models.clone(), config, journal);
        driver.memory = memory;
        driver.recall(None).await;
        Ok(ClientSession::new(driver, folder))
    }
}
