"""The launches of one case, with the checks around each."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opgold.golden.spec import by_name
from opgold.golden.spec.case import Case
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.runners.cann.aclnn.answers import judge_statuses
from opgold.runners.cann.aclnn.binding import Binding
from opgold.runners.cann.runtime import damage
from opgold.runners.cann.runtime.buffers import POISONS, Buffer, poison_of
from opgold.runners.cann.runtime.messages import Call, Reply, Status
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation, Runs

_PADDING_HINT = "; that is within the allocator's padding, which --allow-padding permits"


@dataclass
class CheckedLaunches:
    case: Case
    binding: Binding
    send: Callable[[Call], Reply]
    faults: tuple[str, ...]
    allow_padding: bool
    status: Status | None = None  # the last one other than success
    _runs: Runs = field(default_factory=Runs)
    _launches: int = 0
    _milliseconds: list[float] = field(default_factory=list)
    _used_padding: bool = False
    _poisoned: dict[tuple[str, int], Array] = field(default_factory=dict)  # by output and poison: where it survived

    def run(self, repeat: int) -> Observation:
        try:
            diagnosis = self._launch_all(repeat)
        except DiagnosisError as error:
            diagnosis = error.diagnosis
        if diagnosis and diagnosis.outcome != "pass" and self._launches > 1 and diagnosis.reason != "unwritten":
            diagnosis = replace(diagnosis, message=f"in launch {self._launches}: {diagnosis.message}")
        return Observation(self._runs, diagnosis, self.binding.scalars, self._columns())

    def _launch_all(self, repeat: int) -> Diagnosis | None:
        while self._launches < repeat or self._needs_second_poison():
            if diagnosis := self._launch() or self._unwritten():
                return diagnosis
        return None

    def _needs_second_poison(self) -> bool:
        """The first may be what the kernel has rightly written."""
        return self._launches < len(POISONS) and any(mask.any() for mask in self._poisoned.values())

    def _launch(self) -> Diagnosis | None:
        # If the library overlooks what it should refuse, an unchecked rule would let the kernel run wild.
        safe = not (self.binding.is_oversized or self.case.validation.unchecked)
        call = self.binding.call(self._launches, self.faults, launch=safe)
        self._launches += 1
        reply = self.send(call)
        self.status = reply.fault or reply.error_status
        if reply.milliseconds is not None:
            self._milliseconds.append(reply.milliseconds)
        diagnosis = judge_statuses(self.case, reply, launched=safe)
        if diagnosis is None:
            self._keep_outputs(reply)
        elif diagnosis.outcome != "pass":
            return diagnosis
        return self._overrun(call, reply) or self._modification(call, reply) or diagnosis

    def _keep_outputs(self, reply: Reply) -> None:
        outputs, poison = {}, poison_of(self._launches - 1)
        known = {**self.case.operator.with_lists(self.case.arguments), "soc": self.case.soc}
        declared = self.case.operator.outputs_in(self.case.arguments)
        left_alone = {each.name for each in declared if each.written and not by_name.call(each.written, known)}
        for index, buffer in enumerate(self.binding.buffers):
            if buffer.name in self.case.unjudged:
                continue
            if buffer.name in left_alone:  # its poison is no fault, nor a difference between two launches
                outputs[buffer.name] = Tensor(buffer.spec.dtype, np.zeros(buffer.spec.shape, buffer.spec.dtype.storage))
                continue
            if buffer.role != "input":
                outputs[buffer.name] = _output(buffer, reply.images[index], reply.shapes.get(index))
            if buffer.role == "output":
                mask = damage.holds_poison(outputs[buffer.name], poison)
                earlier = self._poisoned.get((buffer.name, poison), mask)
                self._poisoned[buffer.name, poison] = mask | earlier if earlier.shape == mask.shape else mask
        self._runs = self._runs.and_then(outputs)

    def _unwritten(self) -> Diagnosis | None:
        texts = []
        for name, output in self._runs.distinct[0].items():
            first, second = (self._poisoned.get((name, poison)) for poison in POISONS)
            if first is not None and second is not None and first.shape == second.shape:
                texts.append(damage.unwritten(name, output.spec, first & second))
        return _failure("unwritten", texts)

    def _overrun(self, call: Call, reply: Reply) -> Diagnosis | None:
        found = [
            overrun
            for buffer, before, after in zip(self.binding.buffers, call.images, reply.images, strict=True)
            for overrun in damage.overruns(buffer, before, after, self.case.soc)
        ]
        if reply.workspace_size:
            guards = (np.frombuffer(each, np.uint8) for each in (call.workspace_guards, reply.workspace_guards))
            found += damage.guard_overruns("workspace", reply.workspace_size, *guards, soc=self.case.soc)
        self._used_padding |= any(overrun.in_padding for overrun in found)
        texts = [
            overrun.text + (_PADDING_HINT if overrun.in_padding else "")
            for overrun in found
            if not (overrun.in_padding and self.allow_padding)
        ]
        return _failure("overrun", texts)

    def _modification(self, call: Call, reply: Reply) -> Diagnosis | None:
        return _failure(
            "input_modified", list(map(damage.modification, self.binding.buffers, call.images, reply.images))
        )

    def _columns(self) -> dict[str, Any]:
        return {
            "calls": self._launches,
            "device_ms": round(min(self._milliseconds), 4) if self._milliseconds else None,
            "status": self.status and self.status.code,
            "step": self.status.step.value if self.status else "",
            "used_padding": self._used_padding,
        }


def _failure(reason: str, texts: list[str]) -> Diagnosis | None:
    return Diagnosis("fail", reason, "; ".join(filter(None, texts))) if any(texts) else None


def _output(buffer: Buffer, image: bytes, reported: tuple[int, ...] | None) -> Tensor:
    """Where the call has set the shape, the elements lie in a row at the start of the buffer."""
    layout = buffer.spec.layout
    if reported is not None:
        if min(reported, default=0) < 0 or math.prod(reported) > buffer.spec.size:
            message = f"{buffer.name}: the call reports shape {list(reported)}, which does not fit {buffer.spec}"
            raise DiagnosisError(Diagnosis("fail", "mismatch", message))
        layout = TensorSpec(buffer.spec.dtype, reported).layout
    return Tensor(buffer.spec.dtype, buffer.elements(np.frombuffer(image, np.uint8), layout))
