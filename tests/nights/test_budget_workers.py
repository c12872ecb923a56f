"""--budget on real workers. The clock is a file's existence: time is up once a case has made that file."""

import subprocess
import sys

import pytest

from opgold.reports.records.folder import read_run
from tests.nights.test_running import socket_worker  # noqa: F401

OPERATOR = """
import os, pathlib, signal, time
from opgold.declare import *

@operator(inputs={"x": tensor("*any", FLOATS)}, outputs={"y": like("x")})
def awkward(x):
    if x.shape == (77,):
        TROUBLE
    return x + x

@awkward.in_torch
def _(x):
    return x + x
"""
DRIVER = """
import pathlib, sys
from opgold.cli import main
from opgold.session.budget.clock import TimeBudget

late = pathlib.Path(sys.argv.pop(1))
TimeBudget.of_this_process = lambda seconds, started: TimeBudget(seconds, 0, lambda: 2 * seconds * late.exists())
main()
"""
CASES = "op: awkward\ncases:\n" + "".join(f"  n{n}: {{x: {{dtype: float32, shape: [{n}]}}}}\n" for n in range(70, 90))


@pytest.fixture
def run_with(tmp_path):
    def run(trouble, *flags):
        (tmp_path / "awkward.py").write_text(OPERATOR.replace("TROUBLE", trouble.format(late=str(tmp_path / "late"))))
        (tmp_path / "awkward.yaml").write_text(CASES)
        words = ["run", "--ops", tmp_path, "--op", "awkward", "--budget", "1e5", "--out", tmp_path / "out", *flags]
        command = [sys.executable, "-c", DRIVER, tmp_path / "late", *words]
        ending = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
        assert "Traceback" not in ending.stderr
        return ending, read_run(tmp_path / "out")

    return run


@pytest.mark.parametrize("where", ["-j1", "-j2", "socket"])
def test_a_worker_that_cannot_be_interrupted_does_not_hold_the_run_up(run_with, socket_worker, where):  # noqa: F811
    deaf = "signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())"
    flags = ["--tx", socket_worker("one")[1]] if where == "socket" else [where]
    ending, run = run_with(deaf + "; pathlib.Path({late!r}).touch(); time.sleep(10**6)", *flags)
    assert {each.outcome for each in run.results} <= {"pass"}
    assert (len(run.results) + run.info.budget.count, run.info.budget.was_stopped) == (20, False)
    assert "awkward/n77" not in {each.case for each in run.results}
    assert ending.returncode == (0 if run.results else 2)


def test_a_case_that_is_cut_off_does_not_cost_its_worker(run_with):
    ending, run = run_with("signal.raise_signal(signal.SIGALRM)", "-j1")
    assert (ending.returncode, len(run.results), run.info.budget.left_out) == (0, 19, {"awkward": 1})


def test_a_worker_that_dies_costs_one_case(run_with):
    ending, run = run_with("os._exit(3)", "-j1")
    assert (ending.returncode, len(run.results)) == (1, 20)
    assert [(each.case, each.reason) for each in run.results if each.is_bad] == [("awkward/n77", "crash")]
