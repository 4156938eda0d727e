"""A server of our own, which ends when this process does."""

import json
import os
import secrets
import shutil
import subprocess
from importlib import metadata

from ._types import Error


def program() -> str:
    """The one installed with this package, whether or not its folder is on PATH."""
    ours = (
        file for found in metadata.distributions(name="slidescout") for file in found.files or []
    )
    installed = (
        str(file.locate()) for file in ours if file.name in ("slidescout", "slidescout.exe")
    )
    name = os.environ.get("SLIDESCOUT_BINARY") or next(installed, "slidescout")
    if found := shutil.which(name):
        return found
    raise Error(f"{name} is no program. Install the wheel, or correct SLIDESCOUT_BINARY.")


class Server:
    def __init__(self, config: str | os.PathLike[str] | None) -> None:
        # Other users of this machine can reach loopback too.
        self.token = secrets.token_hex()
        command = [program(), "serve", "--json", "--listen=127.0.0.1:0", "--until-stdin-closes"]
        self._process = subprocess.Popen(
            command + ([f"--config={os.fspath(config)}"] if config else []),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"SLIDESCOUT_TOKEN": self.token},
            # At Ctrl-C the fuzzer may still want its summary.
            start_new_session=True,
        )
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            self.close()
            code = self._process.returncode
            raise Error(f"`slidescout serve` ended with code {code}. Its standard error says why.")
        self.url: str = json.loads(line)["url"]

    def close(self) -> None:
        # A forked child may hold our end of its input open.
        self._process.terminate()
        self._process.communicate()
