"""The files that `check` and `compare` read: raw bytes, or a format that tells the dtype and the shape itself."""

from pathlib import Path

from opgold.golden.data.files.formats import is_raw, tensors_in
from opgold.golden.data.files.saved_tensor import SavedTensor, WrongSizeError, joined
from opgold.golden.tensor.arrays import tensor_of
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import Tensor, from_device_bytes
from opgold.system.errors import InputError
from opgold.system.mapped import bytes_of

__all__ = ["WrongSizeError", "is_raw", "read_described", "read_raw"]


def read_raw(path: Path, dtype: DType, shape: tuple[int, ...] | None) -> Tensor:
    """Without a shape, it is flat. It may be a pipe."""
    raw = bytes_of(path)
    return Tensor(dtype, from_device_bytes(dtype, SavedTensor.raw(path, dtype, shape, raw.size).shape, raw))


def read_described(path: Path, dtype: DType | None, name: str = "") -> Tensor:
    """The file's only tensor, or the one with that name. One of another dtype keeps its own."""
    tensors = tensors_in(path)
    if len(tensors) != 1 and name not in tensors:
        wanted = f"one tensor, or one named {name}" if name else "one tensor"
        raise InputError(f"{path} must hold {wanted}, but has: {', '.join(tensors) or 'none'}")
    saved = (tensors.get(name) or next(iter(tensors.values()))).typed(dtype, "--dtype")
    own, data = saved.spec.dtype, joined(saved.pieces(), saved.spec)
    return tensor_of(data, dtype) if dtype and own == FLOAT32 != dtype else Tensor(own, data)
