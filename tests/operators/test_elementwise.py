"""The elementwise operators, and the factories that declare them."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from opgold import declare
from opgold.backends import Backend
from opgold.golden.numerics.results import UNDEFINED
from opgold.golden.ops.elementwise._elementwise import binary, unary
from opgold.golden.spec import contract
from opgold.golden.spec.fields import Real
from opgold.golden.spec.operator import Attribute
from opgold.golden.spec.signature import CType
from opgold.golden.spec.socs import on_socs
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32, FLOATS, INT32, UINT16
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, only_expected, own_cases, shaped

NAN, INF = math.nan, math.inf


def named(op, name):
    return next(case for case in own_cases(op) if case.name == name)


def golden(op, **arguments):
    tensor = only_expected(explicit(op, **arguments)).golden
    return tensor.dtype.name, tensor.wide().tolist()


def unjudged(op, **arguments):
    expected = only_expected(explicit(op, **arguments))
    flags = expected.unrounded.overflow if expected.unrounded else expected.undefined
    return [] if flags is None else np.flatnonzero(flags == UNDEFINED if expected.unrounded else flags).tolist()


def outcome(case, kernel):
    """The kernel takes the inputs as torch tensors, and the attributes."""

    def call(case, inputs):
        tensors = (torch.from_numpy(each.wide().copy()).to(getattr(torch, each.dtype.name)) for each in inputs.values())
        dtype, result = case.outputs["out"].dtype, kernel(*tensors, **case.attributes)
        data = dtype.round(result.double().numpy()) if dtype in FLOATS else result.numpy().astype(dtype.storage)
        return {"out": Tensor(dtype, np.asarray(data))}

    return execute(case, Setup(cpu.CpuBackend(call))).outcome


@pytest.mark.parametrize(
    ("op", "name", "values"),
    [
        ("add", "worked_example", [[6, 12, 18], [9, 15, 21]]),
        ("mul", "worked_example", [[10, 0, -3], [40, 0, -6]]),
        ("div", "worked_example", [3.5, -3.5, -3.5, 3.5, -2, 0]),
        ("div", "worked_example_trunc", [3, -3, -3, 3, -2, 0]),
        ("div", "worked_example_floor", [3, -4, -4, 3, -2, 0]),
        ("pow", "worked_example", [[1, 8, 0.25, 1.41421356], [1, -8, 0.25, NAN], [1, 0, INF, 0]]),
        ("exp", "worked_example", [1, 2.71828183, 0.36787944, 2.06115362e-9]),
        ("tanh", "worked_example", [0, 1e-5, -0.46211716, 0.76159416, 1]),
        ("softplus", "worked_example", [0.69314718, 1.31326169, 2.06115362e-9, 21]),
        ("gelu", "worked_example", [0, 5.0000399e-6, 0.84119199, -0.15880801, -0.00363739208]),
        ("gelu", "worked_example_erf", [0, 5.0000399e-6, 0.84134475, -0.15865525, -0.00404969409]),
    ],
)
def test_worked_examples(op, name, values):
    np.testing.assert_allclose(only_expected(named(op, name)).golden.wide(), values, rtol=2e-7)


def test_integer_powers():
    expected = only_expected(named("pow", "worked_example_integers"))
    assert expected.golden.data[:4].tolist() == [
        [1, 9, 1162261467, 0, 0],
        [1, 1, 1, 1, 1],
        [1, 1, -1, -1, 1],
        [1, 4, -524288, 0, 0],
    ]
    assert np.argwhere(expected.undefined).tolist() == [[4, 3], [4, 4]]


def test_promotion_and_casts():
    half, third = given("float16", [1]), given("float16", [3])
    assert golden("mul", self=half, other={**given("float64", [0.1]), "shape": []}) == ("float64", [0.1])
    assert golden("add", self=given("int32", [2049]), other=half) == ("float16", [2048])
    assert golden("add", self=given("int8", [-128]), other=given("uint8", [255]), alpha=-1) == ("int16", [-383])
    assert golden("div", self=half, other=third, out={"dtype": "float32"}) == ("float32", [0.333251953125])
    assert golden("mul", self=given("complex64", ["1+2j"]), other=given("float64", [3])) == ("complex128", [3 + 6j])
    assert golden("add", self=half, other=given("float32", [0.5]), in_place=True) == ("float16", [1.5])
    assert golden("add", self=given("bool", [0, 0, 1]), other=given("bool", [0, 1, 1]), alpha=2) == ("bool", [0, 1, 1])


def test_floor_rounds_the_computed_quotient():
    operands = {"self": given("float32", [1, INF, -1]), "other": given("float32", [0.1, 2, INF]), "mode": 2}
    assert golden("div", **operands) == ("float32", [10, INF, 0])  # torch has 9, NaN and -1
    beside = explicit("div", self=given("float32", [1]), other=given("float32", [0.1]), mode=2)
    assert [outcome(beside, lambda *_, at=at, **__: torch.tensor([at])) for at in (8, 9, 10)] == [
        "fail",
        "pass",
        "pass",
    ]


def test_only_what_is_open_goes_unjudged():
    ints = {"self": given("int8", [100, -128, 5]), "other": given("int8", [2, -1, 0])}
    assert (unjudged("mul", **ints), unjudged("mul", soc="ascend910b", **ints)) == ([], [0, 1])
    assert (unjudged("div", **ints), unjudged("div", mode=2, **ints)) == ([], [1, 2])
    assert unjudged("add", self=ints["self"], other=given("int32", [100, 0, 0]), in_place=True) == [0]
    assert unjudged("add", self=given("float32", [-3e38, 1]), other=given("float32", [3e38, INF]), alpha=2) == []
    assert unjudged("softplus", self=given("float32", [80, 90, 710, 801]), threshold=800.0) == [2]
    for op in ("mul", "div", "exp", "tanh", "softplus", "pow", "add"):
        assert not only_expected(named(op, "special_values")).unrounded.overflow


@pytest.mark.parametrize(
    ("soc", "op", "attributes", "statuses"),
    [
        ("ascend950", "mul", {}, ()),
        ("ascend910b", "mul", {}, (161002,)),
        ("ascend950", "div", {"mode": 1}, ()),
        ("ascend950", "div", {"mode": 2}, (161002,)),
    ],
)
def test_who_checks_the_cast(soc, op, attributes, statuses):
    x = shaped("float32", 3)
    case = explicit(op, soc, self=x, other=x, out={"dtype": "int32"}, expect="reject", rule="can_cast", **attributes)
    assert case.validation.statuses == statuses


def tanh_of_950(x, **_):
    square, size = x * x, x.abs()
    polynomial = ((0.0157396831 * square - 0.0523039624) * square + 0.133152977) * square - 0.333327681
    return torch.where(size < 0.6, x + x * square * polynomial, x.sign() * (1 - 2 / ((2 * size).exp() + 1)))


def gelu_of_950(x, **_):
    return x / (1 + (-1.595769121 * 0.044715 * (x * x * x + x / 0.044715)).exp())


@pytest.mark.parametrize(
    ("op", "attributes", "kernel"),
    [
        ("tanh", {}, tanh_of_950),
        ("gelu", {}, gelu_of_950),
        ("gelu", {"approximate": 0}, lambda x, **_: (1 + (0.707106781 * x).erf()) * (0.5 * x)),
        ("softplus", {"beta": 1.7}, lambda x, **_: torch.where(x * 1.7 > 20, x, (x * 1.7).exp().log1p() * (1 / 1.7))),
    ],
)
@pytest.mark.parametrize("reach", [1e-3, 1, 12, 60])
def test_the_formulas_of_ascend950_pass(op, attributes, kernel, reach):
    assert outcome(explicit(op, self=shaped("float32", 100_000, range=[-reach, reach]), **attributes), kernel) == "pass"


def tanh_gelu(x):
    return torch.nn.functional.gelu(x, approximate="tanh")


@pytest.mark.parametrize(
    ("op", "name", "kernel"),
    [
        ("tanh", "range-small", lambda x, **_: 1 - 2 / ((2 * x).exp() + 1)),
        ("tanh", "small_bfloat16", lambda x, **_: 2 * (2 * x.float()).sigmoid() - 1),
        ("softplus", "range-tail", lambda x, **_: (1 + x.exp()).log()),
        ("softplus", "tail_bfloat16", lambda x, **_: (1 + x.float().exp()).log()),
        ("exp", "range-tail", lambda x, **_: x.expm1() + 1),
        ("exp", "range-tail", lambda x, **_: x.clamp(min=-60).exp()),
        ("gelu", "range-tiny", lambda x, **_: tanh_gelu(x) + 1e-10),
        ("gelu", "erf.range-tiny", lambda x, **_: torch.nn.functional.gelu(x) + 1e-10),
    ],
)
def test_right_only_in_absolute_terms_fails(op, name, kernel):
    assert outcome(named(op, name), kernel) == "fail"


@pytest.mark.parametrize(
    ("op", "name", "function"),
    [
        ("tanh", "base", torch.tanh),
        ("tanh", "range-tiny", torch.tanh),
        ("exp", "base", torch.exp),
        ("exp", "range-small", torch.exp),
        ("softplus", "base", torch.nn.functional.softplus),
        ("gelu", "range-small", tanh_gelu),
        ("gelu", "erf.range-small", torch.nn.functional.gelu),
        ("add", "base", torch.add),
        ("mul", "base", torch.mul),
        ("div", "base", torch.div),
        ("pow", "base", torch.pow),
    ],
)
def test_float32_computed_in_float16_fails(op, name, function):
    assert outcome(named(op, name), lambda *inputs, **_: function(*inputs)) == "pass"
    assert outcome(named(op, name), lambda *inputs, **_: function(*(each.half() for each in inputs))) == "fail"


@pytest.mark.parametrize(
    ("op", "name", "kernel"),
    [
        ("add", "alpha-inexact", lambda a, b, alpha, **_: alpha * a + b),
        ("add", "alpha-inexact", lambda a, b, alpha, **_: a + float(np.float16(alpha)) * b),
        ("add", "all_of_int64", lambda a, b, **_: (a.double() + b.double()).long()),
        ("add", "two_bytes_make_int16", lambda a, b, **_: a.to(torch.uint8) + b),
        ("add", "broadcast-column", lambda a, b, **_: a + b[:1]),
        ("mul", "all_of_int8", lambda a, b, **_: (a.int() * b.int()).clamp(-128, 127)),
        ("mul", "dtype-int32", lambda a, b, **_: (a.float() * b.float()).int()),
        ("mul", "dtype-float64", lambda a, b, **_: a.float() * b.float()),
        ("mul", "dtype-complex64", lambda a, b, **_: a * b.conj()),
        ("mul", "rank_0_promotes", lambda a, b, **_: a * b),
        ("div", "exact_multiples", lambda a, b, **_: (a * b.reciprocal()).floor()),
        ("div", "floor.base", lambda a, b, **_: (a / b).trunc()),
        ("div", "trunc.dtype-int32", lambda a, b, **_: a // b),
        ("div", "all_of_int64", lambda a, b, **_: (a.double() / b.double()).floor().long()),
        ("pow", "negative_bases", lambda a, b, **_: a.abs() ** b),
        ("pow", "beyond_float64", lambda a, b, **_: (a.double() ** b).long()),
        ("softplus", "at_the_threshold", lambda x, **_: torch.where(2 * x >= 1, x, (2 * x).exp().log1p() / 2)),
        ("gelu", "base", lambda x, **_: torch.nn.functional.gelu(x)),
        ("gelu", "erf.base", lambda x, **_: tanh_gelu(x)),
    ],
)
def test_wrong_kernels_fail(op, name, kernel):
    assert outcome(named(op, name), kernel) == "fail"


def test_a_factory_derives_the_apis_and_the_rules():
    operator = binary(
        "blend",
        second="end",
        api="aclnnBlend",
        in_place=True,
        dtypes=on_socs((FLOAT16, FLOAT32, INT32, UINT16)),
        attributes=[Attribute("end_weight", Real)],
        value=lambda self, end, end_weight: self + end_weight * end,
        in_torch=lambda self, end, end_weight: self.add(end, alpha=end_weight),
    )
    assert list(operator.problems()) == []
    assert {api.name: [each.name for each in api.parameters] for api in operator.apis} == {
        "aclnnBlend": ["self", "end", "endWeight", "out"],
        "aclnnInplaceBlend": ["selfRef", "end", "endWeight"],
    }
    assert operator.apis[0].parameters[2].type is CType.DOUBLE
    built = operator.build(dtype=UINT16, shape=(2, 3), end_dtype=INT32, end_weight=0.5)
    arguments = contract.complete(operator, built, "ascend950", None)
    assert contract.validate(operator, arguments, "ascend950").broken == ("promotion",)


def test_a_factory_takes_a_prototype_and_a_name_map():
    operator = unary(
        "scale",
        api="aclnnScale(double scaleBy, const aclTensor *self, aclTensor *out)",
        in_place=True,
        dtypes=on_socs(FLOATS),
        attributes=[Attribute("scale_by", Real, default=2.0)],
        value=lambda self, scale_by: self * scale_by,
        in_torch=lambda self, scale_by: self.mul(scale_by),
        kernels=[declare.NameMap("muls", {"x": "self"}, {"value": "scale_by"})],
    )
    assert list(operator.problems()) == []
    assert [[each.source for each in api.parameters] for api in operator.apis] == [
        ["scale_by", "self", "out"],
        ["self", "scale_by"],
    ]
    assert operator.kernels[0].read(value=3.0) == {"scale_by": 3.0}
    assert operator.summary == ""


def test_only_canns_own_kernel_is_held_to_the_bound_of_its_formula():
    class Textbook(Backend):
        def compute(self, case, inputs):
            x = torch.from_numpy(inputs["self"])
            return {"out": (0.5 * x * (1 + (0.7978845608 * (x + 0.044715 * x**3)).tanh())).numpy()}

    class BuiltIn(Textbook):
        def observe(self, case, inputs, repeat):
            return replace(super().observe(case, inputs, repeat), is_built_in=True)

    cases = [explicit("gelu", soc, self=shaped("float32", 500, range=[-6, 0])) for soc in ("ascend950", "ascend910b")]
    outcomes = [execute(case, Setup(backend())).outcome for backend in (Textbook, BuiltIn) for case in cases]
    assert outcomes == ["pass", "pass", "fail", "pass"]


def test_integers_are_divided_exactly_on_every_soc():
    past = {"self": given("int32", [16777217]), "other": given("int32", [1]), "mode": 1}
    for soc in ("ascend910", "ascend910b", "ascend950"):
        case = explicit("div", soc, **past)
        assert [outcome(case, kernel) for kernel in (lambda x, y, **_: x, lambda x, y, **_: x - 1)] == ["pass", "fail"]


def test_a_wrong_keyword_names_the_factory():
    with pytest.raises(TypeError, match=r"^unary\(\) got an unexpected keyword argument 'second'"):
        unary("same", second="other")
    with pytest.raises(TypeError, match=r"^binary\(\) missing 3 required keyword-only arguments"):
        binary("same")


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"value": lambda x: x}, "value takes 'x', which is none of self, "),
        ({"refusals": {"rank": None}}, "refusals has 'rank', which is none of max_rank, "),
        ({"statuses": {"rank": None}}, "statuses has 'rank'"),
        ({"counterpart": lambda x: x}, "counterpart takes 'x'"),
        ({"api": declare.aclnn("aclnnSame(aclTensor *self, aclTensor *out)", in_place=True)}, "give `in_place` beside"),
        ({"ranges": {"x": (0, 1)}}, "ranges has 'x'"),
    ],
)
def test_a_slip_in_a_declaration_is_named(slip, message):
    parts = {
        "api": "aclnnSame",
        "dtypes": on_socs(FLOATS),
        "value": lambda self: self,
        "counterpart": lambda self: self,
    }
    with pytest.raises(ValueError, match=message):
        unary("same", **parts | slip)


@pytest.mark.parametrize(
    ("op", "name", "values"),
    [
        ("adds", "worked_example", [3, 4, 5]),
        ("subs", "worked_example", [-1, 0, 1]),
        ("rsubs", "worked_example", [-3.5, -7.5, -11.5]),
        ("sub", "worked_example", [[-4, -8, -12], [-1, -5, -9]]),
        ("rsub", "worked_example", [[9.5, 19, 28.5], [8, 17.5, 27]]),
        ("muls", "worked_example", [0.5, -1, 1.5]),
        ("divs", "worked_example", [-3.5, 3.5, -3, 0]),
        ("divs", "worked_example_trunc", [-3, 3, -3, 0]),
        ("divs", "worked_example_floor", [-4, 3, -3, 0]),
        ("floor_divide", "worked_example", [3, -4, -4, 3, -2, 0]),
        ("remainder", "worked_example", [1, 1, -1, -1, 0, 1.5]),
        ("pow_tensor_scalar", "worked_example", [8, -8, 0, 0.125]),
        ("pow_scalar_tensor", "worked_example", [1, 64, 0.0625, 2]),
        ("exp2", "worked_example", [1, 8, 0.5, 1.41421356]),
        ("eq", "worked_example", [[0, 0], [1, 0], [0, 1]]),
        ("ne", "worked_example", [[1, 1], [0, 1], [1, 0]]),
        ("lt", "worked_example", [[1, 1], [0, 1], [0, 0]]),
        ("le", "worked_example", [[1, 1], [1, 1], [0, 1]]),
        ("gt", "worked_example", [[0, 0], [0, 0], [1, 0]]),
        ("ge", "worked_example", [[0, 0], [1, 0], [1, 1]]),
        ("eq_scalar", "worked_example", [0, 1, 0, 1, 0, 0]),
        ("ne_scalar", "worked_example", [1, 0, 1, 0, 1, 1]),
        ("lt_scalar", "worked_example", [1, 0, 0, 0, 1, 0]),
        ("le_scalar", "worked_example", [1, 1, 0, 1, 1, 0]),
        ("gt_scalar", "worked_example", [0, 0, 1, 0, 0, 1]),
        ("ge_scalar", "worked_example", [0, 1, 1, 1, 0, 1]),
        ("bitwise_and", "worked_example", [8, 255, 0]),
        ("bitwise_or", "worked_example", [14, -1, 7]),
        ("bitwise_xor", "worked_example", [6, -256, 7]),
        ("bitwise_not", "worked_example", [-13, 0, -1]),
        ("logical_and", "worked_example", [[0, 0], [0, 1]]),
        ("logical_or", "worked_example", [[0, 1], [1, 1]]),
        ("logical_xor", "worked_example", [[0, 1], [1, 0]]),
        ("logical_not", "worked_example", [1, 0, 0]),
        ("abs", "modulus", [5, 5e-30, 5e30]),
        ("rsqrt", "worked_example", [INF, 0.5, 0.70710678, NAN]),
        ("log", "worked_example", [0, 0.69314718, -INF, NAN]),
        ("erf", "worked_example", [0, 1.12837917e-5, 0.84270079, -0.99532227]),
        ("silu", "worked_example", [0, 0.73105858, -4.12230724e-8, 20]),
        ("leaky_relu", "worked_example", [1.5, -0.5, 0]),
        ("floor", "worked_example", [0, 1, 2, -1, -2, 3]),
        ("ceil", "worked_example", [1, 2, 3, 0, -1, 3]),
        ("round", "worked_example", [0, 2, 2, 0, -2, 3]),
        ("maximum", "worked_example", [[2, 7], [5, 7]]),
        ("clamp", "worked_example", [-1, 0, 1, 2.5]),
        ("clamp", "crossed", [2, 2, 2, 2]),
        ("addcmul", "worked_example", [[4, -4], [7, -10]]),
        ("addcdiv", "worked_example", [[1.75, 1.625], [2.5, 1.25]]),
        ("lerp", "worked_example", [[2, 5], [3.25, 10]]),
        ("tanh_backward", "worked_example", [2, 1.5, -0.9375, 0]),
        ("sigmoid_backward", "worked_example", [0, 0.5, -0.1875, 0]),
        ("threshold_backward", "worked_example", [0, 2, 0, 3]),
    ],
)
def test_worked_examples_of_the_everyday_functions(op, name, values):
    np.testing.assert_allclose(only_expected(named(op, name)).golden.wide(), values, rtol=2e-7)


@pytest.mark.parametrize(
    ("op", "name", "function"),
    [
        ("silu_backward", "base", torch.nn.functional.silu),
        ("gelu_backward", "base", tanh_gelu),
        ("gelu_backward", "erf.base", torch.nn.functional.gelu),
    ],
)
def test_a_gradient_is_the_slope_of_its_function(op, name, function):
    def by_differences(grad, x, **_):
        return grad * (function(x.double() + 1e-5) - function(x.double() - 1e-5)) / 2e-5

    assert outcome(named(op, name), by_differences) == "pass"


def test_a_scalar_widens_only_a_lower_kind():
    half, byte = given("float16", [1]), given("int8", [3])
    assert golden("muls", self=half, other=0.5) == ("float16", [0.5])
    assert golden("muls", self=byte, other=50) == ("int8", [-106])
    assert golden("muls", self=byte, other=0.5) == ("float32", [1.5])
    assert golden("adds", self=given("bool", [1]), other=2) == ("int64", [3])
    assert golden("muls", self=given("float64", [2]), other="1j") == ("complex128", [2j])


def test_a_tensor_of_rank_0_is_a_scalar_only_on_ascend950():
    tenths = {"self": given("float16", [0.1]), "other": {**given("float32", [0.1]), "shape": []}}
    assert [golden("eq", soc=soc, **tenths)[1] for soc in ("ascend950", "ascend910b")] == [[1], [0]]


def test_a_scalar_that_older_socs_may_widen_leaves_only_its_ties_unjudged():
    tenths = {"self": given("float16", [0.1, 0.2]), "other": 0.1}
    assert [unjudged("ge_scalar", soc=soc, **tenths) for soc in ("ascend950", "ascend910b")] == [[], [0]]
    assert unjudged("le_scalar", soc="ascend910b", **tenths) == []


@pytest.mark.parametrize(
    ("op", "own", "other", "statuses"),
    [
        ("remainder", shaped("int8", 3), shaped("float32", 3), ()),
        ("remainder", shaped("int8", 3), shaped("int8", 3), (161002,)),
        ("ne", shaped("uint16", 0), shaped("uint16", 0), ()),
        ("ne", shaped("uint16", 3), shaped("uint16", 3), (161002,)),
    ],
)
def test_a_dtype_must_be_refused_only_where_the_function_checks_it(op, own, other, statuses):
    assert explicit(op, self=own, other=other, expect="reject", rule="dtype").validation.statuses == statuses


def gelu_backward_of_950(grad, x, **_):
    power = (x * (-1.5957691216 - 0.0713548163 * x * x)).exp()
    share = 1 / (1 + power)
    return grad * ((power * share * (x * (1.5957691216 + 0.2140644488 * x * x)) * share).nan_to_num() + share)


@pytest.mark.parametrize(
    ("op", "inputs", "kernel"),
    [
        ("sigmoid", ["self"], lambda x, **_: 1 / (1 + (-x).exp())),
        ("rsqrt", ["self"], lambda x, **_: 1 / x.sqrt()),
        ("gelu_backward", ["grad_output", "self"], gelu_backward_of_950),
        (
            "gelu_backward",
            ["grad_output", "self"],
            lambda g, x, **_: torch.ops.aten.gelu_backward(g, x, approximate="tanh"),
        ),
        ("silu_backward", ["grad_output", "self"], lambda g, x, **_: g * (x.sigmoid() * (1 + (1 - x.sigmoid()) * x))),
        ("remainder", ["self", "other"], lambda a, b, **_: a - (a / b).floor() * b),
        ("lerp", ["self", "end", "weight"], lambda a, b, w, **_: b + (w - 1) * (b - a)),
    ],
)
@pytest.mark.parametrize("reach", [1e-3, 12, 120])
def test_the_usual_formulas_pass(op, inputs, kernel, reach):
    tensors = dict.fromkeys(inputs, shaped("float32", 20_000, range=[-reach, reach]))
    assert outcome(explicit(op, **tensors), kernel) == "pass"


@pytest.mark.parametrize(
    ("op", "name", "kernel"),
    [
        ("adds", "inexact_float16", lambda x, other, **_: x + float(np.float16(other))),
        ("adds", "all_of_int64", lambda x, other, **_: x + int(float(other))),
        ("muls", "beyond_float16", lambda x, other, **_: x * torch.tensor([other]).half()),
        ("rsub", "alpha-whole", lambda a, b, alpha, **_: alpha * b - a),
        ("pow_tensor_scalar", "beyond_float64", lambda x, exponent, **_: (x.double() ** exponent).long()),
        ("le", "base", lambda a, b, **_: a < b),
        ("eq", "base", lambda a, b, **_: (a - b).abs() < 1e-6),
        ("eq", "base", lambda a, b, **_: a.view(torch.int32) == b.view(torch.int32)),
        ("eq", "dtype-int32", lambda a, b, **_: a.float() == b.float()),
        ("eq", "dtype-complex64", lambda a, b, **_: a.real == b.real),
        ("lt", "dtype-int32", lambda a, b, **_: a - b < 0),
        ("lt", "dtype-uint8", lambda a, b, **_: a.view(torch.int8) < b.view(torch.int8)),
        ("ge", "special_values", lambda a, b, **_: ~(a < b)),
        ("lt_scalar", "fraction_and_integers", lambda x, other, **_: x < int(other)),
        ("logical_and", "dtype-int32", lambda a, b, **_: (a & b) != 0),
        ("logical_not", "dtype-float32", lambda x, **_: x.half() == 0),
        ("bitwise_xor", "dtype-int64", lambda a, b, **_: (a.int() ^ b.int()).long()),
        ("bitwise_not", "dtype-int8", lambda x, **_: -x),
        ("relu", "base", lambda x, **_: torch.where(x > 0, x.nextafter(x + 1), 0)),
        ("floor", "large_float16", lambda x, **_: torch.where(x > 1024, x - 1, x.floor())),
        ("floor", "range-beyond_int32", lambda x, **_: x.floor().clamp(-(2**31), 2**31)),
        ("round", "worked_example", lambda x, **_: (x + 0.5).floor()),
        ("maximum", "special_values", lambda a, b, **_: a.fmax(b)),
        ("clamp", "crossed", lambda x, min, max, **_: x.clamp(max=max).clamp(min=min)),
        ("remainder", "base", lambda a, b, **_: a.fmod(b)),
        ("sigmoid", "range-tail", lambda x, **_: (1 + (x / 2).tanh()) / 2),
        ("rsqrt", "base", lambda x, **_: x.rsqrt().half()),
        ("sin", "range-many_turns", lambda x, **_: x.remainder(6.28318).sin()),
        ("addcmul", "base", lambda x, a, b, value, **_: (x + a * b) * value),
        ("lerp", "base", lambda a, b, w, **_: a.lerp(b, w.clamp(0, 1))),
        ("tanh_backward", "base", lambda grad, y, **_: y * (1 - grad * grad)),
        ("sigmoid_backward", "base", lambda grad, y, **_: grad * y.sigmoid() * (1 - y.sigmoid())),
        ("threshold_backward", "at_the_threshold", lambda grad, x, threshold, **_: grad * (x >= threshold)),
        ("gelu_backward", "erf.base", gelu_backward_of_950),
    ],
)
def test_wrong_kernels_of_the_everyday_functions_fail(op, name, kernel):
    assert outcome(named(op, name), kernel) == "fail"


@pytest.mark.parametrize(
    ("op", "inputs", "of_950", "textbook"),
    [
        (
            "gelu_backward",
            ["grad_output", "self"],
            gelu_backward_of_950,
            lambda g, x: torch.ops.aten.gelu_backward(g, x, approximate="tanh"),
        ),
        ("remainder", ["self", "other"], torch.remainder, lambda a, b: a - (a / b).floor() * b),
    ],
)
def test_canns_own_kernel_may_not_lose_what_the_textbook_does(op, inputs, of_950, textbook):
    def built_in(kernel):
        class BuiltIn(Backend):
            def compute(self, case, inputs):
                return {"out": kernel(*map(torch.from_numpy, inputs.values())).numpy()}

            def observe(self, case, inputs, repeat):
                return replace(super().observe(case, inputs, repeat), is_built_in=True)

        return Setup(BuiltIn())

    case = explicit(op, **dict.fromkeys(inputs, shaped("float32", 50_000, range=[-12, 12])))
    assert [execute(case, built_in(kernel)).outcome for kernel in (of_950, textbook)] == ["pass", "fail"]
