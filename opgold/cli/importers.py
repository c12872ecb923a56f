"""The commands that go between opgold and CANN's own test kits."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import (
    Encoding,
    Ids,
    Keyword,
    MostElements,
    Ops,
    OwnOperators,
    PluginPaths,
    Policy,
    Promote,
    Saturation,
    Seed,
    SkippedOps,
    Soc,
    Suites,
    Tier,
    Timeout,
    TolerancesFile,
)
from opgold.cli.selection import load


def crosscheck(
    context: typer.Context,
    plugins: Annotated[
        list[Path], typer.Option("--plugins", metavar="DIR", help="The TTK plugins to check; repeatable.")
    ],
    suites: Suites = None,
    policy: Policy = "default",
    tolerances: TolerancesFile = None,
    ops: Ops = None,
    ids: Ids = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
    skipped_ops: SkippedOps = None,
    most_elements: MostElements = None,
    encoding: Encoding = "utf-8",
    promote: Promote = False,
    timeout: Timeout = None,
    own: OwnOperators = None,
) -> None:
    """Hold the goldens of plugins against opgold's own."""
    from opgold.cases.loader.tolerance_file import tolerances_for
    from opgold.cli.commands.crosscheck import crosscheck
    from opgold.cli.selection import plugins_of
    from opgold.golden.compare.policies.names import policy_named

    policy = policy_named(policy)
    terms = (policy, tolerances_for(policy, tolerances))
    raise typer.Exit(crosscheck(load(context), plugins_of(plugins, timeout, promote=promote), *terms))


def import_(
    context: typer.Context,
    suites: Annotated[list[Path], typer.Argument(metavar="SUITE...", help="TTK or ATK files, or folders.")],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE|DIR", help="A new .yaml file, or a folder for one of each operator; default: print it."
        ),
    ] = None,
    ops: Ops = None,
    ids: Ids = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
    skipped_ops: SkippedOps = None,
    most_elements: MostElements = None,
    encoding: Encoding = "utf-8",
    own: OwnOperators = None,
) -> None:
    """Rewrite TTK and ATK cases as opgold's YAML."""
    from opgold.cli.commands import converting

    raise typer.Exit(converting.import_cases(load(context), out))


def export(
    context: typer.Context,
    suites: Suites = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the tables and their data.")] = Path(
        "opgold-ttk"
    ),
    saturation: Saturation = False,
    ops: Ops = None,
    ids: Ids = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
    skipped_ops: SkippedOps = None,
    most_elements: MostElements = None,
    encoding: Encoding = "utf-8",
    plugins: PluginPaths = None,
    promote: Promote = False,
    timeout: Timeout = None,
    own: OwnOperators = None,
) -> None:
    """Write cases as TTK kernel tables, and their data in TTK's replay layout."""
    from opgold.cli.commands import converting

    raise typer.Exit(converting.export_cases(load(context), out))
