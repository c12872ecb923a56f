"""Run loaded cases as pytest items on xdist workers, apart from any pytest set-up of the user's."""

import io
import os
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace

import pytest

from opgold import pytest_plugin
from opgold.cases.loader.selection import Selection
from opgold.golden.spec.case import Case
from opgold.pytest_plugin import FILES_ATTRIBUTE, PLAN, RESULT_ATTRIBUTE, Plan, item_name, worker_of, worker_spec
from opgold.runners.execute import result_of
from opgold.runners.result import DEVICE_DEAD, Outcome, Result
from opgold.session.engine import Ending, OnResult, not_run
from opgold.session.hosts import LOCAL, Worker
from opgold.session.job import Job
from opgold.system.threads import cores

_MOST_CASES_QUEUED = 8  # per worker: few wait behind a hang, and few still run after a stop


class _Controller:
    """A pytest plugin that hands the cases to each worker and gathers what comes back."""

    def __init__(self, plan: Plan, on_result: OnResult) -> None:
        self.plan, self.on_result = plan, on_result
        self.cases = {item_name(case, plan.job): case for case in plan.cases or ()}
        self.results: dict[str, Result] = {}
        self.interrupted = False
        self.error: BaseException | None = None  # that pytest would swallow
        self.lost: Worker | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[PLAN] = self.plan

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        case, worker = self.cases[report.nodeid], worker_of(self.plan, report.node)
        job = replace(self.plan.job, host=worker.host)
        if line := vars(report).pop(RESULT_ATTRIBUTE, None):
            result = Result.from_line(line)
        elif report.failed:
            why = "perhaps out of memory" if worker.spec == LOCAL else f"or the connection to {worker.spec} was lost"
            result = result_of(case, job.setup, "error", "crash", f"the worker process died, {why}")
        else:
            return
        result = replace(job.with_rerun(case, result), host=worker.host.name)  # with this machine's paths
        self.results[report.nodeid] = self.on_result(result, vars(report).pop(FILES_ATTRIBUTE, {}))

    def pytest_testnodedown(self, node: object, error: object) -> None:
        self.lost = worker_of(self.plan, node) if error else self.lost

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.error = excinfo.value

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.interrupted = excinfo.type is KeyboardInterrupt  # -x raises a subclass


def on_workers(
    local_workers: int, cases: Sequence[Case], job: Job, on_result: OnResult, files_bytes: int, stop_at_first: bool
) -> Ending:
    workers = (job.remote or (Worker(LOCAL, job.host),) * local_workers)[: len(cases)]
    cases = [replace(case, file=case.file.absolute(), twin=None) for case in cases]
    controller = _Controller(Plan(job, Selection(), cases, workers, files_bytes), on_result)
    arguments = [f"--tx={worker_spec(number, worker)}" for number, worker in enumerate(workers)]
    arguments += ["--dist=load", f"--max-worker-restart={len(cases)}", f"--maxschedchunk={_MOST_CASES_QUEUED}"]
    arguments += ["-x"] if stop_at_first else []
    log = _run_pytest(arguments, controller, threads=max(cores() // len(workers), 1))

    results = controller.results.values()
    trouble = next((result.message for result in results if result.reason == DEVICE_DEAD), "")
    was_stopped = controller.interrupted or trouble or (stop_at_first and any(result.is_bad for result in results))
    if not was_stopped and len(results) < len(cases):
        lost = f"the worker {controller.lost.spec} was lost; " if controller.lost else ""
        trouble = lost + (f"{type(controller.error).__name__}: {controller.error}" if controller.error else log[-500:])
    outcome: Outcome = "skip" if was_stopped else "error"
    found = [
        controller.results.get(name) or not_run(case, job, outcome, trouble) for name, case in controller.cases.items()
    ]
    return Ending(found, controller.interrupted, trouble)


def _run_pytest(arguments: list[str], controller: _Controller, threads: int) -> str:
    """From an empty folder, so that no file of the user's is collected, read as settings or imported."""
    log = io.StringIO()
    with tempfile.TemporaryDirectory(prefix="opgold-") as folder, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, value in pytest_plugin.APART_FROM_THE_USER.items():
            patch.setenv(name, value)
        patch.setenv("OMP_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", str(threads)))
        plugins = ["-p", "xdist.plugin", "-p", pytest_plugin.__name__, "-p", "no:cacheprovider"]
        # A remote worker starts in a folder of its own, and has its own pytest.
        apart = [f"--config-file={os.devnull}", "--rootdir=.", "--noconftest", "--ignore-glob=*", "--rsyncignore=*"]
        with redirect_stdout(log):
            pytest.main(
                [*plugins, *apart, "--assert=plain", "--capture=no", "--tb=line", "-q", *arguments], [controller]
            )
    return log.getvalue().strip()
