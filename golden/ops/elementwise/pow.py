"""Pow: each element of `self` to the power of the corresponding element of `exponent`."""

from opgold import declare
from opgold.declare import dtypes

from ._powers import NOTES, OF_INTEGERS, int32_exponents_are_small, not_both_bool, raised
from ._values import KERNEL_INTEGERS, NUMBERS, binary_node

OPERATOR = declare.binary(
    "pow",
    second="exponent",
    api="aclnnPowTensorTensor",
    in_place="self",
    dtypes=declare.on_socs(NUMBERS),
    reference=raised,
    in_torch=lambda self, exponent: (self * 1).pow(exponent * 1),
    in_chunks=True,
    **OF_INTEGERS,
    rules=[not_both_bool],
    statuses={"out_dtype": declare.UNCHECKED},
    ranges={"self": (0, 4), "exponent": (-2, 4)},
    kernels=[binary_node("Pow", *KERNEL_INTEGERS, dtypes.INT16)],
    well_defined=(int32_exponents_are_small,),
    notes=(
        *NOTES,
        "The documentation also lists uint16, uint32 and uint64 for out. They are not tested.",
    ),
)
