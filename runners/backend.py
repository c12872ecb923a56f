"""What a backend is, and which there are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from opgold.golden.case import Case
from opgold.golden.errors import InputError, unknown_name
from opgold.golden.tensor import Tensor
from opgold.runners import cpu

_PLANNED = ("aclnn", "sim")


@dataclass(frozen=True)
class Backend:
    name: str
    on_device: bool
    call: Callable[[Case, Mapping[str, Tensor]], Mapping[str, Tensor] | None]  # None: it refused the call


CPU = Backend("cpu", on_device=False, call=cpu.call)


def backend_named(name: str) -> Backend:
    if name in _PLANNED:
        raise InputError(f"this version of opgold has no {name} backend, only cpu; nothing was run")
    if name != CPU.name:
        raise unknown_name("backend", name, [CPU.name])
    return CPU
