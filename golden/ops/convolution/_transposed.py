"""The attributes, factors and choice of torch kernels that a transposed convolution shares with the gradients."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from opgold import declare
from opgold.declare import Attribute, DType, Ints, Shape, TensorSpec, torch, with_rank

from ._geometry import format_of
from ._rules import LONGEST_STRIDE

_STEPS = {"stride": 1, "padding": 0, "dilation": 1, "output_padding": 0}  # each with its default on one axis


def per_axis(name: str) -> Attribute:
    return Attribute(name, Ints, pointer=True, derive=lambda x: (_STEPS[name],) * max(x.rank - 2, 1))


def tensor_maker(dtype: DType, range: declare.Range | None, supported: Sequence[DType]) -> Callable[..., TensorSpec]:
    """From a shape, to a random tensor in the format of that rank."""
    return lambda shape: replace(declare.random_tensor(dtype, shape, range, supported), format=format_of(len(shape)))


class Axes(NamedTuple):
    """The factors that have a value for each axis of the image."""

    shape: Shape
    kernel: Shape
    steps: Sequence[Ints | None]  # stride, padding, dilation and output_padding

    def arguments(
        self, tensor: Callable[..., TensorSpec], out_channels: int, groups: int, rank: int | None, *, transposed: bool
    ) -> dict[str, Any]:
        """x, weight, groups, and the steps with their defaults. Axes are added or dropped at the front of the image."""
        before = max(len(self.shape) - 2, 0)
        after = before if rank is None else max(rank - 2, 0)

        def resized(values: Ints | None, added: int) -> Ints:
            values = (added,) * before if values is None else values
            return ((added,) * after + values)[before:] if len(values) == before else values

        shape = with_rank((*self.shape[:2], *resized(self.shape[2:], 3)), rank)
        channels = shape[1] if len(shape) > 1 else 1
        first, second = (channels, out_channels) if transposed else (out_channels, channels)
        weight_shape = with_rank((first, second // max(groups, 1), *resized(self.kernel, 2)), rank)
        steps = {name: resized(values, _STEPS[name]) for name, values in zip(_STEPS, self.steps, strict=True)}
        return {"x": tensor(shape), "weight": tensor(weight_shape), "groups": groups, **steps}


@contextmanager
def torch_kernels_for(stride: Ints) -> Iterator[None]:
    """oneDNN takes minutes over a stride of thousands, or crashes. torch's own kernels are slow on many groups."""
    onednn: Any = torch.backends.mkldnn
    enabled = onednn.enabled
    onednn.enabled = enabled and max(stride) <= LONGEST_STRIDE
    try:
        yield
    finally:
        onednn.enabled = enabled
