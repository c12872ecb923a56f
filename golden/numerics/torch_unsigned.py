"""uint16, uint32 and uint64 for a torch before 2.3, which has none of them.

Later versions can do little more with them than move them and cast them. `Unsigned` does that much, on the same bits
in a signed dtype. It refuses the rest, which would read the top bit as a sign.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_map

from opgold.system.errors import TorchTooOldError

# fmt: off
_MOVES = {
    "__getitem__", "cat", "clone", "contiguous", "detach", "expand", "flatten", "flip", "gather",
    "movedim", "narrow", "new_zeros", "permute", "reshape", "resolve_conj", "squeeze", "stack", "transpose",
    "unsqueeze", "view",
}
_QUERIES = {
    "__len__", "device", "dim", "dtype", "element_size", "is_complex", "is_contiguous", "is_floating_point", "ndim",
    "numel", "requires_grad", "shape", "size", "stride",
}
# fmt: on
_CASTS = {"to", "bfloat16", "bool", "byte", "char", "double", "float", "half", "int", "long", "short"}
_READS = {"numpy", "item", "tolist", "__int__", "__float__", "__repr__"}


class Unsigned(torch.Tensor):
    """Its `dtype` is the signed one of the same width."""

    @classmethod
    def __torch_function__(
        cls, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        name = func.__self__.__name__ if func.__name__ == "__get__" else func.__name__  # type: ignore[attr-defined]
        plain, named = tree_map(_signed, (tuple(args), dict(kwargs or {})))
        operands = args[0] if args and isinstance(args[0], list | tuple) else args[:1]
        if operands and all(isinstance(each, Unsigned) for each in operands):
            has_dtype = any(isinstance(each, torch.dtype | torch.Tensor) for each in (*plain[1:], *named.values()))
            if name in _QUERIES or (name == "view" and has_dtype):
                return func(*plain, **named)
            if name in _MOVES or (name == "to" and not has_dtype):
                return func(*plain, **named).as_subclass(Unsigned)
            if name in _CASTS:
                return _cast(plain[0], func(plain[0].new_empty(0), *plain[1:], **named))
            if name in _READS:
                array = plain[0].numpy().view(f"u{plain[0].element_size()}")
                return array if name == "numpy" else getattr(array, name)()
        raise TorchTooOldError(f"torch {torch.__version__} has no uint16, uint32 or uint64 to call `{name}` on")


def from_values(values: torch.Tensor, bits: int) -> torch.Tensor:
    """Integers wrap, and floats lose their fraction."""
    if values.is_floating_point() or values.is_complex():
        real = values.real.double()
        values = torch.where(real < 2.0**63, real, real - 2.0**64)
    return values.long().to(getattr(torch, f"int{bits}")).as_subclass(Unsigned)


def _signed(value: Any) -> Any:
    return value.as_subclass(torch.Tensor) if isinstance(value, Unsigned) else value


def _cast(bits: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    if bits.element_size() < 8:
        mask: int = 2 ** (8 * bits.element_size()) - 1
        return (bits.long() & mask).to(like)
    if not (like.is_floating_point() or like.is_complex()):
        return bits.to(like)
    # Half of the number fits, and its last bit stays in it, so that it is rounded only once.
    half = (bits >> 1 & 2**63 - 1) | (bits & 1)
    wide = torch.float64 if like.dtype in (torch.float64, torch.complex128) else torch.float32
    return torch.where(bits < 0, half.to(wide).mul(2), bits.to(wide)).to(like)
