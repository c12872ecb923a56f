"""Run a program that may hang or crash, and keep what it has printed until then."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from opgold.system.process import death_of

# With this process's module path, and so without the working folder in front of it.
_BOOT = "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); from opgold.cli import main; main()"
_SECONDS_TO_END = 5
_MOST_BYTES = 2**18  # of a longer output, the start and the end are kept


@dataclass(frozen=True)
class Ended:
    output: str  # with that of standard error
    status: int | None  # None if it did not start, or did not end in time
    how: str  # as in "exited with status 2"


def ran(command: Sequence[str], seconds: float, environment: Mapping[str, str] | None = None) -> Ended:
    with tempfile.TemporaryFile() as output:  # unlike a pipe, it is not held open by a child that lives on
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env={**os.environ, **(environment or {})},
                start_new_session=True,
            )
        except OSError as error:
            return Ended("", None, f"could not be started: {error.strerror}")
        try:
            status = process.wait(seconds)
            how = death_of(status)
        except subprocess.TimeoutExpired:
            status, how = None, f"did not end within {seconds:g} s, and was stopped"
        finally:
            _stop(process)
        size = output.seek(0, os.SEEK_END)
        output.seek(0)
        content = output.read(_MOST_BYTES if size <= _MOST_BYTES else _MOST_BYTES // 2)
        if size > _MOST_BYTES:
            output.seek(size - _MOST_BYTES // 2)
            content += b"\n[%d bytes are left out]\n" % (size - _MOST_BYTES) + output.read(_MOST_BYTES // 2)
    return Ended(content.decode(errors="replace").rstrip(), status, how)


def opgold_ran(words: Sequence[str], seconds: float) -> Ended:
    path = json.dumps(list(map(os.path.abspath, sys.path)))
    return ran([sys.executable, "-u", "-c", _BOOT, path, *words], seconds)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """A run writes its results after the first signal. A driver can hold a process against both."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_END)
