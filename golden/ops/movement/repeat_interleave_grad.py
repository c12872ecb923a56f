"""RepeatInterleaveGrad: along one axis, sum each run of `repeats[j]` elements of `y_grad`."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import TILING, UNCHECKED, Array, DTypeName, Shape, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _counts

DTYPES = dict.fromkeys(socs.FROM_A2, dtypes.FLOATS)
Pattern = Literal[
    "no_zero", "zero_first", "zero_middle", "zero_last", "zeros_adjacent", "zeros_all_but_one", "one_long"
]
_ON_950 = declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950, TILING)
_COUNTABLE = ("axis_range", "counts_not_all_zero")


def _for_single_count(repeats: TensorSpec | None, soc: str) -> declare.ErrorStatus:
    """561002 for a single count on ascend950; otherwise unchecked."""
    return TILING if soc == socs.ASCEND950 and repeats and repeats.size == 1 else UNCHECKED


def _by_size(y_grad: TensorSpec, repeats: TensorSpec, x_grad: TensorSpec | None, soc: str) -> declare.ErrorStatus:
    """
    561002 for a single count on ascend950, if the size of x_grad does not divide the size of y_grad; otherwise
    unchecked.
    """
    divides = x_grad is None or x_grad.size == 0 or y_grad.size % x_grad.size == 0  # tiling never reads the count
    return UNCHECKED if divides else _for_single_count(repeats, soc)


def _axes(y_grad: TensorSpec | Tensor) -> Shape:
    return y_grad.shape or (1,)


@declare.rule("the counts are not all zero", UNCHECKED, needs=["counts_not_negative"])
def counts_not_all_zero(repeats: TensorSpec) -> bool:
    return bool(repeats.elements().any())


@declare.rule("several counts add up to the length of the axis", UNCHECKED, needs=_COUNTABLE)
def counts_sum(y_grad: TensorSpec, repeats: TensorSpec, axis: int) -> bool:
    return repeats.size == 1 or _counts.total(_counts.of_tensor(repeats)) == _axes(y_grad)[axis]


@declare.rule("a single count divides the length of the axis", _by_size, needs=_COUNTABLE)
def single_count_divides(y_grad: TensorSpec, repeats: TensorSpec, axis: int) -> bool:
    return repeats.size > 1 or _axes(y_grad)[axis] % int(repeats.elements().item(0)) == 0


@declare.rule("with a single count, y_grad is empty only if x_grad is empty", _ON_950)
def single_count_has_data(y_grad: TensorSpec, repeats: TensorSpec, x_grad: TensorSpec | None) -> bool:
    return repeats.size != 1 or y_grad.size > 0 or x_grad is None or x_grad.size == 0


def _infer(y_grad: TensorSpec, repeats: TensorSpec, axis: int) -> TensorSpec:
    length = repeats.size if repeats.size > 1 else _axes(y_grad)[axis] // int(repeats.elements().item(0))
    stays_scalar = y_grad.rank == 0 and length == 1
    return TensorSpec(y_grad.dtype, () if stays_scalar else shapes.with_length(_axes(y_grad), axis, length))


# Shape inference needs the counts, and makes checks that tiling lacks. It gives no counts, or no data, an empty x_grad.
_NODE = declare.Node(
    type="RepeatInterleaveGrad",
    least_rank=1,
    checks={
        "axis_range": True,
        "counts_not_all_zero": lambda repeats: repeats.size == 1,
        "repeats_not_empty": False,
        "single_count_has_data": False,
    },
)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnRepeatInterleaveGrad(aclTensor *yGrad, aclTensor *repeats, int64_t axis, aclTensor *out)", generated=True
    ),
    graph=_NODE,
    inputs={
        "y_grad": declare.tensor("*outer length@axis *inner", DTYPES, scalar_ok=True),
        "repeats": declare.tensor(dtypes=[dtypes.INT32, dtypes.INT64], read_by_contract=True),
    },
    outputs={"x_grad": declare.tensor(_infer, needs=[*_COUNTABLE, single_count_has_data], wrong_shape=_by_size)},
    rules=[
        declare.format_in(["y_grad", "repeats", "x_grad"], declare.LIKE_ND),
        declare.rank_at_most(["y_grad"], status=_ON_950),
        declare.axis_in_range("axis", "y_grad", _for_single_count, scalar_ok=True),
        declare.not_empty("repeats", _ON_950),
        declare.rank_in("repeats", (0, 1), UNCHECKED),
        _counts.counts_not_negative.but(needs=["repeats_dtype", "repeats_not_empty"]),
        counts_not_all_zero,
        counts_sum,
        single_count_divides,
        single_count_has_data,
    ],
    accuracy="sum",
    quantities=declare.around_axis("x_grad", "axis", "number_of_runs"),
)
def repeat_interleave_grad(y_grad: Tensor, repeats: Tensor, x_grad: TensorSpec, axis: int = -1) -> declare.BoundedArray:
    counts = np.broadcast_to(repeats.data.reshape(-1).astype(np.int64), _axes(x_grad)[axis])
    # reduceat would give an empty run the next element instead of 0.
    filled = np.flatnonzero(counts)
    starts = (np.cumsum(counts) - counts)[filled]

    def fold(terms: Array) -> Array:
        sums = np.zeros(_axes(x_grad))
        np.moveaxis(sums, axis, 0)[filled] = np.add.reduceat(np.moveaxis(np.atleast_1d(terms), axis, 0), starts)
        return sums.reshape(x_grad.shape)

    return declare.fold(fold, y_grad)


@repeat_interleave_grad.in_torch
def _in_torch(y_grad: "torch.Tensor", repeats: "torch.Tensor", axis: int, x_grad: TensorSpec) -> "torch.Tensor":
    x = torch.zeros(x_grad.shape, requires_grad=True)
    y = x.reshape(_axes(x_grad)).repeat_interleave(repeats.long(), dim=axis)
    return torch.autograd.grad(y, x, y_grad.float().reshape(y_grad.shape or (1,)))[0]


@repeat_interleave_grad.factors
def _factors(
    dtype: DTypeName,
    shape: Shape,
    axis: int,
    range: declare.Range | None,
    repeats: Pattern | declare.Int | declare.Ints = "no_zero",
    repeats_dtype: DTypeName = dtypes.INT32,
) -> declare.Arguments:
    """`shape` is the shape of x_grad. A list of several counts sets the length of its axis."""
    on_axis = shapes.has_axis(len(shape), axis)
    length = shape[axis] if on_axis else 3  # any length that leaves each pattern a count above zero
    counts = _counts.of_level(repeats, length)
    total = _counts.total(counts) * (length if len(counts) == 1 else 1)
    repeated = shapes.with_length(shape, axis, max(total, 0)) if on_axis else shape
    y_grad = declare.random_tensor(dtype, repeated, range, dtypes.FLOATS)
    return {"y_grad": y_grad, "repeats": _counts.tensor(repeats_dtype, repeats, counts)}
