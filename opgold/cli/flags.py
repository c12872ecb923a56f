"""The arguments and flags that commands share."""

from pathlib import Path
from typing import Annotated

import typer

from opgold.system.threads import cores

DEFAULT_JOBS = min(cores(), 8)  # each worker of a run loads its own torch
KEEP_MIB = 2048


def _add_operators(folders: list[Path] | None) -> None:
    if folders:
        from opgold.golden.spec.catalogue import add_folders

        add_folders(map(Path, folders))


OwnOperators = Annotated[
    list[Path] | None,
    typer.Option(
        "--ops", metavar="DIR", callback=_add_operators, help="A folder with operators of your own; repeatable."
    ),
]
Suites = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[SUITE]...", help="YAML, TTK or ATK files, or folders; default: the bundled cases."),
]
Ops = Annotated[list[str] | None, typer.Option("--op", metavar="NAME", help="Only this operator; repeatable.")]
Ids = Annotated[list[str] | None, typer.Option("--case", metavar="ID", help="Only this case; repeatable.")]
Keyword = Annotated[str, typer.Option("-k", metavar="TEXT", help="Only cases whose id contains TEXT.")]
Tier = Annotated[str, typer.Option("--tier", metavar="core|nightly|huge", help="Each includes the one before.")]
Soc = Annotated[
    str | None,
    typer.Option("--soc", metavar="NAME", help="Whose contract applies; default: the device's, else ascend950."),
]
Seed = Annotated[int, typer.Option("--seed", metavar="N", min=0, max=2**63 - 1, help="Seed of the drawn data.")]
Jobs = Annotated[int | None, typer.Option("-j", "--jobs", metavar="N", min=1, help="Cases at a time.")]
MemoryMib = Annotated[
    int | None, typer.Option("--memory-mib", metavar="N", min=1, help="Memory for the cases; default: what is free.")
]
Policy = Annotated[
    str,
    typer.Option(
        "--policy",
        metavar="NAME",
        help="default, strict, cann, mere-mare, close, cosine, binary, or dual-l0 to dual-l2.",
    ),
]
Saturation = Annotated[
    bool, typer.Option("--saturation", help="Overflow gives the largest value and NaN gives 0; some SoCs always do.")
]
TolerancesFile = Annotated[
    Path | None, typer.Option("--tolerances", metavar="FILE", help="YAML that overrides the error budgets.")
]


OneCase = Annotated[
    list[str], typer.Argument(metavar="CASE [SUITE]...", help="A case's id, and its files unless it is bundled.")
]
SeedOfOne = Annotated[
    int | None,
    typer.Option(
        "--seed", metavar="N", min=0, max=2**63 - 1, help="That of its run; default: the one in its id, or 0."
    ),
]
TierOfOne = Annotated[
    str | None, typer.Option("--tier", metavar="NAME", help="That of its run. The case is found in any tier.")
]

Backend = Annotated[
    str,
    typer.Option(
        "--backend", metavar="cpu|aclnn|sim", help="Only aclnn is a device; cpu is torch, and sim a simulation."
    ),
]
Order = Annotated[
    str | None,
    typer.Option("--order", metavar="SEED|listed", help="Default: listed, or beyond the core tier shuffled by --seed."),
]
Timeout = Annotated[
    float | None,
    typer.Option("--timeout", metavar="SECONDS", help="For each call on aclnn or sim, and of a plugin; default 300."),
]
Repeat = Annotated[
    int | None,
    typer.Option("--repeat", metavar="N", help="Compare the bits of N runs; default 1, or 3 on a device beyond core."),
]
Devices = Annotated[str | None, typer.Option("--devices", metavar="0-7", help="Cards to spread the workers over.")]
AllowPadding = Annotated[
    bool, typer.Option("--allow-padding", help="Let kernels write into the padding that aclrtMalloc adds.")
]
NanFirst = Annotated[
    bool, typer.Option("--nan-first", help="Make a NaN-filled call before each, to bring out stale on-chip memory.")
]
Faults = Annotated[
    list[str] | None,
    typer.Option(
        "--fault", metavar="NAME[=CASE]", help="Plant a fault in sim; repeatable. An unknown name lists them."
    ),
]

PluginPaths = Annotated[
    list[Path] | None, typer.Option("--plugins", metavar="DIR", help="Run the TTK plugins below DIR; repeatable.")
]
Promote = Annotated[bool, typer.Option("--promote", help="Give each plugin's golden inputs of a wider dtype.")]
Headers = Annotated[
    list[Path] | None, typer.Option("--headers", metavar="DIR", help="aclnn headers for TTK's aclnn rows; repeatable.")
]
Encoding = Annotated[str, typer.Option("--encoding", metavar="NAME", help="Of CSV and JSON files.")]
MostElements = Annotated[str | None, typer.Option("--max-elements", metavar="N", help="Skip cases with more elements.")]
SkippedOps = Annotated[
    list[str] | None, typer.Option("--skip-op", metavar="NAME", help="Skip this operator; repeatable.")
]
Baseline = Annotated[Path | None, typer.Option("--baseline", metavar="DIR", help="An earlier run to compare with.")]
FailOnSkip = Annotated[bool, typer.Option("--fail-on-skip", help="Exit with status 1 if any case is skipped.")]
KnownFile = Annotated[
    Path | None, typer.Option("--known-failures", metavar="FILE", help="YAML of failures to report as xfail.")
]
KeepMib = Annotated[int, typer.Option("--keep-mib", metavar="N", min=0, help="Disk space for the data of failures.")]
Runs = Annotated[list[Path], typer.Argument(metavar="RUN...", help="The folders of finished runs.")]
