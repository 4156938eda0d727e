//! `-v` and `RUST_LOG`: why the sidecar did what it did, on standard error.

use slidescout_io::text::{note, to_terminal};
use std::io::{self, Write};
use tracing::Level;
use tracing_subscriber::{
    filter::{Targets, filter_fn},
    fmt::{layer, time::uptime},
    prelude::*,
};

const OURS: &str = "slidescout";

/// Gets a whole line at a time, and treats it as every other message is.
struct Terminal;

impl Write for Terminal {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        to_terminal(&String::from_utf8_lossy(line));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start(verbosity: u8) {
    let targets = match (verbosity, std::env::var("RUST_LOG")) {
        (0, Ok(wanted)) if !wanted.is_empty() => match wanted.parse() {
            Ok(targets) => targets,
            Err(cause) => return note(format!("RUST_LOG is ignored: {cause}")),
        },
        (0, _) => return,
        (1, _) => Targets::new().with_target(OURS, Level::DEBUG),
        _ => Targets::new().with_target(OURS, Level::TRACE),
    };
    // Libraries log what they send, credentials included.
    let only_ours = filter_fn(|line| line.target().starts_with(OURS));
    let lines = layer().with_timer(uptime()).with_writer(|| Terminal);
    tracing_subscriber::registry().with(targets).with(only_ours).with(lines).init();
}
