"""As much of complex arithmetic as a rotary embedding needs. Such a tensor has its parts on a last axis."""

from typing import Any

import numpy as np
import torch

from opgold.golden.numerics.bounded import functions
from opgold.golden.numerics.bounded.array import BoundedArray
from opgold.golden.traced.call import Call, Rule
from opgold.golden.traced.rules import elementwise, moves


def _parts(call: Call, name: str) -> tuple[Any, Any]:
    given = call.arguments[name]
    if not isinstance(given, torch.Tensor):
        return call.bounded(complex(given).real), call.bounded(complex(given).imag)
    found = call.bounded(given)
    return (found[..., 0], found[..., 1]) if given.is_complex() else (found, call.bounded(0))


def _joined(call: Call, *parts: BoundedArray) -> BoundedArray:
    regrouped = (BoundedArray(call.stored(part, call.result)) for part in parts)
    spread = [part.moved(lambda each: np.broadcast_to(each, call.result.shape)) for part in regrouped]
    return functions.joined(lambda arrays: np.stack(arrays, -1), spread)


def _product(call: Call) -> BoundedArray:
    (a, b), (c, d) = _parts(call, "self"), _parts(call, "other")
    p, q, r, s = (BoundedArray(call.stored(each, call.result)) for each in (a * c, b * d, a * d, b * c))
    return _joined(call, p - q, r + s)


def _sum(call: Call, alpha: float) -> BoundedArray:
    (a, b), (c, d), factor = _parts(call, "self"), _parts(call, "other"), alpha if call.name == "add" else -alpha
    return _joined(call, a + c * factor, b + d * factor)


def _moved(call: Call) -> BoundedArray | None:
    """Each part as a real tensor would be."""
    if call.is_certain:
        return None
    return _joined(call, *(moves.moved(call, part) for part in (0, 1)))


RULES: dict[str, Rule] = {
    **dict.fromkeys(moves.RULES, _moved),
    **dict.fromkeys(("add", "sub"), _sum),
    **{name: elementwise.RULES[name] for name in ("_to_copy", "clone", "copy", "neg")},
    "mul": _product,
    "complex": lambda call, real, imag: _joined(call, real, imag),
    "polar": lambda call, abs, angle: _joined(call, abs * np.cos(angle), abs * np.sin(angle)),
}
