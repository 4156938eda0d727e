//! The DevTools protocol over Chromium's pipe: JSON messages, each ended by a zero byte.
//!
//! The libraries for it use a port, which any local program could drive, and which lets Chromium
//! outlive us. With the pipe, Chromium ends when we do, even by SIGKILL.

use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    sync::{mpsc, oneshot},
};

/// An answer, or else a notice.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    id: Option<u64>,
    pub result: Value,
    pub error: Value,
    pub session_id: String,
    pub method: String,
    pub params: Value,
}

#[derive(Default)]
struct Calls {
    made: u64,
    waiting: HashMap<u64, oneshot::Sender<Message>>,
    is_closed: bool,
}

#[derive(Clone)]
pub struct Devtools {
    outgoing: mpsc::UnboundedSender<String>,
    calls: Arc<Mutex<Calls>>,
}

/// The session of calls that are for the browser and not for a page.
pub const BROWSER: &str = "";

fn lock(calls: &Mutex<Calls>) -> MutexGuard<'_, Calls> {
    calls.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Devtools {
    /// `hear` has had each notice by the time that a later answer arrives.
    pub fn over(
        mut to: ChildStdin,
        from: ChildStdout,
        hear: impl Fn(&Self, &Message) + Send + 'static,
    ) -> Self {
        let (outgoing, mut to_send) = mpsc::unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(call) = to_send.recv().await
                && to.write_all(call.as_bytes()).await.is_ok()
            {}
        });
        let devtools = Self { outgoing, calls: Arc::default() };
        let (calls, replier) = (devtools.calls.clone(), devtools.clone());
        tokio::spawn(async move {
            let mut messages = BufReader::with_capacity(1 << 16, from).split(0);
            while let Ok(Some(bytes)) = messages.next_segment().await {
                // A game's text may hold half a surrogate pair, which serde_json refuses.
                let message: Message = serde_json::from_slice(&bytes).unwrap_or_else(|_| {
                    serde_json::from_str(&without_surrogates(&bytes)).unwrap_or_default()
                });
                match message.id {
                    Some(id) => {
                        if let Some(caller) = lock(&calls).waiting.remove(&id) {
                            drop(caller.send(message));
                        }
                    }
                    None => hear(&replier, &message),
                }
            }
            *lock(&calls) = Calls { is_closed: true, ..Calls::default() };
        });
        devtools
    }

    /// The call goes at once. Its answer may be ignored, and never comes if Chromium has ended.
    pub fn ask(&self, session: &str, method: &str, params: Value) -> oneshot::Receiver<Message> {
        let (answer, answered) = oneshot::channel();
        let mut calls = lock(&self.calls);
        calls.made += 1;
        let id = calls.made;
        calls.waiting.retain(|_, caller| !caller.is_closed());
        if !calls.is_closed {
            calls.waiting.insert(id, answer);
        }
        let mut call = json!({"id": id, "method": method, "params": params});
        if session != BROWSER {
            call["sessionId"] = session.into();
        }
        let _ = self.outgoing.send(format!("{call}\0"));
        answered
    }

    pub fn tell(&self, session: &str, method: &str, params: Value) {
        drop(self.ask(session, method, params));
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.calls).is_closed
    }
}

fn without_surrogates(json: &[u8]) -> String {
    String::from_utf8_lossy(json).replace("\\ud", "\\\\ud")
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
