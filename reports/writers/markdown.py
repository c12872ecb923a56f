"""summary.md, short enough for a comment on a pull request."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from opgold.reports.analysis.changes import NEWS
from opgold.reports.analysis.report import Report
from opgold.reports.analysis.speed import figures

_MOST_FINDINGS, _MOST_ITEMS, _MOST_ROWS, _MOST_TIMES = 8, 8, 60, 20
_LONGEST_TEXT = 400  # with the counts above, this keeps it below GitHub's 65,536 characters


def write_markdown(report: Report, path: Path) -> None:
    path.write_text("\n\n".join(_blocks(report)) + "\n", encoding="utf-8", errors="replace")


def _blocks(report: Report) -> Iterator[str]:
    info = report.info
    versions = ", ".join(f"{name} {version}" for name, version in info.versions.items())
    yield f"### opgold: {_code(report.headline)}"
    yield f"{_code(info.title)}  \n{_code(info.conditions)}  \n{_code(versions)}"
    yield _totals(report)
    if changes := report.changes:
        counts = [f"{kind.value}: {len(found):,}" for kind, found in changes.by_kind.items() if found]
        yield f"**Against the baseline** of {_code(changes.baseline.started)}: {', '.join(counts) or 'no change'}."
        yield from [_bullets(list(map(_code, changes.notes)))] if changes.notes else []
    for number, finding in enumerate(report.findings[:_MOST_FINDINGS], 1):
        example = finding.examples[0]
        lines = [*map(_code, finding.details), f"{_code(example.case)}: {_code(example.message)}"]
        yield f"**{number}.{' New.' if finding.is_new else ''}** {_code(finding.heading)}"
        yield _bullets([*lines, f"rerun: {_code(example.rerun, longest=4 * _LONGEST_TEXT)}"])
    if (more := len(report.findings) - _MOST_FINDINGS) > 0:
        yield f"And {more} more findings, in report.html."
    for kind in NEWS[1:]:
        if changes and (found := changes.by_kind[kind]):
            yield f"**{kind.value.capitalize()}** ({len(found):,})"
            yield _bullets([_code(f"{each.case}: {each.detail}") for each in found])
    if failing := [each for each in report.defects if not each.is_probably_fixed]:
        yield "**Known defects of upstream CANN**"
        yield _bullets([_code(f"{each.defect.name}: {each}. {each.defect.summary}") for each in failing])
    if fixed := [each for each in report.defects if each.is_probably_fixed]:
        yield "**Known defects of upstream CANN that are probably fixed**"
        yield _bullets([_code(f"{each.defect.name}: {each}") for each in fixed])
    if report.stale:
        yield "**Known failures that no longer hold**"
        yield _bullets([_code(f"{each.entry.title}: {each} ({each.entry.place})") for each in report.stale])
    if report.timed:
        yield f"**Speed.** {_code(figures.heading(report.timed))}"
        yield from _times(report)
    yield "**Not tested**"
    yield _bullets([_code(str(gap)) for gap in report.untested])


def _totals(report: Report) -> str:
    counts = report.brief_counts
    shown = counts if len(counts) <= _MOST_ROWS else counts.tail(1)
    heading = [f"On {_code(report.info.backend)}", *counts.columns]
    rows = [[_code(str(op)), *(f"{count:,}" for count in row)] for op, row in shown.iterrows()]
    return "\n".join(map(_row, [heading, ["---", *["--:"] * len(counts.columns)], *rows]))


def _times(report: Report) -> Iterator[str]:
    table = figures.table(report.timed, _MOST_TIMES)
    rows = [[_code(case, _LONGEST_TEXT // 4), *cells] for case, *cells in table.itertuples(index=False)]
    yield "\n".join(map(_row, [list(table.columns), ["---", *["--:"] * (len(table.columns) - 1)], *rows]))
    if more := len(report.timed) - len(table):
        yield f"And {more:,} more, in results.csv."


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _bullets(items: Sequence[str]) -> str:
    more = [f"and {len(items) - _MOST_ITEMS:,} more"] if len(items) > _MOST_ITEMS else []
    return "\n".join(f"- {item}" for item in [*items[:_MOST_ITEMS], *more])


def _code(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Only in a code span is text safe from links, mentions and emoji codes, which escapes do not stop."""
    text = re.sub(r"[\x00-\x1f\x7f\x85\u2028\u2029]+", " ", text if len(text) <= longest else f"{text[:longest]}...")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 or not text.strip() else f"`{text}`"
