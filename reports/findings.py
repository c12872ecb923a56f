"""Group the failures of a run by their cause, and say what it seems to be."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from opgold.golden.case import Case
from opgold.golden.conditions import Members, Population, in_words
from opgold.golden.traits import traits_of
from opgold.reports.separation import FEWEST_TO_EXPLAIN, Separation, causes, separate
from opgold.runners.result import Result


@dataclass(frozen=True)
class Finding:
    results: tuple[Result, ...]  # of one operator
    explanation: str = ""

    @property
    def heading(self) -> str:
        reasons = Counter(result.reason for result in self.results).most_common()
        return f"{self.results[0].op}: " + ", ".join(f"{count} {reason}" for reason, count in reasons)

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
    def examples(self) -> list[Result]:
        """All of a few; otherwise the smallest for each reason."""
        if len(self.results) < FEWEST_TO_EXPLAIN:
            return list(self.results)
        by_size = sorted(self.results, key=lambda result: result.elements or 0)
        return list({result.reason: result for result in reversed(by_size)}.values())

    @cached_property
    def summary(self) -> str:
        return "; ".join(filter(None, [self.heading, self.explanation]))


def find(cases: Sequence[Case], results: Sequence[Result]) -> list[Finding]:
    """The largest first, and errors last. A valid case is set only against valid ones."""
    groups: dict[tuple[str, str], list[tuple[Case, Result]]] = {}
    for case, result in zip(cases, results, strict=True):
        if result.outcome in ("pass", "fail", "error"):
            groups.setdefault((case.op, case.expect), []).append((case, result))
    findings = [finding for group in groups.values() for finding in _explained(*zip(*group, strict=True))]
    return sorted(findings, key=lambda each: (each.results[0].outcome == "error", -len(each.results)))


def _explained(cases: Sequence[Case], results: Sequence[Result]) -> Iterator[Finding]:
    reasons = Counter(result.reason for result in results if result.outcome != "pass")
    if not reasons:
        return
    population = Population([traits_of(case) for case in cases])
    passing = population.where(result.outcome == "pass" for result in results)
    found: list[Separation] = []
    for reason, _ in reasons.most_common():
        for cause in causes(population, population.where(result.reason == reason for result in results), passing):
            _add_or_merge(found, cause, population, passing)
    for cause in found:
        failures = tuple(results[index] for index in population.indices(cause.failing))
        yield Finding(failures, _in_words(cause, passing, failures))


def _add_or_merge(found: list[Separation], cause: Separation, population: Population, passing: Members) -> None:
    """One fault can be a mismatch in one case and an overrun in the next."""
    for at, other in enumerate(found):
        if other.is_clean and other.conditions and other.failing.bit_count() >= FEWEST_TO_EXPLAIN:
            both = separate(population, other.failing | cause.failing, passing)
            if both.is_clean and both.passing.bit_count() <= 2 * (other.passing | cause.passing).bit_count():
                found[at] = both
                return
    found.append(cause)


def _in_words(cause: Separation, passing: Members, failures: Sequence[Result]) -> str:
    count, others = len(failures), cause.passing.bit_count()
    if count < FEWEST_TO_EXPLAIN:
        levels = ", ".join(f"{result.factor}: {result.level}" for result in failures if result.factor)
        return f"too few to compare; it varies {levels}" if levels else ""
    if not passing:
        return "no case of this kind passes"
    if not cause.conditions:
        return f"nothing sets these {count} failures apart from the {others} passes"
    rest = (
        f"so {'does 1 passing case' if others == 1 else f'do {others} passing cases'}"
        if others
        else "no passing case has"
    )
    return f"all {count} failures have {in_words(cause.conditions)}; {rest}"


def _form(pattern: str) -> str:
    return re.sub(r"(?<!axis )\b[0-9]+", "N", pattern)
