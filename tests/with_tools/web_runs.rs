//! The stepped clock, coverage, evidence, replays and hosting, in Chromium.
#![cfg(target_os = "linux")]

use crate::common::*;
use serde_json::{Value, json};
use std::{fs, io::Write};

/// A folder for games and their runs.
fn folder() -> Jobs {
    Jobs::new("")
}

fn run(folder: &Jobs, line: &str, code: i32) -> Value {
    let mut command = slidescout(&["--json"]);
    json(&command.args(line.split(' ')).current_dir(folder.path("")).output().unwrap(), code)
}

fn messages(result: &Value) -> Vec<&str> {
    let causes = result["causes"].as_array().unwrap();
    causes.iter().map(|cause| cause["message"].as_str().unwrap()).collect()
}

#[test]
fn every_clock_of_a_game_is_stepped_and_one_that_is_not_is_named() {
    let folder = folder();
    folder.write("game/index.html", include_str!("../games/clocks.html"));
    let read = |seed_and_url: &str| {
        let line = format!("explore --dry-run --clock stepped --duration 4s --seed {seed_and_url}");
        let result = run(&folder, &line, 1);
        let mut read: Value = serde_json::from_str(messages(&result)[0]).unwrap();
        (read["random"].take(), read, result["unstepped"].clone())
    };
    let (first, again, other) =
        (read("1 --url game"), read("1 --url game"), read("2 --url game/index.html?worker"));
    let right = json!({"frames": 119, "fetch": 300, "script": 700, "sound": 1000, "animation": 1500,
        "date": 2000, "random": null});
    assert_eq!((&first.1, &first.2), (&right, &Value::Null));
    assert!(first == again && first.0 != other.0);
    assert_eq!(other.2, json!(["a worker"]));
}

#[test]
fn a_stale_picture_is_owned_up_to() {
    let folder = folder();
    folder.write(
        "index.html",
        "<canvas id=board></canvas><script>let frames = 0; requestAnimationFrame(function draw() {
            board.getContext('2d').fillRect(0, 0, 300, 150);
            if (++frames < 40) requestAnimationFrame(draw);
        })</script>",
    );
    let result = run(&folder, "watch --url . --clock stepped --duration 2s --max-fps 1", 0);
    assert!(result["unstepped"][0].as_str().unwrap().contains("stale"));
}

#[test]
fn an_error_behind_a_tutorial_has_its_evidence_and_replays() {
    let folder = folder();
    let scripts =
        "<script src=vault.js></script><script src=phaser.min.js></script><img src=absent.png>";
    folder.write("a/game/index.html", [include_str!("../games/lesson.html"), scripts].concat());
    folder.write("a/game/vault.js", include_str!("../games/vault.js"));
    folder.write("a/game/phaser.min.js", "function unused() {}");
    // Each line comes from the line 100 further down.
    let mappings = format!("AAoGA{}", ";AACA".repeat(30));
    let map =
        json!({"version": 3, "sources": ["../src/vault.ts"], "names": [], "mappings": mappings});
    folder.write("a/game/vault.js.map", map.to_string());
    folder.write(
        "quick.toml",
        "indicator.sam = false\nsession.play = false\nexplore.new_screen_ms = 500",
    );

    let line =
        "explore --config quick.toml --url a/game --clock stepped --duration 18s --out a/run";
    let found = run(&folder, line, 1);
    assert_eq!(
        found["causes"][0]["stack"],
        "at openVault (src/vault.ts:106:1)\nat button.onclick (src/vault.ts:118:1)"
    );
    assert_eq!(found["failed_requests"], json!([{"url": "absent.png", "reason": "HTTP 404"}]));
    let error = &events(&folder.path("a/run"), "js_error")[0];
    assert_eq!(error["console"][1], "warning: opening room 2");
    assert_eq!(error["after_escape"], true);
    let coverage = json!({"functions": 15, "functions_run": 13, "engine_functions": 1, "engine_functions_run": 0});
    assert_eq!(found["coverage"], coverage);
    let lcov = folder.read("a/run/coverage.lcov");
    for part in ["SF:src/vault.ts\n", "FNDA:0,neverCalled\n", "DA:106,1\n", "DA:109,0\n"] {
        assert!(lcov.contains(part) && !lcov.contains("phaser"), "no {part} in {lcov}");
    }

    assert_eq!(run(&folder, "replay a/run", 1)["reproduced"], true);
}

#[test]
fn a_shrunk_run_replays_by_itself_until_the_game_is_mended() {
    let (folder, page) = (folder(), "<h1>Pond</h1><script>ontouchmove = () => null.x</script>");
    folder.write("a/game/index.html", page);
    folder.write("quick.toml", "explore.new_screen_ms = 0\nexplore.step_ms = 0");
    let line = "explore --config quick.toml --no-escape --url a/game --clock stepped --duration 2s --out a/run";
    run(&folder, line, 1);
    let shrunk = run(&folder, "replay a/run --shrink --out a/bug", 1);
    assert_eq!((&shrunk["reproduced"], &shrunk["steps"]), (&json!(true), &json!(1)));
    assert!(shrunk["steps_in_run"].as_u64() > Some(4));
    fs::remove_dir_all(folder.path("a/run")).unwrap();
    fs::rename(folder.path("a"), folder.path("moved")).unwrap();
    assert_eq!(run(&folder, "replay moved/bug --clock real --times 2", 1)["times_reproduced"], 2);
    folder.write("moved/game/index.html", page.replace(".x", "?.x"));
    assert_eq!(run(&folder, "replay moved/bug", 0)["reproduced"], false);
}

#[test]
fn a_lost_context_is_an_error_only_on_a_canvas_that_is_shown() {
    let folder = folder();
    for (canvas, code) in [("document.createElement('canvas')", 0), ("shown", 1)] {
        let lose = "getContext('webgl').getExtension('WEBGL_lose_context').loseContext()";
        folder.write(
            "index.html",
            format!("<canvas id=shown></canvas><script>{canvas}.{lose}</script>"),
        );
        let result = run(&folder, "watch --url . --clock stepped --duration 1s", code);
        assert_eq!(result["causes"][0]["kind"] == "webgl", code == 1);
    }
}

#[test]
fn a_zipped_build_gets_its_headers_and_its_container_in_a_batch() {
    let jobs = Jobs::new("[[job]]\nurl = '*.zip'\nclock = 'stepped'\nduration = '1s'");
    let page = "<h1>池</h1><script src=mraid.js></script><script src=Build/a.js.gz></script>
        <script src=https://ads.test/exitapi.js></script><script type=module>
        await new Promise(seen => mraid.addEventListener('viewableChange', seen));
        await WebAssembly.instantiateStreaming(fetch('Build/a.wasm'));
        FbPlayableAd.onCTAClick();
        throw [unpacked, crossOriginIsolated, document.characterSet, typeof ExitApi, typeof dapi].join()
        </script>";
    let gzip = |bytes: &[u8]| {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        packed.write_all(bytes).and_then(|()| packed.finish()).unwrap()
    };
    let mut zip = zip::ZipWriter::new(fs::File::create(jobs.path("pond.zip")).unwrap());
    for (name, bytes) in [
        ("web/index.html", page.into()),
        ("web/Build/a.js.gz", gzip(b"var unpacked = 'yes'")),
        ("web/Build/a.wasm.gz", gzip(b"\0asm\x01\0\0\0")),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap();
    json(&jobs.run(&[]).output().unwrap(), 1);
    assert_eq!(messages(&jobs.results()), ["yes,true,UTF-8,object,undefined"]);
    let folder = jobs.job("pond.zip")["runs"][0]["folder"].clone();
    let replayed = run(&jobs, &format!("replay out/{}", folder.as_str().unwrap()), 1);
    assert_eq!((&replayed["reproduced"], &replayed["steps"]), (&json!(true), &json!(0)));
}

#[test]
fn a_packed_ad_gets_the_container_that_it_misses() {
    let folder = folder();
    let page =
        "<h1>Ad</h1><script>eval('FbPlayable' + 'Ad').onCTAClick(); self.began = true</script>
        <script>began; setTimeout(() => { throw eval('mr' + 'aid').getVersion() }, 100)</script>";
    folder.write("index.html", page);
    assert_eq!(messages(&run(&folder, "watch --url . --clock stepped --duration 3s", 1)), ["3.0"]);
}
