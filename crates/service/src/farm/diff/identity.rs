//! Knowing a cause again in another build, whose lines, bundle hashes and short names have moved.

use regex::{Captures, Regex};
use slidescout_io::record::{Cause, cause_key};
use std::sync::LazyLock;

/// How far the middle of one widget may seem to move, in pixels.
const SAME_WIDGET: f32 = 24.0;

static FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.-]+\.(m?js|wasm|html?|css|json)\b"));
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"['"][\w$]+['"]|[\w$]+"#));
/// Minifiers keep the names of properties and of globals.
static KEPT_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"ing '[A-Za-z_$][\w$]*'|[\w$]+ is not defined"));
static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"at (?:async |new )?([\w$.<>]+) ?\("));
static POINT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\((\d+), (\d+)\)"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is sound")
}

pub struct Identity {
    gist: String,
    /// The innermost that has a name of its own.
    pub function: Option<String>,
    file: Option<String>,
    /// A finding's.
    widget: Option<[f32; 2]>,
}

/// Its first word that is no number and no hash.
fn stem(file: &str) -> &str {
    let mut words = file.split(['.', '-', '_']);
    let is_hex = |word: &str| word.len() >= 6 && word.chars().all(|c| c.is_ascii_hexdigit());
    words
        .find(|word| !word.is_empty() && !word.contains(char::is_numeric) && !is_hex(word))
        .unwrap_or_default()
}

fn is_minified(name: &str) -> bool {
    name.len() < 3 || name.len() == 3 && !name.chars().all(|letter| letter.is_ascii_lowercase())
}

impl Identity {
    pub fn of(cause: &Cause) -> Self {
        let message =
            FILE.replace_all(&cause.message, |file: &Captures| stem(&file[0]).to_string());
        let message = NAME.replace_all(&message, |name: &Captures| {
            if is_minified(&name[0]) { String::new() } else { name[0].to_string() }
        });
        let calls = CALL.captures_iter(&cause.stack);
        let mut names = calls.filter_map(|call| Some(call[1].rsplit('.').next()?.to_string()));
        let point = POINT.captures(&cause.message).filter(|_| cause.is_finding());
        // Only whether it has a place matters to the key.
        let place = if cause.source.is_empty() { "" } else { "placed" };
        Self {
            gist: cause_key(&cause.kind, place, &message)
                + KEPT_NAME.find(&cause.message).map_or("", |name| name.as_str()),
            function: names.find(|name| !is_minified(name) && !name.starts_with('<')),
            file: FILE.find(&cause.source).map(|file| stem(file.as_str()).into()),
            widget: point.map(|point| [1, 2].map(|axis| point[axis].parse().unwrap_or_default())),
        }
    }

    /// `None` for another cause, and more for a surer match.
    pub fn likeness(&self, other: &Self) -> Option<u8> {
        let is_apart = (self.widget.zip(other.widget))
            .is_some_and(|([x0, y0], [x1, y1])| (x1 - x0).hypot(y1 - y0) > SAME_WIDGET);
        let same_file = u8::from(self.file == other.file);
        match (&self.function, &other.function) {
            _ if self.gist != other.gist || is_apart => None,
            (Some(ours), Some(theirs)) => (ours == theirs).then_some(2 + same_file),
            _ => (same_file == 1).then_some(1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_same(a: [&str; 3], b: [&str; 3]) -> bool {
        let [a, b] = [a, b].map(|texts| {
            let [kind, message, stack] = texts.map(String::from);
            Identity::of(&Cause { kind, message, source: stack.clone(), stack, ..Cause::default() })
        });
        a.likeness(&b).is_some()
    }

    #[test]
    fn lines_hashes_and_minified_names_may_move() {
        assert!(is_same(
            [
                "error",
                "TypeError: t.drop is not a function",
                "at Xe.place (index-BxKqzLmn.js:1:90)"
            ],
            [
                "error",
                "TypeError: e.drop is not a function",
                "at Ye.place (index-CwPdaVte.js:7:12)"
            ],
        ));
        assert!(is_same(
            ["rejection", "cannot import shop-abcdefab.js", "at Xte (3f9a.js:1:1)"],
            ["rejection", "cannot import shop-fedcbafe.js", "at Qne (abcdef.js:2:2)"],
        ));
        assert!(is_same(
            ["java", "IOException: a.png", "at com.a.Loader.open(Loader.java:3)"],
            ["java", "IOException: b.ogg", "at com.a.Loader.open(Loader.java:40)"],
        ));
        let dead = |place| ["dead control", place, ""];
        assert!(is_same(dead("at (90, 300) on screen 2"), dead("at (91, 302) on screen 5")));
        assert!(!is_same(dead("at (90, 300) on screen 2"), dead("at (90, 420) on screen 2")));
    }

    #[test]
    fn another_function_or_property_is_another_cause() {
        let error = |message, stack| ["error", message, stack];
        let [x, y] = ["TypeError: undefined (reading 'x')", "TypeError: undefined (reading 'y')"];
        assert!(!is_same(error(x, "at draw (a.js:1:1)"), error(x, "at buy (a.js:1:1)")));
        assert!(!is_same(error(x, "at draw (a.js:1:1)"), error(y, "at draw (a.js:1:1)")));
        assert!(!is_same(error(x, "at game.js:1:1"), error(x, "at ads.js:1:1")));
        assert!(!is_same(error("hp is not defined", ""), error("ui is not defined", "")));
        assert!(!is_same(error("(reading 'vec2')", ""), error("(reading 'player1')", "")));
    }
}
