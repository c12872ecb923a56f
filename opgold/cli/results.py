"""The commands that read the folders of runs."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import (
    Baseline,
    Encoding,
    FailOnSkip,
    FailOnSlowdown,
    KeepMib,
    KnownFile,
    Lang,
    NoUpstreamDefects,
    Runs,
    Slowdown,
)
from opgold.system.limits import KEEP_MIB


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The folder of the earlier run.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The folder of the later run.")],
    in_full: Annotated[bool, typer.Option("--all", help="List every change.")] = False,
    slowdown: Slowdown = None,
    fail_on_slowdown: FailOnSlowdown = False,
) -> None:
    """
    Show what has changed between two runs.

    Example: opgold diff results/monday results/tuesday
    """
    from opgold.cli.commands import reporting

    raise typer.Exit(reporting.diff(old, new, slowdown, in_full=in_full, fail_on_slowdown=fail_on_slowdown))


def report(
    runs: Runs,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write the report to this folder or .html file.")] = Path(
        "opgold-report"
    ),
    write_known_failures: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Instead of a report, write the failures to a new file of known failures."),
    ] = None,
    lang: Lang = "en",
) -> None:
    """
    Write a report of the latest of several runs, with the trend and the flaky cases.

    Example: opgold report results/monday results/tuesday --out trend
    """
    from opgold.cli.commands import reporting
    from opgold.reports.writers.language.catalogue import language_named

    if write_known_failures:
        raise typer.Exit(reporting.write_known_failures(runs, write_known_failures))
    raise typer.Exit(reporting.report(runs, out, language_named(lang)))


def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="SHARD...", help="The folder of each shard.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write the reports to DIR.")] = Path("opgold-results"),
    baseline: Baseline = None,
    known_failures: KnownFile = None,
    no_upstream_defects: NoUpstreamDefects = False,
    fail_on_skip: FailOnSkip = False,
    keep_mib: KeepMib = KEEP_MIB,
    slowdown: Slowdown = None,
    fail_on_slowdown: FailOnSlowdown = False,
    encoding: Encoding = "utf-8",
    lang: Lang = "en",
) -> None:
    """
    Merge the shards of a run, and write the reports.

    Example: opgold merge shard1 shard2 --out results
    """
    from opgold.cli.commands import reporting
    from opgold.reports.writers.language.catalogue import language_named

    raise typer.Exit(
        reporting.merge(
            shards,
            out,
            baseline,
            known_failures,
            keep_mib * 2**20,
            slowdown,
            encoding=encoding,
            language=language_named(lang),
            upstream_defects=not no_upstream_defects,
            fail_on_skip=fail_on_skip,
            fail_on_slowdown=fail_on_slowdown,
        )
    )


def calibrate(
    runs: Runs,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the proposed tolerances to this new file.")
    ] = None,
    margin: Annotated[
        float, typer.Option(metavar="X", help="Propose X times the error, in ULPs, that the runs needed.")
    ] = 1.5,
    most_ulps: Annotated[
        float,
        typer.Option("--max-ulps", metavar="N", help="Treat an error above N ULPs as a bug, and not as rounding."),
    ] = 16,
) -> None:
    """
    Propose tolerances from the errors that runs measured.

    The tolerances are used only if you give their file to --tolerances.

    Example: opgold calibrate results --out tolerances.yaml
    """
    from opgold.cli.commands import reporting

    raise typer.Exit(reporting.calibrate(runs, out, margin, most_ulps))
