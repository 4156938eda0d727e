//! Which phone a command uses.

use crate::{
    Config,
    arcade::{Arcade, games::Title},
    device::adb::{self, Link},
    error::Result,
};
use std::time::Duration;

#[derive(clap::Args, Default)]
pub struct Target {
    /// The phone to use [default: ANDROID_SERIAL, or the one adb device]
    #[arg(long, short, conflicts_with = "arcade")]
    serial: Option<String>,
    /// Use a built-in game on the built-in phone
    #[arg(long, value_enum, value_name = "GAME")]
    arcade: Option<Title>,
}

impl Target {
    pub async fn start_arcade(&self) -> Result<Option<Arcade>> {
        Ok(match self.arcade {
            Some(title) => Some(Arcade::start(title, 0, false).await?),
            None => None,
        })
    }

    /// To `arcade`, or else through the adb server that the environment names.
    pub async fn link(&self, arcade: Option<&Arcade>, config: &Config) -> Result<Link> {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let (server, serial) = match arcade {
            Some(arcade) => (arcade.address, None),
            None => {
                (adb::server_address(variable)?, self.serial.clone().or(variable("ANDROID_SERIAL")))
            }
        };
        let timeout = Duration::from_millis(config.device.timeout_ms);
        Link::open(server, serial.as_deref(), timeout).await
    }
}
