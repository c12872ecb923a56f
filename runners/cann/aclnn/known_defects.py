"""Upstream's known defects on one worker's device: which a call triggers, and which crashes need not be repeated."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from opgold.golden.defects.declaration import PHASE_1, Defect
from opgold.golden.defects.lookup import label_of, triggered
from opgold.golden.spec.case import Case
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.observation import Diagnosis, Observation

_MOST_CRASHES = 3  # of one defect in one function; each costs a new worker, which has to start the device again


@dataclass
class KnownDefects:
    defects: Sequence[Defect]
    deterministic: bool
    spares_crashes: bool
    _crashes: Counter[tuple[str, str]] = field(default_factory=Counter)  # by defect and function
    _survived: set[tuple[str, str]] = field(default_factory=set)  # so the trigger does not foretell a crash here

    def observed(self, case: Case, inputs: Mapping[str, Tensor], call: Callable[[], Observation]) -> Observation:
        met = triggered(self.defects, case, inputs, deterministic=self.deterministic)
        keys = [(each.name, case.api.name) for each in met if _always_crashes(each)]
        if self.spares_crashes and any(
            self._crashes[key] >= _MOST_CRASHES and key not in self._survived for key in keys
        ):
            message = (
                f"the worker was not given this call, as {_MOST_CRASHES} with the same trigger have crashed it during "
                f"{PHASE_1}; its rerun command makes the call"
            )
            seen = Observation(diagnosis=Diagnosis("fail", "crash", message), columns={"calls": 0})
        elif _has_crashed(seen := call()):
            self._crashes.update(keys)
        else:
            self._survived.update(keys)
        labels = " ".join(label_of(each, case) for each in met)
        return replace(seen, columns={**seen.columns, "defect_triggers": labels})


def _always_crashes(defect: Defect) -> bool:
    return (defect.symptom.fails_as, defect.symptom.step) == (("crash",), PHASE_1)


def _has_crashed(seen: Observation) -> bool:
    return bool(seen.diagnosis and seen.diagnosis.reason == "crash" and f"during {PHASE_1}" in seen.diagnosis.message)
