"""Help for the torch implementations of operators. `gen` must not load torch, so `torch` here loads on first use."""

import importlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from opgold.golden.tensor.dtypes import BOOL, INT4, UINT16, UINT32, UINT64, dtype_named
from opgold.golden.tensor.number_types import Array, Complex, DType, Integer, Minifloat
from opgold.system.errors import TorchTooOldError

if TYPE_CHECKING:
    import torch as torch
else:

    class _LazyTorch:
        def __getattr__(self, name: str) -> object:
            if name.startswith("__"):  # as `inspect` and pytest look for
                raise AttributeError(name)
            return getattr(importlib.import_module("torch"), name)

    torch = _LazyTorch()

_WIDE_UNSIGNED = (UINT16, UINT32, UINT64)


def torch_dtype(dtype: DType) -> "torch.dtype":
    if _needs_stand_in(dtype):
        raise TorchTooOldError(f"torch {torch.__version__} has no {dtype}")
    found: torch.dtype = getattr(torch, dtype.name)
    return found


def torch_from_numpy(array: Array) -> "torch.Tensor":
    """As `torch.from_numpy`, also where torch lacks the wide unsigned dtypes."""
    if array.dtype.kind != "u" or array.itemsize == 1:
        return torch.from_numpy(array)
    return torch_values(torch.from_numpy(array.view(f"i{array.itemsize}")), dtype_named(array.dtype.name))


def torch_to(values: "torch.Tensor", dtype: DType) -> "torch.Tensor":
    """As `values.to`, with the same result in each version of torch."""
    if _needs_stand_in(dtype):
        from opgold.golden.numerics.torch_unsigned import from_values

        return from_values(values, dtype.bits)
    if dtype == BOOL and values.is_complex():  # torch 2.1 would drop the imaginary part
        return values != 0
    return values.to(torch_dtype(dtype))


def torch_ordered(values: "torch.Tensor") -> "torch.Tensor":
    """In the same order, and of a dtype that torch can compare. Only uint64 changes its values."""
    if not _is_wide_unsigned(values):
        return values
    return values.view(torch.int64) ^ -(2**63) if values.element_size() == 8 else values.long()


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
    if _needs_stand_in(dtype):
        from opgold.golden.numerics.torch_unsigned import Unsigned

        return bits.view(getattr(torch, f"int{dtype.bits}")).as_subclass(Unsigned)
    return bits.view(torch_dtype(dtype))


def torch_cast(values: "torch.Tensor", target: DType) -> "torch.Tensor":
    """For an 8-bit or 4-bit float, the last step is the backend's."""
    if target == INT4:
        return values.to(torch.int8) & 0x0F
    if values.is_complex() and not (isinstance(target, Complex) or target == BOOL):
        values = values.real
    if values.is_floating_point() and isinstance(target, Integer) and target != BOOL:
        values = torch.where(values.isnan(), 0, values)
    return values.float() if isinstance(target, Minifloat) else torch_to(values, target)


def _needs_stand_in(dtype: DType) -> bool:
    return dtype in _WIDE_UNSIGNED and not hasattr(torch, dtype.name)


def _is_wide_unsigned(values: "torch.Tensor") -> bool:
    from opgold.golden.numerics.torch_unsigned import Unsigned

    return isinstance(values, Unsigned) or str(values.dtype).removeprefix("torch.") in map(str, _WIDE_UNSIGNED)
