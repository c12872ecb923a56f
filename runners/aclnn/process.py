"""A worker seen from outside: its start, its deadline, and its death."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import Any

from opgold.runners.aclnn.install import Install
from opgold.runners.aclnn.messages import Request, Step, Trouble
from opgold.runners.backend import Finding, FindingError

# With this process's module path, and so without the working folder in front of it.
_BOOT = (
    "import sys; sys.path[:] = sys.argv[2:]; from opgold.runners.aclnn.worker.serve import main; main(int(sys.argv[1]))"
)
_SECONDS_TO_END = 10
_OUTPUT_QUOTED = 300
_BEFORE_THE_OPERATOR = (Step.START, Step.LOAD, Step.UPLOAD)


class WorkerProcess:
    def __init__(self, install: Install) -> None:
        self._socket, theirs = socket.socketpair()
        self._file = self._socket.makefile("rwb")
        self._output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _BOOT, str(theirs.fileno()), *map(os.path.abspath, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=subprocess.STDOUT,
                cwd=install.folder,
                env={**os.environ, **install.environment},
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for us to handle; it must not look like a crash
            )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: Request, seconds: float) -> Any:
        """Raises `FindingError` if the worker has trouble, dies or takes too long. It is gone then."""
        deadline, step = time.monotonic() + seconds, Step.START
        try:
            self._socket.settimeout(seconds)
            pickle.dump(request, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
            while isinstance(answer := pickle.load(self._file), Step):
                step = answer
                self._socket.settimeout(max(deadline - time.monotonic(), 0.1))
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            hung = isinstance(error, TimeoutError) and self.is_alive
            raise FindingError(self._lost(step, seconds if hung else None)) from None
        except BaseException:
            self.kill()
            raise
        if isinstance(answer, Trouble):
            self.close()
            raise FindingError(Finding("error", answer.reason, answer.message))
        self._pass_on_output()
        return answer

    def close(self) -> None:
        """Let it shut CANN down, if it can."""
        try:
            with suppress(OSError, subprocess.TimeoutExpired):
                self._socket.shutdown(socket.SHUT_WR)
                self._process.wait(_SECONDS_TO_END)
        finally:
            self.kill()

    def kill(self) -> str:
        """With any process that it has started. Returns its last output."""
        if self._output.closed:
            return ""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):  # a driver can hold a process against SIGKILL
            self._process.wait(_SECONDS_TO_END)
        output = self._pass_on_output()
        for resource in (self._file, self._socket, self._output):
            with suppress(OSError):
                resource.close()
        return output

    def _lost(self, step: Step, hung_for: float | None) -> Finding:
        if hung_for is None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_END)
        output = " ".join(self.kill().split())[-_OUTPUT_QUOTED:]
        if hung_for is None:
            reason, message = "crash", f"the worker {_death(self._process.returncode)} during {step.value}"
        else:
            reason, message = "timeout", f"no answer within {hung_for:g} s, during {step.value}; the worker was killed"
        message += f". Its last output: {output}" if output else ""
        return Finding("error" if step in _BEFORE_THE_OPERATOR else "fail", reason, message)

    def _pass_on_output(self) -> str:
        """A kernel's printf, or CANN's log where the user has turned it on."""
        self._output.seek(0)
        text = self._output.read().decode(errors="replace")
        self._output.truncate(self._output.seek(0))  # the worker shares this position
        print(text, end="", file=sys.stderr)
        return text


def _death(status: int | None) -> str:
    if status is None or status >= 0:
        return f"exited with status {status}"
    name = next((each.name for each in signal.Signals if each == -status), str(-status))
    return f"died of signal {name} ({signal.strsignal(-status)})"
