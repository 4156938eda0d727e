//! `slidescout eval`, on the committed synthetic cases and on cases with known ranks.

use crate::common::*;
use serde_json::{Value, json};
use std::{fs, path::Path, process::Command};
use tempfile::{TempDir, tempdir};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/datasets/slidequiz/cases");

fn eval(folder: impl AsRef<Path>, options: &[&str]) -> Command {
    let mut command = slidescout(&["eval", "--json"]);
    command.arg(folder.as_ref()).args(options);
    command
}

/// Four swipes, a tap and two screens with no hint, and another tool's gestures for them.
fn predicted_set() -> (TempDir, String) {
    let set = tempdir().unwrap();
    let swipe = json!([{"start": [0, 0, 20, 20], "end": [40, 40, 60, 60]}]);
    for (name, game, answers, difficulty) in [
        ("a/first", "a", &swipe, json!([])),
        ("a/third", "a", &swipe, json!(["busy"])),
        ("eleventh", "<script>alert(1)</script>", &swipe, json!(["busy", "temporal"])),
        ("unnamed", "c", &swipe, json!(null)),
        ("tap", "a", &json!([{"tap": [0, 0, 20, 20]}]), json!([])),
        ("quiet", "a", &json!([]), json!([])),
        ("alarm", "a", &json!([]), json!([])),
    ] {
        let folder = set.path().join(name);
        fs::create_dir_all(&folder).unwrap();
        image::RgbImage::from_pixel(64, 64, [90; 3].into()).save(folder.join("0.png")).unwrap();
        let frames = json!([{"file": "0.png"}]);
        let case =
            json!({"game": game, "frames": frames, "answers": answers, "difficulty": difficulty});
        fs::write(folder.join("case.json"), case.to_string()).unwrap();
    }
    let right = json!({"points": [[10, 10], [50.5, 50]], "score": 0.9});
    let wrong = json!({"points": [[50, 50], [10, 10]], "score": 0.1});
    let at_rank = |rank: usize| [vec![&wrong; rank - 1], vec![&right]].concat();
    let cases = json!({"a/first": at_rank(1), "a\\third": at_rank(3), "eleventh": at_rank(11),
        "tap": [&right, {"points": [[5, 5]]}], "quiet": [], "alarm": [&wrong]});
    let file = set.path().join("vlm.json");
    fs::write(&file, json!({"version": 1, "cases": cases}).to_string()).unwrap();
    (set, file.display().to_string())
}

#[test]
fn another_tools_gestures_get_the_figures_that_their_ranks_imply() {
    let (set, file) = predicted_set();
    let output = eval(&set, &["--predictions", &file]).output().unwrap();
    let result = crate::common::json(&output, 0);
    let figures =
        |of: &Value| json!(["cases", "R@1", "R@3", "R@10", "MRR@10"].map(|key| of[key].clone()));
    assert_eq!(figures(&result), json!([4, 0.25, 0.5, 0.5, 0.3333]));
    assert_eq!(figures(&result["taps"]), json!([1, 0.0, 1.0, 1.0, 0.5]));
    assert_eq!(figures(&result["by_difficulty"]["busy"]), json!([2, 0.0, 0.5, 0.5, 0.1667]));
    assert_eq!(figures(&result["by_game"]["a"]), json!([2, 0.5, 1.0, 1.0, 0.6667]));
    assert_eq!(result["intervals"]["R@10"], json!([0.0, 1.0]));
    assert_eq!(result["no_hint"], json!({"cases": 2, "false_alarms": 1}));
    assert_eq!(
        (&result["by_score"][1]["gestures"], &result["by_score"][1]["right"]),
        (&json!(3), &json!(0.6667))
    );
    assert!(stderr(&output).contains("unnamed"));
}

#[test]
fn a_threshold_gates_and_a_wrong_one_is_refused() {
    let (set, file) = predicted_set();
    let gated = |gate| {
        eval(&set, &["--predictions", &file, "--min", "R@1=0.25", "--min", gate]).output().unwrap()
    };
    crate::common::json(&gated("R@10=0.5"), 0);
    let missed = gated("mrr@10=0.4");
    assert!(
        crate::common::json(&missed, 1)["cases"] == 4
            && stderr(&missed).contains("MRR@10 is 0.3333")
    );
    for gate in ["R@2=0.5", "R@1=60", "R@1"] {
        assert!(gated(gate).status.code() == Some(2) && stderr(&gated(gate)).contains("R@1=0.6"));
    }
}

#[test]
fn false_alarms_gate_too_but_not_with_nothing_to_count() {
    let (set, file) = predicted_set();
    let gated =
        |most| eval(&set, &["--predictions", &file, "--max-false-alarms", most]).output().unwrap();
    crate::common::json(&gated("0.5"), 0);
    assert!(
        gated("0.49").status.code() == Some(1) && stderr(&gated("0.49")).contains("1 of 2 screens")
    );
    assert!(gated("5").status.code() == Some(2) && stderr(&gated("5")).contains("from 0 to 1"));
    for name in ["quiet", "alarm"] {
        edit_case(&set.path().join(name), |case| case["answers"] = json!([{"tap": [0, 0, 9, 9]}]));
    }
    assert!(gated("1").status.code() == Some(1) && stderr(&gated("1")).contains("there are none"));
}

#[test]
fn a_bad_case_is_named_and_the_rest_are_scored() {
    let (set, file) = predicted_set();
    fs::write(set.path().join("a/third/0.png"), "cut").unwrap();
    edit_case(&set.path().join("eleventh"), |case| {
        case["answers"][0]["end"] = json!([60, 60, 40, 40])
    });
    edit_case(&set.path().join("unnamed"), |case| {
        _ = case.as_object_mut().unwrap().remove("answers")
    });
    let output = eval(&set, &["--predictions", &file]).output().unwrap();
    let result = crate::common::json(&output, 2);
    assert_eq!((&result["cases"], &result["R@1"]), (&json!(1), &json!(1.0)));
    assert_eq!(result["unlabelled"], json!(["unnamed"]));
    assert!(
        ["a/third was not", "0.png", "not a box"].iter().all(|word| stderr(&output).contains(word))
    );

    assert_refused(&mut eval(tempdir().unwrap().path(), &[]), 2, &["no case.json", "record"]);
    assert_refused(
        &mut eval(set.path().join("a"), &["--predictions", &file]),
        2,
        &["none of these", "first"],
    );
}

#[test]
fn the_page_needs_no_other_file_puts_failures_first_and_keeps_text_as_text() {
    let (set, file) = predicted_set();
    let page = set.path().join("page.html");
    crate::common::json(
        &eval(&set, &["--predictions", &file, "--html"]).arg(&page).output().unwrap(),
        0,
    );
    let page = fs::read_to_string(page).unwrap();
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
    assert_eq!(page.matches("href=\"data:image/jpeg").count(), 7);
    assert_eq!(page.matches("href=").count() + page.matches("src=").count(), 7);
    let order = ["eleventh", "alarm", "a/third", "a/first", "quiet"];
    assert!(order.map(|name| page.find(&format!("<h3>{name}<")).unwrap()).is_sorted());
}

#[test]
fn our_own_result_is_right_whatever_the_threads_and_ablations_match_their_settings() {
    let run = |options: &[&str]| crate::common::json(&eval(SAMPLES, options).output().unwrap(), 0);
    let result = run(&["--ablations", "--jobs", "3"]);
    assert_eq!(result, run(&["--ablations", "--jobs", "1"]));
    assert_eq!(
        (&result["cases"], &result["R@1"], &result["taps"]["R@3"]),
        (&json!(3), &json!(1.0), &json!(1.0))
    );
    assert_eq!(result["no_hint"]["false_alarms"], 0);
    assert!(
        result["baselines"]["random pixels"]["R@10"]
            .as_f64()
            .is_some_and(|share| share > 0.0 && share < 0.3)
    );

    let ablations = result["ablations"].as_array().unwrap();
    let paper = ablations.iter().find(|ablation| ablation["name"] == "--preset paper").unwrap();
    assert_eq!(paper["MRR@10"], run(&["--preset", "paper"])["MRR@10"]);
    assert_ne!(paper["MRR@10"], result["MRR@10"]);
}

#[test]
fn without_a_model_that_it_needs_there_is_no_figure_and_no_page() {
    let scratch = tempdir().unwrap();
    let [page, config] = ["page.html", "no-sam.toml"].map(|name| scratch.path().join(name));
    let mut bare = eval(SAMPLES, &["--html", page.to_str().unwrap()]);
    assert_refused(
        bare.env("ORT_DYLIB_PATH", scratch.path().join("absent")),
        3,
        &["ORT_DYLIB_PATH"],
    );
    assert!(!page.exists());

    fs::write(&config, "indicator.sam = false").unwrap();
    let found = crate::common::json(&slidescout(&["setup", "--json"]).output().unwrap(), 0);
    // The paper's preset, which is among the ablations, has SAM whatever the config says.
    for options in [&[][..], &["--ablations", "--config", config.to_str().unwrap()]] {
        let mut command = eval(SAMPLES, options);
        command.env("ORT_DYLIB_PATH", found["runtime"].as_str().unwrap());
        command.env("SLIDESCOUT_CACHE", scratch.path()).env("SLIDESCOUT_OFFLINE", "1");
        assert_refused(&mut command, 3, &["SAM's weights", "setup"]);
    }
}
