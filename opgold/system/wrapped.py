"""A worker process that another program starts, such as a simulator or a debugger."""

import os
import re
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any

from opgold.system.channel import Channel, shared_memory
from opgold.system.process import SECONDS_TO_END, Cargo, WorkerLostError, WorkerProcess, death_of, quoted_output
from opgold.system.process_table import MARK, Process, family, kill_family
from opgold.system.wrapped_start import FATAL_ERROR, SOCKET, write_script

_POLL_SECONDS = 0.05
_PLAIN_FOLDER = re.compile(r"[\w./-]{1,60}", re.ASCII)  # a socket's path is short, and tools refuse other characters
_FATAL_SIGNALS = {  # as faulthandler names them
    "Segmentation": signal.SIGSEGV,
    "Aborted": signal.SIGABRT,
    "Bus": signal.SIGBUS,
    "Floating": signal.SIGFPE,
    "Illegal": signal.SIGILL,
}


class WrappedProcess(WorkerProcess, ABC):
    """
    The worker may be any descendant of the wrapper. It connects to a socket in a private folder, at the first request.

    Only that connection tells whether it lives, since a wrapper's exit status says nothing about its program.
    """

    patience: float = SECONDS_TO_END  # for the wrapper to finish, once the worker has ended in good order

    def __init__(self, module: str, folder: Path, environment: Mapping[str, str]) -> None:
        temporary = tempfile.gettempdir()
        self.private = Path(tempfile.mkdtemp(prefix="opgold-", dir=temporary if _is_plain(temporary) else "/tmp"))
        self._folder, self._environment = folder, {**environment, MARK: str(self.private)}
        self._script = write_script(module, self.private, folder, self._environment)
        self._output = (self.private / "output.txt").open("a+b", buffering=0)
        self._read_to, self.last_output = 0, ""
        self._lifeline: socket.socket | None = None
        self._was_started = False
        self.worker: Process | None = None  # None if it cannot be seen from here, as in a container
        self.was_cut_off = False  # the wrapper died, or was still at work when its time was up

    @abstractmethod
    def _command(self, program: Sequence[str]) -> list[str]: ...

    def _connected(self) -> None:
        """The worker is there, and has had no request yet."""

    def _ended(self) -> None:
        """All processes are gone, and the private folder is still there."""

    @property
    def is_alive(self) -> bool:
        return not (self._output.closed or (self._lifeline and self._has_ended(0)))

    @property
    def family(self) -> list[Process]:
        return family(str(self.private), self._process.pid)

    def ask(self, request: object, seconds: float, step: Enum, cargo: Cargo | None = None) -> Any:
        if not (self._lifeline or self._output.closed):
            try:
                self._connect(seconds, step)
            except BaseException:
                self.kill()
                raise
        return super().ask(request, seconds, step, cargo)

    def close(self) -> None:
        """A simulator may crash or hang in its teardown. Every answer is in by then."""
        try:
            if self._lifeline and not self._output.closed:
                with suppress(OSError):
                    self._channel.end_requests()
                self._has_ended(SECONDS_TO_END)
                self._let_wrapper_finish(self.patience)
        finally:
            self.kill()

    def kill(self) -> str:
        if self._output.closed:
            return ""
        self._kill_all()
        output = self._pass_on_output()
        self._ended()
        if self._lifeline:
            self._channel.close()
            self._lifeline.close()
        self._output.close()
        shutil.rmtree(self.private, ignore_errors=True)
        return output

    def _connect(self, seconds: float, step: Enum) -> None:
        """Most wrappers take one executable file, and some no more than that. A debugger needs a binary."""
        deadline, problems = time.monotonic() + seconds, []
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(self.private / SOCKET))
            listener.listen()
            for program in ([str(self._script)], [sys.executable, str(self._script)]):
                try:
                    self._start(self._command(program))
                    if self._accept(listener, deadline):
                        return self._connected()
                    problem = f"{death_of(self._process.poll())} without starting the worker"
                except TimeoutError:
                    message = f"the wrapper did not start the worker within {seconds:g} s, and was killed"
                    raise WorkerLostError("timeout", message + quoted_output(self.kill()), step) from None
                except OSError as error:
                    problem = f"cannot be run: {error}"
                self._kill_all()
                problems.append(f"the wrapper {problem}{quoted_output(self._new_output())}")
        raise WorkerLostError("crash", problems[0], step)

    def _start(self, command: Sequence[str]) -> None:
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=subprocess.STDOUT,
            cwd=self._folder,
            env={**os.environ, **self._environment},
            start_new_session=True,
        )
        self._was_started = True

    def _accept(self, listener: socket.socket, deadline: float) -> bool:
        """False once nothing is left that could connect."""
        while not select.select([listener], [], [], _POLL_SECONDS)[0]:
            if (status := self._process.poll()) is not None and (status or not self.family):
                return False
            if time.monotonic() > deadline:
                raise TimeoutError
        memory, (ours, theirs) = shared_memory(), socket.socketpair()
        self._channel, self._lifeline = Channel(ours.detach(), memory), listener.accept()[0]
        with theirs, suppress(OSError, ValueError):  # if it has just died, the first request finds that
            self._lifeline.settimeout(SECONDS_TO_END)
            claimed = Process(int(self._lifeline.recv(32)))
            self.worker = claimed if str(self._script) in claimed.words else None
            socket.send_fds(self._lifeline, [b"."], [theirs.fileno(), memory])
        return True

    def _has_ended(self, within: float) -> bool:
        assert self._lifeline
        watch = select.poll()
        watch.register(self._lifeline, select.POLLIN)
        return bool(watch.poll(1000 * within))

    def _let_wrapper_finish(self, seconds: float) -> None:
        """It may write its log only now."""
        if self.worker and not self._has_ended(0):
            self.worker.kill()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        status, is_the_worker = self._process.returncode, self.worker == Process(self._process.pid)
        self.was_cut_off = status is None or (status < 0 and not (is_the_worker or self._fatal_signal()))

    def _kill_all(self) -> None:
        if self._was_started:
            kill_family(str(self.private), self._process.pid)
            self._process.kill()
            with suppress(subprocess.TimeoutExpired):  # a driver can hold a process against SIGKILL
                self._process.wait(SECONDS_TO_END)

    def _last_words(self, *, is_hung: bool) -> tuple[str, str]:
        if self._output.closed:
            return "was gone", ""
        if not is_hung:
            self._has_ended(SECONDS_TO_END)
        self._let_wrapper_finish(SECONDS_TO_END)
        status = (
            self._process.returncode if self.worker == Process(self._process.pid) else -self._fatal_signal() or None
        )
        return "ended" if status is None else death_of(status), self.kill()

    def _fatal_signal(self) -> int:
        file = self.private / FATAL_ERROR
        heading = file.read_text(errors="replace").partition("\n")[0] if file.exists() else ""
        return next((number for name, number in _FATAL_SIGNALS.items() if name in heading), 0)

    def _pass_on_output(self) -> str:
        print(text := self._new_output(), end="", file=sys.stderr)
        return text

    def _new_output(self) -> str:
        """The wrapper may write at any time, so the file is never cut."""
        descriptor = self._output.fileno()
        data = os.pread(descriptor, max(os.fstat(descriptor).st_size - self._read_to, 0), self._read_to)
        self._read_to += len(data)
        return data.decode(errors="replace")


def _is_plain(folder: str) -> bool:
    return bool(_PLAIN_FOLDER.fullmatch(folder)) and not os.statvfs(folder).f_flag & os.ST_NOEXEC
