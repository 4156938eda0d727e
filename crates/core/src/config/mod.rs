//! Every threshold. `configs/default.toml` holds the defaults and explains them.

mod area;
mod sections;

pub use area::{Area, Stroke};
pub use sections::*;

use crate::{
    error::{Error, Result},
    evidence::Weights,
};
use serde::Deserialize;
use toml::{Table, Value};

const DEFAULT: &str = include_str!("../../../../configs/default.toml");
const WEIGHTS: &str = include_str!("../../../../configs/weights.toml");
const PAPER: &str = include_str!("../../../../configs/paper.toml");
const VERSION: i64 = 1;

/// All settings, checked. The keys are those of `configs/default.toml` and `weights.toml`.
#[derive(Clone, Debug)]
pub struct Config {
    table: Table,
    #[doc(hidden)]
    pub monitor: Monitor,
    #[doc(hidden)]
    pub indicator: Indicator,
    #[doc(hidden)]
    pub trajectory: Trajectory,
    #[doc(hidden)]
    pub gesture: Gestures,
    #[doc(hidden)]
    pub session: Session,
    #[doc(hidden)]
    pub guard: Guard,
    #[doc(hidden)]
    pub record: Record,
    #[doc(hidden)]
    pub device: Device,
    #[doc(hidden)]
    pub runtime: Runtime,
    #[doc(hidden)]
    pub browser: Browser,
    #[doc(hidden)]
    pub explore: Explore,
    #[doc(hidden)]
    pub serve: Serve,
    #[doc(hidden)]
    pub weights: Weights,
}

impl Default for Config {
    fn default() -> Self {
        let read = |text: &str| text.parse::<Table>().expect("the defaults are TOML");
        let table = read(DEFAULT).into_iter().chain(read(WEIGHTS)).collect();
        Self::from_table(table).expect("default.toml is valid")
    }
}

impl Config {
    /// The method as the SlideScout paper publishes it.
    pub fn paper() -> Self {
        Self::default().with_toml(PAPER).expect("paper.toml is valid")
    }

    /// These settings, changed by the keys that `toml` holds.
    pub fn with_toml(&self, toml: &str) -> Result<Self> {
        self.changed_by(toml).map_err(Error::Input)
    }

    /// For a flag that stands for a key. `None` changes nothing.
    #[doc(hidden)]
    pub fn with_flag(
        self,
        flag: &str,
        (section, key): (&str, &str),
        value: Option<impl Into<Value>>,
    ) -> Result<Self> {
        let Some(value) = value else { return Ok(self) };
        let only = |key: &str, value: Value| Table::from_iter([(key.into(), value)]);
        self.merged(only(section, only(key, value.into()).into()))
            .map_err(|cause| Error::Input(format!("{flag}: {cause}")))
    }

    #[doc(hidden)]
    pub fn with_weights(&self, weights: Weights) -> Self {
        let within = Weights(weights.0.map(|weight| weight.clamp(-Weights::LIMIT, Weights::LIMIT)));
        self.with_toml(&within.to_toml()).expect("each weight is in its range")
    }

    /// The keys that differ from the defaults, for a job to take along.
    #[doc(hidden)]
    pub fn changes(&self) -> String {
        let defaults = Self::default().table;
        let mut changes = self.table.clone();
        for (section, keys) in &mut changes {
            keys.as_table_mut()
                .into_iter()
                .for_each(|keys| keys.retain(|key, value| defaults[section][key] != *value));
        }
        changes.retain(|_, keys| keys.as_table().is_none_or(|keys| !keys.is_empty()));
        changes.to_string()
    }

    /// A job's settings on this machine. Which program is Chromium is not a job's to say.
    #[doc(hidden)]
    pub fn for_job(&self, changes: &str) -> Result<Self> {
        Self::default().with_toml(changes)?.with_flag(
            "",
            ("browser", "chromium"),
            Some(self.browser.chromium.clone()),
        )
    }

    /// For a flag that adds to a list.
    #[doc(hidden)]
    pub fn with_more(self, flag: &str, key: (&str, &str), more: &[String]) -> Result<Self> {
        let known = self.table[key.0][key.1].as_array().into_iter().flatten().cloned();
        let all: Vec<Value> = known.chain(more.iter().cloned().map(Value::from)).collect();
        self.with_flag(flag, key, Some(all))
    }

    fn changed_by(&self, toml: &str) -> Result<Self, String> {
        let changes: Table = toml.parse().map_err(|cause| format!("{cause}Correct that line."))?;
        if let Some(version) = changes.get("version").filter(|v| v.as_integer() != Some(VERSION)) {
            return Err(format!(
                "`version` is {version}, but this slidescout reads version {VERSION}. \
                 Correct it, or upgrade slidescout."
            ));
        }
        self.merged(changes)
    }

    fn merged(&self, changes: Table) -> Result<Self, String> {
        let mut table = self.table.clone();
        merge(&mut table, changes, "")?;
        Self::from_table(table)
    }

    fn from_table(table: Table) -> Result<Self, String> {
        let config = Self {
            monitor: section(&table, "monitor")?,
            indicator: section(&table, "indicator")?,
            trajectory: section(&table, "trajectory")?,
            gesture: section(&table, "gesture")?,
            session: section(&table, "session")?,
            guard: section(&table, "guard")?,
            record: section(&table, "record")?,
            device: section(&table, "device")?,
            runtime: section(&table, "runtime")?,
            browser: section(&table, "browser")?,
            explore: section(&table, "explore")?,
            serve: section(&table, "serve")?,
            weights: section(&table, "weights")?,
            table,
        };
        let session = &config.session;
        for (key, limit) in
            [("max_observe_ms", session.max_observe_ms), ("max_pause_ms", session.max_pause_ms)]
        {
            if session.min_observe_ms >= limit {
                return Err(format!(
                    "`session.min_observe_ms` is not below `session.{key}`. Lower the first or raise the second."
                ));
            }
        }
        if config
            .guard
            .activities()
            .chain(&config.guard.mini_games)
            .any(|name| name.trim().is_empty())
        {
            return Err("an empty name in [guard] would match every activity. Remove it.".into());
        }
        Ok(config)
    }
}

fn section<T: for<'de> Deserialize<'de>>(table: &Table, name: &str) -> Result<T, String> {
    table[name].clone().try_into().map_err(|cause: toml::de::Error| {
        format!("in [{name}]: {}. Correct that value.", cause.to_string().trim().replace('\n', " "))
    })
}

fn merge(known: &mut Table, changes: Table, prefix: &str) -> Result<(), String> {
    for (key, value) in changes {
        let name = format!("{prefix}{key}");
        match (known.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(value)) => {
                merge(inner, value, &format!("{name}."))?;
            }
            (Some(Value::Table(_)), _) => {
                return Err(format!("`{name}` is a section. Write it as [{name}]."));
            }
            (Some(slot), value) => {
                check_range(&name, &value)?;
                *slot = value;
            }
            (None, _) => {
                let keys: Vec<_> = known.keys().map(String::as_str).collect();
                return Err(format!("unknown key `{name}`. Use one of: {}.", keys.join(", ")));
            }
        }
    }
    Ok(())
}

fn range_of(name: &str) -> Option<(f64, f64)> {
    let listed = RANGES.iter().find(|(key, ..)| *key == name).map(|&(_, low, high)| (low, high));
    listed
        .or(name.starts_with("weights.").then(|| ((-Weights::LIMIT).into(), Weights::LIMIT.into())))
}

fn check_range(name: &str, value: &Value) -> Result<(), String> {
    let Some((low, high)) = range_of(name) else { return Ok(()) };
    match value.as_float().or(value.as_integer().map(|whole| whole as f64)) {
        Some(number) if (low..=high).contains(&number) => Ok(()),
        _ => {
            Err(format!("`{name}` is {value}. Give a number from {low} to {high}, without quotes."))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(toml: &str) -> String {
        Config::default().with_toml(toml).unwrap_err().to_string()
    }

    #[test]
    fn the_paper_preset_has_the_published_values() {
        let paper = Config::paper();
        assert_eq!((paper.monitor.tiles, paper.monitor.same_state), (1, 0.5));
        assert_eq!(paper.monitor.attempts, 10);
        assert_eq!((paper.gesture.lambda, paper.gesture.t_traj), (10.0, 0.4));
        assert!(!paper.trajectory.curves);
        assert_eq!(paper.indicator.active_point, ActivePoint::MaskTop);
    }

    #[test]
    fn a_file_changes_only_its_own_keys() {
        let config = Config::paper().with_toml("[gesture]\nlambda = 3").unwrap();
        assert_eq!((config.gesture.lambda, config.monitor.tiles), (3.0, 1));
    }

    #[test]
    fn a_mistake_is_named() {
        for (toml, named) in [
            ("[monitor]\ntile = 2", "`monitor.tile`"),
            ("[monitr]\ntiles = 2", "`monitr`"),
            ("monitor = 3", "[monitor]"),
            ("[monitor]\nsame_state = 1.5", "`monitor.same_state` is 1.5"),
            ("[monitor]\nsame_state = nan", "`monitor.same_state`"),
            ("[monitor]\ntiles = 2.5", "tiles"),
            ("[indicator]\nsam = 'yes'", "sam"),
            ("[indicator]\nactive_point = 'nose'", "mask-top"),
            ("[session]\nmin_observe_ms = 20000", "max_observe_ms"),
            ("[session]\nmax_pause_ms = 2000", "max_pause_ms"),
            ("[guard]\nkeep_out = [0, 0, 9, 9]", "[[0, "),
            ("[guard]\nkeep_out = [[9, 0, 1, 9]]", "left < right"),
            ("[guard]\nalso_leave_alone = ['']", "empty name"),
            ("[weights]\nhand = nan", "`weights.hand`"),
            ("version = 2", "version 1"),
            ("[monitor", "line 1"),
        ] {
            assert!(refusal(toml).contains(named), "{toml}: {}", refusal(toml));
        }
    }

    #[test]
    fn every_number_has_a_range_that_holds_its_default() {
        for (section, keys) in &Config::default().table {
            for (key, value) in keys.as_table().into_iter().flatten() {
                let name = format!("{section}.{key}");
                let is_number = value.is_float() || value.is_integer();
                assert_eq!(is_number, range_of(&name).is_some(), "{name}");
                check_range(&name, value).unwrap();
            }
        }
    }
}
