//! One `[[job]]` as it is written, and the jobs that it stands for.

use super::{
    Mistake,
    games::{is_address, local_games},
    values::{
        Configs, Key, checked, command, config, duration, mute, path_text, place, plain_text,
    },
};
use crate::farm::{
    Simulator,
    command::Command,
    task::{Game, Guidance, Job},
};
use serde::Deserialize;
use slidescout_core::frame::Size;
use slidescout_device::{ClockKind, browser::site, fuzzer::Pause};
use slidescout_io::{
    record::{FailOn, Mute},
    script::{Script, WrittenCheckpoint},
    text,
};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};
use toml::{Spanned, Value};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    name: Key<String>,
    url: Key<String>,
    arcade: Key<String>,
    package: Key<String>,
    apk: Key<String>,
    clear_data: Key<bool>,
    duration: Key<Value>,
    seeds: Key<Vec<u64>>,
    config: Key<Value>,
    screen: Key<String>,
    clock: Key<ClockKind>,
    root: Key<String>,
    allow_host: Key<Vec<String>>,
    fuzzer: Key<Command>,
    pause: Key<Pause>,
    check: Key<bool>,
    reset: Key<Command>,
    launch: Key<Command>,
    script: Key<String>,
    checkpoints: Option<Vec<Spanned<WrittenCheckpoint>>>,
    fail_on: Option<Vec<FailOn>>,
    #[serde(default)]
    mute: Vec<Spanned<Mute>>,
    reach: Key<bool>,
    adapter: Key<String>,
}

impl Entry {
    pub fn check_as_defaults(&self) -> Result<(), Mistake> {
        let own = [
            place(&self.name),
            place(&self.url),
            place(&self.arcade),
            place(&self.package),
            place(&self.apk),
        ];
        own.into_iter().flatten().next().map_or(Ok(()), |at| {
            Err(Mistake(at, "that key names one game. Move it to a [[job]].".into()))
        })
    }

    /// Each with its seeds. `at` is where the entry begins.
    pub fn jobs(
        &self,
        at: usize,
        defaults: &Self,
        folder: &Path,
        configs: Configs,
        simulator: Simulator,
    ) -> Result<Vec<(Job, Vec<u64>)>, Vec<Mistake>> {
        let (games, (job, seeds)) = match (
            self.games(at, defaults, folder, simulator),
            self.settings(at, defaults, folder, configs),
        ) {
            (Ok(games), Ok(settings)) => (games, settings),
            (games, settings) => {
                return Err(games.err().into_iter().chain(settings.err()).collect());
            }
        };
        let named = |(name, game, memory_key)| {
            (Job { name, game, memory_key, ..job.clone() }, seeds.clone())
        };
        Ok(games.into_iter().map(named).collect())
    }

    /// A job with no game yet.
    fn settings(
        &self,
        at: usize,
        defaults: &Self,
        folder: &Path,
        configs: Configs,
    ) -> Result<(Job, Vec<u64>), Mistake> {
        let (is_web, is_package) = (self.url.is_some(), self.package.is_some());
        let misplaced = [
            (
                !is_web,
                "a job with a `url`",
                vec![
                    place(&self.screen),
                    place(&self.clock),
                    place(&self.root),
                    place(&self.allow_host),
                    place(&self.adapter),
                ],
            ),
            (
                !is_package,
                "a job with a `package`",
                vec![place(&self.apk), place(&self.clear_data)],
            ),
            (
                self.fuzzer.is_some() || !is_web && defaults.fuzzer.is_some(),
                "a job with the built-in fuzzer",
                vec![place(&self.check), place(&self.reach)],
            ),
            (
                is_web,
                "a job on a phone",
                vec![
                    place(&self.fuzzer),
                    place(&self.pause),
                    place(&self.reset),
                    place(&self.launch),
                ],
            ),
        ];
        for (_, kind, places) in misplaced.into_iter().filter(|(is_wrong, ..)| *is_wrong) {
            if let Some(at) = places.into_iter().flatten().next() {
                return Err(Mistake(at, format!("that key is only for {kind}. Remove it.")));
            }
        }
        // A default holds only for the jobs that it can apply to.
        macro_rules! key {
            ($key:ident $(if $applies:expr)?) => {
                self.$key.as_ref().or(defaults.$key.as_ref())$(.filter(|_| $applies))?
            };
        }
        let no_duration =
            || Mistake(at, "this job has no `duration`. Give one here or under [defaults].".into());
        let seeds = checked(key!(seeds), |seeds| {
            match seeds.iter().collect::<HashSet<_>>().len() == seeds.len() {
                true if !seeds.is_empty() => Ok(seeds.clone()),
                _ => Err("`seeds` is empty or repeats one. Give a list such as [1, 2, 3].".into()),
            }
        })?;
        let hosts = |hosts: &Vec<String>| {
            hosts
                .iter()
                .map(|host| site::checked(host).map_err(|error| error.to_string()))
                .collect()
        };
        let has_own_fuzzer = key!(fuzzer if !is_web).is_some();
        let is_on = |key: Option<&Spanned<bool>>| key.is_some_and(|on| *on.get_ref());
        let check = is_on(key!(check if !has_own_fuzzer));
        let reach = key!(reach if !has_own_fuzzer && self.arcade.is_none());
        if let Some(reach) = reach.filter(|reach| check && *reach.get_ref()) {
            let what = "`reach` does not go with `check`. Give each a job of its own.";
            return Err(Mistake(reach.span().start, what.into()));
        }
        let checkpoints = key!(checkpoints).into_iter().flatten();
        let mutes = defaults.mute.iter().chain(&self.mute);
        let guidance = Guidance {
            script: checked(key!(script), |file| Script::read(&folder.join(path_text(file)?)))?,
            checkpoints: (checkpoints.map(|key| checked(Some(key), |key| key.read(folder))))
                .filter_map(Result::transpose)
                .collect::<Result<_, _>>()?,
            fail_on: key!(fail_on).cloned().unwrap_or_default(),
            mute: (mutes.filter_map(|key| checked(Some(key), mute).transpose()))
                .collect::<Result<_, _>>()?,
            reach: is_on(reach),
            adapter: checked(key!(adapter if is_web), |file| {
                text::read(&folder.join(path_text(file)?)).map_err(|error| error.to_string())
            })?,
        };
        let job = Job {
            guidance,
            name: String::new(),
            game: Game::Arcade(String::new()),
            memory_key: String::new(),
            duration_ms: checked(key!(duration), duration)?.ok_or_else(no_duration)?,
            config: config([defaults.config.as_ref(), self.config.as_ref()], folder, configs)?,
            screen: checked(key!(screen if is_web), |text| {
                text.parse::<Size>().map(|_| text.clone())
            })?,
            clock: key!(clock if is_web).map(|clock| *clock.get_ref()),
            allow_host: checked(key!(allow_host if is_web), hosts)?.unwrap_or_default(),
            fuzzer: checked(key!(fuzzer if !is_web), command)?,
            pause: key!(pause).map(|pause| *pause.get_ref()).unwrap_or_default(),
            check,
            reset: checked(
                self.reset.as_ref().or(defaults.reset.as_ref().filter(|_| is_package)),
                command,
            )?,
            launch: checked(
                self.launch.as_ref().or(defaults.launch.as_ref().filter(|_| is_package)),
                command,
            )?,
        };
        Ok((job, seeds.unwrap_or(vec![0])))
    }

    /// Each with its name and its memory's key.
    fn games(
        &self,
        at: usize,
        defaults: &Self,
        folder: &Path,
        simulator: Simulator,
    ) -> Result<Vec<(String, Game, String)>, Mistake> {
        let name = checked(self.name.as_ref(), |name| plain_text(name))?;
        let one = |game, key: String| Ok(vec![(name.clone().unwrap_or(key.clone()), game, key)]);
        match (&self.url, &self.arcade, &self.package) {
            (None, Some(title), None) => {
                checked(Some(title), |title| (simulator.check)(title))?;
                one(Game::Arcade(title.get_ref().clone()), title.get_ref().clone())
            }
            (None, None, Some(package)) => {
                let package = checked(Some(package), |name| plain_text(name))?.unwrap_or_default();
                let apk = checked(self.apk.as_ref(), |apk| match folder.join(path_text(apk)?) {
                    file if file.is_file()
                        && file.extension().is_some_and(|ending| ending == "apk") =>
                    {
                        Ok(file)
                    }
                    file => Err(format!("{} is no .apk file. Correct `apk`.", file.display())),
                })?;
                let clear_data = self
                    .clear_data
                    .as_ref()
                    .or(defaults.clear_data.as_ref())
                    .is_some_and(|clear| *clear.get_ref());
                let stamp = |(written, file): (&Spanned<String>, &PathBuf)| {
                    format!(
                        "{} {}",
                        written.get_ref(),
                        file.metadata().map_or(0, |found| found.len())
                    )
                };
                let build = self.apk.as_ref().zip(apk.as_ref()).map(stamp);
                let (game, name) = (
                    Game::Package { name: package.clone(), apk, build, clear_data },
                    name.clone().unwrap_or(package.clone()),
                );
                // One app may hold many mini-games.
                let is_hosted = self.launch.is_some() || defaults.launch.is_some();
                Ok(vec![(
                    name.clone(),
                    game,
                    if is_hosted { format!("{package} {name}") } else { package },
                )])
            }
            (Some(url), None, None) if is_address(url.get_ref()) => {
                let address =
                    checked(Some(url), |text| match url::Url::parse(&plain_text(text)?) {
                        Ok(_) => Ok(text.clone()),
                        Err(cause) => {
                            Err(format!("{text:?} is no address: {cause}. Correct `url`."))
                        }
                    })?;
                one(Game::Address(address.unwrap_or_default()), url.get_ref().clone())
            }
            (Some(url), None, None) => {
                let root = checked(self.root.as_ref().or(defaults.root.as_ref()), |root| {
                    Ok(folder.join(path_text(root)?))
                })?;
                let games = checked(Some(url), |url| {
                    local_games(&path_text(url)?, name.as_deref(), folder, root.as_deref())
                })?;
                Ok(games.unwrap_or_default())
            }
            _ => {
                Err(Mistake(at, "give this job just one of `url`, `arcade` and `package`.".into()))
            }
        }
    }
}
