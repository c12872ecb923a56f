"""Known failures: which results they turn into `xfail`, and which of them no longer hold."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from opgold.runners.result import Result


@dataclass(frozen=True)
class KnownFailure:
    case: str  # an id, or a pattern such as */dtype-float16
    reason: str
    place: str  # file and line
    fails_as: tuple[str, ...] = ()  # empty: in any way

    @property
    def is_pattern(self) -> bool:
        return any(wildcard in self.case for wildcard in "*?[")

    def covers(self, result: Result) -> bool:
        return result.outcome in ("fail", "xfail") and result.reason in (self.fails_as or (result.reason,))


@dataclass(frozen=True)
class Standing:
    """How the cases of an entry did in a run."""

    entry: KnownFailure
    failing: int
    passing: int
    failing_otherwise: int
    not_judged: int

    @property
    def is_stale(self) -> bool:
        return not self.failing and bool(self.passing or self.failing_otherwise)

    def __str__(self) -> str:
        if self.failing:
            return f"{self.failing} still failing" + (f", {self.passing} passing" if self.passing else "")
        if self.failing_otherwise:
            return f"no longer fails as {' or '.join(self.entry.fails_as)}, but in another way"
        if self.passing:
            return "no longer fails: remove the entry"
        return "none of its cases was judged" if self.not_judged else "matches no case of this run"


@dataclass(frozen=True)
class KnownFailures:
    """The entries for one backend and SoC."""

    entries: tuple[KnownFailure, ...] = ()

    def applied(self, result: Result) -> Result:
        """In place of any entries that were applied before. An `error` is never excused: nothing was tested."""
        if entry := next((each for each in self.naming(result.case) if each.covers(result)), None):
            return replace(result, outcome="xfail", known=entry.reason)
        if result.known:
            return replace(result, outcome="fail" if result.outcome == "xfail" else result.outcome, known="")
        return result

    def standings(self, results: Iterable[Result]) -> list[Standing]:
        """The stale ones first."""
        counts: dict[KnownFailure, Counter[str]] = {entry: Counter() for entry in self.entries}
        for result in results:
            for entry in self.naming(result.case):
                counts[entry]["covered" if entry.covers(result) else result.outcome] += 1
        found = [
            Standing(entry, of["covered"], of["pass"], of["fail"] + of["xfail"], of["skip"] + of["error"])
            for entry, of in counts.items()
        ]
        return sorted(found, key=lambda standing: not standing.is_stale)

    def naming(self, case: str) -> Iterator[KnownFailure]:
        yield from self._by_id.get(case, ())
        yield from (entry for entry in self._patterns if entry.case != case and fnmatchcase(case, entry.case))

    @cached_property
    def _by_id(self) -> dict[str, list[KnownFailure]]:
        by_id: dict[str, list[KnownFailure]] = {}
        for entry in self.entries:
            by_id.setdefault(entry.case, []).append(entry)
        return by_id

    @cached_property
    def _patterns(self) -> Sequence[KnownFailure]:
        return [entry for entry in self.entries if entry.is_pattern]
