//! `replay` on the built-in phone. `tests/with_tools/web_runs.rs` has the web games.
#![cfg(unix)]

use crate::common::*;
use serde_json::{Value, json};

fn run_of(setup: Value, lines: &[Value]) -> Jobs {
    let start = json!({"t_ms": 0, "event": "start", "version": 1, "seed": 1, "setup": setup});
    let folder = Jobs::new("");
    let lines: Vec<_> = [&start].into_iter().chain(lines).map(Value::to_string).collect();
    folder.write("run/events.jsonl", lines.join("\n"));
    folder
}

fn replay(folder: &Jobs, more: &[&str]) -> std::process::Command {
    let mut command = slidescout(&["replay", "run", "--json"]);
    command.args(more).current_dir(folder.path(""));
    command
}

#[test]
fn a_phones_touches_are_made_again_and_an_error_that_stays_away_is_named() {
    let gesture = json!({"kind": "swipe", "points": [[130, 760], [390, 380]], "hold_ms": 80,
        "duration_ms": 400, "rest_ms": 80, "score": 0, "source": "direct"});
    let lines = [
        json!({"t_ms": 400, "event": "step", "gesture": gesture}),
        json!({"t_ms": 500, "event": "crash", "kind": "java", "process": "game", "message": "gone"}),
    ];
    let folder = run_of(json!({"arcade": "fair"}), &lines);
    let result = json(&replay(&folder, &["--times", "1", "--out", "again"]).output().unwrap(), 0);
    assert_eq!((&result["reproduced"], &result["steps"]), (&json!(false), &json!(1)));
    assert_eq!(result["missing"][0]["message"], "gone");
    assert_eq!(events(&folder.path("again"), "step")[0]["gesture"]["points"], gesture["points"]);
    let [before, after] = ["page", "end"].map(|event| {
        let file = events(&folder.path("again"), event)[0]["picture"]["file"].clone();
        image::open(folder.path("again").join(file.as_str().unwrap())).unwrap().into_rgb8()
    });
    let changed = before.iter().zip(after.iter()).filter(|(a, b)| a.abs_diff(**b) > 30).count();
    assert!(changed > before.len() / 5, "the tutorial was not passed");
}

#[test]
fn a_run_that_cannot_be_replayed_is_refused_with_the_fix() {
    for (setup, more, words) in [
        (Value::Null, &[][..], "Give --url or --package"),
        (json!({"url": "http://game.test/?token=***"}), &[], "Give the address as --url"),
        (json!({"url": "/no/such/game"}), &[], "not there. Give --url"),
        (json!({"arcade": "fair"}), &["--shrink"], "no error"),
        (json!({"arcade": "fair"}), &["--clock", "stepped"], "Only a web game"),
        (json!({"arcade": "fair"}), &["--out", "run"], "not empty"),
    ] {
        assert_refused(&mut replay(&run_of(setup, &[]), more), 2, &[words]);
    }
}
