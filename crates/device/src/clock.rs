//! The game's time: the real one, or one that moves only when the game is stepped.

use std::time::Duration;
use tokio::{sync::watch, time::Instant};

const FRAMES_A_SECOND: u64 = 60;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, serde::Deserialize, serde::Serialize,
)]
#[serde(rename_all = "lowercase")]
pub enum ClockKind {
    /// The game runs by itself, as for a player
    #[default]
    Real,
    /// The game waits while slidescout thinks, and one seed gives one run
    Stepped,
}

/// Copies tell the same time.
#[derive(Clone, Default)]
pub struct Clock(Option<Stepped>);

#[derive(Clone)]
struct Stepped {
    began: Instant,
    frames: watch::Sender<u64>,
}

fn time_of(frame: u64) -> Duration {
    Duration::from_millis(frame * 1000 / FRAMES_A_SECOND)
}

impl Clock {
    pub fn new(kind: ClockKind) -> Self {
        let stepped = Stepped { began: Instant::now(), frames: watch::Sender::new(0) };
        Self((kind == ClockKind::Stepped).then_some(stepped))
    }

    pub fn is_stepped(&self) -> bool {
        self.0.is_some()
    }

    pub fn now(&self) -> Instant {
        self.0.as_ref().map_or_else(Instant::now, |clock| clock.began + time_of(self.frame()))
    }

    /// Ends once that much of the game's time has passed since this call. It steps nothing.
    pub fn after(&self, duration: Duration) -> impl Future<Output = ()> + use<> {
        let frames = self.0.as_ref().map(|clock| clock.frames.subscribe());
        let (end, real) =
            (time_of(self.frame()).saturating_add(duration), tokio::time::sleep(duration));
        async move {
            match frames {
                Some(mut frames) => drop(frames.wait_for(|frame| time_of(*frame) >= end).await),
                None => real.await,
            }
        }
    }

    /// The number of the last frame that has been stepped.
    pub(crate) fn frame(&self) -> u64 {
        self.0.as_ref().map_or(0, |clock| *clock.frames.borrow())
    }

    /// The first that is not before that time.
    pub(crate) fn frame_at(&self, at: Instant) -> u64 {
        let since = self.0.as_ref().map_or(Duration::ZERO, |clock| at - clock.began);
        (since.as_millis() as u64 * FRAMES_A_SECOND).div_ceil(1000)
    }

    /// Those who wait hear only of the last frame of a stretch, so a run ends between two.
    pub(crate) fn set_frame(&self, frame: u64, is_last: bool) {
        if let Some(clock) = &self.0 {
            clock.frames.send_if_modified(|now| {
                *now = frame;
                is_last
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn stepped_time_moves_only_by_frames_and_a_logged_time_names_its_frame() {
        let clock = Clock::new(ClockKind::Stepped);
        let mut second = std::pin::pin!(clock.after(Duration::from_secs(1)));
        for frame in 0..=60 {
            assert!(tokio::time::timeout(Duration::from_secs(9), &mut second).await.is_err());
            clock.set_frame(frame, true);
            assert_eq!(clock.frame_at(clock.now()), frame);
        }
        second.await;
    }
}
