"""What both forms of the uniform distribution share."""

import math

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Distribution, Float, RandomResult, Tensor, TensorSpec, dtypes, socs, torch

from . import _generators

DTYPES = declare.on_socs((*FLOATS, dtypes.FLOAT64, *_generators.INTEGERS), without=[socs.ASCEND310B])


@declare.rule("low is not greater than high")
def ends_in_order(low: float, high: float) -> bool:
    return not low > high


def ends_fit(self: TensorSpec, low: float, high: float) -> bool:
    """
    aclnnInplaceUniform.md requires both limits, and their difference, to be within the range of the dtype. No code
    checks that.
    """
    return _generators.can_hold(self.dtype, low, high, high - low)


def offset_is_aligned(offset: int, soc: str) -> bool:
    """
    aclnnInplaceUniform.md requires the offset to be a multiple of 4 on ascend950, if it follows torch. No code checks
    that.
    """
    return offset % 4 == 0 or soc != socs.ASCEND950


NOTES = (
    "`low` and `high` are the API's `from` and `to`. For a range from 0 to a power of two, `high` itself must not "
    "occur. For other ranges, rounding to the dtype can reach or exceed a limit.",
    "A 16-bit kernel may start from as many random bits as the dtype's fraction has, and compute in that dtype. An "
    "integer is a float32 that is truncated towards zero.",
    _generators.POISON_NOTE,
)


def result(self: Tensor, low: float, high: float) -> RandomResult:
    arithmetic = _generators.arithmetic_of(self)
    step, ulp = 2.0**-arithmetic.fraction_bits, float(arithmetic.ulp(np.array(max(-low, high, high - low))))
    is_exact = low == 0 and math.frexp(high)[0] == 0.5 and high * step >= arithmetic.smallest_normal
    is_float = isinstance(self.dtype, Float)
    top = high * (1 - (2.0**-53 if self.dtype == dtypes.FLOAT64 else step / 2))
    return RandomResult(
        Distribution(
            lambda chances: low + chances * (high - low),
            error=0 if is_exact and is_float else 3 * ulp,
            # What rounds up to `high` may be moved to `low`.
            resolution=step + (ulp / 2 / (high - low) if high > low else 0),
            low=0 if low == 0 else -math.inf,
            high=top if is_exact else math.inf,
        )
    )


def in_torch(self: "torch.Tensor", low: float, high: float, seed: int, offset: int) -> "torch.Tensor":
    values = _generators.blank(self).uniform_(low, high, generator=_generators.source_for(self, seed, offset))
    values = values.to(self.dtype)
    return values.masked_fill(values == high, low) if self.is_floating_point() else values
