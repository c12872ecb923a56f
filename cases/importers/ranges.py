"""TTK's data ranges and constant inputs, as fills."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgold.cases.importers.slots import Shape, held_as, is_sequence
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import BOOL, FLOAT8_E8M0
from opgold.golden.tensor.literals import as_number, real_part
from opgold.golden.tensor.number_types import Array, Complex, DType, Float, Integer
from opgold.golden.tensor.tensors import TensorSpec, check_readable
from opgold.golden.ttk.row import COMPLEX32, UINT1
from opgold.system.errors import InputError, describe

_USUAL_ENDS = (-2, 2)
_SCALE_ENDS = (1 / 8, 128)  # of float8_e8m0, in place of an end that it lacks
_NEARLY_ALL = 0.99


def random_spec(dtype_name: str, shape: Shape, written: Any, column: str) -> TensorSpec:
    """`written` is (low, high, extra, ...). Both ends and the extras are planted."""
    dtype, shape = held_as(dtype_name, shape)
    entry = list(written) if is_sequence(written) else [] if written is None else [written]
    ends, extras = (entry * 2 + [None, None])[:2], [extra for extra in entry[2:] if extra is not None]
    part = dtype.part if isinstance(dtype, Complex) else dtype
    try:
        ends = [usual if end is None else end for end, usual in zip(ends, _USUAL_ENDS, strict=True)]
        low, high, *planted = (real_part(part, as_number(number)) for number in (*ends, *extras))
    except InputError as error:
        raise InputError(f"{column}: {error}") from None
    if dtype_name == UINT1:
        return TensorSpec(dtype, shape, fills.values(dtype, [255 if low else 0]) if low == high else fills.AnyBits())
    spec = TensorSpec(dtype, shape, fill_between(dtype, low, high, [*planted, low, high], has_extras=bool(extras)))
    # A fill plants in half of the elements at most. Ordinary ends can do without, but not what was asked for.
    special = _elements(dtype, [*planted, *(end for end in (low, high) if not math.isfinite(end))])
    if isinstance(spec.fill, fills.Values) or spec.size >= 2 * len(special) + 4:
        return spec
    return replace(spec, marks=tuple(enumerate(special[: spec.size])))


def fill_between(
    dtype: DType, low: float, high: float, planted: Sequence[float] = (), *, has_extras: bool = False
) -> fills.Fill:
    """The ends may come in either order, and lie beyond the dtype."""
    part = dtype.part if isinstance(dtype, Complex) else dtype
    assert isinstance(part, Float | Integer)
    if dtype == FLOAT8_E8M0 and low != high:
        low, high = sorted((low, high))
        low = low if 0 < low < math.inf else _SCALE_ENDS[0]
        high, planted = high if low <= high < math.inf else max(_SCALE_ENDS[1], low), ()
    if low == high or (math.isnan(low) and math.isnan(high)):
        elements = _elements(dtype, [low, *planted] if has_extras else [low], both_parts=True)
        return fills.Among(tuple(elements)) if len(elements) > 1 else fills.Values(elements[0])
    if dtype == BOOL:
        return fills.AnyBits()
    least, greatest = part.bounds
    low, high = sorted(min(max(0 if math.isnan(end) else end, least), greatest) for end in (low, high))
    include = b"".join(_elements(dtype, planted))
    if isinstance(part, Integer):
        return fills.Uniform(math.floor(low), math.ceil(high), include)
    if low <= _NEARLY_ALL * least and high >= _NEARLY_ALL * greatest:
        return fills.AnyFinite(include)
    inside = fills.representable_range(part, low, high)
    if inside[0] > inside[1] or (low == high and not include):
        return fills.Among(tuple(_elements(dtype, [low, high, *planted])))
    return fills.Uniform(float(low), float(high), include)


def constant_spec(name: str, dtype_name: str, spec: TensorSpec, value: Any) -> TensorSpec:
    """Cast to the dtype; reshaped if the counts agree, and otherwise broadcast."""
    if value is None or spec.size == 0:
        return spec
    try:
        given = np.array(value, object)
        numbers = [as_number(each) for each in given.flat]
        if dtype_name == COMPLEX32:
            numbers, given = [part for each in numbers for part in (each.real, each.imag)], np.empty((*given.shape, 2))
        elements = _cast(spec.dtype, numbers).reshape(given.shape)
    except (ValueError, OverflowError) as error:
        raise InputError(f"attributes: {name}: {error}") from None
    if elements.size not in (1, spec.size):
        check_readable(spec.size)
        try:
            elements = np.broadcast_to(elements, spec.shape)
        except ValueError:
            raise InputError(
                f"attributes: {name} has the shape {list(given.shape)}, but its tensor is {spec}"
            ) from None
    return replace(spec, fill=fills.Values(elements.tobytes()), marks=())


def _cast(dtype: DType, numbers: Sequence[complex]) -> Array:
    """As C casts, except that an integer has to fit."""
    if isinstance(dtype, Complex):
        return np.array(numbers, dtype.storage)
    reals = [real_part(dtype, number) for number in numbers]
    if isinstance(dtype, Float):
        return dtype.round(np.array(reals, np.float64))
    if wrong := [number for number in reals if not math.isfinite(number) and dtype != BOOL]:
        raise InputError(f"{dtype} has no {describe(wrong[0])}")
    whole = fills.values(dtype, [bool(number) if dtype == BOOL else int(number) for number in reals])
    return np.frombuffer(whole.elements, dtype.storage)


def _elements(dtype: DType, numbers: Sequence[float], *, both_parts: bool = False) -> list[bytes]:
    """Without repeats. An integer type takes its nearest value, and 0 for NaN."""
    if isinstance(dtype, Complex):
        parts = [[number, number if both_parts and math.isfinite(number) else 0] for number in numbers]
        elements = dtype.part.round(np.array(parts, np.float64).reshape(-1)).view(dtype.storage)
    elif isinstance(dtype, Integer) and dtype != BOOL:
        low, high = dtype.bounds
        elements = _cast(dtype, [0 if math.isnan(number) else min(max(number, low), high) for number in numbers])
    else:
        elements = _cast(dtype, numbers)
    return list(dict.fromkeys(elements[at : at + 1].tobytes() for at in range(elements.size)))
