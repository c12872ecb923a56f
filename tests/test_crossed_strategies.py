"""The strategies `scalar`, `special`, `dtypes`, `fitted`, `far` and `farther`, and the huge calls whose counts wrap."""

import itertools
import math

import numpy as np
import pytest
import torch

import opgold
from opgold.golden.expected import generate_inputs
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import load

PATH = """
op: gather
nightly: []
base: {dtype: float16, shape: [3, 4]}
---
op: gather
group: path
nightly: [around]
base: {dtype: float16, shape: [101, 37, 45], dim: 1, count: 19}
"""


def generated(text, strategy, tier="nightly", **more):
    return [case for case in load(text, tier=tier, **more) if case.generated and case.factor == strategy]


def test_a_special_attribute_meets_special_data():
    """A kernel that takes an unordered product for one above the threshold errs only for Inf times 0."""

    def unordered_is_above(case, inputs):
        x, (beta, threshold) = (
            torch.tensor(inputs["self"].data),
            (case.arguments[each] for each in ("beta", "threshold")),
        )
        right = torch.tensor(cpu.call(case, inputs)["out"].data)
        return {"out": Tensor(inputs["self"].dtype, torch.where(x * beta <= threshold, right, x).numpy())}

    cases = generated("op: softplus\nnightly: [scalar]\nbase: {dtype: float32, shape: [3]}", "scalar")
    cases = [case for case in cases if case.name.startswith("scalar-beta_0.0-")]
    assert [execute(case, Setup()).outcome for case in cases] == ["pass", "pass"]
    assert [execute(case, Setup(cpu.CpuBackend(unordered_is_above))).outcome for case in cases] == ["pass", "fail"]


def test_two_inputs_hold_each_pair_of_special_values_in_each_mode():
    cases = generated("op: div\nnightly: [special]\nbase: {dtype: float32, shape: [3]}", "special")
    cases = [
        case
        for case in cases
        if case.main_input.dtype.name == "float32" and case.inputs["other"].shape == case.main_input.shape
    ]
    assert {case.arguments["mode"] for case in cases} >= {1, 2}
    wanted = set(itertools.product(["nan", "inf", "-inf", "-0.0", "0.0", "-1.0"], repeat=2))
    for inputs in map(generate_inputs, cases):
        assert (
            set(zip(*(map(str, inputs[name].data.ravel().tolist()) for name in ("self", "other")), strict=True))
            >= wanted
        )


def test_a_dtype_that_only_one_mode_refuses_is_tried_there():
    cases = generated("op: div\nnightly: [dtypes]\nbase: {dtype: float32, shape: [3]}", "dtypes")
    refused = [case for case in cases if case.validation.broken == ("real_if_rounded",)]
    assert any(case.main_input.dtype.name == "float32" for case in refused)


def test_successive_nights_take_each_length_of_a_path_through_its_classes():
    cases = [case for seed in range(3) for case in generated(PATH, "far", seed=seed)]
    assert {case.expect for case in cases} == {"ok"}
    for axis in range(3):
        lengths = [case.inputs["self"].shape[axis] for case in cases]
        assert (min(lengths), max(lengths) > 8192) == (1, True)
    assert sum(case.inputs["self"].shape[1:] == (37, 45) for case in cases) >= 5


def test_the_huge_tier_doubles_each_length_of_a_path_and_keeps_the_others():
    assert not generated(PATH, "farther")
    shapes = [case.inputs["self"].shape for case in generated(PATH, "farther", "huge")]
    rows = sorted(shape[2] for shape in shapes if shape[:2] == (101, 37))
    assert all(any(low <= row < 3 * low for row in rows) for low in (400, 1500, 6000, 24_000, 65_536))
    assert any(math.prod(shape) > 2**32 for shape in shapes if shape[1:] == (37, 45))


def test_huge_counts_wrap_to_small_ones_and_pass_32_bits_between_tensors():
    cases = generated("op: index_fill\nnightly: [huge]\nbase: {dtype: float32, shape: [3, 4], dim: 1}", "huge", "huge")
    assert {2**31, 2**32, 2**32 + 15} <= {case.inputs["self"].shape[-1] for case in cases}
    small = [case.inputs for case in cases if case.inputs["self"].size < 2**20]
    assert any(each["self"].shape[0] * each["index"].size > 2**32 for each in small)


@pytest.mark.parametrize(
    ("text", "given", "outcomes"),
    [
        (  # float32 holds the sum as 65520, which is infinite in float16
            "op: add\ncases: {a: {self: {dtype: float16, values: [-6e-8]}, other: {dtype: float16, values: [1]}, "
            "alpha: 65520.0}}",
            [np.inf, 65504, -np.inf],
            ["pass", "pass", "fail"],
        ),
        (  # the first product overflows, and a fused second one cannot undo that
            "op: matmul\ncases: {a: {self: {dtype: float32, values: [[-3e38, 3e38]]}, "
            "mat2: {dtype: float32, values: [[4], [3e38]]}}}",
            [np.inf, -np.inf, 0],
            ["pass", "pass", "fail"],
        ),
        (
            "op: matmul\ncases: {a: {self: {dtype: float32, values: [[3e38, 3e38]]}, "
            "mat2: {dtype: float32, values: [[4], [3e38]]}}}",
            [np.inf, -np.inf, np.nan],
            ["pass", "fail", "fail"],
        ),
    ],
)
def test_only_an_infinity_that_a_kernel_can_reach_passes(text, given, outcomes):
    def outcome(value):
        out = case.outputs["out"]
        result = {"out": Tensor(out.dtype, np.full(out.shape, value, out.dtype.storage))}
        return execute(case, Setup(cpu.CpuBackend(lambda case, inputs: result))).outcome

    [case] = load(text)
    assert list(map(outcome, given)) == outcomes


TRANSPOSED = """
op: conv_transpose
nightly: [argument]
base: {dtype: float16, shape: [1, 2, 5, 5], out_channels: 2, kernel: [2, 2], stride: [3, 3]}
"""


def test_a_wrong_argument_is_also_tried_with_the_output_that_follows_from_it():
    cases = {case.name: case for case in load(TRANSPOSED, tier="nightly")}
    stale, fitted = (cases[f"{strategy}-padding-neg1_0"] for strategy in ("argument", "fitted"))
    assert stale.validation.broken == fitted.validation.broken == ("padding_not_negative",)
    assert (stale.outputs["y"].shape[2:], fitted.outputs["y"].shape[2:]) == ((14, 14), (16, 14))
    # The API checks the shape of y before tiling sees the pads.
    assert stale.validation.statuses == (161002, 361001, 561103)
    assert fitted.validation.statuses == (361001, 561103)


def test_an_unfit_output_adds_no_status_to_a_rule_that_the_api_checks():
    """matmul gives 561103 for a wrong output, as it would if it had lost the check of the batches."""
    cases = generated(
        "op: matmul\nnightly: [argument]\nbase: {dtype: float16, shape: [2, 3, 5, 19], columns: 7}", "argument"
    )
    assert {case.validation.statuses for case in cases if case.validation.broken == ("batches_broadcast",)} == {
        (161002,)
    }


NARROW = """
from opgold import declare


@declare.operator(
    aclnn="aclnnNarrow(aclTensor *x, int32_t step, aclTensor *out)",
    inputs={"x": declare.tensor(dtypes=declare.FLOATS)},
    outputs={"out": declare.like("x")},
    attributes=[declare.Attribute("step", declare.Int, default=1)],
    rules=[declare.between("step", 1, 3)],
)
def narrow(x, step):
    return x * step
"""


def test_no_generated_integer_is_beyond_its_c_parameter(tmp_path):
    (tmp_path / "narrow.py").write_text(NARROW)
    (tmp_path / "narrow.yaml").write_text("op: narrow\nnightly: [argument]\nbase: {dtype: float16, shape: [3]}")
    steps = {case.arguments["step"] for case in opgold.load_cases(ops=[tmp_path, "narrow"], tier="nightly")}
    assert (min(steps), max(steps)) == (-(2**31), 2**31 - 1)
