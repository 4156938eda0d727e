//! Which files are a local game's own. No others are served to it, or sent to a farm.

use super::hosting::archive::is_zip;
use percent_encoding::percent_decode_str;
use regex::bytes::Regex;
use slidescout_core::error::{Error, Result};
use std::{
    collections::BTreeSet,
    fs,
    path::{Component, Path, PathBuf},
    sync::LazyLock,
};
use walkdir::WalkDir;

pub const INDEX: &str = "index.html";
/// Files with these endings may name others.
const TEXTS: &str = "html?|m?js|css|json|xml|svg|atlas|fnt|gltf|webmanifest|plist|tmx|tsx";
const MEDIA: &str = "png|jpe?g|gif|webp|avif|ico|mp3|ogg|wav|m4a|mp4|webm|woff2?|[ot]tf|\
                     wasm|glb|data|pck|unityweb|br|gz|map|bin|mem|skel|aac|ktx2?|basis";

/// A path in quotes or brackets, or as an attribute's bare value.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r#"(?i-u)["'`(=]([^"'`(=<>\n:;?#]+\.(?:{TEXTS}|{MEDIA}))\b"#);
    Regex::new(&pattern).expect("the pattern is sound")
});
static TEXT_FILE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"(?i)\.({TEXTS})$")).expect("the pattern is sound"));

pub struct GameFiles {
    /// With its links resolved. The other paths start from here.
    pub root: PathBuf,
    pub page: PathBuf,
    /// For a page that has no folder of its own: itself, and the files that it names.
    only: Option<BTreeSet<PathBuf>>,
}

/// Why a file that is there is not the game's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Withheld {
    Hidden,
    LinkedOutside,
    Unnamed,
}

impl GameFiles {
    /// `file` is a page, a zip, or a folder with `index.html`. `root` is the game's folder, if it was given.
    pub fn find(file: &Path, root: Option<&Path>) -> Result<Self> {
        let (folder, page) = page_in_root(file, root)?;
        let mut files = Self { root: folder, page, only: None };
        if is_zip(&files.page) {
            files.only = Some([files.page.clone()].into());
        } else if root.is_none() && !files.page.ends_with(INDEX) {
            let named = files.named_by_page(|_| {});
            // Another way into a game, such as its debug.html, needs what index.html needs.
            let is_second_page = named.len() > 1 && files.root.join(INDEX).is_file();
            files.only = (!is_second_page).then_some(named);
        }
        Ok(files)
    }

    /// Whether the page lies among files that are not its own, as in a folder of downloads.
    pub fn is_lone(&self) -> bool {
        self.only.is_some()
    }

    /// `None` also where there is no such file.
    pub fn withheld(&self, path: &Path) -> Option<Withheld> {
        let real = self.root.join(path).canonicalize().ok()?;
        let is_page = |file: &Path| {
            file.extension().is_some_and(|end| end.to_string_lossy().starts_with("htm"))
        };
        // The user has named the page, wherever a link has it.
        if path == self.page && is_page(&real) {
            return None;
        }
        let Ok(real_path) = real.strip_prefix(&self.root) else {
            return Some(Withheld::LinkedOutside);
        };
        if self.is_hidden(path) || self.is_hidden(real_path) {
            return Some(Withheld::Hidden);
        }
        let is_unnamed = self.only.as_ref().is_some_and(|only| !only.contains(path));
        (is_unnamed && real.is_file()).then_some(Withheld::Unnamed)
    }

    /// A hidden folder on the way to the page, such as `.build`, is the game's, as are pnpm's packages.
    fn is_hidden(&self, path: &Path) -> bool {
        path.ancestors().any(|part| {
            part.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
                && !self.page.starts_with(part)
                && !part.ends_with("node_modules/.pnpm")
        })
    }

    /// Always in the same order.
    pub fn all(&self) -> Vec<PathBuf> {
        if let Some(only) = &self.only {
            return only.iter().cloned().collect();
        }
        let path = |entry: &walkdir::DirEntry| {
            entry.path().strip_prefix(&self.root).unwrap_or(entry.path()).to_owned()
        };
        let walk = WalkDir::new(&self.root).follow_links(true).sort_by_file_name().into_iter();
        let own = walk.filter_entry(|entry| self.withheld(&path(entry)).is_none()).flatten();
        own.filter(|entry| entry.file_type().is_file()).map(|entry| path(&entry)).collect()
    }

    /// `read` is given the text of each that may name others.
    pub(super) fn named_by_page(&self, mut read: impl FnMut(&[u8])) -> BTreeSet<PathBuf> {
        let (mut named, mut unread) =
            (BTreeSet::from([self.page.clone()]), vec![self.page.clone()]);
        while let Some(file) = unread.pop() {
            let text = fs::read(self.root.join(&file)).unwrap_or_default();
            read(&text);
            for found in REFERENCE.captures_iter(&text) {
                let name = String::from_utf8_lossy(&found[1]);
                // A style sheet counts from its own folder, and a script mostly from the page's.
                let paths =
                    [file.with_file_name(""), PathBuf::new()].map(|from| requested(&from, &name));
                for path in paths {
                    let is_own = self.root.join(&path).is_file() && self.withheld(&path).is_none();
                    if is_own
                        && named.insert(path.clone())
                        && TEXT_FILE.is_match(path.as_os_str().as_encoded_bytes())
                    {
                        unread.push(path);
                    }
                }
            }
        }
        named
    }
}

/// The path that an address's path means, seen from that folder. It never leads above the root.
pub fn requested(from: &Path, address: &str) -> PathBuf {
    let mut path = from.to_owned();
    for part in Path::new(&*percent_decode_str(address).decode_utf8_lossy()).components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::ParentDir => _ = path.pop(),
            Component::RootDir | Component::Prefix(_) => path.clear(),
            Component::CurDir => {}
        }
    }
    path
}

/// The game's folder, and the page's path in it.
pub fn page_in_root(file: &Path, root: Option<&Path>) -> Result<(PathBuf, PathBuf)> {
    let file = if file.is_dir() { file.join(INDEX) } else { file.into() };
    // A page that is a link still has its files beside the link.
    let resolved = file.metadata().and_then(|_| {
        let folder = std::path::absolute(&file)?.with_file_name("").canonicalize()?;
        Ok(folder.join(file.file_name().unwrap_or_default()))
    });
    let page = resolved.map_err(|cause| {
        Error::Input(format!(
            "cannot read {}: {cause}. Give --url an HTML file, a folder with index.html, a zip, \
             or an address that begins with http:// or https://.",
            file.display()
        ))
    })?;
    let root = match root {
        Some(root) => root.canonicalize().map_err(|cause| Error::unreadable(root, cause))?,
        None => page.with_file_name(""),
    };
    let inside = page.strip_prefix(&root).ok().filter(|_| root.is_dir()).ok_or_else(|| {
        Error::Input(format!("{} is not in {}. Correct --root.", page.display(), root.display()))
    })?;
    let inside = inside.into();
    Ok((root, inside))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let file = folder.path().join(name);
            fs::create_dir_all(file.with_file_name(""))
                .and_then(|()| fs::write(file, text))
                .unwrap();
        }
        folder
    }

    fn listed(page: &Path, root: Option<&Path>) -> Vec<String> {
        let files = GameFiles::find(page, root).unwrap().all();
        files.iter().map(|file| file.display().to_string()).collect()
    }

    #[test]
    fn packages_that_pnpm_links_are_the_games() {
        let folder = folder_with(&[("index.html", ""), ("node_modules/.pnpm/a@1/a.js", "")]);
        symlink(".pnpm/a@1", folder.path().join("node_modules/a")).unwrap();
        assert!(listed(folder.path(), None).contains(&"node_modules/a/a.js".into()));
    }

    #[test]
    fn a_game_has_neither_hidden_files_nor_what_links_lead_out_to() {
        let names = ["game/index.html", "game/art/a.png", "game/.env", "game/.git/config", "keys"];
        let folder = folder_with(&names.map(|name| (name, "")));
        let game = folder.path().join("game");
        for (target, link) in [("..", "up"), ("../keys", "k"), (".env", "env"), ("art", "same")] {
            symlink(target, game.join(link)).unwrap();
        }
        assert_eq!(listed(&game, None), ["art/a.png", "index.html", "same/a.png"]);
        let files = GameFiles::find(&game, None).unwrap();
        let why = |address| files.withheld(&requested(Path::new(""), address));
        assert_eq!(
            ["/art/../%2egit/config", "/up/keys", "/../keys"].map(why),
            [Some(Withheld::Hidden), Some(Withheld::LinkedOutside), None]
        );
    }

    #[test]
    fn a_page_in_a_hidden_folder_keeps_that_folder() {
        let folder = folder_with(&[(".out/index.html", ""), (".out/.env", ""), (".out/a.js", "")]);
        let files = listed(&folder.path().join(".out"), Some(folder.path()));
        assert_eq!(files, [".out/a.js", ".out/index.html"]);
    }

    #[test]
    fn a_lone_page_has_only_what_it_names() {
        let folder = folder_with(&[
            ("ad.html", "<script src=js/a.js?v=2></script><link href='./css/a.css'>'pay.pdf'"),
            ("js/a.js", "load(\"my%20level.json\", `池.PNG`)"),
            ("css/a.css", "a { background: url(../art/b.png) }"),
            ("plain.html", ""),
            ("my level.json", ""),
            ("池.PNG", ""),
            ("art/b.png", ""),
            ("art/holiday.png", ""),
            ("pay.pdf", ""),
        ]);
        let [ad, plain] = ["ad.html", "plain.html"].map(|name| folder.path().join(name));
        assert_eq!(
            listed(&ad, None),
            ["ad.html", "art/b.png", "css/a.css", "js/a.js", "my level.json", "池.PNG"]
        );
        assert_eq!(listed(&ad, Some(folder.path())).len(), 9);
        fs::write(folder.path().join(INDEX), "").unwrap();
        assert_eq!([listed(&ad, None).len(), listed(&plain, None).len()], [10, 1]);
    }
}
