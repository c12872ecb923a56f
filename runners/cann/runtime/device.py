"""One device, served by one worker after another."""

import time
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any

from opgold.runners.cann.runtime.messages import Call, CheckHealth, Find, Reply, Start, Survey
from opgold.runners.cann.runtime.process import DeviceWorker
from opgold.runners.cann.runtime.statuses import RUNTIME_ERROR, described
from opgold.runners.cann.runtime.transfer import Transfer
from opgold.runners.observation import Diagnosis, DiagnosisError
from opgold.runners.result import DEVICE_DEAD
from opgold.runners.timing.sampling import deadline_for
from opgold.system.process import Cargo

PAUSES = (0, 2, 8)  # seconds before each attempt to get a working device; a driver takes time to recover one
_LEAST_START_SECONDS = 30
LARGEST_CANARY = 2**20  # bytes
MOST_ABANDONED_EXECUTORS = 1000  # then the worker is replaced, which frees them


class Supervisor(ABC):
    """It replaces a lost worker, and gives up on a device that stays dead."""

    def __init__(self, start: object, number: int, start_seconds: float) -> None:
        self._start_request, self._number, self._start_seconds = start, number, start_seconds
        self._worker: DeviceWorker | None = None
        self._dead: Diagnosis | None = None

    def identify(self) -> Any:
        """Starts the first worker, with one attempt, and gives its answer."""
        self._worker = self._new_worker()
        return self._worker.answer(self._start_request, self._start_seconds)

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    @abstractmethod
    def _new_worker(self) -> DeviceWorker: ...

    @abstractmethod
    def _check_health(self, worker: DeviceWorker) -> None:
        """Of a worker that replaces a lost one. Raises `DiagnosisError`."""

    def _ask(self, request: object, seconds: float, cargo: Cargo | None = None) -> Any:
        if self._dead:
            raise DiagnosisError(self._dead)
        if not (self._worker and self._worker.is_alive):
            self._replace_worker()
        assert self._worker
        return self._worker.answer(request, seconds, cargo)

    def _replace_worker(self) -> None:
        suspect = self._worker is not None
        for pause in PAUSES:
            self.close()
            time.sleep(pause)
            try:
                self.identify()
                assert self._worker
                return self._check_health(self._worker) if suspect else None
            except DiagnosisError as error:
                problem = error.diagnosis.message
        self.close()
        message = f"device {self._number} stays dead after {len(PAUSES)} new workers: {problem}"
        self._dead = Diagnosis("error", DEVICE_DEAD, message)
        raise DiagnosisError(self._dead)


class Device(Supervisor):
    """For aclnn calls."""

    def __init__(self, start: Start) -> None:
        super().__init__(start, start.device, max(start.timeout, _LEAST_START_SECONDS))
        self._start = start
        self._canary: Call | None = None  # a call that ran well here, and so tells a dead device from a bad kernel

    def find(self, api: str) -> Path | None:
        path: Path | None = self._ask(Find(api), self._start_seconds)
        return path

    def unloadable(self) -> dict[Path, str]:
        problems: dict[Path, str] = self._ask(Survey(), self._start_seconds)
        return problems

    def call(self, call: Call) -> Reply:
        transfer = Transfer(call.images)
        reply: Reply = self._ask(call, self._start.timeout, transfer)
        reply, status = reply if reply.fault else replace(reply, images=transfer.returned), reply.error_status
        is_spoilt = reply.fault or (status and status.code == RUNTIME_ERROR)  # either can stick to the context
        if is_spoilt or reply.abandoned_executors >= MOST_ABANDONED_EXECUTORS:
            self.close()
        elif call.launch and not (status or self._canary) and sum(each[-1][1] for each in call.spans) <= LARGEST_CANARY:
            pairs = zip(call.images, reply.images, strict=True)
            self._canary = call if any(old.whole() != new.whole() for old, new in pairs) else None  # or nothing ran
        return reply

    def time(self, call: Call) -> Reply:
        reply: Reply = self._ask(call, deadline_for(self._start.timeout), Transfer(call.images))
        if reply.fault:
            self.close()
        return reply

    def _new_worker(self) -> DeviceWorker:
        install = self._start.install
        return DeviceWorker("opgold.runners.cann.runtime.worker.serve", install.folder, install.environment)

    def _check_health(self, worker: DeviceWorker) -> None:
        worker.answer(CheckHealth(), self._start_seconds)
        canary = self._canary
        if canary and (fault := worker.answer(canary, self._start.timeout, Transfer(canary.images)).fault):
            message = f"a call of {canary.api} that ran before now gives {described(fault.code, fault.text)}"
            raise DiagnosisError(Diagnosis("error", DEVICE_DEAD, message))
