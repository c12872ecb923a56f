"""GridSampler2D: read each image of `input` at the points of `grid`, whose coordinates run from -1 to 1."""

from typing import Any

from opgold import declare
from opgold.declare import BoundedArray, Tensor, TensorSpec, dtypes, socs

from . import _grid, _images
from ._grid_points import BICUBIC


@declare.rule(
    "bicubic is not float64, and needs A2 or later", declare.unchecked_if_empty("input", "grid"), needs=["dtype"]
)
def bicubic_on_the_cores(input: TensorSpec, interpolation_mode: int, soc: str) -> bool:
    return interpolation_mode != BICUBIC or (soc in socs.FROM_A2 and input.dtype != dtypes.FLOAT64)


_NODE = declare.Node("y", declare.on_950(dtypes.FLOAT16, dtypes.FLOAT32), type="GridSampler2D")


@_grid.forward(
    2,
    declare.on_socs(_images.REALS),
    aclnn=f"aclnnGridSampler2D({_grid.PARAMETERS}, aclTensor *out)",
    graph=[_grid.GRID_SAMPLE, _grid.forward_kernel("grid_sampler2_d", node=_NODE)],
    rules=[bicubic_on_the_cores, declare.no_private_format(["input", "grid", "out"], declare.UNCHECKED)],
    notes=["Whatever its format, `input` is read as NCHW."],
    dtype_status=_images.unchecked_bfloat16("input", socs.ASCEND310B, socs.ASCEND910),
)
def grid_sampler_2d(input: Tensor, grid: Tensor, out: TensorSpec, **given: Any) -> BoundedArray:
    return _grid.sampled(input, grid, out, given)


HISTORY = [
    declare.added_dtypes("9.1.0", "input", dtypes.BFLOAT16, socs=socs.A2_A3),
    declare.added_dtypes("9.0.0", "input", dtypes.BFLOAT16, socs=socs.ASCEND950),
]
