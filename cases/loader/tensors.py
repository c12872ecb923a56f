"""A tensor as an explicit case writes it."""

import math
from typing import Annotated, Any

from pydantic import Field

from opgold.cases.loader.cursor import Cursor
from opgold.cases.loader.data_files import read_file
from opgold.golden.spec.contract import OutputChanges
from opgold.golden.spec.fields import Count, DTypeName, FormatName, Number, Range, Shape
from opgold.golden.tensor import fills
from opgold.golden.tensor.literals import as_number, elements_of, typed_elements
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import MAX_RANK, ND, TensorSpec
from opgold.system.errors import InputError

_SOME_NUMBERS = Annotated[tuple[Number, ...], Field(min_length=1)]
_Finite = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_MEAN_AND_DEVIATION = tuple[_Finite, Annotated[_Finite, Field(ge=0)]]
_LARGEST_C0 = 1024
_KINDS_OF_DATA = ("values", "range", "among", "normal", "file")
_DESCRIPTOR: dict[str, Any] = {
    "dtype": DTypeName,
    "shape": Shape,
    "format": FormatName,
    "strides": Shape,
    "offset": Count,
    "storage_shape": Shape,
    "c0": Annotated[int, Field(strict=True, gt=0, le=_LARGEST_C0)],
    "packed_in": DTypeName,
}


def read_output(cursor: Cursor) -> OutputChanges:
    return {key: entry.read(_DESCRIPTOR[key]) for key, entry in cursor.entries(allowed=_DESCRIPTOR).items()}


def read_input(cursor: Cursor, declared_format: str = ND) -> TensorSpec:
    entries = cursor.entries(allowed=(*_DESCRIPTOR, *_KINDS_OF_DATA, "include", "key", "at", "padding"))
    if "dtype" not in entries and "file" not in entries:
        raise cursor.error("missing 'dtype'")
    described = {key: entries[key].read(annotation) for key, annotation in _DESCRIPTOR.items() if key in entries}
    fill: fills.Fill | None = None
    if "include" in entries and "range" not in entries:
        raise entries["include"].error("`include` needs a `range`")
    if "key" in entries and "file" not in entries:
        raise entries["key"].error("`key` needs a `file`")
    if len(kinds := [key for key in _KINDS_OF_DATA if key in entries]) > 1:
        raise entries[kinds[1]].error(f"give `{kinds[0]}` or `{kinds[1]}`, not both")
    if "file" in entries:
        is_whole = "dtype" in described and "shape" in described
        blocks = (
            TensorSpec(**described).but(format=described.get("format", declared_format)).blocks if is_whole else None
        )
        file = read_file(entries, described.get("dtype"), described.get("shape"), blocks)
        described |= {"dtype": file.saved.dtype, "shape": file.saved.shape}
        fill = fills.Computed(file)
    dtype = described["dtype"]
    if "values" in entries:
        shape, fill = _read_values(entries["values"], dtype)
        wanted = described.setdefault("shape", shape)
        if wanted != shape and (len(shape) > 1 or math.prod(shape) != math.prod(wanted)):
            raise entries["values"].error(f"the values have shape {list(shape)}, but `shape` is {list(wanted)}")
    elif "shape" not in described:
        raise cursor.error("missing 'shape' or 'values'")
    elif "range" in entries:
        fill = _read_range(entries["range"], entries.get("include"), dtype, math.prod(described["shape"]))
    elif "among" in entries:
        with entries["among"].blamed():
            typed_elements(dtype, numbers := entries["among"].read(_SOME_NUMBERS))
            fill = fills.among(dtype, numbers)
    elif "normal" in entries:
        fill = fills.Normal(*entries["normal"].read(_MEAN_AND_DEVIATION))
        with entries["normal"].blamed():
            elements_of(dtype, [int(fill.mean)])
    marks = _read_marks(entries["at"], dtype, math.prod(described["shape"])) if "at" in entries else ()
    if "padding" in entries:
        with entries["padding"].blamed():
            described["padding"] = typed_elements(dtype, [entries["padding"].read(Number)]).tobytes()
    return TensorSpec(**described, fill=fill, marks=marks)


def _read_marks(cursor: Cursor, dtype: DType, size: int) -> fills.Marks:
    marks = []
    for key, entry in cursor.entries().items():
        with entry.blamed():
            position = as_number(key)
            if not isinstance(position, int) or not -size <= position < size:
                raise InputError(f"{key} is not a valid index among {size} elements")
            marks.append((position, typed_elements(dtype, [entry.read(Number)]).tobytes()))
    return tuple(marks)


def _read_range(bounds: Cursor, planted: Cursor | None, dtype: DType, size: int) -> fills.Fill:
    if not (planted or bounds.is_list) and bounds.data() == "bits":
        return fills.AnyBits()
    include = ()
    if planted:
        include = planted.read(tuple[Number, ...])
        with planted.blamed():
            typed_elements(dtype, include)
        if 2 * len(include) > size:
            raise planted.error(
                f"{len(include)} values to include need a tensor of {2 * len(include)} elements or more"
            )
    if not bounds.is_list and bounds.data() == "finite":
        return fills.AnyFinite(elements_of(dtype, include).tobytes())
    low, high = bounds.read(Range)
    with bounds.blamed():
        return fills.uniform(dtype, low, high, include)


def _read_values(cursor: Cursor, dtype: DType) -> tuple[Shape, fills.Values]:
    shape, level = [], [cursor]
    while level and level[0].is_list:
        rows = [row.items() for row in level]
        for row, items in zip(level, rows, strict=True):
            if len(items) != len(rows[0]):
                raise row.error(f"this row has {len(items)} items, but the first has {len(rows[0])}")
        shape.append(len(rows[0]))
        level = [item for items in rows for item in items]
    if len(shape) > MAX_RANK:
        raise cursor.error(f"the values have rank {len(shape)}; the limit is {MAX_RANK}")
    try:
        return tuple(shape), fills.Values(typed_elements(dtype, [as_number(item.data()) for item in level]).tobytes())
    except InputError:
        for item in level:  # again, slowly, to name the element
            with item.blamed():
                typed_elements(dtype, [as_number(item.data())])
        raise
