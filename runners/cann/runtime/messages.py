"""What a worker is asked, and what it answers. Plain data, which is pickled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any

from opgold.golden.spec.signature import CType
from opgold.runners.cann.runtime.install import Install
from opgold.runners.memory import Spans
from opgold.runners.timing.sampling import Estimate
from opgold.system.process import DEFAULT_TIMEOUT

if TYPE_CHECKING:  # the worker does without NumPy
    from opgold.runners.memory.images import Image


class Step(Enum):
    """A worker announces each, so that a crash or a hang can be placed."""

    START = "start-up"
    LOAD = "loading of the operator library"
    UPLOAD = "upload of the arguments"
    PHASE_1 = "phase 1"
    PHASE_2 = "phase 2"
    SYNCHRONISE = "synchronisation"
    BUILD = "the building of the graph"
    ADD_GRAPH = "AddGraph"
    RUN_GRAPH = "RunGraph"
    READ_BACK = "read-back"
    FREE = "clean-up"


@dataclass(frozen=True)
class Start:
    install: Install
    device: int = 0
    deterministic: bool = False
    timeout: float = DEFAULT_TIMEOUT  # seconds for one call
    saturation: bool = False  # switch to that mode, on a SoC that has both
    is_sanitized: bool = False


@dataclass(frozen=True)
class Identity:
    chip: str
    devices: int
    interface: str  # ACL's version, which is not CANN's
    simulated: bool


@dataclass(frozen=True)
class CheckHealth:
    pass


@dataclass(frozen=True)
class Find:
    """Answered with the path of the library that has the API, or None."""

    api: str


@dataclass(frozen=True)
class Survey:
    """Answered with the loader's message for each operator library that cannot be loaded."""


@dataclass(frozen=True)
class TensorValue:
    buffer: int  # index into Call.images
    dtype: int
    format: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    storage_shape: tuple[int, ...]
    read_shape: bool = False  # the call rewrites it


@dataclass(frozen=True)
class ScalarValue:
    dtype: int
    bits: bytes


@dataclass(frozen=True, kw_only=True)
class Timing:
    """It makes a call many launches, of which only the time comes back."""

    cache: str
    most_seconds: float
    device: int
    overwritten: tuple[int, ...]  # the buffers that the call both reads and writes
    # These four seed the noise of a simulated clock.
    night: int
    sitting: int
    op: str
    case: str


@dataclass(frozen=True)
class Unguarded:
    """It makes a call one without guards and poison, for a sanitizer to watch. No image comes back."""

    unfilled: frozenset[int]  # the buffers that nothing is written to before the call
    padding: int | None  # with --allow-padding: the `extra_padding` of the SoC


@dataclass(frozen=True)
class Call:
    """One launch. Answered with a `Reply`."""

    api: str
    arguments: tuple[tuple[CType, Any], ...]  # None is a null pointer, also within a list
    images: "tuple[Image, ...]"  # of each buffer. They stay on the host, and their bytes follow the call in pieces.
    spans: tuple[Spans, ...]  # where each image lies in its buffer
    workspace_poison: int
    workspace_guards: bytes  # the one before, then the one after
    launch: bool = True  # otherwise only the first phase is called
    faults: tuple[str, ...] = ()  # for the simulated device to plant
    null_results: tuple[bool, bool] = (False, False)  # whether the pointers for the size and the executor are null
    timing: Timing | None = None
    unguarded: Unguarded | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "images": ()}


@dataclass(frozen=True)
class Status:
    """A status other than success."""

    step: Step
    code: int
    text: str  # the library's message


@dataclass(frozen=True)
class Reply:
    error_status: Status | None = None  # from either phase
    fault: Status | None = None  # of the device; nothing is read back after one
    images: "tuple[Image, ...]" = ()  # the host puts them together from the pieces that came before
    shapes: Mapping[int, tuple[int, ...]] = field(default_factory=dict)  # by buffer
    workspace_size: int = 0
    workspace_guards: bytes = b""
    milliseconds: float | None = None
    estimate: Estimate | None = None  # of a timed call
    abandoned_executors: int = 0  # since the worker started: those that were not launched and could not be destroyed


@dataclass(frozen=True)
class Trouble:
    """The answer where the install, the runtime or the harness failed, and not the operator."""

    reason: str
    message: str


Request = Start | CheckHealth | Find | Survey | Call
