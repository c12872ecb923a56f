"""Classes of sizes three at a time. They are too many for one night, so each seed takes the next ones."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from opgold.cases.generate.candidates import Proposal, Task
from opgold.cases.generate.classes import ATTRIBUTES, LENGTHS, Draw, Focus
from opgold.cases.generate.contexts import random_levels, with_contents
from opgold.cases.generate.fitting import Fitting
from opgold.cases.generate.modes import Mode, Modes
from opgold.cases.generate.roles import Roles
from opgold.cases.generate.solver import Solver

_TRIES = 3
_MOST_TRIPLES = 40  # of a form; a high rank has hundreds, which tell little apart
_RANK_WEIGHTS = {1: 1.5, 2: 5, 3: 4, 4: 3, 5: 2}
_HIGH_RANK, _BASE_WEIGHT, _LEVEL_WEIGHT = 0.4, 2, 1


@dataclass(frozen=True)
class _Band:
    """Of cost, from that of the band before."""

    cost: int
    count: int  # a night, for an operator's first base
    tiled_count: int  # for an operator that works on tiles of several tensors, such as a product
    boldness: float = 1  # of its levels


_TRIPLES = (
    _Band(2**14, 180, 270, boldness=3),
    _Band(2**17, 120, 360, boldness=1.5),
    _Band(2**20, 75, 360),
    _Band(2**22, 24, 135),
    _Band(2**24, 6, 36),
    _Band(2**26, 0, 6),
)
_RELATIVE = (_Band(2**15, 120, 360), _Band(2**18, 75, 300), _Band(2**21, 12, 60))


def triples(solver: Solver) -> Iterator[Task]:
    """Kernels choose their path from rows, cores, tiles and tails together."""
    return _tasks(solver, "triple", _TRIPLES, _of_lengths, wild=0.03)


def relative(solver: Solver) -> Iterator[Task]:
    """The attributes of one axis, extreme with each other and relative to each other."""
    return _tasks(solver, "relative", _RELATIVE, _of_axes, wild=0.15)


def _tasks(
    solver: Solver,
    name: str,
    bands: Sequence[_Band],
    foci: Callable[[Mode, Sequence[_Band]], list[list[Focus]]],
    wild: float,
) -> Iterator[Task]:
    forms = [mode for mode in Modes.of(solver).forms if name == "triple" or mode.roles.axes]
    weights = [_weight(mode) for mode in forms]
    for mode, weight in zip(forms, weights, strict=True):
        for at, (band, found) in enumerate(zip(bands, foci(mode, bands), strict=True)):
            nightly = (band.tiled_count if forms[0].roles.is_tiled else band.count) / (1 if solver.is_first else 3)
            # A form's share of a night need not be whole. Over the nights it adds up.
            share, phase = nightly * weight / sum(weights), solver.chance(name, mode.label, at).random()
            first, last = (_turn(solver.scope.seed + night, share, phase) for night in (0, 1))
            for turn in range(first, last) if found else ():
                label = f"s{solver.scope.seed}-{mode.prefix}{at}_{turn - first}"
                yield _task(mode, f"{name}-{label}", label, found[turn % len(found)], band, wild)


def _turn(night: int, share: float, phase: float) -> int:
    """In integers, since a seed may have 63 bits."""
    return (night * round(share * 2**16) + round(phase * 2**16)) >> 16


def _weight(mode: Mode) -> float:
    if mode.label and not mode.label.startswith("rank"):
        return _LEVEL_WEIGHT
    rank = len(mode.factors.get("shape") or ())
    return _RANK_WEIGHTS.get(rank, _HIGH_RANK) + _BASE_WEIGHT * (not mode.label)


def _task(mode: Mode, purpose: str, label: str, focus: Focus, band: _Band, wild: float) -> Task:
    roles, chance = mode.roles, mode.solver.chance(purpose)
    for _ in range(_TRIES):
        factors = random_levels(roles, chance, band.boldness)
        wanted = Draw(roles, factors, chance).values(focus, band.cost / 2, wild)
        if candidate := Fitting(roles, factors, chance).call(wanted, focus, 1.5 * band.cost):
            text = ", ".join(f"{variable} {span.name}" for variable, span in focus.items())
            yield Proposal(label, text, with_contents(mode.solver, candidate, chance))
            return


def _of_lengths(mode: Mode, bands: Sequence[_Band]) -> list[list[Focus]]:
    """By band, in a fixed random order: three lengths, and for every third case two lengths and an attribute."""
    roles, chance = mode.roles, mode.solver.chance("triples", mode.label)

    def by_band(groups: list[tuple[object, ...]]) -> list[list[Focus]]:
        found: list[list[Focus]] = [[] for _ in bands]
        for group in chance.sample(groups, min(len(groups), _MOST_TRIPLES)):
            for spans in itertools.product(*(LENGTHS if each in roles.lengths else ATTRIBUTES[1:] for each in group)):
                focus = dict(zip(group, spans, strict=True))
                if (at := _band_of(roles, focus, bands)) is not None:
                    found[at] += [focus] * _weight_of(focus, roles)
        for each in found:
            chance.shuffle(each)
        return found

    alone = by_band(list(itertools.combinations(roles.lengths, min(len(roles.lengths), 3))))
    pairs = itertools.combinations(roles.lengths, min(len(roles.lengths), 2))
    mixed = by_band([(*pair, each) for pair, each in itertools.product(pairs, roles.attributes)])
    return [_interleaved(*each) for each in zip(alone, mixed, strict=True)]


def _weight_of(focus: Focus, roles: Roles) -> int:
    """Tiles have tails on all sides only where all lengths are past one tile. Such calls come round more often."""
    shortest = min(span.low for span in focus.values())
    return 1 + sum(shortest >= span.low for span in LENGTHS[2:4]) * (3 if roles.is_tiled else 1)


def _band_of(roles: Roles, focus: Focus, bands: Sequence[_Band]) -> int | None:
    cost = roles.estimate({variable: span.middle for variable, span in focus.items()})
    return next((at for at, band in enumerate(bands) if cost <= band.cost), None)


def _interleaved(main: list[Focus], others: list[Focus]) -> list[Focus]:
    if not (main and others):
        return main or others
    mains, rest = itertools.cycle(main), itertools.cycle(others)
    return [next(rest if turn % 3 == 2 else mains) for turn in range(max(math.ceil(1.5 * len(main)), 3 * len(others)))]


def _of_axes(mode: Mode, bands: Sequence[_Band]) -> list[list[Focus]]:
    """The same for each band, which only decides how large the other lengths get."""
    roles, found = mode.roles, list[Focus]()
    for length, attributes in roles.axes.items():
        for group in itertools.combinations((length, *attributes), min(len(attributes) + 1, 3)):
            spans = itertools.product(*(LENGTHS[1:5] if each == length else ATTRIBUTES for each in group))
            found += [dict(zip(group, each, strict=True)) for each in spans]
    return [mode.solver.chance("axes", mode.label, at).sample(found, len(found)) for at in range(len(bands))]
