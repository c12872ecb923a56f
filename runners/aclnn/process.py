"""The worker that loads CANN, and what its loss means for a case."""

from typing import Any

from opgold.golden.process import WorkerLostError, WorkerProcess
from opgold.runners.aclnn.install import Install
from opgold.runners.aclnn.messages import Request, Step, Trouble
from opgold.runners.backend import Finding, FindingError

_BEFORE_THE_OPERATOR = (Step.START, Step.LOAD, Step.UPLOAD)


class DeviceWorker(WorkerProcess):
    def __init__(self, install: Install) -> None:
        super().__init__("opgold.runners.aclnn.worker.serve", install.folder, install.environment)

    def answer(self, request: Request, seconds: float) -> Any:
        """Raises `FindingError` if the worker has trouble, dies or takes too long. It is gone then."""
        try:
            answer = self.ask(request, seconds, Step.START)
        except WorkerLostError as lost:
            finding = Finding("error" if lost.step in _BEFORE_THE_OPERATOR else "fail", lost.reason, str(lost))
            raise FindingError(finding) from None
        if isinstance(answer, Trouble):
            self.close()
            raise FindingError(Finding("error", answer.reason, answer.message))
        return answer
