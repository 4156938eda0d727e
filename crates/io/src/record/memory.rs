//! Where lessons are kept from one run to the next.

use super::{file_name, fingerprint};
use crate::{
    files,
    secrets::{identity, redacted_address},
    text::{self, note},
};
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use slidescout_core::{
    error::{Error, Result},
    session::Lesson,
};
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

pub const VERSION: u32 = 1;
/// They then fit in one message of a NATS server.
const MAX_LESSONS: usize = 32;
/// As a share of the screen. The next step of a tutorial can differ by little more.
const SAME_SCREEN: f32 = 0.002;

/// A game's lessons as they are stored: the user's, and then the latest first.
#[derive(Clone, Deserialize, Serialize)]
pub struct GameMemory {
    pub version: u32,
    game: String,
    pub lessons: Vec<Lesson>,
}

impl GameMemory {
    pub fn new(game: &str) -> Self {
        Self { version: VERSION, game: redacted_address(game), lessons: Vec::new() }
    }

    /// Each takes the place of what used to pass its screen.
    pub fn learn(&mut self, lessons: impl IntoIterator<Item = Lesson>) {
        for lesson in lessons {
            self.lessons.retain(|known| known.before.change(&lesson.before) >= SAME_SCREEN);
            self.lessons.insert(0, lesson);
        }
        // The sidecar can learn its own lessons again, but not the user's.
        self.lessons.sort_by_key(|lesson| !lesson.is_taught());
        self.lessons.truncate(MAX_LESSONS);
        self.game = redacted_address(&self.game);
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// As a whole path.
    Folder(String),
    /// A farm's.
    Server,
}

pub trait Store: Send + Sync {
    fn place(&self) -> Place;

    /// None if they cannot be had.
    fn recall<'a>(&'a self, game: &'a str) -> BoxFuture<'a, Vec<Lesson>>;

    /// Must not keep the run waiting for a server.
    fn keep(&self, game: &str, lessons: Vec<Lesson>);
}

/// One run's use of a store.
pub struct Memory {
    game: String,
    known: Vec<Lesson>,
    store: Box<dyn Store>,
    /// As the device last said: in a host, the name of its mini-game if that has one.
    mini_game: Option<Option<String>>,
    is_recalled: bool,
}

impl Memory {
    pub fn new(game: &str, known: GameMemory, store: impl Store + 'static) -> Self {
        Self {
            game: game.into(),
            known: known.lessons,
            store: Box::new(store),
            mini_game: None,
            is_recalled: false,
        }
    }

    pub fn place(&self) -> Place {
        self.store.place()
    }

    /// What new lessons are kept under. A mini-game with no name cannot be told from the next.
    fn name(&self) -> Option<String> {
        match &self.mini_game {
            Some(name) => name.as_ref().map(|name| format!("{}/{name}", self.game)),
            None => Some(self.game.clone()),
        }
    }

    pub fn is_for(&self, mini_game: Option<Option<&str>>) -> bool {
        self.is_recalled && self.mini_game.as_ref().map(Option::as_deref) == mini_game
    }

    /// The lessons for a game, or for that mini-game in it. Those stored under a host's own name
    /// serve each of its mini-games.
    pub async fn turn_to(&mut self, mini_game: Option<Option<&str>>) -> Vec<Lesson> {
        self.mini_game = mini_game.map(|name| name.map(String::from));
        self.is_recalled = true;
        let own = match self.name().filter(|_| mini_game.is_some()) {
            Some(name) => self.store.recall(&name).await,
            None => Vec::new(),
        };
        [own, self.known.clone()].concat()
    }

    pub fn keep(&self, lessons: Vec<Lesson>) {
        if let Some(name) = self.name().filter(|_| !lessons.is_empty()) {
            self.store.keep(&name, lessons);
        }
    }
}

/// A file for each game. Runs may share it.
#[derive(Clone)]
pub struct MemoryFolder(PathBuf);

impl MemoryFolder {
    pub fn open(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).map_err(|cause| Error::unwritable(folder, cause))?;
        Ok(Self(folder.into()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    fn file(&self, game: &str) -> PathBuf {
        let [file, with_secrets] =
            [file_name(&redacted_address(game), &identity(game)), file_name(game, game)]
                .map(|name| self.0.join(name + ".json"));
        // Memory may have been stored under the whole address.
        if !file.exists() && with_secrets.exists() && fs::rename(&with_secrets, &file).is_err() {
            return with_secrets;
        }
        file
    }

    /// A damaged file counts as none.
    fn read(&self, game: &str) -> Result<GameMemory> {
        let file = self.file(game);
        let was_there = file.exists();
        Ok(text::read_own(&file, VERSION)?.unwrap_or_else(|| {
            if was_there {
                note(format!("{} is damaged, so its game is learned anew", file.display()));
            }
            GameMemory::new(game)
        }))
    }

    /// Another for any change to what the user has taught. Empty if that is nothing.
    pub fn taught(&self, game: &str) -> String {
        let known = text::read_own::<GameMemory>(&self.file(game), VERSION).ok().flatten();
        let lessons = known.iter().flat_map(|known| &known.lessons);
        let taught = lessons.filter(|lesson| lesson.is_taught());
        taught.map(|lesson| fingerprint(&serde_json::json!(lesson).to_string())).collect()
    }

    pub fn memory_of(&self, game: &str) -> Result<Memory> {
        Ok(Memory::new(game, self.read(game)?, self.clone()))
    }

    pub fn add(&self, game: &str, lessons: Vec<Lesson>) -> Result<()> {
        let turn = File::options().append(true).create(true).open(self.0.join(".lock"));
        let turn = turn.and_then(|turn| turn.lock().map(|()| turn));
        let _turn = turn.map_err(|cause| Error::unwritable(&self.0, cause))?;
        let file = self.file(game);
        let known = text::read_own(&file, VERSION)?;
        if known.is_none() && file.metadata().is_ok_and(|damaged| damaged.len() > 0) {
            files::set_aside(&file, &file.with_extension("damaged"))?;
        }
        let mut game_memory = known.unwrap_or_else(|| GameMemory::new(game));
        game_memory.learn(lessons);
        files::replace_json(&file, &game_memory)
    }
}

impl Store for MemoryFolder {
    fn place(&self) -> Place {
        Place::Folder(std::path::absolute(&self.0).unwrap_or_default().display().to_string())
    }

    fn recall<'a>(&'a self, game: &'a str) -> BoxFuture<'a, Vec<Lesson>> {
        let without = |error| note(format!("going on without the memory of {game:?}: {error}"));
        let known = self.read(game).map_err(without).map(|known| known.lessons);
        Box::pin(std::future::ready(known.unwrap_or_default()))
    }

    fn keep(&self, game: &str, lessons: Vec<Lesson>) {
        if let Err(error) = self.add(game, lessons) {
            note(format!("what was just learned is not kept: {error}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use slidescout_core::monitor::Cells;

    fn lesson(shade: u8) -> Vec<Lesson> {
        let screen = Cells::of(&image::RgbImage::from_pixel(32, 32, [shade; 3].into()));
        let lesson =
            json!({"path": [[0.5, 0.5]], "times_ms": [1, 1, 1], "before": screen, "after": screen});
        vec![serde_json::from_value(lesson).unwrap()]
    }

    #[test]
    fn a_damaged_file_is_set_aside_and_a_later_releases_is_left_alone() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = MemoryFolder::open(scratch.path()).unwrap();
        let (file, count) = (folder.file("pond"), || folder.read("pond").unwrap().lessons.len());
        for damaged in ["", "\0\0\0", r#"{"version": 1, "game": "po"#] {
            fs::write(&file, damaged).unwrap();
            assert_eq!(count(), 0);
            [0, 99].into_iter().for_each(|shade| folder.keep("pond", lesson(shade)));
            assert_eq!(count(), 2);
        }
        assert!(fs::read_to_string(file.with_extension("damaged-2")).unwrap().ends_with("po"));

        fs::write(&file, r#"{"version": 2}"#).unwrap();
        assert!(folder.read("pond").is_err() && folder.add("pond", lesson(0)).is_err());
        assert_eq!(fs::read_to_string(&file).unwrap(), r#"{"version": 2}"#);
    }

    #[test]
    fn games_whose_names_look_like_tokens_share_no_memory() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = MemoryFolder::open(scratch.path()).unwrap();
        folder.keep("a.html?g=puzzle01", lesson(0));
        let count = |game| folder.read(game).unwrap().lessons.len();
        assert_eq!(["a.html?g=puzzle01", "a.html?g=racing02"].map(count), [1, 0]);
    }

    #[test]
    fn memory_under_an_address_with_a_password_is_kept_and_loses_the_password() {
        let (scratch, game) = (tempfile::tempdir().unwrap(), "http://qa:hunter2@host/");
        let stored = json!({"version": 1, "game": game, "lessons": lesson(0)});
        files::replace_json(&scratch.path().join(file_name(game, game) + ".json"), &stored)
            .unwrap();
        let folder = MemoryFolder::open(scratch.path()).unwrap();
        folder.keep(game, lesson(99));
        assert_eq!(folder.read("http://qa:changed@host/").unwrap().lessons.len(), 2);
        for file in fs::read_dir(&scratch).unwrap().flatten() {
            assert!(!format!("{file:?} {:?}", fs::read_to_string(file.path())).contains("hunter2"));
        }
    }
}
