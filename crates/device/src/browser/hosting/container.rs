//! What a playable ad expects of the app that shows it. `page/container.js` supplies it.

use regex::bytes::RegexSet;
use std::sync::LazyLock;
use url::Url;

/// Each global, and how an ad that needs it uses it.
const GLOBALS: [(&str, &str); 9] = [
    ("mraid", r"mraid\.(getState|isViewable|addEventListener|open)\("),
    ("dapi", r"dapi\.(isReady|isViewable|addEventListener|openStoreUrl)\("),
    ("FbPlayableAd", r"FbPlayableAd\.onCTAClick"),
    ("ScPlayableAd", r"ScPlayableAd\.onCTAClick"),
    ("ExitApi", r"ExitApi\.exit"),
    ("openAppStore", r"window\.openAppStore\("),
    ("playableSDK", r"playableSDK\.openAppStore"),
    ("actionClicked", r"[^.\w]actionClicked\("),
    ("gameReady", r"window\.gameReady\("),
];
/// A game that misses one of these may well have lost its own.
const EVERYDAY_NAMES: [&str; 2] = ["actionClicked", "gameReady"];
/// The scripts that containers supply, with their globals.
const SCRIPTS: [(&str, &[&str]); 4] = [
    ("mraid.js", &["mraid"]),
    ("dapi.js", &["dapi"]),
    ("exitapi.js", &["ExitApi"]),
    ("playable-sdk.js", &["openAppStore", "playableSDK"]),
];

static USES: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(GLOBALS.map(|(_, used)| used)).expect("the patterns are sound"));

/// Many containers define their global with no script tag.
pub fn globals_used_in(text: &[u8]) -> impl Iterator<Item = &'static str> {
    USES.matches(text).into_iter().map(|index| GLOBALS[index].0)
}

/// The global that an error misses, where no text showed its use: a packed ad's, or a remote one's.
pub fn global_missed_by(message: &str) -> Option<&'static str> {
    let name = message.strip_prefix("ReferenceError: ")?.strip_suffix(" is not defined")?;
    let mut globals = GLOBALS.iter().map(|(global, _)| *global);
    globals.find(|global| *global == name && !EVERYDAY_NAMES.contains(global))
}

pub fn globals_of_script(url: &Url) -> Option<&'static [&'static str]> {
    let name = url.path_segments()?.next_back()?;
    SCRIPTS.iter().find(|(script, _)| *script == name).map(|(_, globals)| *globals)
}
