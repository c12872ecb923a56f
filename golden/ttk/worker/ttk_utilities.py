"""Stands in for `ttk.utilities`, since TTK does not import without CANN."""

import importlib
import sys
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

_PACKAGES = {
    **dict.fromkeys(("bfloat16", "int4", "float8_e5m2", "float8_e4m3fn"), "ml_dtypes"),
    **dict.fromkeys(("hifloat8", "float8_e8m0", "float4_e2m1", "float4_e1m2"), "en_dtypes"),
}
_TORCH_NAMES = {"float8_e8m0": "float8_e8m0fnu"}


def install() -> None:
    functions = {f"numpy_{name}": partial(numpy_type, name) for name in _PACKAGES}
    functions |= {each.__name__: partial(each) for each in (numpy_to_torch_tensor, torch_to_numpy_tensor)}
    ttk, utilities, dtypes = modules = [ModuleType(name) for name in ("ttk", "ttk.utilities", "ttk.utilities.dtypes")]
    vars(ttk).update(utilities=utilities, __path__=[])
    vars(utilities).update(functions, dtypes=dtypes, __path__=[])
    vars(dtypes).update(functions)
    sys.modules.update({module.__name__: module for module in modules})


def numpy_type(name: str) -> Any:
    return getattr(importlib.import_module(_PACKAGES[name]), name) if name in _PACKAGES else np.dtype(name).type


def torch_type(name: str) -> Any:
    """None where torch has no such type, or one that holds no values."""
    import torch

    return None if name in ("int4", "uint1", "complex32") else getattr(torch, _TORCH_NAMES.get(name, name), None)


def numpy_to_torch_tensor(array: Any) -> Any:
    import torch

    if array is None or array.dtype.name not in _PACKAGES:
        return None if array is None else torch.from_numpy(array)
    if (dtype := torch_type(array.dtype.name)) is None:
        raise TypeError(f"torch has no {array.dtype.name}")
    return torch.from_numpy(array.view(f"i{array.itemsize}")).view(dtype)


def torch_to_numpy_tensor(tensor: Any) -> Any:
    import torch

    if tensor is None:
        return None
    tensor = tensor.detach().resolve_conj().resolve_neg()
    name = str(tensor.dtype).removeprefix("torch.").replace("e8m0fnu", "e8m0")
    if name == "complex32":
        return torch.view_as_real(tensor).numpy()
    if name not in _PACKAGES:
        return tensor.numpy()
    return tensor.view(getattr(torch, f"int{8 * tensor.element_size()}")).numpy().view(numpy_type(name))
