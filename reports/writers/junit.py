"""junit.xml, for CI servers."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from opgold.reports.analysis.report import Report
from opgold.reports.records.run_info import RunInfo
from opgold.runners.result import NOT_RUN, Result

_ELEMENT_OF_OUTCOME = {"fail": "failure", "error": "error", "skip": "skipped", "xfail": "skipped"}
_PLACE_OF_CASES, _CASES_AT_ONCE = "cases", 1000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(report: Report, path: Path) -> None:
    is_cut_short = report.info.lacks_rows or any(result.reason == NOT_RUN for result in report.results)
    is_cut_short |= bool(report.info.budget and report.info.budget.was_stopped)
    is_unexplained = not (report.is_green or any(result.is_bad for result in report.results))
    _write(report.info, report.results, report.headline if is_cut_short or is_unexplained else "", path)


def write_unfinished_junit(run: RunInfo, path: Path) -> None:
    """What a CI server finds if the run is killed."""
    _write(run, [], "the run has not finished; repeat its command with --resume", path)


def _write(run: RunInfo, results: Sequence[Result], trouble: str, path: Path) -> None:
    """`trouble` is an error of the whole run. Without one, a server would read its skips as green."""
    elements = Counter(_ELEMENT_OF_OUTCOME.get(result.outcome) for result in results)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name=f"opgold, {run.title}",
        tests=str(len(results) + bool(trouble)),
        failures=str(elements["failure"]),
        errors=str(elements["error"] + bool(trouble)),
        skipped=str(elements["skipped"]),
        time=f"{sum(result.seconds or 0 for result in results):.3f}",
        timestamp=run.started,
    )
    properties = ElementTree.SubElement(suite, "properties")
    for name in ("backend", "on_device", "soc", "seed", "tier", "policy", "repeat", "chip"):
        ElementTree.SubElement(properties, "property", name=name, value=str(getattr(run, name)))
    for name, value in (
        {"budget": f"{run.budget.seconds:g} s", "left out": run.budget.amount}.items() if run.budget else ()
    ):
        ElementTree.SubElement(properties, "property", name=name, value=value)
    for each in run.known.defect_standings(results):
        ElementTree.SubElement(properties, "property", name=f"upstream defect {each.defect.name}", value=str(each))
    for name, version in run.versions.items():
        ElementTree.SubElement(properties, "property", name=f"{name} version", value=version)
    ElementTree.SubElement(suite, _PLACE_OF_CASES)
    if trouble:
        case = ElementTree.SubElement(suite, "testcase", classname=run.backend, name="the whole run", time="0")
        ElementTree.SubElement(case, "error", type="incomplete", message=trouble).text = trouble
    ElementTree.indent(root)
    head, _, tail = _text_of(root).partition(f"<{_PLACE_OF_CASES} />")
    with path.open("w", encoding="utf-8") as file:  # in parts, as a tree of a whole night would be too large
        file.write(f'<?xml version="1.0" encoding="utf-8"?>\n{head.rstrip()}')
        for first in range(0, len(results), _CASES_AT_ONCE):
            some = ElementTree.Element("some")
            some.extend(map(_element, results[first : first + _CASES_AT_ONCE]))
            ElementTree.indent(some, level=1)
            file.write(_text_of(some).removeprefix("<some>").removesuffix("</some>").rstrip())
        file.write(f"{tail}\n")


def _element(result: Result) -> ElementTree.Element:
    """CI servers show the class of a test, but seldom its suite."""
    classname = f"{result.backend}.{result.op}" + (".contract_only" if result.checked == "contract" else "")
    case = ElementTree.Element("testcase", classname=classname, name=result.case, time=str(result.seconds or 0))
    if tag := _ELEMENT_OF_OUTCOME.get(result.outcome):
        known = result.known if result.defect else f"known failure: {result.known}"
        message = known if result.outcome == "xfail" else result.message
        ElementTree.SubElement(case, tag, type=result.reason, message=message).text = result.failure_text()
    elif result.known:
        ElementTree.SubElement(case, "system-out").text = f"known failure that {result.known}"
    return case


def _text_of(element: ElementTree.Element) -> str:
    return _NOT_XML.sub("?", ElementTree.tostring(element, encoding="unicode"))
