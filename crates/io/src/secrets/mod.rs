//! Keeping passwords and tokens, of addresses and of scripts, out of what is printed and stored.

mod credentials;
mod spellings;

pub use credentials::Credentials;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use std::{
    cmp::Reverse,
    sync::{LazyLock, PoisonError, RwLock},
};
use url::Url;

const MASK: &str = "***";
/// A shorter secret would also be found in ordinary words.
const SHORTEST_SOUGHT: usize = 6;

/// The second form is a password with a `/`, `?` or `#` that should have been escaped.
static USER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"://(?:[^\s/?#"]*|[^\s/?#:"\[]+:\d*[^\s\d/?#"][^\s@"]*)@"#));
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([?&#][\w.%\[\]-]+=)([^\s&#"'<>)]+)"#));
/// In a whole address, where no quote or bracket ends a value.
static WHOLE_PARAMETER: LazyLock<Regex> = LazyLock::new(|| pattern(r"([?&#][^=?&#]+=)([^&#]+)"));
/// These tell one game from another, however their values look.
static PLAIN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?i)^.(game|app|level|scene|pack|v|version|build)?[_-]?(id|name)?=$")
});
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?i)token|secret|pass|pwd|auth|key|sig|session|sid=|ticket|cred|jwt|code=")
});

/// The secrets that a script types, the longest first.
static HIDDEN: RwLock<Vec<(String, Regex)>> = RwLock::new(Vec::new());

/// Has [`redacted`] mask it, also where it is escaped or in base64.
pub fn hide(secret: &str) {
    let (secret, mut hidden) =
        (secret.trim(), HIDDEN.write().unwrap_or_else(PoisonError::into_inner));
    if !secret.is_empty() && hidden.iter().all(|(known, _)| known != secret) {
        hidden.push((secret.into(), spellings::pattern(secret)));
        hidden.sort_by_key(|(secret, _)| Reverse(secret.len()));
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is sound")
}

/// By its name, or by looking made up by a machine. `level=3` tells one game from another, and stays.
fn is_secret(name: &str, value: &str) -> bool {
    let is_mixed = value.contains(char::is_numeric) && value.contains(char::is_alphabetic);
    let looks_random = value.len() >= if is_mixed { 8 } else { 16 };
    SECRET_NAME.is_match(name) || looks_random && !PLAIN_NAME.is_match(name)
}

fn masked(text: &str, parameters: &Regex, is_secret: fn(&str, &str) -> bool) -> String {
    let mask = |found: &Captures| match is_secret(&found[1], &found[2]) {
        true => format!("{}{MASK}", &found[1]),
        false => found[0].to_string(),
    };
    parameters.replace_all(&without_users(text), mask).into()
}

/// A browser takes passwords with spaces and quotes, whose end only a parser finds.
fn without_login(address: &str) -> String {
    match Url::parse(address) {
        Ok(mut url) if url.authority().contains('@') => {
            let _ = (url.set_password(None), url.set_username(""));
            url.into()
        }
        _ => address.into(),
    }
}

/// As [`redacted`], for text that is one address or one game's name.
pub fn redacted_address(address: &str) -> String {
    masked(&without_login(address), &WHOLE_PARAMETER, is_secret)
}

/// What tells a game from the others, and outlasts a new password or token. It keeps values that
/// only look like tokens, so store its fingerprint and never itself.
pub fn identity(address: &str) -> String {
    masked(&without_login(address), &WHOLE_PARAMETER, |name, _| SECRET_NAME.is_match(name))
}

pub fn without_users(text: &str) -> String {
    USER.replace_all(text, "://").into()
}

/// The text with no script's secret, and no user, password or token in any address that it holds.
pub fn redacted(text: &str) -> String {
    let hidden = HIDDEN.read().unwrap_or_else(PoisonError::into_inner);
    let text = hidden
        .iter()
        .fold(text.to_string(), |text, (_, forms)| forms.replace_all(&text, MASK).into());
    masked(&text, &PARAMETER, is_secret)
}

/// The tokens in a game's address. The game can read them, and so may quote one by itself.
#[derive(Default)]
pub struct Tokens(Vec<String>);

impl Tokens {
    pub fn of(address: &str) -> Self {
        let found =
            WHOLE_PARAMETER.captures_iter(address).filter(|found| is_secret(&found[1], &found[2]));
        let forms = found.flat_map(|found| {
            let decoded = percent_decode_str(&found[2]).decode_utf8_lossy().into_owned();
            [found[2].to_string(), decoded.replace('+', " "), decoded]
        });
        Self(forms.filter(|token| token.len() >= SHORTEST_SOUGHT).collect())
    }

    pub fn redacted(&self, text: &str) -> String {
        redacted(&self.0.iter().fold(text.to_string(), |text, token| text.replace(token, MASK)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_loses_its_secrets_and_nothing_else() {
        for (text, shown) in [
            ("at http://qa:p@ss@host:80/a@b.js", "at http://host:80/a@b.js"),
            ("nats://t0ken@host", "nats://host"),
            ("http://qa:pa/s#s@host/", "http://host/"),
            ("a.html?level=3&Token=x#access_token=y", "a.html?level=3&Token=***#access_token=***"),
            ("'/a?t=9f8e7d6c&lang=hindi'", "'/a?t=***&lang=hindi'"),
        ] {
            assert_eq!([redacted(text), redacted(shown)], [shown; 2]);
        }
        for plain in ["http://host:8080/hand@2x.png", "http://[::1]/a@b", "me@host: a & key=1?"] {
            assert_eq!(redacted(plain), plain);
        }
    }

    #[test]
    fn a_whole_address_loses_any_secret_and_keeps_what_tells_games_apart() {
        for (address, shown) in [
            ("http://qa:hunter \"two@host/?token=a(b)c d", "http://host/?token=***"),
            ("a.html?game=puzzle01&appId=wx0123456789", "a.html?game=puzzle01&appId=wx0123456789"),
            ("a.html?g=puzzle01", "a.html?g=***"),
        ] {
            assert_eq!(redacted_address(address), shown);
        }
        assert_eq!(
            identity("http://qa:x@host/?g=puzzle01&key=1"),
            "http://host/?g=puzzle01&key=***"
        );
    }

    #[test]
    fn a_typed_secret_is_masked_however_the_game_spells_it() {
        hide("Tr0ub \"4dor!");
        let forms = r#"Tr0ub "4dor! Tr0ub \"4dor! Tr0ub%20%224dor! Tr0ub+%224dor%21"#;
        assert_eq!(redacted(forms), "*** *** *** ***");
        hide("Zq7 &é/K");
        assert_eq!(redacted("Zq7%20&%C3%A9/K Zq7%20%26%E9/K Zq7 &amp;é/K"), "*** *** ***");
    }

    #[test]
    fn a_token_is_known_without_its_address() {
        let tokens = Tokens::of("http://host/?lang=polish&key=open%20sesame");
        assert_eq!(tokens.redacted("no polish for open sesame"), "no polish for ***");
    }
}
