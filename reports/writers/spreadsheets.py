"""The CSV files and the Excel workbook, in which text must stay text."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from opgold.reports.analysis.changes import NEWS
from opgold.reports.analysis.frame import tally_of
from opgold.reports.analysis.report import Report
from opgold.reports.analysis.speed import figures

# With the full-width forms, which a Chinese Excel takes too.
_FORMULA_STARTS = frozenset("-+=@\t\r\n\uff0d\uff0b\uff1d\uff20")
_NEGATIVE_NUMBER = r"-(inf|[0-9.]+(e[-+]?[0-9]+)?)( \(0x[0-9a-f]+\))?"
_MOST_ROWS = 2**20 - 2  # of a sheet, without the heading and a last line that tells of more
_CASE_COLUMNS = (
    *("case", "backend", "counted_as", "reason", "change", "dtype", "policy", "cann", "bad", "tolerance_used"),
    *("max_abs_error", "max_rel_error", "max_ulp_error", "mere", "mare", "rmse", "max_undetected_error"),
    *("device_ms", "message", "known", "files", "rerun"),
)
_SPEED_COLUMNS = (
    *("case", "backend", "clock", "cache", "time_ms", "time_low_ms", "time_high_ms", "traffic", "bytes_per_second"),
    *("time_ratio", "change"),
)
_WIDEST, _ROWS_MEASURED = 70, 200
_ROWS_AT_ONCE = 10_000


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """A leading ' keeps a spreadsheet from running text as a formula."""
    guarded = {name: _guarded(frame[name]) for name in frame.columns[frame.dtypes == "string"]}
    frame = pd.DataFrame({name: guarded.get(name, frame[name]) for name in frame.columns}, copy=False)
    frame.to_csv(path, index=False, encoding="utf-8", lineterminator="\r\n")  # so that a lone CR is quoted too


def _guarded(column: "pd.Series[str]") -> "pd.Series[str]":
    if not any(text[:1] in _FORMULA_STARTS or "\0" in text for text in set(column.tolist())):
        return column
    text = column.str.replace("\0", "\N{REPLACEMENT CHARACTER}")  # at which CSV readers stop
    return text.mask(text.str[:1].isin(_FORMULA_STARTS) & ~text.str.fullmatch(_NEGATIVE_NUMBER), "'" + text)


def write_workbook(report: Report, path: Path) -> None:
    cases = report.frame.filter([*_CASE_COLUMNS, "outcome"]).assign(counted_as=list(map(tally_of, report.results)))
    cases = cases.assign(rerun=cases["rerun"].where(cases["outcome"] != "pass", ""))
    cases = cases.sort_values("outcome", key=lambda outcomes: outcomes == "pass", kind="stable")
    tables = {
        "Summary": _summary(report),
        "Totals": report.counts.reset_index(names=f"operator on {report.info.backend}"),
        "Findings": _findings(report),
        "Changes": _changes(report),
        "Upstream defects": _defects(report),
        "Accuracy": report.accuracy.drop(columns="exact").assign(backend=report.info.backend),
        "Speed": report.frame.loc[report.frame["time_ms"].notna(), list(_SPEED_COLUMNS)],
        "Cases": cases[[name for name in _CASE_COLUMNS if name != "device_ms" or report.info.on_device]],
    }
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
            for name, table in tables.items():
                if len(table):
                    _write_sheet(workbook, name, table)
    except FileCreateError as error:
        raise error.args[0] from None


def _summary(report: Report) -> pd.DataFrame:
    info = report.info
    rows = [("result", report.headline), ("conditions", info.conditions), ("started", info.started)]
    rows += info.versions.items()
    rows += [("speed", figures.heading(report.timed))] if report.timed else []
    rows += [("against the baseline", note) for note in report.changes.slowdowns.notes] if report.changes else []
    rows += [("not tested", str(gap)) for gap in report.untested]
    rows += [("known failure", f"{each.entry.title}: {each} ({each.entry.reason})") for each in report.standings]
    return pd.DataFrame(rows, columns=["opgold", info.title])


def _findings(report: Report) -> pd.DataFrame:
    rows = [
        (each.novelty, each.heading, each.explanation, each.pattern, each.examples[0].case, each.examples[0].rerun)
        for each in report.findings
    ]
    return pd.DataFrame(rows, columns=["against the baseline", "finding", "explanation", "pattern", "example", "rerun"])


def _defects(report: Report) -> pd.DataFrame:
    rows = [
        (each.defect.name, str(each), each.defect.summary, each.defect.evidence, each.defect.command)
        for each in report.defects
    ]
    return pd.DataFrame(rows, columns=["defect", "in this run", "summary", "evidence", "smallest case"])


def _changes(report: Report) -> pd.DataFrame:
    changes = [change for kind in NEWS for change in report.changes.by_kind[kind]] if report.changes else []
    return pd.DataFrame(
        [(each.kind.value, each.case, each.detail) for each in changes], columns=["change", "case", "how"]
    )


def _write_sheet(workbook: xlsxwriter.Workbook, name: str, table: pd.DataFrame) -> None:
    sheet, bold = workbook.add_worksheet(name), workbook.add_format({"bold": True, "bottom": 1})
    shown = table.head(_MOST_ROWS)
    for at, (heading, values) in enumerate(zip(shown.columns, _columns(shown[:_ROWS_MEASURED]), strict=True)):
        sheet.set_column(at, at, _width([heading, *values]))
        sheet.write_string(0, at, _plain(heading), bold)
    for first in range(0, len(shown), _ROWS_AT_ONCE):
        for row, cells in enumerate(zip(*_columns(shown[first : first + _ROWS_AT_ONCE]), strict=True), first + 1):
            for at, value in enumerate(cells):
                if not isinstance(value, str) and math.isfinite(value):
                    sheet.write_number(row, at, value)
                elif value != "":
                    sheet.write_string(row, at, _plain(str(value)))
    if len(table) > len(shown):
        sheet.write_string(len(shown) + 1, 0, f"and {len(table) - len(shown):,} more rows than a sheet can hold")
    sheet.freeze_panes(1, 1)
    if name != "Summary":
        sheet.autofilter(0, 0, len(shown), len(shown.columns) - 1)


def _columns(table: pd.DataFrame) -> list[list[Any]]:
    return [table[name].to_numpy(object, na_value="").tolist() for name in table]


def _plain(text: str) -> str:
    """XlsxWriter would copy text between these tags into the file as XML."""
    text = text[: 2**15 - 2]
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def _width(values: Iterable[object]) -> int:
    return min(max(len(value) if isinstance(value, str) else 9 for value in values) + 3, _WIDEST)
