"""What the functions of one number share, which take integers too and give a float."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Array, BoundedArray, Complex, DType, Integer, Status, TensorSpec, socs

from ._checks import unless_bfloat16

# A function that has a list for out, and does not ask whether the result can be cast.
BY_LIST: dict[str, Status] = {
    "can_cast": declare.unchecked_if("for a float out", lambda out: isinstance(out.dtype, declare.Ieee)),
    "out_dtype": unless_bfloat16("out"),
}
IN_OUT_NOTE = "Integers are cast to the dtype of out first."
ANGLE_NOTES = (
    "The result may have an error of up to 4 roundoffs. One more roundoff of the angle is allowed, for reducing the "
    "angle to one period.",
    "Before ascend950, the document defines no result for angles beyond 1e7, or beyond 65504 on ascend310b and "
    "ascend310p. Such angles are not judged.",
)


def in_dtype_of_out(promoted: DType, out: TensorSpec) -> DType:
    return out.dtype if isinstance(promoted, Integer) else promoted


def if_complex(result: BoundedArray, dtype: DType, error: Array | float) -> BoundedArray:
    """A complex function takes several steps."""
    return result.widened(error) if isinstance(dtype, Complex) else result


def is_far_angle(self: Array, dtype: DType, soc: str) -> Array | bool:
    if soc == socs.ASCEND950 or dtype not in declare.FLOATS:
        return False
    return np.isfinite(self) & (np.abs(self) > (65504 if soc in (socs.ASCEND310B, socs.ASCEND310P) else 1e7))


def rounding(name: str, reference: Any, table: Any, **rest: Any) -> declare.Operator:
    """To a whole number, which leaves an integer as it is."""
    return declare.unary(
        name,
        api=f"aclnn{name.capitalize()}",
        in_place=True,
        dtypes=table,
        casts_out=False,
        exact=True,
        reference=reference,
        integer=lambda self: self,
        in_torch=lambda self: getattr(self, name)() if self.is_floating_point() else self,
        ranges={"self": (-40, 40)},
        in_chunks=True,
        **rest,
    )
