"""The commands that judge files."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import OwnOperators, PluginPaths, PolicyFlags, Saturation, Timeout, catalogue_of


def verify(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A folder of stored goldens, or the folder of one case.")
    ],
) -> None:
    """
    Check that stored goldens are complete and unchanged.

    Example: opgold verify goldens
    """
    from opgold.cli.commands import verifying

    raise typer.Exit(verifying.verify(folder))


def check(
    folder: Annotated[Path, typer.Argument(metavar="CASE_DIR", help="The folder of a stored case.")],
    actuals: Annotated[
        list[Path],
        typer.Argument(
            metavar="ACTUAL.bin...",
            help="One file for each output, in order. A file is raw bytes, .npy, .npz, .pt or .safetensors.",
        ),
    ],
    policy_flags: PolicyFlags,
    saturation: Saturation = False,
    plugins: PluginPaths = None,
    timeout: Timeout = None,
    own: OwnOperators = None,
) -> None:
    """
    Check your kernel's output files against a stored case.

    Example: opgold check goldens/softmax/base out.bin
    """
    from opgold.cli.commands import judging
    from opgold.session.requests import plugins_of

    catalogue = catalogue_of(own)
    terms = (*policy_flags.terms(catalogue), plugins_of(plugins, timeout), catalogue)
    raise typer.Exit(judging.check(folder, actuals, *terms, saturation=saturation))


def compare(
    actual: Annotated[Path, typer.Argument(metavar="ACTUAL.bin", help="The output of your kernel.")],
    golden: Annotated[Path, typer.Argument(metavar="GOLDEN.bin", help="The expected output.")],
    policy_flags: PolicyFlags,
    dtype: Annotated[
        str | None, typer.Option("--dtype", metavar="T", help="The dtype of the elements. Raw files need it.")
    ] = None,
    shape: Annotated[
        str | None, typer.Option(metavar="2,3,4", help="The shape of the tensor. Default: one dimension.")
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Require identical bits, as for an operator that only copies data.")
    ] = False,
    hf32: Annotated[
        bool, typer.Option("--hf32", help="Allow the error of HF32 multiplication in float32 results.")
    ] = False,
    peer: Annotated[
        Path | None,
        typer.Option(metavar="PEER.bin", help="The output of a second implementation, for the dual-l* policies."),
    ] = None,
    saturation: Saturation = False,
    own: OwnOperators = None,
) -> None:
    """
    Compare one output file with one golden file.

    Each file is raw bytes, .npy, .npz, .pt or .safetensors.

    Example: opgold compare out.bin golden.bin --dtype float16
    """
    from opgold.cli.commands import judging
    from opgold.golden.tensor.dtypes import dtype_named

    policy, tolerances = policy_flags.terms(catalogue_of(own))
    given = None if dtype is None else dtype_named(dtype), None if shape is None else judging.parse_shape(shape)
    expected = judging.read_golden(golden, actual, *given, hf32=hf32)
    budget = None if exact else tolerances.budget(expected.golden.dtype)
    expected = expected.saturated() if saturation and budget else expected
    raise typer.Exit(judging.compare(actual, expected, budget, policy, peer))
