"""Null for the results of the first phase, and an empty tensor in place of an optional output."""

import pytest

import opgold as api
from opgold.golden.expected import generate_inputs
from opgold.runners.cann.aclnn.binding import bind
from tests.helpers import explicit, given, load, shaped

HALVES = """
from opgold import declare

@declare.operator(
    aclnn="aclnnHalves(const aclTensor *x, aclTensor *out, aclTensor *restOptional)",
    inputs={"x": declare.tensor(None, declare.FLOATS)},
    outputs={"out": declare.like("x"), "rest": declare.like("x", optional=True, absent_if_empty=True)},
    null_status=declare.INNER_ERROR,
)
def halves(x, rest: declare.TensorSpec | None):
    return x / 2, rest and x / 2

@halves.in_torch
def _(x):
    return x / 2, x / 2
"""
SUITE = """
op: halves
nightly: [argument]
base: {dtype: float32, shape: [5]}
cases:
  empty: {x: &x {dtype: float32, shape: [3]}, rest: {shape: [0]}}
  empty_of_another_dtype: {x: *x, rest: {shape: [0], dtype: int8}, expect: reject, rule: rest_dtype}
  required_output: {x: *x, out: {shape: [0]}, expect: reject, rule: out_shape}
  no_executor: {x: *x, null_parameter: executor, expect: reject}
"""


@pytest.mark.parametrize("name", ["workspaceSize", "executor"])
def test_a_null_result_pointer_reaches_the_function(name):
    arguments = {"x": shaped("float32", 2), "paddings": given("int32", [[1, 1]])}
    case = explicit("pad_v2", **arguments, null_parameter=name, expect="reject", rule="not_null")
    [row] = api.run_cases([case], "sim").itertuples()
    assert (row.outcome, row.status, "workspace_size && executor" in row.message) == ("pass", 161001, True)


def test_an_empty_tensor_stands_for_an_absent_output(tmp_path):
    (tmp_path / "halves.py").write_text(HALVES)
    (tmp_path / "halves.yaml").write_text(SUITE)
    cases = {case.name: case for case in api.load_cases(ops=[tmp_path, "halves"], tier="nightly")}
    empty = cases["empty"]
    assert (list(empty.outputs), [each["shape"] for each in empty.record["outputs"]]) == (["out"], [[3], [0]])
    assert bind(empty, generate_inputs(empty)).arguments[2][1].shape == (0,)
    chosen = [case for name, case in cases.items() if not case.generated or name == "argument-rest-empty-float32"]
    assert len(chosen) == 6
    for backend in ("cpu", "sim"):
        assert set(api.run_cases(chosen, backend)["outcome"]) == {"pass"}


def test_lengths_that_follow_from_a_null_tensor_are_still_numbers():
    suite = "op: group_norm\nnightly: [argument]\nbase: {dtype: float32, shape: [2, 6, 5], group: 3}"
    case = next(each for each in load(suite, tier="nightly") if each.arguments["self"] is None)
    [row] = api.run_cases([case], "sim").itertuples()
    assert (row.outcome, row.status) == ("pass", 161001)
