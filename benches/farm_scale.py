"""Times 300 and 3,000 tiny jobs, on this machine and over a `nats-server` that it starts.

Needs Linux. Exits with 1 if the larger batch takes over 12 times the time or twice the memory.
"""

import argparse
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

SIZES = (300, 3000)
MOST_TIME_RATIO = 12
MOST_MEMORY_RATIO = 2


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measured(command: list[str]) -> tuple[Cost, dict[str, object]]:
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed. Run it by hand to see why.")
    return Cost(time.perf_counter() - began, usage.ru_maxrss / 1000), json.loads(printed)


@contextmanager
def running(command: list[str]) -> Iterator[None]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def locally(farm: list[str], jobs: Path) -> tuple[Cost, dict[str, object]]:
    return measured([*farm, "run", str(jobs), "--out", str(jobs.with_name("out")), "--json"])


def over_nats(farm: list[str], jobs: Path) -> tuple[Cost, dict[str, object]]:
    """From `submit` to the report. The memory is the larger of those two commands'."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    nats = ["--nats", f"nats://127.0.0.1:{port}", "--json"]
    with running(["nats-server", "-js", "-sd", str(jobs.parent), "-a", "127.0.0.1", f"-p={port}"]):
        time.sleep(1)
        with running([*farm, "worker", *nats]):
            submit, submitted = measured([*farm, "submit", str(jobs), *nats])
            wait = [str(submitted["batch"]), "--wait", "--out", str(jobs.with_name("out"))]
            report, summary = measured([*farm, "report", *wait, *nats])
    return Cost(submit.seconds + report.seconds, max(submit.megabytes, report.megabytes)), summary


def cost_of(
    way: Callable[[list[str], Path], tuple[Cost, dict[str, object]]], binary: str, count: int
) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        jobs = Path(folder, "jobs.toml")
        job = "[[job]]\nname = 'job {}'\narcade = 'gems'\nduration = '1ms'\n"
        jobs.write_text("".join(map(job.format, range(count))))
        cost, summary = way([binary, "farm"], jobs)
    if summary["passed"] != count:
        sys.exit(f"not all {count} jobs passed: {summary}")
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/slidescout")
    parser.add_argument("--rounds", type=int, default=3)
    options, has_missed = parser.parse_args(), False
    for way in (locally, over_nats):
        rounds = [[cost_of(way, options.binary, n) for n in SIZES] for _ in range(options.rounds)]
        small, large = (
            Cost(*map(statistics.median, zip(*costs, strict=True)))
            for costs in zip(*rounds, strict=True)
        )
        times, memories = large.seconds / small.seconds, large.megabytes / small.megabytes
        print(
            f"{way.__name__}: {small.seconds:.1f} s and {large.seconds:.1f} s ({times:.1f} times), "
            f"{small.megabytes:.0f} MB and {large.megabytes:.0f} MB ({memories:.2f} times)",
            flush=True,
        )
        has_missed |= times > MOST_TIME_RATIO or memories > MOST_MEMORY_RATIO
    sys.exit(has_missed)


if __name__ == "__main__":
    main()
