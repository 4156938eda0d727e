//! A game's uncaught errors and rejected promises, each cause once.

use super::{code::files::file_name, devtools::text, scripts::is_ours};
use serde_json::Value;
use slidescout_io::{
    record::{Event, MAX_CAUSES, cause_key, shortened, stack_key},
    secrets::Tokens,
};
use std::collections::{HashMap, HashSet};

const MOST_FRAMES: usize = 30;

#[derive(Default)]
pub struct Causes {
    told: HashSet<String>,
    /// The cause that each stack first came with.
    by_stack: HashMap<String, String>,
}

impl Causes {
    pub fn is_new(&mut self, cause: String) -> bool {
        self.told.len() < MAX_CAUSES && self.told.insert(cause)
    }

    pub fn of(&mut self, thrown: &Thrown) -> String {
        let cause = cause_key(thrown.kind, thrown.source(), &thrown.message);
        match stack_key(thrown.kind, &thrown.message, &thrown.stack()) {
            Some(stack) if self.by_stack.len() < MAX_CAUSES => {
                self.by_stack.entry(stack).or_insert(cause).clone()
            }
            stack => stack.and_then(|stack| self.by_stack.get(&stack).cloned()).unwrap_or(cause),
        }
    }
}

#[derive(Clone)]
pub struct CallFrame {
    pub script_id: String,
    /// Its line and column, from 0.
    pub position: (u32, u32),
    pub function: String,
    pub place: String,
}

#[derive(Clone, Default)]
pub struct Thrown {
    pub kind: &'static str,
    pub message: String,
    pub session: String,
    /// The innermost first.
    pub frames: Vec<CallFrame>,
    pub console: Vec<String>,
}

impl Thrown {
    /// From DevTools' `ExceptionDetails`. Sources under `origin` are named by their path alone.
    pub fn read(details: &Value, origin: &str, tokens: &Tokens) -> Self {
        let (thrown, heading) = (&details["exception"], text(&details["text"]));
        let kind = if heading.contains("(in promise)") { Event::REJECTION } else { "error" };
        let message = match shown(thrown) {
            _ if thrown["description"].is_null() && thrown.get("value").is_none() => heading.into(),
            with_stack => with_stack.split("\n    at ").next().unwrap_or("").to_string(),
        };
        let frame = |place: &Value| {
            let [line, column] =
                ["lineNumber", "columnNumber"].map(|key| place[key].as_u64().unwrap_or(0) as u32);
            let file = file_name(text(&place["url"]), origin);
            CallFrame {
                script_id: text(&place["scriptId"]).into(),
                position: (line, column),
                function: shortened(text(&place["functionName"])),
                place: format!("{file}:{}:{}", line.saturating_add(1), column.saturating_add(1)),
            }
        };
        let stack = details["stackTrace"]["callFrames"].as_array().filter(|all| !all.is_empty());
        let places = stack.map_or(std::slice::from_ref(details), Vec::as_slice);
        let frames = places
            .iter()
            .filter(|place| !is_ours(text(&place["url"])))
            .take(MOST_FRAMES)
            .map(frame);
        // A token that was cut short would no longer be found.
        let message = shortened(&tokens.redacted(&message));
        Self { kind, message, frames: frames.collect(), ..Self::default() }
    }

    pub fn source(&self) -> &str {
        self.frames.first().map_or("", |frame| &frame.place)
    }

    fn stack(&self) -> String {
        let line = |CallFrame { function, place, .. }: &CallFrame| match &**function {
            "" => format!("at {place}"),
            _ => format!("at {function} ({place})"),
        };
        // The browser's own rejections have no stack, and name the top of the page.
        let is_call = |frame: &&CallFrame| frame.position != (0, 0);
        self.frames.iter().filter(is_call).map(line).collect::<Vec<_>>().join("\n")
    }

    pub fn into_event(self) -> Event {
        let (source, stack) = (self.source().into(), self.stack());
        let Self { kind, message, console, .. } = self;
        Event::JsError { kind: kind.into(), message, source, stack, console }
    }
}

/// A value of the page's, from DevTools' `RemoteObject`.
pub fn shown(value: &Value) -> String {
    match (value["description"].as_str(), value.get("value")) {
        (Some("Object"), _) => fields(value),
        (Some(description), _) => description.into(),
        (None, Some(value)) => value.as_str().map_or_else(|| value.to_string(), String::from),
        (None, None) => text(&value["type"]).into(),
    }
}

fn fields(object: &Value) -> String {
    let fields = object["preview"]["properties"].as_array().into_iter().flatten();
    let fields: Vec<_> = fields
        .map(|field| format!("{}: {}", text(&field["name"]), text(&field["value"])))
        .collect();
    format!("{{{}}}", fields.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_cause_is_a_stack_or_else_a_place_and_a_message_without_its_numbers() {
        let mut causes = Causes::default();
        let mut throw = |message: &str, lines: [u32; 2]| {
            let exception = json!({"description": format!("{message}\n    at f (a.js:1:1)")});
            let frames = lines.map(|line| {
                json!({"url": "http://game/a.js?v=3", "lineNumber": line, "columnNumber": 4})
            });
            let details = json!({"text": "Uncaught", "exception": exception,
                "stackTrace": {"callFrames": frames}});
            let thrown = Thrown::read(&details, "http://game/", &Tokens::default());
            let cause = causes.of(&thrown);
            causes.is_new(cause).then(|| thrown.into_event().to_string())
        };
        assert_eq!(throw("no tile 7", [0, 5]).unwrap(), r#"error "no tile 7" at "a.js:1:5""#);
        assert!(throw("no tile -0.25", [0, 6]).is_none());
        assert!(throw("no tile 7", [1, 5]).is_some() && throw("no sound 7", [0, 5]).is_some());
        assert!(throw("RangeError: no apple", [2, 5]).is_some());
        assert!(throw("RangeError: no pear", [2, 5]).is_none());
        assert!(throw("RangeError: no level", [2, 6]).is_some());
    }
}
