from opgold.declare import TensorSpec, cube, dtypes, socs
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.ops.products._addend import snapped
from opgold.golden.ops.products._arithmetic import is_16_bit_pair


@defect(
    "aclnnBaddbmm accepts a self of rank 0, except where it calls GemmV3, whose shape inference rejects that rank.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.A2_A3,
    since="9.2.0-beta.2",
    evidence=Evidence("ops-nn", "matmul/gemm_v3/op_host/gemm_v3_infershape.cpp", "InferShapeForGemmV3", compiled=True),
    examples={
        "baddbmm": """
            self: {dtype: float16, shape: []}
            batch1: {dtype: float16, shape: [1, 1, 1]}
            batch2: {dtype: float16, shape: [1, 1, 1]}
            cube_math_type: 4
        """
    },
)
def baddbmm_scalar_self_in_gemm(
    self: TensorSpec, batch1: TensorSpec, batch2: TensorSpec, out: TensorSpec, beta: float, cube_math_type: int
) -> bool:
    """
    self has rank 0, cube_math_type is 4, and the matrices have the same 16-bit dtype. self has that dtype too, or self
    and out are float32 and beta is not 0.
    """
    if self.rank or cube_math_type != cube.USE_FP32_ADD or not is_16_bit_pair(batch1.dtype, batch2.dtype):
        return False
    return self.dtype == batch1.dtype or (self.dtype == out.dtype == dtypes.FLOAT32 and snapped(beta) != 0)


@defect(
    "On ascend950, aclnnAddmm gives a self that it should broadcast to GemmV3, whose shape inference rejects it.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=[socs.ASCEND950],
    since="9.0.0",
    fixed_in="9.1.0",
    evidence=Evidence("ops-nn", "matmul/mat_mul_v3/op_host/op_api/aclnn_addmm.cpp", "AddmmMatmulGraph", compiled=True),
    examples={
        "addmm": """
            self: {dtype: float16, shape: [2, 1]}
            mat1: {dtype: float16, shape: [2, 2]}
            mat2: {dtype: float16, shape: [2, 2]}
            alpha: 2
            cube_math_type: 4
        """
    },
)
def addmm_does_not_broadcast(
    self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec, cube_math_type: int
) -> bool:
    """cube_math_type is 4, the three inputs have one dtype of 16 bits, and self has another shape than out."""
    is_fused = self.dtype == mat1.dtype == mat2.dtype != dtypes.FLOAT32 and cube_math_type == cube.USE_FP32_ADD
    return is_fused and self.shape != out.shape
