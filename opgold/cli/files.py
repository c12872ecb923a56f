"""The commands that judge .bin files."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import (
    OwnOperators,
    PluginPaths,
    Policy,
    Saturation,
    Timeout,
    TolerancesFile,
)
from opgold.cli.selection import plugins_of


def verify(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Stored goldens, or one case.")]) -> None:
    """Check stored files against their manifests."""
    from opgold.cli.commands import verifying

    raise typer.Exit(verifying.verify(folder))


def check(
    folder: Annotated[Path, typer.Argument(metavar="CASE_DIR", help="A stored case.")],
    actuals: Annotated[list[Path], typer.Argument(metavar="ACTUAL.bin...", help="One file per output, in order.")],
    saturation: Saturation = False,
    policy: Policy = "default",
    tolerances: TolerancesFile = None,
    plugins: PluginPaths = None,
    timeout: Timeout = None,
    own: OwnOperators = None,
) -> None:
    """Judge outputs made elsewhere against a stored case."""
    from opgold.cases.loader.tolerance_file import tolerances_for
    from opgold.cli.commands import judging
    from opgold.golden.compare.policies.names import policy_named

    policy = policy_named(policy)
    terms = (policy, tolerances_for(policy, tolerances), plugins_of(plugins, timeout))
    raise typer.Exit(judging.check(folder, actuals, *terms, saturation=saturation))


def compare(
    actual: Annotated[Path, typer.Argument(metavar="ACTUAL.bin")],
    golden: Annotated[Path, typer.Argument(metavar="GOLDEN.bin")],
    dtype: Annotated[str, typer.Option("--dtype", metavar="T", help="The dtype of both files.")],
    shape: Annotated[str | None, typer.Option(metavar="2,3,4", help="The shape; default: flat.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Compare bit for bit, as for a copy.")] = False,
    hf32: Annotated[bool, typer.Option("--hf32", help="The float32 results come from HF32 products.")] = False,
    peer: Annotated[Path | None, typer.Option(metavar="PEER.bin", help="The peer's output, for dual-l*.")] = None,
    saturation: Saturation = False,
    policy: Policy = "default",
    tolerances: TolerancesFile = None,
    own: OwnOperators = None,
) -> None:
    """Judge one raw file against another."""
    from opgold.cases.loader.tolerance_file import tolerances_for
    from opgold.cli.commands import judging
    from opgold.golden.compare.policies.names import policy_named
    from opgold.golden.tensor.dtypes import dtype_named

    policy, element = policy_named(policy), dtype_named(dtype)
    budget = None if exact else tolerances_for(policy, tolerances).budget(element)
    expected = judging.read_golden(golden, element, None if shape is None else judging.parse_shape(shape), hf32=hf32)
    expected = expected.saturated() if saturation and budget else expected
    raise typer.Exit(judging.compare(actual, expected, budget, policy, peer))
