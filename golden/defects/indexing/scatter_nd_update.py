import math

from opgold.declare import TensorSpec, socs
from opgold.golden.defects.calls import is_contiguous
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.tensor.layout import row_major_strides

_MOST_COORDINATES = 4  # with which the kernel takes a view


def _is_contiguous_from(var: TensorSpec, axis: int) -> bool:
    inner = zip(var.shape[axis:], var.layout.strides[axis:], row_major_strides(var.shape[axis:]), strict=True)
    return all(length == 1 or stride == dense for length, stride, dense in inner)


def _kernel_takes_view(var: TensorSpec, coordinates: int, soc: str) -> bool:
    if coordinates > _MOST_COORDINATES:
        return False
    if soc == socs.ASCEND950:
        return _is_contiguous_from(var, coordinates)
    return _is_contiguous_from(var, 1) and var.layout.strides[0] > math.prod(var.shape[1:])


@defect(
    "aclnnScatterNdUpdate copies its result to its own contiguous copy of varRef, which ViewCopy rejects.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.FROM_A2,
    since="9.0.1",
    evidence=Evidence(
        "ops-nn", "index/scatter_nd_update/op_api/aclnn_scatter_nd_update.cpp", "ProcessContiguousCase", compiled=True
    ),
    examples={
        "scatter_nd_update": """
            var: {dtype: float32, shape: [1, 2], strides: [4, 2]}
            indices: {dtype: int64, values: [[0]]}
            updates: {dtype: float32, shape: [1, 2]}
        """
    },
)
def scatter_nd_update_rejects_views(var: TensorSpec, indices: TensorSpec, updates: TensorSpec, soc: str) -> bool:
    """
    var is not contiguous, no tensor is empty, and the kernel does not support that view. With up to 4 coordinates, the
    kernel supports gaps on the indexed axes on ascend950, and on the first axis on Atlas A2 and A3.
    """
    is_written = bool(indices.size and updates.size)
    return is_written and not is_contiguous(var) and not _kernel_takes_view(var, indices.shape[-1], soc)
