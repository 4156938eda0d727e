//! One `[[job]]` as it is written, and the jobs that it stands for.

use super::{Mistake, pattern};
use crate::farm::{
    command::{Command, PLACEHOLDERS},
    results::with_keys,
    task::{Game, Job},
};
use serde::Deserialize;
use slidescout_core::{config::Config, frame::Size};
use slidescout_device::{
    ClockKind,
    browser::{Site, game_files::GameFiles, is_zip, site},
    fuzzer::Pause,
};
use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    time::Duration,
};
use toml::{Spanned, Value};

const LONGEST: Duration = Duration::from_secs(30 * 24 * 3600);

use crate::farm::Simulator;

type Key<T> = Option<Spanned<T>>;
/// The settings to start from, and those already worked out, by what was written.
type Configs<'a> = (&'a Config, &'a mut HashMap<String, String>);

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
}

fn place<T>(key: &Key<T>) -> Option<usize> {
    key.as_ref().map(|key| key.span().start)
}

/// The key's value as `read` takes it, if it is there.
fn checked<T, U>(
    key: Option<&Spanned<T>>,
    read: impl FnOnce(&T) -> Result<U, String>,
) -> Result<Option<U>, Mistake> {
    key.map(|key| read(key.get_ref()).map_err(|what| Mistake(key.span().start, what))).transpose()
}

fn plain_text(text: &str) -> Result<String, String> {
    match text {
        _ if text.contains('\u{fffd}') => {
            Err(format!("{text:?} is not in UTF-8. Save the file as UTF-8."))
        }
        _ if text.trim().is_empty() => {
            Err("the value is empty. Fill it in, or remove the key.".into())
        }
        _ => Ok(text.into()),
    }
}

fn path_text(text: &str) -> Result<String, String> {
    if text.contains(char::is_control) {
        return Err(format!("a \\ in {text:?} was read as an escape. Write / in paths."));
    }
    plain_text(&text.replace('\\', "/"))
}

fn duration(value: &Value) -> Result<u64, String> {
    let found = value.as_str().and_then(|text| humantime::parse_duration(text).ok());
    let found = found.filter(|found| (Duration::from_millis(1)..=LONGEST).contains(found));
    let what = || {
        format!(
            "`duration` is {value}. Give a number with its unit, such as \"40s\" or \"1h\", up to 30 days."
        )
    };
    found.map(|found| found.as_millis() as u64).ok_or_else(what)
}

fn command(command: &Command) -> Result<Command, String> {
    plain_text(&serde_json::json!(command).to_string())?;
    if let Command::Script(script) = command
        && script
            .split_once("<<")
            .is_some_and(|(_, rest)| PLACEHOLDERS.iter().any(|name| rest.contains(name)))
    {
        return Err("nothing is filled in after a <<. Write $SLIDESCOUT_SERIAL, _PACKAGE, _SEED or _OUT there.".into());
    }
    Some(command.clone())
        .filter(|command| !command.is_empty())
        .ok_or("the command is empty. Fill it in, or remove the key.".into())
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
                vec![place(&self.check)],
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
        let job = Job {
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
            check: key!(check).is_some_and(|check| *check.get_ref())
                && key!(fuzzer if !is_web).is_none(),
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

fn is_address(url: &str) -> bool {
    ["http://", "https://"].iter().any(|scheme| url.to_lowercase().starts_with(scheme))
}

/// The defaults' settings, and then the job's.
fn config(
    written: [Option<&Spanned<Value>>; 2],
    folder: &Path,
    (base, known): Configs,
) -> Result<String, Mistake> {
    let key = format!("{:?}", written.map(|value| value.map(Spanned::get_ref)));
    if let Some(changes) = known.get(&key) {
        return Ok(changes.clone());
    }
    let mut config = base.clone();
    for value in written {
        let changed = checked(value, |value| match value {
            Value::String(file) => {
                slidescout_io::text::read_config(&folder.join(path_text(file)?), &config)
                    .map_err(|error| error.to_string())
            }
            Value::Table(keys) => {
                config.with_toml(&keys.to_string()).map_err(|error| error.to_string())
            }
            _ => {
                Err("`config` is neither a file's name nor a table of settings. Correct it.".into())
            }
        })?;
        config = changed.unwrap_or(config);
    }
    Ok(known.entry(key).or_insert(config.changes()).clone())
}

fn local_games(
    url: &str,
    name: Option<&str>,
    folder: &Path,
    root: Option<&Path>,
) -> Result<Vec<(String, Game, String)>, String> {
    let game = |address: &Path| -> Result<(Game, String), String> {
        let address = address
            .to_str()
            .ok_or(format!("{} is not named in UTF-8. Rename it.", address.display()))?;
        let (file, query) = site::split_query(Path::new(""), address);
        let files = GameFiles::find(&file, root).map_err(|error| with_keys(error.to_string()))?;
        let parts: Vec<_> = files.page.iter().map(|part| part.to_string_lossy()).collect();
        let (page, is_lone) = (parts.join("/") + &query, files.is_lone());
        Ok((Game::Folder { root: files.root, page, is_lone }, Site::game_name(address, folder)))
    };
    let short = |path: &str| {
        path.trim_start_matches("./")
            .trim_end_matches("/index.html")
            .trim_end_matches('/')
            .to_string()
    };
    if !url.contains('*') || folder.join(url).exists() {
        let file = url::Url::parse(url)
            .ok()
            .and_then(|url| url.to_file_path().ok())
            .unwrap_or(folder.join(url));
        return game(&file)
            .map(|(game, key)| vec![(name.map_or(short(url), String::from), game, key)]);
    }
    let found = pattern::matches(folder, url)
        .map_err(|cause| format!("{url:?} is no pattern: {}. Correct `url`.", cause.msg))?;
    let is_page = |path: &Path| {
        path.extension().is_some_and(|ending| {
            ["html", "htm"].iter().any(|html| ending.eq_ignore_ascii_case(html))
        })
    };
    let pages: Vec<PathBuf> = found
        .into_iter()
        .filter(|path| {
            path.join("index.html").is_file()
                || path.is_file() && (is_page(path) || is_zip(path) && is_zip(url.as_ref()))
        })
        .collect();
    if pages.is_empty() {
        return Err(format!(
            "{url:?} matches no HTML file and no folder with index.html. Correct `url`."
        ));
    }
    let fixed = folder
        .join(url[..url.find('*').unwrap_or(0)].rsplit_once('/').map_or("", |(fixed, _)| fixed));
    let named = |page: &PathBuf| {
        let own = short(&page.strip_prefix(&fixed).unwrap_or(page).to_string_lossy());
        game(page).map(|(game, key)| {
            (name.map_or(own.clone(), |name| format!("{name}/{own}")), game, key)
        })
    };
    pages.iter().map(named).collect()
}
