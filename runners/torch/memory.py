"""Torch tensors that lie between guards: those that a function is given, and those that it allocates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from opgold.golden.tensor.number_types import Float, Integer, part_of
from opgold.golden.tensor.pages import is_sparse
from opgold.golden.tensor.storage import carried, descriptor_of
from opgold.golden.traced.tensors import torch_dtype_of
from opgold.runners.memory import GUARD, Spans, damage
from opgold.runners.memory.buffers import Buffer, poison_of, written_guards
from opgold.runners.memory.images import Image
from opgold.runners.observation import Diagnosis
from opgold.system.mapped import reserved

_MARGIN = 2**18  # bytes beyond each guard, so that a whole block which runs over spoils nothing of this process
_MOST_GUARDED = 64  # allocations of one call; each is kept until its end
_UNFILLED = ("empty", "empty_like", "new_empty", "empty_strided", "new_empty_strided")
_FILLED = ("zeros", "zeros_like", "new_zeros", "ones", "ones_like", "new_ones", "full", "full_like", "new_full")


@dataclass(frozen=True)
class Guarded:
    image: torch.Tensor  # bytes: a guard, the storage and a guard

    @classmethod
    def of(cls, size: int, device: torch.device, *, is_sparse: bool = False) -> "Guarded":
        if is_sparse and device.type == "cpu":
            return cls(torch.from_numpy(reserved(size + 2 * _MARGIN))[_MARGIN:-_MARGIN])
        return cls(torch.empty(size + 2 * _MARGIN, dtype=torch.uint8, device=device)[_MARGIN:-_MARGIN])

    def view(self, kind: torch.dtype, shape: Any, strides: Any, offset: int = 0) -> torch.Tensor:
        start = (_MARGIN + GUARD) // kind.itemsize + offset
        return self.image.view(kind).as_strided(shape, strides, start).detach()

    def read_back(self, spans: Spans) -> Image:
        return Image.of(b"".join(self.image[start:end].cpu().numpy().data for start, end in spans))


def placed(buffer: Buffer, image: Image, device: torch.device) -> tuple[torch.Tensor, Guarded]:
    """Only plain copies move the bytes: a device's strided copy may have the very fault that a view looks for."""
    dtype, layout = descriptor_of(carried(buffer.spec) if buffer.spec.is_blocked else buffer.spec)
    kind = torch_dtype_of(dtype)
    assert kind
    memory = Guarded.of(buffer.spans[-1][1], device, is_sparse=bool(buffer.pages))
    parts = torch.frombuffer(image.whole(), dtype=torch.uint8).split([end - start for start, end in buffer.spans])  # type: ignore[no-untyped-call]
    for (start, end), part in zip(buffer.spans, parts, strict=True):
        memory.image[start:end].copy_(part)
    return memory.view(kind, layout.shape, layout.strides, layout.offset), memory


def surrounding(buffer: Buffer, launch: int) -> bytes | None:
    """
    The element around an input. It differs between launches, so that a result which depends on it does too.

    An integer lies next to the tensor's own: as an index or a count, a huge one would take the process down.
    """
    dtype, content = part_of(buffer.spec.dtype), buffer.content
    if isinstance(dtype, Float):  # first NaN, and then a large number for a maximum, which may pass over NaN
        return dtype.round(np.array([min(dtype.bounds[1], 1e30) / 2])).tobytes() if launch % 2 else None
    assert isinstance(dtype, Integer)
    assert content
    least, greatest = (int(content.data.min()), int(content.data.max())) if content.data.size else (1, 0)
    value = min(greatest + 1, dtype.bounds[1]) if launch % 2 else max(least - 1, dtype.bounds[0])
    return dtype.wrapped(np.array([value % 2**64], np.uint64)).tobytes()


class Allocations(TorchFunctionMode):
    """What `torch.empty` and its like give gets guards, and poison where it has no values."""

    def __init__(self, launch: int) -> None:
        super().__init__()
        self._launch = launch
        self._made: list[tuple[str, Guarded, bytes]] = []
        self.took_pointers = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if torch.compiler.is_compiling() if hasattr(torch.compiler, "is_compiling") else False:
            return result
        name = getattr(func, "__name__", "")
        self.took_pointers |= name == "data_ptr"
        if name not in (*_UNFILLED, *_FILLED) or (kwargs or {}).get("out") is not None or not _is_plain(result):
            return result
        if is_sparse(result.numel(), result.untyped_storage().nbytes() // result.itemsize, 8 * result.itemsize):
            return result.copy_(self._poison_like(result)) if name in _UNFILLED else result  # too large to fill
        if len(self._made) >= _MOST_GUARDED:
            if name in _UNFILLED:
                result.untyped_storage().fill_(poison_of(self._launch))
            return result
        memory = Guarded.of(result.untyped_storage().nbytes() + 2 * GUARD, result.device)
        guards = written_guards(len(self._made) + 1, self._launch)
        halves = torch.frombuffer(bytearray(guards), dtype=torch.uint8).view(2, GUARD)
        memory.image[:GUARD], memory.image[-GUARD:] = halves
        memory.image[GUARD:-GUARD] = poison_of(self._launch)
        label = f"the {str(result.dtype).removeprefix('torch.')}{list(result.shape)} from torch.{name}"
        self._made.append((label, memory, guards))
        view = memory.view(result.dtype, result.shape, result.stride())
        return view if name in _UNFILLED else view.copy_(result)

    def _poison_like(self, tensor: torch.Tensor) -> torch.Tensor:
        return torch.full((tensor.itemsize,), poison_of(self._launch), dtype=torch.uint8).view(tensor.dtype)[0]

    def overruns(self, soc: str) -> Iterator[damage.Overrun]:
        for label, memory, guards in self._made:
            now = torch.cat([memory.image[:GUARD], memory.image[-GUARD:]]).cpu().numpy().tobytes()
            yield from damage.guard_overruns(label, len(memory.image) - 2 * GUARD, guards, now, soc=soc)


def lack_of_memory(error: Exception) -> Diagnosis | None:
    """torch_npu and the CPU's allocator raise a plain RuntimeError."""
    said = str(error).partition("\n")[0]
    is_lack = isinstance(error, RuntimeError | OSError) and re.search("out of memory|can(no|')t allocate", said, re.I)
    if is_lack or isinstance(error, MemoryError):
        return Diagnosis("error", "out_of_memory", f"the device has too little free memory for this call: {said[:300]}")
    return None


def _is_plain(tensor: Any) -> bool:
    is_dense = type(tensor) is torch.Tensor and tensor.layout == torch.strided and not tensor.is_meta
    return is_dense and bool(tensor.numel()) and not tensor.requires_grad
