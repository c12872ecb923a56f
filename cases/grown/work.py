"""How the work of a reference grows with each length. Attention has a square in it that no argument shows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgold.cases.grown.ties import Counts
from opgold.golden.tensor.number_types import Array
from opgold.golden.traced.call import name_of, tensors_in
from opgold.golden.traced.modes import EagerMode

_OF_ONE_OPERATION = 32  # elements that a step of a loop counts as, at least
_TERMS_PER_ELEMENT = 64  # of a matrix product


@dataclass(frozen=True, eq=False)
class Work:
    base: Array  # counts
    sizes: Array  # of each operation there, in elements
    degrees: Array  # by operation and count

    @classmethod
    def measured(cls, base: Counts, run: Callable[[Counts], bool]) -> "Work":
        """`run` calls the reference, and tells whether it took the call."""
        sizes = _sizes(run, base) or [("", 1.0)]
        doubled = [_sizes(run, (*base[:at], 2 * count, *base[at + 1 :])) for at, count in enumerate(base)]
        has_loop = any(each and len(each) != len(sizes) for each in doubled)
        own, *others = (
            _by_name(each) if has_loop else dict(enumerate(size for _, size in each)) for each in (sizes, *doubled)
        )
        degrees = [[math.log2(other.get(key, 2 * size) / size) for other in others] for key, size in own.items()]
        rounded = np.ceil(np.array(degrees).reshape(len(own), len(base)) - 0.3).clip(0, 3)
        return cls(np.array(base, np.float64), np.array(list(own.values())), rounded)

    def at(self, counts: Sequence[int]) -> int:
        """Of its largest operation."""
        return int((self.sizes * ((np.maximum(counts, 1) / self.base) ** self.degrees).prod(axis=1)).max())

    @property
    def steepest(self) -> Array:
        return np.asarray(self.degrees.max(axis=0, initial=1))


class _Meter(EagerMode):  # type: ignore[no-untyped-call]
    def __init__(self) -> None:
        super().__init__()
        self.sizes: list[tuple[str, float]] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result, name = func(*args, **(kwargs or {})), name_of(func)
        if not func.is_view and (made := tensors_in(result)):
            size, given = float(max(made[0].numel(), 1)), tensors_in(args)
            if name.endswith("mm"):
                self.sizes.append((f"terms of {name}", max(size * given[-2].shape[-1], 1) / _TERMS_PER_ELEMENT))
            if "attention" in name:
                size = max(given[0].shape[:-1].numel() * given[1].shape[-2], 1)
            self.sizes.append((name, size))
        return result


def compared_ranges(run: Callable[[], object]) -> set[float]:
    """The lengths of the aranges of a call that compares anything, as it does to mask an axis."""
    with _Meter() as meter:
        run()
    compares = any(name in ("lt", "le", "gt", "ge") for name, _ in meter.sizes)
    return {size for name, size in meter.sizes if compares and name == "arange"}


def _sizes(run: Callable[[Counts], bool], counts: Counts) -> list[tuple[str, float]]:
    with _Meter() as meter:
        is_valid = run(counts)
    return [*meter.sizes, ("steps", _OF_ONE_OPERATION * (len(meter.sizes) + 1.0))] if is_valid else []


def _by_name(sizes: Sequence[tuple[str, float]]) -> dict[Any, float]:
    return dict(sorted(sizes))
