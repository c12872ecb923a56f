"""GridSampler3D: read each volume of `input` at the points of `grid`, whose coordinates run from -1 to 1."""

from typing import Any

from opgold import declare
from opgold.declare import BoundedArray, Tensor, TensorSpec, dtypes

from . import _grid, _images
from ._grid_points import BILINEAR


def channels_last_as_documented(input: TensorSpec, interpolation_mode: int) -> bool:
    """NDHWC outside what aclnnGridSampler3D.md allows: float32, bilinear, and a multiple of 4 channels."""
    is_documented = input.dtype == dtypes.FLOAT32 and interpolation_mode == BILINEAR and _grid.channels(input) % 4 == 0
    return is_documented or not _images.is_channels_last(input)


@_grid.forward(
    3,
    _grid.FROM_TRAINING,
    aclnn=f"aclnnGridSampler3D({_grid.PARAMETERS}, aclTensor *out)",
    graph=_grid.GRID_SAMPLE,
    checks_image=declare.unchecked_if("unless one of the last two axes is empty", lambda input: all(input.shape[3:])),
    rules=[
        declare.format_in(["input", "out"], ["ND", "NCDHW", "NDHWC"]),
        declare.same_format(["input", "out"], declare.UNCHECKED).but(needs=["format", "grid_shape"]),
    ],
    well_defined=[channels_last_as_documented],
    notes=["An NDHWC tensor has the channels last in its shape too."],
)
def grid_sampler_3d(input: Tensor, grid: Tensor, out: TensorSpec, **given: Any) -> BoundedArray:
    return _grid.sampled(input, grid, out, given)
