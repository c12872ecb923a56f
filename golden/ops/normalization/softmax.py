"""Softmax: along one axis, e to the power of each element, over the sum of those powers."""

from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import (
    DOWN_TO_ZERO,
    BoundedResult,
    arithmetic_of,
    smallest_normal,
    unit_roundoff,
    within,
)
from opgold.golden.ops.normalization import _normalising as family
from opgold.golden.ops.normalization._normalising_axes import only_dim, rows_along
from opgold.golden.ops.reduction._reduction import QUANTITIES
from opgold.golden.spec.fields import DTypeName, Int, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import rule, unchecked_if_empty
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND950, with_bfloat16
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32, FLOAT64
from opgold.golden.tensor.shapes import has_axis, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

DTYPES = with_bfloat16((FLOAT16, FLOAT32, FLOAT64))
_EXP_ROUNDINGS = 4  # what the operator exp is allowed, with its budget


@rule("self has rank 8 or less", unchecked_if_empty("self"))
def max_rank(self: TensorSpec) -> bool:
    return self.rank <= 8


@rule("dim is in [-rank, rank - 1], or in [-1, 0] at rank 0", unchecked_if_empty("self"))
def dim_range(self: TensorSpec, dim: int) -> bool:
    return has_axis(max(self.rank, 1), dim)


@rule("the SoC supports the dtype of out", unchecked_if_empty("self"))
def out_dtype(out: TensorSpec, soc: str) -> bool:
    return out.dtype in DTYPES[soc]


def infer(self: TensorSpec, soc: str) -> TensorSpec:
    return TensorSpec(self.dtype if self.dtype in DTYPES[soc] else FLOAT32, self.shape)


def reference(self: Tensor, dim: int, out: TensorSpec) -> BoundedResult:
    if out.size == 0:
        return within(np.zeros(out.shape))
    rows, arithmetic = rows_along(self, dim), arithmetic_of(self.dtype)
    roundoff = unit_roundoff(arithmetic)
    shifted = rows - rows.max(1, keepdims=True)
    powers = np.exp(shifted)
    # The difference is rounded, and its absolute error is a relative one of the power.
    of_power = (_EXP_ROUNDINGS - family.finite(shifted)) * roundoff
    total = family.row_sum(powers, 0, arithmetic=arithmetic)
    of_total = (total.error + family.along_rows(powers * of_power)) / total.value

    value = powers / total.value
    error = value * (of_power + of_total + 2 * roundoff) / (1 - of_total)
    may_flush = (value > 0) & (value - error < smallest_normal(arithmetic))
    error = np.where(may_flush, error + DOWN_TO_ZERO * value, error)
    # From here on, the error would admit a row of zeros.
    return family.Bounded(value, error, of_total >= 1 / 2).result(out, self.dtype)


def in_torch(self: "torch.Tensor", dim: int, out: TensorSpec, dtypes: Arguments, soc: str) -> "torch.Tensor":
    wide = self if dtypes["self"] == FLOAT64 else self.float()
    return family.torch_result(wide.softmax(dim), dtypes["self"], out, soc)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = -1,
    out_dtype: DTypeName | None = None,
    range: Range = (-4, 4),
) -> Arguments:
    shape, dim = with_rank_around(shape, dim, rank)
    return {
        "self": random_tensor(dtype, shape, range, DTYPES[ASCEND950]),
        "dim": dim,
        "out": {"dtype": out_dtype} if out_dtype else {},
    }


def _read(axes: Ints = (-1,), half_to_float: bool = False) -> Arguments:
    if half_to_float:
        raise NotCoveredError("aclnnSoftmax rounds to float16 before it widens, and half_to_float does not")
    return {"dim": only_dim(axes)}


def _write(self: TensorSpec, dim: int, out: TensorSpec) -> Arguments:
    if self.dtype != out.dtype or self.dtype == FLOAT64 or self.size == 0:
        raise NotCoveredError(f"the API does not get {out} from softmax_v2 as it is")
    return {"axes": [dim]}


API = Api(
    "aclnnSoftmax",
    (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("out", CType.TENSOR, "out"),
    ),
)

OPERATOR = Operator(
    name="softmax",
    inputs=(Input("self"),),
    attributes=(Attribute("dim", Int, default=-1),),
    outputs=(Output("out", infer, "sum", wrong_shape=unchecked_if_empty("self"), free_dtype=True, checks_dtype=False),),
    dtypes=DTYPES,
    rules=(max_rank, dim_range, out_dtype),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=QUANTITIES,
    kernels=(Kernel("softmax_v2", {"x": "self"}, _read, _write),),
    summary=__doc__,
    notes=(
        "The error allowed is relative, however small the probability. With z = x - max, t = exp(z) and T = sum t, a "
        "power may err by a = (|z| + 4) u, their sum by b = (E + sum a t) / T, and the result by "
        "(a + b + 2 u) / (1 - b).",
        family.SUM_NOTE,
        "float64 has its own u, and E = K u S. Where b reaches 1/2, as it can in rows of many millions, the result is "
        "undefined. One below the normal numbers of float32, or float64, may become 0.",
        "float16 and bfloat16 are held to float32 arithmetic. Only the kernels of ascend950 are published, so that is "
        "assumed of the other SoCs.",
        "-Inf gives exactly 0. A row with NaN or +Inf, or of -Inf alone, is NaN throughout.",
        "The result is rounded to the dtype of `self` before it takes that of `out`; torch's `dtype` casts the input. "
        "So rows of TTK with `half_to_float` are not covered.",
        "With an empty `self`, the API checks only for nulls. Expect no refusal of its dtype then.",
    ),
)
