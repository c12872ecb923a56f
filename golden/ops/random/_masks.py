"""The masks of dropout: one bit for each element, from the lowest bit of a byte on, in blocks of 128. 1 keeps."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Array, BoundedArray, Status, Tensor, TensorSpec, torch

NOTE = "A mask has one bit for each element, starting at the lowest bit of a byte. A bit of 1 keeps the element."
DROPPED_NOTE = "A NaN or an infinity that is dropped may become 0, or NaN as in a kernel that multiplies."
EPSILON = 2.0**-52  # within it, an API takes a probability for 0 or 1


def bytes_for(count: int) -> int:
    return -(-count // 128) * 16


def fits(name: str) -> declare.Rule:
    def holds(mask: TensorSpec, **given: TensorSpec) -> bool:
        return mask.size == bytes_for(given[name].size)

    return declare.Rule("mask_shape", "mask has 16 bytes for each 128 elements or part of them", holds, uses=(name,))


def out_dtype(status: Status = declare.INVALID) -> declare.Rule:
    text = "out is not an integer, so that the result can be cast to it"
    return declare.Rule("out_dtype", text, lambda out: not isinstance(out.dtype, declare.Integer), status, ["dtype"])


def out_is_documented(out: TensorSpec | None) -> bool:
    """
    The code allows any dtype for `out` that the result can be cast to, but aclnnDropoutV3.md and aclnnDropoutDoMask.md
    allow only three dtypes.
    """
    return out is None or out.dtype in FLOATS or isinstance(out.dtype, declare.Integer)


def applied(mask: Array, x: BoundedArray, scaled: BoundedArray) -> BoundedArray:
    is_kept = np.unpackbits(mask.ravel(), count=x.value.size, bitorder="little").reshape(x.shape) != 0
    out, is_finite = declare.where(is_kept, scaled, 0.0), np.isfinite(x.value)
    return out if is_finite.all() else out.allowing(np.where(is_kept | is_finite, out.value, np.nan))


def dropped(self: Tensor, mask: Array, prob: float) -> BoundedArray:
    """By the kernel DropOutDoMask, which gets 1 - prob in the dtype of its data."""
    x = declare.bounded(self)
    if min(prob, 1 - prob) <= EPSILON:
        return x if prob <= EPSILON else declare.bounded(np.zeros(x.shape))
    keep = declare.bounded(np.array(1 - prob), 2.0**-24 * (1 - prob)).cast(self.dtype)
    return applied(mask, x, (x / keep).cast(self.dtype))


def torch_kept(mask: "torch.Tensor", like: "torch.Tensor") -> "torch.Tensor":
    places = torch.arange(like.numel(), device=like.device).view(like.shape)
    return (mask.flatten()[places // 8] >> places % 8) % 2 == 1


def dropped_in_torch(self: "torch.Tensor", mask: "torch.Tensor", out: TensorSpec, prob: float) -> "torch.Tensor":
    scaled = (self.float() * self.new_tensor(1 - prob).float().reciprocal()).masked_fill(~torch_kept(mask, self), 0)
    values = self if prob <= EPSILON else torch.zeros_like(self) if 1 - prob <= EPSILON else scaled.to(self.dtype)
    return declare.torch_cast(values, out.dtype)


def torch_packed(is_kept: "torch.Tensor", mask: TensorSpec) -> "torch.Tensor":
    flags = torch.nn.functional.pad(is_kept.flatten(), (0, 8 * mask.size - is_kept.numel())).view(-1, 8)
    return (flags * 2 ** torch.arange(8, device=flags.device)).sum(1).to(torch.uint8).view(mask.shape)
