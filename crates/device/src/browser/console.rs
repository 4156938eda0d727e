//! The console's last lines, and the requests that have failed.

use super::{devtools::text, errors::shown};
use crate::console_lines::ConsoleLines;
use regex::{Captures, Regex};
use serde_json::Value;
use std::{
    collections::{HashMap, VecDeque},
    sync::LazyLock,
};

const LINES_KEPT: usize = 20;
const MOST_OPEN_REQUESTS: usize = 10_000;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("%[cdfioOs]").expect("the pattern is sound"));

#[derive(Default)]
pub struct Console {
    lines: VecDeque<String>,
    pub unread: ConsoleLines<String>,
    /// The address of each open request.
    requests: HashMap<String, String>,
}

/// From `Runtime.consoleAPICalled`.
pub fn console_line(params: &Value) -> String {
    let mut words: VecDeque<_> =
        params["args"].as_array().into_iter().flatten().map(shown).collect();
    let format = words.pop_front().unwrap_or_default();
    let filled = PLACEHOLDER.replace_all(&format, |found: &Captures| match words.pop_front() {
        Some(_style) if &found[0] == "%c" => String::new(),
        word => word.unwrap_or(found[0].into()),
    });
    words.push_front(filled.into());
    format!("{}: {}", text(&params["type"]), words.make_contiguous().join(" "))
}

impl Console {
    pub fn add(&mut self, line: String) {
        if self.lines.back() != Some(&line) {
            self.lines.push_back(line);
            self.lines.drain(..self.lines.len().saturating_sub(LINES_KEPT));
        }
    }

    pub fn lines(&self) -> Vec<String> {
        self.lines.iter().cloned().collect()
    }

    /// Takes a notice of the network's. Gives the address of a request that has failed, and why.
    pub fn failed_request(&mut self, method: &str, params: &Value) -> Option<(String, String)> {
        let id = text(&params["requestId"]);
        match method {
            "Network.requestWillBeSent" if self.requests.len() < MOST_OPEN_REQUESTS => {
                let address = params["request"]["url"].as_str()?;
                // Chromium asks for the icon by itself.
                if address.starts_with("http") && !address.ends_with("/favicon.ico") {
                    self.requests.insert(id.into(), address.into());
                }
                None
            }
            "Network.responseReceived" => {
                let status =
                    params["response"]["status"].as_u64().filter(|status| *status >= 400)?;
                Some((self.requests.remove(id)?, format!("HTTP {status}")))
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                let address = self.requests.remove(id).filter(|_| params["canceled"] != true)?;
                Some((address, params["errorText"].as_str()?.into()))
            }
            _ => None,
        }
    }
}
