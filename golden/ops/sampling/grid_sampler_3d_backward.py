"""GridSampler3DBackward: the gradients of grid_sampler_3d, for its input and for its grid."""

from typing import Any

from opgold import declare
from opgold.declare import BoundedArray, Tensor, TensorSpec, dtypes, socs

from . import _grid, _images

_LEAST_TRANSPOSED = 128  # channels
_IMAGES = ["input", "grad_output", "grad_input"]


def _is_transposed(input: TensorSpec) -> bool:
    return input.format != "NCDHW" or _grid.channels(input) >= _LEAST_TRANSPOSED


def channels_last_on_the_cores(input: TensorSpec, soc: str) -> bool:
    """NDHWC in the calls that grid_sampler3d_grad.cpp gives to the AI CPU, whose kernel is not told the format."""
    is_on_cores = soc in socs.FROM_A2 and input.dtype != dtypes.FLOAT64
    return not _images.is_channels_last(input) or (is_on_cores and _grid.channels(input) <= _grid.MOST_CORE_CHANNELS)


@_grid.backward(
    3,
    aclnn=declare.aclnn(f"aclnnGridSampler3DBackward({_grid.BACKWARD_PARAMETERS})", _grid.GRADIENTS),
    graph=_grid.backward_kernel("grid_sampler3_d_grad", "GridSampler3DGrad", _is_transposed),
    checks_image=declare.UNCHECKED,
    rules=[
        declare.format_in(["input", "grid", "grad_grid"], ["ND", "NCDHW", "NDHWC"], declare.UNCHECKED),
        declare.same_format(_IMAGES, declare.UNCHECKED).but(needs=["format"]),
    ],
    well_defined=[channels_last_on_the_cores],
    dtype_status=_images.unchecked_bfloat16("input", socs.ASCEND910),
)
def grid_sampler_3d_backward(grad_output: Tensor, input: Tensor, grid: Tensor, **given: Any) -> list[BoundedArray]:
    return _grid.gradients(grad_output, input, grid, given)


HISTORY = [declare.added_check("9.1.0", "output_mask_count")]
