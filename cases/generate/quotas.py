"""How many cases of each cost a night has, and which turns of an endless sequence fall to one seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opgold.cases.generate.modes import Mode, Modes
from opgold.cases.generate.solver import Solver

_COSTLY = 2**20
_OF_COPIES, _OF_POINTWISE, _OF_A_FURTHER_BASE = 2.5, 0.3, 1 / 3  # times the usual count
_RANK_WEIGHTS = {1: 1.5, 2: 5, 3: 4, 4: 3, 5: 2}
_IMAGE_WEIGHTS = {1: 2, 2: 6, 3: 3}  # by its axes
_HIGH_RANK, _BASE_WEIGHT, _LEVEL_WEIGHT = 0.4, 2, 1
_PARTS = 2**16  # of a case


@dataclass(frozen=True)
class Band:
    """Of cost, from that of the band before."""

    cost: int
    count: int  # a night, for an operator's first base
    tiled_count: int  # for an operator that works on tiles of several tensors, such as a product
    boldness: float = 1  # of its levels
    of_images: float = 1  # the share of `tiled_count` where windows multiply the cost, as in a convolution


@dataclass(frozen=True)
class Turn:
    mode: Mode
    band: int  # its index
    number: int  # among those of its mode and band, over all nights
    label: str  # within the night


def turns(solver: Solver, forms: Sequence[Mode], bands: Sequence[Band], night: int) -> Iterator[Turn]:
    """A form's share of a night need not be whole. Over the nights it adds up."""
    of_bands = [{each.label: _weight(each) * _preference(each, band) for each in forms} for band in bands]
    for mode in forms:
        for at, (band, weights) in enumerate(zip(bands, of_bands, strict=True)):
            share = round(_count(solver, band) * weights[mode.label] / sum(weights.values()) * _PARTS)
            phase = solver.chance("phase", mode.label, band.cost).randrange(_PARTS)
            first, last = ((each * share + phase) // _PARTS for each in (night, night + 1))
            yield from (Turn(mode, at, first + each, f"{mode.prefix}{at}_{each}") for each in range(last - first))


def _count(solver: Solver, band: Band) -> float:
    """Copies cost little to check, and a pointwise kernel has few paths."""
    accuracies = {output.accuracy for output in solver.operator.outputs}
    count: float = band.count
    if (roles := Modes.of(solver).forms[0].roles).is_tiled:
        count = band.tiled_count * (band.of_images if roles.axes else 1)
    elif band.cost >= _COSTLY and "sum" not in accuracies:
        count *= _OF_POINTWISE if "pointwise" in accuracies else _OF_COPIES
    return count if solver.is_first else count * _OF_A_FURTHER_BASE


def _preference(mode: Mode, band: Band) -> float:
    """A kernel folds any rank into about three lengths, so the few costly cases go mostly to such a form."""
    return 2 if band.cost > 2 * _COSTLY and len(mode.roles.lengths) == 3 else 1


def _weight(mode: Mode) -> float:
    if mode.label and not mode.label.startswith("rank"):
        return _LEVEL_WEIGHT
    if mode.roles.is_tiled and (len(mode.roles.free) < 3 or mode.roles.axes):
        return _IMAGE_WEIGHTS.get(len(mode.roles.axes), _HIGH_RANK)
    rank = len(mode.factors.get("shape") or ())
    return _RANK_WEIGHTS.get(rank, _HIGH_RANK) + _BASE_WEIGHT * (not mode.label)
