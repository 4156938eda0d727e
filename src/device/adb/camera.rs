//! Screenshots, in the encoding that the user named or that is fastest on this link.

use super::{
    Link,
    race::{Race, Trial},
    screencap,
};
use crate::{
    config::Encoding,
    device::{Fault, Screenshot},
};
use std::time::Duration;
use tokio::time::{Instant, timeout};

pub struct Camera {
    link: Link,
    chosen: Encoding,
    race: Race,
    /// Kept from one screenshot to the next: mapping 10 MB afresh costs more than scaling them.
    received: Vec<u8>,
    unpacked: Vec<u8>,
}

impl Camera {
    pub fn new(link: Link, chosen: Encoding) -> Self {
        Self {
            link,
            chosen,
            race: Race::new(Instant::now()),
            received: Vec::new(),
            unpacked: Vec::new(),
        }
    }

    /// No rival is timed `during_pause`, when every frame counts.
    pub async fn shoot(&mut self, during_pause: bool) -> Result<Screenshot, Fault> {
        if self.chosen != Encoding::Auto {
            return self.shoot_as(self.chosen).await;
        }
        let took = |shot: &Screenshot| shot.taken_at.elapsed();
        if !during_pause && let Some(Trial { encoding, limit }) = self.race.trial(Instant::now()) {
            let result =
                timeout(limit.unwrap_or(Duration::MAX), self.shoot_as(encoding)).await.ok();
            self.race.trial_took(encoding, result.as_ref().and_then(|r| r.as_ref().ok()).map(took));
            // A rival's other failures are no news: an old phone has no gzip.
            if let Some(result @ (Ok(_) | Err(Fault::Link(_)))) = result {
                return result;
            }
        }
        let result = self.shoot_as(self.race.leader()).await;
        self.race.leader_took(result.as_ref().ok().map(took));
        result
    }

    async fn shoot_as(&mut self, encoding: Encoding) -> Result<Screenshot, Fault> {
        let taken_at = Instant::now();
        self.link.fill(&mut self.received, screencap::command(encoding), Duration::ZERO).await?;
        let frame = screencap::decode(encoding, &self.received, &mut self.unpacked)?;
        let encoding = match encoding {
            Encoding::Auto | Encoding::Raw => "raw",
            Encoding::Gzip => "gzip",
            Encoding::Png => "png",
        };
        Ok(Screenshot { frame, taken_at, encoding })
    }
}
