"""Cases as pytest items. Opt in with `pytest_plugins = ["opgold.pytest_plugin"]` in a conftest.py, or with -p."""

import pickle
from collections.abc import Generator, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import pytest

from opgold.cases.loader.documents import load_file
from opgold.cases.loader.files import YAML, bundled_as
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import check_unique, select
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.case import TIERS, Case
from opgold.runners.registry import options_with
from opgold.runners.result import DEVICE_DEAD, Result, compared_nothing
from opgold.runners.timing.measuring import measured, with_time
from opgold.session.hosts import Place, least_used
from opgold.session.job import Job, Options
from opgold.system.errors import InputError

_PLAN_INPUT, _PLACE_INPUT = "opgold_plan", "opgold_place"  # in xdist's workerinput
RESULT_ATTRIBUTE = "opgold_result"  # of a test report: a line of JSON, which xdist can carry


@dataclass(frozen=True)
class Plan:
    """Made once, and handed to each xdist worker."""

    job: Job
    selection: Selection


PLAN = pytest.StashKey[Plan]()
_PLACES_IN_USE = pytest.StashKey[list[Place]]()


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, plan: Plan, **kwargs: Any) -> None:
        super().__init__(name=f"{case.id}[{plan.job.setup.backend.name}]", **kwargs)
        self.case, self.plan = case, plan
        self.carried: dict[str, object] = {}

    def runtest(self) -> None:
        job = self.plan.job
        result = job.with_rerun(self.case, job.run(self.case)[0])
        if result.is_to_time:
            result = job.known.applied(with_time(result, measured(self.case, job.setup, sitting=0)))
        self.carried[RESULT_ATTRIBUTE] = result.as_line()
        if result.reason == DEVICE_DEAD:
            self.session.shouldstop = result.message
        if result.outcome == "skip":
            pytest.skip(result.message)
        if result.outcome == "xfail":
            pytest.xfail(result.known)
        if result.is_bad:
            pytest.fail(result.failure_text(), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.case.file, self.case.line - 1, self.name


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
    group = parser.getgroup(
        "opgold", "opgold cases. Example: pytest --opgold-backend sim. See also `opgold run --help`"
    )
    group.addoption("--opgold-backend", default="cpu", help="Where the cases run, such as aclnn. Default: cpu.")
    group.addoption(
        "--opgold-ops",
        action="append",
        default=[],
        type=Path,
        help="Load your own operators from this folder. Repeatable.",
    )
    group.addoption("--opgold-soc", help="The chip, or a YAML file that describes it.")
    group.addoption("--opgold-cann", help="Use the contracts of this CANN version.")
    group.addoption("--opgold-tier", default=TIERS[0], choices=TIERS, help="Which cases to use. Default: core.")
    group.addoption("--opgold-seed", default=0, type=int, help="The seed of the random data. Default: 0.")
    group.addoption("--opgold-data", type=Path, help="Use the inputs and goldens that are stored in this folder.")
    group.addoption("--opgold-policy", default="default", help="The rule that compares an output with its golden.")
    group.addoption("--opgold-tolerances", type=Path, help="A YAML file with your own error budgets.")
    group.addoption("--opgold-known-failures", type=Path, help="A YAML file of failures to report as xfail.")
    group.addoption(
        "--opgold-no-upstream-defects",
        action="store_false",
        dest="opgold_upstream_defects",
        help="Report the known defects of CANN itself as failures, and not as xfail.",
    )
    group.addoption("--opgold-saturation", action="store_true", help="Use saturation mode for overflow and NaN.")
    group.addoption("--opgold-timeout", type=float, help="The time limit for each call, in seconds. Default: 300.")
    group.addoption("--opgold-repeat", type=int, help="Run each case this many times, and require identical outputs.")
    group.addoption("--opgold-memory-mib", type=int, help="The memory budget in MiB. Default: the free memory.")
    group.addoption("--opgold-devices", help="Distribute the workers over these devices, such as 0-7.")
    group.addoption("--opgold-encoding", default="utf-8", help="The encoding of your YAML files, such as gbk.")
    for option in options_with().values():
        action = "append" if option.repeatable else "store_true" if option.type is bool else "store"
        group.addoption(
            f"--opgold{option.flag[1:]}",
            dest=f"opgold_{option.name}",
            action=action,
            help=option.help.replace("%", "%%"),
        )
    group.addoption(
        "--opgold-option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="Set an option of a backend from another package. Repeatable.",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.args[:] = [file for word in config.args for file in [*map(str, bundled_as(Path(word)))] or [word]]
    if given := getattr(config, "workerinput", None):
        config.stash[PLAN] = pickle.loads(given[_PLAN_INPUT])
    else:
        try:
            options = _options_of(config)
            job = Job.of(options)
        except (InputError, OSError) as error:
            raise pytest.UsageError(str(error)) from None
        seed, saturation = config.option.opgold_seed, options.saturation
        selection = Selection(
            options.catalogue,
            tier=options.tier,
            soc=job.soc,
            chosen_chip=job.chip,
            seed=seed,
            saturation=saturation,
            encoding=options.encoding,
        )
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


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Also for a worker that replaces one that died."""
    plan, in_use = node.config.stash[PLAN], node.config.stash.setdefault(_PLACES_IN_USE, [])
    in_use.append(place := least_used(plan.job.host, plan.job.devices, in_use))
    node.workerinput[_PLACE_INPUT] = tuple(place)
    node.workerinput[_PLAN_INPUT] = pickle.dumps(replace(plan, job=plan.job.placed(plan.job.host, place.device)))


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    if place := node.workerinput.pop(_PLACE_INPUT, None):
        node.config.stash[_PLACES_IN_USE].remove(place)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> CaseFile | None:
    in_suite = any(file_path.is_relative_to(suite) for suite in parent.config.getini("opgold_suites"))
    if file_path.suffix.lower() in YAML and (in_suite or parent.session.isinitpath(file_path)):
        return CaseFile.from_parent(parent, path=file_path)
    return None


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    try:
        check_unique(item.case for item in items if isinstance(item, CaseItem))
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if isinstance(item, CaseItem) and report.when == "call":
        vars(report).update(item.carried)
        item.carried = {}
    return report


def _results(terminalreporter: Any) -> list[Result]:
    reports = (report for reports in terminalreporter.stats.values() for report in reports)
    return [Result.from_line(line) for report in reports if (line := getattr(report, RESULT_ATTRIBUTE, None))]


def pytest_sessionfinish(session: pytest.Session) -> None:
    """To pytest, skips are green."""
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    is_own = not hasattr(session.config, "workerinput")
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
    if results and (job := config.stash[PLAN].job).borrower:
        terminalreporter.write_line(f"opgold: the contracts of {job.soc} were borrowed for {job.borrower}")
    if timed := [result for result in results if result.measurements]:
        from opgold.reports.writers.terminal import times  # only now, since it loads pandas

        terminalreporter.write_line(f"opgold: {times(timed)}")
    known = config.stash[PLAN].job.known
    for each in known.defect_standings(results):
        terminalreporter.write_line(f"opgold: upstream defect {each.defect.name}: {each}")
    for standing in known.standings(results):
        if standing.is_stale:
            terminalreporter.write_line(f"opgold: {standing.entry.place}: {standing.entry.title}: {standing}")
