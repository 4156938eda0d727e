//! `graph unreached`, on APKs that `aapt` packs from `tests/apk`.

use crate::{common::*, external_tools::FRAMEWORK};
use serde_json::{Value, json};
use std::process::Command;

const MANIFEST: &str = include_str!("../apk/AndroidManifest.xml");
const FIRST: &[u8] = include_bytes!("../inputs/dex/classes.dex");
const SECOND: &[u8] = include_bytes!("../inputs/dex/classes2.dex");

fn packed(manifest: &str, code: &[&[u8]]) -> Jobs {
    let files = Jobs::new("");
    files.write("AndroidManifest.xml", manifest);
    files.write("res/values/all.xml", r#"<resources><bool name="on">true</bool></resources>"#);
    files.write("res/xml/menu.xml", r#"<intent class="dev.slidescout.arcade.Vault" to=".Door"/>"#);
    files.write("code/other.dex", FIRST);
    for (name, bytes) in ["code/classes.dex", "code/classes2.dex"].iter().zip(code) {
        files.write(name, bytes);
    }
    let mut aapt = Command::new("aapt");
    aapt.args(["package", "-M", "AndroidManifest.xml", "-S", "res", "-I", FRAMEWORK]);
    aapt.args(["-F", "app.apk", "code"]).current_dir(files.path(""));
    assert!(aapt.status().expect("aapt is installed").success());
    files
}

fn unreached(files: &Jobs, more: &[&str]) -> Command {
    let mut command = slidescout(&["graph", "unreached", "--apk", "app.apk"]);
    command.args(more).current_dir(files.path(""));
    command
}

fn way_in(files: &Jobs, logs: &[&str], name: &str) -> Value {
    let found = json(&unreached(files, logs).arg("--json").output().unwrap(), 0);
    let mut ways = found["ways_in"].as_array().unwrap().iter();
    ways.find(|way| way["name"] == format!("dev.slidescout.arcade.{name}")).unwrap().clone()
}

#[test]
fn each_activity_is_explained() {
    let output = unreached(&packed(MANIFEST, &[FIRST, SECOND]), &[]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap().replace("dev.slidescout.arcade.", "");
    assert_eq!(text, include_str!("../apk/explained.txt"));
}

#[test]
fn a_starter_may_have_run_once_its_activity_was_displayed() {
    let files = packed(MANIFEST, &[FIRST, SECOND]);
    files.write("log", "// Allowing start of Intent { cmp=dev.slidescout.arcade/.Level }\n");
    let ran = |logs| way_in(&files, logs, "Vault")["started_by"][1]["ran"].clone();
    assert_eq!((ran(&[]), ran(&["log"])), (false.into(), Value::Null));
}

#[test]
fn a_televisions_launcher_may_have_run() {
    let tv = r#"<category android:name="android.intent.category.LEANBACK_LAUNCHER"/>"#;
    let manifest = MANIFEST.replace(r#"<category android:name="arcade.EXTRA_LEVEL"/>"#, tv);
    let files = packed(&manifest, &[FIRST, SECOND]);
    assert_eq!(way_in(&files, &[], "Mine")["started_by"][0]["place"], "the launcher");
    assert!(!way_in(&files, &[], "Staff")["started_by"].to_string().contains("false"));
}

#[test]
fn a_file_that_is_no_whole_apk_is_refused() {
    let files = packed(MANIFEST, &[FIRST, SECOND]);
    let whole = std::fs::read(files.path("app.apk")).unwrap();
    let mut renamed = whole.clone();
    for (at, _) in whole.windows(15).enumerate().filter(|(_, part)| *part == b"AndroidManifest") {
        renamed[at] = b'B';
    }
    for broken in [&[][..], &whole[..whole.len() / 2], &renamed, MANIFEST.as_bytes()] {
        files.write("app.apk", broken);
        assert_refused(&mut unreached(&files, &[]), 2, &["app.apk", "Give an APK"]);
    }
}

#[test]
fn where_code_is_missing_nothing_is_called_unreferenced() {
    let split =
        MANIFEST.replace("</application>", r#"<activity android:name=".Far"/></application>"#);
    // A well-formed file with no classes, which packs to a thousandth of its size.
    let mut huge = vec![0; 4 << 20];
    huge[..8].copy_from_slice(&FIRST[..8]);
    huge[0x20..0x24].copy_from_slice(&(4u32 << 20).to_le_bytes());
    for (manifest, code, doubt) in [
        (MANIFEST, &[][..], "its code, which is packed"),
        (MANIFEST, &[FIRST, &SECOND[..300]], "classes2.dex, which is malformed"),
        (MANIFEST, &[FIRST, &huge], "classes2.dex, which is malformed or too large"),
        (&split, &[FIRST, SECOND], "code outside this APK"),
    ] {
        let way = way_in(&packed(manifest, code), &[], "Gone");
        assert!(
            way["unreferenced"] == false && way["unknown"].to_string().contains(doubt),
            "{way}"
        );
    }
}

#[test]
fn the_applications_permission_counts_and_a_resource_is_unknown() {
    let manifest =
        MANIFEST.replace("<application>", r#"<application android:permission="a.ALL">"#).replace(
            r#"".Vault""#,
            r#"".Vault" android:permission="a.OWN" android:exported="@bool/on""#,
        );
    let files = packed(&manifest, &[FIRST, SECOND]);
    let [level, vault] = ["Level", "Vault"].map(|name| way_in(&files, &[], name));
    assert_eq!(
        json!([level["permission"], vault["permission"], vault["exported"]]),
        json!(["a.ALL", "a.OWN", null])
    );
    assert!(vault["unknown"].to_string().contains("whether it is exported"));
}

#[test]
fn a_manifest_whose_strings_could_fill_the_memory_is_refused() {
    let note = |text: &str| format!(r#"<meta-data android:name="a" android:value="{text}"/>"#);
    let notes = note(&"x".repeat(30_000)) + &note("x").repeat(8000) + "</application>";
    let files = packed(&MANIFEST.replace("</application>", &notes), &[]);
    assert_refused(&mut unreached(&files, &[]), 2, &["its strings are too long"]);
}
