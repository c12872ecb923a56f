"""Run loaded cases as pytest items on xdist workers, apart from any pytest set-up of the user's."""

import io
import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from opgold import pytest_plugin
from opgold.cases.suite import Selection
from opgold.golden.case import Case
from opgold.job import Job
from opgold.pytest_plugin import PLAN, RESULT_ATTRIBUTE, Plan, item_name
from opgold.runners.backend import DEVICE_DEAD
from opgold.runners.execute import result_of
from opgold.runners.result import Result

_MOST_CASES_QUEUED = 8  # per worker: few wait behind a hang, and few still run after a stop


@dataclass(frozen=True)
class Ending:
    results: list[Result]  # one per case, in their order
    interrupted: bool
    dead_device: str  # why the run was stopped, if that was the reason


class _Controller:
    """A pytest plugin that hands the cases to each worker and gathers what comes back."""

    def __init__(self, cases: Sequence[Case], job: Job, on_result: Callable[[], None]) -> None:
        self.job, self.on_result = job, on_result
        self.cases = {item_name(case, job): case for case in cases}
        self.plan = Plan(job, Selection(), cases)
        self.results: dict[str, Result] = {}
        self.interrupted = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[PLAN] = self.plan

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        case = self.cases[report.nodeid]
        if row := getattr(report, RESULT_ATTRIBUTE, None):
            result = Result(**row)
        elif report.failed:
            crash = result_of(case, self.job.setup, "error", "crash", "the worker process died, perhaps out of memory")
            result = self.job.with_rerun(case, crash)
        else:
            return
        self.results[report.nodeid] = result
        self.on_result()

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.interrupted = excinfo.type is KeyboardInterrupt  # -x raises a subclass


def run_cases(
    cases: Sequence[Case], job: Job, workers: int, *, stop_at_first: bool, on_result: Callable[[], None]
) -> Ending:
    cases = [replace(case, file=case.file.absolute()) for case in cases]
    controller = _Controller(cases, job, on_result)
    workers = min(workers, len(cases))
    arguments = [f"--numprocesses={workers}", f"--max-worker-restart={len(cases)}", *(["-x"] if stop_at_first else [])]
    arguments += [f"--maxschedchunk={_MOST_CASES_QUEUED}"]
    log = _run_pytest(arguments, controller, threads=max((os.cpu_count() or 1) // workers, 1))

    failed = any(result.outcome in ("fail", "error") for result in controller.results.values())
    dead = next((result.message for result in controller.results.values() if result.reason == DEVICE_DEAD), "")

    def not_run(case: Case) -> Result:
        if controller.interrupted or dead or (stop_at_first and failed):
            message = "the run was stopped first" + (", as a device is dead" if dead else "")
            return job.with_rerun(case, result_of(case, job.setup, "skip", "not_run", message))
        message = f"pytest ended without running it: {log.strip()[-500:]}"
        return job.with_rerun(case, result_of(case, job.setup, "error", "harness_error", message))

    results = [controller.results.get(name) or not_run(case) for name, case in controller.cases.items()]
    return Ending(results, controller.interrupted, dead)


def _run_pytest(arguments: list[str], controller: _Controller, threads: int) -> str:
    """From an empty folder, so that no file of the user's is collected, read as settings or imported."""
    log = io.StringIO()
    with tempfile.TemporaryDirectory(prefix="opgold-") as folder, pytest.MonkeyPatch.context() as patch:
        Path(folder, "pytest.ini").touch()
        patch.chdir(folder)
        patch.delenv("PYTEST_ADDOPTS", raising=False)
        patch.delenv("PYTEST_PLUGINS", raising=False)
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        patch.setenv("OMP_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", str(threads)))
        plugins = ["-p", "xdist.plugin", "-p", pytest_plugin.__name__, "-p", "no:cacheprovider"]
        with redirect_stdout(log):
            pytest.main([*plugins, "--assert=plain", "--capture=no", "--tb=line", "-q", *arguments], [controller])
    return log.getvalue()
