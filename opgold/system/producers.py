"""Let several iterators run at once, each in a fork of this process."""

import multiprocessing
import signal
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from opgold.system.errors import InputError
from opgold.system.process import end_with_parent

_T = TypeVar("_T")


def from_forks(producers: Sequence[Iterator[_T]]) -> Generator[_T, None, None]:
    """Their items as they come, which must be picklable and not None. Closing this ends the forks."""
    context, connections = multiprocessing.get_context("fork"), []
    with ExitStack() as stack:
        for producer in producers:
            ours, theirs = context.Pipe()
            process = context.Process(target=_produce, args=(producer, theirs))
            with theirs, warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)  # about threads, of which the fork uses none
                process.start()
            connections.append(stack.enter_context(ours))
            stack.callback(process.join)
            stack.callback(process.kill)
        while connections:
            ready = wait(connections)
            for connection in [each for each in connections if each in ready]:
                try:
                    item = connection.recv()
                except (EOFError, OSError):
                    raise InputError("a worker process died, perhaps out of memory; try again with -j 1") from None
                if item is None:
                    connections.remove(connection)
                else:
                    yield item


def _produce(producer: Iterator[object], connection: Connection) -> None:
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for item in producer:
        connection.send(item)
    connection.send(None)
