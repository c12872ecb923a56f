"""What a dispatch mode needs to watch a function: torch's compiler kept out, and composite operations taken apart."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode


class EagerMode(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Or torch imports its compiler, which takes seconds, and asks it before each operation."""
        return False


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
