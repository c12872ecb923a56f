from opgold.declare import TensorSpec, dtypes, shapes, socs
from opgold.golden.defects.declaration import Evidence, defect


@defect(
    "aclnnKthvalue passes a bfloat16 axis of one element to Sort, which rejects it. The document of aclnnKthvalue has "
    "no such limit.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.A2_A3,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn", "index/gather_v2/op_api/aclnn_kthvalue.cpp", "aclnnKthvalueGetWorkspaceSize", compiled=True
    ),
    examples={"kthvalue": "self: {dtype: bfloat16, shape: [2, 1]}"},
)
def kthvalue_of_one_bfloat16(self: TensorSpec, dim: int) -> bool:
    """self is bfloat16 and not empty, and has rank 0 or the length 1 on dim."""
    return self.dtype == dtypes.BFLOAT16 and bool(self.size) and shapes.count_of(self.shape, dim) == 1
