"""A kernel row as one node of a graph: its slots are the ports of the proto, and its attributes get their types."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from opgold.golden.cann_sources.records import Attribute, Parameter
from opgold.golden.spec.graph import Attr, AttrType, GraphCall, Member, Port
from opgold.golden.tensor.codes import DTYPE_CODES
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.ttk.row import COMPLEX32, KERNEL, UINT1, Row, Slot
from opgold.system.errors import InputError, NotCoveredError, describe

_DTYPES = {code: name for name, code in DTYPE_CODES.items()}
_COUNT = "N"  # the attribute that repeats the length of a list, by GE's custom


def call_for(row: Row, specs: Mapping[str, TensorSpec]) -> GraphCall:
    """Raises `NotCoveredError`. As in TTK, an attribute that the operator lacks is only for the plugin."""
    if row.level != KERNEL:
        raise NotCoveredError(f"the row calls {row.op}, which is an aclnn function and no node of a graph")
    if not (proto := row.node.proto):
        raise NotCoveredError(row.node.why_no_proto)
    if odd := {COMPLEX32, UINT1} & set(row.dtypes.values()):
        raise NotCoveredError(f"opgold cannot pass a tensor of {odd.pop()} to a graph")
    given = {name.removesuffix("_in__"): value for name, value in row.attributes.items() if value is not None}
    if listed := next((slot for slot in row.inputs if slot.is_list), None):
        given.setdefault(_COUNT, len(listed.members))
    if missing := [each.name for each in proto.attributes if each.required and each.name not in given]:
        raise NotCoveredError(f"{proto.type} needs the attribute {missing[0]}, which the row lacks")
    return GraphCall(
        proto.type,
        _ports(row, "input", proto.inputs, row.inputs, specs),
        _ports(row, "output", proto.outputs, row.outputs, specs),
        tuple(_attribute(each, given[each.name]) for each in proto.attributes if each.name in given),
    )


def _ports(
    row: Row, side: str, declared: Sequence[Parameter], slots: Sequence[Slot], specs: Mapping[str, TensorSpec]
) -> tuple[Port, ...]:
    """By name where all names are the proto's, as a definition may have another order; and otherwise by place."""
    names = [each.name for each in declared]
    if any(member for slot in slots[len(names) :] for member in slot.members):
        raise NotCoveredError(f"the row has {len(slots)} {side}s, and the proto has {', '.join(names) or 'none'}")
    is_named = all(slot.name in names for slot in slots)
    places = (
        {slot.name: at for at, slot in enumerate(slots)}
        if is_named
        else dict(zip(names, range(len(slots)), strict=False))
    )
    ports = []
    for port in declared:
        at = places.get(port.name)
        members = () if at is None else _members(row, side, at, slots[at], specs)
        if len(members) > 1 and port.kind != "list":
            raise NotCoveredError(f"the row has a list for {port.name}, which is one tensor")
        if not members and port.kind == "required" and side == "input":
            raise NotCoveredError(f"the row has no {port.name}, which is not optional")
        slot = "" if at is None else slots[at].name
        is_constant = side == "input" and (port.value_dependent or slot in row.constants)
        ports.append(Port(port.name, members, port.kind == "list", is_constant, slot in row.open_outputs))
    return tuple(ports)


def _members(row: Row, side: str, at: int, slot: Slot, specs: Mapping[str, TensorSpec]) -> tuple[Member, ...]:
    shapes, formats = (row.keywords[f"{side}_ori_{what}"][at] for what in ("shapes", "formats"))
    origins = zip(shapes, formats, strict=True) if slot.is_list else [(shapes, formats)]
    return tuple(
        # In one format there is one shape. That of the case counts, as the golden may have corrected the row.
        Member(specs[name], name) if written == specs[name].format else Member(specs[name], name, None, shape, written)
        for name, (shape, written) in zip(slot.members, origins, strict=True)
        if name
    )


def _attribute(declared: Attribute, value: Any) -> Attr:
    with suppress(InputError, LookupError, TypeError):
        return Attr(declared.name, declared.type, _typed(declared.type.value, value))
    raise NotCoveredError(
        f"the attribute {declared.name} is {declared.type.value}, which cannot hold {describe(value)}"
    )


def _typed(kind: str, value: Any) -> Any:
    if kind.startswith("List"):
        items = value if isinstance(value, list | tuple) else [value]
        if kind == AttrType.LIST_INT.value and all(isinstance(each, list | tuple) for each in items):
            items = [item for each in items for item in each]  # pads, written in pairs
        return tuple(_typed(kind.removeprefix("List"), each) for each in items)
    match AttrType(kind), value:
        case _, [only]:
            return _typed(kind, only)
        case AttrType.INT, int() | float() if value % 1 == 0 and -(2**63) <= value < 2**63:
            return int(value)
        case AttrType.INT, str():
            return DTYPE_CODES[dtype_named(value).name]
        case AttrType.FLOAT, int() | float():
            return float(value)
        case AttrType.BOOL, int() if value in (0, 1):
            return bool(value)
        case AttrType.STRING, str():
            return value
        case AttrType.TYPE, int() | str():
            return dtype_named(value if isinstance(value, str) else _DTYPES[value])
    raise TypeError(kind)
