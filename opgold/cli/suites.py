"""The commands that read case files and call no backend."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import (
    DEFAULT_JOBS,
    Encoding,
    Headers,
    Ids,
    Jobs,
    Keyword,
    MemoryMib,
    MostElements,
    Ops,
    OwnOperators,
    PluginPaths,
    Promote,
    Saturation,
    Seed,
    SkippedOps,
    Soc,
    Suites,
    Tier,
    Timeout,
)
from opgold.cli.selection import load, requested


def list_(
    context: typer.Context,
    suites: Suites = None,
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
    headers: Headers = None,
    own: OwnOperators = None,
) -> None:
    """Print the case ids, with what each expects."""
    from opgold.cli.commands.listing import list_cases

    raise typer.Exit(list_cases(load(context)))


def gen(
    context: typer.Context,
    suites: Suites = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the goldens.")] = Path("opgold-goldens"),
    jobs: Jobs = None,
    memory_mib: MemoryMib = None,
    ops: Ops = None,
    ids: Ids = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
    saturation: Saturation = False,
    skipped_ops: SkippedOps = None,
    most_elements: MostElements = None,
    encoding: Encoding = "utf-8",
    plugins: PluginPaths = None,
    headers: Headers = None,
    promote: Promote = False,
    timeout: Timeout = None,
    own: OwnOperators = None,
) -> None:
    """Write inputs and goldens as .bin files, unless current."""
    from opgold.cli.commands import generating
    from opgold.system.memory_budget import MemoryBudget, free_memory

    memory_budget = MemoryBudget(memory_mib * 2**20 if memory_mib else free_memory())
    raise typer.Exit(generating.gen(*requested(context), out, jobs or DEFAULT_JOBS, memory_budget))


def score(
    context: typer.Context,
    suites: Suites = None,
    show_all: Annotated[bool, typer.Option("--all", help="List every survivor, and what was not planted.")] = False,
    ops: Ops = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
    own: OwnOperators = None,
) -> None:
    """Tell how many planted faults a suite catches, with no device."""
    from opgold.cli.commands import quality

    raise typer.Exit(quality.score(load(context), show_all=show_all))


def lint(
    context: typer.Context,
    suites: Suites = None,
    ops: Ops = None,
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
    own: OwnOperators = None,
) -> None:
    """Find cases that do not test what they claim."""
    from opgold.cli.commands import quality

    raise typer.Exit(quality.lint(load(context)))
