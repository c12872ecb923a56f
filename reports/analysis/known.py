"""Known failures, the user's and upstream's: which results they turn into `xfail`, and which no longer hold."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from opgold.golden.defects.symptom import Symptom
from opgold.golden.spec.conditions import Condition, in_words
from opgold.golden.spec.traits import Traits
from opgold.runners.result import Result

_OF_TENSORS = ("mismatch", "unwritten", "overrun", "overread", "input_modified")
_NAMED_TENSOR = re.compile(r"(?:^|; |^in launch \d+: )(\w+): ")  # as each part of their messages starts
_SANITIZER = "mssanitizer reports"  # its findings are added to the message of a failure that has another reason
_STEP = re.compile(r"(?:in launch \d+: )?(?:the worker .*?|no answer .*?) during (.*?)(?:[.;]|$)")


def symptom_of(failure: Result) -> Symptom:
    """The narrowest that it has."""
    wrong = [each.output for each in failure.outputs if each.verdict == "fail"]
    named = _NAMED_TENSOR.findall(failure.message) if failure.reason in _OF_TENSORS else []
    lost = _STEP.match(failure.message) if failure.reason in ("crash", "timeout") else None
    return Symptom(
        fails_as=(failure.reason,),
        statuses=() if failure.status is None else (failure.status,),
        step=lost[1] if lost else failure.step,
        tensors=tuple(sorted({*named, *wrong})),
    )


def shows(result: Result, symptom: Symptom) -> bool:
    """A reason such as `input_modified` outranks wrong values, so `tensors` keeps it from excusing those too."""
    if result.outcome not in ("fail", "xfail") or result.reason not in (symptom.fails_as or (result.reason,)):
        return False
    if isinstance(symptom, UpstreamDefect) and _SANITIZER in result.message:
        return False
    seen = symptom_of(result)
    if symptom.tensors:
        are_allowed = (
            name in symptom.tensors or re.sub(r"_\d+$", "", name) in symptom.tensors for name in seen.tensors
        )
        if not all(are_allowed) or (result.reason in _OF_TENSORS and not seen.tensors):
            return False
    has_other_status = symptom.statuses and seen.statuses and seen.statuses[0] not in symptom.statuses
    return not has_other_status and symptom.step in ("", seen.step)


def _holds(condition: Condition, traits: Traits) -> bool:
    """A user may negate a comparison too, as in "anything but dim = 0"."""
    return not Condition.parsed(condition.name).holds(traits) if condition.test == "lacks" else condition.holds(traits)


@dataclass(frozen=True)
class KnownFailure(Symptom):
    """An entry of the user's file."""

    case: str  # an id, or a pattern such as */dtype-float16
    reason: str
    place: str  # file and line
    when: tuple[str, ...] = ()  # conditions, each of which the call must meet
    expect: str = ""  # "ok" or "reject"; empty for both

    @property
    def is_pattern(self) -> bool:
        return any(wildcard in self.case for wildcard in "*?[")

    @property
    def title(self) -> str:
        return f"{self.case} with {in_words(self._conditions)}" if self.when else self.case

    def is_met(self, result: Result, traits: Traits | None) -> bool:
        """Without traits, the verdict of the worker that had the case stands."""
        if self.expect not in ("", result.expect):
            return False
        if self.when and traits is None:
            return result.outcome == "xfail" and result.known == self.reason
        return traits is None or all(_holds(each, traits) for each in self._conditions)

    @cached_property
    def _conditions(self) -> list[Condition]:
        return list(map(Condition.parsed, self.when))


@dataclass(frozen=True)
class UpstreamDefect(Symptom):
    """What a run records of a defect that opgold ships. The worker tells which calls trigger it."""

    name: str
    summary: str
    evidence: str

    @property
    def reason(self) -> str:
        return f"upstream defect {self.name}: {self.summary}"

    @property
    def command(self) -> str:
        """That prints its smallest case."""
        return f"opgold ops --defect {self.name}"


@dataclass(frozen=True)
class _Counts:
    failing: int
    passing: int
    failing_otherwise: int
    not_judged: int

    @staticmethod
    def of(counts: Counter[str]) -> tuple[int, int, int, int]:
        return counts["covered"], counts["pass"], counts["fail"] + counts["xfail"], counts["skip"] + counts["error"]


@dataclass(frozen=True)
class Standing(_Counts):
    """How the cases of an entry did in a run."""

    entry: KnownFailure

    @property
    def is_stale(self) -> bool:
        return not self.failing and bool(self.passing or self.failing_otherwise)

    def __str__(self) -> str:
        if self.failing:
            return f"{self.failing} still failing" + (f", {self.passing} passing" if self.passing else "")
        if self.failing_otherwise:
            return f"no longer fails as {Symptom.__str__(self.entry)}, but in another way"
        if self.passing:
            return "no longer fails: remove the entry"
        return "none of its cases was judged" if self.not_judged else "matches no case of this run"


@dataclass(frozen=True)
class DefectStanding(_Counts):
    """How the calls that trigger a defect did in a run."""

    defect: UpstreamDefect

    @property
    def is_probably_fixed(self) -> bool:
        return bool(self.passing) and not (self.failing or self.failing_otherwise)

    def __str__(self) -> str:
        if self.is_probably_fixed:
            return f"probably fixed, as its cases pass ({self.passing:,})"
        counts = {"failing as known": self.failing, "failing in another way": self.failing_otherwise}
        counts |= {"passing": self.passing, "not judged": self.not_judged}
        return ", ".join(f"{count:,} {how}" for how, count in counts.items() if count)


@dataclass(frozen=True)
class KnownFailures:
    """Those of one backend, SoC and version of CANN."""

    entries: tuple[KnownFailure, ...] = ()
    upstream: tuple[UpstreamDefect, ...] = ()

    def applied(self, result: Result, traits: Traits | None = None) -> Result:
        """In place of any that were applied before. An `error` is never excused: nothing was tested."""
        if result.outcome in ("fail", "xfail"):
            if defect := next((each for each in self.triggered_by(result) if shows(result, each)), None):
                return replace(result, outcome="xfail", known=defect.reason, defect=defect.name)
            if entry := next((each for each in self.naming(result, traits) if shows(result, each)), None):
                return replace(result, outcome="xfail", known=entry.reason, defect="")
        if result.known:
            return replace(result, outcome="fail" if result.outcome == "xfail" else result.outcome, known="", defect="")
        return result

    def standings(self, results: Iterable[Result], traits: Mapping[str, Traits] | None = None) -> list[Standing]:
        """The stale ones first."""
        counts: dict[KnownFailure, Counter[str]] = {entry: Counter() for entry in self.entries}
        for result in results:
            for entry in self.naming(result, (traits or {}).get(result.case)):
                counts[entry]["covered" if shows(result, entry) else result.outcome] += 1
        found = [Standing(*_Counts.of(of), entry) for entry, of in counts.items()]
        return sorted(found, key=lambda standing: not standing.is_stale)

    def defect_standings(self, results: Iterable[Result]) -> list[DefectStanding]:
        """Of those that a call has triggered, with the most failures first."""
        counts: dict[str, Counter[str]] = {}
        for result in results:
            for defect in self.triggered_by(result):
                counts.setdefault(defect.name, Counter())["covered" if shows(result, defect) else result.outcome] += 1
        found = [DefectStanding(*_Counts.of(of), self._by_name[name]) for name, of in counts.items()]
        return sorted(found, key=lambda standing: (-standing.failing, standing.defect.name))

    def naming(self, result: Result, traits: Traits | None = None) -> Iterator[KnownFailure]:
        return (entry for entry in self._matching(result.case) if entry.is_met(result, traits))

    def triggered_by(self, result: Result) -> list[UpstreamDefect]:
        """A label may say which tensors the defect damages in this call, as in NAME:y,rstd."""
        found = []
        for name, _, tensors in (label.partition(":") for label in result.defect_triggers.split()):
            if defect := self._by_name.get(name):
                found.append(replace(defect, tensors=tuple(tensors.split(","))) if tensors else defect)
        return found

    def needs_traits(self, case: str) -> bool:
        return bool(self.entries) and any(entry.when for entry in self._matching(case))

    def _matching(self, case: str) -> Iterator[KnownFailure]:
        yield from self._by_id.get(case, ())
        patterns = (*self._patterns.get(case.partition("/")[0], ()), *self._patterns.get("", ()))
        yield from (entry for entry in patterns if entry.case != case and fnmatchcase(case, entry.case))

    @cached_property
    def _by_id(self) -> dict[str, list[KnownFailure]]:
        by_id: dict[str, list[KnownFailure]] = {}
        for entry in self.entries:
            by_id.setdefault(entry.case, []).append(entry)
        return by_id

    @cached_property
    def _patterns(self) -> Mapping[str, Sequence[KnownFailure]]:
        """By operator, which is empty where it is a pattern too."""
        by_op: dict[str, list[KnownFailure]] = {}
        for entry in (each for each in self.entries if each.is_pattern):
            op = entry.case.partition("/")[0]
            by_op.setdefault("" if re.search(r"[*?\[]", op) else op, []).append(entry)
        return by_op

    @cached_property
    def _by_name(self) -> Mapping[str, UpstreamDefect]:
        return {each.name: each for each in self.upstream}
