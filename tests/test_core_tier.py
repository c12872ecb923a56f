"""What the bundled core tier holds, and that it catches kernels that are wrong as real ones have been."""

from dataclasses import replace

import numpy as np
import pytest

from opgold.golden.expected import generate
from opgold.golden.tensor.dtypes import DTYPES, INT32
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import WITH_KERNELS, bundled, operator_named


def of(op, expect=None, soc="ascend950"):
    return [case for case in bundled(soc) if case.op == op and expect in (None, case.expect)]


def main_input(case):
    return case.arguments[case.operator.inputs[0].name]


@pytest.mark.parametrize("op", WITH_KERNELS)
def test_dtypes_are_the_table_and_its_complement(op):
    for soc, supported in operator_named(op).dtypes.items():
        assert {main_input(case).dtype for case in of(op, "ok", soc)} == set(supported)
        refused = {main_input(case).dtype for case in of(op, soc=soc) if case.validation.broken == ("dtype",)}
        assert refused == set(DTYPES) - set(supported)


@pytest.mark.parametrize(
    ("op", "valid"),
    [
        ("arg_max_grad", range(1, 10)),
        ("repeat_interleave_grad", range(1, 9)),
        ("pad_v2", range(1, 9)),
        ("circular_pad_grad", [3, 4]),
        ("conv2d", [4]),
    ],
)
def test_ranks_1_to_9(op, valid):
    found = {main_input(case).rank: case.expect for case in of(op) if case.name.startswith("rank-")}
    assert found == {rank: "ok" if rank in valid else "reject" for rank in range(1, 10)}


def test_zero_counts_in_each_position_with_the_axis_last_and_not():
    found = set()
    for case in of("repeat_interleave_grad", "ok"):
        counts, rank = case.inputs["repeats"].integers(), case.inputs["y_grad"].rank
        zeros = "".join("0" if count == 0 else "n" for count in counts)
        kinds = {
            "first": zeros.startswith("0n"),
            "middle": "n0n" in zeros,
            "last": zeros.endswith("n0"),
            "adjacent": "n00n" in zeros,
            "all but one": zeros.count("n") == 1 < len(zeros),
            "single": len(zeros) == 1,
            case.inputs["repeats"].dtype.name: True,
        }
        found |= {(kind, case.attributes["axis"] % rank == rank - 1) for kind, holds in kinds.items() if holds}
    kinds = ("first", "middle", "last", "adjacent", "all but one", "single", "int32", "int64")
    assert found == {(kind, last) for kind in kinds for last in (False, True)}


def test_indices_mostly_hit_and_include_the_edges():
    indices = generate(of("arg_max_grad")[0]).inputs["indices"].data
    assert np.mean((indices >= 0) & (indices < 4)) > 0.8
    assert {-1, 4, *INT32.bounds} <= set(indices.ravel().tolist())


def test_the_shapes_that_ascend950_once_accepted_are_negatives():
    shapes = {case.inputs["indices"].shape for case in of("arg_max_grad", "reject") if case.factor == "indices_shape"}
    assert {(2, 3, 1, 5), (6, 5), (3, 10), (5, 3, 2), (2, 3, 2, 5)} <= shapes


def weight_pad(case):
    _, channels, height, width = case.inputs["weight"].shape
    return height * width * (-channels % (256 // case.inputs["weight"].dtype.bits))


def test_convolutions_lie_on_both_sides_of_the_8_bit_pad_count():
    assert {252, 255, 261, 270} <= {weight_pad(case) for case in of("conv2d", "ok") if main_input(case).shape[1] > 500}


def changing_output(change):
    def call(case, inputs):
        [(name, output)] = cpu.call(case, inputs).items()
        data = output.data.copy()
        change(case, inputs, data)
        return {name: Tensor(output.dtype, data)}

    return call


def zero_counts_unwritten(case, inputs, data):
    if inputs["repeats"].data.size > 1:
        # The smallest subnormal: stale memory could not be nearer to 0.
        np.moveaxis(data.view(f"u{data.itemsize}"), case.attributes["axis"], 0)[inputs["repeats"].data == 0] = 1


def pad_count_overflows(case, inputs, data):
    if weight_pad(case) > 255:
        data[:, 0] = inputs["x"].dtype.round(np.array(np.nan))


def merely_copies(case, inputs, data):
    data[...] = inputs["var"].data


def constant_loses_its_imaginary_part(case, inputs, data):
    if data.dtype.kind == "c" and "constant_values" in inputs:
        data.imag[data.imag == inputs["constant_values"].data.imag] = 0


def negative_indices_wrap(case, inputs):
    indices, length = inputs["indices"].data, inputs["var"].shape[case.attributes["dimension"]]
    return cpu.call(case, {**inputs, "indices": Tensor(INT32, np.where(indices < 0, indices + length, indices))})


def pad_equal_to_axis_refused(case, inputs):
    shape, padding = case.inputs["self"].shape, case.attributes["padding"]
    return None if any(pad == shape[-1 - at // 2] for at, pad in enumerate(padding)) else cpu.call(case, inputs)


@pytest.mark.parametrize(
    ("op", "call", "reason"),
    [
        ("repeat_interleave_grad", changing_output(zero_counts_unwritten), "mismatch"),
        ("conv2d", changing_output(pad_count_overflows), "mismatch"),
        ("arg_max_grad", changing_output(merely_copies), "mismatch"),
        ("arg_max_grad", negative_indices_wrap, "mismatch"),
        ("pad_v2", changing_output(constant_loses_its_imaginary_part), "mismatch"),
        ("circular_pad_grad", pad_equal_to_axis_refused, "wrongly_rejected"),
    ],
)
def test_a_planted_fault_fails_some_cases_and_not_all(op, call, reason):
    setup = Setup(cpu.CpuBackend(call))
    results = [execute(case, setup) for case in of(op, "ok")]
    assert {(result.outcome, result.reason) for result in results} == {("pass", ""), ("fail", reason)}


def test_a_negative_case_fails_if_the_backend_accepts_it():
    negative = of("arg_max_grad", "reject")[0]
    accepting = Setup(cpu.CpuBackend(lambda case, inputs: {}))
    assert execute(negative, accepting).reason == "wrongly_accepted"
    mislabelled = replace(of("arg_max_grad", "ok")[0], validation=negative.validation)
    assert execute(mislabelled, Setup()).outcome != "pass"


def test_an_exception_in_the_backend_is_an_error_not_a_verdict():
    result = execute(of("pad_v2")[0], Setup(cpu.CpuBackend(lambda case, inputs: 1 / 0)))
    assert (result.outcome, result.reason, result.checked) == ("error", "backend_error", "nothing")
