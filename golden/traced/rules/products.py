"""Matrix products, attention, convolutions and average pools."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from opgold.golden.numerics.bounded import functions
from opgold.golden.numerics.bounded.array import BoundedArray
from opgold.golden.numerics.bounded.layouts import Folded
from opgold.golden.numerics.bounded.summation import Method, summed
from opgold.golden.tensor.number_types import Array
from opgold.golden.traced.call import Call, Rule
from opgold.golden.traced.rules.reductions import logsumexp, safe_softmax, scalable
from opgold.golden.traced.shadows import is_certain


def _factor(call: Call, x: BoundedArray) -> BoundedArray:
    """A matrix unit takes the dtype of the inputs, so a kernel rounds to that what it has computed."""
    return x.cast(call.precision.narrow) if call.precision.narrow and not is_certain(x.bounds) else x


def _folded(call: Call, layout: Folded, *factors: BoundedArray, start: BoundedArray | None = None) -> BoundedArray:
    operands, hf32 = [_factor(call, each).bounds for each in factors], call.precision.hf32
    first = None if start is None else start.bounds
    return scalable(lambda exact: summed(layout, operands, first, method=Method(hf32=hf32, may_be_exact=exact)))


def _product(call: Call, a: BoundedArray, b: BoundedArray, start: BoundedArray | None = None) -> BoundedArray:
    layout = Folded(np.matmul, None, np.array(float(a.shape[-1])), (-1, -min(b.ndim, 2)))
    return _folded(call, layout, a, b, start=start)


def _of(*names: str) -> Rule:
    return lambda call: _product(call, *(call.bounded(call.arguments[name]) for name in names))


def _added_to(*names: str) -> Rule:
    def rule(call: Call, self: BoundedArray, beta: float, alpha: float) -> BoundedArray:
        a, b = (call.bounded(call.arguments[name]) for name in names)
        start = None if beta == 0 else self if beta == 1 else self * beta
        if alpha == 1 and a.size and b.size:
            return _product(call, a, b, start)
        return _product(call, a, b) * alpha + (0 if start is None else start)

    return rule


def _attention(
    call: Call,
    query: BoundedArray,
    key: BoundedArray,
    value: BoundedArray,
    is_causal: bool,
    scale: float | None,
    attn_mask: BoundedArray | None = None,
) -> tuple[BoundedArray, BoundedArray]:
    group = query.shape[1] // key.shape[1]
    key, value = (each.moved(lambda heads: heads.repeat(group, 1)) for each in (key, value))
    scale = 1 / math.sqrt(query.shape[-1]) if scale is None else scale
    scores = _product(call, query, key.swapaxes(-1, -2)) * scale
    scores = scores if attn_mask is None else scores + attn_mask
    if is_causal:
        scores = functions.where(np.tri(scores.shape[-2], scores.shape[-1]), scores, -np.inf)
    return _product(call, safe_softmax(call, scores, -1), value), logsumexp(call, scores, -1)


def _in_float64(function: Callable[..., torch.Tensor]) -> Callable[..., Array]:
    return lambda *arrays: function(*(torch.from_numpy(np.array(each, np.float64)) for each in arrays)).numpy()


def _convolution(call: Call, input: BoundedArray, weight: BoundedArray, bias: BoundedArray | None) -> BoundedArray:
    layout = Folded(_in_float64(lambda x, w: call.again(input=x, weight=w, bias=None)))
    start = None if bias is None else bias.reshape(-1, *[1] * (input.ndim - 2))
    return _folded(call, layout, input, weight, start=start)


def _convolution_backward(
    call: Call, grad_output: BoundedArray, input: BoundedArray, weight: BoundedArray, output_mask: list[bool]
) -> list[BoundedArray]:
    def gradient(at: int, other: str, unread: str) -> Folded:
        def fold(grad: torch.Tensor, factor: torch.Tensor) -> Any:
            given = {other: factor, unread: torch.zeros(call.arguments[unread].shape, dtype=torch.float64)}
            return call.again(grad_output=grad, output_mask=[each == at for each in range(3)], **given)[at]

        return Folded(_in_float64(fold))

    gradients: tuple[Callable[[], BoundedArray], ...] = (
        lambda: _folded(call, gradient(0, "weight", "input"), grad_output, weight),
        lambda: _folded(call, gradient(1, "input", "weight"), grad_output, input),
        lambda: grad_output.sum((0, *range(2, input.ndim))),
    )
    return [each() for each, is_wanted in zip(gradients, output_mask, strict=True) if is_wanted]


def _average(call: Call, x: BoundedArray, total: Callable[[Array], Array]) -> BoundedArray:
    ones = np.ones(x.shape)
    counts = total(ones)
    divisor = np.rint(counts / _in_float64(lambda each: call.again(self=each))(ones))
    return BoundedArray(summed(Folded(total, terms=counts), [x.bounds], None, divisor, Method(may_be_exact=False)))


def _average_pool(call: Call, self: BoundedArray) -> BoundedArray:
    return _average(call, self, _in_float64(lambda each: call.again(self=each, divisor_override=1)))


def _adaptive_average_pool(call: Call, self: BoundedArray, output_size: list[int]) -> BoundedArray:
    def total(terms: Array) -> Array:
        for axis, count in enumerate(output_size, -len(output_size)):
            length = terms.shape[axis]
            windows = (range(at * length // count, -(-(at + 1) * length // count)) for at in range(count))
            terms = np.stack([terms.take(window, axis).sum(axis) for window in windows], axis)
        return terms

    return _average(call, self, total)


RULES: dict[str, Rule] = {
    **dict.fromkeys(("mm", "bmm"), _of("self", "mat2")),
    "mv": _of("self", "vec"),
    "dot": _of("self", "tensor"),
    "addmm": _added_to("mat1", "mat2"),
    "addmv": _added_to("mat", "vec"),
    "baddbmm": _added_to("batch1", "batch2"),
    "_scaled_dot_product_flash_attention_for_cpu": _attention,
    "_scaled_dot_product_flash_attention": _attention,  # its name on the CPU in older releases
    "convolution": _convolution,
    "convolution_backward": _convolution_backward,
    **dict.fromkeys(("avg_pool2d", "avg_pool3d"), _average_pool),
    **dict.fromkeys(("_adaptive_avg_pool2d", "_adaptive_avg_pool3d"), _adaptive_average_pool),
}
