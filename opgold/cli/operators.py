"""The commands about operators themselves."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import OwnOperators, catalogue_of


def ops(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Show this operator's contract.")] = None,
    pages: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the list of operators, and a page for each, to DIR.")
    ] = None,
    defects: Annotated[bool, typer.Option("--defects", help="List the known defects of CANN's own operators.")] = False,
    defect: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print one known defect, with its smallest case as a case file.")
    ] = None,
    own: OwnOperators = None,
) -> None:
    """
    List the operators, or show the contract of one operator.

    The contract has the dtypes and the rules of a valid call.

    Example: opgold ops softmax
    """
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
    name: Annotated[
        str, typer.Argument(metavar="[NAME]", help="The name of the operator. It is optional with --from.")
    ] = "",
    header: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The operator's aclnn header, or its aclnn*.md document.")
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--from", metavar="FOLDER", help="The operator's source folder, with a proto or a definition."),
    ] = None,
    api: Annotated[
        str | None, typer.Option(metavar="aclnnName", help="The function to use, if the header declares several.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write the new files to DIR.")] = Path(),
) -> None:
    """
    Draft your own operator from its header, its document or its source folder.

    Example: opgold new my_add --header aclnn_my_add.h --out my_ops
    """
    from opgold.cli.commands import catalogue

    raise typer.Exit(catalogue.new(name, header, folder, api, out))
