"""The settings of a run, and the command that repeats one of its cases."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from opgold import devices
from opgold.cases.controls import control_for, primer_for
from opgold.cases.suite import BUNDLED
from opgold.cases.tolerance_file import read_tolerances
from opgold.golden.case import TIERS, Case, Tier
from opgold.golden.errors import InputError, unknown_name
from opgold.runners.aclnn.backend import DeviceBackend
from opgold.runners.aclnn.install import find_install
from opgold.runners.aclnn.messages import DEFAULT_TIMEOUT, Start
from opgold.runners.cpu import CpuBackend
from opgold.runners.execute import Setup
from opgold.runners.result import Result
from opgold.runners.sim.build import simulated_install
from opgold.runners.sim.faults import Faults

CPU, ACLNN, SIM = BACKENDS = ("cpu", "aclnn", "sim")
_NIGHTLY_REPEAT = 3
_LONGEST_TIMEOUT = 10**6


@dataclass(frozen=True)
class Options:
    """As given to `opgold run` or to pytest. None leaves the choice to opgold."""

    backend: str
    soc: str | None
    tier: Tier
    data: Path | None
    tolerances: Path | None
    timeout: float | None
    repeat: int | None
    devices: str | None
    allow_padding: bool
    nan_first: bool
    faults: Sequence[str]

    def check(self) -> None:
        if self.backend not in BACKENDS:
            raise unknown_name("backend", self.backend, BACKENDS)
        if self.data and not self.data.is_dir():
            raise InputError(f"{self.data}: no such folder")
        if self.timeout is not None and not 0 < self.timeout <= _LONGEST_TIMEOUT:
            raise InputError(f"--timeout takes seconds, above 0 and up to {_LONGEST_TIMEOUT}, not {self.timeout:g}")
        if self.repeat is not None and self.repeat < 1:
            raise InputError(f"--repeat takes a count of 1 or more, not {self.repeat}")
        if self.faults and self.backend != SIM:
            raise InputError("--fault plants faults in the simulated device; add --backend sim")
        if self.devices is not None and self.backend == CPU:
            raise InputError("--devices has no meaning on the cpu backend; add --backend aclnn")


@dataclass(frozen=True)
class Job:
    """How cases are run, and the flags that would run them so again."""

    setup: Setup
    soc: str
    flags: tuple[str, ...]
    devices: tuple[int, ...] = ()
    faults: Faults = field(default_factory=Faults)

    @classmethod
    def of(cls, options: Options, rerun_out: Path | None = None) -> "Job":
        options.check()
        setup = Setup(data=options.data and options.data.absolute(), tolerances=read_tolerances(options.tolerances))
        repeats_by_default = options.tier != TIERS[0] and options.backend != CPU
        repeat = options.repeat or (_NIGHTLY_REPEAT if repeats_by_default else 1)
        flags = _flags(options, repeat, rerun_out)
        if options.backend == CPU:
            return cls(replace(setup, backend=CpuBackend(), repeat=repeat), devices.chosen_soc(options.soc), flags)
        cards = (0,) if options.devices is None else devices.parse_devices(options.devices)
        faults = Faults.of(options.faults)
        backend = _device_backend(options, cards, repeat, faults)
        soc = devices.contract_of(backend.identity, options.soc)
        return cls(replace(setup, backend=backend, repeat=repeat), soc, flags, cards, faults)

    def on_card(self, device: int) -> "Job":
        backend = self.setup.backend
        assert isinstance(backend, DeviceBackend)
        return replace(self, setup=replace(self.setup, backend=backend.on_card(device)))

    def with_rerun(self, case: Case, result: Result) -> Result:
        return replace(result, rerun=shlex.join(self.command(case, case, result.device)))

    def command(self, case: Case, faulty_like: Case, device: int | None = None) -> list[str]:
        """That runs the case alone, with the faults that were planted for `faulty_like`."""
        file = case.file.resolve()
        suite = [] if file.parent == BUNDLED else [str(file)]
        words = ["--case", case.id, "--soc", case.soc, "--seed", str(case.seed)]
        words += [] if case.tier == TIERS[0] else ["--tier", case.tier]
        if card := next(iter(self.devices), 0) if device is None else device:
            words += ["--devices", str(card)]
        words += [word for name in self.faults.names_for(faulty_like) for word in ("--fault", name)]
        return [*_program(), "run", *suite, *words, *self.flags]


def _device_backend(options: Options, cards: Sequence[int], repeat: int, faults: Faults) -> DeviceBackend:
    install = find_install() if options.backend == ACLNN else simulated_install(devices.chosen_soc(options.soc))
    start = Start(install, cards[0], deterministic=repeat > 1, timeout=options.timeout or DEFAULT_TIMEOUT)
    identity = devices.probe(start)
    if max(cards) >= identity.devices:
        raise InputError(f"there is no device {max(cards)}: CANN sees {identity.devices}, numbered from 0")
    primer = primer_for if options.nan_first else None
    return DeviceBackend(options.backend, start, identity, control_for, faults.names_for, options.allow_padding, primer)


def _flags(options: Options, repeat: int, rerun_out: Path | None) -> tuple[str, ...]:
    flags = ["--backend", options.backend]
    flags += ["--repeat", str(repeat)] if repeat > 1 or options.repeat else []
    flags += ["--timeout", f"{options.timeout:g}"] if options.timeout else []
    flags += ["--allow-padding"] if options.allow_padding else []
    flags += ["--nan-first"] if options.nan_first else []
    paths = {"--data": options.data, "--tolerances": options.tolerances, "--out": rerun_out}
    return (*flags, *(word for flag, path in paths.items() if path for word in (flag, str(path.resolve()))))


@cache
def _program() -> tuple[str, ...]:
    """This opgold, also where its environment is not activated."""
    script = Path(sys.executable).with_name("opgold")
    if shutil.which("opgold") == str(script):
        return ("opgold",)
    return (str(script),) if script.exists() else (sys.executable, "-m", "opgold")
