//! The console's last lines, and the requests that have failed.

use super::{devtools::text, errors::shown};
use serde_json::Value;
use std::collections::{HashMap, VecDeque};

const LINES_KEPT: usize = 20;
const MOST_OPEN_REQUESTS: usize = 10_000;

#[derive(Default)]
pub struct Console {
    lines: VecDeque<String>,
    /// The address of each open request.
    requests: HashMap<String, String>,
}

/// From `Runtime.consoleAPICalled`.
pub fn console_line(params: &Value) -> String {
    let mut words: VecDeque<_> =
        params["args"].as_array().into_iter().flatten().map(shown).collect();
    let mut format = words.pop_front().unwrap_or_default();
    // Each %c takes a style, and engines' banners have several.
    let styles = format.matches("%c").count().min(words.len());
    words.drain(..styles);
    format = format.replace("%c", "");
    words.push_front(format);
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
