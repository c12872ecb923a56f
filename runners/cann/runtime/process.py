"""The worker that loads CANN, and what its loss means for a case."""

from typing import Any

from opgold.runners.cann.runtime.install import Install
from opgold.runners.cann.runtime.messages import Request, Step, Trouble
from opgold.runners.observation import Diagnosis, DiagnosisError
from opgold.system.process import WorkerLostError, WorkerProcess

_BEFORE_THE_OPERATOR = (Step.START, Step.LOAD, Step.UPLOAD)


class DeviceWorker(WorkerProcess):
    def __init__(self, install: Install) -> None:
        super().__init__("opgold.runners.cann.runtime.worker.serve", install.folder, install.environment)

    def answer(self, request: Request, seconds: float) -> Any:
        """Raises `DiagnosisError` if the worker has trouble, dies or takes too long. It is gone then."""
        try:
            answer = self.ask(request, seconds, Step.START)
        except WorkerLostError as lost:
            diagnosis = Diagnosis("error" if lost.step in _BEFORE_THE_OPERATOR else "fail", lost.reason, str(lost))
            raise DiagnosisError(diagnosis) from None
        if isinstance(answer, Trouble):
            self.close()
            raise DiagnosisError(Diagnosis("error", answer.reason, answer.message))
        return answer
