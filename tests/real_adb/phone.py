"""A phone made of real parts. Only Android's Java tools are the built-in phone's."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import isolation
import parts
from links import BareShell, Cable, Server, free_port

BINARY = str(Path(os.environ["SLIDESCOUT_BINARY"]).resolve())
PACKAGE, MONKEY = "dev.slidescout.arcade", "com.android.commands.monkey"
FORWARDED = ["am", "cmd", "dumpsys", "getprop", "input", "logcat", "screencap"]
FORWARDED += ["screenrecord", "settings", "wm"]
TAPPING = "while sleep 0.3; do input tap $((RANDOM % 540)) $((RANDOM % 960)); done"


def eventually(what: str, holds: Callable[[], object]) -> None:
    """The limit only ends a test that would hang."""
    began = time.monotonic()
    while not holds():
        assert time.monotonic() - began < 120, f"never happened: {what}"
        time.sleep(0.02)


def request(port: int, command: str) -> socket.socket:
    link = socket.create_connection(("127.0.0.1", port))
    for service in ("host:transport-any", f"exec:{command}"):
        link.sendall(b"%04x%s" % (len(service), service.encode()))
        assert link.recv(4, socket.MSG_WAITALL) == b"OKAY"
    return link


def ask(port: int, command: str) -> str:
    with request(port, command) as link:
        return link.makefile().read()


class Phone(contextlib.ExitStack):
    link: Server

    def __init__(self, folder: Path, *quirks: str) -> None:
        super().__init__()
        self.folder, self.tools = folder, folder / "bin"
        arcade = self.start([BINARY, "arcade", "--json", *quirks], stdout=subprocess.PIPE)
        assert arcade.stdout
        self.arcade_port: int = json.loads(arcade.stdout.readline())["port"]
        self.make_tools()
        self.game = self.start([PACKAGE, "3600"], executable=shutil.which("sleep"))
        self.environment = {
            k: v for k, v in os.environ.items() if not k.startswith(("ADB", "ANDROID"))
        }
        if isolation.is_closed_off():
            self.connect_adbd()
        else:
            self.link = BareShell(self.tools)
            self.port = self.link.port
            self.environment["ANDROID_ADB_SERVER_PORT"] = str(self.port)
        self.callback(self.link.shutdown)

    def start(self, command: list[Any], **options: Any) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, **options)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def make_tools(self) -> None:
        self.tools.mkdir()
        toybox = parts.program("toybox")
        for name in subprocess.check_output([toybox], text=True).split():
            (self.tools / name).symlink_to(toybox)
        (self.tools / "sh").symlink_to(parts.program("mksh"))
        adb = f"{shutil.which('adb')} -P {self.arcade_port}"
        for name in FORWARDED:
            self.add_tool(name, f'HOME={self.folder} exec {adb} shell -n {name} "$@"')

    def add_tool(self, name: str, script: str) -> None:
        (self.tools / name).write_text(f"#!{self.tools}/sh\n{script}\n")
        (self.tools / name).chmod(0o755)

    def wrap_tool(self, name: str, script: str) -> None:
        """In the script, `$inner` is the tool as it was."""
        inner = (self.tools / name).rename(self.tools / f"inner-{name}")
        self.add_tool(name, f"inner={inner}\n{script}")

    def connect_adbd(self) -> None:
        adbd_port, self.port = free_port(), free_port()
        libraries = [*(parts.ROOT / "usr/lib").glob("*-linux-gnu")]
        search = ":".join(f"{folder}/android:{folder}" for folder in libraries)
        # adbd runs /bin/sh, which is mksh for it alone.
        script = (
            'mount --bind "$0/sh" "$(realpath /bin/sh)" && exec env -i PATH="$0" ADBD_PORT="$1" '
            '"$(echo /lib*/ld-linux*.so.?)" --library-path "$2" "$3"'
        )
        adbd = ["bash", "-c", script, self.tools, str(adbd_port), search, parts.ADBD]
        self.start(["unshare", "--mount", *adbd], stderr=subprocess.DEVNULL)
        self.link = Cable(adbd_port)
        self.serial = f"127.0.0.1:{self.link.port}"
        self.environment |= {"ANDROID_ADB_SERVER_PORT": str(self.port), "ADB_MDNS": "0"}
        self.adb("start-server")
        self.callback(self.adb, "kill-server")
        eventually("adbd answers", lambda: "connected" in self.adb("connect", self.serial))
        self.adb("wait-for-device")

    def adb(self, *words: str) -> str:
        environment = self.environment | {"HOME": str(self.folder)}
        done = subprocess.run(["adb", *words], env=environment, capture_output=True, text=True)
        return done.stdout

    def start_monkey(self) -> None:
        path = {"PATH": str(self.tools)}
        self.monkey = self.start([MONKEY, "-c", TAPPING], executable=self.tools / "sh", env=path)

    def is_monkey_stopped(self) -> bool:
        return Path(f"/proc/{self.monkey.pid}/stat").read_text().rpartition(") ")[2][0] == "T"

    def status(self) -> Any:
        return json.loads(ask(self.arcade_port, "dumpsys arcade"))

    def slidescout(self, command: str, *words: object, **options: Any) -> subprocess.Popen[bytes]:
        line = [BINARY, command, "--json", *map(str, words)]
        return self.start(
            line, env=self.environment, stdout=subprocess.PIPE, cwd=self.folder, **options
        )

    def events(self, kind: str) -> list[Any]:
        """Of a run whose folder is `run`."""
        log = self.folder / "run/events.jsonl"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [event for event in map(json.loads, lines) if event["event"] == kind]
