"""Crashes, hangs, dead devices and Ctrl-C, from outside."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from tests.aclnn.helpers import named, run_all, verdicts
from tests.helpers import AS_IN_A_TERMINAL, OPGOLD, given, load, result_rows, shaped, spawn


def suite_of(*sizes):
    calls = ({"x": shaped("int16", size, range=[0, 9]), "paddings": given("int32", [1, 0])} for size in sizes)
    return yaml.safe_dump({"op": "pad_v2", "cases": {f"c{at}": call for at, call in enumerate(calls)}}, sort_keys=False)


def reasons(folder):
    return [row["reason"] for row in result_rows(folder).values()]


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_run_with_a_crash_a_hang_and_a_device_error_finishes_and_reports_them(suite, tmp_path):
    faults = ["--fault", "crash=pad_v2/c1", "--fault", "hang=*/c3", "--fault", "device_error=pad_v2/c4"]
    ending = spawn(
        "run", suite(suite_of(*[4] * 6)), "--backend", "sim", *faults, "--timeout", 3, "-j", 1, "--out", tmp_path
    )
    assert (ending.returncode, ending.stderr) == (1, "")
    assert reasons(tmp_path) == ["", "crash", "", "timeout", "device_error", ""]
    assert all(text in ending.stdout for text in ("c1 on sim (crash)", "c3 on sim (timeout)", "planted faults: crash="))
    rerun = subprocess.run(shlex.split(result_rows(tmp_path)["pad_v2/c1"]["rerun"]), capture_output=True, check=False)
    assert (rerun.returncode, reasons(tmp_path / "rerun")) == (1, ["crash"])


def test_a_worker_is_reused_until_the_device_faults_and_cann_stays_in_it(cann, monkeypatch):
    run_all(named("pad_v2/base", "pad_v2/rank-9", "conv2d/base"), "aclnn")
    assert len({process for process, _ in cann.log("kilobytes")}) == 1
    assert str(cann.home) not in Path("/proc/self/maps").read_text()

    cann.log_file.unlink()
    monkeypatch.setenv("SYNC_STATUS", "507035")
    assert verdicts(run_all(load(suite_of(3, 4, 5, 6)), "aclnn")) == [("fail", "device_error")] * 4
    assert len({process for process, _ in cann.log("launch")}) == 4
    assert not any(is_running(process) for process, _ in cann.log("device"))


def test_a_device_that_opens_but_fails_every_kernel_is_dead_and_the_cases_are_not_blamed(cann, tmp_path, monkeypatch):
    monkeypatch.setenv("DEATH_MARK", str(tmp_path / "dead"))
    monkeypatch.setenv("DIE_AT_SIZE", "7")
    results = run_all(load(suite_of(3, 7, 4)), "aclnn")
    assert verdicts(results) == [("pass", ""), ("fail", "device_error"), ("error", "device_dead")]
    assert "that ran before now gives 507015" in results[2].message


def test_a_dead_device_stops_the_run(cann, suite, tmp_path, monkeypatch):
    for name in ("DEATH_MARK", "UNOPENABLE_IF_EXISTS"):
        monkeypatch.setenv(name, str(tmp_path / "dead"))
    monkeypatch.setenv("DIE_AT_SIZE", "7")
    ending = spawn("run", suite(suite_of(3, 7, *[4] * 20)), "--backend", "aclnn", "--out", tmp_path)
    assert (ending.returncode, reasons(tmp_path)) == (1, ["", "device_error", "device_dead", *["not_run"] * 19])
    assert "the run was stopped: device 0 stays dead" in ending.stderr


def test_workers_spread_over_the_cards(cann, suite, tmp_path):
    ending = spawn("run", suite(suite_of(*[4] * 12)), "--backend", "aclnn", "--devices", "2,5-6", "--out", tmp_path)
    rows = result_rows(tmp_path).values()
    assert (ending.returncode, {row["device"] for row in rows}) == (0, {"2", "5", "6"})
    assert all(f"--devices {row['device']} " in row["rerun"] for row in rows)
    card_of = dict(cann.log("device"))
    assert sorted(card_of[process] for process in dict(cann.log("launch"))) == [2, 5, 6]


@pytest.mark.parametrize("options", [[], ["-n", "2", "--opgold-devices", "3-4"]])
def test_plain_pytest_runs_on_a_device_too(suite, tmp_path, options):
    command = [sys.executable, "-m", "pytest", "-p", "opgold.pytest_plugin", suite(suite_of(3, 4, 5)).name, *options]
    command += ["--opgold-backend", "sim", "--opgold-fault", "crash=pad_v2/c1"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    assert all(text in printed for text in ("1 failed, 2 passed", "c1 on sim (crash)", "not a device result")), printed


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_an_interrupted_run(cann, suite, tmp_path, monkeypatch, how):
    monkeypatch.setenv("HANG_AT_SIZE", "7")
    command = [OPGOLD, "run", suite(suite_of(3, 7, 4)), "--backend", "aclnn", "--out", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **AS_IN_A_TERMINAL) as process:
        while not cann.log("hanging") and process.poll() is None:
            time.sleep(0.1)
        time.sleep(1)  # for the first result to reach the controller
        [(worker, _)] = cann.log("hanging")
        assert is_running(worker)
        os.killpg(process.pid, how)
    if how == signal.SIGINT:
        assert (process.returncode, reasons(tmp_path)) == (130, ["", "not_run", "not_run"])
    else:
        time.sleep(1)  # the kernel kills it, once its parent is gone
    assert not is_running(worker)


def test_what_a_library_prints_is_passed_on_and_breaks_nothing(cann, tmp_path, monkeypatch, capsys):
    chatty = r"""
    #include <stdio.h>
    #include <stdlib.h>
    int32_t aclnnConstantPadNdGetWorkspaceSize(aclTensor *x)
    { printf("tile \xff%d\n", x->rank); if (x->rank < 9) exit(0); return refuse(INVALID, "\xb4\xed 错误\n"); }
    DEFINE_PHASE_2(aclnnConstantPadNd)
    """
    cann.vendor(tmp_path / "vendor", chatty)
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    refused, ended = run_all(named("pad_v2/rank-9", "pad_v2/base"), "aclnn")
    assert (refused.outcome, refused.status, refused.message.endswith("错误")) == ("pass", 161002, True)
    assert (ended.reason, ended.message.endswith("status 0 during phase 1. Its last output: tile \ufffd3")) == (
        "crash",
        True,
    )
    assert capsys.readouterr().err == "tile \ufffd9\ntile \ufffd3\n"
