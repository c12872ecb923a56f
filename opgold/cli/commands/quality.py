"""`score` and `lint`."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from opgold.cli.commands.progress import progress_bar
from opgold.golden.spec.case import Case
from opgold.golden.spec.conditions import in_words
from opgold.quality import lint as linting
from opgold.quality import score as scoring
from opgold.system.errors import InputError

_SURVIVORS_SHOWN = 1  # of each kind, for each operator
_BEYOND_A_SCORE = (
    "Not planted, since no call of this size shows them or the CPU cannot simulate them: 32-bit overflow of an index, "
    "an out-of-bounds read whose value is not used, stale on-chip memory, and faults of the graph route."
)


def _by_operator(cases: Sequence[Case]) -> list[list[Case]]:
    groups: dict[str, list[Case]] = {}
    for case in cases:
        if not case.skip_reason:
            groups.setdefault(case.op, []).append(case)
    if not groups:
        raise InputError(f"no selected case is of an operator that opgold declares for {cases[0].chip.name}")
    return list(groups.values())


def lint(cases: Sequence[Case]) -> int:
    complaints = [complaint for group in _by_operator(cases) for complaint in linting.lint(group)]
    print(*complaints, f"{len(complaints) or 'no'} complaints about {len(cases)} cases", sep="\n")
    return 1 if complaints else 0


def score(cases: Sequence[Case], *, show_all: bool) -> int:
    groups, scores = _by_operator(cases), []
    with progress_bar("score", len(groups)) as step:
        for group in groups:
            scores.append(scoring.score(group))
            step()
    for each in scores:
        _print_survivors(each, show_all=show_all)
    table = pd.DataFrame({each.op: _column(each) for each in scores}).fillna("")
    totals = list(table.index.intersection(["all faults", "score", *scores[0].coverage]))
    print(f"Faults planted around the CPU backend, by the contract of {cases[0].soc}: caught / planted")
    print(table.drop(index=totals).to_string(), table.loc[totals].to_string(header=True), _BEYOND_A_SCORE, sep="\n\n")
    return 0


def _column(score: scoring.Score) -> dict[str, str]:
    planted, lost = (
        Counter(each.kind for each in group) for group in (score.planted, [s.mutant for s in score.survivors])
    )
    caught = planted.total() - lost.total()
    return {
        **{kind: f"{count - lost[kind]}/{count}" for kind, count in planted.items()},
        "all faults": f"{caught}/{planted.total()}",
        "score": f"{100 * caught // max(planted.total(), 1)}%",
        **{name: f"{covered}/{possible}" for name, (covered, possible) in score.coverage.items()},
    }


def _print_survivors(score: scoring.Score, *, show_all: bool) -> None:
    shown: Counter[str] = Counter()
    more = "" if show_all or len(score.survivors) <= _SURVIVORS_SHOWN else "; one of each kind (--all lists them all)"
    print(f"{score.op}: {len(score.survivors) or 'no'} survivors{more}")
    for survivor in score.survivors:
        mutant = survivor.mutant
        shown[mutant.kind] += 1
        if show_all or shown[mutant.kind] <= _SURVIVORS_SHOWN:
            need = "with data on which it shows, and " if survivor.triggered else "with "
            needed = f"needs a case {need}{in_words(mutant.trigger)}, like {survivor.witness.name}"
            print(f"  {mutant.kind}, {mutant.does}: {needed}")
    if show_all:
        print(*(f"  not planted, as no known call has {in_words(each.trigger)}" for each in score.unreached), sep="\n")
    print()
