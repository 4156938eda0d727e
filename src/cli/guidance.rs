//! The flags that help a run on its way, and say what fails it.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use slidescout_core::error::{Error, Result};
use slidescout_io::{
    record::FailOn,
    script::{Checkpoint, Script, WrittenCheckpoint},
};
use std::path::{Path, PathBuf};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Scripts and verdicts")]
pub struct Guidance {
    /// Steps to take first, or whenever a given screen shows; see docs/scripts.md
    #[arg(long, value_name = "FILE", conflicts_with = "dry_run")]
    script: Option<PathBuf>,
    /// Fail unless this is reached: picture:FILE, activity:NAME, scene:NAME or console:TEXT. May be repeated
    #[arg(long, value_name = "KIND:WHAT")]
    checkpoint: Vec<WrittenCheckpoint>,
    /// Exit 1 on these verdicts too, or on an error after a forced entry; commas between
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = fail_on())]
    pub fail_on: Vec<FailOn>,
}

fn fail_on() -> impl TypedValueParser<Value = FailOn> {
    PossibleValuesParser::new(["stuck", "inconclusive", "forced"])
        .try_map(|name| serde_json::from_value(name.into()))
}

impl Guidance {
    /// Call it before the game is opened, so that the script's secrets are masked from the start.
    pub fn read(&self) -> Result<(Option<Script>, Vec<Checkpoint>)> {
        let read = || {
            let script = self.script.as_deref().map(Script::read).transpose()?;
            script.iter().try_for_each(Script::hide_secrets)?;
            let checkpoints = self.checkpoint.iter().map(|written| written.read(Path::new("")));
            Ok((script, checkpoints.collect::<Result<_, _>>()?))
        };
        read().map_err(Error::Input)
    }
}
