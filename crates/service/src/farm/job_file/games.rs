//! The web games that a `url` stands for.

use super::pattern;
use crate::farm::{results::with_keys, task::Game};
use slidescout_device::browser::{Site, game_files::GameFiles, is_zip, site};
use std::path::{Path, PathBuf};

pub fn is_address(url: &str) -> bool {
    ["http://", "https://"].iter().any(|scheme| url.to_lowercase().starts_with(scheme))
}

/// Each with its name and its memory's key.
pub fn local_games(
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
