"""Normal: fill a tensor with random numbers from the normal distribution of `mean` and `std`."""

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
    """aclnnInplaceNormal.md does not say what becomes of a value beyond the dtype."""
    dtype = dtypes.FLOAT32 if self.dtype == dtypes.BOOL else self.dtype
    return _generators.can_hold(dtype, mean - _REACH * std, mean + _REACH * std, _REACH * std)


def dtype_is_documented(self: TensorSpec, soc: str) -> bool:
    """aclnn_normal.cpp takes integers and bool on each SoC, and aclnnInplaceNormal.md only on ascend950."""
    return soc == socs.ASCEND950 or isinstance(self.dtype, declare.Float)


def offset_is_aligned(offset: int, soc: str) -> bool:
    """aclnnInplaceNormal.md wants a multiple of 4 on ascend950. No code checks that."""
    return offset % 4 == 0 or soc != socs.ASCEND950


def _write(self: TensorSpec, mean: float, std: float, seed: int, offset: int) -> declare.Arguments:
    moments = {"mean": _generators.scalar(dtypes.FLOAT32, mean), "std": _generators.scalar(dtypes.FLOAT32, std)}
    return _generators.node_inputs(self, seed, offset) | moments


@declare.operator(
    aclnn="aclnnInplaceNormal(aclTensor *selfRef, float mean, float std, int64_t seed, int64_t offset)",
    graph=declare.Kernel(
        "stateless_normal",
        dict.fromkeys(("shape", "seed", "offset", "mean", "std")),
        write=_write,
        node=declare.Node("y", declare.on_950(*FLOATS), least_rank=1, in_tables=False),
    ),
    inputs={"self": _generators.overwritten(DTYPES)},
    outputs={"out": declare.like("self", seeded_by=_generators.SEEDS)},
    rules=[declare.rank_at_most(["self"]), std_not_negative],
    well_defined=[values_fit, dtype_is_documented, offset_is_aligned],
    working_bytes=_generators.WORKING_BYTES,
    notes=(
        "An element beyond 8.2 deviations is out of range. A 16-bit kernel may scale and shift in that dtype. "
        "An integer is a float32 that is cut towards zero, and a bool says whether that float is not 0.",
        _generators.POISON_NOTE,
        "aclnnInplaceNormalTensor, whose seed is a tensor, is not declared.",
    ),
)
def normal(self: Tensor, mean: float = 0, std: float = 1, seed: int = 0, offset: int = 0) -> RandomResult:
    if self.dtype == dtypes.BOOL:  # a float32 is 0 now and then
        return RandomResult(distributions.bernoulli(1 - 2.0**-22 if std else float(mean != 0)))
    arithmetic = _generators.arithmetic_of(self)

    def error(values: Array) -> Array:
        """Of the logarithm and the sine, and of rounding the number, both attributes and their product."""
        return np.asarray(2.0**-17 * std + 3 * arithmetic.ulp(abs(values - mean)) + arithmetic.ulp(np.abs(mean)))

    return RandomResult(Distribution(lambda chances: mean + std * distributions.normal_quantile(chances), error))


@normal.in_torch
def _in_torch(self: "torch.Tensor", mean: float, std: float, seed: int, offset: int) -> "torch.Tensor":
    source = _generators.source_for(self, seed, offset)
    return _generators.blank(self).normal_(mean, max(std, 0), generator=source).to(self.dtype)
