"""Reflection, replication and circular pads, and the gradients of the first two."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from opgold.cases.importers.exporting import kernel_row
from opgold.golden.tensor.dtypes import FLOAT16
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, home_soc, only_expected, own_cases, shaped
from tests.importers.helpers import only_case

FORWARD = ("reflection_pad", "replication_pad", "circular_pad")
MODES = {"reflection_pad_grad": "reflect", "replication_pad_grad": "edge"}  # as NumPy names them


def golden(case):
    return only_expected(case).golden.wide().tolist()


def named(op, name, soc=None):
    return next(case for case in own_cases(op, soc or home_soc(op)) if case.name == name)


def failing(op, call, soc=None):
    """The names of the valid core cases that catch this kernel."""
    cases = [case for case in own_cases(op, soc or home_soc(op)) if case.expect == "ok"]
    results = {case.name: execute(case, Setup(cpu.CpuBackend(call))) for case in cases}
    assert {result.reason for result in results.values()} <= {"", "mismatch"}
    return {name for name, result in results.items() if result.outcome == "fail"}


def positions(case, mode):
    """For each element of the padded tensor, the flat position in self that np.pad takes it from."""
    shape, padding = case.inputs["self"].shape, case.attributes["padding"]
    pairs = [(0, 0)] * (len(shape) - len(padding) // 2) + list(zip(padding[::2], padding[1::2], strict=True))[::-1]
    padded = np.pad(np.arange(np.prod(shape)).reshape(shape), np.maximum(pairs, 0), mode)
    kept = (slice(max(-left, 0), n + min(right, 0)) for n, (left, right) in zip(padded.shape, pairs, strict=True))
    return padded[tuple(kept)]


def gathering(mode):
    def call(case, inputs):
        return {"out": Tensor(inputs["self"].dtype, inputs["self"].data.ravel()[positions(case, mode)])}

    return call


def scattering(mode, *, weights=lambda case: 1, in_16_bits=False):
    def call(case, inputs):
        dtype, shape = inputs["self"].dtype, inputs["self"].shape
        targets, terms = positions(case, mode).ravel(), (inputs["grad_output"].wide() * weights(case)).ravel()
        sums = np.zeros(np.prod(shape), terms.dtype)
        if in_16_bits and dtype.bits == 16:
            while targets.size:  # one term for each sum, then round
                _, first = np.unique(targets, return_index=True)
                sums[targets[first]] = dtype.nearest(sums[targets[first]] + terms[first])
                targets, terms = np.delete(targets, first), np.delete(terms, first)
        np.add.at(sums, targets, terms)
        data = sums.astype(dtype.storage) if sums.dtype.kind == "c" else dtype.round(sums)
        return {"grad_input": Tensor(dtype, data.reshape(shape))}

    return call


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("reflection_pad", [[6, 5, 4, 5, 6, 5], [3, 2, 1, 2, 3, 2], [6, 5, 4, 5, 6, 5]]),
        ("replication_pad", [[1, 1, 1, 2, 3, 3], [1, 1, 1, 2, 3, 3], [4, 4, 4, 5, 6, 6]]),
        ("circular_pad", [[5, 6, 4, 5, 6, 4], [2, 3, 1, 2, 3, 1], [5, 6, 4, 5, 6, 4]]),
        ("reflection_pad_grad", [[9, 8 + 10 + 12, 7 + 11], [3 + 15, 2 + 4 + 6 + 14 + 16 + 18, 1 + 5 + 13 + 17]]),
        ("replication_pad_grad", [[1 + 2 + 3 + 7 + 8 + 9, 4 + 10, 5 + 6 + 11 + 12], [13 + 14 + 15, 16, 17 + 18]]),
    ],
)
def test_worked_example(op, expected):
    assert golden(named(op, "worked_example")) == [expected]


@pytest.mark.parametrize(
    ("op", "expected"),
    [("reflection_pad", [3, 4, 3, 2]), ("replication_pad", [3, 4, 4, 4]), ("circular_pad", [3, 4, 3, 4])],
)
def test_only_a_circular_pad_crops_first(op, expected):
    case = explicit(op, home_soc(op), self=given("int32", [[[1, 2, 3, 4]]]), padding=[-2, 2, 0, 0])
    assert golden(case) == [[expected]]


def test_a_complex_gradient_sums_each_part():
    case = explicit("replication_pad_grad", grad_output=given("complex64", [["1+2j", "3-1j", "5j"]]), padding=[1, 0])
    assert golden(case) == [[4 + 1j, 5j]]


@pytest.mark.parametrize(("group", "axes"), [("1d.", 1), ("", 2), ("3d.", 3)])
def test_the_length_of_padding_chooses_the_function(group, axes):
    assert named("reflection_pad", f"{group}base").api.name == f"aclnnReflectionPad{axes}d"
    assert named("replication_pad_grad", f"{group}base").api.name == f"aclnnReplicationPad{axes}dBackward"


def test_only_a_reflection_gradient_takes_an_empty_tensor_without_a_batch_axis():
    expects = {op: named(op, "shape-empty_without_batch").expect for op in (*FORWARD, *MODES)}
    assert [op for op, expect in expects.items() if expect == "ok"] == ["reflection_pad_grad"]
    assert named("reflection_pad_grad", "3d.shape-empty_without_batch").expect == "reject"
    with pytest.raises(RuntimeError):
        torch.nn.functional.pad(torch.zeros(0, 5, 11), [1, 2, 3, 1], "reflect")


@pytest.mark.parametrize(("op", "statuses"), [("reflection_pad", ()), ("replication_pad", (161002,))])
def test_a_reflection_does_not_check_the_leading_axes_of_an_empty_out(op, statuses):
    case = explicit(op, self=shaped("float32", 2, 3, 4), padding=[1, 1], out={"shape": [0, 3, 6]}, expect="reject")
    assert case.validation.statuses == statuses


@pytest.mark.parametrize(
    ("op", "call"),
    [
        ("reflection_pad", gathering("reflect")),
        ("replication_pad", gathering("edge")),
        *((op, scattering(mode)) for op, mode in MODES.items()),
    ],
)
def test_the_kernels_below_pass_without_a_fault(op, call):
    assert failing(op, call) == set()


@pytest.mark.parametrize(("op", "kernel"), [("reflection_pad", gathering), ("reflection_pad_grad", scattering)])
def test_a_mirror_that_repeats_the_edge_fails(op, kernel):
    failed = failing(op, kernel("symmetric"))
    assert failed >= {"base", "1d.base", "3d.base", "padding-bottom_only"}
    assert "padding-none" not in failed


@pytest.mark.parametrize("op", [*FORWARD, *MODES])
def test_swapped_left_and_right_pads_fail(op):
    def swapped(case, inputs):
        left, right, *others = case.attributes["padding"]
        return cpu.call(replace(case, arguments={**case.arguments, "padding": (right, left, *others)}), inputs)

    failed = failing(op, swapped)
    assert failed >= {"base", "3d.base", *([] if op == "circular_pad" else ["1d.base"])}
    assert "padding-bottom_only" not in failed


@pytest.mark.parametrize("op", FORWARD)
def test_a_copy_that_quiets_nans_fails(op):
    def through_floats(case, inputs):
        out = cpu.call(case, inputs)["out"]
        data = np.where(np.isnan(out.data), np.float16("nan"), out.data) if out.dtype == FLOAT16 else out.data
        return {"out": Tensor(out.dtype, data)}

    assert "base" in failing(op, through_floats)


@pytest.mark.parametrize("soc", ["ascend950", "ascend910b"])
@pytest.mark.parametrize("op", MODES)
def test_a_gradient_without_its_corner_terms_fails(op, soc):
    def outside_corners(case):
        shape, padding = case.inputs["self"].shape, case.attributes["padding"]
        places = np.indices(case.inputs["grad_output"].shape)[::-1]
        axes = zip(places, shape[::-1], padding[::2], strict=False)
        return sum((at < left) | (at >= left + length) for at, length, left in axes) < 2

    failed = failing(op, scattering(MODES[op], weights=outside_corners), soc)
    assert failed >= {"base", "dtype-float16", "dtype-bfloat16", "dtype-complex64", "3d.base"}
    assert not failed & {"1d.base", "padding-width_only"}


@pytest.mark.parametrize("soc", ["ascend950", "ascend910b"])
@pytest.mark.parametrize("op", MODES)
def test_a_gradient_summed_in_16_bits_fails(op, soc):
    failed = failing(op, scattering(MODES[op], in_16_bits=True), soc)
    assert failed >= {"1d.base", "1d.dtype-bfloat16", "dtype-float16", "dtype-bfloat16", "3d.base", "3d.dtype-bfloat16"}


@pytest.mark.parametrize("op", MODES)
def test_a_float64_gradient_summed_in_float32_fails(op):
    def narrowed(case, inputs):
        sums = cpu.call(case, inputs)["grad_input"]
        return {"grad_input": Tensor(sums.dtype, sums.data.astype(np.float32).astype(np.float64))}

    assert execute(named(op, "dtype-float64"), Setup(cpu.CpuBackend(narrowed))).reason == "mismatch"


def test_a_float64_sum_that_overflows_must_be_infinite():
    def zeros(case, inputs):
        return {"grad_input": Tensor(inputs["self"].dtype, np.zeros((1, 1)))}

    case = explicit("replication_pad_grad", grad_output=given("float64", [[1e308, 1e308]]), padding=[1, 0])
    assert [execute(case, Setup(cpu.CpuBackend(call))).outcome for call in (cpu.call, zeros)] == ["pass", "fail"]


@pytest.mark.parametrize(("soc", "outcome"), [("ascend910b", "pass"), ("ascend950", "fail")])
def test_only_a2_and_a3_may_store_float16_between_columns_and_rows(soc, outcome):
    def two_passes(case, inputs):
        columns = inputs["grad_output"].wide().sum(1, keepdims=True).astype(np.float16)
        return {"grad_input": Tensor(FLOAT16, columns.sum(2, np.float32, keepdims=True).astype(np.float16))}

    grad_output = given("float16", [[[2048, -2040], [1, 0.5]]])
    case = explicit("replication_pad_grad", soc, grad_output=grad_output, padding=[1, 0, 1, 0])
    assert golden(case) == [[[9.5]]]
    assert execute(case, Setup(cpu.CpuBackend(two_passes))).outcome == outcome


def test_a_kernel_row_may_list_all_left_pads_first(tmp_path):
    cells = dict(kernel_row(named("replication_pad", "worked_example")).cells)
    cells["attributes"] = repr({"paddings": [0, 1, 2, 0, 0, 1], "mode": "edge", "paddings_contiguous": False})
    assert only_case(tmp_path, cells).attributes["padding"] == (2, 1, 1, 0)
