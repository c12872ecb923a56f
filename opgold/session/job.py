"""The settings of a run, and the command that repeats one of its cases."""

import math
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from opgold.cases.generate.controls import valid_cases_like
from opgold.cases.loader.suite import MODELS
from opgold.cases.loader.tolerance_file import tolerances_for
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.compare.policies.names import DEFAULT, DUAL, policy_named
from opgold.golden.expected import CaseData
from opgold.golden.spec.arithmetic import saturates
from opgold.golden.spec.call_text import call_columns
from opgold.golden.spec.cann_versions import contract_version
from opgold.golden.spec.case import TIERS, Case, Tier
from opgold.golden.spec.chips import Chip, chip_named
from opgold.golden.spec.traits import trigger_traits_of
from opgold.reports.analysis.known import KnownFailures
from opgold.runners.backend import CPU, Abilities, Settings
from opgold.runners.cann.runtime.probe import parse_devices
from opgold.runners.evidence import evidence_files
from opgold.runners.execute import Setup, execute
from opgold.runners.lookahead import Lookahead
from opgold.runners.observation import Observation
from opgold.runners.registry import backend_named, option_values
from opgold.runners.result import NOT_RUN, Result
from opgold.runners.timing.measuring import measured, out_of_time
from opgold.runners.torch.cpu import torch_version
from opgold.session.chips import ChipChoice, Soc
from opgold.session.hosts import LOCAL, Host, Worker, check_alike, this_host, workers_of
from opgold.session.known_file import read_known, recorded
from opgold.system.errors import InputError
from opgold.system.memory_budget import MemoryBudget
from opgold.system.process import checked_timeout
from opgold.system.text import UTF_8, checked_encoding

_NIGHTLY_REPEAT = 3
_quoted = lru_cache(256)(shlex.quote)


@dataclass(frozen=True, kw_only=True)
class Options:
    """As given to `opgold run`, to pytest or to `run_cases`. None leaves the choice to opgold."""

    backend: str = CPU
    backend_options: Mapping[str, Any] = field(default_factory=dict)
    catalogue: Catalogue = field(default_factory=Catalogue)
    soc: Soc | None = None
    cann: str | None = None
    tier: Tier = "core"
    data: Path | None = None
    policy: str = DEFAULT
    tolerances: Path | None = None
    known_failures: Path | None = None
    upstream_defects: bool = True  # whether their failures are known ones
    timeout: float | None = None
    repeat: int | None = None
    devices: str | None = None
    saturation: bool = False
    memory_mib: int | None = None
    encoding: str = UTF_8

    def check(self, abilities: Abilities) -> None:
        checked_encoding(self.encoding)
        if self.data and not self.data.is_dir():
            raise InputError(f"{self.data}: no such folder")
        if self.repeat is not None and self.repeat < 1:
            raise InputError(f"--repeat takes a count of 1 or more, not {self.repeat}")
        if self.devices is not None and not abilities.devices:
            raise InputError(f"--devices has no meaning on the {self.backend} backend; add --backend aclnn")
        if (policy := policy_named(self.policy)) in DUAL and abilities.is_peer:
            raise InputError(
                f"the {self.backend} backend is the peer of {policy}, so it could not fail; add --backend aclnn"
            )


@dataclass(frozen=True)
class Job:
    """How cases are run, and the flags that would run them so again."""

    setup: Setup
    soc: str  # whose contracts apply
    flags: tuple[str, ...]
    host: Host
    remote: tuple[Worker, ...] = ()
    known: KnownFailures = field(default_factory=KnownFailures)
    devices: tuple[int, ...] = ()
    time_limit: Callable[[], AbstractContextManager[None]] = nullcontext  # around a case, once its files are here
    sitting: int | None = None  # with one, `run` only times a case that has passed
    timing_ends: float = math.inf  # by time.time()
    encoding: str = UTF_8  # of the user's files
    borrower: str = ""  # the chip, if the contracts of `soc` are not its own

    @classmethod
    def of(cls, options: Options, rerun_out: Path | None = None, tx: Sequence[str] = ()) -> "Job":
        """With `tx`, the values of --tx, this machine needs no device of its own."""
        kind = backend_named(options.backend)
        abilities = kind.abilities_with(own_options := option_values(options.backend, options.backend_options))
        options.check(abilities)
        timeout = checked_timeout(options.timeout)
        policy, chips = policy_named(options.policy), ChipChoice.of(options.soc or None, options.encoding)
        known_for = read_known(options.known_failures, options.encoding, chips.names)
        repeat = options.repeat or (1 if options.tier == TIERS[0] or abilities.is_peer else _NIGHTLY_REPEAT)
        tolerances = tolerances_for(policy, options.tolerances, options.catalogue, options.encoding)
        devices = (0,) if options.devices is None else parse_devices(options.devices)
        if policy in DUAL and not tx:
            torch_version(f"the peer of {policy}")

        chip = chips.asked if abilities.real_hardware else chips.without_a_run()
        soc = chip.follows if chip else ""
        saturates(soc, asked=options.saturation)  # said here, before a device says it less clearly
        settings = Settings(
            backend=options.backend,
            soc=soc,
            chip=chip,
            cann=None if options.cann is None else contract_version(options.cann),
            device=devices[0],
            deterministic=repeat > 1,
            timeout=timeout,
            saturation=options.saturation,
            spares_known_crashes=options.upstream_defects,
            options=own_options,
            catalogue=options.catalogue,
            valid_cases_like=valid_cases_like,
        )
        remote = tuple(workers_of(tx, settings))
        hosts = [worker.host for worker in remote] or [this_host(settings)]
        check_alike(hosts, devices)
        machines = [host.machine for host in hosts if abilities.real_hardware or host.machine.soc not in ("", soc)]
        chip = chip if chip and not machines else chips.on(machines)
        soc = chip.follows
        backend = kind(settings=replace(settings, soc=soc, chip=chip), machine=hosts[0].machine)
        memory = options.memory_mib * 2**20 if options.memory_mib else min(host.memory for host in hosts)
        setup = Setup(
            backend, options.data and options.data.absolute(), tolerances, repeat, policy, MemoryBudget(memory)
        )
        flags, known = _flags(options, policy, repeat, rerun_out), known_for(options.backend, chip.name)
        known = replace(known, upstream=recorded(backend.defects if options.upstream_defects else ()))
        flags += ("--no-upstream-defects",) if backend.defects and not options.upstream_defects else ()
        return cls(
            setup,
            soc,
            flags,
            hosts[0],
            remote,
            known,
            devices if abilities.devices else (),
            encoding=options.encoding,
            borrower=chips.borrower(chip, machines),
        )

    @property
    def chip(self) -> Chip:
        return self.setup.backend.settings.chip or chip_named(self.soc)

    def placed(self, host: Host, device: int | None) -> "Job":
        """For one worker."""
        backend = self.setup.backend
        backend = replace(backend, settings=replace(backend.settings, device=device or 0), machine=host.machine)
        return replace(self, setup=replace(self.setup, backend=backend), host=host)

    def workers(self, local: int) -> Sequence[Worker]:
        """The remote ones, or else so many on this machine."""
        return self.remote or (Worker(LOCAL, self.host),) * local

    def run(
        self, case: Case, most_bytes: int = 0, lookahead: Lookahead | None = None
    ) -> tuple[Result, Mapping[str, bytes]]:
        """In this process, without `rerun`. A failure comes with its files, if they take no more than `most_bytes`."""
        if self.sitting is not None:
            is_late = time.time() > self.timing_ends
            return out_of_time(case, self.setup) if is_late else measured(case, self.setup, self.sitting), {}
        failed: list[tuple[CaseData, Observation]] = []
        with self.time_limit():
            result = execute(case, self.setup, lambda data, seen: failed.append((data, seen)), lookahead)
        needs_traits = result.outcome == "fail" and self.known.needs_traits(case.id)
        result = self.known.applied(result, trigger_traits_of(case) if needs_traits else None)
        is_kept = failed and result.outcome == "fail" and most_bytes > 0
        return result, evidence_files(case, *failed[0], most_bytes) if is_kept else {}

    def with_rerun(self, case: Case, result: Result, start: Sequence[str] = (), host: str = "") -> Result:
        rerun = " ".join(map(_quoted, self.command(case, case, result.device, start)))
        has_gone_wrong = result.outcome not in ("pass", "skip") and result.reason != NOT_RUN
        return replace(result, rerun=rerun, host=host, **(call_columns(case) if has_gone_wrong else {}))

    def command(self, case: Case, like: Case, device: int | None = None, start: Sequence[str] = ()) -> list[str]:
        """That runs the case alone, with the backend's options for the case `like`."""
        words = ["--case", case.id, "--soc", case.chip.as_flag, "--seed", str(case.seed)]
        words += [] if case.tier == TIERS[0] else ["--tier", case.tier]
        if number := next(iter(self.devices), 0) if device is None else device:
            words += ["--devices", str(number)]
        values = self.setup.backend.options_for(like)
        words += [word for option in self.setup.backend.options for word in option.words(values[option.name])]
        words += [word for worker in self.remote if worker.host == self.host for word in ("--tx", worker.spec)][:2]
        start = start or start_of_command(case)
        words += ["--encoding", self.encoding] if self.encoding != UTF_8 and "--encoding" not in start else []
        return [*start, *words, *self.flags]


def start_of_command(case: Case) -> tuple[str, ...]:
    """The words of a rerun command that depend on this machine's paths."""
    return (*_program(), "run", *(case.loaded_by or _suite_words(case.file.absolute(), case.source.suite)))


@lru_cache(1024)
def _suite_words(file: Path, operators_own: Path | None) -> tuple[str, ...]:
    file = file.resolve()
    return () if file == operators_own or file.parent == MODELS else (str(file),)


def _flags(options: Options, policy: str, repeat: int, rerun_out: Path | None) -> tuple[str, ...]:
    flags = ["--backend", options.backend]
    flags += ["--cann", str(contract_version(options.cann))] if options.cann else []
    flags += ["--policy", policy] if policy != DEFAULT else []
    flags += ["--repeat", str(repeat)] if repeat > 1 or options.repeat else []
    flags += ["--timeout", f"{options.timeout:g}"] if options.timeout else []
    flags += ["--memory-mib", str(options.memory_mib)] if options.memory_mib else []
    flags += ["--saturation"] if options.saturation else []
    paths = {"--data": options.data, "--tolerances": options.tolerances, "--out": rerun_out}
    flags += [word for folder in options.catalogue.folders for word in ("--ops", str(folder))]
    return (*flags, *(word for flag, path in paths.items() if path for word in (flag, str(path.resolve()))))


@cache
def _program() -> tuple[str, ...]:
    """This opgold, also where its environment is not activated."""
    script = Path(sys.executable).with_name("opgold")
    if shutil.which("opgold") == str(script):
        return ("opgold",)
    return (str(script),) if script.exists() else (sys.executable, "-m", "opgold")
