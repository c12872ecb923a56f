"""RepeatInterleaveGrad: along one axis, sum each run of `repeats[j]` elements of `y_grad`."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from opgold.golden.numerics.sums import BoundedResult, accumulate
from opgold.golden.spec.constraints import LIKE_ND, dtype_in, format_in
from opgold.golden.spec.fields import DTypeName, Int, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import listed, random_tensor
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import TILING, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32, INT64
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.shapes import around, has_axis, with_length, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec, check_readable

if TYPE_CHECKING:
    import torch

FLOATS = (FLOAT16, BFLOAT16, FLOAT32)
Pattern = Literal[
    "no_zero", "zero_first", "zero_middle", "zero_last", "zeros_adjacent", "zeros_all_but_one", "one_long"
]


def _on_950(soc: str) -> ErrorStatus:
    return TILING if soc == ASCEND950 else UNCHECKED


def _for_single_count(repeats: TensorSpec | None, soc: str) -> ErrorStatus:
    return _on_950(soc) if repeats and repeats.size == 1 else UNCHECKED


def _by_size(y_grad: TensorSpec, repeats: TensorSpec, x_grad: TensorSpec | None, soc: str) -> ErrorStatus:
    """Tiling never reads a single count. It only asks that the size of x_grad divide that of y_grad."""
    divides = x_grad is None or x_grad.size == 0 or y_grad.size % x_grad.size == 0
    return UNCHECKED if divides else _for_single_count(repeats, soc)


def _axes(y_grad: TensorSpec | Tensor) -> Shape:
    return y_grad.shape or (1,)


repeats_dtype = dtype_in("repeats", [INT32, INT64])


@rule("y_grad has rank 8 or less", _on_950)
def max_rank(y_grad: TensorSpec) -> bool:
    return y_grad.rank <= 8


@rule("axis is in [-rank, rank - 1]", _for_single_count)
def axis_range(y_grad: TensorSpec, axis: int) -> bool:
    return has_axis(len(_axes(y_grad)), axis)


@rule("repeats is not empty", _on_950)
def repeats_not_empty(repeats: TensorSpec) -> bool:
    return repeats.size > 0


@rule("repeats has rank 0 or 1", UNCHECKED)
def repeats_rank(repeats: TensorSpec) -> bool:
    return repeats.rank <= 1


@rule("no count is negative", UNCHECKED, needs=[repeats_dtype, repeats_not_empty])
def counts_not_negative(repeats: TensorSpec) -> bool:
    return bool(repeats.elements().min() >= 0)


@rule("the counts are not all zero", UNCHECKED, needs=[counts_not_negative])
def counts_not_all_zero(repeats: TensorSpec) -> bool:
    return bool(repeats.elements().any())


@rule("several counts add up to the length of the axis", UNCHECKED, needs=[axis_range, counts_not_all_zero])
def counts_sum(y_grad: TensorSpec, repeats: TensorSpec, axis: int) -> bool:
    return repeats.size == 1 or sum(repeats.integers()) == _axes(y_grad)[axis]


@rule("a single count divides the length of the axis", _by_size, needs=[axis_range, counts_not_all_zero])
def single_count_divides(y_grad: TensorSpec, repeats: TensorSpec, axis: int) -> bool:
    return repeats.size > 1 or _axes(y_grad)[axis] % int(repeats.elements().item(0)) == 0


@rule("with a single count, y_grad is empty only if x_grad is", _on_950)
def single_count_has_data(y_grad: TensorSpec, repeats: TensorSpec, x_grad: TensorSpec | None) -> bool:
    return repeats.size != 1 or y_grad.size > 0 or x_grad is None or x_grad.size == 0


def infer(y_grad: TensorSpec, repeats: TensorSpec, axis: int) -> TensorSpec:
    length = repeats.size if repeats.size > 1 else _axes(y_grad)[axis] // int(repeats.elements().item(0))
    stays_scalar = y_grad.rank == 0 and length == 1
    return TensorSpec(y_grad.dtype, () if stays_scalar else with_length(_axes(y_grad), axis, length))


def reference(y_grad: Tensor, repeats: Tensor, axis: int, x_grad: TensorSpec) -> BoundedResult:
    counts = np.broadcast_to(repeats.data.reshape(-1).astype(np.int64), _axes(x_grad)[axis])
    # reduceat would give an empty run the next element instead of 0.
    filled = np.flatnonzero(counts)
    starts = (np.cumsum(counts) - counts)[filled]

    def fold(terms: Array) -> Array:
        sums = np.zeros(_axes(x_grad))
        np.moveaxis(sums, axis, 0)[filled] = np.add.reduceat(np.moveaxis(np.atleast_1d(terms), axis, 0), starts)
        return sums.reshape(x_grad.shape)

    return accumulate(fold, [y_grad.wide()], independent=y_grad.independent)


def in_torch(y_grad: "torch.Tensor", repeats: "torch.Tensor", axis: int, x_grad: TensorSpec) -> "torch.Tensor":
    import torch

    x = torch.zeros(x_grad.shape, requires_grad=True)
    y = x.reshape(_axes(x_grad)).repeat_interleave(repeats.long(), dim=axis)
    return torch.autograd.grad(y, x, y_grad.float().reshape(y_grad.shape or (1,)))[0]


def _counts(pattern: Pattern, length: int) -> list[int]:
    check_readable(length)
    counts, middle = ([2, 3, 1, 5, 4] * (length // 5 + 1))[:length], length // 2
    zeros = {
        "no_zero": [],
        "one_long": [],
        "zero_first": [(0, 1)],
        "zero_middle": [(middle, middle + 1)],
        "zero_last": [(length - 1, length)],
        "zeros_adjacent": [(middle - 1, middle + 1)],
        "zeros_all_but_one": [(0, middle), (middle + 1, length)],
    }[pattern]
    for start, stop in zeros:
        span = slice(max(start, 0), stop)
        counts[span] = [0] * len(counts[span])
    if pattern == "one_long" and counts:  # half of the work falls to one run
        counts[middle] = sum(counts)
    return counts


def build(
    dtype: DTypeName,
    shape: Shape,
    axis: Int = -1,
    rank: Rank | None = None,
    repeats: Pattern | Int | Ints = "no_zero",
    repeats_dtype: DTypeName = INT32,
    range: Range | None = None,
) -> Arguments:
    """`shape` is that of x_grad. A list of several counts sets the length of its axis."""
    shape, axis = with_rank_around(shape, axis, rank)
    on_axis = has_axis(len(shape), axis)
    length = shape[axis] if on_axis else 3  # any length that leaves each pattern a count above zero
    counts = (
        _counts(repeats, length) if isinstance(repeats, str) else [repeats] if isinstance(repeats, int) else repeats
    )
    total = counts[0] * length if len(counts) == 1 else sum(counts)
    return {
        "y_grad": random_tensor(dtype, with_length(shape, axis, max(total, 0)) if on_axis else shape, range, FLOATS),
        "repeats": listed(repeats_dtype, () if isinstance(repeats, int) else (len(counts),), counts),
        "axis": axis,
    }


def outer_size(x_grad: TensorSpec, axis: int) -> int:
    return around(x_grad.shape, axis)[0]


def number_of_runs(x_grad: TensorSpec, axis: int) -> int:
    return around(x_grad.shape, axis)[1]


def inner_size(x_grad: TensorSpec, axis: int) -> int:
    return around(x_grad.shape, axis)[2]


API = Api(
    "aclnnRepeatInterleaveGrad",
    (
        Parameter("yGrad", CType.TENSOR, "y_grad"),
        Parameter("repeats", CType.TENSOR, "repeats"),
        Parameter("axis", CType.INT64, "axis"),
        Parameter("out", CType.TENSOR, "x_grad"),
    ),
    generated=True,
)

OPERATOR = Operator(
    name="repeat_interleave_grad",
    inputs=(Input("y_grad"), Input("repeats", read_by_contract=True)),
    attributes=(Attribute("axis", Int, default=-1),),
    outputs=(
        Output(
            "x_grad", infer, "sum", needs=(axis_range, counts_not_all_zero, single_count_has_data), wrong_shape=_by_size
        ),
    ),
    dtypes=dict.fromkeys((*A2_A3, ASCEND950), FLOATS),
    rules=(
        repeats_dtype,
        format_in(["y_grad", "repeats", "x_grad"], LIKE_ND),
        max_rank,
        axis_range,
        repeats_not_empty,
        repeats_rank,
        counts_not_negative,
        counts_not_all_zero,
        counts_sum,
        single_count_divides,
        single_count_has_data,
    ),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(outer_size, number_of_runs, inner_size),
    kernels=(Kernel("repeat_interleave_grad", {"y_grad": "y_grad", "repeats": "repeats"}),),
    summary=__doc__,
)
