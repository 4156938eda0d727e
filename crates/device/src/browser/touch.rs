//! A finger on the page.

use super::Browser;
use crate::Fault;
use serde_json::json;
use slidescout_core::{
    frame::{Point, Size},
    gesture::Gesture,
};
use std::time::{Duration, SystemTime};

const FEWEST_MOVES: usize = 5;
const TOUCH: &str = "Input.dispatchTouchEvent";
/// A finger that has rested this long flings nothing, and a fling would run in real time.
const REST_BEFORE_LIFTING: Duration = Duration::from_millis(100);

fn ms(ms: u32) -> Duration {
    Duration::from_millis(ms.into())
}

impl Browser {
    pub(super) async fn stroke(&mut self, gesture: &Gesture, frame: Size) -> Result<(), Fault> {
        // Touches are in CSS pixels, and a page with no viewport tag is shown zoomed out.
        let metrics = self.in_tab("Page.getLayoutMetrics", json!({})).await?;
        let zoom = metrics["cssVisualViewport"]["scale"].as_f64().unwrap_or(1.0) as f32;
        let scale = self.options.screen.extent().component_div(&frame.extent()) / zoom;
        let path: Vec<_> = gesture.path().iter().map(|point| point.component_mul(&scale)).collect();
        let dragged = self.drag(&path, gesture).await;
        if dragged.is_err() {
            let session = self.guard.findings().tab.session.clone();
            let cancel = json!({"type": "touchCancel", "touchPoints": []});
            self.chromium.devtools.tell(&session, TOUCH, cancel);
        }
        dragged
    }

    /// Says whether the page wants a click for it, which only a stepped one does.
    async fn touch(&mut self, kind: &str, at: Option<Point>) -> Result<bool, Fault> {
        let points: Vec<_> = at.iter().map(|at| json!({"x": at.x, "y": at.y})).collect();
        let mut event = json!({"type": kind, "touchPoints": points});
        if self.clock.is_stepped() && at.is_none() {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            event["timestamp"] = (now + REST_BEFORE_LIFTING).as_secs_f64().into();
        }
        self.in_tab(TOUCH, event).await?;
        self.step(0).await
    }

    async fn click(&mut self, at: Point) -> Result<(), Fault> {
        for kind in ["mousePressed", "mouseReleased"] {
            let event =
                json!({"type": kind, "x": at.x, "y": at.y, "button": "left", "clickCount": 1});
            self.in_tab("Input.dispatchMouseEvent", event).await?;
        }
        self.step(0).await.map(drop)
    }

    /// Each touch waits until the page has taken it. A slow game gets fewer moves, as from a finger.
    async fn drag(&mut self, path: &[Point], gesture: &Gesture) -> Result<(), Fault> {
        let Some(&start) = path.first() else { return Ok(()) };
        let moves = Gesture::moves(path, gesture.duration_ms);
        let until_move =
            |done: usize| ms(gesture.duration_ms) * done as u32 / moves.len().max(1) as u32;
        let moving = until_move(moves.len().saturating_sub(1));
        let end = self.clock.now() + ms(gesture.hold_ms) + moving + ms(gesture.rest_ms);
        self.touch("touchStart", Some(start)).await?;
        self.run_until(self.clock.now() + ms(gesture.hold_ms), end).await?;
        let began = self.clock.now();
        for (done, &to) in moves.iter().enumerate() {
            let (due, left) = (|done| began + until_move(done), moves.len() - 1 - done);
            let is_needed =
                left.is_multiple_of(moves.len().div_ceil(FEWEST_MOVES)) || path.contains(&to);
            if is_needed || self.clock.now() < due(done + 1) {
                self.run_until(due(done), end).await?;
                self.touch("touchMove", Some(to)).await?;
            }
        }
        self.run_until(self.clock.now() + ms(gesture.rest_ms), end).await?;
        if self.touch("touchEnd", None).await? {
            self.click(start).await?;
        }
        // One more frame, which shows what the touch has done.
        let next = self.clock.now() + ms(self.clock.is_stepped().into());
        self.run_until(next, next).await
    }
}
