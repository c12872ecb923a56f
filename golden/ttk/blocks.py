"""A blocked format rounds an axis up to whole blocks, and a kernel may count on zeros in the rest."""

import math
from dataclasses import dataclass

import numpy as np

from opgold.golden.tensor.number_types import Array

_Shape = tuple[int, ...]


@dataclass(frozen=True)
class Blocks:
    shape: _Shape  # of the tensor, with an axis for each part of a logical one
    axes: tuple[tuple[int, int, int], ...]  # that of the blocks, that within one, and the logical length

    def clear_padding(self, data: Array) -> None:
        for outer, inner, length in self.axes:
            blocks = np.moveaxis(data.reshape(self.shape), (outer, inner), (0, 1))
            blocks[np.arange(math.prod(blocks.shape[:2])).reshape(blocks.shape[:2]) >= length] = 0


def blocks_of(shape: _Shape, held: str, logical: _Shape, written: str, groups: object) -> Blocks | None:
    """`held` is the format of `shape`, and `written` that of `logical`. None if nothing is padded."""
    if held == written or math.prod(shape) <= math.prod(logical):
        return None
    lengths = dict(zip(written, logical, strict=True)) if len(written) == len(logical) else {}
    if held in ("NC1HWC0", "NDC1HWC0") and "C" in lengths and len(shape) >= 5:
        return Blocks(shape, ((-4, -1, lengths["C"]),))
    if held.startswith("FRACTAL_NZ") and len(logical) >= 2 and len(shape) >= 4:
        return Blocks(shape, ((-3, -2, logical[-2]), (-4, -1, logical[-1])))
    if held in ("FRACTAL_Z", "FRACTAL_Z_3D") and {"N", "C"} <= lengths.keys() and len(shape) == 4 and groups == 1:
        apart = (lengths.get("D", 1), -(-lengths["C"] // shape[-1]), lengths["H"] * lengths["W"], *shape[1:])
        if math.prod(apart) == math.prod(shape):
            return Blocks(apart, ((1, 5, lengths["C"]), (3, 4, lengths["N"])))
    raise NotImplementedError(f"opgold cannot pad {written} {list(logical)} to {held} {list(shape)}")
