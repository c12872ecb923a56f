"""The result of one case: a row of results.csv, and a line of results.jsonl."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from statistics import median
from typing import Literal

from pydantic import ConfigDict, TypeAdapter, with_config
from pydantic_core import PydanticSerializationError

from opgold.golden.compare.pattern import Picture
from opgold.golden.compare.verdict import Errors, Worst
from opgold.golden.spec.fields import CaseId

Outcome = Literal["pass", "fail", "error", "skip", "xfail"]
# What a result is evidence of: computed values, a library's status, only opgold's own contract, or nothing.
Checked = Literal["values", "status", "contract", "nothing"]
FAILURE_REASONS = (
    *("mismatch", "unwritten", "overrun", "overread", "input_modified", "nondeterministic"),
    *("wrongly_accepted", "wrongly_rejected", "wrong_status", "device_error", "crash", "timeout"),
    *("illegal_read", "illegal_write", "out_of_bounds", "misaligned_access", "uninitialized_read", "race"),
    *("unpaired_sync", "sanitizer_error"),
)
NOT_RUN = "not_run"  # the reason of a case that a run did not get to
IGNORED_TOLERANCE = "its tolerance is ignored, as copies and exact integers are compared bit for bit"
DEVICE_DEAD = "device_dead"  # the reason that stops a run
LEAST_TRAFFIC = 2**16  # in bytes; a kernel on less is not worth timing
AGREEMENT = 0.04  # two times of one piece of work that differ by more were not both undisturbed


@dataclass(frozen=True, kw_only=True, slots=True)
class OutputResult(Errors):
    output: str
    dtype: str
    shape: tuple[int, ...]
    hf32: bool = False
    budget: str
    verdict: Literal["pass", "fail"]
    cann: Literal["pass", "fail"]
    elements: int
    bad: int = 0
    unjudged: int = 0
    tolerance_used: float = 0
    max_undetected_error: float | None = None  # relative, and in every element alike
    worst: tuple[Worst, ...] = ()  # only of a failure
    picture: Picture | None = None


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """Many launches in a row, in one allocation."""

    sitting: int  # which pass over the timed cases, from 0
    host: str
    device: int
    median_ms: float
    low_ms: float
    high_ms: float
    control_ms: float  # of a plain copy between the launches
    launches: int


@with_config(ConfigDict(ser_json_inf_nan="constants"))
@dataclass(frozen=True, kw_only=True, slots=True)
class Result:
    case: CaseId
    op: str
    backend: str
    outcome: Outcome
    reason: str = ""
    on_device: bool
    checked: Checked = "nothing"
    expect: str
    rules: str
    dtype: str
    factor: str
    level: str
    soc: str  # whose contract was applied
    seed: int
    identity: str
    change: str = ""
    known: str = ""
    defect: str = ""  # the known defect of upstream that makes it an xfail
    defect_triggers: str = ""  # those whose trigger the call has, however it has ended
    policy: str = ""
    budget: str = ""
    cann: str = ""
    hf32: bool = False
    elements: int | None = None
    bad: int | None = None
    unjudged: int | None = None
    max_abs_error: float | None = None
    max_rel_error: float | None = None
    max_ulp_error: float | None = None
    mere: float | None = None
    mare: float | None = None
    rmse: float | None = None
    tolerance_used: float | None = None
    max_undetected_error: float | None = None
    worst_output: str = ""
    worst_index: str = ""
    worst_actual: str = ""
    worst_expected: str = ""
    worst_allowed: float | None = None
    pattern: str = ""
    finding: str = ""
    files: str = ""
    api: str = ""
    library: str = ""
    chip: str = ""
    cann_version: str = ""
    host: str = ""
    device: int | None = None
    after: str = ""
    calls: int | None = None
    status: int | None = None
    step: str = ""
    used_padding: bool = False
    device_ms: float | None = None
    seconds: float | None = None
    message: str = ""
    rerun: str = ""
    time_ms: float | None = None
    time_low_ms: float | None = None
    time_high_ms: float | None = None
    time_ratio: float | None = None  # to the baseline
    traffic: int | None = None  # in bytes; only with --timing
    bytes_per_second: float | None = None
    clock: str = ""
    cache: str = ""
    untimed: str = ""  # why a case that is large enough has no time
    inputs: str = ""  # of a case that failed or erred: each tensor's dtype, shape and layout
    attributes: str = ""
    cause: str = ""  # why it failed, where that is known; all failures with the same text are one finding
    outputs: tuple[OutputResult, ...] = ()  # the rows of outputs.csv
    measurements: tuple[Measurement, ...] = ()

    @property
    def is_bad(self) -> bool:
        return self.outcome in ("fail", "error")

    @property
    def was_cut_short(self) -> bool:
        """By something outside the case, so a resumed run tries it again."""
        return self.reason in (NOT_RUN, DEVICE_DEAD) or (self.outcome, self.reason) == ("error", "crash")

    @property
    def is_to_time(self) -> bool:
        return self.outcome == "pass" and (self.traffic or 0) >= LEAST_TRAFFIC

    @property
    def awaits_timing(self) -> bool:
        return self.is_to_time and not (self.measurements or self.untimed)

    def with_measurement(self, measurement: Measurement) -> "Result":
        """The interval spans those of all measurements, but for one that the others show to have been disturbed."""
        measurements = (*self.measurements, measurement)
        middle = median(each.median_ms for each in measurements)
        near = [each for each in measurements if abs(each.median_ms / middle - 1) <= AGREEMENT]
        kept = near if 2 * len(near) > len(measurements) else measurements
        return replace(
            self,
            measurements=measurements,
            time_ms=float(f"{middle:.6g}"),
            time_low_ms=min(each.low_ms for each in kept),
            time_high_ms=max(each.high_ms for each in kept),
            bytes_per_second=float(round(1000 * (self.traffic or 0) / middle)),
            untimed="",
        )

    def failure_text(self) -> str:
        heading = f"{self.outcome.upper()} {self.case} on {self.backend} ({self.reason})"
        known = f"\n  known: {self.known}" if self.known else ""
        route = f"\n  called: {self.api} in {self.library}" if self.library else ""
        return f"{heading}\n  {self.message}{known}{route}\n  rerun: {self.rerun}"

    def as_line(self) -> bytes:
        with suppress(PydanticSerializationError):  # for text that is no Unicode, as from a file's name
            return _adapter().dump_json(self, exclude_defaults=True) + b"\n"
        fields = _adapter().dump_python(self, exclude_defaults=True)
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"

    @staticmethod
    def from_line(line: bytes) -> "Result":
        return _adapter().validate_json(line)


def compared_nothing(results: Sequence[Result]) -> bool:
    """Whether valid cases were skipped, and no other had a value to compare."""
    valid = [result for result in results if result.expect == "ok"]
    return any(each.outcome == "skip" for each in valid) and not any(
        each.elements and each.outcome != "skip" for each in valid
    )


@cache
def _adapter() -> TypeAdapter[Result]:
    return TypeAdapter(Result)
