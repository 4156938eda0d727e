import json
import os
import subprocess

import adbutils
import pytest


@pytest.fixture
def start():
    """Runs a slidescout command that serves, and gives its first line."""
    started = []

    def run(*arguments):
        command = [os.environ["SLIDESCOUT_BINARY"], *arguments, "--json"]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        return json.loads(started[-1].stdout.readline())

    yield run
    for process in started:
        process.terminate()
        process.communicate()


@pytest.fixture
def phone(start):
    served = start("arcade", "orchard")
    return adbutils.AdbClient("127.0.0.1", served["port"]).device(served["serial"])
