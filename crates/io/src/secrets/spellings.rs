//! The ways in which a game may spell a secret that was typed into it.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use regex::{Regex, RegexBuilder};

/// Fewer would also be found in ordinary words.
const LEAST_BASE64_DIGITS: usize = 4;

pub fn pattern(secret: &str) -> Regex {
    // A page's `btoa` encodes Latin-1.
    let latin1: Option<Vec<u8>> = secret.chars().map(|letter| letter.try_into().ok()).collect();
    let encodings = [Some(secret.as_bytes()), latin1.as_deref().filter(|_| !secret.is_ascii())];
    let mut forms = vec![secret.chars().map(escapes).collect::<String>()];
    for bytes in encodings.into_iter().flatten() {
        forms.extend((0..3).filter_map(|offset| in_base64(bytes, offset)));
    }
    let all = RegexBuilder::new(&forms.join("|")).size_limit(usize::MAX).build();
    all.expect("the pattern is sound")
}

/// As it is, and as addresses, JSON or HTML escape it.
fn escapes(letter: char) -> String {
    if letter.is_ascii_alphanumeric() {
        return letter.to_string();
    }
    format!(
        r"(?:(?:%[0-9A-Fa-f]{{2}}){{1,{}}}|(?:[%\\]u[0-9A-Fa-f]{{4}}){{1,2}}|&#?[0-9A-Za-z]+;|\\[nt]|\+|\\?{})",
        letter.len_utf8(),
        regex::escape(&letter.to_string())
    )
}

/// Its digits depend on how many bytes of a group of three come before it, as in `user:password`.
fn in_base64(secret: &[u8], offset: usize) -> Option<String> {
    let digits = STANDARD_NO_PAD.encode([&[0; 2][..offset], secret].concat());
    let [start, end] = [offset, offset + secret.len()].map(|bytes| 8 * bytes);
    let own = digits.get(start.div_ceil(6)..end / 6)?;
    let spelt = own.chars().map(|digit| match digit {
        '+' => format!("(?:-|{})", escapes(digit)),
        '/' => format!("(?:_|{})", escapes(digit)),
        _ => digit.to_string(),
    });
    // A digit at either end may hold bits of both the secret and its neighbour.
    let shared = |bit: usize| if bit.is_multiple_of(6) { "" } else { "[0-9A-Za-z+/_-]?" };
    (own.len() >= LEAST_BASE64_DIGITS)
        .then(|| [shared(start), &spelt.collect::<String>(), shared(end)].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

    fn masked(secret: &str, text: &str) -> String {
        pattern(secret).replace_all(text, "*").into()
    }

    #[test]
    fn base64_keeps_no_bit_of_a_secret_whatever_comes_before_it() {
        for before in ["", "q:", "qa:", "qa1:"] {
            for engine in [STANDARD, URL_SAFE_NO_PAD] {
                let [one, other] = ["~~~???pw", "hunter22"]
                    .map(|secret| masked(secret, &engine.encode(format!("{before}{secret}@game"))));
                assert_eq!(one, other);
            }
        }
        assert_eq!(masked("~~~???", "fn5%2BPz8%2F fn5+Pz8\\/"), "* *");
        assert_eq!(masked("sésame", "c+lzYW1l c8Opc2FtZQ=="), "* *==");
    }

    #[test]
    fn the_base64_of_a_short_secret_masks_no_words() {
        assert_eq!(masked("7", "Nw 7 No"), "Nw * No");
    }
}
