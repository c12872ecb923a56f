"""The convolutions and average pools with channels last, which only their kernels take."""

import pytest

import opgold as api
from opgold.golden.spec.graph import members_of
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, only_expected, own_cases, shaped
from tests.helpers import load as load_text
from tests.importers.helpers import load, table

OPS = ("conv2d", "conv3d", "conv_transpose", "convolution_backward", "avg_pool", "avg_pool_backward")


def named(op, name):
    return next(case for case in own_cases(op) if case.name == name)


def test_worked_examples():
    assert only_expected(named("conv2d", "channels_last.worked_example")).golden.wide().tolist() == [[[[107], [171]]]]
    self = given("float32", [[[[1, 10], [3, 30], [8, 80]]]]) | {"format": "NHWC"}
    case = explicit("avg_pool", self=self, kernel_size=[1, 2], stride=[1])
    assert only_expected(case).golden.wide().tolist() == [[[[2, 20], [5.5, 55]]]]


@pytest.mark.parametrize("op", OPS)
def test_only_a_graph_gets_them(op):
    cases = [case for case in own_cases(op) if "_last" in case.name.partition(".")[0] and case.name.endswith(".base")]
    assert {case.validation.api_limits for case in cases} == {("channels_first",)}
    assert set(api.run_cases(cases, "sim-graph")["outcome"]) == {"pass"}


@pytest.mark.parametrize(
    ("op", "name", "tensors", "attributes"),
    [
        (
            "conv2d",
            "channels_last.base",
            ["[2, 9, 11, 12] NHWC", "[3, 2, 12, 20] HWCN", "[20]", "[2, 9, 5, 20] NHWC"],
            {"strides": (1, 1, 2, 1), "pads": (1, 1, 0, 0), "data_format": "NHWC"},
        ),
        (
            "conv_transpose",
            "channels_last.weight_format-ncdhw",
            [[2, 4, 10, 18, 6], "[2, 3, 4, 5, 18] NDHWC", "[18, 6, 2, 3, 4] NCDHW", "[2, 4, 10, 18, 6] NDHWC"],
            {"strides": (1, 1, 2, 3, 1), "output_padding": (0, 0, 1, 2, 0), "data_format": "NDHWC"},
        ),
        (
            "convolution_backward",
            "filter_last.base",
            ["[2, 18, 3, 5, 7] NCDHW", [2, 3, 4, 18, 6], "[2, 6, 2, 3, 2] NCDHW", "[2, 3, 4, 18, 6] DHWCN"],
            {"strides": (1, 1, 1, 1, 2), "data_format": "NCDHW"},
        ),
        (
            "avg_pool",
            "channels_last.base",
            ["[2, 7, 11, 5] NHWC", "[2, 4, 4, 5] NHWC"],
            {"ksize": (1, 3, 2, 1), "strides": (1, 2, 3, 1), "data_format": "NHWC"},
        ),
    ],
)
def test_the_node_has_its_attributes_in_the_order_of_its_format(op, name, tensors, attributes):
    case = named(op, name)
    call = case.source.graph_call_of(case)
    members = [member for _, member in members_of(call.inputs + call.outputs)]
    shown = [
        str(each.spec).removeprefix(each.spec.dtype.name) if each.name else each.spec.integers() for each in members
    ]
    assert shown == tensors
    assert {each.name: each.value for each in call.attributes}.items() >= attributes.items()


def test_a_kernel_that_reads_the_filter_with_channels_first_fails():
    def call(case, inputs):
        weight = inputs["weight"]
        misread = weight.data.reshape([weight.shape[at] for at in (3, 2, 0, 1)]).transpose(2, 3, 1, 0)
        return cpu.call(case, {**inputs, "weight": Tensor(weight.dtype, misread)})

    assert execute(named("conv2d", "channels_last.base"), Setup(cpu.CpuBackend(call))).reason == "mismatch"


def test_nightly_grows_valid_cases_without_views_from_such_a_base():
    base = "{dtype: float16, format: NHWC, shape: [2, 7, 11, 5], kernel_size: [3, 2]}"
    cases = load_text(f"op: avg_pool\nnightly: [around]\nbase: {base}", tier="nightly")
    assert len(cases) > 40
    assert {(case.expect, case.main_input.format, case.main_input.is_view) for case in cases} == {("ok", "NHWC", False)}


def test_older_socs_refuse_them():
    tensors = {
        "x": shaped("float16", 1, 2, 2, 2, format="NHWC"),
        "weight": shaped("float16", 2, 2, 2, 2, format="HWCN"),
    }
    assert explicit("conv2d", "ascend910b", **tensors, expect="reject", rule="format").validation.statuses == (161002,)


def test_a_kernel_row_with_channels_last_is_a_declared_case(tmp_path):
    row = {
        "op_name": "conv2dv2",
        "input_shapes": "((1, 5, 7, 3), (2, 1, 3, 4), None, None)",
        "input_dtypes": "('float16', 'float16', None, None)",
        "input_formats": "('NHWC', 'HWCN', None, None)",
        "output_shapes": "((1, 4, 4, 4),)",
        "output_dtypes": "('float16',)",
        "output_formats": "('NHWC',)",
        "attributes": "{'strides': [1, 1, 2, 1], 'data_format': 'NHWC'}",
    }
    [case] = load(table(tmp_path, row))
    assert (case.op, case.expect, case.attributes["stride"]) == ("conv2d", "ok", (1, 2))
