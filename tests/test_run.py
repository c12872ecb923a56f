"""`opgold run` and the pytest plugin, from outside."""

import os
import shlex
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest

from tests.helpers import AS_IN_A_TERMINAL, ROOT, every_case, result_rows, spawn

PLANTED = [sys.executable, "-m", "tests.planted_backend", "run"]
HOSTILE_NAME = "wrong<i>&'用例"


def suite_of(*names):
    call = "{x: {dtype: int32, values: [0, 7]}, paddings: {dtype: int32, values: [1, 0]}}"
    negative = "{x: {dtype: int32, values: [0, 7]}, paddings: {dtype: int32, values: [-3, 0]}, expect: reject}"
    return "op: pad_v2\ncases:\n" + "".join(f"  {name}: {negative if name == 'negative' else call}\n" for name in names)


def run_planted(*arguments):
    return subprocess.run([*PLANTED, *arguments], cwd=ROOT, capture_output=True, text=True, check=False)


def outcomes(folder):
    return {name.split("/")[1]: (row["outcome"], row["reason"]) for name, row in result_rows(folder).items()}


def test_a_run_with_every_kind_of_trouble(suite, tmp_path):
    path = suite(suite_of("good", "negative", HOSTILE_NAME, "crash", "raises", "good_too"), "my suite.yaml")
    out = tmp_path / "my results"
    ending = run_planted(path, "--out", out, "-j", "1", "--seed", "3")
    assert (ending.returncode, ending.stderr) == (1, "")
    assert outcomes(out) == {
        "good": ("pass", ""),
        "negative": ("pass", ""),
        HOSTILE_NAME: ("fail", "mismatch"),
        "crash": ("error", "crash"),
        "raises": ("error", "backend_error"),
        "good_too": ("pass", ""),
    }
    rows = result_rows(out)
    assert {(row["backend"], row["on_device"]) for row in rows.values()} == {("cpu", "False")}
    assert rows["pad_v2/negative"]["checked"] == "contract"

    wrong = rows[f"pad_v2/{HOSTILE_NAME}"]
    details = "1 of 3 elements are bad; worst at index [2]: actual 14, expected 7, error 7, allowed 0"
    assert f"FAIL pad_v2/{HOSTILE_NAME} on cpu (mismatch)\n  y: {details}" in ending.stdout
    assert f"rerun: {wrong['rerun']}" in ending.stdout
    assert "not a device result" in ending.stdout
    assert ["total", "2", "1", "1", "2", "0"] in [line.split() for line in ending.stdout.splitlines()]

    junit = ElementTree.parse(out / "junit.xml").find("testsuite")
    assert [junit.get(key) for key in ("tests", "failures", "errors")] == ["6", "1", "2"]
    assert "not a device result" in junit.get("name")
    assert junit.find("testcase[failure]").get("name") == f"pad_v2/{HOSTILE_NAME}"
    assert details in junit.find("testcase/failure").text

    page = (out / "report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("not a device result", details, "wrong&lt;i&gt;&amp;", "&lt;b&gt;错误"))

    before = (out / "results.csv").read_bytes()
    assert subprocess.run(shlex.split(wrong["rerun"]), cwd="/", check=False).returncode == 0  # without the fault
    assert {name: row["seed"] for name, row in result_rows(out / "rerun").items()} == {wrong["case"]: "3"}
    assert (out / "results.csv").read_bytes() == before


def test_stopping_at_the_first_failure_marks_the_rest_as_not_run(suite, tmp_path):
    ending = run_planted(
        suite(suite_of("wrong", *(f"good{n}" for n in range(200)))), "--out", tmp_path, "-x", "-j", "1"
    )
    found = outcomes(tmp_path)
    assert (ending.returncode, len(found), found["good199"]) == (1, 201, ("skip", "not_run"))


def test_an_interrupted_run_keeps_its_results_and_is_not_green(suite, tmp_path):
    mark = tmp_path / "hanging"
    command = [*PLANTED, suite(suite_of("good", "hang")), "--out", tmp_path, "-j", "1"]
    environment = os.environ | {"HANG_MARK": str(mark)}
    with subprocess.Popen(command, cwd=ROOT, env=environment, **AS_IN_A_TERMINAL) as process:
        while not mark.exists() and process.poll() is None:
            time.sleep(0.1)
        time.sleep(1)  # for the first result to reach the controller
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 130
    assert outcomes(tmp_path) == {"good": ("pass", ""), "hang": ("skip", "not_run")}


def test_a_run_in_which_all_is_skipped_is_not_green(tmp_path):
    ending = spawn("run", "--case", "arg_max_grad/base", "--soc", "ascend310p", "--out", tmp_path)
    assert (ending.returncode, "no case ran" in ending.stderr) == (2, True)
    assert outcomes(tmp_path) == {"base": ("skip", "unsupported_soc")}


def pytest_in(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_plain_pytest_in_the_checkout_collects_the_same_cases():
    lines = pytest_in(ROOT, "--collect-only", "cases").stdout.splitlines()
    collected = [line.split("::")[1] for line in lines if "::" in line]
    assert sorted(collected) == sorted(f"{case.id}[cpu]" for case in every_case())


@pytest.mark.parametrize(
    ("text", "options", "status", "printed"),
    [
        (suite_of("negative"), [], 0, "not a device result; 1 of those checked only the contract"),
        (suite_of("negative"), ["--opgold-data", "."], 1, "ERROR pad_v2/negative on cpu (missing_data)"),
        ("op: pad_v3", [], 2, "suite.yaml:1: op: unknown operator"),
    ],
)
def test_the_plugin_in_a_users_project(suite, tmp_path, text, options, status, printed):
    ending = pytest_in(tmp_path, "-p", "opgold.pytest_plugin", suite(text).name, *options)
    assert (ending.returncode, printed in ending.stdout) == (status, True), ending.stdout
