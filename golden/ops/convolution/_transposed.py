"""The geometry, rules and factors that a transposed convolution shares with the gradients of a convolution."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from opgold.golden.ops.convolution._convolution import FORMATS, kernel_taps, pad_pairs, padded_image
from opgold.golden.spec.fields import Ints, Shape
from opgold.golden.spec.operator import Attribute
from opgold.golden.spec.rules import INVALID, ErrorStatus, Rule
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import NCHW, TensorSpec

RANKS = (3, 4, 5)
MOST_IN_8_BITS = 255
_LONGEST_STRIDE = 63


def format_of(rank: int) -> str:
    return FORMATS.get(rank - 2, NCHW)


def transposed_image(
    x: Shape, weight: Shape, stride: Ints, padding: Ints, dilation: Ints, output_padding: Ints
) -> list[int]:
    return [
        (x[2 + i] - 1) * stride[i] + (weight[2 + i] - 1) * dilation[i] + 1 + output_padding[i] - sum(pads)
        for i, pads in enumerate(pad_pairs(padding, len(x) - 2))
    ]


def per_axis(name: str, default: int) -> Attribute:
    def derive(x: TensorSpec) -> Ints:
        return (default,) * max(x.rank - 2, 1)

    return Attribute(name, Ints, pointer=True, derive=derive)


def supported(name: str, dtypes: Mapping[str, Sequence[DType]]) -> Rule:
    def holds(x: TensorSpec, soc: str, **given: Any) -> bool:
        return given[name].dtype in (*dtypes[soc], x.dtype)  # x's own rule speaks for both

    return Rule(f"{name}_dtype", f"the SoC supports the dtype of {name}", holds, INVALID, uses=(name,))


def one_per_axis(name: str, rank: Rule, *, or_four: bool = False) -> Rule:
    def holds(x: TensorSpec, **given: Any) -> bool:
        return len(given[name]) == x.rank - 2 or (or_four and len(given[name]) == x.rank == 4)

    text = f"{name} has one value for each axis of the image" + ", or 4 in 2d" * or_four
    return Rule(f"{name}_count", text, holds, INVALID, (rank,), uses=(name,))


def at_least(name: str, least: int, count: Rule, status: ErrorStatus | Callable[..., ErrorStatus] = INVALID) -> Rule:
    """`least` is 0 or 1."""
    suffix, text = ("positive", "positive") if least else ("not_negative", "0 or more")

    def holds(**given: Ints) -> bool:
        return min(given[name]) >= least

    return Rule(f"{name}_{suffix}", f"each value of {name} is {text}", holds, status, (count,), uses=(name,))


class Axes(NamedTuple):
    """The factors that have a value for each axis of the image."""

    shape: Shape
    kernel: Shape
    stride: Ints | None
    padding: Ints | None
    dilation: Ints | None
    output_padding: Ints | None

    def at_rank(self, rank: int | None) -> tuple[Shape, Shape, Ints, Ints, Ints, Ints]:
        """With the defaults. Axes are added or dropped at the front of the image."""
        before = max(len(self.shape) - 2, 0)
        after = before if rank is None else max(rank - 2, 0)

        def resized(values: Ints | None, added: int) -> Ints:
            values = (added,) * before if values is None else values
            return ((added,) * after + values)[before:] if len(values) == before else values

        shape = (*self.shape[:2], *resized(self.shape[2:], 3))
        lists = map(resized, (self.stride, self.padding, self.dilation, self.output_padding), (1, 0, 1, 0))
        return with_rank(shape, rank), resized(self.kernel, 2), next(lists), next(lists), next(lists), next(lists)


def implied_pads(weight: TensorSpec, padding: Ints, dilation: Ints) -> list[int]:
    """A kernel takes a transposed convolution as a plain one, with these pads before each axis."""
    pairs = pad_pairs(padding, weight.rank - 2)
    return [(weight.shape[2 + axis] - 1) * dilation[axis] - before for axis, (before, _) in enumerate(pairs)]


def largest_implied_pad(weight: TensorSpec, padding: Ints, dilation: Ints) -> int:
    return max([0, *implied_pads(weight, padding, dilation)])


def work_between(wide: TensorSpec, weight: TensorSpec, narrow: TensorSpec, padding: Ints) -> int:
    """Of one pass between the input of a plain convolution, `wide`, and its output."""
    padded = math.prod(wide.shape[:2]) * math.prod(padded_image(wide, padding, wide.rank - 2))
    patches = math.prod(wide.shape[:2]) * kernel_taps(weight) * math.prod(narrow.shape[2:])
    products = narrow.size * math.prod(weight.shape[1:])
    return padded + weight.size + narrow.size * (1 + weight.shape[2] // 8) + patches + products // 64


@contextmanager
def torch_kernels_for(stride: Ints) -> Iterator[None]:
    """oneDNN takes minutes over a stride of thousands, or crashes. torch's own kernels are slow on many groups."""
    import torch

    onednn: Any = torch.backends.mkldnn
    enabled = onednn.enabled
    onednn.enabled = enabled and max(stride) <= _LONGEST_STRIDE
    try:
        yield
    finally:
        onednn.enabled = enabled


def within_8_bit_fields(weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> bool:
    """The documented ranges before ascend950. They leave the depth free, except for its dilation."""
    pads, strides = (padding[1:], stride[1:]) if weight.rank == 5 else (padding, ())
    return (
        max([0, *weight.shape[2:][-2:], *pads, *dilation]) <= MOST_IN_8_BITS and max([0, *strides]) <= _LONGEST_STRIDE
    )
