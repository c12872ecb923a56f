"""Functions on bounded arrays that NumPy lacks, or that take more than NumPy's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from opgold.golden.numerics.bounded import pointwise, steps
from opgold.golden.numerics.bounded.array import BoundedArray, Value, applied, bounded, bounds_of
from opgold.golden.numerics.bounded.bounds import Bounds, Noise, operands_of
from opgold.golden.numerics.bounded.layouts import AlongAxes, Folded, Scattered
from opgold.golden.numerics.bounded.summation import Method, summed
from opgold.golden.numerics.matmul import reproducible_matmul
from opgold.golden.numerics.results import arithmetic_of
from opgold.golden.tensor.dtypes import FLOAT32, FLOAT64
from opgold.golden.tensor.number_types import Array, Complex, DType, Ieee, float_of, part_of
from opgold.golden.tensor.tensors import Tensor

_FEW_SUMS = 4  # of products; their terms take little more memory than the factors, and are measured one by one
_LONG = 1024  # terms


def sqrt(x: Value) -> BoundedArray:
    return applied(pointwise.sqrt, x)


def exp(x: Value) -> BoundedArray:
    return applied(pointwise.exp, x)


def erf(x: Value) -> BoundedArray:
    return applied(pointwise.erf, x)


def erfc(x: Value) -> BoundedArray:
    return applied(pointwise.erfc, x)


def where(condition: Value, chosen: Value, otherwise: Value) -> BoundedArray:
    return BoundedArray(steps.where(*map(bounds_of, (condition, chosen, otherwise))))


def either(formula: Value, *others: Value) -> BoundedArray:
    """The value of the first formula, with a bound that holds for a kernel that uses any of them."""
    first, *rest = map(bounds_of, (formula, *others))
    return BoundedArray(pointwise.either(first, *rest))


def rounded_input(tensor: Tensor, dtype: DType) -> BoundedArray:
    """Cast to a float or complex dtype, which every kernel must do. A wide number may go through float32."""
    values, part = np.asarray(tensor.wide()), float_of(dtype)
    values = values if isinstance(dtype, Complex) else values.real
    if part_of(tensor.dtype) == part:
        return bounded(values.astype(np.complex128) if isinstance(dtype, Complex) else values, dtype=dtype)

    def through(wide: Ieee) -> Array:
        if isinstance(dtype, Complex):
            return values.astype(dtype.storage).astype(np.complex128)
        return part.nearest(wide.widen(values.astype(wide.storage)))

    found = bounded(through(arithmetic_of(part)), dtype=dtype)
    is_wide = tensor.dtype.bits >= 32 and part_of(tensor.dtype) != FLOAT32
    return BoundedArray(found.bounds.allowing(through(FLOAT64))) if is_wide else found


def matmul(left: Value, right: Value, bias: Value = None, *, hf32: bool = False) -> BoundedArray:
    """A bias is one more term of each sum. With `hf32`, each product may err by 2^-10."""
    arithmetic, (a, b) = operands_of(bounds_of(left), bounds_of(right))
    if a.is_complex or b.is_complex:
        return _complex_product(matmul, a, b) if bias is None else _complex_product(matmul, a, b) + bias
    start, length = None if bias is None else bounds_of(bias), a.value.shape[-1]
    if length != b.value.shape[-min(b.value.ndim, 2)]:
        raise ValueError(f"the shapes {a.value.shape} and {b.value.shape} have no matrix product")
    is_few = a.value.size * b.value.size <= _FEW_SUMS * length**2 and length > _LONG
    if is_few and not (hf32 or start):
        return _term_by_term(a, b)
    is_narrow = arithmetic.bits == 32 and not (a.has_error or b.has_error)
    axes = (-1, -min(b.value.ndim, 2))
    layout = Folded(np.matmul, reproducible_matmul if is_narrow else None, np.array(float(length)), axes)
    return BoundedArray(summed(layout, [a, b], start, method=Method(hf32=hf32)))


def _term_by_term(a: Bounds, b: Bounds) -> BoundedArray:
    rows, columns = BoundedArray(a), BoundedArray(b)
    if columns.ndim > 1:
        rows, columns = rows[..., None, :] if rows.ndim > 1 else rows, columns.swapaxes(-1, -2)
        columns = columns[..., None, :, :] if a.value.ndim > 1 else columns
    products = (rows * columns).bounds
    found = BoundedArray(summed(AlongAxes((products.value.ndim - 1,)), [products]))
    return found.reshape(found.shape[:-1])


def _complex_product(product: Callable[..., BoundedArray], a: Bounds, b: Bounds) -> BoundedArray:
    (p, q), (r, s) = (
        [
            BoundedArray(replace(each.merged, value=np.array(part(each.value)), noise=None))
            for part in (np.real, np.imag)
        ]
        for each in (a, b)
    )
    return (product(p, r) - product(q, s)) + (product(p, s) + product(q, r)) * 1j


def fold(
    function: Callable[..., Array],
    *factors: Value,
    start: Value = None,
    divisor: Array | float = 1,
    count: Array | None = None,
    exactly: Callable[..., Array] | None = None,
    hf32: bool = False,
) -> BoundedArray:
    """
    Sums by any NumPy function that only adds up elements of one factor, or products of one element of each.

    `start` is one more term of each sum, and a kernel may apply `divisor` to the sum or to each term.
    `count`, the number of terms, saves a call. `exactly` is the same function with reproducible bits, for the value.
    """
    first = None if start is None else bounds_of(start)
    layout = Folded(function, exactly, count)
    return BoundedArray(summed(layout, list(map(bounds_of, factors)), first, divisor, Method(hf32=hf32)))


def add_at(
    base: Value, targets: Array, terms: Value, *, divisor: Array | float = 1, accumulator: Ieee | None = None
) -> BoundedArray:
    """
    The base plus each term at its row-major position in `targets`. A shape in place of the base stands for zeros.

    `accumulator` is for a kernel that adds atomically in a 16-bit dtype.
    """
    start = None if isinstance(base, tuple) else bounds_of(base)
    flat = bounds_of(terms).moved(lambda each: np.broadcast_to(each, targets.shape).ravel())
    layout = Scattered(targets.ravel(), start.value.shape if start else base)
    return BoundedArray(summed(layout, [flat], start, divisor, Method(accumulator)))


def joined(join: Callable[[Sequence[Array]], Array], parts: Sequence[Value]) -> BoundedArray:
    """Through np.concatenate or np.stack."""
    arithmetic, operands = operands_of(*map(bounds_of, parts))

    def of(field: Callable[[Bounds], Array | int]) -> Array:
        return join([np.broadcast_to(field(each), each.value.shape) for each in operands])

    found = Bounds(of(lambda x: x.value), of(lambda x: x.error), arithmetic)
    if any(each.noise for each in operands):
        sizes, sources = of(lambda x: x.noise.size if x.noise else 0), of(lambda x: x.noise.source if x.noise else 0)
        found = found.with_noise(Noise(sizes, sources))
    found = found.allowing(of(lambda x: x.value if x.alternative is None else x.alternative))
    return BoundedArray(found.flagged(of(lambda x: 0 if x.flags is None else x.flags) != 0))


def einsum(subscripts: str, *operands: Value) -> BoundedArray:
    """Of one or two operands. More would leave the order of the products open."""
    if len(operands) > 2:
        raise TypeError("an einsum of more than two operands has no bound; write it as several")
    return fold(lambda *arrays: np.einsum(subscripts, *arrays, optimize=True), *operands)


def power(base: Value, exponent: Value) -> BoundedArray:
    """Kernels take a small whole power by products."""
    if isinstance(exponent, int | float) and exponent in (2, 3, 4):
        return reduce(lambda product, _: product * base, range(int(exponent) - 1), BoundedArray(bounds_of(base)))
    return applied(pointwise.power, base, exponent)
