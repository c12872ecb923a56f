"""What ArgMax and ArgMin share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from opgold.golden.numerics.sums import MaskedResult
from opgold.golden.numerics.torch_tensors import torch_dtype
from opgold.golden.ops.reduction._reduction import KEEPDIM, QUANTITIES, Table, axis_input, dim_range, only_axis
from opgold.golden.spec.constraints import dtype_in, rank_at_most
from opgold.golden.spec.fields import DTypeName, Flag, Int, Rank, Shape
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import ErrorStatus, Rule, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND950
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, INT32, INT64
from opgold.golden.tensor.number_types import DType, Ieee, Integer
from opgold.golden.tensor.shapes import around, count_of, reduced, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

Contest = Literal["random", "ties", "far_ties", "close"]
_AI_CORE_FLOATS = (FLOAT16, BFLOAT16, FLOAT32)


def contestants(dtype: DType, shape: Shape, dim: int, data: Contest, largest: bool) -> TensorSpec:
    if data == "random" or dtype == BOOL or not isinstance(dtype, Ieee | Integer):
        return TensorSpec(dtype, shape)
    if data == "ties":
        return TensorSpec(dtype, shape, fills.among(dtype, [0, 1, 2, 3]))
    if data == "close":
        high = dtype.bounds[1]
        ends = (high - 100, high) if isinstance(dtype, Integer) else (1, 1 + 100 * 2.0**-dtype.fraction_bits)
        return TensorSpec(dtype, shape, fills.uniform(dtype, *ends))
    outer, length, inner = around(shape, dim)
    winner = fills.values(dtype, [101 if largest else 0]).elements
    starts = (0, (outer - 1) * length * inner + inner - 1) if outer * length * inner else ()
    places = sorted({start + index * inner for start in starts for index in (length * 2 // 3, length - 1)})
    return TensorSpec(dtype, shape, fills.uniform(dtype, 1, 100), marks=tuple((place, winner) for place in places))


def _infer_index(self: TensorSpec, dim: int, keepdim: bool) -> TensorSpec:
    return TensorSpec(INT64, reduced(self.shape, dim, keepdim))


def _read_index_kernel(dimension: TensorSpec, dtype: int | None = None) -> Arguments:
    """The row's output has the dtype too."""
    return {"dim": only_axis(dimension)}


def _write_index_kernel(self: TensorSpec, dim: int, keepdim: bool, out: TensorSpec) -> Arguments:
    if keepdim or self.dtype not in (*_AI_CORE_FLOATS, INT32, INT64) or not self.rank:
        raise NotCoveredError(f"the kernel has no keepdim, and does not take every {self}")
    return {"dimension": axis_input(dim), "dtype": out.dtype}


def index_of_extreme(
    api: str,
    kernel: str,
    *,
    largest: bool,
    dtypes: Table,
    checked: ErrorStatus,
    rules: Sequence[Rule],
    summary: str,
    notes: Sequence[str],
) -> Operator:
    """`checked` is how the API refuses a wrong dtype of out, and an axis without elements."""
    name = "argmax" if largest else "argmin"

    @rule("the axis dim has an element", checked, needs=[dim_range])
    def axis_not_empty(self: TensorSpec, dim: int) -> bool:
        return count_of(self.shape, dim) > 0

    def reference(self: Tensor, dim: int, out: TensorSpec, soc: str) -> MaskedResult:
        values = np.atleast_1d(self.wide())
        index = np.asarray(getattr(np, name)(values, dim), out.dtype.storage).reshape(out.shape)
        nan_wins = soc == ASCEND950 and self.dtype in _AI_CORE_FLOATS
        return MaskedResult(index, np.asarray(np.isnan(values).any(dim) & (not nan_wins)).reshape(out.shape))

    def in_torch(self: "torch.Tensor", dim: int, out: TensorSpec) -> Any:
        ordered = self if self.is_floating_point() else self.long()  # torch cannot compare uint16
        return getattr(ordered, name)(dim).reshape(out.shape).to(torch_dtype(out.dtype))

    def build(
        dtype: DTypeName,
        shape: Shape,
        rank: Rank | None = None,
        dim: Int = -1,
        keepdim: Flag = False,
        out_dtype: DTypeName = INT64,
        data: Contest = "random",
    ) -> Arguments:
        """
        `ties` draws from four values. `far_ties` has the winner two thirds along and at the end, in the first and the
        last row. `close` draws from 101 neighbouring values, which a narrower type could not tell apart.
        """
        shape, dim = with_rank_around(shape, dim, rank)
        self = contestants(dtype, shape, dim, data, largest)
        return {"self": self, "dim": dim, "keepdim": keepdim, "out": {"dtype": out_dtype}}

    parameters = (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("keepdim", CType.BOOL, "keepdim"),
        Parameter("out", CType.TENSOR, "out"),
    )
    return Operator(
        name=name,
        inputs=(Input("self"),),
        attributes=(Attribute("dim", Int), KEEPDIM),
        outputs=(Output("out", _infer_index, "exact", needs=(dim_range,), checks_dtype=False, checks_shape=False),),
        dtypes=dtypes,
        rules=(
            dtype_in("out", [INT32, INT64], checked),
            rank_at_most(["self", "out"]),
            dim_range,
            axis_not_empty,
            *rules,
        ),
        apis=(Api(api, parameters),),
        reference=reference,
        in_torch=in_torch,
        build=build,
        quantities=QUANTITIES,
        kernels=(Kernel(kernel, {"x": "self", "dimension": None}, _read_index_kernel, _write_index_kernel),),
        summary=summary,
        notes=(
            "Of equal elements the first wins, and -0 equals 0.",
            "On ascend950 the first NaN wins in float16, bfloat16 and float32, as in torch. Elsewhere no source says, "
            "and the index of a row with a NaN is undefined.",
            "Unlike in torch, `dim` must be given and `out` may be int32.",
            *notes,
        ),
    )
