"""Numbers as a user typed them, turned into elements of a dtype or refused."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from opgold.golden.tensor.number_types import Array, Complex, DType, Float, Integer
from opgold.system.errors import InputError, describe

Number = int | float | complex

_REAL = r"(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|\.?(?:inf(?:inity)?|nan))"
_WHOLE_NUMBER = re.compile(r"[-+]?(?:[0-9]+|0x[0-9a-f]+)")
_REAL_NUMBER = re.compile(rf"[-+]?{_REAL}")
_COMPLEX_NUMBER = re.compile(rf"\(?([-+]?{_REAL}(?= *[-+]))? *([-+]? *{_REAL})j\)?")
_MOST_DIGITS, _LONGEST_NUMBER = 100, 400


@lru_cache(maxsize=1024)  # a file repeats few numbers often
def parse_number(text: str) -> Number | None:
    """None if the text is no number. What could be misread is an `InputError`."""
    text = text.lower()
    if len(text) > _LONGEST_NUMBER and not text.isdigit():  # the patterns would take long to fail
        return None
    if _WHOLE_NUMBER.fullmatch(text):
        if re.match(r"[-+]?0[0-9]", text):
            raise InputError(f"{text} has a leading zero, which YAML would read as octal; drop it")
        if len(text) > _MOST_DIGITS:
            raise InputError(f"{text[:20]}... has too many digits")
        return -0.0 if text == "-0" else int(text, 0)
    if _REAL_NUMBER.fullmatch(text):
        return _float(text)
    if parts := _COMPLEX_NUMBER.fullmatch(text):
        return complex(_float(parts[1] or "0"), _float(parts[2].replace(" ", "")))
    return None


def _float(text: str) -> float:
    value = float(text.replace(".inf", "inf").replace(".nan", "nan"))
    if math.isinf(value) and "inf" not in text:
        raise InputError(f"{text} is too large for any dtype")
    if value == 0 and re.match(r"[-+]?[0.]*[1-9]", text):
        raise InputError(f"{text} is too small for any dtype")
    return value


def as_number(value: object) -> Number:
    number = parse_number(value) if isinstance(value, str) else value
    if not isinstance(number, int | float | complex):
        raise InputError(f"expected a number, not {describe(value)}")
    return number


def as_real(value: object) -> float:
    if (number := as_number(value)).imag:
        raise InputError(f"expected a real number, not {number}")
    return float(number.real)


def elements_of(dtype: DType, numbers: Sequence[Number]) -> Array:
    """A flat array in the dtype's storage. Floats are rounded; what does not fit is an `InputError`."""
    if isinstance(dtype, Complex):
        parts = [part for number in numbers for part in (number.real, number.imag)]
        return elements_of(dtype.part, parts).view(dtype.storage)
    reals = [real_part(dtype, number) for number in numbers]
    if isinstance(dtype, Integer):
        return dtype.wrapped(np.array([_whole(dtype, number) % 2**64 for number in reals], np.uint64))
    assert isinstance(dtype, Float)
    return _rounded(dtype, reals)


def typed_elements(dtype: DType, numbers: Sequence[Number]) -> Array:
    """For elements that a user wrote out one by one, and would not expect to become zero."""
    elements = elements_of(dtype, numbers)
    if not isinstance(dtype, Integer):
        for number, held in zip(numbers, dtype.widen(elements).tolist(), strict=True):
            if (number.real and not held.real) or (number.imag and not held.imag):
                raise InputError(f"{number} is too small for {dtype}, and would become {held}")
    return elements


def real_part(dtype: DType, number: Number) -> float:
    if number.imag:
        raise InputError(f"{number} is complex, but {dtype} needs a real number here")
    return number.real


def _whole(dtype: Integer, number: float) -> int:
    if isinstance(number, float):
        if not math.isfinite(number):
            raise InputError(f"{dtype} has no {number}: NaN and Inf need a float dtype")
        if not number.is_integer():
            raise InputError(f"{number} is not a whole number, as {dtype} needs")
        if abs(number) > 2**53:
            raise InputError(f"{number} has lost digits as a float; write it out as an integer")
    low, high = dtype.bounds
    if not low <= number <= high:
        raise InputError(f"{number} does not fit {dtype}, which holds {low} to {high}")
    return int(number)


def _rounded(dtype: Float, numbers: Sequence[float]) -> Array:
    values = np.array(numbers, np.float64)
    elements = dtype.round(values)
    result = dtype.widen(elements)
    finite = np.isfinite(values)
    lost = ~finite & (result != values) & ~(np.isnan(values) & np.isnan(result))
    if lost.any():
        raise InputError(f"{dtype} has no {values[lost][0]}")
    low, high = dtype.bounds
    saturated = np.abs(values) - high > dtype.ulp(np.array(high)) / 2
    too_large = finite & (~np.isfinite(result) | saturated)
    if too_large.any():
        raise InputError(f"{values[too_large][0]:g} does not fit {dtype}, which holds {low:g} to {high:g}")
    return elements
