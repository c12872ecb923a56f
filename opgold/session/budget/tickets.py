"""
The worker's side, a pytest plugin. It has one item, a ticket, which xdist runs once for each case that is sent.

So a worker gets only the cases that it runs, and each is chosen as late as possible.
"""

import io
import pickle
import queue
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pytest

from opgold.golden.spec.case import Case
from opgold.pytest_plugin import PLAN, CaseItem
from opgold.system.alarm import OutOfTime, time_limit

CHANNEL_INPUT = "opgold_cases"  # in xdist's workerinput
TICKET = "ticket"


class Sender:
    """One pickler for all cases of a worker, so that what they share, such as an operator, is sent once."""

    def __init__(self, channel: Any) -> None:
        self._channel, self._buffer = channel, io.BytesIO()
        self._pickler = pickle.Pickler(self._buffer)

    def send(self, case: Case, most_seconds: float, seconds_left: float) -> None:
        """The clocks of two hosts differ, so the end of the run is told in seconds from now."""
        self._pickler.dump(case)
        with suppress(OSError):  # xdist is about to find the worker dead
            self._channel.send((self._buffer.getvalue(), float(most_seconds), float(seconds_left)))
        self._buffer.truncate(self._buffer.seek(0))


class Ticket(pytest.Item):
    def __init__(self, *, channel: Any, **kwargs: Any) -> None:
        super().__init__(name=TICKET, nodeid=TICKET, **kwargs)
        self._buffer, self._messages = io.BytesIO(), queue.SimpleQueue[tuple[float, Any]]()
        self._unpickler = pickle.Unpickler(self._buffer)
        channel.setcallback(lambda message: self._messages.put((time.monotonic(), message)), endmarker=None)

    def runtest(self) -> None:
        """A case that is cut off has a report without a result."""
        received, message = self._messages.get()
        if message is None:
            return
        content, most_seconds, seconds_left = message
        self._buffer.truncate(self._buffer.seek(0))
        self._buffer.write(content)
        self._buffer.seek(0)
        case, plan, end = self._unpickler.load(), self.config.stash[PLAN], received + seconds_left
        job = replace(plan.job, time_limit=lambda: time_limit(min(most_seconds, end - time.monotonic())))
        item = CaseItem.from_parent(self.session, nodeid=TICKET, case=case, plan=replace(plan, job=job))

        def run() -> None:
            if time.monotonic() < end:
                with suppress(OutOfTime):
                    item.runtest()

        call = pytest.CallInfo.from_call(run, "call", reraise=(pytest.exit.Exception, KeyboardInterrupt))
        report = item.ihook.pytest_runtest_makereport(item=item, call=call)
        report.nodeid = TICKET
        self.ihook.pytest_runtest_logreport(report=report)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    if given := getattr(config, "workerinput", None):
        items[:] = [Ticket.from_parent(session, channel=given[CHANNEL_INPUT])]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> bool:
    """xdist runs an item only once it knows the next, so each worker has a spare ticket, which is its last."""
    if nextitem:
        item.runtest()
    return True
