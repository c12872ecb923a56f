"""`diff`, `report`, `merge` and `calibrate`, which read the folders of finished runs."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from opgold.reports.analysis import calibration
from opgold.reports.analysis.changes import Kind, check_comparable
from opgold.reports.analysis.proposed_known import proposals
from opgold.reports.analysis.report import Report, report_of
from opgold.reports.analysis.trend import trend_of
from opgold.reports.records import folder
from opgold.reports.records.folder import RERUN, read_info, read_run
from opgold.reports.records.kept import KeptFailures, kept_files
from opgold.reports.records.merging import merged
from opgold.reports.records.triggers import copied
from opgold.reports.writers import terminal
from opgold.reports.writers.files import write_reports
from opgold.reports.writers.known_failures import known_failures_text
from opgold.reports.writers.language.catalogue import ENGLISH, Language
from opgold.reports.writers.markdown import write_markdown
from opgold.reports.writers.page.writing import write_page
from opgold.runners.result import NOT_RUN, Result
from opgold.session.chips import ChipChoice
from opgold.session.known_file import read_known
from opgold.session.running import read_baseline
from opgold.system.errors import InputError
from opgold.system.memory_budget import NO_ROOM
from opgold.system.text import UTF_8

_MOST_NAMED = 3


def conclude(report: Report, *, interrupted: bool = False) -> int:
    """Print how a run went, and give its exit status."""
    print(terminal.summary(report))
    print(f"report: {report.run.folder / folder.PAGE} (with {folder.CSV}, {folder.JUNIT} and others)")
    if interrupted:
        raise KeyboardInterrupt
    if report.nothing_tested and not report.problems:
        raise InputError(report.nothing_tested)
    if not report.info.is_partial and all(each.outcome == "skip" or each.reason == NO_ROOM for each in report.results):
        raise InputError("no case ran, as none fits in memory")
    return 1 if report.problems else 0


def diff(old: Path, new: Path, slowdown: float | None, *, in_full: bool, fail_on_slowdown: bool) -> int:
    run = read_run(new)
    info = run.info.with_gate(slowdown, fail_on_slowdown=fail_on_slowdown, has_baseline=True)
    report = report_of(replace(run, info=info), read_run(old))
    assert report.changes
    print(terminal.difference(report, in_full=in_full))
    got_worse = any(
        report.changes.by_kind[kind] for kind in (Kind.NEW_FAILURE, Kind.NEWLY_SKIPPED, Kind.FAILURE_LEFT_OUT)
    )
    # However old, these could hide a new failure.
    has_gaps = any(each.outcome == "error" or each.reason == NOT_RUN for each in report.results)
    has_gaps |= bool(report.info.budget and report.info.budget.was_stopped)
    return 1 if got_worse or has_gaps or report.nothing_tested or report.speed_problems else 0


def report(paths: Sequence[Path], out: Path, language: Language) -> int:
    infos = {path: read_info(path) for path in _distinct(paths)}
    nights = sorted(infos, key=lambda path: datetime.fromisoformat(infos[path].started))
    for path in [path for path in nights[:-1] if not infos[path].finished]:
        print(f"opgold: {path} is left out, as its run has not finished", file=sys.stderr)
        nights.remove(path)
    if len({infos[path].shard for path in nights}) > 1:
        raise InputError("these are different shards, not nights; put each night together with `opgold merge` first")
    page = out if out.suffix.lower() == ".html" else out / folder.PAGE
    if page.name == folder.PAGE and (page.parent / folder.RUN).exists() and not page.parent.samefile(nights[-1]):
        raise InputError(f"{page} is the report of another run than {nights[-1]}; give another --out")
    trend = trend_of(map(read_run, nights))
    latest = report_of(read_run(nights[-1]), read_run(nights[-2]) if len(nights) > 1 else None)
    page.parent.mkdir(parents=True, exist_ok=True)
    write_page(latest, page, trend, language)
    if page != out:
        write_markdown(latest, out / folder.MARKDOWN, language)
    print(f"{terminal.trend_text(trend)}\n\n{nights[-1]}: {latest.headline}\nreport: {page}")
    return 0


def write_known_failures(paths: Sequence[Path], file: Path) -> int:
    latest = max(_distinct(paths), key=lambda path: datetime.fromisoformat(read_info(path).started))
    if file.exists() or file.is_symlink():
        raise InputError(f"{file} exists, and is left as it is; name a new file, and copy its entries into yours")
    whole = report_of(read_run(latest))
    if found := proposals(whole):
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8", errors="replace") as opened:
            opened.write(known_failures_text(found, whole.info))
        print(f"{file} has the failures of {latest} ({sum(len(each.failures) for each in found):,}) as known failures.")
        print(f"Review its entries ({len(found):,}). Then run with: --known-failures {shlex.quote(str(file))}")
    else:
        print(f"{latest} has no failure that is not known yet, so {file} is not written.")
    if errors := sum(each.outcome == "error" for each in whole.results):
        print(f"Errors ({errors:,}) cannot be known failures, since nothing was tested.")
    return 0


def merge(
    paths: Sequence[Path],
    out: Path,
    baseline: Path | None,
    known: Path | None,
    keep_bytes: int,
    slowdown: float | None,
    *,
    encoding: str = UTF_8,
    language: Language = ENGLISH,
    upstream_defects: bool = True,
    fail_on_skip: bool,
    fail_on_slowdown: bool,
) -> int:
    shards = [read_run(path) for path in paths]
    known_for = read_known(known, encoding, [*ChipChoice.of(None, encoding).names, shards[0].info.soc])
    if any(out.resolve() == path.resolve() for path in paths):
        raise InputError(f"--out {out} is one of the shards; give another folder")
    run = merged(shards, out)
    entries = known_for(run.info.backend, run.info.soc) if known else run.info.known
    entries = replace(entries, upstream=run.info.known.upstream if upstream_defects else ())
    run = replace(run, info=replace(run.info, known=entries, fail_on_skip=fail_on_skip or run.info.fail_on_skip))
    is_gated = fail_on_slowdown or bool(baseline and any(shard.info.fail_on_slowdown for shard in shards))
    run = replace(run, info=run.info.with_gate(slowdown, fail_on_slowdown=is_gated, has_baseline=bool(baseline)))
    earlier = read_baseline(baseline, run.info)
    with folder.held(out):
        folder.begin(out, run.info, [])
        kept = KeptFailures(out, keep_bytes)
        source = {result.case: shard.folder for shard in shards for result in shard.results}
        rerun_out = shlex.quote(str(out.resolve() / RERUN))
        results = [_moved(result, source[result.case], kept, rerun_out) for result in run.results]
        triggers = [each for it in shards for each in copied(it.triggers, it.folder, out, out.resolve() / RERUN)]
        whole = report_of(replace(run, results=results, triggers=triggers), earlier)
        write_reports(whole, language)
    return conclude(whole)


def _moved(result: Result, shard: Path, kept: KeptFailures, rerun_out: str) -> Result:
    """A shard's folder may be on a machine that is gone."""
    files = kept_files(shard, result.case) if result.files else {}
    if result.files and not files:
        print(f"opgold: {shard / result.files} is missing", file=sys.stderr)
    command, flag, _ = result.rerun.rpartition(" --out ")
    rerun = command + flag + rerun_out if flag else result.rerun
    return replace(result, files=kept.put(result.case, files), rerun=rerun)


def calibrate(paths: Sequence[Path], out: Path | None, margin: float, most_ulps: float) -> int:
    if not 1 <= margin <= 1000 or not 0 < most_ulps <= 2**53:
        raise InputError("--margin takes a factor from 1 to 1000, and --max-ulps a finite number above 0")
    if out and out.exists():
        raise InputError(f"{out} exists, and a proposal replaces no table; name a new file")
    infos = {path: read_info(path) for path in _distinct(paths)}
    latest = infos[next(reversed(infos))]
    for path, info in infos.items():
        check_comparable(path, info, latest)

    def results() -> Iterator[Result]:
        return (result for path in infos for result in read_run(path, with_traits=False).results)

    found = calibration.proposals(results(), most_ulps)
    notes = [
        f"left out, as more than {most_ulps:g} ULPs is a bug and not rounding: {len(each.left_out)} outputs of "
        f"{each.op} in {each.dtype}, such as {', '.join(each.left_out[:_MOST_NAMED])}"
        for each in found
        if each.left_out
    ]
    if not any(each.outputs for each in found):
        raise InputError("; ".join(["these runs have no output that a table of tolerances governs", *notes]))
    socs = ", ".join(dict.fromkeys(info.soc for info in infos.values()))
    lines = [f"Proposed from {len(infos)} run(s) on the {latest.title} ({socs}), with a margin of {margin:g}."]
    lines += ["Nothing is applied: read it, then give it to --tolerances.", ""]
    lines += [*calibration.margins_text(found, margin).splitlines(), *notes]
    comments = "".join(f"# {part}".rstrip() + "\n" for line in lines for part in line.splitlines() or [""])
    text = comments + calibration.table_text(found, margin)
    print(text, end="")
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(text, encoding="utf-8")
    return 0


def _distinct(paths: Sequence[Path]) -> list[Path]:
    """A glob may also catch a link to the latest run."""
    return list({path.resolve(): path for path in reversed(paths)}.values())[::-1]
