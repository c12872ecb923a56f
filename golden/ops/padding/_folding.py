"""The gradients of reflection and replication pads, which upstream checks and routes with the same code."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Array, BoundedArray, Ints, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _axes, _backward, _rules

BEFORE_A2 = (socs.ASCEND310P, socs.ASCEND910)
SMALL_PAD = 7  # the largest that some kernels take
_DTYPES = dict.fromkeys((*BEFORE_A2, *socs.FROM_A2), (*dtypes.FLOATS, *dtypes.WIDE))  # the wide ones go to the AI CPU

NOTES = (
    _axes.ORDER_NOTE,
    "The allowed error is the error of a float32 sum in any order, or of a float64 sum for float64 and complex128. "
    "torch's CPU kernel sums 16-bit data in 16 bits, which fails here.",
    "A negative pad crops after the other side is padded, as in torch.",
    "If `grad_output` is cropped to nothing, `grad_input` is zero. aclnn_pad3d_backward.cpp and similar files return "
    "without writing it. That is a known failure.",
    "bfloat16 is listed for ascend310p and ascend910 because upstream's check accepts it on every SoC.",
)


def fold(terms: Array, shape: Shape, padding: Ints, sources: _axes.Sources) -> Array:
    """Add each term to the position in `shape` that it was copied from."""
    for axis, left, right in _axes.shrinking_first(padding, -1):
        if not (left or right):
            continue
        folded = np.zeros(declare.shapes.with_length(terms.shape, axis, shape[axis]))
        if terms.size:
            targets = sources(shape[axis], left, right)
            order = np.argsort(targets, kind="stable")
            starts = np.flatnonzero(np.diff(targets[order], prepend=-1))
            runs = np.add.reduceat(terms.take(order, axis), starts, axis)
            np.moveaxis(folded, axis, 0)[targets[order[starts]]] = np.moveaxis(runs, axis, 0)
        terms = folded
    return terms


def summed(grad_output: Tensor, shape: Shape, padding: Ints, sources: _axes.Sources) -> BoundedArray:
    plain = max(len(shape) - len(padding) // 2, 0)
    count = fold(np.ones(grad_output.shape[plain:]), shape[plain:], padding, sources)
    return declare.fold(lambda terms: fold(terms, shape, padding, sources), grad_output, count=count)


def node(largest_3d_pad: float = math.inf, *checked: str, **rest: Any) -> declare.Node:
    """PadV3Grad. Up to `largest_3d_pad`, the API hands it 16-bit data in 3d."""

    def is_widened(grad_output: TensorSpec, padding: Ints) -> bool:
        return grad_output.dtype.bits == 16 and not (len(padding) == 6 and max(padding) <= largest_3d_pad)

    not_sent = {"the API may widen {grad_output} before the kernel sees it": is_widened}
    # The node has no self, and takes its shape from grad_output.
    checks = dict.fromkeys(["lone_crop_within_axis", *checked], _backward.padded_lengths.holds)
    return declare.Node("y", declare.on_950(*dtypes.FLOATS), not_sent=not_sent, checks=checks, **rest)


def fits_2d_kernel(padding: Ints) -> bool:
    return min(padding) >= 0 and (not any(padding[2:]) or max(padding) <= SMALL_PAD)


@declare.rule(f"bfloat16 in 2d has no negative pad, and no pad above {SMALL_PAD} unless top and bottom are 0")
def bfloat16_pads(grad_output: TensorSpec, padding: Ints) -> bool:
    return grad_output.dtype != dtypes.BFLOAT16 or len(padding) != 4 or fits_2d_kernel(padding)


def not_cropped_to_nothing(grad_output: TensorSpec, self: TensorSpec) -> bool:
    """More calls like `cropped_to_nothing`, which shows the known failure of aclnn_pad3d_backward.cpp."""
    return grad_output.size > 0 or self.size == 0


def gradient(
    function: str,
    torch_mode: str,
    *,
    rules: Sequence[declare.Rule],
    well_defined: Callable[..., bool],
    largest_3d_pad: float = math.inf,
    **rest: Any,
) -> Callable[[Callable[..., Any]], declare.Declaration]:
    """Beyond `largest_3d_pad`, a 3d call goes to the AI CPU. `rest` goes to `declare.operator`."""

    def kernel_crops(grad_output: TensorSpec, padding: Ints, soc: str) -> bool:
        on_core = grad_output.dtype in dtypes.FLOATS and len(padding) == 6 and max(padding) <= largest_3d_pad
        return soc == socs.ASCEND950 and on_core

    def by_tiling(grad_output: TensorSpec | None, padding: Ints, soc: str) -> declare.ErrorStatus:
        """561103 from tiling, for a 3d call on the AI cores of ascend950; otherwise unchecked."""
        tiled = grad_output and grad_output.size and kernel_crops(grad_output, padding, soc)
        return declare.INNER_TILING if tiled else declare.UNCHECKED

    def crops_only_in_a_published_kernel(grad_output: TensorSpec, padding: Ints, soc: str) -> bool:
        """
        A negative pad, except in 3d on ascend950. The docs do not mention negative pads, and pad_v3_grad_apt.cpp is the
        only published kernel.
        """
        return min(padding, default=0) >= 0 or kernel_crops(grad_output, padding, soc)

    def in_torch(grad_output: "torch.Tensor", self: "torch.Tensor", padding: Ints) -> "torch.Tensor":
        return declare.torch_gradient(lambda x: _axes.torch_pad(x, padding, torch_mode), self.shape, grad_output)

    return _backward.gradient(
        function,
        _DTYPES,
        rules=[
            declare.no_private_format(["grad_output"]),
            _backward.same_format,
            *_rules.SHAPE_RULES,
            _rules.lone_crop_within_axis.but(status=by_tiling),
            _backward.same_rank,
            _backward.leading_lengths.but(status=declare.UNCHECKED),
            _backward.padded_lengths.but(needs=["same_rank", "crop_within_axis"]),
            bfloat16_pads,
            *rules,
        ],
        in_torch=in_torch,
        well_defined=[crops_only_in_a_published_kernel, not_cropped_to_nothing, well_defined],
        **rest,
    )
