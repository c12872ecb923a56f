"""Tensors as users' NumPy arrays, in which bfloat16 and the narrow floats are the types of ml_dtypes."""

from typing import Any

import numpy as np

from opgold.golden.tensor.dtypes import BFLOAT16, dtype_named
from opgold.golden.tensor.number_types import Array, DType, Int4, Minifloat
from opgold.golden.tensor.tensors import Tensor

_IN_ML_DTYPES = {"float8_e8m0": "float8_e8m0fnu", "float4_e2m1": "float4_e2m1fn"}


def numpy_dtype(dtype: DType) -> "np.dtype[Any]":
    """That of `array_of`."""
    return _numpy_type(dtype) or np.dtype(np.float32)


def array_of(tensor: Tensor) -> Array:
    """A copy. hifloat8 and float4_e1m2, which ml_dtypes lacks, come as their values in float32."""
    if kind := _numpy_type(tensor.dtype):
        return np.array(tensor.data).view(kind)
    return np.array(tensor.wide(), np.float32)


def tensor_of(array: Array, wanted: DType) -> Tensor:
    """The inverse. An array of another dtype than `wanted` keeps its own, for the verdict to name."""
    if isinstance(wanted, Minifloat) and not _numpy_type(wanted) and array.dtype == np.float32:
        return Tensor(wanted, np.asarray(wanted.round(array.astype(np.float64))))
    dtype = dtype_named(array.dtype.name)
    return Tensor(dtype, np.array(array, array.dtype.newbyteorder("="), order="C").view(dtype.storage))


def _numpy_type(dtype: DType) -> "np.dtype[Any] | None":
    if dtype != BFLOAT16 and not isinstance(dtype, Minifloat | Int4):
        return dtype.storage
    import ml_dtypes

    kind = getattr(ml_dtypes, _IN_ML_DTYPES.get(dtype.name, dtype.name), None)
    return kind and np.dtype(kind)
