import fcntl
import os
import sys
from contextlib import ExitStack

import numpy as np
import pytest

from opgold import load_cases, run_cases
from tests.helpers import result_rows, spawn
from tests.nights.test_running import socket_worker  # noqa: F401

SUITE = """
op: exp
cases:
  a: {self: {file: x.npy}}
  b: {self: {file: x.npy, at: {0: -1}}}
  c: {self: {file: x.npy, at: {1: -1}}}
  d: {self: {file: x.npy, at: {2: -1}}}
  empty: {self: {file: empty.npy}}
---
op: pad_v2
cases:
  e: {x: {dtype: int8, shape: [3]}, paddings: {file: pads.npy}}
"""


@pytest.fixture
def run(suite, tmp_path):
    """Each file is a link to a descriptor of the controller, so that no worker can follow it."""
    arrays = {
        "x": np.random.default_rng(0).random((1500, 1500)).astype(">f4").T,
        "pads": np.array([[1, 2]]),
        "empty": np.zeros((0, 2), np.float32),
    }
    with ExitStack() as stack:
        numbers = []
        for name, array in arrays.items():
            np.save(real := tmp_path / f"real-{name}.npy", array)
            with real.open("rb") as file:
                numbers.append(fcntl.fcntl(file, fcntl.F_DUPFD, 500))
            stack.callback(os.close, numbers[-1])
            (tmp_path / f"{name}.npy").symlink_to(f"/proc/self/fd/{numbers[-1]}")

        def call(*flags):
            ending = spawn("run", suite(SUITE), *flags, "--out", tmp_path / "out", pass_fds=numbers)
            return ending, result_rows(tmp_path / "out")

        yield call


def copies(cache):
    return {path.stat().st_size: (path.stat().st_ino, path.stat().st_mtime_ns) for path in cache.rglob("*.bin")}


@pytest.mark.slow
def test_a_host_gets_each_tensor_that_it_needs_once(run, tmp_path):
    cache = tmp_path / "cache"
    workers = ("--tx", f"2*popen//env:XDG_CACHE_HOME={cache}")
    assert run(*workers, "--op", "pad_v2")[0].returncode == 0
    assert set(copies(cache)) == {16}
    ending, rows = run(*workers)
    assert (ending.returncode, ending.stderr, {row["outcome"] for row in rows.values()}) == (0, "", {"pass"})
    here = run_cases(load_cases(tmp_path / "suite.yaml"))
    assert [row["identity"] for row in rows.values()] == list(here["identity"])
    first = copies(cache)
    assert set(first) == {0, 16, 9_000_000}

    [damaged] = (path for path in cache.rglob("*.bin") if path.stat().st_size == 16)
    damaged.write_bytes(bytes(16))
    for suffix in (".bin", ".used"):
        (old := damaged.with_name(f"old{suffix}")).touch()
        os.utime(old, (0, 0))
    assert run(*workers)[0].returncode == 0
    assert (copies(cache)[9_000_000], any(damaged.read_bytes()), old.exists()) == (first[9_000_000], True, False)


def test_through_a_socket(run, socket_worker, tmp_path):  # noqa: F811
    ending, _ = run("--tx", socket_worker("one")[1])
    assert (ending.returncode, ending.stderr, set(copies(tmp_path / "one"))) == (0, "", {0, 16, 9_000_000})


def test_a_worker_that_cannot_keep_a_copy_says_so(run, suite):
    ending, rows = run("--tx", f"popen//env:XDG_CACHE_HOME={suite('', 'no-folder')}")
    assert (ending.returncode, "could not take a copy of" in rows["exp/a"]["message"]) == (1, True)


def test_a_worker_that_sees_the_file_is_sent_nothing(write, tmp_path):
    np.save(tmp_path / "x.npy", np.arange(9, dtype=np.float32))
    worker = f"popen//env:XDG_CACHE_HOME={tmp_path / 'cache'}"
    ending = spawn("run", write("exp", self={"file": "x.npy"}), "--tx", worker, "--out", tmp_path / "out")
    assert (ending.returncode, copies(tmp_path / "cache")) == (0, {})


def test_a_file_that_changes_before_it_is_sent_is_an_error(run, suite, tmp_path):
    """The worker's Python starts twice: to answer for its host, and after the cases are loaded."""
    script = f'#!/bin/sh\nmkdir {tmp_path}/asked || echo > {tmp_path}/real-pads.npy\nexec {sys.executable} "$@"\n'
    (python := suite(script, "python")).chmod(0o700)
    _, rows = run("--tx", f"popen//python={python}//env:XDG_CACHE_HOME={tmp_path}/cache", "--op", "pad_v2")
    assert (rows["pad_v2/e"]["reason"], copies(tmp_path / "cache")) == ("changed_file", {})
