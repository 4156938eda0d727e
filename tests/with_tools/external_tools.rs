//! Checks that need `adb`, `aapt`, `ffmpeg` and `tesseract`: `cargo test --release --test external_tools`.

use crate::common::{model::*, *};
use std::{io::Read, process::Command};

#[test]
fn the_adb_command_lists_captures_and_swipes_the_built_in_phone() {
    let phone = Phone::start(&["orchard"]);
    let adb = |arguments: &str| {
        let mut command = Command::new("adb");
        command.env_remove("ADB_SERVER_SOCKET").env_remove("ANDROID_SERIAL");
        command.args(["-P", &phone.port.to_string()]).args(arguments.split(' '));
        command.stdin(std::process::Stdio::null()).output().expect("adb is installed")
    };
    assert!(String::from_utf8_lossy(&adb("devices").stdout).contains("arcade-1\tdevice"));
    for capture in ["exec-out screencap -p", "-s arcade-1 shell screencap -p"] {
        let screenshot = image::load_from_memory(&adb(capture).stdout).unwrap();
        assert_eq!((screenshot.width(), screenshot.height()), (540, 960));
    }
    assert!(adb("shell input swipe 130 760 390 380 200").status.success());
    assert_eq!(phone.status()["pages_reached"], 2);
    assert_eq!(adb("shell no-such-tool").status.code(), Some(127));
    assert!(stderr(&adb("-s other shell true")).contains("'other' not found"));
}

#[test]
fn a_video_is_read_and_a_broken_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    (0..50).for_each(|n| hint_at(n * 100).save(folder.path().join(format!("{n}.png"))).unwrap());
    let mut encode = Command::new("ffmpeg");
    encode.args("-v error -nostdin -r 10 -i %d.png -pix_fmt yuv420p clip.mp4".split(' '));
    assert!(encode.current_dir(folder.path()).status().expect("ffmpeg is installed").success());
    let video = folder.path().join("-a: 100% clip.mp4");
    std::fs::rename(folder.path().join("clip.mp4"), &video).unwrap();
    let best = points(&infer(&video, &[])["gestures"][0]);
    // The end is drawn towards the next square of the ground, which is half a square away.
    assert!(is_near(best[0], FROM, 14.0) && is_near(best[best.len() - 1], TO, 30.0), "{best:?}");

    std::fs::write(&video, "no video").unwrap();
    assert_refused(slidescout(&["infer"]).arg(&video), 2, &["100% clip.mp4", "no frames"]);
}

/// Debian's android-framework-res.
pub const FRAMEWORK: &str = "/usr/share/android-framework-res/framework-res.apk";

fn unreached(apk: &std::path::Path, logs: &[&std::path::Path]) -> serde_json::Value {
    json(
        &slidescout(&["graph", "unreached", "--json", "--apk"])
            .arg(apk)
            .args(logs)
            .output()
            .unwrap(),
        0,
    )
}

#[test]
fn a_real_apk_has_the_activities_that_aapt_lists() {
    let tree = std::process::Command::new("aapt")
        .args(["dump", "xmltree", FRAMEWORK, "AndroidManifest.xml"])
        .output()
        .unwrap();
    let tree = String::from_utf8(tree.stdout).unwrap();
    let name = |element: &str| {
        Some(element.split_once("A: android:name(")?.1.split('"').nth(1)?.to_string())
    };
    let listed: std::collections::BTreeSet<_> =
        tree.split("E: activity (").skip(1).filter_map(name).collect();
    assert!(listed.len() > 10);
    assert_eq!(unreached(FRAMEWORK.as_ref(), &[])["unreached"], serde_json::json!(listed));
}

#[test]
fn short_names_and_aliases_count_for_their_activities() {
    let files = Jobs::new("");
    files.write("AndroidManifest.xml", r#"<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="my.app"><application>
        <activity android:name=".Home"/> <activity android:name="Shop"/> <activity android:name="lib.Help"/> <service android:name=".Sync"/>
        <activity-alias android:name=".Icon" android:targetActivity=".Home"/></application></manifest>"#);
    files.write("log", "// Allowing start of Intent { cmp=my.app/.Icon }\n// Allowing start of Intent { cmp=my.app/lib.Help }\n");
    let pack = ["package", "-M", "AndroidManifest.xml", "-I", FRAMEWORK, "-F", "app.apk"];
    assert!(
        std::process::Command::new("aapt")
            .args(pack)
            .current_dir(files.path(""))
            .status()
            .unwrap()
            .success()
    );
    let found = unreached(&files.path("app.apk"), &[&files.path("log")]);
    assert_eq!(
        (&found["unreached"], &found["coverage"]),
        (&serde_json::json!(["my.app.Shop"]), &(2.0 / 3.0).into())
    );
}

#[test]
fn the_model_is_told_each_widgets_text_or_its_icons_label() {
    let files = Jobs::new("");
    let draw = "color=0x303060:288x512,drawbox=60:200:170:50:0xe03030:fill,drawtext=text=Settings:fontsize=26:fontcolor=white:x=90:y=213,\
                drawbox=122:320:44:44:0x30a040:fill,drawtext=text=?:fontsize=34:fontcolor=white:x=135:y=329";
    for (filter, file) in [
        (draw, "screen.png"),
        ("color=white:96x96,drawtext=text=?:fontsize=80:x=26:y=16", "icons/shows the help.png"),
    ] {
        files.write(file, "");
        let mut ffmpeg = std::process::Command::new("ffmpeg");
        assert!(
            ffmpeg
                .args(["-v", "error", "-y", "-f", "lavfi", "-i", filter, "-frames:v", "1"])
                .arg(files.path(file))
                .status()
                .unwrap()
                .success()
        );
    }
    write_run(
        files.0.path(),
        &image::open(files.path("screen.png")).unwrap().into_rgb8(),
        &[[60, 200, 230, 250]],
    );
    let server = ModelServer::start(|_, _| (200, "Yes.".into()));
    let mut check = slidescout(&[
        "check",
        "--json",
        ".",
        "--model",
        "m",
        "--icons",
        "icons",
        "--model-url",
        &server.url,
    ]);
    json(&check.current_dir(files.path("")).output().unwrap(), 0);
    let question = &server.requests.lock().unwrap()[0].question;
    assert!(question.contains("1: \"Settings\"\n2: an icon: shows the help"), "{question}");
}

/// Every second menu icon is in the library, at twice the size that the screen shows.
#[test]
fn androids_own_icons_are_known_on_a_coloured_screen_and_strangers_seldom_mistaken() {
    let mut apk = zip::ZipArchive::new(std::fs::File::open(FRAMEWORK).unwrap()).unwrap();
    let mut icon = |density: &str, name: &str| {
        let path = format!("res/drawable-{density}-v4/ic_menu_{name}.png");
        let mut bytes = Vec::new();
        apk.by_name(&path).unwrap().read_to_end(&mut bytes).unwrap();
        bytes
    };
    let names: Vec<_> =
        "add agenda attachment back block call camera compass compose copy crop cut \
        delete directions edit emoticons forward gallery goto help home info_details invite login \
        manage mapmode more mylocation myplaces paste play_clip preferences recent_history revert \
        rotate save search send share star stop today upload view zoom slideshow"
            .split(' ')
            .collect();
    let (files, mut boxes) = (Jobs::new(""), Vec::new());
    let mut screen = image::RgbaImage::from_pixel(288, 512, [20, 40, 110, 255].into());
    for (name, n) in names.iter().zip(0u32..) {
        if n % 2 == 0 {
            files.write(&format!("icons/{name}.png"), icon("xxhdpi", name));
        }
        let (x, y) = (6 + n % 5 * 56, 2 + n / 5 * 50);
        let shown = image::load_from_memory(&icon("hdpi", name)).unwrap().into_rgba8();
        image::imageops::overlay(&mut screen, &shown, x.into(), y.into());
        boxes.push([x + 2, y + 2, x + 46, y + 46]);
    }
    write_run(files.0.path(), &image::DynamicImage::from(screen).into_rgb8(), &boxes);
    let server = ModelServer::start(|_, _| (200, "Yes.".into()));
    let mut check = slidescout(&["check", "--json", ".", "--ocr", "none", "--icons", "icons"]);
    check.args(["--model", "m", "--model-url", &server.url]).current_dir(files.path(""));
    json(&check.output().unwrap(), 0);

    let requests = server.requests.lock().unwrap();
    let predictions = requests.iter().filter(|request| request.pictures == 1);
    let labels: Vec<_> = predictions
        .map(|request| request.question.lines().find_map(|line| line.strip_prefix("1: an icon: ")))
        .collect();
    assert_eq!(labels.len(), names.len());
    let labelled = || labels.iter().zip(&names).filter_map(|(label, name)| Some(((*label)?, name)));
    let right = labelled().filter(|(label, name)| *label == name.replace('_', " ")).count();
    let wrong = labelled().count() - right;
    println!("{right} of {} known icons found, and {wrong} wrong labels", names.len() / 2);
    assert!(right >= 20 && wrong <= 3);
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_terminal_gets_a_status_line_and_it_ends_with_the_verdict_and_the_page() {
    let folder = tempfile::tempdir().unwrap();
    let line = "explore --arcade gems --duration 1s --out";
    let mut terminal = Command::new("script");
    terminal.args(["-qec", &format!("\"$BINARY\" {line} a"), "/dev/null"]).current_dir(&folder);
    let shown = terminal.envs([("BINARY", BINARY), ("TERM", "xterm")]).output().unwrap().stdout;
    let shown = String::from_utf8(shown).unwrap();
    assert!(shown.contains("escaped 0 of 0  errors 0  looking for a hint"), "{shown}");
    let last: Vec<_> = shown.lines().rev().take(2).collect();
    assert!(last[1].starts_with("verdict: inconclusive") && last[0].ends_with("a/report.html"));
    let piped = slidescout(&[]).args(line.split(' ')).arg("b").current_dir(&folder).output();
    assert!(!stderr(&piped.unwrap()).contains("escaped 0 of"));
}
