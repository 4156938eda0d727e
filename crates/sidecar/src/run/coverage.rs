//! Following how much of a web game's code has run.

use slidescout_device::{AnyDevice, Device};
use slidescout_io::record::{Coverage, Event, Journal};

/// Gives how many statements have run.
pub async fn log_coverage(device: &mut AnyDevice, journal: &mut Journal, now_ms: u64) -> u64 {
    let Some(coverage) = device.coverage().await else { return 0 };
    let progress = &journal.progress;
    let forced = |_| coverage.functions_run.saturating_sub(progress.unforced_functions);
    let functions_forced = progress.forced_ms.map_or(0, forced);
    let functions = Coverage { statements_run: 0, functions_forced, ..coverage };
    if journal.counts.coverage != Some(functions) {
        journal.add(now_ms, Event::Coverage(functions));
    }
    coverage.statements_run
}
