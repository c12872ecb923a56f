"""The kinds of dtype, and how each widens to float64 and rounds back from it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opgold.golden.tensor import float_loops

Array = NDArray[Any]
_FORMATS: dict["Float", float_loops.Format] = {}
_WIDE = np.dtype(np.float64)
_FEWEST_WIDENED_IN_C = 2**11  # elements; for fewer, the call costs more than it saves
_EXPONENT = np.uint64(0x7FF << 52)  # of a float64


@dataclass(frozen=True, repr=False, eq=False)
class DType:
    """There is one object for each, so they compare by identity. Contracts do that all the time."""

    name: str
    bits: int
    storage: np.dtype[Any]  # of arrays in memory; a 4-bit element takes a byte there

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        from opgold.golden.tensor.dtypes import dtype_named

        return dtype_named, (self.name,)

    def widen(self, data: Array) -> Array:
        """The values as float64 or complex128. Integers stay as they are."""
        return data


class Integer(DType):
    """Bool counts as an integer of two values."""

    @cached_property
    def bounds(self) -> tuple[int, int]:
        if self.storage == np.bool_:
            return 0, 1
        limits = np.iinfo(self.storage)
        return int(limits.min), int(limits.max)

    def wrapped(self, numbers: Array) -> Array:
        """The low bits of each, in this type's storage."""
        return numbers.astype(self.storage)


class Int4(Integer):
    """Held as its codes, in the low nibble."""

    @cached_property
    def bounds(self) -> tuple[int, int]:
        return -8, 7

    def widen(self, data: Array) -> Array:
        return np.asarray((data.view(np.int8) ^ 8) - 8, np.int8)

    def wrapped(self, numbers: Array) -> Array:
        return np.asarray(numbers.astype(np.uint8) & 0x0F)


class Float(DType, ABC):
    def widen(self, data: Array) -> Array:
        if np.size(data) >= _FEWEST_WIDENED_IN_C and float_loops.takes(data, self.storage):
            return float_loops.converted("widen_array", format_of(self), data, _WIDE)
        return self.widen_in_numpy(data)

    def round(self, values: Array) -> Array:
        """Round float64 values to this type, in one step."""
        if self.bits <= 16 and float_loops.takes(values, _WIDE):
            return float_loops.converted("round_array", format_of(self), values, self.storage)
        return self.round_in_numpy(values)

    @abstractmethod
    def widen_in_numpy(self, data: Array) -> Array: ...

    @abstractmethod
    def round_in_numpy(self, values: Array) -> Array: ...

    @abstractmethod
    def ulp(self, magnitudes: Array) -> Array:
        """The gap from the value at or below each magnitude to the next one."""

    @property
    @abstractmethod
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest finite value."""

    def nearest(self, values: Array) -> Array:
        return self.widen(self.round(values))


@dataclass(frozen=True, repr=False, eq=False)
class Ieee(Float):
    fraction_bits: int

    @cached_property
    def bounds(self) -> tuple[float, float]:
        largest = (2 - 2.0**-self.fraction_bits) * 2.0**self._bias
        return -largest, largest

    @cached_property
    def smallest_normal(self) -> float:
        return 2.0 ** (1 - self._bias)

    @property
    def _bias(self) -> int:
        return (1 << (self.bits - self.fraction_bits - 2)) - 1

    def widen_in_numpy(self, data: Array) -> Array:
        with np.errstate(invalid="ignore"):  # signalling NaNs
            return data.astype(np.float64)

    def ulp(self, magnitudes: Array) -> Array:
        binade = np.empty(np.shape(magnitudes))
        np.asarray(magnitudes, np.float64).clip(self.smallest_normal, self.bounds[1], out=binade)
        np.bitwise_and(binade.view(np.uint64), _EXPONENT, out=binade.view(np.uint64))
        if (is_nan := np.isinf(binade)).any():
            binade[is_nan] = 0.5
        return np.asarray(binade * 2.0**-self.fraction_bits)

    def round_in_numpy(self, values: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(values).astype(self.storage)


class Bfloat16(Ieee):
    """Held as uint16: the top half of a float32."""

    def widen_in_numpy(self, data: Array) -> Array:
        return super().widen_in_numpy(np.asarray(data.astype(np.uint32) << np.uint32(16)).view(np.float32))

    def round_in_numpy(self, values: Array) -> Array:
        step = self.ulp(np.abs(values))
        with np.errstate(over="ignore", invalid="ignore"):
            # Rounded while still float64, so that the cast is exact and does not round a second time.
            as_float32 = np.asarray(np.rint(values / step) * step).astype(np.float32)
        return np.asarray(as_float32.view(np.uint32) >> np.uint32(16)).astype(np.uint16)


@dataclass(frozen=True, repr=False, eq=False)
class Minifloat(Float):
    """A float of at most 8 bits, held as its codes and converted by table."""

    table: Array  # the value of each code
    ties_away: bool = False  # otherwise ties go to the even code
    overflow: float | None = None  # infinity or NaN; None saturates

    @cached_property
    def _codes(self) -> Array:
        """The codes of the finite values without a minus sign, in rising order of value."""
        codes = np.flatnonzero(np.isfinite(self.table) & ~np.signbit(self.table))
        return codes[np.argsort(self.table[codes])].astype(np.uint8)

    @cached_property
    def _steps(self) -> Array:
        """The values of `_codes`, then the one that would follow if the type did not end."""
        values = self.table[self._codes]
        opens_binade = np.frexp(values[-1])[0] == 0.5
        return np.append(values, values[-1] + (values[-1] - values[-2]) * (2 if opens_binade else 1))

    @cached_property
    def bounds(self) -> tuple[float, float]:
        finite = self.table[np.isfinite(self.table)]
        return float(finite.min()), float(finite.max())

    def widen_in_numpy(self, data: Array) -> Array:
        return np.asarray(self.table[data])

    def ulp(self, magnitudes: Array) -> Array:
        gaps = np.diff(self._steps)
        return np.asarray(gaps[np.clip(np.searchsorted(self._steps, magnitudes, side="right") - 1, 0, gaps.size - 1)])

    def round_in_numpy(self, values: Array) -> Array:
        midpoints = (self._steps[:-1] + self._steps[1:]) / 2
        magnitudes = np.abs(values)
        step = np.searchsorted(midpoints, magnitudes, side="right")
        if not self.ties_away:
            below = np.searchsorted(midpoints, magnitudes, side="left")
            step = np.where(below % 2 == 0, below, step)
        beyond = self._codes[-1] if self.overflow is None else self._code_of(self.overflow)
        codes = np.append(self._codes, np.uint8(beyond)).astype(np.uint8)[step]
        codes = np.where(np.signbit(values), self._negated[codes], codes)
        if self.bounds[0] > 0:  # no zero: like CANN, let all-zero bits stand for it
            codes = np.where(values == 0, 0, codes)
        return np.where(np.isnan(values), self._code_of(np.nan), codes).astype(np.uint8)

    def _code_of(self, value: float) -> int:
        """A value that the type lacks gets the NaN code, or 0 where there is none."""
        matches = np.flatnonzero(self.table == value)
        if matches.size:
            return int(matches[0])
        nans = np.flatnonzero(np.isnan(self.table))
        positive = nans[~np.signbit(self.table[nans])]
        return int(positive[positive.size // 2]) if nans.size else 0

    @cached_property
    def _negated(self) -> Array:
        """For each code, that of the opposite sign. Where there is none, zero stays zero and the rest is NaN."""
        codes = np.arange(self.table.size)
        flipped = codes ^ (self.table.size // 2)
        mirrored = (self.table[flipped] == -self.table) | (np.isnan(self.table[flipped]) & np.isnan(self.table))
        return np.where(mirrored, flipped, np.where(self.table == 0, codes, self._code_of(np.nan))).astype(np.uint8)


@dataclass(frozen=True, repr=False, eq=False)
class Complex(DType):
    part: Float

    def widen(self, data: Array) -> Array:
        with np.errstate(invalid="ignore"):
            return data.astype(np.complex128)


def format_of(dtype: Float) -> float_loops.Format:
    """As the compiled loops take it. It is kept for ever, even where two threads make it at once."""
    return _FORMATS.get(dtype) or _FORMATS.setdefault(dtype, _new_format(dtype))


def _new_format(dtype: Float) -> float_loops.Format:
    if isinstance(dtype, Minifloat):
        return float_loops.table_format(dtype.table, dtype.bounds, dtype.ulp, dtype.round_in_numpy)
    assert isinstance(dtype, Ieee)
    epsilon = 2.0**-dtype.fraction_bits
    return float_loops.ieee_format(dtype.storage, dtype.bounds, dtype.smallest_normal, epsilon)


def float_of(dtype: DType) -> Float:
    """The dtype, or the part of a complex one, where that is known to be a float."""
    if not isinstance(part := part_of(dtype), Float):
        raise TypeError(f"{dtype} is not a float")
    return part


def part_of(dtype: DType) -> DType:
    """A real dtype is its own part."""
    return dtype.part if isinstance(dtype, Complex) else dtype
