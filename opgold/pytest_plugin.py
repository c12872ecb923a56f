"""Cases as pytest items. Opt in with `pytest_plugins = ["opgold.pytest_plugin"]` in a conftest.py, or with -p."""

import pickle
from collections.abc import Generator, Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import pytest

from opgold.cases.suite import SUFFIXES, Selection, check_unique, load_file, select
from opgold.golden.case import TIERS, Case
from opgold.golden.errors import InputError
from opgold.job import Job, Options
from opgold.runners.backend import DEVICE_DEAD
from opgold.runners.execute import execute
from opgold.runners.result import failure_text

_PLAN_INPUT, _DEVICE_INPUT = "opgold_plan", "opgold_device"  # in xdist's workerinput
RESULT_ATTRIBUTE = "opgold_result"  # of a test report: the result as a dict, which xdist can carry


@dataclass(frozen=True)
class Plan:
    """Made once, and handed to each xdist worker."""

    job: Job
    selection: Selection
    cases: Sequence[Case] | None = None  # from `opgold run`; otherwise pytest collects them


PLAN = pytest.StashKey[Plan]()
_DEVICES_IN_USE = pytest.StashKey[list[int]]()


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, job: Job, **kwargs: Any) -> None:
        super().__init__(name=item_name(case, job), **kwargs)
        self.case, self.job = case, job
        self.result: dict[str, Any] | None = None

    def runtest(self) -> None:
        self.result = asdict(self.job.with_rerun(self.case, execute(self.case, self.job.setup)))
        if self.result["reason"] == DEVICE_DEAD:
            self.session.shouldstop = self.result["message"]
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
        plan = self.config.stash[PLAN]
        try:
            cases = select(load_file(self.path, plan.selection), plan.selection)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for case in cases:
            yield CaseItem.from_parent(self, case=case, job=plan.job)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("opgold_suites", "files and folders whose YAML files are opgold cases", type="paths")
    group = parser.getgroup("opgold", "opgold cases; each option is that of `opgold run`")
    group.addoption("--opgold-backend", default="cpu")
    group.addoption("--opgold-soc")
    group.addoption("--opgold-tier", default=TIERS[0], choices=TIERS)
    group.addoption("--opgold-seed", default=0, type=int)
    group.addoption("--opgold-data", type=Path)
    group.addoption("--opgold-tolerances", type=Path)
    group.addoption("--opgold-timeout", type=float)
    group.addoption("--opgold-repeat", type=int)
    group.addoption("--opgold-devices")
    group.addoption("--opgold-allow-padding", action="store_true")
    group.addoption("--opgold-nan-first", action="store_true")
    group.addoption("--opgold-fault", dest="opgold_faults", action="append", default=[])


def pytest_configure(config: pytest.Config) -> None:
    if given := getattr(config, "workerinput", None):
        plan = pickle.loads(given[_PLAN_INPUT])
        config.stash[PLAN] = replace(plan, job=plan.job.on_card(given[_DEVICE_INPUT])) if plan.job.devices else plan
    elif PLAN not in config.stash:
        options = Options(**{each.name: getattr(config.option, f"opgold_{each.name}") for each in fields(Options)})
        try:
            job = Job.of(options)
        except (InputError, OSError) as error:
            raise pytest.UsageError(str(error)) from None
        config.stash[PLAN] = Plan(job, Selection(tier=options.tier, soc=job.soc, seed=config.option.opgold_seed))
    config.add_cleanup(config.stash[PLAN].job.setup.backend.close)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Each xdist worker gets the card with the fewest, also one that replaces a worker that died."""
    plan, in_use = node.config.stash[PLAN], node.config.stash.setdefault(_DEVICES_IN_USE, [])
    node.workerinput[_PLAN_INPUT] = pickle.dumps(plan)
    if plan.job.devices:
        node.workerinput[_DEVICE_INPUT] = min(plan.job.devices, key=in_use.count)
        in_use.append(node.workerinput[_DEVICE_INPUT])


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    if (device := node.workerinput.pop(_DEVICE_INPUT, None)) is not None:
        node.config.stash[_DEVICES_IN_USE].remove(device)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> CaseFile | None:
    in_suite = any(file_path.is_relative_to(suite) for suite in parent.config.getini("opgold_suites"))
    if file_path.suffix.lower() in SUFFIXES and (in_suite or parent.session.isinitpath(file_path)):
        return CaseFile.from_parent(parent, path=file_path)
    return None


def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    job, cases = config.stash[PLAN].job, config.stash[PLAN].cases
    if cases is not None:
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
            "not a device result" + (f"; {contract_only} of those checked only the contract" if contract_only else "")
        )
