"""For how many operators of some source trees the nightly tier grows from the rows. Status 1 if the target is missed.

This runs the trees' plugins.
"""

import argparse
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import opgold
from benchmarks.upstream import HAZARDS, cause_of
from opgold.cases.grown.rows.call import Call
from opgold.cases.grown.rows.growth import NOT_GROWN, grown_cases
from opgold.cases.importers.context import Names
from opgold.cases.importers.ttk import load_table
from opgold.cases.loader.files import TABLES, case_files
from opgold.cases.loader.selection import Selection
from opgold.golden.spec.case import Case
from opgold.golden.ttk.finding import Plugins
from opgold.golden.ttk.messages import PluginError
from opgold.system.errors import InputError

_NEW_SHAPES, _TARGET = 30, 0.8
_SMALL = 2**14  # elements; larger cases are tried only where these are too few
_REACHED, _NO_IMPORT = "reached", "its plugin does not import"
_OPERATORS_NAMED = 40
_SAMPLED, _OF_EACH = 5, 6  # every fifth operator sends every sixth case through a graph


@dataclass
class Outcome:
    shapes: set[object] = field(default_factory=set)  # that no row of its table has
    rules: Counter[bool] = field(default_factory=Counter)  # goldens, by whether they have a derived bound
    cases: list[Case] = field(default_factory=list)
    cause: str = ""
    is_declared: bool = False

    @property
    def verdict(self) -> str:
        return _REACHED if len(self.shapes) >= _NEW_SHAPES else self.cause or f"fewer than {_NEW_SHAPES} new shapes"


def tables_with_plugins(trees: Sequence[Path], selection: Selection, every: int) -> Iterator[list[Case]]:
    """The rows of each operator in each table."""
    files = [file for tree in trees for file in case_files(tree) if file.suffix in TABLES]
    for file in files[::every]:
        by_op: dict[str, list[Case]] = {}
        with suppress(InputError):
            for case in load_table(file, selection, Names()):
                by_op.setdefault(case.written_op, []).append(case)
        for op, cases in by_op.items():
            if op not in selection.skipped_ops and any(Call.of(case).row.plugin for case in cases):
                yield cases


def grow(rows: Sequence[Case], selection: Selection, outcome: Outcome) -> None:
    """It stops at the count that the target asks for."""
    written = {_shapes(case) for case in rows if not case.skip_reason}
    for case in grown_cases(rows, selection):
        if case.left_out and case.left_out.reason == NOT_GROWN:
            said = case.left_out.message.split(": ", 2)[-1]
            outcome.cause = _NO_IMPORT if ": its import " in said else cause_of(said if ".py" in said else f": {said}")
        elif _shapes(case) not in written | outcome.shapes:
            with suppress(PluginError):
                expected = case.source.data_of(case).expected
                outcome.shapes.add(_shapes(case))
                outcome.cases.append(case)
                outcome.is_declared |= case.source.has_contract
                outcome.rules[any(each.standard and each.unrounded for each in expected.values())] += 1
        if len(outcome.shapes) >= _NEW_SHAPES:
            return


def _shapes(case: Case) -> object:
    """Of the inputs, unless they are all constants, as with a fill."""
    call = Call.of(case)
    return tuple(
        each.shape
        for each in (call.inputs if any(it.size > 1 for it in call.drawn.values()) else call.tensors).values()
    )


def passes_on_a_graph(cases: Sequence[Case]) -> bool:
    frame = opgold.run_cases(cases, "sim-graph").fillna({"reason": ""})
    print(f"{len(frame)} cases of {frame['op'].nunique()} operators on sim-graph:")
    for (outcome, reason), group in frame.groupby(["outcome", "reason"]):
        examples = group.drop_duplicates("op") if reason else group[:0]
        print(
            f"{len(group):5}  {outcome} {reason}",
            *(f"       {it.case}: {it.message}" for it in examples.itertuples()),
            sep="\n",
        )
    return not frame["outcome"].isin(["fail", "error"]).any()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", type=Path, nargs="+")
    parser.add_argument("--op", action="append", default=[])
    parser.add_argument("--skip-op", action="append", default=list(HAZARDS))
    parser.add_argument("--every", type=int, default=1, help="Only every Nth table.")
    arguments = parser.parse_args()
    selection = Selection(
        ops=arguments.op,
        tier="nightly",
        plugins=Plugins(tuple(arguments.trees), timeout=60),
        skipped_ops=arguments.skip_op,
    )
    outcomes: dict[str, Outcome] = {}
    for rows in tables_with_plugins(arguments.trees, selection, arguments.every):
        outcome, started = outcomes.setdefault(op := rows[0].written_op, Outcome()), time.monotonic()
        if outcome.verdict != _REACHED:
            grow(rows, replace(selection, most_elements=_SMALL), outcome)
            if outcome.verdict != _REACHED and not outcome.cause:
                grow(rows, selection, outcome)
            print(f"{op}: {len(outcome.shapes)} in {time.monotonic() - started:.1f} s, {outcome.verdict}", flush=True)

    by_verdict: dict[str, list[str]] = {}
    for op, outcome in outcomes.items():
        by_verdict.setdefault(re.sub(r"\s+", " ", outcome.verdict), []).append(op)
    for verdict, ops in sorted(by_verdict.items(), key=lambda item: -len(item[1])):
        print(f"{len(ops):5}  {verdict}" + ("" if verdict == _REACHED else f": {', '.join(ops[:_OPERATORS_NAMED])}"))
    reached = [outcomes[op] for op in by_verdict.get(_REACHED, ())]
    importable = len(outcomes) - len(by_verdict.get(_NO_IMPORT, ()))
    undeclared = [each for each in reached if not each.is_declared]
    rules = sum((each.rules for each in undeclared), Counter[bool]())
    print(
        f"{len(reached)} of {importable} operators with an importable plugin: {len(reached) / max(importable, 1):.1%}"
    )
    is_met = len(reached) >= _TARGET * importable
    importable -= sum(len(ops) for verdict, ops in by_verdict.items() if " needs " in verdict)
    print(f"without those that call a missing package, of {importable}: {len(reached) / max(importable, 1):.1%}")
    print(f"{len(undeclared)} of them are not declared; {sum(bool(it.rules[True]) for it in undeclared)} of those,")
    print(f"and {rules[True]:,} of their {rules.total():,} cases, have derived bounds")
    sample = [case for each in undeclared[::_SAMPLED] for case in each.cases[::_OF_EACH]]
    return 0 if (not sample or passes_on_a_graph(sample)) and is_met else 1


if __name__ == "__main__":
    sys.exit(main())
