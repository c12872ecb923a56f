"""The backend for a device, real or simulated."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from opgold.golden.expected import generate_inputs
from opgold.golden.spec.case import Case
from opgold.golden.spec.signature import Parameter
from opgold.golden.tensor.number_types import Float
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk.row import KERNEL
from opgold.runners.backend import Diagnosis, DiagnosisError, Observation
from opgold.runners.cann.aclnn.answers import said
from opgold.runners.cann.aclnn.binding import bind
from opgold.runners.cann.aclnn.checked_launch import CheckedLaunches
from opgold.runners.cann.aclnn.routes import Route, route_of
from opgold.runners.cann.aclnn.undeclared import parameters_for
from opgold.runners.cann.runtime.device import Device
from opgold.runners.cann.runtime.install import SIMULATED
from opgold.runners.cann.runtime.messages import Call, Identity, Reply, Start, Status, Step
from opgold.runners.cann.runtime.statuses import CATCH_ALLS


@dataclass(frozen=True, eq=False)
class DeviceBackend:
    name: str
    start: Start
    identity: Identity
    control_for: Callable[[Case], Case | None]  # a valid case like this negative one
    faults_for: Callable[[Case], tuple[str, ...]]  # for a simulated device to plant
    allow_padding: bool = False
    primer_for: Callable[[Case], Case | None] | None = None  # a large call to make first, with NaN for its data

    @property
    def on_device(self) -> bool:
        return not self.identity.simulated  # also where it has been dressed up as an install

    @property
    def copies(self) -> int:
        return 7 if self.on_device else 9  # each buffer's image is sent and comes back; a simulation holds it too

    @property
    def cann_version(self) -> str:
        interface = f" (ACL {self.identity.interface})" if self.identity.interface else ""
        return self.start.install.version or f"unknown{interface}"

    def columns(self, case: Case) -> dict[str, Any]:
        library = self._routes.get(_route_key(case), Route()).library
        return {
            "api": "" if case.row and case.row.level == KERNEL else case.api.name,
            "library": str(library or ""),
            "chip": self.identity.chip,
            "cann_version": self.cann_version,
        }

    def skip_reason(self, case: Case) -> Diagnosis | None:
        api, validation = case.api, case.validation
        if case.row and self.start.install.version == SIMULATED:
            return Diagnosis(
                "skip", "no_backend", f"the simulated device has only declared operators, and not {api.name}"
            )
        if (key := _route_key(case)) not in self._routes:
            self._routes[key] = route_of(api, self._device, self.start.install)
        if skip_reason := self._routes[key].skip_reason:
            return skip_reason
        self._parameters(case)
        if validation.broken and not validation.statuses:
            message = (
                f"{api.name} does not check {', '.join(validation.broken)} on {case.soc}, so this runs on cpu only"
            )
            return Diagnosis("skip", "unchecked_rule", message)
        if validation.api_limits:
            texts = " and ".join(limit.text for limit in api.limits if limit.name in validation.api_limits)
            return Diagnosis("skip", "api_limit", f"the case is valid, but {api.name} requires that {texts}")
        return None

    def observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        primer = self.primer_for(case) if self.primer_for and case.expect == "ok" else None
        priming = primer and bind(primer, _with_nan(primer)).call(0, self.faults_for(case), launch=True)

        def send(call: Call) -> Reply:
            if priming:
                with suppress(DiagnosisError):  # the primer's own cases report its faults
                    self._device.call(priming)
            return self._device.call(call)

        launches = CheckedLaunches(
            case, bind(case, inputs, self._parameters(case)), send, self.faults_for(case), self.allow_padding
        )
        seen, before = launches.run(repeat), "".join(self._last_computed)
        if case.expect == "ok":
            self._last_computed[:] = [case.id]
        if (
            seen.diagnosis
            and seen.diagnosis.outcome == "pass"
            and launches.status
            and launches.status.code in CATCH_ALLS
        ):
            seen = replace(seen, diagnosis=self._doubt(case, launches.status) or seen.diagnosis)
        return replace(seen, columns={**seen.columns, "device": self.start.device, "after": before})

    def close(self) -> None:
        self._device.close()

    @cached_property
    def _device(self) -> Device:
        return Device(self.start)

    @cached_property
    def _routes(self) -> dict[tuple[str, bool], Route]:
        return {}

    @cached_property
    def _last_computed(self) -> list[str]:
        return []

    def _parameters(self, case: Case) -> list[Parameter]:
        """Raises `FindingError` for a row that does not fit its header."""
        return parameters_for(case, self._routes[_route_key(case)].signature) if case.row else []

    def _doubt(self, case: Case, error_status: Status) -> Diagnosis | None:
        """A catch-all status is a refusal only if a valid call does not get it too."""
        if (control := self.control_for(case)) is None:
            return None
        call = bind(control, generate_inputs(control)).call(
            0, self.faults_for(case), launch=error_status.step is Step.PHASE_2
        )
        try:
            same = self._device.call(call).error_status
        except DiagnosisError as error:
            return Diagnosis(
                "error", error.diagnosis.reason, f"{said(error_status)}; in its control, {control.id}, {error}"
            )
        if same is None or same.code != error_status.code:
            return None
        message = f"{said(error_status)}. So does the valid {control.id}, so a kernel is probably not installed"
        return Diagnosis("error", "install_fault", message)


def _route_key(case: Case) -> tuple[str, bool]:
    """A row may call a declared operator's function in a way that the operator does not cover."""
    return case.api.name, case.row is None


def _with_nan(case: Case) -> dict[str, Tensor]:
    """All ones, which is NaN at any width, however a later kernel reads what is left on the core."""
    inputs = generate_inputs(case)
    for declared in case.operator.free_inputs:
        if (tensor := inputs.get(declared.name)) and isinstance(tensor.dtype, Float):
            tensor.data.reshape(-1).view(np.uint8)[:] = 2 ** min(tensor.dtype.bits, 8) - 1
    return inputs
