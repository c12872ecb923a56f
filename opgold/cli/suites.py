"""The commands that read case files and call no backend."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import DEFAULT_JOBS, CaseFlags, DataFlags, Jobs, MemoryMib, Shard, SuiteFlags


def list_(
    cases: DataFlags,
    as_json: Annotated[bool, typer.Option("--json", help="Print each case's record, one on a line.")] = False,
) -> None:
    """Print the case ids, with what each expects."""
    from opgold.cases.loader.suite import Suite
    from opgold.cli.commands.listing import list_cases

    suite = Suite(cases.suites or [], cases.selection())
    raise typer.Exit(list_cases(suite, DEFAULT_JOBS, as_json=as_json, cann=cases.version()))


def gen(
    cases: DataFlags,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the goldens.")] = Path("opgold-goldens"),
    jobs: Jobs = None,
    memory_mib: MemoryMib = None,
    shard: Shard = None,
) -> None:
    """Write inputs and goldens as .bin files, unless current."""
    from opgold.cli.commands import generating
    from opgold.session.requests import shard_named
    from opgold.system.memory_budget import MemoryBudget, free_memory

    memory_budget = MemoryBudget(memory_mib * 2**20 if memory_mib else free_memory())
    selection = replace(cases.selection(), shard=shard_named(shard))
    suites, version = cases.suites or [], cases.version()
    raise typer.Exit(generating.gen(suites, selection, out, jobs or DEFAULT_JOBS, memory_budget, version))


def score(
    cases: CaseFlags,
    show_all: Annotated[bool, typer.Option("--all", help="List every survivor, and what was not planted.")] = False,
) -> None:
    """Tell how many planted faults a suite catches, with no device."""
    from opgold.cli.commands import quality

    raise typer.Exit(quality.score(cases.load_on_cann(), show_all=show_all))


def lint(cases: SuiteFlags) -> None:
    """Find cases that do not test what they claim."""
    from opgold.cli.commands import quality

    raise typer.Exit(quality.lint(cases.load()))
