"""What a call must be like for one of upstream's bugs to show."""

import math
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import opgold
from opgold.golden.conclusive import with_final_data
from opgold.golden.expected import generate_inputs
from opgold.golden.spec.case import Case
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.layout import row_major_strides
from opgold.golden.tensor.number_types import Array
from opgold.system.errors import TooLargeToReadError

_MOST_ELEMENTS_READ = 2**24


def ceil_div(number: int, divisor: int) -> int:
    return -(-number // divisor)


def align_up(number: int, multiple: int) -> int:
    return ceil_div(number, multiple) * multiple


@dataclass(frozen=True)
class Operand:
    """A tensor of a case's record."""

    dtype: str
    shape: tuple[int, ...]
    format: str
    strides: tuple[int, ...]
    offset: int
    storage_shape: tuple[int, ...]

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> "Operand":
        shape = tuple(entry["shape"])
        strides, storage = entry.get("strides", row_major_strides(shape)), entry.get("storage_shape", shape)
        return cls(entry["dtype"], shape, entry["format"], tuple(strides), entry.get("offset", 0), tuple(storage))

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return dtype_named(self.dtype).storage.itemsize

    @property
    def is_contiguous(self) -> bool:
        axes = zip(self.shape, self.strides, row_major_strides(self.shape), strict=True)
        return all(length <= 1 or stride == usual for length, stride, usual in axes)


class Call:
    """A case as a trigger sees it: its record, and on demand its data."""

    def __init__(self, case: Case, *, as_run: bool = True) -> None:
        """Weak data is replaced when a case runs. Finding that out takes its golden, so `as_run` is slow."""
        self._case, self._as_run, record = case, as_run, case.record
        self.has_read_data = False
        self.op: str = record["op"]
        self.api: str = record["api"]
        self.rules: list[str] = record["rules"]
        self.attrs: dict[str, Any] = {
            name: float(value) if value in ("nan", "inf", "-inf") else value  # JSON holds those as text
            for name, value in record["attrs"].items()
        }
        self.tensors = {entry["name"]: Operand.of(entry) for entry in (*record["tensors"], *record["outputs"])}

    def __getitem__(self, name: str) -> Operand:
        return self.tensors[name]

    def data(self, name: str) -> Array:
        """The values of an input: floats as float64, and integers as they are."""
        return self._inputs[name]

    @cached_property
    def _inputs(self) -> dict[str, Array]:
        if sum(spec.size for spec in (self._case.inputs | self._case.outputs).values()) > _MOST_ELEMENTS_READ:
            raise TooLargeToReadError(self._case.id)
        self.has_read_data = True
        inputs = generate_inputs(with_final_data(self._case) if self._as_run else self._case)
        with np.errstate(invalid="ignore"):  # signalling NaNs
            return {name: tensor.wide() for name, tensor in inputs.items()}


@dataclass(frozen=True)
class Trigger:
    commit: str  # the repository and the hash of the fix
    ops: tuple[str, ...]
    soc: str
    expect: str
    example: str  # a case file with one call that meets it
    holds: Callable[[Call], bool]

    def is_for(self, case: Case) -> bool:
        is_sent = not (case.skip_reason or case.validation.api_limits)
        return case.op in self.ops and case.soc == self.soc and case.expect == self.expect and is_sent

    def example_case(self) -> Case:
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "example.yaml")).write_text(self.example, encoding="utf-8")
            [case] = opgold.load_cases(file, soc=self.soc)
        return case


def trigger(
    commit: str, *ops: str, soc: str = "ascend950", expect: str = "ok", example: str
) -> Callable[[Callable[[Call], bool]], Trigger]:
    """The function's docstring says what went wrong, and its body when. `expect` is "reject" for a missing check."""
    return lambda holds: Trigger(commit, ops, soc, expect, example, holds)
