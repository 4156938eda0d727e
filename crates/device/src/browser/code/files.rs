//! The names of a game's files as users know them, and which of them are an engine's.

use percent_encoding::percent_decode_str;
use regex::Regex;
use slidescout_io::record::shortened;
use std::sync::LazyLock;
use url::Url;

const LIBRARIES: &str = "phaser|pixi|three|babylon(js)?|playcanvas|cocos2d|cc|c[23]runtime|egret|\
    laya|createjs|easeljs|tweenjs|soundjs|preloadjs|melonjs|kaboom|kaplay|p5|matter|box2d|planck|\
    cannon|ammo|spine|gsap|tweenmax|tweenlite|howler|jquery|lodash|underscore|react|vue|pako|jszip|\
    lottie|system|polyfills?|vendors?|workbox|dmloader";
/// What may follow a library's name. `phaser-game.js` is a game.
const VARIANTS: &str = r"v?\d\w*|[a-f\d]{5,}|min|slim|module|esm|umd|bundle|core|js|dom|legacy|global|prod(uction)?|stable|arcade|physics|split|ce|web(gl)?|spine|wasm";
const FOLDERS: &str = "node_modules|bower_components|vendor|third_party|cocos-js|webpack";

/// The last form is a Unity build's.
static ENGINE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(
        r"(?i)(^|/)(({FOLDERS})/|({LIBRARIES})([-._]({VARIANTS}))*\.[cm]?js$)|(\.framework|\.loader|UnityLoader)\.js(\.\w+)?$"
    );
    Regex::new(&pattern).expect("the pattern is sound")
});

pub fn is_engine(file: &str) -> bool {
    ENGINE.is_match(file)
}

/// Those under `origin` are named by their path alone.
pub fn file_name(address: &str, origin: &str) -> String {
    let file = address.split(['?', '#']).next().unwrap_or("");
    // A blob has a new address each time.
    match file.split_once(':') {
        Some((scheme @ ("blob" | "data"), _)) => scheme.into(),
        _ => shortened(&decoded(file.strip_prefix(origin).unwrap_or(file))),
    }
}

fn decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().replace(char::is_control, " ")
}

/// Of a source that the map at `map` names. Bundlers give theirs schemes such as `webpack://`.
pub fn source_name(source: &str, map: Option<&Url>, origin: &str) -> String {
    match Url::options().base_url(map).parse(source) {
        Ok(url) if url.scheme().starts_with("http") => file_name(url.as_str(), origin),
        Ok(url) if url.scheme() == "file" => decoded(url.path()),
        Ok(url) => decoded(url.path().trim_start_matches('/')),
        Err(_) => decoded(source),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_engine_is_known_by_its_file_or_folder() {
        let engines = "js/phaser-arcade-physics.min.js node_modules/a/b.js cocos2d-js-min.7e1a9.js \
                       Build/pond.framework.js.gz https://cdn.test/three.module.js scripts/c3runtime.js";
        assert!(engines.split(' ').all(is_engine));
        assert!(
            !"phaser-game.js three-in-a-row.js lib/board.js index.html".split(' ').any(is_engine)
        );
    }

    #[test]
    fn a_source_is_named_as_in_its_project() {
        let map = "http://game/assets/a.js.map".parse().ok();
        for source in
            ["../src/池 a.ts", "webpack://pond/./src/池 a.ts", "webpack:///src/池 a.ts?1f"]
        {
            assert_eq!(source_name(source, map.as_ref(), "http://game/"), "src/池 a.ts");
        }
    }
}
