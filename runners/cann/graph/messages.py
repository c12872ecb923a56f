"""What the graph worker is asked, and what it answers. Plain data, in GE's own codes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opgold.runners.cann.runtime.messages import Status

Options = Mapping[str, str]


@dataclass(frozen=True)
class Initialize:
    """Answered with whether GE is opgold's own simulation."""

    bridge: Path
    options: Options


@dataclass(frozen=True)
class Exists:
    """Answered with whether GE has a proto of the type."""

    type: str


@dataclass(frozen=True)
class Desc:
    dtype: int
    shape: tuple[int, ...]
    format: int = 0
    origin_format: int = 0
    origin_shape: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Value:
    desc: Desc
    data: bytes | int  # or so many zero bytes, which take no memory


@dataclass(frozen=True)
class Items:
    """A C array."""

    kind: str  # the type of a single attribute, or "Size"
    values: tuple[Any, ...]


@dataclass(frozen=True)
class Input:
    value: Value
    declared: Desc | None  # what its Data node says of it; None for a Const node


@dataclass(frozen=True)
class InputPort:
    name: str
    members: tuple[Input, ...]
    is_list: bool


@dataclass(frozen=True)
class OutputPort:
    name: str
    members: tuple[Desc, ...]  # what GE is told before it infers the rest
    is_list: bool


@dataclass(frozen=True)
class Node:
    """One graph, to be built and run. Answered with a `Reply`."""

    type: str
    inputs: tuple[InputPort, ...]
    outputs: tuple[OutputPort, ...]
    attributes: tuple[tuple[str, str, Any], ...]  # the name, the type as a proto spells it, and the value
    options: Options  # of its session
    runs: int = 1
    reads_back: bool = True
    faults: tuple[str, ...] = ()  # for the simulated GE to plant
    fallback: Any = None  # for the simulated GE: the operator in Python

    @property
    def size(self) -> int:
        data = (member.value.data for port in self.inputs for member in port.members)
        return sum(each if isinstance(each, int) else len(each) for each in data)


@dataclass(frozen=True)
class Reply:
    runs: tuple[tuple[Value, ...], ...] = ()  # the outputs of each; a run that repeats an earlier one is that object
    error_status: Status | None = None
    fault: Status | None = None  # of the device, so the worker ends
