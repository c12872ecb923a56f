"""The backend that calls a Python function, or torch's own operator, on a torch device."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from opgold.golden.spec.case import Case
from opgold.golden.spec.socs import soc_of_chip
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.backend import NO_BACKEND, Abilities, Backend, Machine, Settings
from opgold.runners.isolation import called_in, observed_in
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation
from opgold.runners.options import Option
from opgold.runners.plain_calls import ALL_CASES, only_for_aclnn
from opgold.runners.timing.options import TIMING, traffic_of
from opgold.runners.timing.sampling import Estimate, deadline_for
from opgold.runners.torch import remote
from opgold.runners.torch.cpu import torch_version, why_no_torch
from opgold.runners.torch.fallback import CPU_FALLBACK, WITHOUT_FALLBACK, fallback_in
from opgold.runners.torch.hardware import DEVICE_ERROR, NPU, caveat_of, subject_of
from opgold.runners.torch.loading import located
from opgold.system.errors import InputError, unknown_name
from opgold.system.isolated import Isolated, IsolatedError
from opgold.system.process import DEFAULT_TIMEOUT, WorkerLostError

KERNEL = Option(
    "kernel",
    "The function that the torch backend calls. Default: torch's own operator.",
    metavar="FILE.py:NAME",
    anchored=located,
)
DEVICE = Option("torch_device", "The device of the torch backend, such as npu or cuda:1.", default="cpu", metavar="DEV")


class TorchBackend(Backend):
    abilities = Abilities(views=True, guards=True)
    options = (KERNEL, DEVICE, ALL_CASES, TIMING)

    @classmethod
    def abilities_with(cls, options: Mapping[str, Any]) -> Abilities:
        kind, has_number, _ = options[DEVICE.name].partition(":")
        return replace(
            cls.abilities, real_hardware=kind == NPU, timing=kind != "cpu", devices=kind != "cpu" and not has_number
        )

    @classmethod
    def probe(cls, settings: Settings) -> Machine:
        versions = {"torch": torch_version(f"the {settings.backend} backend")}
        with closing(_worker(settings)) as worker:
            try:
                found = worker.call(partial(remote.described, _target(settings)), DEFAULT_TIMEOUT)
            except (WorkerLostError, IsolatedError) as error:
                raise InputError(f"the {settings.backend} backend cannot start: {error}") from None
        is_npu = cls.abilities_with(settings.options).real_hardware
        return Machine(
            versions=versions | found.pop("versions"),
            chip=found["hardware"] if is_npu else "",
            soc=(soc_of_chip(found["hardware"]) or "") if is_npu else "",
            details=found,
        )

    @property
    def subject(self) -> str:
        return subject_of(self._function, self.settings.options[DEVICE.name], self.machine.details["hardware"])

    @property
    def caveat(self) -> str:
        return caveat_of(self.machine.details["hardware"])

    @cached_property
    def clock(self) -> str:
        """A worker of a run may have fewer threads than the one that was probed."""
        return self._worker.call(partial(remote.clock, _target(self.settings)), DEFAULT_TIMEOUT)

    @property
    def copies(self) -> int:
        return 9

    @property
    def own_files(self) -> set[Path]:
        return {file for file in map(Path, self.machine.details["files"]) if file.is_file()}

    def columns(self, case: Case) -> dict[str, Any]:
        traffic = traffic_of(case) if self.timing else {}
        return {"api": self._function, "chip": self.machine.details["hardware"], **traffic}

    def check(self, cases: Sequence[Case]) -> None:
        for case in {case.op: case for case in cases if not case.skip_reason}.values():
            operator = case.operator
            names = [*(each.key for each in (*operator.inputs, *operator.outputs)), *case.attributes]
            shapes = [f"{each.name}_shape" for each in (*operator.inputs, *operator.outputs)]
            if unknown := [name for name in self.machine.details["required"] if name not in (*names, *shapes)]:
                hint = "; select its operator with --op" if any(each.op != case.op for each in cases) else ""
                raise InputError(
                    f"{self._function} does not fit {case.op}: {unknown_name('argument', unknown[0], names)}{hint}"
                )

    def lacks(self, case: Case) -> Diagnosis | None:
        if not (self.settings.options[KERNEL.name] or case.operator.in_torch):
            return Diagnosis("skip", NO_BACKEND, f"{why_no_torch(case)}; name a function with {KERNEL.flag}")
        return None if self.settings.options[ALL_CASES.name] else only_for_aclnn(case)

    def observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        observe = partial(remote.observed, _target(self.settings), case, inputs, repeat)
        seen = self._ended_on_the_cpu(case, inputs) or observed_in(self._worker, observe, self.settings.timeout)
        if fallback := fallback_in(self._worker.output):
            seen = Observation(diagnosis=fallback)
        # torch_npu warns only once, and an error on a device can spoil every later call of its process.
        is_spoilt = self.machine.details["hardware"] and not seen.runs.count
        found = seen.diagnosis
        if found and found.outcome in ("fail", "error") and (is_spoilt or found.reason in (CPU_FALLBACK, DEVICE_ERROR)):
            self._worker.close()
        return replace(seen, columns={**seen.columns, "device": self.settings.device if self.able.devices else None})

    def measure(self, case: Case, inputs: Mapping[str, Tensor], sitting: int) -> Estimate | None:
        assert self.timing
        seconds = self.settings.timeout
        measure = partial(remote.measured, _target(self.settings), case, inputs, self.timing, seconds)
        found = called_in(self._worker, measure, deadline_for(seconds))
        if isinstance(found, Diagnosis):
            self._worker.close()
            raise DiagnosisError(found)
        return found

    def close(self) -> None:
        self._worker.close()

    def _ended_on_the_cpu(self, case: Case, inputs: Mapping[str, Tensor]) -> Observation | None:
        """It is a call of its own, so that a crash or a hang on the host is not held against the device."""
        if self.settings.options[KERNEL.name] or case.expect != "ok":
            return None
        seen = observed_in(self._worker, partial(remote.tried_on_the_cpu, case, inputs), self.settings.timeout)
        if seen.diagnosis and seen.diagnosis.outcome == "fail" and self.machine.details["hardware"]:
            message = f"the device was not called, as torch first tried the call on the CPU: {seen.diagnosis.message}"
            return Observation(diagnosis=replace(seen.diagnosis, outcome="error", message=message))
        return seen if seen.diagnosis else None

    @cached_property
    def _worker(self) -> Isolated:
        return _worker(self.settings)

    @property
    def _function(self) -> str:
        return str(self.settings.options[KERNEL.name] or "torch's own operators").rpartition("/")[2]


def _target(settings: Settings) -> remote.Target:
    device = settings.options[DEVICE.name]
    numbered = f"{device}:{settings.device}" if TorchBackend.abilities_with(settings.options).devices else device
    return remote.Target(settings.options[KERNEL.name], numbered, settings.deterministic)


def _worker(settings: Settings) -> Isolated:
    return Isolated(partial(remote.prepare, _target(settings)), WITHOUT_FALLBACK)
