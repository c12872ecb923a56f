import re

import pytest

from opgold.golden.spec.socs import SOCS
from opgold.golden.tensor.dtypes import DTYPES
from opgold.runners.cann.graph import nodes
from opgold.runners.sim.faults import known_faults
from opgold.runners.sim.graph.backend import FAULTS_FILE
from opgold.runners.sim.graph.build import SOURCES
from tests.aclnn.helpers import verdicts
from tests.graph.helpers import cases, run_all, run_one
from tests.helpers import CATALOGUE, own_cases

PASS, VALID, NEGATIVE = ("pass", ""), "pad_v2/base", "pad_v2/paddings-too_few"
PAST_DEFECTS = {
    "any_indices_shape": ("arg_max_grad", "wrongly_accepted", 5),
    "no_axis_limit": ("arg_max_grad", "wrongly_accepted", 1),
    "complex_pad_refused": ("pad_v2", "wrongly_rejected", 8),
    "pad_constant_required": ("pad_v2", "wrongly_rejected", 10),
}
MISMATCH, MISSING = ("fail", "mismatch"), ("error", "install_fault")
OF_A_VALID_CASE = {
    "wrong_inferred_shape": (MISMATCH, "GE inferred float16[5, 8, 32, 1], but it should be float16[5, 8, 32]"),
    "wrong_inferred_dtype": (MISMATCH, "GE inferred float32[5, 8, 32]"),
    "shape_not_inferred": (MISMATCH, "GE inferred float16[]"),
    "dtype_not_inferred": (MISMATCH, "GE inferred float32[5, 8, 32]"),
    "wrong_when_static": (MISMATCH, "only with static shapes"),
    "wrong_when_dynamic": (MISMATCH, "only with dynamic shapes"),
    "short_output": (MISMATCH, "GE gave 1280 bytes"),
    "operator_missing": (MISSING, "GE has no operator of the type PadV2"),
    "kernel_missing": (MISSING, "EZ3003"),
    "no_memory": (("error", "out_of_memory"), "EL0004"),
    "device_error": (("fail", "device_error"), "507035"),
    "crash": (("fail", "crash"), "SIGSEGV"),
    "hang": (("fail", "timeout"), "during RunGraph"),
    "device_lost": (("fail", "device_error"), "a graph of ArgMaxGrad that ran before now fails"),
    "everything_refused": (("fail", "wrongly_rejected"), "RunGraph returned FAILED"),
}


def test_each_fault_is_planted_and_tested():
    lines = [line for file in SOURCES.glob("*.*") for line in file.read_text().splitlines() if "planted(" in line]
    planted = {name for line in lines for call in re.findall(r"planted\([^)]*", line) for name in call.split('"')[1::2]}
    assert planted == set(known_faults(FAULTS_FILE))
    assert planted == {*PAST_DEFECTS, *OF_A_VALID_CASE, "nondeterministic", "long_float16_rows"}


@pytest.mark.parametrize("soc", SOCS)
def test_the_core_tier_agrees_with_the_kernels_in_every_way_of_compiling(soc):
    results = run_all([*own_cases("pad_v2", soc), *own_cases("arg_max_grad", soc)], graph_shapes=list(nodes.SHAPES))
    assert [each.failure_text() for each in results if each.is_bad] == []
    passed = [each for each in results if each.outcome == "pass"]
    assert {each.checked for each in passed} == {"values", "status"}
    assert not any(each.on_device for each in results)
    if soc == "ascend950":
        assert {each.dtype for each in passed if each.op == "pad_v2" and each.expect == "ok"} == set(map(str, DTYPES))
        assert all(each.outcome == "pass" for each in results if each.expect == "ok")


def test_every_bound_operator_goes_through_the_bridge():
    def first(name):
        valid = (case for case in own_cases(name) if case.expect == "ok" and not case.skip_reason)
        return next((case for case in valid if not nodes.why_no_graph(case)), None)

    results = run_all([case for case in map(first, CATALOGUE.names) if case])
    assert len(results) > 40
    assert [each.failure_text() for each in results if each.outcome != "pass"] == []


@pytest.mark.parametrize("fault", PAST_DEFECTS)
def test_the_core_tier_catches_a_past_defect(fault):
    op, reason, count = PAST_DEFECTS[fault]
    failed = [each for each in run_all(own_cases(op), faults=[fault]) if each.outcome == "fail"]
    assert [each.reason for each in failed] == [reason] * count


@pytest.mark.parametrize("fault", OF_A_VALID_CASE)
def test_a_fault_costs_its_own_case_alone(fault):
    verdict, text = OF_A_VALID_CASE[fault]
    around = cases("arg_max_grad/base", VALID, "pad_v2/worked_example")
    results = run_all(around, faults=[f"{fault}={VALID}"], timeout=3 if fault == "hang" else None)
    assert verdicts(results) == [PASS, verdict, PASS]
    assert text in results[1].message


@pytest.mark.parametrize("fault", ["operator_missing", "kernel_missing", "everything_refused"])
@pytest.mark.parametrize("negative", [NEGATIVE, "arg_max_grad/dimension-4"])
def test_an_operator_that_is_not_installed_refuses_nothing(fault, negative):
    assert verdicts([run_one(negative), run_one(negative, faults=[fault])]) == [PASS, MISSING]


def test_a_refusal_for_want_of_an_optional_input_shows_nothing():
    results = run_all(cases(NEGATIVE, "pad_v2/odd_count_of_pads"), faults=["pad_constant_required"])
    assert verdicts(results) == [PASS, MISSING]


def test_a_device_that_was_lost_has_refused_nothing():
    results = run_all(cases(NEGATIVE, "pad_v2/paddings-too_many"), faults=["device_lost=*/paddings-too_many"])
    assert verdicts(results) == [PASS, ("fail", "wrongly_accepted")]


def test_runs_of_one_graph_must_agree():
    assert run_one(VALID, faults=["nondeterministic"], repeat=2).reason == "nondeterministic"
    assert (run_one(VALID, repeat=3).outcome, run_one(VALID, repeat=3).calls) == ("pass", 6)


def test_only_the_shapes_that_are_asked_for_are_compiled():
    asked = ("static", "dynamic", "any_rank", "static,no_constants")
    outcomes = [run_one(VALID, faults=["wrong_when_dynamic"], graph_shapes=[each]).outcome for each in asked]
    assert outcomes == ["pass", "fail", "fail", "fail"]


@pytest.mark.parametrize(
    ("option", "complaint"),
    [("ge.exec.precision_mode", "float32 in float16"), (nodes.DYNAMIC_MODE, "for static shapes")],
)
def test_the_audit_notices_a_missing_option(option, complaint, monkeypatch):
    monkeypatch.delitem(nodes.AS_GIVEN, option, raising=False)
    monkeypatch.setattr(nodes, "DYNAMIC_MODE", "ge.other" if option == nodes.DYNAMIC_MODE else nodes.DYNAMIC_MODE)
    result = run_one(VALID)
    assert (result.reason, complaint in result.message) == ("harness_error", True)


def test_either_means_keeps_a_node_from_being_folded(monkeypatch):
    empty = "arg_max_grad/shape-empty_axis"
    monkeypatch.delitem(nodes.AS_GIVEN, "ge.oo.constantFolding")
    assert run_one(empty).outcome == "pass"
    monkeypatch.setattr(nodes, "_NOT_FOLDED", ("_other", "Bool", True))
    assert "would fold" in run_one(empty).message
    monkeypatch.setitem(nodes.AS_GIVEN, "ge.oo.constantFolding", "false")
    assert run_one(empty).outcome == "pass"
