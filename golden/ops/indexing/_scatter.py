"""What scatter and scatter_add share. Upstream has one implementation, and so one contract, for both."""

from functools import partial
from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Array, Count, DType, DTypeName, Ieee, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

from ._by_element import flat_by_element, index_dtype, index_fits, index_for
from ._indices import index_range, indexed, torch_index

Space = Literal["none", "in_self", "in_src", "in_both"]

SUPPORTED = (*dtypes.BASIC, dtypes.BFLOAT16, *dtypes.WIDE)
_MUL = 2  # as `reduce`
_NARROW = (dtypes.FLOAT16, dtypes.BFLOAT16)
SUM_NOTES = (
    "Terms may be added in any order. ascend950 adds atomically in the dtype, so float16 and bfloat16 are allowed the "
    "error of a 16-bit accumulator.",
    "ascend910b and ascend910_93 are checked against the error bound of float32. The exception is float16 if the "
    "shapes differ on a middle axis after dim is swapped with the last axis. Such a call runs on the AI CPU, in "
    "float16.",
    "Integers wrap around. Bools are added with a logical OR.",
    "An empty index copies self, and may have any dtype and shape. Formats are not checked.",
)

UNLESS_EMPTY = declare.unchecked_if_empty("index")
_UNLESS_SCALAR = declare.unchecked_if("if index or src has rank 0", lambda index, src: 0 in (index.rank, src.rank))
_WRONG_OUT = declare.unchecked_if(
    "if index is empty, or out has rank 0", lambda index, out: (index and index.size == 0) or out.rank == 0
)
self_tensor = partial(indexed, dict.fromkeys(socs.FROM_A2, SUPPORTED), wrong_shape=UNLESS_EMPTY)
out_tensor = partial(declare.like, "self", wrong_shape=_WRONG_OUT)


@declare.rule("index is empty, or self, index and src have the same rank; on ascend950, rank 0 counts as 1")
def same_rank(self: TensorSpec, index: TensorSpec, src: TensorSpec | None, soc: str) -> bool:
    least = int(soc == socs.ASCEND950)
    return index.size == 0 or len({max(each.rank, least) for each in (self, index, src) if each}) == 1


@declare.rule("index is empty, or no longer than src on any axis", _UNLESS_SCALAR, needs=[same_rank])
def index_fits_src(index: TensorSpec, src: TensorSpec) -> bool:
    pairs = zip(index.shape or (1,), src.shape or (1,), strict=True)
    return index.size == 0 or all(own <= space for own, space in pairs)


RULES = (
    index_dtype,
    same_rank,
    declare.rank_at_most(["self"], status=UNLESS_EMPTY),
    index_fits.but(name="index_fits_self"),
    index_fits_src,
    index_range("dim_range", wraps=True),
)


def no_racing_factors(self: TensorSpec, index: TensorSpec, dim: int, reduce: int, soc: str) -> bool:
    """
    Several factors for the same element on ascend950, where scatter_elements.h multiplies without atomics. That is a
    known failure, which the case `scatter/racing_factors` shows.
    """
    lines, has_dim = declare.shapes.around(index.shape, dim), declare.shapes.has_axis(index.rank, dim)
    races = soc == socs.ASCEND950 and reduce == _MUL and self.dtype not in (dtypes.BOOL, *dtypes.WIDE)
    if not (races and has_dim and index.size and lines[1] > 1 and index.dtype in declare.indices.DTYPES):
        return True
    is_spelled_out = isinstance(index.fill, declare.fills.Values) and index.elements().size == index.size
    return is_spelled_out and bool(np.diff(np.sort(index.elements().reshape(lines), axis=1), axis=1).all())


def _is_reshaped(self: TensorSpec, index: TensorSpec, src: TensorSpec | None) -> bool:
    return any(each and each.rank == 0 for each in (self, index, src))


NODE = declare.Node(
    "var",
    declare.on_950(*(each for each in dtypes.BASIC if each != dtypes.BOOL), dtypes.BFLOAT16),
    not_sent={"the API reshapes a tensor of rank 0 before the kernel sees it": _is_reshaped},
)


def narrow_accumulator(dtype: DType, shapes: tuple[Shape, ...], dim: int, soc: str) -> Ieee | None:
    """The 16-bit dtype, where the kernel for these shapes of self, index and src rounds each step to it."""
    if not (isinstance(dtype, Ieee) and dtype in _NARROW):
        return None
    if soc == socs.ASCEND950:
        return dtype
    axes = list(zip(*shapes, strict=False))
    if len(axes) > 2 and all(len(shape) == len(axes) for shape in shapes):
        axes[dim], axes[-1] = axes[-1], axes[dim]
    return dtype if dtype == dtypes.FLOAT16 and any(len(set(lengths)) > 1 for lengths in axes[1:-1]) else None


def writes(self: Tensor, index: Tensor, src: Tensor, dim: int) -> tuple[Array, Tensor]:
    """The targets, and the corner of src that goes there."""
    if index.data.size == 0:
        return np.zeros(0, np.int64), Tensor(src.dtype, np.zeros(0, src.dtype.storage))
    targets = np.atleast_1d(flat_by_element(self.shape, dim, index))
    return targets, Tensor(src.dtype, np.atleast_1d(src.data)[tuple(map(slice, targets.shape))])


def torch_reduced(
    self: "torch.Tensor", index: "torch.Tensor", src: "torch.Tensor", dim: int, how: str, dtype: DType, soc: str
) -> "torch.Tensor":
    if not index.numel():
        return self
    shapes = tuple(tuple(each.shape) for each in (self, index, src))
    if dtype in _NARROW and not narrow_accumulator(dtype, shapes, dim, soc):
        self, src = self.float(), src.float()
    return self.scatter_reduce(dim, torch_index(index, self, dim), src, how)


def factors(
    dtype: DType,
    shape: Shape,
    dim: int,
    range: Range | None,
    count: Count = 4,
    index: declare.indices.Pattern = "random",
    index_dtype: DTypeName = dtypes.INT64,
    room: Space = "none",
) -> dict[str, TensorSpec]:
    """
    `count` is the length of index along `dim`. `room` says which tensors are longer by one element than index on each
    axis.
    """
    positions = index_for(shape, dim, count, index, index_dtype, narrower=room in ("in_self", "in_both"))
    lengths = tuple(length + (room in ("in_src", "in_both")) for length in positions.shape)
    return {"index": positions, "src": declare.random_tensor(dtype, lengths, range, SUPPORTED)}
