//! How much is taken on at once. The rest is refused before it costs memory or a core.

use super::problem::Problem;
use crate::config;
use axum::{
    body::{Body, Bytes, HttpBody},
    http::StatusCode,
};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

const TIME_TO_SEND: Duration = Duration::from_secs(20);
/// The bodies under way may together be this many times the largest.
const LARGEST_BODIES_AT_ONCE: usize = 4;

pub struct Capacity {
    max_body: usize,
    places: Arc<Semaphore>,
    bytes: Arc<Semaphore>,
    cores: Arc<Semaphore>,
}

/// A request's body, which holds its share of the capacity until it is dropped.
pub struct Admitted {
    body: Bytes,
    _shares: [OwnedSemaphorePermit; 2],
}

impl Admitted {
    pub fn body(&self) -> &[u8] {
        &self.body
    }
}

/// A client that is cut off while it sends sees a reset, and never the answer.
pub async fn discard(mut body: Body) {
    let read_all = async { while let Some(Ok(_)) = body.frame().await {} };
    let _ = timeout(TIME_TO_SEND, read_all).await;
}

impl Capacity {
    pub fn new(config: &config::Serve) -> Self {
        let max_body = config.max_body_mb * 1_000_000;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let [places, bytes, cores] = [config.max_waiting, LARGEST_BODIES_AT_ONCE * max_body, cores]
            .map(|count| Arc::new(Semaphore::new(count)));
        Self { max_body, places, bytes, cores }
    }

    fn too_large(&self) -> Problem {
        let limit = self.max_body / 1_000_000;
        let why = format!("the body is over {limit} MB. Send less, or raise `serve.max_body_mb`.");
        Problem(StatusCode::PAYLOAD_TOO_LARGE, why)
    }

    fn shares(&self, body: &Body) -> Result<[OwnedSemaphorePermit; 2], Problem> {
        let length = body.size_hint().exact().unwrap_or(self.max_body as u64);
        if length > self.max_body as u64 {
            return Err(self.too_large());
        }
        let place = self.places.clone().try_acquire_owned().ok();
        let bytes = self.bytes.clone().try_acquire_many_owned(length as u32).ok();
        let why = "the server is overloaded. Let the fuzzer go on, and try again in a second.";
        place.zip(bytes).map(Into::into).ok_or(Problem(StatusCode::SERVICE_UNAVAILABLE, why.into()))
    }

    pub async fn admit(&self, body: Body) -> Result<Admitted, Problem> {
        match self.shares(&body) {
            Ok(_shares) => Ok(Admitted { body: self.read(body).await?, _shares }),
            Err(problem) => {
                discard(body).await;
                Err(problem)
            }
        }
    }

    async fn read(&self, mut body: Body) -> Result<Bytes, Problem> {
        let seconds = TIME_TO_SEND.as_secs();
        match timeout(TIME_TO_SEND, Limited::new(&mut body, self.max_body).collect()).await {
            Ok(Ok(whole)) => Ok(whole.to_bytes()),
            Ok(Err(cause)) if cause.is::<LengthLimitError>() => {
                discard(body).await;
                Err(self.too_large())
            }
            Ok(Err(cause)) => Err(Problem::bad_request(format!("the body was cut short: {cause}"))),
            Err(_) => {
                let why = format!("the body took over {seconds} s to arrive.");
                Err(Problem(StatusCode::REQUEST_TIMEOUT, why))
            }
        }
    }

    /// In turn, on a core, and away from the thread that answers `/healthz`.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let core = self.cores.clone().acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || (work(), core)).await;
        let failed = |cause| Problem(StatusCode::INTERNAL_SERVER_ERROR, format!("a bug: {cause}"));
        done.map_err(failed)?.0
    }
}
