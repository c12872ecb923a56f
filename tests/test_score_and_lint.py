from dataclasses import replace
from functools import cache

import pytest

from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.spec.conditions import in_words
from opgold.golden.tensor import fills
from opgold.quality import score as scoring
from opgold.quality.lint import lint
from tests.helpers import load

BASE = "op: arg_max_grad\nbase: {dtype: float32, shape: [2, 3, 4], dimension: 1}\n"
CALL = "var: {dtype: int8, shape: [4, 3]}, updates: {dtype: int8, shape: [4]}, dimension: 1"


@cache
def nightly():
    return load_suite([], Selection(ops=["arg_max_grad"], tier="nightly"))


def test_nightly_leaves_no_survivor_and_each_thing_taken_from_it_leaves_some(monkeypatch):
    monkeypatch.setattr(scoring, "_known_calls", lambda like: nightly())  # only to save generating it again
    whole = scoring.score(nightly())
    assert (whole.survivors, len(whole.planted) > 400) == ([], True)
    assert all(covered == possible for covered, possible in whole.coverage.values())

    no_views = scoring.score([case for case in nightly() if not (case.outputs.get("y") and case.outputs["y"].is_view)])
    lost = [each.mutant for each in no_views.survivors if each.mutant.kind == "view"]
    assert (len(lost), {"view of y" in in_words(each.trigger) for each in lost}) == (8, {True})
    assert all(each.witness.outputs["y"].is_view for each in no_views.survivors)


def test_an_inconclusive_case_still_catches_a_refusal(monkeypatch):
    cases = load_suite([], Selection(ops=["convolution_backward"]))
    monkeypatch.setattr(scoring, "_known_calls", lambda like: cases)

    def survivors(suite):
        return {in_words(each.mutant.trigger) for each in scoring.score(suite).survivors}

    assert survivors([case for case in cases if case.name != "nothing_asked"]) > survivors(cases)


def test_meeting_a_trigger_is_not_enough(monkeypatch):
    """With indices that never hit, nothing that befalls `updates` can show."""
    monkeypatch.setattr(scoring, "_known_calls", lambda like: nightly())

    def missing(case):
        never = replace(case.inputs["indices"], fill=fills.values(case.inputs["indices"].dtype, [-1]))
        return replace(case, arguments={**case.arguments, "indices": never})

    views = [missing(case) for case in nightly() if case.name.startswith("view-updates_stepped")]
    survivors = {in_words(each.mutant.trigger): each.triggered for each in scoring.score(views).survivors}
    assert survivors["a stepped view of updates"] is True


def test_score_prints_survivors_and_coverage(opgold, suite):
    printed = " ".join(opgold("score", suite(BASE)).stdout.split())
    assert all(
        text in printed for text in ("rules 0/14", "dtypes 1/4", "ranks 1/9", "needs a case with", "CPU backend")
    )


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        (BASE + "vary: {dtype: all, rank: 1..3}", []),
        (BASE + "vary: {dtype: [fp32]}", ["same-as-base"]),
        (BASE + "vary: {rank: [3]}", ["same-as-base"]),
        (BASE + "tolerance: {ulp: 2}", ["needless-tolerance"]),
        (BASE + "vary: {indices: [out_of_range]}", ["unused-input"]),
        (BASE + "vary: {indices: [out_of_range]}\ndegenerate: [indices-out_of_range]", []),
        (
            BASE + f"cases: {{it: {{{CALL}, indices: {{dtype: int32, shape: [4], range: [100, 1000]}}}}}}",
            ["unused-input"],
        ),
        (BASE + f"cases: {{it: {{{CALL}, indices: {{dtype: int64, shape: [5]}}, expect: reject}}}}", ["two-rules"]),
        (
            "op: repeat_interleave_grad\nbase: {dtype: float16, shape: [4], repeats: 2, range: [1, 1]}",
            ["constant-golden"],
        ),
        (
            "op: conv2d\nbase: {dtype: float16, shape: [1, 1, 1, 1], out_channels: 2, kernel: [2, 2],\n"
            "  dilation: [2, 2], padding: [1, 1]}",
            ["unused-input"] * 2,
        ),
    ],
)
def test_each_check(text, checks):
    assert [each.check for each in lint(load(text)) if not each.check.startswith("untested")] == checks


def test_lint_names_the_place_and_what_has_no_case(opgold, suite):
    ending = opgold("lint", path := suite(BASE + "vary:\n  dimension: [1, 3]"))
    assert (ending.returncode, f"{path}:4: same-as-base: arg_max_grad/dimension-1 " in ending.stdout) == (1, True)
    assert "untested-dtype: no valid case of arg_max_grad has: float16, int32, int8" in ending.stdout
    assert ("axis_length" in ending.stdout, "dimension_range" in ending.stdout) == (True, False)
    assert "did you mean 'base'" in opgold("lint", suite(BASE + "degenerate: [bsae]")).stderr
