//! Typing into the page. Games that draw their own fields listen to keys, so each letter is one.

use super::Browser;
use crate::Fault;
use serde_json::json;

impl Browser {
    pub(super) async fn press_keys(&mut self, text: &str) -> Result<(), Fault> {
        for letter in text.chars() {
            let (key, typed, code) = match letter {
                '\n' => ("Enter".into(), "\r".into(), b'\r'),
                '\t' => ("Tab".into(), String::new(), b'\t'),
                ' ' | '0'..='9' | 'a'..='z' | 'A'..='Z' => {
                    (letter.to_string(), letter.to_string(), letter.to_ascii_uppercase() as u8)
                }
                _ => (letter.to_string(), letter.to_string(), 0),
            };
            for (kind, text) in [("keyDown", &*typed), ("keyUp", "")] {
                let event =
                    json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
                self.in_tab("Input.dispatchKeyEvent", event).await?;
            }
        }
        self.step(0).await.map(drop)
    }
}
