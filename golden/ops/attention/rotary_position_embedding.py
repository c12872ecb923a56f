"""RotaryPositionEmbedding: rotate pairs of elements of each head by the angles whose cosines and sines are given."""

import math
from typing import Literal

from opgold import declare
from opgold.declare import FLOATS, TILING, UNCHECKED, BoundedArray, ErrorStatus, Shape, Tensor, TensorSpec, socs

from . import _rotation
from ._rotation import HALF, INTERLEAVE, INTERLEAVE_HALF, QUARTER

DTYPES = dict.fromkeys(socs.FROM_A2, FLOATS)
_ON_950 = declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950, TILING)
_BUT_INTERLEAVED = declare.unchecked_if(
    "in mode 1 before ascend950", lambda soc, mode: soc != socs.ASCEND950 and mode == INTERLEAVE, TILING
)
_FEWEST_CORES, _MOST_CORES = 40, 48


@declare.rule("mode is 0 or 1, or on ascend950 up to 3", _ON_950)
def mode_range(mode: int, soc: str) -> bool:
    return 0 <= mode <= (INTERLEAVE_HALF if soc == socs.ASCEND950 else INTERLEAVE)


@declare.rule(
    "x, cos and sin have four axes, and the same last axis; cos and sin have the same shape", _BUT_INTERLEAVED
)
def shapes_agree(x: TensorSpec, cos: TensorSpec, sin: TensorSpec) -> bool:
    return x.rank == cos.rank == 4 and cos.shape == sin.shape and x.shape[3] == cos.shape[3]


@declare.rule(
    "the last axis is even (in mode 2, a multiple of 4), and is at most 896 (on ascend950, 1024)",
    _BUT_INTERLEAVED,
    needs=[shapes_agree],
)
def head_size(x: TensorSpec, mode: int, soc: str) -> bool:
    return x.shape[3] % (4 if mode == QUARTER else 2) == 0 and x.shape[3] <= (1024 if soc == socs.ASCEND950 else 896)


def _broadcast_status(soc: str, mode: int) -> ErrorStatus:
    """561002; not checked in mode 0 before ascend950."""
    return TILING if soc == socs.ASCEND950 or mode == INTERLEAVE else UNCHECKED


@declare.rule(
    "of the three outer axes of x, cos has one, all, or the first and one other, and has the length 1 on the rest; on "
    "ascend950 it may also have none of them; before ascend950, in mode 1, it has only one",
    _broadcast_status,
    needs=[shapes_agree],
)
def cos_broadcasts(x: TensorSpec, cos: TensorSpec, mode: int, soc: str) -> bool:
    kept: list[tuple[int, ...]] = [(0,), (1,), (2,)]
    kept += [(0, 1), (0, 2), (0, 1, 2)] if soc == socs.ASCEND950 or mode != INTERLEAVE else []
    kept += [()] if soc == socs.ASCEND950 else []
    return cos.shape[:3] in [tuple(x.shape[axis] if axis in axes else 1 for axis in range(3)) for axes in kept]


def _is_declined(x: TensorSpec, cos: TensorSpec, cores: int) -> bool:
    (batch, heads, length, size), is_aligned = x.shape, x.shape[3] * x.dtype.bits % (16 * declare.BLOCK) == 0
    if not (cos.shape[:2] == (1, 1) and min(batch, heads, length) > 1 and cos.shape[2] > 1):
        return False
    return batch * heads > 8 * length if is_aligned else size < 80 and 2 * batch * heads > math.ceil(length / cores)


def _declined_status(x: TensorSpec, cos: TensorSpec) -> ErrorStatus:
    """561002; if only a chip with 48 vector cores rejects the call, no status is expected."""
    return TILING if _is_declined(x, cos, _FEWEST_CORES) else UNCHECKED


@declare.rule(
    "in mode 0 with x as BNSD and cos as 11SD, B * N is at most 8 * S if half a head fills blocks of 32 bytes; "
    "otherwise a head has 80 elements or more, or 2 * B * N is at most S divided by the number of cores",
    _declined_status,
    needs=[cos_broadcasts, head_size, "dtype"],
    socs=socs.A2_A3,
)
def few_heads(x: TensorSpec, cos: TensorSpec, mode: int) -> bool:
    return mode != HALF or not _is_declined(x, cos, _MOST_CORES)


@declare.operator(
    aclnn="aclnnRotaryPositionEmbedding(aclTensor *x, aclTensor *cos, aclTensor *sin, int64_t mode, aclTensor *out)",
    graph=declare.Node("y", type="RotaryPositionEmbedding"),
    inputs={"x": declare.tensor(None, DTYPES), "cos": declare.tensor(like="x"), "sin": declare.tensor(like="x")},
    outputs={"out": declare.like("x", wrong_shape=_ON_950)},
    rules=[mode_range, shapes_agree, head_size, cos_broadcasts, few_heads],
    skips_empty=True,
    in_torch=_rotation.in_torch,
    well_defined=[declare.contiguous_outputs("out")],
    notes=(
        "Mode 0 pairs the two halves of a head, and mode 1 pairs neighbouring elements. Mode 2 is mode 0 on each "
        "half. Mode 3 moves the even elements to the first half, and then works as mode 0.",
        "The tiling for ascend950 is not published, so its contract comes from aclnnRotaryPositionEmbedding.md.",
    ),
)
def rotary_position_embedding(x: Tensor, cos: Tensor, sin: Tensor, mode: int = HALF) -> BoundedArray:
    return _rotation.rotated(x, cos, sin, mode)


@rotary_position_embedding.factors
def _factors(
    dtype: declare.DTypeName,
    shape: Shape,
    angles: Literal["1S1D", "S11D", "11SD", "BS1D", "B1SD", "BSND", "111D"] = "1S1D",
) -> declare.Arguments:
    """`angles` has a 1 for each axis of x along which cos and sin are broadcast."""
    return _rotation.tables(dtype, shape, angles)
