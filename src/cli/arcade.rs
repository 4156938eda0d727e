use super::{Printer, interruption};
use clap::ValueEnum;
use slidescout_arcade::{
    Arcade, Quirks, SERIAL,
    games::{Game, Title},
    menu_game::Bug,
    phone::PACKAGE,
};
use slidescout_core::{
    config::Config,
    error::{Error, Result},
};
use slidescout_device::{
    Device, Urgency,
    adb::{self, Link, Phone, Server},
    fuzzer::random,
};
use slidescout_service::farm::Simulator;
use std::{process::ExitCode, time::Duration};

const BETWEEN_FAULTS: Duration = Duration::from_secs(15);

pub const SIMULATOR: Simulator = Simulator {
    package: PACKAGE,
    check: |name| title(name).map(drop),
    start: |name| {
        Box::pin(async move {
            let game = Game::new(title(&name).map_err(Error::Input)?);
            let arcade = Arcade::start(game, 0, Quirks::default()).await?;
            Ok((arcade.address, Box::new(arcade) as Box<dyn Send>))
        })
    },
};

fn title(name: &str) -> Result<Title, String> {
    Title::from_str(name, false).map_err(|_| {
        let all: Vec<_> = Title::value_variants().iter().map(|title| title.name()).collect();
        format!("{name:?} is no built-in game. Use one of: {}.", all.join(", "))
    })
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_enum, default_value_t = Title::Orchard)]
    game: Title,
    /// The port on 127.0.0.1; 0 takes any free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// Inject random faults into the phone, such as a lost link, an advert or a crash
    #[arg(long, value_name = "SEED")]
    mishaps: Option<u64>,
    /// Plant a bug in the game fair: dead, wrong, blank, freeze, throw, empty or loading. May be repeated
    #[arg(long, value_name = "KIND[:BUTTON]")]
    bug: Vec<Bug>,
    #[command(flatten)]
    quirks: Quirks,
}

pub async fn run(arguments: Arguments, printer: Printer) -> Result<ExitCode> {
    let interrupted = interruption()?;
    let mut arcade = Arcade::start(
        Game::with_bugs(arguments.game, &arguments.bug)?,
        arguments.port,
        arguments.quirks,
    )
    .await?;
    arguments.mishaps.inspect(|&seed| arcade.inject_at_random(seed, BETWEEN_FAULTS));
    let port = arcade.address.port();
    let text = format!(
        "Serving {SERIAL} until Ctrl-C. In another terminal:\nexport ANDROID_ADB_SERVER_PORT={port}"
    );
    printer.print(&serde_json::json!({"port": port, "serial": SERIAL}), &text);
    interrupted.await;
    Ok(ExitCode::SUCCESS)
}

/// Random touches on the built-in phone, and on no other, until it goes away.
pub async fn fuzz(config: &Config) -> Result<ExitCode> {
    let server = adb::server_address(|name| std::env::var(name).ok())?;
    // Longer than any pause: a call that was under way when we were stopped must not time out.
    let deadline = Duration::from_millis(config.session.max_pause_ms) * 10;
    let link = Link::open(Server::At(server), Some(SERIAL), deadline).await?;
    let mut phone = Phone::connect(link, None, config).await?;
    let screen = phone.capture(Urgency::None).await?.frame.size;
    for gesture in random::gestures(screen, 1) {
        phone.perform(&gesture, screen).await.map_err(Error::from)?;
        tokio::time::sleep(Duration::from_millis(random::STEP_MS)).await;
    }
    Ok(ExitCode::SUCCESS)
}
