//! Listing, explaining and forcing a web game's scenes, in the real Phaser.
#![cfg(target_os = "linux")]

use crate::common::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::{fs, path::Path, process::Command};

/// An npm package, a file in it, and that file's SHA-256.
type Engine = [&'static str; 3];

const PHASER_3: Engine = [
    "phaser@3.90.0",
    "dist/phaser.min.js",
    "e92ddef111ba42e92d316979c732311757093688ea1810591cb7aa2858eba7a7",
];
const PHASER_2: Engine = [
    "phaser-ce@2.20.2",
    "build/phaser.min.js",
    "3ad88721d0b43e9102277bf26f8a3281c3a89037986b33ce37edcd2f9777866d",
];
const VIEWPORT: &str = "<meta name=viewport content='width=device-width'><body style='margin: 0'>";
const QUICK: &str = "indicator.sam = false
    session.glance = false
    explore = {new_screen_ms = 300, reach_after_ms = 2000}";

/// It is downloaded once.
fn engine([package, file, hash]: Engine) -> Vec<u8> {
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{package}.js"));
    if !kept.exists() {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let fetch = format!("tar xf \"$(npm pack --silent {package})\" --strip 1 package/{file}");
        let fetched = Command::new("sh").args(["-c", &fetch]).current_dir(&scratch).status();
        assert!(fetched.unwrap().success(), "npm could not fetch {package}");
        fs::rename(scratch.path().join(file), &kept).unwrap();
    }
    let code = fs::read(&kept).unwrap();
    let found: String = Sha256::digest(&code).iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(found, hash, "{kept:?} is not the pinned file");
    code
}

fn game(body: &str) -> Jobs {
    let folder = Jobs::new("");
    folder.write("game/index.html", [VIEWPORT, body].concat());
    folder.write("quick.toml", QUICK);
    folder
}

fn tower(phaser: Engine) -> Jobs {
    let folder = game("<script src=phaser.min.js></script><script src=tower.js></script>");
    folder.write("game/phaser.min.js", engine(phaser));
    folder.write("game/tower.js", include_str!("../games/tower.js"));
    folder
}

fn run(folder: &Jobs, line: &str, code: i32) -> Value {
    let mut command = slidescout(&["--json"]);
    json(&command.args(line.split(' ')).current_dir(folder.path("")).output().unwrap(), code)
}

fn explore(folder: &Jobs, more: &str, code: i32) -> Value {
    let usual = "explore --config quick.toml --url game --clock stepped --seed 1 --no-escape";
    run(folder, &format!("{usual} {more}"), code)
}

fn assert_explains_the_tower(scenes: &Value, data_key: &str) {
    assert_eq!(scenes["all"], json!(["Gate", "Hall", "Vault", "Attic"]));
    let [vault, attic] = [0, 1].map(|index| &scenes["ways_in"][index]);
    assert_eq!(vault["started_by"].as_array().unwrap().len(), 1);
    assert!(
        vault["started_by"][0]["place"]
            .as_str()
            .unwrap()
            .starts_with("a call in unlock (tower.js:22:")
    );
    assert_eq!(vault["started_by"][0]["ran"], false);
    let reads = json!([{"from": "data", "key": data_key}, {"from": "storage", "key": "owner"}]);
    assert_eq!((&vault["reads"], &vault["unknown"]), (&reads, &json!([])));
    assert_eq!((&attic["name"], &attic["unreferenced"]), (&json!("Attic"), &json!(true)));
}

#[test]
fn without_reach_scenes_are_explained_and_none_is_forced() {
    let folder = tower(PHASER_3);
    let result = explore(&folder, "--duration 6s --checkpoint scene:Hall --out run", 0);
    let scenes = &result["scenes"];
    assert_explains_the_tower(scenes, "gold");
    assert_eq!((&scenes["displayed"], &scenes["forced"]), (&json!(["Gate", "Hall"]), &json!([])));
    assert!(events(&folder.path("run"), "forced").is_empty());
}

#[test]
fn a_forced_scene_is_kept_apart_and_its_error_fails_nothing_unless_asked() {
    let folder = tower(PHASER_3);
    let result = explore(&folder, "--duration 16s --reach --out run", 0);
    assert_explains_the_tower(&result["scenes"], "gold");
    assert_eq!(result["scenes"]["forced"], json!(["Vault", "Attic"]));
    assert_eq!(result["causes"], json!([]));
    assert_eq!(result["forced_causes"][0]["message"], "Error: cannot carry 3 gold");
    assert!(result["coverage"]["functions_forced"].as_u64() > Some(0));
    assert!(folder.read("run/report.html").contains("last forced was <bdi>Vault"));

    assert_eq!(run(&folder, "replay run", 0)["reproduced"], true);
    explore(&folder, "--duration 12s --reach --fail-on forced", 1);
}

#[test]
fn a_job_reaches_the_states_of_phaser_2() {
    let folder = tower(PHASER_2);
    let job = "[[job]]
        name = 'tower'
        url = 'game'
        clock = 'stepped'
        duration = '16s'
        reach = true";
    folder.write("jobs.toml", job);
    json(
        &folder.run(&["--config", folder.path("quick.toml").to_str().unwrap()]).output().unwrap(),
        0,
    );
    let result = &folder.job("tower")["runs"][0];
    assert_eq!(result["forced_causes"][0]["message"], "Error: cannot carry 3 gold");
    let run = folder.path("out").join(result["folder"].as_str().unwrap());
    let scenes =
        json!({"all": events(&run, "scenes")[0]["all"], "ways_in": events(&run, "way_in")});
    assert_explains_the_tower(&scenes, "loot");
    assert_eq!(events(&run, "forced").len(), 2);
}

#[test]
fn a_game_whose_loop_has_died_is_restarted_before_its_scene_counts() {
    let folder = game(
        "<script src=phaser.min.js></script><script>
        new Phaser.Game({type: Phaser.CANVAS, width: 360, height: 640, scene: [
            {key: 'Trap', create() {
                this.add.text(9, 9, 'Trap', {fontSize: 99});
                this.input.on('pointerup', () => this.time.delayedCall(0, () => null.x));
            }},
            {key: 'Shop', update() { sdk.open() }},
        ]})</script><script src=https://shop.test/sdk.js></script>",
    );
    folder.write("game/phaser.min.js", engine(PHASER_3));
    let result = explore(&folder, "--duration 16s --reach --out run", 1);
    assert_eq!(events(&folder.path("run"), "not_entered")[0]["reason"], "it did not show");
    assert_eq!(result["scenes"]["forced"], json!(["Shop"]));
    // The shop's script was refused, which is not the game's fault.
    assert!(result["forced_causes"].is_null());
    assert!(events(&folder.path("run"), "end")[0]["failure"].is_null());
}

#[test]
fn an_unknown_engine_is_explored_and_a_users_adapter_opens_it() {
    let folder = game(concat!("<h1></h1><script>", include_str!("../games/rooms.js"), "</script>"));
    let unknown = explore(&folder, "--duration 3s --reach --out run", 0);
    assert_eq!(unknown["scenes"]["all"], json!([]));
    let troubles = events(&folder.path("run"), "trouble");
    assert!(troubles[0]["message"].as_str().unwrap().contains("give an adapter"));

    let adapter = "adapter({
        name: 'Rooms', calls: ['house.open'],
        scenes: () => self.house?.rooms, showing: () => [house.room], enter: room => house.open(room),
    })";
    folder.write("adapter.js", adapter);
    let scenes = &explore(&folder, "--duration 20s --reach --adapter adapter.js", 0)["scenes"];
    assert_eq!(scenes["forced"], json!(["shop", "level2", "bonus", "cellar"]));
    let starter = |index: usize| &scenes["ways_in"][index]["started_by"][0];
    let place = |index| starter(index)["place"].as_str().unwrap();
    assert!(place(0).contains(" buy ") && starter(0)["ran"] == false);
    assert!(place(1).contains(" win ") && place(1).ends_with("with a computed name"));
    let [bonus, cellar] = [2, 3].map(|index| &scenes["ways_in"][index]);
    assert!(bonus["unknown"][0].as_str().unwrap().contains("it is named in prizes"));
    assert_eq!([&bonus["unreferenced"], &cellar["unreferenced"]], [false, true]);

    folder.write("adapter.js", "\nnull.x");
    explore(&folder, "--duration 1s --adapter adapter.js --out broken", 0);
    let troubles = events(&folder.path("broken"), "trouble");
    assert!(troubles[0]["message"].as_str().unwrap().contains("adapter failed at its line 2"));
}

#[test]
fn construct_is_found_when_minified_and_in_a_worker() {
    for start in ["<script src=layouts.js></script>", "<script>new Worker('layouts.js')</script>"] {
        let folder = game(&format!("<h1>Layouts</h1><script>onclick = () => {{}}</script>{start}"));
        folder.write("game/layouts.js", include_str!("../games/layouts.js"));
        let scenes = &explore(&folder, "--duration 7s --reach", 0)["scenes"];
        assert_eq!(scenes["displayed"], json!(["Menu", "Shop"]), "{start}");
        assert_eq!(scenes["forced"], json!(["Shop"]));
    }
}
