"""Results as pandas frames, and the tables that several reports give."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from operator import attrgetter

import pandas as pd

from opgold.golden.compare.verdict import BIT_EXACT, ERROR_FIGURES, ULP_BINS
from opgold.runners.result import OutputResult, Result

PASSED, CONTRACT_ONLY, FAILED, ERRORS, KNOWN, UPSTREAM, REFUSED, SKIPPED = TALLIES = (
    "passed",
    "contract only",
    "failed",
    "errors",
    "known failures",
    "upstream defects",
    "refused",
    "skipped",
)
LEFT_OUT = "left out"  # by --budget: a count of cases that have no result
HISTOGRAM = ("ulp_0", *(f"ulp_to_{limit}" for limit in ULP_BINS[1:]), f"ulp_over_{ULP_BINS[-1]}", "ulp_unpaired")

_TALLY_OF_OUTCOME = {"pass": PASSED, "fail": FAILED, "error": ERRORS, "skip": SKIPPED, "xfail": KNOWN}
_TYPES: dict[object, str] = {int: "Int64", int | None: "Int64", float: "float64", float | None: "float64", bool: "bool"}
_NESTED = ("outputs", "measurements")
_OF_THE_CASE = ("case", "op", "backend", "on_device", "outcome", "policy")
_OF_THE_OUTPUT = (
    *("output", "dtype", "shape", "hf32", "budget", "verdict", "cann", "elements", "bad", "unjudged"),
    *(*ERROR_FIGURES, "tolerance_used", "ulps_needed", "max_undetected_error"),
)


def to_frame(results: Sequence[Result]) -> pd.DataFrame:
    """One row per case."""
    return pd.DataFrame(
        _columns(Result, results, [each.name for each in fields(Result) if each.name not in _NESTED]), copy=False
    )


def outputs_frame(results: Sequence[Result]) -> pd.DataFrame:
    """One row per output that was compared."""
    cases = [result for result in results for _ in result.outputs]
    outputs = [output for result in results for output in result.outputs]
    columns = _columns(Result, cases, _OF_THE_CASE) | _columns(OutputResult, outputs, _OF_THE_OUTPUT)
    counts = [output.ulp_histogram or (0,) * len(HISTOGRAM) for output in outputs]
    return pd.DataFrame(columns).join(pd.DataFrame(counts, columns=list(HISTOGRAM), dtype="Int64"))


def tally_of(result: Result) -> str:
    """A negative case that only the contract refused is not counted as passed."""
    if (result.outcome, result.reason) == ("skip", REFUSED):  # a grown call, which may be invalid
        return REFUSED
    if result.defect:
        return UPSTREAM
    contract_only = (result.outcome, result.checked) == ("pass", "contract")
    return CONTRACT_ONLY if contract_only else _TALLY_OF_OUTCOME[result.outcome]


def counted(count: int, label: str) -> str:
    return f"{count:,} {agreeing(label, count)}"


def agreeing(label: str, count: int) -> str:
    return label.removesuffix("s") if count == 1 else label


def by_operator(results: Sequence[Result]) -> pd.DataFrame:
    """One row per operator and one for the total; one column per tally."""
    if not results:
        return pd.DataFrame(0, index=["total"], columns=list(TALLIES))
    cells, ops = Counter((result.op, tally_of(result)) for result in results), sorted({each.op for each in results})
    rows = [[cells[op, tally] for tally in TALLIES] for op in ops]
    return pd.DataFrame([*rows, list(map(sum, zip(*rows, strict=True)))], index=[*ops, "total"], columns=list(TALLIES))


def with_left_out(counts: pd.DataFrame, left_out: Mapping[str, int]) -> pd.DataFrame:
    """For the table of `by_operator`."""
    ops = sorted({*counts.index[:-1], *left_out})
    column = [*(left_out.get(op, 0) for op in ops), sum(left_out.values())]
    return counts.reindex([*ops, "total"], fill_value=0).assign(**{LEFT_OUT: column})


def accuracy(outputs: pd.DataFrame) -> pd.DataFrame:
    """Per operator and dtype: the worst of each figure, and the sum of each count."""
    fails, is_empty = outputs["verdict"] == "fail", outputs["elements"] == outputs["unjudged"]
    marked = outputs.assign(
        dtype=outputs["dtype"].mask(outputs["hf32"], outputs["dtype"] + " in HF32"),
        exact=outputs["budget"] == BIT_EXACT,
        failing=fails,
        failing_cann=outputs["cann"] == "fail",
        used=outputs["tolerance_used"].mask(fails),
        absolute=outputs["max_abs_error"].mask(is_empty),
        relative=outputs["max_rel_error"].mask(is_empty),
    )
    return marked.groupby(["op", "dtype"], as_index=False).agg(
        budget=("budget", lambda budgets: ", ".join(sorted(set(budgets)))),
        exact=("exact", "all"),
        outputs=("case", "size"),
        **{name: (name, "sum") for name in ("failing", "failing_cann", "elements", "bad", "unjudged")},
        **{name: (name, "max") for name in ERROR_FIGURES},
        # The worst relative error is near 1 in any dtype, as soon as one tiny value is rounded to 0.
        median_abs_error=("absolute", "median"),
        median_rel_error=("relative", "median"),
        median_tolerance_used=("used", "median"),
        most_tolerance_used=("used", "max"),
        median_undetected_error=("max_undetected_error", "median"),
        max_undetected_error=("max_undetected_error", "max"),
        **{name: (name, "sum") for name in HISTOGRAM},
    )


def routes(frame: pd.DataFrame) -> pd.DataFrame:
    """Per operator, the APIs that were called and the libraries that answered."""
    called = frame[(frame["library"] != "") & frame["calls"].notna()]
    return called.groupby(["op", "api", "library"], as_index=False).agg(cases=("case", "size"))


def _columns(record: type, rows: Sequence[object], names: Iterable[str]) -> dict[str, object]:
    types: Mapping[str, object] = {each.name: each.type for each in fields(record)}
    columns: dict[str, object] = {}
    for name in names:
        values = list(map(attrgetter(name), rows))
        values = [str(list(value)) for value in values] if types[name] == tuple[int, ...] else values
        columns[name] = pd.Series(values, dtype=_TYPES.get(types[name], "string"))
    return columns
