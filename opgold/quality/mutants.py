"""Fault models for any operator, one group for each class of real defect. Each has a narrow trigger."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from opgold.golden.spec.conditions import Condition, Members, Population
from opgold.golden.spec.hardware import BLOCK, FIELD_LIMITS, VECTOR, Hardware
from opgold.golden.spec.operator import Operator
from opgold.quality import effects
from opgold.quality.effects import Effect

# The cases in which a fault can show: those that compute something, all valid ones, or those that a device refuses.
Among = Literal["computing", "valid", "refused"]

_LEVEL = re.compile(r"\w+: .*|(a|no) \w+|the API .*|.* of dtype .*|a (zero|negative value) in \w+")
_VIEW = re.compile(r"an? (?!non-contiguous)\S+ view of (\w+)")
_SPECIAL = re.compile(r"(NaN|[+-]Inf|-0|a subnormal|an extreme) (?:first in|last in|inside|throughout) (\w+)")
_PLACE = re.compile(
    r"a null .*|.* as the (largest|least)|.* too (long|short) on axis .*|.* in format FRACTAL_NZ|.* of another dtype"
)
_LONG_SUMS = (2049, 16385)
_RACE_ELEMENTS = (2**18, 2**20)
_SMALL_RANGE = 32  # a number with values beyond this has no last legal one nearby


@dataclass(frozen=True)
class Mutant:
    kind: str
    does: str
    effect: Effect
    trigger: tuple[Condition, ...]
    among: Among = "computing"


class Mutator:
    """`known` is every kind of call that the operator is known to take. It supplies the names for the triggers."""

    def __init__(self, operator: Operator, hardware: Hardware, known: Population, valid: Members) -> None:
        self._operator, self._hardware, self._known, self._valid = operator, hardware, known, valid
        self._main, self._output = operator.inputs[0].name, operator.outputs[0].name
        self._flags = sorted(flag for flag, members in known.flags.items() if members & valid)
        self._dtypes = [Condition(flag) for flag in self._flags if flag.startswith("dtype ")]
        self._widths = [Condition(flag) for flag in self._flags if flag.startswith("a dtype of ")]
        self._values = {name: known.values(name, valid) for name in known.number_names}
        deep = re.compile(r".*\.(rank|row_bytes|shape\[-([5-9]|\d\d)\])|min\(.*")
        self._sizes = [
            name
            for name, values in self._values.items()
            if values and values[-1] > _SMALL_RANGE and not deep.fullmatch(name)
        ]

    def levels(self) -> list[Condition]:
        """The levels of every factor, whose pairs a suite should cover."""
        ranks = [Condition(f"{self._main}.rank", "=", rank) for rank in self._values.get(f"{self._main}.rank", ())]
        return [*self._dtypes, *ranks, *(Condition(flag) for flag in self._flags if _LEVEL.fullmatch(flag))]

    def mutants(self) -> Iterator[Mutant]:
        groups = (self._paths, self._boundaries, self._views, self._empties, self._data, self._validation)
        return itertools.chain.from_iterable(group() for group in groups)

    def _paths(self) -> Iterator[Mutant]:
        for pair in itertools.combinations(self.levels(), 2):
            yield Mutant("wrong path", "refuses the call", effects.refuses, pair, "valid")
        for size, width in itertools.product(self._sizes, self._widths):
            for condition in (Condition(size, ">=", 256), Condition(size, "=", 1)):
                yield Mutant("specialised path", "leaves the last element", effects.last_unwritten, (condition, width))

    def _boundaries(self) -> Iterator[Mutant]:
        cores = self._hardware.cores[0]
        for size in self._sizes:
            for limit in FIELD_LIMITS:
                yield Mutant("narrow field", "wraps an offset", effects.wraps, (Condition(size, ">=", limit + 1),))
            for tile in (256, 4096):
                trigger = (Condition(size, ">=", tile), Condition(size, "multiple", tile))
                yield Mutant("tail", "drops the last whole tile", effects.last_unwritten, trigger)
            trigger = (Condition(size, ">=", cores + 1), Condition(size, "one over", cores))
            yield Mutant("core count", "gives the odd one to no core", effects.last_unwritten, trigger)
        row = f"{self._main}.row_bytes"
        for width in self._widths:
            tail = (Condition(row, ">=", VECTOR + 1), Condition(row, "no multiple", BLOCK), width)
            yield Mutant("tail", "does not read the end", effects.last_unread(self._main), tail)
            for tile in self._hardware.tiles(8):
                window = (Condition(row, ">=", tile + 1), Condition(row, "<=", tile + BLOCK), width)
                yield Mutant("buffer budget", "overfills a tile", effects.last_unwritten, window)
        for elements in _RACE_ELEMENTS:
            yield Mutant(
                "race", "loses a write", effects.last_unwritten, (Condition(f"{self._main}.size", ">=", elements),)
            )

    def _views(self) -> Iterator[Mutant]:
        unread = {each.name for each in self._operator.inputs if each.shape_only}
        for found in filter(None, map(_VIEW.fullmatch, self._flags)):
            if found[1] not in unread:
                names = (found[1], found[1].rpartition("_")[0])  # its own, and that of its list
                effect = effects.ignores_view(
                    found[1], written=any(each.key == names[bool(each.listed)] for each in self._operator.outputs)
                )
                for more in ((), (Condition(f"{self._main}.shape[-1]", ">=", 256),)):
                    yield Mutant("view", "ignores the layout", effect, (Condition(found[0]), *more))

    def _empties(self) -> Iterator[Mutant]:
        for name, values in self._values.items():
            if 0 in values and re.fullmatch(r".*\.(rank|shape\[-?[0-4]\])", name):
                yield Mutant("empty or 0-d", "refuses the call", effects.refuses, (Condition(name, "=", 0),), "valid")

    def _data(self) -> Iterator[Mutant]:
        inputs = {each.name: each for each in self._operator.free_inputs if not each.shape_only}
        for found in filter(None, map(_SPECIAL.fullmatch, self._flags)):
            kind, name = found.groups()
            # A sum cannot tell -0 from 0, nor a subnormal among ordinary terms.
            if name in inputs and (inputs[name].copied or kind not in ("-0", "a subnormal")):
                yield Mutant("special value", "reads it as 0", effects.loses(kind, name), (Condition(found[0]),))
        if self._operator.outputs[0].accuracy != "exact":
            wide = [width for width in self._widths if width != Condition("a dtype of 8 bits")]  # with bits to lose
            for size, length, width in itertools.product(self._sizes, _LONG_SUMS, wide):
                trigger = (Condition(size, ">=", length), width)
                yield Mutant("low precision", "loses low bits", effects.loses_precision, trigger)

    def _validation(self) -> Iterator[Mutant]:
        rules = [Condition(flag) for flag in sorted(self._known.flags) if flag.startswith("the broken rule ")]
        places = [Condition(flag) for flag in sorted(self._known.flags) if _PLACE.fullmatch(flag)]
        for rule in rules:
            for more in ((), *((place,) for place in places)):
                yield Mutant("missing validation", "accepts the call", effects.accepts, (rule, *more), "refused")
        for name, values in self._values.items():
            is_length = "." in name and not name.endswith(".rank")  # whose least values are tried as empty tensors
            for end in () if is_length else dict.fromkeys([*values[:1], *values[-1:]]):
                if abs(end) <= _SMALL_RANGE:
                    trigger = (Condition(name, "=", end),)
                    yield Mutant("over-strict validation", "refuses the call", effects.refuses, trigger, "valid")
