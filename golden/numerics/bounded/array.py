"""`BoundedArray`: the operators and methods of a NumPy array, on values with an error bound."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from opgold.golden.numerics.bounded import pointwise, statistics, steps
from opgold.golden.numerics.bounded.bounds import Bounds
from opgold.golden.numerics.bounded.layouts import AlongAxes, Running
from opgold.golden.numerics.bounded.summation import Method, summed
from opgold.golden.numerics.results import UNDEFINED, BoundedResult, arithmetic_of
from opgold.golden.tensor.dtypes import FLOAT32, FLOAT64, dtype_named
from opgold.golden.tensor.number_types import Array, DType, Ieee, Integer, float_of
from opgold.golden.tensor.tensors import Tensor

Axis = int | Sequence[int] | None
Value = Any  # a BoundedArray, a Tensor, a NumPy array or a number


def bounds_of(given: Value) -> Bounds:
    """A number or a NumPy array is a constant, which a kernel holds in the dtype that it computes in."""
    if isinstance(given, BoundedArray):
        return given.bounds
    if isinstance(given, Tensor):
        values = np.asarray(given.wide())
        if isinstance(given.dtype, Integer):
            return Bounds(values.astype(np.float64))
        return Bounds(values, arithmetic=arithmetic_of(given.dtype))
    values = np.asarray(given)
    if values.dtype.kind not in "biufc":
        raise TypeError(f"a {type(given).__name__} is not a number, an array or a tensor")
    return Bounds(values.astype(np.result_type(values.dtype, np.float64), copy=False))


def _dtype_of(given: DType | DTypeLike) -> DType:
    if isinstance(given, DType):
        return given
    return dtype_named(given if isinstance(given, str) else np.dtype(given).name)


def _operator(function: np.ufunc, *, reflected: bool = False) -> Callable[..., "BoundedArray"]:
    def method(*operands: Value) -> "BoundedArray":
        found: BoundedArray = function(*(operands[::-1] if reflected else operands))
        return found

    return method


class BoundedArray:
    """
    Values in float64, each with a bound on what a correct kernel may hold in its place. See docs/bounds.md.

    Use it like a NumPy array. An operation that has no bound raises TypeError; nothing is guessed.
    """

    def __init__(self, bounds: Bounds) -> None:
        self.bounds = bounds

    @property
    def value(self) -> Array:
        return self.bounds.value

    @property
    def error(self) -> Array:
        """How far from the value a correct kernel may be, once it has rounded. Infinite where that is unspecified."""
        found = self.bounds.as_operand(FLOAT32).merged
        error = np.broadcast_to(found.error, self.shape)
        return np.array(error) if found.flags is None else np.where(found.flags != 0, np.inf, error)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __repr__(self) -> str:
        return f"BoundedArray({self.value!r}, error={self.error!r})"

    def __array__(self, *_: object, **__: object) -> Array:
        raise TypeError("a plain array would lose the error bound; use `.value` if that is meant")

    def __bool__(self) -> bool:
        raise TypeError("a bounded array has no truth value; choose with np.where")

    def __array_ufunc__(self, function: np.ufunc, method: str, *operands: Value, **options: object) -> "BoundedArray":
        from opgold.golden.numerics.bounded.dispatch import call

        found: BoundedArray = call(function if method == "__call__" else getattr(function, method), operands, options)
        return found

    def __array_function__(self, function: Callable[..., Any], _: object, args: Any, options: Any) -> Any:
        from opgold.golden.numerics.bounded.dispatch import call

        return call(function, args, options)

    __add__, __radd__ = _operator(np.add), _operator(np.add, reflected=True)
    __sub__, __rsub__ = _operator(np.subtract), _operator(np.subtract, reflected=True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply, reflected=True)
    __truediv__, __rtruediv__ = _operator(np.divide), _operator(np.divide, reflected=True)
    __floordiv__, __rfloordiv__ = _operator(np.floor_divide), _operator(np.floor_divide, reflected=True)
    __pow__, __rpow__ = _operator(np.power), _operator(np.power, reflected=True)
    __matmul__, __rmatmul__ = _operator(np.matmul), _operator(np.matmul, reflected=True)
    __neg__, __abs__, __invert__ = _operator(np.negative), _operator(np.absolute), _operator(np.logical_not)
    __and__, __rand__ = _operator(np.logical_and), _operator(np.logical_and)
    __or__, __ror__ = _operator(np.logical_or), _operator(np.logical_or)
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)
    __eq__, __ne__ = _operator(np.equal), _operator(np.not_equal)  # type: ignore[assignment]

    def moved(self, move: Callable[[Array], Array]) -> "BoundedArray":
        """Through any NumPy function that only selects or rearranges elements, or adds zeros."""
        return BoundedArray(self.bounds.moved(move))

    def __getitem__(self, index: Any) -> "BoundedArray":
        places = tuple(map(as_index, index if isinstance(index, tuple) else (index,)))
        return self.moved(lambda each: each[places])

    def __iter__(self) -> Iterator["BoundedArray"]:
        return (self[at] for at in range(self.shape[0]))

    def __len__(self) -> int:
        return len(self.value)

    def ravel(self) -> "BoundedArray":
        return self.reshape(-1)

    flatten = ravel

    def squeeze(self, axis: int | None = None) -> "BoundedArray":
        return self.moved(lambda each: each.squeeze(axis))

    def reshape(self, *shape: Any) -> "BoundedArray":
        return self.moved(lambda each: each.reshape(*shape))

    def transpose(self, *axes: Any) -> "BoundedArray":
        return self.moved(lambda each: each.transpose(*axes))

    def swapaxes(self, first: int, second: int) -> "BoundedArray":
        return self.moved(lambda each: each.swapaxes(first, second))

    @property
    def T(self) -> "BoundedArray":
        return self.transpose()

    def _reduced(self, reduce: Callable[[Bounds, tuple[int, ...]], Bounds], axis: Axis, keep: bool) -> "BoundedArray":
        named = range(self.ndim) if axis is None else np.atleast_1d(axis).tolist()
        if wrong := [each for each in named if not -self.ndim <= each < self.ndim]:
            raise ValueError(f"an array of rank {self.ndim} has no axis {wrong[0]}")
        axes = tuple(sorted(each % self.ndim for each in named))
        found = BoundedArray(reduce(self.bounds, axes))
        return found if keep else found.reshape([length for at, length in enumerate(self.shape) if at not in axes])

    def sum(self, axis: Axis = None, *, keepdims: bool = False) -> "BoundedArray":
        return self._reduced(lambda x, axes: summed(AlongAxes(axes), [x]), axis, keepdims)

    def mean(self, axis: Axis = None, *, keepdims: bool = False, welford: bool = True) -> "BoundedArray":
        """Without `welford`, a kernel must divide a sum, or each of its terms, which can be exact."""
        return self._reduced(partial(statistics.mean, welford=welford), axis, keepdims)

    def var(self, axis: Axis = None, *, ddof: float = 0, keepdims: bool = False, mean: Value = None) -> "BoundedArray":
        """By two passes or by Welford's method. `mean`, with the axes kept, is as the kernel holds it."""
        centre = None if mean is None else bounds_of(mean)
        return self._reduced(partial(statistics.variance, correction=ddof, centre=centre), axis, keepdims)

    def std(self, axis: Axis = None, *, ddof: float = 0, keepdims: bool = False) -> "BoundedArray":
        return applied(pointwise.sqrt, self.var(axis, ddof=ddof, keepdims=keepdims))

    def max(self, axis: Axis = None, *, keepdims: bool = False) -> "BoundedArray":
        return self._reduced(steps.largest, axis, keepdims)

    def min(self, axis: Axis = None, *, keepdims: bool = False) -> "BoundedArray":
        return -(-self).max(axis, keepdims=keepdims)

    def argmax(self, axis: int | None = None, *, keepdims: bool = False, near: Tensor | None = None) -> "BoundedArray":
        """Where three or more may be the largest, the result is unspecified, unless the actual one is `near`."""
        if axis is None:
            return self.reshape(-1).argmax(0, near=near).reshape((1,) * self.ndim if keepdims else ())
        chosen = None if near is None else near.wide()
        return self._reduced(lambda x, axes: steps.place_of_largest(x, axes[0], chosen), axis, keepdims)

    def argmin(self, axis: int | None = None, *, keepdims: bool = False, near: Tensor | None = None) -> "BoundedArray":
        return (-self).argmax(axis, keepdims=keepdims, near=near)

    def softmax(self, axis: int = -1) -> "BoundedArray":
        """Tighter than its formula written out, since it knows that the error of the maximum cancels."""
        return self._reduced(statistics.softmax, axis, keep=True)

    def cumsum(self, axis: int | None = None, *, stores: tuple[Ieee, int] | None = None) -> "BoundedArray":
        """`stores` is for a kernel that rounds a partial sum to that dtype, up to so many times."""
        if axis is None:
            return self.reshape(-1).cumsum(0, stores=stores)
        return self._reduced(lambda x, axes: summed(Running(*axes), [x], method=Method(stores=stores)), axis, keep=True)

    def clip(self, min: Value = None, max: Value = None) -> "BoundedArray":
        found = self if min is None else applied(pointwise.maximum, self, min)
        return found if max is None else applied(pointwise.minimum, found, max)

    def round(self) -> "BoundedArray":
        """To the nearest whole number, and ties to even."""
        return stepped(np.rint, self)

    def floor(self) -> "BoundedArray":
        return stepped(np.floor, self)

    def trunc(self) -> "BoundedArray":
        return stepped(np.trunc, self)

    def cast(self, dtype: DType | DTypeLike) -> "BoundedArray":
        """To a float, a rounding that a kernel may make or leave out. To an integer, the fraction is cut off."""
        dtype = _dtype_of(dtype)
        if not isinstance(dtype, Integer):
            return BoundedArray(self.bounds.cast(float_of(dtype)))
        if dtype.bounds == (0, 1):
            return BoundedArray(steps.compare(np.not_equal, self.bounds, bounds_of(0)))
        whole = steps.step(np.trunc, self.bounds)
        other = whole.value if whole.alternative is None else whole.alternative
        low, high = np.minimum(whole.value, other) - whole.error, np.maximum(whole.value, other) + whole.error
        fits = (low >= dtype.bounds[0]) & (high < dtype.bounds[1] + 1.0)
        return BoundedArray(whole.flagged(~fits))

    astype = cast

    def rounded(self, dtype: DType | DTypeLike) -> "BoundedArray":
        """To a float, by a rounding that every kernel must make."""
        dtype = _dtype_of(dtype)
        found = steps.step(float_of(dtype).nearest, self.bounds)
        return BoundedArray(replace(found, arithmetic=arithmetic_of(dtype)))

    def widened(self, error: Array | float) -> "BoundedArray":
        """With that much more error, for a kernel that is known to have it."""
        return BoundedArray(self.bounds.widened(np.where(np.isfinite(self.value), error, 0)))

    def allowing(self, other: Array | float) -> "BoundedArray":
        """With a second right value for each element, which may be the first again."""
        return BoundedArray(self.bounds.allowing(np.broadcast_to(other, self.shape)))

    def flushed(self) -> "BoundedArray":
        """A result below the normal numbers may be 0, as that of a division or an exponential always may."""
        return BoundedArray(pointwise.flushed(self.bounds))

    def unspecified(self, where: Array | np.bool_ | bool = True) -> "BoundedArray":
        """Any value passes there, and in what is computed from there. Such elements are counted as unjudged."""
        return BoundedArray(self.bounds.flagged(where, UNDEFINED))

    def result(self, dtype: DType) -> BoundedResult:
        """For an output of that dtype. A reference need not call this."""
        return self.bounds.result(dtype)


@dataclass(frozen=True, eq=False, repr=False)
class InputTensor(Tensor, BoundedArray):
    """What a reference gets: a tensor that is widened once it is used as an array."""

    @cached_property
    def bounds(self) -> Bounds:  # type: ignore[override]
        return bounds_of(Tensor(self.dtype, self.data))

    def __bool__(self) -> bool:
        """An optional input is tested like this."""
        return True

    __hash__ = Tensor.__hash__
    __repr__ = Tensor.__repr__
    __eq__ = BoundedArray.__eq__  # type: ignore[assignment]
    __ne__ = BoundedArray.__ne__  # type: ignore[assignment]


def bounded(value: Value, error: Array | float = 0, *, dtype: DType | None = None) -> BoundedArray:
    """
    A tensor as it is, or values that a kernel holds within `error`.

    `dtype` is what they are computed in: float32, unless it or the tensor's is float64 or complex128.
    """
    found = bounds_of(value)
    if not isinstance(value, Tensor | BoundedArray) or dtype:
        found = replace(found, arithmetic=FLOAT64 if dtype and arithmetic_of(dtype) == FLOAT64 else FLOAT32)
    return BoundedArray(found).widened(error) if np.any(error) else BoundedArray(found)


def as_index(given: Any) -> Any:
    if isinstance(given, BoundedArray) and not isinstance(given, Tensor):
        raise TypeError("a computed index could differ in a kernel; use np.where, or `.value.astype(int)` if it cannot")
    return given.wide() if isinstance(given, Tensor) else given


def applied(rule: pointwise.Rule, *operands: Value) -> BoundedArray:
    return BoundedArray(pointwise.apply(rule, *map(bounds_of, operands)))


def stepped(function: Callable[[Array], Array], operand: Value) -> BoundedArray:
    return BoundedArray(steps.step(function, bounds_of(operand)))
