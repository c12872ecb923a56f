from opgold.declare import Ints, TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect


@defect(
    "aclnnAminmaxDim reads an uninitialized length for a tensor of rank 0, and rejects the call if that length is 0.",
    fails_as="wrongly_rejected",
    statuses=[161002],
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", "math/reduce_min/op_api/aclnn_aminmax_dim.cpp", "CheckDimValid"),
    examples={"aminmax": "self: {dtype: float32, values: 1}\ndim: [0]\nby_number: true"},
)
def aminmax_dim_at_rank_0(self: TensorSpec, dim: Ints, api: str) -> bool:
    """aclnnAminmaxDim gets a self of rank 0, and the dim 0."""
    return api == "aclnnAminmaxDim" and self.rank == 0 and tuple(dim) == (0,)
