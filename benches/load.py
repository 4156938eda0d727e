"""Loads a `slidescout serve` that it starts: sessions at one JPEG a second, then ten times as many.

Needs aiohttp, and Linux for the memory.
"""

import argparse
import asyncio
import json
import random
import re
import subprocess
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp

OVERLOAD = 10
REST_S = 3


@dataclass
class Tally:
    seconds: dict[str, list[float]] = field(default_factory=dict)
    summaries: Counter[str] = field(default_factory=Counter)

    async def call(self, http: aiohttp.ClientSession, method: str, path: str, **how: Any) -> Any:
        """The answer, or None for a refusal."""
        began, answer = time.monotonic(), None
        try:
            async with http.request(method, path, **how) as response:
                status, body = str(response.status), await response.json()
                answer = body if response.ok else None
        except (aiohttp.ClientError, TimeoutError) as error:
            status = type(error).__name__
        kind = f"{method} {path.rsplit('/', 1)[1] if method != 'DELETE' else 'session'} {status}"
        self.seconds.setdefault(kind, []).append(time.monotonic() - began)
        return answer

    def show(self) -> None:
        for kind, times in sorted(self.seconds.items()):
            p50, p99 = (1000 * sorted(times)[int(share * len(times))] for share in (0.5, 0.99))
            print(f"  {kind:32}{len(times):7} calls, p50 {p50:6.0f} ms, p99 {p99:6.0f} ms")
        print(f"  {dict(self.summaries)}", flush=True)


async def fuzzer(
    http: aiohttp.ClientSession, tally: Tally, frames: list[bytes], seconds: int, delay: float
) -> None:
    """It keeps its pace whatever the answers say, and tries again for a session it was refused."""
    began, session = time.monotonic() + delay, None
    for n in range(seconds):
        await asyncio.sleep(began + n - time.monotonic())
        session = session or await tally.call(http, "POST", "/v1/sessions")
        if session:
            path = f"/v1/sessions/{session['id']}/frames"
            await tally.call(http, "POST", path, data=frames[n % len(frames)])
    summary = session and await tally.call(http, "DELETE", f"/v1/sessions/{session['id']}")
    if summary:
        tally.summaries.update({key: summary[key] for key in ("tarpits", "gestures", "skimmed")})


async def probe(http: aiohttp.ClientSession, tally: Tally, seconds: int) -> None:
    for _ in range(2 * seconds):
        await asyncio.gather(tally.call(http, "GET", "/healthz"), asyncio.sleep(0.5))


async def load(url: str, games: list[list[bytes]], sessions: int, seconds: int) -> Tally:
    tally, rng = Tally(), random.Random(0)
    async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as http:
        fuzzers = (
            fuzzer(http, tally, games[n % len(games)], seconds, rng.random())
            for n in range(sessions)
        )
        await asyncio.gather(probe(http, tally, seconds), *fuzzers)
    return tally


def frames_of(case: Path) -> list[bytes]:
    listed = json.loads(case.read_bytes())["frames"]
    return [(case.parent / frame["file"]).read_bytes() for frame in listed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="each session loops the frames of one case")
    parser.add_argument("--binary", default="target/release/slidescout")
    parser.add_argument("--sessions", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("flags", nargs="*", help="for `serve`, after --")
    options = parser.parse_args()
    games = [frames_of(case) for case in sorted(options.cases.rglob("case.json"))]
    if not games:
        parser.error(f"{options.cases} holds no case.json. Give a folder of cases.")
    command = [options.binary, "serve", "--json", "--listen=127.0.0.1:0", "--until-stdin-closes"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command + options.flags, stdin=pipe, stdout=pipe) as server:
        assert server.stdout
        url = json.loads(server.stdout.readline())["url"]
        for times, share_of_time in ((1, 1), (OVERLOAD, 3), (1, 3)):
            sessions, seconds = times * options.sessions, options.seconds // share_of_time
            print(f"{sessions} sessions for {seconds} s")
            asyncio.run(load(url, games, sessions, seconds)).show()
            peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            print(f"  the server's peak so far: {int(peak[0]) * 1024 / 1e6:.0f} MB")
            time.sleep(REST_S)


if __name__ == "__main__":
    main()
