"""What NumPy's own functions do with a bounded array."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from opgold.golden.numerics.bounded import functions, pointwise, steps
from opgold.golden.numerics.bounded.array import BoundedArray, Value, applied, as_index, bounds_of, stepped

Function = Callable[..., Any]

_POINTWISE = (
    *("add", "subtract", "multiply", "divide", "negative", "absolute", "maximum", "minimum"),
    *("sqrt", "exp", "expm1", "log", "log1p", "tanh", "sin", "cos", "arctan"),
)
_STEPS = ("floor", "ceil", "trunc", "rint", "sign")
_COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")
_METHODS = ("sum", "mean", "var", "max", "min", "argmax", "argmin", "cumsum", "std")
_MOVES = (
    *("reshape", "ravel", "transpose", "swapaxes", "moveaxis", "squeeze", "expand_dims", "broadcast_to", "flip"),
    *("roll", "repeat", "tile", "take", "take_along_axis", "tril", "triu", "diagonal"),
)


def _array(given: Value) -> BoundedArray:
    return BoundedArray(bounds_of(given))


def _compared(function: Function, left: Value, right: Value) -> BoundedArray:
    return BoundedArray(steps.compare(function, bounds_of(left), bounds_of(right)))


def _method(name: str, x: Value, *args: Any, **options: Any) -> Any:
    return getattr(_array(x), name)(*args, **options)


def _moved(function: Function, x: Value, *args: Any, **options: Any) -> BoundedArray:
    places, named = list(map(as_index, args)), {name: as_index(each) for name, each in options.items()}
    return _array(x).moved(lambda each: function(each, *places, **named))


def _joined(function: Function, parts: Sequence[Value], axis: int = 0) -> BoundedArray:
    return functions.joined(partial(function, axis=axis), parts)


def _split(x: Value, sections: Any, axis: int = 0) -> list[BoundedArray]:
    parts = np.split(np.arange(_array(x).shape[axis]), sections)
    return [_moved(np.take, x, places, axis) for places in parts]


def _padded(x: Value, pad_width: Any, mode: Any = "constant", constant_values: Value = 0) -> BoundedArray:
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        raise TypeError(f"np.pad has no error bound in the mode {mode!r}")
    padded = _moved(np.pad, x, pad_width, mode)
    is_old = np.pad(np.ones(_array(x).shape, np.bool_), pad_width, mode)
    return functions.where(is_old, padded, constant_values)


def _rounded(x: Value, decimals: int = 0) -> BoundedArray:
    return (_array(x) * 10.0**decimals).round() / 10.0**decimals if decimals else _array(x).round()


_FUNCTIONS: Mapping[Any, Function] = {
    **{getattr(np, name): partial(applied, getattr(pointwise, name)) for name in _POINTWISE},
    **{getattr(np, name): partial(stepped, getattr(np, name)) for name in _STEPS},
    **{getattr(np, name): partial(_compared, getattr(np, name)) for name in _COMPARISONS},
    **{getattr(np, name): partial(_method, name) for name in _METHODS},
    **{getattr(np, name): partial(_moved, getattr(np, name)) for name in _MOVES},
    np.amax: partial(_method, "max"),
    np.amin: partial(_method, "min"),
    np.square: lambda x: _array(x) * x,
    np.reciprocal: lambda x: 1 / _array(x),
    np.floor_divide: lambda a, b: np.floor(_array(a) / b),
    np.exp2: lambda x: functions.exp(_array(x) * math.log(2)),
    np.log2: lambda x: np.log(x) * (1 / math.log(2)),
    np.log10: lambda x: np.log(x) * (1 / math.log(10)),
    np.clip: lambda x, a_min=None, a_max=None, **ends: _array(x).clip(ends.get("min", a_min), ends.get("max", a_max)),
    np.round: _rounded,
    np.hypot: lambda a, b: functions.sqrt(np.square(_array(a)) + np.square(_array(b))),
    np.logaddexp: lambda a, b: np.maximum(a, b) + np.log1p(np.exp(-abs(_array(a) - b))),
    np.linalg.norm: lambda x, *, axis=None, keepdims=False: functions.sqrt(np.square(x).sum(axis, keepdims=keepdims)),
    np.isnan: lambda x: ~(abs(_array(x)) <= np.inf),
    np.isinf: lambda x: abs(_array(x)) == np.inf,
    np.isfinite: lambda x: abs(_array(x)) < np.inf,
    np.dot: lambda a, b: functions.matmul(a, b) if 1 <= np.ndim(b) <= 2 else functions.fold(np.dot, a, b),
    np.tensordot: lambda a, b, axes=2: functions.fold(partial(np.tensordot, axes=axes), a, b),
    np.outer: lambda a, b: _array(a).reshape(-1, 1) * _array(b).ravel(),
    np.hstack: partial(functions.joined, np.hstack),
    np.vstack: partial(functions.joined, np.vstack),
    np.logical_not: lambda x: _array(x) == 0,
    np.logical_and: lambda a, b: np.minimum(_array(a) != 0, _array(b) != 0),
    np.logical_or: lambda a, b: np.maximum(_array(a) != 0, _array(b) != 0),
    np.power: functions.power,
    np.where: functions.where,
    np.matmul: functions.matmul,
    np.einsum: functions.einsum,
    np.concatenate: partial(_joined, np.concatenate),
    np.stack: partial(_joined, np.stack),
    np.split: _split,
    np.pad: _padded,
    np.shape: lambda x: _array(x).shape,
    np.ndim: lambda x: _array(x).ndim,
    np.zeros_like: lambda x: np.zeros(_array(x).shape),
    np.ones_like: lambda x: np.ones(_array(x).shape),
}


def call(function: Function, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
    if function not in _FUNCTIONS:
        raise TypeError(
            f"np.{function.__name__} has no error bound; write it with the functions of docs/bounds.md, or give its "
            "result a bound with declare.bounded(value, error)"
        )
    if "out" in options:
        raise TypeError("a bounded array cannot be written into a NumPy array; write `a = a + b`, not `a += b`")
    with np.errstate(all="ignore"):
        return _FUNCTIONS[function](*args, **options)
