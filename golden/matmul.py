"""A float64 matrix product with the same bits on every BLAS, CPU and thread count."""

from collections.abc import Iterator

import numpy as np

from opgold.golden.number_types import Array

_FLOAT64_BITS = 53


def reproducible_matmul(left: Array, right: Array) -> Array:
    """
    Cut both operands into fixed-point slices so short that BLAS multiplies and adds them without rounding.

    Its order of summation then has no effect, and the few partial results are added in a fixed order.
    The operands must come from float32 or narrower, so that no product leaves the range of float64.
    """
    left_finite, right_finite = np.isfinite(left), np.isfinite(right)
    if not (left_finite.all() and right_finite.all()):
        plain = left @ right
        finite = reproducible_matmul(np.where(left_finite, left, 0), np.where(right_finite, right, 0))
        return np.where(np.isfinite(plain), finite, plain)
    bits = (_FLOAT64_BITS - left.shape[-1].bit_length()) // 2
    right_slices = list(_slices(right, bits))
    return np.asarray(sum(part @ other for part in _slices(left, bits) for other in right_slices))


def _slices(values: Array, bits: int) -> Iterator[Array]:
    """Arrays that add up to `values`, each of whole multiples of one power of two, at most 2**bits of it."""
    while True:
        _, exponent = np.frexp(np.abs(values).max(initial=0))
        unit = np.ldexp(1.0, exponent - bits)
        head = np.rint(values / unit) * unit
        yield head
        values = values - head
        if not values.any():
            return
