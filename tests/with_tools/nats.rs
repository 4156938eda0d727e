//! The farm over a real server: `cargo test --release --test nats`. Needs `nats-server`, `openssl`
//! and Chromium.
#![cfg(unix)]

use crate::common::*;
use serde_json::Value;
use std::{
    collections::HashSet,
    fs::{self, File},
    net::{TcpListener, TcpStream},
    process::Command,
    time::Instant,
};

struct Nats {
    port: u16,
    url: String,
    flags: Vec<String>,
    folder: Jobs,
    server: Option<Running>,
}

impl Nats {
    fn start() -> Self {
        Self::start_with(Jobs::new(""), &[])
    }

    fn start_with(folder: Jobs, flags: &[&str]) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let flags = flags.iter().map(|flag| flag.to_string()).collect();
        let mut nats =
            Self { port, url: format!("nats://127.0.0.1:{port}"), flags, folder, server: None };
        nats.restart();
        nats
    }

    /// By SIGKILL.
    fn restart(&mut self) {
        self.server = None;
        let mut command = Command::new("nats-server");
        command.args([
            "-js",
            "-sd",
            ".",
            "-l",
            "log",
            "-a",
            "127.0.0.1",
            "-p",
            &self.port.to_string(),
        ]);
        self.server = Some(Running::start(command.args(&self.flags).current_dir(&self.folder.0)));
        eventually("the server listens", || TcpStream::connect(("127.0.0.1", self.port)).is_ok());
    }

    fn farm(&self, arguments: &[&str]) -> Command {
        let mut command = slidescout(&["farm"]);
        command.args(arguments).args(["--json", "--nats", &self.url]).current_dir(&self.folder.0);
        command
    }

    fn submit(&self, jobs: &Jobs, flags: &[&str]) -> String {
        let submitted = json(
            &self.farm(&["submit"]).arg(jobs.path("jobs.toml")).args(flags).output().unwrap(),
            0,
        );
        submitted["batch"].as_str().unwrap().into()
    }

    /// Its standard error goes to the file of that name.
    fn worker(&self, name: &str, flags: &[&str]) -> Running {
        let mut worker = self.farm(&["worker"]);
        Running::start(
            worker
                .args(flags)
                .env("TMPDIR", self.folder.0.path())
                .stderr(File::create(self.folder.path(name)).unwrap()),
        )
    }

    fn status(&self, batch: &str) -> Value {
        json(&self.farm(&["status", batch]).output().unwrap(), 0)
    }

    fn report(&self, batch: &str, jobs: &Jobs) -> Command {
        let mut command = self.farm(&["report", batch, "--wait"]);
        command.arg("--out").arg(jobs.path("out"));
        command
    }
}

#[test]
fn every_job_is_reported_once_while_workers_and_the_server_are_killed() {
    let (mut nats, jobs) = (Nats::start(), Jobs::many(200, "400ms"));
    let batch = nats.submit(&jobs, &[]);
    let report = Running::start(&mut nats.report(&batch, &jobs));
    let mut workers: Vec<_> =
        (0..3).map(|n| nats.worker(&format!("worker-{n}"), &["--browsers", "2"])).collect();
    for (round, done) in [15, 40, 65, 90, 115, 140].into_iter().enumerate() {
        eventually("more are done", || {
            std::thread::sleep(std::time::Duration::from_millis(300));
            nats.status(&batch)["runs"]["passed"].as_u64() >= Some(done)
        });
        match round % 3 {
            1 => nats.restart(),
            _ => {
                workers[round % 3] =
                    nats.worker(&format!("worker-{}", round + 3), &["--browsers", "2"])
            }
        }
    }
    assert_eq!(json(&report.wait(), 0)["passed"], 200);
    let results = jobs.results();
    let names: HashSet<_> =
        results["jobs"].as_array().unwrap().iter().map(|job| job["name"].to_string()).collect();
    assert_eq!((names.len(), jobs.read("out/junit.xml").matches("<testcase ").count()), (200, 200));
    let runs: Vec<_> = fs::read_dir(jobs.path("out/runs")).unwrap().flatten().collect();
    assert!(runs.len() == 200 && runs.iter().all(|run| events(&run.path(), "end").len() == 1));
}

#[test]
fn a_long_job_stays_with_a_live_worker_and_leaves_a_killed_one() {
    let (nats, jobs) = (Nats::start(), Jobs::many(1, "10m"));
    nats.submit(&jobs, &[]);
    let first = nats.worker("first", &[]);
    eventually("it begins", || nats.folder.read("first").contains("begins"));
    let _second = nats.worker("second", &[]);
    // Longer than the server waits for a heartbeat.
    std::thread::sleep(std::time::Duration::from_secs(25));
    assert_eq!(
        (nats.folder.read("first") + &nats.folder.read("second")).matches("begins").count(),
        1
    );
    drop(first);
    let killed_at = Instant::now();
    eventually("it begins elsewhere", || nats.folder.read("second").contains("begins"));
    println!("taken over after {:?}", killed_at.elapsed());
}

#[test]
fn workers_take_only_what_they_may_and_a_job_that_always_fails_is_set_aside() {
    let nats = Nats::start();
    let jobs = Jobs::new(
        "defaults.duration = '300ms'\njob = [{arcade = 'gems'}, {package = 'dev.slidescout.arcade'}, \
         {name = 'doomed', arcade = 'gems', reset = 'echo >> tries; false'}]",
    );
    let batch = nats.submit(&jobs, &[]);
    let plain = nats.worker("plain", &[]);
    eventually("one is done", || nats.status(&batch)["runs"]["passed"] == 1);
    json(&plain.end_with("INT"), 0);
    let waiting = nats.status(&batch)["queue"].to_string();
    assert!(
        waiting.contains("--allow-commands")
            && waiting.contains("--serial")
            && !nats.folder.path("tries").exists()
    );
    assert_eq!(
        json(&nats.farm(&["report", &batch, "--out", "early"]).output().unwrap(), 3)["pending"],
        2
    );

    let phone = Phone::start(&[]);
    let mut able = nats.farm(&["worker", "--allow-commands", "--serial", "arcade-1"]);
    let _able = Running::start(able.env("ANDROID_ADB_SERVER_PORT", phone.port.to_string()));
    assert_eq!(json(&nats.report(&batch, &jobs).output().unwrap(), 3)["passed"], 2);
    assert!(jobs.job("doomed")["runs"][0]["reason"].to_string().contains("`reset` command ended"));
    assert_eq!(nats.folder.read("tries"), "\n\n\n");
    assert_refused(&mut nats.report("no-such-batch", &jobs), 2, &["no batch"]);
}

#[test]
fn a_local_game_travels_with_its_job_and_cannot_name_the_workers_programs() {
    let (nats, jobs) = (
        Nats::start(),
        Jobs::new(
            "[[job]]\nurl = 'my games/池塘'\nduration = '2s'\nconfig.browser.chromium = 'false'",
        ),
    );
    jobs.write("my games/池塘/index.html", "<h1>Pond</h1><script src='js/game.js'></script>");
    jobs.write("my games/池塘/js/game.js", "throw new Error('it came along')");
    let batch = nats.submit(&jobs, &[]);
    fs::remove_dir_all(jobs.path("my games")).unwrap();
    let _worker = Running::start(&mut nats.farm(&["worker"]));
    assert_eq!(json(&nats.report(&batch, &jobs).output().unwrap(), 1)["failed"], 1);
    assert_eq!(jobs.results()["causes"][0]["message"], "Error: it came along");
}

#[test]
fn the_next_batch_remembers_through_the_server_what_was_learned_or_taught() {
    let nats = Nats::start();
    let _worker = nats.worker("worker", &[]);
    let first_try = |duration| {
        let jobs = Jobs::many(1, duration);
        json(&nats.report(&nats.submit(&jobs, &["--memory"]), &jobs).output().unwrap(), 0);
        let run = jobs.path("out").join(jobs.job("job 0")["runs"][0]["folder"].as_str().unwrap());
        (events(&run, "gesture")[0]["gesture"].clone(), run, jobs)
    };
    let (inferred, run, _jobs) = first_try("14s");
    assert_eq!([inferred, first_try("4s").0].map(|try_| try_["source"] == "memory"), [false, true]);

    let mut teach =
        slidescout(&["teach", "--json", "--tarpit", "1", "--stroke", "200,300 50%,50%"]);
    teach.arg(run).env("NATS_URL", &nats.url);
    json(&teach.output().unwrap(), 0);
    assert_eq!(points(&first_try("4s").0), [[200.0, 300.0], [270.0, 480.0]]);
}

#[test]
fn a_job_types_only_the_workers_secrets_that_are_meant_for_it() {
    let nats = Nats::start();
    let job = |name| format!("[[job]]\nname = '{name}'\narcade = 'gems'\nscript = '{name}.toml'\n");
    let defaults = "[defaults]\nduration = '3s'\ncheckpoints = [{console = 'got hunter'}]\n";
    let jobs = Jobs::new([defaults.into(), job("meant"), job("other")].concat());
    jobs.write("meant.toml", "first = [{secret = 'SLIDESCOUT_SECRET_A'}]");
    jobs.write("other.toml", "first = [{secret = 'CLOUD_KEY'}]");
    let mut worker = nats.farm(&["worker"]);
    let _worker =
        Running::start(worker.envs([("SLIDESCOUT_SECRET_A", "hunter2"), ("CLOUD_KEY", "k")]));
    let summary = json(&nats.report(&nats.submit(&jobs, &[]), &jobs).output().unwrap(), 3);
    assert_eq!(summary["passed"], 1, "{}", jobs.results());
    assert!(jobs.job("other")["runs"][0]["reason"].to_string().contains("SLIDESCOUT_SECRET_"));
    assert!(!is_stored_in(&jobs.path("out"), "hunter2"));
}

#[test]
fn a_password_and_tls_are_used_and_the_password_is_never_printed() {
    let folder = Jobs::new("");
    for line in [
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=authority -keyout ca.key -out ca.pem",
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=server -keyout key.pem -out cert.pem \
         -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        assert!(
            Command::new("openssl")
                .args(line.split_whitespace())
                .current_dir(&folder.0)
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    let flags = [
        "--user",
        "farm",
        "--pass",
        "s3cret/#",
        "--tlsverify",
        "--tlscert",
        "cert.pem",
        "--tlskey",
        "key.pem",
        "--tlscacert",
        "ca.pem",
    ];
    let mut nats = Nats::start_with(folder, &flags);
    let trusting =
        ["status", "--tls-ca", "ca.pem", "--tls-cert", "cert.pem", "--tls-key", "key.pem"];
    nats.url = format!("tls://farm:s3cret%2F%23@127.0.0.1:{}", nats.port);
    json(&nats.farm(&trusting).output().unwrap(), 0);
    assert_refused(&mut nats.farm(&["status"]), 3, &["--tls-ca"]);
    nats.url = format!("tls://farm:s3cret@127.0.0.1:{}", nats.port);
    assert_refused(&mut nats.farm(&trusting), 3, &["password"]);
    assert!(!stderr(&nats.farm(&trusting).output().unwrap()).contains("s3cret"));
}

#[test]
fn a_creds_file_signs_in_also_as_windows_saves_it() {
    use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
    use nkeys::KeyPair;
    use serde_json::json as value;
    let (operator, account, user) =
        (KeyPair::new_operator(), KeyPair::new_account(), KeyPair::new_user());
    let jwt = |issuer: &KeyPair, subject: &KeyPair, claims: Value| {
        let body =
            value!({"iss": issuer.public_key(), "sub": subject.public_key(), "nats": claims});
        let signed = [value!({"typ": "JWT", "alg": "ed25519-nkey"}), body]
            .map(|part| BASE64.encode(part.to_string()))
            .join(".");
        format!("{signed}.{}", BASE64.encode(issuer.sign(signed.as_bytes()).unwrap()))
    };
    let limits = value!({"subs": -1, "data": -1, "payload": -1, "conn": -1, "wildcards": true, "disk_storage": -1, "streams": -1, "consumer": -1});
    let system = KeyPair::new_account();
    let preload = [(&account, limits), (&system, value!({"subs": -1, "conn": -1}))].map(
        |(account, limits)| {
            format!(
                "{}: {}",
                account.public_key(),
                jwt(
                    &operator,
                    account,
                    value!({"type": "account", "version": 2, "limits": limits})
                )
            )
        },
    );
    let (folder, trusted) =
        (Jobs::new(""), jwt(&operator, &operator, value!({"type": "operator", "version": 2})));
    let (system, preload) = (system.public_key(), preload.join("\n"));
    folder.write("conf", format!("operator: {trusted}\nsystem_account: {system}\nresolver: MEMORY\nresolver_preload: {{\n{preload}\n}}"));
    let token = jwt(
        &account,
        &user,
        value!({"type": "user", "version": 2, "subs": -1, "data": -1, "payload": -1}),
    );
    let block = |name: &str, text: String| {
        format!("-----BEGIN {name}-----\r\n{text}\r\n------END {name}------\r\n\r\n")
    };
    folder.write(
        "user.creds",
        format!(
            "\u{feff}{}{}",
            block("NATS USER JWT", token),
            block("USER NKEY SEED", user.seed().unwrap())
        ),
    );
    let nats = Nats::start_with(folder, &["-c", "conf"]);
    json(&nats.farm(&["status", "--creds", "user.creds"]).output().unwrap(), 0);
    assert_refused(&mut nats.farm(&["status"]), 3, &["--creds"]);
}

#[test]
fn workers_that_are_stopped_cost_a_job_none_of_its_tries() {
    let (nats, jobs) = (Nats::start(), Jobs::many(1, "10m"));
    nats.submit(&jobs, &[]);
    for _ in 0..8 {
        let worker = nats.worker("log", &[]);
        eventually("it begins", || nats.folder.read("log").contains("begins"));
        json(&worker.end_with("TERM"), 0);
    }
}

#[test]
fn only_a_games_own_files_are_sent() {
    let nats = Nats::start();
    let jobs = Jobs::new(
        "defaults.duration = '2s'\njob = [{url = 'all/a.html'}, {url = 'all/b.html'}, {url = 'game'}]",
    );
    for name in ["a", "b"] {
        jobs.write(
            &format!("all/{name}.html"),
            format!("<h1>Pond</h1><script src={name}.js></script>"),
        );
        jobs.write(&format!("all/{name}.js"), format!("throw '{name} came along'"));
    }
    jobs.write("game/index.html", "<h1>Pond</h1>");
    for name in ["all/pay.pdf", "all/other.js", "game/.env", "home/keys"] {
        jobs.write(name, "not for the farm");
    }
    std::os::unix::fs::symlink("../home", jobs.path("game/up")).unwrap();
    let batch = nats.submit(&jobs, &[]);
    let _worker = Running::start(&mut nats.farm(&["worker"]));
    assert_eq!(json(&nats.report(&batch, &jobs).output().unwrap(), 1)["failed"], 2);
    // Here, since a server that has been killed may have lost count.
    eventually("the queue is empty", || nats.status(&batch)["queue"] == serde_json::json!([]));
    let store = nats.folder.path("jetstream");
    assert!(
        is_stored_in(&store, "throw 'b came along'") && !is_stored_in(&store, "not for the farm")
    );
}

#[test]
fn a_worker_reaches_only_the_hosts_that_it_was_given() {
    let (nats, other) = (Nats::start(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = other.local_addr().unwrap().port();
    let page = format!(
        "<h1>Pond</h1><script>fetch('http://localhost:{port}').catch(() => {{ throw 'kept out' }})</script>"
    );
    let jobs = Jobs::new(format!(
        "defaults.duration = '4s'\njob = [{{name = 'given', url = 'http://{}/'}}, \
         {{name = 'other', url = 'http://localhost:{port}/'}}, {{name = 'local', url = 'game', allow_host = ['*']}}]",
        web_server(page.clone(), "")
    ));
    jobs.write("game/index.html", page);
    for (flags, failed) in [(&["worker"][..], 0), (&["worker", "--allow-host", "127.0.0.1"], 1)] {
        let (batch, _worker) = (nats.submit(&jobs, &[]), Running::start(&mut nats.farm(flags)));
        let summary = json(&nats.report(&batch, &jobs).output().unwrap(), 3 - 2 * failed);
        assert_eq!([&summary["failed"], &summary["errors"]], [failed, 3 - failed]);
        assert!(jobs.job("other")["runs"][0]["reason"].to_string().contains("--allow-host="));
    }
    assert_eq!(jobs.results()["causes"][0]["message"], "kept out");
    other.set_nonblocking(true).unwrap();
    assert!(other.accept().is_err());
}
