//! What clients send, checked and turned into frames.

use super::{hosted::Clock, problem::Problem};
use crate::{
    config,
    frame::{Frame, check_header},
    inference::MAX_FRAMES,
    session::Feedback,
};
use axum::http::StatusCode;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, de::DeserializeOwned};

const MOST_LETTERS_QUOTED: usize = 120;

/// The query that comes with a session's frame.
#[derive(Deserialize)]
pub struct FrameQuery {
    pub t_ms: Option<f64>,
    pub outcome: Option<Feedback>,
    #[serde(default)]
    widgets: String,
}

#[derive(Deserialize)]
pub struct Footage {
    frames: Vec<Still>,
    #[serde(default)]
    widgets: Vec<[f32; 4]>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `image`")]
struct Still {
    image: String,
    t_ms: Option<f64>,
}

pub fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let wrong = |cause: String| {
        // The cause quotes the wrong value, which may be a whole picture.
        let words =
            cause.split(' ').map(|word| &word[..word.floor_char_boundary(MOST_LETTERS_QUOTED)]);
        let cause = words.collect::<Vec<_>>().join(" ");
        Problem::bad_request(format!("the body is not the JSON in /openapi.json: {cause}"))
    };
    let object: serde_json::Map<_, _> =
        serde_json::from_slice(body).map_err(|cause| wrong(cause.to_string()))?;
    serde_path_to_error::deserialize(serde_json::Value::Object(object))
        .map_err(|cause| wrong(cause.to_string()))
}

fn frame(image: &[u8], limits: &config::Serve) -> Result<Frame, Problem> {
    check_header(image, limits.max_megapixels * 1_000_000)
        .map_err(|why| Problem(StatusCode::PAYLOAD_TOO_LARGE, why))?;
    Frame::decode(image).map_err(Problem::bad_request)
}

impl FrameQuery {
    pub fn frame(&self, image: &[u8], limits: &config::Serve) -> Result<Frame, Problem> {
        if self.t_ms.is_some_and(|t_ms| !t_ms.is_finite()) {
            return Err(Problem::bad_request("t_ms is no number. Give milliseconds."));
        }
        let listed = self.widgets.split(',').map(|word| word.trim_matches(['[', ']', ' ']));
        let numbers: Option<Vec<f32>> =
            listed.filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect();
        match numbers.as_deref().map(<[f32]>::as_chunks) {
            Some((boxes, [])) => Ok(frame(image, limits)?.with_widgets(boxes)),
            _ => Err(Problem::bad_request(
                "widgets is no list of boxes. Give x0,y0,x1,y1 for each, all joined by commas.",
            )),
        }
    }
}

impl Footage {
    pub fn frames(&self, limits: &config::Serve) -> Result<Vec<Frame>, Problem> {
        let count = self.frames.len();
        if !(1..=MAX_FRAMES).contains(&count) {
            let why =
                format!("`frames` has {count} entries. Give 1 to {MAX_FRAMES}; 8 to 15 is best.");
            return Err(Problem::bad_request(why));
        }
        let mut clock = Clock::default();
        let mut read = |still: &Still| {
            let image = BASE64_STANDARD.decode(&still.image);
            let image =
                image.map_err(|cause| Problem::bad_request(format!("not base64: {cause}")))?;
            let t_ms = still.t_ms.map(|t_ms| clock.read(Some(t_ms), 0.0));
            Ok(Frame { t_ms, ..frame(&image, limits)? }.with_widgets(&self.widgets))
        };
        let named = |(index, still)| {
            read(still)
                .map_err(|Problem(status, why)| Problem(status, format!("frames[{index}]: {why}")))
        };
        let mut stills: Vec<_> = self.frames.iter().enumerate().collect();
        if self.frames.iter().all(|still| still.t_ms.is_some()) {
            stills
                .sort_by(|(_, a), (_, b)| a.t_ms.unwrap_or(0.0).total_cmp(&b.t_ms.unwrap_or(0.0)));
        }
        stills.into_iter().map(named).collect()
    }
}
