"""Cases as pytest items. Opt in with `pytest_plugins = ["opgold.pytest_plugin"]` in a conftest.py, or with -p."""

import pickle
from collections.abc import Generator, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from opgold.cases.suite import SUFFIXES, Selection, check_unique, load_file, select
from opgold.golden.case import TIERS, Case
from opgold.golden.errors import InputError
from opgold.golden.socs import DEFAULT_SOC, soc_named
from opgold.job import Job
from opgold.runners.execute import execute
from opgold.runners.result import failure_text

PLAN_INPUT = "opgold_plan"  # in xdist's workerinput: a pickled job and its cases, from `opgold run`
RESULT_ATTRIBUTE = "opgold_result"  # of a test report: the result as a dict, which xdist can carry


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, job: Job, **kwargs: Any) -> None:
        super().__init__(name=item_name(case, job), **kwargs)
        self.case, self.job = case, job
        self.result: dict[str, Any] | None = None

    def runtest(self) -> None:
        self.result = asdict(self.job.with_rerun(self.case, execute(self.case, self.job.setup)))
        if self.result["outcome"] == "skip":
            pytest.skip(self.result["message"])
        if self.result["outcome"] != "pass":
            pytest.fail(failure_text(self.result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.case.file, self.case.line - 1, self.name


def item_name(case: Case, job: Job) -> str:
    return f"{case.id}[{job.setup.backend.name}]"


class CaseFile(pytest.File):
    def collect(self) -> Iterator[CaseItem]:
        job, selection = self.config.stash[_OPTIONS]
        try:
            cases = select(load_file(self.path, selection), selection)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for case in cases:
            yield CaseItem.from_parent(self, case=case, job=job)


_OPTIONS = pytest.StashKey[tuple[Job, Selection]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("opgold_suites", "files and folders whose YAML files are opgold cases", type="paths")
    group = parser.getgroup("opgold", "opgold cases; each option is that of `opgold run`")
    group.addoption("--opgold-backend", default="cpu")
    group.addoption("--opgold-soc", default=DEFAULT_SOC)
    group.addoption("--opgold-tier", default=TIERS[0], choices=TIERS)
    group.addoption("--opgold-seed", default=0, type=int)
    group.addoption("--opgold-data", type=Path)
    group.addoption("--opgold-tolerances", type=Path)


def pytest_configure(config: pytest.Config) -> None:
    option = config.option
    try:
        job = Job.of(option.opgold_backend, option.opgold_data, option.opgold_tolerances)
        selection = Selection(tier=option.opgold_tier, soc=soc_named(option.opgold_soc), seed=option.opgold_seed)
    except (InputError, OSError) as error:
        raise pytest.UsageError(str(error)) from None
    config.stash[_OPTIONS] = job, selection


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> CaseFile | None:
    in_suite = any(file_path.is_relative_to(suite) for suite in parent.config.getini("opgold_suites"))
    if file_path.suffix.lower() in SUFFIXES and (in_suite or parent.session.isinitpath(file_path)):
        return CaseFile.from_parent(parent, path=file_path)
    return None


def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    if plan := getattr(config, "workerinput", {}).get(PLAN_INPUT):
        job, cases = pickle.loads(plan)
        items[:] = [CaseItem.from_parent(session, nodeid=item_name(case, job), case=case, job=job) for case in cases]
    try:
        check_unique(item.case for item in items if isinstance(item, CaseItem))
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if isinstance(item, CaseItem) and report.when == "call":
        setattr(report, RESULT_ATTRIBUTE, item.result)
    return report


def pytest_terminal_summary(terminalreporter: Any) -> None:
    results = [getattr(report, RESULT_ATTRIBUTE, None) for report in terminalreporter.stats.get("passed", [])]
    if off_device := [result for result in results if result and not result["on_device"]]:
        contract_only = sum(result["checked"] == "contract" for result in off_device)
        terminalreporter.write_line(
            f"opgold: {len(off_device)} of the passes are cases on the {off_device[0]['backend']} backend, "
            f"not a device result; {contract_only} of those checked only the contract"
        )
