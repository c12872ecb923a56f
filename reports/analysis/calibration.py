"""Propose error budgets from the errors that runs have shown."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd
import yaml

from opgold.runners.result import OutputResult, Result


@dataclass
class Proposal:
    """For one operator and dtype."""

    op: str
    dtype: str
    outputs: int = 0
    elements: int = 0
    needed: float = 0  # ULPs beyond the error scale, by the worst output that counts
    needed_by: str = ""
    failing: int = 0  # of those that count
    budgets: set[str] = field(default_factory=set)  # that the runs had
    left_out: list[str] = field(default_factory=list)  # cases that are too far off for rounding

    def ulps(self, margin: float) -> int:
        return max(math.ceil(self.needed * margin), 1)

    def add(self, result: Result, output: OutputResult, most_ulps: float) -> None:
        assert output.ulps_needed is not None
        if output.ulps_needed > most_ulps:
            self.left_out.append(result.case)
            return
        self.outputs += 1
        self.elements += output.elements
        self.failing += output.verdict == "fail"
        self.budgets.add(output.budget)
        if output.ulps_needed > self.needed:
            self.needed, self.needed_by = output.ulps_needed, result.case


def proposals(results: Iterable[Result], most_ulps: float) -> list[Proposal]:
    """A budget must not grow to cover a bug, so only passes and mismatches of a few ULPs count."""
    found: dict[tuple[str, str], Proposal] = {}
    for result in results:
        for output in result.outputs if (result.outcome, result.reason) in (("pass", ""), ("fail", "mismatch")) else ():
            if output.ulps_needed is not None and output.elements:
                key = result.op, output.dtype
                found.setdefault(key, Proposal(*key)).add(result, output, most_ulps)
    return [found[key] for key in sorted(found)]


def margins_text(found: Iterable[Proposal], margin: float) -> str:
    rows = [
        {
            "operator": each.op,
            "dtype": each.dtype,
            "outputs": each.outputs,
            "elements": f"{each.elements:,}",
            "run with": ", ".join(sorted(each.budgets)),
            "failing": each.failing,
            "ULPs needed": f"{each.needed:.2f}",
            "proposed": each.ulps(margin),
            "margin": f"{each.ulps(margin) / each.needed:.2f}x" if each.needed else "unused",
            "needed by": each.needed_by,
        }
        for each in found
        if each.outputs
    ]
    return pd.DataFrame(rows).to_string(index=False)


def table_text(found: Iterable[Proposal], margin: float) -> str:
    """In the form that --tolerances takes."""
    operators: dict[str, dict[str, dict[str, int]]] = {}
    for each in found:
        if each.outputs:
            operators.setdefault(each.op, {})[each.dtype] = {"ulp": each.ulps(margin)}
    return yaml.safe_dump({"operators": operators}, default_flow_style=None)
