"""The settings of a run, and the command that repeats one of its cases."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from opgold.cases.generate.controls import control_for, primer_for
from opgold.cases.loader.tolerance_file import tolerances_for
from opgold.golden.compare.policies.names import DEFAULT, DUAL, policy_named
from opgold.golden.spec.arithmetic import saturates
from opgold.golden.spec.case import TIERS, Case, Tier
from opgold.golden.spec.catalogue import cases_of, own_folders
from opgold.reports.analysis.known import KnownFailures
from opgold.runners.cann.aclnn.backend import DeviceBackend
from opgold.runners.cann.runtime import probe
from opgold.runners.execute import Setup
from opgold.runners.result import Result
from opgold.runners.sim.faults import Faults
from opgold.runners.torch.cpu import CpuBackend
from opgold.session.hosts import (
    ACLNN,
    BACKENDS,
    CPU,
    SIM,
    Cann,
    Host,
    Need,
    Worker,
    this_host,
    torch_version,
    workers_of,
)
from opgold.session.known_file import read_known
from opgold.system.errors import InputError, unknown_name
from opgold.system.memory_budget import MemoryBudget
from opgold.system.process import checked_timeout

_NIGHTLY_REPEAT = 3


@dataclass(frozen=True, kw_only=True)
class Options:
    """As given to `opgold run` or to pytest. None leaves the choice to opgold."""

    backend: str = CPU
    soc: str | None = None
    tier: Tier = "core"
    data: Path | None = None
    policy: str = DEFAULT
    tolerances: Path | None = None
    known_failures: Path | None = None
    timeout: float | None = None
    repeat: int | None = None
    devices: str | None = None
    saturation: bool = False
    allow_padding: bool = False
    nan_first: bool = False
    faults: Sequence[str] = ()
    memory_mib: int | None = None

    def check(self) -> None:
        if self.backend not in BACKENDS:
            raise unknown_name("backend", self.backend, BACKENDS)
        if self.data and not self.data.is_dir():
            raise InputError(f"{self.data}: no such folder")
        checked_timeout(self.timeout)
        if self.repeat is not None and self.repeat < 1:
            raise InputError(f"--repeat takes a count of 1 or more, not {self.repeat}")
        if self.faults and self.backend != SIM:
            raise InputError("--fault plants faults in the simulated device; add --backend sim")
        if self.devices is not None and self.backend == CPU:
            raise InputError("--devices has no meaning on the cpu backend; add --backend aclnn")
        if policy_named(self.policy) in DUAL and self.backend == CPU:
            raise InputError(f"the cpu backend is the peer of {self.policy}, so it could not fail; add --backend aclnn")


@dataclass(frozen=True)
class Job:
    """How cases are run, and the flags that would run them so again."""

    setup: Setup
    soc: str
    flags: tuple[str, ...]
    host: Host
    remote: tuple[Worker, ...] = ()
    known: KnownFailures = field(default_factory=KnownFailures)
    devices: tuple[int, ...] = ()
    faults: Faults = field(default_factory=Faults)

    @classmethod
    def of(cls, options: Options, rerun_out: Path | None = None, tx: Sequence[str] = ()) -> "Job":
        """With `tx`, the values of --tx, this machine needs no device of its own."""
        options.check()
        policy, known_for = policy_named(options.policy), read_known(options.known_failures)
        repeats_by_default = options.tier != TIERS[0] and options.backend != CPU
        repeat = options.repeat or (_NIGHTLY_REPEAT if repeats_by_default else 1)
        data, tolerances = options.data and options.data.absolute(), tolerances_for(policy, options.tolerances)
        cards = (0,) if options.devices is None else probe.parse_devices(options.devices)
        faults = Faults.of(options.faults)
        if policy in DUAL and not tx:
            torch_version(f"the peer of {policy}")

        soc = probe.chosen_soc(options.soc) if options.backend != ACLNN or options.soc else ""
        saturates(soc, asked=options.saturation)  # said here, before a device says it less clearly
        need = Need(options.backend, soc, cards[0], repeat > 1, checked_timeout(options.timeout), options.saturation)
        remote = tuple(workers_of(tx, need))
        hosts = [worker.host for worker in remote] or [this_host(need)]
        memory_budget = MemoryBudget(
            options.memory_mib * 2**20 if options.memory_mib else min(host.memory for host in hosts)
        )
        setup = Setup(CpuBackend(), data, tolerances, repeat, policy, memory_budget)
        if first := hosts[0].cann:
            soc = _shared_soc([(host.name, host.cann) for host in hosts if host.cann], options.soc, cards)
            setup = replace(setup, backend=_device_backend(options, need, first, faults))
        flags, known = _flags(options, policy, repeat, rerun_out), known_for(options.backend, soc)
        return cls(setup, soc, flags, hosts[0], remote, known, () if options.backend == CPU else cards, faults)

    def placed(self, host: Host, device: int | None) -> "Job":
        """For one worker."""
        backend = self.setup.backend
        if host.cann and device is not None:
            assert isinstance(backend, DeviceBackend)
            start = replace(backend.start, install=host.cann.install, device=device)
            backend = replace(backend, start=start, identity=host.cann.identity)
        return replace(self, setup=replace(self.setup, backend=backend), host=host)

    def with_rerun(self, case: Case, result: Result) -> Result:
        return replace(result, rerun=shlex.join(self.command(case, case, result.device)))

    def command(self, case: Case, faulty_like: Case, device: int | None = None) -> list[str]:
        """That runs the case alone, with the faults that were planted for `faulty_like`."""
        suite = list(case.loaded_by) or [str(file) for file in [case.file.resolve()] if file != cases_of(case.op)]
        words = ["--case", case.id, "--soc", case.soc, "--seed", str(case.seed)]
        words += [] if case.tier == TIERS[0] else ["--tier", case.tier]
        if card := next(iter(self.devices), 0) if device is None else device:
            words += ["--devices", str(card)]
        words += [word for name in self.faults.names_for(faulty_like) for word in ("--fault", name)]
        words += [word for worker in self.remote if worker.host == self.host for word in ("--tx", worker.spec)][:2]
        return [*_program(), "run", *suite, *words, *self.flags]


def _shared_soc(canns: Sequence[tuple[str, Cann]], asked: str | None, cards: Sequence[int]) -> str:
    """One run has one heading, so its machines, given by name, must be alike."""
    kinds = {}
    for name, cann in canns:
        identity, where = cann.identity, f" on {name}" if name else ""
        if max(cards) >= identity.devices:
            raise InputError(f"there is no device {max(cards)}{where}: CANN sees {identity.devices}, numbered from 0")
        soc, simulated = probe.contract_of(identity, asked), "simulated " if identity.simulated else ""
        kinds[f"{simulated}{soc} with CANN {cann.install.version or 'unknown'}"] = name
    if len(kinds) > 1:
        raise InputError("the workers differ: " + ", ".join(f"{name} has {kind}" for kind, name in kinds.items()))
    return soc


def _device_backend(options: Options, need: Need, cann: Cann, faults: Faults) -> DeviceBackend:
    start, primer = need.start(cann.install), primer_for if options.nan_first else None
    return DeviceBackend(
        options.backend, start, cann.identity, control_for, faults.names_for, options.allow_padding, primer
    )


def _flags(options: Options, policy: str, repeat: int, rerun_out: Path | None) -> tuple[str, ...]:
    flags = ["--backend", options.backend]
    flags += ["--policy", policy] if policy != DEFAULT else []
    flags += ["--repeat", str(repeat)] if repeat > 1 or options.repeat else []
    flags += ["--timeout", f"{options.timeout:g}"] if options.timeout else []
    flags += ["--memory-mib", str(options.memory_mib)] if options.memory_mib else []
    flags += ["--saturation"] if options.saturation else []
    flags += ["--allow-padding"] if options.allow_padding else []
    flags += ["--nan-first"] if options.nan_first else []
    paths = {"--data": options.data, "--tolerances": options.tolerances, "--out": rerun_out}
    flags += [word for folder in own_folders() for word in ("--ops", str(folder))]
    return (*flags, *(word for flag, path in paths.items() if path for word in (flag, str(path.resolve()))))


@cache
def _program() -> tuple[str, ...]:
    """This opgold, also where its environment is not activated."""
    script = Path(sys.executable).with_name("opgold")
    if shutil.which("opgold") == str(script):
        return ("opgold",)
    return (str(script),) if script.exists() else (sys.executable, "-m", "opgold")
