"""RoiPoolingGradWithArgMax: add each element of `grad_output` to the pixel that `argmax` names, in zeros like `x`."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Attribute, DType, Shape, Tensor, TensorSpec, dtypes, fills, torch

from . import _regions

_MOST = 1024  # boxes, and images
_TENSORS = ["grad_output", "x", "rois", "argmax"]


def _unless_a_float(name: str) -> declare.Status:
    return declare.unchecked_if("for float16 or float32", lambda **given: given[name].dtype in _regions.FLOATS)


def _one_is_right(grad_output: TensorSpec, pooled_h: int, pooled_w: int) -> bool:
    return grad_output.shape[2] == pooled_h or grad_output.shape[3] == pooled_w


@declare.rule("grad_output has rank 4, a row for each box, and the channels of x", needs=["x_rank", "rois_shape"])
def grad_output_shape(grad_output: TensorSpec, rois: TensorSpec, x: TensorSpec) -> bool:
    return grad_output.rank == 4 and grad_output.shape[:2] == (rois.shape[0], x.shape[1])


@declare.rule(
    "the last lengths of grad_output are pooled_h and pooled_w",
    declare.unchecked_if("if one of them is", _one_is_right),
    needs=[grad_output_shape, "pooled_h_range", "pooled_w_range"],
)
def pooled_shape(grad_output: TensorSpec, pooled_h: int, pooled_w: int) -> bool:
    return grad_output.shape[2:] == (pooled_h, pooled_w)


@declare.rule(f"there are at most {_MOST} boxes, and as many images", needs=["x_rank", "rois_shape"])
def batch_limit(rois: TensorSpec, x: TensorSpec) -> bool:
    return max(rois.shape[0], x.shape[0]) <= _MOST


@declare.rule(
    "each value of argmax is -1 or a position in a plane", declare.UNCHECKED, needs=["x_rank", "argmax_dtype"]
)
def argmax_range(argmax: TensorSpec, x: TensorSpec) -> bool:
    places = argmax.elements()
    return bool(places.min(initial=-1) >= -1 and places.max(initial=-1) < math.prod(x.shape[2:]))


def _write(x: TensorSpec, pooled_h: int, pooled_w: int, spatial_scale: float) -> Arguments:
    scales = {"spatial_scale_h": spatial_scale, "spatial_scale_w": spatial_scale}
    return {"pooled_h": pooled_h, "pooled_w": pooled_w, **scales, "pool_channel": x.shape[1]}


@declare.operator(
    aclnn=declare.aclnn(
        """aclnnRoiPoolingGradWithArgMax(aclTensor *gradOutput, aclTensor *gradInputRef, aclTensor *rois,
            aclTensor *argmax, int64_t pooledH, int64_t pooledW, double spatialScale)""",
        {"gradInputRef": "x"},
    ),
    graph=declare.Kernel(
        "roi_pooling_grad_with_arg_max",
        {"grad": "grad_output", "x": "x", "rois": "rois", "roi_actual_num": None, "argmax": "argmax"},
        write=_write,
        node=declare.Node("y", constants=(), in_tables=False),
    ),
    inputs={
        "grad_output": declare.tensor(dtypes=_regions.DTYPES),
        "x": declare.tensor(like="grad_output", wrong_dtype=_unless_a_float("x"), shape_only=True),
        "rois": declare.tensor(like="grad_output", wrong_dtype=_unless_a_float("rois"), read_by_contract=True),
        "argmax": declare.like("grad_output", dtypes.INT32, read_by_contract=True),
    },
    attributes=[*_regions.POOLED, Attribute("spatial_scale", declare.Real, default=0.25)],
    outputs={"grad_input": declare.like("x")},
    rules=[
        *(declare.rank_in("x", [4]), _regions.rois_shape, _regions.rois_values, grad_output_shape),
        *(declare.at_least("pooled_h", 1), declare.at_least("pooled_w", 1), pooled_shape, batch_limit, argmax_range),
        *(declare.no_private_format(_TENSORS), declare.same_format(_TENSORS)),
    ],
    accuracy="sum",
    well_defined=[_regions.sizes_fit],
    notes=(
        *_regions.NOTES,
        "The function overwrites `x` with the result, whatever it contained. Only the image index of a box is used, "
        "so `spatial_scale` changes nothing. float16 is checked against the error bound of a float32 sum.",
    ),
)
def roi_pooling_grad_with_arg_max(grad_output: Tensor, x: Tensor, rois: Tensor, argmax: Tensor) -> Any:
    places, channels = argmax.wide(), np.arange(x.shape[1])
    planes = rois.wide()[:, :1].astype(np.int64) * x.shape[1] + channels
    targets = planes[..., None, None] * math.prod(x.shape[2:]) + places
    return declare.add_at(x.shape, targets[places >= 0], declare.bounded(grad_output)[places >= 0])


@roi_pooling_grad_with_arg_max.in_torch
def _in_torch(grad_output: "torch.Tensor", x: "torch.Tensor", rois: "torch.Tensor", argmax: "torch.Tensor") -> Any:
    sums = grad_output.new_zeros((*x.shape[:2], x.shape[2] * x.shape[3] + 1), dtype=torch.float32)  # -1 is the last
    images, channels = rois[:, 0].long().view(-1, 1, 1, 1), torch.arange(x.shape[1], device=x.device).view(-1, 1, 1)
    sums.index_put_((images, channels, argmax.long()), grad_output.float(), accumulate=True)
    return sums[..., :-1].reshape(x.shape)


@roi_pooling_grad_with_arg_max.factors
def _factors(
    dtype: DType, shape: Shape, pooled_h: int, pooled_w: int, range: declare.Range | None, boxes: declare.Count = 5
) -> Arguments:
    """`shape` is the shape of x. `argmax` is random, so several bins may name the same pixel."""
    pooled = (boxes, *(*shape[1:2], 1)[:1], max(pooled_h, 1), max(pooled_w, 1))
    return {
        "grad_output": declare.random_tensor(dtype, pooled, range, _regions.FLOATS),
        "x": TensorSpec(dtype, shape),
        "rois": _regions.boxes(dtype, boxes, shape, (1, 1)),
        "argmax": TensorSpec(
            dtypes.INT32, pooled, fills.uniform(dtypes.INT32, -1, min(math.prod(shape[2:]), 2**31) - 1)
        ),
    }


HISTORY = [declare.added_function("9.0.0")]
