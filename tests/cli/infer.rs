//! `slidescout infer`, with the real models.

use crate::common::*;
use serde_json::json;
use std::fs;

#[test]
fn a_case_gives_ten_distinct_gestures_every_time() {
    let folder = case(hint_at);
    let picture = folder.path().join("drawn.png");
    let result = infer(folder.path(), &["--draw", picture.to_str().unwrap()]);
    assert_finds_the_drag(&result);
    assert_eq!((&result["width"], &result["height"]), (&json!(360), &json!(640)));
    assert_eq!(result["models"], json!(["yolo"]), "a plain hand needs no outline");
    assert_eq!(infer(folder.path(), &["--preset", "paper"])["models"], json!(["yolo", "sam"]));
    let strokes: Vec<_> = result["gestures"].as_array().unwrap().iter().map(points).collect();
    assert_eq!(strokes.len(), 10);
    let scores =
        result["gestures"].as_array().unwrap().iter().map(|gesture| gesture["score"].as_f64());
    assert!(scores.rev().is_sorted(), "{result}");
    for (index, a) in strokes.iter().enumerate() {
        let repeats =
            |b: &Vec<_>| a.len() == b.len() && a.iter().zip(b).all(|(&p, &q)| is_near(p, q, 14.0));
        assert!(!strokes[..index].iter().any(repeats), "{a:?}");
    }
    assert!(
        image::open(picture).unwrap().to_rgb8().pixels().any(|pixel| pixel.0 == [255, 40, 110])
    );
    assert_eq!(infer(folder.path(), &[]), result);
}

#[test]
fn a_drag_down_the_screen_is_not_taken_for_its_reverse() {
    let result = infer(case(|t_ms| hint_at(18_000 - t_ms)).path(), &[]);
    assert!(is_near(points(&result["gestures"][0])[0], TO, 14.0), "{result}");
}

#[test]
fn a_bare_screen_has_no_hint_and_a_jabbing_hand_wants_a_tap() {
    assert_eq!(infer(case(|_| hand(None)).path(), &[])["gestures"], json!([]));
    let jab = |t_ms: u64| hand(Some([FROM[0], FROM[1] + (t_ms % 600).abs_diff(300) as f64 / 15.0]));
    let best = &infer(case(jab).path(), &[])["gestures"][0];
    assert!(best["kind"] == "tap" && is_near(points(best)[0], FROM, 14.0), "{best}");
}

#[test]
fn a_bend_is_kept_except_by_the_papers_method() {
    let folder = case(|t_ms| {
        let turn = (((t_ms % 1800) as f64 / 1800.0 - 0.1) / 0.75).clamp(0.0, 1.0) * 2.6;
        hand(Some([100.0 + 150.0 * turn.sin(), 330.0 + 150.0 * turn.cos()]))
    });
    let bent = points(&infer(folder.path(), &[])["gestures"][0]);
    assert!(bent.iter().any(|point| point[0] > 225.0), "{bent:?}");
    let paper = infer(folder.path(), &["--preset", "paper"]);
    assert_eq!(points(&paper["gestures"][0]).len(), 2);
}

#[test]
fn the_paper_puts_the_hosts_widgets_first_only_for_a_track_longer_than_t_traj() {
    let folder = case(hint_at);
    edit_case(folder.path(), |case| {
        case["widgets"] = json!([[60, 500, 100, 540], [240, 185, 280, 225], [0, 0, 50, 50]])
    });
    let best = &infer(folder.path(), &["--preset", "paper"])["gestures"][0];
    assert_eq!(
        (&best["source"], points(best)),
        (&json!("widget"), vec![[80.0, 520.0], [260.0, 205.0]])
    );
    let config = folder.path().join("config.toml");
    fs::write(&config, "\u{feff}[gesture]\r\nt_traj = 0.9\r\n").unwrap();
    assert_eq!(
        infer(folder.path(), &["--preset", "paper", "--config", config.to_str().unwrap()])["gestures"]
            [0]["source"],
        "direct"
    );
}

#[test]
fn with_no_runtime_it_says_so_once_and_follows_motion() {
    let folder = case(hint_at);
    let mut command = slidescout(&["infer", "--json"]);
    let output = command
        .arg(folder.path())
        .env("ORT_DYLIB_PATH", folder.path().join("absent.so"))
        .output()
        .unwrap();
    let result = crate::common::json(&output, 0);
    assert_eq!(result["models"], json!([]));
    assert_finds_the_drag(&result);
    assert!(
        stderr(&output).lines().count() == 1 && stderr(&output).contains("Correct ORT_DYLIB_PATH")
    );
}

#[test]
fn a_mistake_in_a_config_is_named() {
    let folder = case(hint_at);
    let config = folder.path().join("config.toml");
    fs::write(&config, "[gesture]\nlamda = 3").unwrap();
    assert_refused(
        slidescout(&["infer", "--config"]).args([&config, folder.path()]),
        2,
        &["gesture.lamda", "lambda"],
    );
}

#[test]
fn the_runtimes_telemetry_does_not_start() {
    // It would keep a session's id there.
    let (case, scratch) = (case(hint_at), tempfile::tempdir().unwrap());
    let mut command = slidescout(&["infer", "--json"]);
    command.arg(case.path()).env("TMPDIR", scratch.path()).env_remove("ORT_DISABLE_TELEMETRY");
    assert_eq!(json(&command.output().unwrap(), 0)["models"][0], "yolo");
    assert_eq!(std::fs::read_dir(scratch.path()).unwrap().count(), 0);
}

#[test]
fn nor_does_it_in_a_program_that_uses_the_library() {
    const INNER: &str = "SLIDESCOUT_TEST_IS_THE_PROGRAM";
    if std::env::var_os(INNER).is_some() {
        assert_eq!(std::env::var("ORT_DISABLE_TELEMETRY").unwrap(), "1");
        return drop(slidescout::Models::load(&slidescout::Config::default()));
    }
    let scratch = tempfile::tempdir().unwrap();
    let mut program = std::process::Command::new(std::env::current_exe().unwrap());
    program
        .args(["--exact", "infer::nor_does_it_in_a_program_that_uses_the_library"])
        .env(INNER, "1");
    let output = program.env("TMPDIR", scratch.path()).env_remove("ORT_DISABLE_TELEMETRY").output();
    assert!(String::from_utf8_lossy(&output.unwrap().stdout).contains("1 passed"));
    assert_eq!(std::fs::read_dir(scratch.path()).unwrap().count(), 0);
}
