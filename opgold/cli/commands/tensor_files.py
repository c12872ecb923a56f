"""The files that `check` and `compare` read: raw bytes, or a format that tells the dtype and the shape itself."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from opgold.golden.tensor.arrays import tensor_of
from opgold.golden.tensor.dtypes import BFLOAT16, UINT8, dtype_named
from opgold.golden.tensor.number_types import Array, DType, Int4, Minifloat
from opgold.golden.tensor.tensors import Tensor, TensorSpec, from_device_bytes
from opgold.system.errors import InputError
from opgold.system.mapped import bytes_of

if TYPE_CHECKING:
    import torch


class WrongSizeError(InputError):
    """Of a raw file."""


def is_raw(path: Path) -> bool:
    return path.suffix.lower() not in _READERS


def read_raw(path: Path, dtype: DType, shape: tuple[int, ...] | None) -> Tensor:
    """Without a shape, it is flat."""
    raw = bytes_of(path)
    spec = TensorSpec(dtype, (raw.size * 8 // dtype.bits,) if shape is None else shape)
    if raw.size != spec.nbytes:
        why = f"which is not a whole number of {dtype} elements" if shape is None else f"but {spec} takes {spec.nbytes}"
        raise WrongSizeError(f"{path} has {raw.size} bytes, {why}")
    return Tensor(dtype, from_device_bytes(dtype, spec.shape, raw))


def read_described(path: Path, dtype: DType | None, name: str = "") -> Tensor:
    """The file's only tensor, or the one with that name. One of another dtype keeps its own."""
    path.open("rb").close()
    try:
        content = _READERS[path.suffix.lower()](path)
    except Exception as error:  # each library has its own, and torch's is a page of advice
        raise InputError(f"{path} cannot be read as a {path.suffix} file: {str(error).partition('. ')[0]}") from None
    if isinstance(content, list | tuple) and len(content) == 1:
        content = content[0]
    if isinstance(content, Mapping):
        if len(content) != 1 and name not in content:
            wanted = f"one tensor, or one named {name}" if name else "one tensor"
            raise InputError(f"{path} must hold {wanted}, but has: {', '.join(map(str, content)) or 'none'}")
        content = content[name] if name in content else next(iter(content.values()))
    try:
        return _of_numpy(content, dtype) if isinstance(content, np.ndarray) else _of_torch(content, dtype)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _of_numpy(array: Array, dtype: DType | None) -> Tensor:
    """A dtype that NumPy lacks is saved as bytes without a type, or as integers of its width."""
    is_foreign = dtype == BFLOAT16 or isinstance(dtype, Minifloat | Int4)
    if dtype and is_foreign and array.dtype.kind in "Viu" and array.itemsize == dtype.storage.itemsize:
        bits = np.array(array, array.dtype.newbyteorder("="), order="C").view(dtype.storage)
        return Tensor(dtype, np.asarray(bits & 0x0F) if dtype.bits == 4 else bits)
    if array.dtype.kind == "V":
        raise InputError(f"its elements have {array.itemsize} bytes and no type; which they are, --dtype must say")
    return tensor_of(array, dtype or UINT8)


def _of_torch(tensor: "torch.Tensor", dtype: DType | None) -> Tensor:
    import torch

    if not isinstance(tensor, torch.Tensor):
        raise InputError(f"it holds a {type(tensor).__name__}, not a tensor")
    own = dtype_named(str(tensor.dtype).removeprefix("torch."))
    flat = tensor.detach().to_dense().resolve_conj().resolve_neg().contiguous().reshape(-1)
    bits = flat.clone().view(torch.uint8).numpy() if flat.numel() else np.zeros(0, np.uint8)
    data = bits.view(own.storage).reshape(tuple(tensor.shape))
    return Tensor(own, data) if own == BFLOAT16 or isinstance(own, Minifloat) else _of_numpy(data, dtype)


def _with_numpy(path: Path) -> Any:
    return np.load(path, allow_pickle=False)


def _with_torch(path: Path) -> Any:
    import torch

    return torch.load(path, map_location="cpu", weights_only=True)  # so no code in the file is run


def _with_safetensors(path: Path) -> Any:
    from safetensors.torch import load_file

    return load_file(path)


_READERS: Mapping[str, Callable[[Path], Any]] = {
    ".npy": _with_numpy,
    ".npz": _with_numpy,
    ".pt": _with_torch,
    ".pth": _with_torch,
    ".safetensors": _with_safetensors,
}
