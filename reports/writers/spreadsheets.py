"""The CSV files and the Excel workbook, in which text must stay text."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter
from rich.cells import cell_len
from xlsxwriter.exceptions import FileCreateError

from opgold.reports.analysis.changes import NEWS
from opgold.reports.analysis.frame import tally_of
from opgold.reports.analysis.report import Report
from opgold.reports.analysis.speed import figures
from opgold.reports.writers.language.catalogue import ENGLISH, Language
from opgold.reports.writers.page.evidence import known_text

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
    # With these line ends, a lone CR is quoted too. A file's name may have bytes that are no text in this locale.
    frame.to_csv(path, index=False, encoding="utf-8", errors="replace", lineterminator="\r\n")


def _guarded(column: "pd.Series[str]") -> "pd.Series[str]":
    if not any(text[:1] in _FORMULA_STARTS or "\0" in text for text in set(column.tolist())):
        return column
    text = column.str.replace("\0", "\N{REPLACEMENT CHARACTER}")  # at which CSV readers stop
    return text.mask(text.str[:1].isin(_FORMULA_STARTS) & ~text.str.fullmatch(_NEGATIVE_NUMBER), "'" + text)


def write_workbook(report: Report, path: Path, language: Language = ENGLISH) -> None:
    """The columns of the CSV files keep their names in any language."""
    _, say, backend = language.text, language.sentence, report.info.backend
    totals = report.counts.rename(index={"total": say("total")}, columns=say)
    accuracy = report.accuracy.drop(columns="exact")
    tables = {
        _("Summary"): _summary(report, language),
        _("Totals"): totals.reset_index(names=_("operator on {backend}", backend=backend)),
        _("Findings"): _findings(report, language),
        _("Changes"): _changes(report, language),
        _("Upstream defects"): _defects(report, language),
        _("Accuracy"): _said(accuracy, ["dtype", "budget"], language).assign(backend=backend),
        _("Speed"): _said(report.frame.loc[report.frame["time_ms"].notna(), list(_SPEED_COLUMNS)], ["clock"], language),
        _("Cases"): _cases(report, language),
    }
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
            for name, table in tables.items():
                if len(table):
                    _write_sheet(workbook, name, table, language)
    except FileCreateError as error:
        raise error.args[0] from None


def _said(table: pd.DataFrame, columns: Iterable[str], language: Language) -> pd.DataFrame:
    return table.assign(**{name: table[name].map(language.sentence) for name in columns})


def _cases(report: Report, language: Language) -> pd.DataFrame:
    cases = report.frame.filter([*_CASE_COLUMNS, "outcome"]).assign(counted_as=list(map(tally_of, report.results)))
    known = [known_text(result, language) for result in report.results]
    cases = cases.assign(known=known, rerun=cases["rerun"].where(cases["outcome"] != "pass", ""))
    cases = cases.sort_values("outcome", key=lambda outcomes: outcomes == "pass", kind="stable")
    shown = cases[[name for name in _CASE_COLUMNS if name != "device_ms" or report.info.on_device]]
    return _said(shown, ["counted_as", "message"], language)


def _summary(report: Report, language: Language) -> pd.DataFrame:
    _, say, info = language.text, language.sentence, report.info
    rows = [(_("result"), say(report.headline)), (_("conditions"), say(info.conditions)), (_("started"), info.started)]
    rows += [(name, say(version)) for name, version in info.versions.items()]
    rows += [(_("speed"), say(figures.heading(report.timed)))] if report.timed else []
    notes = report.changes.slowdowns.notes if report.changes else []
    rows += [(_("against the baseline"), say(note)) for note in notes]
    rows += [(_("not tested"), language.labelled(gap.subject, gap.text)) for gap in report.untested]
    rows += [
        (_("known failure"), f"{language.labelled(each.entry.title, str(each))} ({each.entry.reason})")
        for each in report.standings
    ]
    return pd.DataFrame(rows, columns=["opgold", say(info.title)])


def _findings(report: Report, language: Language) -> pd.DataFrame:
    _, say = language.text, language.sentence
    rows = [
        {
            _("against the baseline"): say(each.novelty),
            _("finding"): say(each.heading),
            _("explanation"): say(each.explanation),
            _("pattern"): say(each.pattern),
            _("example"): each.examples[0].case,
            _("rerun"): each.examples[0].rerun,
            _("certainty"): say(each.evidence),
            _("shrunk case"): each.shrunk.call if each.shrunk else "",
            _("run the shrunk case"): each.shrunk.command if each.shrunk else "",
        }
        for each in report.findings
    ]
    return pd.DataFrame(rows)


def _defects(report: Report, language: Language) -> pd.DataFrame:
    _, say = language.text, language.sentence
    rows = [
        (each.defect.name, say(str(each)), say(each.defect.summary), say(each.defect.evidence), each.defect.command)
        for each in report.defects
    ]
    return pd.DataFrame(rows, columns=[_("defect"), _("in this run"), _("summary"), _("evidence"), _("smallest case")])


def _changes(report: Report, language: Language) -> pd.DataFrame:
    _, say = language.text, language.sentence
    changes = [change for kind in NEWS for change in report.changes.by_kind[kind]] if report.changes else []
    rows = [(say(each.kind.value), each.case, say(each.detail)) for each in changes]
    return pd.DataFrame(rows, columns=[_("change"), _("case"), _("how")])


def _write_sheet(workbook: xlsxwriter.Workbook, name: str, table: pd.DataFrame, language: Language) -> None:
    _ = language.text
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
        more = _("and {n} more rows than a sheet can hold", n=f"{len(table) - len(shown):,}")
        sheet.write_string(len(shown) + 1, 0, more)
    sheet.freeze_panes(1, 1)
    if name != _("Summary"):
        sheet.autofilter(0, 0, len(shown), len(shown.columns) - 1)


def _columns(table: pd.DataFrame) -> list[list[Any]]:
    return [table[name].to_numpy(object, na_value="").tolist() for name in table]


def _plain(text: str) -> str:
    """XlsxWriter would copy text between these tags into the file as XML."""
    text = text[: 2**15 - 2].encode(errors="replace").decode()
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def _width(values: Iterable[object]) -> int:
    """A Chinese character takes two places."""
    return min(max(cell_len(value) if isinstance(value, str) else 9 for value in values) + 3, _WIDEST)
