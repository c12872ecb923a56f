"""How the work of a reference grows with each length. Attention has a square in it that no argument shows."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgold.cases.grown.probe import Step
from opgold.cases.grown.ties import Counts
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import TensorSpec

_OF_ONE_STEP = 32  # elements that a step of a loop counts as
_TERMS_PER_ELEMENT = 64  # of a matrix product


@dataclass(frozen=True, eq=False)
class Work:
    base: Array  # counts
    sizes: Array  # of each operation there, in elements
    degrees: Array  # by operation and count

    @classmethod
    def measured(cls, base: Counts, calls: Sequence[tuple[Sequence[Step], Iterable[TensorSpec]]]) -> "Work":
        """From the call of the base, and for each count the one that has it doubled."""
        has_loop = len({len(steps) for steps, _ in calls if steps}) > 1
        tables: list[dict[Any, float]] = []
        for steps, inputs in calls:
            sizes = list(_sizes(steps))
            tables.append(dict(sorted(sizes)) if has_loop else dict(enumerate(size for _, size in sizes)))
            tables[-1] |= {("input", at): max(spec.size, 1) for at, spec in enumerate(inputs)}
        own, *others = tables
        degrees = [[math.log2(other.get(key, 2 * size) / size) for other in others] for key, size in own.items()]
        rounded = np.ceil(np.array(degrees).reshape(len(own), len(base)) - 0.3).clip(0, 3)
        rounded = np.minimum(
            rounded, np.array([[1 if key == "steps" else 3] for key in own])
        )  # or torch took another path
        return cls(np.array(base, np.float64), np.array(list(own.values())), rounded)

    def at(self, counts: Sequence[int]) -> int:
        """Of its largest operation."""
        return int((self.sizes * ((np.maximum(counts, 1) / self.base) ** self.degrees).prod(axis=1)).max())

    @property
    def steepest(self) -> Array:
        return np.asarray(self.degrees.max(axis=0, initial=1))


def _sizes(steps: Sequence[Step]) -> Iterator[tuple[str, float]]:
    computed = [step for step in steps if not step.is_view]
    for name, operands, result, _ in computed:
        if name.endswith("mm"):
            yield f"terms of {name}", max(result.numel() * operands[-2][-1], 1) / _TERMS_PER_ELEMENT
        yield name, max(operands[0][:-1].numel() * operands[1][-2] if "attention" in name else result.numel(), 1)
    if steps:
        yield "steps", _OF_ONE_STEP * (len(computed) + 1)
