"""What the loss of a worker means for its case."""

from collections.abc import Callable

from opgold.runners.observation import Diagnosis, Observation
from opgold.system.isolated import Isolated, IsolatedError, Step
from opgold.system.process import WorkerLostError


def observed_in(worker: Isolated, observe: Callable[[], Observation], seconds: float) -> Observation:
    try:
        return worker.call(observe, seconds)
    except WorkerLostError as lost:
        return Observation(diagnosis=Diagnosis("fail" if lost.step is Step.CALL else "error", lost.reason, str(lost)))
    except IsolatedError as error:
        return Observation(diagnosis=Diagnosis("error", "backend_error", str(error)))
