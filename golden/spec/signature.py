"""The C signature of an aclnn function, and how the arguments of an operator fill it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any


class CType(Enum):
    """Each as a header spells it, without `const`."""

    TENSOR = "aclTensor*"
    TENSOR_LIST = "aclTensorList*"
    SCALAR = "aclScalar*"
    SCALAR_LIST = "aclScalarList*"
    INT_ARRAY = "aclIntArray*"
    FLOAT_ARRAY = "aclFloatArray*"
    BOOL_ARRAY = "aclBoolArray*"
    STRING = "char*"
    BOOL = "bool"
    INT8 = "int8_t"
    INT32 = "int32_t"  # also `int`
    INT64 = "int64_t"
    UINT64 = "uint64_t"
    FLOAT = "float"
    DOUBLE = "double"
    DTYPE = "aclDataType"


NULL = ""  # the source of a pointer that no argument fills
ARRAY_ELEMENTS = {CType.INT_ARRAY: CType.INT64, CType.FLOAT_ARRAY: CType.FLOAT, CType.BOOL_ARRAY: CType.BOOL}
INTEGER_RANGES = {
    CType.BOOL: range(2),
    CType.INT8: range(-(2**7), 2**7),
    CType.INT32: range(-(2**31), 2**31),
    CType.INT64: range(-(2**63), 2**63),
    CType.UINT64: range(2**64),
}


@dataclass(frozen=True)
class Parameter:
    """
    One parameter of the first phase. Whether it is written follows from `source`, since `const` does not tell.

    `source` names an argument of the operator, or several for a list. Except for tensors it can also be a function
    of the arguments and of `data`, the inputs as `Tensor`. A scalar is a `Tensor` of one element. The parameter is
    null where its argument is, or one that the function does not mark `| None`.
    """

    name: str  # in the header
    type: CType
    source: str | tuple[str, ...] | Callable[..., Any]
    becomes: tuple[str, ...] = ()  # in place: the outputs that the inputs in `source` hold after the call
    required: bool = False  # for a pointer that a function fills: the API refuses a null, so that is a negative case
