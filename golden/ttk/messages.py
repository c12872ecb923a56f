"""What the plugin worker is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from opgold.golden.compare.verdict import Opinion
from opgold.golden.numerics.results import BoundedResult
from opgold.golden.spec.case import Case
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.golden.ttk.row import Row

MISSING_PACKAGE = "missing_package"
TOO_SLOW = "plugin_too_slow"  # for a call that is only tried


class Step(Enum):
    START = "start-up"
    IMPORT = "its import"
    INPUT = "its input function"
    GOLDEN = "its golden"
    COMPARE = "its comparison"


@dataclass(frozen=True)
class Request:
    row: Row
    seed: int  # of the global generators
    inputs: Mapping[str, Tensor]


@dataclass(frozen=True)
class Make(Request):
    specs: Mapping[str, TensorSpec]  # of the inputs and outputs
    customise: bool  # whether the input function is to run


@dataclass(frozen=True)
class Made:
    inputs: Mapping[str, Tensor]
    goldens: Mapping[str, Tensor]  # without those that the plugin gave as None
    tolerance: Mapping[str, Mapping[str, str | float]]  # the spec's, by dtype
    hooks: tuple[str, ...]  # of `pre_compare` and `compare`, those that the spec has
    promoted: bool
    files: tuple[str, ...]  # of the user's that ran
    bounds: Mapping[str, BoundedResult]  # of the goldens that could be traced


@dataclass(frozen=True)
class Try(Request):
    case: Case
    checks_drift: bool


@dataclass(frozen=True)
class Tried:
    shapes: Mapping[str, tuple[int, ...]]  # of the inputs and the goldens
    is_steady: bool  # its goldens pass beside those from wider inputs, which a long sum in float16 may not


@dataclass(frozen=True)
class Compare(Request):
    actual: Mapping[str, Tensor]
    goldens: Mapping[str, Tensor]
    decide: bool  # otherwise only `pre_compare` runs


@dataclass(frozen=True)
class Compared:
    actual: Mapping[str, Tensor]
    goldens: Mapping[str, Tensor]
    opinions: Mapping[str, Opinion]


class PluginError(Exception):
    """Costs one case. It is also the worker's answer."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason, self.message = reason, message

    def __str__(self) -> str:
        return self.message
