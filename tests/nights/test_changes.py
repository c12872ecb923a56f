"""From one night to the next: matching, changes, the trend, and calibration."""

from dataclasses import replace

import pytest
import yaml

from opgold.cases.loader.tolerance_file import read_tolerances
from opgold.golden.spec.traits import Traits
from opgold.golden.store.fingerprint import identity
from opgold.golden.tensor.dtypes import FLOAT16
from opgold.reports.analysis.changes import Kind, changes_between
from opgold.reports.analysis.report import report_of
from opgold.reports.analysis.trend import trend_of
from opgold.reports.records.folder import begin
from tests.helpers import CATALOGUE, explicit, given, load, shaped
from tests.nights.helpers import ON_DEVICE, output, result, run_info, run_of, stored


def changes(old, new, seed=0, **info):
    found = changes_between(run_of(old, **info), run_of(new, seed=seed, **info)).by_kind
    return {kind.name.lower(): [each.case.split("/")[1] for each in cases] for kind, cases in found.items() if cases}


def test_identity_is_of_what_a_case_asks():
    text = "op: repeat_interleave_grad\ncases:\n  NAME: {y_grad: {dtype: float32, shape: [4]}, repeats: REPEATS}"

    def of(name="a", repeats="{dtype: int32, values: [1, 3]}", **selection):
        return identity(load(text.replace("NAME", name).replace("REPEATS", repeats), **selection)[0])

    assert of() == of("renamed", seed=5, soc="ascend910b")
    assert len({of(), of(repeats="{dtype: int32, values: [3, 1]}"), of(repeats="{dtype: int64, values: [1, 3]}")}) == 3
    x, weight = shaped("float32", 1, 1, 2, 2), given("float32", [[[[1]]]])
    kinds = [{}, {"hf32": True}, {"stride": [2, 2]}, {"x": shaped("float32", 1, 1, 2, 2, range=[0, 1])}]
    assert len({identity(explicit("conv2d", **{"x": x, "weight": weight} | kind)) for kind in kinds}) == 4


def test_drawn_paddings_keep_their_identity_under_another_seed():
    text = (
        "op: pad_v2\ncases: {a: {x: {dtype: int8, shape: [2]}, paddings: {dtype: int32, shape: [2], range: [0, 99]}}}"
    )
    one, other = (load(text, seed=seed)[0] for seed in (0, 1))
    assert (one.outputs != other.outputs, identity(one)) == (True, identity(other))


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("pass", "pass", None),
        ("pass", "fail", "new_failure"),
        ("pass", "error", "new_failure"),
        ("skip", "fail", "new_failure"),
        ("error", "fail", "new_failure"),
        ("fail", "fail", "still_failing"),
        ("xfail", "fail", "still_failing"),
        ("fail", "xfail", None),
        ("pass", "xfail", "newly_known"),
        ("fail", "pass", "fixed"),
        ("xfail", "pass", "fixed"),
        ("pass", "skip", "newly_skipped"),
        ("fail", "skip", "newly_skipped"),
        ("skip", "skip", None),
        ("skip", "pass", None),
    ],
)
def test_each_change_of_outcome(old, new, kind):
    assert changes([result("a", old)], [result("a", new)]) == ({kind: ["a"]} if kind else {})


def test_a_failure_of_another_kind_is_new():
    assert changes([result("a", "fail")], [result("a", "fail", "crash")]) == {"new_failure": ["a"]}


@pytest.mark.parametrize(
    ("reason", "old_flags", "columns"),
    [
        ("mismatch", {}, {"budget": "9 ULP"}),
        ("mismatch", {"nan_first": True}, {}),
        ("nondeterministic", {"repeat": 3}, {}),
        ("overrun", {}, {"used_padding": True}),
    ],
)
def test_a_looser_check_is_no_fix(reason, old_flags, columns):
    found = changes_between(run_of([result("a", "fail", reason)], **old_flags), run_of([result("a", **columns)]))
    assert found.words() == {"conv2d/a": "other_rule"}


def test_an_error_that_becomes_a_skip_is_new_unless_the_contract_always_skips_it():
    skips = [result("a", "skip", "api_not_installed"), result("b", "skip", "unchecked_rule")]
    assert changes([result("a", "error"), result("b", "error")], skips) == {"newly_skipped": ["a"]}


@pytest.mark.parametrize(("outcome", "reason", "status"), [("fail", "", 0), ("error", "", 1), ("skip", "not_run", 1)])
def test_diff_is_not_green_where_an_old_gap_could_hide_a_new_failure(opgold, tmp_path, outcome, reason, status):
    run = stored(tmp_path, [result("a"), result("b", outcome, reason)])
    assert opgold("diff", run, run).returncode == status


def test_report_keeps_a_runs_verdict_and_leaves_other_runs_alone(opgold, tmp_path):
    old = stored(tmp_path / "old", [result("a")])
    new = stored(tmp_path / "new", [result("a"), result("b", "skip")], fail_on_skip=True)
    assert "Not green" in opgold("report", new, "--out", tmp_path / "trend.html").stdout
    assert "is the report of another run" in opgold("report", old, new, "--out", old).stderr


def test_a_green_headline_owns_up_to_vanished_cases():
    report = report_of(run_of([result("a")]), run_of([result("a"), result("b")]))
    assert report.headline == "Green on cpu (no device): 1 passed; but 1 of the baseline vanished"


def test_a_renamed_case_is_found_and_a_reused_name_is_no_fix():
    old = [result("a", "fail"), result("b", "fail"), result("c")]
    new = [result("z", "fail", identity="a"), result("b", identity="easier")]
    assert changes(old, new) == {"still_failing": ["z"], "renamed": ["z"], "vanished": ["b", "c"], "added": ["b"]}


def test_twins_keep_their_namesakes():
    old = [result(name, outcome, identity="same") for name, outcome in [("a", "fail"), ("b", "pass"), ("c", "pass")]]
    assert changes(old, old[:0:-1]) == {"vanished": ["a"]}


def test_random_cases_of_another_seed_have_not_vanished():
    old, new = ([result("base"), result(f"random-s{seed}-0", factor="random")] for seed in (0, 1))
    assert changes(old, new, seed=1) == {"added": ["random-s1-0"]}
    assert changes(old, new[:1], seed=1) == changes(old, new[:1]) == {"vanished": ["random-s0-0"]}


def test_error_that_grew_on_the_same_data():
    def night(*errors):
        return [result(str(at), outputs=(output(rmse=error),)) for at, error in enumerate(errors)]

    assert changes(night(1e-4, 1e-4, 0, 0, 1e-4), night(1.1e-4, 2e-4, 0, 1e-9, 0)) == {"error_grew": ["1", "3"]}


def test_on_other_data_only_error_beyond_all_of_the_baseline_has_grown():
    def night(*shares):
        return [result(str(at), outputs=(output(rmse=used, tolerance_used=used),)) for at, used in enumerate(shares)]

    assert changes(night(0.01, 0.49, 0.4), night(0.5, 0.1, 0.99), seed=1) == {"error_grew": ["2"]}


def test_device_time_is_compared_only_on_a_device():
    old, new = (
        [result(str(at), device_ms=ms) for at, ms in enumerate(each)] for each in ([1, 1, 0.01], [1.2, 2, 0.03])
    )
    assert changes(old, new, **ON_DEVICE) == {"slower": ["1"]}
    assert changes(old, new, backend="sim", chip="simulated") == {}


def night(old=0, wide=0, other=0, seed=0):
    """So many random cases hit an old bug, a new one that is wider, and another new one."""
    kinds = {"good": (12, []), "old": (old, ["wide", "narrow"]), "wide": (wide, ["wide"]), "other": (other, ["other"])}
    flags = {f"random-s{seed}-{kind}{at}": has for kind, (count, has) in kinds.items() for at in range(count)}
    results = [result(name, "fail" if has else "pass", factor="random") for name, has in flags.items()]
    traits = {f"conv2d/{name}": Traits(frozenset(has), {}) for name, has in flags.items()}
    return run_of(results, traits=traits, seed=seed)


def test_an_old_bug_in_new_random_cases_is_no_news_but_another_bug_is():
    report = report_of(night(old=11, other=7, seed=1), night(old=12))
    assert [(each.is_new, len(each.results)) for each in report.findings] == [(True, 7), (False, 11)]
    assert "all 7 failures have other" in report.findings[0].explanation
    assert report.findings[0].novelty == "new; in the baseline, 7 absent"
    assert report.headline.endswith("18 failed (7 new)")


def test_a_wider_bug_does_not_hide_behind_an_old_one():
    assert report_of(night(old=3, wide=40, seed=1), night(old=3)).findings[0].is_new


@pytest.mark.parametrize(
    ("outcome", "status", "printed"),
    [
        ("pass", 0, "no change"),
        ("fail", 1, "conv2d/a: pass -> fail (mismatch)"),
        ("skip", 1, "newly skipped: 1\n  conv2d/a: pass -> skip (api_limit)"),
    ],
)
def test_diff(opgold, tmp_path, outcome, status, printed):
    old, new = (stored(tmp_path / name, [result("a", each)]) for name, each in [("old", "pass"), ("new", outcome)])
    ending = opgold("diff", old, new)
    assert (ending.returncode, printed in ending.stdout, "not a device result" in ending.stdout) == (status, True, True)


def test_a_pass_on_the_cpu_is_no_fix_of_a_device_failure(opgold, tmp_path):
    old, new = stored(tmp_path / "old", [result("a", "fail")], **ON_DEVICE), stored(tmp_path / "new", [result("a")])
    for command in (["diff"], ["report", "--out", tmp_path], ["calibrate"]):
        ending = opgold(*command, old, new)
        assert (ending.returncode, "cannot be compared with the cpu backend" in ending.stderr) == (2, True)


def test_diff_refuses_what_is_no_finished_run(opgold, tmp_path):
    whole = stored(tmp_path / "whole", [result("a")])
    begin(tmp_path, run_info(), [])
    problems = {tmp_path: "has not finished", tmp_path / "none": "does not exist", whole / "results.csv": "is a file"}
    for path, problem in problems.items():
        ending = opgold("diff", whole, path)
        assert (ending.returncode, problem in ending.stderr) == (2, True)


HISTORIES = {"steady": "....", "broke": "..FF", "mended": "Fx..", "flaky": ".F.F", "gaps": "F-.x", "install": ".E.s"}


def nights():
    outcomes = {".": "pass", "F": "fail", "x": "xfail", "E": "error", "s": "skip"}
    for at in range(4):
        results = [result(name, outcomes[each[at]]) for name, each in HISTORIES.items() if each[at] != "-"]
        results.append(result("racy", "fail", "nondeterministic"))
        results.append(result(f"name{at}", outcomes["F.FF"[at]], identity="renamed each night"))
        results.append(result("edited", outcomes[".F.F"[at]], identity=f"version {at}"))
        yield results


def test_the_trend_and_its_flaky_cases():
    trend = trend_of(map(run_of, nights()))
    flaky = {each.case.split("/")[1]: each.history for each in trend.flaky}
    assert flaky == {"flaky": ".F.F", "gaps": "F-.x", "name3": "F.FF", "racy": "FFFF"}
    assert [(night.tallies["failed"], night.new) for night in trend.nights] == [(4, None), (3, 3), (3, 2), (5, 2)]


def test_a_bug_that_came_and_went_is_fixed_and_not_flaky():
    def history(*outcomes, **last):
        runs = [run_of([result("it", outcome)]) for outcome in outcomes]
        trend = trend_of([*runs, run_of([result("it", budget=last.pop("budget", ""))], **last)])
        return [each.why for each in trend.fixed], [each.why for each in trend.flaky]

    assert history("pass", "fail", "fail") == (["passes since run 4"], [])
    assert history("pass", "fail", seed=1) == (["passes since run 3, on other data"], [])
    assert history("pass", "fail", budget="9 ULP") == history("pass", "error") == ([], [])
    assert history("fail", "pass", "fail") == ([], ["3 changes"])


def test_report_orders_the_nights_by_their_start(opgold, tmp_path):
    paths = [
        stored(tmp_path / name, results, started=f"2026-01-0{day}T00:00:00+00:00")
        for day, (name, results) in enumerate(zip("dbca", nights(), strict=True), 1)
    ]
    (tmp_path / "latest").symlink_to(paths[-1])
    (tmp_path / "killed").mkdir()
    begin(tmp_path / "killed", run_info(), [])
    ending = opgold("report", *sorted(tmp_path.iterdir()), "--out", tmp_path / "trend")
    assert (ending.returncode, ".F.F  conv2d/flaky (3 changes)" in ending.stdout) == (0, True)
    assert "killed is left out" in ending.stderr
    assert "Trend over 4 runs on cpu" in (tmp_path / "trend/report.html").read_text(encoding="utf-8")


def test_a_shard_does_not_take_the_other_shards_for_vanished():
    whole = run_of([result("a"), result("b")])
    shard = replace(whole, info=replace(whole.info, shard=(1, 2)), results=whole.results[:1])
    assert changes_between(whole, shard).by_kind[Kind.VANISHED] == []


def needing(name, ulps, outcome="pass", reason=None):
    return result(name, outcome, reason, outputs=(output(ulps_needed=ulps, verdict="fail" if ulps > 1 else "pass"),))


def test_calibrate_covers_rounding_but_no_bug_and_applies_nothing(opgold, tmp_path):
    results = [needing("good", 0.5), needing("coarse", 1.9, "fail"), needing("bug", 900, "fail")]
    results += [needing("nan", float("inf"), "fail"), needing("wild", 9, "fail", "overrun"), result("copy")]
    run, table = stored(tmp_path / "run", results), tmp_path / "table.yaml"
    before = sorted(tmp_path.rglob("*"))
    printed = opgold("calibrate", run).stdout
    assert sorted(tmp_path.rglob("*")) == before
    assert yaml.safe_load(printed) == {"operators": {"conv2d": {"float16": {"ulp": 3}}}}
    assert all(text in printed for text in ("1.90", "1.58x", "conv2d/bug, conv2d/nan", "not a device result"))
    assert opgold("calibrate", run, "--margin", "3", "--out", table).returncode == 0
    assert read_tolerances(table, CATALOGUE).budget(FLOAT16, "conv2d").ulp == 6
    assert "replaces no table" in opgold("calibrate", run, "--out", table).stderr
    assert opgold("calibrate", run, "--margin", "nan").returncode == 2
    assert opgold("calibrate", stored(tmp_path / "copies", results[-1:])).returncode == 2
