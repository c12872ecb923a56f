"""The bounds of torch tensors, kept by storage, so that views and writes in place need no rules of their own."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.multiprocessing.reductions import StorageWeakRef

from opgold.golden.numerics.bounded.bounds import Bounds, Noise
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import Array, Ieee
from opgold.golden.traced.tensors import values_of

_ELEMENTS_BETWEEN_SWEEPS, _LEAST_COUNTED = 2**20, 2**10


class UnboundedError(ValueError):
    """The reference does something for which no bound is known."""


@dataclass(frozen=True)
class _Held:
    """Flat, for a whole storage."""

    bounds: Bounds
    dtype: torch.dtype
    is_patched: bool = False  # its arrays are its own, and are written in place


def is_certain(bounds: Bounds) -> bool:
    """Whether every correct kernel has the very value, and so torch has it too."""
    has_flags = bounds.flags is not None and bounds.flags.any()
    return not (bounds.pending or bounds.has_error or has_flags or bounds.alternative is not None)


class Shadows:
    """A tensor that has none holds the one right value of each element."""

    def __init__(self, arithmetic: Ieee) -> None:
        self._arithmetic = arithmetic
        self._held: dict[StorageWeakRef, _Held | UnboundedError] = {}
        self._unswept = 0

    def read(self, tensor: torch.Tensor) -> Bounds | None:
        """Raises `UnboundedError` if it stems from an operation without a bound."""
        if not tensor.numel() or (held := self._held.get(storage_of(tensor))) is None:
            return None
        if isinstance(held, UnboundedError):
            raise held.with_traceback(None)
        real = _real(tensor)
        if real.dtype != held.dtype:
            return _reinterpreted(held, real)
        found = held.bounds.moved(lambda flat: _part(flat, real).copy() if held.is_patched else _part(flat, real))
        if tensor.is_conj() or tensor.is_neg():
            signs = (np.array([1, -1]) if tensor.is_conj() else 1) * (-1 if tensor.is_neg() else 1)
            found = replace(found.merged, value=found.value * signs)
        if found.alternative is not None and np.array_equal(found.alternative, found.value, equal_nan=True):
            found = replace(found, alternative=None)
        return None if is_certain(found) else found

    def write(self, tensor: torch.Tensor, bounds: Bounds | UnboundedError | None) -> None:
        """After torch has written it."""
        if not tensor.numel():
            return
        key, real = storage_of(tensor), _real(tensor)
        bounds = None if isinstance(bounds, Bounds) and is_certain(bounds) else bounds
        order = sorted(range(real.dim()), key=lambda axis: -real.stride()[axis])
        is_whole = real.numel() == _length(real) and real.permute(order).is_contiguous()
        held = self._held.get(key)
        if isinstance(bounds, UnboundedError):
            self._held[key] = bounds
        elif is_whole and bounds is None:
            self._held.pop(key, None)
        elif is_whole and bounds:
            flat = bounds.moved(lambda each: np.broadcast_to(each, real.shape).transpose(order).reshape(-1))
            self._held[key] = _Held(flat, real.dtype)
        elif held and not isinstance(held, UnboundedError) and held.dtype != real.dtype:
            self._held[key] = UnboundedError(f"a write to a {held.dtype} tensor as {real.dtype} has no error bound")
        elif (bounds or held) and not isinstance(held, UnboundedError):
            self._held[key] = self._patched(held, real, bounds or Bounds(values_of(real)))
        self._sweep(real.numel())

    def _patched(self, held: _Held | None, real: torch.Tensor, bounds: Bounds) -> _Held:
        if held and held.is_patched:
            whole = held.bounds
        else:
            start = self._settled(held.bounds if held else Bounds(values_of(real.as_strided([_length(real)], [1], 0))))
            value, error, alternative, flags, *noise = (
                np.array(np.broadcast_to(each, start.value.shape)) for each in _arrays(start)
            )
            whole = Bounds(value, error, self._arithmetic, alternative=alternative, flags=flags, noise=Noise(*noise))
        for flat, part in zip(_arrays(whole), _arrays(self._settled(bounds)), strict=True):
            _part(flat, real)[...] = part
        return _Held(replace(whole), real.dtype, is_patched=True)  # without what it has cached

    def _settled(self, bounds: Bounds) -> Bounds:
        """Parts of one storage cannot each have a rounding to come."""
        return bounds.as_operand(self._arithmetic) if bounds.arithmetic else bounds

    def _sweep(self, written: int) -> None:
        self._unswept += max(written, _LEAST_COUNTED)
        if self._unswept > _ELEMENTS_BETWEEN_SWEEPS:
            self._held = {key: held for key, held in self._held.items() if not key.expired()}  # type: ignore[no-untyped-call]
            self._unswept = 0


def storage_of(tensor: torch.Tensor) -> StorageWeakRef:
    return StorageWeakRef(tensor.untyped_storage())  # type: ignore[no-untyped-call]


def in_doubt(bounds: Bounds) -> Array:
    """Where a correct kernel may have another value."""
    found = bounds.as_operand(FLOAT32).merged
    return np.asarray(
        np.broadcast_to((found.error > 0) | (found.flags is not None and found.flags != 0), found.value.shape)
    )


def _reinterpreted(held: _Held, real: torch.Tensor) -> Bounds:
    """Only the codes of 8-bit numbers are mostly certain."""
    if not held.dtype.itemsize == real.dtype.itemsize == 1:
        raise UnboundedError(f"view(dtype) of computed {held.dtype} values as {real.dtype} has no error bound")
    return Bounds(values_of(real), arithmetic=FLOAT32).flagged(_part(in_doubt(held.bounds), real))


def _arrays(bounds: Bounds) -> tuple[Array, ...]:
    alternative = bounds.value if bounds.alternative is None else bounds.alternative
    flags = np.zeros((), np.uint8) if bounds.flags is None else bounds.flags
    return bounds.value, bounds.error, alternative, flags, *(bounds.noise or (np.zeros(()), np.zeros(())))


def _real(tensor: torch.Tensor) -> torch.Tensor:
    tensor = tensor.detach()
    return torch.view_as_real(tensor.conj() if tensor.is_conj() else tensor) if tensor.is_complex() else tensor


def _length(real: torch.Tensor) -> int:
    return real.untyped_storage().nbytes() // real.element_size()


def _part(flat: Array, real: torch.Tensor) -> Array:
    strides = [stride * flat.strides[0] for stride in real.stride()]
    return np.lib.stride_tricks.as_strided(flat[int(real.storage_offset()) :], tuple(real.shape), strides)
