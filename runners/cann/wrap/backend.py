"""What the aclnn and graph backends do alike under --wrap: refuse what cannot work, and say what a result is worth."""

import os
import re
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from opgold.golden.spec.case import Case
from opgold.golden.spec.socs import soc_named, soc_of_chip
from opgold.runners.backend import Abilities, Backend, Machine, Settings
from opgold.runners.cann.runtime.device import Supervisor
from opgold.runners.cann.runtime.messages import Status
from opgold.runners.cann.wrap import command
from opgold.runners.cann.wrap.command import CHIP, LOG_FILE, NPUSIM, SANITIZER, WRAP, arguments_of, value_of
from opgold.runners.cann.wrap.sanitizer_log import SanitizerLog
from opgold.runners.cann.wrap.wrapping import UNWRAPPED, Wrapping
from opgold.runners.observation import Diagnosis, Observation
from opgold.runners.timing.options import TIMING
from opgold.system.errors import InputError

NOT_SIMULATED = "not_simulated"
_WRAPPING, _HAS_REAL_KERNELS = "wrapping", "has_real_kernels"  # among the details of a machine
_SLOW = "a simulator is slow, so for a large case try a longer --timeout"
_AI_CPU = re.compile(r"ai[ _-]?cpu", re.IGNORECASE)
_BEYOND_A_SIMULATOR = (207000, 507017, 507018)  # a feature is not supported; an AI CPU task timed out, or failed
_OF_THE_OPERATOR = (161001, 161002, 507014, 507015, 507034, 507035)  # its checks, and faults of the AI Core


def wrapping_for(settings: Settings) -> Wrapping:
    """As far as the words tell. Raises `InputError`."""
    if (text := settings.options.get(WRAP.name)) is None:
        return UNWRAPPED
    command.check_program(words := command.words_of(text))
    _check(wrapping := Wrapping.of(words), settings)
    if command.place_of(words, NPUSIM) is not None:
        chip = value_of(arguments_of(words, NPUSIM), CHIP) or command.NPUSIM_CHIP
        if settings.soc and (own := soc_of_chip(chip)) and own != soc_named(settings.soc):
            raise InputError(f"--soc is {settings.soc}, but {wrapping.simulator} simulates an {chip}; give --soc {own}")
    if log := _users_log(wrapping):
        try:
            log.open("ab").close()
        except OSError as error:
            raise InputError(f"--wrap: the log {log} cannot be written: {error.strerror}") from None
    return wrapping


def machine_under(wrapping: Wrapping, machine: Machine, settings: Settings) -> Machine:
    """`wrapping` is as a worker has shown it."""
    if machine.simulated:  # then nothing more is in doubt
        wrapping = replace(wrapping, may_be_simulator=False) if wrapping.words else UNWRAPPED
    _check(wrapping, settings)
    is_news = bool(wrapping.simulator and machine.chip and "simulated" not in machine.chip)
    return replace(
        machine,
        chip=f"{machine.chip} (simulated)" if is_news else machine.chip,
        devices=1 if wrapping.simulator else machine.devices,
        simulated=machine.simulated or wrapping.is_off_device,
        details={**machine.details, _WRAPPING: asdict(wrapping), _HAS_REAL_KERNELS: not machine.simulated},
    )


def _check(wrapping: Wrapping, settings: Settings) -> None:
    if wrapping.simulator and settings.device:
        raise InputError(f"the simulator {wrapping.simulator} has only device 0, not device {settings.device}")
    if settings.options.get(TIMING.name) and (wrapping.is_off_device or wrapping.is_sanitizer):
        raise InputError(f"times under {wrapping.name} are not those of an NPU; omit --timing")


def _users_log(wrapping: Wrapping) -> Path | None:
    name = value_of(arguments_of(wrapping.words, SANITIZER), LOG_FILE)
    return Path(os.path.expanduser(name)) if name else None  # noqa: PTH111


class WrappableBackend(Backend):
    own_simulation: ClassVar[str]  # the caveat, also where that has been dressed up as an install

    @property
    def able(self) -> Abilities:
        able, wrapping = super().able, self._wrapping
        if not (wrapping.is_off_device or wrapping.is_sanitizer):
            return able
        simulator = wrapping.is_off_device and self._has_real_kernels
        return replace(able, timing=False, simulator=simulator, sanitizer=wrapping.is_sanitizer)

    @property
    def subject(self) -> str:
        wrapping, machine = self._wrapping, self.machine
        if wrapping.simulator:
            kernels = "real kernels " if self._has_real_kernels else ""
            return f"{kernels}under {wrapping.name}, with no NPU"
        if wrapping.may_be_simulator:
            return f"under {wrapping.name}, which may be a simulator"
        where = f"on {machine.chip or machine.soc}, CANN {machine.versions.get('CANN')}" if self.on_device else ""
        return f"{where or 'simulated'}, under {wrapping.name}" if wrapping.words else ""

    @property
    def caveat(self) -> str:
        wrapping = self._wrapping
        if not (wrapping.is_off_device and self._has_real_kernels):
            return f"No NPU took part. {self.own_simulation}" if self.subject else self.own_simulation
        if wrapping.may_be_simulator:
            return (
                f"The worker had no NPU open, and {wrapping.name} may be a simulator, so a pass is not a device result."
            )
        return (
            f"Real kernels ran under {wrapping.name}, and no NPU took part. "
            "A pass says nothing about their speed, or about faults that depend on the timing of hardware."
        )

    @property
    def _has_real_kernels(self) -> bool:
        return bool(self.machine.details.get(_HAS_REAL_KERNELS, not self.machine.simulated))

    @cached_property
    def _wrapping(self) -> Wrapping:
        return Wrapping(**self.machine.details.get(_WRAPPING, {}))

    def _take_log(self, device: Supervisor, case: Case) -> SanitizerLog:
        """Each sanitizer has a file of its own, and the user's gets a copy."""
        log = device.take_log()
        if log.mentions_kernels and (file := _users_log(self._wrapping)):
            with file.open("ab", buffering=0) as opened:  # in one write, so that those of two workers do not mix
                opened.write(f"[opgold] {case.id}\n{log.text.rstrip()}\n".encode(errors="replace"))
        return log

    def _within_simulator(self, seen: Observation, status: Status | None) -> Observation:
        """A simulator has only the AI Core, so a call that needs more says nothing about its operator."""
        diagnosis = seen.diagnosis
        if not (self._wrapping.simulator and diagnosis and diagnosis.outcome in ("fail", "error")):
            return seen
        if diagnosis.reason == "timeout" and not status:
            return replace(seen, diagnosis=replace(diagnosis, message=f"{diagnosis.message}; {_SLOW}"))
        if not status:
            return seen
        needs_more = status.code in _BEYOND_A_SIMULATOR or _AI_CPU.search(status.text)
        if not needs_more or status.code in _OF_THE_OPERATOR or diagnosis.reason in ("wrongly_accepted", "overrun"):
            return seen
        said = diagnosis.message.removeprefix("the call is valid, but ")
        message = f"the simulator runs only AI Core kernels, and this call needs more: {said}"
        return replace(seen, diagnosis=Diagnosis("skip", NOT_SIMULATED, message))
