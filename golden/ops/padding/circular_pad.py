"""CircularPad, 2d and 3d: extend each of the last axes of `self` with the elements from its other end."""

import numpy as np

from opgold.golden.ops.padding import _padding
from opgold.golden.spec.constraints import no_private_format
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.rules import INNER_TILING, INVALID, ErrorStatus, rule
from opgold.golden.spec.socs import A2_A3
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT8, INT32
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import TensorSpec

_ROW_BYTES = 98176  # half of the on-chip buffer


def wrapped(length: int, left: int, right: int) -> Array:
    start, stop = max(-left, 0), length + min(right, 0)
    return np.asarray(start + (np.arange(-left, length + right) - start) % (stop - start))


def _row_fits(spec: TensorSpec) -> bool:
    return spec.rank == 0 or spec.shape[-1] * spec.dtype.bits < 8 * _ROW_BYTES


@rule("padding is not that of 1d, which has no function", INVALID)
def not_1d(padding: Ints) -> bool:
    return len(padding) != 2


# The docs give 161002, but the check is in tiling.
@rule(
    "no pad exceeds what cropping leaves of its axis", ErrorStatus((161002, 561103), True), needs=_padding.SHAPE_RULES
)
def pads_wrap_once(self: TensorSpec, padding: Ints) -> bool:
    pads = _padding.axis_pads(padding)
    return all(max(left, right) <= self.shape[axis] + min(left, right, 0) for axis, left, right in pads)


@rule(f"the last axis of self is below {_ROW_BYTES} bytes", INNER_TILING, needs=[_padding.rank])
def row_fits_on_core(self: TensorSpec) -> bool:
    return _row_fits(self)


def row_limit_not_between_self_and_out(self: TensorSpec, out: TensorSpec) -> bool:
    return _row_fits(self) == _row_fits(out)


OPERATOR = _padding.forward(
    "circular_pad",
    "aclnnCircularPad{}d",
    wrapped,
    "circular",
    dtypes=dict.fromkeys(A2_A3, (FLOAT16, BFLOAT16, FLOAT32, INT8, INT32)),
    rules=(no_private_format(["self"]), not_1d, pads_wrap_once, row_fits_on_core),
    other_apis=(3,),
    well_defined=(row_limit_not_between_self_and_out,),
    kernels=(_padding.kernel("circular_pad", "self", {}, fewest_axes=2),),
    summary=__doc__,
    notes=(
        _padding.ORDER_NOTE,
        "A negative pad crops first, and the other side wraps within the rest, as in torch.",
        "A pad may equal the length of its axis, as in torch. Upstream's docs refuse that, but its code does not.",
        "torch has no limit on a row. Upstream's docs put it on `out` and its code on `self`, which is followed here.",
    ),
)
