"""Round finite values to 16 bits, with the result of `Float.round` and several times as fast."""

from collections.abc import Callable

import numpy as np

from opgold.golden.tensor.dtypes import FLOAT16
from opgold.golden.tensor.number_types import Array, Ieee

_AS_HALF = 2.0**-112  # makes the exponent of a float32 that of a float16, subnormals included


def narrow(dtype: Ieee, singles: Array, exact: Callable[[Array], Array], out: Array, spare: Array) -> None:
    """
    `singles` are the values in float32, within the dtype's bounds. They are overwritten, as is `spare`, of their size.

    Rounding twice matters only where the first lands on a tie. `exact` gives the float64 values at those few places.
    """
    bits, low = singles.view(np.uint32), spare.view(np.uint32)
    dropped = 23 - dtype.fraction_bits
    if dtype == FLOAT16:
        singles *= np.float32(_AS_HALF)
    bits += np.uint32(1 << (dropped - 1))
    np.bitwise_and(bits, np.uint32((1 << dropped) - 1), out=low)
    ties = np.flatnonzero(low == 0)
    if dtype == FLOAT16:  # moves the sign down three bits; without one, the difference wraps and is the larger
        np.minimum(bits, np.subtract(bits, np.uint32(2**31 - 2**28), out=low), out=bits)
    bits >>= np.uint32(dropped)
    out.view(np.uint16)[:] = bits
    if ties.size:
        out[ties] = dtype.round(exact(ties))
