//! Checks that need `adb` and `ffmpeg` on PATH: `cargo test --release --test external_tools`.

mod common;

use common::*;
use std::process::Command;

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
