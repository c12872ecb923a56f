"""What ROI pooling shares with its gradient: the boxes, and the images that they belong to."""

import numpy as np

from opgold import declare
from opgold.declare import DType, Shape, TensorSpec, dtypes, fills

FLOATS = (dtypes.FLOAT16, dtypes.FLOAT32)
DTYPES = declare.on_950(*FLOATS)
NOTES = (
    "A row of `rois` has the index of its image, and then x1, y1, x2 and y2. `argmax` counts row-major within a plane, "
    "and is -1 for a bin without a pixel.",
    "The graph node follows the kernel's definition, since upstream publishes no proto for it.",
)
POOLED = [declare.Attribute(name, declare.Int, default=size) for name, size in (("pooled_h", 2), ("pooled_w", 3))]
MOST_VARIED = 4096  # boxes
_FARTHEST = 2**24
_STEPS = np.sqrt([2, 3, 5, 7, 11]) % 1  # no two columns have a common period


def boxes(dtype: DType, count: int, image: Shape, scales: tuple[float, float], *, whole: bool = True) -> TensorSpec:
    """Of all sizes, and some reach beyond the image."""
    if dtype not in FLOATS or len(image) != 4 or not 0 < count <= MOST_VARIED or not min(scales) > 0:
        return TensorSpec(dtype, (count, 5), fills.values(dtype, [0]) if dtype in FLOATS else None)
    shares = np.arange(1, count + 1)[:, None] * _STEPS % 1
    spans = np.minimum(np.array(image[:1:-1], np.float64) / scales[::-1], 2**15)
    starts = 0.9 * shares[:, 1:3] * spans
    corners = np.concatenate([starts, starts + 1 + 0.6 * shares[:, 3:] * spans], 1)
    images = np.floor(shares[:, :1] * min(image[0], 2048))  # float16 holds no more
    rows = np.concatenate([images, np.floor(corners) if whole else corners], 1)
    return TensorSpec(dtype, (count, 5), fills.Values(declare.float_of(dtype).round(rows).tobytes()))


@declare.rule("rois has the shape [boxes, 5]")
def rois_shape(rois: TensorSpec) -> bool:
    return rois.rank == 2 and rois.shape[1] == 5


@declare.rule(
    "each box names an image of x, and its corners are finite",
    declare.UNCHECKED,
    needs=["dtype", "rois_dtype", "rois_shape", "x_rank"],
)
def rois_values(rois: TensorSpec, x: TensorSpec) -> bool:
    rows = np.broadcast_to(rois.elements(), rois.size).reshape(rois.shape).astype(np.float64)
    return bool(((rows[:, 0] >= 0) & (rows[:, 0] < x.shape[0])).all() and (np.abs(rows) <= _FARTHEST).all())


def sizes_fit(x: TensorSpec, rois: TensorSpec, pooled_h: int, pooled_w: int) -> bool:
    """
    A tensor of 2^31 elements or more, as roi_pooling_with_arg_max_simt.h and its gradient count in 32 bits. Also an
    empty one, for which the functions return without writing their outputs.
    """
    pooled = rois.size // 5 * int(np.prod(x.shape[1:2])) * max(pooled_h, 1) * max(pooled_w, 1)
    return min(x.size, rois.size) > 0 and max(x.size, pooled) < 2**31
