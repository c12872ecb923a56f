"""Several nights side by side, and the cases that come and go."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from opgold.reports.analysis.changes import Kind
from opgold.reports.analysis.frame import LEFT_OUT, tally_of
from opgold.reports.analysis.matching import Key, key_of, match
from opgold.reports.analysis.report import report_of
from opgold.reports.records.folder import Run
from opgold.reports.records.run_info import RunInfo

LETTERS = {"pass": ".", "fail": "F", "xfail": "x", "error": "E", "skip": "s"}
ABSENT = "-"
_FEWEST_FLIPS = 2  # one is a break or a fix
LEGEND = ", ".join(f"{letter} {outcome}" for outcome, letter in {**LETTERS, "absent": ABSENT}.items())


@dataclass(frozen=True)
class Night:
    folder: Path
    info: RunInfo
    tallies: Counter[str]
    bad: Counter[str]  # by operator, with all that had a verdict
    tolerance_used: dict[str, float]  # by operator: the most, of the cases that passed
    new: int | None  # failures; None on the first night
    fixed: int | None


@dataclass(frozen=True)
class Flaky:
    case: str
    history: str  # a letter for each night
    flips: int  # between passing and failing

    @property
    def why(self) -> str:
        return f"{self.flips} changes" if self.flips >= _FEWEST_FLIPS else "nondeterministic"


@dataclass(frozen=True)
class Trend:
    nights: list[Night]
    flaky: list[Flaky]

    @property
    def ops(self) -> list[str]:
        return sorted({op for night in self.nights for op in night.bad})


@dataclass
class _History:
    letters: dict[int, str] = field(default_factory=dict)  # by night
    was_nondeterministic: bool = False


def trend_of(runs: Iterable[Run]) -> Trend:
    """The oldest first. Only two are held at a time."""
    nights: list[Night] = []
    histories: dict[Key, _History] = {}
    previous = None
    for run in runs:
        _extend(histories, run, len(nights))
        nights.append(_night(run, previous))
        previous = run
    flaky = []
    for key, history in histories.items():
        passes = [letter == "." for letter in history.letters.values() if letter in ".Fx"]
        flips = sum(one != other for one, other in pairwise(passes))
        if flips >= _FEWEST_FLIPS or history.was_nondeterministic:
            flaky.append(Flaky(key.case, "".join(history.letters.get(at, ABSENT) for at in range(len(nights))), flips))
    return Trend(nights, sorted(flaky, key=lambda each: (-each.flips, each.case)))


def _extend(histories: dict[Key, _History], run: Run, night: int) -> None:
    earlier = match(histories, map(key_of, run.results))
    for result in run.results:
        key = key_of(result)
        history = histories[key] = histories.pop(earlier[key]) if key in earlier else _History()
        history.letters[night] = LETTERS[result.outcome]
        history.was_nondeterministic |= result.reason == "nondeterministic"


def _night(run: Run, previous: Run | None) -> Night:
    bad: Counter[str] = Counter()
    used: dict[str, float] = {}
    for result in run.results:
        if result.outcome != "skip":
            bad[result.op] += result.is_bad
        if result.outcome == "pass" and result.tolerance_used is not None:
            used[result.op] = max(used.get(result.op, 0), result.tolerance_used)
    changes = report_of(run, previous).changes if previous else None
    new, fixed = (len(changes.by_kind[kind]) if changes else None for kind in (Kind.NEW_FAILURE, Kind.FIXED))
    tallies = Counter(map(tally_of, run.results)) + Counter({LEFT_OUT: run.info.budget.count if run.info.budget else 0})
    return Night(run.folder, run.info, tallies, bad, used, new, fixed)
