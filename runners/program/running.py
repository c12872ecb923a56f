"""One run of a program: no shell, a deadline, and nothing of it left running."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from opgold.system.process import end_with_parent

_MOST_KEPT = 2**20  # bytes, from the end of what it prints


@dataclass(frozen=True)
class Ending:
    status: int | None  # None if it was stopped at the deadline
    log: bytes


def run_program(words: Sequence[str], folder: Path, seconds: float) -> Ending:
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env={**os.environ, "PWD": str(folder)},
            start_new_session=True,
            preexec_fn=end_with_parent,
        )
        try:
            status: int | None = process.wait(seconds)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        log.seek(max(log.seek(0, os.SEEK_END) - _MOST_KEPT, 0))
        return Ending(status, log.read())
