"""CircularPadGrad, 2d and 3d: add each element of `grad_output` to the position that it was wrapped from."""

import numpy as np

from opgold import declare
from opgold.declare import EARLY_OR_LATE, Arguments, Array, BoundedResult, Ints, Tensor, TensorSpec, dtypes, socs, torch

from . import _backward, _bindings, _rules
from ._axes import axis_pads

_ONLY_ON_950 = declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950, EARLY_OR_LATE)


@declare.rule("only the first axis of self may be empty, and in 3d only at rank 5", needs=["rank"])
def only_batch_empty(self: TensorSpec, padding: Ints) -> bool:
    return 0 not in (self.shape if len(padding) == 6 and self.rank == 4 else self.shape[1:])


@declare.rule("no pad exceeds the length of its axis in self", _ONLY_ON_950, needs=[only_batch_empty])
def pad_within_axis(self: TensorSpec, padding: Ints) -> bool:
    return all(max(left, right) <= self.shape[axis] for axis, left, right in axis_pads(padding))


@declare.rule(
    "two positive pads add up to at most twice the axis; a single positive pad is at most the axis plus the other pad",
    EARLY_OR_LATE,
    needs=[only_batch_empty],
    socs=socs.A2_A3,
)
def pads_wrap_once(self: TensorSpec, padding: Ints) -> bool:
    return all(
        left + right <= 2 * self.shape[axis]
        if min(left, right) > 0
        else max(left, right) <= max(self.shape[axis] + min(left, right), 0)
        for axis, left, right in axis_pads(padding)
    )


@declare.rule(
    "the last axis of grad_output is below 16362 (16-bit) or 24544 (float32)",
    declare.INNER_TILING,
    needs=["same_rank"],
    socs=socs.A2_A3,
)
def row_fits_on_core(grad_output: TensorSpec) -> bool:
    return grad_output.shape[-1] < (16362 if grad_output.dtype.bits == 16 else 24544)


def no_axis_both_cropped_and_padded(padding: Ints) -> bool:
    """
    An axis that is cropped on one side and padded on the other, which aclnnCircularPad2dBackward.md does not define.
    """
    return all(left * right >= 0 for _, left, right in axis_pads(padding))


def not_cropped_to_nothing_without_batch(grad_output: TensorSpec, self: TensorSpec, padding: Ints) -> bool:
    """
    An empty gradient of a non-empty self in 3d without a batch axis. aclnn_circular_pad3d_backward.cpp rejects it as an
    empty input, and the document does not mention it.
    """
    return not (len(padding) == 6 and self.rank == 4 and self.size > 0 == grad_output.size)


def _read_kernel(x: TensorSpec, paddings: TensorSpec) -> Arguments:
    """The kernel has a pair of pads for each axis, the first axis first."""
    flat = paddings.integers()
    pairs = [flat[start : start + 2] for start in reversed(range(0, len(flat), 2))]
    axes = 3 if x.rank == 5 or any(map(any, pairs[2:])) else 2
    if len(pairs) > x.rank or any(map(any, pairs[axes:])):
        raise declare.NotCoveredError("only the last two or three axes can be padded")
    return {"padding": [pad for pair in [*pairs, [0, 0], [0, 0]][:axes] for pad in pair]}


def _write_kernel(grad_output: TensorSpec, padding: Ints) -> Arguments:
    return {"paddings": _bindings.kernel_pads(grad_output.rank, padding)}


def _crops_beyond_axis(self: TensorSpec, padding: Ints) -> bool:
    return not _rules.lone_crop_within_axis.holds(self, padding)


_NODE = declare.Node(
    "y",
    declare.on_950(*dtypes.FLOATS),
    not_sent={"tiling refuses a pad that crops more than its axis": _crops_beyond_axis},
    takes_empty=True,
    # The node has no self, and takes its shape from grad_output.
    checks={"pad_within_axis": _backward.padded_lengths.holds},
    in_tables=False,
)


@_backward.gradient(
    "aclnnCircularPad{}dBackward",
    dict.fromkeys(socs.FROM_A2, dtypes.FLOATS),
    besides_2d=[3],
    graph=[
        # It has no proto. On ascend950 the API launches the next in its place, and they share their code.
        declare.Kernel(
            "circular_pad_grad", {"x": "grad_output", "paddings": None}, _read_kernel, _write_kernel, node=None
        ),
        _bindings.kernel("pad_v3_grad", "grad_output", {"mode": "circular", "paddings_contiguous": True}, node=_NODE),
    ],
    rules=[
        declare.no_private_format(["grad_output"]).but(name="plain_format"),
        _backward.same_format,
        declare.count_in("padding", (4, 6)),
        _rules.rank,
        _backward.same_rank,
        _backward.leading_lengths.but(status=EARLY_OR_LATE),
        _backward.padded_lengths,
        only_batch_empty,
        pad_within_axis,
        pads_wrap_once,
        row_fits_on_core,
    ],
    null_status=declare.ErrorStatus((161001, 561103)),  # it differs between releases
    well_defined=[no_axis_both_cropped_and_padded, not_cropped_to_nothing_without_batch],
)
def circular_pad_grad(grad_output: Tensor, self: Tensor, padding: Ints, soc: str) -> BoundedResult:
    def fold(terms: Array) -> Array:
        for axis, left, right in axis_pads(padding):
            length = self.shape[axis]
            # A2 and A3 wrap within what cropping leaves, ascend950 within the whole axis.
            start, stop = (max(-left, 0), length + min(right, 0)) if soc in socs.A2_A3 else (0, length)
            period = max(stop - start, 1)
            lines = np.moveaxis(terms, axis, 0)
            targets = start + (np.arange(len(lines)) - left - start) % period
            sums = np.zeros((length, *lines.shape[1:]))
            for lap in range(0, len(lines), period):
                sums[targets[lap : lap + period]] += lines[lap : lap + period]
            terms = np.moveaxis(sums, 0, axis)
        return terms

    sums = declare.fold(fold, grad_output).result(grad_output.dtype)
    return sums.saturating(grad_output.dtype) if soc == socs.ASCEND950 else sums


@circular_pad_grad.in_torch
def _in_torch(grad_output: "torch.Tensor", self: "torch.Tensor", padding: Ints, soc: str) -> "torch.Tensor":
    pad = torch.nn.functional.pad
    wraps, crops = [max(amount, 0) for amount in padding], [min(amount, 0) for amount in padding]
    x = torch.zeros(self.shape, requires_grad=True)
    y = pad(pad(x, crops), wraps, "circular") if soc in socs.A2_A3 else pad(pad(x, wraps, "circular"), crops)
    return torch.autograd.grad(y, x, grad_output.float())[0]


@declare.rule("each pad is below the length of its axis in self", needs=["rank"])
def pad_below_axis(self: TensorSpec, padding: Ints) -> bool:
    return all(max(left, right) < self.shape[axis] for axis, left, right in axis_pads(padding))


HISTORY = [declare.dropped_check("9.2.0", pad_below_axis, apis="aclnnCircularPad3dBackward")]
