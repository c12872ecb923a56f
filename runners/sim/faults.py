"""The faults to plant in the simulated device, and in which cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import yaml

from opgold.golden.spec.case import Case
from opgold.runners.options import Option
from opgold.system.errors import InputError

FAULTS = Option(
    "faults",
    "Inject this bug into sim or sim-graph. Repeatable. If the name is unknown, the error lists all names.",
    repeatable=True,
    metavar="NAME[=CASE]",
    spelled="--fault",
)
_OF_ACLNN = Path(__file__).with_name("faults.yaml")


@cache
def known_faults(file: Path = _OF_ACLNN) -> dict[str, str]:
    """Each with its description."""
    return dict(yaml.safe_load(file.read_bytes()))


@dataclass(frozen=True)
class Faults:
    written: tuple[str, ...] = ()  # each NAME, or NAME=CASE with an id or a pattern such as */base

    @classmethod
    def of(cls, written: Sequence[str], file: Path = _OF_ACLNN) -> "Faults":
        for name in map(_name, written):
            if name not in known_faults(file):
                listed = "".join(f"\n  {known:27}{text}" for known, text in known_faults(file).items())
                raise InputError(f"unknown fault {name!r}; the simulated device has:{listed}")
        return cls(tuple(written))

    def names_for(self, case: Case) -> tuple[str, ...]:
        return tuple(dict.fromkeys(_name(fault) for fault in self.written if _is_for(fault, case)))

    def check_used(self, cases: Sequence[Case]) -> None:
        for fault in self.written:
            if not any(_is_for(fault, case) for case in cases):
                raise InputError(f"--fault {fault} matches none of the selected cases")


def _name(fault: str) -> str:
    return fault.partition("=")[0]


def _is_for(fault: str, case: Case) -> bool:
    _, limited, pattern = fault.partition("=")
    return not limited or case.id == pattern or fnmatchcase(case.id, pattern)
