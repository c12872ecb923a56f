"""The operands of a matrix product as factors, and what the nightly tier needs to know of one."""

import math
from dataclasses import replace
from typing import Literal

from opgold import declare
from opgold.declare import FLOATS, DType, Range, Shape, TensorSpec, cube, dtypes

from ._arithmetic import math_of

Storage = Literal["plain", "transposed", "batch_inside", "batch_inside_transposed"]

# The last axes, from the outermost in memory to the innermost. ascend950 reads all of these without a copy.
_STORED: dict[Storage, tuple[int, ...]] = {
    "plain": (),
    "transposed": (-1, -2),
    "batch_inside": (-2, -3, -1),
    "batch_inside_transposed": (-1, -3, -2),
}
_FRACTAL = 16


def operand(dtype: DType, shape: Shape, storage: Storage, bounds: Range | None) -> TensorSpec:
    """With the strides that torch gives such a view, also on an axis of length 1. Too low a rank stays plain."""
    spec, stored = declare.random_tensor(dtype, shape, bounds, FLOATS), _STORED[storage]
    if not 0 < len(stored) <= len(shape):
        return spec
    in_memory = replace(spec, shape=spec.permuted(stored).shape)
    return in_memory.permuted([stored.index(axis) - len(stored) for axis in range(-len(stored), 0)])


def work(self: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> int:
    return self.size + mat2.size + out.size + out.size * self.shape[-1] // 64


def output_rows(out: TensorSpec) -> int:
    """A batch against one matrix is folded into M."""
    return math.prod(out.shape[:-1])


def output_fractals(out: TensorSpec) -> int:
    return math.prod(out.shape[:-2]) * math.prod(-(-length // _FRACTAL) for length in out.shape[-2:])


def lower_precision_on_plain_data(self: TensorSpec, mat2: TensorSpec, cube_math_type: int, soc: str) -> bool:
    """Sources disagree on what a narrowing does at the edges of the range."""
    if not {self.dtype, mat2.dtype} <= set(FLOATS):
        return True
    used = math_of(self.dtype, mat2.dtype, cube_math_type, soc, None)
    narrowed = (each for each in (self, mat2) if used.hf32 or used.dtype not in (each.dtype, dtypes.FLOAT32))
    return all(map(cube.is_plain, narrowed))
