//! The sections of a config file, and the range of each number in them.

use super::Area;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
pub struct Monitor {
    pub tiles: usize,
    pub same_state: f32,
    pub attempts: u32,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum ActivePoint {
    Fingertip,
    MaskTop,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Indicator {
    pub confident: f32,
    pub plausible: f32,
    pub pixel_change: u8,
    pub motion: bool,
    pub cues: bool,
    pub sam: bool,
    pub active_point: ActivePoint,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Trajectory {
    pub kalman: bool,
    pub curves: bool,
    pub min_travel: f32,
    pub min_period_ms: u32,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Ranking {
    Chance,
    Paper,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Gestures {
    pub candidates: usize,
    pub min_chance: f32,
    pub direct: bool,
    pub widgets: bool,
    pub lambda: f32,
    pub t_traj: f32,
    pub ranking: Ranking,
    pub distinct: f32,
    pub piece_lift: f32,
    pub taps: bool,
    pub hold_ms: u32,
    pub duration_ms: u32,
    pub rest_ms: u32,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Progress {
    Change,
    State,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Session {
    pub watch_interval_ms: u64,
    pub burst_interval_ms: u64,
    pub idle_interval_ms: u64,
    pub glance: bool,
    pub play: bool,
    pub min_observe_ms: u64,
    pub max_observe_ms: u64,
    pub settle_ms: u64,
    pub progress: Progress,
    pub min_change: f32,
    pub confirm_ms: u64,
    pub max_tries: usize,
    pub max_pause_ms: u64,
    pub backoff: f32,
    pub max_fruitless_ms: u64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Guard {
    pub keep_out: Vec<Area>,
    pub leave_alone: Vec<String>,
    pub also_leave_alone: Vec<String>,
    pub hosts: Vec<String>,
    pub mini_games: Vec<String>,
}

impl Guard {
    pub fn activities(&self) -> impl Iterator<Item = &String> {
        self.leave_alone.iter().chain(&self.also_leave_alone)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Record {
    pub max_mb: f64,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    Auto,
    Raw,
    Gzip,
    Png,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Device {
    pub capture: Encoding,
    pub max_fps: f32,
    pub timeout_ms: u64,
    pub lost_after_ms: u64,
    pub lease_ms: u64,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Cpu,
    Cuda,
    TensorRt,
    OpenVino,
    Xnnpack,
    CoreMl,
    DirectMl,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Runtime {
    pub threads: usize,
    pub provider: Provider,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Browser {
    pub chromium: String,
    pub pixel_ratio: f32,
    pub user_agent: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Explore {
    pub step_ms: u64,
    pub new_screen_ms: u64,
    pub response_ms: u64,
    pub same_screen: f32,
    pub reach_after_ms: u64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Serve {
    pub max_sessions: usize,
    pub idle_ms: u64,
    pub max_body_mb: usize,
    pub max_megapixels: u64,
    pub max_waiting: usize,
    pub frames_mb: usize,
}

pub(super) const RANGES: &[(&str, f64, f64)] = &[
    ("monitor.tiles", 1.0, 8.0),
    ("monitor.same_state", 0.0, 1.0),
    ("monitor.attempts", 1.0, 10_000.0),
    ("indicator.confident", 0.0, 1.0),
    ("indicator.plausible", 0.01, 1.0),
    ("indicator.pixel_change", 1.0, 254.0),
    ("trajectory.min_travel", 0.0, 1.0),
    ("trajectory.min_period_ms", 200.0, 5000.0),
    ("gesture.candidates", 1.0, 100.0),
    ("gesture.min_chance", 0.0, 1.0),
    ("gesture.lambda", 0.0, 1000.0),
    ("gesture.t_traj", 0.0, 2.0),
    ("gesture.distinct", 0.0, 0.5),
    ("gesture.piece_lift", 0.0, 1.0),
    ("gesture.hold_ms", 0.0, 5000.0),
    ("gesture.duration_ms", 50.0, 5000.0),
    ("gesture.rest_ms", 0.0, 5000.0),
    ("session.watch_interval_ms", 20.0, 60_000.0),
    ("session.burst_interval_ms", 20.0, 60_000.0),
    ("session.idle_interval_ms", 20.0, 60_000.0),
    ("session.min_observe_ms", 0.0, 30_000.0),
    ("session.max_observe_ms", 500.0, 30_000.0),
    ("session.settle_ms", 0.0, 10_000.0),
    ("session.min_change", 0.0001, 1.0),
    ("session.confirm_ms", 0.0, 30_000.0),
    ("session.max_tries", 1.0, 100.0),
    ("session.max_pause_ms", 1000.0, 600_000.0),
    ("session.backoff", 0.0, 1000.0),
    ("session.max_fruitless_ms", 0.0, 300_000.0),
    ("record.max_mb", 0.5, 1_000_000.0),
    ("device.max_fps", 0.2, 50.0),
    ("device.timeout_ms", 100.0, 120_000.0),
    ("device.lost_after_ms", 0.0, 3_600_000.0),
    ("device.lease_ms", 2000.0, 15_000.0),
    ("runtime.threads", 1.0, 64.0),
    ("browser.pixel_ratio", 0.5, 4.0),
    ("explore.step_ms", 0.0, 60_000.0),
    ("explore.new_screen_ms", 0.0, 60_000.0),
    ("explore.response_ms", 200.0, 60_000.0),
    ("explore.same_screen", 0.0, 0.5),
    ("explore.reach_after_ms", 500.0, 3_600_000.0),
    ("serve.max_sessions", 1.0, 100_000.0),
    ("serve.idle_ms", 100.0, 86_400_000.0),
    ("serve.max_body_mb", 1.0, 200.0),
    ("serve.max_megapixels", 1.0, 40.0),
    ("serve.max_waiting", 1.0, 100_000.0),
    ("serve.frames_mb", 10.0, 1_000_000.0),
];
