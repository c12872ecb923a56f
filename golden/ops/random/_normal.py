"""What both forms of the normal distribution share."""

import numpy as np

from opgold import declare
from opgold.declare import (
    FLOATS,
    Array,
    Distribution,
    RandomResult,
    Tensor,
    TensorSpec,
    distributions,
    dtypes,
    socs,
    torch,
)

from . import _generators

DTYPES = declare.on_socs(
    (*FLOATS, dtypes.FLOAT64, *_generators.INTEGERS, dtypes.BOOL), without=[socs.ASCEND310B, socs.ASCEND310P]
)
_REACH = 9  # deviations


@declare.rule("std is not negative")
def std_not_negative(std: float) -> bool:
    return not std < -(2.0**-150)  # as a float


def values_fit(self: TensorSpec, mean: float, std: float) -> bool:
    """aclnnInplaceNormal.md does not say what happens to a value beyond the dtype."""
    dtype = dtypes.FLOAT32 if self.dtype == dtypes.BOOL else self.dtype
    return _generators.can_hold(dtype, mean - _REACH * std, mean + _REACH * std, _REACH * std)


def dtype_is_documented(self: TensorSpec, soc: str) -> bool:
    """
    aclnn_normal.cpp accepts integers and bool on each SoC, but aclnnInplaceNormal.md allows them only on ascend950.
    """
    return soc == socs.ASCEND950 or isinstance(self.dtype, declare.Float)


def offset_is_aligned(offset: int, soc: str) -> bool:
    """aclnnInplaceNormal.md requires the offset to be a multiple of 4 on ascend950. No code checks that."""
    return offset % 4 == 0 or soc != socs.ASCEND950


NOTES = (
    "An element beyond 8.2 standard deviations is out of range. A 16-bit kernel may scale and shift in that dtype. An "
    "integer is a float32 that is truncated towards zero, and a bool says whether that float is not 0.",
    _generators.POISON_NOTE,
)


def result(self: Tensor, mean: float, std: float) -> RandomResult:
    if self.dtype == dtypes.BOOL:  # a float32 is 0 now and then
        return RandomResult(distributions.bernoulli(1 - 2.0**-22 if std else float(mean != 0)))
    arithmetic = _generators.arithmetic_of(self)

    def error(values: Array) -> Array:
        """Of the logarithm and the sine, and of rounding the number, both attributes and their product."""
        return np.asarray(2.0**-17 * std + 3 * arithmetic.ulp(abs(values - mean)) + arithmetic.ulp(np.abs(mean)))

    return RandomResult(Distribution(lambda chances: mean + std * distributions.normal_quantile(chances), error))


def in_torch(self: "torch.Tensor", mean: float, std: float, seed: int, offset: int) -> "torch.Tensor":
    source = _generators.source_for(self, seed, offset)
    return _generators.blank(self).normal_(mean, max(std, 0), generator=source).to(self.dtype)
