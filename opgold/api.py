"""What `opgold` offers to a script or a notebook. Nothing here changes the working folder or the environment."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgold.cases.loader.suite import check_unique, load_suite
from opgold.golden.catalogue.lookup import NAME, Catalogue, plain_name
from opgold.golden.spec.arithmetic import ALWAYS_SATURATING
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.spec.earlier import on_cann
from opgold.golden.store.manifest import read_manifest
from opgold.golden.store.reading import load
from opgold.golden.tensor.arrays import array_of
from opgold.golden.tensor.number_types import Array
from opgold.reports.writers.language.catalogue import language_named
from opgold.runners.cann.runtime.install import chosen_cann, installed_cann
from opgold.session.requests import selection_of
from opgold.system.errors import InputError, said
from opgold.system.limits import EXPLAIN_SECONDS

if TYPE_CHECKING:
    import pandas
    import torch

    from opgold.session.kernels.summary import KernelCheck

__all__ = ["Case", "StoredCase", "assert_matches", "check_kernel", "load_cases", "load_golden", "record", "run_cases"]
PathName = str | os.PathLike[str]


def load_cases(
    *suites: PathName,
    ops: PathName | Iterable[PathName] = (),
    tier: str = "core",
    soc: PathName | None = None,
    seed: int = 0,
    saturation: bool = False,
    dtypes: str | Iterable[str] = (),
    plugins: PathName | Iterable[PathName] = (),
    headers: PathName | Iterable[PathName] = (),
    encoding: str = "utf-8",
    cann: str | None = None,
) -> list[Case]:
    """
    The cases of these files and folders, or the bundled ones, as `opgold list` shows them.

    Each of `ops` is an operator to select, as with --op, or a folder with operators of your own, as with --ops.
    `soc` is the name of a chip, or a YAML file that describes one.
    Raises ValueError, with the message that the command line prints, for a bad suite.
    """
    with _as_value_errors():
        own, names = _folders_and_names(ops)
        selection = selection_of(
            own=own,
            ops=names,
            tier=tier,
            soc=soc,
            seed=seed,
            saturation=saturation,
            dtypes=list(map(str, _several(dtypes))),
            plugins=list(map(Path, _several(plugins))),
            headers=list(map(Path, _several(headers))),
            encoding=encoding,
        )
        version = chosen_cann(cann)
        return [on_cann(case, version) for case in load_suite(list(map(Path, suites)), selection)]


@dataclass(frozen=True, eq=False)
class StoredCase:
    """The arrays are copies, in the tensors' own dtypes; bfloat16 and the narrow floats are those of ml_dtypes."""

    id: str
    op: str
    expect: str  # "reject" for a negative case, which has no golden
    attrs: Mapping[str, Any]
    inputs: Mapping[str, Array] = field(repr=False)
    goldens: Mapping[str, Array] = field(repr=False)
    manifest: Mapping[str, Any] = field(repr=False)


def load_golden(case_dir: PathName) -> StoredCase:
    """A case that `opgold gen` wrote, or that a run kept of a failure. Raises ValueError if it is damaged."""
    with _as_value_errors():
        manifest = read_manifest(Path(case_dir))
        data = load(Path(case_dir), manifest)
    return StoredCase(
        manifest.case,
        manifest.op,
        manifest.expect,
        manifest.attrs,
        {name: array_of(tensor) for name, tensor in data.inputs.items()},
        {name: array_of(expected.golden) for name, expected in data.expected.items()},
        manifest.model_dump(mode="json"),
    )


def run_cases(
    cases: Iterable[Case],
    backend: str = "cpu",
    *,
    out: PathName | None = None,
    data: PathName | None = None,
    policy: str = "default",
    tolerances: PathName | None = None,
    known_failures: PathName | None = None,
    upstream_defects: bool = True,
    repeat: int | None = None,
    timeout: float | None = None,
    device: int | None = None,
    memory_mib: int | None = None,
    baseline: PathName | None = None,
    slowdown: float | None = None,
    explain: float | None = None,
    per_output: bool = False,
    encoding: str = "utf-8",
    cann: str | None = None,
    lang: str = "en",
    **options: Any,
) -> "pandas.DataFrame":
    """
    Run cases from `load_cases` in this process, one after another, and give the frame that `load_results` would.

    The arguments are the flags of `opgold run`, and `options` those of the backend. Only `out` writes any file.
    `cann` is by default the version that the cases were loaded for, unless that is the install's.
    Without `out`, `explain` is 0 by default, so the backend gets no call but those of the cases.
    A failed case is a row, not an exception. Raises ValueError for bad arguments.
    """
    from opgold.reports.records.folder import RERUN
    from opgold.reports.records.loading import frame_of
    from opgold.session.job import Job, Options
    from opgold.session.running import Course, run

    suite, folder = _one_suite([cases] if isinstance(cases, Case) else list(cases)), _path(out)
    tier = max((case.tier for case in suite), key=TIERS.index)
    with _as_value_errors():
        asked = Options(
            backend=backend,
            backend_options=options,
            catalogue=Catalogue(tuple(dict.fromkeys(each for case in suite for each in case.source.folders))),
            soc=suite[0].chip,
            cann=_named_version(suite) if cann is None else cann,
            tier=tier,
            data=_path(data),
            policy=policy,
            tolerances=_path(tolerances),
            known_failures=_path(known_failures),
            upstream_defects=upstream_defects,
            timeout=timeout,
            repeat=repeat,
            devices=None if device is None else str(device),
            saturation=suite[0].arithmetic.saturation and suite[0].soc not in ALWAYS_SATURATING,
            memory_mib=memory_mib,
            encoding=encoding,
        )
        seconds = (EXPLAIN_SECONDS if folder else 0) if explain is None else explain
        course = Course(
            language=language_named(lang),
            out=folder,
            tier=tier,
            baseline=_path(baseline),
            slowdown=slowdown,
            explain=seconds,
        )
        report, ending = run([case.newest for case in suite], Job.of(asked, folder and folder / RERUN), course)
    if ending.interrupted:
        raise KeyboardInterrupt
    return frame_of(report.results, report.info, per_output=per_output)


def assert_matches(actual: Any, reference: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
    """
    Check a tensor, or a tuple of tensors, against the result of the torch function, within derived error bounds.

    Raises AssertionError if it is wrong, and ValueError if it cannot be judged. See docs/kernels.md.
    """
    from opgold.session.kernels.checking import mismatch_of

    __tracebackhide__ = True
    if text := mismatch_of(actual, reference, args, kwargs):
        raise AssertionError(text)


def check_kernel(
    kernel: Callable[..., Any],
    reference: Callable[..., Any],
    examples: Iterable[Any],
    *,
    accepts: Callable[..., object] | None = None,
    dtypes: "Iterable[torch.dtype]" = (),
    non_finite: bool = False,
    views: bool = False,
    seconds: float = 30,
    seed: int = 0,
    repeat: int = 1,
    hf32: bool = False,
    policy: str = "default",
    soc: str | None = None,
    isolated: bool | None = None,
    timeout: float = 60,
    out: PathName | None = None,
    lang: str = "en",
) -> "KernelCheck":
    """
    Check a kernel against a torch function, on the examples and on calls generated from them. See docs/kernels.md.

    Raises AssertionError for a wrong kernel, and ValueError if it cannot be judged. Otherwise it prints a summary.

    Args:
        examples: Tuples of arguments, or dicts of keyword arguments. The kernel gets tensors on their device.
        accepts: It takes the same arguments, and is false for a call beyond the kernel's own limits.
        dtypes: Further dtypes for the floats of the examples.
        non_finite: Also try NaN, infinities and the extremes of each dtype.
        views: Also try tensors that are not contiguous.
        seconds: The time for the generated calls. 0 runs only the examples, and math.inf runs nearly all calls.
        repeat: The number of launches of each call. All of them must give the same bits.
        hf32: The kernel may multiply float32 matrices in HF32 or TF32.
        isolated: Call the kernel in a fork. This is the default for a kernel that takes raw pointers on the CPU.
        timeout: Seconds for a call in that fork.
        out: A folder for the reports of a run.
        lang: Their language: en, or zh for Chinese.
    """
    from opgold.session.kernels import checking

    __tracebackhide__ = True
    more_dtypes = list(dtypes) if isinstance(dtypes, Iterable) and not isinstance(dtypes, str) else [dtypes]
    with _as_value_errors():
        terms = checking.terms_of(
            soc,
            seed,
            policy,
            repeat,
            timeout,
            non_finite=non_finite,
            hf32=hf32,
            isolated=isolated,
            keeps_files=bool(out),
        )
        check, failure = checking.checked(
            kernel,
            reference,
            checking.examples_of(reference, examples, more_dtypes),
            terms,
            accepts=accepts,
            dtypes=more_dtypes,
            views=views,
            seconds=seconds,
            out=_path(out),
            language=language_named(lang),
        )
    if failure:
        raise AssertionError(failure)
    print(check)
    return check


@contextmanager
def record(out: PathName, *, soc: PathName | None = None, ops: PathName | Iterable[PathName] = ()) -> Iterator[None]:
    """
    Write the operators that torch runs within the `with` block, forward and backward, as cases. See docs/models.md.

    It prints what became of each call. `out` is a YAML file; only an earlier recording there is replaced.
    `soc` and `ops` are those of `load_cases`. Raises ValueError if no call gives a case.
    """
    from opgold.cases.importers.models import recording

    with _as_value_errors():
        own, names = _folders_and_names(ops)
        selection = selection_of(own=own, ops=names, soc=soc)
        recording.check_target(file := Path(out).absolute())
    recorder = recording.Recorder(selection.catalogue)
    with recording.keeping_whole(), recorder.watching():
        yield
    with _as_value_errors():
        recording.write(recorder, selection, file)


def _folders_and_names(ops: PathName | Iterable[PathName]) -> tuple[list[Path], list[str]]:
    bundled, given = Catalogue.of(), _several(ops)
    names = [each for each in given if isinstance(each, str) and _is_a_name(each, bundled)]
    return [Path(each) for each in given if each not in names], names


def _one_suite(cases: list[Case]) -> list[Case]:
    if not cases:
        raise InputError("there is no case to run")
    if not all(isinstance(case, Case) for case in cases):
        raise TypeError("run_cases takes the cases that load_cases gives")
    if len({(case.chip.as_flag, case.seed, case.arithmetic.saturation) for case in cases}) > 1:
        raise InputError(
            "the cases of one run have one SoC, one seed and one saturation mode; run each kind separately"
        )
    check_unique(cases)
    return list({case.id: case for case in cases}.values())


def _named_version(cases: list[Case]) -> str | None:
    """Each backend tells the version of its own install, as the simulated device has none."""
    installed = installed_cann()
    named = {case.cann for case in cases} - {installed}
    if len(named) > 1:
        raise InputError("the cases of one run have one version of CANN; give `cann`, or run each kind separately")
    return next((str(version) for version in named if version), None)


def _is_a_name(text: str, known: Catalogue) -> bool:
    return text in known or bool(NAME.fullmatch(plain_name(text)) and not Path(text).is_dir())


def _several(given: PathName | Iterable[PathName]) -> list[PathName]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name)


@contextmanager
def _as_value_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(said(error)) from error
