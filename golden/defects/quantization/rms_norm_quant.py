from opgold.declare import DType, TensorSpec, dtypes, socs
from opgold.golden.defects.calls import is_contiguous
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect


@defect(
    "Before ascend950, aclnnRmsNormQuant packs an int4 result into int32 even if y is int4, and cannot copy it to y.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.A2_A3,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn",
        "norm/rms_norm_quant/op_host/op_api/aclnn_rms_norm_quant.cpp",
        "aclnnRmsNormQuantGetWorkspaceSize",
        compiled=True,
    ),
    examples={
        "rms_norm_quant": """
            x: &row {dtype: float16, shape: [16]}
            gamma: *row
            beta: *row
            scale: {dtype: float16, values: [1]}
            offset: {dtype: int8, values: [0]}
            dst_type: int4
        """
    },
)
def rms_norm_quant_packs_int4(dst_type: DType) -> bool:
    """y is int4, and is not packed in int32."""
    return dst_type == dtypes.INT4


_FILE = "norm/rms_norm_quant/op_host/op_api/aclnn_rms_norm_quant.cpp"
_FUNCTION = "aclnnRmsNormQuantGetWorkspaceSize"
_ROW = "{dtype: float16, shape: [16]}"


def _call(x: str = _ROW, gamma: str = _ROW, beta: str = _ROW) -> str:
    scale_and_offset = "scale: {dtype: float16, values: [1]}\noffset: {dtype: int8, values: [0]}"
    return f"x: {x}\ngamma: {gamma}\nbeta: {beta}\n{scale_and_offset}"


@defect(
    "Before ascend950, aclnnRmsNormQuant makes contiguous copies of its inputs, but gives the originals to its kernel.",
    fails_as="mismatch",
    socs=[socs.ASCEND310P, *socs.A2_A3],
    since="8.5.0",
    fixed_in="9.1.0",
    evidence=Evidence("ops-nn", _FILE, _FUNCTION),
    examples={"rms_norm_quant": _call(x="{dtype: float16, shape: [16], strides: [2]}")},
)
def rms_norm_quant_ignores_strides(x: TensorSpec, gamma: TensorSpec, beta: TensorSpec) -> bool:
    """x, gamma or beta is not contiguous."""
    return not all(map(is_contiguous, (x, gamma, beta)))


@defect(
    "aclnnRmsNormQuant reshapes a gamma or a beta of rank 2 before it makes that tensor contiguous.",
    fails_as="wrongly_rejected",
    statuses=[561103],
    socs=socs.SOCS,
    since="8.5.0",
    fixed_in="9.1.0",
    evidence=Evidence("ops-nn", _FILE, "PreDealData", compiled=True),
    examples={
        "rms_norm_quant": _call(
            gamma="{dtype: float16, shape: [1, 16], strides: [32, 2]}", beta="{dtype: float16, shape: [1, 16]}"
        )
    },
)
def rms_norm_quant_reshapes_view(gamma: TensorSpec, beta: TensorSpec) -> bool:
    """gamma or beta has rank 2 and is not contiguous."""
    return any(each.rank == 2 and not is_contiguous(each) for each in (gamma, beta))


@defect(
    "aclnnRmsNormQuant reads the dtype of y before it checks for a null y.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="8.5.0",
    fixed_in="9.2.0-beta.2",
    evidence=Evidence("ops-nn", _FILE, _FUNCTION, compiled=True),
    examples={"rms_norm_quant": f"{_call()}\ny: null\nexpect: reject"},
)
def rms_norm_quant_reads_null_y(y: TensorSpec | None) -> bool:
    """y is null."""
    return y is None


@defect(
    "aclnnRmsNormQuant reads the rank of gamma before it checks for a null gamma.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="8.5.0",
    fixed_in="9.0.0-beta.1",
    evidence=Evidence("ops-nn", _FILE, "PreDealData"),
    examples={"rms_norm_quant": f"{_call(gamma='null')}\nexpect: reject"},
)
def rms_norm_quant_reads_null_gamma(gamma: TensorSpec | None) -> bool:
    """gamma is null."""
    return gamma is None
