"""One card, served by one worker after another."""

import time
from pathlib import Path
from typing import Any

from opgold.runners.aclnn.messages import Call, CheckHealth, Find, Identity, Reply, Request, Start, Survey
from opgold.runners.aclnn.process import DeviceWorker
from opgold.runners.aclnn.statuses import RUNTIME_ERROR, described
from opgold.runners.backend import Finding, FindingError
from opgold.runners.result import DEVICE_DEAD

PAUSES = (0, 2, 8)  # seconds before each attempt to get a working device; a driver takes time to recover one
_LEAST_START_SECONDS = 30
_LARGEST_CANARY = 2**20  # bytes


class Card:
    def __init__(self, start: Start) -> None:
        self._start = start
        self._worker: DeviceWorker | None = None
        self._canary: Call | None = None  # a call that ran well here, and so tells a dead device from a bad kernel
        self._dead: Finding | None = None

    def identify(self) -> Identity:
        """Starts the first worker, with one attempt."""
        self._worker = DeviceWorker(self._start.install)
        identity: Identity = self._worker.answer(self._start, self._start_seconds)
        return identity

    def find(self, api: str) -> Path | None:
        path: Path | None = self._ask(Find(api), self._start_seconds)
        return path

    def unloadable(self) -> dict[Path, str]:
        problems: dict[Path, str] = self._ask(Survey(), self._start_seconds)
        return problems

    def call(self, call: Call) -> Reply:
        reply: Reply = self._ask(call, self._start.timeout)
        if reply.fault or (reply.refusal and reply.refusal.code == RUNTIME_ERROR):  # either can stick to the context
            self.close()
        elif call.launch and not reply.refusal and not self._canary and sum(map(len, call.images)) <= _LARGEST_CANARY:
            self._canary = call if reply.images != call.images else None  # unless no kernel had anything to do
        return reply

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    @property
    def _start_seconds(self) -> float:
        return max(self._start.timeout, _LEAST_START_SECONDS)

    def _ask(self, request: Request, seconds: float) -> Any:
        if self._dead:
            raise FindingError(self._dead)
        if not (self._worker and self._worker.is_alive):
            self._replace_worker()
        assert self._worker
        return self._worker.answer(request, seconds)

    def _replace_worker(self) -> None:
        suspect = self._worker is not None
        for pause in PAUSES:
            self.close()
            time.sleep(pause)
            try:
                self.identify()
                return self._check_health() if suspect else None
            except FindingError as error:
                problem = error.finding.message
        self.close()
        message = f"device {self._start.device} stays dead after {len(PAUSES)} new workers: {problem}"
        self._dead = Finding("error", DEVICE_DEAD, message)
        raise FindingError(self._dead)

    def _check_health(self) -> None:
        assert self._worker
        self._worker.answer(CheckHealth(), self._start_seconds)
        if self._canary and (fault := self._worker.answer(self._canary, self._start.timeout).fault):
            message = f"a call of {self._canary.api} that ran before now gives {described(fault.code, fault.text)}"
            raise FindingError(Finding("error", DEVICE_DEAD, message))
