"""The parameters of a function that no operator declares: a TTK row, read against the installed header."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgold.golden.spec.signature import ARRAY_ELEMENTS, CType, Parameter
from opgold.golden.tensor.codes import DTYPE_CODES
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.ttk.row import KERNEL, Row, Slot
from opgold.system.errors import InputError, describe

_TENSORS, _SCALARS = (CType.TENSOR, CType.TENSOR_LIST), (CType.SCALAR, CType.SCALAR_LIST)
_WHOLE = {
    CType.BOOL: range(2),
    CType.INT8: range(-(2**7), 2**7),
    CType.INT32: range(-(2**31), 2**31),
    CType.INT64: range(-(2**63), 2**63),
    CType.UINT64: range(2**64),
    CType.DTYPE: range(-1, 2**31),
}


def parameters_for(row: Row, signature: Sequence[tuple[str, str]]) -> list[Parameter]:
    """Tensors and scalars bind in order, and the rest by name. Raises `InputError` where they do not fit."""
    row = _as_generated(row, signature) if row.level == KERNEL else row
    by_name = {slot.name: slot for slot in row.inputs + row.outputs}
    slots = [by_name[name] for name in row.parameters if name in by_name]
    bound: dict[int, Slot] = {}
    for what, kinds in (("tensors", _TENSORS), ("scalars", _SCALARS)):
        given = [slot for slot in slots if slot.is_scalar == (kinds is _SCALARS)]
        places = [at for at, (_, kind) in enumerate(signature) if CType(kind) in kinds]
        if len(given) != len(places):
            raise InputError(f"it has {len(given)} {what}, and the function takes {len(places)}")
        bound |= dict(zip(places, given, strict=True))
    return [
        _of_slot(row, name, CType(kind), bound[at]) if at in bound else _of_attribute(row, name, CType(kind))
        for at, (name, kind) in enumerate(signature)
    ]


def _as_generated(row: Row, signature: Sequence[tuple[str, str]]) -> Row:
    """
    A kernel row, as the row of the function that is generated from its definition.

    That has the inputs, the attributes and the outputs, but for those that are named like an input and overwrite it.
    """
    proto, names = row.node.proto, {key_of(name): (name, kind) for name, kind in signature}
    assert proto
    given = {each.name: each.default for each in proto.attributes if each.default is not None} | dict(row.attributes)
    attributes = {names[key_of(name)][0]: value for name, value in given.items() if key_of(name) in names}
    absent = [Slot(name=port.name, members=(None,), dtypes=(None,)) for port in proto.inputs[len(row.inputs) :]]
    inputs = []
    for slot in (*row.inputs, *absent):
        name, kind = names.get(key_of(slot.name), (slot.name, CType.TENSOR.value))
        if CType(kind) in _TENSORS:
            inputs.append(slot)
        elif slot.name in row.constants or not any(slot.members):  # the host reads it, so it is passed as an array
            constant = row.constants.get(slot.name)
            attributes[name] = constant and np.ravel(constant.value).tolist()
    of_inputs = {slot.name for slot in inputs}
    outputs = [
        slot.model_copy(update={"reuses": port.name}) if port.name in of_inputs else slot
        for slot, port in zip(row.outputs, proto.outputs, strict=False)
    ]
    parameters = tuple(slot.name for slot in (*inputs, *outputs) if not slot.reuses)
    attributes = {name: value for name, value in attributes.items() if CType(dict(signature)[name]) not in _TENSORS}
    return replace(row, inputs=tuple(inputs), outputs=tuple(outputs), parameters=parameters, attributes=attributes)


def key_of(name: str) -> str:
    """keep_dims is keepDimsOptional."""
    return re.sub("(Optional|Ref)$|_in__$|_", "", name).lower()


def _of_slot(row: Row, name: str, kind: CType, slot: Slot) -> Parameter:
    if name != slot.name and name in row.attributes:
        raise InputError(f"it gives {name} a value, but its golden took that parameter for {slot.name}; give --headers")
    if slot.members == (None,) and not slot.is_list:
        return Parameter(name, CType.SCALAR, _always(None))  # any null pointer
    if slot.is_list != (kind in (CType.TENSOR_LIST, CType.SCALAR_LIST)):
        raise InputError(f"{name} is {kind.value}, but the row has {'a list' if slot.is_list else 'no list'} there")
    members = tuple(member or "" for member in slot.members)
    becomes = [member or "" for output in row.outputs if output.reuses == slot.name for member in output.members]
    return Parameter(name, kind, members if slot.is_list else members[0], tuple(becomes))


def _of_attribute(row: Row, name: str, kind: CType) -> Parameter:
    value = row.attributes.get(name)
    if name not in row.attributes and not name.endswith("Optional"):
        raise InputError(f"its attributes have no {name}")
    if value is None and (kind in ARRAY_ELEMENTS or kind is CType.STRING):
        return Parameter(name, kind, _always(None))
    if kind in ARRAY_ELEMENTS:
        items = value if isinstance(value, list | tuple) else [value]
        return Parameter(name, kind, _always([_checked(name, ARRAY_ELEMENTS[kind], item) for item in items]))
    if kind is CType.DTYPE and isinstance(value, str):
        value = DTYPE_CODES[dtype_named(value).name]
    return Parameter(name, CType.INT32 if kind is CType.DTYPE else kind, _always(_checked(name, kind, value)))


def _checked(name: str, kind: CType, value: Any) -> Any:
    if kind is CType.STRING:
        if isinstance(value, str):
            return value
    elif isinstance(value, int | float):
        if kind not in _WHOLE:
            return float(value)
        if value % 1 == 0 and int(value) in _WHOLE[kind]:
            return int(value)
    raise InputError(f"{name} is {kind.value}, which cannot hold {describe(value)}")


def _always(value: Any) -> Callable[[], Any]:
    return lambda: value
