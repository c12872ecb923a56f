"""Entries for a file of known failures, proposed from the findings of a run."""

import glob
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from opgold.golden.defects.symptom import Symptom
from opgold.golden.spec.conditions import Condition
from opgold.golden.spec.traits import Traits
from opgold.reports.analysis.changes import is_random
from opgold.reports.analysis.findings import Finding, find
from opgold.reports.analysis.known import symptom_of
from opgold.reports.analysis.report import Report
from opgold.reports.analysis.separation import FEWEST_TO_EXPLAIN
from opgold.runners.result import Result

_FAILURES_FOR_A_PASS = 4  # the data of a few cases may hide the fault
_MOST_WIDENING = 4  # a threshold moves by a quarter at most


@dataclass(frozen=True)
class Proposal:
    failures: Sequence[Result]
    cases: Sequence[str]  # patterns
    when: Sequence[Condition]
    symptom: Symptom
    basis: str  # how far its reach can be trusted


def proposals(report: Report) -> list[Proposal]:
    """One for each finding and way of failing. Errors have none, as they cannot be excused."""
    passes: dict[tuple[str, str], list[Result]] = {}
    for result in (each for each in report.results if each.outcome == "pass"):
        passes.setdefault((result.op, result.expect), []).append(result)
    found = []
    for finding in _by_conditions(report):
        ways: dict[tuple[str, str, str, str], list[Result]] = {}
        for each in (each for each in finding.results if each.outcome == "fail"):
            ways.setdefault((each.op, each.expect, each.reason, symptom_of(each).step), []).append(each)
        for (op, expect, *_), failures in ways.items():
            when, basis = _reach(finding, passes.get((op, expect), []), report.run.traits)
            cases = [glob.escape(each.case) for each in failures] if when is None else [f"{op}/*"]
            found.append(Proposal(failures, cases, when or (), _shared_symptom(failures), basis))
    return found


def _by_conditions(report: Report) -> Iterator[Finding]:
    """A finding that states its cause has no conditions, so they are searched for here."""
    for finding in report.findings:
        if finding.cause:
            passes = [each for each in report.results if each.outcome == "pass" and each.op in finding.ops]
            yield from find([*(replace(each, cause="") for each in finding.results), *passes], report.run.traits)
        else:
            yield finding


def _reach(
    finding: Finding, passes: Sequence[Result], traits: Mapping[str, Traits]
) -> tuple[Sequence[Condition] | None, str]:
    """The conditions, or None where only the ids are safe: wider ones would excuse a new bug in calls that pass."""
    failures, conditions = finding.results, finding.conditions

    def meets(result: Result) -> bool:
        return result.case in traits and all(each.holds(traits[result.case]) for each in conditions)

    if conditions and all(map(meets, failures)):
        passing = sum(map(meets, passes))
        if finding.is_confirmed:
            return conditions, "Extra calls have confirmed the conditions."
        if len(failures) >= max(FEWEST_TO_EXPLAIN, _FAILURES_FOR_A_PASS * passing):
            widened = [
                _widened(each, conditions, [traits[it.case] for it in passes if it.case in traits])
                for each in conditions
            ]
            return widened, f"The conditions are only correlated; passing cases that meet them too: {passing:,}."
    if not passes and len(failures) >= FEWEST_TO_EXPLAIN:
        return (), "No case of this kind passes, so the entry covers every call that fails in this way."
    basis = "No conditions are known, so the entry names its cases."
    return None, basis + (" Random ones will be new again with another seed." if any(map(is_random, failures)) else "")


def _widened(condition: Condition, conditions: Sequence[Condition], passes: Sequence[Traits]) -> Condition:
    """A threshold lies at the nearest failure, and the true one somewhere before the nearest pass."""
    if condition.test not in (">=", "<="):
        return condition
    others, outwards = [each for each in conditions if each != condition], -1 if condition.test == ">=" else 1
    alike = (each for each in passes if condition.name in each.numbers and all(it.holds(each) for it in others))
    distances = (outwards * (each.numbers[condition.name] - condition.value) for each in alike)
    gap = min((distance - 1 for distance in distances if distance > 0), default=0)
    return condition._replace(value=condition.value + outwards * min(gap, abs(condition.value) // _MOST_WIDENING))


def _shared_symptom(failures: Sequence[Result]) -> Symptom:
    symptoms = list(map(symptom_of, failures))
    tensors = {re.sub(r"_\d+$", "", name) for each in symptoms for name in each.tensors}  # a list, for its members
    return replace(
        symptoms[0],
        statuses=tuple(sorted({status for each in symptoms for status in each.statuses})),
        tensors=tuple(sorted(tensors)) if all(each.tensors for each in symptoms) else (),
    )
