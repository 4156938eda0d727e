//! `slidescout graph`, on small logs written here after each tool's format.

mod common;

use common::*;
use serde_json::{Value, json};

const MONKEY: &str = "\
:Monkey: seed=1 count=9
:Switch: #Intent;action=android.intent.action.MAIN;component=app/.Home;end
    // Allowing start of Intent { act=android.intent.action.MAIN cmp=app/.Home } in package app
    // Rejecting start of Intent { cmp=other/.Chooser } in package other
    // Allowing start of Intent { cmp=app/app.Shop (has extras) } in package app
    // Allowing start of Intent { cmp=app/.Shop } in package app
:Switch: #Intent;action=android.intent.action.MAIN;component=app/.Help;end
    // Allowing start of Intent { cmp=app/.Help } in package app
// CRASH: app (pid 7)
    // Allowing start of Intent { cmp=app/.Home } in package app
    // Allowing start of Intent { cmp=app/.Sh
";
const APE: &str = "\
    // Allowing start of Intent { cmp=app/.NeverShown } in package app
[APE] === Adding edge...
[APE]     Source: g0s0[1,1][1]app.Home@-5@Naming[0]@[W=3][A=4]
[APE]     Action: g0a1[1,1][1]@MODEL_CLICK[Shop]
[APE]     Target: g0s1[2,2][1]app.Shop@7@Naming[0]@[W=2][A=3]
[APE] === Adding edge...
[APE]     Source: null
[APE]     Target: g0s2[3,3][1]app.Help@9@Naming[0]@[W=2][A=3]
";
const FASTBOT: &str = "\
[Fastbot][2026-01-02 10:00:00.000] // Allowing start of Intent { cmp=app/.NeverShown } in package app
[Fastbot][2026-01-02 10:00:00.100] // current activity is app.Home
[Fastbot][2026-01-02 10:00:00.200] // current activity is app.Shop
[Fastbot][2026-01-02 10:00:00.300] // the top activity is not testing app, need inject restart app
[Fastbot][2026-01-02 10:00:00.400] // current activity is app.Help
";
const Q_TESTING: &str = "\
the jumped state is app.Home
the jumped state is app.Shop
the chosen action is restarting app
the jumped state is app.Help
";
const SCENEDROID: &str = "[screen.act] : app.Home\n[NEW ACT] : app.Shop\n[NEW Trans] : app.Home->app.Shop\n[NEW ACT] : app.Help\n";
const UTG: &str = r#"var utg = 
{"nodes": [{"id": "a", "package": "app", "activity": ".Home"}, {"id": "b", "package": "app", "activity": "app.Shop"},
  {"id": "c", "package": "app", "activity": "app/.Shop"}, {"id": "d", "package": "app", "activity": ".Help"},
  {"id": "e", "package": null, "activity": null}],
 "edges": [{"from": "a", "to": "b"}, {"from": "b", "to": "c"}, {"from": "a", "to": "c"}, {"from": "e", "to": "d"}]}"#;
const STOAT_STATES: &str = "\
the state file name: /out/ui/S_0.xml
app.Home
-----------

the state file name: /out/ui/S_1.xml
app.Shop
-----------

the state file name: /out/ui/S_2.xml
app.Help
";

fn graph(files: &Jobs, arguments: &[&str]) -> std::process::Command {
    let mut command = slidescout(&["graph"]);
    command.args(arguments).current_dir(files.path(""));
    command
}

fn result(files: &Jobs, arguments: &[&str]) -> Value {
    json(&graph(files, arguments).arg("--json").output().unwrap(), 0)
}

#[test]
fn each_tools_log_gives_the_same_graph_however_it_was_saved() {
    let files = Jobs::new("");
    files.write(
        "app.gv",
        "digraph G {\nS_0 -> S_1 [label=\"S_1 -> S_2\"];\nS_1 -> S_1 [label=\"x\"];\n}",
    );
    for (format, log) in [
        ("monkey", MONKEY),
        ("ape", APE),
        ("fastbot", FASTBOT),
        ("q-testing", Q_TESTING),
        ("scenedroid", SCENEDROID),
        ("droidbot", UTG),
        ("stoat", STOAT_STATES),
    ] {
        let by_powershell = format!("\u{feff}{}", log.replace('\n', "\r\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>();
        for bytes in [log.as_bytes(), &by_powershell] {
            files.write("log", bytes);
            let expected = json!({
                "version": 1, "format": format, "activities": ["app.Help", "app.Home", "app.Shop"],
                "transitions": [{"from": "app.Home", "to": "app.Shop"}],
            });
            assert_eq!(result(&files, &["read", "log"]), expected);
        }
    }
}

#[test]
fn a_merge_is_the_union_or_what_enough_agree_on_and_can_be_merged_again() {
    let files = Jobs::new("");
    files.write("monkey", MONKEY);
    files.write("other", format!("{Q_TESTING}the jumped state is app.\"Odd\"\n"));
    let union = result(&files, &["merge", "monkey", "other"]);
    assert_eq!(union["transitions"].as_array().unwrap().len(), 2);
    files.write("union.json", union.to_string());
    let agreed = result(&files, &["merge", "monkey", "union.json", "--agree", "2"]);
    assert_eq!(agreed["transitions"], json!([{"from": "app.Home", "to": "app.Shop"}]));
    let dot = graph(&files, &["read", "other", "--dot"]).output().unwrap().stdout;
    assert!(String::from_utf8(dot).unwrap().contains(r#""app.Help" -> "app.\"Odd\"";"#));
}

#[test]
fn a_score_counts_each_transition_of_each_app_once() {
    let files = Jobs::new("");
    files.write(
        "truth.csv",
        "\u{feff}To,From,App\r\nB,A,one\r\nC,B,one\r\n,,\r\nB,A,two\r\nC,A,two\r\n",
    );
    files.write("tools.csv", "app,tool,from,to\none,x,A,B\none,x,A,B\ntwo,x,B,C\none,y,A,B\n");
    let scores = result(&files, &["score", "--truth", "truth.csv", "tools.csv", "--agree", "2"]);
    assert_eq!(
        scores["tools"]["x"],
        json!({"reported": 2, "correct": 1, "precision": 0.5, "recall": 0.25, "f1": 1.0 / 3.0})
    );
    assert_eq!(
        (&scores["together"]["reported"], &scores["together"]["precision"]),
        (&json!(1), &json!(1.0))
    );
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let files = Jobs::new("");
    for (name, content) in [
        ("notes", "hello"),
        ("cut.js", &UTG[..90]),
        ("allstates.txt", STOAT_STATES),
        ("semi.csv", "app;from;to\n"),
        ("gap.csv", "app,from,to\none,A,B\none,,B\n"),
    ] {
        files.write(name, content);
    }
    for (arguments, words) in [
        (&["read", "notes"][..], "from no tool"),
        (&["read", "absent"], "cannot read"),
        (&["read", "cut.js"], "once the run has ended"),
        (&["read", "allstates.txt"], "app.gv"),
        (&["merge", "notes", "--agree", "2"], "--agree"),
        (&["score", "--truth", "semi.csv", "semi.csv"], "with commas"),
        (&["score", "--truth", "gap.csv", "gap.csv"], "line 3"),
        (&["unreached", "--apk", "notes"], "Give an APK"),
    ] {
        assert_refused(&mut graph(&files, arguments), 2, &[words]);
    }
}
