"""What commands print of runs."""

from collections.abc import Iterator, Sequence

import pandas as pd

from opgold.reports.analysis.changes import NEWS, Changes, Kind
from opgold.reports.analysis.findings import Finding
from opgold.reports.analysis.frame import CONTRACT_ONLY, LEFT_OUT, TALLIES
from opgold.reports.analysis.known import DefectStanding
from opgold.reports.analysis.report import Report
from opgold.reports.analysis.speed import figures
from opgold.reports.analysis.trend import LEGEND, Trend
from opgold.reports.analysis.untested import left_out, untimed
from opgold.runners.result import IGNORED_TOLERANCE, Result

_MOST_FINDINGS, _MOST_CASES = 10, 10
_MOST_DEFECTS = 8
_BESIDE_FINDINGS = [kind for kind in NEWS if kind not in (Kind.NEW_FAILURE, Kind.SLOWDOWN)]


def summary(report: Report) -> str:
    info, frame = report.info, report.frame
    parts = list(_findings(report.findings, _MOST_FINDINGS))
    parts += _changes(report.changes, _BESIDE_FINDINGS, _MOST_CASES) if report.changes else []
    parts += [defects(report.defects)] if report.defects else []
    parts += [times(report.timed)] if report.timed else []
    parts.append(f"{info.title} ({info.conditions})\n{report.brief_counts.to_string(col_space=8)}")
    notes = []
    if report.counts.loc["total"].get(CONTRACT_ONLY):
        notes.append("contract only: negative cases that opgold's own rules refuse; no kernel was called")
    for reason, messages in frame[frame["outcome"] == "skip"].groupby("reason")["message"]:
        example = ", such as" if messages.nunique() > 1 else ""
        notes.append(f"{len(messages)} skipped ({reason}){example}: {messages.iloc[0]}")
    if len(ignored := frame[frame["message"].str.endswith(IGNORED_TOLERANCE)]):
        more = f" and {len(ignored) - 1:,} more" if len(ignored) > 1 else ""
        notes.append(f"warning: {ignored['case'].iloc[0]}{more}: {IGNORED_TOLERANCE}")
    if disputed := ((frame["outcome"] == "pass") & (frame["cann"] == "fail")).sum():
        notes.append(f"{disputed} of the passes would fail under --policy cann")
    notes += [
        f"{each.entry.place}: known failure {each.entry.title}: {each}" for each in report.standings if not each.failing
    ]
    notes += map(str, [*left_out(report.run), *untimed(report.run)])
    return "\n\n".join([*parts, "\n".join([*notes, report.headline])])


def defects(standings: Sequence[DefectStanding]) -> str:
    """Few, so that the findings above them stay in view."""
    lines, fixed = [], [each for each in standings if each.is_probably_fixed]
    others = [each for each in standings if not each.is_probably_fixed]
    for each in [*others[:_MOST_DEFECTS], *fixed[:_MOST_DEFECTS]]:
        lines += [f"  {each.defect.name}: {each}", *([f"    {each.defect.summary}"] if each.failing else [])]
    if more := len(others[_MOST_DEFECTS:]) + len(fixed[_MOST_DEFECTS:]):
        lines.append(f"  ... and {more} more, in the report")
    heading = "Known defects of upstream CANN. Cases that fail as known do not fail the run."
    hint = "For the evidence and a smallest case: opgold ops --defect NAME. To fail them: --no-upstream-defects."
    return "\n".join([heading, *lines, hint])


def times(timed: Sequence[Result]) -> str:
    table = figures.table(timed, _MOST_CASES)
    width = max(map(len, table["case"]))
    text = table.rename(columns={"case": "case".ljust(width)}).to_string(
        index=False, col_space=11, formatters={"case".ljust(width): lambda case: str(case).ljust(width)}
    )
    more = [f"... and {len(timed) - len(table):,} more"] if len(timed) > len(table) else []
    return "\n".join([figures.heading(timed), text, *more])


def difference(report: Report, *, in_full: bool) -> str:
    assert report.changes
    new = [finding for finding in report.findings if finding.is_new]
    parts = [*_findings(new, None if in_full else _MOST_FINDINGS)]
    parts += _changes(report.changes, NEWS, None if in_full else _MOST_CASES)
    heading = f"{report.run.folder}: {report.info.title} ({report.info.conditions})"
    return "\n\n".join([*parts, f"{heading}\n{report.headline}"])


def trend_text(trend: Trend) -> str:
    rows = [
        {
            "started": night.info.started[:16],
            "seed": night.info.seed,
            **{
                tally: night.tallies[tally]
                for tally in (*TALLIES, LEFT_OUT)
                if any(each.tallies[tally] for each in trend.nights)
            },
            "new": "" if night.new is None else night.new,
            "fixed": "" if night.fixed is None else night.fixed,
            "run": night.folder,
        }
        for night in trend.nights
    ]
    fixed, flaky = ([f"{it.history}  {it.case} ({it.why})" for it in found] for found in (trend.fixed, trend.flaky))
    parts = [f"{trend.nights[-1].info.title}\n{pd.DataFrame(rows).to_string(index=False)}"]
    parts += [_listed(f"fixed ({LEGEND})", fixed, _MOST_CASES)] if fixed else []
    parts.append(_listed(f"flaky ({LEGEND})", flaky, 5 * _MOST_CASES) if flaky else "no case is flaky")
    return "\n\n".join(parts)


def _findings(findings: Sequence[Finding], most: int | None) -> Iterator[str]:
    for number, finding in enumerate(findings[:most], 1):
        novelty = f" [{finding.novelty}]" if finding.novelty else ""
        lines = [f"Finding {number}. {finding.heading}{novelty}", *(f"  {text}" for text in finding.details)]
        lines += [example.failure_text() for example in finding.examples]
        if shrunk := finding.shrunk:
            lines += [f"SHRUNK to {shrunk.call}", f"  run it: {shrunk.command}"]
        yield "\n".join(lines)
    if most and len(findings) > most:
        yield f"... and {len(findings) - most} more findings, in the report"


def _changes(changes: Changes, kinds: Sequence[Kind], most: int | None) -> Iterator[str]:
    for kind in kinds:
        if found := changes.by_kind[kind]:
            yield _listed(kind.value, [f"{change.case}: {change.detail}" for change in found], most)
    counts = [f"{kind.value} {len(found):,}" for kind, found in changes.by_kind.items() if found]
    yield "\n".join([f"against {changes.folder}: {', '.join(counts) or 'no change'}", *changes.notes])


def _listed(heading: str, lines: Sequence[str], most: int | None) -> str:
    more = [f"... and {len(lines) - most:,} more"] if most and len(lines) > most else []
    return "\n  ".join([f"{heading}: {len(lines):,}", *lines[:most], *more])
