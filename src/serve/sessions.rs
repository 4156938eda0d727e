//! The open sessions, their limit and their expiry.

use super::{hosted::Hosted, problem::Problem};
use crate::config::{self, Config};
use axum::http::StatusCode;
use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};
use tokio::time::Instant;

const FRAME_BYTES: usize = 450_000;
const FEWEST_FRAMES: usize = 8;

/// Its frames take turns.
pub type Shared = Arc<tokio::sync::Mutex<Hosted>>;

pub struct Sessions {
    limits: config::Serve,
    open: Mutex<HashMap<String, (Shared, Instant)>>,
}

impl Sessions {
    pub fn new(limits: &config::Serve) -> Self {
        Self { limits: limits.clone(), open: Mutex::default() }
    }

    /// Without those that have expired.
    fn open(&self) -> MutexGuard<'_, HashMap<String, (Shared, Instant)>> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let (now, idle) = (Instant::now(), Duration::from_millis(self.limits.idle_ms));
        open.retain(|_, (_, used_at)| now - *used_at < idle);
        open
    }

    pub fn count(&self) -> usize {
        self.open().len()
    }

    pub fn frames_for_each(&self) -> usize {
        (self.limits.frames_mb * 1_000_000 / FRAME_BYTES / self.count().max(1)).max(FEWEST_FRAMES)
    }

    pub fn create(&self, config: &Config) -> Result<String, Problem> {
        let (mut open, most) = (self.open(), self.limits.max_sessions);
        if open.len() >= most {
            let why = format!("{most} sessions are open. Delete one, or raise --max-sessions.");
            return Err(Problem(StatusCode::TOO_MANY_REQUESTS, why));
        }
        let id = uuid::Uuid::new_v4().simple().to_string();
        open.insert(id.clone(), (Arc::new(Hosted::new(config).into()), Instant::now()));
        Ok(id)
    }

    pub fn get(&self, id: &str) -> Result<Shared, Problem> {
        let mut open = self.open();
        let (hosted, used_at) = open.get_mut(id).ok_or_else(|| self.unknown())?;
        *used_at = Instant::now();
        Ok(hosted.clone())
    }

    pub fn remove(&self, id: &str) -> Result<Shared, Problem> {
        self.open().remove(id).map(|(hosted, _)| hosted).ok_or_else(|| self.unknown())
    }

    fn unknown(&self) -> Problem {
        let idle = humantime::format_duration(Duration::from_millis(self.limits.idle_ms));
        let why =
            format!("no such session. One expires after {idle} with no frame; create another.");
        Problem(StatusCode::NOT_FOUND, why)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn an_idle_session_expires_and_frees_its_place() {
        let config = Config::default().with_toml("[serve]\nmax_sessions = 2").unwrap();
        let sessions = Sessions::new(&config.serve);
        let [busy, idle] = [(); 2].map(|()| sessions.create(&config).unwrap());
        assert_eq!(sessions.create(&config).unwrap_err().0, 429);
        for _ in 0..2 {
            tokio::time::advance(Duration::from_millis(config.serve.idle_ms * 2 / 3)).await;
            assert!(sessions.get(&busy).is_ok());
        }
        assert!(sessions.get(&idle).is_err_and(|problem| problem.1.contains("5m")));
        assert!(sessions.create(&config).is_ok());
    }
}
