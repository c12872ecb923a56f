"""The output of a quantiser: its dtypes, its data, and the last step of its torch implementation."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import DType, Float, Integer, Range, Shape, TensorSpec, casts, dtypes, fills, socs, torch

HALVES = (dtypes.FLOAT16, dtypes.BFLOAT16)
INT4S = (dtypes.INT4, dtypes.INT32)  # as a dst_type, int32 stands for eight int4
PACKS: dict[DType, DType] = {dtypes.INT32: dtypes.INT4}
PER_WORD = 8
DST_TYPE_AS_CODE = {"dst_type": "Int"}
STEP_NOTE = (
    "If a value is within its error of a rounding boundary, it may be rounded to either side. Any other value must be "
    "exact, also in the 8-bit floats. Values beyond the range of the dtype saturate, and a NaN may give anything."
)
PACKED_NOTE = "With `dst_type` int32, the result is int4, and a device gets eight elements of it as one int32."
_WIDEST_DATA = 400.0  # float16 can then hold a scale that fills the range


def from_a2(*usual: DType, on_950: tuple[DType, ...] = ()) -> dict[str, tuple[DType, ...]]:
    return declare.on_socs(usual, without=socs.BEFORE_A2, on_950=on_950)


def like_x(x: TensorSpec, dst_type: DType) -> TensorSpec:
    if dst_type != dtypes.INT32:
        return TensorSpec(dst_type, x.shape)
    if fills_its_words(x, dst_type):
        return TensorSpec(dtypes.INT4, x.shape, packed_in=dtypes.INT32)
    return TensorSpec(dtypes.INT32, (*x.shape[:-1], *(length // PER_WORD + 1 for length in x.shape[-1:])))


def dst_type_of(y: TensorSpec | None) -> declare.Arguments:
    """For a function that takes it from its output."""
    return {"dst_type": y.packed_in or y.dtype} if y else {}


def is_packed(dst_type: DType) -> bool:
    return dst_type in PACKS


NOT_PACKED = {"the kernel gives int4, which the function calls int32": is_packed}


def fills_its_words(x: TensorSpec, dst_type: DType) -> bool:
    return x.rank > 0 and x.shape[-1] % (PER_WORD if is_packed(dst_type) else 2 if dst_type.bits == 4 else 1) == 0


@declare.rule(
    "the last axis of x is even for a result of 4 bits, and a multiple of 8 if that result is packed", socs=socs.FROM_A2
)
def even_last_axis(x: TensorSpec, dst_type: DType) -> bool:
    return not x.rank or fills_its_words(x, dst_type)


def unblocked(*names: str) -> declare.Rule:
    """For a function that does not look at formats, though its kernel takes only ND."""
    return declare.no_private_format(names, declare.UNCHECKED)


def largest(dtype: DType) -> float:
    assert isinstance(dtype, Integer | Float)
    return dtype.bounds[1]


def span(dtype: DType) -> float:
    """The magnitude that data should reach in order to fill the dtype, whichever a negative case has."""
    dtype = PACKS.get(dtype, dtype)
    return min(largest(dtype), _WIDEST_DATA) if isinstance(dtype, Integer | Float) else 1.0


def as_float(attribute: float) -> float:
    """As a kernel holds it."""
    with np.errstate(over="ignore"):
        return float(np.float32(attribute))


def floats(dtype: DType, shape: Shape, low: float, high: float) -> TensorSpec:
    return declare.random_tensor(dtype, shape, (low, high), dtypes.FLOATS)


def activations(dtype: DType, shape: Shape, bounds: Range | None, deviation: float = 1, mean: float = 0) -> TensorSpec:
    """Bell-shaped. All long rows of uniform data have the same maximum, which would hide the scale of another row."""
    if bounds or dtype not in dtypes.FLOATS:
        return declare.random_tensor(dtype, shape, bounds, dtypes.FLOATS)
    return TensorSpec(dtype, shape, fills.Normal(mean, deviation))


def uneven_counts(shape: Shape, experts: int) -> declare.Array:
    """For the factors: how many of the rows each expert has. Of many experts, the first have none."""
    declare.check_readable(experts)
    ends = np.ceil(min(math.prod(shape[:-1]), 2**52) * (np.arange(experts + 1) / experts) ** 2)
    return np.diff(ends.astype(np.int64))


def along(values: Any, axis: int, rank: int) -> Any:
    """A vector, shaped so that it broadcasts along that axis."""
    return values.reshape([-1 if at == axis % rank else 1 for at in range(rank)])


def in_torch(values: "torch.Tensor", dtype: DType, rounding: casts.Rounding = "nearest") -> "torch.Tensor":
    """torch has no hifloat8, so the backend rounds to that."""
    assert isinstance(dtype, Integer | Float)
    if dtype in dtypes.FLOAT4S:
        return _float4_in_torch(values, dtype, rounding)
    values = (values.double() if dtype.bits == 32 else values).clamp(*dtype.bounds).nan_to_num()
    if isinstance(dtype, Integer):
        return declare.torch_cast(getattr(values, "round" if rounding == "nearest" else rounding)(), dtype)
    return values if dtype == dtypes.HIFLOAT8 else values.to(declare.torch_dtype(dtype)).float()


def _float4_in_torch(values: "torch.Tensor", dtype: DType, rounding: casts.Rounding) -> "torch.Tensor":
    size = values.nan_to_num().abs().clamp(max=largest(dtype))
    gap = torch.full_like(size, 0.25) if dtype == dtypes.FLOAT4_E1M2 else 0.5 * (1 + (size >= 2) + 2 * (size >= 4))
    steps = (size / gap).copysign(values)
    if rounding == "away":
        return (steps.trunc() + (2 * steps.frac()).trunc()).copysign(values) * gap
    whole: torch.Tensor = getattr(steps, "round" if rounding == "nearest" else rounding)()
    return whole * gap


def has_inferred_dtype(name: str, status: declare.Status) -> declare.Rule:
    """The usual rule of an output, with another status."""

    def holds(**given: Any) -> bool:
        return bool(dst_type_of(given[name]) == dst_type_of(given[f"inferred_{name}"]))

    uses = (name, f"inferred_{name}")
    return declare.Rule(f"{name}_dtype", f"{name} has the inferred dtype", holds, status, ["dtype"], uses=uses)


def scale_shape(shape: Shape, axis: int, per_tensor: bool, full_rank: bool = False) -> Shape:
    """For the factors. An axis that `shape` lacks makes a negative case."""
    ones = (1,) * (len(shape) if full_rank else 1)
    if per_tensor or not -len(shape) <= axis < len(shape):
        return ones
    return declare.shapes.with_length(ones, axis if full_rank else 0, shape[axis])
