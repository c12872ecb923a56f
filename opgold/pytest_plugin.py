"""Cases as pytest items. Opt in with `pytest_plugins = ["opgold.pytest_plugin"]` in a conftest.py, or with -p."""

import pickle
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import pytest

from opgold.cases.loader.documents import load_file
from opgold.cases.loader.files import YAML, bundled_as
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import check_unique, select
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.data.recorded import ChangedFileError
from opgold.golden.spec.case import TIERS, Case
from opgold.runners.execute import result_of
from opgold.runners.registry import options_with
from opgold.runners.result import DEVICE_DEAD, Result, compared_nothing
from opgold.session import shipping
from opgold.session.hosts import LOCAL, Worker
from opgold.session.job import Job, Options
from opgold.system.errors import InputError

_PLAN_INPUT, _PLACE_INPUT, _FILES_INPUT = "opgold_plan", "opgold_place", "opgold_files"  # in xdist's workerinput
_WORKER_VARIABLE = "OPGOLD_WORKER"  # in a worker's spec, which its replacement inherits: its number in the plan
APART_FROM_THE_USER = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
# Of a test report, in forms that xdist can carry: the result as a line of JSON, and the files of a failure.
RESULT_ATTRIBUTE, FILES_ATTRIBUTE = "opgold_result", "opgold_files"


@dataclass(frozen=True)
class Plan:
    """Made once, and handed to each xdist worker."""

    job: Job
    selection: Selection
    # The rest is from `opgold run`. Otherwise pytest collects the cases and starts the workers.
    cases: Sequence[Case] | None = None
    workers: Sequence[Worker] = ()
    files_bytes: int = 0


PLAN = pytest.StashKey[Plan]()
_PLACES_IN_USE = pytest.StashKey[list[tuple[str, int | None]]]()  # of each worker, the host's name and the device


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, plan: Plan, **kwargs: Any) -> None:
        super().__init__(name=item_name(case, plan.job), **kwargs)
        self.case, self.plan = case, plan
        self.carried: dict[str, object] = {}

    def runtest(self) -> None:
        result, files = self._run()
        self.carried[RESULT_ATTRIBUTE] = result.as_line()
        if files:
            self.carried[FILES_ATTRIBUTE] = files
        del files  # pytest keeps this frame for a while
        if result.reason == DEVICE_DEAD:
            self.session.shouldstop = result.message
        if result.outcome == "skip":
            pytest.skip(result.message)
        if result.outcome == "xfail":
            pytest.xfail(result.known)
        if result.is_bad:
            pytest.fail(result.failure_text(), pytrace=False)

    def _run(self) -> tuple[Result, Mapping[str, bytes]]:
        case, job = self.case, self.plan.job
        if channel := getattr(self.config, "workerinput", {}).get(_FILES_INPUT):
            try:
                case = shipping.with_files_here(case, channel, is_replayed=job.setup.data is not None)
            except (ChangedFileError, shipping.NotReceivedError) as error:
                return result_of(case, job.setup, "error", error.reason, str(error)), {}
        return job.run(case, self.plan.files_bytes)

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
            yield CaseItem.from_parent(self, case=case, plan=plan)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("opgold_suites", "files and folders whose YAML files are opgold cases", type="paths")
    group = parser.getgroup("opgold", "opgold cases; each option is that of `opgold run`")
    group.addoption("--opgold-backend", default="cpu")
    group.addoption("--opgold-ops", action="append", default=[], type=Path)
    group.addoption("--opgold-soc")
    group.addoption("--opgold-tier", default=TIERS[0], choices=TIERS)
    group.addoption("--opgold-seed", default=0, type=int)
    group.addoption("--opgold-data", type=Path)
    group.addoption("--opgold-policy", default="default")
    group.addoption("--opgold-tolerances", type=Path)
    group.addoption("--opgold-known-failures", type=Path)
    group.addoption("--opgold-saturation", action="store_true")
    group.addoption("--opgold-timeout", type=float)
    group.addoption("--opgold-repeat", type=int)
    group.addoption("--opgold-memory-mib", type=int)
    group.addoption("--opgold-devices")
    for option in options_with().values():
        action = "append" if option.repeatable else "store_true" if option.type is bool else "store"
        group.addoption(f"--opgold{option.flag[1:]}", dest=f"opgold_{option.name}", action=action)
    group.addoption(
        "--opgold-option", action="append", default=[], metavar="NAME=VALUE", help="of a backend from another package"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.args[:] = [file for word in config.args for file in [*map(str, bundled_as(Path(word)))] or [word]]
    if given := getattr(config, "workerinput", None):
        config.stash[PLAN] = pickle.loads(given[_PLAN_INPUT])
    elif PLAN not in config.stash:
        try:
            options = _options_of(config)
            job = Job.of(options)
        except (InputError, OSError) as error:
            raise pytest.UsageError(str(error)) from None
        seed, saturation = config.option.opgold_seed, options.saturation
        selection = Selection(options.catalogue, tier=options.tier, soc=job.soc, seed=seed, saturation=saturation)
        config.stash[PLAN] = Plan(job, selection)
    config.add_cleanup(config.stash[PLAN].job.setup.backend.close)


def _options_of(config: pytest.Config) -> Options:
    given = {
        name.removeprefix("opgold_"): value for name, value in vars(config.option).items() if name.startswith("opgold_")
    }
    declared = options_with(given["backend"])
    values = {name: given[name] for name in options_with()}
    for written, has_value, value in (text.partition("=") for text in given["option"]):
        name = written.replace("-", "_")
        is_repeatable = name in declared and declared[name].repeatable
        values[name] = [*(values.get(name) or ()), value] if is_repeatable else value if has_value else True
    plain = {each.name: given[each.name] for each in fields(Options) if each.name in given}
    return Options(**plain, backend_options=values, catalogue=Catalogue.of(given["ops"]))


def worker_spec(number: int, worker: Worker) -> str:
    settings = {**APART_FROM_THE_USER, _WORKER_VARIABLE: str(number)}
    return "//".join([worker.spec, *(f"env:{name}={value}" for name, value in settings.items())])


def worker_of(plan: Plan, node: Any) -> Worker:
    return plan.workers[int(node.gateway.spec.env[_WORKER_VARIABLE])] if plan.workers else Worker(LOCAL, plan.job.host)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Each xdist worker gets the device of its machine with the fewest, also one that replaces a worker that died."""
    plan, in_use = node.config.stash[PLAN], node.config.stash.setdefault(_PLACES_IN_USE, [])
    host = worker_of(plan, node).host
    place = min(((host.name, device) for device in plan.job.devices or [None]), key=in_use.count)
    in_use.append(place)
    node.workerinput[_PLACE_INPUT] = place
    node.workerinput[_PLAN_INPUT] = pickle.dumps(replace(plan, job=plan.job.placed(host, place[1])))
    if worker_of(plan, node).spec != LOCAL and (channel := shipping.serving(node.gateway, plan.cases or ())):
        node.workerinput[_FILES_INPUT] = channel


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    if place := node.workerinput.pop(_PLACE_INPUT, None):
        node.config.stash[_PLACES_IN_USE].remove(place)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> CaseFile | None:
    in_suite = any(file_path.is_relative_to(suite) for suite in parent.config.getini("opgold_suites"))
    if file_path.suffix.lower() in YAML and (in_suite or parent.session.isinitpath(file_path)):
        return CaseFile.from_parent(parent, path=file_path)
    return None


def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    plan = config.stash[PLAN]
    if plan.cases is not None:
        items[:] = [
            CaseItem.from_parent(session, nodeid=item_name(case, plan.job), case=case, plan=plan) for case in plan.cases
        ]
    try:
        check_unique(item.case for item in items if isinstance(item, CaseItem))
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> bool | None:
    """In `opgold run`, nothing is set up and no terminal listens. One message per case then does for pytest's five."""
    if item.config.stash[PLAN].cases is None:
        return None
    call = pytest.CallInfo.from_call(item.runtest, "call", reraise=(pytest.exit.Exception, KeyboardInterrupt))
    item.ihook.pytest_runtest_logreport(report=item.ihook.pytest_runtest_makereport(item=item, call=call))
    return True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if isinstance(item, CaseItem) and report.when == "call":
        vars(report).update(item.carried)
        item.carried = {}
    return report


@pytest.hookimpl(trylast=True)
def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    """The files have been sent on by now, and pytest keeps each report to the end."""
    vars(report).pop(FILES_ATTRIBUTE, None)


def _results(terminalreporter: Any) -> list[Result]:
    reports = (report for reports in terminalreporter.stats.values() for report in reports)
    return [Result.from_line(line) for report in reports if (line := getattr(report, RESULT_ATTRIBUTE, None))]


def pytest_sessionfinish(session: pytest.Session) -> None:
    """To pytest, skips are green."""
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    is_own = session.config.stash[PLAN].cases is None and not hasattr(session.config, "workerinput")
    if is_own and terminal and session.exitstatus == pytest.ExitCode.OK and compared_nothing(_results(terminal)):
        session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    results = _results(terminalreporter)
    if compared_nothing(results):
        terminalreporter.write_line("opgold: no value was compared, as the valid cases were skipped or inconclusive")
    if off_device := [result for result in results if result.outcome == "pass" and not result.on_device]:
        contract_only = sum(result.checked == "contract" for result in off_device)
        terminalreporter.write_line(
            f"opgold: {len(off_device)} of the passes are cases on the {off_device[0].backend} backend, "
            "not a device result" + (f"; {contract_only} of those checked only the contract" if contract_only else "")
        )
    for standing in config.stash[PLAN].job.known.standings(results):
        if standing.is_stale:
            terminalreporter.write_line(f"opgold: {standing.entry.place}: {standing.entry.case}: {standing}")
