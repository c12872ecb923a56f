"""Each reference against torch in float64, and against the CPU backend, on seeded random cases."""

from fractions import Fraction

import numpy as np
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from torch.nn import functional

from opgold.golden.expected import generate
from opgold.golden.numerics.matmul import reproducible_matmul
from opgold.golden.tensor.dtypes import DTYPES, MINIFLOATS
from opgold.runners.execute import Setup, execute
from tests import helpers
from tests.helpers import explicit, shaped

FLOATS = st.sampled_from(["float16", "bfloat16", "float32"])
RANGES = st.sampled_from([[-1, 1], [0, 1], [-1e-4, 1e-4], [-30, 30], [0.1, 0.1]])


def shapes(least_rank, most_rank, shortest=0):
    return st.lists(st.integers(shortest, 4), min_size=least_rank, max_size=most_rank)


def passed_data(case):
    result = execute(case, Setup())
    assert (result.outcome, result.checked) == ("pass", "values"), result.message
    data = generate(case)
    [expected] = data.expected.values()
    return data.inputs, expected


def wide(tensor):
    return torch.from_numpy(tensor.wide())


def raw(tensor):
    """One row of bytes per element."""
    data = tensor.data
    return torch.from_numpy(data.reshape(-1).view(np.uint8).reshape(*data.shape, data.itemsize).copy())


def assert_sum(expected, wanted):
    np.testing.assert_allclose(expected.unrounded.value, wanted.numpy(), rtol=1e-12, atol=1e-18, strict=True)


@given(st.sampled_from(["float16", "float32", "int32", "int8"]), shapes(1, 5), st.data())
def test_arg_max_grad_is_a_masked_scatter(dtype, shape, data):
    dimension = data.draw(st.integers(-len(shape), len(shape) - 1))
    axis = dimension % len(shape)
    lines, length = shape[:axis] + shape[axis + 1 :], shape[axis]
    indices = shaped("int32", *lines, **data.draw(st.sampled_from([{}, {"range": [-length - 1, length + 1]}])))
    case = explicit(
        "arg_max_grad", var=shaped(dtype, *shape), indices=indices, updates=shaped(dtype, *lines), dimension=dimension
    )
    inputs, expected = passed_data(case)
    var, updates = raw(inputs["var"]), raw(inputs["updates"]).unsqueeze(axis)
    index = torch.from_numpy(inputs["indices"].data).long().unsqueeze(axis).unsqueeze(-1).expand_as(updates)
    index = torch.where((index >= 0) & (index < length), index, length)  # misses go to an extra slot
    wanted = torch.cat([var, updates], axis).scatter(axis, index, updates).narrow(axis, 0, length)
    assert torch.equal(raw(expected.golden), wanted)


@given(st.sampled_from(DTYPES), shapes(1, 4), st.booleans(), st.data())
def test_pad_v2_is_torchs_constant_pad(dtype, shape, has_constant, data):
    pads = [[data.draw(st.integers(0 if dtype in MINIFLOATS else -n, 3)) for _ in range(2)] for n in shape]
    assume(all(n + sum(pair) >= 0 for n, pair in zip(shape, pads, strict=True)))
    if dtype.bits == 4:
        shape[-1], pads[-1] = 2 * shape[-1], [2 * pad for pad in pads[-1]]
    constant = {"constant_values": shaped(dtype.name, 1)} if has_constant else {}
    case = explicit("pad_v2", x=shaped(dtype.name, *shape), paddings=helpers.given("int64", pads), **constant)
    inputs, expected = passed_data(case)
    fill = raw(inputs["constant_values"])[0].tolist() if has_constant else [0] * dtype.storage.itemsize
    flat = [pad for pair in reversed(pads) for pad in pair]
    wanted = [functional.pad(raw(inputs["x"])[..., at], flat, value=byte) for at, byte in enumerate(fill)]
    assert torch.equal(raw(expected.golden), torch.stack(wanted, -1))


@given(FLOATS, shapes(1, 4), st.lists(st.integers(0, 6), min_size=1, max_size=6).filter(any), RANGES, st.data())
def test_repeat_interleave_grad_is_autograd(dtype, shape, counts, bounds, data):
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    if len(counts) > 1:
        shape[axis] = len(counts)
    x = torch.zeros(shape, dtype=torch.float64, requires_grad=True)
    y = x.repeat_interleave(torch.tensor(counts), axis)
    repeats = helpers.given(data.draw(st.sampled_from(["int32", "int64"])), counts)
    case = explicit("repeat_interleave_grad", y_grad=shaped(dtype, *y.shape, range=bounds), repeats=repeats, axis=axis)
    inputs, expected = passed_data(case)
    assert_sum(expected, *torch.autograd.grad(y, x, wide(inputs["y_grad"])))


@given(FLOATS, shapes(1, 2, 1), shapes(2, 3, 1), RANGES, st.sampled_from(["ascend950", "ascend910b"]), st.data())
def test_circular_pad_grad_is_autograd(dtype, leading, padded, bounds, soc, data):
    padding = []
    for n in reversed(padded):
        left = data.draw(st.integers(1 - n, n))
        # torch wraps within what cropping leaves, and only A2 and A3 do the same.
        mixed = soc == "ascend910b"
        least = 1 - n - left if left < 0 else min(left - n, 0) + (left == 0) if mixed or left == 0 else 0
        padding += [left, data.draw(st.integers(least, n if left >= 0 else n + left if mixed else 0))]
    x = torch.zeros(leading + padded, dtype=torch.float64, requires_grad=True)
    y = functional.pad(x, padding, "circular")
    case = explicit("circular_pad_grad", soc, grad_output=shaped(dtype, *y.shape, range=bounds), padding=padding)
    inputs, expected = passed_data(case)
    assert_sum(expected, *torch.autograd.grad(y, x, wide(inputs["grad_output"])))


@st.composite
def convolutions(generate_tensor, dtypes):
    def numbers(least, most, count=2):
        return generate_tensor(st.lists(st.integers(least, most), min_size=count, max_size=count))

    (groups, per_group, outputs), kernel, dilation = numbers(1, 3, 3), numbers(1, 3), numbers(1, 3)
    image = [d * (k - 1) + extra for d, k, extra in zip(dilation, kernel, numbers(1, 5), strict=True)]
    bounds, (x_dtype, weight_dtype) = generate_tensor(RANGES), generate_tensor(dtypes)
    return {
        "x": shaped(x_dtype, generate_tensor(st.integers(0, 2)), groups * per_group, *image, range=bounds),
        "weight": shaped(weight_dtype, groups * outputs, per_group, *kernel, range=bounds),
        "bias": shaped(generate_tensor(FLOATS), groups * outputs) if generate_tensor(st.booleans()) else None,
        "stride": numbers(1, 3),
        "padding": numbers(0, 4, generate_tensor(st.sampled_from([2, 4]))),
        "dilation": dilation,
        "groups": groups,
    }


@given(convolutions(st.tuples(FLOATS, FLOATS) | st.just(("hifloat8", "hifloat8"))))
def test_conv2d_is_torchs(arguments):
    inputs, expected = passed_data(explicit("conv2d", **arguments))
    padding = arguments["padding"]
    top, bottom, left, right = padding if len(padding) == 4 else np.repeat(padding, 2).tolist()
    x = functional.pad(wide(inputs["x"]), (left, right, top, bottom))
    bias = wide(inputs["bias"]) if "bias" in inputs else None
    attributes = {name: arguments[name] for name in ("stride", "dilation", "groups")}
    wanted = functional.conv2d(x, wide(inputs["weight"]), bias, **attributes)
    np.testing.assert_allclose(expected.unrounded.value, wanted.numpy(), rtol=1e-9, atol=1e-15, strict=True)


@given(convolutions(st.tuples(FLOATS, FLOATS)), st.integers(0, 4), FLOATS, st.sampled_from(["ascend950", "ascend910b"]))
def test_conv2d_passes_at_every_cube_precision(arguments, cube_math_type, y_dtype, soc):
    _, expected = passed_data(explicit("conv2d", soc, **arguments, cube_math_type=cube_math_type, y={"dtype": y_dtype}))
    assert expected.golden.dtype.name == y_dtype


def test_nan_and_inf_go_through_every_sum():
    special = {"range": [-1, 1], "include": ["nan", "inf", "-inf"]}
    for op, arguments in {
        "conv2d": {"x": shaped("float16", 1, 2, 9, 9, **special), "weight": shaped("float16", 3, 2, 2, 2)},
        "circular_pad_grad": {"grad_output": shaped("bfloat16", 2, 9, 9, **special), "padding": [2, 2, 1, 1]},
        "repeat_interleave_grad": {"y_grad": shaped("float32", 30, 4, **special), "repeats": helpers.given("int32", 2)},
    }.items():
        golden = passed_data(explicit(op, **arguments))[1].golden.wide()
        assert np.isnan(golden).any()
        assert np.isinf(golden).any()
        assert np.isfinite(golden).any()


def test_the_matrix_product_does_not_depend_on_the_order_of_its_terms():
    rng = np.random.default_rng(0)
    left, right = (
        rng.normal(size=size).astype(np.float32) * 2.0 ** rng.integers(-9, 9, size) for size in [(3, 3000)] * 2
    )
    order = rng.permutation(3000)
    product = reproducible_matmul(left, right.T)
    assert product.tobytes() == reproducible_matmul(left[:, order], right[:, order].T).tobytes()
    assert (left @ right.T).tobytes() != (left[:, order] @ right[:, order].T).tobytes()
    exact = sum(Fraction(a) * Fraction(b) for a, b in zip(left[0], right[0], strict=True))
    assert abs(product[0, 0] / float(exact) - 1) < 1e-15
