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

MOST_CASES_QUEUED = 8  # per worker: few wait behind a hang, and few still run after a stop


class Controller:
    """A pytest plugin that hands the cases to each worker and gathers what comes back."""

    def __init__(self, plan: Plan, on_result: OnResult) -> None:
        self.plan, self.on_result = plan, on_result
        self.cases = {item_name(case, plan.job): case for case in plan.cases or ()}
        self.results: dict[str, Result] = {}  # by id
        self.interrupted = False
        self.error: BaseException | None = None  # that pytest would swallow
        self.lost: Worker | None = None

    @property
    def dead_device(self) -> str:
        return next((result.message for result in self.results.values() if result.reason == DEVICE_DEAD), "")

    def was_stopped(self, stop_at_first: bool) -> bool:
        has_failed = stop_at_first and any(result.is_bad for result in self.results.values())
        return bool(self.interrupted or self.dead_device or has_failed)

    def why_broken(self, log: str) -> str:
        lost = f"the worker {self.lost.spec} was lost; " if self.lost else ""
        return lost + (f"{type(self.error).__name__}: {self.error}" if self.error else log[-500:])

    def recorded(self, case: Case, report: pytest.TestReport) -> Result | None:
        worker = worker_of(self.plan, report.node)
        job = replace(self.plan.job, host=worker.host)
        if line := vars(report).pop(RESULT_ATTRIBUTE, None):
            result = Result.from_line(line)
        elif report.failed:
            why = "perhaps out of memory" if worker.spec == LOCAL else f"or the connection to {worker.spec} was lost"
            result = result_of(case, job.setup, "error", "crash", f"the worker process died, {why}")
        else:
            return None
        result = replace(job.with_rerun(case, result), host=worker.host.name)  # with this machine's paths
        self.results[case.id] = self.on_result(result, vars(report).pop(FILES_ATTRIBUTE, {}))
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[PLAN] = self.plan

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.recorded(self.cases[report.nodeid], report)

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
    controller = Controller(Plan(job, Selection(), cases, workers, files_bytes), on_result)
    log = run_pytest([f"--maxschedchunk={MOST_CASES_QUEUED}"], controller, len(cases), stop_at_first=stop_at_first)

    was_stopped = controller.was_stopped(stop_at_first)
    is_broken = not was_stopped and len(controller.results) < len(cases)
    trouble = controller.why_broken(log) if is_broken else controller.dead_device
    outcome: Outcome = "skip" if was_stopped else "error"
    found = [controller.results.get(case.id) or not_run(case, job, outcome, trouble) for case in cases]
    return Ending(found, controller.interrupted, trouble)


def run_pytest(more: Sequence[str], controller: Controller, cases: int, *, stop_at_first: bool) -> str:
    """From an empty folder, so that no file of the user's is collected, read as settings or imported."""
    workers = controller.plan.workers
    threads = max(cores() // len(workers), 1)
    arguments = [f"--tx={worker_spec(number, worker)}" for number, worker in enumerate(workers)]
    arguments += ["--dist=load", f"--max-worker-restart={cases}", *more, *(["-x"] if stop_at_first else [])]
    log = io.StringIO()
    with tempfile.TemporaryDirectory(prefix="opgold-") as folder, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, value in pytest_plugin.APART_FROM_THE_USER.items():
            patch.setenv(name, value)
        patch.setenv("OMP_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", str(threads)))
        plugins = ["-p", "xdist.plugin", "-p", pytest_plugin.__name__, "-p", "no:cacheprovider"]
        plugins += ["-p", "no:unraisableexception"]  # at the end, it looks for garbage among all cases five times
        # A remote worker starts in a folder of its own, and has its own pytest.
        apart = [f"--config-file={os.devnull}", "--rootdir=.", "--noconftest", "--ignore-glob=*", "--rsyncignore=*"]
        with redirect_stdout(log):
            pytest.main(
                [*plugins, *apart, "--assert=plain", "--capture=no", "--tb=line", "-q", *arguments], [controller]
            )
    return log.getvalue().strip()
