"""One device behind GE, served by one worker after another."""

from dataclasses import replace

from opgold.runners.cann.graph import errors
from opgold.runners.cann.graph.install import Ge
from opgold.runners.cann.graph.messages import Exists, Initialize, Node, Options, Reply
from opgold.runners.cann.runtime.device import LARGEST_CANARY, Supervisor
from opgold.runners.cann.runtime.messages import Step
from opgold.runners.cann.runtime.process import DeviceWorker
from opgold.runners.cann.wrap.wrapping import UNWRAPPED, Wrapping
from opgold.runners.observation import Diagnosis, DiagnosisError
from opgold.runners.result import DEVICE_DEAD
from opgold.system.errors import InputError

_LEAST_START_SECONDS = 60  # GE loads every proto, and starts its compilers


class GraphDevice(Supervisor):
    def __init__(self, ge: Ge, number: int, options: Options, timeout: float, wrapping: Wrapping = UNWRAPPED) -> None:
        where = {"ge.exec.deviceId": str(number), "ge.graphRunMode": "1"}
        start = Initialize(ge.bridge, {**options, **where})
        super().__init__(start, number, max(timeout, _LEAST_START_SECONDS), wrapping)
        self._ge, self._timeout = ge, timeout
        self._canary: Node | None = None  # a graph that ran well here, and so tells a dead device from a refusal

    def probe(self) -> bool:
        """Whether GE is simulated. Raises `InputError` if it does not start."""
        try:
            return bool(self.identify())
        except DiagnosisError as error:
            raise InputError(
                f"GE is in {self._ge.home}, but does not start on device {self._number}{self.trouble(error)}"
            ) from None

    def has(self, name: str) -> bool:
        return bool(self._ask(Exists(name), self._start_seconds))

    def run(self, node: Node) -> Reply:
        self._has_launched = True
        reply: Reply = self._ask(node, self._timeout * node.runs)
        status = reply.error_status
        if status and status.step is not Step.BUILD and self._worker and (problem := self._ailment(self._worker)):
            reply = Reply(fault=replace(status, text=f"{status.text[:300]} After it, {problem}"))
        if reply.fault:
            self.close()
        elif reply.runs and not self._canary:
            written = sum(len(each.data) for each in reply.runs[0] if isinstance(each.data, bytes))
            self._canary = replace(node, runs=1) if written and node.size + written <= LARGEST_CANARY else None
        return reply

    def _new_worker(self) -> DeviceWorker:
        return self._worker_of("opgold.runners.cann.graph.worker", self._ge.folder, self._ge.environment)

    def _check_health(self, worker: DeviceWorker) -> None:
        if problem := self._ailment(worker):
            raise DiagnosisError(Diagnosis("error", DEVICE_DEAD, problem))

    def _ailment(self, worker: DeviceWorker) -> str:
        if not self._canary:
            return ""
        reply: Reply = worker.answer(self._canary, self._timeout)
        status = reply.fault or reply.error_status
        return f"a graph of {self._canary.type} that ran before now fails: {errors.said(status)}" if status else ""
