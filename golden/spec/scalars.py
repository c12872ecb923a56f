"""A scalar that an aclnn function converts to the dtype of a tensor."""

from collections.abc import Mapping, Sequence
from typing import Any

from opgold.golden.spec.fields import Number
from opgold.golden.spec.rules import INVALID, Rule, Status
from opgold.golden.tensor import dtypes, fills, promotion
from opgold.golden.tensor.number_types import Complex, DType, Integer
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import InputError, NotCoveredError


def number_of(scalar: TensorSpec) -> Any:
    return scalar.dtype.widen(scalar.elements()).item()


def converted(scalar: TensorSpec, dtype: DType) -> TensorSpec:
    """As an API converts a scalar to the dtype of a tensor."""
    number = number_of(scalar)
    try:
        if isinstance(dtype, Integer):
            number = bool(number) if dtype == dtypes.BOOL else int(number)
        return TensorSpec(dtype, (1,), fills.values(dtype, [number]))
    except (ValueError, TypeError, OverflowError):
        raise NotCoveredError(f"what becomes of the scalar {number} in {dtype} is not defined") from None


def as_passed(number: Number) -> TensorSpec:
    """In the widest dtype of its kind."""
    dtype = {bool: dtypes.BOOL, int: dtypes.INT64, float: dtypes.FLOAT64}.get(type(number), dtypes.COMPLEX128)
    return TensorSpec(dtype, (), fills.values(dtype, [number]))


def common_dtype(dtype: DType, *numbers: Number | None) -> DType | None:
    """Of a tensor and scalars, as ascend950 and torch have it. A float counts as float32."""
    kinds = {bool: dtypes.BOOL, int: dtypes.INT64, float: dtypes.FLOAT32, complex: dtypes.COMPLEX64}
    found = promotion.common_dtype([dtypes.BOOL, *(kinds[type(each)] for each in numbers if each is not None)])
    return found and promotion.promoted_by_kind(dtype, found)


def dtype_beside(first: TensorSpec, second: TensorSpec) -> DType | None:
    """Of two tensors, where one of rank 0 counts as a scalar (BinaryOpTypePromote, in data_type_utils.h)."""
    if bool(first.rank) == bool(second.rank):
        return promotion.promoted(first.dtype, second.dtype)
    tensor, scalar = (first, second) if first.rank else (second, first)
    is_complex32 = tensor.dtype == dtypes.FLOAT16 and isinstance(scalar.dtype, Complex)  # which no API takes
    return None if is_complex32 else promotion.promoted_by_kind(tensor.dtype, scalar.dtype)


def in_dtype(number: Number, dtype: DType) -> TensorSpec:
    return converted(as_passed(number), dtype)


def held(number: Number, dtype: DType) -> Any:
    return number_of(in_dtype(number, dtype))


def can_hold(dtype: DType, number: Number) -> bool:
    try:
        in_dtype(number, dtype)
    except (InputError, NotCoveredError):
        return False
    return True


def fits(name: str, tensor: str, table: Mapping[str, Sequence[DType]], status: Status = INVALID) -> Rule:
    def holds(soc: str, **given: Any) -> bool:
        number, dtype = given[name], given[tensor].dtype
        return dtype not in table[soc] or (can_hold(dtype, number) and not isinstance(number, complex))

    text = f"{name} is real, and within the range of {tensor}'s dtype"
    return Rule(f"{name}_fits", text, holds, status, uses=(name, tensor))
