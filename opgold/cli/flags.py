"""The arguments and flags that commands share. A command takes a whole group by naming its class."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from opgold.system.limits import SLOWDOWN_PERCENT
from opgold.system.threads import cores

if TYPE_CHECKING:
    from opgold.cases.loader.selection import Selection
    from opgold.golden.catalogue.lookup import Catalogue
    from opgold.golden.spec.cann_versions import CannVersion
    from opgold.golden.spec.case import Case
    from opgold.golden.spec.tolerances import Tolerances
    from opgold.session.job import Options

DEFAULT_JOBS = min(cores(), 8)  # each worker of a run loads its own torch

OwnOperators = Annotated[
    list[Path] | None, typer.Option("--ops", metavar="DIR", help="A folder with operators of your own; repeatable.")
]
Soc = Annotated[
    str | None,
    typer.Option(
        "--soc", metavar="NAME|FILE", help="The chip, or YAML that describes it; default: the device's, else ascend950."
    ),
]
Cann = Annotated[
    str | None,
    typer.Option(
        "--cann", metavar="VERSION", help="The CANN version of the contracts; default: the install's, else newest."
    ),
]
Jobs = Annotated[int | None, typer.Option("-j", "--jobs", metavar="N", min=1, help="Cases at a time.")]
MemoryMib = Annotated[
    int | None, typer.Option("--memory-mib", metavar="N", min=1, help="Memory for the cases; default: what is free.")
]
Saturation = Annotated[
    bool, typer.Option("--saturation", help="Overflow gives the largest value and NaN gives 0; some SoCs always do.")
]
TolerancesFile = Annotated[
    Path | None, typer.Option("--tolerances", metavar="FILE", help="YAML that overrides the error budgets.")
]
Timeout = Annotated[
    float | None,
    typer.Option("--timeout", metavar="SECONDS", help="For each call of a kernel or a plugin; default 300."),
]
PluginPaths = Annotated[
    list[Path] | None, typer.Option("--plugins", metavar="DIR", help="Run the TTK plugins below DIR; repeatable.")
]
HeaderPaths = Annotated[
    list[Path] | None, typer.Option("--headers", metavar="DIR", help="Headers and protos for TTK's rows; repeatable.")
]
Promote = Annotated[bool, typer.Option("--promote", help="Give each plugin's golden inputs of a wider dtype.")]
Encoding = Annotated[
    str, typer.Option("--encoding", metavar="NAME", help="The encoding of your YAML, CSV and JSON files, such as gbk.")
]
Lang = Annotated[str, typer.Option("--lang", metavar="en|zh", help="The language of the reports: English or Chinese.")]
Baseline = Annotated[Path | None, typer.Option("--baseline", metavar="DIR", help="An earlier run to compare with.")]
FailOnSkip = Annotated[bool, typer.Option("--fail-on-skip", help="Exit with status 1 if any case is skipped.")]
Slowdown = Annotated[
    float | None,
    typer.Option(
        "--slowdown",
        metavar="PERCENT",
        help=f"With --timing, the least that is a finding; default {SLOWDOWN_PERCENT:g}.",
    ),
]
FailOnSlowdown = Annotated[
    bool, typer.Option("--fail-on-slowdown", help="With --timing, exit with status 1 if a kernel became slower.")
]
KnownFile = Annotated[
    Path | None, typer.Option("--known-failures", metavar="FILE", help="YAML of failures to report as xfail.")
]
NoUpstreamDefects = Annotated[
    bool, typer.Option("--no-upstream-defects", help="Report the known defects of upstream CANN as failures.")
]
Shard = Annotated[str | None, typer.Option("--shard", metavar="I/N", help="Only every Nth case, from the Ith.")]
KeepMib = Annotated[int, typer.Option("--keep-mib", metavar="N", min=0, help="Disk space for the data of failures.")]
Runs = Annotated[list[Path], typer.Argument(metavar="RUN...", help="The folders of finished runs.")]


def catalogue_of(own: list[Path] | None) -> "Catalogue":
    from opgold.golden.catalogue.lookup import Catalogue

    return Catalogue.of(own or ())


@dataclass(frozen=True, kw_only=True)
class SuiteFlags:
    """Whole suites. But for `suites` and `cann`, the fields are arguments of `selection_of`."""

    suites: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[SUITE]...", help="YAML, TTK or ATK files, or folders; default: the bundled cases."),
    ] = None
    ops: Annotated[list[str] | None, typer.Option("--op", metavar="NAME", help="Only this operator; repeatable.")] = (
        None
    )
    own: OwnOperators = None
    tier: Annotated[str, typer.Option("--tier", metavar="core|nightly|huge", help="Each includes the one before.")] = (
        "core"
    )
    soc: Soc = None
    cann: Cann = None
    seed: Annotated[int, typer.Option("--seed", metavar="N", min=0, max=2**63 - 1, help="Seed of the random data.")] = 0

    def selection(self) -> "Selection":
        from opgold.session.requests import selection_of

        if self.cann is not None:
            self.version()  # a misspelt one is named before any case is loaded
        return selection_of(**{name: value for name, value in vars(self).items() if name not in ("suites", "cann")})

    def version(self) -> "CannVersion | None":
        from opgold.runners.cann.runtime.install import chosen_cann

        return chosen_cann(self.cann)

    def load_on_cann(self) -> "list[Case]":
        from opgold.golden.spec.earlier import on_cann

        version = self.version()
        return [on_cann(case, version) for case in self.load()]

    def load(self, selection: "Selection | None" = None) -> "list[Case]":
        from opgold.cases.loader.suite import load_suite

        return load_suite(self.suites or [], selection or self.selection(), DEFAULT_JOBS)


@dataclass(frozen=True, kw_only=True)
class CaseFlags(SuiteFlags):
    ids: Annotated[list[str] | None, typer.Option("--case", metavar="ID", help="Only this case; repeatable.")] = None
    keyword: Annotated[
        str, typer.Option("-k", metavar="TEXT", help="Only ids that contain TEXT; it takes and, or, not and brackets.")
    ] = ""
    dtypes: Annotated[
        list[str] | None,
        typer.Option("--dtype", metavar="NAME", help="Only cases whose first input has it; repeatable."),
    ] = None
    skipped_ops: Annotated[
        list[str] | None, typer.Option("--skip-op", metavar="NAME", help="Skip this operator; repeatable.")
    ] = None
    most_elements: Annotated[
        str | None, typer.Option("--max-elements", metavar="N", help="Skip cases with more elements.")
    ] = None
    encoding: Encoding = "utf-8"


@dataclass(frozen=True, kw_only=True)
class PluginFlags(CaseFlags):
    plugins: PluginPaths = None
    headers: HeaderPaths = None
    promote: Promote = False
    timeout: Timeout = None


@dataclass(frozen=True, kw_only=True)
class DataFlags(PluginFlags):
    """All that decides the cases and their goldens."""

    saturation: Saturation = False


@dataclass(frozen=True, kw_only=True)
class OneCaseFlags:
    words: Annotated[
        list[str], typer.Argument(metavar="CASE [SUITE]...", help="A case's id, and its files unless it is bundled.")
    ]
    own: OwnOperators = None
    tier: Annotated[
        str | None, typer.Option("--tier", metavar="NAME", help="That of its run. The case is found in any tier.")
    ] = None
    soc: Soc = None
    cann: Cann = None
    seed: Annotated[
        int | None,
        typer.Option(
            "--seed", metavar="N", min=0, max=2**63 - 1, help="That of its run; default: the one in its id, or 0."
        ),
    ] = None
    saturation: Saturation = False
    plugins: PluginPaths = None
    headers: HeaderPaths = None
    promote: Promote = False
    encoding: Encoding = "utf-8"


@dataclass(frozen=True, kw_only=True)
class PolicyFlags:
    policy: Annotated[
        str,
        typer.Option(
            "--policy",
            metavar="NAME",
            help="default, strict, cann, mere-mare, close, cosine, binary, or dual-l0 to dual-l2.",
        ),
    ] = "default"
    tolerances: TolerancesFile = None
    encoding: Encoding = "utf-8"

    def terms(self, catalogue: "Catalogue") -> "tuple[str, Tolerances]":
        from opgold.cases.loader.tolerance_file import tolerances_for
        from opgold.golden.compare.policies.names import policy_named

        policy = policy_named(self.policy)
        return policy, tolerances_for(policy, self.tolerances, catalogue, self.encoding)


@dataclass(frozen=True, kw_only=True)
class BackendFlags(PolicyFlags):
    """The fields are those of `Options`."""

    backend: Annotated[
        str,
        typer.Option(
            "--backend",
            metavar="NAME",
            help="cpu; aclnn or graph (a device); sim or sim-graph; torch (a function); exec (a program).",
        ),
    ] = "cpu"
    devices: Annotated[
        str | None, typer.Option("--devices", metavar="0-7", help="Devices to spread the workers over.")
    ] = None
    repeat: Annotated[
        int | None,
        typer.Option(
            "--repeat", metavar="N", help="Compare the bits of N runs; default 1, or 3 on a device beyond core."
        ),
    ] = None
    timeout: Timeout = None
    backend_options: dict[str, Any] = field(default_factory=dict)  # a flag for each that a backend declares

    def options(self, like: DataFlags | OneCaseFlags, **more: Any) -> "Options":
        from opgold.session.job import Options

        more |= {"soc": like.soc, "cann": like.cann, "saturation": like.saturation}
        return Options(**vars(self), catalogue=catalogue_of(like.own), **more)
