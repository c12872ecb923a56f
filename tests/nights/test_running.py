"""Runs that are killed, cut into shards, or spread over remote workers, against one that is none of these."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest

from opgold import load_results
from opgold.reports.records import folder
from opgold.reports.records.kept import KeptFailures
from tests.helpers import OPGOLD, files_under, result_rows, spawn
from tests.nights.helpers import result, stored

RUN = ["run", "--backend", "sim", "--op", "repeat_interleave_grad", "--fault", "zero_repeats_inner_axis"]
OF_THE_MOMENT = ["seconds", "device_ms", "after", "host", "library", "rerun"]
A_FAILURE = "repeat_interleave_grad/repeats-zero_first"

pytestmark = pytest.mark.filterwarnings("ignore:the run in .* has not finished")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    assert spawn(*RUN, "--out", out, "-j", "1").returncode == 1
    return out


def assert_same_run(found, wanted):
    pd.testing.assert_frame_equal(*(load_results(each).drop(columns=OF_THE_MOMENT) for each in (found, wanted)))
    pd.testing.assert_frame_equal(*(load_results(each, per_output=True) for each in (found, wanted)))
    assert files_under(found / "failures") == files_under(wanted / "failures") != {}


def wait_for_results(process, out, count):
    while process.poll() is None and len(folder.results_so_far(out)) < count:
        time.sleep(0.05)


def test_a_killed_run_that_is_resumed_equals_an_unbroken_one(tmp_path):
    """A planted hang holds each run at the same case, until it is killed or the case times out."""
    run = [*RUN, "--fault", "hang=*/repeats-zero_last", "-j", "1"]
    whole, out = tmp_path / "whole", tmp_path / "killed"
    assert spawn(*run, "--timeout", "3", "--out", whole).returncode == 1
    halfway = list(load_results(whole)["reason"]).index("timeout")

    with subprocess.Popen([OPGOLD, *run, "--out", out], start_new_session=True) as process:
        wait_for_results(process, out, halfway)
        second = spawn(*run, "--out", out, "--resume")
        os.killpg(process.pid, signal.SIGKILL)
    assert (second.returncode, "another run is writing" in second.stderr) == (2, True)
    before = folder.results_so_far(out)
    assert (len(before), (out / "results.csv").exists()) == (halfway, False)
    assert 'errors="1"' in (out / "junit.xml").read_text()
    assert any(each.files for each in before)
    with (out / "results.jsonl").open("ab") as journal:
        journal.write(b'{"case": "repeat_interleave_grad/cut in the mid')

    assert spawn(*run, "--timeout", "3", "--out", out, "--resume").returncode == 1
    assert_same_run(out, whole)
    timed = [(each.case, each.seconds, each.rerun) for each in before]  # a rerun would have gained --timeout
    assert list(load_results(out)[["case", "seconds", "rerun"]].head(halfway).itertuples(index=False)) == timed


def test_a_terminated_run_reports_what_it_has_and_is_not_green(tmp_path):
    run = ["run", "--backend", "sim", "--op", "pad_v2", "--fault", "hang=*/dtype-int8", "-j", "1", "--out", tmp_path]
    with subprocess.Popen([OPGOLD, *run, "--timeout", "2"], stdout=subprocess.PIPE, text=True) as process:
        wait_for_results(process, tmp_path, 2)
        process.terminate()
        assert "Not green" in process.stdout.read()
    assert (process.returncode, "not_run" in set(load_results(tmp_path)["reason"])) == (130, True)
    assert spawn(*run, "--timeout", "1", "--resume").returncode == 1
    assert "not_run" not in set(load_results(tmp_path)["reason"])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ([*RUN, "--seed", "1"], "its run has seed 0, not 1"),
        (RUN[:1] + RUN[3:5], "its run has backend sim (simulated), not cpu"),
        ([*RUN, "-k", "repeats"], "its run has another suite"),
        ([*RUN, "--policy", "cann"], "its run has policy default, not cann"),
        ([*RUN, "--shard", "1/2"], "its run has the whole suite, not shard 1/2"),
        (RUN[:5], "its run has planted faults"),
    ],
)
def test_resume_refuses_another_run_and_leaves_it_alone(opgold, unbroken, command, message):
    before = files_under(unbroken)
    ending = opgold(*command, "--out", unbroken, "--resume")
    assert (ending.returncode, message in ending.stderr) == (2, True), ending.stderr
    assert files_under(unbroken) == before


def test_the_files_of_a_failure_are_a_stored_case_with_the_actual_output(opgold, unbroken):
    kept = unbroken / result_rows(unbroken)[A_FAILURE]["files"]
    actual, golden = (np.fromfile(kept / name, "f4").reshape(3, 7, 5) for name in ("x_grad.actual.bin", "x_grad.bin"))
    assert ((golden[:, 0] == 0).all(), (actual[:, 0] != 0).all(), (kept / "y_grad.bin").exists()) == (True,) * 3
    assert [opgold("check", kept, kept / name).returncode for name in ("x_grad.actual.bin", "x_grad.bin")] == [1, 0]
    assert {row["outcome"] for row in result_rows(unbroken).values() if row["files"]} == {"fail"}


def test_a_run_does_not_remove_the_failures_that_it_is_to_replay(opgold, unbroken):
    ending = opgold(*RUN, "--data", unbroken / "failures", "--out", unbroken)
    assert (ending.returncode, "would remove its own --data" in ending.stderr) == (2, True)


def test_kept_files_have_a_limit_and_go_with_their_run_but_a_users_stay(tmp_path):
    kept, files = KeptFailures(tmp_path, 25), {"manifest.json": b"{}", "x.bin": b"12345678"}
    assert [kept.put(f"op/{name}", files) for name in "abc"] == ["failures/op/a", "failures/op/b", ""]
    (tmp_path / "failures/op/a/notes.txt").touch()
    assert KeptFailures(tmp_path, 25, {"failures/op/b"}).bytes_left == 15
    KeptFailures(tmp_path, 25)
    assert [str(path) for path in files_under(tmp_path)] == ["failures/op/a/notes.txt"]


def test_a_green_night_does_not_hide_what_it_skipped(tmp_path):
    run = ["run", "--backend", "sim", "--case", "pad_v2/base", "--case", "arg_max_grad/base", "-j", "1"]
    assert spawn(*run, "--out", tmp_path / "old", "--fail-on-skip").returncode == 0
    run += ["--soc", "ascend310p", "--out", tmp_path / "new", "--resume"]  # which has no ArgMaxGrad
    endings = [spawn(*run, *more) for more in ([], ["--fail-on-skip"], ["--baseline", tmp_path / "old"])]
    assert [ending.returncode for ending in endings] == [0, 1, 1]
    assert "1 skipped that ran in the baseline" in endings[2].stdout
    assert result_rows(tmp_path / "new")["arg_max_grad/base"]["change"] == "newly_skipped"


def test_shards_merge_into_the_whole_run(opgold, unbroken, tmp_path):
    shards = [tmp_path / f"shard {number}" for number in (1, 2, 3)]
    for number, shard in enumerate(shards, 1):
        spawn(*RUN, "--shard", f"{number}/3", "--out", shard, "-j", "1")
    assert opgold("merge", *reversed(shards), "--out", tmp_path / "all").returncode == 1
    assert_same_run(tmp_path / "all", unbroken)
    assert result_rows(tmp_path / "all")[A_FAILURE]["rerun"].endswith(f"--out {tmp_path}/all/rerun")

    copy = shutil.copytree(shards[0], tmp_path / "copy")
    for given, message in [
        (shards[:2], "missing: shard 3/3"),
        ([*shards, shards[1]], "shard 2/3 is given twice"),
        ([*shards[:2], copy], f"shard 1/3 is given twice, in {shards[0]} and {copy}; missing: shard 3/3"),
        ([*shards, unbroken], "is a whole run"),
    ]:
        ending = opgold("merge", *given, "--out", tmp_path / "none")
        assert (ending.returncode, message in ending.stderr, (tmp_path / "none").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("other", "outcome", "status", "message"),
    [
        ({}, "pass", 0, "Green on cpu"),
        ({}, "skip", 1, "1 not run"),
        ({"seed": 1}, "pass", 2, "it has seed 1, not 0"),
        ({"suite": "1"}, "pass", 2, "it has another suite"),
        ({"shard": (2, 3)}, "pass", 2, "it has 3 shards, not 2"),
    ],
)
def test_merge_holds_the_shards_against_each_other(opgold, tmp_path, other, outcome, status, message):
    first = stored(tmp_path / "1", [result("a")], suite_size=2, shard=(1, 2))
    case = result("b", outcome, "not_run" if outcome == "skip" else "")
    second = stored(tmp_path / "2", [case], **{"suite_size": 2, "shard": (2, 2)} | other)
    ending = opgold("merge", first, second, "--out", tmp_path / "all")
    assert (ending.returncode, message in ending.stdout + ending.stderr) == (status, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--shard", "0/2"], "--shard takes I/N with I from 1 to N"),
        (["--shard", "1/9", "--case", "pad_v2/base"], "1 cases are too few for 9 shards"),
        (["--policy", "dual-l1"], "the cpu backend is the peer of dual-l1, so it could not fail"),
        (["--saturation"], "ascend950 has no saturation mode"),
        (["--baseline", "no such folder"], "no such folder is not the folder of a run"),
        (["--tx", "host"], "--tx takes ssh=HOST"),
        (["--tx", "2*socket=127.0.0.1:1"], "a socket server takes one worker at a time"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(opgold, tmp_path, flags, message):
    ending = opgold("run", *flags, "--op", "pad_v2", "--out", tmp_path / "out")
    assert (ending.returncode, message in ending.stderr, (tmp_path / "out").exists()) == (2, True, False)


@pytest.fixture
def socket_worker(tmp_path):
    """Starts execnet's own server on loopback, in a folder whose pytest settings must not be read."""
    with ExitStack() as stack:

        def start(name, **variables):
            home = tmp_path / name
            home.mkdir()
            (home / "conftest.py").write_text("raise SystemExit('a file of the user was imported')")
            (home / "pytest.ini").write_text("[pytest]\naddopts = --no-such-flag")
            command = [sys.executable, "-u", "-m", "execnet.script.socketserver", "127.0.0.1:0"]
            environment = os.environ | {"XDG_CACHE_HOME": str(home)} | variables
            server = subprocess.Popen(command, cwd=home, env=environment, stdout=subprocess.PIPE, text=True)
            stack.enter_context(server)
            stack.callback(server.kill)
            return server, f"socket=127.0.0.1:{server.stdout.readline().split()[-1].rstrip(')')}"

        yield start


def test_socket_workers_send_back_results_and_files(socket_worker, unbroken, tmp_path):
    (_, one), (_, other) = socket_worker("one"), socket_worker("other")
    no_compiler = os.environ | {"CC": "/no/such/compiler"}  # the controller needs no device
    ending = spawn(*RUN, "--tx", one, "--tx", other, "--out", tmp_path / "out", env=no_compiler)
    assert (ending.returncode, ending.stderr) == (1, "")
    assert_same_run(tmp_path / "out", unbroken)
    rows = result_rows(tmp_path / "out")
    assert {row["library"].split("/opgold/")[0] for row in rows.values()} == {f"{tmp_path}/one", f"{tmp_path}/other"}
    assert not list(tmp_path.glob("o[nt]*/**/*.bin"))
    assert subprocess.run(shlex.split(rows[A_FAILURE]["rerun"]), env=no_compiler, check=False).returncode == 1


def test_a_worker_without_a_device_or_a_server_is_named(socket_worker, tmp_path):
    server, spec = socket_worker("one")
    ending = spawn("run", "--backend", "aclnn", "--tx", spec, "--out", tmp_path / "out")
    assert (ending.returncode, f"--tx {spec}: CANN was not found" in ending.stderr) == (2, True)
    server.kill()
    server.wait()
    ending = spawn("run", "--tx", spec, "--out", tmp_path / "out")
    assert (ending.returncode, f"--tx {spec}: no worker answers" in ending.stderr) == (2, True)


def test_a_lost_machine_stops_the_run_and_resume_finishes_it(socket_worker, tmp_path):
    (server, spec), out = socket_worker("one"), tmp_path / "out"
    run = ["run", "--backend", "sim", "--op", "pad_v2", "--fault", "hang=*/dtype-int8", "--out", out]
    with subprocess.Popen([OPGOLD, *run, "--tx", spec], stderr=subprocess.PIPE, text=True) as process:
        wait_for_results(process, out, 2)
        server.kill()
        assert f"the worker {spec} was lost" in process.stderr.read()
    assert (process.returncode, "not_run" in set(load_results(out)["reason"])) == (1, True)
    spawn(*run, "--resume", "--timeout", "2")
    assert list(load_results(out).query("outcome in ('fail', 'error')")["reason"]) == ["timeout"]
