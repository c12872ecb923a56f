"""Call a function in a fork of this process, so that a crash or a hang costs one call."""

import faulthandler
import multiprocessing
import signal
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from opgold.system.process import death_of, end_with_parent


class ForkLostError(Exception):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason  # "crash" or "timeout"


class Fork:
    """The function need not be picklable, but its argument and its result must."""

    def __init__(self, function: Callable[[Any], Any], on_start: Callable[[], None]) -> None:
        self._function, self._on_start = function, on_start
        self._running: tuple[BaseProcess, Connection] | None = None

    def call(self, argument: object, seconds: float) -> Any:
        process, connection = self._running = self._running or self._started()
        try:
            connection.send(argument)
            if connection.poll(seconds):
                return connection.recv()
            lost = ForkLostError("timeout", f"no answer within {seconds:g} s")
        except (EOFError, OSError):
            process.join()
            lost = ForkLostError("crash", f"its process {death_of(process.exitcode)}")
        self.close()
        raise lost

    def close(self) -> None:
        if self._running:
            process, connection = self._running
            process.kill()
            process.join()
            connection.close()
        self._running = None

    def _started(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("fork")
        ours, theirs = context.Pipe()
        process = context.Process(target=self._serve, args=(theirs,))
        with theirs, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # about threads, of which the fork uses none
            process.start()
        return process, ours

    def _serve(self, connection: Connection) -> None:
        end_with_parent()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
        faulthandler.disable()
        self._on_start()
        while True:
            connection.send(self._function(connection.recv()))
