"""The commands that call a backend, or are about calling one."""

import signal
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from opgold.cli import flags
from opgold.cli.flags import DEFAULT_JOBS, BackendFlags, DataFlags, OneCaseFlags, catalogue_of
from opgold.system.errors import InputError
from opgold.system.limits import EXPLAIN_SECONDS, KEEP_MIB


def run(
    cases: DataFlags,
    how: BackendFlags,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write the reports to DIR.")] = Path("opgold-results"),
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Use the inputs and goldens that `opgold gen` stored in DIR.")
    ] = None,
    jobs: flags.Jobs = None,
    budget: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Finish in about this time, and run the most useful cases first."),
    ] = None,
    stop_at_first: Annotated[bool, typer.Option("-x", help="Stop at the first failure or error.")] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Run only the cases that have no result in --out yet.")
    ] = False,
    baseline: flags.Baseline = None,
    known_failures: flags.KnownFile = None,
    no_upstream_defects: flags.NoUpstreamDefects = False,
    fail_on_skip: flags.FailOnSkip = False,
    slowdown: flags.Slowdown = None,
    fail_on_slowdown: flags.FailOnSlowdown = False,
    shard: flags.Shard = None,
    tx: Annotated[
        list[str] | None,
        typer.Option("--tx", metavar="SPEC", help="Add a remote worker, such as ssh=HOST. Repeatable."),
    ] = None,
    lang: flags.Lang = "en",
    explain: Annotated[
        float,
        typer.Option(
            metavar="SECONDS",
            envvar="OPGOLD_EXPLAIN",
            help="The time limit for extra calls, which test the conditions of each failure and shrink a failed case. "
            "0 turns them off.",
        ),
    ] = EXPLAIN_SECONDS,
    keep_mib: flags.KeepMib = KEEP_MIB,
    memory_mib: flags.MemoryMib = None,
    order: Annotated[
        str | None,
        typer.Option(
            metavar="SEED|listed",
            help="Shuffle the cases with SEED, or run them as listed. "
            "Default: listed in the core tier, and shuffled with --seed in the other tiers.",
        ),
    ] = None,
) -> None:
    """
    Run cases on a backend, and write the reports.

    Example: opgold run --op softmax --backend sim --out results
    """
    # Python's start was all computing. The system's own start time may be that of a shell that ended in `exec`.
    started = time.monotonic() - time.process_time()
    from opgold.cases.loader.suite import Suite
    from opgold.cli.commands.progress import progress_bar
    from opgold.cli.commands.reporting import conclude
    from opgold.reports.records.folder import RERUN
    from opgold.reports.writers.language.catalogue import language_named
    from opgold.session import running, xdist
    from opgold.session.budget.clock import TimeBudget
    from opgold.session.hosts import LOCAL
    from opgold.session.job import Job
    from opgold.session.requests import shard_named, tier_named
    from opgold.session.streaming import running as streaming

    time_budget = None if budget is None else TimeBudget.of_this_process(budget, started)
    if time_budget and order is not None:
        raise InputError("--budget chooses the order of the cases itself; omit --order")
    tier = tier_named(cases.tier)
    options = how.options(cases, tier=tier, data=data, known_failures=known_failures, memory_mib=memory_mib)
    options = replace(options, upstream_defects=not no_upstream_defects)
    shuffle, part = _order_seed(order, tier, cases.seed), shard_named(shard)
    job = Job.of(options, rerun_out=out / RERUN, tx=[*tx, *[LOCAL] * (jobs or 0)] if tx else ())
    is_timed = (job.setup.backend.able.timing and job.setup.backend.subject) or job.setup.backend.timing
    # On a shared device, one worker's hung kernel could hold up the cases of another.
    has_one_each = job.setup.backend.able.real_hardware or how.devices or is_timed
    workers = jobs or (max(len(job.devices), 1) if has_one_each else DEFAULT_JOBS)
    if job.setup.backend.timing and workers > max(len(job.devices), 1) and not tx:
        print(f"opgold: with -j {workers}, workers share a device and disturb each other's times", file=sys.stderr)
    selection = replace(cases, soc=job.chip.as_flag).selection()
    suite = Suite(cases.suites or [], replace(selection, plugins=replace(selection.plugins, stored=data)))
    course = running.Course(
        out=out,
        tier=tier,
        scheduler=partial(xdist.on_workers, workers),
        progress=partial(progress_bar, f"run on {how.backend}"),
        order=None if time_budget else shuffle,
        stop_at_first=stop_at_first,
        resume=resume,
        shard=part,
        baseline=baseline,
        fail_on_skip=fail_on_skip,
        slowdown=slowdown,
        fail_on_slowdown=fail_on_slowdown,
        keep_bytes=keep_mib * 2**20,
        request=suite.request,
        explain=explain,
        language=language_named(lang),
    )
    generating = min(jobs or DEFAULT_JOBS, DEFAULT_JOBS)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a CI server's stop is reported like Ctrl-C
    if time_budget:
        from opgold.session.budget.running import Means, run

        report, ending = run(suite, job, course, Means(time_budget, len(job.remote) or workers, generating))
    else:
        report, ending = streaming.run(suite, job, course, workers, generating)
    if ending.trouble:
        print(f"opgold: the run was stopped: {ending.trouble}; --resume can finish it", file=sys.stderr)
    raise typer.Exit(conclude(report, interrupted=ending.interrupted))


def shrink(
    one: OneCaseFlags,
    how: BackendFlags,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the small case to this YAML file or TTK table.")
    ] = None,
    most_runs: Annotated[int, typer.Option("--max-runs", metavar="N", min=1, help="Stop after N calls.")] = 1500,
) -> None:
    """
    Reduce a failed case to a small case that fails in the same way.

    The small case is written as a YAML file, or as a row of a TTK table.

    Example: opgold shrink softmax/base --backend aclnn --out small.yaml
    """
    from opgold.cli.commands import single
    from opgold.session.job import Job
    from opgold.session.requests import tier_named

    options = how.options(one, upstream_defects=False)  # so that each call is made, though it may crash
    case, selection = single.one_case(replace(one, soc=Job.of(options).chip.as_flag), how.timeout)
    job = Job.of(replace(options, soc=case.chip, tier=tier_named(one.tier or case.tier)))  # with the repeats of its run
    raise typer.Exit(single.shrink(case, selection, job, out, most_runs))


def repro(
    one: OneCaseFlags,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the program to this new folder.")] = None,
    tolerances: flags.TolerancesFile = None,
    graph: Annotated[
        bool, typer.Option("--graph", help="Make the program run the GE graph instead of the aclnn function.")
    ] = False,
) -> None:
    """
    Write a case as a standalone C++ program, with its data.

    Example: opgold repro softmax/base --out repro
    """
    from opgold.cases.loader.tolerance_file import read_tolerances
    from opgold.cli.commands import single
    from opgold.cli.commands.graph_repro import graph_repro
    from opgold.golden.spec.cann_versions import contract_version
    from opgold.golden.spec.earlier import on_cann

    # Only a version that is named counts. A run judges the values of an install that is newer than it says.
    version = None if one.cann is None else contract_version(one.cann)
    case, budgets = single.one_case(one)[0], read_tolerances(tolerances, catalogue_of(one.own), one.encoding)
    raise typer.Exit(graph_repro(case, out, budgets) if graph else single.repro(on_cann(case, version), out, budgets))


def doctor(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="The file that --bundle writes. Default: opgold-bundle.txt.")
    ] = None,
    bundle: Annotated[
        bool, typer.Option("--bundle", help="Write versions, libraries and a short run to FILE, for a bug report.")
    ] = False,
    ops: Annotated[
        list[str] | None, typer.Option("--op", metavar="NAME", help="With --bundle, run this operator. Repeatable.")
    ] = None,
    headers: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="Check opgold against the aclnn headers, GE's headers and the protos under DIR."
        ),
    ] = None,
    device: Annotated[int, typer.Option(metavar="N", min=0, max=9999, help="The number of the device to test.")] = 0,
    wrap: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Test the device under this command, as `run --wrap` does.")
    ] = None,
    own: flags.OwnOperators = None,
    soc: flags.Soc = None,
    timeout: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="The time limit for each answer from CANN. Default: 300, or 30 with --bundle."
        ),
    ] = None,
) -> None:
    """
    Show the backends, the CANN installation, and which operators can run.

    Example: opgold doctor --device 1
    """
    if bundle:
        from opgold.cli.bundle.writing import write_bundle

        if headers or wrap:
            raise InputError(f"{'--headers' if headers else '--wrap'} cannot be given with --bundle")
        raise typer.Exit(write_bundle(file, catalogue_of(own), ops or [], device, soc, timeout))
    if file or ops:
        raise InputError(f"{'--op' if ops else f'the file {file}'} needs --bundle")
    from opgold.cli.commands.doctor import Target, doctor

    raise typer.Exit(doctor(catalogue_of(own), headers or [], Target.of(device, timeout, wrap, soc)))


def _order_seed(order: str | None, tier: str, seed: int) -> int | None:
    if order is None:
        return None if tier == "core" else seed
    if order != "listed" and not (order.isascii() and order.isdigit() and len(order) < 20):
        raise InputError(f"--order takes a seed or the word listed, not {order!r}")
    return None if order == "listed" else int(order)
