from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect


def _without_x1(x2: str) -> str:
    scales = "x1_scale: {dtype: float32, shape: [1]}\nx2_scale: {dtype: float32, shape: [1]}"
    out = "out: {dtype: float16, shape: [1, 8]}"
    return f"x1: null\nx2: {{dtype: {x2}, shape: [8, 8]}}\n{scales}\n{out}\nexpect: reject"


@defect(
    "The quantised matrix products read the dtypes and the shapes of x1 and x2 before they check for null pointers.",
    fails_as=["crash", "wrong_status"],
    statuses=[161002],
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="8.5.0",
    fixed_in="9.2.0-beta.1",
    evidence=Evidence(
        "ops-nn",
        "matmul/quant_batch_matmul_v4/op_host/op_api/aclnn_quant_matmul_v5.cpp",
        "aclnnQuantMatmulGetWorkspaceSizeCommonProcess",
        compiled=True,
    ),
    examples={
        "quant_matmul": _without_x1("int8"),
        "quant_matmul_block": _without_x1("int8"),
        "quant_matmul_float4_group": _without_x1("float4_e2m1"),
        "quant_matmul_inplace_add": """
            x1: {dtype: float8_e4m3fn, shape: [32, 1]}
            x2: null
            x1_scale: {dtype: float8_e8m0, shape: [1, 1, 2]}
            x2_scale: {dtype: float8_e8m0, shape: [1, 1, 2]}
            y: {dtype: float32, shape: [1, 1]}
            group_size: 32
            expect: reject
        """,
        "quant_matmul_int4_group": _without_x1("int4"),
        "quant_matmul_int4_weight": _without_x1("int4"),
        "quant_matmul_mx": _without_x1("float8_e4m3fn"),
    },
)
def quant_matmul_reads_null_operand(
    x1: TensorSpec | None, x2: TensorSpec | None, x2_scale: TensorSpec | None, api: str, soc: str
) -> bool:
    """
    x1 is null. Or x2 is null, except in aclnnQuantMatmulV5 before ascend950. Or x2_scale is null in
    aclnnQuantBatchMatmulInplaceAdd.
    """
    reads_x2 = api != "aclnnQuantMatmulV5" or soc == socs.ASCEND950
    return not x1 or (reads_x2 and not x2) or (api == "aclnnQuantBatchMatmulInplaceAdd" and not x2_scale)


@defect(
    "aclnnFusedQuantMatmul reads the strides of x1 and x2 before it checks for null pointers.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.FROM_A2,
    since="9.0.0-beta.1",
    fixed_in="9.2.0-beta.2",
    evidence=Evidence(
        "ops-nn",
        "matmul/fused_quant_mat_mul/op_host/op_api/aclnn_fused_quant_matmul.cpp",
        "aclnnFusedQuantMatmulGetWorkspaceSize",
        compiled=True,
    ),
    examples={"fused_quant_matmul": _without_x1("int8")},
)
def fused_quant_matmul_reads_null_operand(x1: TensorSpec | None, x2: TensorSpec | None) -> bool:
    """x1 or x2 is null."""
    return not (x1 and x2)
