"""Several nights side by side: what was fixed, and what comes and goes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path

from opgold.reports.analysis.changes import Kind
from opgold.reports.analysis.frame import LEFT_OUT, tally_of
from opgold.reports.analysis.matching import Key, key_of, match
from opgold.reports.analysis.report import Report, report_of
from opgold.reports.records.folder import Run
from opgold.reports.records.run_info import RunInfo
from opgold.runners.result import Result

LETTERS = {"pass": ".", "fail": "F", "xfail": "x", "error": "E", "skip": "s"}
ABSENT = "-"
LEGEND = ", ".join(f"{letter} {outcome}" for outcome, letter in {**LETTERS, "absent": ABSENT}.items())
_MOST_KEPT = 5000  # results of one night


@dataclass(frozen=True)
class Night:
    folder: Path
    info: RunInfo
    tallies: Counter[str]
    by_operator: dict[str, Counter[str]]  # tallies, also of an operator that did not run
    tolerance_used: dict[str, float]  # by operator: the most, of the cases that passed
    new: int | None  # failures; None on the first night
    fixed: int | None
    notable: Sequence[Result]  # those that did not pass, or were fixed; a trend has them, so that it stands alone
    dropped: int  # further ones of those, for which it has no space


@dataclass(frozen=True)
class History:
    """Of a case that has failed."""

    case: str
    history: str  # a letter for each night
    why: str
    failures: dict[int, str]  # by night, the id that it failed or erred under


@dataclass(frozen=True)
class Trend:
    nights: list[Night]
    flaky: list[History]
    fixed: list[History]

    @property
    def ops(self) -> list[str]:
        """Those that fail in the latest night come first, then those that failed earlier."""
        bad = [{each.op for each in night.notable if each.is_bad} for night in self.nights]
        ever, ops = set[str]().union(*bad), {op for night in self.nights for op in night.by_operator}
        return sorted(ops, key=lambda op: (op not in bad[-1], op not in ever, op))


@dataclass(slots=True)
class _Track:
    letters: dict[int, str] = field(default_factory=dict)  # by night
    failures: dict[int, str] = field(default_factory=dict)
    was_nondeterministic: bool = False
    passes_by_another_rule: bool = False


def trend_of(runs: Iterable[Run]) -> Trend:
    """The oldest first. Only two are held at a time."""
    nights: list[Night] = []
    tracks: dict[Key, _Track] = {}
    previous = None
    for run in runs:
        report = report_of(run, previous)
        _extend(tracks, report.results, len(nights))
        nights.append(_night(report))
        previous = run
    flaky, fixed = [], []
    for key, track in tracks.items():
        if not track.failures:
            continue
        letters = "".join(track.letters.get(at, ABSENT) for at in range(len(nights)))
        passes = [letter == "." for letter in letters if letter in ".Fx"]
        flips = sum(one != other for one, other in pairwise(passes))
        spells = sum(not passed for passed, _ in groupby(passes))
        # A bug that came and went has one spell of failures. A second spell shows that a pass meant nothing.
        if spells > 1 or track.was_nondeterministic:
            why = f"{flips} changes" if spells > 1 else "nondeterministic"
            flaky.append((-flips, History(key.case, letters, why, track.failures)))
        elif spells and passes[-1] and not track.passes_by_another_rule:
            fixed.append(History(key.case, letters, _since(letters, nights), track.failures))
    flaky.sort(key=lambda each: (each[0], each[1].case))
    return Trend(nights, [each for _, each in flaky], sorted(fixed, key=lambda each: each.case))


def _since(letters: str, nights: Sequence[Night]) -> str:
    failed = max(map(letters.rfind, "Fx"))
    has_same_data = any(
        letter == "." and night.info.seed == nights[failed].info.seed
        for letter, night in zip(letters[failed:], nights[failed:], strict=True)
    )
    return f"passes since run {letters.index('.', failed) + 1}" + ("" if has_same_data else ", on other data")


def _extend(tracks: dict[Key, _Track], results: Sequence[Result], night: int) -> None:
    earlier = match(tracks, map(key_of, results))
    for result in results:
        key = key_of(result)
        track = tracks[key] = tracks.pop(earlier[key]) if key in earlier else _Track()
        track.letters[night] = LETTERS[result.outcome]
        track.was_nondeterministic |= result.reason == "nondeterministic"
        track.passes_by_another_rule |= _has_change(result, Kind.OTHER_RULE)
        if result.outcome not in ("pass", "skip"):
            track.failures[night] = result.case


def _has_change(result: Result, kind: Kind) -> bool:
    return bool(result.change) and kind.name.lower() in result.change.split()


def _night(report: Report) -> Night:
    info, changes = report.info, report.changes
    by_operator: dict[str, Counter[str]] = {}
    used: dict[str, float] = {}
    for result in report.results:
        by_operator.setdefault(result.op, Counter())[tally_of(result)] += 1
        if result.outcome == "pass" and result.tolerance_used is not None:
            used[result.op] = max(used.get(result.op, 0), result.tolerance_used)
    if budget := info.budget:
        for op in (*budget.left_out, *budget.incomplete):
            by_operator.setdefault(op, Counter())[LEFT_OUT] = budget.left_out.get(op, 0)
    new, fixed = (len(changes.by_kind[kind]) if changes else None for kind in (Kind.NEW_FAILURE, Kind.FIXED))
    notable = [each for each in report.results if each.outcome != "pass" or _has_change(each, Kind.FIXED)]
    kept, tallies = _fair_share(notable), sum(by_operator.values(), Counter[str]())
    return Night(report.run.folder, info, tallies, by_operator, used, new, fixed, kept, len(notable) - len(kept))


def _fair_share(results: Sequence[Result]) -> list[Result]:
    """Operators and outcomes take turns, so that one which fails everywhere does not push out the others."""
    turns: Counter[tuple[str, str]] = Counter()

    def turn(result: Result) -> tuple[bool, int]:
        turns[result.op, result.outcome] += 1
        count = turns[result.op, result.outcome]
        return count > 1 and result.outcome == "skip", count

    kept = {each.case for each in sorted(results, key=turn)[:_MOST_KEPT]}
    return [each for each in results if each.case in kept]
