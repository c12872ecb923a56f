from collections.abc import Mapping
from typing import Any

from opgold.declare import socs
from opgold.golden.defects.calls import null_members
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect

_READ = "8.5.0.alpha001"  # the only version of ops-transformer that was read


@defect(
    "aclnnFusedInferAttentionScore reads the dtype of the first key before it checks for a null key.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.A2_A3,
    since=_READ,
    evidence=Evidence(
        "ops-transformer",
        "attention/fused_infer_attention_score/op_host/op_api/aclnn_fused_infer_attention_score_inner.cpp",
        "TensorPreProcess",
        compiled=True,
    ),
    examples={
        "fused_infer_attention_score": """
            query: {dtype: float16, shape: [2, 1, 16]}
            key: [null, {dtype: float16, shape: [1, 1, 16]}]
            value: [{dtype: float16, shape: [1, 1, 16]}, {dtype: float16, shape: [1, 1, 16]}]
            num_heads: 1
            attention_out: {dtype: float16, shape: [2, 1, 16]}
            expect: reject
        """
    },
)
def fused_attention_reads_null_key(arguments: Mapping[str, Any]) -> bool:
    """The first of several keys is null."""
    return 0 in null_members("key", arguments)
