"""A few cases in another process, and what may be told of their results."""

import shlex
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgold.cli.bundle.children import opgold_ran
from opgold.cli.bundle.privacy import without_values
from opgold.golden.catalogue.lookup import Catalogue
from opgold.reports.records import folder
from opgold.runners.result import Result

# Each of CANN's main libraries and compute units has one.
_OPERATORS = ("add", "cast", "cat", "conv2d", "matmul", "softmax", "sum")
_KEYWORD = "base or null"
# The messages of the other reasons are about the values themselves.
_WITH_A_MESSAGE = ("wrongly_accepted", "wrongly_rejected", "wrong_status", "device_error", "crash", "timeout")


@dataclass(frozen=True)
class ShortRun:
    backend: str
    lines: Sequence[str]
    results: Sequence[Result]  # of the cases that were tried

    @property
    def summary(self) -> str:
        counts = Counter(result.outcome for result in self.results)
        tally = ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items()))
        if not self.results:
            return f"No case ran on the {self.backend} backend."
        if all(result.on_device for result in self.results):
            return f"Device results, from the {self.backend} backend on {self.results[0].chip}: {tally}."
        kind = "a simulation" if self.results[0].chip else "the CPU"
        return f"NOT a device result: the {self.backend} backend ran on {kind}: {tally}."


def selecting(catalogue: Catalogue, ops: Sequence[str]) -> list[str]:
    """The flags for the whole core tier of `ops`, or else for a few cases of a few operators and of the user's."""
    own = [name for name in catalogue.names if not catalogue.source_of(name).is_bundled]
    names = [catalogue.source_of(name).name for name in ops] or [*_OPERATORS, *own]
    return [*(word for name in dict.fromkeys(names) for word in ("--op", name)), *([] if ops else ["-k", _KEYWORD])]


def short_run(backend: str, flags: Sequence[str], catalogue: Catalogue, seconds: float) -> ShortRun:
    with tempfile.TemporaryDirectory(prefix="opgold-bundle-") as out:
        words = ["run", "--backend", backend, *flags, "-j", "1", "--keep-mib", "0"]
        ended = opgold_ran([*words, "--out", out], seconds)
        results = folder.results_so_far(Path(out))
        info = folder.read_info(Path(out)) if Path(out, folder.RUN).exists() else None
    lines = [f"`opgold {shlex.join(words)}` {ended.how}."]
    # The rest of its output has the worst values of a failure, and whatever a kernel prints.
    printed = ended.output.splitlines()
    errors = [line for line in printed if line.startswith("opgold: error: ")]
    lines += map(without_values, (errors if errors or info else printed)[-1:])  # without `info`, no case has started
    lines += [info.title, info.conditions] if info else []
    lines += [line for result in results for line in _told(result, catalogue)]
    return ShortRun(backend, lines, [result for result in results if result.outcome != "skip"])


def _told(result: Result, catalogue: Catalogue) -> Iterator[str]:
    # The name of a varied case has its level, which may be a value from the user's file.
    is_public = not result.level or (result.op in catalogue and catalogue.source_of(result.op).is_bundled)
    case = result.case if is_public else f"{result.op}/{result.factor}-#"
    facts = [result.reason, result.api, "only opgold's own contract was checked" * (result.checked == "contract")]
    facts += [] if result.status is None else [f"status {result.status}"]
    facts += [f"{result.bad:,} of {result.elements:,} elements are bad"] if result.bad and result.elements else []
    facts += [f"in {result.library}"] if result.library and result.is_bad else []
    where = "device" if result.on_device else "no device"
    yield f"{result.outcome:5} [{where}] {case}  {', '.join(filter(None, facts))}".rstrip()
    if result.is_bad and (result.outcome == "error" or result.reason in _WITH_A_MESSAGE):
        yield f"      {without_values(result.message)}"
