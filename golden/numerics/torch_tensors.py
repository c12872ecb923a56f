"""Help for the torch implementations of operators. `gen` must not load torch, so `torch` here loads on first use."""

import importlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from opgold.golden.tensor.dtypes import BOOL, INT4
from opgold.golden.tensor.number_types import DType, Integer, Minifloat

if TYPE_CHECKING:
    import torch as torch
else:

    class _LazyTorch:
        def __getattr__(self, name: str) -> object:
            if name.startswith("__"):  # as `inspect` and pytest look for
                raise AttributeError(name)
            return getattr(importlib.import_module("torch"), name)

    torch = _LazyTorch()


def torch_dtype(dtype: DType) -> "torch.dtype":
    found: torch.dtype = getattr(torch, dtype.name)
    return found


def torch_gradient(
    forward: Callable[["torch.Tensor"], "torch.Tensor"],
    shape: Sequence[int],
    gradient: "torch.Tensor",
    *,
    widened: bool = True,
) -> "torch.Tensor":
    """Of the input of a linear function, by autograd. If `widened`, in float32 or wider."""
    wide = gradient.to(torch.promote_types(gradient.dtype, torch.float32)) if widened else gradient
    x = wide.new_zeros(shape, requires_grad=True)
    return torch.autograd.grad(forward(x), x, wide)[0]


def torch_values(bits: "torch.Tensor", dtype: DType) -> "torch.Tensor":
    """Of an input that came as integers. 8-bit and 4-bit floats become float32."""
    if isinstance(dtype, Minifloat):
        return torch.from_numpy(dtype.table).float()[bits.view(torch.uint8).long()]
    return bits.view(getattr(torch, dtype.name))


def torch_cast(values: "torch.Tensor", target: DType) -> "torch.Tensor":
    """For an 8-bit or 4-bit float, the last step is the backend's."""
    if target == INT4:
        return values.to(torch.int8) & 0x0F
    kind = torch.float32 if isinstance(target, Minifloat) else getattr(torch, target.name)
    if values.is_complex() and not (kind.is_complex or target == BOOL):
        values = values.real
    if values.is_floating_point() and isinstance(target, Integer) and target != BOOL:
        values = torch.where(values.isnan(), 0, values)
    return values.to(kind)
