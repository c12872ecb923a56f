"""DropoutBackward: set to 0 the gradients that a mask drops, and multiply the others by `scale`."""

import math

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _masks

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B, socs.ASCEND310P])


def _prob(scale: float) -> float:
    return 1.0 if abs(scale) <= _masks.EPSILON else 1 - 1 / scale


@declare.rule("scale is 0, or 1 or more")
def scale_range(scale: float) -> bool:
    return not (_prob(scale) < 0 or _prob(scale) > 1)


def scale_survives(scale: float) -> bool:
    """
    aclnn_dropout_backward.cpp does not reject NaN. It also converts scale to 1 - 1 / scale, which loses a very large
    scale.
    """
    return abs(scale) <= 2**24


@declare.operator(
    aclnn="aclnnDropoutBackward(aclTensor *gradOutput, aclTensor *mask, double scale, aclTensor *out)",
    inputs={"grad_output": declare.tensor(None, DTYPES), "mask": declare.tensor(None, dtypes.UINT8)},
    outputs={"out": declare.like("grad_output", or_float32=True, free_dtype=True)},
    rules=[declare.rank_at_most(["grad_output"]), scale_range, _masks.out_dtype(), _masks.fits("grad_output")],
    skips_empty=True,
    well_defined=[_masks.out_is_documented, scale_survives],
    notes=(
        _masks.NOTE + " With a `scale` of 0 or 1, the mask is ignored.",
        "The API rounds 1 / `scale` to the dtype of `grad_output` and divides by it, so the bound allows that.",
        _masks.DROPPED_NOTE,
        "For its kernel in a graph, see [dropout_do_mask](dropout_do_mask.md).",
    ),
)
def dropout_backward(grad_output: Tensor, mask: Tensor, scale: float = 2) -> BoundedArray:
    return _masks.dropped(grad_output, mask.data, _prob(scale))


@dropout_backward.in_torch
def _in_torch(grad_output: "torch.Tensor", mask: "torch.Tensor", out: TensorSpec, scale: float) -> "torch.Tensor":
    if not _masks.EPSILON < _prob(scale) < 1 - _masks.EPSILON:
        return declare.torch_cast(grad_output if _prob(scale) < 0.5 else torch.zeros_like(grad_output), out.dtype)
    values = torch.ops.aten.native_dropout_backward(grad_output.float(), _masks.torch_kept(mask, grad_output), scale)
    return declare.torch_cast(values.to(grad_output.dtype), out.dtype)


@dropout_backward.factors
def _factors(shape: Shape) -> Arguments:
    return {"mask": TensorSpec(dtypes.UINT8, (_masks.bytes_for(math.prod(shape)),))}
