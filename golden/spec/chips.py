"""Chips, as data. Each has the contracts of one SoC of `socs.py`: its own, or borrowed ones."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from opgold.golden.spec.hardware import Hardware
from opgold.system.errors import InputError, unknown_name

BUNDLED_FILE = Path(__file__).with_name("chips.yaml")


@dataclass(frozen=True)
class Chip:
    name: str
    follows: str = ""  # the SoC whose contracts it has; empty if none is known to fit
    reports: tuple[str, ...] = ()  # patterns of what aclrtGetSocName gives
    earlier_names: tuple[str, ...] = ()
    product: str = ""
    operators: tuple[str, ...] | None = None  # the bundled ones that it has, if not all of those of `follows`
    buffer: int = 0  # bytes; without it or `cores`, the figure of `follows` counts
    cores: tuple[int, ...] = ()  # of its variants, the usual one first
    evidence: str = ""
    file: Path | None = None  # the user's, which describes it
    users_names: tuple[str, ...] = ()  # of all the chips in the user's files, which other files may name

    def __reduce__(self) -> tuple[Any, ...]:
        """Each case has one, and is pickled alone."""
        if self is bundled_chips().get(self.name):
            return chip_named, (self.name,)
        return Chip, tuple(getattr(self, each.name) for each in fields(self))

    @property
    def is_borrowing(self) -> bool:
        return self.follows != self.name

    @property
    def hardware(self) -> Hardware:
        followed = chip_named(self.follows)
        return Hardware(self.buffer or followed.buffer, self.cores or followed.cores)

    @property
    def as_flag(self) -> str:
        """The value of --soc that gives it again."""
        return f"{self.file}:{self.name}" if self.file else self.name

    @property
    def description(self) -> dict[str, Any]:
        """What the cases depend on, beyond its name. Empty for a bundled chip with contracts of its own."""
        if not (self.file or self.is_borrowing):
            return {}
        operators = "all" if self.operators is None else sorted(self.operators)
        hardware = self.hardware
        return {"follows": self.follows, "operators": operators, "buffer": hardware.buffer, "cores": [*hardware.cores]}

    def is_reported_as(self, reported: str) -> bool:
        word = reported.strip().partition(" ")[0].lower()
        return any(fnmatchcase(word, pattern.lower()) for pattern in self.reports)

    def why_unlisted(self, operator: str) -> str:
        if self.file:
            return f"{self.file.name} does not list {operator} for {self.name}"
        return (
            f"{self.name} borrows the contracts of {self.follows}, and upstream is not known to have {operator} "
            f"for it; --soc {self.follows} runs it all the same"
        )

    def with_contracts(self) -> "Chip":
        """Raises `InputError` if it has none."""
        if not self.follows:
            raise InputError(
                f"opgold has no contract for {self.name}. Write `{self.name}: {{follows: SOC}}` in a YAML file, "
                "with the SoC that is most like it, and give that file as --soc"
            )
        return self


@cache
def bundled_chips() -> Mapping[str, Chip]:
    entries = yaml.load(BUNDLED_FILE.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))

    def frozen(entry: dict[str, Any]) -> dict[str, Any]:
        return {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}

    return {name: Chip(name, **frozen(entry)) for name, entry in entries.items()}


def chips_with_contracts(chips: Mapping[str, Chip] | None = None) -> list[str]:
    return [chip.name for chip in (chips or bundled_chips()).values() if chip.follows]


def current_name(name: str) -> str:
    """In lower case, and as upstream names the chip today. An unknown name stays."""
    name = name.lower()
    return next((chip.name for chip in bundled_chips().values() if name in chip.earlier_names), name)


def chip_named(name: str, chips: Mapping[str, Chip] | None = None) -> Chip:
    chips = chips or bundled_chips()
    if chip := chips.get(name) or chips.get(current_name(name)):
        return chip
    raise unknown_name("SoC", name, chips_with_contracts(chips))


def chip_reporting(reported: str, chips: Iterable[Chip] | None = None) -> Chip | None:
    """The first for which aclrtGetSocName may give that text."""
    return next((chip for chip in chips or bundled_chips().values() if chip.is_reported_as(reported)), None)
