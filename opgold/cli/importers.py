"""The commands that go between opgold and CANN's own test kits."""

from dataclasses import replace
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
    selection = replace(cases.selection(), prefers_declared=True)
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
    candidates: Annotated[
        bool, typer.Option("--candidates", help="Of a profile's row that several calls fit, write each.")
    ] = False,
) -> None:
    """Write TTK and ATK cases, or the calls in a profile or in msprobe's dump.json, as opgold's YAML."""
    from opgold.cases.importers.models.files import profiles_at
    from opgold.cli.commands import converting

    if not cases.suites:
        raise InputError("import needs a SUITE: TTK or ATK files, profiles, or folders")
    found = {path: profiles_at(path) for path in cases.suites}
    if profiles := list({file.resolve(): file for files in found.values() for file in files}.values()):
        if other := next((path for path, files in found.items() if not files), None):
            problem = "this is no profile; import it on its own" if other.exists() else "no such file or folder"
            raise InputError(f"{other}: {problem}")
        raise typer.Exit(converting.import_profiles(profiles, cases.selection(), out, candidates=candidates))
    raise typer.Exit(converting.import_cases(cases.load(), out))


def export(
    cases: DataFlags,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the tables and their data.")] = Path(
        "opgold-ttk"
    ),
) -> None:
    """Write cases as TTK kernel tables, and their data in TTK's replay layout."""
    from opgold.cli.commands import converting

    raise typer.Exit(converting.export_cases(cases.load_on_cann(), out))
