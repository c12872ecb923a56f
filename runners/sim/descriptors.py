"""Read the arguments of a first phase back from C. The structures are those of c/sim.h."""

import ctypes
from collections.abc import Mapping, Sequence
from ctypes import c_bool, c_char_p, c_double, c_float, c_int, c_int8, c_int32, c_int64, c_uint8, c_uint64, c_void_p
from typing import Any

from opgold.golden.spec.signature import CType
from opgold.golden.tensor.codes import DTYPE_CODES, FORMAT_CODES
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.layout import row_major_strides
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import MAX_RANK, PRIVATE_FORMATS, TensorSpec

_DTYPES = {code: dtype_named(name) for name, code in DTYPE_CODES.items()}
_FORMATS = {code: name for name, code in FORMAT_CODES.items()}
# Written out apart from the marshaller's table, so that a slip in either shows.
_PLAIN: dict[CType, Any] = {
    CType.STRING: c_char_p,
    CType.BOOL: c_bool,
    CType.DTYPE: c_int,
    **{
        CType(f"{name}_t"): kind
        for name, kind in (("int8", c_int8), ("int32", c_int32), ("int64", c_int64), ("uint64", c_uint64))
    },
    **{CType.FLOAT: c_float, CType.DOUBLE: c_double},
}
_ITEMS: dict[CType, Any] = {CType.INT_ARRAY: c_int64, CType.FLOAT_ARRAY: c_float, CType.BOOL_ARRAY: c_bool}


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("rank", c_int),
        ("dtype", c_int),
        ("format", c_int),
        ("dims", c_int64 * MAX_RANK),
        ("strides", c_int64 * MAX_RANK),
        ("offset", c_int64),
        ("storage_size", c_int64),
        ("address", c_uint64),
        ("storage_rank", c_int64),
        ("storage_dims", c_int64 * MAX_RANK),
    )


class _Scalar(ctypes.Structure):
    _fields_ = (("dtype", c_int), ("bits", c_uint8 * 16))


def c_type(kind: CType) -> Any:
    return _PLAIN.get(kind, c_void_p)


def decoded(kind: CType, argument: Any) -> Any:
    """A tensor or a scalar becomes a `TensorSpec`."""
    if argument is None or kind in _PLAIN:
        return argument.decode() if isinstance(argument, bytes) else argument
    if kind is CType.TENSOR:
        tensor = _Tensor.from_address(argument)
        shape, strides = tuple(tensor.dims[: tensor.rank]), tuple(tensor.strides[: tensor.rank])
        view = None if strides == row_major_strides(shape) else strides  # a rule may ask for a contiguous tensor
        spec = TensorSpec(_DTYPES[tensor.dtype], shape, format=_FORMATS[tensor.format], strides=view)
        if spec.format not in PRIVATE_FORMATS:
            return spec
        return spec.but(offset=tensor.offset, storage_shape=tuple(tensor.storage_dims[: tensor.storage_rank]))
    if kind is CType.SCALAR:
        scalar = _Scalar.from_address(argument)
        dtype = _DTYPES[scalar.dtype]
        return TensorSpec(dtype, (), Values(bytes(scalar.bits[: dtype.storage.itemsize])))
    if kind in _ITEMS:
        return items(argument, _ITEMS[kind])
    return tuple(decoded(CType.TENSOR if kind is CType.TENSOR_LIST else CType.SCALAR, each) for each in items(argument))


def items(array: int, item: Any = c_void_p) -> tuple[Any, ...]:
    size = c_uint64.from_address(array).value
    return tuple((item * size).from_address(array + ctypes.sizeof(c_uint64)))


def unpack(handle: int, packs: Mapping[DType, DType]) -> DType | None:
    """As CANN does, it rewrites the descriptor of a packed tensor to count 4-bit elements. Gives the former dtype."""
    tensor, spec = _Tensor.from_address(handle), decoded(CType.TENSOR, handle)
    if spec.dtype not in packs or not spec.rank:
        return None
    per_word, axis = spec.dtype.bits // 4, spec.rank + spec.innermost_axis
    tensor.dtype = DTYPE_CODES[packs[spec.dtype].name]
    tensor.strides[: spec.rank] = [
        stride * (1 if at == axis else per_word) for at, stride in enumerate(spec.layout.strides)
    ]
    tensor.dims[axis] *= per_word
    tensor.storage_dims[tensor.storage_rank - 1] *= per_word
    tensor.storage_size *= per_word
    tensor.offset *= per_word
    former: DType = spec.dtype
    return former


def reshape(handle: int, shape: Sequence[int]) -> None:
    tensor = _Tensor.from_address(handle)
    tensor.rank = len(shape)
    tensor.dims[: len(shape)], tensor.strides[: len(shape)] = shape, row_major_strides(tuple(shape))
