//! `slidescout watch` and `demo`, against the built-in phone and small fake servers.
#![cfg(unix)]

use crate::common::*;
use serde_json::{Value, json};
use std::{
    fs,
    io::{Read, Write},
    net::TcpListener,
    process::Command,
};
use sysinfo::{Pid, ProcessStatus, ProcessesToUpdate, System};
use tempfile::{TempDir, tempdir};

fn status_of(pid: u32) -> Option<ProcessStatus> {
    let (mut system, pid) = (System::new().unwrap(), Pid::from_u32(pid));
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
    system
        .process(pid)
        .map(|process| process.status())
        .filter(|status| *status != ProcessStatus::Zombie)
}

fn is_stopped(pid: u32) -> bool {
    status_of(pid) == Some(ProcessStatus::Stop)
}

/// A fuzzer with a child, whose PID it writes to the file named after this script.
const FAMILY: &str = r#"sleep 200 >/dev/null 2>&1 & echo $! > "$0.new"; mv "$0.new" "$0"; wait"#;

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        let scratch = Self(tempdir().unwrap());
        fs::write(
            scratch.path("quick.toml"),
            "[monitor]\nattempts = 2\n[device]\nlease_ms = 2000\nlost_after_ms = 500",
        )
        .unwrap();
        scratch
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn watch(&self, phone: &Phone, arguments: &[&str]) -> Running {
        Running::start(
            phone
                .watch(&["--config", &self.path("quick.toml"), "--out", &self.path("run")])
                .args(arguments),
        )
    }

    fn child(&self) -> u32 {
        eventually("the fuzzer starts", || fs::exists(self.path("child")).unwrap());
        fs::read_to_string(self.path("child")).unwrap().trim().parse().unwrap()
    }

    fn wait_for(&self, event: &str) {
        let has_event = |log: String| log.contains(&format!(r#""event":"{event}""#));
        eventually(event, || {
            fs::read_to_string(self.path("run/events.jsonl")).is_ok_and(has_event)
        });
    }
}

#[test]
fn the_demo_frees_a_stuck_fuzzer() {
    let scratch = Scratch::new();
    let result = crate::common::json(
        &slidescout(&["demo", "--json", "--out", &scratch.path("run")]).output().unwrap(),
        0,
    );
    assert_eq!(
        (&result["pages_with_sidecar"], &result["pages_without_sidecar"]),
        (&json!(8), &json!(1))
    );
    assert_eq!((&result["escaped"], &result["models"]), (&json!(2), &json!(["yolo"])));
    image::open(scratch.path("run/hint.png")).unwrap();

    let log = fs::read_to_string(scratch.path("run/events.jsonl")).unwrap();
    let events: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let start = json!({"t_ms": 0, "event": "start", "version": 1, "target": "arcade-1",
        "setup": {"config": "version = 1\n"}});
    assert_eq!(events[0], start);
    assert!(events.iter().map(|event| event["t_ms"].as_u64().unwrap()).is_sorted());
    for (event, count) in [
        ("state", "states"),
        ("tarpit", "tarpits"),
        ("gesture", "gestures"),
        ("escaped", "escaped"),
    ] {
        assert_eq!(result[count], events.iter().filter(|line| line["event"] == event).count());
    }

    let cases = fs::read_dir(scratch.path("run/cases")).unwrap();
    assert_eq!(result["tarpits"], cases.count());
    let again = infer(scratch.path("run/cases/tarpit-001").as_ref(), &[]);
    let tried = events.iter().find(|line| line["event"] == "gesture").unwrap();
    let scaled = points(&again["gestures"][0])[0].map(|value| value * 540.0 / 288.0);
    assert!(is_near(scaled, points(&tried["gesture"])[0], 20.0), "{again} {tried}");
}

#[test]
fn a_monkey_on_the_phone_is_paused_for_the_tutorial_and_then_plays_on() {
    let (phone, scratch) = (Phone::start(&["gems", "--monkey"]), Scratch::new());
    let watch = scratch.watch(&phone, &[]);
    eventually("the Monkey stops", || phone.status()["monkey_stopped"] == true);
    eventually("the Monkey plays a level", || phone.status()["pages_reached"].as_u64() > Some(3));
    assert_eq!(crate::common::json(&watch.end_with("INT"), 0)["escaped"], 2);
    assert_eq!(phone.status()["monkey_stopped"], false);
}

#[test]
fn ctrl_c_during_a_stroke_lifts_the_finger_and_resumes_both_fuzzers() {
    let (phone, scratch) = (Phone::start(&["--monkey"]), Scratch::new());
    let fuzzer = Running::start(Command::new("sh").args(["-c", FAMILY, &scratch.path("child")]));
    let child = scratch.child();
    let watch = scratch.watch(&phone, &["--pid", &fuzzer.id().to_string(), "--pause", "both"]);
    eventually("our finger is down", || phone.status()["finger_down"] == true && is_stopped(child));
    crate::common::json(&watch.end_with("INT"), 0);
    assert_eq!(
        (&phone.status()["finger_down"], &phone.status()["monkey_stopped"]),
        (&json!(false), &json!(false))
    );
    assert!([fuzzer.id(), child].iter().all(|&pid| status_of(pid).is_some() && !is_stopped(pid)));
    send("KILL", child);
}

#[test]
fn ctrl_c_ends_a_fuzzer_that_we_started_even_while_it_is_paused() {
    let (phone, scratch) = (Phone::start(&[]), Scratch::new());
    let watch = scratch.watch(&phone, &["--", "sh", "-c", FAMILY, &scratch.path("child")]);
    let child = scratch.child();
    eventually("the fuzzer's child stops", || is_stopped(child));
    crate::common::json(&watch.end_with("INT"), 0);
    assert_eq!(status_of(child), None);
}

#[test]
fn both_leases_run_out_after_we_are_killed() {
    let (phone, scratch) = (Phone::start(&["--monkey"]), Scratch::new());
    let watch = scratch
        .watch(&phone, &["--pause", "both", "--", "sh", "-c", FAMILY, &scratch.path("child")]);
    let child = scratch.child();
    eventually("both stop", || is_stopped(child) && phone.status()["monkey_stopped"] == true);
    watch.end_with("KILL");
    eventually("both resume", || !is_stopped(child) && phone.status()["monkey_stopped"] == false);
    send("KILL", child);
}

#[test]
fn after_a_kill_at_any_moment_the_fuzzers_run_and_the_folder_opens() {
    std::thread::scope(|scope| {
        for event in ["start", "tarpit", "gesture", "case", "escaped"] {
            scope.spawn(move || {
                let (phone, scratch) = (Phone::start(&["--monkey"]), Scratch::new());
                let fuzzer = Running::start(Command::new("sleep").arg("200"));
                let watch =
                    scratch.watch(&phone, &["--pause", "both", "--pid", &fuzzer.id().to_string()]);
                scratch.wait_for(event);
                watch.end_with("KILL");
                eventually("all is let go", || {
                    let status = phone.status();
                    !is_stopped(fuzzer.id())
                        && status["monkey_stopped"] == false
                        && status["finger_down"] == false
                });
                crate::common::json(
                    &slidescout(&["report", "--json", &scratch.path("run")]).output().unwrap(),
                    0,
                );
            });
        }
    });
}

#[test]
fn a_second_sidecar_on_one_phone_is_refused_until_the_first_is_gone() {
    let (phone, scratch) = (Phone::start(&[]), Scratch::new());
    let first = scratch.watch(&phone, &[]);
    scratch.wait_for("start");
    let by_name = format!("tcp:localhost:{}", phone.port);
    assert_refused(
        phone.command("explore", &[]).env("ADB_SERVER_SOCKET", by_name),
        3,
        &["already using arcade-1"],
    );
    crate::common::json(&Phone::start(&[]).watch(&["--duration", "1s"]).output().unwrap(), 0);
    first.end_with("KILL");
    crate::common::json(&phone.watch(&["--duration", "1s"]).output().unwrap(), 0);
}

#[test]
fn a_package_name_is_only_text_to_the_phones_shell() {
    let phone = Phone::start(&[]);
    let name = "x; input tap 1 1; $(input tap 2 2)";
    crate::common::json(
        &phone.command("explore", &["--package", name, "--duration", "4s"]).output().unwrap(),
        3,
    );
    assert_eq!(phone.status()["strokes"], 0);
}

#[test]
fn a_disk_that_takes_nothing_more_costs_evidence_and_not_the_run() {
    crate::common::json(&slidescout(&["setup", "--json"]).output().unwrap(), 0);
    let (phone, scratch) = (Phone::start(&[]), Scratch::new());
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        r#"trap '' XFSZ; ulimit -f 1; exec "$@""#,
        "sh",
        BINARY,
        "watch",
        "--json",
        "--out",
        &scratch.path("run"),
    ]);
    let watch = Running::start(
        limited
            .env("ADB_SERVER_SOCKET", format!("tcp:{}", phone.port))
            .env_remove("ANDROID_SERIAL")
            .stderr(std::process::Stdio::piped()),
    );
    eventually("both lessons are passed", || phone.status()["pages_reached"] == 3);
    let output = watch.end_with("INT");
    assert!(crate::common::json(&output, 0)["escaped"].as_u64() >= Some(1));
    assert_eq!(stderr(&output).matches("some evidence is left out").count(), 1);
    let report = slidescout(&["report", "--json", &scratch.path("run")]).output().unwrap();
    assert!(crate::common::json(&report, 0)["tarpits"] == 1 && stderr(&report).is_empty());
}

#[test]
fn the_guards_flags_reach_the_run_and_wrong_ones_are_named() {
    let (phone, scratch) = (Phone::start(&[]), Scratch::new());
    let watch = scratch.watch(
        &phone,
        &["--dry-run", "--no-taps", "--max-pause", "20s", "--keep-out", "0,0,100%,10%"],
    );
    scratch.wait_for("gave_up");
    assert_eq!(crate::common::json(&watch.end_with("INT"), 0)["gestures"], 1);
    assert_eq!(phone.status()["strokes"], 0);
    let left_alone = phone.watch(&["--leave-alone", ".Main", "--duration", "2s"]).output().unwrap();
    assert!(left_alone.status.code() == Some(3) && stderr(&left_alone).contains("left alone"));
    assert_refused(&mut phone.watch(&["--max-pause", "1ms"]), 2, &["--max-pause", "from 1000"]);
    assert!(stderr(&phone.watch(&["--keep-out", "0,0.9,1,1"]).output().unwrap()).contains("90%"));
}

#[test]
fn a_lost_phone_resumes_the_fuzzer_and_ends_with_3() {
    let (phone, scratch) = (Phone::start(&[]), Scratch::new());
    let fuzzer = Running::start(Command::new("sleep").arg("200"));
    let watch = scratch.watch(&phone, &["--pid", &fuzzer.id().to_string()]);
    eventually("the fuzzer stops", || {
        is_stopped(fuzzer.id()) && !events(scratch.path("run").as_ref(), "tarpit").is_empty()
    });
    drop(phone);
    assert_eq!(crate::common::json(&watch.wait(), 3)["tarpits"], 1);
    assert!(!is_stopped(fuzzer.id()));
}

#[test]
fn the_run_ends_with_the_fuzzer_whose_output_and_failure_are_passed_on() {
    for (code, ours) in [(0, 0), (7, 1)] {
        let script = format!("echo on $ANDROID_SERIAL; exit {code}");
        let output =
            slidescout(&["watch", "--json", "--arcade", "orchard", "--", "sh", "-c", &script])
                .output()
                .unwrap();
        assert_eq!(crate::common::json(&output, ours)["escaped"], 0);
        assert!(stderr(&output).contains("on arcade-1"));
    }
}

#[test]
fn each_encoding_passes_a_tutorial() {
    for encoding in ["raw", "gzip", "png"] {
        let (phone, scratch) = (Phone::start(&[]), Scratch::new());
        let watch = scratch.watch(&phone, &["--capture", encoding]);
        eventually("the lesson is passed", || phone.status()["pages_reached"] == 2);
        let result = crate::common::json(&watch.end_with("INT"), 0);
        assert!(result["frames"].as_object().unwrap().keys().eq([encoding]), "{result}");
    }
}

#[test]
fn the_rate_of_screenshots_can_be_capped() {
    let phone = Phone::start(&[]);
    let mut capped = phone.watch(&["--max-fps", "0.5", "--capture", "raw", "--duration", "5s"]);
    let frames = crate::common::json(&capped.output().unwrap(), 0)["frames"]["raw"].as_u64();
    assert!((1..=3).contains(&frames.unwrap()), "{frames:?}");
    assert_refused(&mut phone.watch(&["--max-fps", "0"]), 2, &["--max-fps", "from 0.2"]);
}

#[test]
fn only_the_games_crashes_count() {
    let (phone, scratch) = (Phone::start(&[]), Scratch::new());
    phone.exec("am crash dev.slidescout.arcade");
    let watch = scratch.watch(&phone, &["--package", "dev.slidescout.arcade"]);
    scratch.wait_for("tarpit");
    phone.exec("am crash dev.slidescout.arcade2; am crash dev.slidescout.arcade:web");
    scratch.wait_for("crash");
    assert_eq!(crate::common::json(&watch.end_with("TERM"), 1)["crashes"], 1);
}

#[test]
fn another_app_in_front_is_left_alone() {
    let output =
        Phone::start(&[]).watch(&["--package", "com.other", "--duration", "3s"]).output().unwrap();
    assert_eq!(crate::common::json(&output, 3)["states"], 0);
    assert!(stderr(&output).contains("dev.slidescout.arcade is in front"));
}

#[test]
fn a_stroke_that_leads_to_another_app_is_no_escape() {
    let (phone, scratch) = (Phone::start(&[]), Scratch::new());
    let watch = scratch.watch(&phone, &[]);
    scratch.wait_for("gesture");
    phone.exec("am start -n com.shop/.Buy");
    scratch.wait_for("gave_up");
    let result = crate::common::json(&watch.end_with("INT"), 0);
    assert_eq!((&result["gestures"], &result["escaped"]), (&json!(1), &json!(0)));
}

#[test]
fn a_hang_up_ends_the_run_except_under_nohup() {
    let (phone, scratch) = (Phone::start(&[]), Scratch::new());
    let watch = scratch.watch(&phone, &[]);
    scratch.wait_for("state");
    crate::common::json(&watch.end_with("HUP"), 0);

    let scratch = Scratch::new();
    let arguments =
        [BINARY, "watch", "--json", "--arcade", "orchard", "--out", &scratch.path("run")];
    let watch = Running::start(Command::new("nohup").args(arguments));
    scratch.wait_for("state");
    send("HUP", watch.id());
    scratch.wait_for("tarpit");
    crate::common::json(&watch.end_with("TERM"), 0);
}

/// A command aimed at a server that only lists these devices.
fn against_list(list: &'static str) -> Command {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = slidescout(&["watch", "--json"]);
    command.env("ADB_SERVER_SOCKET", format!("tcp:{}", server.local_addr().unwrap()));
    std::thread::spawn(move || {
        let mut client = server.accept().unwrap().0;
        client.read_exact(&mut [0; "000chost:devices".len()]).unwrap();
        write!(client, "OKAY{:04x}{list}", list.len()).unwrap();
    });
    command
}

#[test]
fn each_problem_with_adb_has_its_exit_code_and_one_message() {
    // Bound but not listening, so that no other test's server can get this port.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let port = closed.local_addr().unwrap().port().to_string();
    assert_refused(
        slidescout(&["watch"]).env("ANDROID_ADB_SERVER_PORT", &port),
        3,
        &[&port, "adb start-server"],
    );
    assert_refused(&mut against_list(""), 3, &["no device", "USB debugging"]);
    assert_refused(&mut against_list("one\tdevice\ntwo\tdevice\n"), 2, &["one, two", "--serial"]);
    assert_refused(
        against_list("one\tdevice\n").env("ANDROID_SERIAL", "two"),
        3,
        &["no device two"],
    );
}

#[test]
fn a_bad_fuzzer_or_folder_is_refused_and_nothing_is_lost() {
    let (phone, scratch) = (Phone::start(&[]), Scratch::new());
    let out = scratch.path("run");
    crate::common::json(&slidescout(&["setup", "--json"]).output().unwrap(), 0);
    assert_refused(
        &mut phone.watch(&["--out", &out, "--", "no-such-fuzzer"]),
        2,
        &["no-such-fuzzer", "Check"],
    );
    assert_refused(&mut phone.watch(&["--pid", "0"]), 2, &["--pid 0"]);
    assert_refused(&mut phone.watch(&["--pause", "host"]), 2, &["--pid"]);
    fs::write(scratch.path("run/events.jsonl"), "earlier").unwrap();
    assert_refused(&mut phone.watch(&["--out", &out]), 2, &["earlier run", "new folder"]);
    assert_eq!(fs::read_to_string(scratch.path("run/events.jsonl")).unwrap(), "earlier");
}

#[test]
fn the_log_says_why_and_only_when_it_is_asked_for() {
    let told = |flags: &[&str], rust_log: &str| {
        let mut watch = slidescout(&["watch", "--arcade", "gems", "--memory"]);
        let memory = tempdir().unwrap();
        watch.arg(memory.path()).args(["--duration", "1ms"]).args(flags).env("RUST_LOG", rust_log);
        let log = stderr(&watch.output().unwrap());
        ["lessons recalled", "getprop"].map(|words| log.contains(words))
    };
    assert_eq!(told(&[], ""), [false, false]);
    assert_eq!(told(&["-v"], ""), [true, false]);
    assert_eq!(told(&["-vv"], ""), [true, true]);
    assert_eq!(told(&[], "slidescout_device=trace"), [false, true]);
}
