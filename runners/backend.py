"""What a backend is. See docs/backends.md."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from opgold.golden.catalogue import imports
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.footprint import memory_for
from opgold.golden.spec.cann_versions import CannVersion, version_in
from opgold.golden.spec.case import Case
from opgold.golden.spec.chips import Chip
from opgold.golden.tensor.arrays import array_of, tensor_of
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation, Outputs, Runs
from opgold.runners.options import Option
from opgold.runners.timing.options import TIMING
from opgold.runners.timing.sampling import Estimate
from opgold.system.process import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from opgold.golden.defects.declaration import Defect

CPU = "cpu"  # the default
NO_BACKEND = "no_backend"


@dataclass(frozen=True, kw_only=True)
class Abilities:
    """What a result of the backend can be evidence of. The report names what it lacks."""

    real_hardware: bool = False  # an NPU computes, so its results are device results and it tells the SoC itself
    statuses: bool = False  # it answers a bad call with an error status, so negative cases run
    views: bool = False  # the kernel gets a view with its real strides
    guards: bool = False  # it sees stray writes, and elements that were left unwritten
    timing: bool = False  # it fills the column device_ms
    devices: bool = False  # it takes --devices
    graph: bool = False  # it runs a case as a GE graph, and so tests the operator's shape inference
    simulator: bool = False  # real kernels compute, but on a simulator of the NPU
    sanitizer: bool = False  # a sanitizer watches each kernel
    is_peer: bool = False  # it is the torch implementation itself, which the dual policies compare with

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, has in vars(self).items() if has)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What the user has asked for."""

    backend: str = CPU
    soc: str = ""  # whose contracts apply; empty where real hardware is to tell it
    chip: Chip | None = None  # with `soc`, of which it may only borrow the contracts
    cann: CannVersion | None = None  # of --cann
    device: int = 0
    deterministic: bool = False  # the runs of a case will be compared bit for bit
    timeout: float = DEFAULT_TIMEOUT  # seconds for one call
    saturation: bool = False
    spares_known_crashes: bool = False  # a known defect that has crashed the worker a few times is not called again
    options: Mapping[str, Any] = field(default_factory=dict)  # each one that the backend declares
    catalogue: Catalogue = field(default_factory=Catalogue)
    valid_cases_like: Callable[[Case], Sequence[Case]] | None = None  # core cases that compute through the same API


@dataclass(frozen=True, kw_only=True)
class Machine:
    """What a host has for a backend. It comes from a remote worker as JSON."""

    versions: Mapping[str, str] = field(default_factory=dict)  # by the name of the software
    chip: str = ""
    soc: str = ""  # whose contract the chip has
    devices: int | None = None
    simulated: bool = False  # though the backend is meant for real hardware
    details: Mapping[str, Any] = field(default_factory=dict)  # for the backend's own use


@dataclass(frozen=True, kw_only=True, eq=False)
class Backend:
    """
    A subclass needs only `compute`. One that checks more than values overrides `observe` instead.

    It is pickled to each worker, so it starts nothing until it is used: keep such state in a `cached_property`.
    """

    settings: Settings = field(default_factory=Settings)
    machine: Machine = field(default_factory=Machine)

    abilities: ClassVar[Abilities] = Abilities()
    options: ClassVar[tuple[Option, ...]] = ()

    @classmethod
    def probe(cls, settings: Settings) -> Machine:
        """Called on each host before any case runs. Raises `InputError` if the backend cannot run there."""
        return Machine()

    @classmethod
    def abilities_with(cls, options: Mapping[str, Any]) -> Abilities:
        """For a backend whose options decide them."""
        return cls.abilities

    @property
    def able(self) -> Abilities:
        return self.abilities_with(self.settings.options)

    @property
    def name(self) -> str:
        return self.settings.backend

    @cached_property
    def cann(self) -> CannVersion | None:
        """Whose contracts apply: that of --cann, or else the machine's. None if it is unknown."""
        return self.settings.cann or version_in(self.machine.versions.get("CANN", ""))

    @property
    def on_device(self) -> bool:
        return self.able.real_hardware and not self.machine.simulated

    @property
    def caveat(self) -> str:
        """For the report of a run in which no NPU took part: what a pass is worth."""
        return f"The {self.name} backend does not declare real hardware, so a pass is not a device result."

    @property
    def subject(self) -> str:
        """For the title of the report: what is called, and where, if the name of the backend does not tell."""
        return ""

    @property
    def timing(self) -> str | None:
        """With --timing, the state of the cache. A backend that takes it has a `clock`, and can `measure`."""
        return self.settings.options.get(TIMING.name) if TIMING in self.options else None

    @property
    def clock(self) -> str:
        """What its times are read from. Times of different clocks are never compared."""
        return ""

    @property
    def defects(self) -> Sequence["Defect"]:
        """Upstream's known ones that its calls can meet. Its results name those that they do in `defect_triggers`."""
        return ()

    @property
    def own_files(self) -> set[Path]:
        """The user's code that its results depend on. A run is not resumed once that has changed."""
        return set(imports.user_files_behind(Path(inspect.getfile(type(self))).resolve()))

    @property
    def copies(self) -> int:
        """How often the host holds each tensor of a case at once, with the inputs and the golden."""
        return 3

    def memory_for(self, case: Case) -> int:
        """The bytes that the host needs for it, on the high side."""
        return memory_for(case, self.copies)

    def check(self, cases: Sequence[Case]) -> None:
        """Raises `InputError` if the options do not fit the selected cases."""

    def options_for(self, case: Case) -> Mapping[str, Any]:
        """Those that run this case again alone."""
        return self.settings.options

    def columns(self, case: Case) -> Mapping[str, Any]:
        """Of the result, as far as they are known without running the case."""
        return {"chip": self.machine.chip}

    def lacks(self, case: Case) -> Diagnosis | None:
        """Why the backend cannot run the case on any host. It is asked before workers start."""
        if case.expect == "reject" and not self.able.statuses:
            return Diagnosis("skip", "no_statuses", f"the {self.name} backend gives no error status for a bad call")
        return None

    def skip_reason(self, case: Case) -> Diagnosis | None:
        """Why the case cannot run on this host. It is asked before the data is made."""
        return None

    def compute(self, case: Case, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        """The outputs by name. `StatusError` rejects the call, and `NotImplementedError` skips the case."""
        raise TypeError(f"the {self.name} backend defines neither compute nor observe")

    def observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        runs = Runs()
        for _ in range(repeat):
            try:
                arrays = self.compute(case, {name: array_of(tensor) for name, tensor in inputs.items()})
            except NotImplementedError as error:
                message = str(error) or f"the {self.name} backend does not implement this call"
                return Observation(diagnosis=Diagnosis("skip", "not_supported", message))
            except StatusError as error:
                return Observation(diagnosis=_by_status(case, error.status), columns={"status": error.status})
            if case.expect == "reject":
                return Observation(diagnosis=_by_status(case, None))
            runs = runs.and_then(_outputs(case, arrays))
        return Observation(runs, columns={"calls": repeat})

    def measure(self, case: Case, inputs: Mapping[str, Tensor], sitting: int) -> Estimate | None:
        """The time of a case that has passed, as `sampled` gives it. Raises `DiagnosisError`."""
        raise TypeError(f"the {self.name} backend does not time its kernels")

    def close(self) -> None:
        pass


class StatusError(Exception):
    """From `compute`: the call was rejected with this status of CANN's."""

    def __init__(self, status: int) -> None:
        super().__init__(f"status {status}")
        self.status = status


def _by_status(case: Case, status: int | None) -> Diagnosis:
    validation = case.validation
    if case.expect == "ok":
        return Diagnosis("fail", "wrongly_rejected", f"the call is valid, but got the status {status}", "status")
    breaks, allowed = f"the call breaks {', '.join(validation.broken)}", " or ".join(map(str, validation.statuses))
    if status in validation.statuses:
        return Diagnosis("pass", "", f"{breaks}, and got the status {status}", "status")
    if not validation.statuses or (status is not None and validation.unchecked):
        return Diagnosis("skip", "unchecked_rule", f"{breaks}, which a device need not check")
    if status is None:
        return Diagnosis("fail", "wrongly_accepted", f"{breaks} and should get {allowed}, but was accepted", "status")
    return Diagnosis("fail", "wrong_status", f"{breaks} and should get {allowed}, but got {status}", "status")


def _outputs(case: Case, arrays: Mapping[str, Array]) -> Outputs:
    if not isinstance(arrays, Mapping):
        raise TypeError(f"compute returns a dict with {', '.join(case.outputs)}, not {type(arrays).__name__}")
    if missing := [name for name in case.outputs if arrays.get(name) is None]:
        raise DiagnosisError(Diagnosis("fail", "unwritten", f"the backend gave no {' and no '.join(missing)}"))
    return {name: tensor_of(np.asarray(arrays[name]), spec.dtype) for name, spec in case.outputs.items()}
