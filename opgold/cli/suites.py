"""The commands that read case files and call no backend."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import (
    DEFAULT_JOBS,
    Ids,
    Jobs,
    Keyword,
    Ops,
    Saturation,
    Seed,
    Soc,
    Suites,
    Tier,
)
from opgold.cli.selection import load


def list_(
    suites: Suites = None,
    ops: Ops = None,
    ids: Ids = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
) -> None:
    """Print the case ids, with what each expects."""
    from opgold.commands.listing import list_cases

    raise typer.Exit(list_cases(load(suites, ops, ids, keyword, tier, soc, seed)))


def gen(
    suites: Suites = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the goldens.")] = Path("opgold-goldens"),
    jobs: Jobs = None,
    ops: Ops = None,
    ids: Ids = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
    saturation: Saturation = False,
) -> None:
    """Write inputs and goldens as .bin files, unless current."""
    from opgold.commands import stored

    cases = load(suites, ops, ids, keyword, tier, soc, seed, saturation)
    raise typer.Exit(stored.gen(cases, out, jobs or DEFAULT_JOBS))


def score(
    suites: Suites = None,
    show_all: Annotated[bool, typer.Option("--all", help="List every survivor, and what was not planted.")] = False,
    ops: Ops = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
) -> None:
    """Tell how many planted faults a suite catches, with no device."""
    from opgold.commands import quality

    raise typer.Exit(quality.score(load(suites, ops, None, keyword, tier, soc, seed), show_all=show_all))


def lint(suites: Suites = None, ops: Ops = None, tier: Tier = "core", soc: Soc = None, seed: Seed = 0) -> None:
    """Find cases that do not test what they claim."""
    from opgold.commands import quality

    raise typer.Exit(quality.lint(load(suites, ops, None, "", tier, soc, seed)))
