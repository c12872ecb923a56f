"""The RmsNorm in front of a quantiser, and the Add in front of that."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, DType, Tensor, TensorSpec, casts, dtypes, socs, torch

from . import _quantized

# The documents give 561002 or 161002. The functions ignore a failure to prepare their kernel, so the second phase
# meets it again: 561103 from tiling, or 561000 for dtypes that no binary has.
REFUSED = declare.ErrorStatus((161002, 561000, 561002, 561103), by_tiling=True)
_SKIPPED_IF_EMPTY = ("x1", "x2", "gamma", "y2")
SUM_NOTE = "The sum may be rounded to the dtype of `x` before it is normalised, or stay in float32."


def _is_not_checked(soc: str, **given: Any) -> bool:
    is_empty = any(given[name] and not given[name].size for name in _SKIPPED_IF_EMPTY)
    return is_empty or soc != socs.ASCEND950


BY_TILING = declare.unchecked_if("before ascend950, or if x1, x2, gamma or y2 is empty", _is_not_checked, REFUSED)
UNLESS_EMPTY = declare.unchecked_if_empty(*_SKIPPED_IF_EMPTY, otherwise=REFUSED)


@declare.rule("epsilon is not negative", declare.UNCHECKED)
def epsilon_not_negative(epsilon: float) -> bool:
    return epsilon >= 0


def row_count(x1: TensorSpec, gamma: TensorSpec) -> int:
    return x1.size // max(gamma.size, 1)


def read_dst_type(y1Out: TensorSpec | None = None) -> declare.Arguments:
    return _quantized.dst_type_of(y1Out)


def flat(parameter: Tensor) -> BoundedArray:
    return declare.bounded(parameter).reshape(-1)


def normalized(
    rows: BoundedArray, gamma: Tensor, epsilon: float, soc: str, held_in: DType = dtypes.FLOAT32
) -> BoundedArray:
    """As a matrix. `held_in` is for a kernel that multiplies by gamma in 16 bits."""
    rows = rows.reshape(-1, gamma.data.size)
    squares = (rows * rows).mean(1, keepdims=True)
    root = 1 / declare.sqrt(squares + _quantized.as_float(epsilon))
    if soc != socs.ASCEND950:  # it may saturate
        root = root.unspecified(np.isinf(squares.value))
    return ((rows * root).cast(held_in) * flat(gamma)).cast(held_in)


def normalized_in_torch(rows: "torch.Tensor", gamma: "torch.Tensor", epsilon: float) -> "torch.Tensor":
    rows = rows.float().reshape(-1, gamma.numel())
    return rows * (rows.square().mean(1, keepdim=True) + epsilon).rsqrt() * gamma.float().flatten()


def quantized(
    values: BoundedArray,
    scales: Tensor,
    zero_points: Tensor | None,
    div_mode: bool,
    y: TensorSpec,
    held_in: DType = dtypes.FLOAT32,
) -> casts.Quantized:
    values = values / flat(scales) if div_mode else values * flat(scales)
    values = values if zero_points is None else values + flat(zero_points)
    return casts.quantized(values.cast(held_in).reshape(y.shape), y.dtype)


def quantized_in_torch(
    values: "torch.Tensor", scales: "torch.Tensor", zero_points: "torch.Tensor | None", div_mode: bool, y: TensorSpec
) -> "torch.Tensor":
    values = (torch.div if div_mode else torch.mul)(values, scales.float().flatten())
    values = values if zero_points is None else values + zero_points.float().flatten()
    return _quantized.in_torch(values, y.dtype).reshape(y.shape)


def unwritten(output: TensorSpec | None) -> Any:
    if output and output.dtype in (*dtypes.FLOAT4S, dtypes.FLOAT8_E8M0):  # which are compared by their bits
        return declare.MaskedResult(np.zeros(output.shape, output.dtype.storage), np.ones(output.shape, np.bool_))
    return declare.bounded(np.zeros(output.shape if output else ())).unspecified()


def unwritten_in_torch(like: "torch.Tensor", output: TensorSpec) -> "torch.Tensor":
    zeros = like.new_zeros(output.shape, dtype=torch.float32)
    return zeros if output.dtype == dtypes.FLOAT32 else _quantized.in_torch(zeros, output.dtype)


def scales(dtype: DType, shape: declare.Shape, dst_type: DType, div_mode: bool) -> TensorSpec:
    """For the factors. Of normalised values, a few integers saturate, and hardly any float."""
    span = _quantized.span(dst_type) / (1 if isinstance(dst_type, declare.Integer) else 2)
    low, high = (2 / span, 5 / span) if div_mode else (span / 5, span / 2)
    return _quantized.floats(dtype, shape, low, high)


def zero_points(dtype: DType, shape: declare.Shape, dst_type: DType) -> TensorSpec:
    """A single one is never 0, which would hide it."""
    most = max(int(_quantized.span(dst_type)) // 8, 2)
    return declare.random_tensor(
        dtype, shape, (-most, -1 if shape == (1,) else most), (*dtypes.FLOATS, dtypes.INT8, dtypes.INT32)
    )
