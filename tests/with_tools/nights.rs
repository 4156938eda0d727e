//! Verdicts, scripts, lessons and `farm diff`, on web games from one night to the next.
#![cfg(target_os = "linux")]

use crate::{common::*, pages::in_page};
use serde_json::{Value, json};
use std::{fs, process::Command};

const DEFAULTS: &str = "[defaults]\nclock = 'stepped'\n\
    config = {indicator.sam = false, session.play = false, session.glance = false, \
    explore.new_screen_ms = 500}\n";
const SECRET: &str = "open 'sesame' 42";

fn command(folder: &Jobs, line: &str) -> Command {
    let mut command = slidescout(&["--json"]);
    command.args(line.split(' ')).current_dir(folder.path("")).env("GAME_PASSWORD", SECRET);
    command
}

fn run(folder: &Jobs, line: &str, code: i32) -> Value {
    json(&command(folder, line).output().unwrap(), code)
}

/// Each touch turns a page, and then runs `code`.
fn book(code: &str) -> String {
    format!(
        "<meta name=viewport content=width=device-width><body style='height: 50vh; touch-action: none'>
        <h1 style='margin: 40vh 9vw 0'>Page <span id=number>0</span></h1><script>let page = 0; ontouchend = function turn() {{
            document.body.style.background = `hsl(${{67 * (number.innerText = ++page)}} 60% 60%)`;
            {code}
        }}</script>"
    )
}

#[test]
fn a_working_a_throwing_a_blank_and_a_loading_game_get_their_verdicts() {
    let jobs = Jobs::new(format!("{DEFAULTS}duration = '12s'\n[[job]]\nurl = 'games/*'"));
    let loading = "<h1>Loading 40%</h1><script>onclick = () => {}; fetch('level.json')</script>";
    let counter = "<meta name=viewport content=width=device-width><script src=analytics.js></script>
        <button onclick='this.innerText = ++n' style='margin: 40vh 20vw; padding: 9vw'>Loading Dock</button>
        <script>let n = 0</script>";
    let spinner =
        "<canvas id=c style='width: 100%; margin-top: 40vh'></canvas><script>onclick = () => {};
        setInterval(() => c.getContext('2d').fillText('40%', 99, 99), 99)</script>";
    // An advert's frame, whose panels answer touches.
    let frame = "<meta name=viewport content=width=device-width>
        <body style='background: #732; height: 95vh; touch-action: none'><script src=bundle.js></script><script>
        let n = 0; ontouchend = () => document.body.style.background =
            `linear-gradient(#0000 49%, #000 0 51%, #0000 0) hsl(${67 * ++n} 60% 60%)`</script>";
    let sparse = frame
        .replace("<script src", "<h1 style='position: fixed; inset: 30%'>Pond</h1><script src");
    for (name, page) in [
        ("frame", frame.into()),
        ("sparse", sparse),
        ("works", book("")),
        ("throws", book("page > 2 && null.tile")),
        ("blank", "<body style='background: #246'><script src=game.js></script>".into()),
        ("black", "<body style='background: #000'><script>start()</script>".into()),
        ("loading", loading.into()),
        ("counter", counter.into()),
        ("ended", book("if (page == 4) ontouchend = null")),
        ("spinner", spinner.into()),
        ("shell", "<h1 style='margin: 40vh 0'><a href=#>Pond</a></h1><script>(() => {})()</script><script src=app.js></script>".into()),
    ] {
        jobs.write(&format!("games/{name}/index.html"), page);
    }
    json(&jobs.run(&[]).output().unwrap(), 1);
    for (name, verdict, words) in [
        ("works", "fine", "answers to touches"),
        ("throws", "failed", "'tile'"),
        ("blank", "did_not_load", "game.js is missing"),
        ("frame", "did_not_load", "bundle.js is missing"),
        ("sparse", "fine", "bundle.js is missing"),
        ("black", "did_not_load", "start is not defined"),
        ("ended", "fine", "answers to touches"),
        ("counter", "fine", "analytics.js is missing"),
        ("spinner", "did_not_load", "40%"),
        ("shell", "did_not_load", "app.js is missing"),
        ("loading", "did_not_load", "level.json is missing"),
    ] {
        let (job, run) = (jobs.job(name), &jobs.job(name)["runs"][0]);
        assert!(job["verdict"] == verdict && run["reason"].to_string().contains(words), "{job}");
        let [folder, picture] = ["folder", "picture"].map(|key| run[key].as_str().expect(name));
        assert!(jobs.path("out").join(folder).join(picture).is_file());
    }
    assert_eq!(jobs.read("out/junit.xml").matches("<failure ").count(), 7);
}

#[test]
fn a_diff_names_what_was_fixed_and_added_and_nothing_that_only_moved_or_was_not_reached() {
    let toml = format!("{DEFAULTS}duration = '9s'\n[[job]]\nurl = 'games/*'\n");
    let jobs = Jobs::new(&toml);
    let night = |out: &str, codes: [&str; 4], bundle: &str, more: &str| {
        for (name, code) in ["mended", "broken", "moved", "blocked"].into_iter().zip(codes) {
            let script = format!("<script src={bundle}></script>");
            jobs.write(&format!("games/{name}/index.html"), book(code) + &script);
            let deal = format!("{}function deal(t) {{ t.shuffle() }}", "\n".repeat(out.len()));
            jobs.write(&format!("games/{name}/{bundle}"), deal);
        }
        run(&jobs, &format!("farm run jobs.toml --out {out}{more}"), 1);
    };
    night(
        "monday",
        ["page == 2 && null.coin", "", "deal({})", "page == 4 && null.boss"],
        "a-1f.js",
        "",
    );
    jobs.write("jobs.toml", toml + "mute = [{message = 'shuffle', reason = 'ticket <12>'}]");
    let codes = ["", "page == 2 && null.shop", "\n\ndeal({})", "page %= 2"];
    night("wednesday", codes, "a-c07.js", " --previous monday");

    let diff = run(&jobs, "farm diff monday wednesday", 0);
    for (list, word, job) in [
        ("new", "shop", "broken"),
        ("fixed", "coin", "mended"),
        ("lasting", "shuffle", "moved"),
        ("not_reached", "boss", "blocked"),
    ] {
        let [cause] = &diff[list].as_array().unwrap()[..] else { panic!("{list} in {diff:#}") };
        assert!(cause["message"].to_string().contains(word) && cause["jobs"] == json!([job]));
    }
    let changes = diff["verdicts"].as_array().unwrap();
    assert!(changes.iter().any(|change| change["job"] == "broken" && change["new"] == "failed"));
    run(&jobs, "farm diff monday wednesday --fail-on-new", 1);
    let script = "return [one('h2').innerText, one('.change pre').innerText.includes('shop'),
        one('.change img').naturalWidth > 0, all('h3').at(-1).innerText]";
    assert_eq!(
        in_page(&jobs, "wednesday/report.html", script),
        json!(["Since the batch before", true, true, "error in 1 game (muted: ticket <12>)"])
    );
}

#[test]
fn one_script_and_one_lesson_get_a_game_to_its_checkpoint() {
    let job = "[[job]]\nurl = 'game'\nduration = '22s'\nscript = 'login.toml'\n\
        checkpoints = [{picture = 'riddle/00.jpg'}, {name = 'level 2', console = 'level 2 begins'}]\n\
        mute = [{message = 'no level', reason = 'not built yet'}]";
    let jobs = Jobs::new(format!("{DEFAULTS}{job}"));
    jobs.write("game/index.html", include_str!("../games/riddle.html"));
    for screen in ["consent", "riddle"] {
        run(&jobs, &format!("record {screen} --frames 2 --url game/index.html?{screen}"), 0);
    }
    jobs.write(
        "login.toml",
        "first = [{tap = '50%,25%'}, {type = 'qa 池'}, {tap = '50%,40%'},
            {secret = 'GAME_PASSWORD'}, {tap = '50%,55%'}, {wait_for = 'riddle/00.jpg'}]
        [[whenever]]\npicture = 'consent/00.jpg'\nsteps = [{tap = '87%,80%'}]",
    );
    let line = "farm run jobs.toml --out out --memory lessons";
    run(&jobs, line, 1);
    let first = &jobs.job("game")["runs"][0];
    assert_eq!(first["reason"], "the checkpoint \"level 2\" was not reached");
    assert!(first["checkpoints"][0]["t_ms"].is_u64(), "{first}");

    let page = format!("out/{}/report.html", first["folder"].as_str().unwrap());
    let draw = "
        const tarpit = one(one('.verdict a[href*=tarpit]').hash), screen = tarpit.querySelector('.screen');
        const {left, top, width, height} = screen.getBoundingClientRect();
        for (const [type, x, y] of [['down', 2, 3], ['move', 2, 5], ['move', 2, 8], ['up', 8, 8]])
            screen.dispatchEvent(new PointerEvent('pointer' + type,
                {pointerId: 1, clientX: left + x * width / 10, clientY: top + y * height / 10}));
        const slider = one('#timeline input'), scrub = to => {
            slider.value = to;
            slider.dispatchEvent(new Event('input'));
            return one('#timeline image').getAttribute('href');
        };
        return [tarpit.querySelector('.teach').innerText, scrub(1000) != scrub(slider.max)];";
    let drawn = in_page(&jobs, &page, draw);
    assert_eq!(drawn[1], true, "{drawn}");
    let typed = drawn[0].as_str().unwrap().replacen("slidescout", "\"$0\"", 1);
    let taught =
        Command::new("sh").args(["-c", &typed, BINARY]).current_dir(jobs.path("")).output();
    assert!(taught.as_ref().unwrap().status.success(), "{typed}: {taught:?}");
    let case = fs::read_dir(jobs.path("cases")).unwrap().next().unwrap().unwrap().path();
    let answer: Value = serde_json::from_slice(&fs::read(case.join("case.json")).unwrap()).unwrap();
    assert_eq!(answer["answers"][0]["via"], json!([[35.0, 387.0, 81.0, 433.0]]));
    assert_eq!(run(&jobs, "eval cases", 0)["cases"], 1);

    let second = command(&jobs, line).arg("-vv").output().unwrap();
    json(&second, 0);
    let job = jobs.job("game");
    assert_eq!(job["verdict"], "fine");
    assert_eq!(job["runs"][0]["causes"][0]["message"], "Error: no level for *** (cWE6***==)");
    assert!(!stderr(&second).contains("sesame") && !is_stored_in(&jobs.path("out"), "sesame"));
}
