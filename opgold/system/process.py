"""A worker process seen from outside: its start, its deadline, and its death."""

import ctypes
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import IO, Any, Protocol

from opgold.system.channel import Channel, shared_memory
from opgold.system.errors import InputError
from opgold.system.process_table import MARK, Process

# With this process's module path, and so without the working folder in front of it.
_BOOT = "import sys; sys.path[:] = sys.argv[3:]; from {} import main; main(*map(int, sys.argv[1:3]))"
DEFAULT_TIMEOUT, _LONGEST_TIMEOUT = 300.0, 10**6
SECONDS_TO_END = 10
_OUTPUT_QUOTED = 300
_PR_SET_PDEATHSIG = 1


class WorkerLostError(Exception):
    def __init__(self, reason: str, message: str, step: Enum) -> None:
        super().__init__(message)
        self.reason, self.step = reason, step  # the reason is "crash" or "timeout"


class Cargo(Protocol):
    """Raw bytes that follow a request, and those that come before its answer."""

    def send(self, channel: Channel) -> None: ...

    def take(self, piece: memoryview) -> None: ...


def checked_timeout(seconds: float | None) -> float:
    if seconds is not None and not 0 < seconds <= _LONGEST_TIMEOUT:
        raise InputError(f"--timeout takes seconds, above 0 and up to {_LONGEST_TIMEOUT}, not {seconds:g}")
    return seconds or DEFAULT_TIMEOUT


def end_with_parent(*descriptors: int) -> None:
    """In the worker. Inside a hung C call, nothing else would notice that the parent is gone."""
    if MARK not in os.environ:  # under a wrapper, the parent is not opgold
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)


class WorkerProcess:
    """The `main` of its module gets the descriptors of a `Channel`. It announces steps, and answers each request."""

    _output: IO[bytes]

    def __init__(self, module: str, folder: Path, environment: Mapping[str, str]) -> None:
        memory, (ours, theirs) = shared_memory(), socket.socketpair()
        self._channel = Channel(ours.detach(), memory)
        self.last_output = ""
        self._output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        with theirs:
            descriptors = (theirs.fileno(), memory)
            self._process = subprocess.Popen(
                [sys.executable, "-c", _BOOT.format(module), *map(str, descriptors), *map(os.path.abspath, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=subprocess.STDOUT,
                cwd=folder,
                env={**os.environ, **environment},
                pass_fds=descriptors,
                start_new_session=True,  # Ctrl-C is for us to handle; it must not look like a crash
            )
        self.worker: Process | None = Process(self._process.pid)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: object, seconds: float, step: Enum, cargo: Cargo | None = None) -> Any:
        """Raises `WorkerLostError` if the worker dies or takes too long. It is gone then."""
        channel = self._channel
        channel.deadline = time.monotonic() + seconds
        if self._output.closed:
            raise self._lost(step, None)
        channel.announce(step)
        try:
            channel.send(request)
            if cargo:
                cargo.send(channel)
            channel.flush()
            while isinstance(answer := channel.receive(), memoryview) and cargo:
                cargo.take(answer)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            hung = isinstance(error, TimeoutError) and self.is_alive
            raise self._lost(channel.last_step(), seconds if hung else None) from None
        except BaseException:
            self.kill()
            raise
        self.last_output = self._pass_on_output()
        return answer

    def close(self) -> None:
        """Let it end in good order, if it can."""
        try:
            with suppress(OSError, subprocess.TimeoutExpired):
                self._channel.end_requests()
                self._process.wait(SECONDS_TO_END)
        finally:
            self.kill()

    def kill(self) -> str:
        """With any process that it has started. Returns its last output."""
        if self._output.closed:
            return ""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):  # a driver can hold a process against SIGKILL
            self._process.wait(SECONDS_TO_END)
        output = self._pass_on_output()
        self._channel.close()
        self._output.close()
        return output

    def _lost(self, step: Enum, hung_for: float | None) -> WorkerLostError:
        ending, output = self._last_words(is_hung=hung_for is not None)
        if hung_for is None:
            reason, message = "crash", f"the worker {ending} during {step.value}"
        else:
            reason, message = "timeout", f"no answer within {hung_for:g} s, during {step.value}; the worker was killed"
        return WorkerLostError(reason, message + quoted_output(output), step)

    def _last_words(self, *, is_hung: bool) -> tuple[str, str]:
        """It is killed. Gives how it has ended, and its last output."""
        if not is_hung:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(SECONDS_TO_END)
        output = self.kill()
        return death_of(self._process.returncode), output

    def _pass_on_output(self) -> str:
        """What a kernel or a plugin prints, or CANN's log where the user has turned it on."""
        if not self._output.tell():
            return ""
        self._output.seek(0)
        text = self._output.read().decode(errors="replace")
        self._output.truncate(self._output.seek(0))  # the worker shares this position
        print(text, end="", file=sys.stderr)
        return text


def quoted_output(output: str) -> str:
    """To end a message with."""
    return f". Its last output: {end}" if (end := " ".join(output.split())[-_OUTPUT_QUOTED:]) else ""


def death_of(status: int | None) -> str:
    if status is None or status >= 0:
        return f"exited with status {status}"
    name = next((each.name for each in signal.Signals if each == -status), str(-status))
    return f"died of signal {name} ({signal.strsignal(-status)})"
