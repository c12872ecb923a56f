"""Arithmetic, functions of single elements, comparisons and casts."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import torch

from opgold.golden.numerics.bounded import functions, pointwise
from opgold.golden.numerics.bounded.array import BoundedArray, Value, applied
from opgold.golden.numerics.bounded.bounds import NO_ERROR, Bounds
from opgold.golden.numerics.results import least_subnormal, same, unit_roundoff
from opgold.golden.tensor.dtypes import FLOAT16
from opgold.golden.tensor.number_types import Float, Integer
from opgold.golden.traced.call import Call, Rule
from opgold.golden.traced.shadows import in_doubt, is_certain
from opgold.golden.traced.tensors import dtype_of, values_of

_FINEST_EXACT = 16  # parts of 1


def _operands(call: Call, *names: str) -> list[BoundedArray]:
    kind = call.result.dtype
    if kind == torch.bool:
        kind = torch.result_type(*(call.arguments[name] for name in names))
    return [call.promoted(call.arguments[name], kind) for name in names]


def _binary(function: Callable[..., Any]) -> Rule:
    return lambda call: function(*_operands(call, "self", "other"))


def _unary(function: Callable[..., Any]) -> Rule:
    return lambda self: function(self)


def _comparison(function: Callable[..., Any]) -> Rule:
    return lambda call: function(*map(_if_exact, _operands(call, "self", "other")))


def _if_exact(x: BoundedArray) -> BoundedArray:
    """A count is exact. Its error is only for a kernel that scales the terms first."""
    return BoundedArray(replace(x.bounds, error=NO_ERROR, noise=None)) if x.bounds.traits.exact else x


def _sum(call: Call, first: str, second: str, sign: int) -> BoundedArray:
    (a, b), alpha = _operands(call, first, second), call.arguments.get("alpha", 1)
    b = b if alpha == 1 else call.in_steps(b * call.promoted(alpha, call.result.dtype))
    total = a + b if sign > 0 else a - b
    # Terms that cancel here may each meet a third one first in a kernel. Counts and halves are exact in any order,
    # but a kernel may scale a row and its maximum apart.
    smaller = np.minimum(a.bounds.size, b.bounds.size)
    is_coarse = np.array_equal(np.rint(smaller * _FINEST_EXACT), smaller * _FINEST_EXACT) and (smaller < 2**15).all()
    is_shift = sign < 0 and b.size < a.size and isinstance(call.arguments[second], torch.Tensor)
    return (
        total if is_coarse and not is_shift else total.widened(3 * unit_roundoff(call.precision.arithmetic) * smaller)
    )


def _factors(call: Call) -> list[BoundedArray]:
    """torch keeps a lone second factor in float32. So must any kernel, if 16 bits have no normal number for it."""
    (a, b), other, narrow = _operands(call, "self", "other"), call.arguments["other"], call.narrow_result
    is_held = not (narrow and b.size == 1) or narrow.smallest_normal <= abs(b.value.item()) <= narrow.bounds[1]
    return [a, b if is_held else call.bounded(other)]


def _product(call: Call) -> BoundedArray:
    """A 16-bit output allows for a rounding before its weight, but only for one that is relative."""
    (a, b), narrow = _factors(call), call.precision.narrow
    found = a * b
    for computed, weight in ((a, b), (b, a)) if narrow == FLOAT16 else ():
        if (
            computed.shape == found.shape
            and weight.ndim
            and is_certain(weight.bounds)
            and not is_certain(computed.bounds)
        ):
            is_subnormal = (computed.bounds.size > 0) & (computed.bounds.size < FLOAT16.smallest_normal)
            found = found.widened(np.where(is_subnormal, weight.bounds.size * least_subnormal(FLOAT16) / 2, 0))
    return found


def _quotient(call: Call, rounding_mode: str | None = None) -> BoundedArray:
    a, b = _factors(call)
    return getattr(call.in_steps(a / b), rounding_mode)() if rounding_mode else a / b


def _rest(call: Call, mode: str) -> BoundedArray:
    a, b = _operands(call, "self", "other")
    return a - _quotient(call, mode) * b


def _power(call: Call, self: Value, exponent: Value) -> BoundedArray:
    x = call.promoted(call.arguments["self"], call.result.dtype)
    if isinstance(exponent, BoundedArray):
        return functions.power(x, call.promoted(call.arguments["exponent"], call.result.dtype))
    if exponent in (0.5, -0.5):
        return functions.sqrt(x) if exponent > 0 else 1 / call.in_steps(functions.sqrt(x))
    if exponent in (-1, -2):
        return 1 / (x if exponent == -1 else call.in_steps(x * x))
    if exponent == 3:
        return call.in_steps(x * x) * x
    exponent = exponent if exponent in (2, 3, 4) else call.promoted(exponent, call.result.dtype)
    return functions.power(self, exponent)


def _with_cancellation(x: BoundedArray, roundoffs: float) -> BoundedArray:
    """The textbook formulas add to 1 or subtract from it, which leaves an error of that size."""
    assert x.bounds.arithmetic
    return x.widened(roundoffs * unit_roundoff(x.bounds.arithmetic))


def _logistic(x: Bounds) -> pointwise.Local:
    def slope() -> Any:
        power = np.exp(-np.maximum(x.size - x.error, 0))
        return power / np.square(1 + power)

    return pointwise.Local(1 / (1 + np.exp(-x.value)), [slope], 6)


def _sigmoid(self: BoundedArray) -> BoundedArray:
    return _with_cancellation(applied(_logistic, self), 2)


def _tanh(self: BoundedArray) -> BoundedArray:
    return _with_cancellation(applied(pointwise.tanh, self), 5)


def _softplus(self: BoundedArray, beta: float = 1, threshold: float = 20) -> BoundedArray:
    scaled = self if beta == 1 else self * beta
    smooth = scaled.clip(0) + _with_cancellation(applied(pointwise.log1p, functions.exp(-abs(scaled))), 2)
    assert smooth.bounds.arithmetic
    smooth = smooth.widened(6 * unit_roundoff(smooth.bounds.arithmetic) * smooth.bounds.size)
    return functions.where(scaled > threshold, self, smooth if beta == 1 else smooth / beta)


def _gelu(self: BoundedArray, approximate: str = "none") -> BoundedArray:
    if approximate == "tanh":
        return 0.5 * self * (1 + _tanh(math.sqrt(2 / math.pi) * (self + 0.044715 * self * self * self)))
    return 0.5 * self * (1 + _with_cancellation(functions.erf(self * math.sqrt(0.5)), 5))


def _with_sign(size: BoundedArray, sign: BoundedArray) -> BoundedArray:
    return functions.where((sign < 0) | ((sign.value == 0) & np.signbit(sign.value)), -abs(size), abs(size))


def _clamp(call: Call) -> BoundedArray:
    ends = (call.arguments.get(name) for name in ("min", "max"))
    x, kind = call.arguments["self"], call.result.dtype
    return call.promoted(x, kind).clip(*(None if end is None else call.promoted(end, kind) for end in ends))


def _choice(call: Call, condition: str, chosen: str, otherwise: str) -> BoundedArray:
    sides = (call.promoted(call.arguments[name], call.result.dtype) for name in (chosen, otherwise))
    return functions.where(call.bounded(call.arguments[condition]), *sides)


def converted(call: Call, source: torch.Tensor) -> BoundedArray | None:
    """To the dtype of the result."""
    x, dtype = call.bounded(source), dtype_of(call.result.dtype)
    if source.dtype == call.result.dtype or (isinstance(dtype, Integer) and not source.is_floating_point()):
        if call.shadow_of(source) and isinstance(dtype, Integer) and source.dtype != call.result.dtype:
            return of_integers(call)
        return x if call.shadow_of(source) else None
    if source.is_complex() or call.result.is_complex():
        if source.is_complex() != call.result.is_complex():
            raise call.unbounded("between real and complex numbers")
        return x
    if isinstance(dtype, Integer):
        return _if_exact(x).cast(dtype)
    assert isinstance(dtype, Float)
    if dtype.bits <= 8:  # too coarse to be left out
        found = BoundedArray(replace(x.rounded(dtype).bounds, arithmetic=call.precision.arithmetic))
        return found.unspecified(~(np.abs(x.value) + x.error <= dtype.bounds[1]) & np.isfinite(x.value))
    if not call.shadow_of(source) and same(values_of(call.result), x.value).all():
        return None
    return x.cast(dtype) if dtype.bits < 32 or (not call.shadow_of(source) and dtype.bits == 32) else x


def of_integers(call: Call) -> BoundedArray:
    """Any function of single integers, of which some have two right values: torch's own is asked for each."""
    doubtful = {
        name: found
        for name, each in call.arguments.items()
        if torch.is_tensor(each) and (found := call.shadow_of(each))
    }
    sides = [[each.value] + ([] if each.alternative is None else [each.alternative]) for each in doubtful.values()]
    outcomes = []
    for choice in itertools.product(*sides):
        given = {name: each.clone() for name, each in call.arguments.items() if torch.is_tensor(each)}
        given |= {
            name: torch.tensor(np.nan_to_num(values)).to(given[name].dtype)
            for name, values in zip(doubtful, choice, strict=True)
        }
        outcomes.append(values_of(call.again(**given)))
    found = reduce(Bounds.allowing, outcomes[1:], Bounds(outcomes[0], arithmetic=call.precision.arithmetic))
    for each in doubtful.values():
        if not is_certain(beyond_two := replace(each, alternative=None)):
            found = found.flagged(in_doubt(beyond_two))
    return BoundedArray(found)


_AS_IN_NUMPY = ("abs", "sqrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos")
_STEPS = ("floor", "ceil", "trunc", "sign", "isnan", "isinf", "logical_not")
_COMPARISONS = {
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "eq": np.equal,
    "ne": np.not_equal,
}

RULES: dict[str, Rule] = {
    **{name: _unary(getattr(np, name)) for name in (*_AS_IN_NUMPY, *_STEPS)},
    **{name: _comparison(function) for name, function in _COMPARISONS.items()},
    **{name: _binary(getattr(np, name)) for name in ("maximum", "minimum", "logical_and", "logical_or")},
    **dict.fromkeys(("clamp", "clamp_min", "clamp_max"), _clamp),
    "add": lambda call: _sum(call, "self", "other", 1),
    "sub": lambda call: _sum(call, "self", "other", -1),
    "rsub": lambda call: _sum(call, "other", "self", -1),
    "mul": _product,
    "div": _quotient,
    "floor_divide": lambda call: _quotient(call, "floor"),
    "remainder": lambda call: _rest(call, "floor"),
    "fmod": lambda call: _rest(call, "trunc"),
    "pow": _power,
    "neg": lambda self: -self,
    "copysign": _binary(_with_sign),
    "hypot": _binary(np.hypot),
    "sgn": _unary(np.sign),
    "reciprocal": lambda self: 1 / self,
    "rsqrt": lambda call, self: 1 / call.in_steps(functions.sqrt(self)),
    "tan": lambda self: np.sin(self) / np.cos(self),
    "atan": _unary(np.arctan),
    "sinh": lambda self: (np.expm1(self) - np.expm1(-self)) / 2,
    "cosh": lambda self: (np.exp(self) + np.exp(-self)) / 2,
    "erf": _unary(functions.erf),
    "erfc": _unary(functions.erfc),
    "tanh": _tanh,
    "sigmoid": _sigmoid,
    "silu": lambda self: self * _sigmoid(self),
    "softplus": _softplus,
    "log_sigmoid_forward": lambda call, self: (-_softplus(-self, threshold=math.inf), call.unbounded()),
    "mish": lambda self: self * _tanh(_softplus(self)),
    "gelu": _gelu,
    "relu": lambda self: np.maximum(self, 0),
    "round": lambda self, decimals=0: np.round(self, decimals),
    "where": lambda call: _choice(call, "condition", "self", "other"),
    "masked_fill": lambda call: _choice(call, "mask", "value", "self"),
    "_to_copy": lambda call: converted(call, call.arguments["self"]),
    "clone": lambda call: converted(call, call.arguments["self"]),
    "copy": lambda call: converted(call, call.arguments["src"]),
}
