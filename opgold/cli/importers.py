"""The commands that go between opgold and CANN's own test kits."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import CaseFlags, DataFlags, PluginFlags, PolicyFlags
from opgold.system.errors import InputError


def crosscheck(cases: PluginFlags, policy_flags: PolicyFlags) -> None:
    """Hold the goldens of the plugins below --plugins against opgold's own."""
    from opgold.cli.commands.crosscheck import crosscheck

    if not cases.plugins:
        raise InputError("crosscheck needs --plugins DIR, the TTK plugins to check")
    selection = cases.selection()
    terms = policy_flags.terms(selection.catalogue)
    raise typer.Exit(crosscheck(cases.load(selection), selection, *terms))


def import_(
    cases: CaseFlags,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE|DIR", help="A new .yaml file, or a folder for one of each operator; default: print it."
        ),
    ] = None,
) -> None:
    """Rewrite the TTK and ATK cases of each SUITE as opgold's YAML."""
    from opgold.cli.commands import converting

    if not cases.suites:
        raise InputError("import needs a SUITE: TTK or ATK files, or folders")
    raise typer.Exit(converting.import_cases(cases.load(), out))


def export(
    cases: DataFlags,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the tables and their data.")] = Path(
        "opgold-ttk"
    ),
) -> None:
    """Write cases as TTK kernel tables, and their data in TTK's replay layout."""
    from opgold.cli.commands import converting

    raise typer.Exit(converting.export_cases(cases.load(), out))
