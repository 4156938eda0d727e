//! Text as calls of Android's `input`.

use super::quoted;
use crate::Fault;

/// Each letter waits for the app, and a call has a deadline.
const MOST_LETTERS: usize = 40;

/// The arguments of each call.
pub fn calls(text: &str) -> Result<Vec<String>, Fault> {
    if text.contains(|letter| !matches!(letter, ' '..='~' | '\n' | '\t')) {
        return Err(Fault::Unusable(
            "Android's `input` can type only ASCII. Use other text.".into(),
        ));
    }
    // It reads %s as a space, so a call ends after each %.
    let calls = text.split_inclusive(['\n', '\t', '%']).flat_map(|part| {
        let letters = part.trim_end_matches(['\n', '\t']);
        let key = match &part[letters.len()..] {
            "\n" => Some("keyevent 66".into()),
            "\t" => Some("keyevent 61".into()),
            _ => None,
        };
        let pieces = letters.as_bytes().chunks(MOST_LETTERS).map(String::from_utf8_lossy);
        pieces.map(|piece| format!("text {}", quoted(&piece.replace(' ', "%s")))).chain(key)
    });
    Ok(calls.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_letter_arrives_as_it_was_written() {
        let words: Vec<_> = calls("it's 5%s $x\t\n")
            .unwrap()
            .iter()
            .map(|call| shlex::split(call).unwrap())
            .collect();
        let right =
            [["text", "it's%s5%"], ["text", "s%s$x"], ["keyevent", "61"], ["keyevent", "66"]];
        assert_eq!(words, right);
        assert_eq!(calls(&"a".repeat(5000)).unwrap().len(), 125);
        assert!(calls("é").is_err());
    }
}
