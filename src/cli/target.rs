//! Which phone or web game a command uses.

use slidescout_arcade::{
    Arcade, Quirks,
    games::{Game, Title},
    menu_game::Bug,
};
use slidescout_core::{
    config::Config,
    error::{Error, Result},
    frame::Size,
};
use slidescout_device::{
    AnyDevice, ClockKind,
    adb::{self, DeviceLock, Link, Phone, Server},
    browser::{Browser, Options, Site, USUAL_SCREEN},
};
use slidescout_io::{record::Setup, secrets::redacted_address, text};
use std::{path::PathBuf, time::Duration};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Target")]
pub struct Target {
    /// The phone to use [default: ANDROID_SERIAL, or the one adb device]
    #[arg(long, short, conflicts_with_all = ["arcade", "url"])]
    serial: Option<String>,
    /// Use a built-in game on the built-in phone
    #[arg(long, value_enum, value_name = "GAME", conflicts_with = "url")]
    arcade: Option<Title>,
    /// Plant a bug in the game fair: dead, wrong, blank, freeze, throw, empty or loading. May be repeated
    #[arg(long, value_name = "KIND[:BUTTON]", requires = "arcade")]
    bug: Vec<Bug>,
    /// Open a web game in Chromium: an address, an HTML file, a folder with index.html, or a zip
    #[arg(long, value_name = "URL_OR_FILE")]
    url: Option<String>,
    /// The web game's time. With stepped, durations count that time [default: real]
    #[arg(long, value_enum, requires = "url")]
    clock: Option<ClockKind>,
    /// The browser's screen, in CSS pixels [default: 360x640]
    #[arg(long, value_name = "WxH", requires = "url")]
    screen: Option<Size>,
    /// The game's folder, if that is above its page, or the page is not its index.html
    #[arg(long, value_name = "DIR", requires = "url")]
    root: Option<PathBuf>,
    /// Let a local game reach this host, or '*' for any. May be repeated
    #[arg(long, value_name = "HOST", requires = "url")]
    allow_host: Vec<String>,
    /// A script that names the scenes of your own engine; see docs/reach.md
    #[arg(long, value_name = "FILE", requires = "url", value_parser = |file: &str| text::read(file.as_ref()))]
    adapter: Option<String>,
}

pub struct Connection {
    pub device: AnyDevice,
    pub link: Option<Link>,
    /// What to call it.
    pub name: String,
    pub _lock: Option<DeviceLock>,
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn adb_server() -> Result<Server> {
    adb::server_address(variable).map(Server::At)
}

impl Target {
    /// That of an earlier run.
    pub fn of(setup: &Setup, serial: Option<String>) -> Result<Self> {
        let damaged = |why| Error::Input(format!("the run's `setup` is damaged: {why}."));
        let title = |name: &String| clap::ValueEnum::from_str(name, true);
        Ok(Self {
            serial,
            arcade: setup.arcade.as_ref().map(title).transpose().map_err(damaged)?,
            bug: setup
                .bugs
                .iter()
                .map(|bug| bug.parse())
                .collect::<Result<_, _>>()
                .map_err(damaged)?,
            url: setup.url.clone(),
            clock: setup.stepped.then_some(ClockKind::Stepped),
            screen: setup.screen.as_deref().map(str::parse).transpose().map_err(damaged)?,
            root: setup.root.as_ref().map(PathBuf::from),
            allow_host: setup.allow_host.clone(),
            adapter: setup.adapter.clone(),
        })
    }

    pub fn setup(&self, device: &AnyDevice, config: &Config) -> Setup {
        let bug = |bug: &Bug| format!("{:?}:{}", bug.flaw, bug.button).to_lowercase();
        Setup {
            url: self.url.as_deref().map(Site::whole_address),
            root: self.root.as_ref().map(|root| Site::whole_address(&root.to_string_lossy())),
            screen: self.screen.map(|size| size.to_string()),
            allow_host: self.allow_host.clone(),
            stepped: self.clock == Some(ClockKind::Stepped),
            package: match device {
                AnyDevice::Phone(phone) => phone.game().map(String::from),
                AnyDevice::Browser(_) => None,
            },
            arcade: self.arcade.map(Title::name),
            bugs: self.bug.iter().map(bug).collect(),
            config: config.changes(),
            adapter: self.adapter.clone(),
        }
    }

    /// What its memory is kept under. A phone does not say before the run.
    pub fn game_name(&self) -> Option<String> {
        self.arcade
            .map(Title::name)
            .or(self.url.as_deref().map(|url| Site::game_name(url, ".".as_ref())))
    }

    pub async fn start_arcade(&self) -> Result<Option<Arcade>> {
        Ok(match self.arcade {
            Some(title) => {
                Some(Arcade::start(Game::with_bugs(title, &self.bug)?, 0, Quirks::default()).await?)
            }
            None => None,
        })
    }

    /// To the web game, or `arcade`, or else through the adb server that the environment names.
    /// `seed` is for a web game's own randomness.
    pub async fn connect(
        &self,
        arcade: Option<&Arcade>,
        package: Option<String>,
        will_act: bool,
        seed: Option<u64>,
        config: &Config,
    ) -> Result<Connection> {
        if let Some(url) = &self.url {
            let site = Site::open(url, self.root.as_deref(), &self.allow_host).await?;
            let (screen, clock) =
                (self.screen.unwrap_or(USUAL_SCREEN), self.clock.unwrap_or_default());
            let options = Options { screen, clock, seed, adapter: self.adapter.clone() };
            let browser = Browser::open(site, options, config).await?;
            let device = AnyDevice::Browser(browser.into());
            return Ok(Connection { device, link: None, name: redacted_address(url), _lock: None });
        }
        let (server, serial) = match arcade {
            Some(arcade) => (Server::At(arcade.address), None),
            None => (adb_server()?, self.serial.clone().or(variable("ANDROID_SERIAL"))),
        };
        let timeout = Duration::from_millis(config.device.timeout_ms);
        let link = Link::open(server, serial.as_deref(), timeout).await?;
        let _lock = (will_act && arcade.is_none()).then(|| DeviceLock::on(&link)).transpose()?;
        let name = match package.clone().or(self.arcade.map(Title::name)) {
            Some(game) => format!("{game} on {}", link.serial),
            None => link.serial.clone(),
        };
        let phone = Phone::connect(link.clone(), package, config).await?;
        Ok(Connection { device: AnyDevice::Phone(phone.into()), link: Some(link), name, _lock })
    }
}
