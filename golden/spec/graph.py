"""A case as one node of a GE graph: the operator's type, what is on each of its ports, and its attributes."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from opgold.golden.tensor.tensors import TensorSpec


class AttrType(Enum):
    """Each as `ATTR` in a proto spells it. The comments give the Python type of a value; a list is a tuple."""

    INT = "Int"
    FLOAT = "Float"
    BOOL = "Bool"
    STRING = "String"
    TYPE = "Type"  # a DType
    TENSOR = "Tensor"  # a TensorSpec whose fill is `Values`
    BYTES = "Bytes"  # bytes
    LIST_INT = "ListInt"
    LIST_FLOAT = "ListFloat"
    LIST_BOOL = "ListBool"
    LIST_STRING = "ListString"
    LIST_TYPE = "ListType"
    LIST_TENSOR = "ListTensor"
    LIST_LIST_INT = "ListListInt"


@dataclass(frozen=True)
class Attr:
    name: str
    type: AttrType
    value: Any


@dataclass(frozen=True)
class Member:
    """
    One tensor on a port.

    `spec` has the dtype, and the shape and format of the storage. A view in it is ignored: a graph has none.
    With a `name`, the port holds the elements of that input or output of the case in row-major order, so `spec` may
    be a reshape of it. Without one, an input is a constant that `spec.fill` gives, and an output is not judged.
    """

    spec: TensorSpec
    name: str = ""
    axes: tuple[int, ...] | None = None  # the port holds `transpose(the case's tensor, axes)`
    origin_shape: tuple[int, ...] | None = None  # by default, as stored
    origin_format: str | None = None


@dataclass(frozen=True)
class Port:
    name: str  # in the proto
    members: tuple[Member, ...]  # none if it is absent; several only in a list
    is_list: bool = False  # DYNAMIC_INPUT or DYNAMIC_OUTPUT
    value_dependent: bool = False  # an input that the host reads, so it is a Const node and not a Data node
    shape_from_data: bool = False  # an output whose shape is known only after the run; `spec` has the largest


@dataclass(frozen=True)
class GraphCall:
    """It has every port of the proto, in order, absent ones too. Attributes that it leaves out keep their defaults."""

    type: str  # as REG_OP names it
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    attributes: tuple[Attr, ...] = ()
    # Of the rules that a negative case breaks, those that neither GE nor the operator checks, or that a node cannot
    # break. The case is skipped if it breaks no other.
    unchecked: tuple[str, ...] = ()


def members_of(ports: tuple[Port, ...]) -> Iterator[tuple[Port, Member]]:
    return ((port, member) for port in ports for member in port.members)
