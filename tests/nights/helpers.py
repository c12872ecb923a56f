"""Runs that are made up, so that a test can have any results that it needs, at once."""

from dataclasses import replace

from opgold.reports.analysis.report import report_of
from opgold.reports.records import folder
from opgold.reports.records.run_info import RunInfo
from opgold.reports.writers.files import write_reports
from opgold.runners.result import OutputResult, Result

ON_DEVICE = {"backend": "aclnn", "on_device": True, "chip": "Ascend910B3", "versions": {"CANN": "9.1.0"}}
HOSTILE = [
    "=cmd|' /C calc'!A0",
    "@SUM(A1)",
    "</script><img src=x onerror=\"document.title='run'\">",
    "<r><t>rich</t></r>",
    "]]> & &amp; {{ 7 * 7 }} _x0041_",
    "算子“失败”: 形状, 不符",
    "a|b ``c` [link](http://example.invalid) @someone **d**\n\n# e",
]


def run_info(**changes):
    usual = {"backend": "cpu", "on_device": False, "soc": "ascend950", "seed": 0, "tier": "core", "policy": "default"}
    usual |= {"started": "2026-01-01T00:00:00+00:00", "versions": {}, "suite": "0", "suite_size": 1}
    return RunInfo(**usual | changes)


def output(**changes):
    usual = {"output": "y", "dtype": "float16", "shape": (4,), "budget": "1 ULP", "verdict": "pass", "cann": "pass"}
    return OutputResult(**usual | {"elements": 4, "ulp_histogram": (1, 3, 0, 0, 0, 0, 0, 0, 0)} | changes)


def result(name, outcome="pass", reason=None, **changes):
    usual_reason = {"fail": "mismatch", "xfail": "mismatch", "error": "install_fault", "skip": "api_limit"}
    usual = {"op": "conv2d", "backend": "cpu", "on_device": False, "expect": "ok", "rules": "", "dtype": "float16"}
    usual |= {"factor": "", "level": "", "soc": "ascend950", "seed": 0, "identity": name}
    usual |= changes
    reason = reason or usual_reason.get(outcome, "")
    return Result(case=f"{usual['op']}/{name}", outcome=outcome, reason=reason, **usual)


def run_of(results, path=None, traits=None, **info):
    info = run_info(**{"suite_size": len(results)} | info)
    results = [replace(each, backend=info.backend, on_device=info.on_device, seed=info.seed) for each in results]
    return folder.Run(path, info, results, traits or {})


def stored(path, results, **info):
    path.mkdir(parents=True, exist_ok=True)
    write_reports(report_of(run_of(results, path, **info)))
    return path
