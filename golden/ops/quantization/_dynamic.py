"""What DynamicQuant and DynamicQuantV2 share: they smooth `x`, measure it, and quantise it by that measure."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, Count, DType, Flag, Range, Shape, Tensor, TensorSpec, casts, dtypes, torch

from . import _quantized

AXES = {"pertoken": -1, "perchannel": -2, "pertensor": None}  # over which a scale is measured
MOST_GROUPS = 1024
RESULTS = _quantized.from_a2(dtypes.INT8, *_quantized.INT4S, on_950=dtypes.FLOAT8S)
INPUTS = {
    "x": declare.tensor(dtypes=_quantized.from_a2(*_quantized.HALVES)),
    "smooth_scales": declare.tensor(like="x", optional=True),
    "group_index": declare.tensor(optional=True, read_by_contract=True),
}
NOTES = (
    _quantized.STEP_NOTE,
    "The function takes the dtype of the result from `y` alone. A row of zeros has the scale 0, and any `y`.",
    _quantized.PACKED_NOTE,
    "`group_index` contains the row at which each expert ends, and each expert has a row of `smooth_scales`.",
    "ascend310p and ascend910 are not modelled. Their kernel computes in float16, and ignores `smooth_scales`.",
)


def row_count(x: TensorSpec) -> int:
    return math.prod(x.shape[:-1])


def row_length(x: TensorSpec) -> int:
    return math.prod(x.shape[-1:])


def smoothed_length(shape: Shape, quant_mode: str) -> Shape:
    return shape[-2:-1] if quant_mode == "perchannel" else shape[-1:]


def smooth_shape_status(group_index: TensorSpec | None) -> declare.ErrorStatus:
    """161002; with `group_index`, 561103."""
    return declare.INNER_TILING if group_index else declare.INVALID


def fits_x(x: TensorSpec, smooth_scales: TensorSpec, group_index: TensorSpec | None, quant_mode: str) -> bool:
    return smooth_scales.shape == (*(group_index.shape if group_index else ()), *smoothed_length(x.shape, quant_mode))


def _unless_ignored(status: declare.ErrorStatus) -> declare.Status:
    def is_ignored(smooth_scales: TensorSpec | None) -> bool:
        return smooth_scales is None

    return declare.unchecked_if("without smooth_scales", is_ignored, status)


@declare.rule("group_index has at most 1024 experts", _unless_ignored(declare.INNER_TILING), needs=["group_index_rank"])
def expert_count(group_index: TensorSpec) -> bool:
    return group_index.size <= MOST_GROUPS


@declare.rule(
    "group_index comes with smooth_scales, starts at 0 or more, never decreases, and ends at the number of rows",
    declare.UNCHECKED,
    needs=["group_index_dtype", "group_index_rank", "expert_count"],
)
def group_ends(x: TensorSpec, smooth_scales: TensorSpec | None, group_index: TensorSpec) -> bool:
    ends = [0, *group_index.integers()]
    return bool(smooth_scales and group_index.size) and ends == sorted(ends) and ends[-1] == row_count(x)


RULES = (
    declare.rank_in("x", range(2, 9)),
    declare.dtype_supported("dst_type", RESULTS),
    _quantized.has_inferred_dtype("y", declare.UNCHECKED),
    _quantized.even_last_axis,
    declare.dtype_in("group_index", [dtypes.INT32], _unless_ignored(declare.EARLY_OR_LATE)),
    declare.rank_in("group_index", [1], _unless_ignored(declare.INVALID)).if_given("group_index"),
    expert_count,
    group_ends,
)


def rows_have_elements(x: TensorSpec, scale: TensorSpec) -> bool:
    """For an empty `x`, aclnn_dynamic_quant.cpp returns at once, and leaves a scale that has elements unwritten."""
    return bool(x.size or not scale.size)


def no_more_experts_than_rows(x: TensorSpec, group_index: TensorSpec | None) -> bool:
    """aclnnDynamicQuantV2.md allows no more experts than rows, and no code checks that."""
    return not group_index or group_index.size <= row_count(x)


def is_measured(x: TensorSpec) -> bool:
    return x.size > 0


def read_dst_type(yOut: TensorSpec | None = None) -> declare.Arguments:
    return _quantized.dst_type_of(yOut)


def smoothed(x: Tensor, smooth_scales: Tensor | None, group_index: Tensor | None, quant_mode: str) -> BoundedArray:
    values = declare.bounded(x)
    if smooth_scales is None:
        return values
    factors = declare.bounded(smooth_scales)
    if group_index is not None:
        experts = np.searchsorted(group_index.data, np.arange(row_count(x.spec)), side="right")
        factors = factors[experts].reshape(x.shape)
    return values * (factors.reshape(-1, 1) if quant_mode == "perchannel" else factors)


def divided(values: BoundedArray, scale: BoundedArray) -> BoundedArray:
    """A scale below the normal numbers may be 0, or its reciprocal infinite."""
    return values / scale.unspecified(np.abs(scale.value) < dtypes.FLOAT32.smallest_normal)


def symmetric(values: BoundedArray, y: TensorSpec, scale: TensorSpec) -> tuple[Any, BoundedArray]:
    """Each row by its largest magnitude."""
    step = abs(values).max(-1, keepdims=True) / _quantized.largest(y.dtype)
    return casts.quantized(divided(values, step).reshape(y.shape), y.dtype), step.reshape(scale.shape)


def symmetric_in_torch(values: "torch.Tensor", y: TensorSpec, scale: TensorSpec) -> tuple["torch.Tensor", ...]:
    peak, top = values.abs().amax(-1, keepdim=True), _quantized.largest(y.dtype)
    result = _quantized.in_torch(values * (top / peak), y.dtype)
    return result.reshape(y.shape), (peak * (1 / top)).reshape(scale.shape)


def unmeasured(*outputs: TensorSpec | None) -> tuple[BoundedArray, ...]:
    """The results for an empty `x`."""
    return tuple(declare.bounded(np.zeros(each.shape if each else ())).unspecified() for each in outputs)


def smoothed_in_torch(
    x: "torch.Tensor", smooth_scales: "torch.Tensor | None", group_index: "torch.Tensor | None", quant_mode: str
) -> "torch.Tensor":
    if smooth_scales is None:
        return x.float()
    if group_index is not None:
        counts = group_index.diff(prepend=group_index.new_zeros(1)).long()
        smooth_scales = smooth_scales.repeat_interleave(counts, 0).reshape(x.shape)
    return x.float() * (smooth_scales[:, None] if quant_mode == "perchannel" else smooth_scales).float()


def unmeasured_in_torch(x: "torch.Tensor", y: TensorSpec, scale: TensorSpec) -> tuple["torch.Tensor", ...]:
    return _quantized.in_torch(x.float(), y.dtype), x.new_zeros(scale.shape, dtype=torch.float32)


def inputs(
    dtype: DType, shape: Shape, range: Range | None, quant_mode: str, smooth_scales: Flag, experts: Count
) -> declare.Arguments:
    given = {"x": _quantized.activations(dtype, shape, range, mean=0.25)}
    if experts:
        ends = np.cumsum(_quantized.uneven_counts(shape, experts)).clip(max=2**31 - 1)
        given["group_index"] = declare.listed(dtypes.INT32, (experts,), ends.tolist())
    if smooth_scales:
        lengths = ((experts,) if experts else ()) + smoothed_length(shape, quant_mode)
        given["smooth_scales"] = _quantized.floats(dtype, lengths, 0.25, 2)
    return given
