"""The masks of dropout: one bit for each element, from the lowest bit of a byte on, in blocks of 128. 1 keeps."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Array, BoundedArray, Status, TensorSpec, torch

NOTE = "A mask has one bit for each element, from the lowest bit of a byte on; 1 keeps the element."
DROPPED_NOTE = "A NaN or an infinity that is dropped may become 0, or NaN as in a kernel that multiplies."


def bytes_for(count: int) -> int:
    return -(-count // 128) * 16


def out_dtype(status: Status = declare.INVALID) -> declare.Rule:
    text = "out is no integer, so that the result can be cast to it"
    return declare.Rule("out_dtype", text, lambda out: not isinstance(out.dtype, declare.Integer), status, ["dtype"])


def out_is_documented(out: TensorSpec | None) -> bool:
    """The code lets `out` have any dtype to cast to, and aclnnDropoutV3.md and aclnnDropoutDoMask.md only three."""
    return out is None or out.dtype in FLOATS or isinstance(out.dtype, declare.Integer)


def applied(mask: Array, x: BoundedArray, scaled: BoundedArray) -> BoundedArray:
    is_kept = np.unpackbits(mask.ravel(), count=x.value.size, bitorder="little").reshape(x.shape) != 0
    out, is_finite = declare.where(is_kept, scaled, 0.0), np.isfinite(x.value)
    return out if is_finite.all() else out.allowing(np.where(is_kept | is_finite, out.value, np.nan))


def torch_packed(is_kept: "torch.Tensor", mask: TensorSpec) -> "torch.Tensor":
    flags = torch.nn.functional.pad(is_kept.flatten(), (0, 8 * mask.size - is_kept.numel())).view(-1, 8)
    return (flags * 2 ** torch.arange(8, device=flags.device)).sum(1).to(torch.uint8).view(mask.shape)
