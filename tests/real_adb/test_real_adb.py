import contextlib
import json
import random
import re
import signal
import socket
import subprocess
import time

import pytest

import isolation
from app import App
from phone import PACKAGE, Phone, ask, eventually, request

needs_adbd = pytest.mark.skipif(
    not isolation.is_closed_off(), reason="needs the real adbd, which runs only in namespaces"
)


@pytest.fixture
def make_phone(tmp_path):
    with contextlib.ExitStack() as phones:
        yield lambda *quirks: phones.enter_context(Phone(tmp_path, *quirks))


def result(process, code=0):
    output = process.communicate(timeout=120)[0]
    assert process.returncode == code, output
    return json.loads(output)


def interrupted(process, code=0):
    process.send_signal(signal.SIGINT)
    return result(process, code)


def watch(phone, *words):
    phone.start_monkey()
    return phone.slidescout("watch", "--out", "run", *words)


def until_our_finger_is_down(phone):
    eventually("a gesture", lambda: phone.events("gesture"))
    eventually("a finger", lambda: phone.status()["finger_down"] and phone.is_monkey_stopped())


def is_let_go(phone):
    return not phone.is_monkey_stopped() and not phone.status()["finger_down"]


@pytest.mark.parametrize("api", ["25", "33"])
def test_a_stuck_monkey_is_freed_and_plays_on(make_phone, api):
    phone = make_phone("--api", api)
    sidecar = watch(phone)
    eventually("the Monkey stops", phone.is_monkey_stopped)
    # The Monkey may get a touch in while the focus is checked, before the escape is reported.
    eventually("both tutorials are passed", lambda: len(phone.events("escaped")) == 2)
    eventually("the Monkey plays a level", lambda: phone.status()["pages_reached"] > 3)
    assert interrupted(sidecar)["escaped"] == 2
    assert not phone.is_monkey_stopped()


def test_a_link_cut_in_a_stroke_lets_all_go_and_the_run_goes_on(make_phone):
    phone = make_phone()
    sidecar = watch(phone)
    until_our_finger_is_down(phone)
    phone.link.is_cut.set()
    eventually("all is let go", lambda: is_let_go(phone))
    assert phone.status()["pages_reached"] == 2
    phone.link.is_cut.clear()
    eventually("the next lesson is passed", lambda: phone.events("escaped"))
    interrupted(sidecar)


def test_after_sigkill_the_stroke_ends_the_monkey_runs_and_nothing_is_left(make_phone):
    phone = make_phone("--stream", "good", "--capture-ms", "1200")
    sidecar = watch(phone)
    until_our_finger_is_down(phone)
    assert phone.status()["recordings"] == 1
    sidecar.kill()
    eventually("all is let go", lambda: is_let_go(phone) and not phone.status()["recordings"])
    assert phone.status()["pages_reached"] >= 2
    eventually("logcat ends", lambda: "logcat -v" not in ask(phone.port, "ps -A -w -o ARGS"))


def test_a_crash_in_the_log_and_a_process_that_vanishes_are_both_seen(make_phone):
    phone = make_phone()
    sidecar = watch(phone, "--dry-run", "--package", PACKAGE)
    eventually("a tarpit", lambda: phone.events("tarpit"))
    ask(phone.arcade_port, f"am crash {PACKAGE}")
    eventually("the crash", lambda: phone.events("crash"))
    phone.game.kill()
    phone.game.wait()
    eventually("the death", lambda: len(phone.events("crash")) == 2)
    assert [cause["kind"] for cause in interrupted(sidecar, 1)["causes"]] == ["java", "exit"]


def test_doctor_passes_a_whole_lease_and_a_stroke(make_phone):
    checks = result(make_phone().slidescout("doctor", "--stroke"))["checks"]
    passed = {check["name"] for check in checks if check["status"] == "ok"}
    assert passed >= {"capture", "crash log", "window in front", "pause", "stroke"}, checks


@pytest.mark.parametrize(
    ("job", "holds_the_request"), [("(sleep 9; true)", True), ("sleep 9", False)]
)
def test_the_built_in_shell_holds_a_request_where_mksh_does(make_phone, job, holds_the_request):
    phone = make_phone()
    for port in (phone.port, phone.arcade_port):
        with request(port, f"trap '' HUP; {job} </dev/null >/dev/null 2>&1 & echo on") as link:
            assert link.recv(3, socket.MSG_WAITALL) == b"on\n"
            time.sleep(3)
            link.setblocking(False)
            with pytest.raises(BlockingIOError) if holds_the_request else contextlib.nullcontext():
                assert link.recv(1) == b""


def job_file(phone, lines):
    job = f"[[job]]\nname = 'game'\npackage = '{PACKAGE}'\nduration = '3s'\n{lines}\n"
    (phone.folder / "jobs.toml").write_text(job)
    return phone.slidescout("farm", "run", "jobs.toml", "--out", "out", "--serial", phone.serial)


@needs_adbd
def test_an_apk_arrives_whole_and_may_replace_or_be_test_only(make_phone):
    phone, apk = make_phone(), random.Random(0).randbytes(3_000_000)
    (phone.folder / "game.apk").write_bytes(apk)
    received = phone.folder / "received"
    forwarded = (phone.tools / "cmd").rename(phone.tools / "forwarded")
    phone.add_tool(
        "cmd",
        f'[ "$1 $2 $3 $4 $5" = "package install -r -t -S" ] || exec {forwarded} "$@"\n'
        f"head -c $6 > {received}; echo Success",
    )
    result(job_file(phone, "apk = 'game.apk'"))
    assert received.read_bytes() == apk


@needs_adbd
def test_a_fuzzer_can_start_the_adb_server_again(make_phone):
    phone = make_phone()
    restart = f"adb kill-server; adb start-server && adb connect {phone.serial} && touch restarted"
    job_file(phone, f"reset = \"sh -c 'HOME=.; {restart}'\"").communicate(timeout=120)
    assert (phone.folder / "restarted").exists()


def explore_app(phone, *words, **options):
    (phone.folder / "soon.toml").write_text("[explore]\nreach_after_ms = 1000\n")
    usual = ["--package", PACKAGE, "--seed", 1, "--config", "soon.toml", "--out", "run"]
    return phone.slidescout("explore", *usual, "--no-escape", *words, **options)


def short(names):
    return {name.removeprefix(f"{PACKAGE}.") for name in names}


def test_reach_starts_what_the_shell_may_and_says_why_not_the_rest(make_phone):
    phone = make_phone()
    app = App(phone)
    explorer = explore_app(phone, "--reach", "--duration", "2m")

    def reasons():
        events = phone.events("not_entered")
        return {event["scene"].rpartition(".")[2]: event["reason"] for event in events}

    eventually("the last has been tried", lambda: "Vault" in reasons())
    outcome = interrupted(explorer)
    scenes, entered = outcome["scenes"], {"Level", "Link", "Bonus"}
    why_not = {
        "Vault": "not exported",
        "Staff": "needs arcade.STAFF",
        "Gone": "no such activity",
        "Flash": "did not show",
        "Mine": "did not show",
    }
    assert short(scenes["all"]) == {"Main", *entered, *why_not}
    assert short(scenes["forced"]) == entered
    assert short(scenes["displayed"]) == {"Main", *entered}
    assert all(words in reasons()[name] for name, words in why_not.items()), reasons()
    assert outcome["causes"] == []
    assert [cause["kind"] for cause in outcome["forced_causes"]] == ["java"]
    calls = [" ".join(call[:3]).rpartition(".")[2] for call in app.calls()]
    assert "Main" in calls[calls.index("Mine") : calls.index("Staff")], "it is started again"
    assert app.starts() == {
        "Level": [
            *("--es", 'it\'s a "key"; $(echo no)', "1"),
            *("--ei", "level", "1", "--el", "since", "1", "--ei", "stage", "1"),
        ],
        "Link": [
            *("-a", "android.intent.action.VIEW"),
            *("-d", "https://arcade.invalid/gift/1?gift%20code=1"),
        ],
        "Door": ["-a", "arcade.BONUS"],
        "Mine": ["-a", "android.intent.action.MAIN"],
        "Staff": ["--ei", "rank", "1"],
        "Flash": [],
        "Vault": [],
        "Gone": [],
    }, "each argument arrives whole, and neither the advert nor the shop is started"


def test_reach_needs_a_whole_apk(make_phone):
    phone = make_phone()
    app = App(phone)
    app.apk.write_bytes(app.apk.read_bytes()[:1000])
    for words, code in ((["--apk", app.apk], 2), ([], 3)):
        explorer = explore_app(phone, "--reach", *words, stderr=subprocess.PIPE)
        assert b"cut short" in explorer.communicate(timeout=120)[1]
        assert explorer.returncode == code


def test_a_secret_is_typed_whole_checkpoints_are_seen_and_nothing_is_forced(make_phone):
    phone = make_phone()
    app = App(phone)
    app.log_the_login()
    secret = r"""-d zq1 'zq2' "zq3" $HOME `zq4` 5%s %% \zq5; zq6 & *!~ #zq7 text zq8 """ * 2
    phone.environment["SLIDESCOUT_SECRET_PASSWORD"] = secret
    steps = '{secret = "SLIDESCOUT_SECRET_PASSWORD"}, {type = "\\n"}'
    (phone.folder / "login.toml").write_text(f"first = [{steps}]")
    signs = ["activity:.Level", "console:signed in", "activity:Vault", "console:another app"]
    words = ["-vv", "--script", "login.toml", "--apk", app.apk, "--duration", "15s"]
    with open(phone.folder / "said", "w") as said:
        explorer = explore_app(phone, *words, *(f"--checkpoint={it}" for it in signs), stderr=said)
        outcome = result(explorer, 1)
    assert app.typed.read_text() == secret
    reached = {event["name"] for event in phone.events("checkpoint") if event["reached"]}
    assert reached == {".Level", "signed in"}
    assert "***" in outcome["causes"][0]["message"]
    written = [phone.folder / "said", *(phone.folder / "run").rglob("*.*")]
    texts = [path.read_text() for path in written if path.suffix not in (".jpg", ".png")]
    assert "exec:" in texts[0], "the calls to the phone are logged"
    assert not re.search(r"\Wzq\d|%szq\d", "".join([*texts, json.dumps(outcome)]))
    assert (app.starts(), outcome["scenes"]["forced"]) == ({}, [])
    assert short(outcome["scenes"]["displayed"]) == {"Main", "Level"}
