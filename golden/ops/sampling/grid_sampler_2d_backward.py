"""GridSampler2DBackward: the gradients of grid_sampler_2d, for its input and for its grid."""

from typing import Any

from opgold import declare
from opgold.declare import BoundedArray, Tensor, TensorSpec, dtypes, socs

from . import _grid
from ._grid_points import BICUBIC, BORDER, REFLECTION

_LEAST_TRANSPOSED = {BORDER: 32, REFLECTION: 128}  # channels in float32


def _is_transposed(input: TensorSpec, padding_mode: int) -> bool:
    return input.dtype == dtypes.FLOAT32 and _grid.channels(input) >= _LEAST_TRANSPOSED.get(padding_mode, 2**63)


def plain_on_the_ai_cpu(input: TensorSpec, interpolation_mode: int, soc: str) -> bool:
    """
    Bicubic, and float16 on A2 and later, in the calls that aclnn_grid_sampler2d_backward.cpp gives to the AI CPU. That
    kernel is not published, and the forward kernel has no bicubic.
    """
    is_wide = soc in socs.A2_A3 and _grid.channels(input) > _grid.MOST_CORE_CHANNELS
    is_on_cpu = is_wide or soc == socs.ASCEND910 or input.dtype == dtypes.FLOAT64
    return not (is_on_cpu and interpolation_mode == BICUBIC) and not (is_wide and input.dtype == dtypes.FLOAT16)


@_grid.backward(
    2,
    aclnn=declare.aclnn(f"aclnnGridSampler2DBackward({_grid.BACKWARD_PARAMETERS})", _grid.GRADIENTS),
    graph=_grid.backward_kernel("grid_sampler2_d_grad", "GridSampler2DGrad", _is_transposed),
    rules=[
        declare.format_in(
            ["input", "grid", "grad_output", *_grid.GRADIENTS.values()], ["ND", "NCHW"], declare.UNCHECKED
        )
    ],
    well_defined=[plain_on_the_ai_cpu],
)
def grid_sampler_2d_backward(grad_output: Tensor, input: Tensor, grid: Tensor, **given: Any) -> list[BoundedArray]:
    return _grid.gradients(grad_output, input, grid, given)


@declare.rule("interpolation_mode is not bicubic")
def not_bicubic(interpolation_mode: int) -> bool:
    return interpolation_mode != BICUBIC


HISTORY = [declare.dropped_check("9.1.0", not_bicubic), declare.added_check("9.1.0", "output_mask_count")]
