//! An app's activities as its scenes: which there are, which have shown, and entering one.

use super::{Link, am_start, foreground::Foreground, installed_apk};
use crate::{Entry, Fault, Scenes};
use slidescout_apk::{Activity, Apk, Manifest};
use slidescout_core::config;
use slidescout_io::record::WayIn;
use std::{collections::BTreeSet, path::Path, time::Duration};

/// Between two calls of `scenes`.
const MOST_SHOWN: usize = 1000;
/// Before Android 8, `am` is a Java process of its own.
const START_TAKES: Duration = Duration::from_secs(5);

pub struct Activities {
    apk: Option<Apk>,
    leave_alone: Vec<String>,
    shown: Vec<String>,
    /// With those that are left alone, whose code has run all the same.
    ever_shown: BTreeSet<String>,
}

fn is_a_host(package: &str) -> String {
    format!(
        "{package} hosts mini-games, and its activities are its own screens, which are left alone"
    )
}

impl Activities {
    pub fn new(guard: &config::Guard) -> Self {
        let leave_alone = guard.activities().cloned().collect();
        Self { apk: None, leave_alone, shown: Vec::new(), ever_shown: BTreeSet::new() }
    }

    pub async fn read(
        &mut self,
        link: &Link,
        foreground: &Foreground,
        file: Option<&Path>,
    ) -> Result<(), Fault> {
        let game = foreground.game.as_deref().ok_or_else(|| {
            Fault::Refused("no game is in front, so its APK is not known. Give --package.".into())
        })?;
        if foreground.host.is_host {
            return Err(Fault::Refused(format!("{}. Leave out --reach.", is_a_host(game))));
        }
        let reading = match file.map(Path::to_owned) {
            Some(path) => tokio::task::spawn_blocking(move || Apk::read(&path)),
            None => {
                let (copy, name) =
                    (installed_apk::fetch(link, game).await?, format!("the installed {game}"));
                tokio::task::spawn_blocking(move || Apk::from_file(copy, &name))
            }
        };
        let apk = reading.await.map_err(|cause| Fault::Unusable(cause.to_string()))?;
        let apk = apk.map_err(|error| Fault::Refused(error.to_string()))?;
        if apk.manifest.package != game {
            return Err(Fault::Refused(format!(
                "the APK is of {:?}, but the game is {game}. Give the game's APK, or correct --package.",
                apk.manifest.package
            )));
        }
        self.apk = Some(apk);
        self.note(foreground);
        Ok(())
    }

    /// Under any of its names, as the guard sees the one that it was started by.
    fn is_left_alone(&self, manifest: &Manifest, activity: &Activity) -> bool {
        activity.components().any(|component| {
            let name = format!("{}/{}", manifest.package, component.name);
            self.leave_alone.iter().any(|part| name.contains(part))
        })
    }

    fn in_front(&self, foreground: &Foreground) -> Option<String> {
        let (manifest, shown) = (&self.apk.as_ref()?.manifest, foreground.shown.as_ref()?);
        let name = manifest.resolve(&shown.class);
        (shown.package == manifest.package && manifest.activities.contains_key(name))
            .then(|| name.into())
    }

    /// After each check of what is in front.
    pub fn note(&mut self, foreground: &Foreground) {
        let Some(name) = self.in_front(foreground) else { return };
        if self.shown.last() != Some(&name) && self.shown.len() < MOST_SHOWN {
            self.shown.push(name.clone());
        }
        self.ever_shown.insert(name);
    }

    pub fn scenes(&mut self, foreground: &Foreground) -> Option<Scenes> {
        let shown = std::mem::take(&mut self.shown);
        let manifest = &self.apk.as_ref()?.manifest;
        let is_scene = |name: &String| {
            manifest
                .activities
                .get(name)
                .is_some_and(|activity| !self.is_left_alone(manifest, activity))
        };
        Some(Scenes {
            engine: "Android".into(),
            all: manifest.activities.keys().filter(|name| is_scene(name)).cloned().collect(),
            showing: self.in_front(foreground).into_iter().filter(is_scene).collect(),
            shown: shown.into_iter().filter(is_scene).collect(),
        })
    }

    pub fn ways_in(&self, names: &[String], displayed: &[String]) -> Vec<WayIn> {
        let displayed: Vec<_> = displayed.iter().chain(&self.ever_shown).cloned().collect();
        self.apk.as_ref().map(|apk| apk.ways_in(names, &displayed)).unwrap_or_default()
    }

    /// The command, or why there is none.
    fn command(&self, foreground: &Foreground, name: &str) -> Result<String, String> {
        let apk = self.apk.as_ref().ok_or("no APK has been read")?;
        let manifest = &apk.manifest;
        // An app may turn out to be one only during the run.
        if foreground.host.is_host {
            return Err(is_a_host(&manifest.package));
        }
        let (activity, intent) = manifest
            .activities
            .get(name)
            .zip(apk.intent(name))
            .ok_or("the APK does not declare it")?;
        if self.is_left_alone(manifest, activity) {
            return Err("it is on the list of adverts and shops, `guard.leave_alone`".into());
        }
        Ok(am_start::command(&manifest.package, &intent))
    }

    pub async fn enter(
        &self,
        link: &Link,
        foreground: &Foreground,
        name: &str,
    ) -> Result<Entry, Fault> {
        let command = match self.command(foreground, name) {
            Ok(command) => command,
            Err(reason) => return Ok(Entry::Refused(reason)),
        };
        let reply = link.script(&command, START_TAKES).await?;
        Ok(am_start::refusal(&reply).map_or(Entry::Asked(command), Entry::Refused))
    }
}
