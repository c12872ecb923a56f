from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect

_RANKS = {"NCL": 3, "NCHW": 4, "NHWC": 4, "HWCN": 4, "NCDHW": 5, "NDHWC": 5, "DHWCN": 5}
_IMAGE = "{dtype: float32, shape: [1, 1, 1], format: NCHW}"


@defect(
    "The max pool functions cannot give a format such as NCHW to a result without a batch axis, although the "
    "documents allow that call.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn",
        "pooling/max_pool3d_with_argmax_v2/op_api/aclnn_max_pool2d_with_indices.cpp",
        "View4Das3D and similar functions, which call ReFormat",
        compiled=True,
    ),
    examples={
        "max_pool": f"self: {_IMAGE}\nkernel_size: [1]",
        "max_pool_backward": f"grad_output: {_IMAGE}\nself: {_IMAGE}\nkernel_size: [1]",
    },
)
def max_pool_format_without_batch(self: TensorSpec, form: str, soc: str) -> bool:
    """self is not empty, and its format names another number of axes than it has, as NCHW does at rank 3."""
    keeps_format = form == "2d" and self.rank == 4 and soc == socs.ASCEND950
    return bool(self.size) and not keeps_format and _RANKS.get(self.format or "", self.rank) != self.rank
