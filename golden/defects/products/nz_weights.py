from opgold.declare import TensorSpec, dtypes, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect
from opgold.golden.ops.products._arithmetic import FLOAT32_RESULT
from opgold.golden.ops.products._declaration import lies_transposed

_INT4_C0, _PER_WORD = 64, 8


@defect(
    "aclnnMatmulWeightNz allows any float for out, but does not cast its result, and then cannot copy it to out.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn", "matmul/mat_mul_v3/op_host/op_api/aclnn_matmul.cpp", "BuildMatMulWeightNzGraph", compiled=True
    ),
    examples={
        "matmul_weight_nz": """
            self: {dtype: float16, shape: [1, 2]}
            mat2: {dtype: float16, shape: [2, 2]}
            out: {dtype: bfloat16}
        """
    },
)
def matmul_weight_nz_uncast(self: TensorSpec, out: TensorSpec, cube_math_type: int) -> bool:
    """No tensor is empty, and out is not float32. Its dtype differs from the dtype of self, or cube_math_type is -1."""
    computed = dtypes.FLOAT32 if cube_math_type == FLOAT32_RESULT else self.dtype
    return bool(self.size and out.size) and out.dtype not in (computed, dtypes.FLOAT32)


@defect(
    "aclnnFusedQuantMatmulWeightNz expects blocks of 64 int32 in a packed weight, but the blocks have 64 int4.",
    fails_as="wrongly_rejected",
    statuses=[161002],
    socs=socs.A2_A3,
    since="9.0.0-beta.2",
    evidence=Evidence(
        "ops-nn",
        "matmul/quant_batch_matmul_v4/op_host/op_api/quant_matmul_common_check.cpp",
        "GetWeightNzShape",
        compiled=True,
    ),
    examples={
        "fused_quant_matmul": """
            x1: {dtype: int4, shape: [1, 8], packed_in: int32}
            x2: {dtype: int4, shape: [8, 16], packed_in: int32, format: FRACTAL_NZ}
            x1_scale: {dtype: float32, shape: [1]}
            x2_scale: {dtype: float32, shape: [1]}
        """
    },
)
def fused_quant_matmul_packed_blocks(x2: TensorSpec, function: str) -> bool:
    """
    x2 is in FRACTAL_NZ and packed in int32, and the number of blocks along its packed axis is not a multiple of 8.
    """
    blocks = -(-x2.shape[-2 if lies_transposed(x2) else -1] // _INT4_C0)
    return function == "weight_nz" and bool(x2.packed_in) and blocks % _PER_WORD != 0


@defect(
    "aclnnMatmulWeightNz allows a float32 out for operands of 16 bits, but computes in their dtype and does not cast.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.FROM_A2,
    since="8.5.0",
    fixed_in="9.1.0-beta.3",
    evidence=Evidence(
        "ops-nn", "matmul/mat_mul_v3/op_host/op_api/aclnn_matmul.cpp", "BuildMatMulWeightNzGraph", compiled=True
    ),
    examples={
        "matmul_weight_nz": """
            self: {dtype: float16, shape: [1, 2]}
            mat2: {dtype: float16, shape: [2, 2]}
            out: {dtype: float32}
        """
    },
)
def matmul_weight_nz_uncast_to_float32(self: TensorSpec, out: TensorSpec, cube_math_type: int) -> bool:
    """No tensor is empty, out is float32 and self is not, and cube_math_type is not -1."""
    is_widened = out.dtype == dtypes.FLOAT32 != self.dtype
    return bool(self.size and out.size) and is_widened and cube_math_type != FLOAT32_RESULT


@defect(
    "For a float8 weight in FRACTAL_NZ, the quantised product reads the dtype of x1Scale, although that is optional.",
    fails_as="crash",
    step=PHASE_1,
    socs=[socs.ASCEND950],
    since="9.0.0",
    fixed_in="9.1.0",
    evidence=Evidence(
        "ops-nn", "matmul/quant_batch_matmul_v3/op_api/quant_matmul_checker.cpp", "CheckDtype4WeightNz", compiled=True
    ),
    examples={
        "quant_matmul": """
            x1: {dtype: float8_e4m3fn, shape: [2, 2]}
            x2: {dtype: float8_e4m3fn, shape: [2, 2], format: FRACTAL_NZ}
            x2_scale: {dtype: uint64, values: [0x3f800000]}
        """
    },
)
def quant_matmul_reads_absent_scale(x1: TensorSpec, x2: TensorSpec, x1_scale: TensorSpec | None) -> bool:
    """x1 and x2 are float8_e4m3fn, x2 is in FRACTAL_NZ, and there is no x1_scale."""
    return x1.dtype == x2.dtype == dtypes.FLOAT8_E4M3FN and x2.format == "FRACTAL_NZ" and not x1_scale
