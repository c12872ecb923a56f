"""Sort: the elements along one axis in order, with their indices."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from opgold.golden.ops.ordering import _ordering as ordering
from opgold.golden.ops.ordering._ordering_answers import Order
from opgold.golden.ops.reduction._reduction import dim_range
from opgold.golden.spec.fields import DTypeName, Flag, Int, Rank, Shape
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, NULL_POINTER, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND910, ASCEND950
from opgold.golden.tensor.dtypes import BASIC, BFLOAT16, FLOAT32, FLOAT64, INT32, WIDE_UNSIGNED
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import count_of, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

DTYPES = {
    **dict.fromkeys((*ordering.OLDER_SOCS, *A2_A3), (*BASIC, BFLOAT16)),
    ASCEND950: (*BASIC, BFLOAT16, *WIDE_UNSIGNED),
}


@rule("the SoC supports the dtype of values_out, or that is float64 before ascend950", INVALID)
def values_out_dtype(values_out: TensorSpec, soc: str) -> bool:
    return values_out.dtype in DTYPES[soc] or (values_out.dtype == FLOAT64 and soc != ASCEND950)


@rule("on an axis of one element, values_out has the dtype of self", NULL_POINTER, needs=[dim_range, values_out_dtype])
def copy_keeps_dtype(self: TensorSpec, dim: int, values_out: TensorSpec, soc: str) -> bool:
    is_copied = self.rank and self.size and self.shape[dim] == 1 and self.dtype in DTYPES[soc]
    return not is_copied or values_out.dtype == self.dtype


def infer_values(self: TensorSpec, soc: str) -> TensorSpec:
    """Where self is refused, a second wrong dtype would hide the loss of that check."""
    return TensorSpec(self.dtype if self.dtype in DTYPES[soc] else FLOAT32, self.shape)


def infer_indices(self: TensorSpec, int32_indices: bool) -> TensorSpec:
    return TensorSpec(ordering.index_dtype(int32_indices), self.shape)


def _in_float16(self: TensorSpec, dim: int, soc: str) -> bool:
    return soc == ASCEND910 and self.dtype in (FLOAT32, BFLOAT16) and count_of(self.shape, dim) > 1


def nearest_answer(
    self: Tensor,
    stable: bool,
    dim: int,
    descending: bool,
    values_out: TensorSpec,
    indices_out: TensorSpec,
    soc: str,
    actual_values_out: Tensor | None,
    actual_indices_out: Tensor | None,
) -> ordering.Answer:
    order = Order(count_of(self.shape, dim), descending, stable=stable)
    call = ordering.Ordering(self, dim, order, values_out, indices_out, soc, _in_float16(self.spec, dim, soc))
    return ordering.answer(call, actual_values_out, actual_indices_out)


def reference(
    self: Tensor, dim: int, descending: bool, values_out: TensorSpec, indices_out: TensorSpec, soc: str
) -> ordering.Answer:
    return nearest_answer(self, True, dim, descending, values_out, indices_out, soc, None, None)


def in_torch(
    self: "torch.Tensor",
    stable: bool,
    dim: int,
    descending: bool,
    values_out: TensorSpec,
    indices_out: TensorSpec,
    soc: str,
    dtypes: Mapping[str, DType],
) -> tuple["torch.Tensor", "torch.Tensor"]:
    held = self.half() if _in_float16(TensorSpec(dtypes["self"], values_out.shape), dim, soc) else self
    indices = ordering.torch_keys(held).argsort(stable=stable, dim=dim, descending=descending)
    return ordering.torch_answer(held, dim, indices, values_out, indices_out)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = -1,
    descending: Flag = False,
    stable: Flag = False,
    data: ordering.Data = "random",
    values_dtype: DTypeName | None = None,
) -> Arguments:
    """
    `ties` draws from four values, and `close` from 101 neighbours that a narrower type could not tell apart.
    `far_ties` has the first value twice, far along the axis. `extremes` draws from both zeros, 1, the ends of the dtype
    and the infinities, and `nans` from NaN too. `bits` is any bit pattern.
    """
    shape, dim = with_rank_around(shape, dim, rank)
    self = ordering.elements(dtype, shape, dim, data, descending)
    values_out = {"dtype": values_dtype} if values_dtype else {}
    return {"self": self, "stable": stable, "dim": dim, "descending": descending, "values_out": values_out}


def bfloat16_on_newer_soc(self: TensorSpec, values_out: TensorSpec, soc: str) -> bool:
    """The checks let bfloat16 through on ascend310p and ascend910, where the casts that follow may not exist."""
    return soc not in ordering.OLDER_SOCS or BFLOAT16 not in (self.dtype, values_out.dtype)


def plain_beyond_rank_8(self: TensorSpec, dim: int, values_out: TensorSpec, indices_out: TensorSpec) -> bool:
    """Beyond rank 8 the API reshapes for the sort, but not for copying a view or filling the indices with 0."""
    has_view = self.is_view or values_out.is_view or indices_out.is_view
    return self.rank <= 8 or (not has_view and count_of(self.shape, dim) != 1)


def _read_kernel(
    indices_out: TensorSpec, axis: int = -1, descending: bool = False, stable: bool = False, y2_dtype: int | None = None
) -> Arguments:
    """The row's output has the dtype too."""
    return {"dim": axis, "descending": descending, "stable": stable, "int32_indices": indices_out.dtype == INT32}


def _write_kernel(
    self: TensorSpec,
    stable: bool,
    dim: int,
    descending: bool,
    values_out: TensorSpec,
    indices_out: TensorSpec,
    soc: str,
) -> Arguments:
    ordering.check_kernel_takes(self, dim, in_float16=_in_float16(self, dim, soc), soc=soc)
    if values_out.dtype != self.dtype:
        raise NotCoveredError("the kernel does not cast its values")
    return {"axis": dim, "descending": descending, "stable": stable, "y2_dtype": indices_out.dtype}


API = Api(
    "aclnnSort",
    (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("stable", CType.BOOL, "stable"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("descending", CType.BOOL, "descending"),
        Parameter("valuesOut", CType.TENSOR, "values_out"),
        Parameter("indicesOut", CType.TENSOR, "indices_out"),
    ),
    limits=(ordering.indices_int64,),
)

OPERATOR = Operator(
    name="sort",
    inputs=(Input("self"),),
    attributes=(
        Attribute("stable", Flag, default=False),
        Attribute("dim", Int, default=-1),
        Attribute("descending", Flag, default=False),
        ordering.INT32_INDICES,
    ),
    outputs=(
        Output("values_out", infer_values, "exact", checks_dtype=False),
        Output("indices_out", infer_indices, "exact"),
    ),
    dtypes=DTYPES,
    rules=(values_out_dtype, dim_range, copy_keeps_dtype),
    apis=(API,),
    reference=reference,
    nearest_answer=nearest_answer,
    in_torch=in_torch,
    build=build,
    quantities=ordering.QUANTITIES,
    well_defined=(bfloat16_on_newer_soc, plain_beyond_rank_8),
    kernels=(Kernel("sort", {"x": "self"}, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        "With `stable`, equal elements keep their order, also when descending. Without it they may come in any order. "
        "The golden is the stable answer. Each value has the bits of the element at its index.",
        *ordering.NOTES,
        "Unlike in torch, `values_out` may have another dtype, and is then cast as by `cast`. On an axis of one "
        "element the API only copies, and reports another dtype as 161001.",
        "On ascend910 the API rounds float32 and bfloat16 to float16, and sorts and returns those values. One that is "
        "then not finite is undefined, as is the order of its row.",
        "The document stops at rank 8, and refuses a bfloat16 axis of one element on Atlas A2 and A3. The code takes "
        "both.",
    ),
)
