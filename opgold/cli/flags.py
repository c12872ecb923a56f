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
    list[Path] | None, typer.Option("--ops", metavar="DIR", help="Load your own operators from DIR. Repeatable.")
]
Soc = Annotated[
    str | None,
    typer.Option(
        "--soc",
        metavar="NAME|FILE",
        help="The chip, or a YAML file that describes it. Default: the chip of the device, or else ascend950.",
    ),
]
Cann = Annotated[
    str | None,
    typer.Option(
        "--cann",
        metavar="VERSION",
        help="Use the contracts of this CANN version. Default: the installed version, or else the newest.",
    ),
]
Jobs = Annotated[int | None, typer.Option("-j", "--jobs", metavar="N", min=1, help="Work on N cases in parallel.")]
MemoryMib = Annotated[
    int | None,
    typer.Option(
        "--memory-mib",
        metavar="N",
        min=1,
        help="The memory budget in MiB, for all running cases. Default: the free memory.",
    ),
]
Saturation = Annotated[
    bool,
    typer.Option(
        "--saturation",
        help="Use saturation mode: an overflow gives the largest value, and NaN gives 0. Some SoCs always use it.",
    ),
]
TolerancesFile = Annotated[
    Path | None,
    typer.Option("--tolerances", metavar="FILE", help="A YAML file with your own error budgets (allowed errors)."),
]
Timeout = Annotated[
    float | None,
    typer.Option(
        "--timeout", metavar="SECONDS", help="The time limit for each call of a kernel or a plugin. Default: 300."
    ),
]
PluginPaths = Annotated[
    list[Path] | None,
    typer.Option("--plugins", metavar="DIR", help="Run the TTK plugins (golden.py) under DIR. Repeatable."),
]
HeaderPaths = Annotated[
    list[Path] | None,
    typer.Option(
        "--headers", metavar="DIR", help="Read the aclnn headers and the protos for TTK rows from DIR. Repeatable."
    ),
]
Promote = Annotated[
    bool, typer.Option("--promote", help="Convert the inputs to a wider dtype before a plugin computes its golden.")
]
Encoding = Annotated[
    str, typer.Option("--encoding", metavar="NAME", help="The encoding of your YAML, CSV and JSON files, such as gbk.")
]
Lang = Annotated[str, typer.Option("--lang", metavar="en|zh", help="The language of the reports: English or Chinese.")]
Baseline = Annotated[
    Path | None, typer.Option("--baseline", metavar="DIR", help="Compare the results with the earlier run in DIR.")
]
FailOnSkip = Annotated[bool, typer.Option("--fail-on-skip", help="Exit with status 1 if any case is skipped.")]
Slowdown = Annotated[
    float | None,
    typer.Option(
        "--slowdown",
        metavar="PERCENT",
        help=f"For runs with --timing, the smallest slowdown that is reported. Default: {SLOWDOWN_PERCENT:g}.",
    ),
]
FailOnSlowdown = Annotated[
    bool,
    typer.Option("--fail-on-slowdown", help="For runs with --timing, exit with status 1 if a kernel became slower."),
]
KnownFile = Annotated[
    Path | None,
    typer.Option("--known-failures", metavar="FILE", help="A YAML file of known failures. They are reported as xfail."),
]
NoUpstreamDefects = Annotated[
    bool,
    typer.Option(
        "--no-upstream-defects", help="Report the known defects of CANN itself as failures, and not as xfail."
    ),
]
Shard = Annotated[
    str | None, typer.Option("--shard", metavar="I/N", help="Divide the cases into N shards, and use only shard I.")
]
KeepMib = Annotated[
    int, typer.Option("--keep-mib", metavar="N", min=0, help="The disk space in MiB for the data of failed cases.")
]
Runs = Annotated[list[Path], typer.Argument(metavar="RUN...", help="The folders of finished runs.")]


def catalogue_of(own: list[Path] | None) -> "Catalogue":
    from opgold.golden.catalogue.lookup import Catalogue

    return Catalogue.of(own or ())


@dataclass(frozen=True, kw_only=True)
class SuiteFlags:
    """Whole suites. But for `suites` and `cann`, the fields are arguments of `selection_of`."""

    suites: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SUITE]...", help="YAML, TTK or ATK case files, or folders of them. Default: the bundled cases."
        ),
    ] = None
    ops: Annotated[list[str] | None, typer.Option("--op", metavar="NAME", help="Select this operator. Repeatable.")] = (
        None
    )
    own: OwnOperators = None
    tier: Annotated[
        str,
        typer.Option(
            "--tier",
            metavar="core|nightly|huge",
            help="Which cases to use. core has the written cases, nightly adds generated cases, "
            "and huge adds very large cases.",
        ),
    ] = "core"
    soc: Soc = None
    cann: Cann = None
    seed: Annotated[
        int, typer.Option("--seed", metavar="N", min=0, max=2**63 - 1, help="The seed of the random data.")
    ] = 0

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
    ids: Annotated[list[str] | None, typer.Option("--case", metavar="ID", help="Select this case. Repeatable.")] = None
    keyword: Annotated[
        str,
        typer.Option(
            "-k", metavar="TEXT", help="Select the cases whose id contains TEXT, such as 'softmax and not float16'."
        ),
    ] = ""
    dtypes: Annotated[
        list[str] | None,
        typer.Option("--dtype", metavar="NAME", help="Select the cases whose first input has this dtype. Repeatable."),
    ] = None
    skipped_ops: Annotated[
        list[str] | None, typer.Option("--skip-op", metavar="NAME", help="Skip this operator. Repeatable.")
    ] = None
    most_elements: Annotated[
        str | None,
        typer.Option(
            "--max-elements",
            metavar="N",
            help="Skip a valid case if its inputs or its outputs have more than N elements.",
        ),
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
        list[str],
        typer.Argument(
            metavar="CASE [SUITE]...", help="The id of a case, and then its case files. A bundled case needs no file."
        ),
    ]
    own: OwnOperators = None
    tier: Annotated[
        str | None,
        typer.Option(
            "--tier", metavar="NAME", help="The tier of the run that had the case. The case is found in any tier."
        ),
    ] = None
    soc: Soc = None
    cann: Cann = None
    seed: Annotated[
        int | None,
        typer.Option(
            "--seed",
            metavar="N",
            min=0,
            max=2**63 - 1,
            help="The seed of the run that had the case. Default: the seed in the case's id, or else 0.",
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
            help="The rule that compares an output with its golden: "
            "default, strict, cann, mere-mare, close, cosine, binary, or dual-l0 to dual-l2.",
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
            help="Where the cases run: cpu (torch on the host), aclnn or graph (a device), "
            "sim or sim-graph (a simulated device), torch (your function), or exec (your program).",
        ),
    ] = "cpu"
    devices: Annotated[
        str | None, typer.Option("--devices", metavar="0-7", help="Distribute the workers over these devices.")
    ] = None
    repeat: Annotated[
        int | None,
        typer.Option(
            "--repeat",
            metavar="N",
            help="Run each case N times, and require identical outputs. "
            "Default: 1, or 3 on a device in the nightly and huge tiers.",
        ),
    ] = None
    timeout: Timeout = None
    backend_options: dict[str, Any] = field(default_factory=dict)  # a flag for each that a backend declares

    def options(self, like: DataFlags | OneCaseFlags, **more: Any) -> "Options":
        from opgold.session.job import Options

        more |= {"soc": like.soc, "cann": like.cann, "saturation": like.saturation}
        return Options(**vars(self), catalogue=catalogue_of(like.own), **more)
