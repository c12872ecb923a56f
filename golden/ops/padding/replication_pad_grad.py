"""ReplicationPadGrad, 1d to 3d: add the padded border of `grad_output` to the edges that it repeats."""

import numpy as np

from opgold.golden.numerics.sums import UNDEFINED, BoundedResult, unit_roundoff
from opgold.golden.ops.padding import _padding, _padding_grad
from opgold.golden.ops.padding._padding import clamped
from opgold.golden.ops.padding._padding_grad import BEFORE_A2, fits_2d_kernel, fold, summed
from opgold.golden.spec.fields import Ints, Shape
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import FLOAT16
from opgold.golden.tensor.tensors import Tensor, TensorSpec

_EDGE = {"mode": "edge", "paddings_contiguous": True}


def accumulator_is_known(grad_output: TensorSpec, padding: Ints, soc: str) -> bool:
    if len(padding) == 4 and grad_output.dtype == FLOAT16:
        return soc not in BEFORE_A2 and fits_2d_kernel(padding)
    return not (len(padding) == 6 and grad_output.dtype.bits == 16 and soc in BEFORE_A2)


def _in_two_passes(grad_output: Tensor, shape: Shape, padding: Ints) -> BoundedResult:
    """Columns are summed and stored as float16, then rows. Only a corner has a sum in both passes."""
    columns = np.abs(fold(grad_output.wide(), (*shape[:-1], grad_output.shape[-1]), (0, 0, *padding[2:]), clamped))
    columns[~np.isfinite(columns)] = 0
    heights, widths = (
        np.bincount(clamped(shape[axis], left, right)) for axis, left, right in reversed(_padding.axis_pads(padding))
    )
    corners = np.outer(heights > 1, widths > 1)
    error = corners * unit_roundoff(FLOAT16) * fold(columns, shape, padding[:2], clamped)
    overflows = corners & (fold(1.0 * (columns > FLOAT16.bounds[1]), shape, padding[:2], clamped) > 0)
    return summed(grad_output, shape, padding, clamped, error).flagged(overflows, UNDEFINED)


def reference(grad_output: Tensor, self: Tensor, padding: Ints, soc: str) -> BoundedResult:
    in_2d_kernel = soc in A2_A3 and len(padding) == 4 and fits_2d_kernel(padding) and self.data.size
    if in_2d_kernel and grad_output.dtype == FLOAT16:
        return _in_two_passes(grad_output, self.shape, padding)
    return summed(grad_output, self.shape, padding, clamped)


OPERATOR = _padding_grad.backward(
    "replication_pad_grad",
    "aclnnReplicationPad{}dBackward",
    "replicate",
    rules=(_padding.unbatched_not_empty,),
    well_defined=accumulator_is_known,
    reference=reference,
    kernels=(
        _padding.kernel("pad_v3_grad_replicate", "grad_output", _EDGE, batched_axes=2, socs=A2_A3),
        _padding.kernel("pad_v3_grad_replication", "grad_output", {}, batched_axes=3, socs=(*A2_A3, ASCEND950)),
    ),
    summary=__doc__,
    notes=(
        *_padding_grad.NOTES,
        "On A2 and A3, the 2d kernel may store float16 between summing columns and rows. The corners are allowed that "
        "rounding, and are undefined where such a column overflows.",
        "A pad may be longer than its axis. Upstream's docs refuse that, but its code and its own cases do not.",
    ),
)
