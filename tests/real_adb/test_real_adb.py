import contextlib
import json
import random
import signal
import socket
import time

import pytest

import isolation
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
