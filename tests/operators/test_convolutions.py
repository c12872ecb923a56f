"""Conv1D and Conv3D, and how the convolutions share one aclnn function."""

import numpy as np
import pytest

from opgold.golden.spec import contract
from opgold.golden.spec.calls import served_by
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, only_expected, operator_named, own_cases, shaped
from tests.importers.helpers import atk_file, attribute, load, skip_reasons, table, tensor_item, write

OPS = ("conv1d", "conv2d", "conv3d")
FORMATS = {1: "NCL", 2: "NCHW", 3: "NCDHW"}


def named(op, name):
    return next(case for case in own_cases(op) if case.name == name)


@pytest.mark.parametrize(
    ("op", "name", "wanted"),
    [
        ("conv1d", "worked_example", [21.5, 32.5, 43.5, 54.5]),
        ("conv1d", "worked_example_strided", [20, 41, 3]),
        ("conv3d", "worked_example", [[[58.5, 68.5], [88.5, 98.5]]]),
        ("conv3d", "worked_example_strided", [[[15]], [[25]]]),
    ],
)
def test_worked_examples(op, name, wanted):
    assert only_expected(named(op, name)).golden.wide().tolist() == [[wanted]]


def changed(name, change):
    def call(case, inputs):
        attributes = case.attributes | {name: change(case.attributes[name])}
        return cpu.compute(case.operator, inputs, attributes, case.outputs, case.soc, case.arithmetic)

    return call


def without_bias(case, inputs):
    return cpu.call(case, {name: tensor for name, tensor in inputs.items() if name != "bias"})


def flipped_in_depth(case, inputs):
    weight = inputs["weight"]
    return cpu.call(case, {**inputs, "weight": Tensor(weight.dtype, np.flip(weight.data, 2))})


@pytest.mark.parametrize(
    ("op", "name", "call"),
    [
        ("conv1d", "frames.bias-true", without_bias),
        ("conv1d", "padding-0_2", changed("padding", lambda pads: pads[::-1])),
        ("conv1d", "dtype-float32", changed("cube_math_type", lambda _: 3)),
        ("conv3d", "base", flipped_in_depth),
        ("conv3d", "pointwise.base", without_bias),
        ("conv3d", "dtype-float32", changed("cube_math_type", lambda _: 2)),
    ],
)
def test_a_wrong_kernel_fails(op, name, call):
    assert execute(named(op, name), Setup(cpu.CpuBackend(call))).reason == "mismatch"


def volume(**changes):
    return {"x": shaped("float16", 1, 1, 2, 2, 2), "weight": shaped("float16", 1, 1, 1, 1, 1), **changes}


@pytest.mark.parametrize(
    ("changes", "limits"),
    [
        ({"stride": [64, 63, 63], "padding": [256, 0, 255], "dilation": [256, 255, 255]}, ()),
        ({"stride": [1, 1, 64]}, ("steps_within_limits",)),
        ({"padding": [0, 256, 0]}, ("steps_within_limits",)),
        ({"weight": shaped("float16", 1, 1, 1, 63, 65), "padding": [0, 32, 32]}, ()),
        ({"weight": shaped("float16", 1, 1, 1, 64, 64), "padding": [0, 32, 32]}, ("kernel_within_limits",)),
    ],
)
def test_the_limits_of_the_3d_kernel_spare_the_depth(changes, limits):
    assert explicit("conv3d", **volume(**changes)).validation.api_limits == limits


@pytest.mark.parametrize(("soc", "statuses"), [("ascend950", (161002,)), ("ascend910b", ())])
def test_only_ascend950_is_known_to_refuse_ndhwc(soc, statuses):
    weight = shaped("float16", 1, 1, 1, 1, 1, format="NDHWC")
    assert (
        explicit("conv3d", soc, **volume(weight=weight, expect="reject", rule="format")).validation.statuses == statuses
    )


@pytest.mark.parametrize("op", OPS)
def test_each_case_stays_with_its_operator_and_no_negative_is_a_valid_call_of_another(op):
    operators = list(map(operator_named, OPS))
    for case in own_cases(op):
        values = {**case.arguments, "input": case.arguments["x"], "transposed": False}
        assert served_by([(each, each.apis[0]) for each in operators], values)[0].name == op, case.name
        if case.expect == "reject":
            assert all(contract.validate(each, case.arguments, case.soc).broken for each in operators), case.name


def atk_case(dims, bias=None, **more):
    tensors = [tensor_item("fp16", [1, 2, *[4] * dims]), tensor_item("fp16", [3, 2, *[2] * dims])]
    ones, zeros = attribute((1,) * dims), attribute((0,) * dims)
    rest = [ones, zeros, ones, attribute(False, "attr_bool"), zeros, attribute(1), attribute(0, "int8_t")]
    inputs = [*tensors, bias or tensor_item("fp16", [3]), *rest, attribute(FORMATS[dims], "non_param", name="format")]
    return {"aclnn_name": "aclnnConvolution", "inputs": inputs, **more}


def ttk_row(dims):
    ones, zeros = (1,) * dims, (0,) * dims
    steps = {"stride": ones, "padding": zeros, "dilation": ones, "outputPadding": zeros}
    return {
        "api_name": "aclnnConvolution",
        "tensor_view_shapes": repr(((1, 2, *[4] * dims), (3, 2, *[2] * dims), None, (1, 3, *[3] * dims))),
        "tensor_formats": repr((FORMATS[dims],) * 4),
        "tensor_dtypes": repr(("float16",) * 4),
        "attributes": repr({**steps, "transposed": False, "groups": 1, "cubeMathType": 0}),
    }


def test_a_row_goes_to_the_operator_of_its_rank(tmp_path):
    files = atk_file(tmp_path, *map(atk_case, FORMATS)), table(tmp_path, *map(ttk_row, FORMATS))
    assert [(case.op, case.skip_reason) for case in load(*files)] == [(op, None) for op in OPS] * 2
    assert [case.op for case in load(*files, ops=["conv3d"])] == ["conv3d"] * 2


def test_a_row_that_cannot_be_read_costs_only_itself(tmp_path):
    rows = {**ttk_row(3), "attributes": "{'stride': 2.5}"}, {**ttk_row(3), "tensor_view_shapes": "(("}, ttk_row(3)
    assert skip_reasons(load(table(tmp_path, *rows))) == [("skip", "not_covered"), ("error", "bad_row"), None]


def test_a_bias_of_rank_0_is_absent_only_where_an_executor_can_make_it_so(tmp_path):
    write(tmp_path / "executor.py", "@register('own')\nclass Api:\n def init_by_input_data(self, data): data[2] = 0\n")
    cases = (atk_case(3, tensor_item("fp16", []), aclnn_api_type=name) for name in ("own", "other"))
    absent, kept = load(atk_file(tmp_path, *cases))
    assert (list(absent.inputs), skip_reasons([absent, kept])) == (["x", "weight"], [None, ("skip", "not_covered")])


@pytest.mark.parametrize(("pads", "padding"), [([1, 1, 0, 0, 0, 0], (1, 0, 0)), ([2, 0, 0, 0, 0, 0], None)])
def test_a_kernel_row_is_covered_if_its_pads_are_symmetric(tmp_path, pads, padding):
    row = {
        "op_name": "conv3dv2",
        "input_shapes": "((1, 2, 3, 4, 5), (3, 2, 1, 1, 1), None, None, None, None)",
        "input_dtypes": "('float16', 'float16', None, None, None, None)",
        "input_formats": "('NCDHW', 'NCDHW', None, None, None, None)",
        "output_shapes": "((1, 3, 5, 4, 5),)",
        "output_dtypes": "('float16',)",
        "output_formats": "('NCDHW',)",
        "attributes": repr({"strides": [1] * 5, "pads": pads}),
    }
    [case] = load(table(tmp_path, row))
    assert case.arguments.get("padding") == padding
