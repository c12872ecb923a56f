"""The backend that calls aclnn functions on a device."""

import os
import zlib
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import filterfalse
from typing import Any, ClassVar

from pydantic import TypeAdapter

from opgold.golden.defects.declaration import Defect
from opgold.golden.defects.lookup import defects_in
from opgold.golden.expected import generate_inputs
from opgold.golden.footprint import bytes_held, memory_for
from opgold.golden.spec.cann_versions import NEWEST, version_in
from opgold.golden.spec.case import Case
from opgold.golden.spec.signature import Parameter
from opgold.golden.spec.socs import soc_of_chip
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.backend import NO_BACKEND, Abilities, Machine, Settings
from opgold.runners.cann.aclnn.answers import judge_statuses, said
from opgold.runners.cann.aclnn.binding import bind
from opgold.runners.cann.aclnn.checked_launch import CheckedLaunches
from opgold.runners.cann.aclnn.known_defects import KnownDefects
from opgold.runners.cann.aclnn.routes import Route, parameters_of_call, route_of, why_absent
from opgold.runners.cann.aclnn.sanitizing import sanitized
from opgold.runners.cann.runtime.controls import controls_among, primer_among, with_nan
from opgold.runners.cann.runtime.device import Device
from opgold.runners.cann.runtime.install import Install, find_install
from opgold.runners.cann.runtime.messages import Call, Reply, Start, Status, Step, Timing
from opgold.runners.cann.runtime.probe import identify
from opgold.runners.cann.runtime.statuses import CATCH_ALLS
from opgold.runners.cann.wrap.backend import WrappableBackend, machine_under, wrapping_for
from opgold.runners.cann.wrap.command import WRAP
from opgold.runners.memory.buffers import is_dense
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation
from opgold.runners.options import Option
from opgold.runners.timing.options import DEVICE_EVENTS, SIMULATED_CLOCK, TIMING, traffic_of
from opgold.runners.timing.sampling import Estimate

ALLOW_PADDING = Option(
    "allow_padding", "Let kernels write into the padding that aclrtMalloc adds.", bool, ignored_elsewhere=True
)
NAN_FIRST = Option(
    "nan_first",
    "Before each call, make a call with NaN inputs, to detect reads of stale on-chip memory.",
    bool,
    ignored_elsewhere=True,
)
_OUTPUTS_HELD = 3  # beside the golden: of the first call, of one that differs, and of the call at hand
_TO_LAY_OUT = 4  # copies of a tensor that is not dense: its image before and after a call, and those to check its gaps
_NIGHT = "OPGOLD_SIM_NIGHT"
_INSTALL = TypeAdapter(Install)


class AclnnBackend(WrappableBackend):
    abilities = Abilities(real_hardware=True, statuses=True, views=True, guards=True, timing=True, devices=True)
    options: ClassVar[tuple[Option, ...]] = (ALLOW_PADDING, NAN_FIRST, WRAP, TIMING)
    own_simulation = "The device was opgold's own simulation, so a pass says nothing about any Ascend kernel."

    @classmethod
    def install_for(cls, settings: Settings) -> Install:
        return find_install()

    @classmethod
    def probe(cls, settings: Settings) -> Machine:
        wrapping, install = wrapping_for(settings), cls.install_for(settings)
        with closing(Device(start := _start(install, settings), wrapping)) as device:
            identity, wrapping = identify(device, start), device.examine()
        interface = f" (ACL {identity.interface})" if identity.interface else ""
        machine = Machine(
            versions={"CANN": install.version or f"unknown{interface}"},
            chip=identity.chip,
            soc=soc_of_chip(identity.chip) or "",
            devices=identity.devices,
            simulated=identity.simulated,
            details=_INSTALL.dump_python(install, mode="json")
            | (_night() if identity.simulated and settings.options.get(TIMING.name) else {}),
        )
        return machine_under(wrapping, machine, settings)

    def memory_for(self, case: Case) -> int:
        inputs, outputs = (bytes_held(case, each.values()) for each in (case.inputs, case.outputs))
        laid_out = bytes_held(case, filterfalse(is_dense, (case.inputs | case.outputs).values()))
        # A simulation holds each buffer until it is read back, inputs first. Its calls give only two different outputs.
        of_device = 0 if self.on_device else max(inputs - outputs, 0)
        return memory_for(case) + _OUTPUTS_HELD * outputs + _TO_LAY_OUT * laid_out + of_device

    @property
    def clock(self) -> str:
        return SIMULATED_CLOCK if self.machine.simulated else DEVICE_EVENTS

    @property
    def defects(self) -> Sequence[Defect]:
        if not self._has_real_kernels:
            return ()
        version = version_in(self._install.version) if self.cann == NEWEST else self.cann
        return defects_in(self.machine.soc, version, self._install.vendor_kernels)

    def faults_for(self, case: Case) -> tuple[str, ...]:
        """For a simulated device to plant."""
        return ()

    def columns(self, case: Case) -> dict[str, Any]:
        return {
            "api": case.api.name,
            "library": str(self._routes.get(_route_key(case), Route()).library or ""),
            "chip": self.machine.chip,
            "cann_version": self.machine.versions["CANN"],
            **(traffic_of(case) if self.timing else {}),
        }

    def lacks(self, case: Case) -> Diagnosis | None:
        if case.api.name:
            return None
        what = f"{case.op} has no aclnn function" if case.source.has_contract else "a kernel row has only its plugin"
        return Diagnosis(
            "skip", NO_BACKEND, f"{what}, so {self.name} cannot call it; try --backend graph, or `gen` and `check`"
        )

    def skip_reason(self, case: Case) -> Diagnosis | None:
        api, validation = case.api, case.validation
        if (key := _route_key(case)) not in self._routes:
            self._routes[key] = route_of(api, self._device, self._install)
        if skip_reason := self._routes[key].skip_reason:
            return why_absent(case, skip_reason, self.cann) if self._routes[key].is_absent else skip_reason
        self._parameters(case)
        if validation.broken and not validation.statuses:
            message = (
                f"{api.name} does not check {', '.join(validation.broken)} on {case.soc}, so this runs on cpu only"
            )
            return Diagnosis("skip", "unchecked_rule", message)
        if validation.api_limits:
            limits = (*api.limits, *(limit for change in case.operator.history for limit in change.limits))
            texts = " and ".join(limit.text for limit in limits if limit.name in validation.api_limits)
            return Diagnosis("skip", "api_limit", f"the case is valid, but {api.name} requires that {texts}")
        return None

    def observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        try:
            call = partial(self._observe, case, inputs, repeat)
            may_have_defects = self._has_real_kernels and self._is_built_in(case)
            return self._known_defects.observed(case, inputs, call) if may_have_defects else call()
        finally:
            self._device.take_log()  # that of a control counts for no case

    def _observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        options = self.settings.options
        primer = primer_among(self._valid_like(case)) if options[NAN_FIRST.name] and case.expect == "ok" else None
        priming = primer and bind(primer, with_nan(primer)).call(0, self.faults_for(case), launch=True)

        def send(call: Call) -> Reply:
            if priming:
                with suppress(DiagnosisError):  # the primer's own cases report its faults
                    self._device.call(priming)
            return self._device.call(call)

        binding = bind(case, inputs, self._parameters(case))
        launches = CheckedLaunches(case, binding, send, self.faults_for(case), options[ALLOW_PADDING.name])
        seen, before = launches.run(repeat), "".join(self._last_computed)
        if case.expect == "ok":
            self._last_computed[:] = [case.id]
        seen = self._within_simulator(seen, status := launches.status)
        if self._wrapping.is_sanitizer:
            take_log = partial(self._take_log, self._device, case)
            seen = sanitized(seen, launches, self._device, take_log, is_primed=bool(priming))
        if seen.diagnosis and seen.diagnosis.outcome == "pass" and status and status.code in CATCH_ALLS:
            seen = replace(seen, diagnosis=self._doubt(case, status) or seen.diagnosis)
        columns = {**seen.columns, "device": self.settings.device, "after": before}
        columns |= {} if self.able.timing else {"device_ms": None}
        return replace(seen, is_built_in=self._is_built_in(case), scalars=binding.scalars, columns=columns)

    def measure(self, case: Case, inputs: Mapping[str, Tensor], sitting: int) -> Estimate | None:
        assert self.timing
        binding = bind(case, inputs, self._parameters(case))
        timing = Timing(
            cache=self.timing,
            most_seconds=self.settings.timeout,
            device=self.settings.device,
            overwritten=tuple(at for at, buffer in enumerate(binding.buffers) if buffer.role == "in_place"),
            night=self.machine.details.get(_NIGHT, 0),
            sitting=sitting,
            op=case.op,
            case=case.id,
        )
        reply = self._device.time(replace(binding.call(0, self.faults_for(case), launch=True), timing=timing))
        if diagnosis := judge_statuses(case, reply, launched=True):
            raise DiagnosisError(diagnosis)
        return reply.estimate

    def close(self) -> None:
        self._device.close()

    @cached_property
    def _install(self) -> Install:
        return _INSTALL.validate_python(self.machine.details)

    @cached_property
    def _device(self) -> Device:
        return Device(_start(self._install, self.settings), self._wrapping)

    @cached_property
    def _routes(self) -> dict[tuple[str, bool], Route]:
        return {}

    @cached_property
    def _last_computed(self) -> list[str]:
        return []

    @cached_property
    def _known_defects(self) -> KnownDefects:
        return KnownDefects(self.defects, self.settings.deterministic, self.settings.spares_known_crashes)

    def _is_built_in(self, case: Case) -> bool:
        return self._routes.get(_route_key(case), Route()).library in self._install.built_in

    def _valid_like(self, case: Case) -> Sequence[Case]:
        return self.settings.valid_cases_like(case) if self.settings.valid_cases_like else ()

    def _parameters(self, case: Case) -> Sequence[Parameter]:
        return parameters_of_call(case, self._routes[_route_key(case)])

    def _doubt(self, case: Case, error_status: Status) -> Diagnosis | None:
        """A catch-all status counts only if a valid call does not get it too."""
        if (control := next(iter(controls_among(self._valid_like(case), case)), None)) is None:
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


def _night() -> dict[str, int]:
    """A simulated clock drifts from one run to the next. The variable makes its times repeatable."""
    given = os.environ.get(_NIGHT)
    return {_NIGHT: zlib.crc32(given.encode() if given else os.urandom(8))}


def _start(install: Install, settings: Settings) -> Start:
    return Start(install, settings.device, settings.deterministic, settings.timeout, settings.saturation)


def _route_key(case: Case) -> tuple[str, bool]:
    """A row may call a declared operator's function in a way that the operator does not cover."""
    return case.api.name, case.api.from_header is None
