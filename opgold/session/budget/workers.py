"""The controller's side: a scheduler for xdist that asks the dealer for each case, and stops in time."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pytest

from opgold.cases.loader.selection import Selection
from opgold.golden.data.recorded import file_of
from opgold.golden.spec.case import Case
from opgold.pytest_plugin import Plan
from opgold.session.budget import tickets
from opgold.session.budget.dealer import Dealer, Turn
from opgold.session.budget.tickets import CHANNEL_INPUT, TICKET, Sender
from opgold.session.engine import Ending, OnResult
from opgold.session.hosts import LOCAL, Worker
from opgold.session.job import Job
from opgold.session.xdist import MOST_CASES_QUEUED, Controller, run_pytest
from opgold.system.alarm import OutOfTime, time_limit

_SECONDS_QUEUED = 0.05  # of cases for each worker, so that it does not wait for a message
_GRACE = 0.5  # seconds for a worker to cut its case off, and then to end, before it is killed
_LONGEST_EXIT = 10
_LEAST_START = 0.2  # seconds by which an operator's first case is late if a backend had to load something


@dataclass
class _Seat:
    """Of one worker."""

    sender: Sender
    turns: deque[Turn] = field(default_factory=deque)  # the first is under way
    since: float = 0  # when that began
    is_ready: bool = False
    warm: set[str] = field(default_factory=set)  # operators that it has computed, and so has loaded all for


class _Dealing(Controller):
    """A pytest plugin, which is also xdist's `Scheduling`."""

    collection_is_completed = True  # a worker starts without waiting for the others

    def __init__(self, plan: Plan, on_result: OnResult, dealer: Dealer) -> None:
        super().__init__(plan, on_result)
        self._dealer, self._clock = dealer, dealer.countdown.budget.clock
        self._seats: dict[Any, _Seat] = {}
        self.nodes: list[Any] = []
        self._folder = Path.cwd()  # pytest runs in another
        self._is_dry = self._is_busy = self.is_late = False

    def may_go_on(self) -> bool:
        self.is_late = self.is_late or (self._dealer.countdown.left < -_GRACE and not self._is_busy)
        return self._is_busy or not self.is_late

    def pytest_xdist_make_scheduler(self) -> "_Dealing":
        self._dealer.prepare()  # while the workers start
        return self

    def pytest_configure_node(self, node: Any) -> None:
        channel = node.workerinput[CHANNEL_INPUT] = node.gateway.newchannel()
        self._seats[node] = _Seat(Sender(channel))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._is_busy = True  # a result must not be half recorded
        seat = self._seats[report.node]
        turn, seconds = seat.turns.popleft(), self._clock() - seat.since
        seat.since += seconds
        if result := self.recorded(replace(turn.entry.case, file=self._folder / turn.entry.case.file), report):
            is_start = result.op not in seat.warm and (result.seconds or 0) > turn.estimate + _LEAST_START
            self._dealer.finished(turn, None if is_start else result.seconds)
            seat.warm |= {result.op} if result.elements or is_start else set()
        else:
            self._dealer.cut_off(turn, seconds, is_warm=bool(seat.warm))
        self._is_dry = self._is_busy = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._is_busy = True
        for seat in (each for each in self._seats.values() if each.turns and self.is_late):
            self._dealer.cut_off(seat.turns[0], self._clock() - seat.since, is_warm=bool(seat.warm))
        if manager := getattr(session.config.pluginmanager.get_plugin("dsession"), "nodemanager", None):
            manager.EXIT_TIMEOUT = min(max(self._dealer.countdown.left, 0) + _GRACE, _LONGEST_EXIT)

    @property
    def has_pending(self) -> bool:
        return any(seat.turns for seat in self._seats.values())

    @property
    def tests_finished(self) -> bool:
        return self._is_dry and not self.has_pending

    def add_node(self, node: Any) -> None:
        self.nodes.append(node)

    def add_node_collection(self, node: Any, *collection: object) -> None:
        self._seats[node].is_ready = True
        node.send_runtest_some([0])  # the spare

    def mark_test_complete(self, node: Any, item_index: int, duration: float = 0) -> None:
        self.schedule()

    def remove_node(self, node: Any) -> str | None:
        """For a worker that has died, xdist then reports its ticket as failed."""
        seat, self._is_dry = self._seats[node], self._is_dry and not self._seats[node].turns
        self.nodes = [each for each in self.nodes if each is not node]
        self._dealer.take_back(list(seat.turns)[1:])
        seat.turns = deque(list(seat.turns)[:1])
        self.schedule()
        return TICKET if seat.turns else None

    def schedule(self) -> None:
        for node in self.nodes:
            seat = self._seats[node]
            while seat.is_ready and not node.shutting_down and len(seat.turns) < MOST_CASES_QUEUED:
                if (wait := sum(turn.estimate for turn in seat.turns)) > _SECONDS_QUEUED:
                    break
                if not (turn := self._dealer.next(wait)):
                    self._is_dry = not seat.turns or self._is_dry
                    break
                self._send(node, seat, turn)

    def _send(self, node: Any, seat: _Seat, turn: Turn) -> None:
        case = replace(turn.entry.case, file=self._folder / turn.entry.case.file, twin=None)
        seat.since = seat.since if seat.turns else self._clock()
        seat.turns.append(turn)
        seat.sender.send(case, turn.most_seconds, self._dealer.countdown.left)
        with suppress(OSError):
            node.send_runtest_some([0])


def _has_file(case: Case) -> bool:
    return any(map(file_of, case.inputs.values()))


def on_workers(dealer: Dealer, job: Job, on_result: OnResult, files_bytes: int, stop_at_first: bool) -> Ending:
    """Its results are those of the cases that ran to their end."""
    workers: Sequence[Worker] = (job.remote or (Worker(LOCAL, job.host),) * dealer.workers)[: dealer.workers]
    # The plan tells which files a remote worker may ask for.
    with_files = [replace(case, twin=None) for case in dealer.cases if job.remote and _has_file(case)]
    dealing = _Dealing(Plan(job, Selection(), with_files, workers, files_bytes), on_result, dealer)
    log = ""
    with suppress(OutOfTime), time_limit(0, unless=dealing.may_go_on):
        log = run_pytest(["-p", tickets.__name__], dealing, len(dealer.cases), stop_at_first=stop_at_first)
    was_stopped = dealing.was_stopped(stop_at_first)
    is_broken = not (was_stopped or dealing.is_late or dealing.tests_finished)
    trouble = dealing.why_broken(log) if is_broken else dealing.dead_device
    return Ending(list(dealing.results.values()), dealing.interrupted, trouble)
