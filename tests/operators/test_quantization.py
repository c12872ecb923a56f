"""The quantisers: worked examples, and faults that must fail."""

import numpy as np
import pytest
import torch

from opgold.declare import Tensor, bounded, casts, dtypes
from opgold.golden.compare.judge import judge
from opgold.golden.expected import _expected, generate
from opgold.golden.ops.quantization import _quantized
from opgold.golden.spec.arithmetic import Arithmetic
from opgold.golden.tensor.tensors import TensorSpec
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, own_cases, shaped


def case_of(op, name):
    return next(case for case in own_cases(op, "ascend950") if case.name == name)


def outcome(case, call=cpu.call):
    return execute(case, Setup(cpu.CpuBackend(call))).outcome


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("dynamic_quant", {"y": [[127, 2, -4, 1], [-127, 0, 2, 50]], "scale": [1, 2]}),
        ("dynamic_quant_v2", {"y": [[-128, -28, 2, 127]], "scale": [1], "offset": [-28]}),
        ("ascend_quant", {"y": [[0, 2, 2, 127], [0, -2, -2, -128]]}),
        ("ascend_anti_quant", {"y": [[1, 4.5, -240], [0, -1.5, 270]]}),
        ("quantize", {"out": [[0, 2, 127], [2, 2, -128]]}),
        ("trans_quant_param", {"out": [0x40403F800000, 0x7FE0BF000000, 0x5FE03F800000]}),
        ("dynamic_mx_quant", {"y": [6, -0.5, 2, 4], "mxscale": [[2, 2.0**-127]]}),
        ("add_rms_norm_quant", {"y1": [[5, -2, 6, -128]], "y2": [[1, -2, 3, -50]], "x": [[1, -1, 1, -1]]}),
        ("add_rms_norm_quant_v2", {"y1": [[5, -2, 6, -128]], "rms_norm": [[0.5, -1, 1.5, -200]]}),
        ("add_rms_norm_dynamic_quant", {"y1": [[1, -2, 3, -127]], "scale1": [1]}),
        ("dequant_swiglu_quant", {"y": [[25, -23]]}),
        ("rms_norm_quant", {"y": [[7, -1, 5, -128]]}),
        ("flat_quant", {"out": [[[7, 4], [2, -8]]], "quant_scale": [1]}),
        ("layer_norm_quant", {"res": [[7, -1, 5, -128]]}),
    ],
)
def test_a_worked_example(op, expected):
    found = generate(case_of(op, "worked_example")).expected
    assert {name: found[name].golden.wide().tolist() for name in expected} == expected


@pytest.mark.parametrize(
    ("op", "name"),
    [
        *((op, "base") for op in ("dynamic_quant_v2", "quantize", "dynamic_mx_quant", "layer_norm_quant")),
        *(("dynamic_quant", f"dst_type-{dtype}") for dtype in ("int4", "hifloat8", "float8_e5m2", "float8_e4m3fn")),
        ("dynamic_quant", "packed.base"),
        ("ascend_quant", "dst_type-float8_e4m3fn"),
        ("add_rms_norm_quant", "dtype-bfloat16"),
        ("add_rms_norm_quant_v2", "dst_type-float8_e5m2"),
        ("add_rms_norm_dynamic_quant", "dtype-bfloat16"),
        ("dequant_swiglu_quant", "dst_type-float4_e2m1"),
        ("rms_norm_quant", "dst_type-int4"),
        *(("flat_quant", name) for name in ("dtype-bfloat16", "dst_type-float4_e2m1")),
        *(("swiglu_group_quant", name) for name in ("base", "mx.dst_type-float4_e2m1")),
    ],
)
def test_a_truncating_quantiser_fails(op, name, monkeypatch):
    right = _quantized.in_torch

    def truncating(values, dtype, rounding="nearest"):
        cut = casts.saturating_round(values.double().numpy(), dtype, "trunc")
        return right(torch.from_numpy(cut).float(), dtype)

    assert outcome(case_of(op, name)) == "pass"
    monkeypatch.setattr(_quantized, "in_torch", truncating)
    assert outcome(case_of(op, name)) == "fail"


@pytest.mark.parametrize(
    ("op", "name"),
    [
        ("dynamic_quant", "shape-square"),
        ("dynamic_quant_v2", "hifloat8.base"),
        ("ascend_quant", "shape-square"),
        ("ascend_anti_quant", "shape-square"),
        ("quantize", "shape-cube"),
        ("add_rms_norm_quant", "shape-square"),
        ("add_rms_norm_dynamic_quant", "shape-square"),
    ],
)
def test_a_scale_on_the_wrong_axis_fails(op, name):
    case = case_of(op, name)

    def swapped(tensors):
        return {
            key: Tensor(each.dtype, each.data.swapaxes(-1, -2).copy()) if each.shape == case.main_input.shape else each
            for key, each in tensors.items()
        }

    assert outcome(case) == "pass"
    assert outcome(case, lambda case, inputs: swapped(cpu.call(case, swapped(inputs)))) == "fail"


@pytest.mark.parametrize(
    ("op", "name", "output"),
    [
        ("dynamic_mx_quant", "base", "mxscale"),
        ("dynamic_mx_quant", "rounded_up.base", "mxscale"),
        ("swiglu_group_quant", "mx.base", "y_scale"),
        ("flat_quant", "dst_type-float4_e2m1", "quant_scale"),
        ("dynamic_quant", "base", "scale"),
        ("dequant_swiglu_quant", "base", "scale"),
    ],
)
def test_the_scale_of_a_neighbour_fails(op, name, output):
    def shifted(case, inputs):
        found = dict(cpu.call(case, inputs))
        return found | {output: Tensor(found[output].dtype, np.roll(found[output].data, 1, 0 if "mx" not in op else 1))}

    assert outcome(case_of(op, name), shifted) == "fail"


@pytest.mark.parametrize(
    ("dtype", "value", "error", "rounding", "allowed"),
    [
        (dtypes.INT8, 2.5, 0, "nearest", {2}),
        (dtypes.INT8, 2.5, 1e-6, "nearest", {2, 3}),
        (dtypes.INT8, 2.501, 1e-6, "nearest", {3}),
        (dtypes.INT8, 3, 1e-6, "floor", {2, 3}),
        (dtypes.INT4, 99, 1, "nearest", {7}),
        (dtypes.FLOAT8_E4M3FN, 17, 1e-6, "nearest", {16, 18}),
        (dtypes.FLOAT8_E4M3FN, 17.1, 1e-6, "nearest", {18}),
        (dtypes.FLOAT8_E4M3FN, 1e9, 1, "nearest", {448}),
        (dtypes.HIFLOAT8, 1.0625, 0, "nearest", {1.125}),
        (dtypes.FLOAT4_E2M1, 5, 1e-6, "nearest", {4, 6}),
        (dtypes.FLOAT4_E2M1, -2.1, 1e-6, "floor", {-3}),
        (dtypes.FLOAT4_E2M1, 2.5, 0, "away", {3}),
    ],
)
def test_a_step_allows_both_sides_within_the_error_and_no_others(dtype, value, error, rounding, allowed):
    case, result = case_of("ascend_quant", "base"), casts.quantized(bounded(np.array([value]), error), dtype, rounding)
    expected = _expected(case.operator.outputs[0], TensorSpec(dtype, (1,)), result, Arithmetic())
    budget = expected.budget(Setup().tolerances, case.op, None)
    every = [Tensor(dtype, np.array([code], np.uint8).view(dtype.storage)) for code in range(2**dtype.bits)]
    assert {each.wide().item() for each in every if judge(each, expected, budget).passed} == allowed


@pytest.mark.parametrize(
    ("scale", "elements", "verdict"),
    [(0.5, [4, 2], "pass"), (0.25, [6, 4], "pass"), (0.25, [6, 2], "fail"), (1, [1.5, 1], "fail")],
)
def test_of_two_right_scales_the_elements_must_fit_the_one_that_is_given(scale, elements, verdict):
    """1.751 is above 7 / 4, but not as a bfloat16."""
    case = explicit("dynamic_mx_quant", x=given("float16", [1.751, 1]), scale_alg=2, dst_type_max=7)
    values = {"y": elements, "mxscale": [[scale, 0]]}
    outputs = {
        name: Tensor(spec.dtype, spec.dtype.round(np.array(values[name], float))) for name, spec in case.outputs.items()
    }
    assert outcome(case, lambda case, inputs: outputs) == verdict


@pytest.mark.parametrize("dst_type", ["float8_e5m2", "float4_e2m1"])
def test_a_call_that_leaves_rows_unwritten_is_not_judged(dst_type):
    tensors = {"x": shaped("float16", 4, 256), "group_index": given("int64", [1, 2])}
    case = explicit("swiglu_group_quant", **tensors, quant_mode=1, round_scale=True, dst_type=dst_type)
    assert execute(case, Setup()).reason == "inconclusive"


@pytest.mark.parametrize("op", ["add_rms_norm_quant", "add_rms_norm_quant_v2"])
def test_a_float8_result_that_does_not_saturate_fails(op, monkeypatch):
    right = _quantized.in_torch

    def overflowing(values, dtype):
        return right(values, dtype).masked_fill(values.abs() > _quantized.largest(dtype), torch.nan)

    assert outcome(case_of(op, "float8_saturates")) == "pass"
    monkeypatch.setattr(_quantized, "in_torch", overflowing)
    assert outcome(case_of(op, "float8_saturates")) == "fail"
