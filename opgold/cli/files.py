"""The commands that judge files."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import OwnOperators, PluginPaths, PolicyFlags, Saturation, Timeout, catalogue_of


def verify(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Stored goldens, or one case.")]) -> None:
    """Check stored files against their manifests."""
    from opgold.cli.commands import verifying

    raise typer.Exit(verifying.verify(folder))


def check(
    folder: Annotated[Path, typer.Argument(metavar="CASE_DIR", help="A stored case.")],
    actuals: Annotated[
        list[Path],
        typer.Argument(
            metavar="ACTUAL.bin...", help="One file per output, in order; raw, .npy, .npz, .pt or .safetensors."
        ),
    ],
    policy_flags: PolicyFlags,
    saturation: Saturation = False,
    plugins: PluginPaths = None,
    timeout: Timeout = None,
    own: OwnOperators = None,
) -> None:
    """Judge outputs made elsewhere against a stored case."""
    from opgold.cli.commands import judging
    from opgold.session.requests import plugins_of

    catalogue = catalogue_of(own)
    terms = (*policy_flags.terms(catalogue), plugins_of(plugins, timeout), catalogue)
    raise typer.Exit(judging.check(folder, actuals, *terms, saturation=saturation))


def compare(
    actual: Annotated[Path, typer.Argument(metavar="ACTUAL.bin")],
    golden: Annotated[Path, typer.Argument(metavar="GOLDEN.bin")],
    policy_flags: PolicyFlags,
    dtype: Annotated[str | None, typer.Option("--dtype", metavar="T", help="The dtype; raw files need it.")] = None,
    shape: Annotated[str | None, typer.Option(metavar="2,3,4", help="The shape; default: flat.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Compare bit for bit, as for a copy.")] = False,
    hf32: Annotated[bool, typer.Option("--hf32", help="The float32 results come from HF32 products.")] = False,
    peer: Annotated[Path | None, typer.Option(metavar="PEER.bin", help="The peer's output, for dual-l*.")] = None,
    saturation: Saturation = False,
    own: OwnOperators = None,
) -> None:
    """Judge one file against another. Each is raw, or .npy, .npz, .pt or .safetensors."""
    from opgold.cli.commands import judging
    from opgold.golden.tensor.dtypes import dtype_named

    policy, tolerances = policy_flags.terms(catalogue_of(own))
    given = None if dtype is None else dtype_named(dtype), None if shape is None else judging.parse_shape(shape)
    expected = judging.read_golden(golden, actual, *given, hf32=hf32)
    budget = None if exact else tolerances.budget(expected.golden.dtype)
    expected = expected.saturated() if saturation and budget else expected
    raise typer.Exit(judging.compare(actual, expected, budget, policy, peer))
