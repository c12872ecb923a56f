"""What Sort and Topk share: their results, data and kernels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf, nan, prod
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, Ieee, MaskedResult, Shape, Tensor, TensorSpec, dtypes, shapes, socs, torch

from ._answers import Order, first_answer, nearest_indices
from ._extremes import contestants

Data = Literal["random", "ties", "far_ties", "close", "extremes", "nans", "bits"]
Answer = tuple[MaskedResult, Array]
TorchAnswer = tuple["torch.Tensor", "torch.Tensor"]

OLDER_SOCS = (socs.ASCEND310P, socs.ASCEND910)
API_LIMITS = (declare.Rule("indices_int64", "indices are int64", lambda int32_indices: not int32_indices),)
KERNEL_DTYPES = declare.on_950(*dtypes.FLOATS, *dtypes.INTEGERS)
ORDER_NOTES = (
    "-0 equals 0. Integers are compared exactly.",
    "A NaN sorts above inf, as in torch. The kernels of ascend950 sort NaNs by their bits, so a NaN with the sign bit "
    "is below -inf. That order passes too, if the whole call uses it. The same is assumed for Atlas A2 and A3, whose "
    "kernels are not published.",
    "On ascend310p and ascend910, a row with a NaN may come in any order, because no source defines the order. The "
    "same applies on ascend950 if over 512 rows of at most 8 elements are sorted whole, because that path only "
    "compares neighbours. The indices of such a row must still be distinct, and match its values.",
)
NOTES = (
    *ORDER_NOTES,
    "A bfloat16 NaN may lose its sign and payload, as kernels convert that dtype to float32 internally.",
    "`int32_indices` is for TTK kernel rows. The API gives only int64.",
)


def index_dtype(int32_indices: bool) -> DType:
    return dtypes.INT32 if int32_indices else dtypes.INT64


def row_count(self: TensorSpec, dim: int) -> int:
    return prod(shapes.reduced(self.shape, dim, keepdim=False))


operator = partial(
    declare.operator,
    attributes=[declare.Attribute("int32_indices", declare.Flag, default=False)],
    accuracy="exact",
    several_answers=True,
    skips_empty=True,
    no_factors=["range", "int32_indices"],
    axis="dim",
    quantities=[*declare.around_reduced("self", "dim"), row_count],
)


def answer(
    self: Tensor, dim: int, order: Order, soc: str, in_float16: bool, on_ai_cpu: bool = False, **call: Any
) -> Answer:
    """
    A right one: the nearest to the actual outputs, where `call` has them.

    `in_float16` and `on_ai_cpu` are paths of the API that show in the result.
    """
    values_out, indices_out = call["values_out"], call["indices_out"]
    shape = shapes.with_length(self.shape or (1,), dim, order.count)

    def as_rows(data: Array, whole: Shape = shape) -> Array:
        return np.moveaxis(data.reshape(whole), dim, -1).reshape(-1, whole[dim])

    def from_rows(data: Array, spec: TensorSpec) -> Array:
        moved = data.reshape(*shapes.without_axis(shape, dim), order.count)
        return np.ascontiguousarray(np.moveaxis(moved, -1, dim)).reshape(spec.shape)

    rows = Tensor(self.dtype, as_rows(self.data, self.shape or (1,)))
    if in_float16:
        rows = Tensor(dtypes.FLOAT16, declare.casts.cast(rows, dtypes.FLOAT16, soc).elements)
    if actual := call.get("actual_indices_out"):
        indices = nearest_indices(rows, order, as_rows(actual.data), unranked(rows, order, soc, in_float16, on_ai_cpu))
    else:
        indices = first_answer(rows, order)
    chosen = Tensor(rows.dtype, from_rows(np.take_along_axis(rows.data, indices, 1), values_out))
    values = declare.casts.cast(chosen, values_out.dtype, soc)
    if in_float16:  # that SoC may saturate
        values = replace(values, undefined=values.undefined | ~np.isfinite(chosen.data))
    elif chosen.dtype == values_out.dtype == dtypes.BFLOAT16:
        values = replace(values, any_nan=np.isnan(chosen.wide()))
    if on_ai_cpu and (actual := call.get("actual_values_out")):  # it may write one zero for a run of both
        both_zero = (chosen.wide() == 0) & (actual.wide() == 0)
        values = replace(values, elements=np.where(both_zero, actual.data, values.elements))
    return values, from_rows(indices.astype(indices_out.dtype.storage), indices_out)


def unranked(rows: Tensor, order: Order, soc: str, in_float16: bool, on_ai_cpu: bool) -> Array:
    """The rows whose order upstream leaves unspecified."""
    number, length = rows.shape
    if in_float16:
        return np.asarray(~np.isfinite(rows.data).all(1))
    by_insertion = soc == socs.ASCEND950 and order.count == length <= 8 and number > 512
    if isinstance(rows.dtype, Ieee) and (soc in OLDER_SOCS or on_ai_cpu or by_insertion):
        return np.asarray(np.isnan(rows.wide()).any(1))
    return np.zeros(number, np.bool_)


def torch_keys(self: "torch.Tensor") -> "torch.Tensor":
    """In the order of self, with an axis, and of a dtype that torch can compare."""
    keys = declare.torch_ordered(self.reshape(self.shape or (1,)))
    return keys.float() if keys.dtype == torch.float16 else keys  # torch 2.1 has no topk for it


def torch_answer(self: "torch.Tensor", dim: int, indices: "torch.Tensor", **call: Any) -> TorchAnswer:
    """The values are gathered as integers, which keeps every bit."""
    values_out, indices_out = call["values_out"], call["indices_out"]
    bits = self.reshape(self.shape or (1,)).view(getattr(torch, f"int{8 * self.element_size()}"))
    kept = bits.gather(dim, indices)
    values = kept.view(self.dtype) if self.is_floating_point() else declare.torch_values(kept, call["dtypes"]["self"])
    values = declare.torch_cast(values, values_out.dtype)
    indices = indices.to(declare.torch_dtype(indices_out.dtype))
    return values.reshape(values_out.shape), indices.reshape(indices_out.shape)


def elements(dtype: DType, shape: Shape, dim: int, data: Data, largest: bool) -> TensorSpec:
    if data == "bits":
        return TensorSpec(dtype, shape, declare.fills.AnyBits())
    if data != "extremes" and data != "nans":
        return contestants(dtype, shape, dim, data, largest)
    if dtype == dtypes.BOOL or not isinstance(dtype, Ieee | declare.Integer):
        return TensorSpec(dtype, shape)
    # Kernels pad a row with the worst value there is, and must not report the index of a pad that ties with it.
    numbers = [*dtype.bounds, 0, 1]
    if isinstance(dtype, Ieee):
        numbers += [-inf, inf, -0.0, *([nan] if data == "nans" else [])]
    return TensorSpec(dtype, shape, declare.fills.among(dtype, numbers))


def _is_changed(self: TensorSpec) -> bool:
    return self.dtype in (dtypes.BOOL, dtypes.FLOAT64) or not (self.size and 1 <= self.rank <= 8)


def _is_transposed(self: TensorSpec, dim: int, soc: str) -> bool:
    takes_any_axis = soc == socs.ASCEND950 and 2 <= shapes.count_of(self.shape, dim) <= 2048
    return dim % self.rank != self.rank - 1 and not takes_any_axis


def kernel(
    name: str, dtype: str, in_float16: Callable[..., bool], unless: declare.Arguments, **names: Any
) -> declare.NameMap:
    """As `NameMap`. Its attribute `dtype` repeats that of the indices."""
    not_exported = {
        "the API does not hand {self} to the kernel as it is": _is_changed,
        "on {soc} the API hands the kernel float16": in_float16,
        "the kernel takes the last axis, or on ascend950 another of 2 to 2048 elements": _is_transposed,
        **unless,
    }
    ignored = {dtype: lambda indices_out: indices_out.dtype}
    implies = {"int32_indices": lambda indices_out: indices_out.dtype == dtypes.INT32}
    return declare.NameMap(
        name, ignored=ignored, implies=implies, not_exported=not_exported, index_dtype=dtypes.INT32, **names
    )
