"""The launches of one case, with the checks that follow each on any route."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opgold.golden.spec import by_name
from opgold.golden.spec.case import Case
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.storage import wrong_padding
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.runners.memory import damage
from opgold.runners.memory.buffers import POISONS, Buffer, poison_of
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation, Outputs, Runs


@dataclass(kw_only=True)
class Launches(ABC):
    _runs: Runs = field(default_factory=Runs)
    _launches: int = 0
    _milliseconds: list[float] = field(default_factory=list)
    _poisoned: dict[tuple[str, int], Array] = field(default_factory=dict)  # by output and poison: where it survived

    def run(self, repeat: int) -> Observation:
        try:
            diagnosis = self._launch_all(repeat)
        except DiagnosisError as error:
            diagnosis = error.diagnosis
        is_of_one = diagnosis and diagnosis.outcome != "pass" and diagnosis.reason not in ("unwritten", "overread")
        if diagnosis and is_of_one and self._launches > 1:
            diagnosis = replace(diagnosis, message=f"in launch {self._launches}: {diagnosis.message}")
        return Observation(self._runs, diagnosis, columns=self._columns())

    @abstractmethod
    def _launch(self, number: int) -> Diagnosis | None:
        """It calls `_keep` unless it gives a diagnosis."""

    def _launch_all(self, repeat: int) -> Diagnosis | None:
        while self._launches < repeat or self._needs_second_poison():
            self._launches += 1
            if diagnosis := self._launch(self._launches - 1) or self._unwritten():
                return diagnosis
        return None

    def _needs_second_poison(self) -> bool:
        """The first may be what the kernel has rightly written."""
        return self._launches < len(POISONS) and any(mask.any() for mask in self._poisoned.values())

    def _keep(self, outputs: Outputs, poisoned: Collection[str]) -> None:
        poison = poison_of(self._launches - 1)
        for name in poisoned:
            mask = damage.holds_poison(outputs[name], poison)
            earlier = self._poisoned.get((name, poison), mask)
            self._poisoned[name, poison] = mask | earlier if earlier.shape == mask.shape else mask
        self._runs = self._runs.and_then(outputs)

    def _unwritten(self) -> Diagnosis | None:
        texts = []
        for name, output in self._runs.distinct[0].items():
            first, second = (self._poisoned.get((name, poison)) for poison in POISONS)
            if first is not None and second is not None and first.shape == second.shape:
                texts.append(damage.unwritten(name, output.spec, first & second))
        return failure("unwritten", texts)

    def _columns(self) -> dict[str, Any]:
        return {"calls": self._launches, "device_ms": round(min(self._milliseconds), 4) if self._milliseconds else None}


def modification(buffers: Sequence[Buffer], before: Sequence[bytes], after: Sequence[bytes]) -> Diagnosis | None:
    return failure("input_modified", map(damage.modification, buffers, before, after))


def failure(reason: str, texts: Iterable[str]) -> Diagnosis | None:
    text = "; ".join(filter(None, texts))
    return Diagnosis("fail", reason, text) if text else None


def check_padding(name: str, spec: TensorSpec, raw: Array) -> None:
    """Of an output's storage. Raises `DiagnosisError`."""
    if text := wrong_padding(name, spec, raw):
        raise DiagnosisError(Diagnosis("fail", "mismatch", text, "values"))


def left_alone(case: Case) -> dict[str, Tensor]:
    """Zeros for the outputs that a mask leaves alone: what they hold is no fault, nor a difference between runs."""
    known = {**case.operator.with_lists(case.arguments), "soc": case.soc}
    declared = case.operator.outputs_in(case.arguments) if case.expect == "ok" else ()
    names = [each.name for each in declared if each.written and not by_name.call(each.written, known)]
    specs = {name: case.outputs[name] for name in names if name in case.outputs}
    return {name: Tensor(spec.dtype, np.zeros(spec.shape, spec.dtype.storage)) for name, spec in specs.items()}
