"""What the nightly tier holds. Running all of it takes minutes, so the tests run a sample; `make nightly` runs all."""

import itertools
import os
import subprocess
from functools import cache

import numpy as np
import pytest

from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.compare.judge import judge
from opgold.golden.expected import generate
from opgold.golden.spec import contract
from opgold.golden.spec.chips import chip_named
from opgold.golden.spec.socs import SOCS
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.spec.traits import traits_of, work_of
from opgold.golden.tensor.dtypes import FLOAT16
from opgold.runners.execute import Setup, execute
from opgold.system.errors import InputError
from tests.aclnn.helpers import named, run_all, run_one
from tests.helpers import OPGOLD, WITH_KERNELS, explicit, given, load, only_expected, result_rows, shaped, spawn, tensor

CIRCULAR = """
op: circular_pad_grad
nightly: [{}]
base: {{dtype: float16, shape: [2, 3, 5, 7], padding: [1, 2, 3, 1]}}
vary: {{dtype: [float32], rank: [3], range: {{positive: [0, 1]}}}}
"""
CONV = """
op: conv2d
nightly: [{}]
base: {{dtype: float16, shape: [1, 4, 6, 7], out_channels: 4, kernel: [3, 2], padding: [1, 1], bias: true}}
"""


@cache
def generated(text, strategies, **selection):
    return [case for case in load(text.format(strategies), tier="nightly", **selection) if case.generated]


def valid(cases):
    return [case for case in cases if case.expect == "ok"]


def numbers(cases, name):
    return {traits_of(case).numbers.get(name) for case in valid(cases)}


def flags(cases):
    return {flag for case in cases for flag in traits_of(case).flags}


@pytest.mark.parametrize("op", WITH_KERNELS)
@pytest.mark.slow
def test_the_bundled_tier_is_sound_and_a_sample_is_green(op):
    cases = [case for case in load_suite([], Selection(ops=[op], tier="nightly")) if case.generated]
    assert len(cases) > 3000
    assert all(len(case.validation.broken) <= 1 and not case.validation.unchecked for case in cases)
    for_graphs = [case for case in cases if case.validation.api_limits]
    assert all(case.name.startswith("channels_last") and case.expect == "ok" for case in for_graphs)
    cases = [case for case in cases if not case.validation.api_limits]
    sample = [case for case in cases[::23] if work_of(case.operator, case.arguments, case.validation) < 2**18]
    assert all(contract.validate(case.operator, case.arguments, case.soc) == case.validation for case in sample)
    results = [*run_all(sample), *(execute(case, Setup()) for case in sample)]
    assert [(result.case, result.message) for result in results if result.outcome != "pass"] == []


def test_the_core_tier_generates_nothing_but_checks_the_key():
    assert not any(case.generated for case in load(CIRCULAR.format("edge")))
    with pytest.raises(InputError, match="did you mean 'edge'"):
        load(CIRCULAR.format("egde"))


def test_only_random_cases_follow_the_seed_and_say_so():
    first, second = (generated(CIRCULAR, "empty, pair, random", seed=seed) for seed in (0, 7))
    assert [(case.id, case.arguments) for case in first if case.factor != "random"] == [
        (case.id, case.arguments) for case in second if case.factor != "random"
    ]
    shapes = [{case.inputs["self"].shape for case in cases if case.factor == "random"} for cases in (first, second)]
    assert len(shapes[1] - shapes[0]) > 0.9 * len(shapes[1]) > 200
    assert all("/random-s7-" in case.id for case in second if case.factor == "random")


def test_ids_do_not_depend_on_the_process_or_on_what_else_is_selected(suite):
    path = suite(CIRCULAR.format("limit, argument, view, pair, random"))
    listings = {
        subprocess.check_output([OPGOLD, "list", path, "--tier", "nightly"], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(listings) == 1
    cases = load_suite([path], Selection(tier="nightly"))
    for case in {case.factor: case for case in cases}.values():
        assert load_suite([path], Selection(tier="nightly", ids=[case.id])) == [case]


def test_boundaries_in_elements_of_each_dtype_on_inner_and_outer_axes():
    cases = generated(CIRCULAR, "edge")
    for dtype, width in (("float16", 2), ("float32", 4)):
        rows = numbers([case for case in cases if case.inputs["self"].dtype.name == dtype], "self.shape[-1]")
        for boundary in (32 // width, 256 // width, 253952 // 2 // width, 253952 // 4 // width):
            assert {boundary - 1, boundary, boundary + 1, 2 * boundary} <= rows
    around = {boundary + step for boundary in (64, 255, 4095, 65535) for step in (-1, 0, 1)}
    assert all(around | {129, 256} <= numbers(cases, f"self.shape[{axis}]") for axis in range(-4, 0))
    assert all({255, 256, 4096, 65536} <= numbers(cases, f"padding[{at}]") for at in range(4))
    assert max(work_of(case.operator, case.arguments, case.validation) for case in cases) <= 2**20


def test_boundaries_follow_the_soc():
    assert all(chip_named(soc).hardware.cores for soc in SOCS)
    rows = numbers(generated(CIRCULAR, "edge, limit", soc="ascend910b"), "grad_output.shape[-1]")
    assert {16361, 24543, 196608 // 16 // 2 + 3} <= rows  # the last legal rows, and a sixteenth of its buffer


def test_derived_quantities_and_pairs_of_attributes():
    cases = generated(CONV, "derived, edges")
    assert {255, 256, 257} <= numbers(cases, "dilated_kernel_width") & numbers(cases, "y.shape[-1]")
    both = [traits_of(case).numbers for case in cases]
    assert any(each["dilated_kernel_width"] > 256 > each["dilation[1]"] > 1 for each in both)
    assert any(each["padding[0]"] > 255 < each["stride[0]"] for each in both)


def test_the_last_legal_value_stands_beside_each_negative_on_each_side():
    found = {(case.attributes["padding"], case.expect) for case in generated(CIRCULAR, "limit")}
    for at, length in enumerate([7, 7, 5, 5]):
        legal, beyond = ((*(1, 2, 3, 1)[:at], pad, *(1, 2, 3, 1)[at + 1 :]) for pad in (length, length + 1))
        assert {(legal, "ok"), (beyond, "reject")} <= found


def test_a_negative_gets_the_output_that_a_lax_library_would_expect():
    """With another shape, that check would hide the missing one."""
    case = explicit("pad_v2", x=shaped("int8", 3), paddings=given("int32", [3, -4]), expect="reject")
    assert case.outputs["y"].shape == (2,)


def test_each_tensor_in_turn():
    seen = flags(generated(CONV, "view, argument, empty"))
    for name in ("x", "weight", "y"):
        assert {f"{kind} view of {name}" for kind in ("a stepped", "a permuted", "a narrowed", "an offset")} <= seen
    assert {"a stepped view of bias", "a broadcast view of weight", "no bias", "bias of dtype float32"} <= seen
    assert {f"a null {name}" for name in ("x", "weight", "y", "stride", "padding", "dilation")} <= seen
    assert "a broadcast view of y" not in seen
    empty = {
        case.inputs["self"].shape.index(0) for case in generated(CIRCULAR, "empty") if not case.inputs["self"].size
    }
    assert empty == {0, 1, 2, 3}


def test_a_pointer_that_only_the_api_has_is_null_too():
    text = "op: pad_v2\nnightly: [{}]\nbase: {{dtype: int8, shape: [3]}}"
    [case] = [case for case in generated(text, "argument") if "value-null" in case.name]
    result = run_one(case)
    assert (case.validation.broken, result.outcome, result.status) == (("not_null",), "pass", 161001)


def test_special_values_are_where_they_say():
    cases = {case.name: case for case in generated(CIRCULAR, "data")}

    def where(name, test):
        data = generate(cases[f"data-grad_output_{name}-float16"]).inputs["grad_output"].wide()
        return np.flatnonzero(test(data)).tolist(), data.size

    assert where("nan_first", np.isnan)[0] == [0]
    assert (last := where("inf_last", np.isinf))[0] == [last[1] - 1]
    assert {15, 16, 127, 128} <= set(where("largest_edges", lambda data: data == 65504)[0])
    assert len((filled := where("subnormal_all", lambda data: data == 2**-24))[0]) == filled[1]
    assert {"ties in grad_output", "small values in grad_output", "-0 last in grad_output"} <= flags(cases.values())


def test_every_pair_of_levels_that_the_contract_allows():
    text = """
    op: arg_max_grad
    nightly: [{}]
    base: {{dtype: float32, shape: [3, 4, 5], dimension: 1}}
    vary: {{dtype: [int8, float16, int64], dimension: [0, -1, 3], indices: [first, last]}}
    """
    cases = load(text.format("pair"), tier="nightly")
    factors = [
        (lambda case: case.inputs["var"].dtype.name, ["float32", "int8", "float16"]),
        (lambda case: case.attributes["dimension"], [1, 0, -1]),
        (lambda case: dict(case.levels)["indices"], ["mostly_hit", "first", "last"]),
        (lambda case: case.inputs["var"].shape[-1], [5, 1, 16, 35, 260]),
        (lambda case: "a stepped view of updates" in traits_of(case).flags, [False, True]),
    ]
    for (one, firsts), (other, seconds) in itertools.combinations(factors, 2):
        assert set(itertools.product(firsts, seconds)) <= {(one(case), other(case)) for case in valid(cases)}
    assert all(case.expect == "ok" for case in cases if case.generated)


def test_open_ground_is_left_alone():
    pads = [case.attributes["padding"] for case in generated(CIRCULAR.replace("3, 1]", "0, 0]"), "limit, random")]
    assert (any(min(each) < 0 for each in pads), any(each[0] * each[1] < 0 for each in pads)) == (True, False)


def test_a_sum_beyond_the_dtype_may_saturate_only_where_upstream_does():
    def passes(case, value):
        expected = only_expected(case)
        return judge(tensor(FLOAT16, [[[value]]]), expected, Tolerances().budget(FLOAT16)).passed

    def circular(values, soc="ascend950"):
        return explicit("circular_pad_grad", soc, grad_output=given("float16", [[values]]), padding=[1, 0, 0, 0])

    assert [passes(circular([6e4, 6e4]), value) for value in (np.inf, 65504, 65472, -65504)] == [1, 1, 0, 0]
    assert not passes(circular([6e4, 6e4], "ascend910b"), 65504)
    assert not passes(circular(["inf", 1]), 65504)


def test_an_infinite_weight_is_unjudged_only_over_the_padding():
    case = explicit(
        "conv2d", x=given("float16", [[[[1, 2]]]]), weight=given("float16", [[[["inf", 1]]]]), padding=[0, 1]
    )
    budget = Tolerances().budget(FLOAT16)
    verdicts = [
        judge(tensor(FLOAT16, [[[row]]]), only_expected(case), budget) for row in ([1, np.inf, np.inf], [1, 2, np.inf])
    ]
    assert [(verdict.passed, verdict.unjudged) for verdict in verdicts] == [(True, 1), (False, 1)]


def test_the_order_is_shuffled_by_a_recorded_seed(suite, tmp_path):
    path = suite(CIRCULAR.format("empty"))

    def predecessors(*options):
        ending = spawn("run", path, "--tier", "nightly", "--backend", "sim", "-j", 1, "--out", tmp_path, *options)
        assert ending.returncode == 0
        return [
            (name, row["after"]) for name, row in result_rows(tmp_path).items() if row["expect"] == "ok"
        ], ending.stdout

    listed, (shuffled, printed) = predecessors("--order", "listed")[0], predecessors("--seed", 5)
    assert [after for _, after in listed[1:]] == [name for name, _ in listed[:-1]]
    assert (shuffled != listed, [name for name, _ in shuffled] == [name for name, _ in listed]) == (True, True)
    assert ("shuffled with --order 5" in printed, predecessors("--order", 5)[0]) == (True, shuffled)


def test_a_nan_filled_call_first_brings_out_stale_memory():
    [case] = named("conv2d/base")
    outcomes = [run_one(case, **more).outcome for more in ({"faults": ["stale_on_core"]}, {"nan_first": True})]
    assert outcomes == ["pass", "pass"]
    assert run_one(case, faults=["stale_on_core"], nan_first=True).pattern == "the first 1 of the tensor, all NaN"


@pytest.mark.parametrize(
    ("spec", "values"),
    [
        (shaped("float32", 4, range=[1, 1], at={0: "nan", -1: "-inf"}), "[nan, 1.0, 1.0, -inf]"),
        (shaped("int8", 4, among=[7]), "[7, 7, 7, 7]"),
    ],
)
def test_data_keys(spec, values):
    case = explicit("pad_v2", x=spec, paddings=given("int32", [0, 0]))
    assert str(generate(case).inputs["x"].wide().tolist()) == values


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({"x": shaped("int8", 4, at={4: 1})}, "4 is not a valid index among 4 elements"),
        ({"x": shaped("int8", 4, at={0: "nan"})}, "int8 has no nan"),
        ({"x": shaped("int8", 4, among=[])}, "among"),
        ({"x": shaped("int8", 4, among=[1], range=[0, 1])}, "not both"),
        ({"null_parameter": "pad"}, "valid: value, workspaceSize"),
        ({"drawn_as": {"seed": 1}}, "missing 'case'"),
    ],
)
def test_bad_data_keys(changes, text):
    with pytest.raises(InputError, match=text):
        explicit("pad_v2", **{"x": shaped("int8", 4), "paddings": given("int32", [0, 0])} | changes)
