"""Fill the page's template."""

import math
import os
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import jinja2

from opgold.golden.compare.verdict import ULP_BINS
from opgold.golden.tensor.dtypes import DTYPES
from opgold.reports.analysis.changes import NEWS
from opgold.reports.analysis.frame import HISTOGRAM, LEFT_OUT, TALLIES, agreeing, counted, routes, tally_of
from opgold.reports.analysis.report import Report
from opgold.reports.analysis.speed import figures
from opgold.reports.analysis.trend import ABSENT, LETTERS, Trend
from opgold.reports.analysis.untested import folded_operators
from opgold.reports.records.run_info import RunInfo
from opgold.reports.writers.language.catalogue import ENGLISH, Language
from opgold.reports.writers.page.cases import BY_URGENCY, labels_data, table_data, tallies_data, tone_of
from opgold.reports.writers.page.evidence import figure
from opgold.runners.result import Result

NEGATIVE = "negative cases"
MARKED = re.compile(r"""\b_\(\s*"((?:[^"\\]|\\.)*)\"""")  # a message in a template, a script or a writer
_HERE = Path(__file__).parent
_SCRIPTS = ("elements.js", "address.js", "evidence.js", "search.js", "cases.js", "tables.js")
_MOST_TIMES = 200
_BIN_LABELS = ("0", *(f"\N{LESS-THAN OR EQUAL TO}{limit:g}" for limit in ULP_BINS[1:]), f">{ULP_BINS[-1]}", "NaN")


def write_page(report: Report, path: Path, trend: Trend | None = None, language: Language = ENGLISH) -> None:
    folded = folded_operators(report.results)
    matrix = _matrix([result for result in report.results if result.op not in folded])
    order = [*(dtype.name for dtype in DTYPES), NEGATIVE]
    script = "".join((_HERE / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    page = (
        _environment(language)
        .get_template("page.html")
        .render(
            language=language,
            report=report,
            run=report.info,
            name=_name(report.run.folder, report.info),
            counts=report.counts.drop(index=list(folded)).to_dict("index"),
            news=NEWS,
            matrix=matrix,
            matrix_columns=[column for column in order if any(column == each for _, each in matrix)],
            accuracy=report.accuracy.to_dict("records"),
            bin_labels=_BIN_LABELS,
            routes=routes(report.frame).to_dict("records"),
            speed=report.timed and figures.heading(report.timed),
            times=figures.table(report.timed, _MOST_TIMES),
            trend=trend,
            letters={**LETTERS, "absent": ABSENT},
            tallies=(*TALLIES, LEFT_OUT),
            by_urgency=(*BY_URGENCY, LEFT_OUT),
            row_of={result.case: row for row, result in enumerate(report.results)},
            settings={
                "written": Path(os.path.abspath(path)).as_uri(),  # noqa: PTH100 - as a browser has it, with its links
                "tallies": tallies_data(report.info, language),
                "labels": labels_data(language),
                "messages": {each: language.words[each] for each in MARKED.findall(script) if each in language.words},
            },
            nights=_nights(report, trend, path, language),
            script=script,
        )
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def _environment(language: Language) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals |= {"_": language.text, "cases": _address}
    environment.filters |= {
        "say": language.sentence,
        "capitalized": language.capitalized,
        "count": "{:,}".format,
        "counted": lambda count, label: language.sentence(counted(count, label)),
        "agreeing": agreeing,
        "tone": tone_of,
        "figure": figure,
        "share": _share,
        "bars": _bars,
    }
    return environment


def _address(**filters: object) -> str:
    """Of the table of cases with these filters."""
    return "#cases?" + urlencode({name: str(value) for name, value in filters.items() if value}, errors="replace")


def _name(folder: Path, info: RunInfo) -> str:
    return f"{folder.resolve().name} {info.started[:19].replace('T', ' ')}"


def _nights(report: Report, trend: Trend | None, page: Path, language: Language) -> list[dict[str, Any]]:
    """The data of the table for each, with the latest last."""

    def night(folder: Path, info: RunInfo, results: Sequence[Result], finding_of: Mapping[str, int]) -> dict[str, Any]:
        url = quote(os.fsencode(os.path.relpath(folder, page.parent)))
        place = {"name": _name(folder, info), "url": url, "folder": "" if url == "." else str(folder.resolve())}
        return place | table_data(results, folder, finding_of, language)

    earlier = [
        night(each.folder, each.info, each.notable, {}) | {"dropped": each.dropped}
        for each in (trend.nights[:-1] if trend else ())
    ]
    finding_of = {result.case: at for at, finding in enumerate(report.findings, 1) for result in finding.results}
    return [*earlier, night(report.run.folder, report.info, report.results, finding_of)]


def _matrix(results: Sequence[Result]) -> dict[tuple[str, str], Counter[str]]:
    """To reject a dtype is no test of it, so negative cases have a column of their own."""
    cells: dict[tuple[str, str], Counter[str]] = {}
    for result in results:
        column = result.dtype if result.expect == "ok" else NEGATIVE
        cells.setdefault((result.op, column), Counter())[tally_of(result)] += 1
    return cells


def _share(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.0%}"


def _bars(row: Mapping[Hashable, Any]) -> list[tuple[str, int, int]]:
    """Each bin's label, count and height in percent. The scale is logarithmic, so that one element shows."""
    counts = [row[name] for name in HISTOGRAM]
    top = math.log(max(*counts, 1) + 1)
    heights = [count and max(round(100 * math.log(count + 1) / top), 8) for count in counts]
    return list(zip(_BIN_LABELS, counts, heights, strict=True))
