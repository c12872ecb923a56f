"""ReplicationPadGrad, 1d to 3d: add the padded border of `grad_output` to the edges that it repeats."""

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, Ints, Shape, Tensor, TensorSpec, dtypes, socs

from . import _axes, _bindings, _folding, _rules
from ._axes import clamped
from ._folding import BEFORE_A2, fits_2d_kernel, fold, summed

_EDGE = {"mode": "edge", "paddings_contiguous": True}


def accumulator_is_known(grad_output: TensorSpec, padding: Ints, soc: str) -> bool:
    """
    16-bit data that aclnn_pad2d_backward.cpp or aclnn_pad3d_backward.cpp passes to an unpublished kernel without a
    cast.
    """
    if len(padding) == 4 and grad_output.dtype == dtypes.FLOAT16:
        return soc not in BEFORE_A2 and fits_2d_kernel(padding)
    return not (len(padding) == 6 and grad_output.dtype.bits == 16 and soc in BEFORE_A2)


def _in_two_passes(grad_output: Tensor, shape: Shape, padding: Ints) -> BoundedArray:
    """Columns are summed and stored as float16, then rows. Only a corner has a sum in both passes."""
    columns = np.abs(fold(grad_output.wide(), (*shape[:-1], grad_output.shape[-1]), (0, 0, *padding[2:]), clamped))
    columns[~np.isfinite(columns)] = 0
    heights, widths = (
        np.bincount(clamped(shape[axis], left, right)) for axis, left, right in reversed(_axes.axis_pads(padding))
    )
    corners = np.outer(heights > 1, widths > 1)
    error = corners * declare.results.unit_roundoff(dtypes.FLOAT16) * fold(columns, shape, padding[:2], clamped)
    overflows = corners & (fold(1.0 * (columns > dtypes.FLOAT16.bounds[1]), shape, padding[:2], clamped) > 0)
    return summed(grad_output, shape, padding, clamped).widened(error).unspecified(overflows)


@_folding.gradient(
    "aclnnReplicationPad{}dBackward",
    "replicate",
    graph=[
        _bindings.kernel("pad_v3_grad_replicate", "grad_output", _EDGE, batched_axes=2, only_on=socs.A2_A3),
        _bindings.kernel("pad_v3_grad_replication", "grad_output", {}, batched_axes=3, only_on=socs.FROM_A2),
        _bindings.kernel("pad_v3_grad", "grad_output", _EDGE, node=_folding.node(in_tables=False)),
    ],
    rules=[_rules.unbatched_not_empty],
    well_defined=accumulator_is_known,
    notes=(
        *_folding.NOTES,
        "On A2 and A3, the 2d kernel may store float16 between summing columns and rows. The corners are allowed that "
        "rounding, and are undefined where such a column overflows.",
        _axes.LONG_PAD_NOTE,
    ),
)
def replication_pad_grad(grad_output: Tensor, self: Tensor, padding: Ints, soc: str) -> BoundedArray:
    in_2d_kernel = soc in socs.A2_A3 and len(padding) == 4 and fits_2d_kernel(padding) and self.data.size
    if in_2d_kernel and grad_output.dtype == dtypes.FLOAT16:
        return _in_two_passes(grad_output, self.shape, padding)
    return summed(grad_output, self.shape, padding, clamped)
