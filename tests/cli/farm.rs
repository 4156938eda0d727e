//! `slidescout farm run`, on arcade games and built-in phones.
#![cfg(unix)]

use crate::common::*;
use serde_json::json;
use std::{
    fs,
    io::{Read, Write},
    net::{TcpListener, TcpStream},
};

const PACKAGE: &str = "dev.slidescout.arcade";

/// The port of an adb server that has these phones, as `phone-0` and so on.
fn hub(phones: &[&Phone]) -> String {
    let (server, ports) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        phones.iter().map(|phone| phone.port).collect::<Vec<_>>(),
    );
    let port = server.local_addr().unwrap().port().to_string();
    let forward = move |mut client: TcpStream, ports: Vec<u16>| -> Option<()> {
        let mut length = [0; 4];
        client.read_exact(&mut length).ok()?;
        let mut request = vec![0; usize::from_str_radix(str::from_utf8(&length).ok()?, 16).ok()?];
        client.read_exact(&mut request).ok()?;
        let Some(index) = str::from_utf8(&request).ok()?.strip_prefix("host:transport:phone-")
        else {
            let list: String = (0..ports.len()).map(|n| format!("phone-{n}\tdevice\n")).collect();
            return write!(client, "OKAY{:04x}{list}", list.len()).ok();
        };
        let mut phone =
            TcpStream::connect(("127.0.0.1", ports[index.parse::<usize>().ok()?])).ok()?;
        phone.write_all(b"0012host:transport-any").ok()?;
        let pipe = |mut from: TcpStream, mut to: TcpStream| {
            let _ = std::io::copy(&mut from, &mut to);
            to.shutdown(std::net::Shutdown::Write).ok()
        };
        let (their_client, their_phone) = (client.try_clone().ok()?, phone.try_clone().ok()?);
        std::thread::spawn(move || pipe(their_client, their_phone));
        pipe(phone, client)
    };
    std::thread::spawn(move || {
        for client in server.incoming().flatten() {
            let ports = ports.clone();
            std::thread::spawn(move || forward(client, ports));
        }
    });
    port
}

fn finished_runs(jobs: &Jobs) -> Vec<std::time::SystemTime> {
    let runs = fs::read_dir(jobs.path("out/runs")).into_iter().flatten().flatten();
    let mut times: Vec<_> = runs
        .filter_map(|run| run.path().join("result.json").metadata().ok()?.modified().ok())
        .collect();
    times.sort();
    times
}

#[test]
fn each_job_ends_alone_and_its_name_stays_text() {
    let name = "../<b>\"池塘\" & co</b>";
    let jobs = Jobs::new(format!(
        r#"
        defaults.duration = "1s"
        job = [
            {{ name = '{name}', arcade = "gems", seeds = [1, 2] }},
            {{ name = "fails", arcade = "gems", fuzzer = "echo {{serial}} {{seed}}; exit 7", duration = "1m" }},
            {{ name = "cannot start", arcade = "gems", fuzzer = ["no-such-fuzzer"] }},
            {{ name = "cannot reset", arcade = "gems", reset = "false" }},
            {{ package = "com.game" }},
        ]"#
    ));
    let summary = crate::common::json(&jobs.run(&[]).output().unwrap(), 1);
    assert_eq!(["total", "passed", "failed", "errors"].map(|key| &summary[key]), [5, 1, 1, 3]);
    let results = jobs.results();
    assert_eq!(
        (&results["jobs"][0]["name"], &results["jobs"][4]["name"]),
        (&json!("fails"), &json!(name))
    );
    assert!(jobs.job("com.game")["runs"][0]["reason"].to_string().contains("--serial"));

    let folder = |job: &str, run: usize| {
        format!("out/{}", jobs.job(job)["runs"][run]["folder"].as_str().unwrap())
    };
    assert_eq!(jobs.read(&format!("{}/commands.log", folder("fails", 0))), "arcade-1 0\n");
    assert!(
        folder(name, 1).starts_with("out/runs/b-池塘-co-b-")
            && jobs.path(&folder(name, 1)).join("report.html").is_file()
    );
    let (page, junit) = (jobs.read("out/report.html"), jobs.read("out/junit.xml"));
    assert!([&page, &junit].iter().all(
        |text| text.contains("../&lt;b&gt;&quot;池塘&quot; &amp; co") && !text.contains("<b>")
    ));
    assert_eq!(
        ["<testcase ", "<failure ", "<error "].map(|tag| junit.matches(tag).count()),
        [5, 1, 3]
    );
}

#[test]
fn the_user_chooses_which_verdicts_fail_a_batch() {
    for (key, code) in [("", 0), ("fail_on = ['inconclusive']", 1)] {
        let jobs = Jobs::new(format!("[[job]]\narcade = 'gems'\nduration = '300ms'\n{key}"));
        crate::common::json(&jobs.run(&[]).output().unwrap(), code);
        assert_eq!(jobs.job("gems")["verdict"], "inconclusive");
        assert_eq!(jobs.read("out/junit.xml").contains("<failure"), code == 1);
    }
}

#[test]
fn a_second_try_does_only_what_is_left() {
    let jobs = Jobs::many(8, "700ms");
    for (signal, done) in [("KILL", 2), ("INT", 4)] {
        let before = finished_runs(&jobs);
        let farm = Running::start(&mut jobs.run(&["--browsers", "1"]));
        eventually("some are done", || finished_runs(&jobs).len() >= done.max(before.len() + 1));
        if signal == "INT" {
            assert_refused(&mut jobs.run(&[]), 2, &["another farm"]);
        }
        let output = farm.end_with(signal);
        assert!(signal == "KILL" || crate::common::json(&output, 3)["pending"].as_u64() > Some(0));
        assert!(finished_runs(&jobs).starts_with(&before));
    }
    let before = finished_runs(&jobs);
    assert_eq!(crate::common::json(&jobs.run(&[]).output().unwrap(), 0)["passed"], 8);
    assert!(finished_runs(&jobs).starts_with(&before) && finished_runs(&jobs).len() == 8);
}

#[test]
fn a_killed_farm_takes_its_fuzzers_with_it() {
    let jobs = Jobs::new(
        "[[job]]\narcade = 'gems'\nduration = '5m'\nfuzzer = 'sleep 300 & echo $! > pid; wait'",
    );
    let farm = Running::start(&mut jobs.run(&[]));
    eventually("the fuzzer starts", || jobs.read("pid").ends_with('\n'));
    eventually("it is paused", || {
        fs::read_dir(jobs.path("out/runs"))
            .unwrap()
            .flatten()
            .any(|run| !events(&run.path(), "tarpit").is_empty())
    });
    farm.end_with("KILL");
    let stat = format!("/proc/{}/stat", jobs.read("pid").trim());
    eventually("it is gone", || {
        fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "))
    });
}

#[test]
fn a_lost_phones_job_moves_to_another() {
    let phones = [Phone::start(&[]), Phone::start(&[])];
    let jobs = Jobs::new(format!(
        "[[job]]\npackage = '{PACKAGE}'\napk = 'game.apk'\nclear_data = true\nduration = '5s'\n\
         reset = 'echo {{serial}} >> resets'\nconfig.device.lost_after_ms = 500"
    ));
    jobs.write("game.apk", "PK");
    let mut farm = jobs.run(&["--serial", "phone-0", "--serial", "phone-1"]);
    let farm = Running::start(farm.env("ANDROID_ADB_SERVER_PORT", hub(&[&phones[0], &phones[1]])));
    eventually("it begins", || {
        fs::read_dir(jobs.path("out/runs"))
            .into_iter()
            .flatten()
            .flatten()
            .any(|run| !events(&run.path(), "state").is_empty())
    });
    let first = usize::from(jobs.read("resets") == "phone-1\n");
    phones[first].exec("mishap unplug 600");
    crate::common::json(&farm.wait(), 0);
    assert_eq!(jobs.read("resets"), format!("phone-{first}\nphone-{}\n", 1 - first));
    assert_eq!(jobs.job(PACKAGE)["runs"][0]["device"], format!("phone-{}", 1 - first));
    assert_eq!(phones[1 - first].status()["installs"], 1);
}

#[test]
fn crashes_are_grouped_across_games_and_a_phone_has_one_job_at_a_time() {
    let phone = Phone::start(&[]);
    let jobs = Jobs::new(format!(
        "defaults.duration = '3s'\njob = [{{name = 'a', package = '{PACKAGE}'}}, {{name = 'b', package = '{PACKAGE}'}}]"
    ));
    let farm = Running::start(
        jobs.run(&["--serial", "arcade-1"]).env("ANDROID_ADB_SERVER_PORT", phone.port.to_string()),
    );
    for count in [1, 2] {
        let begun = || {
            fs::read_dir(jobs.path("out/runs"))
                .into_iter()
                .flatten()
                .flatten()
                .filter(|run| !events(&run.path(), "start").is_empty())
                .count()
        };
        eventually("the next begins", || begun() == count);
        assert_eq!(finished_runs(&jobs).len(), count - 1);
        phone.exec(&format!("am crash {PACKAGE}"));
    }
    assert_eq!(crate::common::json(&farm.wait(), 1)["failed"], 2);
    let causes = &jobs.results()["causes"];
    assert_eq!(
        (causes.as_array().unwrap().len(), &causes[0]["jobs"], &causes[0]["count"]),
        (1, &json!(["a", "b"]), &json!(2))
    );
}

#[test]
fn a_comparison_runs_both_ways_and_what_was_not_passed_becomes_a_case() {
    // Copying the hand fails in this game, and one try is all that it gets.
    let jobs = Jobs::new("[[job]]\narcade = 'blocks'\nduration = '9s'\nconfig = 'one try.toml'");
    jobs.write("one try.toml", "session.max_tries = 1");
    crate::common::json(&jobs.run(&["--compare"]).output().unwrap(), 0);
    let runs = &jobs.job("blocks")["runs"];
    assert_eq!(
        [0, 1].map(|n| (runs[n]["no_escape"] == true, runs[n]["counts"]["gestures"] == 1)),
        [(false, true), (true, false)]
    );
    assert!(jobs.read("out/report.html").contains("pages alone"));
    let case = fs::read_dir(jobs.path("out/cases")).unwrap().next().unwrap().unwrap().path();
    assert!(infer(&case, &[])["gestures"][0].is_object());
}

#[test]
fn the_farm_and_explore_share_one_memory() {
    let jobs = Jobs::new("[[job]]\narcade = 'orchard'\nduration = '14s'");
    let memory = jobs.path("memory").display().to_string();
    crate::common::json(&jobs.run(&["--memory", &memory]).output().unwrap(), 0);
    let mut explore =
        slidescout(&["explore", "--json", "--arcade", "orchard", "--memory", &memory, "--out"]);
    let explore = Running::start(explore.arg(jobs.path("next")));
    eventually("it escapes", || !events(&jobs.path("next"), "escaped").is_empty());
    crate::common::json(&explore.end_with("INT"), 0);
    assert_eq!(events(&jobs.path("next"), "gesture")[0]["gesture"]["source"], "memory");
}

#[test]
fn a_file_from_windows_is_read_rightly() {
    let toml = "\u{feff}[defaults]\r\nduration = '1ms'\r\n[[job]]\r\nname = 'пруд'\r\nurl = '.\\игры\\*'\r\n[[job]]\r\nurl = \"игры\\\\池塘\\\\index.html?a=1\"\r\n";
    for bytes in
        [toml.as_bytes().to_vec(), toml.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        let jobs = Jobs::new(bytes);
        for file in
            ["игры/池塘/index.html", "игры/solo.HTML", "игры/notes.txt", "игры/.old/index.html"]
        {
            jobs.write(file, "");
        }
        crate::common::json(
            &jobs.run(&[]).env("SLIDESCOUT_CHROMIUM", "no-such-browser").output().unwrap(),
            3,
        );
        let names: Vec<_> = jobs.results()["jobs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|job| job["name"].clone())
            .collect();
        assert_eq!(names, ["пруд/solo.HTML", "пруд/池塘", "игры/池塘/index.html?a=1"]);
    }
}

#[test]
fn every_mistake_is_named_by_its_line_before_anything_starts() {
    let sound = b"[[job]]\narcade = 'gems'\nduration = '1s'\n[[job]]\n";
    for (rest, words) in [
        (&b"arcade = 'blocks'\nduraton = '1s'"[..], &["line 6", "duraton"][..]),
        (b"arcade = 'blocks'\nduration = 30", &["line 6", "unit"]),
        (b"arcade = 'blocks'", &["line 4", "no `duration`"]),
        (b"arcade = 'gems'\nduration = '2s'", &["line 4", "line 1", "named \"gems\""]),
        (b"url = \"games\\pond\"", &["line 5", "Write / in paths"]),
        (b"duration = '1s'\nurl = \"games\\new\"", &["line 6", "escape"]),
        (b"duration = '1s'\nurl = 'games/*'", &["line 6", "matches no"]),
        (b"duration = '1s'\narcade = 'blocks'\nname = 'caf\xe9'", &["line 7", "UTF-8"]),
        (b"duration = '1s'\narcade = 'blocks'\napk = 'a.apk'", &["line 7", "`package`"]),
        (
            b"duration = '1s'\narcade = 'blocks'\nconfig.session.max_tris = 1",
            &["line 7", "max_tris"],
        ),
        (b"duration = '1s'\narcade = 'blocks'\nscript = 'absent.toml'", &["line 7", "absent.toml"]),
        (b"duration = '1s'\narcade = 'blocks'\ncheckpoints = [\n{}]", &["line 8", "just one"]),
        (b"duration = '1s'\narcade = 'blocks'\nfail_on = ['fine']", &["line 7", "`stuck`"]),
        (b"duration = '1s'\narcade = 'blocks'\nmute = [{message = 'a'}]", &["line 7", "reason"]),
        (b"duration = '1s'\npackage = 'a'\ncheck = true\nreach = true", &["line 8", "`check`"]),
        (b"duration = '1s'\narcade = 'blocks'\npackage = 'a'", &["line 4", "just one"]),
    ] {
        let jobs = Jobs::new([sound, rest].concat());
        assert_refused(&mut jobs.run(&[]), 2, words);
        assert!(!jobs.path("out").exists());
    }
    let two = Jobs::new(
        "[[job]]\nurl = 'gone'\nduration = '1s'\n[[job]]\narcade = 'gems'\nduration = 'long'",
    );
    let message = stderr(&two.run(&[]).output().unwrap());
    assert!(message.contains("line 2") && message.contains("line 6"), "{message}");
    assert_refused(&mut Jobs::new("version = 2\nnew_key = 1").run(&[]), 2, &["`version` is 2"]);
}

#[test]
fn a_fuzzer_that_ends_with_its_phone_is_not_the_games_result() {
    let phone = Phone::start(&[]);
    let jobs = Jobs::new(format!(
        "[[job]]\npackage = '{PACKAGE}'\nduration = '5m'\nfuzzer = 'until [ -e gone ]; do sleep 0.1; done'"
    ));
    jobs.write("quick.toml", "device.lost_after_ms = 1000");
    let mut farm =
        jobs.run(&["--serial", "arcade-1", "--config", jobs.path("quick.toml").to_str().unwrap()]);
    let farm = Running::start(farm.env("ANDROID_ADB_SERVER_PORT", phone.port.to_string()));
    eventually("the game is seen", || {
        fs::read_dir(jobs.path("out/runs"))
            .into_iter()
            .flatten()
            .flatten()
            .any(|run| !events(&run.path(), "page").is_empty())
    });
    drop(phone);
    jobs.write("gone", "");
    assert_eq!(crate::common::json(&farm.wait(), 3)["errors"], 1);
}

#[test]
fn a_job_that_names_another_game_is_run_again() {
    let jobs = Jobs::new("");
    let id_for = |game: &str| {
        jobs.write(&format!("{game}/dist/index.html"), "");
        jobs.write(
            "jobs.toml",
            format!("[[job]]\nname = 'pond'\nurl = '{game}/dist'\nduration = '1s'"),
        );
        crate::common::json(
            &jobs.run(&[]).env("SLIDESCOUT_CHROMIUM", "false").output().unwrap(),
            3,
        );
        jobs.job("pond")["runs"][0]["id"].clone()
    };
    assert!(id_for("a") == id_for("a") && id_for("a") != id_for("b"));
}

#[test]
fn jobs_that_cannot_run_are_grouped_by_cause_and_a_missing_package_is_named() {
    let phone = Phone::start(&[]);
    let jobs = Jobs::new(
        "defaults.duration = '1s'\njob = [{package = 'com.absent'}, \
         {name = 'a', arcade = 'gems', reset = 'false'}, {name = 'b', arcade = 'gems', reset = 'false'}]",
    );
    let mut farm = jobs.run(&["--serial", "arcade-1"]);
    crate::common::json(
        &farm.env("ANDROID_ADB_SERVER_PORT", phone.port.to_string()).output().unwrap(),
        3,
    );
    let page = jobs.read("out/report.html");
    let places =
        ["2 games</h3><p>its `reset` command", "1 game</h3><p>com.absent is not installed on"]
            .map(|words| page.find(words).expect(words));
    assert!(places.is_sorted());
}

#[test]
fn a_talkative_fuzzers_log_is_cut_while_it_runs_and_keeps_its_last_words() {
    let jobs = Jobs::new(
        "[[job]]\narcade = 'gems'\nduration = '1m'\npause = 'none'\nconfig.record.max_mb = 1\n\
         fuzzer = 'seq 900000; until grep -q cut {out}/commands.log; do sleep 0.1; done; seq 900000; echo bye; exit 9'",
    );
    crate::common::json(&jobs.run(&[]).output().unwrap(), 1);
    let folder = &jobs.job("gems")["runs"][0]["folder"];
    let log = jobs.read(&format!("out/{}/commands.log", folder.as_str().unwrap()));
    assert!(log.len() <= 100_000 && log.ends_with("900000\nbye\n"));
}

#[test]
fn a_result_holds_for_one_build_and_that_of_an_unseen_build_for_one_batch() {
    let phone = Phone::start(&[]);
    let jobs = Jobs::new(format!(
        "defaults = {{duration = '500ms'}}\njob = [{{name = 'apk', package = '{PACKAGE}', apk = 'a.apk'}}, \
         {{name = 'installed', package = '{PACKAGE}'}}, {{name = 'last', package = '{PACKAGE}', reset = 'test ! -e hold || sleep 99'}}]"
    ));
    let farm = || {
        let mut command = jobs.run(&["--serial", "arcade-1"]);
        command.env("ANDROID_ADB_SERVER_PORT", phone.port.to_string());
        command
    };
    let begun = || {
        let output = farm().output().unwrap();
        crate::common::json(&output, 0);
        ["apk", "installed"].map(|job| stderr(&output).contains(&format!("{job:?}, seed 0 begins")))
    };
    jobs.write("a.apk", "PK 1");
    assert_eq!([begun(), begun()], [[true, true], [false, true]]);
    jobs.write("a.apk", "PK 2");
    assert_eq!(begun(), [true, true]);

    jobs.write("hold", "");
    let (before, cut_short) = (finished_runs(&jobs), Running::start(&mut farm()));
    eventually("one is done again", || finished_runs(&jobs).last() > before.last());
    cut_short.end_with("KILL");
    assert_eq!(jobs.results()["summary"]["pending"], 2);
    fs::remove_file(jobs.path("hold")).unwrap();
    assert_eq!(begun(), [false, false]);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf_8_are_passed_over_or_named() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let jobs = Jobs::new("defaults.duration = '1ms'\njob = [{url = 'games/**/d*'}]");
    jobs.write("games/a/dist/index.html", "");
    let gbk = OsStr::from_bytes(b"\xcb\xb5\xc3\xf7");
    let odd = jobs.path("games").join(gbk);
    fs::create_dir(&odd).and_then(|()| fs::write(jobs.path("games/a/dist").join(gbk), "")).unwrap();
    crate::common::json(&jobs.run(&[]).env("SLIDESCOUT_CHROMIUM", "false").output().unwrap(), 3);
    assert_eq!(jobs.results()["jobs"][0]["name"], "a/dist");

    fs::write(odd.join("demo.html"), "").unwrap();
    assert_refused(&mut jobs.run(&[]), 2, &["demo.html is not named in UTF-8"]);

    let toml = "[[job]]\npackage = 'a'\napk = 'a.apk'\nduration = '1s'";
    fs::write(odd.join("a.apk"), "PK")
        .and_then(|()| fs::write(odd.join("jobs.toml"), toml))
        .unwrap();
    let mut there = slidescout(&["farm", "run", "--json", "jobs.toml", "--out", "out"]);
    assert_eq!(crate::common::json(&there.current_dir(odd).output().unwrap(), 3)["errors"], 1);
}
