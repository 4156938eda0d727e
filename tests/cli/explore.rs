//! `slidescout explore` on the built-in phone, and the page that a run leaves.
#![cfg(unix)]

use crate::common::*;
use serde_json::json;
use std::{fs, path::Path};
use tempfile::tempdir;

fn explore(phone: &Phone, out: &Path, arguments: &[&str]) -> Running {
    Running::start(
        phone
            .command("explore", arguments)
            .args(["--package", "dev.slidescout.arcade", "--out"])
            .arg(out),
    )
}

fn page(run: &Path) -> String {
    fs::read_to_string(run.join("report.html")).unwrap()
}

#[test]
fn the_explorer_passes_the_tutorials_and_a_killed_run_still_gets_its_page() {
    let (phone, run) = (Phone::start(&["orchard"]), tempdir().unwrap());
    let explorer = explore(&phone, run.path(), &[]);
    eventually("the levels are played", || events(run.path(), "page").len() >= 5);
    explorer.end_with("KILL");
    assert!(phone.status()["pages_reached"].as_u64() >= Some(5));

    let summary = crate::common::json(
        &slidescout(&["report", "--json"]).arg(run.path()).output().unwrap(),
        0,
    );
    assert!(summary["escaped"].as_u64() >= Some(1) && summary["stuck_ms"].as_u64() > Some(0));
    let page = page(run.path());
    for part in
        ["cut short", "passed on try 1", "cases/tarpit-001", "A frame of the tarpit", "Afterwards"]
    {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn the_control_counts_its_tarpit_and_is_seeded() {
    let steps = |seed: &str| {
        let (phone, run) = (Phone::start(&["gems"]), tempdir().unwrap());
        // A touch hides this game's hint, which makes its screen the same every time.
        phone.exec("input tap 1 1");
        let explorer = explore(&phone, run.path(), &["--no-escape", "--seed", seed]);
        eventually("it is stuck", || events(run.path(), "step").len() > 12);
        let result = crate::common::json(&explorer.end_with("TERM"), 0);
        assert_eq!(
            ["pages", "tarpits", "gestures", "js_errors"].map(|key| &result[key]),
            [1, 1, 0, 0]
        );
        assert!(page(run.path()).contains("left to the fuzzer"));
        events(run.path(), "step")[..12]
            .iter()
            .map(|step| step["gesture"]["kind"].clone())
            .collect::<Vec<_>>()
    };
    assert_ne!(steps("1"), steps("2"));
}

#[test]
fn the_explorer_goes_back_to_its_game_and_keeps_the_steps_before_a_crash() {
    let (phone, run) = (Phone::start(&[]), tempdir().unwrap());
    let explorer = explore(&phone, run.path(), &["--no-escape"]);
    eventually("it takes a step", || events(run.path(), "step").len() > 1);
    phone.exec("am crash dev.slidescout.arcade; am start -n com.android.launcher/.Home");
    eventually("it is back", || phone.exec("dumpsys window").ends_with(b"arcade/.Main}\n"));
    assert_eq!(crate::common::json(&explorer.end_with("INT"), 1)["crashes"], 1);
    let crash = &events(run.path(), "crash")[0];
    assert_eq!(crash["steps"][0]["points"], events(run.path(), "step")[0]["gesture"]["points"]);
    image::open(run.path().join(crash["picture"]["file"].as_str().unwrap())).unwrap();
}

#[test]
fn with_no_game_named_the_app_in_front_is_named_and_left_alone() {
    let phone = Phone::start(&[]);
    let mut explore = phone.command("explore", &["--duration", "5s"]);
    assert_refused(&mut explore, 2, &["--package dev.slidescout.arcade"]);
    assert_eq!(phone.status()["strokes"], 0);
}

#[test]
fn a_logs_text_stays_text_and_only_its_own_pictures_are_shown() {
    let folder = tempdir().unwrap();
    let run = folder.path().join("run");
    fs::create_dir(&run).unwrap();
    hint_at(0).save(folder.path().join("private.png")).unwrap();
    let markup = "</title><script>alert(1)</script>";
    let picture = json!({"file": "../private.png", "screen": [360, 640]});
    let start = json!({"t_ms": 0, "event": "start", "version": 1, "target": markup});
    let error = json!({"t_ms": 9, "event": "js_error", "kind": markup, "message": markup,
        "source": markup, "picture": picture});
    fs::write(run.join("events.jsonl"), format!("\u{feff}{start}\r\n{error}\r\n{{\"t_ms\": 1"))
        .unwrap();
    let report = || {
        let mut command = slidescout(&["report", "--json"]);
        command.arg(&run);
        command
    };
    let output = report().output().unwrap();
    assert_eq!(crate::common::json(&output, 0)["js_errors"], 1);
    assert!(stderr(&output).contains("cut lines in events.jsonl: 1."));
    let page = page(&run);
    assert!(page.contains("&lt;script&gt;alert") && !page.contains("<script>alert"));
    assert!(
        page.matches("<script").count() == 1
            && !page.contains("data:image")
            && page.contains("be read: 1")
    );

    fs::write(run.join("events.jsonl"), r#"{"t_ms": 0, "event": "start", "version": 2}"#).unwrap();
    assert_refused(&mut report(), 2, &["`version` is 2"]);
    assert_refused(slidescout(&["report"]).arg(folder.path()), 2, &["events.jsonl", "--out"]);
}

#[test]
fn a_web_game_that_cannot_be_opened_is_explained() {
    let game = tempdir().unwrap();
    let open = || {
        let mut command = slidescout(&["explore", "--url"]);
        command.arg(game.path()).env("SLIDESCOUT_CHROMIUM", "no-such-browser");
        command
    };
    assert_refused(&mut open(), 2, &["index.html", "--url"]);
    fs::write(game.path().join("index.html"), "").unwrap();
    assert_refused(&mut open(), 3, &["no-such-browser", "Install"]);
    assert_refused(open().env("SLIDESCOUT_CHROMIUM", "false"), 3, &["Chromium", "no answer"]);
    assert_refused(open().args(["--allow-host", "http://cdn.test"]), 2, &["--allow-host"]);
}

#[test]
fn completions_know_the_commands_and_flags() {
    let script = slidescout(&["completions", "bash"]).output().unwrap().stdout;
    assert!(String::from_utf8(script).unwrap().contains("--no-escape"));
}
