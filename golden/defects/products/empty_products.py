from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect


@defect(
    "With K = 0, aclnnBatchMatMul takes the batch of its zeros from self alone, and then cannot copy them to out.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn", "matmul/common/op_host/op_api/batch_matmul_util.cpp", "ProcessEmptyTensor", compiled=True
    ),
    examples={"bmm": "self: {dtype: float16, shape: [1, 1, 0]}\nmat2: {dtype: float16, shape: [2, 0, 1]}"},
)
def bmm_broadcast_with_empty_k(self: TensorSpec, out: TensorSpec) -> bool:
    """K is 0, out has elements, and the batch of self is broadcast."""
    return bool(out.size) and self.shape[-1] == 0 and self.shape[0] != out.shape[0]


@defect(
    "With K = 0, aclnnAddmmWeightNz does not cast beta * self to out, and takes the failure of its copy for success.",
    fails_as="unwritten",
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence("ops-nn", "matmul/mat_mul_v3/op_host/op_api/aclnn_addmm.cpp", "ProcessEmptyTensor"),
    examples={
        "addmm_weight_nz": """
            self: {dtype: float16, shape: [2]}
            mat1: {dtype: float16, shape: [2, 0]}
            mat2: {dtype: float16, shape: [0, 2], format: FRACTAL_NZ}
            out: {dtype: float32}
        """
    },
)
def addmm_weight_nz_uncast_with_empty_k(self: TensorSpec, mat1: TensorSpec, out: TensorSpec) -> bool:
    """K is 0, and out has elements of another dtype than self."""
    return bool(out.size) and not mat1.size and out.dtype != self.dtype
