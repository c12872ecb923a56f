import importlib

import numpy as np
import pytest

from opgold.golden.tensor import dtypes
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT4_E2M1, FLOAT8_E8M0, FLOAT16, FLOAT32, HIFLOAT8, dtype_named
from opgold.golden.tensor.tensors import Tensor, from_device_bytes

ORACLES = {
    "bfloat16": "ml_dtypes.bfloat16",
    "float8_e5m2": "ml_dtypes.float8_e5m2",
    "float8_e4m3fn": "ml_dtypes.float8_e4m3fn",
    "float8_e8m0": "ml_dtypes.float8_e8m0fnu",
    "float4_e2m1": "ml_dtypes.float4_e2m1fn",
    "float4_e1m2": "en_dtypes.float4_e1m2",
    "hifloat8": "en_dtypes.hifloat8",
}
NARROW = [FLOAT16, BFLOAT16, *dtypes.MINIFLOATS]


def oracle_of(name):
    module, attribute = ORACLES[name].split(".")
    return getattr((pytest.importorskip if module == "en_dtypes" else importlib.import_module)(module), attribute)


def every_code(dtype):
    return np.arange(2**dtype.bits).astype(f"u{dtype.storage.itemsize}").view(dtype.storage)


def rising_magnitudes(dtype):
    values = dtype.widen(every_code(dtype))
    return np.unique(values[np.isfinite(values) & (values >= 0)])


def test_there_are_21():
    assert len(set(dtypes.DTYPES)) == 21


@pytest.mark.parametrize("name", ORACLES)
def test_every_code_has_the_oracles_value(name):
    dtype = dtype_named(name)
    with np.errstate(invalid="ignore"):
        wanted = every_code(dtype).view(oracle_of(name)).astype(np.float32).astype(np.float64)
    found = dtype.widen(every_code(dtype))
    np.testing.assert_array_equal(found, wanted)
    np.testing.assert_array_equal(np.signbit(found[wanted == 0]), np.signbit(wanted[wanted == 0]))


@pytest.mark.parametrize("name", ORACLES)
def test_float32_values_round_as_the_oracle_rounds_them(name):
    dtype, rng = dtype_named(name), np.random.default_rng(0)
    steps = rising_magnitudes(dtype)
    beyond = steps[-1] * np.linspace(1, 1.99, 100)
    values = np.concatenate([steps, (steps[:-1] + steps[1:]) / 2, 2 ** rng.uniform(-30, 20, 5000), beyond])
    values = values[(values >= 2.0**-126) & (values < 3.4e38)].astype(np.float32)
    values = np.concatenate([values, -values, np.array([np.inf, -np.inf], np.float32)])
    with np.errstate(all="ignore"):
        wanted = values.astype(oracle_of(name)).astype(np.float32)
    np.testing.assert_array_equal(dtype.nearest(values.astype(np.float64)), wanted)


@pytest.mark.parametrize("dtype", NARROW, ids=str)
def test_rounding_happens_once(dtype):
    """One float64 step beside a midpoint is lost by a detour through float32."""
    steps = rising_magnitudes(dtype)
    midpoints = (steps[:-1] + steps[1:]) / 2
    np.testing.assert_array_equal(dtype.nearest(np.nextafter(midpoints, 0)), steps[:-1])
    np.testing.assert_array_equal(dtype.nearest(np.nextafter(midpoints, np.inf)), steps[1:])


@pytest.mark.parametrize("dtype", NARROW, ids=str)
def test_ulp_is_the_gap_to_the_next_value(dtype):
    steps = rising_magnitudes(dtype)
    np.testing.assert_array_equal(dtype.ulp(steps[:-1]), np.diff(steps))
    assert dtype.bounds[1] == steps[-1]


@pytest.mark.parametrize("dtype", NARROW, ids=str)
def test_every_value_rounds_to_its_own_code(dtype):
    codes = every_code(dtype)
    codes = codes[~np.isnan(dtype.widen(codes))]
    assert dtype.round(dtype.widen(codes)).tobytes() == codes.tobytes()


def test_hifloat8_landmarks():
    values = np.array([0, -0.0, np.nan, np.inf, -np.inf, 1, 32768, 2.0**-22, 40959, 40960])
    assert HIFLOAT8.round(values).tolist() == [0, 0, 0x80, 0x6F, 0xEF, 0x08, 0x6E, 0x01, 0x6E, 0x6F]
    assert HIFLOAT8.nearest(np.array(1.0625)) == 1.125


def test_zero_in_e8m0_is_all_zero_bits():
    assert FLOAT8_E8M0.round(np.array([0.0, -0.0, -1, 1.5, 100])).tolist() == [0, 0, 0xFF, 128, 134]


def test_float32_has_numpys_limits():
    assert FLOAT32.bounds[1] == np.finfo(np.float32).max
    assert FLOAT32.ulp(np.array([0.0, 1.0])).tolist() == [2.0**-149, 2.0**-23]


def test_float4_packs_low_nibble_first_and_zeroes_the_spare_one():
    codes = FLOAT4_E2M1.round(np.array([1, -6, 0.5, 3, -1]))
    raw = Tensor(FLOAT4_E2M1, codes).device_bytes()
    assert raw.tolist() == [0xF2, 0x51, 0x0A]
    np.testing.assert_array_equal(from_device_bytes(FLOAT4_E2M1, (5,), raw), codes)
