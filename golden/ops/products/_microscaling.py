"""MX scales: a power of two for each 32 elements along K. They come in pairs, so their last axis has length 2."""

from opgold import declare
from opgold.declare import BoundedArray, Shape, Tensor, torch

from . import _scales
from ._quant_calls import Groups, count_of, in_order
from ._quantized import upright

GROUPS = Groups(1, 1, 32)
TRANSPOSED = (-2, -3, -1)


def pairs(terms: int) -> int:
    return count_of(terms, 2 * GROUPS.k)


def scale_shape(operand: Shape, *, k_is_last: bool) -> Shape:
    others, terms = operand[-2:] if k_is_last else operand[-2:][::-1]
    return (*in_order(operand[:-2], others, pairs(terms), swapped=not k_is_last), 2)


def dequantized(operand: Tensor, scales: Tensor, *, k_is_last: bool) -> BoundedArray:
    """With K as the last axis. Multiplying by a power of two rounds nothing."""
    values = upright(operand.wide(), not k_is_last)
    paired = scales.wide() if k_is_last else scales.wide().swapaxes(-2, -3)
    return declare.bounded(
        values * _scales.spread(paired.reshape(*paired.shape[:-2], -1), -1, GROUPS.k, values.shape[-1])
    )


def torch_dequantized(operand: "torch.Tensor", scales: "torch.Tensor", *, k_is_last: bool) -> "torch.Tensor":
    values, paired = (operand, scales) if k_is_last else (operand.mT, scales.transpose(-2, -3))
    return values.float() * _scales.torch_spread(paired.float().flatten(-2), -1, GROUPS.k, values.shape[-1])
