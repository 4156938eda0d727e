//! Timing, and figures beside their budgets.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub enum Budget {
    AtMost(f64),
    AtLeast(f64),
}

#[derive(Default)]
pub struct Table {
    pub met: u32,
    pub missed: u32,
    pub skipped: u32,
}

impl Table {
    /// An error says what the figure needs.
    pub fn judge(&mut self, what: &str, figure: Result<f64, &str>, budget: Budget) {
        let figure = match figure {
            Ok(figure) => figure,
            Err(needs) => {
                self.skipped += 1;
                return println!("{what:58} not measured: {needs}");
            }
        };
        let (sign, limit, is_met) = match budget {
            Budget::AtMost(limit) => ("<=", limit, figure <= limit),
            Budget::AtLeast(limit) => (">=", limit, figure >= limit),
        };
        *if is_met { &mut self.met } else { &mut self.missed } += 1;
        let verdict = if is_met { "met" } else { "MISSED" };
        println!("{what:58}{figure:9.2}  {sign} {limit:<5} {verdict}");
    }

    /// A figure with no budget of its own.
    pub fn beside(&self, what: &str, figure: f64) {
        println!("  {what:56}{figure:9.2}");
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (std::hint::black_box(work()), start.elapsed().as_secs_f64() * 1e3)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

pub fn worst(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NAN, f64::max)
}

/// Of at least three runs, after one that warms up.
pub fn median_ms(work: &mut dyn FnMut()) -> f64 {
    work();
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || start.elapsed() < Duration::from_millis(400) {
        times.push(timed(&mut *work).1);
    }
    median(times)
}

/// The most that a process has held, in millions of bytes. Linux only.
pub fn peak_mb(pid: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}
