"""What a cast of CANN's makes of each element."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from opgold.golden.numerics.bounded.array import BoundedArray, stepped
from opgold.golden.numerics.results import BoundedResult, MaskedResult
from opgold.golden.spec.socs import ASCEND310P, ASCEND950
from opgold.golden.tensor.dtypes import (
    BFLOAT16,
    BOOL,
    FLOAT4S,
    FLOAT8S,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT4,
    INT8,
    INT32,
    INT64,
    UINT8,
    WIDE,
)
from opgold.golden.tensor.number_types import Array, Complex, DType, Float, Integer, Minifloat
from opgold.golden.tensor.tensors import Tensor

_CAST_GROUPS = ((FLOAT16, BFLOAT16, FLOAT32), FLOAT8S, FLOAT4S)
# "nearest" breaks ties as the dtype does, which is to even except in hifloat8. "away" breaks them away from zero.
Rounding = Literal["nearest", "away", "floor", "ceil", "trunc"]
Quantized = BoundedArray | BoundedResult | MaskedResult


def has_cast(source: DType, target: DType) -> bool:
    """Whether CANN has a kernel for the pair."""
    if source == target:
        return True
    if INT4 in (source, target):
        return source == INT32
    if isinstance(source, Minifloat) or isinstance(target, Minifloat):
        return sum(source in group or target in group for group in _CAST_GROUPS) == 2
    return True


def cast(tensor: Tensor, target: DType, soc: str) -> MaskedResult:
    """In one rounding. To its own dtype, a tensor keeps every bit."""
    if tensor.dtype == target:
        return MaskedResult(tensor.data, np.zeros(tensor.shape, np.bool_))
    values = tensor.wide().reshape(-1)
    undefined, nans = _outside_documented_range(values.real, tensor.dtype, target, soc), np.isnan(values.real)
    alternative = None
    if isinstance(target, Complex):
        parts = [_rounded(part, target.part) for part in (values.real, values.imag)]
        elements, nans = np.stack(parts, axis=-1).view(target.storage), np.isnan(values)
    elif isinstance(target, Float):
        elements = _rounded(values.real, target)
        undefined |= nans & (target in FLOAT4S)
        twice = np.where(nans, elements, _by_kernels_route(values.real, target))
        alternative = twice.reshape(tensor.shape) if twice.tobytes() != elements.tobytes() else None
        nans = np.isnan(target.widen(elements))
    else:
        assert isinstance(target, Integer)
        elements, has_no_value = _whole(values, target)
        undefined, nans = undefined | has_no_value, np.zeros_like(nans)
    elements, undefined, nans = (each.reshape(tensor.shape) for each in (elements, undefined, nans))
    return MaskedResult(elements, undefined, nans, alternative)


def quantized(values: BoundedArray, target: DType, rounding: Rounding = "nearest") -> Quantized:
    """
    For an output of integers, or of 8-bit or 4-bit floats, which saturates. NaN may give anything.

    A value within its error of a step may fall on either side. Any other has one right result, whereas the budget of a
    computed float would let a kernel truncate.
    """
    found = stepped(partial(saturating_round, target=target, rounding=rounding), values)
    other = found.bounds.alternative
    found = found.unspecified(np.isnan(found.value if other is None else found.value + other))
    if isinstance(target, Integer):
        return found
    assert isinstance(target, Minifloat)
    result = replace(found.result(target), exact=True)
    if target not in FLOAT4S:
        return result
    # These are compared by their bits, so the other zero takes the place of a second value. Three do not fit.
    other = result.value if result.alternative is None else result.alternative
    has_three = (result.scale > 0) | ((other != result.value) & (np.abs(values.value) <= values.error))
    undefined = has_three if result.overflow is None else has_three | (result.overflow != 0)
    other = np.where((other == 0) & (result.value == 0), -result.value, other)
    return MaskedResult(target.round(result.value), undefined, alternative=target.round(other))


def saturating_round(values: Array, target: DType, rounding: Rounding = "nearest") -> Array:
    """To the finite values of an integer or a float, as float64. NaN stays."""
    assert isinstance(target, Integer | Float)
    values = np.clip(values, *target.bounds)
    if rounding == "nearest":
        return np.rint(values) if isinstance(target, Integer) else target.nearest(values)
    gap = 1 if isinstance(target, Integer) else target.ulp(np.abs(values))
    whole = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc}.get(rounding)
    steps = whole(values / gap) if whole else np.copysign(np.floor(np.abs(values) / gap + 0.5), values)
    return np.asarray(steps * gap)


def _rounded(values: Array, target: Float) -> Array:
    if values.dtype.kind == "f":
        return target.round(np.where(np.isnan(values), np.nan, values))
    if values.dtype.itemsize < 8 or target == FLOAT64:
        return target.round(values.astype(np.float64))
    # The way through float64 must not round. So the bits that it could lose leave one bit behind, to break a tie.
    magnitudes, low = np.abs(values).astype(np.uint64), np.uint64(2**11 - 1)
    sticky = (magnitudes | ((magnitudes & low) + low)) & ~low
    return target.round(np.where(magnitudes >> np.uint64(53), sticky, magnitudes) * np.where(values < 0, -1.0, 1.0))


def _by_kernels_route(values: Array, target: Float) -> Array:
    """Kernels reach a narrow float in two roundings, of which the first can land on a tie."""
    between = BFLOAT16 if target in FLOAT4S else FLOAT32 if target.bits < 32 else target
    return target.round(between.widen(_rounded(values, between)))


def _whole(values: Array, target: Integer) -> tuple[Array, Array]:
    """With where the result is undefined."""
    if target == BOOL:
        return values != 0, (values.real == 0) & (values.imag != 0)
    least, greatest = target.bounds
    if values.dtype.kind in "biu":
        return target.wrapped(values), (target == INT4) & ((values < -8) | (values > 7))
    cut = np.trunc(np.where(np.isnan(values.real), 0, values.real))
    outside = (cut < float(least)) | (cut >= float(greatest + 1))
    return np.where(outside, 0, cut).astype(target.storage), outside


def _outside_documented_range(values: Array, source: DType, target: DType, soc: str) -> Array:
    """Before ascend950, the docs vouch for some pairs only on an interval."""
    if soc != ASCEND950 and (source, target) == (INT32, INT8):
        return (values <= -2048) | (values >= 1920)
    if soc != ASCEND950 and source in WIDE and target == UINT8:
        return values < 0
    if soc == ASCEND310P and (source, target) in ((FLOAT32, INT64), (INT64, FLOAT32)):
        return (values <= -(2**31)) | (values >= (2**31 - 65 if source == FLOAT32 else 2**31 - 1))
    return np.zeros(values.shape, np.bool_)
