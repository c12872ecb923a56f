"""No pass that could not have failed: power, inconclusive cases, and runs that tested nothing."""

import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import safetensors.torch
import torch

import opgold as api
from opgold.backends import Backend
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.compare.judge import judge
from opgold.golden.compare.power import power_of
from opgold.golden.expected import Expected, generate
from opgold.golden.spec.tolerances import Budget
from opgold.golden.tensor.arrays import numpy_dtype
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32
from opgold.reports.analysis.report import report_of
from opgold.runners.execute import Setup, execute
from tests.helpers import ROOT, explicit, given, load, only_expected, result_rows, shaped, spawn, tensor
from tests.nights.helpers import result, run_of, stored

WEAK = """\
op: pow
cases:
  all_overflow: {self: {dtype: int32, shape: [64], range: [1000000, 10000000]}, exponent: {dtype: int32, values: [3]}}
---
op: sum
cases:
  typo: {self: {dtype: float32, shape: [32, 9]}, dim: [1], tolerance: {rtol: 1e3}}
  sound: {self: {dtype: float32, shape: [32, 9]}, dim: [1]}
"""


class Zeros(Backend):
    def compute(self, case, inputs):
        return {name: np.zeros(spec.shape, numpy_dtype(spec.dtype)) for name, spec in case.outputs.items()}


def nightly(op):
    return {case.name: case for case in api.load_cases(ops=op, tier="nightly")}


def test_zeros_fail_a_sum_of_ten_million_terms():
    case = explicit("sum", self=shaped("float32", 64, 3, 224, 224), dim=[0, 1, 2, 3])
    assert [execute(case, Setup(Zeros(), policy=policy)).outcome for policy in ("default", "strict")] == ["fail"] * 2
    assert execute(case, Setup()).max_undetected_error < 0.01


def test_given_values_are_held_as_tightly_as_random_ones():
    a, b = np.random.default_rng(0).normal(size=(2, 3, 4096)).astype(np.float16)
    expected = only_expected(explicit("matmul", self=given("float16", a.tolist()), mat2=given("float16", b.T.tolist())))
    passed = [judge(tensor(FLOAT16, expected.golden.wide() + off), expected, Budget()).passed for off in (0, 0.5)]
    assert passed == [True, False]


@pytest.mark.parametrize("policy", ["default", "strict", "cann", "mere-mare", "close"])
@pytest.mark.parametrize("length", [50, 9000])
def test_the_undetected_error_is_where_a_pass_ends(policy, length):
    expected = only_expected(explicit("sum", self=shaped("float32", length, 300), dim=[1]))
    undetected = power_of(expected, Budget(), policy).undetected

    def passes(error):
        return judge(tensor(FLOAT32, expected.unrounded.value * (1 + error)), expected, Budget(), policy).passed

    assert (passes(undetected / 2), passes(undetected * 1.2)) == (True, False)


def test_zeros_that_are_right_are_no_weakness():
    assert not power_of(Expected(tensor(FLOAT32, [0, 0])), Budget(rtol=5)).passes_zeros
    assert not power_of(only_expected(explicit("exp", self=given("float32", [-100]))), Budget()).passes_zeros
    assert power_of(Expected(tensor(FLOAT32, [0, 1])), Budget(rtol=5)).passes_zeros


def test_one_strong_element_among_many_is_found():
    golden = np.full(10**5, 1e-3)
    golden[77777] = 5
    assert power_of(Expected(tensor(FLOAT32, golden)), Budget(atol=1)).undetected == pytest.approx(0.2)


def test_an_inconclusive_case_is_no_pass_and_can_still_fail():
    overflowing, typo, sound = load(WEAK)
    found = [execute(case, Setup()) for case in (overflowing, typo, sound)]
    assert [(each.outcome, each.reason) for each in found] == [*[("skip", "inconclusive")] * 2, ("pass", "")]
    assert "no element has one right value" in found[0].message
    assert "zeros would pass for out, though they are wrong (its error may be 1e+03 times" in found[1].message

    class Nans(Backend):
        def compute(self, case, inputs):
            return {"out": np.full(32, np.nan, np.float32)}

    assert execute(typo, Setup(Nans())).reason == "mismatch"


def test_gen_lint_and_check_name_inconclusive_cases(opgold, suite, tmp_path):
    path, out = suite(WEAK), tmp_path / "goldens"
    for command in (["gen", path, "--out", out], ["gen", path, "--out", out], ["lint", path]):
        lines = [line for line in opgold(*command).stdout.splitlines() if "inconclusive" in line.lower()]
        named = [name for name in ("all_overflow", "typo", "sound") if any(f"/{name}" in line for line in lines)]
        assert named == ["all_overflow", "typo"]
    zeros = {"pow/all_overflow": 256, "sum/typo": 128, "sum/sound": 128}
    ends = [opgold("check", out / case, suite(bytes(size), "zeros.bin")) for case, size in zeros.items()]
    assert [each.returncode for each in ends] == [2, 2, 1]
    assert not any("PASS" in each.stdout for each in ends)


def test_power_is_in_the_reports(suite, tmp_path):
    assert spawn("run", suite(WEAK), "--out", tmp_path / "out").returncode == 0
    rows = result_rows(tmp_path / "out")
    assert 1e-7 < float(rows["sum/sound"]["max_undetected_error"]) < 1e-5
    assert api.load_results(tmp_path / "out", per_output=True)["max_undetected_error"].max() == pytest.approx(1e3)
    assert "Undetected error" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("op", "name"),
    [("var", "edge-shape_1_65536-float32"), ("scatter_add", "last_axis.edge-count_8193-bfloat16")],
)
def test_a_weak_generated_case_gets_other_data(op, name):
    [case] = load_suite([], Selection(ids=[f"{op}/{name}"]))
    assert max(power_of(each, Budget()).undetected for each in generate(case).expected.values()) > 0.05
    found = execute(case, Setup())
    assert (found.outcome, found.max_undetected_error < 0.03, "on other data" in found.message) == ("pass", True, True)
    assert execute(case, Setup(Zeros())).outcome == "fail"


def test_nightly_has_exact_sums_in_which_the_last_term_shows():
    class Forgetful(Backend):
        def compute(self, case, inputs):
            terms = inputs["self"].astype(np.float32)
            terms.flat[-1] = 0
            out = case.outputs["out"]
            return {"out": terms.sum(case.attributes["dim"]).reshape(out.shape).astype(numpy_dtype(out.dtype))}

    cases = [case for name, case in nightly("sum").items() if name.startswith("last_axis.data-shape_1_4194305_exact")]
    assert len(cases) == 3
    assert {(execute(case, Setup()).outcome, execute(case, Setup(Forgetful())).outcome) for case in cases} == {
        ("pass", "fail")
    }


def errors_in(junit):
    return int(ElementTree.parse(junit).find("testsuite").get("errors"))


def test_a_run_that_compared_no_value_is_not_green(tmp_path):
    ended = spawn("run", "--op", "conv2d", "--max-elements", "1", "--out", tmp_path)
    assert (ended.returncode, "no value was compared" in ended.stderr, errors_in(tmp_path / "junit.xml")) == (
        2,
        True,
        1,
    )


def test_negative_cases_alone_may_be_green():
    negative = result("bad", expect="reject")
    assert report_of(run_of([negative])).is_green
    assert not report_of(run_of([negative, result("weak", "skip", "inconclusive", elements=4)])).is_green


def test_pytest_is_not_green_either(suite, tmp_path):
    def status(keyword):
        command = [sys.executable, "-m", "pytest", "-p", "opgold.pytest_plugin", suite(WEAK), "-k", keyword]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode

    assert (status("typo"), status("typo or sound")) == (5, 0)


def test_the_junit_of_an_interrupted_run_has_an_error(tmp_path):
    whole = stored(tmp_path / "whole", [result("a", elements=4)])
    cut = stored(tmp_path / "cut", [result("a", elements=4), result("b", "skip", "not_run")])
    assert (errors_in(whole / "junit.xml"), errors_in(cut / "junit.xml")) == (0, 1)


def test_only_a_pass_that_knew_its_power_can_be_lost_to_inconclusive():
    def is_green(**power):
        now = [result("a", "skip", "inconclusive"), result("b", elements=4)]
        return report_of(run_of(now), run_of([result("a", **power), result("b")])).is_green

    assert (is_green(), is_green(max_undetected_error=1e-7)) == (True, False)


@pytest.fixture
def own(tmp_path):
    return shutil.copytree(ROOT / "tests/stored/released/ops", tmp_path / "ops")


def test_resume_refuses_changed_code(own, tmp_path):
    run = ["run", "--ops", own, "--op", "hypot", "--out", tmp_path / "out", "--resume"]
    assert [spawn(*run).returncode for _ in range(2)] == [0, 0]
    source = own / "hypot.py"
    source.write_text(source.read_text().replace("self.hypot(other)", "self.hypot(other) * 2"))
    ended = spawn(*run)
    assert (ended.returncode, "other code for hypot" in ended.stderr) == (2, True)


def test_check_says_when_it_cannot_tell_staleness(opgold, own, tmp_path):
    opgold("gen", "--ops", own, "--case", "hypot/base", "--out", tmp_path)
    check = ["check", tmp_path / "hypot/base", tmp_path / "hypot/base/out.bin"]
    ends = [opgold(*check), opgold(*check, "--ops", own)]
    assert [(each.returncode, "cannot tell whether" in each.stdout) for each in ends] == [(0, True), (0, False)]


def test_a_tolerance_that_cannot_apply_is_named(opgold, suite, tmp_path):
    path = suite("op: mul\ncases: {it: {self: &a {dtype: int32, values: [2]}, other: *a, tolerance: {atol: 1}}}")
    opgold("gen", path, "--out", tmp_path)
    ends = [
        opgold("check", tmp_path / "mul/it", suite(np.int32([5]).tobytes(), "a.bin")),
        spawn("run", path, "--out", tmp_path / "run"),
    ]
    assert all("warning: mul/it: its tolerance is ignored" in each.stdout for each in ends)
    assert "needless-tolerance" in opgold("lint", path).stdout


def test_compare_is_not_green_without_a_chance_to_fail(opgold, suite):
    empty, ones, zeros = suite(b"", "e.bin"), suite(np.ones(4, "f4").tobytes(), "1.bin"), suite(bytes(16), "0.bin")
    typo = suite("dtypes: {float32: {rtol: 1e3}}")
    assert opgold("compare", empty, empty, "--dtype", "float32").returncode == 2
    assert opgold("compare", zeros, ones, "--dtype", "float32", "--tolerances", typo).returncode == 2


SAVERS = {
    "npy": lambda path, x: np.save(path, (x.view(torch.int16) if x.dtype == torch.bfloat16 else x).numpy()),
    "pt": lambda path, x: torch.save(x, path),
    "safetensors": lambda path, x: safetensors.torch.save_file({"out": x.contiguous()}, path),
}


@pytest.mark.parametrize("suffix", SAVERS)
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_files_that_describe_their_tensor(opgold, suite, tmp_path, suffix, dtype):
    case = {"self": given(dtype, [[1, 2, 3], [4, 5, 6]]), "other": given(dtype, [2])}
    opgold("gen", suite(json.dumps({"op": "mul", "cases": {"it": case}})), "--out", tmp_path)
    right = torch.tensor([[2, 8], [4, 10], [6, 12]], dtype=getattr(torch, dtype)).T

    def saved(x, name="actual"):
        SAVERS[suffix](path := tmp_path / f"{name}.{suffix}", x)
        return path

    for actual, status in [(right, 0), (right * 1.1, 1), (right.reshape(3, 2), 1), (right.double(), 1)]:
        assert opgold("check", tmp_path / "mul/it", saved(actual)).returncode == status
        assert opgold("compare", saved(actual), saved(right, "golden"), "--dtype", dtype).returncode == status
    assert opgold("compare", saved(right), tmp_path / "mul/it/out.bin", "--dtype", dtype).returncode == 0
    cut = suite(saved(right).read_bytes()[:-3], f"cut.{suffix}")
    ended = opgold("check", tmp_path / "mul/it", cut)
    assert (ended.returncode, f"cannot be read as a .{suffix} file" in ended.stderr) == (2, True)


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_no_code_in_a_file_is_run(opgold, tmp_path):
    torch.save(Payload(tmp_path / "ran"), tmp_path / "a.pt")
    np.save(tmp_path / "a.npy", np.array([Payload(tmp_path / "ran")]))
    assert [opgold("compare", tmp_path / name, tmp_path / name).returncode for name in ("a.pt", "a.npy")] == [2, 2]
    assert not (tmp_path / "ran").exists()
