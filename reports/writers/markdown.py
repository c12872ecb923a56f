"""summary.md, short enough for a comment on a pull request."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from opgold.reports.analysis.changes import NEWS
from opgold.reports.analysis.report import Report
from opgold.reports.analysis.speed import figures
from opgold.reports.writers.language.catalogue import ENGLISH, Language

_MOST_FINDINGS, _MOST_ITEMS, _MOST_ROWS, _MOST_TIMES = 8, 8, 60, 20
_LONGEST_TEXT = 400  # with the counts above, this keeps it below GitHub's 65,536 characters
_LONGEST_COMMAND = 4 * _LONGEST_TEXT


def write_markdown(report: Report, path: Path, language: Language = ENGLISH) -> None:
    parts = (_heading, _findings, _changes, _known, _speed, _untested)
    blocks = (block for part in parts for block in part(report, language))
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8", errors="replace")


def _heading(report: Report, language: Language) -> Iterator[str]:
    _, say, info = language.text, language.sentence, report.info
    versions = ", ".join(f"{name} {say(version)}" for name, version in info.versions.items())
    yield f"### opgold: {_code(say(report.headline))}"
    yield f"{_code(say(info.title))}  \n{_code(say(info.conditions))}  \n{_code(versions)}"
    counts = report.brief_counts
    shown = counts if len(counts) <= _MOST_ROWS else counts.tail(1)
    rows = [[_code(say(str(op))), *(f"{count:,}" for count in row)] for op, row in shown.iterrows()]
    yield _table([_("On {backend}", backend=_code(info.backend)), *map(say, counts.columns)], rows)
    if changes := report.changes:
        kinds = [language.labelled(kind.value, f"{len(found):,}") for kind, found in changes.by_kind.items() if found]
        time, summary = _code(changes.baseline.started), _(", ").join(kinds) or _("no change")
        yield _("**Against the baseline** of {time}: {changes}.", time=time, changes=summary)
        yield from [_bullets([_code(say(note)) for note in changes.notes], language)] if changes.notes else []


def _findings(report: Report, language: Language) -> Iterator[str]:
    _, say = language.text, language.sentence
    for number, finding in enumerate(report.findings[:_MOST_FINDINGS], 1):
        example = finding.examples[0]
        lines = [
            *(_code(say(text)) for text in finding.details),
            f"{_code(example.case)}: {_code(say(example.message))}",
        ]
        lines.append(_("rerun: {command}", command=_code(example.rerun, _LONGEST_COMMAND)))
        if shrunk := finding.shrunk:
            command = _code(shrunk.command, _LONGEST_COMMAND)
            lines.append(_("shrunk to {call}: {command}", call=_code(shrunk.call), command=command))
        label = _("{n}. New.", n=number) if finding.is_new else f"{number}."
        yield f"**{label}** {_code(say(finding.heading))}"
        yield _bullets(lines, language)
    if (more := len(report.findings) - _MOST_FINDINGS) > 0:
        yield _("And {n} more findings, in report.html.", n=more)


def _changes(report: Report, language: Language) -> Iterator[str]:
    for kind in NEWS[1:]:
        if report.changes and (found := report.changes.by_kind[kind]):
            yield f"**{language.capitalized(kind.value)}** ({len(found):,})"
            yield _bullets([_code(f"{each.case}: {language.sentence(each.detail)}") for each in found], language)


def _known(report: Report, language: Language) -> Iterator[str]:
    _, say = language.text, language.sentence
    lists = {
        _("Known defects of upstream CANN"): [
            f"{each.defect.name}: {say(str(each))}. {say(each.defect.summary)}"
            for each in report.defects
            if not each.is_probably_fixed
        ],
        _("Known defects of upstream CANN that are probably fixed"): [
            f"{each.defect.name}: {say(str(each))}" for each in report.defects if each.is_probably_fixed
        ],
        _("Known failures that no longer occur"): [
            f"{say(each.entry.title)}: {say(str(each))} ({each.entry.place})" for each in report.stale
        ],
    }
    for heading, items in lists.items():
        yield from [f"**{heading}**", _bullets(list(map(_code, items)), language)] if items else []


def _speed(report: Report, language: Language) -> Iterator[str]:
    if not report.timed:
        return
    _, say, table = language.text, language.sentence, figures.table(report.timed, _MOST_TIMES)
    yield _("**Speed.** {heading}", heading=_code(say(figures.heading(report.timed))))
    rows = [[_code(case, _LONGEST_TEXT // 4), *map(say, cells)] for case, *cells in table.itertuples(index=False)]
    yield _table(list(map(say, table.columns)), rows)
    if more := len(report.timed) - len(table):
        yield _("And {n} more, in results.csv.", n=f"{more:,}")


def _untested(report: Report, language: Language) -> Iterator[str]:
    _ = language.text
    yield "**{}**".format(_("Not tested"))
    yield _bullets([_code(language.labelled(gap.subject, gap.text)) for gap in report.untested], language)


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(map(_row, [heading, ["---", *["--:"] * (len(heading) - 1)], *rows]))


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _bullets(items: Sequence[str], language: Language) -> str:
    _ = language.text
    more = [_("and {n} more", n=f"{len(items) - _MOST_ITEMS:,}")] if len(items) > _MOST_ITEMS else []
    return "\n".join(f"- {item}" for item in [*items[:_MOST_ITEMS], *more])


def _code(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Only in a code span is text safe from links, mentions and emoji codes, which escapes do not stop."""
    text = re.sub(r"[\x00-\x1f\x7f\x85\u2028\u2029]+", " ", text if len(text) <= longest else f"{text[:longest]}...")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 or not text.strip() else f"`{text}`"
