"""Topk: the k greatest or least elements along one axis, with their indices."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from opgold.golden.ops.ordering import _ordering as ordering
from opgold.golden.ops.ordering._ordering_answers import Order
from opgold.golden.ops.reduction._reduction import dim_range
from opgold.golden.spec.constraints import alike, rank_at_most
from opgold.golden.spec.fields import Count, DTypeName, Flag, Int, Rank, Shape
from opgold.golden.spec.input_specs import listed
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, Rule, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND910, ASCEND950
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT32, FLOAT64, INT32, REALS, WIDE_UNSIGNED
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import count_of, with_length, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

DTYPES = {
    **dict.fromkeys(ordering.OLDER_SOCS, REALS),
    **dict.fromkeys(A2_A3, (*REALS, BFLOAT16)),
    ASCEND950: (*REALS, BFLOAT16, *WIDE_UNSIGNED),
}


@rule("k is from 0 to the length of the axis, which is 1 at rank 0", INVALID, needs=[dim_range])
def k_range(self: TensorSpec, k: int, dim: int) -> bool:
    return 0 <= k <= count_of(self.shape, dim)


def _unless_nothing_is_chosen(
    self: TensorSpec,
    k: int,
    dim: int,
    sorted: bool,
    values_out: TensorSpec | None,
    indices_out: TensorSpec | None,
    soc: str,
) -> ErrorStatus:
    """161002; unchecked if a tensor is empty or k is 0, and on ascend950 if the whole axis is only copied."""
    is_empty = not k or any(spec and not spec.size for spec in (self, values_out, indices_out))
    is_copied = soc == ASCEND950 and k == count_of(self.shape, dim) and (k == 1 or not sorted)
    return UNCHECKED if is_empty or is_copied else INVALID


def _shape_rule(name: str) -> Rule:
    def holds(**given: Any) -> bool:
        return alike(given[name], given[f"inferred_{name}"])

    text = f"{name} has the inferred shape, or both have one element"
    return Rule(f"{name}_shape", text, holds, _unless_nothing_is_chosen, uses=(name, f"inferred_{name}"))


def infer_values(self: TensorSpec, k: int, dim: int) -> TensorSpec:
    return TensorSpec(self.dtype, with_length(self.shape or (1,), dim, k) if self.rank or k != 1 else ())


def infer_indices(self: TensorSpec, k: int, dim: int, int32_indices: bool) -> TensorSpec:
    return TensorSpec(ordering.index_dtype(int32_indices), infer_values(self, k, dim).shape)


def _on_ai_cpu(self: TensorSpec, k: int, soc: str) -> bool:
    """Of floats. Integers go there more often, but give the same result."""
    return self.dtype == FLOAT64 or (soc == ASCEND910 and self.size > 32768 and k < 8)


def _in_float16(self: TensorSpec, k: int, soc: str) -> bool:
    return soc == ASCEND910 and self.dtype == FLOAT32 and not _on_ai_cpu(self, k, soc)


def nearest_answer(
    self: Tensor,
    k: int,
    dim: int,
    largest: bool,
    sorted: bool,
    values_out: TensorSpec,
    indices_out: TensorSpec,
    soc: str,
    actual_values_out: Tensor | None,
    actual_indices_out: Tensor | None,
) -> ordering.Answer:
    paths = _in_float16(self.spec, k, soc), _on_ai_cpu(self.spec, k, soc)
    call = ordering.Ordering(self, dim, Order(k, largest, in_order=sorted), values_out, indices_out, soc, *paths)
    return ordering.answer(call, actual_values_out, actual_indices_out)


def reference(
    self: Tensor, k: int, dim: int, largest: bool, values_out: TensorSpec, indices_out: TensorSpec, soc: str
) -> ordering.Answer:
    return nearest_answer(self, k, dim, largest, True, values_out, indices_out, soc, None, None)


def in_torch(
    self: "torch.Tensor",
    k: int,
    dim: int,
    largest: bool,
    sorted: bool,
    values_out: TensorSpec,
    indices_out: TensorSpec,
    soc: str,
    dtypes: Mapping[str, DType],
) -> tuple["torch.Tensor", "torch.Tensor"]:
    held = self.half() if _in_float16(TensorSpec(dtypes["self"], tuple(self.shape)), k, soc) else self
    indices = ordering.torch_keys(held).topk(k, dim, largest, sorted).indices
    return ordering.torch_answer(held, dim, indices, values_out, indices_out)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = -1,
    k: Count | Literal["half", "all"] = 1,
    largest: Flag = True,
    sorted: Flag = True,
    data: ordering.Data = "random",
) -> Arguments:
    """
    `half` and `all` are shares of the axis.

    `ties` draws from four values, and `close` from 101 neighbours that a narrower type could not tell apart.
    `far_ties` has the winner twice, far along the axis. `extremes` draws from both zeros, 1, the ends of the dtype and
    the infinities, and `nans` from NaN too. `bits` is any bit pattern.
    """
    shape, dim = with_rank_around(shape, dim, rank)
    length = count_of(shape, dim)
    count = k if isinstance(k, int) else length if k == "all" else (length + 1) // 2
    self = ordering.elements(dtype, shape, dim, data, largest)
    return {"self": self, "k": count, "dim": dim, "largest": largest, "sorted": sorted}


def _read_kernel(
    k: TensorSpec,
    indices_out: TensorSpec,
    sorted: bool = True,
    dim: int = -1,
    largest: bool = True,
    indices_dtype: int | None = None,
) -> Arguments:
    """The row's output has the dtype too."""
    if k.size != 1:
        raise NotCoveredError(f"it takes one k, not {k.size}")
    is_narrow = indices_out.dtype == INT32
    return {"k": k.integers()[0], "dim": dim, "largest": largest, "sorted": sorted, "int32_indices": is_narrow}


def _write_kernel(
    self: TensorSpec, k: int, dim: int, largest: bool, sorted: bool, indices_out: TensorSpec, soc: str
) -> Arguments:
    ordering.check_kernel_takes(self, dim, in_float16=_in_float16(self, k, soc), soc=soc)
    if not k or indices_out.rank != self.rank:
        raise NotCoveredError("the API does not hand these outputs to the kernel")
    attributes = {"sorted": sorted, "dim": dim, "largest": largest, "indices_dtype": indices_out.dtype}
    return {"k": listed(INT32, (1,), [k]), **attributes}


API = Api(
    "aclnnTopk",
    (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("k", CType.INT64, "k"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("largest", CType.BOOL, "largest"),
        Parameter("sorted", CType.BOOL, "sorted"),
        Parameter("valuesOut", CType.TENSOR, "values_out"),
        Parameter("indicesOut", CType.TENSOR, "indices_out"),
    ),
    limits=(ordering.indices_int64,),
)

OPERATOR = Operator(
    name="topk",
    inputs=(Input("self"),),
    attributes=(
        Attribute("k", Int),
        Attribute("dim", Int, default=-1),
        Attribute("largest", Flag, default=True),
        Attribute("sorted", Flag, default=True),
        ordering.INT32_INDICES,
    ),
    outputs=(
        Output("values_out", infer_values, "exact", needs=(k_range,), checks_shape=False),
        Output("indices_out", infer_indices, "exact", needs=(k_range,), checks_shape=False),
    ),
    dtypes=DTYPES,
    rules=(rank_at_most(["self"]), dim_range, k_range, _shape_rule("values_out"), _shape_rule("indices_out")),
    apis=(API,),
    reference=reference,
    nearest_answer=nearest_answer,
    in_torch=in_torch,
    build=build,
    quantities=ordering.QUANTITIES,
    kernels=(Kernel("top_k_v2", {"x": "self", "k": None}, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        "Of equal elements, any may be chosen, and in any order. The golden is sorted, and takes the earliest. Each "
        "value has the bits of the element at its index.",
        "Without `sorted`, the k elements may come in any order. The document allows only true; the code takes both.",
        *ordering.NOTES,
        "The AI CPU takes float64, and on ascend910 any input of over 32768 elements with k below 8. There a row with "
        "a NaN may give any k of its elements, and a zero may have the other sign.",
        "On ascend910 the API rounds any other float32 input to float16, and ranks and returns those values. One that "
        "is then not finite is undefined, as is the order of its row.",
        "At rank 0, k = 0 needs empty outputs; torch returns the element.",
    ),
)
