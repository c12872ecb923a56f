"""Round finite float64 values to 16 bits, with the result of `Float.round` and several times as fast."""

import numpy as np

from opgold.golden.dtypes import FLOAT16
from opgold.golden.number_types import Array, Ieee

_AS_HALF = 2.0**-112  # makes the exponent of a float32 that of a float16, subnormals included


def narrow(dtype: Ieee, values: Array, out: Array, spare: Array) -> None:
    """
    `values` lie within the dtype's bounds. `spare` is two rows of uint32 of their length.

    Going through float32 rounds twice, which matters only where that lands on a tie. Those few are rounded again.
    """
    bits, low = spare
    dropped = 23 - dtype.fraction_bits
    if dtype == FLOAT16:
        np.multiply(values, _AS_HALF, out=bits.view(np.float32))
    else:
        bits.view(np.float32)[:] = values
    bits += np.uint32(1 << (dropped - 1))
    np.bitwise_and(bits, np.uint32((1 << dropped) - 1), out=low)
    ties = np.flatnonzero(low == 0)
    if dtype == FLOAT16:  # the sign lies three bits higher
        np.right_shift(bits, np.uint32(3), out=low)
        low &= np.uint32(1 << 28)
        bits |= low
    bits >>= np.uint32(dropped)
    out.view(np.uint16)[:] = bits
    if ties.size:
        out[ties] = dtype.round(values[ties])
