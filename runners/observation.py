"""What a backend reports of a case."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from opgold.golden.tensor.tensors import Tensor
from opgold.runners.memory.passes import differences
from opgold.runners.result import Checked, Outcome

Outputs = Mapping[str, Tensor]


@dataclass(frozen=True)
class Diagnosis:
    """A verdict that needs no golden."""

    outcome: Outcome
    reason: str
    message: str
    checked: Checked = "nothing"


class DiagnosisError(Exception):
    """Ends a case at once."""

    def __init__(self, diagnosis: Diagnosis) -> None:
        super().__init__(diagnosis.message)
        self.diagnosis = diagnosis


@dataclass(frozen=True)
class Runs:
    """The outputs of the runs of one case. Only the first, and the first that differs from it, are kept."""

    distinct: tuple[Outputs, ...] = ()
    count: int = 0
    differing: tuple[int, ...] = ()  # numbers of runs, from 1
    ways: tuple[str, ...] = ()  # of each distinct run, where a case is run in several ways that may rightly differ

    def and_then(self, outputs: Outputs) -> "Runs":
        if self.distinct and all(_are_same(outputs[name], first) for name, first in self.distinct[0].items()):
            return Runs(self.distinct, self.count + 1, self.differing)
        differing = (*self.differing, self.count + 1) if self.distinct else ()
        return Runs((*self.distinct, outputs)[:2], self.count + 1, differing)


def _are_same(one: Tensor, other: Tensor) -> bool:
    is_alike = (one.dtype, one.shape) == (other.dtype, other.shape)
    return is_alike and not differences(one.device_bytes(), other.device_bytes())


@dataclass(frozen=True)
class Observation:
    runs: Runs = field(default_factory=Runs)
    diagnosis: Diagnosis | None = None  # it outranks the values; without runs there must be one
    doubt: Diagnosis | None = None  # it takes the place of a pass, and of no other verdict
    scalars: tuple[Tensor, ...] = ()  # passed through a conversion, which keeps a NaN but not its bits
    columns: Mapping[str, Any] = field(default_factory=dict)  # of the result
    log: bytes = b""  # what a program has printed, to be kept if it fails
    is_built_in: bool = False  # CANN's own kernel computed, so what is known of its arithmetic holds
