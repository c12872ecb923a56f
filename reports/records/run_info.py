"""What a run was: the heading of every report, stored as run.json."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from opgold.golden.spec.cann_versions import OLDEST_MODELLED, version_in
from opgold.reports.analysis.known import KnownFailures
from opgold.system.errors import InputError
from opgold.system.limits import SLOWDOWN_PERCENT

RESULTS_FORMAT = 1
_LARGEST_SLOWDOWN = 10_000


def _with_zone(time: str) -> str:
    return time if datetime.fromisoformat(time).tzinfo else f"{time}+00:00"


@dataclass(frozen=True, kw_only=True)
class Budgeted:
    """What --budget has left out of a run. Those cases have no results."""

    seconds: float
    left_out: Mapping[str, int] = field(default_factory=dict)  # by operator, of the cases that were generated
    incomplete: tuple[str, ...] = ()  # operators with further cases, which there was no time to generate
    unread: tuple[str, ...] = ()  # files that there was no time to read, which may have cases of any operator
    overdue: Mapping[str, float] = field(default_factory=dict)  # cases that seemed to hang, with the seconds they had
    absent: tuple[str, ...] = ()  # failures of the baseline that are known not to be among the selected cases
    owed: tuple[str, ...] = ()  # failures of the baseline that were left out
    was_stopped: bool = False  # by something else, before its time was up

    @property
    def count(self) -> int:
        return sum(self.left_out.values())

    @property
    def is_exact(self) -> bool:
        return not (self.incomplete or self.unread)

    @property
    def is_partial(self) -> bool:
        return bool(self.count) or not self.is_exact

    def is_partial_for(self, op: str) -> bool:
        return bool(self.left_out.get(op) or op in self.incomplete or self.unread)

    @property
    def amount(self) -> str:
        return f"{'' if self.is_exact else 'at least '}{self.count:,}"


@dataclass(frozen=True, kw_only=True)
class RunInfo:
    backend: str
    on_device: bool
    soc: str  # the name of the chip
    seed: int
    tier: str
    policy: str
    started: Annotated[str, AfterValidator(_with_zone)]
    versions: Mapping[str, str]
    suite: str  # a hash of the selected cases, those of other shards included; empty until all are generated
    suite_size: int  # with --budget: those that it knew of, and of its own shard
    request: str = ""  # a hash of the files and flags that selected the cases, which --budget has in place of `suite`
    budget: Budgeted | None = None
    code: Mapping[str, str] | None = None  # a hash of the user's files, by operator; None if the record does not tell
    finished: bool = False
    lacks_rows: bool = False  # it was stopped, and not each case that it did not get to has a row; so it is unfinished
    shard: tuple[int, int] | None = None  # which one, from 1, and of how many
    merged: int = 0  # from so many shards
    tolerances: Mapping[str, Any] = field(default_factory=dict)  # the user's table
    saturation: bool = False
    repeat: int = 1
    order: int | None = None  # the seed of the shuffle
    nan_first: bool = False
    chip: str = ""
    soc_description: Mapping[str, Any] = field(default_factory=dict)  # see `Chip.description`
    borrower: str = ""  # the chip, if the contracts are not its own
    hosts: tuple[str, ...] = ()  # of remote workers
    devices: tuple[int, ...] = ()
    allow_padding: bool = False
    faults: tuple[str, ...] = ()  # planted in the simulated device
    fail_on_skip: bool = False
    timing: str = ""  # the state of the cache, in a run that times its kernels
    slowdown: Annotated[float, Field(gt=0)] = SLOWDOWN_PERCENT  # the threshold
    fail_on_slowdown: bool = False
    known: KnownFailures = field(default_factory=KnownFailures)
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # by API: what a pass through it leaves untested
    unselected: tuple[str, ...] = ()  # operators that opgold has, and the suite has not
    options: Mapping[str, Any] = field(default_factory=dict)  # of the backend, but for those with a field above
    abilities: tuple[str, ...] | None = None  # of the backend; None in a record that does not tell
    caveat: str = ""  # the backend's, where no NPU took part
    cann: str = ""  # the version whose contracts applied; empty if it was unknown, and the newest did
    subject: str = ""  # the function or the program that was called, and where it ran

    def with_options(self, options: Mapping[str, Any]) -> "RunInfo":
        rest = dict(options)
        nan_first, allow_padding = (bool(rest.pop(name, False)) for name in ("nan_first", "allow_padding"))
        faults = tuple(map(str, rest.pop("faults"))) if isinstance(rest.get("faults"), list) else ()
        timing = str(rest.pop("timing", ""))
        return replace(
            self, options=rest, faults=faults, nan_first=nan_first, allow_padding=allow_padding, timing=timing
        )

    def with_gate(self, slowdown: float | None, *, fail_on_slowdown: bool, has_baseline: bool) -> "RunInfo":
        """From --slowdown and --fail-on-slowdown. Without the first, its own threshold stays."""
        if slowdown is not None and not 0 < slowdown <= _LARGEST_SLOWDOWN:
            raise InputError(f"--slowdown takes a percentage above 0 and up to {_LARGEST_SLOWDOWN:,}, not {slowdown:g}")
        if (slowdown or fail_on_slowdown) and not self.timing:
            raise InputError(f"{'--slowdown' if slowdown else '--fail-on-slowdown'} needs a run with --timing")
        if fail_on_slowdown and not has_baseline:
            raise InputError("--fail-on-slowdown needs a --baseline to compare with")
        return replace(self, slowdown=slowdown or self.slowdown, fail_on_slowdown=fail_on_slowdown)

    @property
    def title(self) -> str:
        if self.subject:
            return f"{self.backend} backend, {self.subject}{'' if self.on_device else ': not a device result'}"
        if self.on_device:
            cann = f", CANN {self.versions['CANN']}" if "CANN" in self.versions else ""
            return f"{self.backend} backend on {self.chip or self.soc}{cann}"
        return f"{self.backend} backend: {'simulated, ' if self.chip else ''}not a device result"

    @property
    def contract(self) -> str:
        """The SoC whose contracts were applied."""
        return str(self.soc_description.get("follows", self.soc))

    @property
    def torch_device(self) -> str:
        """Its kind."""
        return str(self.options.get("torch_device", "cpu")).partition(":")[0]

    @property
    def conditions(self) -> str:
        parts = [
            f"contract of {self.contract}{self._of_cann}",
            *([f"borrowed for {self.borrower}"] if self.borrower else []),
            f"tier {self.tier}",
            f"seed {self.seed}",
            f"policy {self.policy}",
        ]
        parts += [f"budget {self.budget.seconds:g} s"] if self.budget else []
        parts += ["with --tolerances"] if self.tolerances else []
        parts += ["saturation mode"] if self.saturation else []
        parts += [f"shard {self.shard[0]} of {self.shard[1]}"] if self.shard else []
        parts += [f"merged from {self.merged} shards"] if self.merged else []
        parts += [f"on {' '.join(self.hosts)}"] if self.hosts else []
        parts += [f"{self.repeat} runs of each case"] if self.repeat > 1 else []
        parts += [f"shuffled with --order {self.order}"] if self.order is not None else []
        parts += ["a NaN-filled call first"] if self.nan_first else []
        parts += ["writes into the allocator's padding allowed"] if self.allow_padding else []
        parts += [f"timed with a {self.timing} cache"] if self.timing else []
        parts += [f"planted faults: {' '.join(self.faults)}"] if self.faults else []
        parts += [f"{name} {value}" for name, value in self.options.items()]
        return ", ".join(parts)

    @property
    def _of_cann(self) -> str:
        version, installed = version_in(self.cann), version_in(self.versions.get("CANN", ""))
        if version and version < OLDEST_MODELLED:
            return f" and CANN {OLDEST_MODELLED}, the oldest that opgold knows"
        named = f" and CANN {version}" if version else " and the newest CANN" if self.cann else ""
        return named + (
            f" (by --cann; the install says {installed})" if named and installed not in (None, version) else ""
        )

    @property
    def size(self) -> int:
        """In cases that have a result."""
        if self.budget:
            return self.suite_size - self.budget.count
        which, shards = self.shard or (1, 1)
        return len(range(which - 1, self.suite_size, shards))

    @property
    def is_partial(self) -> bool:
        """Whether --budget has left cases out."""
        return bool(self.budget and self.budget.is_partial)

    def is_partial_for(self, op: str) -> bool:
        return bool(self.budget and self.budget.is_partial_for(op))

    def difference_from(self, other: "RunInfo") -> str:
        """The first reason why results of the two cannot stand in one run, as in "seed 1, not 0"."""
        ours, theirs = self._settings(), other._settings()
        if name := next((name for name in ours if ours[name] != theirs[name]), None):
            return f"{name} {ours[name]}, not {theirs[name]}"
        is_by_request = bool(self.budget or other.budget) or not (self.suite and other.suite)
        if is_by_request and self.request != other.request:
            return "another suite: its files differ, or the flags that select from them do"
        if self.shard and other.shard and bool(self.budget) != bool(other.budget):  # cases are dealt out differently
            return "a shard with --budget, not without" if self.budget else "a shard without --budget, not with"
        if is_by_request or self.suite == other.suite:
            code, others = self.code or {}, other.code or {}
            names = [name for name in {**code, **others} if not is_by_request or (name in code and name in others)]
            changed = [name for name in names if code.get(name) != others.get(name)]
            return f"other code for {changed[0]}" if changed and None not in (self.code, other.code) else ""
        if self.suite_size != other.suite_size:
            return f"another suite, of {self.suite_size} cases, not {other.suite_size}"
        return "another suite: some case has changed, or their order has"

    @property
    def switches(self) -> dict[str, str]:
        """The flags that change what a case can show."""
        flags = {"--saturation": self.saturation, "--nan-first": self.nan_first, "--allow-padding": self.allow_padding}
        asked = self.cann if version_in(self.cann) != version_in(self.versions.get("CANN", "")) else ""
        switches = {flag: "on" if is_on else "off" for flag, is_on in flags.items()}
        return {**switches, "--cann": asked or "not given"}

    def _settings(self) -> dict[str, object]:
        return {
            "backend": self.backend + (" (simulated)" if self.chip and not self.on_device else ""),
            "SoC": self.soc,
            "the chip's description": json.dumps(self.soc_description, sort_keys=True),
            "seed": self.seed,
            "policy": self.policy,
            "tolerances": json.dumps(self.tolerances, sort_keys=True) if self.tolerances else "built in",
            "--repeat": self.repeat,
            **self.switches,
            "--timing": self.timing or "off",
            "planted faults": " ".join(sorted(self.faults)) or "none",
            "the backend's options": json.dumps(self.options, sort_keys=True),
            **{name: self.versions.get(name) for name in ("opgold", "CANN")},
        }

    def text(self) -> str:
        return json.dumps({"format": RESULTS_FORMAT, **asdict(self)}, indent=1) + "\n"

    @staticmethod
    def read(path: Path) -> "RunInfo":
        try:
            content = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not JSON: {error}") from None
        version = content.get("format") if isinstance(content, dict) else None
        if isinstance(version, int) and version > RESULTS_FORMAT:
            raise InputError(f"{path} has format {version}, but this opgold reads up to {RESULTS_FORMAT}; upgrade it")
        if version != RESULTS_FORMAT:
            raise InputError(f"{path} does not describe a run of opgold")
        try:
            return TypeAdapter(RunInfo).validate_python(content)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
