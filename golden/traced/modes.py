"""What a dispatch mode needs to watch a function: no compiler, composite operations in parts, and kernels that run."""

import re
import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map, tree_map_only


class EagerMode(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Or torch imports its compiler, which takes seconds, and asks it before each operation."""
        return False


class _Widening(EagerMode):  # type: ignore[no-untyped-call]
    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return called_or_widened(func, args, kwargs or {})


def widening() -> AbstractContextManager[Any]:
    """For a reference that runs without a tracer. A later torch has the kernels, and need not pay for a mode."""
    return _Widening() if torch.__version__ < "2.6" else nullcontext()


def called(func: Any, args: Any, kwargs: Any) -> Any:
    """For `x & 1`, torch 2.1 gives a mode the overload for two tensors, and a number that this one does not take."""
    try:
        return func(*args, **kwargs)
    except RuntimeError as error:
        if "Expected a value of type 'Tensor'" not in str(error):
            raise
    return func.overloadpacket(*args, **kwargs)


def called_or_widened(func: Any, args: Any, kwargs: Any) -> Any:
    """An old torch has few 16-bit kernels for the CPU. A missing one is computed in float32, and rounded once."""
    try:
        return called(func, args, kwargs)
    except RuntimeError as error:
        if not (lack := re.search("not implemented for '(Half|BFloat16)'", str(error))):
            raise
        narrow = torch.float16 if lack[1] == "Half" else torch.bfloat16
    sources: dict[int, torch.Tensor] = {}

    def widened(value: Any) -> Any:
        if not (isinstance(value, torch.Tensor) and value.dtype == narrow):
            return torch.float32 if value is narrow else value
        sources[id(wide := value.float())] = value
        return wide

    def narrowed(result: torch.Tensor) -> torch.Tensor:
        if id(result) in sources:  # it was written in place, or is an `out`
            return _overwritten(sources[id(result)], result)
        return result.to(narrow) if result.dtype == torch.float32 else result

    wide_args, wide_kwargs = tree_map(widened, (args, kwargs))
    return tree_map_only(torch.Tensor, narrowed, called(func, wide_args, wide_kwargs))


def _overwritten(target: torch.Tensor, result: torch.Tensor) -> torch.Tensor:
    return (target if target.shape == result.shape else target.resize_(result.shape)).copy_(result)


def uncompiled() -> AbstractContextManager[Any]:
    """A function under `torch.compile` runs as it is written."""
    may_compile = "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance")
    return torch.compiler.set_stance("force_eager") if may_compile else nullcontext()


@cache
def composition_of(func: Any) -> Any:
    """Of one that torch itself only makes of others. Some pass for views, and yet may copy."""
    if hasattr(func, "impl_aten"):  # a primitive, which formulas use
        return func.impl_aten
    composite, has_kernel = (
        torch._C.DispatchKey.CompositeImplicitAutograd,
        torch._C._dispatch_has_kernel_for_dispatch_key,
    )
    if has_kernel(func.name(), composite) and not has_kernel(func.name(), torch._C.DispatchKey.CPU):
        return partial(func._op_dk, composite)
    return None
