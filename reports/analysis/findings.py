"""Group the failures of a run by their cause, and say what it seems to be."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from opgold.golden.spec.conditions import Condition, Members, in_words
from opgold.golden.spec.traits import BROKEN_RULE, EXPECTED_STATUS, NULL, Traits
from opgold.reports.analysis.changes import Changes, fails_as_before, is_random
from opgold.reports.analysis.grouping import Cause, Grouping
from opgold.reports.analysis.separation import FEWEST_TO_EXPLAIN
from opgold.reports.analysis.symptoms import Symptom
from opgold.reports.records.triggers import Shrunk, Trigger
from opgold.runners.result import NOT_RUN, Result

_NO_TRAITS = Traits(frozenset(), {})
_MOST_GROWTH = 4  # unseen failures for each old one of a cause; far more are a new bug that is wider than the old
_MOST_FACTORS, _MOST_LEVELS, _MOST_OPS = 3, 5, 3
_RANKS = {"fail": 0, "error": 1, "pass": 2}


@dataclass(frozen=True)
class Finding:
    results: tuple[Result, ...]  # of one operator, unless they state their cause
    explanation: str = ""
    is_new: bool = False
    novelty: str = ""  # how it stands to the baseline, if there is one
    conditions: tuple[Condition, ...] = ()  # that all its cases meet
    trigger: Trigger | None = None  # what extra calls have shown, if any were made
    is_confirmed: bool = False  # by those calls; otherwise the conditions are only correlated with the failures

    @property
    def shrunk(self) -> Shrunk | None:
        return self.trigger.shrunk if self.trigger else None

    @property
    def certainty(self) -> str:
        """Empty where it names no trigger."""
        return "confirmed" if self.is_confirmed else "only correlated" if self.conditions else ""

    @property
    def evidence(self) -> str:
        """What its certainty rests on."""
        trigger = self.trigger
        if trigger and not trigger.is_reproduced:
            text = "run alone, the case did not fail again each time, so chance or an earlier call may play a part"
            return f"only correlated: {text}" if self.conditions else text
        if not self.certainty:
            return ""
        if not (trigger and trigger.is_tested and trigger.conditions == self.conditions):
            return "only correlated: no extra calls have tested these conditions"
        calls = trigger.calls
        if self.is_confirmed and trigger.expect != "ok" and all(map(_says_why_invalid, self.conditions)):
            return f"confirmed by {calls} extra calls: every invalid call of this kind failed in the same way"
        if self.is_confirmed and self.conditions:
            return f"confirmed by {calls} extra calls: it fails with all of these conditions, and not with one flipped"
        if self.is_confirmed:
            return f"confirmed by {calls} extra calls: no change to the call made the failure go away"
        if not trigger.are_needed:
            return f"only correlated: {calls} extra calls could not show that these conditions matter"
        if trigger.passing:
            return f"only correlated: in {calls} extra calls each condition mattered, but some calls pass with them all"
        return f"only correlated: in {calls} extra calls each condition mattered, but they may not be all"

    @property
    def loose_bounds(self) -> str:
        if not (self.trigger and self.trigger.wider and self.trigger.conditions == self.conditions):
            return ""
        return f"the values just outside were not tested, so the real trigger may have {in_words(self.trigger.wider)}"

    @property
    def cause(self) -> str:
        """The one that its results state, if they do."""
        return self.results[0].cause

    @property
    def ops(self) -> list[str]:
        return list(dict.fromkeys(result.op for result in self.results))

    @cached_property
    def heading(self) -> str:
        reasons = Counter(result.reason for result in self.results).most_common()
        ops = ", ".join(self.ops) if len(self.ops) <= _MOST_OPS else f"{len(self.ops)} operators"
        return f"{ops}: " + ", ".join(f"{count} {reason}" for reason, count in reasons)

    @property
    def pattern(self) -> str:
        """Where they lie and what they hold, as far as half of the cases agree on it but for a number."""
        parts = []
        for texts in zip(*(result.pattern.partition(", ")[::2] for result in self.results), strict=True):
            [(form, count)] = Counter(map(_form, texts)).most_common(1)
            alike = [text for text in texts if _form(text) == form]
            if form and 2 * count >= len(texts):
                share = "" if count == len(texts) else f" (in {count} of {len(texts)})"
                parts.append((alike[0] if len(set(alike)) == 1 else f"{form}, such as {alike[0]}") + share)
        return f"bad elements: {', '.join(parts)}" if parts else ""

    @property
    def factors(self) -> str:
        """The most common of those that its cases vary."""
        levels: dict[str, list[str]] = {}
        for result in self.results:
            if result.factor:
                levels.setdefault(result.factor, []).append(result.level)
        texts = []
        for factor, of_cases in sorted(levels.items(), key=lambda item: -len(item[1])):
            distinct = list(dict.fromkeys(filter(None, of_cases)))
            named = ", ".join(distinct) if 0 < len(distinct) <= _MOST_LEVELS else f"{len(of_cases)} cases"
            texts.append(f"{factor} ({named})")
        more = ", ..." if len(texts) > _MOST_FACTORS else ""
        return f"by factor: {', '.join(texts[:_MOST_FACTORS])}{more}" if texts else ""

    @cached_property
    def details(self) -> list[str]:
        factors = self.factors if len(self.results) >= FEWEST_TO_EXPLAIN else ""  # or the explanation has them
        return list(filter(None, [self.explanation, self.evidence, self.loose_bounds, factors, self.pattern]))

    @cached_property
    def examples(self) -> list[Result]:
        """All of a few; otherwise the smallest for each reason."""
        if len(self.results) < FEWEST_TO_EXPLAIN:
            return list(self.results)
        by_size = sorted(self.results, key=lambda result: result.elements or 0)
        return list({result.reason: result for result in reversed(by_size)}.values())

    @cached_property
    def summary(self) -> str:
        return "; ".join(filter(None, [self.heading, self.explanation, self.certainty]))


class SlowdownFinding(Finding):
    """Its cases have passed, and come with the worst first."""

    @cached_property
    def details(self) -> list[str]:
        return [self.explanation]

    @cached_property
    def examples(self) -> list[Result]:
        return list(self.results if len(self.results) < FEWEST_TO_EXPLAIN else self.results[:1])


def find(
    results: Sequence[Result],
    traits: Mapping[str, Traits],
    changes: Changes | None = None,
    triggers: Sequence[Trigger] = (),
) -> list[Finding]:
    """New ones first, then the largest, then errors, then slowdowns."""
    findings = of_failures(results, traits, changes, triggers)
    findings += _of_slowdowns(results, changes) if changes and changes.slowdowns.found else []
    return sorted(findings, key=lambda each: (not each.is_new, _RANKS[each.results[0].outcome], -len(each.results)))


def of_failures(
    results: Sequence[Result], traits: Mapping[str, Traits], changes: Changes | None, triggers: Sequence[Trigger]
) -> list[Finding]:
    """A valid case is set only against valid ones."""
    groups: dict[tuple[str, str], list[Result]] = {}
    stated: dict[str, list[Result]] = {}
    for result in results:
        if result.is_bad and result.cause:
            stated.setdefault(result.cause, []).append(result)
        elif result.outcome == "pass" or (result.is_bad and result.reason != NOT_RUN):
            groups.setdefault((result.op, result.expect), []).append(result)
    findings = [finding for failures in stated.values() for finding in _of_stated_cause(failures, changes)]
    for key, group in groups.items():
        if any(result.is_bad for result in group):
            bygone = (
                [each for each in changes.redrawn_failures if (each[0].op, each[0].expect) == key] if changes else []
            )
            own = [each for each in triggers if (each.op, each.expect) == key]
            findings += _Group(group, traits, bygone, own).findings(changes.before if changes else None)
    return findings


def _of_stated_cause(failures: Sequence[Result], changes: Changes | None) -> Iterator[Finding]:
    cause = failures[0].cause
    if changes is None:
        yield Finding(tuple(failures), cause)
        return
    before = changes.before
    earlier = (*before.values(), *(result for result, _ in changes.redrawn_failures))
    troubled = {result.op for result in earlier if result.cause == cause}

    def is_old(result: Result) -> bool:
        is_unseen = is_random(result) and result.case not in before
        return result.op in troubled if is_unseen else fails_as_before(before.get(result.case), result)

    if old := tuple(filter(is_old, failures)):
        yield Finding(old, cause, novelty="as in the baseline")
    if new := tuple(result for result in failures if not is_old(result)):
        yield Finding(new, cause, is_new=True, novelty=_novelty(new, before))


def _of_slowdowns(results: Sequence[Result], changes: Changes) -> Iterator[Finding]:
    by_case = {result.case: result for result in results}
    for each in changes.slowdowns.found:
        cases = tuple(replace(by_case[case], reason="slower", message=text) for case, text in each.details.items())
        yield SlowdownFinding(cases, each.explanation, is_new=True, novelty="new; their values are right")


class _Group:
    def __init__(
        self,
        results: Sequence[Result],
        traits: Mapping[str, Traits],
        bygone: Sequence[tuple[Result, Traits]],
        triggers: Sequence[Trigger],
    ) -> None:
        """`bygone` are failures of the baseline's random cases, which help to know an old cause again."""
        self._is_described = all(result.case in traits for result in results)
        described = [traits.get(result.case, _NO_TRAITS) for result in results]
        self._grouping = Grouping(
            [*results, *(result for result, _ in bygone)],
            [*described, *(of_case for _, of_case in bygone)],
            triggers if self._is_described else (),
        )
        self._present: Members = (1 << len(results)) - 1
        self._passing = self._grouping.where(lambda result: result.outcome == "pass")

    def findings(self, before: Mapping[str, Result] | None) -> list[Finding]:
        """`before` is what the same cases gave in a baseline."""
        where, causes = self._grouping.where, self._grouping.causes
        failing = where(lambda result: result.is_bad) & self._present
        if before is None:
            return [self._finding(cause) for cause in causes(failing)]
        old = failing & where(lambda result: fails_as_before(before.get(result.case), result))
        old |= self._grouping.population.everyone & ~self._present
        unseen = failing & where(lambda result: is_random(result) and result.case not in before)
        # Each night's random cases are unseen. Those that share a cause with an old failure are no news.
        for cause in causes(old | unseen) if old and unseen and self._is_described else ():
            part = cause.separation
            if part.is_clean and _MOST_GROWTH * (part.failing & old).bit_count() >= (part.failing & unseen).bit_count():
                old |= part.failing
        findings = [replace(self._finding(cause), novelty="as in the baseline") for cause in causes(old & failing)]
        for finding in map(self._finding, causes(failing & ~old)):
            findings.append(replace(finding, is_new=True, novelty=_novelty(finding.results, before)))
        return findings

    def _finding(self, cause: Cause) -> Finding:
        failures = self._grouping.among(cause.separation.failing)
        if not self._is_described:
            return Finding(failures)
        is_tested = bool(cause.trigger and cause.trigger.conditions == cause.separation.conditions)
        is_named = len(failures) >= FEWEST_TO_EXPLAIN or cause.is_confirmed or is_tested
        conditions = cause.separation.conditions if is_named else ()
        meeting = self._grouping.among(self._grouping.population.meeting(conditions) & self._passing)
        with_elements = sum(map(Symptom.of(failures[0]).is_absent_from, meeting))
        if conditions:
            explanation = _of_conditions(conditions, len(failures), with_elements, len(meeting))
        else:
            explanation = _without_conditions(failures, with_elements, len(meeting), is_confirmed=cause.is_confirmed)
        return Finding(
            failures, explanation, conditions=conditions, trigger=cause.trigger, is_confirmed=cause.is_confirmed
        )


def _says_why_invalid(condition: Condition) -> bool:
    return condition.name.startswith((BROKEN_RULE, EXPECTED_STATUS, NULL))


def _novelty(failures: Sequence[Result], before: Mapping[str, Result]) -> str:
    words = {"pass": "passed", "skip": "skipped", "": "absent"}
    outcomes = (before[failure.case].outcome if failure.case in before else "" for failure in failures)
    earlier = Counter(words.get(outcome, "failed otherwise") for outcome in outcomes)
    return "new; in the baseline, " + ", ".join(f"{count} {word}" for word, count in earlier.most_common())


def _of_conditions(conditions: Sequence[Condition], failures: int, telling: int, passes: int) -> str:
    """Of the `passes` that meet them, those that are not `telling` have no output element."""
    words = in_words(conditions)
    start = f"the failure has {words}" if failures == 1 else f"all {failures} failures have {words}"
    if not telling:
        return f"{start}; no passing case has" + (", unless its output is empty" if passes else "")
    return f"{start}; so does 1 passing case" if telling == 1 else f"{start}; so do {telling} passing cases"


def _without_conditions(failures: Sequence[Result], telling: int, passes: int, *, is_confirmed: bool) -> str:
    if len(failures) < FEWEST_TO_EXPLAIN and not is_confirmed:
        levels = ", ".join(f"{result.factor}: {result.level}" for result in failures if result.factor)
        return f"too few to compare; it varies {levels}" if levels else ""
    if not telling:
        return "no case of this kind passes" + (", unless its output is empty" if passes else "")
    return f"nothing sets these {len(failures)} failures apart from the {telling} passes"


def _form(pattern: str) -> str:
    return re.sub(r"(?<!axis )\b[0-9]+", "N", pattern)
