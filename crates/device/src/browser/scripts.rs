//! What runs in the game's page. The longer scripts are in `page/`.

use serde_json::json;

/// The address of our scripts, which are left out of stacks and coverage.
pub const OWN: &str = "slidescout:page";
/// That of the user's adapter, which is not the game's code either.
pub const ADAPTER: &str = "slidescout:adapter";
/// The function through which adapters tell of scenes.
pub const SCENE_NEWS: &str = "slidescoutSceneNews";
/// The function through which the page tells of a lost WebGL context.
pub const CONTEXT_LOST: &str = "slidescoutContextLost";
/// The function through which it tells that a touch has changed its text.
pub const ANSWERED: &str = "slidescoutAnswered";

const SIGNS: &str = concat!("{", include_str!("page/signs.js"), "}");
const RANDOM: &str = include_str!("page/random.js");
const STEPPED: &str = concat!(
    include_str!("page/pending.js"),
    include_str!("page/time.js"),
    include_str!("page/sound.js"),
    include_str!("page/drawing.js"),
    include_str!("page/taps.js"),
    include_str!("page/step.js"),
);

const IN_WORKERS: &str = concat!(
    include_str!("page/scenes/adapters.js"),
    include_str!("page/scenes/construct.js"),
    include_str!("page/scenes/construct3.js"),
);
const IN_DOCUMENTS: &str = concat!(
    include_str!("page/scenes/construct2.js"),
    include_str!("page/scenes/cocos.js"),
    include_str!("page/scenes/phaser2.js"),
    include_str!("page/scenes/phaser3.js"),
);

pub fn is_ours(address: &str) -> bool {
    [OWN, ADAPTER].contains(&address)
}

fn own(body: &str) -> String {
    format!("(() => {{ 'use strict';\n{body}\n}})();\n//# sourceURL={OWN}")
}

/// What runs before each of the game's documents. `stepped` has the number of the first frame,
/// and how many milliseconds to wait for a file.
pub fn prelude(seed: Option<u64>, stepped: Option<[u64; 2]>, containers: &[&str]) -> String {
    let ([tick, patience_ms], dice) = (stepped.unwrap_or_default(), seed.unwrap_or(0));
    let settings =
        json!({"seed": [dice as u32, dice >> 32], "tick": tick, "patience_ms": patience_ms});
    let random = if seed.is_some() || stepped.is_some() { RANDOM } else { "" };
    let clock = if stepped.is_some() { STEPPED } else { "" };
    let clock = format!("{{ const settings = {settings};\n{random}{clock} }}");
    own(&[STAY, WATCH_WEBGL, SIGNS, &clock, &container_code(containers)].join("\n"))
}

/// The built-in adapters and the user's, for each of the game's documents.
pub fn adapters(users: Option<&str>) -> String {
    let users = users.map(|source| format!("runUsersScript({}, '{ADAPTER}');", json!(source)));
    own(&[IN_WORKERS, IN_DOCUMENTS, &users.unwrap_or_default()].concat())
}

pub fn worker_adapters() -> String {
    own(IN_WORKERS)
}

fn container_code(names: &[&str]) -> String {
    format!("{{ const names = {};\n{} }}", json!(names), include_str!("page/container.js"))
}

/// In place of the script that an ad asks its container for.
pub fn container(names: &[&str]) -> String {
    own(&container_code(names))
}

/// Engines throw contexts away to see what works, but not those of a canvas that is shown.
const WATCH_WEBGL: &str = "
    addEventListener('webglcontextlost', event => event.isTrusted && self.slidescoutContextLost?.(''), true);";

/// Addresses such as about:blank make no request that could be refused, a touch lifts the pop-up
/// blocker, and a long press would open a menu and so cancel the touch. A sound game may use the
/// window that it asked for, so it gets a closed one.
const STAY: &str = "
    if (self === top) self.navigation?.addEventListener('navigate', event => {
        if (!event.destination.url.startsWith('http')) event.preventDefault(), self.slidescoutHid = true;
    });
    {
        const open = self.open, nothing = () => {};
        const closed = {closed: true, location: {}, close: nothing, focus: nothing, postMessage: nothing};
        self.open = (url, target) => /^_(self|parent|top)$/i.test(target) ? open(url, target) : (self.slidescoutHid = true, closed);
    }
    addEventListener('contextmenu', event => event.preventDefault(), true);";

/// Whether [`STAY`] has kept something from opening since this last ran.
pub const HAS_HIDDEN: &str = "[self.slidescoutHid, self.slidescoutHid = false][0]";

/// The buttons that a finger can reach, in shares of the screen, each with whether it should work
/// and with its words.
/// Links are left out, since we keep a game from following most of them.
pub const CONTROLS: &str = "
    [...document.querySelectorAll('button, [role=button], [onclick], input[type=button], input[type=submit]')]
        .filter(control => control.checkVisibility({opacityProperty: true}))
        .map(control => [control, control.getBoundingClientRect()])
        .filter(([control, box]) => control.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)))
        .slice(0, 200)
        .map(([control, box]) => [
            [box.left, box.top, box.right, box.bottom].map((edge, n) => edge / (n % 2 ? visualViewport.height : visualViewport.width)),
            !control.matches(':disabled, [aria-disabled=true], [aria-selected=true], [aria-current]'),
            (control.innerText || `${control.value ?? ''}` || control.ariaLabel || control.id).slice(0, 60).toWellFormed(),
        ])";
