"""Pow: each element of `self` to the power of its element of `exponent`."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Integer, TensorSpec, dtypes, fills

from ._values import KERNEL_INTEGERS, NUMBERS, binary_node, outside


@declare.rule("self and exponent are not both bool")
def not_both_bool(self: TensorSpec, exponent: TensorSpec) -> bool:
    return not self.dtype == exponent.dtype == dtypes.BOOL


def int32_exponents_are_small(self: TensorSpec, exponent: TensorSpec, out: TensorSpec) -> bool:
    """Large int32 exponents, for which aclnnPowTensorTensor&aclnnInplacePowTensorTensor.md warns of a timeout."""
    small = isinstance(exponent.fill, fills.Uniform | fills.Among) and not exponent.marks
    in_int32 = exponent.dtype == dtypes.INT32 == declare.promoted(self.dtype, dtypes.INT32)
    return small or not in_int32 or out.size < 64


def _integer(self: Array, exponent: Array) -> Array:
    power = self ** np.where(exponent < 0, exponent & 1, exponent)
    return np.where((exponent < 0) & (self != 1) & (self != -1), 0, power)


OPERATOR = declare.binary(
    "pow",
    second="exponent",
    api="aclnnPowTensorTensor",
    in_place="self",
    dtypes=declare.on_socs(NUMBERS),
    reference=lambda self, exponent: self**exponent,
    integer=_integer,
    in_torch=lambda self, exponent: (self * 1).pow(exponent * 1),
    undefined=lambda self, exponent, dtype: isinstance(dtype, Integer) and outside(self**exponent, dtype),
    rules=[not_both_bool],
    statuses={"out_dtype": declare.UNCHECKED},
    ranges={"self": (0, 4), "exponent": (-2, 4)},
    kernels=[binary_node("Pow", *KERNEL_INTEGERS, dtypes.INT16)],
    well_defined=(int32_exponents_are_small,),
    notes=(
        "The kernel's arithmetic is not public. It may err as exp(exponent * log(self)) does: by 4 + 3 |log(result)| "
        "roundoffs, relative to the result. A complex power is not judged where that bound reaches a tenth, as at 0.",
        "Integers follow torch, which is upstream's reference: 0 ** 0 is 1, and a negative exponent gives 0 unless "
        "the base is 1 or -1. An overflow and 0 to a negative power are not judged: the document says that ascend310p "
        "and ascend910 saturate, and nothing of the others.",
        "The documentation also lists uint16, uint32 and uint64 for out. They are not tested.",
    ),
)
