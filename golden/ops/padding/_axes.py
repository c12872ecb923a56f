"""What `padding` does to the last axes. It is left, right, top, bottom, front, back."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from opgold.declare import Arguments, Array, Ints, Shape, TensorSpec, by_name, torch

# From the length of an axis and its two pads: for each position of the padded axis, the one that it copies.
Sources = Callable[[int, int, int], Array]

ORDER_NOTE = "`padding` is left, right, top, bottom, front, back. Its length chooses the function."
LONG_PAD_NOTE = "A pad may be longer than its axis. Upstream's docs reject that, but its code and its own cases do not."


def mirrored(length: int, left: int, right: int) -> Array:
    last = length - 1
    return np.asarray(last - np.abs(last - np.abs(np.arange(-left, length + right))))


def clamped(length: int, left: int, right: int) -> Array:
    return np.asarray(np.arange(-left, length + right).clip(0, length - 1))


def axis_pads(padding: Ints) -> list[tuple[int, int, int]]:
    """Each padded axis, counted from the end, with its two pads."""
    return [(-1 - pair, padding[2 * pair], padding[2 * pair + 1]) for pair in range(len(padding) // 2)]


def pairs_reversed(pads: Sequence[int]) -> list[int]:
    """A kernel has the pads of the first axis first, and an API those of the last."""
    return [pad for start in reversed(range(0, len(pads), 2)) for pad in pads[start : start + 2]]


def resized(shape: Shape, padding: Ints, sign: int = 1) -> Shape:
    lengths = list(shape)
    for axis, left, right in axis_pads(padding)[: len(shape)]:
        lengths[axis] = max(lengths[axis] + sign * (left + right), 0)
    return tuple(lengths)


def shrinking_first(padding: Ints, sign: int = 1) -> list[tuple[int, int, int]]:
    """In this order, no step is larger than both the input and the output."""
    return sorted(axis_pads(padding), key=lambda each: sign * (each[1] + each[2]) > 0)


def is_batched(self: TensorSpec, padding: Ints) -> bool:
    return self.rank == len(padding) // 2 + 2


def quantities(padded: str) -> list[Callable[..., int]]:
    """`padded` names the tensor that has the pads."""

    def planes(self: TensorSpec, padding: Ints) -> int:
        return math.prod(self.shape[: -(len(padding) // 2)])

    def plane_size(given: Arguments) -> int:
        return math.prod(given[padded].shape[-(len(given["padding"]) // 2) :])

    def least_room_beside_a_pad(self: TensorSpec, padding: Ints) -> int:
        spaces = (self.shape[axis] - max(left, right) for axis, left, right in axis_pads(padding)[: self.rank])
        return min(spaces, default=0)

    return [planes, by_name.function_of("plane_size", [padded, "padding"], plane_size), least_room_beside_a_pad]


def torch_pad(x: "torch.Tensor", padding: Ints, mode: str) -> "torch.Tensor":
    shape = resized(tuple(x.shape), padding)
    return x.flatten()[:0].reshape(shape) if 0 in shape else torch.nn.functional.pad(x, list(padding), mode)
