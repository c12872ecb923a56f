"""Results as a pandas frame, and the counts that every report gives."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path

import pandas as pd

from opgold.runners.result import Result

TALLIES = ("passed", "contract only", "failed", "errors", "skipped")
_TALLY_OF_OUTCOME = {"pass": "passed", "fail": "failed", "error": "errors", "skip": "skipped", "xfail": "skipped"}
_COLUMN_TYPES: dict[object, str] = {int: "Int64", int | None: "Int64", float | None: "float64", bool: "bool"}


def to_frame(results: Sequence[Result]) -> pd.DataFrame:
    types = {field.name: _COLUMN_TYPES.get(field.type, "string") for field in fields(Result)}
    return pd.DataFrame([asdict(result) for result in results], columns=list(types)).astype(types)


def tallies(frame: pd.DataFrame) -> "pd.Series[str]":
    """A negative case that only the contract refused is not counted as passed."""
    contract_only = (frame["outcome"] == "pass") & (frame["checked"] == "contract")
    return frame["outcome"].map(_TALLY_OF_OUTCOME).mask(contract_only, "contract only")


def by_operator(frame: pd.DataFrame) -> pd.DataFrame:
    """One row per operator and one for the total; one column per tally."""
    counts = pd.crosstab(frame["op"], tallies(frame), margins=True, margins_name="total")
    return counts.reindex(columns=list(TALLIES), fill_value=0)


def accuracy(frame: pd.DataFrame) -> pd.DataFrame:
    """Per operator and dtype, over the cases whose values were compared."""
    compared = frame[frame["checked"] == "values"]
    return compared.groupby(["op", "dtype"], as_index=False).agg(
        budget=("budget", lambda budgets: ", ".join(sorted(set(budgets)))),
        cases=("case", "size"),
        elements=("elements", "sum"),
        bad=("bad", "sum"),
        unjudged=("unjudged", "sum"),
        max_abs_error=("max_abs_error", "max"),
        tolerance_used=("tolerance_used", "max"),
    )


def routes(frame: pd.DataFrame) -> pd.DataFrame:
    """Per operator, the APIs that were called and the libraries that answered."""
    called = frame[(frame["library"] != "") & frame["calls"].notna()]
    return called.groupby(["op", "api", "library"], as_index=False).agg(cases=("case", "size"))


def bad_cases(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[frame["outcome"].isin(["fail", "error"])]


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """A leading ' keeps a spreadsheet from running text as a formula."""
    guarded = frame.copy()
    for column in (field.name for field in fields(Result) if field.type is str):
        text = frame[column]
        is_number = text.str.fullmatch(r"-(inf|[0-9.]+(e[-+]?[0-9]+)?)( \(0x[0-9a-f]+\))?")
        guarded[column] = text.mask(text.str.match(r"[-+=@\t\r]") & ~is_number, "'" + text)
    guarded.to_csv(path, index=False, encoding="utf-8")
