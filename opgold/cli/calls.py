"""The commands that call a backend, or are about calling one."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from opgold.cli.flags import (
    DEFAULT_JOBS,
    KEEP_MIB,
    AllowPadding,
    Backend,
    Baseline,
    Devices,
    Encoding,
    FailOnSkip,
    Faults,
    Headers,
    Ids,
    Jobs,
    KeepMib,
    Keyword,
    KnownFile,
    MemoryMib,
    MostElements,
    NanFirst,
    OneCase,
    Ops,
    Order,
    OwnOperators,
    PluginPaths,
    Policy,
    Promote,
    Repeat,
    Saturation,
    Seed,
    SeedOfOne,
    SkippedOps,
    Soc,
    Suites,
    Tier,
    TierOfOne,
    Timeout,
    TolerancesFile,
)
from opgold.cli.selection import load, tier_named
from opgold.system.errors import InputError


def run(
    context: typer.Context,
    suites: Suites = None,
    backend: Backend = "cpu",
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the reports.")] = Path("opgold-results"),
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="Replay these stored goldens.")] = None,
    jobs: Jobs = None,
    stop_at_first: Annotated[bool, typer.Option("-x", help="Stop at the first failure or error.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Run only the cases that --out lacks.")] = False,
    baseline: Baseline = None,
    known_failures: KnownFile = None,
    fail_on_skip: FailOnSkip = False,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Run every Nth case, from the Ith.")] = None,
    tx: Annotated[
        list[str] | None, typer.Option("--tx", metavar="SPEC", help="A remote worker, as ssh=HOST; repeatable.")
    ] = None,
    keep_mib: KeepMib = KEEP_MIB,
    memory_mib: MemoryMib = None,
    order: Order = None,
    timeout: Timeout = None,
    repeat: Repeat = None,
    devices: Devices = None,
    allow_padding: AllowPadding = False,
    nan_first: NanFirst = False,
    faults: Faults = None,
    saturation: Saturation = False,
    policy: Policy = "default",
    tolerances: TolerancesFile = None,
    ops: Ops = None,
    ids: Ids = None,
    keyword: Keyword = "",
    tier: Tier = "core",
    soc: Soc = None,
    seed: Seed = 0,
    skipped_ops: SkippedOps = None,
    most_elements: MostElements = None,
    encoding: Encoding = "utf-8",
    plugins: PluginPaths = None,
    headers: Headers = None,
    promote: Promote = False,
    own: OwnOperators = None,
) -> None:
    """Run cases on a backend, and write the reports."""
    from opgold.cli.commands import running
    from opgold.reports.records.folder import RERUN
    from opgold.session.hosts import ACLNN, LOCAL
    from opgold.session.job import Job, Options

    options = Options(
        backend=backend,
        soc=soc,
        tier=tier_named(tier),
        data=data,
        policy=policy,
        tolerances=tolerances,
        known_failures=known_failures,
        timeout=timeout,
        repeat=repeat,
        devices=devices,
        saturation=saturation,
        allow_padding=allow_padding,
        nan_first=nan_first,
        faults=faults or (),
        memory_mib=memory_mib,
    )
    shuffle, part = _order_seed(order, tier, seed), None if shard is None else running.parse_shard(shard)
    job = Job.of(options, rerun_out=out / RERUN, tx=[*tx, *[LOCAL] * (jobs or 0)] if tx else ())
    course = running.Course(
        out=out,
        tier=tier,
        # On a shared card, one worker's hung kernel could hold up the cases of another.
        workers=jobs or (len(job.devices) if backend == ACLNN or devices else DEFAULT_JOBS),
        order=shuffle,
        stop_at_first=stop_at_first,
        resume=resume,
        shard=part,
        baseline=baseline,
        fail_on_skip=fail_on_skip,
        keep_bytes=keep_mib * 2**20,
    )
    raise typer.Exit(running.run(load(context, soc=job.soc), job, course))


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
    saturation: Saturation = False,
    policy: Policy = "default",
    tolerances: TolerancesFile = None,
    tier: TierOfOne = None,
    soc: Soc = None,
    seed: SeedOfOne = None,
    own: OwnOperators = None,
) -> None:
    """Reduce a failing case to a small one that fails alike, as a YAML file."""
    from opgold.cli.commands import single
    from opgold.session.job import Job, Options

    options = Options(
        backend=backend,
        soc=soc,
        policy=policy,
        tolerances=tolerances,
        timeout=timeout,
        repeat=repeat,
        devices=devices,
        saturation=saturation,
        allow_padding=allow_padding,
        nan_first=nan_first,
        faults=faults or (),
    )
    case = single.one_case(words, Job.of(options).soc, seed, saturation=saturation)
    job = Job.of(replace(options, soc=case.soc, tier=tier_named(tier or case.tier)))  # with the repeats of its run
    raise typer.Exit(single.shrink(case, job, out, most_runs))


def repro(
    words: OneCase,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder for the program.")] = None,
    saturation: Saturation = False,
    tolerances: TolerancesFile = None,
    tier: TierOfOne = None,
    soc: Soc = None,
    seed: SeedOfOne = None,
    own: OwnOperators = None,
) -> None:
    """Write a case as a self-contained C++ aclnn program, with its data."""
    from opgold.cases.loader.tolerance_file import read_tolerances
    from opgold.cli.commands import single
    from opgold.runners.cann.runtime.probe import chosen_soc

    case = single.one_case(words, chosen_soc(soc), seed, saturation=saturation)
    raise typer.Exit(single.repro(case, out, read_tolerances(tolerances)))


def doctor(
    headers: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Check the aclnn signatures against the headers below DIR.")
    ] = None,
    device: Annotated[int, typer.Option(metavar="N", min=0, max=9999, help="The card to try.")] = 0,
    own: OwnOperators = None,
) -> None:
    """Show what was found of CANN, and which operators can run."""
    from opgold.cli.commands.doctor import doctor

    raise typer.Exit(doctor(headers or [], device))


def _order_seed(order: str | None, tier: str, seed: int) -> int | None:
    if order is None:
        return None if tier == "core" else seed
    if order != "listed" and not (order.isascii() and order.isdigit() and len(order) < 20):
        raise InputError(f"--order takes a seed or the word listed, not {order!r}")
    return None if order == "listed" else int(order)
