//! `slidescout fit`, on games whose hand shows the move backwards.

use crate::common::*;
use serde_json::json;
use std::fs;
use tempfile::{TempDir, tempdir};

fn backwards_games() -> TempDir {
    let (set, around) =
        (tempdir().unwrap(), |[x, y]: [f64; 2]| [x - 30., y - 30., x + 30., y + 30.]);
    for game in 0..10 {
        let one = case(|t_ms| hint_at(t_ms + 170 * game));
        edit_case(one.path(), |case| {
            case["game"] = json!(game.to_string());
            case["answers"] = json!([{"start": around(TO), "end": around(FROM)}]);
        });
        fs::rename(one.keep(), set.path().join(game.to_string())).unwrap();
    }
    set
}

#[test]
fn weights_learn_what_a_users_games_want_and_keep_the_other_settings() {
    let (set, scratch) = (backwards_games(), tempdir().unwrap());
    let [mine, out] = ["mine.toml", "fitted.toml"].map(|name| scratch.path().join(name));
    fs::write(&mine, "gesture.candidates = 3").unwrap();
    let fit = |jobs: &str| {
        let mut command = slidescout(&["fit", "--json", "--jobs", jobs]);
        command.arg(set.path()).arg("--config").arg(&mine).arg("--out").arg(&out);
        (crate::common::json(&command.output().unwrap(), 0), fs::read_to_string(&out).unwrap())
    };
    let (result, written) = fit("2");
    let scored = &result["cross_validated"][0];
    assert_eq!((&scored["ablations"][0]["R@1"], &scored["R@1"]), (&json!(0.0), &json!(1.0)));
    assert_eq!(fit("1").1, written);

    let found = infer(case(hint_at).path(), &["--config", out.to_str().unwrap()]);
    assert!(is_near(points(&found["gestures"][0])[0], TO, 30.0), "{found}");
    assert_eq!(found["gestures"].as_array().unwrap().len(), 3);
}

#[test]
fn nothing_is_written_over_a_users_config_or_from_cases_that_cannot_be_used() {
    let (one, scratch) = (case(hint_at), tempdir().unwrap());
    let out = scratch.path().join("out.toml");
    let refused = |words: &[&str]| {
        assert_refused(slidescout(&["fit", "--out"]).arg(&out).arg(one.path()), 2, words);
    };
    edit_case(one.path(), |case| case["answers"] = json!(null));
    refused(&["has an answer", "slidescout label"]);
    edit_case(one.path(), |case| case["answers"] = json!([{"start": [0, 0, 9, 9]}]));
    refused(&["`end` or `direction`", "nothing was fitted"]);
    assert!(!out.exists());

    fs::write(&out, "# mine").unwrap();
    refused(&["would be lost", "another name"]);
    assert_eq!(fs::read_to_string(&out).unwrap(), "# mine");
}
