"""Which lengths of an example are tied. The reference tells, by the calls that it takes."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeVar

_T = TypeVar("_T")
_MOST_PROBES = 250  # of each search
_SMALL = 2**14  # elements; beyond that, each length is lowered as soon as its ties are known
_TUNING = re.compile("block|tile|chunk|warp|stage|core", re.IGNORECASE)


class Slot(NamedTuple):
    """An axis of a tensor, or an integer argument."""

    name: str
    axis: int | None = None

    def __str__(self) -> str:
        return self.name if self.axis is None else f"{self.name}.shape[{self.axis}]"


Lengths = Mapping[Slot, int]
Counts = tuple[int, ...]  # one for each tie


@dataclass(frozen=True)
class Tie:
    """Slots that keep their proportions. The first is a count times the unit, and the others are rounded up."""

    slots: tuple[Slot, ...]
    unit: int = 1
    is_least: bool = False  # its slots only have to be as long as another tie makes them


@dataclass(frozen=True)
class Ties:
    example: Lengths
    ties: tuple[Tie, ...] = ()
    # Integers that the reference ignores, and that repeat the product of some lengths for the kernel.
    echoes: Mapping[Slot, tuple[Slot, ...]] = field(default_factory=dict)

    @cached_property
    def counts(self) -> Counts:
        """Those of the example."""
        return tuple(self.example[tie.slots[0]] // tie.unit for tie in self.ties)

    @property
    def fixed(self) -> list[Slot]:
        tied = {slot for tie in self.ties for slot in tie.slots}
        return [
            slot for slot, length in self.example.items() if slot.axis is not None and length > 1 and slot not in tied
        ]

    def parallel(self) -> Iterator[tuple[int, int]]:
        """Ties that are equal in the example, and the same axis of different tensors."""
        ranks = Counter(slot.name for slot in self.example if slot.axis is not None)
        for (at, one), (later, other) in itertools.combinations(enumerate(self.ties), 2):
            names, others = ({slot.name for slot in tie.slots} for tie in (one, other))
            places, others_places = ({(slot.axis, ranks[slot.name]) for slot in tie.slots} for tie in (one, other))
            is_equal = self.example[one.slots[0]] == self.example[other.slots[0]]
            if is_equal and places & others_places and not names & others:
                yield at, later

    def joined(self, at: int, later: int) -> "Ties":
        one, other = self.ties[at], self.ties[later]
        both = Tie(tuple(dict.fromkeys(other.slots + one.slots)), math.lcm(one.unit, other.unit))
        return replace(self, ties=tuple(both if each is other else each for each in self.ties if each is not one))

    def lengths(self, counts: Counts) -> dict[Slot, int]:
        found, least = {slot: Fraction(length) for slot, length in self.example.items()}, {}
        for tie, count, own in zip(self.ties, counts, self.counts, strict=True):
            for slot in tie.slots:
                if tie.is_least:
                    least[slot] = self.example[slot] * Fraction(count, own)
                else:
                    found[slot] *= Fraction(count, own)
        lengths = {slot: math.ceil(max(length, least.get(slot, length))) for slot, length in found.items()}
        return lengths | {slot: math.prod(lengths[each] for each in axes) for slot, axes in self.echoes.items()}


def ties_of(
    example: Lengths,
    is_valid: Callable[[Lengths], bool],
    ignores: Callable[[Slot], bool],
    most_probes: int = _MOST_PROBES,
) -> Ties:
    search = _Search(example, is_valid, most_probes)
    axes = [slot for slot in example if slot.axis is not None]
    for lead in sorted((slot for slot in axes if example[slot] > 1), key=lambda slot: -example[slot]):
        search.tie(lead)
    search.tie_leading_one(axes)
    found = search.settled()
    echoes = {slot: axes for slot, axes in _echoes(found) if not _TUNING.search(slot.name) and ignores(slot)}
    return replace(found, echoes=echoes)


class _Search:
    def __init__(self, example: Lengths, is_valid: Callable[[Lengths], bool], most_probes: int) -> None:
        self._example, self._is_valid, self._most_probes = example, is_valid, most_probes
        self._found, self._counts = Ties(example), Counts()
        # One that divides no length, or a number of groups could pass for a length of its own.
        self._prime = next(
            each for each in (3, 5, 7, 11, 13, 2) if each == 2 or all(n % each for n in example.values() if n)
        )

    def tie(self, lead: Slot) -> None:
        length, ties = self._example[lead], self._found.ties
        if any(lead in tie.slots and self._example[tie.slots[0]] == length for tie in ties):
            return
        for ratio in (Fraction(self._prime), Fraction(2), Fraction(1, 2)):  # the last two under a stated limit
            if (slots := self._fewest(lead, ratio)) and all(set(slots) != set(tie.slots) for tie in ties):
                self._add(slots, step=1 if ratio > 1 else -1)
            if slots:
                return

    def tie_leading_one(self, axes: Sequence[Slot]) -> None:
        """A batch of one. Any other length of 1 may be there to broadcast, or be all that a kernel is for."""
        shapes = {slot.name: [self._example[each] for each in axes if each.name == slot.name] for slot in axes}
        main = max(shapes.values(), key=len, default=[])
        ones = [Slot(name, 0) for name, shape in shapes.items() if shape[0] == 1]
        if main[:1] != [1] or any(slot in tie.slots for slot in ones for tie in self._found.ties):
            return
        alike = [slot for slot in ones if [each == 1 for each in shapes[slot.name]] == [each == 1 for each in main]]
        of_rank = [slot for slot in ones if len(shapes[slot.name]) == len(main)]
        if slots := next((each for each in (alike, of_rank, ones) if self._holds(each, Fraction(self._prime))), None):
            self._add(tuple(slots), step=1)

    def settled(self) -> Ties:
        example, kept = self._example, []
        for tie in self._found.ties:
            wider = [other for other in self._found.ties if set(tie.slots) < set(other.slots)]
            length = example[tie.slots[0]]
            if any(example[other.slots[0]] == length for other in wider):
                continue  # the reference takes one that is longer, but the example has them equal
            kept.append(replace(tie, is_least=any(tie.unit == 1 < example[other.slots[0]] < length for other in wider)))
        order = list(example)
        first = next(slot.name for slot in order if slot.axis is not None) if kept else ""

        def place(tie: Tie) -> tuple[int, int]:
            """The generator takes the last one for the innermost."""
            return max((slot.axis or 0 for slot in tie.slots if slot.name == first), default=-1), order.index(
                tie.slots[0]
            )

        return Ties(example, tuple(sorted(kept, key=place)))

    def _holds(self, slots: Sequence[Slot], ratio: Fraction) -> bool:
        lengths = self._found.lengths(self._counts)
        return self._is_valid(lengths | {slot: math.ceil(lengths[slot] * ratio) for slot in slots})

    def _fewest(self, lead: Slot, ratio: Fraction) -> tuple[Slot, ...] | None:
        example, length = self._example, self._example[lead]
        equal = [slot for slot in example if slot != lead and slot.axis is not None and example[slot] == length]
        for others in itertools.islice(_subsets(equal), self._most_probes):
            if self._holds((lead, *others), ratio):
                return (lead, *others)
        groups: dict[object, list[Slot]] = {}
        for slot, value in example.items():
            if value > 0 and slot not in (lead, *equal):
                groups.setdefault(value if slot.axis is not None and value > 1 else slot, []).append(slot)

        def distance(group: list[Slot]) -> tuple[bool, bool, bool]:
            value = example[group[0]]
            return value != length, value == 1, bool(value % length and length % value)

        for chosen in itertools.islice(_subsets(sorted(groups.values(), key=distance)), self._most_probes):
            if self._holds((lead, *(others := (*equal, *itertools.chain(*chosen)))), ratio):
                return self._thinned(lead, others, ratio)
        return None

    def _thinned(self, lead: Slot, others: Sequence[Slot], ratio: Fraction) -> tuple[Slot, ...]:
        for spare in itertools.islice(_subsets(others), 1, self._most_probes):
            if self._holds((lead, *(rest := [slot for slot in others if slot not in spare])), ratio):
                return self._thinned(lead, rest, ratio)
        return (lead, *others)

    def _add(self, slots: tuple[Slot, ...], step: int) -> None:
        length = self._example[slots[0]]
        units = (each for each in range(1, min(length, 4096)) if length % each == 0)
        unit = next((each for each in units if self._holds(slots, Fraction(length + step * each, length))), length)
        self._found = replace(self._found, ties=(*self._found.ties, Tie(slots, unit)))
        counts, self._counts = self._counts, (*self._counts, length // unit)
        if elements_of(self._found.lengths(self._counts)) > _SMALL and unit < 8:
            lower = (count for count in (8, 64) if count < length // unit)
            self._counts = next(
                ((*counts, each) for each in lower if self._is_valid(self._found.lengths((*counts, each)))),
                self._counts,
            )


def _subsets(items: Sequence[_T]) -> Iterator[tuple[_T, ...]]:
    """The smallest first."""
    return itertools.chain.from_iterable(itertools.combinations(items, size) for size in range(len(items) + 1))


def elements_of(lengths: Lengths) -> int:
    """Of the largest tensor."""
    axes = {slot: length for slot, length in lengths.items() if slot.axis is not None}
    return max((math.prod(n for slot, n in axes.items() if slot.name == name) for name, _ in axes), default=1)


def _echoes(ties: Ties) -> Iterator[tuple[Slot, tuple[Slot, ...]]]:
    """A length, or a count of rows or of elements."""
    example, tied = ties.example, {slot for tie in ties.ties for slot in tie.slots}
    tensors = [
        list(axes)
        for _, axes in itertools.groupby((each for each in example if each.axis is not None), lambda each: each.name)
    ]
    runs = [
        tuple(axes[start:end]) for axes in tensors for start, end in itertools.combinations(range(len(axes) + 1), 2)
    ]
    for slot, value in example.items():
        fitting = (run for run in sorted(runs, key=len) if math.prod(example[each] for each in run) == value)
        if slot.axis is None and value > 1 and slot not in tied and (run := next(fitting, None)):
            yield slot, run
