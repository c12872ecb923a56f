"""The command line. Commands import what they need themselves, so that none pays for another's libraries."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgold import __version__
from opgold.flags import (
    AllowPadding,
    Backend,
    Devices,
    Faults,
    Ids,
    Jobs,
    Keyword,
    NanFirst,
    OneCase,
    Ops,
    Order,
    Policy,
    Repeat,
    Seed,
    SeedOfOne,
    Soc,
    Suites,
    Tier,
    TierOfOne,
    Timeout,
    TolerancesFile,
)
from opgold.golden.errors import InputError, unknown_name

if TYPE_CHECKING:
    from opgold.golden.case import Case
    from opgold.golden.case import Tier as TierName

app = typer.Typer(
    help="Golden data and system tests for Ascend CANN operators.\n\n"
    "Exit status: 0 all as expected; 1 a case failed or erred, or data differs; 2 bad usage or input, or no case ran.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_DEFAULT_JOBS = min(os.cpu_count() or 1, 8)  # each worker of a run loads its own torch


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"opgold {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command("list")
def list_(
    suites: Suites = None,
    ops: Ops = None,
    ids: Ids = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
) -> None:
    """Print the case ids, with what each expects."""
    from opgold.commands.listing import list_cases

    raise typer.Exit(list_cases(_load(suites, ops, ids, keyword, tier, soc, seed)))


@app.command()
def gen(
    suites: Suites = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the goldens.")] = Path("opgold-goldens"),
    jobs: Jobs = None,
    ops: Ops = None,
    ids: Ids = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
) -> None:
    """Write inputs and goldens as .bin files, unless current."""
    from opgold.commands import stored

    raise typer.Exit(stored.gen(_load(suites, ops, ids, keyword, tier, soc, seed), out, jobs or _DEFAULT_JOBS))


@app.command()
def verify(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Stored goldens, or one case.")]) -> None:
    """Check stored files against their manifests."""
    from opgold.commands import stored

    raise typer.Exit(stored.verify(folder))


@app.command()
def run(
    suites: Suites = None,
    backend: Backend = "cpu",
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the reports.")] = Path("opgold-results"),
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="Replay these stored goldens.")] = None,
    jobs: Jobs = None,
    stop_at_first: Annotated[bool, typer.Option("-x", help="Stop at the first failure or error.")] = False,
    order: Order = None,
    timeout: Timeout = None,
    repeat: Repeat = None,
    devices: Devices = None,
    allow_padding: AllowPadding = False,
    nan_first: NanFirst = False,
    faults: Faults = None,
    policy: Policy = "default",
    tolerances: TolerancesFile = None,
    ops: Ops = None,
    ids: Ids = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
) -> None:
    """Run cases on a backend, and write the reports."""
    from opgold.job import ACLNN, Job, Options

    _check_policy(policy)
    shuffle = _order_seed(order, tier, seed)
    calling = (timeout, repeat, devices, allow_padding, nan_first, faults or ())
    job = Job.of(Options(backend, soc, _tier_named(tier), data, tolerances, *calling), rerun_out=out / "rerun")
    cases = _load(suites, ops, ids, keyword, tier, job.soc, seed)

    from opgold.commands import running

    # On a shared card, one worker's hung kernel could hold up the cases of another.
    jobs = jobs or (len(job.devices) if backend == ACLNN or devices else _DEFAULT_JOBS)
    raise typer.Exit(running.run(cases, job, out, tier, jobs, order=shuffle, stop_at_first=stop_at_first))


@app.command()
def shrink(
    words: OneCase,
    backend: Backend = "cpu",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The YAML file to write.")] = None,
    most_runs: Annotated[int, typer.Option("--max-runs", metavar="N", min=1, help="Stop after N calls.")] = 1500,
    timeout: Timeout = None,
    repeat: Repeat = None,
    devices: Devices = None,
    allow_padding: AllowPadding = False,
    nan_first: NanFirst = False,
    faults: Faults = None,
    tolerances: TolerancesFile = None,
    tier: TierOfOne = None,
    soc: Soc = None,
    seed: SeedOfOne = None,
) -> None:
    """Reduce a failing case to a small one that fails alike, as a YAML file."""
    from opgold.commands import single
    from opgold.job import Job, Options

    calling = (timeout, repeat, devices, allow_padding, nan_first, faults or ())
    job = Job.of(Options(backend, soc, "core", None, tolerances, *calling))
    case = single.one_case(words, job.soc, seed)
    # With the repeats that the case had in its run.
    job = Job.of(Options(backend, job.soc, _tier_named(tier or case.tier), None, tolerances, *calling))
    raise typer.Exit(single.shrink(case, job, out, most_runs))


@app.command()
def repro(
    words: OneCase,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder for the program.")] = None,
    tolerances: TolerancesFile = None,
    tier: TierOfOne = None,
    soc: Soc = None,
    seed: SeedOfOne = None,
) -> None:
    """Write a case as a self-contained C++ aclnn program, with its data."""
    from opgold.cases.tolerance_file import read_tolerances
    from opgold.commands import single
    from opgold.devices import chosen_soc

    raise typer.Exit(single.repro(single.one_case(words, chosen_soc(soc), seed), out, read_tolerances(tolerances)))


@app.command()
def score(
    suites: Suites = None,
    show_all: Annotated[bool, typer.Option("--all", help="List every survivor, and what was not planted.")] = False,
    ops: Ops = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
) -> None:
    """Tell how many planted faults a suite catches, with no device."""
    from opgold.commands import quality

    raise typer.Exit(quality.score(_load(suites, ops, None, keyword, tier, soc, seed), show_all=show_all))


@app.command()
def lint(suites: Suites = None, ops: Ops = None, tier: Tier = "core", soc: Soc = None, seed: Seed = 0) -> None:
    """Find cases that do not test what they claim."""
    from opgold.commands import quality

    raise typer.Exit(quality.lint(_load(suites, ops, None, "", tier, soc, seed)))


@app.command()
def doctor(
    headers: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Check the aclnn signatures against the headers below DIR.")
    ] = None,
    device: Annotated[int, typer.Option(metavar="N", min=0, max=9999, help="The card to try.")] = 0,
) -> None:
    """Show what was found of CANN, and which operators can run."""
    from opgold.commands.doctor import doctor

    raise typer.Exit(doctor(headers or [], device))


@app.command()
def check(
    folder: Annotated[Path, typer.Argument(metavar="CASE_DIR", help="A stored case.")],
    actuals: Annotated[list[Path], typer.Argument(metavar="ACTUAL.bin...", help="One file per output, in order.")],
    policy: Policy = "default",
    tolerances: TolerancesFile = None,
) -> None:
    """Judge outputs made elsewhere against a stored case."""
    from opgold.cases.tolerance_file import read_tolerances
    from opgold.commands import judging

    _check_policy(policy)
    raise typer.Exit(judging.check(folder, actuals, read_tolerances(tolerances)))


@app.command()
def compare(
    actual: Annotated[Path, typer.Argument(metavar="ACTUAL.bin")],
    golden: Annotated[Path, typer.Argument(metavar="GOLDEN.bin")],
    dtype: Annotated[str, typer.Option("--dtype", metavar="T", help="The dtype of both files.")],
    shape: Annotated[str | None, typer.Option(metavar="2,3,4", help="The shape; default: flat.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Compare bit for bit, as for a copy.")] = False,
    policy: Policy = "default",
    tolerances: TolerancesFile = None,
) -> None:
    """Judge one raw file against another."""
    from opgold.cases.tolerance_file import read_tolerances
    from opgold.commands import judging
    from opgold.golden.dtypes import dtype_named

    _check_policy(policy)
    element = dtype_named(dtype)
    budget = None if exact else read_tolerances(tolerances).budget(element)
    raise typer.Exit(
        judging.compare(actual, golden, element, None if shape is None else judging.parse_shape(shape), budget)
    )


def _check_policy(name: str) -> None:
    from opgold.golden.judge import POLICY

    if name != POLICY:
        raise InputError(f"unknown policy {name!r}; this version of opgold has only {POLICY!r}")


def _load(
    suites: list[Path] | None,
    ops: list[str] | None,
    ids: list[str] | None,
    keyword: str,
    tier: str,
    soc: str | None,
    seed: int,
) -> "list[Case]":
    from opgold.cases.suite import Selection, load_suite
    from opgold.devices import chosen_soc

    return load_suite(suites or [], Selection(ops or (), ids or (), keyword, _tier_named(tier), chosen_soc(soc), seed))


def _order_seed(order: str | None, tier: str, seed: int) -> int | None:
    if order is None:
        return None if tier == "core" else seed
    if order != "listed" and not (order.isascii() and order.isdigit() and len(order) < 20):
        raise InputError(f"--order takes a seed or the word listed, not {order!r}")
    return None if order == "listed" else int(order)


def _tier_named(name: str) -> "TierName":
    from opgold.golden.case import TIERS

    for known in TIERS:
        if name == known:
            return known
    raise unknown_name("tier", name, TIERS)


def main() -> None:
    try:
        app(prog_name="opgold")
    except InputError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except MemoryError:
        problem = "out of memory"
    print(f"opgold: error: {problem}", file=sys.stderr)
    sys.exit(2)
