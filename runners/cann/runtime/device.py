"""One device, served by one worker after another."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from opgold.runners.cann.runtime.messages import Call, CheckHealth, Find, Reply, Start, Step, Survey
from opgold.runners.cann.runtime.process import DeviceWorker
from opgold.runners.cann.runtime.statuses import RUNTIME_ERROR, described
from opgold.runners.cann.runtime.transfer import Transfer
from opgold.runners.cann.wrap.sanitizer_log import SanitizerLog
from opgold.runners.cann.wrap.worker import WrappedWorker
from opgold.runners.cann.wrap.wrapping import UNWRAPPED, Wrapping
from opgold.runners.observation import Diagnosis, DiagnosisError
from opgold.runners.result import DEVICE_DEAD
from opgold.runners.timing.sampling import deadline_for
from opgold.system.process import Cargo

PAUSES = (0, 2, 8)  # seconds before each attempt to get a working device; a driver takes time to recover one
_LEAST_START_SECONDS = 30
_LEAST_START_SECONDS_WRAPPED = 90  # npusim takes 25 s to open its device
LARGEST_CANARY = 2**20  # bytes
MOST_ABANDONED_EXECUTORS = 1000  # then the worker is replaced, which frees them


class Supervisor(ABC):
    """It replaces a lost worker, and gives up on a device that stays dead."""

    def __init__(self, start: object, number: int, start_seconds: float, wrapping: Wrapping) -> None:
        self._start_request, self._number, self._wrapping = start, number, wrapping
        self._start_seconds = max(start_seconds, _LEAST_START_SECONDS_WRAPPED if wrapping.words else 0)
        self._has_launched = False  # since the sanitizer's log was last taken
        self._worker: DeviceWorker | None = None
        self._dead: Diagnosis | None = None

    def identify(self) -> Any:
        """Starts the first worker, with one attempt, and gives its answer."""
        self._worker = self._new_worker()
        return self._worker.answer(self._start_request, self._start_seconds)

    def trouble(self, error: DiagnosisError) -> str:
        """The end of a message that says that it does not start."""
        if self._wrapping.words:
            return f" under --wrap: {error}; check that this command can run a program that is added to its end"
        return (
            f": {error}; check that `npu-smi info` shows it to this user, and that CANN's set_env.sh has been sourced"
        )

    def examine(self) -> Wrapping:
        """After `identify`: what the worker really runs under."""
        worker = self._worker
        assert worker
        seen = self._wrapping.as_seen(worker.worker, worker.family if isinstance(worker, WrappedWorker) else ())
        if log := self._script_log:
            self.close()
            with suppress(DiagnosisError):
                self.identify()
                log = log if self._script_log == log else ""
        return replace(seen, shared_log=log)

    def take_log(self) -> SanitizerLog:
        """
        Of the launches since it was last taken. That ends the worker.

        A sanitizer reports late, and a call may have any number of kernels, so only a whole log has a sure owner.
        """
        worker, is_due = self._worker, self._has_launched or self._wrapping.shared_log
        if not (self._wrapping.is_sanitizer and isinstance(worker, WrappedWorker) and is_due):
            return SanitizerLog()
        if worker.is_alive:  # so the next one needs no health check
            self._worker = None
        worker.close()
        log, worker.log, self._has_launched = worker.log, SanitizerLog(), False
        return log

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    @abstractmethod
    def _new_worker(self) -> DeviceWorker: ...

    @abstractmethod
    def _check_health(self, worker: DeviceWorker) -> None:
        """Of a worker that replaces a lost one. Raises `DiagnosisError`."""

    def _worker_of(self, module: str, folder: Path, environment: Mapping[str, str]) -> DeviceWorker:
        if self._wrapping.words:
            return WrappedWorker(module, folder, environment, self._wrapping, self._start_seconds)
        return DeviceWorker(module, folder, environment)

    @property
    def _script_log(self) -> str:
        return self._worker.script_log if isinstance(self._worker, WrappedWorker) else ""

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
                if suspect:
                    self._check_health(self._worker)
                if suspect and self._wrapping.is_sanitizer:  # the kernels of that check must not count for a case
                    self.close()
                    self.identify()
                return
            except DiagnosisError as error:
                problem = error.diagnosis.message
        self.close()
        message = f"device {self._number} stays dead after {len(PAUSES)} new workers: {problem}"
        self._dead = Diagnosis("error", DEVICE_DEAD, message)
        raise DiagnosisError(self._dead)


class Device(Supervisor):
    """For aclnn calls."""

    def __init__(self, start: Start, wrapping: Wrapping = UNWRAPPED) -> None:
        start = replace(start, is_sanitized=wrapping.is_sanitizer)
        super().__init__(start, start.device, max(start.timeout, _LEAST_START_SECONDS), wrapping)
        self._start = start
        self._canary: Call | None = None  # a call that ran well here, and so tells a dead device from a bad kernel

    def find(self, api: str) -> Path | None:
        path: Path | None = self._ask(Find(api), self._start_seconds)
        self.take_log()  # a worker that shares its log must not stay idle, since the others wait for it
        return path

    def unloadable(self) -> dict[Path, str]:
        problems: dict[Path, str] = self._ask(Survey(), self._start_seconds)
        return problems

    def call(self, call: Call) -> Reply:
        transfer, had_launched = Transfer(call.images), self._has_launched
        self._has_launched = True  # also if it is lost
        reply: Reply = self._ask(call, self._start.timeout, transfer)
        is_refused = reply.error_status and reply.error_status.step is Step.PHASE_1
        self._has_launched = had_launched or (call.launch and not is_refused)
        reply, status = reply if reply.fault else replace(reply, images=transfer.returned), reply.error_status
        is_spoilt = reply.fault or (status and status.code == RUNTIME_ERROR)  # either can stick to the context
        if is_spoilt or reply.abandoned_executors >= MOST_ABANDONED_EXECUTORS:
            self.close()
        elif not (status or self._canary) and _can_be_canary(call):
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
        return self._worker_of("opgold.runners.cann.runtime.worker.serve", install.folder, install.environment)

    def _check_health(self, worker: DeviceWorker) -> None:
        worker.answer(CheckHealth(), self._start_seconds)
        canary = self._canary
        if canary and (fault := worker.answer(canary, self._start.timeout, Transfer(canary.images)).fault):
            message = f"a call of {canary.api} that ran before now gives {described(fault.code, fault.text)}"
            raise DiagnosisError(Diagnosis("error", DEVICE_DEAD, message))


def _can_be_canary(call: Call) -> bool:
    return call.launch and not call.unguarded and sum(each[-1][1] for each in call.spans) <= LARGEST_CANARY
