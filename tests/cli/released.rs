//! What release 2d8ec75 stored, in `tests/released`, opens whole.
#![cfg(unix)]

use crate::common::*;
use serde_json::Value;
use std::{fs, path::Path, process::Command};
use walkdir::WalkDir;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released");

/// A copy of the fixtures, for commands to work in.
pub struct Released(pub Jobs);

impl Released {
    pub fn copy() -> Self {
        let copy = Jobs::new("");
        for name in files_under("") {
            copy.write(&name, original(&name));
        }
        Self(copy)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = slidescout(&line.split(' ').collect::<Vec<_>>());
        command.current_dir(self.0.path("")).env("SLIDESCOUT_CHROMIUM", "no-such-browser");
        command
    }

    /// What cannot be read is passed over with a note that calls it damaged.
    pub fn json(&self, line: &str, code: i32) -> Value {
        let output = self.command(line).arg("--json").output().unwrap();
        assert!(!stderr(&output).contains("damaged"), "{line}: {}", stderr(&output));
        json(&output, code)
    }

    fn stored(&self, name: &str) -> Value {
        serde_json::from_str(&self.0.read(name)).expect(name)
    }

    /// The copy's folder `now` has each file of the fixtures' folder `then`, byte for byte.
    fn assert_kept(&self, then: &str, now: &str) {
        let names = files_under(then);
        assert!(!names.is_empty(), "{then}");
        for name in names {
            let kept = fs::read(self.0.path(&name.replacen(then, now, 1))).ok();
            assert!(kept == Some(original(&name)), "{name}");
        }
    }
}

fn files_under(folder: &str) -> Vec<String> {
    let entries = WalkDir::new(Path::new(FIXTURES).join(folder)).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| file.path().strip_prefix(FIXTURES).unwrap().display().to_string()).collect()
}

fn original(name: &str) -> Vec<u8> {
    fs::read(Path::new(FIXTURES).join(name)).expect(name)
}

pub fn released(name: &str) -> Value {
    serde_json::from_slice(&original(name)).expect(name)
}

/// Equal, but for keys that have been added since.
pub fn assert_holds(now: &Value, then: &Value) {
    match (now, then) {
        (Value::Object(keys), Value::Object(old_keys)) => {
            for (key, old) in old_keys {
                assert!(keys.contains_key(key), "no {key} in {now}");
                assert_holds(&keys[key], old);
            }
        }
        (Value::Array(items), Value::Array(old_items)) if items.len() == old_items.len() => {
            for (item, old) in items.iter().zip(old_items) {
                assert_holds(item, old);
            }
        }
        _ => assert_eq!(now, then),
    }
}

/// The runs in a batch's results, by job and seed.
fn runs(results: &Value) -> Vec<Value> {
    let jobs = results["jobs"].as_array().unwrap().iter();
    let mut runs: Vec<_> = jobs.flat_map(|job| job["runs"].as_array().unwrap().clone()).collect();
    runs.sort_by_key(|run| (run["job"].to_string(), run["seed"].as_u64()));
    runs
}

#[test]
fn a_labelled_case_scores_with_its_tags_under_the_released_defaults() {
    let scores = Released::copy().json("eval escaped/cases --config default.toml", 0);
    assert_eq!(scores["cases"], 1);
    assert_eq!(scores["results"][0]["rank"], 1);
    for (group, tag) in [("game", "orchard"), ("hint", "indicator"), ("difficulty", "busy")] {
        assert_eq!(scores[format!("by_{group}")][tag]["R@1"], 1.0, "{scores}");
    }
}

#[test]
fn predictions_keep_their_order_and_scores() {
    let scores = Released::copy().json("eval escaped/cases --predictions predictions.json", 0);
    assert_eq!(["rank", "gestures"].map(|key| &scores["results"][0][key]), [2, 2]);
    assert_eq!(scores["by_score"][0]["mean_score"], 0.8);
}

#[test]
fn a_config_with_every_key_takes_effect() {
    let found = Released::copy().json("infer escaped/cases/tarpit-001 --config config.toml", 0);
    assert_eq!(found["models"], serde_json::json!(["yolo"]));
    assert_eq!(found["gestures"].as_array().unwrap().len(), 3);
    let best = &found["gestures"][0];
    assert_eq!(["hold_ms", "rest_ms"].map(|key| &best[key]), [111, 222]);
    assert_eq!(best["source"], "widget");
}

#[test]
fn a_run_gives_the_released_counts_graph_and_findings() {
    let old = Released::copy();
    for run in ["checked", "escaped"] {
        let counts = old.json(&format!("report {run}"), 0);
        assert_holds(&counts, &released(&format!("printed/report-{run}.json")));
        let graph = format!("{run}/graph.json");
        assert_holds(&old.json(&format!("graph read {run}"), 0), &released(&graph));
        assert_holds(&old.stored(&graph), &released(&graph));
    }
    let page = old.0.read("escaped/report.html");
    for words in ["IllegalStateException: no board", "TypeError: no tile", "data:image/jpeg"] {
        assert!(page.contains(words), "{words}");
    }
    old.assert_kept("escaped/cases", "escaped/cases");

    let findings = released("checked/findings.json");
    let reason = findings["findings"][0]["reason"].as_str().unwrap();
    assert!(old.0.read("checked/report.html").contains(reason));
    assert_eq!(old.stored("checked/findings.json"), findings);
    // It came only once, and so is not confirmed.
    assert_holds(&old.json("check checked", 0), &findings);
}

#[test]
fn a_batch_that_was_cut_short_does_only_what_is_left() {
    for was_killed in [false, true] {
        let old = Released::copy();
        if was_killed {
            // The release wrote these only at its end.
            for name in ["cut-short/results.json", "cut-short/junit.xml"] {
                fs::remove_file(old.0.path(name)).unwrap();
            }
        }
        let summary = old.json("farm run cut-short.toml --out cut-short", 1);
        assert_eq!(["passed", "failed", "pending"].map(|key| &summary[key]), [2, 1, 0]);
        let now = runs(&old.stored("cut-short/results.json"));
        let then = runs(&released("cut-short/results.json"));
        for done in [0, 2] {
            assert_holds(&now[done], &then[done]);
            let folder = format!("cut-short/{}", then[done]["folder"].as_str().unwrap());
            old.assert_kept(&folder, &folder);
        }
        assert!(then[1]["status"] == "pending" && now[1]["status"] == "passed");
        assert_eq!(now[1]["id"], then[1]["id"]);
    }
}

/// A run's id is a fingerprint of all that its job says, the settings of `config.toml` included.
#[test]
fn a_job_file_with_every_key_keeps_its_ids_and_a_finished_batch_its_earlier_runs() {
    let old = Released::copy();
    let summary = old.json("farm run jobs.toml --out finished", 1);
    let (now, then) = (old.stored("finished/results.json"), released("finished/results.json"));
    assert_holds(&summary, &then["summary"]);
    let (now, then) = (runs(&now), runs(&then));
    assert_eq!([now.len(), then.len()], [12, 12]);
    for (now, then) in now.iter().zip(&then) {
        for key in ["job", "seed", "id", "status"] {
            assert_eq!(now[key], then[key], "{now}");
        }
    }
    old.assert_kept("finished/runs", "finished/earlier");
    let log = "finished/runs/gems-with-commands-66fe92b453846004/commands.log";
    assert_eq!(old.0.read(log), "reset arcade-1\nlaunch 3\nfuzzer gems, with commands\n");
}

#[test]
fn a_lesson_from_memory_passes_its_tutorial() {
    let (old, phone) = (Released::copy(), Phone::start(&["orchard"]));
    let mut command =
        old.command("explore --json --package dev.slidescout.arcade --memory memory --out next");
    let explore = Running::start(command.env("ANDROID_ADB_SERVER_PORT", phone.port.to_string()));
    let next = old.0.path("next");
    eventually("it escapes", || !events(&next, "escaped").is_empty());
    json(&explore.end_with("INT"), 0);

    assert_eq!(events(&next, "escaped")[0]["attempts"], 1);
    let (recalled, learned) = (events(&next, "gesture"), events(&old.0.path("escaped"), "gesture"));
    assert_eq!(recalled[0]["gesture"]["source"], "memory");
    for key in ["kind", "points", "hold_ms", "duration_ms", "rest_ms"] {
        assert_eq!(recalled[0]["gesture"][key], learned[0]["gesture"][key], "{key}");
    }
}

#[test]
fn a_diff_opens_both_batches() {
    let old = Released::copy();
    let same = old.json("farm diff finished finished", 0);
    for list in ["new", "fixed", "not_reached", "verdicts", "less_far"] {
        assert_eq!(same[list], serde_json::json!([]), "{list}");
    }
    // No stored run has an error, so one is put in.
    let mut results = old.stored("cut-short/results.json");
    results["jobs"][0]["runs"][0]["causes"] = serde_json::json!([
        {"kind": "java", "message": "no board", "source": "A.java:1", "count": 1, "after_escape": 0}
    ]);
    old.0.write("cut-short/results.json", results.to_string());
    assert_eq!(old.json("farm diff finished cut-short", 0)["new"][0]["message"], "no board");
    assert_eq!(old.json("farm diff cut-short finished", 0)["not_reached"][0]["jobs"][0], "fails");
    assert_refused(&mut old.command("farm diff escaped finished"), 2, &["no results.json"]);
}
