"""The columns that kernel rows and aclnn rows have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from opgold.cases.importers.ranges import constant_spec
from opgold.cases.importers.slots import Shapes, is_flat, is_sequence
from opgold.cases.importers.tables import Line
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.ttk.row import Slot
from opgold.system.errors import InputError, describe

SAME_NAMES = {"axis": "axes", "axes": "axis"}  # TTK takes either for the other
_ATTRIBUTES = ("attributes", *(f"attributes{number}" for number in range(1, 10)))


def attributes_of(line: Line) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for column in filter(line.cells.__contains__, _ATTRIBUTES):
        value = line.value(column) or {}
        if not (isinstance(value, dict) and all(isinstance(key, str) for key in value)):
            raise InputError(f"{column}: expected {{'name': value, ...}}, not {describe(value)}")
        attributes |= value
    return attributes


def chip_name(soc: str) -> str:
    """As TTK spells it."""
    return "Ascend" + soc.removeprefix("ascend").upper()


def with_constants(slot: Slot, specs: Mapping[str, TensorSpec], value: Any) -> dict[str, TensorSpec]:
    """Of a list, one number fills every member. Otherwise each has a value of its own."""
    count = len(slot.members)
    values = list(value) if slot.is_list and is_sequence(value) else [value]
    if len(values) not in (1, count):
        raise InputError(f"attributes: {slot.name} has {len(values)} values for a list of {count}")
    triples = zip(slot.members, slot.dtypes, values * count, strict=False)
    return {name: constant_spec(slot.name, dtype, specs[name], each) for name, dtype, each in triples if name and dtype}


def specs_of(slots: Sequence[Slot], flat: Sequence[TensorSpec | None], formats: Sequence[str]) -> dict[str, TensorSpec]:
    triples = zip((member for slot in slots for member in slot.members), flat, formats, strict=True)
    return {name: replace(spec, format=written) for name, spec, written in triples if name and spec}


def closeness_of(line: Line, outputs: Sequence[Slot]) -> dict[str, dict[str, float]]:
    """For `close` and `cosine`. The second of a pair of tolerances is the share that may miss."""
    members = [member for slot in outputs for member in slot.members]
    shapes = Shapes(line, tuple(len(slot.members) if slot.is_list else None for slot in outputs), ((),) * len(members))
    pairs, absolutes = (
        shapes.fitted(column, *is_one, surplus=True)
        for column, is_one in (("precision_tolerances", [is_flat]), ("absolute_precision", []))
    )
    closeness = {}
    for name, pair, atol in zip(members, pairs, absolutes, strict=True):
        rtol, misses = (*pair, None, None)[:2] if is_sequence(pair) else (pair, None)
        constants = {"close": rtol, "cosine": rtol, "close_misses": misses, "close_atol": atol}
        if wrong := [
            each
            for each in constants.values()
            if not (each is None or (type(each) in (int, float) and 0 <= each < 1e300))
        ]:
            raise InputError(f"precision_tolerances or absolute_precision: {describe(wrong[0])} is not a tolerance")
        if name:
            closeness[name] = {key: float(value) for key, value in constants.items() if value is not None}
    return closeness
