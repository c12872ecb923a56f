import math

from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.ops.products._declaration import lies_transposed


@defect(
    "With K = 0, a batched product creates zeros with the batch size of self only, and then cannot copy them to out.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn", "matmul/common/op_host/op_api/batch_matmul_util.cpp", "ProcessEmptyTensor", compiled=True
    ),
    examples={
        "bmm": "self: {dtype: float16, shape: [1, 1, 0]}\nmat2: {dtype: float16, shape: [2, 0, 1]}",
        "bmm_weight_nz": "self: {dtype: float16, shape: [1, 1, 0]}\nmat2: {dtype: float16, shape: [2, 0, 2]}",
    },
)
def bmm_broadcast_with_empty_k(self: TensorSpec, out: TensorSpec) -> bool:
    """K is 0, out has elements, and the batch of self is broadcast."""
    return bool(out.size) and self.shape[-1] == 0 and self.shape[0] != out.shape[0]


@defect(
    "With K = 0, aclnnAddmmWeightNz does not cast beta * self to out, and reports success although its copy fails.",
    fails_as="unwritten",
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn", "matmul/mat_mul_v3/op_host/op_api/aclnn_addmm.cpp", "AddmmMulEmptyProcess", compiled=True
    ),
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


@defect(
    "With K = 0, aclnnBatchMatMulWeightNz creates its zeros in the dtype of self, and then cannot copy them to out.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn",
        "matmul/batch_mat_mul_v3/op_host/op_api/aclnn_batch_matmul.cpp",
        "aclnnBatchMatMulWeightNzGetWorkspaceSize",
        compiled=True,
    ),
    examples={
        "bmm_weight_nz": """
            self: {dtype: float16, shape: [1, 1, 0]}
            mat2: {dtype: float16, shape: [1, 0, 2]}
            out: {dtype: float32}
        """
    },
)
def bmm_weight_nz_uncast_with_empty_k(self: TensorSpec, out: TensorSpec) -> bool:
    """K is 0, and out has elements of another dtype than self."""
    return bool(out.size) and not self.size and out.dtype != self.dtype


@defect(
    "aclnnAddbmm makes an empty result in the dtype of self, and then cannot copy it to out.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.SOCS,
    since="9.1.0",
    evidence=Evidence(
        "ops-nn", "matmul/batch_mat_mul_v3/op_host/op_api/aclnn_addbmm.cpp", "addBmmProcessEmptyTensor", compiled=True
    ),
    examples={
        "addbmm": """
            self: {dtype: float16, shape: [0, 1]}
            batch1: {dtype: float16, shape: [1, 0, 1]}
            batch2: {dtype: float16, shape: [1, 1, 1]}
            out: {dtype: float32}
        """
    },
)
def addbmm_uncast_if_empty(self: TensorSpec, out: TensorSpec) -> bool:
    """out is empty, and has another dtype than self."""
    return not out.size and out.dtype != self.dtype


@defect(
    "aclnnFusedMatmul allows empty operands, but reshapes its result before it returns early, and the reshape fails "
    "for an empty result.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=[socs.ASCEND950],
    since="9.1.0",
    evidence=Evidence(
        "ops-nn", "matmul/fused_mat_mul/op_host/op_api/aclnn_fused_matmul.cpp", "BuildFusedMatMulGraph", compiled=True
    ),
    examples={"fused_matmul": "x1: {dtype: float16, shape: [0, 1]}\nx2: {dtype: float16, shape: [1, 1]}"},
)
def fused_matmul_reshapes_empty_result(y: TensorSpec) -> bool:
    """y is empty."""
    return not y.size


def _seems_transposed(spec: TensorSpec) -> bool:
    """Upstream's test of a matrix, or of the first two axes of an MX scale."""
    inner = math.prod(spec.shape[2:])
    return spec.layout.strides[:2] == (inner, inner * spec.shape[0]) and spec.shape[:2] != (1, 1)


@defect(
    "aclnnQuantBatchMatmulInplaceAdd infers transposes from the strides of empty tensors, and then rejects the call.",
    fails_as="wrongly_rejected",
    statuses=[161002],
    socs=[socs.ASCEND950],
    since="9.2.0-beta.2",
    evidence=Evidence(
        "ops-nn",
        "matmul/quant_batch_matmul_inplace_add/op_api/aclnn_quant_batch_matmul_inplace_add.cpp",
        "aclnnQuantBatchMatmulInplaceAddGetWorkspaceSizeCommon",
        compiled=True,
    ),
    examples={
        "quant_matmul_inplace_add": """
            x1: {dtype: float8_e4m3fn, shape: [32, 0]}
            x2: {dtype: float8_e4m3fn, shape: [32, 1]}
            x1_scale: {dtype: float8_e8m0, shape: [1, 0, 2]}
            x2_scale: {dtype: float8_e8m0, shape: [1, 1, 2]}
            y: {dtype: float32, shape: [0, 1]}
            group_size: 32
        """
    },
)
def quant_inplace_add_transposes_empty_tensors(
    x1: TensorSpec, x2: TensorSpec, x1_scale: TensorSpec, x2_scale: TensorSpec
) -> bool:
    """
    An empty operand or MX scale is a transposed view without transposed strides, or has such strides without being a
    transposed view. A contiguous scale has such strides if K is at most 64.
    """
    pairs = ((x1, x1), (x1_scale, x1), (x2, x2), (x2_scale, x2))
    return any(not spec.size and _seems_transposed(spec) != lies_transposed(operand) for spec, operand in pairs)


@defect(
    "aclnnAddbmm and aclnnBaddbmm make an empty result in the dtype of batch1, and then cannot copy it to out.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.SOCS,
    since="8.5.0",
    fixed_in="9.1.0",
    evidence=Evidence(
        "ops-nn", "matmul/batch_mat_mul_v3/op_host/op_api/aclnn_baddbmm.cpp", "bmmProcessEmptyTensor", compiled=True
    ),
    examples=dict.fromkeys(
        ("addbmm", "baddbmm"),
        """
            self: {dtype: float32, shape: [0, 1]}
            batch1: {dtype: float16, shape: [1, 0, 1]}
            batch2: {dtype: float16, shape: [1, 1, 1]}
            out: {dtype: float32}
        """,
    ),
)
def empty_result_in_dtype_of_batch1(batch1: TensorSpec, out: TensorSpec) -> bool:
    """out is empty, and has another dtype than batch1."""
    return not out.size and out.dtype != batch1.dtype
