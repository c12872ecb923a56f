import json
import os
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

import opgold
from opgold.cli.commands import doctor
from opgold.runners.cann.runtime import device
from opgold.runners.cann.runtime.install import searching
from opgold.system.errors import InputError
from opgold.system.process_table import Process
from tests.aclnn.helpers import job_of, run_all, verdicts
from tests.helpers import CATALOGUE, bundled, explicit, given, shaped

pytestmark = pytest.mark.usefixtures("toolkit")

# As in watched_runtime.c.
RIGHT, READS_PAST, READS_OUTPUT, RACES_LATER, CRASHES, HANGS, UNSEEN, LOG_IS_CUT, ON_AI_CPU, WRONG_UNSEEN, FAULTS = (
    range(10, 21)
)
PASS = ("pass", "")


def cases_of(*sizes):
    def case(size):
        return explicit("pad_v2", x=shaped("float32", size), paddings=given("int64", [[1, 2]]))

    return [replace(case(size), name=f"n{at}") for at, size in enumerate(sizes)]


def script(text, name="mine.sh"):
    Path(name).write_text(f"#!/bin/sh\n{text}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


def running_with(variable, value):
    everyone = (Process(int(each.name)) for each in Path("/proc").glob("[0-9]*"))
    return [each for each in everyone if each.environment.get(variable) == str(value)]


def test_the_simulator_runs_cases_and_is_no_device(toolkit):
    cases = cases_of(RIGHT, CRASHES, RIGHT, ON_AI_CPU, FAULTS)
    frame = opgold.run_cases(cases, "aclnn", wrap="npusim record -s Ascend950 -o kept -u", out="out", explain=0)
    assert list(frame.outcome) == ["pass", "fail", "pass", "skip", "fail"]
    assert list(frame.reason[[1, 3, 4]]) == ["crash", "not_simulated", "device_error"]
    assert "died of signal SIGSEGV" in frame.message[1]
    assert "the last words" in frame.message[1]
    assert not frame.on_device.any()
    assert frame.device_ms.isna().all()
    assert "--wrap 'npusim record" in frame.rerun[1]
    for name in ("summary.md", "report.html", "junit.xml"):
        assert "real kernels under the simulator npusim, with no NPU" in Path("out", name).read_text()
    assert "Ascend hardware" in Path("out/summary.md").read_text()
    assert len(list(Path("kept").glob("*/npusim_*/npusim.log"))) == 4  # the probe's, and three workers
    assert not running_with("LEFT_BEHIND_BY", toolkit / "bin/npusim")
    with pytest.raises(ValueError, match="cannot be compared"):
        opgold.run_cases(cases, "aclnn", baseline="out")


def test_a_hang_under_the_simulator_costs_one_case(toolkit):
    assert verdicts(run_all(cases_of(HANGS, RIGHT), "aclnn", wrap="npusim", timeout=2)) == [("fail", "timeout"), PASS]
    assert not running_with("LEFT_BEHIND_BY", toolkit / "bin/npusim")


def test_without_a_simulator_a_fault_of_the_ai_cpu_is_a_failure():
    assert verdicts(run_all(cases_of(ON_AI_CPU), "aclnn", wrap="env")) == [("fail", "device_error")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wrap": "npusim", "devices": "1"}, "only device 0"),
        ({"wrap": "npusim", "devices": "0-1"}, "there is no device 1"),
        ({"wrap": "npusim", "soc": "ascend910b"}, "simulates an Ascend950"),
        ({"wrap": "npusim", "timing": "cold"}, "omit --timing"),
        ({"wrap": "mssanitizer", "timing": "cold"}, "omit --timing"),
        ({"wrap": "mssanitizer --log-file=no/such/log"}, "cannot be written"),
        ({"wrap": "mssanitizer --no-such-flag=1"}, "status 2 without starting the worker.*no-such-flag"),
        ({"wrap": "true"}, "status 0 without starting the worker"),
        ({"wrap": "no-such-program"}, "was not found"),
        ({"wrap": " "}, "is empty"),
        ({"wrap": "'"}, "no closing quotation"),
    ],
)
def test_what_cannot_work_is_refused_before_any_case(options, message):
    with pytest.raises(InputError, match=message):
        job_of("aclnn", **options)


def test_a_wrapper_that_never_starts_the_worker_is_killed(monkeypatch):
    monkeypatch.setattr(device, "_LEAST_START_SECONDS", 0)
    monkeypatch.setattr(device, "_LEAST_START_SECONDS_WRAPPED", 0)
    monkeypatch.setenv("STARTED_IN", str(Path.cwd()))
    with pytest.raises(InputError, match="did not start the worker within"):
        job_of("aclnn", wrap=script("sleep 1000"), timeout=0.2)
    assert not running_with("STARTED_IN", Path.cwd())


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ('exec npusim record "$@" -s Ascend950', "real kernels under the simulator npusim"),
        ('cd /; exec env -i "$@" </dev/null >/dev/null 2>&1', "under mine.sh, which may be a simulator"),
        ('setsid "$@" &', "may be a simulator"),
        ('[ $# = 2 ] && exec "$@"  # as gdb, it takes only a binary; it is no npusim', "may be a simulator"),
    ],
)
def test_a_script_is_never_taken_for_a_device(text, subject):
    opgold.run_cases(cases_of(RIGHT), "aclnn", wrap=script(text), out="out")
    run, result = (json.loads(Path("out", name).read_text()) for name in ("run.json", "results.jsonl"))
    assert (result["outcome"], result["on_device"]) == ("pass", False)
    assert subject in run["subject"]


def test_camodel_in_the_search_path_stays_first_and_is_no_device(toolkit, monkeypatch):
    (folder := Path("tools/simulator/Ascend910B1/lib").absolute()).mkdir(parents=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{toolkit}/lib64:{folder}")
    assert job_of("aclnn", wrap="env A=1").setup.backend.on_device
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{folder}:{toolkit}/lib64")
    assert searching([toolkit / "lib64"])["LD_LIBRARY_PATH"].startswith(str(folder))
    backend = job_of("aclnn").setup.backend
    assert not backend.on_device
    assert "simulator camodel" in backend.subject


def test_each_finding_goes_to_its_own_case():
    expected = {
        READS_PAST: ("fail", "illegal_read"),
        RIGHT: PASS,
        READS_OUTPUT: ("fail", "uninitialized_read"),
        RACES_LATER: ("fail", "race"),
        CRASHES: ("fail", "crash"),
        UNSEEN: ("skip", "unchecked"),  # after the kernels of a health check
        LOG_IS_CUT: ("error", "unchecked"),
        WRONG_UNSEEN: ("fail", "mismatch"),
    }
    frame = opgold.run_cases(
        cases_of(*expected), "aclnn", wrap="mssanitizer --log-file all.log", repeat=2, out="out", explain=0
    )
    assert list(zip(frame.outcome, frame.reason.fillna(""), strict=True)) == list(expected.values())
    assert frame.on_device.all()
    assert frame.device_ms.isna().all()
    assert "illegal read of size 32, at 0x12c0 on GM in PadV2_7, from pad_v2.cpp:18:5" in frame.message[0]
    kept = Path("out", frame.files[2], "program.log").read_text()
    assert ("uninitialized read" in kept, "illegal read" in kept) == (True, False)
    assert "[opgold] pad_v2/n3" in Path("all.log").read_text()
    with pytest.raises(ValueError, match="cannot be compared"):
        opgold.run_cases(cases_of(READS_PAST), "aclnn", baseline="out")


def test_the_findings_of_a_primer_count_for_no_case():
    results = run_all(cases_of(RIGHT, UNSEEN, READS_PAST), "aclnn", wrap="mssanitizer", nan_first=True)
    assert verdicts(results) == [PASS, ("skip", "unchecked"), ("fail", "illegal_read")]


def test_a_refused_call_needs_no_closing_line_and_padding_can_be_allowed():
    refused = next(case for case in bundled() if (case.op, case.expect) == ("pad_v2", "reject"))
    results = run_all([refused, *cases_of(READS_PAST)], "aclnn", wrap="mssanitizer -t memcheck --", allow_padding=True)
    assert verdicts(results) == [PASS, PASS]


@pytest.mark.parametrize(
    "text", ['exec mssanitizer -- "$@"', 'mssanitizer --log-file=f -- "$@"', 'mssanitizer "$@" >>f']
)
def test_a_sanitizer_behind_a_script_is_found(text):
    results = run_all(cases_of(READS_PAST, RIGHT, RIGHT, UNSEEN), "aclnn", wrap=script(text))
    assert verdicts(results) == [("fail", "illegal_read"), PASS, PASS, ("skip", "unchecked")]


def test_a_run_in_which_nothing_was_checked_is_not_green():
    opgold.run_cases(cases_of(RIGHT), "sim", wrap="mssanitizer", out="out")
    assert "Not green" in Path("out/summary.md").read_text()


@pytest.mark.slow
def test_the_graph_route_starts_under_a_wrapper():
    [case] = cases_of(RIGHT)
    assert verdicts(run_all([case], "sim-graph", wrap="npusim")) == [PASS]
    assert verdicts(run_all([case], "sim-graph", wrap="mssanitizer")) == [("skip", "unchecked")]


def suite_of(*sizes):
    cases = {
        f"n{at}": {"x": shaped("float32", size), "paddings": given("int64", [[1, 2]])} for at, size in enumerate(sizes)
    }
    Path("suite.yaml").write_text(json.dumps({"op": "pad_v2", "cases": cases}))
    return [sys.executable, "-m", "opgold", "run", "suite.yaml", "--backend", "aclnn", "--explain", "0"]


@pytest.mark.slow
def test_two_workers_take_turns_with_the_log_of_a_script():
    sizes = [READS_PAST, RIGHT, RIGHT] * 4
    wrap = script('exec mssanitizer --log-file=one.log -- "$@"')
    subprocess.run([*suite_of(*sizes), "--wrap", wrap, "-j2", "--out", "out"], check=False, timeout=300)
    frame = opgold.load_results("out")
    assert list(frame.outcome) == ["fail", "pass", "pass"] * 4
    assert str(Path(wrap).absolute()) in shlex.split(frame.rerun[0])


@pytest.mark.slow
def test_nothing_outlives_a_killed_run(toolkit):
    def within_a_minute(condition):
        return any(condition() or time.sleep(0.1) for _ in range(600))

    def workers():
        return running_with("STARTED_IN", Path.cwd())

    command = [*suite_of(HANGS), "--wrap", "npusim -o kept", "-j1"]
    run = subprocess.Popen(command, env={**os.environ, "STARTED_IN": str(Path.cwd())}, start_new_session=True)
    assert within_a_minute(lambda: len(list(Path("kept").glob("*/*/npusim.log"))) == 2)
    assert within_a_minute(lambda: any("libopapi_math" in file for each in workers() for file in each.files))
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    assert within_a_minute(lambda: not workers())


def test_doctor_tries_the_device_under_the_wrapper(monkeypatch, capsys):
    monkeypatch.setattr(doctor, "_apis", lambda catalogue: [])
    assert doctor.doctor(CATALOGUE, [], doctor.Target.of(0, None, "npusim", None)) == 0
    printed = capsys.readouterr().out
    assert "the worker under the simulator npusim" in printed
    assert "simulated device 0" in printed
