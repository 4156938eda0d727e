//! An OpenAI-compatible chat endpoint, with a cap, a cache and retries. The key goes into one
//! header and nowhere else, and the address, which may hold one too, is told only by its host.

use super::findings::ModelUse;
use crate::{
    error::{Error, Result},
    record::{case, fingerprint, shortened},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use std::{io::ErrorKind, path::PathBuf, time::Duration};
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

const MOST_TRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A small model on a CPU takes minutes.
const LONGEST_ANSWER: Duration = Duration::from_secs(600);
/// So many letters of a key give a word away. A dummy key such as "x" is in many a word.
const TELLING_PART: usize = 8;
const MOST_TOKENS: u32 = 120;
/// So many questions in a row that fail, and the rest are not asked.
const MOST_FAILURES: u32 = 3;

pub struct Endpoint {
    url: Url,
    key: Option<String>,
    cache: PathBuf,
    most_requests: u32,
    agent: ureq::Agent,
    failures: u32,
    pub usage: ModelUse,
}

enum Miss {
    /// With how long the server asks us to wait.
    Passing(String, Option<Duration>),
    Lasting(String),
}

impl Endpoint {
    pub fn new(
        address: &str,
        model: String,
        key: Option<String>,
        cache: PathBuf,
        most_requests: u32,
    ) -> Result<Self> {
        let mut url = Url::parse(address)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()))
            .ok_or_else(|| {
                Error::Input(
                    "--model-url is no address. Give one such as http://127.0.0.1:8000/v1.".into(),
                )
            })?;
        url.set_path(&format!(
            "{}/chat/completions",
            url.path().trim_end_matches('/').trim_end_matches("/chat/completions")
        ));
        let key = key.map(|key| key.trim().to_string()).filter(|key| !key.is_empty());
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::Input(
                "SLIDESCOUT_MODEL_KEY holds more than a key. Copy it again.".into(),
            ));
        }
        let is_here = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        let agent = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .timeout_connect(Some(Duration::from_secs(15)))
            .timeout_global(Some(LONGEST_ANSWER))
            .http_status_as_error(false)
            // Screenshots go to the address given, and to no other.
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_here))
            .build()
            .new_agent();
        Ok(Self {
            url,
            key,
            cache,
            most_requests,
            agent,
            failures: 0,
            usage: ModelUse { name: model, ..ModelUse::default() },
        })
    }

    /// The pictures are JPEGs. Only an answer that is of use is kept.
    pub fn ask(
        &mut self,
        is_of_use: fn(&str) -> bool,
        pictures: &[Vec<u8>],
        question: &str,
    ) -> Result<String, String> {
        let picture = |jpeg| json!({"type": "image_url", "image_url": {"url": format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg))}});
        let content: Vec<_> = pictures
            .iter()
            .map(picture)
            .chain([json!({"type": "text", "text": question})])
            .collect();
        let body = json!({"model": self.usage.name, "temperature": 0, "max_tokens": MOST_TOKENS, "messages": [{"role": "user", "content": content}]}).to_string();
        let file = self
            .cache
            .join(fingerprint(&format!("{}{} {body}", self.host(), self.url.path())) + ".json");
        if let Some(answer) = std::fs::read(&file).ok().and_then(|kept| {
            serde_json::from_slice::<Value>(&kept).ok()?["answer"].as_str().map(String::from)
        }) {
            self.usage.cached += 1;
            return Ok(answer);
        }
        let answer = self.send_until_answered(&body)?;
        if is_of_use(&answer) {
            let kept = json!({"version": 1, "question": question, "answer": answer});
            // Without it, the question is only asked again.
            let _ = case::write_whole(&file, kept.to_string().as_bytes());
        }
        Ok(answer)
    }

    fn host(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    fn send_until_answered(&mut self, body: &str) -> Result<String, String> {
        let mut tries = 0;
        let why = loop {
            if let Some(failure) = &self.usage.failure {
                return Err(failure.clone());
            } else if self.usage.requests >= self.most_requests {
                return Err(format!(
                    "the cap of {} requests was reached. Run `check` again, or raise --max-requests.",
                    self.most_requests
                ));
            }
            (self.usage.requests, tries) = (self.usage.requests + 1, tries + 1);
            match self.send(body) {
                Ok(answer) => {
                    self.failures = 0;
                    return Ok(answer);
                }
                Err(Miss::Passing(_, wait))
                    if tries < MOST_TRIES && self.usage.requests < self.most_requests =>
                {
                    std::thread::sleep(
                        wait.unwrap_or(FIRST_WAIT * (1 << (tries - 1))).min(LONGEST_WAIT),
                    )
                }
                Err(Miss::Passing(why, _) | Miss::Lasting(why)) => break why,
            }
        };
        let why =
            format!("{} {why}. Check --model-url, --model and SLIDESCOUT_MODEL_KEY.", self.host());
        self.failures += 1;
        self.usage.failure = (self.failures >= MOST_FAILURES).then(|| why.clone());
        Err(why)
    }

    fn send(&self, body: &str) -> Result<String, Miss> {
        let mut request = self.agent.post(self.url.as_str()).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let lost = |cause: ureq::Error| {
            let why = format!("did not answer: {}", self.without_secrets(&cause.to_string()));
            let drops =
                [ErrorKind::UnexpectedEof, ErrorKind::ConnectionReset, ErrorKind::BrokenPipe];
            match cause {
                ureq::Error::Io(cause) if drops.contains(&cause.kind()) => Miss::Passing(why, None),
                _ => Miss::Lasting(why),
            }
        };
        let mut response = request.send(body).map_err(lost)?;
        let wait = response
            .headers()
            .get("retry-after")
            .and_then(|wait| wait.to_str().ok()?.parse().ok())
            .map(Duration::from_secs);
        let (status, bytes) = (response.status(), response.body_mut().read_to_vec().map_err(lost)?);
        let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        // A refusal of a key may quote a part of it.
        let detail =
            [&reply["error"]["message"], &reply["error"], &reply["detail"], &reply["message"]]
                .into_iter()
                .find_map(Value::as_str);
        let detail = detail
            .filter(|_| ![401, 403].contains(&status.as_u16()))
            .map(|detail| format!(": {:?}", shortened(&self.without_secrets(detail))));
        let refusal = format!("answered {status}{}", detail.unwrap_or_default());
        match status.as_u16() {
            200..300 => (reply["choices"][0]["message"]["content"].as_str())
                .map(|answer| self.without_secrets(answer))
                .ok_or(Miss::Lasting(format!("{refusal}, with no message of a model's"))),
            429 | 500.. => Err(Miss::Passing(refusal, wait)),
            _ => Err(Miss::Lasting(refusal)),
        }
    }

    fn without_secrets(&self, text: &str) -> String {
        let in_query = self
            .url
            .query()
            .into_iter()
            .flat_map(|query| query.split('&'))
            .filter_map(|pair| Some(pair.split_once('=')?.1));
        let secrets = self.key.as_deref().into_iter().chain(self.url.password()).chain(in_query);
        let parts: Vec<&str> = secrets
            .flat_map(|secret| (0..secret.len()).filter_map(|at| secret.get(at..at + TELLING_PART)))
            .collect();
        let is_telling = |word: &str| parts.iter().any(|part| word.contains(part));
        text.split_inclusive(char::is_whitespace)
            .map(|word| if is_telling(word) { "[key] " } else { word })
            .collect()
    }
}
