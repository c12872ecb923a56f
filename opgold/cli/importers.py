"""The commands that go between opgold and CANN's own test kits."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import CaseFlags, DataFlags, PluginFlags, PolicyFlags
from opgold.system.errors import InputError


def crosscheck(cases: PluginFlags, policy_flags: PolicyFlags) -> None:
    """
    Check the goldens of TTK plugins against the goldens of opgold.

    Example: opgold crosscheck --op softmax --plugins ops-nn
    """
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
            metavar="FILE|DIR",
            help="Write a new .yaml file, or a folder with one file for each operator. Default: print the YAML.",
        ),
    ] = None,
    candidates: Annotated[
        bool, typer.Option("--candidates", help="If several calls match one row of a profile, write all of them.")
    ] = False,
) -> None:
    """
    Convert TTK cases, ATK cases, a profile or an msprobe dump.json to opgold's YAML.

    Example: opgold import kernel_details.csv --out model.yaml
    """
    from opgold.cases.importers.models.files import profiles_at
    from opgold.cli.commands import converting

    if not cases.suites:
        raise InputError("import needs a SUITE: TTK or ATK files, profiles, or folders")
    found = {path: profiles_at(path) for path in cases.suites}
    if profiles := list({file.resolve(): file for files in found.values() for file in files}.values()):
        if other := next((path for path, files in found.items() if not files), None):
            problem = "this is not a profile; import it on its own" if other.exists() else "no such file or folder"
            raise InputError(f"{other}: {problem}")
        raise typer.Exit(converting.import_profiles(profiles, cases.selection(), out, candidates=candidates))
    raise typer.Exit(converting.import_cases(cases.load(), out))


def export(
    cases: DataFlags,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Write the tables and their data to this new folder.")
    ] = Path("opgold-ttk"),
) -> None:
    """
    Write cases as TTK kernel tables, with data files that TTK can replay.

    Example: opgold export --op permute --out ttk
    """
    from opgold.cli.commands import converting

    raise typer.Exit(converting.export_cases(cases.load_on_cann(), out))
