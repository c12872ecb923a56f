import hashlib

import numpy as np
import pytest

from opgold.golden.data.random_inputs import CHUNK, GENERATOR_VERSION, generate_tensor
from opgold.golden.tensor import dtypes, fills
from opgold.golden.tensor.dtypes import BFLOAT16, BOOL, COMPLEX64, FLOAT16, FLOAT32, FLOAT64, INT8, INT64, UINT64
from opgold.golden.tensor.tensors import TensorSpec

ANY = fills.AnyBits()


def generated(dtype, size, fill=ANY, seed=0, case="op/case", name="x"):
    return generate_tensor(TensorSpec(dtype, (size,), fill), seed, case, name)


def test_the_bytes_of_this_generator_version_are_pinned():
    digest = hashlib.sha256()
    for dtype in dtypes.DTYPES:
        for fill in (ANY, fills.uniform(dtype, 0, 1), fills.uniform(dtype, 0, 1, include=[1])):
            digest.update(generated(dtype, CHUNK + 7, fill).device_bytes())
    assert (GENERATOR_VERSION, digest.hexdigest()[:16]) == (1, "8d969875a57c222c")


@pytest.mark.parametrize("change", [{"seed": 1}, {"case": "op/other"}, {"name": "y"}])
def test_seed_case_and_name_each_change_the_data(change):
    assert np.mean(generated(INT64, 100).data == generated(INT64, 100, **change).data) < 0.1


def test_each_chunk_has_a_seed_of_its_own():
    short, long = generated(INT64, CHUNK + 1).data, generated(INT64, 3 * CHUNK).data
    np.testing.assert_array_equal(short[:CHUNK], long[:CHUNK])
    assert np.mean(long[:CHUNK] == long[CHUNK : 2 * CHUNK]) < 0.01


@pytest.mark.parametrize("fill", [ANY, fills.uniform(BOOL, 0, 1)])
def test_bools_are_fair(fill):
    raw = generated(BOOL, 100_000, fill).data.view(np.uint8)
    assert set(raw.tolist()) == {0, 1}
    assert abs(raw.mean() - 0.5) < 0.01


@pytest.mark.parametrize("dtype", dtypes.INTEGERS, ids=str)
def test_integers_span_their_range(dtype):
    data = generated(dtype, 4000).data
    low, high = dtype.bounds
    assert (int(data.min()), int(data.max())) == (low, high)
    assert np.histogram(data.astype(float), 4, (float(low), float(high)))[0].min() > 850


@pytest.mark.parametrize(("dtype", "low"), [(INT8, -128), (INT64, -(2**63)), (INT64, 2**63 - 4), (UINT64, 2**64 - 4)])
def test_an_integer_range_is_closed_and_exact(dtype, low):
    assert set(generated(dtype, 200, fills.uniform(dtype, low, low + 3)).data.tolist()) == set(range(low, low + 4))


def test_a_wide_integer_range_has_no_modulo_bias():
    data = generated(UINT64, 30_000, fills.uniform(UINT64, 0, 3 * 2**62)).data
    assert abs(np.mean(data < np.uint64(2**62)) - 1 / 3) < 0.02


@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16, FLOAT32, FLOAT64, dtypes.HIFLOAT8], ids=str)
@pytest.mark.parametrize(("low", "high"), [(0.1, 0.3), (-0.3, -0.1), (-3e-6, 3e-6)])
def test_rounding_never_leaves_a_float_range(dtype, low, high):
    values = generated(dtype, 20_000, fills.uniform(dtype, low, high)).wide()
    assert low <= values.min() < values.max() <= high
    assert abs(values.mean() - (low + high) / 2) < (high - low) / 20


def test_the_widest_range_stays_finite():
    assert np.isfinite(generated(FLOAT64, 1000, fills.uniform(FLOAT64, *FLOAT64.bounds)).data).all()


def test_both_parts_of_a_complex_range_are_drawn():
    data = generated(COMPLEX64, 1000, fills.uniform(COMPLEX64, 2, 3)).data
    assert min(data.real.min(), data.imag.min()) >= 2
    assert abs(np.corrcoef(data.real, data.imag)[0, 1]) < 0.1


@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16, FLOAT32, FLOAT64, COMPLEX64], ids=str)
def test_even_a_small_copy_gets_negative_zero_infinities_and_nan_payloads(dtype):
    tensor = generated(dtype, 20)
    part = getattr(dtype, "part", dtype)
    values, bits = part.widen(tensor.data.view(part.storage)), tensor.data.view(f"u{part.bits // 8}")
    assert np.signbit(values[values == 0]).any()
    assert {np.inf, -np.inf} <= set(values.tolist())
    assert len(set(bits[np.isnan(values)].tolist())) >= 3


@pytest.mark.parametrize("dtype", [INT8, *dtypes.MINIFLOATS], ids=str)
def test_a_copy_of_512_elements_has_every_code(dtype):
    assert set(generated(dtype, 512).data.view(np.uint8).tolist()) == set(range(2**dtype.bits))
