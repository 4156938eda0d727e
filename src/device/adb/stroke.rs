//! A gesture as `input` commands, for what each Android version can do.

use super::screen::Screen;
use crate::{
    frame::{Point, Size, along_path},
    gesture::Gesture,
};
use std::fmt;

/// Android 10 brought `motionevent`. From 12, `input` no longer starts a Java process per call.
pub const MOTION_EVENTS: u32 = 29;
const QUICK_INPUT: u32 = 31;
const DRAG_AND_DROP: u32 = 26;
/// What one call takes, before and from Android 12.
const SLOW_CALL_MS: u32 = 350;
const QUICK_CALL_MS: u32 = 20;
const MOST_SLOW_MOVES: usize = 6;
const LONG_PRESS_MS: u32 = 500;
/// A touch that is over sooner may fall between two frames of a game that polls.
const SHORTEST_TOUCH_MS: u32 = 60;
/// A rest this long is asked for in earnest, and is worth slow calls: `swipe` always flings.
const EARNEST_REST_MS: u32 = 300;
const FEWEST_SLOW_MOVES: usize = 3;
/// Below this, only `input swipe` is quick enough to count as a flick.
const FLICK_MS: u32 = 200;

/// A place as `input` counts it, which differs from a frame's pixels under a size override.
#[derive(Clone, Copy)]
struct TouchPoint(Point);

impl fmt::Display for TouchPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0} {:.0}", self.0.x, self.0.y)
    }
}

pub struct Stroke {
    pub script: String,
    /// Lifts a finger that may be down. Empty where no call can leave one down.
    pub release: String,
    pub takes_ms: u32,
}

/// With no more bends than this version can send, and on a safe path.
pub fn fitted(gesture: &Gesture, frame: Size, screen: Screen, api: u32) -> Gesture {
    let (path, legs) = (gesture.path(), gesture.points.len().saturating_sub(1));
    let sent = match api {
        QUICK_INPUT.. => legs,
        MOTION_EVENTS.. => legs.min(MOST_SLOW_MOVES),
        _ => legs.min(1),
    };
    let path: Vec<Point> =
        (0..=sent).filter_map(|n| path.get(n * legs / sent.max(1)).copied()).collect();
    let points = screen
        .safe_path(&path, frame)
        .into_iter()
        .map(|point| point.map(|axis| axis.round() as u32).into());
    let hold_ms = gesture
        .hold_ms
        .max(SHORTEST_TOUCH_MS.saturating_sub(gesture.duration_ms + gesture.rest_ms));
    Gesture { points: points.collect(), hold_ms, ..gesture.clone() }
}

pub fn plan(gesture: &Gesture, frame: Size, screen: Screen, api: u32) -> Stroke {
    let (path, scale) = (gesture.path(), screen.scale(frame));
    let at = |point: Point| TouchPoint(point.component_mul(&scale));
    let (start, end) = (at(along_path(&path, 0.0)), at(along_path(&path, 1.0)));

    let release = match api {
        QUICK_INPUT.. => format!("input motionevent CANCEL {start}"),
        MOTION_EVENTS.. => format!("input motionevent UP {start}"),
        _ => String::new(),
    };
    let Gesture { hold_ms, duration_ms, rest_ms, .. } = *gesture;
    let is_bent = path.len() > 2;
    let is_flick = hold_ms + duration_ms + rest_ms < FLICK_MS;
    let commands = if path.len() == 1 {
        // `input tap` is up again within one frame, which a game that polls never sees.
        vec![format!("input swipe {start} {start} {hold_ms}")]
    } else if api >= QUICK_INPUT && (is_bent || !is_flick) {
        let moves = Gesture::moves(&path, duration_ms).into_iter().map(at).collect::<Vec<_>>();
        motion_events(start, &moves, gesture, QUICK_CALL_MS)
    } else if api >= MOTION_EVENTS && is_bent {
        let moves: Vec<_> = path[1..].iter().copied().map(at).collect();
        motion_events(start, &moves, gesture, SLOW_CALL_MS)
    } else if api >= MOTION_EVENTS && rest_ms >= EARNEST_REST_MS {
        let step = |n| at(along_path(&path, n as f32 / FEWEST_SLOW_MOVES as f32));
        motion_events(
            start,
            &(1..=FEWEST_SLOW_MOVES).map(step).collect::<Vec<_>>(),
            gesture,
            SLOW_CALL_MS,
        )
    } else if api >= DRAG_AND_DROP && hold_ms >= LONG_PRESS_MS {
        let counted_rest = if api >= MOTION_EVENTS { LONG_PRESS_MS } else { 0 };
        vec![format!("input draganddrop {start} {end} {}", duration_ms + counted_rest)]
    } else {
        vec![format!("input swipe {start} {end} {}", hold_ms + duration_ms + rest_ms)]
    };
    // The fuzzer may have been stopped with its finger down. `;` lets UP follow any failure.
    let commands: Vec<String> =
        [release.clone()].into_iter().chain(commands).filter(|c| !c.is_empty()).collect();
    let calls = commands.iter().filter(|command| command.starts_with("input")).count() as u32;
    let call_ms = if api >= QUICK_INPUT { QUICK_CALL_MS } else { SLOW_CALL_MS };
    Stroke {
        script: commands.join("; "),
        release,
        takes_ms: hold_ms + duration_ms + rest_ms + 3 * calls * call_ms,
    }
}

fn motion_events(
    start: TouchPoint,
    moves: &[TouchPoint],
    gesture: &Gesture,
    call_ms: u32,
) -> Vec<String> {
    let sleep =
        |ms: u32| (ms > call_ms).then(|| format!("sleep {:.3}", (ms - call_ms) as f32 / 1000.0));
    let mut commands = vec![format!("input motionevent DOWN {start}")];
    let step_ms = gesture.duration_ms / moves.len() as u32;
    for (index, point) in moves.iter().enumerate() {
        commands.extend(sleep(step_ms + if index == 0 { gesture.hold_ms } else { 0 }));
        commands.push(format!("input motionevent MOVE {point}"));
    }
    commands.extend(sleep(gesture.rest_ms));
    commands.push(format!("input motionevent UP {}", moves.last().unwrap_or(&start)));
    commands
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::GestureKind;

    const PLAIN: Screen = Screen { touch_size: None, density: None, has_edge_gestures: false };
    const FRAME: Size = Size::new(720, 1280);

    fn plan(gesture: &Gesture, frame: Size, screen: Screen, api: u32) -> Stroke {
        super::plan(&fitted(gesture, frame, screen, api), frame, screen, api)
    }

    fn swipe(points: &[[u32; 2]]) -> Gesture {
        let (kind, points) = (GestureKind::Swipe, points.to_vec());
        Gesture {
            kind,
            points,
            hold_ms: 80,
            duration_ms: 400,
            rest_ms: 120,
            score: 1.0,
            source: "direct",
        }
    }

    #[test]
    fn a_new_phone_gets_hold_waypoints_and_rest() {
        let script = plan(&swipe(&[[100, 900], [100, 500], [433, 500]]), FRAME, PLAIN, 33).script;
        assert!(script.starts_with(
            "input motionevent CANCEL 100 900; input motionevent DOWN 100 900; sleep 0.09"
        ));
        assert!(script.contains("MOVE 100 500;") && script.matches("MOVE").count() >= 12);
        assert!(script.ends_with("MOVE 433 500; sleep 0.100; input motionevent UP 433 500"));
    }

    #[test]
    fn old_phones_get_what_they_can_do() {
        let (straight, bent) = (swipe(&[[1, 90], [3, 400]]), swipe(&[[1, 90], [300, 2], [3, 400]]));
        assert_eq!(plan(&straight, FRAME, PLAIN, 25).script, "input swipe 1 90 3 400 600");
        assert_eq!(plan(&bent, FRAME, PLAIN, 25).script, "input swipe 1 90 3 400 600");
        assert_eq!(plan(&bent, FRAME, PLAIN, 29).script.matches("MOVE").count(), 2);
        let held = Gesture { hold_ms: 550, ..straight };
        assert!(plan(&held, FRAME, PLAIN, 30).script.ends_with("input draganddrop 1 90 3 400 900"));
        let resting = plan(&Gesture { rest_ms: 500, ..held }, FRAME, PLAIN, 30).script;
        assert!(resting.ends_with("MOVE 3 400; sleep 0.150; input motionevent UP 3 400"));
    }

    #[test]
    fn touches_follow_an_override_and_a_rotation() {
        let touch = Screen::parse("Physical size: 720x1280\nOverride size: 360x640", 25);
        let script =
            plan(&swipe(&[[1000, 600], [200, 100]]), Size::new(1280, 720), touch, 25).script;
        assert_eq!(script, "input swipe 500 300 100 50 600");
    }
}
