"""Conditions on the traits of a case, and which of many cases meet them."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from opgold.golden.spec.traits import Traits
from opgold.golden.tensor.number_types import Array

Test = Literal["has", "lacks", "=", ">=", "<=", "multiple", "no multiple", "one over"]
Members = int  # a set of cases, one bit for each

_NUMERIC: dict[Test, tuple[Callable[[Array, int], Array], str]] = {
    "=": (np.equal, "{name} = {value}"),
    ">=": (np.greater_equal, "{name} >= {value}"),
    "<=": (np.less_equal, "{name} <= {value}"),
    "multiple": (lambda numbers, value: numbers % value == 0, "{name} a multiple of {value}"),
    "no multiple": (lambda numbers, value: numbers % value != 0, "{name} no multiple of {value}"),
    "one over": (lambda numbers, value: numbers % value == 1, "{name} one over a multiple of {value}"),
}
_LACKS = "anything but "


class Condition(NamedTuple):
    name: str  # of a flag or a number
    test: Test = "has"
    value: int = 0

    def __str__(self) -> str:
        if self.test in ("has", "lacks"):
            return self.name if self.test == "has" else _LACKS + self.name
        return _NUMERIC[self.test][1].format(name=self.name, value=self.value)

    @classmethod
    def parsed(cls, text: str) -> "Condition":
        """The reverse of `str`. Text that compares no number names a flag."""
        if text.startswith(_LACKS):
            return cls(text.removeprefix(_LACKS), "lacks")
        for test, (_, form) in _NUMERIC.items():
            if found := re.fullmatch(form.format(name=r"(\S+)", value="(-?[0-9]{1,19})"), text):
                return cls(found[1], test, int(found[2]))
        return cls(text)

    def holds(self, traits: Traits) -> bool:
        if self.test in ("has", "lacks"):
            return (self.name in traits.flags) == (self.test == "has")
        if self.name not in traits.numbers:
            return str(self) in traits.flags  # a text attribute that looks like a number
        if not self.value and self.test not in ("=", ">=", "<="):
            return False
        return bool(_NUMERIC[self.test][0](np.array([traits.numbers[self.name]], object), self.value)[0])


def in_words(conditions: Sequence[Condition]) -> str:
    return " and ".join(map(str, conditions))


class Population:
    def __init__(self, traits: Sequence[Traits]) -> None:
        self.traits = traits
        self.everyone: Members = (1 << len(traits)) - 1
        self.flags: dict[str, Members] = {}
        for index, each in enumerate(traits):
            for flag in each.flags:
                self.flags[flag] = self.flags.get(flag, 0) | 1 << index
        self.number_names = list(dict.fromkeys(name for each in traits for name in each.numbers))
        self._columns: dict[str, tuple[Array, Array]] = {}

    def meeting(self, conditions: Iterable[Condition]) -> Members:
        members = self.everyone
        for condition in conditions:
            members &= self._meeting(condition)
        return members

    def where(self, holds: Iterable[object]) -> Members:
        mask = holds if isinstance(holds, np.ndarray) else np.fromiter(map(bool, holds), np.bool_)
        return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")

    def indices(self, members: Members) -> list[int]:
        packed = np.frombuffer(members.to_bytes(len(self.traits) // 8 + 1, "little"), np.uint8)
        found: list[int] = np.flatnonzero(np.unpackbits(packed, bitorder="little")).tolist()
        return found

    def values(self, name: str, members: Members) -> list[int]:
        """The distinct ones, in rising order."""
        numbers, known = self._column(name)
        return sorted(set(numbers[self.indices(members & self.where(known))].tolist()))

    def _meeting(self, condition: Condition) -> Members:
        if condition.test in ("has", "lacks"):
            members = self.flags.get(condition.name, 0)
            return members if condition.test == "has" else self.everyone & ~members
        numbers, known = self._column(condition.name)
        return self.where(known & _NUMERIC[condition.test][0](numbers, condition.value))

    def _column(self, name: str) -> tuple[Array, Array]:
        if name not in self._columns:
            numbers = [min(max(each.numbers.get(name, 0), -(2**63)), 2**63 - 1) for each in self.traits]
            self._columns[name] = (
                np.array(numbers, np.int64),
                np.array([name in each.numbers for each in self.traits], np.bool_),
            )
        return self._columns[name]
