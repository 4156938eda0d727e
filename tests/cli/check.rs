//! `slidescout check` and `explore --check`, with a scripted model.

use crate::common::{model::*, *};
use serde_json::{Value, json};
use std::{fs, process::Command};
use tempfile::TempDir;

const KEY: &str = "sk-secret-1234";

fn run_of_three_taps() -> TempDir {
    let run = TempDir::new().unwrap();
    write_run(
        run.path(),
        &hand(None),
        &[[20, 20, 120, 60], [20, 120, 120, 160], [20, 220, 120, 260]],
    );
    run
}

fn check(run: &TempDir, server: &ModelServer) -> Command {
    let mut command = slidescout(&[
        "check",
        "--json",
        "--model",
        "small",
        "--ocr",
        "none",
        "--model-url",
        &server.url,
    ]);
    command.arg(run.path()).env("SLIDESCOUT_MODEL_KEY", KEY);
    command
}

fn all_text(run: &TempDir) -> String {
    let files = walkdir::WalkDir::new(run).into_iter().flatten();
    files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect()
}

#[test]
fn a_prediction_is_judged_in_a_second_request_and_an_odd_reply_is_unjudged() {
    let server = ModelServer::start(|number, _| match number {
        0 => (429, "slow down".into()),
        1 => (503, "busy".into()),
        3 => (200, "Yes.".into()),
        5 => (200, format!("No. A <b>shop</b> opened with {KEY}.")),
        7 => (200, "Perhaps".into()),
        _ => (200, "A level starts.".into()),
    });
    let run = run_of_three_taps();
    let result = json(&check(&run, &server).output().unwrap(), 0);
    let (finding, usage) = (&result["findings"][0], &result["model"]);
    assert_eq!(finding["confirmed"], false);
    assert_eq!(
        (&finding["times_ms"][0], &finding["expected"], &finding["after"]["file"]),
        (&10_000.into(), &"A level starts.".into(), &"2.png".into())
    );
    assert_eq!(
        (&usage["fine"], &usage["requests"], &result["unjudged"][0]["times_ms"][0]),
        (&1.into(), &8.into(), &15_000.into())
    );
    {
        let requests = server.requests.lock().unwrap();
        assert!(
            requests[2].head.starts_with("POST /v1/chat/completions")
                && requests[2].head.contains(&format!("Bearer {KEY}"))
        );
        assert!(
            (requests[2].pictures, requests[3].pictures) == (1, 2)
                && requests[3].question.contains("A level starts.")
        );
    }
    let [page, junit] =
        ["report.html", "junit.xml"].map(|name| fs::read_to_string(run.path().join(name)).unwrap());
    assert!(page.contains("A &lt;b&gt;shop") && page.contains("1 distinct taps are unjudged"));
    assert!(
        junit.contains("A &lt;b&gt;shop")
            && !junit.contains("<failure")
            && junit.contains("<skipped")
            && !junit.contains("no unexpected")
    );
    assert!(!all_text(&run).contains(KEY));

    let again = json(&check(&run, &server).output().unwrap(), 0);
    assert_eq!((&again["findings"], &again["model"]["requests"]), (&result["findings"], &1.into()));
}

#[test]
fn the_cap_holds_and_the_next_call_goes_on_from_there() {
    let (run, server) = (run_of_three_taps(), ModelServer::start(|_, _| (200, "Yes.".into())));
    let capped = || json(&check(&run, &server).args(["--max-requests", "3"]).output().unwrap(), 0);
    assert_eq!((capped()["unjudged"].as_array().unwrap().len(), server.count()), (2, 3));
    assert_eq!(
        (capped()["unjudged"].as_array().unwrap().len(), &capped()["model"]["fine"]),
        (0, &3.into())
    );
}

#[test]
fn a_server_that_refuses_or_babbles_makes_nothing_fine_and_its_key_is_not_told() {
    for status in [401, 400, 500, 200] {
        let (run, server) = (
            run_of_three_taps(),
            ModelServer::start(move |_, _| (status, format!("wrong key {}…", &KEY[..11]))),
        );
        let output = check(&run, &server).output().unwrap();
        let result = json(&output, 3);
        assert_eq!(
            (result["unjudged"].as_array().unwrap().len(), &result["model"]["fine"]),
            (3, &0.into())
        );
        assert!(!format!("{result}{}{}", stderr(&output), all_text(&run)).contains(&KEY[..11]));
    }
}

#[test]
fn with_no_address_no_model_is_asked_whatever_the_environment_says() {
    let (run, server) = (run_of_three_taps(), ModelServer::start(|_, _| (200, "No.".into())));
    let result = json(
        &slidescout(&["check", "--json"])
            .arg(run.path())
            .env("OPENAI_BASE_URL", &server.url)
            .output()
            .unwrap(),
        0,
    );
    assert_eq!(
        (server.count(), &result["interactions"], result["model"].is_null()),
        (0, &3.into(), true)
    );
}

#[test]
fn mistakes_are_named_before_a_run_begins() {
    let explore = |more: &[&str]| slidescout(&[&["explore", "--arcade"], more].concat());
    let model = ["fair", "--check", "--model", "m", "--model-url"];
    assert_refused(&mut explore(&["gems", "--bug", "dead"]), 2, &["fair"]);
    assert_refused(
        &mut explore(&["fair", "--check", "--every-widget", "Cargo.toml"]),
        2,
        &["screenshot"],
    );
    assert_refused(&mut explore(&[&model[..], &["nowhere"]].concat()), 2, &["--model-url"]);
    assert_refused(
        &mut explore(&[&model[..], &["http://127.0.0.1:1", "--icons", "configs"]].concat()),
        2,
        &["no picture"],
    );
    assert_refused(
        explore(&[&model[..], &["http://127.0.0.1:1"]].concat()).env("PATH", ""),
        3,
        &["tesseract-ocr"],
    );
}

#[cfg(unix)]
#[test]
fn a_checked_run_ends_with_its_findings_its_graph_and_its_junit_file() {
    let run = TempDir::new().unwrap();
    let mut command = slidescout(&["explore", "--json", "--arcade", "fair", "--check", "--out"]);
    command
        .arg(run.path())
        .args((0..4).flat_map(|button| ["--bug".into(), format!("blank:{button}")]));
    let exploring = Running::start(&mut command);
    eventually("it starts the game again twice", || events(run.path(), "restart").len() > 1);
    let result = json(&exploring.end_with("INT"), 1);
    assert_eq!(result["check"]["findings"][0]["kind"], "blank");
    assert_eq!(result["verdict"], "failed");
    let graph =
        json(&slidescout(&["graph", "read", "--json"]).arg(run.path()).output().unwrap(), 0);
    assert!(
        graph["edges"][0]["unlocked"] == true
            && graph["transitions"][0]["to"] == "dev.slidescout.arcade.Menu"
    );
    for (file, words) in [
        ("junit.xml", "<failure"),
        ("report.html", "blank screen"),
        ("graph.dot", "unlocked"),
        ("graph.json", "pictures/"),
    ] {
        assert!(fs::read_to_string(run.path().join(file)).unwrap().contains(words), "{file}");
    }
}

fn choice(message: Value, finish_reason: &str) -> (u16, Value) {
    (200, json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
}

#[test]
fn a_reasoning_model_gets_the_parameters_that_it_takes_and_room_to_think() {
    for thoughts in [Value::Null, json!("<think>Yes, it may be")] {
        let server = ModelServer::with_bodies(0, move |_, Request { body, .. }| {
            let complain = |message| (400, json!({"error": {"message": message}}));
            match body["max_completion_tokens"].as_u64() {
                None => complain("'max_tokens' is not supported. Use 'max_completion_tokens'."),
                _ if !body["temperature"].is_null() => complain("'temperature' cannot be 0."),
                Some(..1000) => choice(json!({"content": thoughts}), "length"),
                _ => choice(json!({"content": [{"type": "text", "text": "Yes."}]}), "stop"),
            }
        });
        let run = run_of_three_taps();
        for _ in 0..2 {
            let result = json(&check(&run, &server).output().unwrap(), 0);
            assert_eq!((&result["model"]["fine"], server.count()), (&json!(3), 3 + 6));
        }
    }
}

#[test]
fn what_a_model_declines_is_unjudged_and_the_rest_is_still_asked() {
    let server = ModelServer::with_bodies(0, |number, _| match number {
        0 => choice(json!({"content": null, "refusal": "I cannot help."}), "stop"),
        1 => choice(json!({"content": "Yes"}), "content_filter"),
        2 => (400, json!({"error": {"code": "content_filter"}})),
        _ => choice(json!({"content": "Yes.", "refusal": null}), "stop"),
    });
    let run = TempDir::new().unwrap();
    write_run(run.path(), &hand(None), &[20, 120, 220, 320].map(|y| [20, y, 120, y + 40]));
    let result = json(&check(&run, &server).output().unwrap(), 0);
    assert_eq!(result["unjudged"][0]["reason"], r#"the model declined: "I cannot help.""#);
    assert_eq!(
        (result["unjudged"].as_array().unwrap().len(), &result["model"]["fine"]),
        (3, &json!(1))
    );
}

#[test]
fn no_request_is_repeated_before_its_time_or_with_no_credit() {
    for (retry_after, code, words, requests) in
        [(3600, "rate_limit_exceeded", "again in 3600 s", 1), (0, "insufficient_quota", "429", 3)]
    {
        let server = ModelServer::with_bodies(retry_after, move |_, _| {
            (429, json!({"error": {"code": code}}))
        });
        let output = check(&run_of_three_taps(), &server).output().unwrap();
        assert_eq!((output.status.code(), server.count()), (Some(3), requests));
        assert!(stderr(&output).contains(words), "{}", stderr(&output));
    }
}

#[test]
fn credentials_in_the_address_are_not_told_though_the_server_repeats_them() {
    let mut server = ModelServer::start(|_, request| (404, format!("no pw42 in {}", request.head)));
    server.url = server.url.replace("//", "//me:pw42@") + "?key=q77";
    let run = run_of_three_taps();
    let output = check(&run, &server).env_remove("SLIDESCOUT_MODEL_KEY").output().unwrap();
    let told = format!("{}{}{}", json(&output, 3), stderr(&output), all_text(&run));
    assert!(
        told.contains("POST /v1")
            && ["pw42", "q77", "bWU6cHc0Mg"].iter().all(|s| !told.contains(s))
    );
}
