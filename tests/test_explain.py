"""Findings: which conditions set failures apart, and how the bad elements lie."""

import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from opgold.golden.compare.pattern import pattern_of
from opgold.golden.spec.conditions import Condition
from opgold.golden.spec.traits import traits_of
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.tensors import Tensor
from opgold.reports.analysis.findings import find
from opgold.runners.execute import Setup, result_of
from tests.helpers import load, result_rows, spawn

SUITE = """
op: repeat_interleave_grad
nightly: [view, pair, random]
base: {dtype: float32, shape: [3, 7, 5], axis: 1}
vary: {dtype: [float16, bfloat16], axis: [0, -1], repeats: [zero_first, zero_last], repeats_dtype: [int64]}
"""


@cache
def cases():
    return load(SUITE, tier="nightly")


@cache
def traits():
    return {case.id: traits_of(case) for case in cases()}


def findings(reason_of):
    reasons = [reason_of(case) or "" for case in cases()]
    results = [
        result_of(case, Setup(), "fail" if why else "pass", why) for case, why in zip(cases(), reasons, strict=True)
    ]
    return find(results, traits())


def has_zero(case):
    return 0 in case.inputs["repeats"].integers()


def is_bfloat16(case):
    return case.inputs["y_grad"].dtype.name == "bfloat16"


def test_one_condition():
    [finding] = findings(lambda case: has_zero(case) and "unwritten")
    assert finding.explanation == f"all {len(finding.results)} failures have a zero in repeats; no passing case has"


def test_three_conditions():
    def fails(case):
        return has_zero(case) and is_bfloat16(case) and case.inputs["repeats"].dtype.name == "int64" and "mismatch"

    [finding] = findings(fails)
    conditions = finding.explanation.split("have ")[1].split(";")[0].split(" and ")
    assert sorted(conditions) == ["a zero in repeats", "dtype bfloat16", "repeats of dtype int64"]


def test_a_remainder():
    [finding] = findings(lambda case: case.outputs["x_grad"].shape[-1] % 16 == 0 and "unwritten")
    assert "have x_grad.shape[-1] a multiple of 16; no passing" in finding.explanation


def test_two_causes_with_one_reason_are_two_findings():
    def fails(case):
        return ((has_zero(case) and is_bfloat16(case)) or case.outputs["x_grad"].offset > 0) and "mismatch"

    first, second = (finding.explanation for finding in findings(fails))
    assert all(text in first for text in ("a zero in repeats", "dtype bfloat16", "no passing case"))
    assert "an offset view of x_grad" in second


def test_two_reasons_are_two_findings_though_one_condition_fits_both():
    chance = random.Random(0)
    found = findings(lambda case: has_zero(case) and chance.choice(["mismatch", "overrun"]))
    assert sorted(each.results[0].reason for each in found) == ["mismatch", "overrun"]
    assert all("a zero in repeats" in each.explanation and each.certainty == "only correlated" for each in found)


def test_cases_that_pass_by_luck_are_counted_and_not_explained_away():
    chance = random.Random(0)
    [finding] = findings(lambda case: has_zero(case) and chance.random() < 0.9 and "mismatch")
    assert "failures have a zero in repeats; so do " in finding.explanation


def test_failures_at_random_get_no_clean_explanation():
    chance = random.Random(0)
    found = findings(lambda case: chance.random() < 0.05 and "mismatch")
    assert [("no passing case has" in finding.explanation) for finding in found] == [False]


def test_a_lone_failure_and_a_total_one():
    assert "too few to compare" in findings(lambda case: case.name == "axis-0" and "crash")[0].explanation
    assert findings(lambda case: "crash")[0].explanation == "no case of this kind passes"
    assert findings(lambda case: "") == []


def test_failures_that_state_one_cause_are_one_finding_across_operators():
    failed = [result_of(case, Setup(), "fail", "mismatch") for case in cases()[:5]]
    stated = [replace(each, op=f"op{at % 2}", cause="a race") for at, each in enumerate(failed[:4])]
    first, second = find([*stated, failed[4]], traits())
    assert (first.summary, first.conditions, second.cause) == ("op0, op1: 4 mismatch; a race", (), "")


def test_conditions_survive_as_text_and_match_other_cases():
    [finding] = findings(lambda case: has_zero(case) and case.outputs["x_grad"].shape[-1] % 16 == 0 and "unwritten")
    read = [Condition.parsed(str(each)) for each in finding.conditions]
    assert tuple(read) == finding.conditions
    matching = {case for case, of_case in traits().items() if all(each.holds(of_case) for each in read)}
    assert matching == {result.case for result in finding.results}


def test_patterns_that_differ_in_a_number_count_as_one():
    [finding] = findings(lambda case: case.name.startswith("dtype") and "mismatch")
    patterned = [replace(each, pattern=f"the last {at + 2} of each row") for at, each in enumerate(finding.results)]
    assert "the last N of each row, such as the last 2" in replace(finding, results=tuple(patterned)).pattern


@pytest.mark.parametrize(
    ("where", "value", "text"),
    [
        (np.s_[..., -8:], 0, "the last 8 of each row, all zero"),
        (np.s_[:, 3], np.nan, "index 3 along axis 1, all NaN"),
        (np.s_[...], np.inf, "every element, all infinite"),
        (np.s_[1:], 2, "the last 2 along axis 0"),
        (np.s_[..., ::4], 2, "1 in every 4 of each row"),
        (np.s_[-1, -1, -3:], 2, "the last 3 of the tensor"),
        (np.s_[1, 2, 3], 2, "one element"),
        (np.s_[:, 0, :2], 2, "the first 1 along axis 1 and the first 2 of each row"),
        (([0, 1, 2], [4, 0, 2], [3, 17, 9]), 2, "scattered"),
    ],
)
def test_patterns(where, value, text):
    data = np.ones((3, 5, 20), np.float32)
    data[where] = value
    assert pattern_of(data != 1, Tensor(FLOAT32, data)) == text


def test_a_two_condition_fault_is_found_attributed_and_shrunk(suite, tmp_path):
    path = suite(SUITE)
    planted = ["--backend", "sim", "--fault", "long_float16_rows"]
    assert spawn("run", path, *planted, "--out", tmp_path).returncode == 0  # the core tier misses it

    ending = spawn("run", path, *planted, "--tier", "nightly", "--repeat", 1, "--out", tmp_path)
    failed = [row for row in result_rows(tmp_path).values() if row["outcome"] == "fail"]
    [finding] = {row["finding"] for row in failed}
    conditions = sorted(finding.split("failures have ")[1].split(";")[0].split(" and "))
    assert (ending.returncode, len(conditions), conditions[0]) == (1, 2, "dtype float16")
    assert conditions[1].startswith("x_grad.shape[-1] >= 2")
    for report in (ending.stdout, (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert all(text in report for text in ("dtype float16", "elements: the last 8 of each row", "all zero"))

    largest = max(failed, key=lambda row: int(row["elements"]))
    assert spawn("shrink", largest["case"], path, *planted, "--out", tmp_path / "small.yaml").returncode == 0
    [small] = load((tmp_path / "small.yaml").read_text(encoding="utf-8"))
    assert (int(largest["elements"]) > 10000, str(small.outputs["x_grad"]).endswith("256]")) == (True, True)
    assert (small.outputs["x_grad"].size, small.outputs["x_grad"].dtype.name) == (256, "float16")
    statuses = [
        spawn("run", tmp_path / "small.yaml", *more, "--out", tmp_path).returncode for more in (planted, planted[:2])
    ]
    assert statuses == [1, 0]
