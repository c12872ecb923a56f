"""The commands that read case files and call no backend."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import DEFAULT_JOBS, CaseFlags, DataFlags, Jobs, MemoryMib, Shard, SuiteFlags


def list_(
    cases: DataFlags,
    as_json: Annotated[bool, typer.Option("--json", help="Print each case as one line of JSON.")] = False,
) -> None:
    """
    Print the id of each case, and whether the call is valid or must be rejected.

    Example: opgold list --op softmax --dtype float16
    """
    from opgold.cases.loader.suite import Suite
    from opgold.cli.commands.listing import list_cases

    suite = Suite(cases.suites or [], cases.selection())
    raise typer.Exit(list_cases(suite, DEFAULT_JOBS, as_json=as_json, cann=cases.version()))


def gen(
    cases: DataFlags,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write the goldens to DIR.")] = Path("opgold-goldens"),
    jobs: Jobs = None,
    memory_mib: MemoryMib = None,
    shard: Shard = None,
) -> None:
    """
    Write the inputs and the goldens as .bin files.

    Files that are already up to date are kept.

    Example: opgold gen --op softmax --out goldens
    """
    from opgold.cli.commands import generating
    from opgold.session.requests import shard_named
    from opgold.system.memory_budget import MemoryBudget, free_memory

    memory_budget = MemoryBudget(memory_mib * 2**20 if memory_mib else free_memory())
    selection = replace(cases.selection(), shard=shard_named(shard))
    suites, version = cases.suites or [], cases.version()
    raise typer.Exit(generating.gen(suites, selection, out, jobs or DEFAULT_JOBS, memory_budget, version))


def score(
    cases: CaseFlags,
    show_all: Annotated[
        bool, typer.Option("--all", help="List every fault that was missed, and every fault that was not planted.")
    ] = False,
) -> None:
    """
    Count the planted faults that a suite catches. No device is needed.

    A planted fault is a bug that opgold injects on purpose.

    Example: opgold score --op softmax
    """
    from opgold.cli.commands import quality

    raise typer.Exit(quality.score(cases.load_on_cann(), show_all=show_all))


def lint(cases: SuiteFlags) -> None:
    """
    Find cases that do not test what they are meant to test.

    Example: opgold lint my_cases.yaml
    """
    from opgold.cli.commands import quality

    raise typer.Exit(quality.lint(cases.load()))
