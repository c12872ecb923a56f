"""From raw random words to floats of a closed range, in few passes."""

from collections.abc import Iterable

import numpy as np

from opgold.golden.tensor.fills import Uniform, representable_range
from opgold.golden.tensor.narrowing import narrow
from opgold.golden.tensor.number_types import Array, Float, Ieee

_FEWEST_NARROWED = 2**11
_LEAST_EXACTLY_SCALED = 2.0**-900  # a smaller number could underflow


class UniformFloats:
    """It keeps its buffers from call to call: fresh memory costs more than the arithmetic."""

    def __init__(self, dtype: Float, fill: Uniform, most: int) -> None:
        self._dtype, self._ends = dtype, representable_range(dtype, fill.low, fill.high)
        self.word_bytes, self._bits = (8, 52) if dtype.bits == 64 else (4, 32)
        # Halving first keeps the widest range from overflowing.
        self._half, self._middle = fill.high / 2 - fill.low / 2, fill.high / 2 + fill.low / 2
        self._may_stray = (self._middle - self._half, self._middle + self._half) != self._ends or not all(self._ends)
        self._values, self._spare = np.empty((2, most))

    def fill(self, pieces: Iterable[Array], out: Array) -> None:
        """The pieces have a word for each element."""
        dtype, values = self._dtype, self._values[: out.size]
        singles, spare = self._spare[: out.size].view(np.float32).reshape(2, -1)
        if not (isinstance(dtype, Ieee) and dtype.bits == 16 and out.size >= _FEWEST_NARROWED):
            _join((each >> np.uint64(12) for each in pieces) if self._bits == 52 else pieces, values)
            out[:] = self._scaled(values) if dtype.bits >= 32 else dtype.round(self._scaled(values))
        elif (self._middle, self._half) == (0, 1):
            # The default range needs no float64: these steps may round, but never across a tie of 16 bits.
            words = values.view(np.uint32)[: out.size]
            _join(pieces, words)
            singles[:] = np.bitwise_xor(words, np.uint32(2**31), out=spare.view(np.uint32)).view(np.int32)
            singles += np.float32(0.5)
            singles *= np.float32(2.0**-31)
            narrow(dtype, singles, lambda places: self._scaled(words[places].astype(np.float64)), out, spare)
        else:
            _join(pieces, values)
            singles[:] = self._scaled(values)
            narrow(dtype, singles, values.__getitem__, out, spare)

    def _scaled(self, words: Array) -> Array:
        """In place."""
        words -= 2.0 ** (self._bits - 1) - 0.5
        if self._half > _LEAST_EXACTLY_SCALED:
            words *= self._half * 2.0 ** (1 - self._bits)
        else:
            words *= 2.0 ** (1 - self._bits)  # exact, and strictly between -1 and 1
            words *= self._half
        if self._middle or self._half <= _LEAST_EXACTLY_SCALED:
            words += self._middle
        return words.clip(*self._ends, out=words) if self._may_stray else words


def _join(pieces: Iterable[Array], out: Array) -> None:
    start = 0
    for piece in pieces:
        out[start : start + piece.size] = piece
        start += piece.size
