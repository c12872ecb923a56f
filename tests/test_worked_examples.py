"""Examples with results worked out apart from this code; golden and CPU backend must both give them."""

import numpy as np
import pytest

from opgold.golden.expected import generate
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, only_expected, shaped


def counting(*shape):
    return given("float32", np.arange(1, np.prod(shape) + 1).reshape(shape).tolist())


def ints(values):
    return given("int32", values)


WEIGHT = given("float32", [[[[1, 2], [3, 4]]]])
EXAMPLES = [
    (
        "arg_max_grad",
        {"var": counting(3, 3), "indices": ints([2, -1, 0]), "updates": given("float32", [10, 20, 30]), "dimension": 1},
        [[1, 2, 10], [4, 5, 6], [30, 8, 9]],
    ),
    (
        "arg_max_grad",
        {"var": counting(3), "indices": ints([1]), "updates": given("float32", [9]), "dimension": 0},
        [1, 9, 3],
    ),
    (
        "repeat_interleave_grad",
        {"y_grad": counting(2, 6), "repeats": ints([2, 0, 3, 1]), "axis": 1},
        [[3, 0, 12, 6], [15, 0, 30, 12]],
    ),
    ("repeat_interleave_grad", {"y_grad": counting(2, 6), "repeats": ints([3]), "axis": 1}, [[6, 15], [24, 33]]),
    ("repeat_interleave_grad", {"y_grad": given("float32", 5), "repeats": ints(1)}, 5),
    ("repeat_interleave_grad", {"y_grad": given("float32", 5), "repeats": ints([0, 1])}, [0, 5]),
    (
        "pad_v2",
        {"x": counting(2, 3), "paddings": ints([[1, 0], [-1, 2]]), "constant_values": given("float32", [9])},
        [[9, 9, 9, 9], [2, 3, 9, 9], [5, 6, 9, 9]],
    ),
    ("pad_v2", {"x": counting(3), "paddings": ints([-3, 2]), "constant_values": given("float32", 7)}, [7, 7]),
    (
        "pad_v2",
        {"x": given("complex64", ["1+2j"]), "paddings": ints([1, 0]), "constant_values": given("complex64", ["-3j"])},
        [-3j, 1 + 2j],
    ),
    ("circular_pad_grad", {"grad_output": counting(1, 3, 5), "padding": [1, 1, 1, 0]}, [[[17, 8, 15], [34, 16, 30]]]),
    ("circular_pad_grad", {"grad_output": counting(1, 1, 9), "padding": [3, 3, 0, 0]}, [[[12, 15, 18]]]),
    (
        "circular_pad_grad",
        {"grad_output": counting(1, 3, 1, 3), "padding": [1, 0, 0, 0, 0, 1]},
        [[[[10, 20]], [[5, 10]]]],
    ),
    ("circular_pad_grad", {"grad_output": counting(1, 1, 4), "padding": [-1, 1, 0, 0]}, [[[4, 1, 2, 3]]]),
    (
        "circular_pad_grad",
        {"grad_output": counting(1, 1, 4), "padding": [-1, 1, 0, 0], "soc": "ascend910b"},
        [[[0, 5, 2, 3]]],
    ),
    ("circular_pad_grad", {"grad_output": shaped("float32", 1, 1, 0), "padding": [-1, -1, 0, 0]}, [[[0, 0]]]),
    (
        "conv2d",
        {"x": counting(1, 1, 3, 3), "weight": WEIGHT, "bias": given("float32", [0.5])},
        [[[[37.5, 47.5], [67.5, 77.5]]]],
    ),
    (
        "conv2d",
        {"x": counting(1, 1, 3, 3), "weight": WEIGHT, "stride": [2, 2], "padding": [1, 0, 0, 1]},
        [[[[11, 9], [67, 33]]]],
    ),
]


@pytest.mark.parametrize(("op", "arguments", "wanted"), EXAMPLES)
def test_example(op, arguments, wanted):
    case = explicit(op, **arguments)
    data = generate(case)
    [expected], [actual] = data.expected.values(), cpu.call(case, data.inputs).values()
    assert expected.golden.wide().tolist() == wanted
    assert actual.wide().tolist() == wanted


def test_an_omitted_constant_is_zero_bits_even_in_e8m0():
    case = explicit("pad_v2", x=given("float8_e8m0", [1]), paddings=ints([1, 1]))
    assert only_expected(case).golden.data.tolist() == [0, 127, 0]


@pytest.mark.parametrize(("dtype", "half_ulp"), [("float16", 2.0**-11), ("bfloat16", 2.0**-8)])
def test_a_golden_is_rounded_once(dtype, half_ulp):
    """In float32 the last term vanishes, and the tie that is left rounds down."""
    x, weight = given(dtype, [[[[1, half_ulp, 2.0**-20]]]]), given(dtype, [[[[1, 1, 2.0**-20]]]])
    assert only_expected(explicit("conv2d", x=x, weight=weight)).golden.wide().item() == 1 + 2 * half_ulp
