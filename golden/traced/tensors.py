"""Between torch's tensors and ours, bit for bit."""

import numpy as np
import torch

from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.number_types import Array, DType
from opgold.golden.tensor.tensors import Tensor
from opgold.system.errors import InputError


def dtype_of(kind: torch.dtype) -> DType:
    try:
        return dtype_named(str(kind))
    except InputError:
        raise InputError(f"opgold has no dtype {kind}") from None


def torch_dtype_of(dtype: DType) -> torch.dtype | None:
    found = getattr(torch, {"float8_e8m0": "float8_e8m0fnu"}.get(dtype.name, dtype.name), None)
    return found if isinstance(found, torch.dtype) and dtype.bits >= 8 else None


def from_torch(tensor: torch.Tensor) -> Tensor:
    """A copy, in row-major order."""
    dtype = dtype_of(tensor.dtype)
    flat = torch.empty(tensor.numel(), dtype=tensor.dtype, device="cpu")
    flat.view(tensor.shape).copy_(tensor.detach())
    raw = flat.view(torch.uint8).numpy() if flat.numel() else np.zeros(0, np.uint8)
    return Tensor(dtype, raw.view(dtype.storage).reshape(tensor.shape))


def to_torch(tensor: Tensor) -> torch.Tensor:
    """A copy."""
    kind = torch_dtype_of(tensor.dtype)
    assert kind
    if not tensor.data.size:
        return torch.zeros(tensor.shape, dtype=kind, device="cpu")
    return torch.from_numpy(tensor.device_bytes().copy()).view(kind).reshape(tensor.shape)


def values_of(tensor: torch.Tensor) -> Array:
    """A copy in float64. A complex number is its two parts, on a last axis."""
    tensor = tensor.detach().resolve_conj().resolve_neg()
    return (torch.view_as_real(tensor) if tensor.is_complex() else tensor).to(torch.float64, copy=True).numpy()


def is_inexact(kind: torch.dtype) -> bool:
    return kind.is_floating_point or kind.is_complex
