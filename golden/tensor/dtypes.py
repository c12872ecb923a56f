"""The dtypes, by name.

ml_dtypes and en_dtypes only carry data to users and plugins, and are the tests' oracles. The first rounds twice before
0.7, and 0.7.0 is slow to import; the second has no wheel for the aarch64 of many Ascend hosts.
"""

from collections.abc import Sequence
from math import inf, nan

import numpy as np

from opgold.golden.tensor.number_types import Array, Bfloat16, Complex, DType, Ieee, Int4, Integer, Minifloat
from opgold.system.errors import unknown_name

_CODES = np.dtype(np.uint8)


def _signed_table(exponent_bits: int, fraction_bits: int, bias: int, last: Sequence[float] = ()) -> Array:
    """The usual layout of sign, exponent and fraction; `last` replaces the highest magnitudes."""
    exponent, fraction = np.divmod(np.arange(2 ** (exponent_bits + fraction_bits)), 2**fraction_bits)
    magnitudes = np.ldexp((exponent > 0) + fraction / 2**fraction_bits, np.maximum(exponent, 1) - bias)
    magnitudes[magnitudes.size - len(last) :] = last
    return np.concatenate([magnitudes, -magnitudes])


def _hifloat8_magnitude(code: int) -> float:
    """Below the sign, a prefix says how the remaining bits divide into exponent and mantissa."""
    bits = f"{code:07b}"
    for prefix, exponent_width in (("11", 4), ("10", 3), ("01", 2), ("001", 1), ("0001", 0)):
        if bits.startswith(prefix):
            rest = bits[len(prefix) :]
            exponent_bits, mantissa = rest[:exponent_width], rest[exponent_width:]
            exponent = int("1" + exponent_bits[1:], 2) if exponent_bits else 0
            if exponent_bits.startswith("1"):
                exponent = -exponent
            return int("1" + mantissa, 2) * 2.0 ** (exponent - len(mantissa))
    return 2.0 ** (code - 23) if code else 0.0


def _hifloat8_table() -> Array:
    magnitudes = np.array([_hifloat8_magnitude(code) for code in range(128)])
    magnitudes[0x6F] = inf
    table = np.concatenate([magnitudes, -magnitudes])
    table[0x80] = nan
    return table


def _integer(name: str) -> Integer:
    return Integer(name, 8 * np.dtype(name).itemsize, np.dtype(name))


BOOL = _integer("bool")
INT8, INT16, INT32, INT64 = (_integer(f"int{bits}") for bits in (8, 16, 32, 64))
UINT8, UINT16, UINT32, UINT64 = (_integer(f"uint{bits}") for bits in (8, 16, 32, 64))
INT4 = Int4("int4", 4, _CODES)
FLOAT16 = Ieee("float16", 16, np.dtype(np.float16), fraction_bits=10)
BFLOAT16 = Bfloat16("bfloat16", 16, np.dtype(np.uint16), fraction_bits=7)
FLOAT32 = Ieee("float32", 32, np.dtype(np.float32), fraction_bits=23)
FLOAT64 = Ieee("float64", 64, np.dtype(np.float64), fraction_bits=52)
COMPLEX64 = Complex("complex64", 64, np.dtype(np.complex64), FLOAT32)
COMPLEX128 = Complex("complex128", 128, np.dtype(np.complex128), FLOAT64)
HIFLOAT8 = Minifloat("hifloat8", 8, _CODES, _hifloat8_table(), ties_away=True, overflow=inf)
FLOAT8_E5M2 = Minifloat("float8_e5m2", 8, _CODES, _signed_table(5, 2, 15, [inf, nan, nan, nan]), overflow=inf)
FLOAT8_E4M3FN = Minifloat("float8_e4m3fn", 8, _CODES, _signed_table(4, 3, 7, [nan]), overflow=nan)
FLOAT8_E8M0 = Minifloat(
    "float8_e8m0", 8, _CODES, np.append(np.ldexp(1.0, np.arange(-127, 128)), nan), ties_away=True, overflow=nan
)
FLOAT4_E2M1 = Minifloat("float4_e2m1", 4, _CODES, _signed_table(2, 1, 1))
FLOAT4_E1M2 = Minifloat("float4_e1m2", 4, _CODES, _signed_table(1, 2, 1))

INTEGERS = (INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64)
MINIFLOATS = (HIFLOAT8, FLOAT8_E5M2, FLOAT8_E4M3FN, FLOAT8_E8M0, FLOAT4_E2M1, FLOAT4_E1M2)
# Groups that recur in the tables of operators.
FLOATS = (FLOAT16, BFLOAT16, FLOAT32)
REALS = (FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8)
BASIC = (FLOAT16, FLOAT32, BOOL, INT8, INT16, INT32, INT64, UINT8)
WIDE = (FLOAT64, COMPLEX64, COMPLEX128)
WIDE_UNSIGNED = (UINT16, UINT32, UINT64)
FLOAT8S = (HIFLOAT8, FLOAT8_E5M2, FLOAT8_E4M3FN)
FLOAT4S = (FLOAT4_E2M1, FLOAT4_E1M2)
DTYPES: tuple[DType, ...] = (FLOAT16, BFLOAT16, FLOAT32, FLOAT64, BOOL, *INTEGERS, COMPLEX64, COMPLEX128, *MINIFLOATS)

_BY_NAME = {dtype.name: dtype for dtype in (*DTYPES, INT4)}
_ALIASES = {
    "fp16": FLOAT16,
    "half": FLOAT16,
    "bf16": BFLOAT16,
    "fp32": FLOAT32,
    "float": FLOAT32,  # as in CANN and torch, not NumPy
    "fp64": FLOAT64,
    "double": FLOAT64,
    "hif8": HIFLOAT8,
    "float8_e8m0fnu": FLOAT8_E8M0,
    "float4_e2m1fn": FLOAT4_E2M1,
}


def dtype_named(name: str) -> DType:
    key = name.lower().removeprefix("torch.")
    dtype = _BY_NAME.get(key) or _ALIASES.get(key)
    if dtype is None:
        raise unknown_name("dtype", name, _BY_NAME)
    return dtype
