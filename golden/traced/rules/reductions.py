"""Sums, products and statistics along axes, and softmax."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgold.golden.numerics.bounded import functions
from opgold.golden.numerics.bounded.array import BoundedArray
from opgold.golden.numerics.bounded.bounds import Bounds, SumTraits
from opgold.golden.numerics.bounded.layouts import AlongAxes, Layout, Running
from opgold.golden.numerics.bounded.summation import Method, summed
from opgold.golden.numerics.results import unit_roundoff
from opgold.golden.tensor.number_types import Array
from opgold.golden.traced.call import Call, Rule

Dim = int | Sequence[int] | None


def axes_of(x: BoundedArray, dim: Dim) -> tuple[int, ...]:
    named = [dim] if isinstance(dim, int) else dim or range(x.ndim)
    return tuple(sorted(axis % x.ndim for axis in named)) if x.ndim else ()


def scalable(total: Callable[[bool], Bounds]) -> BoundedArray:
    """A sum that no order rounds is still rounded by a kernel that first scales its terms, by what follows it."""
    found = total(True)
    if not found.traits.exact:
        return BoundedArray(found)
    return BoundedArray(replace(total(False), traits=SumTraits(exact=not found.has_error, hf32=found.traits.hf32)))


def _terms(call: Call) -> BoundedArray:
    return call.promoted(call.arguments["self"], call.result.dtype)


def _total(call: Call, x: BoundedArray, layout: Layout) -> BoundedArray:
    if not call.result.is_floating_point():
        return BoundedArray(summed(layout, [x.bounds]))
    return scalable(lambda may_be_exact: summed(layout, [x.bounds], method=Method(may_be_exact=may_be_exact)))


def _sum(call: Call, dim: Dim = None) -> BoundedArray:
    x = _terms(call)
    return _total(call, x, AlongAxes(axes_of(x, dim)))


def _cumsum(call: Call, dim: int) -> BoundedArray:
    x = _terms(call)
    return _total(call, x, Running(dim % x.ndim)) if x.ndim else x


def _mean(call: Call, dim: Dim = None) -> BoundedArray:
    """With an error even for one element, as a norm may scale the mean and the elements apart."""
    x = _terms(call)
    found = x.mean(axes_of(x, dim), keepdims=True)
    return found.widened(4 * unit_roundoff(call.precision.arithmetic) * found.bounds.size)


def _variance(self: BoundedArray, dim: Dim = None, correction: float | None = None) -> BoundedArray:
    return self.var(axes_of(self, dim), ddof=1 if correction is None else correction, keepdims=True)


def _deviation(call: Call) -> BoundedArray:
    return functions.sqrt(call.apply(_variance))


def _products(call: Call, x: BoundedArray, axis: int) -> BoundedArray:
    """Running ones, also as the exponential of a sum of logarithms."""
    arithmetic, operand = call.precision.arithmetic, call.operand(x)
    holder = (call.name == "prod" and call.narrow_result) or arithmetic  # torch's own accumulator
    value, count = operand.value.cumprod(axis), np.ones(x.shape).cumsum(axis)
    logarithms = np.nan_to_num(np.log(operand.size), posinf=0, neginf=0)
    roundoffs = 3 * count + (4 + 3 * np.sqrt(count)) * np.abs(logarithms).cumsum(axis)
    share = unit_roundoff(holder) * count + unit_roundoff(arithmetic) * roundoffs
    largest = (operand.size + operand.error).cumprod(axis)
    error = largest * (1 + share) - np.abs(value) + (operand.size > 0).cumprod(axis) * holder.smallest_normal
    # Some run of factors overflows, or what has underflowed grows again.
    running = logarithms.cumsum(axis)
    lowest = np.minimum(np.minimum.accumulate(running, axis), 0)
    is_lost = np.maximum.accumulate(running - lowest, axis) > np.log(holder.bounds[1])
    is_lost |= (lowest < np.log(holder.smallest_normal)) & (running > lowest)
    is_lost |= operand.flags is not None and operand.flags.cumsum(axis) > 0
    return BoundedArray(Bounds(value, arithmetic=arithmetic, pending=arithmetic)).widened(error).unspecified(is_lost)


def _product(call: Call, dim: int | None = None) -> BoundedArray | None:
    x = _terms(call)
    if not x.size:
        return None
    x, axis = (x.ravel(), 0) if dim is None or not x.ndim else (x, dim)
    return _products(call, x, axis).moved(lambda each: each.take([-1], axis))


def _logits(call: Call, x: BoundedArray) -> BoundedArray:
    """Kernels scale them by log2(e) before they subtract the largest, or subtract the logarithm of the sum."""
    return x.widened(3 * unit_roundoff(call.precision.arithmetic) * x.bounds.size)


def softmax(call: Call, self: BoundedArray, dim: int) -> BoundedArray:
    found = _logits(call, self.reshape(self.shape or (1,))).softmax(dim)
    return found.widened(32 * unit_roundoff(call.precision.arithmetic) * found.bounds.size)


def safe_softmax(call: Call, self: BoundedArray, dim: int) -> BoundedArray:
    is_masked = (self.value == -np.inf).all(dim, keepdims=True)
    return functions.where(is_masked, 0, softmax(call, self, dim)) if is_masked.any() else softmax(call, self, dim)


def _shift(x: BoundedArray, axes: tuple[int, ...]) -> Array:
    """Any will do, so its error does not count."""
    return np.asarray(np.nan_to_num(x.value.max(axes, keepdims=True, initial=-np.inf), posinf=0, neginf=0))


def _log_of_sum(x: BoundedArray, axes: tuple[int, ...]) -> tuple[BoundedArray, BoundedArray]:
    shift = BoundedArray(Bounds(_shift(x, axes), arithmetic=x.bounds.arithmetic))
    found: Any = np.log(functions.exp(x - shift).sum(axes, keepdims=True))
    return shift, found


def logsumexp(call: Call, self: BoundedArray, dim: Dim) -> BoundedArray:
    shift, rest = _log_of_sum(_logits(call, self), axes_of(self, dim))
    if narrow := call.narrow_result:  # torch rounds each step
        rest = rest.widened(unit_roundoff(narrow) * (3 + 2 * rest.bounds.size))
    return shift + rest


def _log_softmax(call: Call, self: BoundedArray, dim: int) -> BoundedArray:
    x = _logits(call, self)
    shift, rest = _log_of_sum(x, axes_of(x, dim))
    if narrow := call.narrow_result:  # torch rounds the sum and its logarithm
        rest = rest.widened(unit_roundoff(narrow) * (1 + rest.bounds.size))
    return x - shift - rest


def _running_logsumexp(call: Call, self: BoundedArray, dim: int) -> BoundedArray:
    """A kernel may take the logarithm at every step."""
    x, arithmetic = call.operand(_logits(call, self.reshape(self.shape or (1,)))), call.precision.arithmetic
    value = np.logaddexp.accumulate(x.value, dim)
    own = unit_roundoff(arithmetic) * (8 + 2 * np.nan_to_num(np.abs(value), posinf=0)).cumsum(dim)
    found = BoundedArray(Bounds(value, arithmetic=arithmetic, pending=arithmetic))
    found = found.widened(own + np.maximum.accumulate(np.broadcast_to(x.error, value.shape), dim))
    return found.unspecified(x.flags is not None and x.flags.cumsum(dim) > 0)


RULES: dict[str, Rule] = {
    "sum": _sum,
    "cumsum": _cumsum,
    "mean": _mean,
    "var": _variance,
    "std": _deviation,
    "var_mean": lambda call, dim=None: (call.apply(_variance), _mean(call, dim)),
    "std_mean": lambda call, dim=None: (_deviation(call), _mean(call, dim)),
    "prod": _product,
    "cumprod": lambda call, dim: _products(call, _terms(call), dim),
    "any": lambda self, dim=None: (self != 0).max(axes_of(self, dim), keepdims=True),
    "all": lambda self, dim=None: (self != 0).min(axes_of(self, dim), keepdims=True),
    "_softmax": softmax,
    "_safe_softmax": safe_softmax,
    "_log_softmax": _log_softmax,
    "logsumexp": logsumexp,
    "logcumsumexp": _running_logsumexp,
}
