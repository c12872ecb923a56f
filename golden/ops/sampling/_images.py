"""Images with their channels first or last. As in aclnn, the shape of an NHWC tensor is in that order too."""

from dataclasses import replace
from typing import Any

from opgold import declare
from opgold.declare import DType, Shape, TensorSpec, dtypes, torch

CHANNELS_FIRST = {1: "NCL", 2: "NCHW", 3: "NCDHW"}  # by the number of the image's axes
CHANNELS_LAST = {2: "NHWC", 3: "NDHWC"}
REALS = (*declare.FLOATS, dtypes.FLOAT64)


def is_channels_last(spec: TensorSpec) -> bool:
    return spec.format is not None and spec.format == CHANNELS_LAST.get(spec.rank - 2)


def channels_first(shape: Shape, like: TensorSpec) -> Shape:
    return (*shape[:1], *shape[-1:], *shape[1:-1]) if is_channels_last(like) else shape


def laid_out(shape: Shape, like: TensorSpec) -> Shape:
    """The inverse of `channels_first`."""
    return (*shape[:1], *shape[2:], *shape[1:2]) if is_channels_last(like) else shape


def lengths_of(spec: TensorSpec) -> Shape:
    return channels_first(spec.shape, spec)[2:]


def resized(spec: TensorSpec, lengths: Shape) -> Shape:
    return laid_out((*channels_first(spec.shape, spec)[:2], *lengths), spec)


def image_axes(spec: TensorSpec) -> range:
    return range(1, spec.rank - 1) if is_channels_last(spec) else range(2, spec.rank)


def random_image(dtype: DType, shape: Shape, bounds: declare.Range | None, format: str | None = None) -> TensorSpec:
    """`shape` has the channels first, whatever the format."""
    spec = replace(declare.random_tensor(dtype, shape, bounds, REALS), format=format)
    return replace(spec, shape=laid_out(shape, spec))


def torch_wide(x: "torch.Tensor") -> "torch.Tensor":
    return x.to(torch.promote_types(x.dtype, torch.float32))


def torch_first(x: "torch.Tensor", like: TensorSpec) -> "torch.Tensor":
    return x.movedim(-1, 1) if is_channels_last(like) else x


def torch_laid_out(x: "torch.Tensor", like: TensorSpec) -> "torch.Tensor":
    return (x.movedim(1, -1) if is_channels_last(like) else x).contiguous()


def unchecked_bfloat16(main: str, *on: str) -> declare.Status:
    """For a function whose one list of dtypes has bfloat16, although its document rules that out on these SoCs."""

    def is_let_through(soc: str, **given: Any) -> bool:
        return soc in on and given[main].dtype == dtypes.BFLOAT16

    return declare.unchecked_if(f"for bfloat16 on {' and '.join(on)}", is_let_through)
