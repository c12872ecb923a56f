"""CircularPad, 2d and 3d: extend each of the last axes of `self` with the elements from its other end."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Ints, TensorSpec, dtypes, socs

from . import _axes, _bindings, _forward, _rules

_ROW_BYTES = 98176  # half of the on-chip buffer


def wrapped(length: int, left: int, right: int) -> Array:
    start, stop = max(-left, 0), length + min(right, 0)
    return np.asarray(start + (np.arange(-left, length + right) - start) % (stop - start))


def _row_fits(spec: TensorSpec) -> bool:
    return spec.rank == 0 or spec.shape[-1] * spec.dtype.bits < 8 * _ROW_BYTES


@declare.rule("no pad exceeds the length of its axis after cropping", declare.EARLY_OR_LATE, needs=_rules.SHAPE_RULES)
def pads_wrap_once(self: TensorSpec, padding: Ints) -> bool:
    pads = _axes.axis_pads(padding)
    return all(max(left, right) <= self.shape[axis] + min(left, right, 0) for axis, left, right in pads)


@declare.rule(f"the last axis of self is below {_ROW_BYTES} bytes", declare.INNER_TILING, needs=["rank"])
def row_fits_on_core(self: TensorSpec) -> bool:
    return _row_fits(self)


def both_rows_fit_or_neither(self: TensorSpec, out: TensorSpec) -> bool:
    """
    A row that is too long only after padding. aclnnCircularPad2d.md limits the row of out, but tiling limits the row of
    self.
    """
    return _row_fits(self) == _row_fits(out)


OPERATOR = _forward.pad(
    "aclnnCircularPad{}d",
    wrapped,
    "circular",
    dict.fromkeys(socs.A2_A3, (*dtypes.FLOATS, dtypes.INT8, dtypes.INT32)),
    besides_2d=[3],
    graph=_bindings.kernel("circular_pad", "self", {}, fewest_axes=2, node=declare.Node("y")),
    rules=[
        declare.no_private_format(["self"]),
        declare.Rule(
            "not_1d", "padding is not for 1d, because there is no 1d function", lambda padding: len(padding) != 2
        ),
        pads_wrap_once,
        row_fits_on_core,
    ],
    well_defined=[both_rows_fit_or_neither],
    name="circular_pad",
    notes=(
        _axes.ORDER_NOTE,
        "A negative pad crops first, and the other side wraps within the rest, as in torch.",
        "A pad may equal the length of its axis, as in torch. Upstream's docs reject that, but its code does not.",
        "torch has no limit on a row. Upstream's docs apply the limit to `out`, and its code applies the limit to "
        "`self`. The contract follows the code.",
    ),
)
