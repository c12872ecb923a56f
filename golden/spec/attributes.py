"""The attributes of a declaration, read off its reference and its prototypes."""

import inspect
import types
import typing
from collections.abc import Callable, Collection, Sequence
from functools import reduce
from operator import or_
from typing import Any

from opgold.golden.spec import by_name
from opgold.golden.spec.fields import Count, DTypeName, Flag, Int, Int8, Int32, Ints, Number, Real, Text
from opgold.golden.spec.operator import EXTRA_ARGUMENTS, Api, Attribute, actual_key
from opgold.golden.spec.prototypes import TENSOR_TYPES
from opgold.golden.spec.signature import NULL, CType
from opgold.golden.tensor.number_types import DType

_EMPTY = inspect.Parameter.empty
_OF_C_TYPE: dict[CType, Any] = {
    CType.SCALAR: Number,
    CType.SCALAR_LIST: tuple[Number, ...],
    CType.INT_ARRAY: Ints,
    CType.FLOAT_ARRAY: tuple[Real, ...],
    CType.BOOL_ARRAY: tuple[Flag, ...],
    CType.STRING: Text,
    CType.BOOL: Flag,
    CType.INT8: Int8,
    CType.INT32: Int32,
    CType.INT64: Int,
    CType.UINT64: Count,
    CType.FLOAT: Real,
    CType.DOUBLE: Real,
    CType.DTYPE: DTypeName,
}
_OF_PYTHON_TYPE: dict[Any, Any] = {
    bool: Flag,
    int: Int,
    float: Real,
    complex: Number,
    str: Text,
    tuple: Ints,
    tuple[int, ...]: Ints,
    DType: DTypeName,
}


def named_by(reference: Callable[..., Any], tensors: Collection[str]) -> list[str]:
    others = (*tensors, *map(actual_key, tensors), *EXTRA_ARGUMENTS)
    return [name for name in by_name.names_taken(reference) if name not in others]


def attributes_of(
    reference: Callable[..., Any], tensors: Collection[str], apis: Sequence[Api], stated: Sequence[Attribute]
) -> tuple[Attribute, ...]:
    """In the order of the reference, unless `stated` has all that it names."""
    whole = {each.name: each for each in stated}
    taken = {each.name: each for each in by_name.parameters_of(reference)}
    passed = {
        each.source: each.type
        for api in apis
        for each in api.parameters
        if isinstance(each.source, str) and each.source not in (*tensors, NULL) and each.type not in TENSOR_TYPES
    }
    chosen = {name: value for api in reversed(apis) for name, value in api.given.items()}
    names = named_by(reference, tensors)
    order = dict.fromkeys([*([] if whole.keys() >= set(names) else names), *whole, *passed, *chosen])
    return tuple(
        whole.get(name)
        or _attribute(taken.get(name) or by_name.parameter(name, default=chosen.get(name, _EMPTY)), passed.get(name))
        for name in order
    )


def _attribute(parameter: inspect.Parameter, c_type: CType | None) -> Attribute:
    annotation, default = parameter.annotation, None if parameter.default is _EMPTY else parameter.default
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        annotation = reduce(or_, (each for each in typing.get_args(annotation) if each is not types.NoneType))
    if annotation is Any or annotation in _OF_PYTHON_TYPE:
        plain = annotation if annotation is not Any else DType if isinstance(default, DType) else type(default)
        annotation = _OF_C_TYPE[c_type] if c_type and plain is not DType else _OF_PYTHON_TYPE.get(plain)
    if annotation is None:
        raise ValueError(f"{parameter.name} is not an input, and as an attribute it needs an annotation or a default")
    is_optional = parameter.default is None
    is_pointer = is_optional or bool(c_type and c_type.value.startswith("acl") and c_type.value.endswith("*"))
    default = float(default) if annotation == Real and default is not None else default
    return Attribute(parameter.name, annotation, default, is_pointer, is_optional)
