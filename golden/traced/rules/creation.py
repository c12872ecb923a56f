"""Tensors that are made from shapes and numbers."""

import numpy as np

from opgold.golden.numerics.bounded.array import BoundedArray
from opgold.golden.numerics.bounded.bounds import Bounds
from opgold.golden.traced.call import Call, Rule
from opgold.golden.traced.rules.elementwise import converted

_CONSTANT = ("zeros", "ones", "eye", "zeros_like", "ones_like", "new_zeros", "new_ones", "zero")
_EMPTY = ("empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided")
_FILLED = ("full", "full_like", "new_full", "scalar_tensor", "fill")


def _empty(call: Call) -> BoundedArray:
    """What is read of it before it is written is unspecified."""
    call.result.zero_()
    shape = (*call.result.shape, *[2] * call.result.is_complex())
    return BoundedArray(Bounds(np.zeros(shape), arithmetic=call.precision.arithmetic)).unspecified()


def _filled(call: Call) -> BoundedArray | None:
    value = next(call.arguments[name] for name in ("fill_value", "value", "s") if name in call.arguments)
    if not isinstance(value, int | float | complex):
        return converted(call, value)
    return call.promoted(value, call.result.dtype) if call.result.is_floating_point() else None


def _steps(call: Call, start: float, step: float) -> BoundedArray | None:
    if not call.result.is_floating_point():
        return None
    return call.bounded(np.arange(call.result.numel())) * step + start


RULES: dict[str, Rule] = {
    **dict.fromkeys(_CONSTANT, lambda: None),
    **dict.fromkeys(_EMPTY, _empty),
    **dict.fromkeys(_FILLED, _filled),
    "arange": lambda call, start=0, step=1: _steps(call, start, step),
    "linspace": lambda call, start, end, steps: _steps(call, start, (end - start) / max(steps - 1, 1)),
}
