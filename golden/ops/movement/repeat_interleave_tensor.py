"""RepeatInterleave of positions: each position of `repeats`, as often as its element says."""

import math
from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, Int, Tensor, TensorSpec, socs, torch

from . import _counts

Pattern = Literal["no_zero", "zero_first", "zero_last", "every_other_zero", "zeros_all_but_one", "one_long"]
_WRONG_SHAPE = declare.unchecked_if(
    "if repeats or out is empty, or if out agrees with a wrong output_size",
    lambda repeats, out, output_size: not (repeats.size and out.size) or out.shape == (output_size,),
)
_counts_not_negative = _counts.counts_not_negative.but(needs=["dtype"])


def _total(repeats: TensorSpec) -> int:
    is_countable = repeats.dtype in declare.indices.DTYPES
    return min(max(sum(repeats.integers()), 0), 2**62) if is_countable else repeats.size


@declare.rule("repeats has one axis, or is empty")
def repeats_rank(repeats: TensorSpec) -> bool:
    return repeats.rank == 1 or not repeats.size


@declare.rule("output_size is the sum of repeats", declare.UNCHECKED, needs=[_counts_not_negative])
def output_size_fits(repeats: TensorSpec, output_size: int) -> bool:
    return output_size == _total(repeats)


def within_documented_size(repeats: TensorSpec) -> bool:
    """aclnnRepeatInterleaveTensor.md allows 2^22 elements. No code checks that."""
    return _total(repeats) <= 2**22


def _few(repeats: TensorSpec) -> declare.fills.Fill | None:
    return declare.fills.uniform(repeats.dtype, 0, 3) if repeats.dtype in declare.indices.DTYPES else None


def _output_size(repeats: TensorSpec | None, output_size: int | None) -> int:
    return output_size if output_size is not None else _total(repeats) if repeats else 1


def _build(
    dtype: declare.DTypeName,
    shape: declare.Shape,
    rank: declare.Rank | None = None,
    repeats: Pattern | Int | declare.Ints = "no_zero",
) -> Arguments:
    """`repeats` is a pattern of counts, one count for all positions, or a list, which then sets the shape."""
    shape = (len(repeats),) if isinstance(repeats, tuple) else declare.with_rank(shape, rank)
    declare.check_readable(size := math.prod(shape))
    counts = [repeats] * size if isinstance(repeats, int) else _counts.of_level(repeats, size)
    return {"repeats": declare.listed(dtype, shape, counts)}


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnRepeatInterleaveTensor(aclTensor *repeats, int64_t outputSize, aclTensor *out)",
        {"outputSize": _output_size},
        read=_counts.read_output_size,
        worked_out=("outputSize",),
    ),
    inputs={
        "repeats": declare.tensor(
            dtypes=dict.fromkeys(socs.FROM_A2, declare.indices.DTYPES), read_by_contract=True, fill=_few
        )
    },
    outputs={"out": declare.tensor(lambda repeats: (_total(repeats),), like="repeats", wrong_shape=_WRONG_SHAPE)},
    attributes=[declare.Attribute("output_size", Int, optional=True)],
    rules=[repeats_rank, _counts_not_negative, output_size_fits],
    accuracy="exact",
    build=_build,
    well_defined=[within_documented_size],
    notes=(
        "`output_size` is computed unless the case gives it. Unlike torch, the API does not verify it, and does not "
        "check for negative counts.",
        "For its kernel in a graph, see [repeat_interleave](repeat_interleave.md).",
    ),
)
def repeat_interleave_tensor(repeats: Tensor) -> Array:
    return np.repeat(np.arange(repeats.data.size, dtype=repeats.data.dtype), repeats.data.ravel())


@repeat_interleave_tensor.in_torch
def _in_torch(repeats: "torch.Tensor") -> "torch.Tensor":
    return torch.repeat_interleave(repeats.flatten())
