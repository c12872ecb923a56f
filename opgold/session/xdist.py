"""Start xdist's workers for a run, apart from any pytest set-up of the user's."""

import io
import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import pytest

from opgold.golden.spec.case import Case
from opgold.session import worker
from opgold.session.dealing import WORKER_VARIABLE, Dealing
from opgold.session.engine import Ending, OnResult, not_run
from opgold.session.job import Job
from opgold.session.parcels import packed
from opgold.system.threads import cores

_APART_FROM_THE_USER = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
# At the end, unraisableexception looks for garbage among all results five times.
_NEEDLESS_PLUGINS = ("cacheprovider", "unraisableexception", "warnings")


def on_workers(
    local_workers: int, cases: Sequence[Case], job: Job, on_result: OnResult, files_bytes: int, stop_at_first: bool
) -> Ending:
    folder, terms = Path.cwd(), worker.Terms(job, files_bytes, stop_at_first)  # pytest runs in another folder
    parcels = (packed(case, folder) for case in cases)
    ending = dealt(Dealing(parcels, terms, job.workers(local_workers)[: len(cases)], on_result))
    found = {result.case: result for result in ending.results}
    return replace(ending, results=[found.get(case.id) or not_run(case, job, ending) for case in cases])


def dealt(dealing: Dealing) -> Ending:
    """Its results are those of the cases that ran to their end."""
    log = _run_pytest(dealing)
    return Ending(dealing.results, dealing.interrupted, dealing.trouble(log), dealing.is_broken)


def _run_pytest(dealing: Dealing) -> str:
    """From an empty folder, so that no file of the user's is collected, read as settings or imported."""
    threads = max(cores() // len(dealing.workers), 1)
    arguments = [f"--tx={_spec(number, each.spec)}" for number, each in enumerate(dealing.workers)]
    arguments += ["--dist=load", f"--max-worker-restart={sys.maxsize}"]
    log = io.StringIO()
    with tempfile.TemporaryDirectory(prefix="opgold-") as folder, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(sys, "argv", sys.argv[:1])  # xdist sends it as UTF-8, which a file's name need not be
        for name, value in _APART_FROM_THE_USER.items():
            patch.setenv(name, value)
        patch.setenv("OMP_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", str(threads)))
        names = ("xdist.plugin", worker.__name__, *(f"no:{name}" for name in _NEEDLESS_PLUGINS))
        plugins = [word for name in names for word in ("-p", name)]
        # A remote worker starts in a folder of its own, and has its own pytest.
        apart = [f"--config-file={os.devnull}", "--rootdir=.", "--noconftest", "--ignore-glob=*", "--rsyncignore=*"]
        with redirect_stdout(log):
            pytest.main([*plugins, *apart, "--assert=plain", "--capture=no", "--tb=line", "-q", *arguments], [dealing])
    return log.getvalue().strip()


def _spec(number: int, spec: str) -> str:
    settings = {**_APART_FROM_THE_USER, WORKER_VARIABLE: str(number)}
    return "//".join([spec, *(f"env:{name}={value}" for name, value in settings.items())])
