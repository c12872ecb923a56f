import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import yaml

from opgold.cases.generate.shrinking import smaller_cases
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.compare.judge import judge
from opgold.golden.expected import generate
from opgold.golden.numerics.casts import cast
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT64, dtype_named
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, load, only_expected, own_cases, shaped, tensor

nan, inf = float("nan"), float("inf")
ROWS = given("int32", [[1, 2, 3], [4, 5, 6]])


def result(op, /, **arguments):
    case = explicit(op, **arguments)
    assert execute(case, Setup()).outcome == "pass"
    goldens = [each.golden.wide().tolist() for each in generate(case).expected.values()]
    return goldens if op == "split" else goldens[0]


def named(op, name):
    return next(case for case in own_cases(op) if case.name == name)


@pytest.mark.parametrize(
    ("op", "arguments", "wanted"),
    [
        ("cat", {"tensors": [ROWS, given("int32", [[7], [8]])], "dim": -1}, [[1, 2, 3, 7], [4, 5, 6, 8]]),
        ("cat", {"tensors": [given("int8", [-1]), given("uint8", [255])]}, [-1, 255]),
        # 2049 becomes a float16 before it becomes a float32, unless it is alone.
        ("cat", {"tensors": [given("int32", [2049]), given("float16", [1])], "out": {"dtype": "float32"}}, [2048, 1]),
        (
            "cat",
            {"tensors": [given("int32", [[2049]]), shaped("float16", 0, 1)], "out": {"dtype": "float32"}},
            [[2049]],
        ),
        ("split", {"self": ROWS, "split_sections": 2, "dim": 1}, [[[1, 2], [4, 5]], [[3], [6]]]),
        ("split", {"self": ROWS, "split_size": [1, 0, 1]}, [[[1, 2, 3]], [], [[4, 5, 6]]]),
        ("permute", {"self": given("int8", [[[1, 2], [3, 4]]]), "dims": [-1, 0, 1]}, [[[1, 3]], [[2, 4]]]),
        ("repeat_interleave", {"self": ROWS, "repeats": given("int32", [2, 0, 1]), "dim": 1}, [[1, 1, 3], [4, 4, 6]]),
        ("repeat_interleave", {"self": ROWS, "repeats": given("int64", [0, 2, 0, 0, 0, 1])}, [2, 2, 6]),
        ("repeat_interleave", {"self": given("int8", [[1], [2]]), "int_repeats": 2}, [1, 1, 2, 2]),
        ("repeat_interleave", {"self": given("int8", [[1], [2]]), "int_repeats": 2, "dim": 1}, [[1, 1], [2, 2]]),
    ],
)
def test_worked_examples(op, arguments, wanted):
    assert result(op, **arguments) == wanted


@pytest.mark.parametrize(
    ("source", "values", "target", "wanted"),
    [
        ("float32", [-2.7, 127.9, nan], "int8", [-2, 127, 0]),
        ("int64", [300, -1], "uint8", [44, 255]),
        ("float32", [nan, -0.0, 0.5], "bool", [True, False, True]),
        ("complex64", ["1.5+2j"], "float16", [1.5]),
        ("float32", [65519, 65520], "float16", [65504, inf]),
        ("float32", [1.0625], "float8_e4m3fn", [1]),
        ("float32", [1.0625], "hifloat8", [1.125]),
        ("float32", [100], "float4_e2m1", [6]),
        ("int32", [-8, 7], "int4", [-8, 7]),
        # Just above a tie, which float64 could not tell from it.
        ("uint64", [2**63 + 2**39 + 1], "float32", [2**63 + 2**40]),
    ],
)
def test_worked_casts(source, values, target, wanted):
    assert result("cast", self=given(source, values), dtype=target) == wanted


@pytest.mark.parametrize("target", [BFLOAT16, FLOAT32])
def test_integers_round_as_in_exact_arithmetic(target):
    steps = [(top, 2 ** (top - target.fraction_bits)) for top in range(25, 63)]
    cases = [
        (2**top + halves * step // 2 + off, step) for top, step in steps for halves in (1, 3) for off in (-1, 0, 1)
    ]
    cases += [(-number, step) for number, step in cases]
    found = cast(Tensor(INT64, np.array([number for number, _ in cases])), target, "ascend950").elements
    assert target.widen(found).tolist() == [round(Fraction(number, step)) * step for number, step in cases]


@pytest.mark.parametrize(
    ("source", "value", "target", "right", "wrong"),
    [
        ("int32", 2**30 + 2**22 + 1, "bfloat16", [2**30, 2**30 + 2**23], [2**30 + 2**24, 0]),
        ("int32", 2**30 + 2**22 + 128, "bfloat16", [2**30 + 2**23], [2**30]),
        ("float32", 1.251, "float4_e2m1", [1, 1.5], [0.5, 2]),
        ("float32", 1.26, "float4_e2m1", [1.5], [1]),
    ],
)
def test_next_to_a_tie_a_cast_may_give_either_neighbour_and_nothing_else(source, value, target, right, wrong):
    expected = only_expected(explicit("cast", self=given(source, [value, value]), dtype=target))
    passing = [
        each for each in right + wrong if judge(tensor(expected.golden.dtype, [each] * 2), expected, None).passed
    ]
    assert passing == right


def test_what_a_cast_leaves_undefined():
    def undefined(source, values, target, soc="ascend950"):
        mask = only_expected(explicit("cast", soc, self=given(source, values), dtype=target)).undefined
        return [] if mask is None else np.flatnonzero(mask).tolist()

    assert undefined("float32", [-0.9, -1, 255.9, 256, inf, nan], "uint8") == [1, 3, 4]
    assert undefined("float64", [-(2.0**63), 2.0**63], "int64") == [1]
    assert undefined("complex64", ["1j", "0j", "1+1j"], "bool") == [0]
    assert undefined("int32", [1919, 1920], "int8") == []
    assert undefined("int32", [1919, 1920], "int8", "ascend910b") == [1]


def test_a_converted_nan_may_be_any_nan_and_nothing_else():
    expected = only_expected(explicit("cast", self=given("float32", [nan, 0.0]), dtype="float16"))
    outputs = ([0x7E00, 0], [0xFFFF, 0], [0x7C00, 0], [0, 0], [0x7E00, 0x8000], [0x7E00, 0x7E00])
    verdicts = [judge(Tensor(FLOAT16, np.array(bits, np.uint16).view(np.float16)), expected, None) for bits in outputs]
    assert [verdict.passed for verdict in verdicts] == [True, True, False, False, False, False]


def test_the_other_part_of_a_complex_nan_is_judged():
    expected, dtype = only_expected(explicit("cast", self=given("float32", [nan]), dtype="complex64")), "complex64"
    outputs = (Tensor(dtype_named(dtype), np.array([complex(-nan, part)], dtype)) for part in (0, 1, nan))
    assert [judge(output, expected, None).passed for output in outputs] == [True, False, False]


def test_unlike_in_torch_a_tensor_of_shape_0_does_not_promote():
    assert explicit("cat", tensors=[shaped("float64", 0), ROWS]).outputs["out"].dtype.name == "int32"


@pytest.mark.parametrize(
    ("soc", "count", "statuses"),
    [
        ("ascend950", 1, (561103,)),
        ("ascend950", 512, (161002,)),
        ("ascend950", 513, (561103,)),
        ("ascend910b", 32, (161002,)),
        ("ascend910b", 33, (561103,)),
    ],
)
def test_the_status_for_a_wrong_chunk_depends_on_their_number(soc, count, statuses):
    out = [{"shape": [3]}] + [{}] * (count - 1)
    case = explicit("split", soc, self=shaped("float16", 2 * count), split_sections=2, out=out, expect="reject")
    assert case.validation.statuses == statuses


def only_32_tensors(case, inputs):
    late = {name: each for name, each in inputs.items() if int(name.rpartition("_")[2]) >= 32}
    return cpu.call(case, inputs | {name: replace(each, data=np.zeros_like(each.data)) for name, each in late.items()})


def last_chunk_repeats_the_first(case, inputs):
    outputs = dict(cpu.call(case, inputs))
    first, last = outputs["out_0"], outputs[name := f"out_{len(outputs) - 1}"]
    return outputs | {name: replace(last, data=np.resize(first.data, last.shape))}


def inverse_order(case, inputs):
    source = inputs["self"]
    moved = source.data.transpose(np.argsort(case.attributes["dims"]))
    return {"out": replace(source, data=moved.reshape(case.outputs["out"].shape))}


def rounds_ties_away(case, inputs):
    return {"out": tensor(case.attributes["dtype"], inputs["self"].wide() * (1 + 2**-40))}


def rounds_down(case, inputs):
    return cpu.call(case, {"self": replace(inputs["self"], data=np.floor(inputs["self"].data))})


def quiets_nans(case, inputs):
    data = inputs["self"].data
    return cpu.call(case, {**inputs, "self": replace(inputs["self"], data=np.where(np.isnan(data), np.nan, data))})


def tiles(case, inputs):
    return {"out": replace(inputs["self"], data=np.tile(inputs["self"].data, case.attributes["int_repeats"]))}


@pytest.mark.parametrize(
    ("op", "call", "passing", "failing"),
    [
        ("cat", only_32_tensors, "many.count-32", "many.base"),
        ("split", last_chunk_repeats_the_first, "others-none", "many.base"),
        ("permute", inverse_order, "dims-reversed", "base"),
        ("permute", quiets_nans, "shape-empty", "base"),
        ("cast", rounds_ties_away, "base", "near_a_tie"),
        ("cast", rounds_down, "shape-empty", "worked_example"),
        ("repeat_interleave", tiles, "int.repeats-1", "int.base"),
    ],
)
def test_a_planted_fault_fails(op, call, passing, failing):
    results = [execute(named(op, name), Setup(cpu.CpuBackend(call))) for name in (passing, failing)]
    assert [(each.outcome, each.reason) for each in results] == [("pass", ""), ("fail", "mismatch")]


@pytest.mark.parametrize(("op", "side"), [("cat", "inputs"), ("split", "outputs")])
def test_a_list_shrinks_to_the_members_that_matter(op, side):
    base = {"dtype": "int8", "shape": [5, 3], "dim": 1, "count": 14}
    [case] = load(yaml.safe_dump({"op": op, "base": base}))
    while found := next((each for ways in smaller_cases(case) for each in ways if len(getattr(each, side)) > 8), None):
        case = found
    assert len(getattr(case, side)) == 9
    assert max(spec.size for spec in getattr(case, side).values()) == 1


def test_a_case_with_a_dtype_attribute_shrinks():
    assert next(next(smaller_cases(named("cast", "base")))).main_input.size < 6 * 38


@pytest.mark.parametrize(("key", "reason"), [("outputSize", None), ("repeats", "needs_executor")])
def test_an_atk_executor_may_fill_in_the_output_size_alone(tmp_path, key, reason):
    hook = f"def init_by_input_data(self, data): data.kwargs[{key!r}] = 6"
    (tmp_path / "executor.py").write_text(f"@register('own')\nclass Own:\n    {hook}\n")
    inputs = [{"type": "tensor", "dtype": "int8", "shape": [3], "range_values": [0, 9]}]
    inputs += [{"type": "attr", "dtype": "int", "range_values": number} for number in (2, 99)]
    path = tmp_path / "atk_aclnnRepeatInterleaveInt.json"
    path.write_text(json.dumps([{"api_type": "own", "inputs": inputs}]))
    [case] = load_suite([path], Selection())
    assert (case.skip_reason and case.skip_reason.reason) == reason
