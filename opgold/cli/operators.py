"""The commands about operators themselves."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import OwnOperators, catalogue_of


def ops(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Show this operator's contract.")] = None,
    pages: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the catalogue and its pages there.")] = None,
    defects: Annotated[bool, typer.Option("--defects", help="List the known defects of upstream CANN.")] = False,
    defect: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print one known defect, with its smallest case as a case file.")
    ] = None,
    own: OwnOperators = None,
) -> None:
    """List the operators, or show one's contract."""
    from opgold.cli.commands import catalogue

    known = catalogue_of(own)
    if defect is not None:
        raise typer.Exit(catalogue.show_defect(defect))
    if defects:
        raise typer.Exit(catalogue.list_defects(known, name))
    if pages:
        raise typer.Exit(catalogue.write_pages(known, pages))
    raise typer.Exit(catalogue.show_operator(known, name) if name else catalogue.list_operators(known))


def new(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="Of the operator; --from has a default.")] = "",
    header: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Its aclnn header, or its aclnn*.md page.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option("--from", metavar="FOLDER", help="Its folder, with a proto or a definition.")
    ] = None,
    api: Annotated[str | None, typer.Option(metavar="aclnnName", help="Where the header declares several.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the files.")] = Path(),
) -> None:
    """Start an operator of your own from its header, its page or its folder."""
    from opgold.cli.commands import catalogue

    raise typer.Exit(catalogue.new(name, header, folder, api, out))
