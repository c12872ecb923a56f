"""What scatter and scatter_add share. Upstream has one implementation, and so one contract, for both."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from opgold.golden.ops.indexing._by_element import fits_beside, has_dim, index_shape, range_rule, torch_index
from opgold.golden.ops.indexing._indices import Pattern, flat_by_element, index_dtype, indices
from opgold.golden.spec.constraints import same_dtype
from opgold.golden.spec.fields import Range, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Arguments, Output
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import BASIC, BFLOAT16, FLOAT16, WIDE
from opgold.golden.tensor.number_types import Array, DType, Ieee
from opgold.golden.tensor.shapes import around, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

Room = Literal["none", "in_self", "in_src", "in_both"]

_SUPPORTED = (*BASIC, BFLOAT16, *WIDE)
DTYPES = dict.fromkeys((*A2_A3, ASCEND950), _SUPPORTED)
SUM_NOTES = (
    "Terms may be added in any order. ascend950 adds atomically in the dtype, so float16 and bfloat16 are allowed the "
    "error of an accumulator of 16 bits. With thousands of terms for one element, that leaves little to judge.",
    "ascend910b and ascend910_93 are held to float32. The exception is float16 where the shapes differ on a middle "
    "axis, once dim is swapped with the last: that runs on the AI CPU, in float16.",
    "Integers wrap. Bools are added by `or`.",
    "An empty index copies self, and may have any dtype and shape. Formats are not checked.",
)


def _unless_empty(index: TensorSpec | None) -> ErrorStatus:
    """161002; unchecked if index is empty."""
    return UNCHECKED if index and index.size == 0 else INVALID


def _unless_scalar(index: TensorSpec, src: TensorSpec) -> ErrorStatus:
    """161002; unchecked if index or src has rank 0."""
    return INVALID if index.rank and src.rank else UNCHECKED


def _wrong_shape(index: TensorSpec | None, out: TensorSpec) -> ErrorStatus:
    """161002; unchecked if index is empty, or out has rank 0."""
    return _unless_empty(index) if out.rank else UNCHECKED


@rule("index is empty, or self, index and src have one rank; on ascend950, rank 0 counts as 1", INVALID)
def same_rank(self: TensorSpec, index: TensorSpec, src: TensorSpec | None, soc: str) -> bool:
    least = int(soc == ASCEND950)
    return index.size == 0 or len({max(each.rank, least) for each in (self, index, src) if each}) == 1


@rule("self has rank 8 or less", _unless_empty)
def max_rank(self: TensorSpec) -> bool:
    return self.rank <= 8


@rule("dim is in [-rank, rank - 1]; rank 0 counts as 1", _unless_empty)
def dim_range(self: TensorSpec, dim: int) -> bool:
    return has_dim(self, dim)


@rule("index is empty, or no longer than self on any axis but dim", INVALID, needs=[same_rank, dim_range])
def index_fits_self(self: TensorSpec, index: TensorSpec, dim: int) -> bool:
    return fits_beside(self, index, dim)


@rule("index is empty, or no longer than src on any axis", _unless_scalar, needs=[same_rank])
def index_fits_src(index: TensorSpec, src: TensorSpec) -> bool:
    return index.size == 0 or all(own <= room for own, room in zip(index.shape or (1,), src.shape or (1,), strict=True))


RULES = (
    same_dtype("src", "self"),
    index_dtype(unless_empty=True),
    same_rank,
    max_rank,
    dim_range,
    index_fits_self,
    index_fits_src,
    range_rule(dim_range),
)
OUT = Output("out", lambda self: TensorSpec(self.dtype, self.shape), "sum", wrong_shape=_wrong_shape)


def narrow_accumulator(dtype: DType, shapes: tuple[Shape, ...], dim: int, soc: str) -> Ieee | None:
    """The 16-bit dtype, where the kernel for these shapes of self, index and src rounds each step to it."""
    if not (isinstance(dtype, Ieee) and dtype in (FLOAT16, BFLOAT16)):
        return None
    if soc == ASCEND950:
        return dtype
    axes = list(zip(*shapes, strict=False))
    if len(axes) > 2 and all(len(shape) == len(axes) for shape in shapes):
        axes[dim], axes[-1] = axes[-1], axes[dim]
    return dtype if dtype == FLOAT16 and any(len(set(lengths)) > 1 for lengths in axes[1:-1]) else None


def writes(self: Tensor, index: Tensor, src: Tensor, dim: int) -> tuple[Array, Tensor]:
    """The targets, and the corner of src that goes there."""
    if index.data.size == 0:
        return np.zeros(0, np.int64), Tensor(src.dtype, np.zeros(0, src.dtype.storage))
    targets = np.atleast_1d(flat_by_element(self.shape, dim, index))
    return targets, Tensor(src.dtype, np.atleast_1d(src.data)[tuple(map(slice, targets.shape))], src.independent)


def torch_reduced(
    self: "torch.Tensor", index: "torch.Tensor", src: "torch.Tensor", dim: int, how: str, dtype: DType, soc: str
) -> "torch.Tensor":
    if not index.numel():
        return self
    shapes = tuple(tuple(each.shape) for each in (self, index, src))
    if dtype in (FLOAT16, BFLOAT16) and not narrow_accumulator(dtype, shapes, dim, soc):
        self, src = self.float(), src.float()
    return self.scatter_reduce(dim, torch_index(index, self, dim), src, how)


def arguments(
    dtype: DType,
    shape: Shape,
    rank: int | None,
    dim: int,
    count: int,
    index: Pattern,
    index_dtype: DType,
    room: Room,
    bounds: Range | None,
) -> Arguments:
    shape, dim = with_rank_around(shape, dim, rank)
    lines = index_shape(shape, dim, count, narrower=room in ("in_self", "in_both"))
    return {
        "self": random_tensor(dtype, shape, bounds, _SUPPORTED),
        "index": indices(index_dtype, lines, around(shape, dim)[1], index, dim),
        "src": random_tensor(
            dtype, tuple(length + (room in ("in_src", "in_both")) for length in lines), bounds, _SUPPORTED
        ),
        "dim": dim,
    }
