"""Known defects of upstream, on the simulated device dressed up as an install with real kernels."""

import json
from xml.etree import ElementTree

import openpyxl
import pytest

import opgold
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.defects import lookup
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect
from opgold.reports.analysis.report import report_of
from opgold.reports.records.folder import read_run
from opgold.reports.writers import terminal
from opgold.runners.cann.aclnn.backend import AclnnBackend
from opgold.runners.sim.build import SOURCES

SUITE = """\
op: pad_v2
base: {dtype: float32, shape: [2, 3]}
vary: {dtype: [float16], shape: {a: [2, 4], b: [2, 5], c: [2, 6], d: [2, 7]}}
"""


@pytest.fixture
def run(cann, suite, tmp_path, monkeypatch):
    """With the planted fault as if it were CANN's own, and one known defect, of float32."""
    cases = load_suite([suite(SUITE)], Selection())

    def run(fault, backend="aclnn", is_real=True, arguments=(), **entry):
        def in_float32(x):
            """x is float32."""
            return x.dtype.name == "float32"

        usual = {"fails_as": "input_modified", "tensors": ["x"], "socs": ["ascend950"], "since": "9.0.0"}
        made = defect("It is wrong.", evidence=Evidence("r", "f.cpp", "F"), examples={"pad_v2": ""}, **usual | entry)
        defects = (made(in_float32),)
        monkeypatch.setattr(lookup, "all_defects", lambda: defects)
        if backend == "aclnn":
            monkeypatch.setattr(AclnnBackend, "faults_for", lambda self, case: (fault,) if fault else ())
            monkeypatch.setattr(AclnnBackend, "_has_real_kernels", True if is_real else AclnnBackend._has_real_kernels)
        return opgold.run_cases(cases, backend, out=tmp_path / "out", explain=0, **dict(arguments)).set_index("case")

    return run


def test_only_the_calls_with_the_trigger_are_set_apart(run, tmp_path):
    rows = run("input_modified")
    assert rows["outcome"].tolist() == ["xfail", "fail", *["xfail"] * 4]
    assert rows.loc["pad_v2/base", ["reason", "defect"]].tolist() == ["input_modified", "in_float32"]
    report = report_of(read_run(out := tmp_path / "out"))
    assert report.counts.loc["total", ["failed", "upstream defects"]].tolist() == [1, 5]
    assert "in_float32: 5 failing as known" in terminal.summary(report)
    assert "in_float32: 5 failing as known" in (out / "summary.md").read_text("utf-8")
    assert "opgold ops --defect in_float32" in (out / "report.html").read_text("utf-8")
    assert openpyxl.load_workbook(out / "results.xlsx")["Upstream defects"]["A2"].value == "in_float32"
    assert ElementTree.parse(out / "junit.xml").find(".//skipped").get("message").startswith("upstream defect in_")


@pytest.mark.parametrize(
    ("fault", "changes"),
    [
        ("overrun", {}),
        ("input_modified", {"tensors": ["y"]}),
        ("input_modified", {"socs": ["ascend910b"]}),
        ("input_modified", {"since": "9.1.1"}),
        ("input_modified", {"fixed_in": "9.1.0"}),
        ("input_modified", {"breaks": ["dtype"]}),
        ("input_modified", {"is_real": False}),
        ("input_modified", {"arguments": {"upstream_defects": False}}),
        ("input_modified", {"backend": "sim", "arguments": {"faults": ["input_modified"]}}),
        ("overrun", {"fails_as": "overrun", "tensors": lambda: ["x"]}),
    ],
)
def test_nothing_else_is_excused(run, fault, changes):
    assert set(run(fault, **changes)["outcome"]) == {"fail"}


def test_a_vendors_own_function_is_not_excused(run, cann, tmp_path, monkeypatch):
    cann.vendor(tmp_path / "vendor", SOURCES / "kernels/pad_v2.c")
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    assert set(run("input_modified")["outcome"]) == {"fail"}


def test_nor_is_a_vendors_own_kernel(run, tmp_path, monkeypatch):
    (folder := tmp_path / "vendor/op_impl/ai_core/tbe/config/ascend950").mkdir(parents=True)
    (folder / "aic-ascend950-ops-info.json").write_text(json.dumps({"PadV3": {"input0": {}}}))
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    assert [run("input_modified", kernel=each)["outcome"].iloc[0] for each in ("PadV3", "Add")] == ["fail", "xfail"]


def test_a_defect_whose_cases_pass_is_probably_fixed(run, tmp_path):
    assert set(run(None)["outcome"]) == {"pass"}
    assert "in_float32: probably fixed" in terminal.summary(report_of(read_run(tmp_path / "out")))


def test_a_known_crash_costs_only_three_workers(run):
    crash = {"fails_as": "crash", "step": PHASE_1, "tensors": []}
    rows = run("crash", **crash)
    assert rows["outcome"].tolist() == ["xfail", "fail", *["xfail"] * 4]
    assert rows["calls"].tolist() == [1, 1, 1, 1, 0, 0]
    assert run("crash", arguments={"upstream_defects": False}, **crash)["calls"].tolist() == [1] * 6
