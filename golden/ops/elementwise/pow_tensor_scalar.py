"""PowTensorScalar: each element to the power of the scalar `exponent`."""

import math

from opgold import declare
from opgold.declare import FLOATS, BoundedArray, Complex, DType, Integer, Number, TensorSpec, dtypes, socs

from ._checks import ANY_OUT
from ._powers import NOTES, OF_INTEGERS, as_held, not_both_bool, raised
from ._scalars import common, scalar, with_constants
from ._values import KERNEL_INTEGERS, NUMBERS

_ON_950 = declare.unchecked_if(
    "before ascend950, or if self is empty", lambda self, soc: soc != socs.ASCEND950 or not self.size
)


@declare.rule("the common dtype can represent exponent, which is not negative for integers", _ON_950, needs=["dtype"])
def exponent_range(self: TensorSpec, exponent: Number) -> bool:
    dtype = common(self, exponent) or dtypes.FLOAT64
    least, greatest = (0, dtype.bounds[1]) if isinstance(dtype, Integer) else declare.float_of(dtype).bounds
    return not any(math.isfinite(part) and not least <= part <= greatest for part in (exponent.real, exponent.imag))


def _reference(self: BoundedArray, exponent: BoundedArray, dtype: DType) -> BoundedArray:
    if (number := exponent.value.item()) == 2:
        return self * self
    power = declare.either(*(raised(self, each) for each in as_held(exponent, dtype)))
    if number not in (0.5, -0.5) or isinstance(dtype, Complex):
        return power
    root = declare.sqrt(self)
    return declare.either(power, root if number > 0 else 1 / root)


OPERATOR = declare.unary(
    "pow_tensor_scalar",
    api="aclnnPowTensorScalar",
    in_place="self",
    attributes=[scalar("exponent")],
    scalars=["exponent"],
    dtypes=declare.on_socs(NUMBERS),
    reference=_reference,
    in_torch=lambda self, exponent: (self * 1).pow(exponent.item()),
    in_chunks=True,
    **OF_INTEGERS,
    rules=[not_both_bool, exponent_range],
    statuses=ANY_OUT,
    ranges={"self": (0, 4)},
    kernels=[with_constants("Pow", (*FLOATS, *KERNEL_INTEGERS, dtypes.INT16), "x1", x2="exponent")],
    notes=(
        *NOTES,
        "The exponent may be rounded to the common dtype. A square is allowed only the error of one multiplication. "
        "For 0.5 and -0.5 a square root passes too, although it differs at -0 and -inf.",
    ),
)
