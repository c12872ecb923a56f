"""A row of a TTK table as a plugin sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from opgold.golden.cann_sources.records import Proto
from opgold.golden.spec.fields import Record
from opgold.golden.ttk.blocks import Blocks

_T = TypeVar("_T")
Level = Literal["kernel", "aclnn"]
KERNEL: Level = "kernel"
ACLNN: Level = "aclnn"
# Types that are held in another, as in TTK: float16 with a last axis of two, and uint8 with eight to a byte.
COMPLEX32, UINT1 = "complex32", "uint1"


class Slot(Record):
    """One parameter: a tensor or a scalar, or a list of them."""

    name: str
    members: tuple[str | None, ...]  # their names among the case's arguments; None is absent
    dtypes: tuple[str | None, ...]
    is_list: bool = False
    is_scalar: bool = False
    reuses: str = ""  # of an output that is computed in place: the slot of that input
    is_listed: bool = True  # false for a parameter that is written, but that the row does not name as an output

    def nested(self, values: Sequence[_T]) -> _T | list[_T]:
        return list(values) if self.is_list else values[0]


@dataclass(frozen=True)
class Member:
    """A function or class of a plugin file."""

    file: Path
    name: str


@dataclass(frozen=True)
class Plugin:
    golden: Member | None = None
    input: Member | None = None
    spec: Member | None = None  # its members come before the other two
    parameters: tuple[str, ...] = ()  # the positional ones of its golden, as far as parsing tells
    promote: bool = False
    timeout: float = field(default=0, compare=False)

    @property
    def members(self) -> list[Member]:
        return [member for member in (self.spec, self.golden, self.input) if member]

    @property
    def home(self) -> Path:
        return self.members[0].file.parent


class Constant(NamedTuple):
    """The attribute that gives an input its values."""

    key: str
    value: Any


@dataclass(frozen=True)
class Node:
    """How a kernel is reached, as the operator's folder tells."""

    proto: Proto | None = None
    why_no_proto: str = ""
    api: str = ""  # the aclnn function that is generated from its definition


@dataclass(frozen=True, kw_only=True)
class Row:
    level: Level = KERNEL
    op: str  # as written: an operator or an aclnn function
    name: str = ""  # as written
    inputs: tuple[Slot, ...] = ()
    outputs: tuple[Slot, ...] = ()
    parameters: tuple[str, ...] = ()  # what a plugin gets by position: names of slots and attributes
    attributes: Mapping[str, Any] = field(default_factory=dict)
    keywords: Mapping[str, Any] = field(default_factory=dict)  # what a plugin is told of the row besides
    ranges: tuple[Any, ...] = ()  # and what only an input function is told
    cells: Mapping[str, str] = field(default_factory=dict)
    blocks: Mapping[str, Blocks] = field(default_factory=dict)  # by input
    closeness: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by output, its constants for `close`
    plugin: Plugin | None = None
    node: Node = field(default_factory=Node)
    constants: Mapping[str, Constant] = field(default_factory=dict)  # by slot
    open_outputs: tuple[str, ...] = ()  # slots whose shape depends on the data
    example: str = ""  # the case that it has grown from; such a row is only probably valid

    @property
    def api(self) -> str:
        return self.op if self.level == ACLNN else self.node.api

    @property
    def dtypes(self) -> dict[str, str]:
        """By member, as TTK names them."""
        pairs = (pair for slot in self.inputs + self.outputs for pair in zip(slot.members, slot.dtypes, strict=True))
        return {member: dtype for member, dtype in pairs if member and dtype}


def members_of(slots: Sequence[Slot]) -> tuple[str, ...]:
    return tuple(member for slot in slots for member in slot.members if member)
