"""Runs the tests beside this file on Android's real adbd and shell. Arguments go to pytest."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import isolation
import parts

PYTEST = [sys.executable, "-m", "pytest", "-q", "-rs", str(Path(__file__).parent), *sys.argv[1:]]


def main() -> int:
    # adbd ends a command with SIGHUP, which the command would ignore if we ran under `nohup`.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    if os.environ.get("SLIDESCOUT_IN_NAMESPACES"):
        isolation.close_off()
        return subprocess.call(PYTEST)
    parts.unpack()
    # The models cannot be fetched from inside.
    subprocess.run([os.environ["SLIDESCOUT_BINARY"], "setup"], check=True)
    if os.environ.get("SLIDESCOUT_NO_NAMESPACES") or not isolation.is_allowed():
        print("No namespaces: skipping the real adbd and adb server; mksh and toybox are real.")
        return subprocess.call(PYTEST)
    inside = {**os.environ, "SLIDESCOUT_IN_NAMESPACES": "1"}
    return subprocess.call([*isolation.UNSHARE, sys.executable, *sys.argv], env=inside)


if __name__ == "__main__":
    sys.exit(main())
