//! What `watch`, `explore` and `demo` share: their flags.

use super::{duration, guidance::Guidance, interruption, target::Target};
use slidescout_core::{
    config::{Area, Config},
    error::{Error, Result},
};
use slidescout_device::Clock;
use slidescout_io::record::{
    About,
    memory::{Memory, MemoryFolder},
};
use std::{path::PathBuf, time::Duration};

#[derive(clap::Args, Default)]
pub struct Live {
    /// End after this long, such as 40s or 1h [default: at Ctrl-C, or when the fuzzer ends]
    #[arg(long, value_parser = duration)]
    pub duration: Option<Duration>,
    /// Write report.html, events.jsonl and each tarpit as a case to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The game on the phone: act only while it is in front, and count only its crashes
    #[arg(long, conflicts_with = "url")]
    pub package: Option<String>,
    /// How screenshots cross the link to the phone [default: auto, the fastest as timed]
    #[arg(long, value_parser = ["auto", "raw", "gzip", "png"], value_name = "AS")]
    pub capture: Option<String>,
    /// Take at most this many screenshots a second [default: 10]
    #[arg(long, value_name = "N")]
    pub max_fps: Option<f64>,
    /// Keep the gestures that worked in this folder, and pass those tutorials at first sight
    #[arg(long, value_name = "DIR")]
    pub memory: Option<PathBuf>,
    /// The most that the --out folder may hold, in millions of bytes [default: 500]
    #[arg(long, value_name = "MB")]
    pub max_out_mb: Option<f64>,
    #[command(flatten)]
    pub guidance: Guidance,
    #[command(flatten)]
    pub guards: Guards,
    #[command(flatten)]
    pub target: Target,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "What is left alone")]
pub struct Guards {
    /// Touch and pause nothing, and only say what would be done
    #[arg(long)]
    pub dry_run: bool,
    /// Never touch this box, in pixels or shares, such as 0,90%,100%,100%. May be repeated
    #[arg(long, value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = area)]
    keep_out: Vec<String>,
    /// Touch nothing in an activity with this in its name, as in adverts and billing. May be repeated
    #[arg(long, value_name = "NAME")]
    leave_alone: Vec<String>,
    /// Obey only hands that drag, and none that tap
    #[arg(long)]
    no_taps: bool,
    /// Never keep the fuzzer waiting for longer than this at a time [default: 40s]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    max_pause: Option<Duration>,
}

fn area(text: &str) -> Result<String, String> {
    text.parse::<Area>().map(|_| text.into())
}

impl Guards {
    fn applied_to(&self, config: Config) -> Result<Config> {
        let pause_ms = self.max_pause.map(|pause| pause.as_millis().min(u32::MAX.into()) as u32);
        // A short pause must leave time for a stroke.
        let observe_ms =
            pause_ms.map(|pause_ms| (config.session.min_observe_ms as u32).min(pause_ms / 2));
        config
            .with_flag("--max-pause", ("session", "min_observe_ms"), observe_ms)?
            .with_flag("--max-pause", ("session", "max_pause_ms"), pause_ms)?
            .with_flag("--no-taps", ("gesture", "taps"), self.no_taps.then_some(false))?
            .with_more("--keep-out", ("guard", "keep_out"), &self.keep_out)?
            .with_more("--leave-alone", ("guard", "also_leave_alone"), &self.leave_alone)
    }
}

impl Live {
    pub fn applied_to(&self, config: &Config) -> Result<Config> {
        (self.guards.applied_to(config.clone())?)
            .with_flag("--max-out-mb", ("record", "max_mb"), self.max_out_mb)?
            .with_flag("--capture", ("device", "capture"), self.capture.clone())?
            .with_flag("--max-fps", ("device", "max_fps"), self.max_fps)
    }

    /// Ends when the time is up, or at a signal. Both count from this call.
    pub fn stop(&self, clock: &Clock) -> Result<impl Future<Output = ()> + use<>> {
        let interrupted = interruption()?;
        let time_is_up = clock.after(self.duration.unwrap_or(Duration::MAX));
        Ok(async {
            tokio::select! { () = interrupted => {}, () = time_is_up => {} }
        })
    }

    fn game(&self) -> Option<String> {
        self.target.game_name().or(self.package.clone())
    }

    pub fn memory(&self) -> Result<Option<Memory>> {
        let Some(folder) = &self.memory else { return Ok(None) };
        let game = self
            .game()
            .ok_or_else(|| Error::Input("--memory must know the game. Give --package.".into()))?;
        MemoryFolder::open(folder)?.memory_of(&game).map(Some)
    }

    pub fn about(&self, target: &str, memory: Option<&Memory>) -> About {
        About {
            target: target.into(),
            dry_run: self.guards.dry_run,
            game: self.game(),
            memory: memory.map(Memory::place),
            fail_on: self.guidance.fail_on.clone(),
            ..About::default()
        }
    }
}
